// Replaces the operators that compute scales or sizes, where their result is known.
//
//   static:   Concat(Slice(Shape(x)), [8,8])  ->  sizes [1,3,8,8]
//   dynamic:  Mul(Shape(x), [1,1,2,2])        ->  scales [1,1,2,2]
#include <algorithm>

#include "lib/analysis/chain.h"
#include "lib/gate/lists.h"
#include "lib/graph/walk.h"
#include "lib/resize/read.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kComputedParameter{
    .rule = Rule::ComputedParameter,
    .code = "RF202",
    .name = "computed-parameter",
    .severity = Severity::Note,
    .summary = "A chain of operators computes scales or sizes that are known",
    .explanation = R"(
Exporters compute sizes with Shape, Slice and Concat even in a static model, and other tools then fold
those wrongly or quantize them. Where each size is the input's dimension times a fixed factor, the chain becomes
constant scales. Otherwise it becomes a constant, unless that would take away an input shape that the model accepts:
see `scales-to-sizes`. The rule `shape-arithmetic` is for the model's other dimensions.)",
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,h,w] x) => (float[1,3,?,?] y)
<int64[4] factors = {1, 1, 2, 2}> {
  shape = Shape(x)
  sizes = Mul(shape, factors)
  y = Resize(x, "", "", sizes)
})onnx"}};

namespace {

// What comes from a function's input may differ from call to call.
bool differsBetweenCalls(const Site& site, const Value& value) {
  if (!site.node.scope->root->shared) return false;
  const auto inputsOf = [](const Value& each) {
    return each.producer != nullptr
               ? Values(each.producer->inputs.begin(), each.producer->inputs.end())
               : Values();
  };
  const Values chain = walk({&value}, inputsOf);
  return chain.size() == kLongestWalk || std::ranges::count(chain, nullptr, &Value::producer) > 0;
}

bool staysKnown(const Site& site, const Resize& resize, const Value& list) {
  if (&list != resize.parameter && &list != resize.roi) return true;
  const Resize free = site.atOtherShapes(resize);
  return &list == resize.roi ? std::ranges::all_of(free.axes, &Axis::hasConstantRoi)
                             : std::ranges::all_of(free.axes, [](const Axis& axis) {
                                 return !axis.listed || axis.scaleOrSize.isConstant();
                               });
}

// `free` is the node generalized to all the input shapes at which it must keep working.
Diagnostics foldFixedScales(const Site& site, const Resize& resize, const Resize& free) {
  if (!resize.bySizes || resize.spelling.stored || resize.spelling.axes || free.isStatic() ||
      site.options().sizes == SizesOption::Always)
    return {};
  for (size_t axis = 0; axis < free.rank(); ++axis) {
    // A fixed size carries more information than the fractional scale that gives it.
    const auto scale = free.fixedScale(axis);
    if (!scale || (scale->denominator > 1 && free.span(axis))) return {};
  }
  const auto factors = free.withScales();
  if (!factors || !respelled(free, *factors)) return {};
  const Resize scales = resize.withScalesOrSizes(factors->scalesOrSizes(), false);
  const auto rewrite = respelled(resize, scales);
  if (!rewrite || !site.mayTidy(resize, scales)) return {};
  return site
      .flag(Rule::ComputedParameter,
            "the sizes, from {}, are always the input's dimensions times {}",
            describeMaker(*resize.parameter), describe(scales.scalesOrSizes()))
      .fix({FixKind::Exact, "pass those factors as constant scales", rewrite->fix().proof},
           {*rewrite});
}

}  // namespace

Diagnostics checkComputedParameters(const Site& site) {
  const auto isComputed = [](const Value* list) {
    return list != nullptr && list->producer != nullptr && !list->isStored();
  };
  const auto& inputs = site.node.inputs;
  if (!site.tidies() || inputs.empty() ||
      std::none_of(inputs.begin() + 1, inputs.end(), isComputed))
    return {};
  const auto resize = site.readRunnable();
  if (!resize) return {};
  // A backend without shape arithmetic folds a static chain as it loads the model, but OpenCV 4
  // crashes on one with a reduction.
  const auto reduces = [](const Value* each) {
    return each->producer != nullptr && each->producer->op().starts_with("Reduce");
  };
  const bool lacksArithmetic =
      !site.targets().takesShapeArithmetic(*resize) &&
      std::ranges::any_of(chainOf({resize->parameter, resize->roi}), reduces);
  Diagnostics all =
      site.mayTie() ? Diagnostics() : foldFixedScales(site, *resize, site.atOtherShapes(*resize));
  for (const KnownList& list : knownLists(site)) {
    // onnx infers no shape from computed scales or sizes. With a constant, it would infer a shape
    // that contradicts a later node.
    if (list.value == resize->parameter && isMisinferredByOnnx(*resize)) continue;
    if (!isComputed(list.value) || differsBetweenCalls(site, *list.value) ||
        (site.graph.facts(*list.value).record != nullptr && !site.targets().judge(*resize)) ||
        !(lacksArithmetic || site.mayTie() || staysKnown(site, *resize, *list.value)))
      continue;
    all += list.store(
        site, site.flag(Rule::ComputedParameter, "the {} input is computed by {}, but is always {}",
                        list.role, list.value->producer->label(), list.describeValues()));
    all.back().isRequested = lacksArithmetic;
  }
  if (site.mayTie()) all += foldFixedScales(site, *resize, *resize);
  return all;
}

}  // namespace resize_fix
