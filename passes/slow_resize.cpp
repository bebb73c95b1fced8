// Finds nodes that are correct but slow: the backend's own Resize is slower than one of our
// replacements.
#include "lib/gate/faster.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kSlowResize{
    .rule = Rule::SlowResize,
    .code = "RF512",
    .name = "slow-resize",
    .severity = Severity::Note,
    .summary = "The node is correct, but other operators are much faster",
    .explanation = R"(
`--faster` replaces it where an exact plan takes under half its time on every target, and saves at least
0.1 ms. Both are estimates, from rates measured on one thread of one machine; time the result on yours.
It applies to data that the backend resizes in float32, on the targets that were timed.)",
    .example = {.options = "--target ort-cpu --faster", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,32,32] x) => (float[1,3,64,64] y)
<int64[4] sizes = {1, 3, 64, 64}> {
  y = Resize<mode = "cubic">(x, "", "", sizes)
})onnx"}};

Diagnostics checkSpeed(const Site& site) {
  // A note is not worth the time that it takes to plan a long table.
  constexpr double kMostEntries = 1 << 16;
  constexpr double kNoticeableNanoseconds = 100'000;
  const bool asked = site.options().faster;
  // For a provider with a fallback, only the fallback was timed.
  if (site.targets().costs().empty() || site.targets().hasFallback() ||
      !site.options().rules.includes(Rule::SlowResize) || (!asked && site.options().onlySurveys))
    return {};
  const auto resize = readCorrect(site);
  const auto faster = resize && (asked || resize->tableEntries() <= kMostEntries)
                          ? findFaster(site, *resize)
                          : std::nullopt;
  if (!faster || -faster->time.added < kNoticeableNanoseconds) return {};
  Diagnostic found = site.flag(Rule::SlowResize, "the Resize is correct, but {}", gainOf(*faster));
  if (tiesAgainstWish(site, *faster))
    return found.help(
        "with them, the model would accept only its declared input shape, which '--sizes=never' "
        "forbids");
  return asked ? found.fix(faster->rewrite).requested()
               : found.help("to replace the node, pass '--faster'");
}

Diagnostics checkUntimedTargets(const Context& context) {
  if (!context.options.faster || !context.options.targets.costs().empty() ||
      context.resizeOutputs().empty())
    return {};
  std::string timed;
  for (const Target& target : allTargets()) {
    const TargetSet alone({std::string(target.name)});
    if (!alone.costs().empty() && !alone.hasFallback())
      timed += fmt::format("{}{}", timed.empty() ? "" : ", ", target.name);
  }
  return context
      .flag(nullptr, Rule::SlowResize, "'--faster' does nothing unless every target was timed")
      .help("'--target' must name only backends from this list: " + timed);
}

}  // namespace resize_fix
