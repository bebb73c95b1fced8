#include "lib/resize/transposes.h"

#include <algorithm>

#include "lib/analysis/fold.h"
#include "lib/analysis/shape_rules.h"
#include "lib/analysis/upstream.h"

namespace resize_fix {
namespace {

constexpr int kLongestSearch = 64;

bool joinsInputs(const Node& node) {
  return !broadcastInputs(node).empty() || node.is({"Concat"});
}

bool letsTransposePass(const Node& node) {
  return keepsShape(node) || joinsInputs(node) ||
         node.is({"Resize", "Pad", "Slice", "Split", "Tile", "Squeeze", "Unsqueeze", "ArgMax",
                  "ArgMin"}) ||
         node.op().starts_with("Reduce");
}

// ONNX Runtime's CPU provider has no float16 arithmetic to fold it with.
bool takesFloat16Arithmetic(const Node& node) {
  const auto isArithmetic = [](const Value* value) {
    return value->cachedFacts && value->cachedFacts->type == ElementType::Float16 &&
           value->producer != nullptr && isElementwise(*value->producer) &&
           !value->producer->is({"Cast", "Identity"});
  };
  return std::ranges::any_of(upstreamOf({node.input(1)}, isComputedFromValues), isArithmetic);
}

// Such as a table of position embeddings: ONNX Runtime folds its Transpose away.
bool isConstant(const Value* value) {
  for (int steps = 0; steps < kLongestSearch && value != nullptr; ++steps) {
    value = &origin(*value);
    if (value->isStored()) return !value->overridable;
    const bool isStatic = value->cachedFacts && value->cachedFacts->staticShape();
    if (!isStatic ||
        value->madeBy({"Reshape", "Slice", "Cast", "Identity", "Squeeze", "Unsqueeze"}) ==
            nullptr ||
        takesFloat16Arithmetic(*value->producer))
      return false;
    value = value->producer->input(0);
  }
  return false;
}

const Node* layoutChangeBefore(const Node& resize) {
  Values pending{resize.input(0)};
  for (int steps = 0; steps < kLongestSearch && !pending.empty(); ++steps) {
    const Node* node = pending.back() != nullptr ? origin(*pending.back()).producer : nullptr;
    pending.pop_back();
    if (node == nullptr) continue;
    if (node->is({"Transpose"}) &&
        isLayoutChange(node->attribute<Integers>("perm").value_or(Integers()))) {
      if (!isConstant(node->input(0))) return node;
      continue;
    }
    if (joinsInputs(*node)) {
      pending.insert(pending.end(), node->inputs.begin(), node->inputs.end());
    } else if (letsTransposePass(*node)) {
      pending.push_back(node->input(0));
    }
  }
  return nullptr;
}

bool leadsToTranspose(const Node& resize) {
  Values pending{resize.output()};
  for (int steps = 0; steps < kLongestSearch && !pending.empty(); ++steps) {
    const Value* value = pending.back();
    pending.pop_back();
    for (const Use& use : value != nullptr ? readersOf(*value).uses : std::vector<Use>()) {
      if (use.node->is({"Transpose"})) return true;
      if (letsTransposePass(*use.node))
        pending.insert(pending.end(), use.node->outputs.begin(), use.node->outputs.end());
    }
  }
  return false;
}

}  // namespace

bool isLayoutChange(const Integers& order) {
  return order == Integers{0, 3, 1, 2} || order == Integers{0, 2, 3, 1};
}

const Node* transposeMovedPast(const Node& resize) {
  const Node* transpose = layoutChangeBefore(resize);
  return transpose != nullptr && leadsToTranspose(resize) ? transpose : nullptr;
}

}  // namespace resize_fix
