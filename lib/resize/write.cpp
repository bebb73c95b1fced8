#include "lib/resize/write.h"

#include <algorithm>

#include "lib/resize/read.h"

namespace resize_fix {
namespace {

class AttributeWriter {
 public:
  AttributeWriter(Graph& graph, const Node& node) : graph_(graph), node_(node) {}

  // A default is written only if the node had the attribute, or `always`.
  template <typename T>
  void write(const char* name, bool exists, const T& value, const T& fallback,
             bool always = false) {
    const auto current = node_.attribute<T>(name);
    if (!exists) {
      graph_.removeAttribute(node_, name);
    } else if (current != value && (current || always || value != fallback)) {
      graph_.setAttribute(node_, name, value);
    }
  }

 private:
  Graph& graph_;
  const Node& node_;
};

void writeAttributes(Graph& graph, const Node& node, const Resize& resize) {
  using Text = std::string;
  const Kernel& kernel = resize.kernel;
  const Kernel defaults;
  const bool since11 = resize.opset >= 11;
  const bool since18 = resize.opset >= 18;
  AttributeWriter writer(graph, node);
  writer.write(kModeAttribute, true, Text(spell(kernel.mode)), Text("nearest"),
               resize.spelling.modeWritten);
  writer.write(kCoordinatesAttribute, since11, Text(spell(kernel.coordinates)),
               Text(spell(defaults.coordinates)), resize.spelling.coordinatesWritten);
  writer.write(kRoundingAttribute, since11 && resize.spelling.roundingWritten,
               since11 ? Text(spell(kernel.rounding)) : Text(), Text(spell(defaults.rounding)));
  writer.write("cubic_coeff_a", since11, kernel.cubicA, defaults.cubicA);
  writer.write<int64_t>("exclude_outside", since11, kernel.excludeOutside ? 1 : 0, 0);
  writer.write("extrapolation_value", since11, kernel.extrapolation, defaults.extrapolation);
  writer.write<int64_t>("antialias", since18, kernel.antialias ? 1 : 0, 0);
  writer.write(kPolicyAttribute, since18, Text(spell(resize.policy)), Text("stretch"));
  writer.write("axes", resize.spelling.axes.has_value(), resize.spelling.axes.value_or(Integers()),
               Integers());
  graph.removeAttribute(node, "scales");
}

// The node's own placeholder if it is a plain one, else a new one.
const Value* placeholderAt(Graph& graph, const Node& node, size_t slot) {
  const Value* current = node.input(slot);
  const bool plain = current != nullptr && current->isStored() &&
                     !isGiven(&graph.facts(*current)) &&
                     graph.facts(*current).type == ElementType::Float;
  return plain ? current : addPlaceholder(graph, node);
}

void writeInputs(Graph& graph, const Node& node, const Value* roi, const Value* parameter,
                 bool isSizes) {
  const Value* data = node.input(0);
  if (node.opset < 11 || node.op() == "Upsample") {
    graph.setInputs(node, {data, parameter});
    return;
  }
  if (roi == nullptr && node.opset < 13) roi = placeholderAt(graph, node, 1);
  if (!isSizes) {
    graph.setInputs(node, {data, roi, parameter});
  } else {
    graph.setInputs(
        node, {data, roi, node.opset < 13 ? placeholderAt(graph, node, 2) : nullptr, parameter});
  }
}

const Value* addRoi(Builder& builder, const Resize& resize) {
  Numbers bounds;
  for (const Axis& axis : resize.axes) bounds.push_back(axis.roiStart.factor);
  for (const Axis& axis : resize.axes) bounds.push_back(axis.roiEnd.factor);
  return builder.constant(Constant::list(ElementType::Float, bounds), "roi");
}

}  // namespace

void setWrittenSpelling(Resize& resize, bool emptyRoiTensor) {
  Spelling& spelling = resize.spelling;
  const bool crops = resize.kernel.coordinates == Coordinates::Crop;
  const bool hasSlots = resize.opset >= 11;
  resize.isUpsample = resize.opset < 10;
  spelling.modeWritten = true;
  spelling.coordinatesWritten = hasSlots;
  spelling.roundingWritten = hasSlots && resize.kernel.rounding != Kernel().rounding;
  spelling.emptyRoiTensor = hasSlots && !crops && (resize.opset < 13 || emptyRoiTensor);
  spelling.emptyScalesTensor = hasSlots && resize.opset < 13 && resize.bySizes;
  spelling.emptyName = resize.opset >= 13 && (resize.bySizes || (!crops && !emptyRoiTensor));
  if (resize.roi == nullptr) spelling.roiType = ElementType::Float;
}

void writeResize(Graph& graph, const Node& node, const Resize& resize) {
  graph.setOpset(node, resize.opset);
  graph.setOperator(node, resize.opset < 10 ? "Upsample" : "Resize");
  writeAttributes(graph, node, resize);
  const Numbers constants = numbersOf(resize.scalesOrSizes()).value_or(Numbers());
  if (resize.opset < 9) {
    graph.setAttribute(node, "scales", std::vector<float>(constants.begin(), constants.end()));
    graph.setInputs(node, {node.input(0)});
    return;
  }

  Builder builder(graph, node);
  const Value* parameter = resize.parameter;
  if (parameter == nullptr) {
    parameter = resize.bySizes
                    ? addSizes(builder, node.input(0), resize.inputShape(), resize.scalesOrSizes())
                    : builder.constant(Constant::list(ElementType::Float, constants), "scales");
  }
  const Value* roi = resize.spelling.emptyRoiTensor ? placeholderAt(graph, node, 1) : nullptr;
  if (resize.kernel.coordinates == Coordinates::Crop)
    roi = resize.roi != nullptr ? resize.roi : addRoi(builder, resize);
  writeInputs(graph, node, roi, parameter, resize.bySizes);
}

const Value* addResize(Builder& builder, const Value* input, const Resize& resize) {
  const Node& node = builder.graph().addNode(builder.anchor(), "Resize", {input});
  writeResize(builder.graph(), node, resize);
  return node.output();
}

void setParameter(Graph& graph, const Node& node, const Value* parameter, bool isSizes) {
  writeInputs(graph, node, node.input(slotsOf(node).roi), parameter, isSizes);
}

const Value* addSizes(Builder& builder, const Value* input, const Terms& inputShape,
                      const Terms& sizes) {
  if (const auto fixed = integersOf(sizes)) return builder.integers(*fixed, "sizes");
  // sizes = shape * factors / divisors + offsets
  Integers factors;
  Integers divisors;
  Integers offsets;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    const bool fixed = sizes[axis].isConstant();
    const Ratio ratio =
        fixed ? Ratio{0, 1} : Ratio::of(sizes[axis].integer(), inputShape[axis].integer());
    factors.push_back(ratio.numerator);
    divisors.push_back(ratio.denominator);
    offsets.push_back(fixed ? sizes[axis].integer() : 0);
  }
  const Value* scaled =
      builder.op("Mul", {builder.op("Shape", {input}), builder.integers(factors, "factors")});
  if (std::ranges::max(divisors) > 1)
    scaled = builder.op("Div", {scaled, builder.integers(divisors, "divisors")});
  if (std::ranges::count(offsets, 0) == std::ssize(offsets)) return scaled;
  return builder.op("Add", {scaled, builder.integers(offsets, "lengths")});
}

const Value* addPlaceholder(Graph& graph, const Node& node) {
  const Value& empty = graph.addConstant(node, "unused", Constant::list(ElementType::Float, {}));
  // QONNX wants a recorded shape for every tensor.
  if (empty.inputInfo == nullptr) graph.addValueInfo(empty, ElementType::Float, {0});
  return &empty;
}

}  // namespace resize_fix
