#include "lib/resize/read.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/analysis/quantization.h"
#include "lib/analysis/shape_inference.h"
#include "lib/analysis/stored_data.h"
#include "lib/graph/walk.h"
#include "lib/resize/transposes.h"
#include "lib/support/limits.h"

namespace resize_fix {
namespace {

// Looks past the nodes that a runtime may remove as doing nothing.
bool liesBetweenUnlikeGrids(const Graph& graph, const Node& node) {
  constexpr size_t kLongestChain = 32;
  const auto mayVanish = [](const Node& each) {
    return each.is({"Identity", "Dropout", "Cast", "Expand", "Slice"});
  };
  const auto comesFromIdleNode = [&](const Value& value) { return mayVanish(*value.producer); };
  const Node* source = sourcesOf(*node.input(0), comesFromIdleNode, kLongestChain).back()->producer;
  if (source == nullptr || !source->isDequantize()) return false;
  bool differs = false;
  const auto look = [&](const Use& use) {
    differs |= use.node->isQuantize() && Grid::of(graph, *use.node) != Grid::of(graph, *source);
    return mayVanish(*use.node);
  };
  downstreamOf({node.output()}, look, kLongestChain);
  return differs;
}

// Leaves `into` alone if the attribute is absent. False if its value is unknown.
template <typename Enum>
bool readEnum(const Node& node, const char* name, Enum& into) {
  const auto text = node.attribute<std::string>(name);
  const auto value = text ? parse<Enum>(*text) : into;
  if (value) into = *value;
  return value.has_value();
}

bool readAttributes(const Node& node, Resize& resize) {
  const auto kernel = readKernel(node);
  resize.kernel = kernel.value_or(Kernel());
  resize.spelling.modeWritten = node.findAttribute(kModeAttribute) != nullptr;
  resize.spelling.coordinatesWritten = node.findAttribute(kCoordinatesAttribute) != nullptr;
  resize.spelling.roundingWritten = node.findAttribute(kRoundingAttribute) != nullptr;
  resize.spelling.axes = node.attribute<Integers>("axes");
  return kernel && readEnum(node, kPolicyAttribute, resize.policy);
}

// A list of `length` values, unknown where they are computed at run time.
std::optional<Terms> termsIn(const Facts& facts, size_t length) {
  if (facts.shape && facts.shape->size() != 1) return std::nullopt;
  if (facts.elementCount().value_or(static_cast<int64_t>(length)) != static_cast<int64_t>(length))
    return std::nullopt;
  return facts.values.value_or(Terms(length));
}

bool readAxes(const Node& node, const Facts& data, const Facts& parameter, const Facts* roi,
              Resize& resize) {
  const int64_t count = resize.spelling.axes ? 0 : parameter.elementCount().value_or(0);
  if (!data.shape && count > static_cast<int64_t>(limits::kRank)) return false;
  const Terms shape = data.shape.value_or(Terms(static_cast<size_t>(data.shape ? 0 : count)));
  if (shape.empty()) return !data.shape;

  const auto listed = listedAxes(node, shape.size());
  const auto scalesOrSizes = listed ? termsIn(parameter, listed->size()) : std::nullopt;
  if (!scalesOrSizes) return false;
  const auto bounds = roi != nullptr ? termsIn(*roi, 2 * listed->size()) : std::nullopt;
  if (roi != nullptr && !bounds) return false;

  for (const Term& length : shape)
    resize.axes.push_back(
        {.input = length, .scaleOrSize = resize.bySizes ? length : Term::of(1), .listed = false});
  for (size_t i = 0; i < listed->size(); ++i) {
    Axis& axis = resize.axes[(*listed)[i]];
    axis.listed = true;
    axis.scaleOrSize = (*scalesOrSizes)[i];
    if (!bounds) continue;
    axis.roiStart = (*bounds)[i];
    axis.roiEnd = (*bounds)[i + listed->size()];
  }
  return true;
}

}  // namespace

std::optional<Kernel> readKernel(const Node& node) {
  Kernel kernel =
      node.op() == "Upsample" || node.opset < 11 ? Kernel::legacy(Mode::Nearest) : Kernel();
  // An attribute from a later opset is read too: it shows what the author meant.
  kernel.cubicA = node.attribute<float>("cubic_coeff_a").value_or(kernel.cubicA);
  kernel.excludeOutside = node.attribute<int64_t>("exclude_outside").value_or(0) != 0;
  kernel.antialias = node.attribute<int64_t>("antialias").value_or(0) != 0;
  kernel.extrapolation = node.attribute<float>("extrapolation_value").value_or(0);
  const bool isBilinear =
      node.opset < 7 && node.attribute<std::string>(kModeAttribute) == kFirstLinear;
  if (isBilinear) kernel.mode = Mode::Linear;
  const bool known = (isBilinear || readEnum(node, kModeAttribute, kernel.mode)) &&
                     readEnum(node, kCoordinatesAttribute, kernel.coordinates) &&
                     readEnum(node, kRoundingAttribute, kernel.rounding);
  return known && std::isfinite(kernel.cubicA) ? std::optional(kernel) : std::nullopt;
}

std::optional<Numbers> scalesAttributeOf(const Node& node) {
  if (const auto scales = node.attribute<std::vector<float>>("scales"))
    return Numbers(scales->begin(), scales->end());
  const auto height = node.attribute<float>(kHeightAttribute);
  const auto width = node.attribute<float>(kWidthAttribute);
  return height && width ? std::optional(Numbers{1, 1, *height, *width}) : std::nullopt;
}

Slots slotsOf(const Node& node) {
  if (node.op() == "Upsample" || node.opset < 11) return {.scales = 1};
  return {.roi = 1, .scales = 2, .sizes = 3};
}

bool isResize(const Node& node) {
  return node.is({"Resize", "Upsample"});
}

bool isGiven(const Facts* input) {
  return input != nullptr && input->elementCount() != 0;
}

std::optional<std::vector<size_t>> listedAxes(const Node& node, size_t rank) {
  const Integers written = node.attribute<Integers>("axes").value_or(Integers());
  std::vector<size_t> axes(written.empty() ? rank : 0);
  std::iota(axes.begin(), axes.end(), size_t{0});
  for (const int64_t each : written) {
    const auto axis = resolveAxis(each, rank);
    if (!axis || std::ranges::count(axes, *axis) > 0) return std::nullopt;
    axes.push_back(*axis);
  }
  return axes;
}

std::optional<Resize> readResize(const Node& node, const InputFacts& inputs) {
  const Slots slots = slotsOf(node);
  const Facts* data = factsAt(inputs, 0);
  const Facts* scales = factsAt(inputs, slots.scales);
  const Facts* sizes = factsAt(inputs, slots.sizes);
  const Facts* roi = factsAt(inputs, slots.roi);
  const size_t mostInputs = slots.sizes == Slots::kNone ? 2 : 4;
  if (data == nullptr || node.output() == nullptr || node.outputs.size() > 1 ||
      inputs.size() > mostInputs)
    return std::nullopt;

  Resize resize;
  resize.opset = node.opset;
  resize.isUpsample = node.op() == "Upsample";
  resize.type = data->type;
  if (!readAttributes(node, resize)) return std::nullopt;

  Facts attribute;
  if (const auto values = scalesAttributeOf(node); values && scales == nullptr) {
    attribute = Facts::of(Constant::list(ElementType::Float, *values));
    scales = &attribute;
  }
  if (isGiven(scales) == isGiven(sizes)) return std::nullopt;
  resize.bySizes = isGiven(sizes);
  if (!resize.bySizes) resize.policy = Policy::Stretch;
  const Facts& parameter = resize.bySizes ? *sizes : *scales;
  if (parameter.type != ElementType::Unknown &&
      parameter.type != (resize.bySizes ? ElementType::Int64 : ElementType::Float))
    return std::nullopt;

  const bool crops = resize.kernel.coordinates == Coordinates::Crop;
  if (crops && !isGiven(roi)) return std::nullopt;
  if (!readAxes(node, *data, parameter, crops ? roi : nullptr, resize)) return std::nullopt;

  resize.parameter = scales == &attribute && !resize.bySizes
                         ? nullptr
                         : node.input(resize.bySizes ? slots.sizes : slots.scales);
  resize.roi = crops ? node.input(slots.roi) : nullptr;
  Spelling& spelling = resize.spelling;
  spelling.stored = resize.parameter == nullptr || origin(*resize.parameter).isStored();
  spelling.emptyName = std::ranges::count(node.inputs, nullptr) > 0;
  spelling.emptyRoiTensor = roi != nullptr && !isGiven(roi);
  spelling.emptyScalesTensor = scales != nullptr && !isGiven(scales);
  if (const Value* unused = spelling.emptyRoiTensor ? node.input(slots.roi) : nullptr)
    spelling.computedEmptyRoi = origin(*unused).producer != nullptr && !origin(*unused).isStored();
  spelling.unusedRoi = !crops && isGiven(roi);
  if (crops) spelling.roiType = roi->type;
  return resize;
}

std::optional<Resize> readResize(const Graph& graph, const Node& node) {
  auto resize = readResize(node, graph.inputFacts(node));
  if (!resize) return std::nullopt;
  if (const Node* source = node.input(0)->producer; source != nullptr && source->isDequantize())
    resize->quantized = graph.facts(*source->input(0)).type;
  resize->requantizes = liesBetweenUnlikeGrids(graph, node);
  resize->source = &node;
  resize->relate(graph.symbols());
  resize->readsConstant = followsFromStoredData(*node.input(0));
  resize->betweenTransposes = resize->kernel.mode == Mode::Cubic && resize->rank() == 4 &&
                              transposeMovedPast(node) != nullptr;
  return resize;
}

std::optional<Resize> readWith(const Graph& graph, const Node& node, const Terms& values,
                               bool asSizes) {
  const Slots slots = slotsOf(node);
  const size_t slot = asSizes ? slots.sizes : slots.scales;
  if (slot == Slots::kNone) return std::nullopt;
  Facts parameter{.type = asSizes ? ElementType::Int64 : ElementType::Float,
                  .shape = Terms{Term::ofLength(std::ssize(values))},
                  .values = values};
  for (Term& value : *parameter.values) {
    if (value.isConstant()) value.factor = roundedTo(parameter.type, value.factor);
  }
  InputFacts inputs = graph.inputFacts(node);
  inputs.resize(slots.scales);
  inputs.resize(slot + 1);
  inputs[slot] = &parameter;
  auto resize = readResize(node, inputs);
  if (resize) resize->parameter = nullptr;
  return resize;
}

std::unique_ptr<Inference> inferenceFor(const ModelFile& file) {
  return std::make_unique<ShapeInference>(file, inferResize);
}

Facts inferResize(const Node& node, const InputFacts& inputs, Symbols& symbols) {
  const Facts* data = factsAt(inputs, 0);
  if (data == nullptr) return {};
  Facts output{.type = data->type};
  if (data->shape) output.shape = Terms(data->shape->size());
  const auto resize = readResize(node, inputs);
  if (!resize || resize->rank() == 0 || !resize->isRunnable()) return output;
  // For a crop with sizes, the output shape is not in dispute.
  if (node.hasDisputedShape &&
      !(resize->bySizes && resize->kernel.coordinates == Coordinates::Crop))
    return output;
  output.shape = resize->outputShape();
  for (size_t axis = 0; axis < resize->rank(); ++axis) {
    const Axis& each = resize->axes[axis];
    if ((*output.shape)[axis].isUnknown() && !resize->bySizes && each.scaleOrSize.isConstant())
      (*output.shape)[axis] = symbols.floorOf(
          {each.input.factor * each.scaleOrSize.factor, each.input.symbol, each.input.varies});
  }
  return output;
}

}  // namespace resize_fix
