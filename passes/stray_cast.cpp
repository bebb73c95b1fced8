// Loading has already moved the Casts, because such a model is not a valid graph until they are
// moved.
#include "lib/support/error.h"
#include "lib/support/text.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kStrayCast{
    .rule = Rule::StrayCast,
    .code = "RF115",
    .name = "stray-cast",
    .severity = Severity::Error,
    .summary = "A Cast is in the main graph, and its input in a subgraph",
    .explanation = R"(
ONNX Runtime's float16 converter puts all of its Casts into the main graph, also those for a Resize inside an
If or a Loop. Each is moved to the subgraph that has its input.)",
    .cures = {"is not a graph input, initializer, or output of a previous node"},
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float16[1,3,4,4] x, bool flag) => (float[1,3,8,8] y)
<float[4] scales = {1, 1, 2, 2}> {
  wide = Cast<to = 1>(positive)
  y = If(flag) <
    then_branch = first () => (float[1,3,8,8] a) {
      positive = Relu(x)
      a = Resize(wide, "", scales)
    },
    else_branch = second () => (float[1,3,8,8] b) {
      same = Cast<to = 1>(x)
      b = Resize(same, "", scales)
    }>
})onnx"}};

Diagnostics checkStrayCasts(const Context& context) {
  const std::vector<std::string>& outputs = context.graph.movedCasts();
  if (outputs.empty()) return {};
  const std::string problem =
      fmt::format("the main graph has {} of values that only a subgraph has, starting with '{}'",
                  counted(outputs.size(), "Cast"), outputs.front());
  if (!context.options.rules.includes(Rule::StrayCast))
    throw Error("{} (missing input); the rule stray-cast repairs that", problem);
  Edits edits;
  for (const Scope& scope : context.graph.scopes()) {
    if (scope.graph != nullptr) edits.emplace_back(edit::KeepAsLoaded{&scope});
  }
  return context.flag(nullptr, Rule::StrayCast, "{}", problem)
      .fix({FixKind::Repair, "move each into that subgraph"}, edits);
}

}  // namespace resize_fix
