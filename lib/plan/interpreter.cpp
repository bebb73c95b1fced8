#include "lib/plan/interpreter.h"

#include <cmath>
#include <map>

#include "lib/plan/evaluate.h"
#include "lib/resampler/reference.h"
#include "lib/support/limits.h"

namespace resize_fix {
namespace {

using Operands = std::vector<const LazyTensor*>;
using BinaryFunction = double (*)(double, double);

void demand(bool holds, const char* otherwise) {
  if (!holds) throw EvaluationError(otherwise, true);
}

Integers broadcastOf(Integers first, Integers second) {
  if (first.size() < second.size()) std::swap(first, second);
  std::transform(second.rbegin(), second.rend(), first.rbegin(), first.rbegin(),
                 [](int64_t other, int64_t own) {
                   demand(own == other || own == 1 || other == 1, "two shapes do not fit");
                   return std::max(own, other);
                 });
  return first;
}

// Unary operators ignore the second operand.
BinaryFunction functionNamed(std::string_view name) {
  static const std::map<std::string_view, BinaryFunction> kFunctions{
      {"Add", [](double a, double b) { return a + b; }},
      {"Sub", [](double a, double b) { return a - b; }},
      {"Mul", [](double a, double b) { return a * b; }},
      {"Div", [](double a, double b) { return b == 0 ? a * INFINITY : a / b; }},
      {"Min", [](double a, double b) { return std::isnan(b) ? b : std::min(a, b); }},
      {"Max", [](double a, double b) { return std::isnan(b) ? b : std::max(a, b); }},
      {"Abs", [](double a, double) { return std::abs(a); }},
      {"Relu", [](double a, double) { return std::max(a, 0.0); }},
      {"Floor", [](double a, double) { return std::floor(a); }}};
  const auto found = kFunctions.find(name);
  demand(found != kFunctions.end(), "it has an operator that cannot be interpreted");
  return found->second;
}

// The value as a processor stores it in this type: an integer wraps around.
double stored(ElementType type, double value) {
  if (type != ElementType::Int32) return roundedTo(type, value);
  return static_cast<int32_t>(toInteger(value));
}

int64_t checkedIndex(double index, int64_t length) {
  demand(index >= 0 && index < static_cast<double>(length), "an index can be out of range");
  return toInteger(index);
}

// Computes the output of one Step. The result refers to the operands, which must outlive it.
class StepInterpreter {
 public:
  // With `skipsZeros`, a product with 0 does not read its first factor.
  StepInterpreter(Operands operands, bool skipsZeros)
      : operands_(std::move(operands)), skipsZeros_(skipsZeros) {}

  LazyTensor operator()(const op::Elementwise& elementwise) const {
    const LazyTensor &left = first(), &right = *operands_.back();
    demand(left.type == right.type, "it combines two types");
    const Integers shape = broadcastOf(left.shape, right.shape);
    const bool skips = skipsZeros_ && elementwise.name == "Mul";
    return {left.type, shape,
            [=, &left, &right, function = functionNamed(elementwise.name)](int64_t index) {
              const double b = right.at(broadcastIndex(right.shape, shape, index));
              if (&left == &right) return function(b, b);
              return skips && b == 0
                         ? 0
                         : function(left.at(broadcastIndex(left.shape, shape, index)), b);
            }};
  }

  LazyTensor operator()(const op::Mask& /*mask*/) const {
    const LazyTensor &data = first(), &mask = second();
    demand(broadcastOf(data.shape, mask.shape) == data.shape, "a mask is larger than its data");
    return {data.type, data.shape, [&](int64_t index) {
              const double value = data.at(index);
              return mask.at(broadcastIndex(mask.shape, data.shape, index)) > 0.5 ? value : 0;
            }};
  }

  LazyTensor operator()(const op::Cast& cast) const {
    const LazyTensor& data = first();
    demand(!cast.rounds, "a Cast rounds");
    return {cast.to, data.shape, [&data, type = cast.to](int64_t index) -> double {
              const double value = data.at(index);
              if (isFloating(type) || std::abs(value) <= INT32_MAX) return value;
              return std::array{INT32_MIN, INT32_MAX, 0}.at(static_cast<size_t>(index % 3));
            }};
  }

  LazyTensor operator()(const op::Reshape& reshape) const { return reshaped(reshape.shape); }

  LazyTensor operator()(const op::ReshapeTo& /*reshape*/) const {
    demand(second().type == ElementType::Int64 && second().shape.size() == 1, "a shape is no list");
    Integers shape;
    for (const double length : second().whole().values) shape.push_back(toInteger(length));
    return reshaped(shape);
  }

  LazyTensor operator()(const op::Expand& expand) const {
    const LazyTensor& data = first();
    const Integers shape = broadcastOf(data.shape, expand.shape);
    return {data.type, shape, [&data, shape](int64_t index) {
              return data.at(broadcastIndex(data.shape, shape, index));
            }};
  }

  LazyTensor operator()(const op::Transpose& transpose) const {
    const LazyTensor& data = first();
    demand(std::ranges::is_permutation(transpose.perm, swapWithLast(0, data.shape.size())),
           "its perm is no permutation");
    Integers shape;
    for (const int64_t axis : transpose.perm) shape.push_back(lengthOf(static_cast<size_t>(axis)));
    return {data.type, shape, [&data, order = transpose.perm](int64_t index) {
              return data.at(transposedIndex(data.shape, order, index));
            }};
  }

  LazyTensor operator()(const op::Slice& slice) const {
    demand(slice.start >= 0 && slice.start < slice.end && slice.end <= lengthOf(slice.axis) &&
               slice.step == 1,
           "a Slice does not fit");
    return along(slice.axis, {slice.end - slice.start},
                 [start = slice.start](int64_t output) { return start + output; });
  }

  LazyTensor operator()(const op::Gather& gather) const {
    const LazyTensor& indices = second();
    demand(isInteger(indices.type), "its indices are no integers");
    return along(gather.axis, indices.shape,
                 [&indices, length = lengthOf(gather.axis)](int64_t output) {
                   return checkedIndex(indices.at(output), length);
                 });
  }

  LazyTensor operator()(const op::GatherElements& gather) const {
    const LazyTensor &data = first(), &indices = second();
    const int64_t length = lengthOf(gather.axis);
    Integers shape = indices.shape;
    if (gather.axis < shape.size()) shape[gather.axis] = length;
    demand(isInteger(indices.type) && shape == data.shape, "its indices do not fit its data");
    return {data.type, indices.shape, [=, &data, &indices](int64_t index) {
              const SplitIndex at(indices.shape, gather.axis, gather.axis + 1, index);
              return data.at(at.with(checkedIndex(indices.at(index), length), length));
            }};
  }

  // Concat is supported only for one-element lists, as used to build a shape.
  LazyTensor operator()(const op::Concat& concat) const {
    for (const LazyTensor* part : operands_)
      demand(concat.axis == 0 && part->shape == Integers{1} && part->type == first().type,
             "it joins other tensors than numbers");
    return {first().type, {std::ssize(operands_)}, [parts = operands_](int64_t index) {
              return parts.at(static_cast<size_t>(index))->at(0);
            }};
  }

  LazyTensor operator()(const op::ReduceSum& sum) const {
    const LazyTensor& data = first();
    const int64_t length = lengthOf(sum.axis);
    Integers shape = data.shape;
    shape[sum.axis] = 1;
    return {data.type, shape, [=, &data](int64_t index) {
              const SplitIndex at(shape, sum.axis, sum.axis + 1, index);
              double total = 0;
              for (int64_t i = 0; i < length; ++i) total += data.at(at.with(i, length));
              return total;
            }};
  }

  LazyTensor operator()(const op::MatMul& product) const {
    const bool fromLeft = product.fromLeft;
    const LazyTensor &left = fromLeft ? second() : first(), &right = fromLeft ? first() : second();
    demand(left.shape.size() >= 2 && right.shape.size() >= 2 && left.type == right.type &&
               left.shape.back() == right.shape[right.shape.size() - 2],
           "two matrices do not fit");
    const Integers lefts(left.shape.begin(), left.shape.end() - 2);
    const Integers rights(right.shape.begin(), right.shape.end() - 2);
    const Integers batch = broadcastOf(lefts, rights);
    const int64_t rows = left.shape[lefts.size()];
    const int64_t inner = left.shape.back();
    const int64_t columns = right.shape.back();
    Integers shape = batch;
    shape.insert(shape.end(), {rows, columns});
    return {left.type, shape, [=, &left, &right](int64_t index) {
              const int64_t matrix = index / columns / rows;
              const int64_t row =
                  broadcastIndex(lefts, batch, matrix) * rows + index / columns % rows;
              const int64_t top = broadcastIndex(rights, batch, matrix) * inner;
              double total = 0;
              for (int64_t i = 0; i < inner; ++i) {
                const auto a = [&] { return left.at(row * inner + i); };
                const auto b = [&] { return right.at((top + i) * columns + index % columns); };
                const double weight = fromLeft ? a() : b();
                if (weight != 0) total += weight * (fromLeft ? b() : a());
              }
              return total;
            }};
  }

  LazyTensor operator()(const op::Length& length) const {
    return {length.type, {}, [value = lengthOf(length.axis)](int64_t) {
              return static_cast<double>(value);
            }};
  }

  LazyTensor operator()(const op::Range& /*range*/) const {
    demand(first().type == ElementType::Int64 && first().shape.empty() && first().at(0) >= 1,
           "a Range has no end");
    return {ElementType::Int64, {toInteger(first().at(0))}, [](int64_t index) {
              return static_cast<double>(index);
            }};
  }

  LazyTensor operator()(const op::Resample& resample) const {
    const LazyTensor &data = first(), &coordinates = second();
    const bool takesGrid = resample.attributes.is(Resampler::Kind::GridSample);
    demand(!takesGrid || (coordinates.shape.size() == data.shape.size() &&
                          coordinates.shape[0] == data.shape[0] &&
                          coordinates.shape.back() + 2 == std::ssize(data.shape)),
           "a grid does not fit its data");
    demand(resample.writesMode || (takesGrid && resample.attributes.mode == Mode::Linear),
           "its mode is not written");
    std::vector<LazyTensor> inputs;
    for (const LazyTensor* each : operands_)
      inputs.push_back(
          {each->type, each->shape, [each](int64_t index) { return each->at(index); }});
    return resampled(resample.attributes, std::move(inputs));
  }

  LazyTensor operator()(const auto& /*other*/) const {
    throw EvaluationError("an operation cannot be interpreted", false);
  }

 private:
  [[nodiscard]] const LazyTensor& first() const { return *operands_.at(0); }
  [[nodiscard]] const LazyTensor& second() const { return *operands_.at(1); }
  [[nodiscard]] int64_t lengthOf(size_t axis) const {
    demand(axis < first().shape.size(), "an axis is out of range");
    return first().shape[axis];
  }

  [[nodiscard]] LazyTensor reshaped(Integers shape) const {
    const LazyTensor& data = first();
    int64_t others = 1;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == 0) shape[axis] = lengthOf(axis);
      if (shape[axis] != -1) others *= shape[axis];
    }
    demand(others > 0 && std::ranges::count(shape, -1) <= 1, "a Reshape has no meaning");
    std::ranges::replace(shape, -1, data.size() / others);
    demand(std::cmp_equal(elementsOf(shape), data.size()), "a Reshape does not fit");
    return {data.type, shape, [&data](int64_t index) { return data.at(index); }};
  }

  // Replaces one axis of the data by `axes`. `inputOf` gives the position to read on the old axis.
  [[nodiscard]] LazyTensor along(size_t axis, const Integers& axes,
                                 const std::function<int64_t(int64_t)>& inputOf) const {
    const LazyTensor& data = first();
    const int64_t length = lengthOf(axis);
    Integers shape = data.shape;
    shape.insert(shape.erase(shape.begin() + static_cast<ptrdiff_t>(axis)), axes.begin(),
                 axes.end());
    return {data.type, shape, [=, &data](int64_t index) {
              const SplitIndex at(shape, axis, axis + axes.size(), index);
              return data.at(at.with(inputOf(at.middle), length));
            }};
  }

  Operands operands_;
  bool skipsZeros_;
};

}  // namespace

Interpreter::Interpreter(const Plan& plan, std::vector<LazyTensor> inputs, ElementType precision)
    : tensors_(plan.steps.size()), known_(plan.steps.size()) {
  // An index must be in range even if its weight is 0.
  const bool skipsZeros = !plan.has<op::Gather, op::GatherElements>();
  for (StepId id = 0; id < plan.steps.size(); ++id) {
    const Step& step = plan.steps[id];
    Operands operands;
    for (const StepId input : step.inputs) operands.push_back(&tensors_[input]);
    const auto* other = step.as<op::OtherInput>();
    LazyTensor& tensor = tensors_[id] =
        step.is<op::Input>()  ? inputs.at(0)
        : other != nullptr    ? inputs.at(other->index)
        : step.is<Constant>() ? lazy(*step.as<Constant>())
                              : std::visit(StepInterpreter(operands, skipsZeros), step.operation);
    if (step.is<op::Reshape, op::ReshapeTo, op::Transpose, op::Slice, op::Expand>()) continue;
    const ElementType type = tensor.type == ElementType::Float ? precision : tensor.type;
    if (step.is<Constant>()) {
      tensor.at = [type, at = tensor.at](int64_t index) { return stored(type, at(index)); };
      continue;
    }
    tensor.at = [this, type, id, at = tensor.at](int64_t index) {
      ++work_;
      if (const auto found = known_[id].find(index); found != known_[id].end())
        return found->second;
      const double value = stored(type, at(index));
      return known_[id][index] = value;
    };
  }
}

Plan withConstantsFolded(const Plan& plan) {
  Plan folded = plan;
  std::vector<size_t> readers(plan.steps.size());
  for (const Step& step : plan.steps) {
    for (const StepId input : step.inputs) ++readers[input];
  }
  for (Step& step : folded.steps) {
    const auto isConstant = [&](StepId input) { return folded.steps[input].is<Constant>(); };
    if (step.inputs.empty() || !std::ranges::all_of(step.inputs, isConstant)) continue;
    std::vector<LazyTensor> tensors;
    tensors.reserve(step.inputs.size());
    for (const StepId input : step.inputs)
      tensors.push_back(lazy(*folded.steps[input].as<Constant>()));
    Operands operands;
    for (const LazyTensor& tensor : tensors) operands.push_back(&tensor);
    const LazyTensor result = std::visit(StepInterpreter(operands, false), step.operation);
    if (result.size() > limits::kStoredCoordinates) continue;
    step.operation = result.whole();
    step.shape = termsOf(result.shape);
    // A large grid goes through many operations, whose results must not all stay in memory.
    for (const StepId input : std::exchange(step.inputs, {})) {
      if (--readers[input] == 0) folded.steps[input].operation = Constant();
    }
  }
  folded.endAt(folded.result());
  return folded;
}

}  // namespace resize_fix
