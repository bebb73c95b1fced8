#include "lib/gate/unsolved.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "lib/gate/pins.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

// Sizes that follow the input's dimensions, such as those of a skip connection, equal a constant
// scale at most input sizes. Returns whether such scales were offered as a fix.
bool offerConstantScales(const Site& site, const Resize& resize, Diagnostic& diagnostic) {
  if (!resize.bySizes || !std::ranges::all_of(resize.axes, &Axis::hasConstantRoi)) return false;
  Resize others = resize;
  for (Axis& axis : others.axes) {
    if (axis.relation) axis.scaleOrSize = axis.input;
  }
  auto scales = others.withScales();
  std::vector<Requirement> requirements;
  for (size_t axis = 0; scales && axis < resize.rank(); ++axis) {
    const auto& relation = resize.axes[axis].relation;
    if (!relation) continue;
    const auto requirement = Requirement::of(site.graph, *relation);
    if (!requirement) return false;
    requirements.push_back(*requirement);
    scales->axes[axis].scaleOrSize = Term::of(roundedTo(ElementType::Float, relation->slope()));
  }
  if (!scales || requirements.empty()) return false;
  setWrittenSpelling(*scales, resize.spelling.emptyRoiTensor);
  if (site.targets().judge(*scales) && !Search(site, *scales).find()) return false;
  diagnostic.finding.requirements = requirements;
  diagnostic.fix({.kind = FixKind::Unsafe,
                  .action = fmt::format("use the constant scales {}, which give the same where {}; "
                                        "at other input sizes the model may fail or be wrong",
                                        describe(scales->scalesOrSizes()), describe(requirements)),
                  .intent = Intent::Approximated},
                 {WholeNode{*scales}});
  return true;
}

// An input whose rank is unknown, for which no example can be given.
const Value* inputWithoutShape(const Graph& graph) {
  for (const Value* input : graph.main().inputs) {
    if (!graph.facts(*input).shape && !graph.facts(*input).container) return input;
  }
  return nullptr;
}

}  // namespace

std::string helpFor(const Site& site, const Resize& resize) {
  const bool isKnown = resize.isStatic() && !resize.hasRuntimeParameters();
  const Value* shapeless = isKnown ? nullptr : inputWithoutShape(site.graph);
  const bool mayPin = !isKnown && (shapeless == nullptr || !site.targets().needsStaticShapes());
  if (const std::string pin = mayPin ? pinToSolve(site) : ""; !pin.empty())
    return "the target needs a fixed input shape or value; " + pin;
  if (site.options().onlySurveys) return "";
  if (const auto names = site.targets().newestReleases(); !names.empty()) {
    const TargetSet newest(names);
    if (!newest.judge(resize) || (isKnown && Search(site, resize, resize.opset, newest).find()))
      return fmt::format(
          "no replacement suits every release; if yours is the newest, change the target to "
          "'--target {}'",
          fmt::join(names, ","));
  }
  if (shapeless != nullptr)
    return fmt::format(
        "the input '{}' has no shape; give it one with this option: --input-shape {}",
        shapeless->name, shellWord(shapeless->name + ":DIMENSIONS"));
  if (resize.hasRuntimeParameters() && resize.parameter != nullptr &&
      pinAllShapes(site.graph, site.options()).empty())
    return fmt::format(
        "the scales, sizes or roi are known only at run time ('{}', from {}); export the model "
        "with constants",
        resize.parameter->name, describeMaker(*resize.parameter));
  if (isKnown)
    return "no replacement that the target takes computes the same; '-v' says why each declines";
  return pinToMakeStatic(site).empty()
             ? "pinning the inputs does not help: the node's shapes would stay dynamic"
             : "pinning the inputs does not help: even then, no replacement that the target takes "
               "computes the same";
}

Diagnostic leaveOrApproximate(const Site& site, const Resize& resize, Diagnostic diagnostic) {
  diagnostic.help(helpFor(site, resize));
  if (site.options().onlySurveys && !site.options().unsafeFixes) return diagnostic;
  if (offerConstantScales(site, resize, diagnostic)) return diagnostic;
  // For a dynamic node the search is slow, and a static shape is the better advice.
  const bool wanted = site.options().unsafeFixes || resize.isStatic();
  const auto nearest = wanted && site.options().rules.includes(Rule::Respell)
                           ? Search(site, resize).approximate()
                           : std::nullopt;
  if (!nearest) return diagnostic;
  const std::string action = fmt::format(
      "write it as {}; the largest error is {:.3g} of the data's range{}{}",
      nearest->resize.describe(), nearest->error, resize.isStatic() ? "" : ", at the sizes tried",
      resize.kernel.mode == Mode::Nearest && nearest->resize.kernel.mode != Mode::Nearest
          ? ", but an infinity would spread to its neighbours"
          : "");
  return diagnostic.fix({.kind = FixKind::Unsafe, .action = action, .intent = Intent::Approximated},
                        {WholeNode{nearest->resize}});
}

}  // namespace resize_fix
