// The check in target_refuses.cpp raises this rule for a GPU or NPU. The check in this file is for
// a provider that runs on the CPU itself, and so loses little by leaving a node to another
// provider.
#include "lib/gate/faster.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kTargetFallsBack{
    .rule = Rule::TargetFallsBack,
    .code = "RF502",
    .name = "target-falls-back",
    .severity = Severity::Warning,
    .summary = "The target leaves the node to the CPU",
    .explanation = R"(
The result is correct, but the graph is cut in two and its tensors cross to the CPU and back. The node is
rewritten as for `target-refuses` wherever all that replaces it stays on the device; otherwise it stays, and
so does the fault. XNNPACK is itself the CPU, so there the node stays with a note, unless equivalent attributes
keep it on XNNPACK or other operators take under half its time.)",
    .cures = {"This session contains graph nodes that are assigned to the default CPU EP",
              "Some nodes were not assigned to the preferred execution providers",
              "OpType:Resize with domain:com.ms.internal.nhwc was inserted ... but was not "
              "selected by that EP",
              "OpType:Upsample with domain:com.ms.internal.nhwc was inserted ... but was not "
              "selected by that EP"},
    .example = {.options = "--target qnn-htp@2.7", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,4,4,3] x) => (float[1,8,8,3] y)
<int64[4] sizes = {1, 8, 8, 3}> {
  y = Resize<mode = "linear">(x, "", "", sizes)
})onnx"}};

Diagnostics checkFallback(const Site& site) {
  const auto resize = site.targets().hasFallback() ? readCorrect(site) : std::nullopt;
  const auto verdict = resize ? site.targets().judgeFallback(*resize) : std::nullopt;
  if (!verdict) return {};
  const TargetSet strict = site.targets().withoutFallback();
  std::optional<Rewrite> rewrite;
  std::string problem = verdict->reason;
  if (const Search search(site, *resize, resize->opset, strict);
      site.options().rules.includes(Rule::Respell))
    rewrite = search.leastTied(search.findAmong({Form::Respell}));
  if (rewrite && rewrite->fix().kind != FixKind::Exact) rewrite.reset();
  if (const auto faster = rewrite ? std::nullopt : findFaster(site, *resize);
      faster && !tiesAgainstWish(site, *faster)) {
    rewrite = faster->rewrite;
    problem += "; " + gainOf(*faster);
  }
  Diagnostic found = site.flag(Rule::TargetFallsBack, "{}", problem);
  if (rewrite) return found.fix(*rewrite);
  return found.as(Severity::Note)
      .help("the node is correct there, and nothing that could replace it is much faster");
}

}  // namespace resize_fix
