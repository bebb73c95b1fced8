//   Resize<axes = [2, 3]>(x, "", [2,2])  ->  Resize(x, "", [1,1,2,2])
#include <fmt/ranges.h>

#include <algorithm>

#include "lib/gate/pins.h"
#include "lib/gate/search.h"
#include "lib/resize/read.h"
#include "lib/resize/transposes.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kPartialAxes{.rule = Rule::PartialAxes,
                                   .code = "RF109",
                                   .name = "partial-axes",
                                   .severity = Severity::Note,
                                   .summary = "The node lists its axes",
                                   .explanation = R"(
Few backends read `axes`, so the scales, sizes and roi are written out for every axis. This is a fault
between two Transposes, because ONNX Runtime's optimizer moves the first past the Resize and ignores
`axes` when it does. The optimizer itself puts Transposes around a quantized Conv. A node with a `keep_aspect_ratio_policy` keeps its axes unless plain scales or
sizes give the same table. So does a static node with constant sizes, where a list for every axis would fix the
batch size: see `scales-to-sizes`.)",
                                   .cures = {"Number of elements in scales should be equal to rank "
                                             "of the data when axes is not provided."},
                                   .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[2] scales = {2, 2}> {
  y = Resize<axes = [2, 3]>(x, "", scales)
})onnx"}};

namespace {

// The node at full rank with constant lists, if those compute the same at every shape of `free`.
std::optional<Rewrite> atFullRank(const Resize& resize, const Resize& free) {
  auto scales = free.withScales();
  // Scales keep exactly the same float values.
  for (size_t axis = 0; scales && !free.bySizes && axis < free.rank(); ++axis)
    scales->axes[axis].scaleOrSize = free.axes[axis].scaleOrSize;
  const auto sizes = free.bySizes ? free.withSizes() : std::nullopt;
  for (const auto& option :
       free.isStatic() ? std::array{sizes, scales} : std::array{scales, sizes}) {
    if (!option || !numbersOf(option->scalesOrSizes()) || !respelled(free, *option)) continue;
    if (auto rewrite =
            respelled(resize, resize.withScalesOrSizes(option->scalesOrSizes(), option->bySizes)))
      return rewrite;
  }
  return std::nullopt;
}

// The node at full rank, with lists that the graph assembles at run time from the node's own lists.
WholeNode spreadOut(const Site& site, const Resize& resize, Resize free) {
  // In a function with several calls, the axes that the node does not list have other dimensions in
  // each call.
  for (Axis& axis : free.axes) {
    if (free.bySizes && !axis.listed && site.node.scope->root->shared) axis.scaleOrSize = {};
  }
  WholeNode whole = WholeNode::takenApart(resize, free, *site.node.input(0));
  whole.resize = resize.withScalesOrSizes(resize.scalesOrSizes(), resize.bySizes);
  return whole;
}

// At full rank, a keep_aspect_ratio_policy would apply to the other axes too, and constant sizes
// would make them static.
Diagnostics keepAxes(const Site& site, const Resize& resize, Diagnostic& found, bool isBroken) {
  if (isBroken) {
    const Search search(site, resize);
    const auto rewrite = search.leastTied(search.find(Form::Respell));
    if (rewrite) return found.fix(rewrite->fix(), {*rewrite});
    const std::string pin = pinToMakeStatic(site);
    return found.help("keep_aspect_ratio_policy needs them unless the shape is static" +
                      (pin.empty() ? "" : "; " + pin));
  }
  const std::vector<size_t> listed = resize.listedAxes();
  const Integers positive(listed.begin(), listed.end());
  if (positive == resize.spelling.axes || resize.spelling.axes->empty()) return {};
  return found.fix(FixKind::Exact,
                   "count them from the front, since a list for every axis would not mean the same",
                   edit::Rewire{&site.node, operandsOf(site.node), {{"axes", positive}}});
}

}  // namespace

Diagnostics checkPartialAxes(const Site& site) {
  const auto resize =
      site.node.findAttribute("axes") != nullptr ? site.readRunnable() : std::nullopt;
  if (!resize || resize->rank() == 0) return {};
  const Integers axes = resize->spelling.axes.value_or(Integers());
  const Node* transpose =
      resize->rank() == 4 && axes != Integers{0, 1, 2, 3} ? transposeMovedPast(site.node) : nullptr;
  Diagnostic found = site.flag(
      Rule::PartialAxes, "the Resize lists axes [{}]{}", fmt::join(axes, ","),
      transpose != nullptr ? fmt::format(", which ONNX Runtime ignores when it moves {}{} past it",
                                         transpose->is({"Transpose"}) ? "" : "the NHWC layout of ",
                                         transpose->label())
                           : "");
  const bool isFault = transpose != nullptr || resize->opset < 18;
  if (!isFault && (!site.tidies() || site.targets().refusesEveryResize())) return {};
  if (isFault) found.as(Severity::Error);

  constexpr const char* kAction = "write the scales, sizes and roi out for every axis";
  const Resize free = site.mayTie() ? *resize : site.atOtherShapes(*resize);
  const bool canSpread = resize->policy == Policy::Stretch && resize->parameter != nullptr;
  auto full = atFullRank(*resize, free);
  if (!full && isFault && !canSpread) full = atFullRank(*resize, *resize);
  // Sizes for a shared function would hold one call's batch and channels.
  if (full && !(canSpread && resize->bySizes && site.node.scope->root->shared)) {
    if (!isFault && site.targets().judge(*full->plan().onlyResize()) &&
        !site.targets().judge(*resize))
      return {};
    return found.fix({FixKind::Exact, kAction, full->fix().proof}, {*full});
  }
  if (!canSpread) return keepAxes(site, *resize, found, transpose != nullptr);
  const WholeNode whole = spreadOut(site, *resize, free);
  const bool computesList = !whole.sources.empty() || !whole.roiSources.empty();
  // Adding shape arithmetic to a static model does not make it simpler, and many backends do not
  // support it.
  if (!isFault && computesList &&
      ((resize->isStatic() && !free.isStatic()) || !site.targets().takesShapeArithmetic(*resize)))
    return keepAxes(site, *resize, found, false);
  return found.fix(FixKind::Exact, kAction, whole);
}

}  // namespace resize_fix
