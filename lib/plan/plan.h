#pragma once

#include <algorithm>
#include <functional>
#include <variant>

#include "lib/analysis/quantization.h"
#include "lib/resampler/resampler.h"
#include "lib/resize/resize.h"

namespace resize_fix {

// The operations of a plan. Attributes and inputs are those of the ONNX operator, unless a comment
// says otherwise. A Resize and a Constant are operations too.
namespace op {
// clang-format off
struct Input {};
// A further input of a resampler, such as its grid.
struct OtherInput { size_t index; ElementType type; Terms shape; };
struct Gather { size_t axis; };
struct GatherElements { size_t axis; };
struct Expand { Integers shape; };
struct Slice { size_t axis; int64_t start; int64_t end; int64_t step = 1; };
// Repeats the edge if there is no `fill`.
struct Pad { Integers pads; std::optional<double> fill{}; };
struct Concat { size_t axis; };
// `merged` counts how many of the node's axes each new axis holds: {2,1,1} for [N,C,H,W] as
// [N*C,H,W]. evaluate() uses it to track the axes, and checks it.
struct Reshape { Integers shape; std::vector<size_t> merged{}; };
// A Reshape to the shape in its second input. `shape` is what is known of the result.
struct ReshapeTo { Terms shape; };
struct Transpose { Integers perm; };
struct DepthToSpace { int64_t blocksize; };
struct Conv { bool transposed; int64_t group; Integers strides; Integers pads; };
struct AveragePool { Integers kernel; Integers strides; };
// Multiplies along the last axis or, with the matrix on the left, along the one before it. In both
// cases the data is the Step's first input.
struct MatMul { bool fromLeft = false; };
// With `rounds`, it rounds to the nearest integer that the type can hold. With `byFloor`, it does
// so without the Round operator.
struct Cast { ElementType to; bool rounds = false; bool byFloor = false; };
struct Quantize { Grid grid; };
struct Dequantize { Grid grid; };
// Add, Sub, Mul, Div, Min, Max, Abs, Relu, Floor, Ceil, Less or Equal.
struct Elementwise { std::string_view name; };
// Reduces the first axis, and drops that axis.
struct ReduceMean {};
// It keeps the axis, with a size of 1.
struct ReduceSum { size_t axis; };
// A Where that gives its first input where its second input is 1, and gives 0 where that is 0.
struct Mask {};
// A GridSample or a RoiAlign. Some backends compute something else if the default mode is written
// explicitly.
struct Resample { ResamplerAttributes attributes; bool writesMode = true; };
// mean(gathered inputs * weights) / mean(weights). The indices and the weights both have the shape
// [taps, outputs]. It uses means because a sum would grow with the number of taps.
struct WeightedMean { size_t axis; };
// A Where that puts `value` at each position of the axis for which its operand, a list, is false.
struct Fill { size_t axis; double value; };
// One element of the node's own scales, sizes or roi, as a scalar. `bySlice` reads it without Gather.
struct Parameter { const Value* list; int64_t position; ElementType type; bool bySlice = false; };
// The dimension of one axis, as a scalar.
struct Length { size_t axis; ElementType type = ElementType::Int64; bool bySlice = false; };
// Gives an int32 0 if its input is at most `most`. Otherwise the run fails, in one of three ways:
// on a Range with a delta of 0, which stops every backend but crashes some; on a Reshape to a shape
// that does not fit; or on a Gather out of bounds.
struct AssertAtMost {
  enum class By : uint8_t { ZeroStep, Reshape, Gather };
  int64_t most;
  By by = By::ZeroStep;
};
// Whole numbers from `low` to `high` as floats: a Gather from a table of those numbers. A Cast would
// do the same, but onnxconverter-common's float16 converter writes an invalid model for one.
struct Lookup { ElementType type; int64_t low; int64_t high; };
// 0, 1, ..., n - 1, where n is its input. Before opset 11 it is written with NonZero.
struct Range { bool usesNonZero = false; };
// clang-format on
}  // namespace op

using Operation =
    std::variant<op::Input, Resize, Constant, op::Gather, op::Slice, op::Pad, op::Concat,
                 op::Reshape, op::Transpose, op::DepthToSpace, op::Conv, op::MatMul, op::Cast,
                 op::Quantize, op::Dequantize, op::Elementwise, op::Length, op::Range,
                 op::ReduceMean, op::WeightedMean, op::Fill, op::Parameter, op::AssertAtMost,
                 op::Lookup, op::OtherInput, op::GatherElements, op::Expand, op::ReshapeTo,
                 op::AveragePool, op::ReduceSum, op::Mask, op::Resample>;

// The index of a Step in its plan, which also identifies the Step's output.
using StepId = size_t;

struct Step {
  Operation operation;
  std::vector<StepId> inputs{};
  // The type and shape of the output, which targets use to judge the Step. A proof does not rely on
  // them.
  ElementType type = ElementType::Unknown;
  Terms shape{};
  // The range to quantize the output to, if the replacement knows a better one than the tightest
  // fit.
  std::optional<Bounds> bounds{};

  template <typename Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&operation);
  }
  template <typename... Kinds>
  [[nodiscard]] bool is() const {
    return (std::holds_alternative<Kinds>(operation) || ...);
  }
};

// Another way to compute a Resize or a resampler, as plain data. The first Step is the node's first
// input, and the last Step gives the node's output.
struct Plan {
  std::vector<Step> steps;
  // The description for the report, such as "replace it by Gather, Mul and Add".
  std::string action{};
  // Set if each operation is to stand between a DequantizeLinear and a QuantizeLinear.
  std::optional<Quantization> quantization{};
  // Set inside a function, where weights should follow the type of the data through CastLike. The
  // float16 converters change the type that a function is called with, but not its body.
  bool mayUseCastLike = false;

  Plan(ElementType type, Terms shape) : steps{{op::Input(), {}, type, std::move(shape)}} {}
  // A plan that holds only the node's input.
  static Plan startOf(const Resize& node) { return {node.type, node.inputShape()}; }
  // A plan whose only operation is this Resize.
  static Plan of(const Resize& resize);

  StepId add(Operation operation, std::vector<StepId> inputs = {});
  // Adds an operation whose inputs are the result so far and, if given, `operand`.
  StepId then(Operation operation, std::optional<Constant> operand = {});
  // Appends the operations of `next`, with the result so far as their input.
  void append(const Plan& next);
  // Makes `end` the last Step, and drops the Steps that it does not depend on.
  void endAt(StepId end);

  [[nodiscard]] StepId result() const { return steps.size() - 1; }
  // For each step, whether it depends on the values of the node's input, and not only on its shape.
  [[nodiscard]] std::vector<bool> carriesData() const;
  // The Resize, if it is the plan's only operation. Otherwise null.
  [[nodiscard]] const Resize* onlyResize() const {
    return steps.size() == 2 ? steps[1].as<Resize>() : nullptr;
  }
  // The same for a GridSample or a RoiAlign that reads the node's own inputs.
  [[nodiscard]] const op::Resample* onlyResample() const {
    const bool isAlone = std::all_of(steps.begin(), steps.end() - 1,
                                     std::mem_fn(&Step::is<op::Input, op::OtherInput>));
    return isAlone ? steps.back().as<op::Resample>() : nullptr;
  }
  template <typename... Kinds>
  [[nodiscard]] bool has() const {
    return std::ranges::any_of(steps, &Step::is<Kinds...>);
  }
};

// The inputs of `step` in a copy of its plan. `ids` maps each old StepId to the one in the copy.
std::vector<StepId> inputsAt(const Step& step, const std::vector<StepId>& ids);

// A Reshape that merges the axes of `shape` in groups of these sizes. If `merged` is empty, a
// Reshape back to `shape`.
op::Reshape mergeAxes(const Integers& shape, const std::vector<size_t>& merged = {});

// Selects these positions from the result so far, with one Slice per run of positions, and a
// Concat. Returns false, and leaves the plan unfinished, if that needs more than 1,024 Slices.
[[nodiscard]] bool addSlices(Plan& plan, size_t axis, const Integers& positions);

// [length, 1, ...], which broadcasts along `axis`.
Integers shapeAlong(size_t axis, size_t rank, int64_t length);

// The permutation that swaps `axis` with the last one.
Integers swapWithLast(size_t axis, size_t rank);
// The permutation that moves one axis, and keeps the order of the others.
Integers moveAxis(size_t from, size_t to, size_t rank);

}  // namespace resize_fix
