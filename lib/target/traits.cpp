#include "lib/target/traits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "lib/analysis/chain.h"

namespace resize_fix::traits {

bool coordinatesIn(const Resize& resize, std::initializer_list<Coordinates> values) {
  return std::ranges::count(values, resize.kernel.coordinates) > 0;
}

bool roundingIn(const Resize& resize, std::initializer_list<Rounding> values) {
  return std::ranges::count(values, resize.kernel.rounding) > 0;
}

bool typeIn(const Resize& resize, std::initializer_list<ElementType> types) {
  return resize.type == ElementType::Unknown || std::ranges::count(types, resize.type) > 0;
}

namespace {

constexpr size_t kMostNeighbours = 128;

bool hasChannelsLast(const Resize& resize) {
  const Axis& last = resize.axes.back();
  if (resize.keeps(resize.rank() - 1)) return resize.rank() == 3 || !resize.keeps(2);
  const Axis& second = resize.axes[1];
  return !last.scaleOrSize.isConstant() && !resize.keeps(1) &&
         (second.scaleOrSize.isConstant() || (second.input.varies && last.input.isConstant()));
}

}  // namespace

bool changes(const Resize& resize, size_t axis) {
  if (axis >= resize.rank()) return false;
  const Axis& each = resize.axes[axis];
  if (const auto scale = resize.roughScale(axis)) return scale != 1;
  // A fixed size for a dimension that we could not derive is most likely that dimension.
  if (each.scaleOrSize.isConstant()) return !resize.bySizes || each.input.varies;
  if (each.relation || resize.rank() < 3) return true;
  return axis != 0 && axis != (hasChannelsLast(resize) ? resize.rank() - 1 : 1);
}

bool shrinks(const Resize& resize, size_t axis) {
  return changes(resize, axis) && !resize.isUpsample && resize.roughScale(axis).value_or(0) < 1;
}

bool enlarges(const Resize& resize, size_t axis) {
  return changes(resize, axis) && resize.roughScale(axis).value_or(2) > 1;
}

bool shrinksAnyAxis(const Resize& resize) {
  return std::ranges::any_of(resize.changedAxes(),
                             [&](size_t axis) { return shrinks(resize, axis); });
}

bool changesBatchOrChannels(const Resize& resize) {
  return changes(resize, 0) || changes(resize, 1);
}

bool mayChangeBatchOrChannels(const Resize& resize) {
  return changesBatchOrChannels(resize) ||
         (resize.rank() > 1 && !resize.axes[1].scaleOrSize.isConstant() && !resize.keeps(1));
}

bool changesMoreThanTheLast(const Resize& resize, size_t axes) {
  for (size_t axis = 0; axis + axes < resize.rank(); ++axis) {
    if (changes(resize, axis)) return true;
  }
  return false;
}

bool isImageInEitherLayout(const Resize& resize) {
  return resize.rank() == 4 && !changes(resize, 0) && !(changes(resize, 1) && changes(resize, 3));
}

bool hasWholeProducts(const Resize& resize) {
  return std::ranges::all_of(resize.changedAxes(), [&](size_t axis) {
    const auto span = resize.span(axis);
    if (span)
      return std::abs(span->scale.value() / Ratio{span->output, span->input}.value() - 1) < 1e-6;
    return resize.bySizes ? !hasPolicy(resize) : !resize.outputLength(axis).isUnknown();
  });
}

bool hasWholeFactors(const Resize& resize) {
  return std::ranges::all_of(resize.changedAxes(),
                             [&](size_t axis) { return resize.hasWholeFactor(axis); });
}

bool shrinksEvenly(const Resize& resize) {
  const std::vector<size_t> axes = resize.changedAxes();
  // The providers' own test fails on a scale of 1.
  return axes.size() == 2 && std::ranges::all_of(axes, [&](size_t axis) {
           const auto span = resize.span(axis);
           if (!span || span->scale.value() > 1) return false;
           const double step = roundedTo(ElementType::Float, 1 / span->scale.value());
           return step == std::round(step) && span->input % toInteger(step) == 0;
         });
}

bool mayHaveOneOutput(const Resize& resize) {
  return std::ranges::any_of(resize.changedAxes(), [&](size_t axis) {
    const Term length = resize.outputLength(axis);
    return length.isConstant() ? length.is(1)
                               : shrinks(resize, axis) && (!resize.bySizes || hasPolicy(resize));
  });
}

bool hasStaticImage(const Resize& resize) {
  const size_t rank = resize.rank();
  return rank >= 2 && resize.axes[rank - 1].input.isConstant() &&
         resize.axes[rank - 2].input.isConstant();
}

bool isDecidedAtRunTime(const Resize& resize) {
  return resize.rank() == 0 || std::ranges::any_of(resize.axes, [](const Axis& axis) {
           return axis.listed && !axis.scaleOrSize.isConstant();
         });
}

bool isComputedWith(const Resize& resize, bool (*matches)(const Node&)) {
  return resize.parameter != nullptr &&
         std::ranges::any_of(chainOf({resize.parameter}), [&](const Value* each) {
           return each->producer != nullptr && matches(*each->producer);
         });
}

bool isNotFoldedByOnnxRuntime(const Resize& resize) {
  return isDecidedAtRunTime(resize) || isComputedWith(resize, [](const Node& node) {
           const Value* data = node.is({"Shape", "Size"}) ? node.input(0) : nullptr;
           return data != nullptr && data->cachedFacts && !data->cachedFacts->staticShape();
         });
}

bool readsConstantWithoutTensor(const Resize& resize) {
  return isComputedWith(resize, [](const Node& node) {
    return node.is({"Constant"}) && node.findAttribute("value") == nullptr;
  });
}

bool hasNegativeAxes(const Resize& resize) {
  return std::ranges::any_of(resize.spelling.axes.value_or(Integers()),
                             [](int64_t axis) { return axis < 0; });
}

bool extrapolates(const Resize& resize) {
  const auto outside = [](const Term& bound) {
    return !bound.isConstant() || bound.factor < 0 || bound.factor > 1;
  };
  return std::ranges::any_of(resize.axes, [&](const Axis& axis) {
    return outside(axis.roiStart) || outside(axis.roiEnd);
  });
}

bool comesAfter(const Resize& resize, std::initializer_list<std::string_view> operators) {
  if (resize.source == nullptr) return false;
  const auto enters = [](const Value& value) { return value.madeBy({"Shape", "Size"}) == nullptr; };
  return std::ranges::any_of(upstreamOf({resize.source->input(0)}, enters, kMostNeighbours),
                             [&](const Value* value) { return value->madeBy(operators); });
}

bool leadsTo(const Resize& resize, std::initializer_list<std::string_view> operators) {
  bool isFound = false;
  const auto enters = [&](const Use& use) {
    isFound |= use.node->is(operators);
    return !isFound;
  };
  if (resize.source != nullptr) downstreamOf({resize.source->output()}, enters, kMostNeighbours);
  return isFound;
}

bool typesIn(const StepInPlan& at, std::initializer_list<ElementType> types) {
  const auto isListed = [&](ElementType type) {
    return type == ElementType::Unknown || std::ranges::count(types, type) > 0;
  };
  return at.step.is<op::Input>() || (isListed(at.input.type) && isListed(at.step.type));
}

StepLimits mobileStepLimits() {
  return {
      {Failure::LeftToCpu, "arithmetic on shapes", readsShape},
      {Failure::LeftToCpu, "ReduceMean, Where and most elementwise operators",
       [](const StepInPlan& at) {
         const auto* each = at.step.as<op::Elementwise>();
         return at.step.is<op::ReduceMean, op::ReduceSum, op::WeightedMean, op::Fill, op::Mask,
                           op::GatherElements, op::Expand>() ||
                (each != nullptr && each->name != "Mul" && each->name != "Add");
       }},
      {Failure::LeftToCpu, "ranks above 5",
       [](const StepInPlan& at) { return !at.step.is<op::Input>() && rankOf(at) > 5; }},
      {Failure::LeftToCpu, "a convolution over three axes",
       [](const StepInPlan& at) { return at.step.is<op::Conv>() && rankOf(at) > 4; }},
  };
}

std::string describeCrop(const Resize& resize) {
  if (!crops(resize)) return "";
  std::string text;
  for (size_t axis = 0; axis < resize.rank(); ++axis) {
    const Axis& each = resize.axes[axis];
    if (each.hasConstantRoi() && (each.roiStart.factor != 0 || each.roiEnd.factor != 1))
      text += fmt::format("{} axis {} from {:.4g} to {:.4g}", text.empty() ? "" : " and", axis,
                          each.roiStart.factor, each.roiEnd.factor);
  }
  return fmt::format(
      "the node should sample{}{}", text.empty() ? " its roi" : text + " of the input's size",
      extrapolates(resize)
          ? fmt::format(", and give the fill {} outside the input", resize.kernel.extrapolation)
          : "");
}

void useOutputOverInput(Resize& resize) {
  resize = resize.withSizes().value_or(resize);
}

}  // namespace resize_fix::traits
