//   GridSample(x, grid)  ->  the sum over each tap of Gather(x, its index) * its weight
//
// The graph computes the indices and weights from the grid. For a backend with no Gather, the
// weights of an axis become a matrix. A volume can also be sampled slice by slice.

#include "lib/forms/gather_taps.h"

namespace resize_fix {
namespace {

// Rounds a half to the even number, as GridSample does. Backends disagree about their own Round.
Number roundedToEven(const Number& x) {
  const Number half = x * 0.5;
  return (half + 0.25).floor() - (0.25 - half).floor();
}

// The weights of the four inputs around a coordinate that lies `t` past the second input.
std::array<Number, 4> cubicWeightsAt(const Number& t) {
  constexpr double kA = -0.75;
  const Number s = 1 - t;
  const auto near = [](const Number& away) {
    return (away * (kA + 2) - (kA + 3)) * away * away + 1;
  };
  const Number far = s * t * kA;
  return {far * s, near(t), near(s), far * t};
}

class GridSampler {
 public:
  GridSampler(const Resampler& node, const std::vector<Number>& inputs)
      : node_(node),
        data_(inputs[0]),
        grid_(inputs[1]),
        axes_(static_cast<int64_t>(node.rank()) - 2),
        points_(productOf(grid_, 1, node.rank() - 1)),
        list_(reshaped(grid_, {kSameDimension, orRest(points_), axes_})),
        columns_(transposed(list_, {0, 2, 1})) {}

  [[nodiscard]] Number byGather(PixelLayout layout, bool masks) const {
    Points points{{}, {}, std::nullopt, points_, masks};
    for (size_t axis = 2; axis < node_.rank(); ++axis) {
      points.axes.push_back(axisAt(axis));
      points.taps.push_back(tapsAlong(axis));
    }
    if (const Number batch = data_.length(0); batch.known() != 1)
      points.image = reshaped(positionsBelow(batch, ElementType::Int32), {kRestDimension, 1, 1});
    return asOutput(gatherTaps(data_, points, layout));
  }

  [[nodiscard]] Number byMatMul() const {
    const size_t last = node_.rank() - 1;
    const Number rows =
        reshaped(data_, {kSameDimension, productOf(data_, 1, last), data_.length(last)});
    Number sum = rows.then(op::MatMul(), {matrixOf(last)});
    for (size_t axis = last - 1; axis >= 2; --axis) sum = summedAlong(sum, axis);
    return asOutput(sum);
  }

  [[nodiscard]] Number bySlices() const {
    const Number slices =
        reshaped(data_, {kSameDimension, productOf(data_, 1, 3), data_.length(3), data_.length(4)});
    const Number plane =
        reshaped(list_, {kSameDimension, 1, orRest(points_), 3}).then(op::Slice{3, 0, 2});
    return asOutput(summedAlong(slices.then(op::Resample{node_}, {plane}), 2));
  }

 private:
  [[nodiscard]] SampledAxis axisAt(size_t axis) const {
    return {data_, axis, data_.type(), node_.mode != Mode::Nearest};
  }

  // As [N,1,P].
  [[nodiscard]] Number coordinatesAlong(size_t axis) const {
    const SampledAxis along = axisAt(axis);
    const Number grid = sliceAt(columns_, 1, axes_ + 1 - static_cast<int64_t>(axis));
    const Number half = (along.length() - (node_.alignCorners ? 1 : 0)) * 0.5;
    // Only in this order is each operation rounded as runtimes round it, which decides a tie.
    if (node_.mode == Mode::Nearest) return (grid + 1) * half - (node_.alignCorners ? 0 : 0.5);
    return grid * half + (along.first() + along.last()) * 0.5;
  }

  // For a whole number that may lie outside the axis.
  [[nodiscard]] AxisTap paddedTap(const SampledAxis& along, const Number& position,
                                  const Number& weight) const {
    if (node_.padding == Padding::Reflection)
      return along.tapAt(along.reflected(position, node_.alignCorners), weight);
    const Number inside = along.inside(position);
    return along.tapAt(inside,
                       node_.padding == Padding::Zeros ? weight * tent(position - inside) : weight);
  }

  [[nodiscard]] AxisTaps tapsAlong(size_t axis) const {
    const SampledAxis along = axisAt(axis);
    Number x = coordinatesAlong(axis);
    const bool reflects = node_.padding == Padding::Reflection;
    if (node_.mode == Mode::Nearest) return {paddedTap(along, roundedToEven(x), x.like(1))};
    if (node_.mode == Mode::Linear) {
      if (node_.padding == Padding::Zeros) return along.linearTaps(x, false);
      return along.linearTaps(reflects ? along.reflected(x, node_.alignCorners) : along.inside(x),
                              true);
    }
    // Further out nothing changes, and the fraction of an infinity would be NaN.
    if (!reflects) x = clamped(x, along.first() - 3, along.last() + 3);
    AxisTaps taps;
    for (double offset = -1; const Number& weight : cubicWeightsAt(x - x.floor()))
      taps.push_back(paddedTap(along, x.floor() + offset++, weight));
    return taps;
  }

  // The weight of each input of the axis for each point, as [N,inputs,P].
  [[nodiscard]] Number matrixOf(size_t axis) const {
    const SampledAxis along = axisAt(axis);
    const Number inputs = reshaped(along.positions(), {1, kRestDimension, 1});
    if (node_.mode == Mode::Linear) {
      const Number x = coordinatesAlong(axis);
      if (node_.padding == Padding::Zeros) return tent(x - inputs);
      const bool reflects = node_.padding == Padding::Reflection;
      return tent((reflects ? along.reflected(x, node_.alignCorners) : along.inside(x)) - inputs);
    }
    Number matrix = inputs.like(0);
    for (const AxisTap& tap : tapsAlong(axis))
      matrix = matrix + tap.weight * tent(tap.position - inputs);
    return matrix;
  }

  // Computes the weighted sum along one axis, which is the last of the data's axes that `partial`
  // still has.
  [[nodiscard]] Number summedAlong(const Number& partial, size_t axis) const {
    const Number length = data_.length(axis);
    const Number values =
        reshaped(partial, {kSameDimension, productOf(data_, 1, axis), length, orRest(points_)});
    const Number weights = reshaped(matrixOf(axis), {kSameDimension, 1, length, orRest(points_)});
    return (values * weights).then(op::ReduceSum{2});
  }

  // Reshapes a tensor that starts with the batch and the channels to the shape of the output.
  [[nodiscard]] Number asOutput(const Number& sum) const {
    std::vector<Dimension> shape{kSameDimension, kSameDimension, orRest(grid_.length(1))};
    for (size_t axis = 2; axis + 1 < node_.rank(); ++axis) shape.emplace_back(grid_.length(axis));
    return reshaped(sum, shape);
  }

  const Resampler& node_;
  Number data_;
  Number grid_;
  int64_t axes_;
  // The number of points in each image, and their coordinates as [N,P,axes] and as [N,axes,P].
  Number points_;
  Number list_;
  Number columns_;
};

Variants gridByGather(const ResamplerProblem& problem) {
  const Resampler& node = problem.node;
  const std::vector<PixelLayout> layouts = gatherLayoutsFor(problem);
  const bool picks = node.mode == Mode::Nearest;
  const bool mayMask = picks && node.padding == Padding::Zeros;
  Variants variants;
  for (const bool masks : {true, false}) {
    for (const PixelLayout layout : masks && !mayMask ? std::vector<PixelLayout>() : layouts) {
      const std::string action =
          fmt::format("replace it by {}{}, with indices that {}{}",
                      layout == PixelLayout::Elements ? "GatherElements" : "Gather",
                      picks ? "" : ", Mul and Add",
                      node.inputs[1].stored ? "are constant" : "the graph computes",
                      node.padding == Padding::Zeros && !masks
                          ? "; an infinity or a NaN on the border would spread into the padding"
                          : "");
      variants.plans.push_back(planOf(problem, action, [&](const std::vector<Number>& inputs) {
        return GridSampler(node, inputs).byGather(layout, masks);
      }));
    }
  }
  return variants;
}

// Whether an intermediate tensor is small enough. Its size is that of the output times the data's
// dimensions from axis 2 up to, but not including, `end`. A dynamic batch or number of points
// counts as 1.
bool fitsInMemory(const Resampler& node, size_t end) {
  double elements = 1;
  for (const Term& length : node.output) elements *= length.isConstant() ? length.factor : 1;
  for (size_t axis = 2; axis < end; ++axis)
    elements *= node.data[axis].isConstant() ? node.data[axis].factor : INFINITY;
  return elements <= kLargestIntermediate;
}

}  // namespace

Variants proposeForGridSample(Form form, const ResamplerProblem& problem) {
  const Resampler& node = problem.node;
  if (form == Form::Gather || form == Form::WeightedGather) return gridByGather(problem);
  const bool bySlices = form == Form::GridSlices;
  if (bySlices && node.rank() != 5) return declined("its data is no volume");
  if (!fitsInMemory(node, bySlices ? 3 : node.rank() - 1) ||
      (!bySlices && !node.data.back().isConstant()))
    return declined("its data is too large, or its size is dynamic");
  const char* action = bySlices ? "replace it by a 4-D GridSample of all slices, and a weighted sum"
                                : "replace it by MatMul, with weights that the graph computes";
  return {{planOf(problem, action, [&](const std::vector<Number>& inputs) {
    const GridSampler sampler(node, inputs);
    return bySlices ? sampler.bySlices() : sampler.byMatMul();
  })}};
}

const RuleInfo rules::kGridSlices{
    .rule = Rule::GridSlices,
    .code = "RF614",
    .name = "grid-slices",
    .severity = Severity::Note,
    .summary = "Replacement: a 5-D GridSample as a 4-D one of all its slices",
    .explanation = R"(
The depth joins the channels, one 4-D GridSample reads every slice, and the slices are then weighted
and added. Its work grows with the depth, which must be static. It is tried before Gather where the
depth is at most 8, as in a bilateral grid.)",
    .example = {.options = "--target openvino", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 20]>
example (float[1,2,4,4,4] x, float[1,1,3,3,3] grid) => (float[1,2,1,3,3] y) {
  y = GridSample(x, grid)
})onnx"}};

const FormInfo forms::kGridSlices{.rule = Rule::GridSlices};

}  // namespace resize_fix
