// For the targets that fail on an input which our edits have left unread.
#include "passes/passes.h"

namespace resize_fix {
namespace {

struct ReadInputs {
  Values inputs;
};

}  // namespace

void noteReadInputs(Context& context) {
  for (const Value* input : context.graph.main().inputs) {
    if (input->initializer == nullptr && !input->uses.empty())
      context.stateOf<ReadInputs>().inputs.push_back(input);
  }
}

void removeUnreadInputs(Context& context) {
  if (!context.options.targets.refusesUnreadInputs()) return;
  for (const Value* input : context.stateOf<ReadInputs>().inputs) {
    if (input->uses.empty() && input->outputOf.empty() &&
        context
            .flag(nullptr, Rule::UnreadInput,
                  "nothing reads the input '{}' any more, and a target fails on such a model",
                  input->name)
            .fix(FixKind::Exact, "remove it, so do not pass it"))
      context.graph.removeInput(*input);
  }
}

}  // namespace resize_fix
