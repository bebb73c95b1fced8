//   AffineGrid(theta, size)  ->  xs * theta[..., 0] + ys * theta[..., 1] + theta[..., 2]
//
// Each axis needs only a list of its coordinates, and broadcasting does the rest. The same sum as
// one MatMul needs a constant as large as the grid.

#include "lib/forms/resampler_forms.h"
#include "lib/forms/tensors.h"
#include "lib/support/limits.h"

namespace resize_fix {
namespace {

class GridMaker {
 public:
  GridMaker(const Resampler& node, const std::vector<Number>& inputs)
      : node_(node),
        size_(inputs[1]),
        axes_(static_cast<int64_t>(node.rank()) - 2),
        columns_(transposed(inputs[0], {0, 2, 1})) {}

  // Each term has the rank of the output, so that no Reshape needs a computed shape.
  [[nodiscard]] Number byBroadcast() const {
    std::vector<Dimension> point(node_.rank(), 1);
    point.front() = kSameDimension;
    point.back() = axes_;
    Number grid = reshaped(sliceAt(columns_, 1, axes_), point);
    for (int64_t column = 0; column < axes_; ++column) {
      std::vector<Dimension> shape = point;
      shape[static_cast<size_t>(axes_ - column)] = kRestDimension;
      grid = reshaped(lineOf(column), shape) + grid;
    }
    return grid;
  }

  // The same for a static volume, without an Add above rank 4.
  [[nodiscard]] Number byBroadcastAtRank4() const {
    Number points = lineOf(0) + sliceAt(columns_, 1, axes_);
    for (int64_t column = 1; column < axes_; ++column) {
      points = reshaped(lineOf(column), {kSameDimension, kRestDimension, 1, axes_}) +
               reshaped(points, {kSameDimension, 1, kRestDimension, axes_});
    }
    return asOutput(points);
  }

  [[nodiscard]] Number byMatMul() const {
    // Each point as (x, y, 1) or (x, y, z, 1). The gate folds these steps into one constant.
    const auto unit = [&](int64_t column) {
      Numbers values(static_cast<size_t>(axes_ + 1));
      values[static_cast<size_t>(column)] = 1;
      return size_.calculator().tensor(Constant::list(columns_.type(), values));
    };
    Number points = unit(axes_);
    for (int64_t column = 0; column < axes_; ++column) {
      std::vector<Dimension> along(static_cast<size_t>(column + 2), 1);
      along[0] = kRestDimension;
      points = points +
               reshaped(centresAlong(static_cast<size_t>(axes_ - column)), along) * unit(column);
    }
    return asOutput(
        columns_.then(op::MatMul{true}, {reshaped(points, {1, kRestDimension, axes_ + 1})}));
  }

 private:
  // One column of theta times the coordinates along its axis, as [N,coordinates,axes].
  [[nodiscard]] Number lineOf(int64_t column) const {
    return sliceAt(columns_, 1, column) *
           reshaped(centresAlong(static_cast<size_t>(axes_ - column)), {1, kRestDimension, 1});
  }

  // The dimension of one axis of the output.
  [[nodiscard]] Number lengthOf(size_t axis) const {
    const Term& length = node_.output[axis];
    if (length.isConstant()) return size_.like(length.factor);
    return size_.then(op::Gather{0}, {size_.like(static_cast<double>(axis + 1))});
  }

  // The coordinates of the pixel centres: from -1 to 1, or half a pixel less at both ends.
  [[nodiscard]] Number centresAlong(size_t axis) const {
    const Number length = lengthOf(axis).as(columns_.type());
    const Number toEnd = (length - 1) - positionsBelow(lengthOf(axis), columns_.type());
    return node_.alignCorners ? 1 - toEnd * 2 / (length - 1).atLeast(1)
                              : 1 - (toEnd * 2 + 1) / length;
  }

  [[nodiscard]] Number asOutput(const Number& grid) const {
    std::vector<Dimension> shape{kSameDimension};
    for (size_t axis = 1; axis + 1 < node_.rank(); ++axis) shape.emplace_back(lengthOf(axis));
    shape.emplace_back(axes_);
    return reshaped(grid, shape);
  }

  const Resampler& node_;
  Number size_;
  int64_t axes_;
  // Theta as [N,axes+1,axes].
  Number columns_;
};

}  // namespace

Variants proposeForAffineGrid(Form form, const ResamplerProblem& problem) {
  const Resampler& node = problem.node;
  const Terms image(node.output.begin() + 1, node.output.end());
  const bool isSmall = Facts{node.type(), image}.elementCount().value_or(INT64_MAX) <=
                       limits::kStoredCoordinates / 2;
  if (form == Form::Fold && !node.inputs[0].stored) return declined("its theta is no constant");
  if (form != Form::Broadcast && !isSmall) return declined("its size is dynamic or too large");
  const char* action = form == Form::Fold ? "replace it by its output, since theta is a constant"
                       : form == Form::MatMul ? "replace it by one MatMul with a constant grid"
                                              : "replace it by one Mul and one Add per axis";
  return {{planOf(problem, action, [&](const std::vector<Number>& inputs) {
    const GridMaker maker(node, inputs);
    if (form == Form::MatMul) return maker.byMatMul();
    return node.rank() == 5 && integersOf(image) ? maker.byBroadcastAtRank4() : maker.byBroadcast();
  })}};
}

const RuleInfo rules::kBroadcast{
    .rule = Rule::Broadcast,
    .code = "RF615",
    .name = "broadcast",
    .severity = Severity::Note,
    .summary = "Replacement: an AffineGrid as one Mul and one Add per axis",
    .explanation = R"(
Each column of theta is multiplied by the coordinates along one axis, and broadcasting adds the results
up to the grid. Its constants are as long as the axes, and the size may be dynamic.)",
    .example = {.options = "--target no-resample --select broadcast", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 20]>
example (float[1,2,3] theta) => (float[1,2,2,2] grid)
<int64[4] size = {1, 1, 2, 2}> {
  grid = AffineGrid(theta, size)
})onnx"}};

const FormInfo forms::kBroadcast{.rule = Rule::Broadcast};

}  // namespace resize_fix
