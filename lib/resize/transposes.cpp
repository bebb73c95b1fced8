#include "lib/resize/transposes.h"

#include <onnx/onnx_pb.h>

#include <algorithm>

#include "lib/analysis/chain.h"
#include "lib/analysis/fold.h"
#include "lib/analysis/shape_rules.h"

namespace resize_fix {
namespace {

constexpr size_t kLongestSearch = 64;

bool joinsInputs(const Node& node) {
  return !broadcastInputs(node).empty() || node.is({"Concat"});
}

bool isDequantizedFrom8Bits(const Value* value) {
  const Node* source = value != nullptr ? origin(*value).producer : nullptr;
  if (source == nullptr || !source->isDequantize() || source->input(0) == nullptr) return false;
  // A tensor after the Resize may have no Facts yet. Its zero point has the same type.
  const auto is16Bits = [](const Value* each) {
    return each != nullptr && each->initializer != nullptr &&
           (each->initializer->data_type() == onnx::TensorProto::UINT16 ||
            each->initializer->data_type() == onnx::TensorProto::INT16);
  };
  return !is16Bits(source->input(0)) && !is16Bits(source->input(2));
}

// ONNX Runtime's CPU provider runs these in NHWC.
bool isQuantizedConv(const Node& node) {
  return node.is({"QLinearConv"}) || (node.is({"Conv"}) && isDequantizedFrom8Bits(node.input(0)) &&
                                      isDequantizedFrom8Bits(node.input(1)));
}

bool isQuantizedPool(const Node& node) {
  return node.is({"MaxPool", "AveragePool", "GlobalAveragePool"}) &&
         isDequantizedFrom8Bits(node.input(0));
}

bool letsTransposePass(const Node& node) {
  return keepsShape(node) || joinsInputs(node) || isQuantizedPool(node) ||
         node.is({"Resize", "Pad", "Slice", "Split", "Tile", "Squeeze", "Unsqueeze", "ArgMax",
                  "ArgMin"}) ||
         node.op().starts_with("Reduce");
}

// ONNX Runtime's CPU provider cannot constant-fold such a node, because it has no float16
// arithmetic.
bool takesFloat16Arithmetic(const Node& node) {
  const auto isArithmetic = [](const Value* value) {
    return value->cachedFacts && value->cachedFacts->type == ElementType::Float16 &&
           value->producer != nullptr && isElementwise(*value->producer) &&
           !value->producer->is({"Cast", "Identity"});
  };
  return std::ranges::any_of(chainOf({node.input(1)}), isArithmetic);
}

// Whether ONNX Runtime folds the value into a constant, as it does a table of position embeddings.
// A Transpose of such a value is folded away too.
bool isConstant(const Value& value) {
  const auto isFolded = [](const Value& each) {
    return each.cachedFacts && each.cachedFacts->staticShape() &&
           each.madeBy({"Reshape", "Slice", "Cast", "Identity", "Squeeze", "Unsqueeze"}) !=
               nullptr &&
           !takesFloat16Arithmetic(*each.producer);
  };
  return sourcesOf(value, isFolded, kLongestSearch).back()->isStored();
}

const Node* layoutChangeBefore(const Node& resize) {
  const auto operandsPassed = [](const Value& value) {
    const Node* node = origin(value).producer;
    if (node == nullptr || !letsTransposePass(*node)) return Values();
    return joinsInputs(*node) ? Values(node->inputs.begin(), node->inputs.end())
                              : Values{node->input(0)};
  };
  for (const Value* value : walk({resize.input(0)}, operandsPassed, kLongestSearch)) {
    const Node* node = origin(*value).producer;
    if (node == nullptr) continue;
    if (isQuantizedConv(*node)) return node;
    if (node->is({"Transpose"}) && node->input(0) != nullptr && !isConstant(*node->input(0)) &&
        isLayoutChange(node->attribute<Integers>("perm").value_or(Integers())))
      return node;
  }
  return nullptr;
}

bool leadsToTranspose(const Node& resize) {
  bool leads = false;
  const auto enters = [&](const Use& use) {
    leads |= use.node->is({"Transpose"}) || isQuantizedConv(*use.node);
    return letsTransposePass(*use.node);
  };
  downstreamOf({resize.output()}, enters, kLongestSearch);
  return leads;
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
