#include "lib/resize/sample.h"

#include <algorithm>
#include <cmath>

#include "lib/support/limits.h"

namespace resize_fix {
namespace {

// The table of a simple fraction repeats, apart from its edges, so the small dimensions show all of
// it. At the large dimensions, float32 begins to round ties incorrectly.
constexpr size_t kShortLengths = 64;
constexpr auto kLongLengths = std::to_array<double>({75, 97, 100, 131, 224, 250, 333, 640, 1001});
constexpr size_t kLengths = kShortLengths + kLongLengths.size();
// Input dimensions for a constant size, as multiples of that size. They are needed because the size
// may be larger than every other dimension that is tried.
constexpr auto kTimesTheSize = std::to_array<double>({2.1, 3.5, 1});
constexpr auto kScales =
    std::to_array<double>({2, 0.5, 1.5, 3, 0.625, 1.75, 0.25, 1, 1.0625, 4, 0.75});
constexpr auto kRoiStarts = std::to_array<double>({0.25, 0, -0.25, 0.125, 0.5});
constexpr auto kRoiEnds = std::to_array<double>({1.25, 0.75, 1});

constexpr int64_t kLongestPeriod = 1 << 16;
// A tie in float32 needs an input dimension and a size with a common factor, so nearest mode tries
// more pairs.
constexpr size_t kPairsOfSizes = 256;

// Sets the input's dimension, to about `length`, and the size that goes with it.
void followRelation(Axis& axis, const Relation& relation, double length, size_t turn) {
  const double stride = std::ceil(1 / relation.from.slope());
  double root =
      std::floor(length / relation.from.slope()) + std::fmod(static_cast<double>(turn * 7), stride);
  for (int tries = 0; tries < 32 && std::min(relation.from.at(root), relation.to.at(root)) < 1;
       ++tries)
    root = 2 * root + 1;
  axis.input = Term::of(relation.from.at(root));
  axis.scaleOrSize = Term::of(relation.to.at(root));
}

// The value of the symbol in the axis's size.
double symbolFor(const Axis& axis, bool bySizes, size_t index, size_t turn) {
  turn %= kLengths;
  // Starting at 4 makes the first difference found one that is worth showing.
  const double length = turn < kShortLengths ? static_cast<double>((turn + 3) % kShortLengths + 1)
                                             : kLongLengths[turn - kShortLengths];
  if (!axis.scaleOrSize.isConstant()) return length;
  const double given = axis.scaleOrSize.factor;
  // One of the last samples holds a whole period of a fraction whose period is too long for the
  // other samples.
  if (!bySizes && index == kLengths + 1 && given > 0x1p-16 && given < 0x1p16) {
    const int64_t period = Ratio::of(static_cast<float>(given)).denominator;
    if (period <= kLongestPeriod) return length + static_cast<double>(period);
  }
  // A shrinking axis starts at the shortest input that leaves an output.
  if (!bySizes) return length + std::max(0.0, std::ceil(0.999999 / given / axis.input.factor) - 1);
  return index < kTimesTheSize.size() ? std::ceil(given * kTimesTheSize[index] / axis.input.factor)
                                      : length;
}

}  // namespace

Resize sampleOf(const Resize& resize, size_t index, Relations relations) {
  Resize sample = resize;
  if (sample.axes.empty()) sample.axes.resize(4);
  for (size_t i = 0; i < sample.rank(); ++i) {
    Axis& axis = sample.axes[i];
    const auto factor = sample.fixedScale(i);
    axis.isSample |= !axis.input.isConstant() || !axis.scaleOrSize.isConstant();
    if (!axis.input.isConstant())
      axis.input = Term::of(axis.input.factor * symbolFor(axis, sample.bySizes, index, index + i));
    if (axis.relation && relations == Relations::Followed)
      followRelation(axis, *axis.relation, axis.input.factor, index + i);
    if (factor && !axis.scaleOrSize.isConstant())
      axis.scaleOrSize = Term::of(std::round(axis.input.factor * factor->value()));
    if (!axis.scaleOrSize.isConstant()) {
      double scale = kScales[(index + 3 * i) % kScales.size()];
      if (scale < 1 && (sample.isUpsample || axis.input.factor * scale < 1)) scale *= 8;
      // This offset keeps the sizes from being only simple multiples of the input dimension.
      const auto more = static_cast<double>(index / kScales.size() % 11);
      axis.scaleOrSize =
          Term::of(sample.bySizes ? std::floor(axis.input.factor * scale) + more : scale);
    }
    if (!axis.roiStart.isConstant()) axis.roiStart = Term::of(kRoiStarts[(index + i) % 5]);
    if (!axis.roiEnd.isConstant()) axis.roiEnd = Term::of(kRoiEnds[(index + i) % 3]);
  }
  return sample;
}

void forEachSample(const Resize& resize, const std::function<bool(const Resize&)>& visit,
                   Relations relations) {
  // Two samples are enough to show whether anything depends on an axis that the node leaves
  // unchanged.
  size_t count = resize.isStatic() ? 1 : 2;
  if (!resize.hasTables()) count = kLengths + kTimesTheSize.size();
  if (resize.bySizes && resize.kernel.mode == Mode::Nearest && resize.hasRuntimeParameters())
    count = kPairsOfSizes;
  double entries = 0;
  for (size_t index = 0; index < count && (index < 3 || entries < limits::kTableEntries / 2.0);
       ++index) {
    const Resize sample = sampleOf(resize, index, relations);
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
    const auto factor = written.bySizes ? written.fixedScale(i) : std::nullopt;
    axis.isSample |= !axis.input.isConstant() || !axis.scaleOrSize.isConstant();
    if (readsParameter) {
      axis.scaleOrSize = sample.axes[i].scaleOrSize;
    } else if (!axis.scaleOrSize.isConstant() && factor) {
      axis.scaleOrSize = Term::of(std::round(shape[i].factor * factor->value()));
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
