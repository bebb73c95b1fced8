#include "lib/resize/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "lib/support/limits.h"

namespace resize_fix {
namespace {

// A whole factor's table repeats, apart from its edges, so the short lengths show all of it.
// The long ones are where float32 begins to miss ties.
constexpr size_t kShortLengths = 64;
constexpr auto kLongLengths = std::to_array<double>({75, 97, 100, 131, 224, 250, 333, 640, 1001});
constexpr size_t kSamples = kShortLengths + kLongLengths.size();
// Stand-ins for a scale that is not known.
constexpr auto kScales = std::to_array<double>({2, 0.5, 1.5, 3, 0.625, 1.75, 0.25});

double sampleLength(size_t index) {
  // Starting at 4 makes the first difference found one that is worth showing.
  return index < kShortLengths ? static_cast<double>((index + 3) % kShortLengths + 1)
                               : kLongLengths[index - kShortLengths];
}

bool needsSamples(const Resize& resize) {
  return resize.rank() == 0 ||
         std::ranges::any_of(resize.changedAxes(), [&](size_t axis) { return !resize.span(axis); });
}

// Forgets the scales and sizes that samples could not prove anything for: those of a dynamic
// axis whose table does not repeat. False if the two differ in one.
bool forgetIrregularRequests(Resize& first, Resize& second) {
  for (size_t axis = 0; axis < first.rank(); ++axis) {
    const auto factor = first.wholeFactor(axis);
    const bool repeats = factor && factor == second.wholeFactor(axis) && factor->denominator <= 8;
    if (repeats || (first.span(axis) && second.span(axis))) continue;
    Term& mine = first.axes[axis].scaleOrSize;
    Term& theirs = second.axes[axis].scaleOrSize;
    const bool sameTensor = first.parameter != nullptr && first.parameter == second.parameter;
    if (first.bySizes != second.bySizes || !(sameTensor || mine.equals(theirs))) return false;
    // One formula with one scale needs no proof by samples.
    if (!first.bySizes && mine.isConstant() &&
        first.kernel.at(mine.factor) == second.kernel.at(mine.factor))
      continue;
    mine = theirs = Term();
  }
  return true;
}

bool agree(Resize first, Resize second, Arithmetic arithmetic) {
  if (first.rank() != second.rank()) return false;
  if (first.kernel.extrapolation != second.kernel.extrapolation &&
      second.kernel.coordinates == Coordinates::Crop && !std::isnan(first.kernel.extrapolation))
    return false;
  if (!forgetIrregularRequests(first, second)) return false;
  // Both get the scales that the first one can be given.
  second.isUpsample = first.isUpsample;
  bool same = true;
  forEachSample(first, [&](const Resize& sample, size_t index) {
    const Resize other = sampleOf(second, index);
    for (size_t axis = 0; same && axis < sample.rank(); ++axis) {
      const auto mine = sample.table(axis, arithmetic);
      const auto theirs = other.table(axis, arithmetic);
      same = mine && theirs ? !mine->firstDifference(*theirs)
                            : sample.keeps(axis) && other.keeps(axis);
    }
    return same;
  });
  return same;
}

std::string describeRow(const Row& row) {
  if (row.isOutside()) return "outside";
  if (row.weights.size() == 1) return std::to_string(row.first);
  std::string text;
  for (int64_t input = row.first; input < std::min(row.end(), row.first + 4); ++input)
    text += fmt::format("{}{:.4g}*x[{}]", text.empty() ? "" : " + ", row.weightOf(input), input);
  return row.weights.size() > 4 ? text + " + ..." : text;
}

}  // namespace

Resize sampleOf(const Resize& resize, size_t index) {
  Resize sample = resize;
  if (sample.axes.empty()) sample.axes.resize(4);
  double scale = kScales[index % kScales.size()];
  if (sample.isUpsample && scale < 1) scale *= 8;
  for (size_t i = 0; i < sample.rank(); ++i) {
    Axis& axis = sample.axes[i];
    const auto factor = sample.wholeFactor(i);
    if (!axis.input.isConstant()) axis.input = Term::of(axis.input.factor * sampleLength(index));
    if (!axis.scaleOrSize.isConstant()) {
      // A scale that only the run decides is taken to leave batch and channels alone.
      const double guess = i < 2 && sample.rank() > 2 ? 1 : scale;
      const double ratio = factor ? factor->value() : guess;
      axis.scaleOrSize =
          Term::of(sample.bySizes ? std::max(1.0, std::floor(axis.input.factor * ratio)) : ratio);
    }
    if (!axis.roiStart.isConstant()) axis.roiStart = Term::of(i < 2 ? 0 : 0.25);
    if (!axis.roiEnd.isConstant()) axis.roiEnd = Term::of(i < 2 ? 1 : 1.25);
  }
  return sample;
}

void forEachSample(const Resize& resize, const std::function<bool(const Resize&, size_t)>& visit) {
  if (!needsSamples(resize)) {
    visit(sampleOf(resize, 0), 0);
    return;
  }
  double entries = 0;
  for (size_t index = 0; index < kSamples && entries < limits::kTableEntries / 4.0; ++index) {
    const Resize sample = sampleOf(resize, index);
    if (!sample.isRunnable()) continue;
    entries += sample.tableEntries();
    if (sample.tableEntries() <= limits::kTableEntries && !visit(sample, index)) return;
  }
}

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

bool computeTheSame(const Resize& first, const Resize& second) {
  return agree(first, second, Arithmetic::Exact);
}

bool runTheSame(const Resize& first, const Resize& second) {
  return computeTheSame(first, second) && agree(first, second, Arithmetic::Float32);
}

std::optional<double> largestError(const Resize& wanted, const Resize& got) {
  std::optional<double> largest = 0;
  Resize alike = got;
  alike.isUpsample = wanted.isUpsample;
  forEachSample(wanted, [&](const Resize& sample, size_t index) {
    const Resize other = sampleOf(alike, index);
    double error = 0;
    // A cubic's negative weights widen the range that later axes work on.
    double gain = 1;
    for (size_t axis = 0; axis < sample.rank(); ++axis) {
      if (sample.keeps(axis) && other.keeps(axis)) continue;
      const auto mine = sample.table(axis);
      const auto theirs = other.table(axis);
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
  const auto repeats = [&](size_t axis) {
    return resize.wholeFactor(axis).value_or(Ratio{1, 2}).denominator == 1;
  };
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
    const double product = static_cast<double>(span->input) * span->scale.value();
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
