#include "lib/resize/sample.h"

#include <algorithm>
#include <cmath>

#include "lib/support/limits.h"

namespace resize_fix {
namespace {

// The table of a plain fraction repeats, apart from its edges, so the short lengths show all of it.
// The long ones are where float32 begins to miss ties.
constexpr size_t kShortLengths = 64;
constexpr auto kLongLengths = std::to_array<double>({75, 97, 100, 131, 224, 250, 333, 640, 1001});
constexpr size_t kLengths = kShortLengths + kLongLengths.size();
// Inputs for a fixed size, as multiples of it: it may be above every other length tried.
constexpr auto kTimesTheSize = std::to_array<double>({2.1, 3.5, 1});
constexpr auto kScales = std::to_array<double>({2, 0.5, 1.5, 3, 0.625, 1.75, 0.25, 1});
constexpr auto kRoiStarts = std::to_array<double>({0.25, 0, -0.25, 0.125, 0.5});
constexpr auto kRoiEnds = std::to_array<double>({1.25, 0.75, 1});

// The value of the symbol in the axis's length.
double symbolFor(const Axis& axis, bool bySizes, size_t index, size_t turn) {
  turn %= kLengths;
  // Starting at 4 makes the first difference found one that is worth showing.
  const double length = turn < kShortLengths ? static_cast<double>((turn + 3) % kShortLengths + 1)
                                             : kLongLengths[turn - kShortLengths];
  if (!axis.scaleOrSize.isConstant()) return length;
  const double given = axis.scaleOrSize.factor;
  // A shrinking axis starts at the shortest input that leaves an output.
  if (!bySizes) return length + std::max(0.0, std::ceil(0.999999 / given / axis.input.factor) - 1);
  return index < kTimesTheSize.size() ? std::ceil(given * kTimesTheSize[index] / axis.input.factor)
                                      : length;
}

}  // namespace

Resize sampleOf(const Resize& resize, size_t index) {
  Resize sample = resize;
  if (sample.axes.empty()) sample.axes.resize(4);
  for (size_t i = 0; i < sample.rank(); ++i) {
    Axis& axis = sample.axes[i];
    const auto factor = sample.wholeFactor(i);
    axis.isSample |= !axis.input.isConstant() || !axis.scaleOrSize.isConstant();
    if (!axis.input.isConstant())
      axis.input = Term::of(axis.input.factor * symbolFor(axis, sample.bySizes, index, index + i));
    if (!axis.scaleOrSize.isConstant()) {
      double scale = factor ? factor->value() : kScales[(index + 3 * i) % kScales.size()];
      if (scale < 1 && (sample.isUpsample || axis.input.factor * scale < 1)) scale *= 8;
      axis.scaleOrSize = Term::of(sample.bySizes ? std::floor(axis.input.factor * scale) : scale);
    }
    if (!axis.roiStart.isConstant()) axis.roiStart = Term::of(kRoiStarts[(index + i) % 5]);
    if (!axis.roiEnd.isConstant()) axis.roiEnd = Term::of(kRoiEnds[(index + i) % 3]);
  }
  return sample;
}

void forEachSample(const Resize& resize, const std::function<bool(const Resize&)>& visit) {
  // Two lengths show whether anything depends on an axis that the node only passes on.
  const size_t count = !resize.hasTables() ? kLengths + kTimesTheSize.size()
                       : resize.isStatic() ? 1
                                           : 2;
  double entries = 0;
  for (size_t index = 0; index < count && (index < 2 || entries < limits::kTableEntries / 2.0);
       ++index) {
    const Resize sample = sampleOf(resize, index);
    const double more = count > 2 && sample.isRunnable() ? sample.tableEntries() : 0;
    if (!sample.isRunnable() || more > limits::kTableEntries) continue;
    entries += more;
    if (!visit(sample)) return;
  }
}

std::optional<Resize> atSample(Resize written, const Terms& shape, const Resize& node,
                               const Resize& sample) {
  const bool sameLists =
      written.spelling.axes == node.spelling.axes && written.rank() == node.rank();
  const bool crops = written.kernel.coordinates == Coordinates::Crop;
  const bool readsParameter = written.parameter != nullptr;
  const bool readsRoi = crops && written.roi != nullptr;
  if (readsParameter &&
      !(sameLists && written.parameter == node.parameter && written.bySizes == node.bySizes))
    return std::nullopt;
  if (readsRoi && !(sameLists && written.roi == node.roi)) return std::nullopt;
  // New lists are written for every axis.
  if (written.spelling.axes && (!readsParameter || crops != readsRoi)) return std::nullopt;
  if (readsParameter) written.axes.resize(sample.rank());
  if (written.rank() != shape.size()) return std::nullopt;

  for (size_t i = 0; i < shape.size(); ++i) {
    Axis& axis = written.axes[i];
    const auto factor = written.bySizes ? written.wholeFactor(i) : std::nullopt;
    axis.isSample |= !axis.input.isConstant() || !axis.scaleOrSize.isConstant();
    if (readsParameter) {
      axis.scaleOrSize = sample.axes[i].scaleOrSize;
    } else if (!axis.scaleOrSize.isConstant() && factor) {
      axis.scaleOrSize = Term::of(shape[i].factor * factor->value());
    }
    if (readsRoi || !crops) {
      axis.roiStart = crops ? sample.axes[i].roiStart : Term::of(0);
      axis.roiEnd = crops ? sample.axes[i].roiEnd : Term::of(1);
    }
    axis.input = shape[i];
    if (!numbersOf({axis.scaleOrSize, axis.roiStart, axis.roiEnd})) return std::nullopt;
  }
  return written.isRunnable() ? std::optional(written) : std::nullopt;
}

}  // namespace resize_fix
