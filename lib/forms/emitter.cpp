#include "lib/forms/emitter.h"

#include <algorithm>
#include <cmath>

namespace resize_fix {
namespace {

struct Grid {
  double scale;
  double zeroPoint;
};

// The finest grid that holds the range, and 0 exactly.
Grid gridFor(const Range& range, ElementType type) {
  const auto [lowest, highest] = resize_fix::rangeOf(type);
  const double width = range.high - range.low;
  if (!(width > 0)) return {1, lowest};
  const double steps = highest - lowest;
  const double below = std::clamp(std::round(-range.low / width * steps), range.low < 0 ? 1.0 : 0.0, range.high > 0 ? steps - 1 : steps);
  const double scale = std::max(below > 0 ? -range.low / below : 0, below < steps ? range.high / (steps - below) : 0);
  return {roundedTo(ElementType::Float, scale), lowest + below};
}

}  // namespace

Range Range::times(double factor) const {
  return {std::min(low * factor, high * factor), std::max(low * factor, high * factor)};
}

Range Range::including(const Range& other) const {
  return {std::min(low, other.low), std::max(high, other.high)};
}

std::optional<Quantization> Quantization::around(Graph& graph, const Node& resize) {
  const Node* source = resize.input(0)->producer;
  const auto& uses = resize.output()->uses;
  if (source == nullptr || !source->isDequantize() || std::ranges::none_of(uses, [](const Use& use) { return use.node->isQuantize(); })) return std::nullopt;
  const InputFacts inputs = graph.inputFacts(*source);
  if (inputs[0] == nullptr || inputs[1] == nullptr) return std::nullopt;
  const ElementType type = inputs[0]->type;
  const auto scale = inputs[1]->numbers();
  const auto zeroPoint = factsAt(inputs, 2) != nullptr ? inputs[2]->numbers() : Numbers{0};
  const auto [lowest, highest] = resize_fix::rangeOf(type);
  if (!isInteger(type) || highest > UINT16_MAX || inputs[1]->type != ElementType::Float || !scale || !zeroPoint || scale->size() != 1 || zeroPoint->size() != 1 || !std::isnormal(scale->front()))
    return std::nullopt;
  return Quantization{source, type, Range{lowest - zeroPoint->front(), highest - zeroPoint->front()}.times(scale->front())};
}

Emitter::Emitter(Graph& graph, const Node& anchor, const Value* input, std::optional<Quantization> quantization)
    : Builder(graph, anchor), quantization_(quantization), dequantized_{{input, input}} {}

const Value* Emitter::use(const Value* value) {
  if (!quantization_) return value;
  const auto [entry, isNew] = dequantized_.try_emplace(value);
  if (isNew) {
    const Range range = rangeOf(value);
    const Values parameters = parametersFor(range);
    entry->second = ranged(addLikeModel("DequantizeLinear", addLikeModel("QuantizeLinear", value, parameters), parameters), range);
    dequantized_.emplace(entry->second, entry->second);
  }
  return entry->second;
}

const Value* Emitter::ranged(const Value* value, const Range& range) {
  ranges_[value] = range;
  return value;
}

Range Emitter::rangeOf(const Value* value) const {
  if (const auto found = ranges_.find(value); found != ranges_.end()) return found->second;
  return quantization_ ? quantization_->range : Range();
}

const Value* Emitter::gathered(const Value* data, const Integers& indices, size_t axis) {
  return sameRange(gather(use(data), indices, axis), data);
}

const Value* Emitter::reshaped(const Value* data, const Integers& shape) {
  return sameRange(reshape(use(data), shape), data);
}

const Value* Emitter::transposed(const Value* data, const Integers& order) {
  return std::ranges::is_sorted(order) ? data : sameRange(op("Transpose", {use(data)}, {{"perm", order}}), data);
}

const Value* Emitter::sliced(const Value* data, size_t axis, int64_t begin, int64_t end, int64_t step) {
  return sameRange(slice(use(data), axis, begin, end, step), data);
}

const Value* Emitter::padded(const Value* data, const Integers& pads, std::optional<Constant> fill) {
  if (std::ranges::count(pads, 0) == std::ssize(pads)) return data;
  return sameRange(pad(use(data), pads, std::move(fill)), data);
}

const Value* Emitter::weights(Constant constant) {
  if (!quantization_) return this->constant(constant, "weights");
  Range range;
  for (const double weight : constant.values) range = range.including({weight, weight});
  const Grid grid = gridFor(range, quantization_->type);
  for (double& weight : constant.values) weight = std::nearbyint(weight / grid.scale) + grid.zeroPoint;
  constant.type = quantization_->type;
  const Value* stored = this->constant(constant, "weights");
  const Value* result = addLikeModel("DequantizeLinear", stored, parametersFor(range));
  dequantized_.emplace(result, result);
  return result;
}

// The model's own parameters wherever the range is that of the input, so that nothing is rescaled.
Values Emitter::parametersFor(const Range& range) {
  const Quantization& model = quantization_.value();
  const double slack = (model.range.high - model.range.low) * 1e-9;
  const bool same = std::abs(range.low - model.range.low) <= slack && std::abs(range.high - model.range.high) <= slack;
  if (same && model.dequantize->input(2) != nullptr) return {model.dequantize->input(1), model.dequantize->input(2)};
  const Grid grid = gridFor(range, model.type);
  const Value* scale = constant(Constant::scalar(ElementType::Float, grid.scale), "scale");
  return {scale, constant(Constant::scalar(model.type, grid.zeroPoint), "zero_point")};
}

// In the domain of the model's DequantizeLinear: before opset 21, 16 bits need com.microsoft.
const Value* Emitter::addLikeModel(std::string_view op, const Value* input, const Values& parameters) {
  const Node& added = graph().addNode(anchor(), op, {input, parameters[0], parameters[1]});
  graph().setDomain(added, quantization_.value().dequantize->domain());
  return added.output();
}

}  // namespace resize_fix
