#include "lib/forms/emitter.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lib/graph/quantization.h"

namespace resize_fix {
namespace {

Range heldBy(const Grid& grid) {
  const auto [lowest, highest] = rangeOf(grid.type);
  return Range{lowest - grid.zeroPoint, highest - grid.zeroPoint}.times(grid.scale);
}

// The finest grid that holds the range, and 0 exactly.
Grid gridFor(const Range& range, ElementType type) {
  const auto [lowest, highest] = resize_fix::rangeOf(type);
  const double width = range.high - range.low;
  if (!(width > 0)) return {type, 1, lowest};
  const double steps = highest - lowest;
  const double below = std::clamp(std::round(-range.low / width * steps), range.low < 0 ? 1.0 : 0.0,
                                  range.high > 0 ? steps - 1 : steps);
  const double scale = std::max(below > 0 ? -range.low / below : 0,
                                below < steps ? range.high / (steps - below) : 0);
  return {type, roundedTo(ElementType::Float, scale), lowest + below};
}

}  // namespace

std::vector<std::pair<int64_t, int64_t>> runsOf(const Integers& indices) {
  std::vector<std::pair<int64_t, int64_t>> runs;
  for (const int64_t index : indices) {
    if (runs.empty() || runs.back().second != index) runs.emplace_back(index, index);
    ++runs.back().second;
  }
  return runs;
}

Integers shapeAlong(size_t axis, size_t rank, int64_t length) {
  Integers shape(rank - axis, 1);
  shape[0] = length;
  return shape;
}

Integers swapWithLast(size_t axis, size_t rank) {
  Integers order(rank);
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[axis], order.back());
  return order;
}

Range Range::times(double factor) const {
  return {std::min(low * factor, high * factor), std::max(low * factor, high * factor)};
}

Range Range::including(const Range& other) const {
  return {std::min(low, other.low), std::max(high, other.high)};
}

std::optional<Quantization> Quantization::around(Graph& graph, const Node& resize) {
  const Node* source = resize.input(0)->producer;
  const auto& uses = resize.output()->uses;
  const auto reader =
      std::ranges::find_if(uses, [](const Use& use) { return use.node->isQuantize(); });
  if (source == nullptr || !source->isDequantize() || reader == uses.end()) return std::nullopt;
  const auto grid = Grid::of(graph, *source);
  if (!grid || graph.facts(*source->input(1)).type != ElementType::Float ||
      resize_fix::rangeOf(grid->type).second > UINT16_MAX)
    return std::nullopt;
  Quantization quantization{source, grid->type, heldBy(*grid)};
  if (const auto after = Grid::of(graph, *reader->node);
      after && after->type == grid->type && uses.size() == 1) {
    quantization.quantize = reader->node;
    quantization.outputRange = heldBy(*after);
  }
  return quantization;
}

Emitter::Emitter(Graph& graph, const Node& anchor, const Value* input, const TargetSet& targets,
                 std::optional<Quantization> quantization)
    : Builder(graph, anchor),
      targets_(targets),
      quantization_(quantization),
      dequantized_{{input, input}} {}

const Value* Emitter::use(const Value* value) {
  if (!quantization_) return value;
  const auto [entry, isNew] = dequantized_.try_emplace(value);
  if (isNew) {
    const Range range = rangeOf(value);
    const Values parameters = parametersFor(range);
    entry->second =
        ranged(addLikeModel("DequantizeLinear", addLikeModel("QuantizeLinear", value, parameters),
                            parameters),
               range);
    dequantized_.emplace(entry->second, entry->second);
  }
  return entry->second;
}

const Value* Emitter::ranged(const Value* value, const Range& range) {
  ranges_[value] = range;
  return value;
}

const Value* Emitter::onOutputGrid(const Value* value) {
  return quantization_ && quantization_->quantize != nullptr
             ? ranged(value, quantization_->outputRange)
             : value;
}

Range Emitter::rangeOf(const Value* value) const {
  if (const auto found = ranges_.find(value); found != ranges_.end()) return found->second;
  return quantization_ ? quantization_->range : Range();
}

const Value* Emitter::joinedSlices(const Value* data, const Integers& indices, size_t axis) {
  Values parts;
  for (const auto& [begin, end] : runsOf(indices)) parts.push_back(sliced(data, axis, begin, end));
  if (parts.size() == 1) return parts.front();
  for (const Value*& part : parts) part = use(part);
  return sameRange(concat(parts, axis), data);
}

const Value* Emitter::gathered(const Value* data, const Integers& indices, size_t axis) {
  if (!targets_.takes(Rule::Gather)) return joinedSlices(data, indices, axis);
  if (const auto shape = quantization_ ? graph().facts(*data).staticShape() : std::nullopt;
      quantization_ && shape) {
    double bytesEach = resize_fix::rangeOf(quantization_->type).second > UINT8_MAX ? 2 : 1;
    for (size_t inner = axis + 1; inner < shape->size(); ++inner)
      bytesEach *= static_cast<double>((*shape)[inner]);
    if (axis + 1 < shape->size() &&
        targets_.miscomputesQuantizedGather(std::ssize(indices), toInteger(bytesEach))) {
      const Integers order = swapWithLast(axis, shape->size());
      return transposed(gathered(transposed(data, order), indices, shape->size() - 1), order);
    }
  }
  return sameRange(gather(use(data), indices, axis), data);
}

const Value* Emitter::reshaped(const Value* data, const Integers& shape) {
  return sameRange(reshape(use(data), shape), data);
}

const Value* Emitter::transposed(const Value* data, const Integers& order) {
  return std::ranges::is_sorted(order)
             ? data
             : sameRange(op("Transpose", {use(data)}, {{"perm", order}}), data);
}

const Value* Emitter::sliced(const Value* data, size_t axis, int64_t begin, int64_t end,
                             int64_t step) {
  return sameRange(slice(use(data), axis, begin, end, step), data);
}

const Value* Emitter::padded(const Value* data, const Integers& pads,
                             std::optional<Constant> fill) {
  if (std::ranges::count(pads, 0) == std::ssize(pads)) return data;
  const auto shape =
      targets_.any(&Target::miscomputesPad) ? graph().facts(*data).staticShape() : std::nullopt;
  if (shape && (!fill || isFloating(fill->type))) return paddedByGather(data, *shape, pads, fill);
  if (!fill && targets_.any(&Target::miscomputesPad) && std::ranges::max(pads) > 1) {
    // OpenCV 4 refuses to add more than the axis has, which may be 1.
    Integers first = pads;
    Integers rest = pads;
    for (size_t i = 0; i < pads.size(); ++i) rest[i] -= first[i] = std::min<int64_t>(pads[i], 1);
    return padded(padded(data, first), rest);
  }
  return sameRange(pad(use(data), pads, std::move(fill)), data);
}

// Repeats the edges, and then masks them and adds the fill.
const Value* Emitter::paddedByGather(const Value* data, const Integers& shape, const Integers& pads,
                                     const std::optional<Constant>& fill) {
  const size_t rank = shape.size();
  for (size_t axis = 0; axis < rank; ++axis) {
    if (pads[axis] + pads[rank + axis] == 0) continue;
    Integers indices;
    Numbers mask;
    for (int64_t input = -pads[axis]; input < shape[axis] + pads[rank + axis]; ++input) {
      indices.push_back(std::clamp<int64_t>(input, 0, shape[axis] - 1));
      mask.push_back(indices.back() == input ? 1 : 0);
    }
    data = gathered(data, indices, axis);
    if (!fill) continue;
    Constant along{fill->type, shapeAlong(axis, rank, std::ssize(mask)), mask};
    const Value* unmasked = use(data);
    data = sameRange(op("Mul", {unmasked, weights(along)}), data);
    const double outside = fill->values[0];
    if (outside == 0) continue;
    for (double& value : along.values) value = value == 0 ? outside : 0;
    const Value* masked = use(data);
    data = ranged(op("Add", {masked, weights(along)}), rangeOf(data).including({outside, outside}));
  }
  return data;
}

const Value* Emitter::weights(Constant constant) {
  if (!quantization_) return this->constant(constant, "weights");
  Range range;
  for (const double weight : constant.values) range = range.including({weight, weight});
  const Grid grid = gridFor(range, quantization_->type);
  for (double& weight : constant.values)
    weight = std::nearbyint(weight / grid.scale) + grid.zeroPoint;
  constant.type = quantization_->type;
  const Value* stored = this->constant(constant, "weights");
  const Value* result = addLikeModel("DequantizeLinear", stored, parametersFor(range));
  dequantized_.emplace(result, result);
  return result;
}

// The model's own parameters wherever the range is one of theirs, so that nothing is rescaled.
Values Emitter::parametersFor(const Range& range) {
  const Quantization& model = quantization_.value();
  const double slack = (model.range.high - model.range.low) * 1e-9;
  for (const auto& [node, held] :
       {std::pair(model.dequantize, model.range), std::pair(model.quantize, model.outputRange)}) {
    const bool same =
        std::abs(range.low - held.low) <= slack && std::abs(range.high - held.high) <= slack;
    if (same && node != nullptr && node->input(2) != nullptr)
      return {node->input(1), node->input(2)};
  }
  const Grid grid = gridFor(range, model.type);
  const Value* scale = constant(Constant::scalar(ElementType::Float, grid.scale), "scale");
  return {scale, constant(Constant::scalar(model.type, grid.zeroPoint), "zero_point")};
}

// In the domain of the model's DequantizeLinear: before opset 21, 16 bits need com.microsoft.
const Value* Emitter::addLikeModel(std::string_view op, const Value* input,
                                   const Values& parameters) {
  const Node& added = graph().addNode(anchor(), op, {input, parameters[0], parameters[1]});
  graph().setDomain(added, quantization_.value().dequantize->domain());
  return added.output();
}

}  // namespace resize_fix
