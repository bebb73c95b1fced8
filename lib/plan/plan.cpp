#include "lib/plan/plan.h"

#include <cmath>
#include <numeric>

namespace resize_fix {
namespace {

Term lengthAfter(const op::Slice& slice, const Term& input) {
  if (!input.isConstant()) return {};
  const int64_t end =
      slice.end < 0 ? slice.end + input.integer() : std::min(slice.end, input.integer());
  return Term::ofLength((end - slice.start - 1) / slice.step + 1);
}

Terms shapeAfter(const op::Conv& conv, Terms shape, const Terms& weights) {
  for (size_t axis = 0; axis < conv.strides.size(); ++axis) {
    Term& length = shape[axis + 2];
    const auto stride = static_cast<double>(conv.strides[axis]);
    const double spare =
        weights[axis + 2].factor -
        static_cast<double>(conv.pads[axis] + conv.pads[conv.strides.size() + axis]);
    length = !length.isConstant() ? Term()
             : conv.transposed    ? Term::of((length.factor - 1) * stride + spare)
                                  : Term::of(std::floor((length.factor - spare) / stride) + 1);
  }
  return shape;
}

Terms shapeAfter(const op::DepthToSpace& spread, Terms shape) {
  const auto block = static_cast<double>(spread.blocksize);
  for (size_t axis = 1; axis < shape.size(); ++axis) {
    const double factor = shape[axis].factor;
    shape[axis] = shape[axis].isConstant()
                      ? Term::of(axis == 1 ? factor / (block * block) : factor * block)
                      : Term();
  }
  return shape;
}

Terms shapeAfter(const op::AveragePool& pool, Terms shape) {
  for (size_t axis = 0; axis < pool.kernel.size(); ++axis) {
    Term& length = shape[axis + 2];
    length = Term::ofLength((length.integer() - pool.kernel[axis]) / pool.strides[axis] + 1);
  }
  return shape;
}

Terms shapeAfter(const op::Resample& resample, const Terms& data, const Terms& coordinates) {
  const ResamplerAttributes& attributes = resample.attributes;
  if (attributes.is(Resampler::Kind::RoiAlign))
    return {coordinates[0], data[1], Term::ofLength(attributes.outputHeight),
            Term::ofLength(attributes.outputWidth)};
  Terms shape{data[0], data[1]};
  shape.insert(shape.end(), coordinates.begin() + 1, coordinates.end() - 1);
  return shape;
}

Terms broadcastShapes(Terms first, Terms second) {
  if (first.size() < second.size()) std::swap(first, second);
  std::transform(second.rbegin(), second.rend(), first.rbegin(), first.rbegin(),
                 [](const Term& other, const Term& own) { return own.is(1) ? other : own; });
  return first;
}

Terms shapeOfProduct(const Terms& left, const Terms& right) {
  if (left.size() < 2) return {right.back()};
  Terms shape = broadcastShapes({left.begin(), left.end() - 2}, {right.begin(), right.end() - 2});
  shape.insert(shape.end(), {left[left.size() - 2], right.back()});
  return shape;
}

// The part of inferOutput() for the operations that work with coordinates that are input data.
void inferResampling(Step& step, const std::vector<Step>& steps) {
  const Terms& operand = steps[step.inputs.back()].shape;
  Terms& shape = step.shape;
  if (const auto* other = step.as<op::OtherInput>())
    std::tie(step.type, shape) = std::pair(other->type, other->shape);
  if (step.is<op::GatherElements>()) shape = operand;
  if (const auto* expand = step.as<op::Expand>())
    shape = broadcastShapes(shape, termsOf(expand->shape));
  if (const auto* reshape = step.as<op::ReshapeTo>()) shape = reshape->shape;
  if (const auto* sum = step.as<op::ReduceSum>()) shape[sum->axis] = Term::of(1);
  if (const auto* resample = step.as<op::Resample>())
    shape = shapeAfter(*resample, shape, steps[step.inputs[1]].shape);
}

// `step` starts with the type and shape of its first input. This changes them to its output's.
void inferOutput(Step& step, const std::vector<Step>& steps) {
  const Terms input = step.shape;
  Terms& shape = step.shape;
  const auto grow = [&](size_t axis, const Term& more) {
    shape[axis] =
        numbersOf({shape[axis], more}) ? Term::of(shape[axis].factor + more.factor) : Term();
  };
  if (const auto* resize = step.as<Resize>()) shape = resize->outputShape();
  if (const auto* gather = step.as<op::Gather>()) {
    const Terms& indices = steps[step.inputs[1]].shape;
    shape.insert(shape.erase(shape.begin() + static_cast<ptrdiff_t>(gather->axis)), indices.begin(),
                 indices.end());
  }
  if (const auto* slice = step.as<op::Slice>())
    shape[slice->axis] = lengthAfter(*slice, input[slice->axis]);
  if (const auto* pad = step.as<op::Pad>()) {
    for (size_t i = 0; i < pad->pads.size(); ++i)
      grow(i % shape.size(), Term::ofLength(pad->pads[i]));
  }
  for (size_t i = 1; step.is<op::Concat>() && i < step.inputs.size(); ++i)
    grow(step.as<op::Concat>()->axis, steps[step.inputs[i]].shape[step.as<op::Concat>()->axis]);
  if (const auto* reshape = step.as<op::Reshape>()) {
    shape = termsOf(reshape->shape);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis].factor <= 0) shape[axis] = shape[axis].is(0) ? input[axis] : Term();
    }
  }
  if (const auto* transpose = step.as<op::Transpose>())
    std::ranges::transform(transpose->perm, shape.begin(),
                           [&](int64_t axis) { return input[static_cast<size_t>(axis)]; });
  if (const auto* elementwise = step.as<op::Elementwise>()) {
    shape = broadcastShapes(input, steps[step.inputs.back()].shape);
    if (elementwise->name == "Less" || elementwise->name == "Equal") step.type = ElementType::Bool;
  }
  if (const auto* sum = step.as<op::WeightedMean>()) shape[sum->axis] = {};
  if (step.is<op::ReduceMean>()) shape.erase(shape.begin());
  if (const auto* product = step.as<op::MatMul>()) {
    const Terms& matrix = steps[step.inputs[1]].shape;
    shape = product->fromLeft ? shapeOfProduct(matrix, input) : shapeOfProduct(input, matrix);
  }
  if (const auto* pool = step.as<op::AveragePool>()) shape = shapeAfter(*pool, input);
  if (const auto* conv = step.as<op::Conv>())
    shape = shapeAfter(*conv, input, steps[step.inputs[1]].shape);
  if (const auto* spread = step.as<op::DepthToSpace>()) shape = shapeAfter(*spread, input);
  if (step.is<op::Length, op::Parameter, op::Range>()) shape = Terms(step.is<op::Range>() ? 1 : 0);
  if (const auto* length = step.as<op::Length>()) step.type = length->type;
  if (const auto* parameter = step.as<op::Parameter>()) step.type = parameter->type;
  if (const auto* lookup = step.as<op::Lookup>()) step.type = lookup->type;
  if (const auto* cast = step.as<op::Cast>()) step.type = cast->to;
  inferResampling(step, steps);
}

}  // namespace

Plan Plan::of(const Resize& resize) {
  Plan plan = startOf(resize);
  plan.then(resize);
  return plan;
}

StepId Plan::add(Operation operation, std::vector<StepId> inputs) {
  Step step{std::move(operation), std::move(inputs)};
  if (auto* constant = std::get_if<Constant>(&step.operation)) {
    // Round now, so that the proof sees the same values as are written.
    for (double& value : constant->values) value = roundedTo(constant->type, value);
    step.type = constant->type;
    step.shape = termsOf(constant->shape);
  } else {
    step.type = steps[step.inputs[0]].type;
    step.shape = steps[step.inputs[0]].shape;
    inferOutput(step, steps);
  }
  steps.push_back(std::move(step));
  return result();
}

StepId Plan::then(Operation operation, std::optional<Constant> operand) {
  std::vector<StepId> inputs{result()};
  if (operand) inputs.push_back(add(std::move(*operand)));
  return add(std::move(operation), std::move(inputs));
}

void Plan::append(const Plan& next) {
  for (std::vector<StepId> ids{result()}; ids.size() < next.steps.size();)
    ids.push_back(add(next.steps[ids.size()].operation, inputsAt(next.steps[ids.size()], ids)));
}

void Plan::endAt(StepId end) {
  std::vector<bool> needed(end + 1);
  needed[0] = needed[end] = true;
  for (StepId id = end; id > 0; --id) {
    for (const StepId input : steps[id].inputs) needed[input] = needed[input] || needed[id];
  }
  std::vector<Step> kept;
  std::vector<StepId> ids;
  for (StepId id = 0; id <= end; ++id) {
    ids.push_back(kept.size());
    steps[id].inputs = inputsAt(steps[id], ids);
    if (needed[id]) kept.push_back(std::move(steps[id]));
  }
  steps = std::move(kept);
}

std::vector<bool> Plan::carriesData() const {
  std::vector<bool> isData;
  isData.reserve(steps.size());
  for (const Step& step : steps)
    isData.push_back(step.is<op::Input>() ||
                     (!step.is<Constant, op::Length, op::Parameter, op::OtherInput>() &&
                      isData[step.inputs[0]]));
  return isData;
}

std::vector<StepId> inputsAt(const Step& step, const std::vector<StepId>& ids) {
  std::vector<StepId> inputs = step.inputs;
  for (StepId& input : inputs) input = ids[input];
  return inputs;
}

op::Reshape mergeAxes(const Integers& shape, const std::vector<size_t>& merged) {
  if (merged.empty()) return {shape, std::vector<size_t>(shape.size(), 1)};
  op::Reshape reshape{{}, merged};
  for (auto next = shape.begin(); size_t count : merged) {
    double length = 1;
    for (; count > 0; --count) length *= static_cast<double>(*next++);
    reshape.shape.push_back(toInteger(length));
  }
  return reshape;
}

bool addSlices(Plan& plan, size_t axis, const Integers& positions) {
  const StepId data = plan.result();
  std::vector<StepId> parts;
  for (size_t first = 0, last = 0; last < positions.size(); ++last) {
    if (last + 1 < positions.size() && positions[last + 1] == positions[last] + 1) continue;
    if (parts.size() == 1024) return false;
    parts.push_back(plan.add(op::Slice{axis, positions[first], positions[last] + 1}, {data}));
    first = last + 1;
  }
  if (parts.size() > 1) plan.add(op::Concat{axis}, parts);
  return true;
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

Integers moveAxis(size_t from, size_t to, size_t rank) {
  Integers order(rank);
  std::iota(order.begin(), order.end(), 0);
  order.erase(order.begin() + static_cast<ptrdiff_t>(from));
  order.insert(order.begin() + static_cast<ptrdiff_t>(to), static_cast<int64_t>(from));
  return order;
}

}  // namespace resize_fix
