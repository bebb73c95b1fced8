#include "lib/graph/inference.h"

namespace resize_fix {
namespace {

void addDependents(const Node& node, Values& pending) {
  pending.insert(pending.end(), node.outputs.begin(), node.outputs.end());
  for (const Scope* body : node.bodies)
    pending.insert(pending.end(), body->inputs.begin(), body->inputs.end());
}

}  // namespace

InputFacts Inference::inputFacts(const Node& node) {
  InputFacts inputs;
  inputs.reserve(node.inputs.size());
  for (const Value* input : node.inputs) {
    // A function's optional input that this call leaves out is no input.
    const Value* source = input != nullptr ? &origin(*input) : nullptr;
    const bool absent =
        source == nullptr || (source->inputIndex && source->scope->function != nullptr &&
                              source->scope->owner != nullptr);
    inputs.push_back(absent ? nullptr : &facts(*input));
  }
  return inputs;
}

void forget(Values values, Forgotten* kept) {
  while (!values.empty()) {
    const Value* value = values.back();
    values.pop_back();
    // If a value has no cached facts, no cached facts were derived from it.
    if (value == nullptr || !value->cachedFacts) continue;
    if (kept != nullptr) kept->emplace_back(value, std::move(*value->cachedFacts));
    value->cachedFacts.reset();
    for (const Use& use : value->uses) addDependents(*use.node, values);
    for (const Scope* scope : value->outputOf) {
      if (scope->owner != nullptr)
        values.insert(values.end(), scope->owner->outputs.begin(), scope->owner->outputs.end());
    }
  }
}

void forget(const Node& node) {
  Values results;
  addDependents(node, results);
  forget(std::move(results));
}

}  // namespace resize_fix
