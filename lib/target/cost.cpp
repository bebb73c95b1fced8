// tests/benchmarks/steps.py counts the same units when it fits the rates.
#include "lib/target/cost.h"

#include <cmath>

namespace resize_fix {
namespace {

double countOf(const Terms& shape, size_t from = 0) {
  double count = 1;
  for (size_t axis = from; axis < shape.size(); ++axis) count *= std::max(shape[axis].factor, 1.0);
  return count;
}

Terms typical(Terms shape) {
  constexpr double kChannels = 32;
  constexpr double kLength = 64;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (!shape[axis].isConstant())
      shape[axis] = Term::of(shape.size() < 3 || axis > 1 ? kLength : axis == 1 ? kChannels : 1);
  }
  return shape;
}

// An axis whose scale is known only at run time is assumed to have the scale 2.
Terms typicalOutput(const Resize& node, Terms shape) {
  for (size_t axis = 0; axis < std::min(shape.size(), node.rank()); ++axis) {
    const Term length = node.outputLength(axis);
    const double scale = node.roughScale(axis).value_or(axis < 2 && shape.size() > 2 ? 1 : 2);
    shape[axis] = length.isConstant() ? length : Term::of(std::ceil(shape[axis].factor * scale));
  }
  return shape;
}

double timeAt(const Rate& rate, double elements, double runs = 0, double multiplications = 0) {
  return rate.element * elements + rate.run * runs + rate.multiplication * multiplications;
}

// The rates are fitted on tensors that the processor's cache holds. For larger ones, an operation
// also waits for memory. A plan that writes its output twice, as bands and a Concat do, waits
// longer.
double timeWithMemory(double time, double inputs, double outputs) {
  constexpr double kCachedElements = 1 << 22;
  constexpr double kNanosecondsPerElement = 0.4;
  const double moved = std::min(inputs, outputs) + outputs;
  return time > 0 ? time + std::max(moved - kCachedElements, 0.0) * kNanosecondsPerElement : 0;
}

double timeOfResize(const Resize& node, const Terms& input, const Terms& output, const Costs& costs,
                    bool isBeforeConv = false) {
  const Mode mode = node.kernel.mode;
  const bool widens = node.kernel.antialias && mode != Mode::Nearest;
  const auto doubles = [&](size_t axis) { return node.fixedScale(axis) == Ratio{2, 1}; };
  const Rate* rate = mode == Mode::Cubic ? &costs.cubic : &costs.linear;
  if (mode == Mode::Nearest)
    rate = std::ranges::all_of(node.changedAxes(), doubles) ? &costs.doubling : &costs.nearest;
  if (isBeforeConv)
    rate = mode == Mode::Nearest  ? &costs.nearestBeforeConv
           : mode == Mode::Linear ? &costs.linearBeforeConv
                                  : &costs.cubicBeforeConv;
  // A mode that the backend lacks has no rate.
  if (rate->element + rate->run == 0) rate = &costs.linear;
  const double count = countOf(output);
  // An antialiasing filter gets wider as the scale gets smaller, so each input is read equally
  // often.
  if (widens)
    return timeAt(costs.antialias, std::max(countOf(input), count) * (mode == Mode::Cubic ? 2 : 1),
                  count);
  const double channels = input.size() > 2 && node.keeps(1) ? std::max(input[1].factor, 1.0) : 1;
  return timeAt(*rate, count, count / channels);
}

double timeOfTranspose(const Integers& perm, const Terms& output, const Costs& costs) {
  const size_t rank = perm.size();
  const double count = countOf(output);
  size_t first = 0;
  size_t end = rank;
  while (first < end && std::cmp_equal(perm[first], first)) ++first;
  while (first < end && std::cmp_equal(perm[end - 1], end - 1)) --end;
  if (first == end) return 0;
  const bool movesOne =
      perm == moveAxis(first, end - 1, rank) || perm == moveAxis(end - 1, first, rank);
  if (movesOne && end < rank) return timeAt(costs.gather, count, count / countOf(output, end));
  const Rate& rate = first + 2 == rank ? costs.swapLastTwo
                     : movesOne        ? costs.moveAxis
                                       : costs.transpose;
  return timeAt(rate, count, count / countOf(output, rank - 1));
}

// The time of one operation on the data, in a plan whose dimensions are all known.
double timeOfStep(const Step& step, const Plan& plan, const Costs& costs) {
  const Terms& input = plan.steps[step.inputs[0]].shape;
  const Terms& operand = plan.steps[step.inputs.back()].shape;
  const size_t rank = step.shape.size();
  const double count = countOf(step.shape);
  const auto runsOf = [&](size_t firstAxis) { return count / countOf(step.shape, firstAxis); };
  if (const auto* resize = step.as<Resize>())
    return timeOfResize(*resize, input, step.shape, costs);
  if (const auto* gather = step.as<op::Gather>())
    return timeAt(costs.gather, count, runsOf(gather->axis + 1));
  if (const auto* slice = step.as<op::Slice>())
    return timeAt(costs.slice, count, runsOf(slice->axis + (slice->step > 1 ? 1 : 0)));
  if (const auto* concat = step.as<op::Concat>())
    return timeAt(costs.concat, count,
                  runsOf(concat->axis) * static_cast<double>(step.inputs.size()));
  if (const auto* transpose = step.as<op::Transpose>())
    return timeOfTranspose(transpose->perm, step.shape, costs);
  if (const auto* product = step.as<op::MatMul>()) {
    const double matrices = runsOf(std::max<size_t>(rank, 2) - 2);
    if (!product->fromLeft)
      return timeAt(costs.matMul, count, matrices, count * input.back().factor);
    // Vectors lie along the last axis, and a short one leaves them partly empty.
    constexpr double kLanes = 16;
    const double lanes = std::ceil(input.back().factor / kLanes) * kLanes;
    return timeAt(costs.matMulFromLeft, count, matrices,
                  runsOf(rank - 1) * lanes * input[rank - 2].factor);
  }
  if (const auto* conv = step.as<op::Conv>()) {
    // Some backends work on blocks of channels, however few there are.
    constexpr double kBlock = 8;
    const double channels = std::max(input[1].factor, 1.0);
    const double blocks = count / channels * std::ceil(channels / kBlock);
    return conv->transposed
               ? timeAt(costs.convTranspose, count, blocks, countOf(input) * countOf(operand, 2))
               : timeAt(costs.conv, count, blocks, count * countOf(operand, 2));
  }
  if (const auto* sum = step.as<op::WeightedMean>()) {
    constexpr double kTaps = 6;
    return kTaps * (timeAt(costs.gather, count, runsOf(sum->axis + 1)) +
                    timeAt(costs.elementwise, 2 * count));
  }
  // No backend was timed on AveragePool. It reads each input once, as a Slice of rows does.
  if (step.is<op::AveragePool>()) return timeAt(costs.slice, countOf(input));
  if (step.is<op::Pad>()) return timeAt(costs.pad, count, runsOf(rank - 1));
  if (step.is<op::DepthToSpace>()) return timeAt(costs.depthToSpace, count);
  if (step.is<op::Reshape>()) return 0;
  const bool broadcasts = operand.size() < rank || countOf(operand) < count;
  return timeAt(costs.elementwise, count, broadcasts ? runsOf(rank - 1) : 0);
}

}  // namespace

double timeOf(const Plan& plan, const Resize& node, const Costs& costs) {
  Plan sized(plan.steps[0].type, typical(plan.steps[0].shape));
  const Terms output = typicalOutput(node, typical(node.inputShape()));
  const std::vector<bool> isData = plan.carriesData();
  double time = 0;
  for (StepId id = 1; id < plan.steps.size(); ++id) {
    const Step& step = plan.steps[id];
    if (!step.is<Constant>()) time += costs.step;
    if (!isData[id]) {
      sized.steps.push_back({op::Input(), {}, step.type, step.shape});
      continue;
    }
    sized.add(step.operation, step.inputs);
    Terms& shape = sized.steps.back().shape;
    if (const auto* resize = step.as<Resize>())
      shape = typicalOutput(*resize, sized.steps[step.inputs[0]].shape);
    // What is still unknown is the size that a computed table gives, wherever that axis is now.
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis].isConstant() || output.empty()) continue;
      shape[axis] =
          axis < output.size() && !node.keeps(axis) && axis > 0 ? output[axis] : output.back();
    }
    if (shape.empty()) continue;
    double inputs = 0;
    for (const StepId input : step.inputs) inputs += countOf(sized.steps[input].shape);
    time += timeWithMemory(timeOfStep(sized.steps.back(), sized, costs), inputs, countOf(shape));
  }
  return time;
}

TimeBeside timeBeside(const Plan& plan, const Resize& node, const Costs& costs, bool isBeforeConv) {
  const Terms input = typical(node.inputShape());
  const Terms output = typicalOutput(node, input);
  const double own =
      costs.step + timeWithMemory(timeOfResize(node, input, output, costs, isBeforeConv),
                                  countOf(input), countOf(output));
  double time = timeOf(plan, node, costs);
  if (isBeforeConv) time += timeAt(costs.changeLayout, countOf(input) + countOf(output));
  return {time / own, time - own};
}

bool isTiny(const Resize& node) {
  constexpr double kFewElements = 8192;
  const Terms input = typical(node.inputShape());
  return countOf(input) + countOf(typicalOutput(node, input)) < kFewElements;
}

}  // namespace resize_fix
