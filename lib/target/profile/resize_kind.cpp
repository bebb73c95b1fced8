// The NodeKind of a Resize.
#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <ranges>
#include <set>

#include "lib/analysis/stored_data.h"
#include "lib/resize/compare.h"
#include "lib/target/profile/features.h"
#include "lib/target/profile/interpretation.h"
#include "lib/target/profile/kind.h"
#include "lib/target/traits.h"

namespace resize_fix {
namespace {

bool keepsShape(const Resize& resize) {
  return std::ranges::equal(resize.inputShape(), resize.outputShape(), &Term::equals);
}

bool copiesAxis(const Resize& resize, size_t axis) {
  const auto table = resize.table(axis);
  return table && table->isIdentity();
}

// ONNX copies an axis whose scale is 1. TVM applies the coordinates to it, which here give x + 0.5.
bool shiftsAtScaleOne(const Kernel& kernel) {
  const bool roundsDown =
      kernel.rounding == Rounding::Floor || kernel.rounding == Rounding::PreferFloor;
  return kernel.coordinates == Coordinates::TfHalfPixel &&
         !(kernel.mode == Mode::Nearest && roundsDown);
}

// 10 x 0.7f is 7 in float32, and just under 7 in float64.
bool dependsOnPrecision(const Resize& resize, size_t axis) {
  const Axis& each = resize.axes[axis];
  if (resize.bySizes || !each.input.isConstant() || !each.scaleOrSize.isConstant()) return false;
  return scaledLength(each.input.factor, each.scaleOrSize.factor) !=
         std::floor(each.input.factor * each.scaleOrSize.factor);
}

// IREE takes floor(x) and floor(x + 1) for the neighbours of x. For 1.9999999, those are 1 and 3.
bool landsJustUnderInput(const Resize& resize, size_t axis) {
  if (resize.kernel.mode == Mode::Nearest) return false;
  const auto table = resize.table(axis, Arithmetic::Float32Throughout);
  if (!table) return false;
  // The offset of these coordinates is rounded, and each order of the arithmetic rounds it
  // differently.
  const bool hasOffset = resize.kernel.coordinates == Coordinates::HalfPixelSymmetric &&
                         !traits::hasWholeProducts(resize);
  const auto outputs = std::views::iota(int64_t{0}, table->size());
  // The sum is rounded up only where it passes a power of 2.
  for (int64_t input = 1; input + 1 < table->span().input; input *= 2) {
    const auto whole = static_cast<float>(input);
    const float margin = hasOffset ? whole * 1e-5F : 0;
    const auto beyond = std::ranges::lower_bound(outputs, whole + margin, {}, [&](int64_t output) {
      return table->floatCoordinate(output);
    });
    if (beyond != outputs.begin() && table->floatCoordinate(beyond[-1]) + 1 >= whole + 1 - margin)
      return true;
  }
  return false;
}

bool differsFromAsymmetricFloor(const Resize& resize) {
  if (!resize.isStatic() || resize.hasRuntimeParameters()) return true;
  const Interpretation plain{.coordinates = Coordinates::Asymmetric,
                             .rounding = Rounding::Floor,
                             .usesOutputOverInput = true};
  return findDifference(resize, plain.appliedTo(resize)).has_value();
}

// TPU-MLIR outputs zeros for such a node.
bool alignsCornersOfOneRow(const Resize& resize, size_t axis) {
  const auto isOne = [](const Axis& each) { return each.input.is(1); };
  return !traits::nearest(resize) && resize.kernel.coordinates == Coordinates::AlignCorners &&
         axis + 1 == resize.rank() && !resize.hasWholeFactor(axis) &&
         std::all_of(resize.axes.begin() + 1, resize.axes.end() - 1, isOne);
}

void addKernel(const Resize& resize, Features& features) {
  const Kernel& kernel = resize.kernel;
  if (resize.opset >= 11 && !resize.isUpsample) {
    const bool rounds = kernel.mode == Mode::Nearest && kernel.rounding != Rounding::Legacy;
    features.add(spell(kernel.coordinates));
    if (rounds) features.add(spell(kernel.rounding));
    features.addIf(!resize.spelling.modeWritten || !resize.spelling.coordinatesWritten ||
                       (rounds && !resize.spelling.roundingWritten),
                   "default attributes left out");
  }
  if (kernel.antialias) features.add(spell(kernel.mode));
  features.addIf(kernel.excludeOutside, kExcludeOutside);
  features.addIf(kernel.mode == Mode::Cubic && kernel.cubicA != Kernel().cubicA, kCubicCoefficient);
  features.addIf(traits::crops(resize) && kernel.extrapolation != 0, "extrapolation_value");
}

void addLists(const Resize& resize, Features& features) {
  const Spelling& spelling = resize.spelling;
  features.add(resize.bySizes ? "sizes" : "scales");
  const bool isFromInput = resize.hasRuntimeParameters() && resize.parameter != nullptr &&
                           !followsFromStoredData(*resize.parameter);
  // A backend may take a list from an input, and refuse the operators that compute one.
  features.addIf(!spelling.stored && !isFromInput, "a computed list");
  features.addIf(traits::isDecidedAtRunTime(resize), kListAtRunTime);
  features.addIf(isFromInput, "a list from an input");
  features.addIf(!std::ranges::all_of(resize.axes, &Axis::hasConstantRoi), "a roi from an input");
  features.addIf(resize.opset >= 13 && spelling.emptyRoiTensor, "an empty roi tensor");
  features.addIf(resize.bySizes && spelling.emptyScalesTensor, "an empty scales tensor");
  features.addIf(spelling.unusedRoi, "an unused roi");
  features.addIf(traits::readsConstantWithoutTensor(resize), "a Constant without a tensor");
  if (traits::hasPolicy(resize)) features.add(spell(resize.policy));
  if (!spelling.axes) return;
  features.add("axes");
  features.addIf(!std::ranges::is_sorted(resize.listedAxes()), "axes out of order");
  features.addIf(traits::hasNegativeAxes(resize), "negative axes");
}

// A factor that is known only at run time may have any value.
void addFactor(const Resize& resize, size_t axis, Features& features) {
  const double factor = resize.roughScale(axis).value_or(0);
  const bool enlarges = traits::enlarges(resize, axis);
  const bool shrinks = traits::shrinks(resize, axis);
  features.addIf(enlarges, kEnlarging);
  features.addIf(shrinks, kShrinking);
  features.addIf(enlarges && (factor > 8 || factor == 0), "a factor over 8");
  // Many backends use the sizes and not the scale, and a scale of 0.5 turns 5 into 2.
  const Term input = resize.axes[axis].input;
  const Term output = resize.outputLength(axis);
  const bool isUnderHalf = numbersOf({input, output}) && 2 * output.factor < input.factor;
  features.addIf(shrinks && (factor < 0.5 || isUnderHalf), "a factor under 0.5");
  features.addIf(shrinks && factor < 0.125, "a factor under 0.125");
  const double ratio = factor > 0 ? std::max(factor, 1 / factor) : 1.5;
  const bool isWhole = std::abs(ratio - std::round(ratio)) <= 1e-5;
  features.addIf(!isWhole, kFractionalFactor);
  features.addIf(
      isWhole && enlarges && !std::has_single_bit(static_cast<uint64_t>(toInteger(ratio))),
      "a factor of 3 or another that is no power of 2");
}

// Formulas for coordinates have special cases at size 1. An axis that has size 1 before and after
// shows nothing about the other two, because its one input is selected whatever the formula gives.
void addSizeOne(const Resize& resize, size_t axis, Features& features) {
  const bool hasOneInput = resize.axes[axis].input.is(1);
  const bool hasOneOutput = resize.outputLength(axis).is(1);
  if (!hasOneInput && !hasOneOutput) return;
  // For these coordinates, the stride between outputs is then 0 / 0.
  const bool hasNoStride =
      resize.kernel.coordinates == Coordinates::AlignCorners || traits::crops(resize);
  const std::string_view feature = !hasOneOutput  ? kEnlargedFromOne
                                   : !hasOneInput ? "an axis shrunk to size 1"
                                   : hasNoStride  ? "corners that coincide in both input and output"
                                                  : "an axis that keeps size 1";
  // Whether one kernel handles size 1 shows nothing about the kernel for another rank.
  features.add(fmt::format("{}{}", feature, resize.rank() > 4 ? " in a volume" : ""));
}

void addFactors(const Resize& resize, size_t firstAxis, size_t endAxis, Features& features) {
  const bool copies = onlyCopies(resize);
  std::set<double> factors;
  // Many backends use these in place of the scales.
  std::set<double> ratios;
  for (size_t axis = firstAxis; axis < endAxis; ++axis) {
    const double factor = resize.roughScale(axis).value_or(0);
    const Term input = resize.axes[axis].input;
    factors.insert(factor);
    if (const auto sizes = numbersOf({input, resize.outputLength(axis)}))
      ratios.insert(sizes->back() / std::max(sizes->front(), 1.0));
    addSizeOne(resize, axis, features);
    const bool leavesImage = traits::crops(resize) && (resize.axes[axis].roiStart.factor < 0 ||
                                                       resize.axes[axis].roiEnd.factor > 1);
    features.addIf(leavesImage, "a roi outside the image");
    // Kernels for volumes are extended from those for images, and may check only height and width.
    features.addIf(
        leavesImage && axis + 2 < endAxis && !input.is(1) && !resize.outputLength(axis).is(1),
        "a roi outside the depth");
    const bool keepsOnlySize =
        resize.outputLength(axis).equals(input) && !resize.keeps(axis) && !copiesAxis(resize, axis);
    features.addIf(traits::crops(resize) && keepsOnlySize, "a roi on an axis that keeps its size");
    if (!traits::changes(resize, axis)) {
      features.addIf(!copies && !input.is(1), "an unchanged image axis");
      features.addIf(!input.is(1) && shiftsAtScaleOne(resize.kernel),
                     "an unchanged axis that its coordinates would shift");
      continue;
    }
    features.addIf(axis + 2 < endAxis, "a resized depth");
    addFactor(resize, axis, features);
    // TPU-MLIR samples such a signal as asymmetric and floor, whatever its attributes.
    features.addIf(resize.rank() == 3 && resize.axes[1].input.is(1) && traits::nearest(resize) &&
                       differsFromAsymmetricFloor(resize),
                   kLoneSignal);
    features.addIf(alignsCornersOfOneRow(resize, axis),
                   "one channel in one row with align_corners and no whole factor");
    features.addIf(keepsOnlySize, "a scale that keeps the size");
    features.addIf(dependsOnPrecision(resize, axis), "an output size that needs float32");
    features.addIf(landsJustUnderInput(resize, axis), kJustUnderInput);
    // Nearly all real nodes are NCHW, and a long axis in another kernel shows nothing about them.
    const bool isNchw = resize.rank() == 4 && firstAxis == 2;
    features.addLength(input, !isNchw ? "size" : axis == 2 ? "height" : "width");
    features.addOutputLength(resize.outputLength(axis));
    features.addIf(input.isConstant() && input.integer() % 16 == 1 && input.factor > 1,
                   "a size of 16k+1");
  }
  // Many backends then copy the input, without looking further.
  features.addIf(keepsShape(resize) && !copies, kSameShape);
  features.addIf(copies, kCopy);
  // This is how DeepLab and PSPNet enlarge a global average.
  features.addIf(endAxis - firstAxis == 2 && resize.axes[firstAxis].input.is(1) &&
                     resize.axes[firstAxis + 1].input.is(1),
                 "an image of one pixel");
  // A compiler may drop an axis that has size 1 before and after, and use its kernel for images.
  const auto isFlat = [&](size_t axis) {
    return resize.axes[axis].input.is(1) && resize.outputLength(axis).is(1);
  };
  features.addIf(
      resize.rank() > 4 && std::ranges::none_of(std::views::iota(firstAxis, endAxis), isFlat),
      "a volume with no flat axis");
  const bool mayDiffer = factors.contains(0) && endAxis - firstAxis > 1;
  features.addIf(factors.size() > 1 || ratios.size() > 1 || mayDiffer, "unequal factors");
  for (const double whole : {2, 4})
    features.addIf(factors == std::set{whole}, fmt::format("a factor of {}", whole));
  // Many backends have kernels for these two, which show nothing about the general one.
  features.addIf(!copies && factors != std::set{2.0} && factors != std::set{4.0},
                 "another factor than 2 or 4");
  features.addIf(!traits::hasWholeProducts(resize), "a fractional output size");
}

void addCounts(const Term& batch, const Term& channels, Features& features) {
  features.addIf(!batch.is(1), "a batch");
  features.addIf(!batch.isConstant(), "a dynamic batch");
  features.addIf(channels.is(1), "one channel");
  features.addIf(channels.isConstant() && channels.factor > 16, "over 16 channels");
  // Most networks have these, and many backends have another kernel for them.
  features.addIf(channels.isConstant() && channels.integer() % 16 == 0,
                 "a multiple of 16 channels");
}

}  // namespace

std::string layoutOf(const Resize& resize) {
  const auto changes = [&](size_t axis) {
    return traits::changes(resize, axis) ||
           (traits::crops(resize) && axis < resize.rank() && resize.axes[axis].hasConstantRoi() &&
            !(resize.axes[axis].roiStart.is(0) && resize.axes[axis].roiEnd.is(1)));
  };
  if (!changes(0) && !changes(1))
    return resize.rank() == 4 ? "NCHW" : fmt::format("rank {}", resize.rank());
  // Backends that tell the layout from the shapes need axis 1 to get another size.
  if (resize.rank() == 4 && !changes(0) && !changes(3))
    return resize.outputLength(1).equals(resize.axes[1].input) ? "NHWC with the same height"
                                                               : "NHWC";
  return fmt::format("rank {} with axis {} resized", resize.rank(), changes(0) ? 0 : 1);
}

double gapAtEndOfRow(const Resize& resize) {
  const size_t last = resize.rank() - 1;
  if (resize.outputLength(last).is(1)) return 0;
  const auto table = resize.table(last);
  if (!table) return 1;
  std::array<Row, 2> rows;
  table->fill(table->size() - 1, rows[0]);
  table->fill(table->size() - 2, rows[1]);
  return distance(rows[0], rows[1]);
}

bool onlyCopies(const Resize& resize) {
  return keepsShape(resize) && std::ranges::all_of(resize.changedAxes(), [&](size_t axis) {
           return copiesAxis(resize, axis);
         });
}

bool leavesIdleModel(const Resize& resize) {
  const Node* node = resize.source;
  return node != nullptr && node->scope->isMain() && node->input(0)->inputIndex &&
         !node->output()->outputOf.empty() && onlyCopies(resize);
}

std::vector<std::string> featuresOfImageAxes(const Resize& resize) {
  if (resize.rank() <= 2) return {};
  Features features;
  const size_t shift = layoutOf(resize).starts_with("NHWC") ? 1 : 0;
  addFactors(resize, 2 - shift, resize.rank() - shift, features);
  features.addIf(gapAtEndOfRow(resize) > kWeightTolerance, kDistinctEnd);
  return std::move(features).list();
}

NodeKind kindOf(const Resize& resize) {
  Features features;
  features.add(resize.isUpsample ? (resize.opset < 9 ? "Upsample-7" : "Upsample-9")
                                 : versionAmong(resize.opset, {10, 11, 13, 18, 19}));
  const std::string layout = layoutOf(resize);
  features.add(layout);
  features.add(resize.quantized ? "quantized " + nameOf(*resize.quantized) : nameOf(resize.type));
  features.addIf(resize.requantizes, "other Q parameters than those of its input");
  addKernel(resize, features);
  addLists(resize, features);
  for (const std::string& feature : featuresOfImageAxes(resize)) features.add(feature);
  if (resize.rank() > 2) {
    addCounts(resize.axes[0].input, resize.axes[layout.starts_with("NHWC") ? 3 : 1].input,
              features);
    features.addIf(!std::all_of(resize.axes.begin() + 1, resize.axes.end(),
                                [](const Axis& axis) { return axis.input.isConstant(); }),
                   "a dynamic image");
  }
  features.addIf(resize.readsConstant, "constant data");
  features.addIf(resize.betweenTransposes, "a Transpose on each side");
  features.addIf(traits::comesAfter(resize, {"Conv"}), kAfterConv);
  features.addIf(traits::leadsTo(resize, {"Conv"}), kBeforeConv);
  // Backends have a separate kernel for antialias, which shows nothing about their other kernels.
  return withImpliedFeatures(
      {fmt::format("Resize {}", resize.kernel.antialias ? "antialias" : spell(resize.kernel.mode)),
       std::move(features).list()});
}

}  // namespace resize_fix
