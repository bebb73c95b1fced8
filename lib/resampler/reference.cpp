#include "lib/resampler/reference.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace resize_fix {
namespace {

// Beyond this, a float32 coordinate has too few digits left for a reflection or a box.
constexpr double kFarthest = 0x1p16;

// Runtimes compute coordinates in float32, also for narrower data.
ElementType coordinateType(ElementType type) {
  return type == ElementType::Double ? type : ElementType::Float;
}

std::optional<int64_t> paddedIndex(const ResamplerAttributes& attributes, int64_t index,
                                   int64_t length) {
  if (index >= 0 && index < length) return index;
  if (attributes.padding == Padding::Zeros) return std::nullopt;
  if (attributes.padding == Padding::Border || length == 1)
    return std::clamp<int64_t>(index, 0, length - 1);
  // With align_corners, the reflection is about the last input. Otherwise it is about a point half
  // a pixel past that input.
  const int64_t period = 2 * length - (attributes.alignCorners ? 2 : 0);
  const int64_t phase = (index % period + period) % period;
  return phase < length ? phase : period - phase - (attributes.alignCorners ? 0 : 1);
}

double kernelWeight(Mode mode, double distance) {
  constexpr double kA = -0.75;
  if (mode == Mode::Linear) return 1 - distance;
  if (distance <= 1) return ((kA + 2) * distance - (kA + 3)) * distance * distance + 1;
  return kA * (((distance - 5) * distance + 8) * distance - 4);
}

// The sum over all combinations of one input from each row. The rows are those of the last axes of
// `data`, and `index` is the place in the axes before them.
double weightedSum(const LazyTensor& data, int64_t index, std::span<const Row> rows) {
  if (rows.empty()) return data.at(index);
  const int64_t length = data.shape[data.shape.size() - rows.size()];
  double sum = 0;
  for (int64_t input = rows[0].first; input < rows[0].end(); ++input)
    sum += rows[0].weightOf(input) * weightedSum(data, index * length + input, rows.subspan(1));
  return sum;
}

LazyTensor gridSample(const ResamplerAttributes& attributes, const LazyTensor& data,
                      const LazyTensor& grid) {
  Integers shape{data.shape[0], data.shape[1]};
  shape.insert(shape.end(), grid.shape.begin() + 1, grid.shape.end() - 1);
  const int64_t axes = grid.shape.back();
  return {data.type, shape, [=](int64_t index) {
            const SplitIndex at(shape, 1, 2, index);
            std::vector<Row> rows;
            for (int64_t axis = 0; axis < axes; ++axis) {
              // The grid lists the last axis first.
              const double value = grid.at((at.with(0, 1) + 1) * axes - 1 - axis);
              auto row =
                  gridRow(attributes, value, grid.type, data.shape[static_cast<size_t>(axis + 2)]);
              if (!row) return static_cast<double>(NAN);
              rows.push_back(std::move(*row));
            }
            return weightedSum(data, index / at.run, rows);
          }};
}

LazyTensor affineGrid(const ResamplerAttributes& attributes, const LazyTensor& theta,
                      const LazyTensor& size) {
  const int64_t axes = theta.shape[1];
  Integers shape{theta.shape[0]};
  for (int64_t axis = 0; axis < axes; ++axis) shape.push_back(toInteger(size.at(axis + 2)));
  shape.push_back(axes);
  return {theta.type, shape, [=](int64_t index) {
            const Integers position = positionIn(shape, index);
            const int64_t row = (position[0] * axes + position.back()) * (axes + 1);
            double sum = theta.at(row + axes);
            for (int64_t column = 0; column < axes; ++column) {
              const auto axis = static_cast<size_t>(axes - column);
              const auto at = static_cast<double>(position[axis]);
              const auto length = static_cast<double>(shape[axis]);
              const double corner = length > 1 ? 2 * at / (length - 1) - 1 : 1;
              sum += theta.at(row + column) *
                     (attributes.alignCorners ? corner : (2 * at + 1) / length - 1);
            }
            return sum;
          }};
}

std::optional<Row> binRow(const BoxSamples& samples, int64_t bin, int64_t length) {
  const auto count = samples.count();
  if (!count) return std::nullopt;
  Row row;
  for (int64_t sample = 0; sample < *count; ++sample) {
    const double x = samples.coordinate(bin, sample);
    if (x < -1 || x > static_cast<double>(length)) continue;
    const double inside = std::clamp(x, 0.0, static_cast<double>(length - 1));
    const double fraction = inside - std::floor(inside);
    Row taps{toInteger(std::floor(inside)), {1 - fraction}};
    if (fraction > 0) taps.weights.push_back(fraction);
    row.add(taps, 1 / static_cast<double>(*count));
  }
  return row;
}

LazyTensor roiAlign(const ResamplerAttributes& attributes, const LazyTensor& data,
                    const LazyTensor& boxes, const LazyTensor& images) {
  const Integers shape{boxes.shape[0], data.shape[1], attributes.outputHeight,
                       attributes.outputWidth};
  return {data.type, shape, [=](int64_t index) {
            const Integers position = positionIn(shape, index);
            const int64_t image = toInteger(images.at(position[0]));
            std::vector<Row> rows;
            for (const size_t axis : {size_t{2}, size_t{3}}) {
              // A box is [left, top, right, bottom].
              const int64_t start = 4 * position[0] + (axis == 2 ? 1 : 0);
              const BoxSamples samples(attributes, boxes.at(start), boxes.at(start + 2), boxes.type,
                                       shape[axis]);
              auto row = binRow(samples, position[axis], data.shape[axis]);
              if (!row || image < 0 || image >= data.shape[0]) return static_cast<double>(NAN);
              rows.push_back(std::move(*row));
            }
            return weightedSum(data, image * data.shape[1] + position[1], rows);
          }};
}

LazyTensor interpolation(const ResamplerAttributes& attributes, const LazyTensor& data) {
  LazyTensor moved{data.type, {}, [data, order = attributes.order](int64_t index) {
                     return data.at(transposedIndex(data.shape, order, index));
                   }};
  Integers shape;
  for (const int64_t axis : attributes.order) {
    moved.shape.push_back(data.shape[static_cast<size_t>(axis)]);
    const auto& rows = attributes.tables->axes[shape.size()].rows;
    shape.push_back(rows ? std::ssize(*rows) : moved.shape.back());
  }
  return {data.type, shape, [=, tables = attributes.tables](int64_t index) {
            std::vector<Row> rows;
            for (const int64_t output : positionIn(shape, index)) {
              const auto& listed = tables->axes[rows.size()].rows;
              rows.push_back(listed ? listed->at(static_cast<size_t>(output)) : Row{output, {1}});
            }
            return weightedSum(moved, 0, rows);
          }};
}

}  // namespace

std::optional<Row> gridRow(const ResamplerAttributes& attributes, double value, ElementType type,
                           int64_t length) {
  if (!std::isfinite(value)) return std::nullopt;
  const auto size = static_cast<double>(length);
  // Only the last digit of a float32 decides which input is nearest at a tie.
  const auto rounded = [&](double each) {
    return attributes.mode == Mode::Nearest ? roundedTo(coordinateType(type), each) : each;
  };
  double x = attributes.alignCorners ? rounded(rounded(value + 1) / 2 * (size - 1))
                                     : rounded(rounded(rounded(value + 1) * size) - 1) / 2;
  if (attributes.padding == Padding::Reflection && std::abs(x) > kFarthest + 2 * size)
    return std::nullopt;
  if (attributes.padding != Padding::Reflection) x = std::clamp(x, -4.0, size + 4);
  const int64_t reach = attributes.mode == Mode::Cubic ? 2 : 1;
  const bool picks = attributes.mode == Mode::Nearest;
  const int64_t first = toInteger(picks ? std::nearbyint(x) : std::floor(x)) + 1 - reach;
  Row row;
  for (int64_t tap = first; tap < first + (picks ? 1 : 2 * reach); ++tap) {
    const double weight =
        picks ? 1 : kernelWeight(attributes.mode, std::abs(x - static_cast<double>(tap)));
    if (const auto input = paddedIndex(attributes, tap, length); input && weight != 0)
      row.add({*input, {1}}, weight);
  }
  return row;
}

BoxSamples::BoxSamples(const ResamplerAttributes& attributes, double start, double end,
                       ElementType type, int64_t bins)
    : type_(coordinateType(type)) {
  const auto scaled = [&](double value) {
    return rounded(rounded(value * attributes.spatialScale) - (attributes.halfPixel ? 0.5 : 0));
  };
  start_ = scaled(start);
  const double extent = rounded(scaled(end) - start_);
  width_ =
      rounded((attributes.halfPixel ? extent : std::max(extent, 1.0)) / static_cast<double>(bins));
  if (std::abs(start_) < kFarthest && std::abs(extent) < kFarthest)
    count_ = attributes.samplingRatio > 0 ? attributes.samplingRatio
                                          : std::max<int64_t>(toInteger(std::ceil(width_)), 0);
}

double BoxSamples::coordinate(int64_t bin, int64_t sample) const {
  const double offset = rounded(rounded((static_cast<double>(sample) + 0.5) * width_) /
                                static_cast<double>(count_.value_or(1)));
  return rounded(rounded(start_ + rounded(static_cast<double>(bin) * width_)) + offset);
}

LazyTensor resampled(const ResamplerAttributes& attributes, std::vector<LazyTensor> inputs) {
  using enum ResamplerAttributes::Kind;
  if (attributes.is(GridSample)) return gridSample(attributes, inputs.at(0), inputs.at(1));
  if (attributes.is(AffineGrid)) return affineGrid(attributes, inputs.at(0), inputs.at(1));
  if (attributes.is(Interpolation)) return interpolation(attributes, inputs.at(0));
  return roiAlign(attributes, inputs.at(0), inputs.at(1), inputs.at(2));
}

}  // namespace resize_fix
