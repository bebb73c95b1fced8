#include "lib/resize/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "lib/resize/sample.h"

namespace resize_fix {
namespace {

// Describes the input that an output copies, as one entry in a list of such inputs.
std::string describePick(const Row& row, float fill) {
  return row.isOutside() ? fmt::format("fill({})", fill) : std::to_string(row.first);
}

// Describes a weighted sum by at most four of its weights, starting at the input `from`.
std::string describeSum(const Row& row, int64_t from, int digits, float fill) {
  if (row.isOutside()) return fmt::format("the fill {}, as it lies outside the input", fill);
  if (row.weights.size() == 1) return fmt::format("x[{}]", row.first);
  const int64_t first = std::max(row.first, std::min(from, row.end() - 4));
  const int64_t end = std::min(row.end(), first + 4);
  std::string text = first > row.first ? "..." : "";
  for (int64_t input = first; input < end; ++input) {
    const double weight = row.weightOf(input);
    const char* sign = text.empty() ? "" : weight < 0 ? " - " : " + ";
    text += fmt::format("{}{:.{}g}*x[{}]", sign, text.empty() ? weight : std::abs(weight), digits,
                        input);
  }
  return end < row.end() ? text + " + ..." : text;
}

// Describes both sums where they differ most, with enough digits to show the difference.
std::pair<std::string, std::string> describeSums(const Row& wanted, const Row& got, float fill) {
  const auto gap = [&](int64_t input) {
    return std::abs(wanted.weightOf(input) - got.weightOf(input));
  };
  int64_t worst = wanted.first;
  for (const Row* row : {&wanted, &got}) {
    for (int64_t input = row->first; input < row->end(); ++input)
      worst = gap(input) > gap(worst) ? input : worst;
  }
  const int digits = gap(worst) > 2e-3 ? 4 : gap(worst) > 2e-5 ? 6 : 12;
  return {describeSum(wanted, worst - 1, digits, fill), describeSum(got, worst - 1, digits, fill)};
}

}  // namespace

std::optional<Difference> findDifference(const Resize& wanted, const Resize& got,
                                         Arithmetic gotArithmetic, double tolerance) {
  for (size_t axis = 0; axis < wanted.rank(); ++axis) {
    const auto right = wanted.table(axis);
    if (!right) continue;
    const auto actual = got.table(axis, gotArithmetic);
    if (const auto output = actual ? right->firstDifference(*actual, tolerance) : 0)
      return Difference{axis, *output, *right, actual, wanted.kernel.extrapolation};
  }
  return std::nullopt;
}

std::string Difference::describe(std::string_view other) const {
  if (!got || got->size() != wanted.size())
    return fmt::format("axis {} should have size {}; {} gives it {}", axis, wanted.size(), other,
                       got ? got->size() : 0);
  bool onlyPicks = true;
  const int64_t first = output < 6 ? 0 : output - 2;
  const int64_t last = std::min(first + 5, wanted.size() - 1);
  const auto picksOf = [&](const Table& table) {
    std::string text;
    Row row;
    for (int64_t each = first; each <= last; ++each) {
      table.fill(each, row);
      onlyPicks &= row.weights.size() <= 1;
      text += (text.empty() ? "" : " ") + describePick(row, fill);
    }
    return text;
  };
  const std::string should = picksOf(wanted);
  const std::string does = picksOf(*got);
  if (onlyPicks)
    return fmt::format("on axis {}, outputs {}..{} should read inputs {}; {} reads {}", axis, first,
                       last, should, other, does);
  Row wantedRow;
  Row gotRow;
  wanted.fill(output, wantedRow);
  got->fill(output, gotRow);
  const auto [right, wrong] = describeSums(wantedRow, gotRow, fill);
  return fmt::format("on axis {}, output {} should be {}; {} computes {}", axis, output, right,
                     other, wrong);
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
        return fmt::format(
            "with {}, implementations disagree wherever input size x scale is not whole",
            spell(kernel.coordinates));
      continue;
    }
    if (const auto length = resize.lengthByRoi(axis))
      return fmt::format(
          "the specification gives axis {} of this crop the size {}, and runtimes {}", axis,
          *length, span->output);
    const double product =
        static_cast<double>(span->input) * (resize.bySizes ? span->scale.value() : scale.factor);
    if (!resize.bySizes && toInteger(product) != span->output)
      return fmt::format("{} x {} is {} in float32, but {} in double", span->input,
                         static_cast<float>(scale.factor), span->output, toInteger(product));
    if (usesLengths && std::abs(product - static_cast<double>(span->output)) > 1e-3)
      return fmt::format(
          "with {}, the reference takes the output size for {:.6g} and runtimes for {}",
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
