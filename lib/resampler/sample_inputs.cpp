#include "lib/resampler/sample_inputs.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "lib/resampler/reference.h"

namespace resize_fix {
namespace {

double unusualNumber(Dice& dice) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return dice.among({kNan, kNan, kNan, kNan, kInfinity, -kInfinity, 1e30, -1e30, 3e9, -3e9});
}

// A random coordinate, in pixels.
double coordinateOn(double length, Spread spread, Dice& dice) {
  const double near = dice.between(-2.5, length + 1.5);
  if (spread == Spread::AwayFromJumps) return std::round(near) + dice.between(-0.3, 0.3);
  const double edge = dice.among({-1, -0.5, 0, length - 1, length - 0.5, length});
  const double far = dice.between(-3 * length - 4, 4 * length + 4);
  const double inside = dice.between(0, length - 1);
  return dice.among({near, near, inside, inside, inside, std::round(near), std::round(near) + 0.5,
                     edge, edge + dice.between(-0.4, 0.4), far});
}

double gridValue(const Resampler& node, double length, Spread spread, Dice dice) {
  if (spread == Spread::NotFinite && dice.below(4) > 0) return unusualNumber(dice);
  const double x = coordinateOn(length, spread, dice);
  return node.alignCorners ? 2 * x / std::max(length - 1, 1.0) - 1 : (2 * x + 1) / length - 1;
}

bool isNearJump(const BoxSamples& samples, int64_t bins, double length) {
  const double margin = 0.1 + length / 256;
  const double width = samples.binWidth();
  if (std::abs(width - std::max(std::round(width), 1.0)) < 0.1) return true;
  for (int64_t bin = 0; bin < bins; ++bin) {
    for (int64_t sample = 0; sample < samples.count().value_or(0); ++sample) {
      const double x = samples.coordinate(bin, sample);
      if (std::abs(x + 1) < margin || std::abs(x - length) < margin) return true;
    }
  }
  return false;
}

// The two ends of a box along one axis of the data.
std::array<double, 2> boxEnds(const Resampler& node, size_t axis, Spread spread,
                              ElementType precision, Dice dice) {
  constexpr int kTries = 32;
  const double length = node.data[axis].factor;
  const int64_t bins = node.output[axis].integer();
  std::array<double, 2> ends{};
  for (int tries = 0; tries < kTries; ++tries) {
    const double start = coordinateOn(length, spread, dice);
    const double extent =
        spread == Spread::AwayFromJumps
            ? dice.between(0.3, length + 1)
            : dice.among({coordinateOn(length, spread, dice) - start, dice.between(0, 1),
                          dice.between(0, length + 1), static_cast<double>(bins * dice.below(4))});
    ends = {start, start + extent};
    for (double& end : ends) {
      end = roundedTo(precision, end / node.spatialScale);
      if (spread == Spread::NotFinite && dice.below(4) == 0) end = unusualNumber(dice);
    }
    const BoxSamples samples(node, ends[0], ends[1], precision, bins);
    if (spread != Spread::AwayFromJumps || !isNearJump(samples, bins, length)) break;
  }
  return ends;
}

double madeUpElement(const Resampler& node, size_t input, uint64_t seed, Spread spread,
                     ElementType precision, int64_t index) {
  using enum ResamplerAttributes::Kind;
  const double noise = noiseAt(seed, index);
  if (input == 0) return std::floor(noise * 256) / 256 - (node.is(AffineGrid) ? 0.5 : 0);
  if (node.is(AffineGrid))
    return index == 1 ? 1
                      : node.output[static_cast<size_t>(std::max<int64_t>(index - 1, 0))].factor;
  if (input == 2) return std::floor(noise * node.data[0].factor);
  if (node.is(RoiAlign)) {
    const auto ends = boxEnds(node, index % 2 == 0 ? 3 : 2, spread, precision,
                              Dice(seed, index / 4 * 2 + index % 2));
    return ends.at(static_cast<size_t>(index % 4 / 2));
  }
  const size_t axis = node.rank() - 1 - static_cast<size_t>(index) % (node.rank() - 2);
  return roundedTo(precision, gridValue(node, node.data[axis].factor, spread, Dice(seed, index)));
}

}  // namespace

Resampler withLengths(Resampler node, const std::function<int64_t(const Term&)>& lengthOf) {
  for (Terms* shape : {&node.data, &node.output}) {
    for (Term& length : *shape) {
      if (!length.isConstant()) length = Term::ofLength(lengthOf(length));
    }
  }
  return node;
}

std::vector<LazyTensor> sampleInputs(const Resampler& node, uint64_t seed, Spread spread,
                                     ElementType precision) {
  std::vector<LazyTensor> tensors;
  for (const Resampler::Input& input : node.inputs) {
    const size_t place = tensors.size();
    const auto madeUp = [=, &node, type = input.type](int64_t index) {
      return roundedTo(type,
                       madeUpElement(node, place, 4 * seed + place, spread, precision, index));
    };
    tensors.push_back(
        input.stored ? lazy(*input.stored)
                     : LazyTensor{input.type, integersOf(node.shapeOf(place)).value(), madeUp});
  }
  return tensors;
}

}  // namespace resize_fix
