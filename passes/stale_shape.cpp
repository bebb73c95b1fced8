// Brings the shapes that the file declares in line with what the graph computes, for each Resize's
// output and all that follows from it.
#include <algorithm>
#include <unordered_set>

#include "lib/analysis/misfit.h"
#include "lib/resize/read.h"
#include "lib/support/text.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kStaleShape{
    .rule = Rule::StaleShape,
    .code = "RF309",
    .name = "stale-shape",
    .severity = Severity::Warning,
    .summary = "A recorded shape contradicts what the graph computes",
    .explanation = R"(
A record never changes a node that runs: the record is corrected. Shapes further downstream are brought
up to date under a note.)",
    .cures = {"Inferred shape and existing shape differ in dimension"}};

namespace {

enum class Reach : uint8_t {
  None,
  // Follows a Resize, so a wrong fixed length is corrected.
  Resized,
  // Follows a Resize whose shape was other than recorded, so a length may have become dynamic.
  Reshaped,
  // Follows an If whose branches differ in shape, in a model that we took past opset 10. Until then
  // inference gave such an If the shape of one branch, and runtimes could not see that it is wrong.
  Branched,
};

class ValueInfoUpdater {
 public:
  explicit ValueInfoUpdater(const Context& context)
      : context_(context), graph_(context.graph), pinned_(context.options.pins()) {
    for (const Value* input : graph_.main().inputs) {
      const auto declared =
          input->initializer == nullptr ? shapeIn(*input->inputInfo) : std::nullopt;
      const auto shape = declared ? graph_.facts(*input).shape : std::nullopt;
      for (size_t axis = 0; declared && shape && axis < shape->size(); ++axis)
        names_.emplace((*shape)[axis].symbol, (*declared)[axis].name);
    }
  }

  Diagnostics run() && {
    const auto nodes = graph_.nodes();
    for (const Node* node : nodes) {
      const auto isResized = [&](const Value* output) {
        return context_.resizeOutputs().contains(output);
      };
      if (std::ranges::any_of(node->outputs, isResized) && !isResize(*node))
        openCarriedShapes(*node->scope);
    }
    for (const Node* node : nodes) {
      const Reach reach = reachOf(*node);
      for (const Value* output : node->outputs) {
        if (output != nullptr) visit(*output, reach);
      }
    }
    if (downstream_.empty()) return std::move(found_);
    Diagnostic found = context_.flag(
        nullptr, Rule::StaleShape, "{} out of date, starting with '{}'",
        counted(downstream_.size(), "recorded shape") + (downstream_.size() == 1 ? " is" : " are"),
        downstream_[0].first->name);
    Edits edits;
    for (const auto& [value, shape] : downstream_)
      edits.emplace_back(edit::DeclareShape{value, shape});
    found.as(Severity::Note).fix({FixKind::Exact, "bring them up to date"}, edits).isMandatory =
        pinned_;
    return std::move(found_ += found);
  }

 private:
  // A Loop's body may declare the shapes of its first pass. A Resize ignores that, but ONNX Runtime
  // would fold the Shape in what has replaced it.
  void openCarriedShapes(const Scope& innermost) {
    for (const Scope* scope = &innermost; scope->owner != nullptr; scope = scope->owner->scope) {
      for (const Value* input :
           scope->owner->is({"Loop"}) ? scope->inputs : std::vector<Value*>()) {
        if (reach_.contains(input) || input->inputInfo == nullptr ||
            !open(*input, *input->inputInfo))
          continue;
        reach_[input] = Reach::Reshaped;
        openedBodies_.insert(scope);
      }
    }
  }

  // Takes out of the declaration each length that we cannot confirm. Returns whether there is one.
  bool open(const Value& value, const onnx::ValueInfoProto& entry) {
    auto declared = shapeIn(entry);
    const auto shape = declared ? graph_.facts(value).shape : std::nullopt;
    if (!declared || !shape || declared->size() != shape->size()) return false;
    bool opens = false;
    for (size_t axis = 0; axis < shape->size(); ++axis) {
      if ((*shape)[axis].isConstant() || !(*declared)[axis].length) continue;
      (*declared)[axis] = {};
      opens = true;
    }
    if (opens) downstream_.emplace_back(&value, *declared);
    return opens;
  }

  [[nodiscard]] bool isInOpenedBody(const Value& value) const {
    for (const Scope* scope = value.scope; scope->owner != nullptr; scope = scope->owner->scope) {
      if (openedBodies_.contains(scope)) return true;
    }
    return false;
  }

  // An input of a subgraph or function is reached as far as any input of its owner.
  Reach reachOf(const Value* value) {
    if (value == nullptr) return Reach::None;
    if (const auto found = reach_.find(value); found != reach_.end()) return found->second;
    const Node* owner = value->inputIndex ? value->scope->owner : nullptr;
    Reach reach = Reach::None;
    for (size_t i = 0; owner != nullptr && i < owner->inputs.size(); ++i)
      reach = std::max(reach, reachOf(owner->inputs[i]));
    if (owner != nullptr) reach_[value] = reach;
    return reach;
  }

  Reach reachOf(const Node& node) {
    if (context_.opsetAsRead < 11 && node.opset >= 11 && hasUnlikeBranches(graph_, node))
      return Reach::Branched;
    Reach reach = pinned_ ? Reach::Resized : Reach::None;
    for (const Value* input : node.inputs) reach = std::max(reach, reachOf(input));
    for (const Scope* body : node.bodies) {
      for (const Value* output : body->outputs) reach = std::max(reach, reachOf(output));
    }
    return reach;
  }

  void visit(const Value& value, Reach reach) {
    const bool isResized = context_.resizeOutputs().contains(&value);
    const bool explained =
        reach >= Reach::Reshaped ||
        std::ranges::any_of(context_.editsOf(&value), [](const LoggedEdit* edit) {
          return edit->fix.kind != FixKind::Exact && infoOf(edit->rule).changesOutput;
        });
    if (isResized) reach = std::max(reach, explained ? Reach::Reshaped : Reach::Resized);
    if (reach == Reach::None) return;
    reach_[&value] = reach;
    // A shared function's value_info holds for all of its calls.
    if (value.valueInfos.empty() || value.scope->root->shared) return;

    for (const onnx::ValueInfoProto* entry : value.valueInfos) {
      if ((reach == Reach::Branched || isInOpenedBody(value)) && open(value, *entry)) return;
      const auto declared = shapeIn(*entry);
      const auto shape = declared ? graph_.facts(value).shape : std::nullopt;
      if (!declared || !shape) continue;
      const DeclaredShape updated =
          update(*declared, *shape, reach >= Reach::Reshaped || isResized);
      if (updated == *declared) continue;
      if (isResized) reach_[&value] = std::max(reach, Reach::Reshaped);
      if (!isResized || explained || pinned_ || !contradicts(*declared, *shape)) {
        downstream_.emplace_back(&value, updated);
      } else {
        found_ +=
            context_
                .flag(value.producer, Rule::StaleShape,
                      "its output '{}' is recorded as {}, but is {}", value.name,
                      describe(*declared), describe(*shape))
                .fix(FixKind::Exact, "correct the record", edit::DeclareShape{&value, updated});
      }
      return;
    }
  }

  [[nodiscard]] DeclaredShape update(DeclaredShape declared, const Terms& shape,
                                     bool mayBeDynamic) const {
    const bool sameRank = declared.size() == shape.size();
    if (!sameRank) declared.assign(shape.size(), {});
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const Term& length = shape[axis];
      DeclaredLength& entry = declared[axis];
      if (length.isConstant()) {
        if (entry.length.value_or(-1) >= 0 || pinned_ || !sameRank) entry = {length.integer(), ""};
      } else if (mayBeDynamic && entry.length.value_or(-1) >= 0 &&
                 (length.varies || entry.length == 0)) {
        const auto name = names_.find(length.symbol);
        entry = {std::nullopt, name != names_.end() && length.factor == 1 ? name->second : ""};
      }
    }
    return declared;
  }

  const Context& context_;
  const Graph& graph_;
  bool pinned_;
  Diagnostics found_;
  // The names of the inputs' dynamic dimensions, by symbol.
  std::unordered_map<int32_t, std::string> names_;
  std::unordered_map<const Value*, Reach> reach_;
  std::unordered_set<const Scope*> openedBodies_;
  std::vector<std::pair<const Value*, DeclaredShape>> downstream_;
};

}  // namespace

Diagnostics checkDeclaredShapes(const Context& context) {
  if (context.resizeOutputs().empty() && !context.options.pins()) return {};
  return ValueInfoUpdater(context).run();
}

}  // namespace resize_fix
