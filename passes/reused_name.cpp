//   x [1,3,h,w]  ->  Resize by 2  ->  y [1,3,h,w]
//
// ONNX Runtime assumes that tensors whose dimensions have the same names are equally large.
#include <algorithm>
#include <cmath>

#include "lib/resize/read.h"
#include "lib/support/text.h"
#include "lib/target/traits.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kReusedName{
    .rule = Rule::ReusedName,
    .code = "RF315",
    .name = "reused-name",
    .severity = Severity::Error,
    .summary = "A dimension's name is reused for another dimension after a Resize",
    .explanation = R"(
ONNX Runtime takes tensors whose declared shapes have the same names for equally large, and gives one the
other's memory. The wrong names are removed. Where only the model's outputs have them, nothing fails, so
that is a note and they stay.)",
    .cures = {"Shape mismatch attempting to re-use buffer"},
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,h,w] x) => (float[1,3,?,?] positive)
<float[4] scales = {1, 1, 2, 2}, float[1,3,h,w] y> {
  y = Resize(x, "", scales)
  positive = Relu(y)
})onnx"}};

namespace {

class NameChecker {
 public:
  explicit NameChecker(const Graph& graph) : graph_(graph), symbols_(graph.symbols()) {
    for (const Value* input : graph.main().inputs) {
      if (input->initializer == nullptr) visit(*input, shapeIn(*input->inputInfo));
    }
    for (const Node* node : graph.nodes()) {
      if (isResize(*node)) noteResize(*node);
      const auto follows = [&](const Value* input) { return resized_.contains(input); };
      const bool isResized = isResize(*node) || std::ranges::any_of(node->inputs, follows) ||
                             (!node->bodies.empty() && !resized_.empty());
      for (const Value* output : node->outputs) {
        if (output == nullptr) continue;
        if (isResized) resized_.insert(output);
        // A shared function's value_info holds for all of its calls.
        if (!output->scope->root->shared) visit(*output, declaredShape(*output));
      }
    }
  }

  // Each value that has a wrong dimension name, with its declared shape without the wrong names.
  std::vector<std::pair<const Value*, DeclaredShape>> wrong;

 private:
  void noteResize(const Node& node) {
    const auto resize = node.isReachable() ? readResize(graph_, node) : std::nullopt;
    const Terms shape = resize ? graph_.facts(*node.output()).shape.value_or(Terms()) : Terms();
    for (size_t axis = 0; resize && axis < std::min(shape.size(), resize->rank()); ++axis) {
      if (!shape[axis].isConstant() && traits::changes(*resize, axis))
        resizedFrom_.emplace(symbols_.derivationOf(shape[axis]).root, resize->axes[axis].input);
    }
  }

  // Dimensions that differ only where a stride rounds are meant to be the same.
  [[nodiscard]] bool isOtherLength(const Term& length, const Term& named) const {
    if (const auto relation = symbols_.relate(named, length))
      return std::abs(relation->slope() - 1) > 1e-3;
    const auto [first, last] = resizedFrom_.equal_range(symbols_.derivationOf(length).root);
    return std::any_of(first, last, [&](const auto& entry) { return entry.second.equals(named); });
  }

  void visit(const Value& value, std::optional<DeclaredShape> declared) {
    const auto hasName = [](const DeclaredLength& axis) { return !axis.name.empty(); };
    if (!declared || std::ranges::none_of(*declared, hasName)) return;
    const Terms shape = graph_.facts(value).shape.value_or(Terms());
    const DeclaredShape original = *declared;
    bool isWrong = false;
    for (size_t axis = 0; axis < shape.size() && shape.size() == declared->size(); ++axis) {
      std::string& name = (*declared)[axis].name;
      if (name.empty() || shape[axis].isConstant()) continue;
      auto& [lengths, firstShape] = named_[name];
      if (lengths.empty() && value.producer != nullptr) firstShape = original;
      if (lengths.empty() || value.producer == nullptr) lengths.push_back(shape[axis]);
      // Exporters reuse the names that they generate, which does harm only if whole shapes match.
      if (firstShape && firstShape != original) continue;
      const auto differs = [&](const Term& named) { return isOtherLength(shape[axis], named); };
      const auto agrees = [&](const Term& named) { return named.equals(shape[axis]); };
      if (resized_.contains(&value) && std::ranges::any_of(lengths, differs) &&
          std::ranges::none_of(lengths, agrees)) {
        name.clear();
        isWrong = true;
      }
    }
    if (isWrong) wrong.emplace_back(&value, *declared);
  }

  const Graph& graph_;
  const Symbols& symbols_;
  // What a name stands for in the model's inputs, or else in the first shape that has it.
  struct Meaning {
    Terms lengths;
    std::optional<DeclaredShape> firstShape;
  };
  std::unordered_map<std::string, Meaning> named_;
  // For the root of a Resize's output size, the size that it was resized from.
  std::unordered_multimap<int32_t, Term> resizedFrom_;
  std::unordered_set<const Value*> resized_;
};

}  // namespace

Diagnostics checkDimensionNames(const Context& context) {
  if (context.resizeOutputs().empty()) return {};
  const auto wrong = NameChecker(context.graph).wrong;
  if (wrong.empty()) return {};
  const Value& first = *wrong.front().first;
  Diagnostic found =
      context.flag(nullptr, Rule::ReusedName,
                   "{} after a Resize {} the name of another dimension, starting with '{}' {}",
                   counted(wrong.size(), "declared shape"), wrong.size() == 1 ? "uses" : "use",
                   first.name, describe(declaredShape(first).value_or(DeclaredShape())));
  // Programs read the dimension names of a model's outputs, and the runtime does not share the
  // memory of those outputs.
  const auto isOnlyReturned = [](const auto& entry) {
    return entry.first->uses.empty() && entry.first->scope->isMain();
  };
  if (std::ranges::all_of(wrong, isOnlyReturned)) return found.as(Severity::Note);
  Edits edits;
  for (const auto& [value, shape] : wrong) edits.emplace_back(edit::DeclareShape{value, shape});
  return found.fix({FixKind::Repair, "leave those dimensions dynamic, without a name"}, edits);
}

}  // namespace resize_fix
