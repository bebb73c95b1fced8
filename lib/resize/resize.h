#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/graph/node.h"
#include "lib/resize/kernel.h"
#include "lib/resize/table.h"

namespace resize_fix {

struct Axis {
  Term input;

  Term scaleOrSize;
  Term roiStart = Term::of(0);
  Term roiEnd = Term::of(1);
  // False for an axis that `axes` leaves out.
  bool listed = true;
  // The size or scale is a sample value, in place of one that is known only at run time.
  bool isSample = false;
  // How the output size follows from the input dimension, if that is known but is not a fixed
  // scale.
  std::optional<Relation> relation{};
  // The table of the axis. It is used only with Quirks::isListed.
  ListedRows rows{};

  [[nodiscard]] bool hasConstantRoi() const { return roiStart.isConstant() && roiEnd.isConstant(); }
};

// Details of how a node is written. They do not change its meaning, but a backend may fail on them.
struct Spelling {
  bool modeWritten = true;
  bool coordinatesWritten = true;
  bool roundingWritten = false;
  // Scales or sizes are an initializer or Constant node.
  bool stored = true;
  bool emptyName = false;
  bool emptyRoiTensor = false;
  bool emptyScalesTensor = false;
  // The empty roi tensor is the output of an operator, such as Identity.
  bool computedEmptyRoi = false;
  // The node has a roi with values, although only tf_crop_and_resize would use them.
  bool unusedRoi = false;
  ElementType roiType = ElementType::Float;
  std::optional<Integers> axes;
};

// One view of Upsample and Resize in every opset, with an entry for every axis.
struct Resize {
  int opset = 0;
  bool isUpsample = false;
  ElementType type = ElementType::Unknown;
  // The integer type of the data, if it arrives through a DequantizeLinear.
  std::optional<ElementType> quantized;
  // A QuantizeLinear after the node has a different scale, zero point or type than a
  // DequantizeLinear before it.
  bool requantizes = false;
  // ONNX Runtime will move a Transpose past the node. This is determined only for cubic mode, where
  // it matters.
  bool betweenTransposes = false;
  // The node's data depends only on constants in the file.
  bool readsConstant = false;
  Kernel kernel;
  Policy policy = Policy::Stretch;
  bool bySizes = false;
  // Empty if the rank is unknown.
  std::vector<Axis> axes;
  Spelling spelling;
  // The tensors that hold the scales or sizes, and the roi. Each is null if a new tensor is to be
  // written.
  const Value* parameter = nullptr;
  const Value* roi = nullptr;
  // The graph node that this was read from, for backend limits that depend on neighbouring nodes.
  // It is null for a Resize that is in no graph.
  const Node* source = nullptr;

  [[nodiscard]] size_t rank() const { return axes.size(); }
  [[nodiscard]] Terms inputShape() const;
  [[nodiscard]] Terms scalesOrSizes() const;
  // The axis that each element of the node's scales or sizes refers to.
  [[nodiscard]] std::vector<size_t> listedAxes() const;
  // The result is unknown if the dimension is known only at run time.
  [[nodiscard]] Term outputLength(size_t axis) const;
  [[nodiscard]] Terms outputShape() const;

  // Whether every scale or size is valid: positive, finite, and giving a dimension within the
  // limits.
  [[nodiscard]] bool isRunnable() const;
  // Every size is known.
  [[nodiscard]] bool isStatic() const;
  // Some scale, size or roi is known only at run time.
  [[nodiscard]] bool hasRuntimeParameters() const;
  // For a crop with scales: the output size that the specification gives the axis, if runtimes
  // compute a different one.
  [[nodiscard]] std::optional<int64_t> lengthByRoi(size_t axis) const;

  // Whether the node is certain to leave the axis unchanged.
  [[nodiscard]] bool keeps(size_t axis) const;
  [[nodiscard]] std::vector<size_t> changedAxes() const;
  // Whether the dimensions of every axis that the node changes are known.
  [[nodiscard]] bool hasTables() const;
  // Nothing if the axis has a size or roi that is not known, or no elements.
  [[nodiscard]] std::optional<Span> span(size_t axis) const;
  [[nodiscard]] std::optional<Table> table(size_t axis,
                                           Arithmetic arithmetic = Arithmetic::Exact) const;
  // A scale that holds for every input size.
  [[nodiscard]] std::optional<Ratio> fixedScale(size_t axis) const;
  [[nodiscard]] bool hasWholeFactor(size_t axis) const;
  // The scale, or the value that it approaches as the dimension grows. Returns nothing if the scale
  // could be anything.
  [[nodiscard]] std::optional<double> roughScale(size_t axis) const;
  // The coordinates of the axis follow from a scale or roi that is known only at run time.
  [[nodiscard]] bool isSampledInFloats(size_t axis) const;
  // Whether the coordinates cannot be computed in integers: a scale or roi is known only at run
  // time, or the node follows a framework's float32 rounding.
  [[nodiscard]] bool hasFloatCoordinates() const;
  // The number of weights in the tables of the axes whose dimensions are known.
  [[nodiscard]] double tableEntries() const;

  // Works out the `relation` of each axis.
  void relate(const Symbols& symbols);

  // A node with the same output dimensions, given by sizes or by scales for every axis. Its tables
  // may differ from this node's, so the caller must compare them.
  [[nodiscard]] std::optional<Resize> withSizes() const;
  [[nodiscard]] std::optional<Resize> withScales() const;
  // A copy of the node with these scales or sizes, one per axis, in place of its own.
  [[nodiscard]] Resize withScalesOrSizes(const Terms& scalesOrSizes, bool sizes) const;

  // "linear, half_pixel, scales [1,1,2,2]"
  [[nodiscard]] std::string describe() const;

 private:
  [[nodiscard]] std::optional<Ratio> policyScale() const;
};

// The float32 product, as exporters and runtimes compute it: 10 x 0.7f is 7.
double scaledLength(double input, double scale);

// Whether the float32 product is an integer whenever the exact product is. It is not for 0.29f: an
// input of 100 gives 28.
bool givesWholeProducts(const Ratio& scale);

// The float32 nearest to `scale` that gives `output`, in a float32 product and in a double one.
std::optional<double> scaleThatGives(int64_t input, int64_t output, double scale);

}  // namespace resize_fix
