// The specification multiplies a crop's size by the extent of its roi, and runtimes do not.
#include <algorithm>

#include "lib/analysis/what_if.h"
#include "lib/gate/lists.h"
#include "lib/graph/walk.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kCropLength{
    .rule = Rule::CropLength,
    .code = "RF312",
    .name = "crop-length",
    .severity = Severity::Warning,
    .summary = "A crop by scales was meant to have the specification's output size",
    .explanation = R"(
The specification multiplies the output size of `tf_crop_and_resize` by the extent of the roi, and the
runtimes do not. Here a declared or neighbouring shape follows the specification. The unsafe fix writes
that dimension as `sizes`; without it, neither dimension is written into the model.)",
    .changesOutput = true,
    .example = {.options = "--unsafe-fixes", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,4,4] y)
<float[8] roi = {0, 0, 0, 0, 1, 1, 0.5, 0.5}, float[4] scales = {1, 1, 2, 2}> {
  y = Resize<coordinate_transformation_mode = "tf_crop_and_resize",
             mode = "linear">(x, roi, scales)
})onnx"}};

namespace {

// The shapes of these values, if the node's output had this shape.
std::vector<Terms> shapesWith(const Site& site, const Terms& shape, const Values& values) {
  const WhatIf assumed({{site.node.output(), {site.facts(0)->type, shape}}});
  std::vector<Terms> shapes;
  for (const Value* value : values)
    shapes.push_back(site.graph.facts(*value).shape.value_or(Terms()));
  return shapes;
}

// Finds the first downstream value whose shape differs between the two candidate output shapes, and
// returns it if it supports `meant`: its declared shape, or a tensor that it is combined with, fits
// only that candidate.
const Value* witnessFor(const Site& site, const Terms& meant, const Terms& otherwise) {
  constexpr size_t kMostValues = 256;
  const Values values =
      downstreamOf({site.node.output()}, [](const Use& /*use*/) { return true; }, kMostValues);
  const std::vector<Terms> others = shapesWith(site, otherwise, values);
  for (size_t i = 0; const Terms& shape : shapesWith(site, meant, values)) {
    const Value* value = values[i];
    const Terms& other = others[i++];
    const DeclaredShape declared = declaredShape(*value).value_or(DeclaredShape());
    for (size_t axis = 0; axis < std::max(shape.size(), other.size()); ++axis) {
      const auto fits = [&](const Terms& lengths) {
        const int64_t wanted = axis < declared.size() ? declared[axis].length.value_or(0) : 0;
        return axis < lengths.size() && lengths[axis].isConstant() &&
               (wanted <= 0 || wanted == lengths[axis].integer());
      };
      // The branches of an If may have different shapes, so equal shapes there are no evidence.
      const bool isChance =
          value->madeBy({"If"}) != nullptr && (axis >= declared.size() || !declared[axis].length);
      if (fits(shape) != fits(other)) return fits(shape) && !isChance ? value : nullptr;
    }
  }
  return nullptr;
}

}  // namespace

Diagnostics checkCropLength(const Site& site) {
  const auto resize = site.readSound();
  if (!resize || !resize->isRunnable() || resize->kernel.coordinates != Coordinates::Crop)
    return {};
  WantedLengths lengths;
  Terms specified = resize->outputShape();
  for (size_t axis = 0; axis < resize->rank(); ++axis) {
    const int64_t length = resize->lengthByRoi(axis).value_or(0);
    if (length > 0)
      lengths.emplace(axis, Expectation{specified[axis] = Term::ofLength(length), ""});
  }
  const Value* witness =
      lengths.empty() ? nullptr : witnessFor(site, specified, resize->outputShape());
  if (witness == nullptr) return {};
  Diagnostic found = site.flag(Rule::CropLength,
                               "runtimes give this crop the shape {}, but '{}' fits the "
                               "specification's {}, input size x roi x scale",
                               describe(resize->outputShape()), witness->name, describe(specified));
  found.disputesShape = true;
  return offerLengths(found, site, *resize, lengths,
                      {FixKind::Unsafe, "resize to the specification's dimensions"});
}

}  // namespace resize_fix
