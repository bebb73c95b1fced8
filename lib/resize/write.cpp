#include "lib/resize/write.h"

#include <algorithm>
#include <utility>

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

void writeKernel(Graph& graph, const Node& node, const Resize& resize) {
  using Text = std::string;
  const Kernel& kernel = resize.kernel;
  const Kernel defaults;
  const bool since11 = resize.opset >= 11;
  const bool since18 = resize.opset >= 18;
  graph.setOpset(node, resize.opset);
  graph.setOperator(node, resize.opset < 10 ? "Upsample" : "Resize");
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
}

// The node's own placeholder if it is a stored, empty float32 tensor, or else a new one.
Operand placeholderAt(const Graph& graph, const Node& node, size_t slot) {
  const Value* current = node.input(slot);
  const bool plain = current != nullptr && current->isStored() &&
                     !isGiven(&graph.facts(*current)) &&
                     graph.facts(*current).type == ElementType::Float;
  return plain ? current : Operand::placeholder();
}

// Joins constants and numbers known only at run time into one list.
class ListMaker {
 public:
  ListMaker(const Graph& graph, ElementType type, const char* role)
      : graph_(graph), type_(type), role_(role) {}

  void add(double constant) {
    if (run_ != nullptr) flush();
    constants_.push_back(constant);
  }

  void add(const Source& source) {
    if (source.tensor != run_ || source.isDimension != isOfDimensions_) flush();
    run_ = source.tensor;
    isOfDimensions_ = source.isDimension;
    indices_.push_back(static_cast<int64_t>(source.index));
    factors_.push_back(source.factor.numerator);
    divisors_.push_back(source.factor.denominator);
  }

  Operand finish() && {
    flush();
    return Operand::concat(std::move(parts_));
  }

 private:
  // Adjacent elements of the list are written together if they are all constants, or all from one
  // tensor.
  void flush() {
    if (!constants_.empty())
      parts_.push_back(
          Operand::constant(Constant::list(type_, std::exchange(constants_, {})), role_));
    if (run_ == nullptr) return;
    const Facts& facts = graph_.facts(*run_);
    Operand part = facts.shape && facts.shape->size() == 1 ? run_ : Operand(run_).reshape({-1});
    if (isOfDimensions_)
      part = shapes_.try_emplace(run_, Operand::op("Shape", {run_})).first->second;
    const auto count = isOfDimensions_ && facts.shape ? std::ssize(*facts.shape)
                                                      : facts.elementCount().value_or(0);
    if (std::ssize(indices_) != count ||
        std::ranges::adjacent_find(indices_, std::greater_equal()) != indices_.end())
      part = part.gather(indices_);
    if (!isOfDimensions_ && facts.type != type_) part = part.cast(type_);
    if (std::ranges::max(factors_) > 1)
      part = Operand::op("Mul", {part, Operand::integers(factors_, "factors")});
    if (std::ranges::max(divisors_) > 1)
      part = Operand::op("Div", {part, Operand::integers(divisors_, "divisors")});
    parts_.push_back(std::move(part));
    run_ = nullptr;
    indices_ = factors_ = divisors_ = {};
  }

  const Graph& graph_;
  ElementType type_;
  const char* role_;
  Numbers constants_;
  const Value* run_ = nullptr;
  bool isOfDimensions_ = false;
  Integers indices_;
  Integers factors_;
  Integers divisors_;
  std::vector<Operand> parts_;
  std::map<const Value*, Operand> shapes_;
};

Operand roiOf(const Graph& graph, const Node& node, const WholeNode& whole) {
  const Resize& resize = whole.resize;
  if (resize.kernel.coordinates != Coordinates::Crop)
    return resize.spelling.emptyRoiTensor ? placeholderAt(graph, node, 1) : Operand();
  if (resize.roi != nullptr) return resize.roi;
  ListMaker roi(graph, resize.spelling.roiType, "roi");
  for (const bool isEnd : {false, true}) {
    for (const size_t axis : resize.listedAxes()) {
      const auto source = whole.roiSources.find(axis + (isEnd ? resize.rank() : 0));
      if (source != whole.roiSources.end()) {
        roi.add(source->second);
      } else {
        roi.add((isEnd ? resize.axes[axis].roiEnd : resize.axes[axis].roiStart).factor);
      }
    }
  }
  return std::move(roi).finish();
}

// Writes the scales or sizes and the roi, and every attribute that says how to interpret them.
void writeLists(Graph& graph, const Node& node, const WholeNode& whole) {
  const Resize& resize = whole.resize;
  AttributeWriter writer(graph, node);
  writer.write(kPolicyAttribute, resize.opset >= 18 || resize.policy != Policy::Stretch,
               std::string(spell(resize.policy)), std::string("stretch"));
  writer.write("axes", resize.spelling.axes.has_value(), resize.spelling.axes.value_or(Integers()),
               Integers());
  const Numbers numbers = numbersOf(resize.scalesOrSizes()).value_or(Numbers());
  const std::vector<float> scales(numbers.begin(), numbers.end());
  const bool isAttribute = node.opset < 9 && node.op() == "Upsample" && !scales.empty();
  const bool isPair = isAttribute && node.opset < 7 && scales.size() == 4;
  writer.write("scales", isAttribute && !isPair, scales, {}, true);
  writer.write(kHeightAttribute, isPair, isPair ? scales[2] : 0.0F, 0.0F, true);
  writer.write(kWidthAttribute, isPair, isPair ? scales[3] : 0.0F, 0.0F, true);
  const std::vector<Operand> inputs =
      isAttribute ? std::vector<Operand>{node.input(0)}
                  : inputsWith(graph, node, roiOf(graph, node, whole),
                               listOf(graph, node.input(0), whole), resize.bySizes);
  graph.setInputs(node, Operand::Writer(graph, node).write(inputs));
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
  spelling.computedEmptyRoi = spelling.unusedRoi = false;
  spelling.emptyName = resize.opset >= 13 && (resize.bySizes || (!crops && !emptyRoiTensor));
  if (resize.roi == nullptr) spelling.roiType = ElementType::Float;
}

WholeNode WholeNode::takenApart(const Resize& resize, const Resize& free, const Value& data) {
  WholeNode whole{resize};
  const std::vector<size_t> listed = resize.listedAxes();
  for (size_t axis = 0; axis < resize.rank(); ++axis) {
    const Axis& open = free.axes[axis];
    const auto place = static_cast<size_t>(std::ranges::find(listed, axis) - listed.begin());
    if (!open.scaleOrSize.isConstant() && (!open.listed || resize.parameter != nullptr))
      whole.sources[axis] =
          open.listed ? Source{resize.parameter, place} : Source{&data, axis, true};
    if (!open.roiStart.isConstant()) whole.roiSources[axis] = {resize.roi, place};
    if (!open.roiEnd.isConstant())
      whole.roiSources[axis + resize.rank()] = {resize.roi, place + listed.size()};
  }
  whole.resize.parameter = nullptr;
  return whole;
}

void writeResize(Graph& graph, const Node& node, const Resize& resize) {
  writeKernel(graph, node, resize);
  writeLists(graph, node, {resize});
}

void writeWholeNode(Graph& graph, const Node& node, const WholeNode& whole) {
  if (node.opset != whole.resize.opset || readKernel(node) != whole.resize.kernel)
    writeKernel(graph, node, whole.resize);
  writeLists(graph, node, whole);
}

Operand listOf(const Graph& graph, const Value* data, const WholeNode& whole) {
  const Resize& resize = whole.resize;
  if (resize.parameter != nullptr) return resize.parameter;
  ListMaker list(graph, resize.bySizes ? ElementType::Int64 : ElementType::Float,
                 resize.bySizes ? "sizes" : "scales");
  for (const size_t axis : resize.listedAxes()) {
    const Term& number = resize.axes[axis].scaleOrSize;
    if (const auto source = whole.sources.find(axis); source != whole.sources.end()) {
      list.add(source->second);
    } else if (number.isConstant()) {
      list.add(number.factor);
    } else {
      list.add({data, axis, true, resize.fixedScale(axis).value()});
    }
  }
  return std::move(list).finish();
}

std::vector<Operand> inputsWith(const Graph& graph, const Node& node, Operand roi, Operand list,
                                bool isSizes) {
  const Value* data = node.input(0);
  if (slotsOf(node).sizes == Slots::kNone) return {data, std::move(list)};
  if (roi.isLeftOut() && node.opset < 13) roi = placeholderAt(graph, node, 1);
  if (!isSizes) return {data, std::move(roi), std::move(list)};
  return {data, std::move(roi), node.opset < 13 ? placeholderAt(graph, node, 2) : Operand(),
          std::move(list)};
}

}  // namespace resize_fix
