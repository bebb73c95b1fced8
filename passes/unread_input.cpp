// For the targets that fail on an input which our edits have left unread.
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kUnreadInput{
    .rule = Rule::UnreadInput,
    .code = "RF510",
    .name = "unread-input",
    .severity = Severity::Note,
    .summary = "An input that only gave a Resize its sizes was removed",
    .explanation = R"(
Once the sizes are constants, nothing reads it. OpenCV 4 and ncnn fail on such a model, so for those
targets it no longer takes that input. For all others it stays.)",
    .cures = {"inputs.size() == requiredOutputs in function 'getMemoryShapes'"},
    .example = {.options = "--target ncnn", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x, float[1,3,8,8] like) => (float[1,3,8,8] y) {
  sizes = Shape(like)
  y = Resize<mode = "linear",
             coordinate_transformation_mode = "asymmetric">(x, "", "", sizes)
})onnx"}};

namespace {

struct ReadInputs {
  Values inputs;
};

}  // namespace

Diagnostics noteReadInputs(const Context& context) {
  for (const Value* input : context.graph.main().inputs) {
    if (input->initializer == nullptr && !input->uses.empty())
      context.stateOf<ReadInputs>().inputs.push_back(input);
  }
  return {};
}

Diagnostics checkUnreadInputs(const Context& context) {
  Diagnostics all;
  if (!context.options.targets.refusesUnreadInputs() ||
      context.options.extent != Request::Extent::Everything)
    return all;
  for (const Value* input : context.stateOf<ReadInputs>().inputs) {
    if (input->uses.empty() && input->outputOf.empty())
      all += context
                 .flag(nullptr, Rule::UnreadInput,
                       "nothing reads the input '{}' any more, and a target fails on such a model",
                       input->name)
                 .fix(FixKind::Exact, "remove the input, so callers must no longer pass it",
                      edit::RemoveInput{input});
  }
  return all;
}

}  // namespace resize_fix
