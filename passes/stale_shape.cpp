// Brings the shapes that the file declares in line with what the graph computes, for each Resize's
// output and all that follows from it.
#include <algorithm>

#include "lib/analysis/misfit.h"
#include "lib/analysis/what_if.h"
#include "lib/gate/lists.h"
#include "lib/graph/walk.h"
#include "lib/support/text.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kStaleShape{
    .rule = Rule::StaleShape,
    .code = "RF309",
    .name = "stale-shape",
    .severity = Severity::Warning,
    .summary = "A declared shape contradicts what the graph computes",
    .explanation = R"(
A declared shape never changes a node that runs: the `value_info` is corrected. Shapes further downstream are brought
up to date under a note.)",
    .cures = {"Inferred shape and existing shape differ in dimension"},
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] positive)
<float[4] scales = {1, 1, 2, 2}, float[1,3,6,6] y> {
  y = Resize(x, "", scales)
  positive = Relu(y)
})onnx"}};

namespace {

enum class Reach : uint8_t {
  None,
  // Follows a Resize, so a wrong fixed dimension is corrected.
  Resized,
  // Follows a Resize whose shape was other than declared, so a size may have become dynamic.
  Reshaped,
  // Follows a declared shape that is known to mislead, so only the dimensions that we can confirm
  // stay.
  Unconfirmed,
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
    openRecordsBeforeAddedShapes(nodes);
    const bool isNeeded = pinned_ || !downstream_.empty();
    for (const Node* node : nodes) {
      const Reach reach = reachOf(*node);
      for (const Value* output : node->outputs) {
        if (output != nullptr) visit(*output, reach);
      }
    }
    if (downstream_.empty()) return std::move(found_);
    Diagnostic found = context_.flag(
        nullptr, Rule::StaleShape, "{} out of date, starting with '{}'",
        counted(downstream_.size(), "declared shape") + (downstream_.size() == 1 ? " is" : " are"),
        downstream_[0].first->name);
    Edits edits;
    for (const auto& [value, shape] : downstream_)
      edits.emplace_back(edit::DeclareShape{value, shape});
    found.as(Severity::Note).fix({FixKind::Exact, "bring them up to date"}, edits).isMandatory =
        isNeeded;
    return std::move(found_ += found);
  }

 private:
  // A Resize ignores stale declared shapes upstream, such as the batch of an export that was edited
  // later, or the shapes of a Loop's first iteration. But ONNX Runtime would fold a Shape node that
  // we added to those stale values.
  void openRecordsBeforeAddedShapes(const std::vector<const Node*>& nodes) {
    Values read;
    for (const Node* node : nodes) {
      if (node->added && node->is({"Shape"})) read.push_back(node->input(0));
    }
    const auto sourcesOf = [](const Value& value) {
      const Node* node = value.inputIndex ? value.scope->owner : value.producer;
      if (node == nullptr) return Values();
      Values sources(node->inputs.begin(), node->inputs.end());
      for (const Scope* body : node->bodies)
        sources.insert(sources.end(), body->outputs.begin(), body->outputs.end());
      return sources;
    };
    for (const Value* value : walk(read, sourcesOf, SIZE_MAX)) {
      if (value->inputIndex && value->scope->isMain()) continue;
      const auto opens = [&](const onnx::ValueInfoProto* entry) {
        return entry != nullptr && open(*value, *entry);
      };
      if (opens(value->inputInfo) || std::ranges::any_of(value->valueInfos, opens))
        reach_[value] = Reach::Unconfirmed;
    }
  }

  // Removes from the declared shape each size that we cannot confirm. Returns whether it removed
  // any.
  bool open(const Value& value, const onnx::ValueInfoProto& entry) {
    auto declared = shapeIn(entry);
    const auto shape = declared ? graph_.facts(value).shape : std::nullopt;
    if (!declared || !shape || declared->size() != shape->size()) return false;
    bool opens = false;
    for (size_t axis = 0; axis < shape->size(); ++axis) {
      const auto length = (*declared)[axis].length;
      if (!length || (*shape)[axis].is(static_cast<double>(*length))) continue;
      (*declared)[axis] = {};
      opens = true;
    }
    if (opens) downstream_.emplace_back(&value, *declared);
    return opens;
  }

  // An input of a subgraph or function has the highest Reach among the inputs of its owner.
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
    // Until opset 11, inference gives an If the shape of one branch.
    if (context_.opsetAsRead < 11 && node.opset >= 11 && hasUnlikeBranches(graph_, node))
      return Reach::Unconfirmed;
    Reach reach = pinned_ ? Reach::Resized : Reach::None;
    for (const Value* input : node.inputs) reach = std::max(reach, reachOf(input));
    for (const Scope* body : node.bodies) {
      for (const Value* output : body->outputs) reach = std::max(reach, reachOf(output));
    }
    return reach;
  }

  void visit(const Value& value, Reach reach) {
    // Its unconfirmed dimensions have already been removed.
    if (reach_.contains(&value)) return;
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
      if (reach == Reach::Unconfirmed && open(value, *entry)) return;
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
                      "the output '{}' is declared as {}, but is {}", value.name,
                      describe(*declared), describe(*shape))
                .fix(FixKind::Exact, "correct its value_info", edit::DeclareShape{&value, updated});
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
  std::vector<std::pair<const Value*, DeclaredShape>> downstream_;
};

}  // namespace

Diagnostics checkDeclaredShapes(const Context& context) {
  if (context.resizeOutputs().empty() && !context.options.pins() && context.graph.editCount() == 0)
    return {};
  // A size on which onnx and the runtimes disagree cannot be declared: one of them would object.
  Assumptions disputed;
  for (const Site& site : context.sites()) {
    const auto resize = site.readRunnable();
    if (!resize || !isMisinferredByOnnx(*resize)) continue;
    Terms shape = resize->outputShape();
    for (const size_t axis : resize->changedAxes()) shape[axis] = {.varies = true};
    disputed.emplace_back(site.node.output(), Facts{resize->type, shape});
  }
  const WhatIf open(std::move(disputed));
  return ValueInfoUpdater(context).run();
}

}  // namespace resize_fix
