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
  // Its size or scale stands in for one known only at run time.
  bool isSample = false;
  // From the input's dimension to its size, where that is known but is no fixed scale.
  std::optional<Relation> relation{};
  // Its table, which counts only with Quirks::isListed.
  ListedRows rows{};

  [[nodiscard]] bool hasConstantRoi() const { return roiStart.isConstant() && roiEnd.isConstant(); }
};

// What a backend may trip over, though it does not change the meaning.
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
  // It has a roi with values, which only a crop would read.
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
  // A QuantizeLinear after it has another scale, zero point or type than that DequantizeLinear.
  bool requantizes = false;
  // ONNX Runtime will move a Transpose past it. Worked out only for cubic, where that matters.
  bool betweenTransposes = false;
  // Its data follows from what the file stores.
  bool readsConstant = false;
  Kernel kernel;
  Policy policy = Policy::Stretch;
  bool bySizes = false;
  // Empty if the rank is unknown.
  std::vector<Axis> axes;
  Spelling spelling;
  // The tensors that hold the scales or sizes and the roi; null where they are to be written anew.
  const Value* parameter = nullptr;
  const Value* roi = nullptr;
  // The node that it was read from, for limits that depend on its neighbours. It is null for a node
  // that is in no graph.
  const Node* source = nullptr;

  [[nodiscard]] size_t rank() const { return axes.size(); }
  [[nodiscard]] Terms inputShape() const;
  [[nodiscard]] Terms scalesOrSizes() const;
  // The axis of each place in the node's lists.
  [[nodiscard]] std::vector<size_t> listedAxes() const;
  // Unknown where it is known only at run time.
  [[nodiscard]] Term outputLength(size_t axis) const;
  [[nodiscard]] Terms outputShape() const;

  // Every scale or size could be run: positive, finite, and giving a dimension within the limits.
  [[nodiscard]] bool isRunnable() const;
  // Every size is known.
  [[nodiscard]] bool isStatic() const;
  // Some scale, size or roi is known only at run time.
  [[nodiscard]] bool hasRuntimeParameters() const;
  // A crop by scales: the size that the specification gives the axis, where runtimes differ.
  [[nodiscard]] std::optional<int64_t> lengthByRoi(size_t axis) const;

  // The axis is certainly left as it is.
  [[nodiscard]] bool keeps(size_t axis) const;
  [[nodiscard]] std::vector<size_t> changedAxes() const;
  // The dimensions of every axis that it changes are known.
  [[nodiscard]] bool hasTables() const;
  // Nothing if the axis has a size or roi that is not known, or no elements.
  [[nodiscard]] std::optional<Span> span(size_t axis) const;
  [[nodiscard]] std::optional<Table> table(size_t axis,
                                           Arithmetic arithmetic = Arithmetic::Exact) const;
  // A scale that holds for every input size.
  [[nodiscard]] std::optional<Ratio> fixedScale(size_t axis) const;
  [[nodiscard]] bool hasWholeFactor(size_t axis) const;
  // The scale, or what it comes close to on long axes. Nothing if it could be any.
  [[nodiscard]] std::optional<double> roughScale(size_t axis) const;
  // The coordinates of the axis follow from a scale or roi that is known only at run time.
  [[nodiscard]] bool isSampledInFloats(size_t axis) const;
  // Integers cannot say where the node samples: a scale or roi is known only at run time, or the
  // node follows a framework's float32 rounding.
  [[nodiscard]] bool hasFloatCoordinates() const;
  // Weights in the tables of the axes whose dimensions are known.
  [[nodiscard]] double tableEntries() const;

  // Works out the `relation` of each axis.
  void relate(const Symbols& symbols);

  // The same dimensions, asked for the other way, at full rank. The tables may differ: compare
  // them.
  [[nodiscard]] std::optional<Resize> withSizes() const;
  [[nodiscard]] std::optional<Resize> withScales() const;
  // With this list, of an entry for every axis, in place of its own.
  [[nodiscard]] Resize withScalesOrSizes(const Terms& scalesOrSizes, bool sizes) const;

  // "linear, half_pixel, scales [1,1,2,2]"
  [[nodiscard]] std::string describe() const;

 private:
  [[nodiscard]] std::optional<Ratio> policyScale() const;
};

// The float32 product, as exporters and runtimes compute it: 10 x 0.7f is 7.
double scaledLength(double input, double scale);

// Whether that product is whole wherever the fraction's is. With 0.29f, 100 gives 28.
bool givesWholeProducts(const Ratio& scale);

// The float32 nearest to `scale` that gives `output`, in a float32 product and in a double one.
std::optional<double> scaleThatGives(int64_t input, int64_t output, double scale);

}  // namespace resize_fix
