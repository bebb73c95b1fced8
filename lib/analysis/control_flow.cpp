// The part of Inference that enters and leaves If, Loop, Scan and function bodies.
#include <algorithm>

#include "lib/analysis/shape_inference.h"

namespace resize_fix {
namespace {

// Each level of loops derives its body at least twice, so deeper ones assume nothing.
constexpr int kDeepestSettledLoop = 4;

// The facts that hold for both arguments.
Facts common(const Facts& first, const Facts& second) {
  Facts facts{.type = first.type == ElementType::Unknown ? second.type : first.type};
  if (!first.shape || !second.shape || first.shape->size() != second.shape->size()) return facts;
  facts.shape = first.shape;
  for (size_t axis = 0; axis < facts.shape->size(); ++axis) {
    Term& length = (*facts.shape)[axis];
    const Term& other = (*second.shape)[axis];
    if (!length.equals(other)) length = Term{.varies = length.varies && other.varies};
  }
  return facts;
}

Facts withoutValues(const Facts* facts) {
  return facts == nullptr ? Facts() : Facts{.type = facts->type, .shape = facts->shape};
}

int64_t listed(const Node& node, const char* attribute, size_t index) {
  const Integers list = node.attribute<Integers>(attribute).value_or(Integers());
  return index < list.size() ? list[index] : 0;
}

size_t scanStates(const Node& scan) {
  const int64_t scanned = scan.attribute<int64_t>("num_scan_inputs").value_or(0);
  return scan.inputs.size() -
         static_cast<size_t>(std::clamp<int64_t>(scanned, 0, std::ssize(scan.inputs)));
}

// Removes the scanned axis, and returns its size.
Term removeAxis(Facts& facts, int64_t axis) {
  const auto index = facts.shape ? resolveAxis(axis, facts.shape->size()) : std::nullopt;
  if (!index) {
    facts.shape.reset();
    return {};
  }
  const Term length = (*facts.shape)[*index];
  facts.shape->erase(facts.shape->begin() + static_cast<ptrdiff_t>(*index));
  return length;
}

Facts stacked(Facts facts, int64_t axis, const Term& length) {
  const auto index = facts.shape ? resolveAxis(axis, facts.shape->size() + 1) : std::nullopt;
  if (!index) return {.type = facts.type};
  facts.shape->insert(facts.shape->begin() + static_cast<ptrdiff_t>(*index), length);
  return facts;
}

bool isScan(const Node& node) {
  return node.is({"Scan"}) && node.opset >= 9;
}

}  // namespace

void ShapeInference::bindBody(const Scope& body) {
  const Node& owner = *body.owner;
  const InputFacts arguments = inputFacts(owner);
  const bool loop = owner.is({"Loop"});
  for (size_t i = 0; i < body.inputs.size(); ++i) {
    const Facts* argument = factsAt(arguments, i);
    Facts facts = withoutValues(argument);
    if (body.function != nullptr) {
      if (argument != nullptr) facts = *argument;
    } else if (loop && i < 2) {
      facts = {.type = i == 0 ? ElementType::Int64 : ElementType::Bool};
    } else if (isScan(owner) && i >= scanStates(owner)) {
      removeAxis(facts, listed(owner, "scan_input_axes", i - scanStates(owner)));
    } else if (!loop && !isScan(owner)) {
      facts = {};
    }
    if (!facts.shape && body.function == nullptr) {
      const ElementType type = facts.type;
      facts = declaredFacts(*body.inputs[i]);
      if (facts.type == ElementType::Unknown) facts.type = type;
    }
    forget({body.inputs[i]});
    remember(*body.inputs[i], std::move(facts));
  }
  if (loop && body.inputs.size() > 2) settleLoop(body, 2, 1, body.inputs.size() - 2);
  if (isScan(owner)) settleLoop(body, 0, 0, std::min(scanStates(owner), body.inputs.size()));
}

// Assumes that each loop-carried value keeps its initial shape. Each dimension that the body
// changes is then made unknown, until the remaining ones hold for every iteration.
void ShapeInference::settleLoop(const Scope& body, size_t firstState, size_t firstResult,
                                size_t states) {
  std::vector<Facts> assumed;
  assumed.reserve(states);
  for (size_t i = 0; i < states; ++i) {
    assumed.push_back(facts(*body.inputs[firstState + i]));
  }
  // Dimensions that were given up are held as unknown here, and as fresh symbols in the body.
  const auto giveUp = [](Facts& state, const Facts& result) {
    if (!state.shape) return false;
    const bool sameRank = result.shape && result.shape->size() == state.shape->size();
    if (result.shape && !sameRank) {
      state.shape.reset();
      return true;
    }
    bool changed = false;
    for (size_t axis = 0; axis < state.shape->size(); ++axis) {
      Term& length = (*state.shape)[axis];
      if (length.isUnknown() || (sameRank && length.equals((*result.shape)[axis]))) continue;
      length = {};
      changed = true;
    }
    return changed;
  };

  ++loopDepth_;
  bool changed = true;
  for (int turn = 0; changed; ++turn) {
    changed = false;
    const bool patient = loopDepth_ <= kDeepestSettledLoop && turn < 4;
    for (size_t i = 0; i < states; ++i) {
      const bool returned = patient && firstResult + i < body.outputs.size();
      changed |= giveUp(assumed[i], returned ? facts(*body.outputs[firstResult + i]) : Facts());
    }
    for (size_t i = 0; changed && i < states; ++i) {
      forget({body.inputs[firstState + i]});
      remember(*body.inputs[firstState + i], assumed[i]);
    }
  }
  --loopDepth_;
}

std::vector<Facts> ShapeInference::controlFlowOutputs(const Node& node) {
  const InputFacts arguments = inputFacts(node);
  const auto resultsOf = [&](const Scope& body) {
    std::vector<Facts> results;
    results.reserve(body.outputs.size());
    for (const Value* output : body.outputs) results.push_back(facts(*output));
    return results;
  };
  std::vector<Facts> results = resultsOf(*node.bodies.back());
  if (node.callee() != nullptr) return results;

  if (node.is({"If"}) && node.bodies.size() == 2 && factsAt(arguments, 0) != nullptr) {
    std::vector<Facts> others = resultsOf(*node.bodies.front());
    if (const auto condition = arguments[0]->numbers(); condition && condition->size() == 1)
      return (node.bodies.back()->attribute == "then_branch") == (condition->front() != 0) ? results
                                                                                           : others;
    others.resize(results.size());
    std::ranges::transform(results, others, results.begin(), common);
    return results;
  }

  const bool loop = node.is({"Loop"}) && arguments.size() >= 2 && !results.empty();
  if (!loop && !isScan(node)) return {};
  if (loop) results.erase(results.begin());
  const size_t states = loop ? arguments.size() - 2 : scanStates(node);
  Facts scanned = loop ? Facts() : withoutValues(factsAt(arguments, states));
  const Term turns = loop ? Term() : removeAxis(scanned, listed(node, "scan_input_axes", 0));
  for (size_t i = 0; i < results.size(); ++i) {
    // A loop with no iterations returns its initial values.
    results[i] = i < states ? common(results[i], withoutValues(arguments[i + (loop ? 2 : 0)]))
                            : stacked(withoutValues(&results[i]),
                                      listed(node, "scan_output_axes", i - states), turns);
  }
  return results;
}

}  // namespace resize_fix
