// Replaces the operators that compute scales or sizes, where their result is known.
//
//   static:   Concat(Slice(Shape(x)), [8,8])  ->  sizes [1,3,8,8]
//   dynamic:  Mul(Shape(x), [1,1,2,2])        ->  scales [1,1,2,2]
#include "lib/gate/gate.h"
#include "lib/gate/parameters.h"
#include "lib/resize/read.h"
#include "lib/resize/write.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

// Whether `holds` is true of the value, or of any that it is computed from. Of a long chain, it may
// be.
bool dependsOnAny(const Value& value, bool (*holds)(const Value&)) {
  Values pending{&value};
  for (int steps = 0; steps < 256 && !pending.empty(); ++steps) {
    const Value* next = pending.back();
    pending.pop_back();
    if (next != nullptr && holds(*next)) return true;
    if (next != nullptr && next->producer != nullptr)
      pending.insert(pending.end(), next->producer->inputs.begin(), next->producer->inputs.end());
  }
  return !pending.empty();
}

void foldConstant(const Site& site, size_t slot, const char* role) {
  const Value* value = site.node.input(slot);
  if (value == nullptr || value->producer == nullptr) return;
  const bool inFunction = site.node.scope->root->function != nullptr;
  const bool isNode = value->madeBy({"Constant"}) != nullptr;
  // A function has no initializers, nor has a subgraph before IR version 4.
  if (isNode && !site.graph.canHoldInitializers(*site.node.scope)) return;
  // What comes from a function's input may differ from call to call.
  if (site.node.scope->root->shared &&
      dependsOnAny(*value, [](const Value& each) { return each.producer == nullptr; }))
    return;
  const auto constant = site.graph.facts(*value).constant();
  if (!constant) return;
  if (site.graph.facts(*value).record != nullptr) {
    if (const auto resize = site.read(); resize && !site.targets().judge(*resize)) return;
  }

  const std::string values =
      constant->values.empty() ? "an empty tensor" : describe(constant->values);
  Flag flag = isNode ? site.flag(Rule::ConstantNode,
                                 "its {} input comes from {}, which a quantizer would quantize",
                                 role, value->producer->label())
                     : site.flag(Rule::ComputedParameter,
                                 "its {} input is computed by {}, but is always {}", role,
                                 value->producer->label(), values);
  Fix fix{FixKind::Exact,
          fmt::format("store {} as a constant{}", values, inFunction ? "" : " initializer")};
  if (dependsOnAny(*value, [](const Value& each) { return each.madeBy({"Shape"}) != nullptr; }))
    fix.tie = Tie::Lengths;
  if (!flag.fix(fix)) return;
  const bool empty = constant->values.empty() && constant->type == ElementType::Float;
  site.graph.setInput(site.node, slot,
                      empty ? addPlaceholder(site.graph, site.node)
                            : &site.graph.addConstant(site.node, role, *constant));
}

void foldFixedScales(const Site& site, const Resize& resize) {
  if (!resize.bySizes || resize.spelling.stored || resize.spelling.axes ||
      site.options().sizes == SizesOption::Always)
    return;
  for (size_t axis = 0; axis < resize.rank(); ++axis) {
    // A fixed size says more than the fraction that gives it.
    const auto scale = resize.fixedScale(axis);
    if (!scale || (scale->denominator > 1 && resize.span(axis))) return;
  }
  const auto scales = resize.withScales();
  const auto proof = scales && !resize.isStatic() ? proveUnmoved(resize, *scales) : std::nullopt;
  if (!proof || !site.mayTidy(resize, *scales)) return;
  if (site.flag(Rule::ComputedParameter,
                "its sizes, from {}, are always the input's lengths times {}",
                describeMaker(*resize.parameter), describe(scales->scalesOrSizes()))
          .fix({FixKind::Exact, "pass those factors as constant scales", *proof}))
    writeScalesOrSizes(site, *scales);
}

}  // namespace

void foldChains(const Site& site) {
  if (!site.tidies()) return;
  // Folding a broken value would only hide which node made it.
  if (const auto resize = site.read(); !resize || !resize->isRunnable()) return;
  const Slots slots = slotsOf(site.node);
  foldConstant(site, slots.roi, "roi");
  foldConstant(site, slots.scales, "scales");
  foldConstant(site, slots.sizes, "sizes");
  if (const auto resize = site.readRunnable()) foldFixedScales(site, *resize);
}

}  // namespace resize_fix
