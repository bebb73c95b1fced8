// Makes the operator and its attributes ones that the model's opset has, with the same table.
//
//   opset 11:  Upsample<linear>(x, s)  ->  Resize<linear, asymmetric>(x, roi, s)
#include <algorithm>

#include "lib/gate/convert_model.h"
#include "lib/gate/pins.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

struct Misfit {
  Rule rule;
  std::string problem;
  // The first opset that could say what the node means.
  int opsetNeeded = 0;
};

std::optional<Misfit> misfitOf(const Node& node, const Resize& resize) {
  const int opset = node.opset;
  const bool shrinks = std::ranges::any_of(resize.axes, [](const Axis& axis) {
    return axis.scaleOrSize.isConstant() && axis.scaleOrSize.factor < 1;
  });
  const int kernelOpset =
      resize.kernel == Kernel::legacy(resize.kernel.mode) && resize.kernel.mode != Mode::Cubic ? 10
                                                                                               : 11;
  if (opset < 7)
    return Misfit{Rule::WrongOperator, fmt::format("opset {} has no {}", opset, node.op()),
                  kernelOpset};
  if (opset < 10 && shrinks)
    return Misfit{Rule::ShrinkingUpsample,
                  fmt::format("Upsample cannot shrink, but it has scales {}",
                              describe(resize.scalesOrSizes())),
                  kernelOpset};
  if (resize.isUpsample != (opset < 10))
    return Misfit{Rule::WrongOperator, fmt::format("opset {} has no {}", opset, node.op())};
  if ((node.findAttribute("scales") != nullptr) != (opset < 9))
    return Misfit{
        Rule::WrongOperator,
        fmt::format("in opset {} the scales are an {}", opset, opset < 9 ? "attribute" : "input"),
        opset < 9 ? 9 : 0};

  for (const std::string& name : node.attributeNames()) {
    const bool since18 = name == "antialias" || name == "axes" || name == kPolicyAttribute;
    const bool since11 = name != kModeAttribute && name != "scales" && !name.starts_with("__");
    if ((since18 && opset < 18) || (since11 && opset < 11))
      return Misfit{Rule::UnavailableAttribute,
                    fmt::format("opset {} has no attribute '{}'", opset, name), since18 ? 0 : 11};
  }
  if (existsIn(resize.kernel, opset)) return std::nullopt;
  if (opset < 11)
    return Misfit{Rule::UnavailableAttribute, fmt::format("opset {} has no cubic mode", opset), 11};
  return Misfit{Rule::UnavailableAttribute,
                fmt::format("opset {} has no {}", opset, spell(resize.kernel.coordinates))};
}

}  // namespace

void normalizeOperator(const Site& site) {
  const auto resize = site.read();
  const auto misfit = resize && resize->isRunnable() ? misfitOf(site.node, *resize) : std::nullopt;
  if (!misfit) return;
  Flag flag = site.flag(misfit->rule, "{}", misfit->problem);
  if (site.context.hasOpenFault(site.node) || !site.options().rules.includes(misfit->rule) ||
      !site.context.affords(site.node, *resize)) {
    flag.leave();
    return;
  }

  const auto rewrite =
      site.node.opset >= 7 ? rewriteForOpset(site, *resize, site.node.opset) : std::nullopt;
  // A newer opset keeps the node a Resize, unless the user asked for an older one.
  const bool mayRaise = misfit->opsetNeeded > site.graph.opset() &&
                        site.options().opset.value_or(misfit->opsetNeeded) >= misfit->opsetNeeded;
  if ((!rewrite || rewrite->form() != Form::Respell) && mayRaise &&
      convertOpset(site.context, misfit->opsetNeeded, "a Resize needs a newer one", !rewrite)) {
    std::ignore =
        flag.fix(FixKind::Repair, fmt::format("write it for opset {}", misfit->opsetNeeded));
  } else if (!rewrite) {
    const std::string pin = resize->isStatic() ? "" : inputShapeOptions(site.context);
    flag.help(pin.empty() ? "nothing in this opset computes the same"
                          : "nothing in this opset computes the same for every shape; add " + pin)
        .leave();
  } else {
    Fix fix = rewrite->fix();
    fix.kind = FixKind::Repair;
    if (flag.fix(fix)) rewrite->apply(site.graph, site.node);
  }
}

}  // namespace resize_fix
