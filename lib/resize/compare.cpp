#include "lib/resize/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "lib/resize/sample.h"

namespace resize_fix {
namespace {

std::string describeRow(const Row& row) {
  if (row.isOutside()) return "outside";
  if (row.weights.size() == 1) return std::to_string(row.first);
  std::string text;
  for (int64_t input = row.first; input < std::min(row.end(), row.first + 4); ++input)
    text += fmt::format("{}{:.4g}*x[{}]", text.empty() ? "" : " + ", row.weightOf(input), input);
  return row.weights.size() > 4 ? text + " + ..." : text;
}

}  // namespace

std::optional<Difference> findDifference(const Resize& wanted, const Resize& got,
                                         Arithmetic gotArithmetic, double tolerance) {
  for (size_t axis = 0; axis < wanted.rank(); ++axis) {
    const auto right = wanted.table(axis);
    if (!right) continue;
    const auto actual = got.table(axis, gotArithmetic);
    if (const auto output = actual ? right->firstDifference(*actual, tolerance) : 0)
      return Difference{axis, *output, *right, actual};
  }
  return std::nullopt;
}

std::string Difference::describe(std::string_view other) const {
  if (!got || got->size() != wanted.size())
    return fmt::format("axis {} should have length {}; {} gives it {}", axis, wanted.size(), other,
                       got ? got->size() : 0);
  const auto rowsOf = [](const Table& table, int64_t first, int64_t last) {
    std::string text;
    for (Row row; first <= last; ++first) {
      table.fill(first, row);
      text += (text.empty() ? "" : " ") + describeRow(row);
    }
    return text;
  };
  const int64_t first = output < 6 ? 0 : output - 2;
  const int64_t last = std::min(first + 5, wanted.size() - 1);
  const std::string should = rowsOf(wanted, first, last);
  const std::string does = rowsOf(*got, first, last);
  if ((should + does).find('*') == std::string::npos)
    return fmt::format("on axis {}, outputs {}..{} should read inputs {}; {} reads {}", axis, first,
                       last, should, other, does);
  const auto sumOf = [&](const Table& table) {
    const std::string text = rowsOf(table, output, output);
    return text.find_first_not_of("0123456789") == std::string::npos ? fmt::format("x[{}]", text)
                                                                     : text;
  };
  return fmt::format("on axis {}, output {} should be {}; {} computes {}", axis, output,
                     sumOf(wanted), other, sumOf(*got));
}

std::optional<double> largestError(const Resize& wanted, const Resize& got) {
  std::optional<double> largest;
  forEachSample(wanted, [&](const Resize& sample) {
    const auto other = atSample(got, sample.inputShape(), wanted, sample);
    double error = 0;
    // A cubic's negative weights widen the range that later axes work on.
    double gain = 1;
    for (size_t axis = 0; axis < sample.rank(); ++axis) {
      if (sample.keeps(axis) && other && other->keeps(axis)) continue;
      const auto mine = sample.table(axis);
      const auto theirs = other ? other->table(axis) : std::nullopt;
      if (!mine || !theirs || mine->size() != theirs->size()) {
        largest.reset();
        return false;
      }
      double worst = 0;
      double spread = 1;
      Row first;
      Row second;
      for (int64_t output = 0; output < mine->size(); ++output) {
        mine->fill(output, first);
        theirs->fill(output, second);
        worst = std::max(worst, distance(first, second));
        for (const Row* row : {&first, &second}) {
          double sum = 0;
          for (const double weight : row->weights) sum += std::abs(weight);
          spread = std::max(spread, sum);
        }
      }
      error = error * spread + worst * gain;
      gain *= spread;
    }
    largest = std::max(largest.value_or(0), std::min(error, gain));
    return true;
  });
  return largest;
}

std::optional<std::string> ambiguityOf(const Resize& resize) {
  const Kernel& kernel = resize.kernel;
  const std::vector<size_t> changed = resize.changedAxes();
  const auto repeats = [&](size_t axis) { return resize.hasWholeFactor(axis); };
  if (kernel.rounding == Rounding::Legacy &&
      (kernel.mode != Mode::Nearest || !std::ranges::all_of(changed, repeats)))
    return "before opset 11 ONNX does not say where outputs are sampled, and backends differ";

  const bool usesLengths =
      kernel.coordinates == Coordinates::AlignCorners || kernel.coordinates == Coordinates::Crop;
  bool sameShape = !changed.empty();
  bool copies = true;
  for (const size_t axis : changed) {
    const auto span = resize.span(axis);
    const Term& scale = resize.axes[axis].scaleOrSize;
    sameShape &= span && span->input == span->output;
    if (!span) {
      if (usesLengths && !resize.bySizes && scale.isConstant() && !repeats(axis))
        return fmt::format("with {}, implementations disagree wherever length x scale is not whole",
                           spell(kernel.coordinates));
      continue;
    }
    if (const auto length = resize.lengthByRoi(axis))
      return fmt::format(
          "the specification gives axis {} of this crop the length {}, and runtimes {}", axis,
          *length, span->output);
    const double product =
        static_cast<double>(span->input) * (resize.bySizes ? span->scale.value() : scale.factor);
    if (!resize.bySizes && toInteger(product) != span->output)
      return fmt::format("{} x {} is {} in float32, but {} in double", span->input,
                         static_cast<float>(scale.factor), span->output, toInteger(product));
    if (usesLengths && std::abs(product - static_cast<double>(span->output)) > 1e-3)
      return fmt::format(
          "with {}, the reference takes the output length for {:.6g} and runtimes for {}",
          spell(kernel.coordinates), product, span->output);
    const Table exact(kernel, *span);
    if (const auto output = exact.firstDifference(Table(kernel, *span, Arithmetic::Float32)))
      return fmt::format("float32 rounding decides what output {} of axis {} reads", *output, axis);
    copies = copies && sameShape && exact.isIdentity();
  }
  if (sameShape && !copies)
    return "the output has the input's shape, so ONNX Runtime copies the input where the "
           "specification resamples it";
  return std::nullopt;
}

}  // namespace resize_fix
