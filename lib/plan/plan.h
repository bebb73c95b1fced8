#pragma once

#include <algorithm>
#include <functional>
#include <variant>

#include "lib/analysis/quantization.h"
#include "lib/resampler/resampler.h"
#include "lib/resize/resize.h"

namespace resize_fix {

// The operations of a plan. Attributes and inputs are those of the ONNX operator, unless said.
// A Resize and a Constant are operations too.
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
// `merged` counts the node's own axes in each new one: {2,1,1} for [N,C,H,W] as [N*C,H,W]. It tells
// evaluate() how to follow them, and is checked there.
struct Reshape { Integers shape; std::vector<size_t> merged{}; };
// To the shape that its second input lists. `shape` is what is known of the result.
struct ReshapeTo { Terms shape; };
struct Transpose { Integers perm; };
struct DepthToSpace { int64_t blocksize; };
struct Conv { bool transposed; int64_t group; Integers strides; Integers pads; };
struct AveragePool { Integers kernel; Integers strides; };
// Along the last axis or, with the matrix on the left, along the one before it. The data is the
// step's first input either way.
struct MatMul { bool fromLeft = false; };
// With `rounds`, to the nearest integer that the type can hold. `byFloor` does that without Round.
struct Cast { ElementType to; bool rounds = false; bool byFloor = false; };
struct Quantize { Grid grid; };
struct Dequantize { Grid grid; };
// Add, Sub, Mul, Div, Min, Max, Abs, Relu, Floor, Ceil, Less or Equal.
struct Elementwise { std::string_view name; };
// Over the first axis, which it drops.
struct ReduceMean {};
// It keeps the axis, with a size of 1.
struct ReduceSum { size_t axis; };
// Where: its first input where its second is 1, and 0 where that is 0.
struct Mask {};
// A GridSample or a RoiAlign. Some backends misread the mode that is the default, if it is written.
struct Resample { ResamplerAttributes attributes; bool writesMode = true; };
// The mean of the inputs at some indices times their weights, over the mean of those weights. Both
// operands have the shape [taps, outputs]. A sum would grow with the number of taps.
struct WeightedMean { size_t axis; };
// Where: `value` at each position of the axis for which its operand, a list, is false.
struct Fill { size_t axis; double value; };
// One element of the node's own scales, sizes or roi, as a scalar. `bySlice` reads it without Gather.
struct Parameter { const Value* list; int64_t position; ElementType type; bool bySlice = false; };
// The dimension of one axis, as a scalar.
struct Length { size_t axis; ElementType type = ElementType::Int64; bool bySlice = false; };
// An int32 0 if its input is at most `most`. Otherwise the run fails: on a Range with a step of 0,
// which stops every backend but crashes some; on a Reshape that does not fit; or on a Gather out of
// bounds.
struct AssertAtMost {
  enum class By : uint8_t { ZeroStep, Reshape, Gather };
  int64_t most;
  By by = By::ZeroStep;
};
// Whole numbers from `low` to `high` as floats: a Gather from a table of those numbers. A Cast would
// do the same, but onnxconverter-common's float16 converter writes an invalid model for one.
struct Lookup { ElementType type; int64_t low; int64_t high; };
// 0, 1, ... up to below its input. Before opset 11 it is written with NonZero.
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

// The place of a step in its plan, which also names its output.
using StepId = size_t;

struct Step {
  Operation operation;
  std::vector<StepId> inputs{};
  // Of its output, for targets to judge by. A proof does not rely on them.
  ElementType type = ElementType::Unknown;
  Terms shape{};
  // What to quantize its output to, where the form knows better than the tightest fit.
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

// Another way to compute a Resize or a resampler, as plain data: the first step is the node's first
// input, and the last gives its output.
struct Plan {
  std::vector<Step> steps;
  // For the report: "replace it by one Gather an axis".
  std::string action{};
  // Set where each step is to stand between a DQ and a Q.
  std::optional<Quantization> quantization{};
  // In a function, weights are to follow the type of the data, through CastLike. The float16
  // converters change the type that a function is called with, and not its body.
  bool mayUseCastLike = false;

  Plan(ElementType type, Terms shape) : steps{{op::Input(), {}, type, std::move(shape)}} {}
  // Only the node's input.
  static Plan startOf(const Resize& node) { return {node.type, node.inputShape()}; }
  // The one step.
  static Plan of(const Resize& resize);

  StepId add(Operation operation, std::vector<StepId> inputs = {});
  // Reads the result so far, and then `operand` if there is one.
  StepId then(Operation operation, std::optional<Constant> operand = {});
  // Has `next` work on the result so far.
  void append(const Plan& next);
  // Makes this step the last, and drops those that it does not need.
  void endAt(StepId end);

  [[nodiscard]] StepId result() const { return steps.size() - 1; }
  // For each step, whether it depends on the values of the node's input, and not only on its shape.
  [[nodiscard]] std::vector<bool> carriesData() const;
  // The Resize, if that is the only step.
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

// The step's inputs, in a copy of its plan whose steps have the places `ids`.
std::vector<StepId> inputsAt(const Step& step, const std::vector<StepId>& ids);

// A Reshape of `shape` that merges these counts of its axes. With no counts, one back to `shape`.
op::Reshape mergeAxes(const Integers& shape, const std::vector<size_t>& merged = {});

// Takes these positions of the result so far, with one Slice for each run of them, and a Concat.
// False, with the plan unfinished, if that takes more than 1,024 Slices.
[[nodiscard]] bool addSlices(Plan& plan, size_t axis, const Integers& positions);

// [length, 1, ...], which broadcasts along `axis`.
Integers shapeAlong(size_t axis, size_t rank, int64_t length);

// The permutation that swaps `axis` with the last one.
Integers swapWithLast(size_t axis, size_t rank);
// The one that moves an axis to another place, and keeps the order of the others.
Integers moveAxis(size_t from, size_t to, size_t rank);

}  // namespace resize_fix
