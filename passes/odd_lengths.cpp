//   Add(Resize(MaxPool(x), 2), x)  fits only where x's dimensions are even
//
// The fix takes the dimensions from the skip connection.
#include <cmath>

#include "lib/gate/convert.h"
#include "lib/gate/lists.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kOddLengths{
    .rule = Rule::OddLengths,
    .code = "RF314",
    .name = "odd-lengths",
    .severity = Severity::Note,
    .summary = "The output fits its skip connection only at some input sizes",
    .explanation = R"(
An odd size that is halved and then doubled no longer fits its skip connection, as in most YOLO exports. The note says
which input sizes work. The unsafe fix resizes to the skip connection's dimensions, which changes nothing where
the model ran. It is offered only where the targets can run the result. tract refuses such a model at every input
size, so there this is an error, and the fix a repair.)",
    .example = {.options = "--unsafe-fixes", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,h,w] x) => (float[1,3,?,?] sum)
<float[4] scales = {1, 1, 2, 2}> {
  small = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(x)
  y = Resize(small, "", scales)
  sum = Add(y, x)
})onnx"}};

Diagnostics checkOddLengths(const Site& site) {
  // The fix changes nothing at the dimensions that fit. For a target that refuses such a model, it
  // is the only way to run the model at all.
  const bool isRefused = site.targets().needsLengthsToFit();
  if (site.options().onlySurveys && !isRefused && !site.options().unsafeFixes) return {};
  const auto resize = site.hasOpenFault() ? std::nullopt : site.readRunnable();
  if (!resize || resize->hasTables() || resize->hasRuntimeParameters()) return {};
  auto sizes = resize->withSizes();
  if (!sizes) return {};

  const Evidence evidence = site.evidence(false);
  const Symbols& symbols = site.graph.symbols();
  WantedLengths lengths;
  std::vector<Requirement> requirements;
  Resize fitted = *sizes;
  for (const size_t axis : resize->changedAxes()) {
    const Term length = resize->outputLength(axis);
    for (const Expectation& each : evidence.neighbours(axis)) {
      const auto relation = symbols.relate(length, each.length);
      if (!relation || length.equals(each.length) || std::abs(relation->slope() - 1) > 1e-6 ||
          evidence.isEcho(each))
        continue;
      const auto requirement = Requirement::of(site.graph, *relation);
      if (!requirement || relation->isAlwaysProportional()) continue;
      requirements.push_back(*requirement);
      lengths.emplace(axis, each);
      fitted.axes[axis].scaleOrSize = each.length;
      fitted.axes[axis].relation = symbols.relate(resize->axes[axis].input, each.length);
      break;
    }
  }
  if (lengths.empty()) return {};

  constexpr int kOpset = 11;
  const Options& options = site.options();
  // Any tensor stands in for the sizes that the fix would compute.
  fitted.parameter = site.node.input(0);
  fitted.opset = std::max(resize->opset, kOpset);
  fitted.isUpsample = false;
  fitted.kernel = resize->kernel.at(2);
  const auto whole = withLengths(site, *sizes, lengths);
  Diagnostic found = site.flag(Rule::OddLengths,
                               "the model runs only if {}; otherwise this output does not fit {}{}",
                               describe(requirements), lengths.begin()->second.source,
                               isRefused ? ", so the target refuses the model" : "");
  found.finding.requirements = requirements;
  if (isRefused) found.as(Severity::Error);
  if (!whole || options.sizes == SizesOption::Never || options.opset.value_or(kOpset) < kOpset ||
      (site.targets().judge(fitted) && !Search(site, fitted).find()))
    return found;
  if (resize->opset < kOpset && (isRefused || options.unsafeFixes)) {
    // The next round finds the node again, in an opset that has sizes.
    const bool mayFix =
        (isRefused || site.context.allowsUnsafeFixes()) && options.rules.includes(Rule::OddLengths);
    return (mayFix
                ? tryOpset(site.context, kOpset, "a Resize needs sizes to fit its skip connection")
                : std::nullopt)
        .value_or(found);
  }
  return found.fix(isRefused ? FixKind::Repair : FixKind::Unsafe,
                   "take the dimensions from that tensor", *whole);
}

}  // namespace resize_fix
