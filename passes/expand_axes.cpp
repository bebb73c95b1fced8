//   Resize<axes = [2, 3]>(x, "", [2,2])  ->  Resize(x, "", [1,1,2,2])
#include <fmt/ranges.h>

#include <algorithm>

#include "lib/gate/parameters.h"
#include "lib/gate/search.h"

#include "lib/resize/read.h"
#include "lib/resize/transposes.h"
#include "lib/resize/write.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

// The node at full rank with constants, or with sizes that follow from the input's shape.
std::optional<Resize> atFullRank(const Resize& resize, FixProof& proof) {
  auto scales = resize.withScales();
  // Scales stay the very floats that they were.
  for (size_t axis = 0; scales && !resize.bySizes && axis < resize.rank(); ++axis)
    scales->axes[axis].scaleOrSize = resize.axes[axis].scaleOrSize;
  const auto sizes = resize.bySizes ? resize.withSizes() : std::nullopt;
  for (const auto& option :
       resize.isStatic() ? std::array{sizes, scales} : std::array{scales, sizes}) {
    proof = option ? proveUnmoved(resize, *option).value_or(FixProof::None) : FixProof::None;
    if (proof != FixProof::None) return option;
  }
  return std::nullopt;
}

// Gather(Concat(list, fillers)): the listed values in their places, and fillers in the others.
const Value* spread(Builder& builder, const Value* list, const Value* fillers,
                    const std::vector<size_t>& listed, size_t rank, size_t halves) {
  Integers indices;
  for (size_t half = 0; half < halves; ++half) {
    for (size_t axis = 0; axis < rank; ++axis) {
      const auto place = static_cast<size_t>(std::ranges::find(listed, axis) - listed.begin());
      indices.push_back(static_cast<int64_t>(place < listed.size()
                                                 ? half * listed.size() + place
                                                 : halves * listed.size() + half * rank + axis));
    }
  }
  return builder.gather(builder.concat({list, fillers}, 0), indices, 0);
}

void expand(const Site& site, const Resize& resize, const std::optional<Resize>& full) {
  Builder builder(site.graph, site.node);
  const size_t rank = resize.rank();
  const std::vector<size_t> listed = listedAxes(site.node, rank).value_or(std::vector<size_t>());
  const size_t roiSlot = slotsOf(site.node).roi;
  site.graph.removeAttribute(site.node, "axes");
  if (resize.roi != nullptr) {
    Terms bounds(2 * rank);
    Numbers whole(2 * rank, 0);
    for (size_t axis = 0; axis < rank; ++axis) {
      bounds[axis] = resize.axes[axis].roiStart;
      bounds[rank + axis] = resize.axes[axis].roiEnd;
      whole[rank + axis] = 1;
    }
    const auto known = numbersOf(bounds);
    const Value* constant =
        builder.constant(Constant::list(resize.spelling.roiType, known.value_or(whole)), "roi");
    site.graph.setInput(site.node, roiSlot,
                        known ? constant : spread(builder, resize.roi, constant, listed, rank, 2));
  } else if (isGiven(site.facts(roiSlot))) {
    site.graph.setInput(site.node, roiSlot, nullptr);
  }
  if (full) {
    site.graph.removeAttribute(site.node, kPolicyAttribute);
    writeScalesOrSizes(site, *full);
    return;
  }
  const Value* fillers =
      resize.bySizes ? builder.op("Shape", {site.node.input(0)})
                     : builder.constant(Constant::list(ElementType::Float, Numbers(rank, 1)));
  setParameter(site.graph, site.node, spread(builder, resize.parameter, fillers, listed, rank, 1),
               resize.bySizes);
}

}  // namespace

void expandAxes(const Site& site) {
  const auto resize =
      site.node.findAttribute("axes") != nullptr ? site.readRunnable() : std::nullopt;
  if (!resize || resize->rank() == 0) return;
  const Integers axes = resize->spelling.axes.value_or(Integers());
  const Node* transpose =
      resize->rank() == 4 && axes != Integers{0, 1, 2, 3} ? transposeMovedPast(site.node) : nullptr;
  Flag flag = site.flag(
      Rule::PartialAxes, "it lists axes [{}]{}", fmt::join(axes, ","),
      transpose != nullptr
          ? fmt::format(", which ONNX Runtime ignores when it moves {} past it", transpose->label())
          : "");
  const bool isFault = transpose != nullptr || resize->opset < 18;
  if (isFault) flag.as(Severity::Error);
  if (!isFault && !site.tidies()) return;

  FixProof proof = FixProof::None;
  const auto full = atFullRank(*resize, proof);
  if (full || (resize->policy == Policy::Stretch && resize->parameter != nullptr)) {
    // Sizes for a shared function would hold one call's batch and channels.
    const auto result = full && resize->bySizes && site.node.scope->root->shared &&
                                resize->policy == Policy::Stretch
                            ? std::nullopt
                            : full;
    const bool computesList = !full || (full->bySizes && !full->isStatic());
    const bool harms = (full && site.targets().judge(*full) && !site.targets().judge(*resize)) ||
                       (computesList && !site.targets().takesShapeArithmetic(*resize));
    if ((isFault || (!harms && !site.targets().refusesEveryResize())) &&
        flag.fix({FixKind::Exact, "write its lists out for every axis",
                  result ? proof : FixProof::None}))
      expand(site, *resize, result);
    return;
  }

  // A keep_aspect_ratio_policy would take in the other axes too.
  Integers positive;
  for (const size_t axis : listedAxes(site.node, resize->rank()).value_or(std::vector<size_t>()))
    positive.push_back(static_cast<int64_t>(axis));
  if (transpose != nullptr) {
    if (const auto rewrite = Search(site, *resize).find(Form::Respell); !rewrite) {
      flag.help("keep_aspect_ratio_policy needs them; pin the shape with --input-shape").leave();
    } else if (flag.fix(rewrite->fix())) {
      rewrite->apply(site.graph, site.node);
    }
  } else if (positive != axes && !axes.empty() &&
             flag.fix(FixKind::Exact,
                      "count them from the front; keep_aspect_ratio_policy needs them")) {
    site.graph.setAttribute(site.node, "axes", positive);
  }
}

}  // namespace resize_fix
