#include "lib/gate/editor.h"

#include <algorithm>
#include <set>
#include <utility>

#include "lib/gate/harm.h"
#include "lib/plan/emit.h"

namespace resize_fix {
namespace {

struct EditWriter {
  Graph& graph;
  // The node that the finding is about.
  const Node* node;

  void operator()(const Rewrite& rewrite) const {
    graph.setOpset(*node, rewrite.opset());
    emit(rewrite.plan(), graph, *node);
  }
  void operator()(const edit::Replace& edit) const {
    graph.setOpset(*node, edit.rewrite.opset());
    emit(edit.rewrite.plan(), graph, *node, Operand::Writer(graph, *node).write(edit.inputs));
  }
  void operator()(const WholeNode& whole) const { writeWholeNode(graph, *node, whole); }
  void operator()(const edit::Rewire& edit) const {
    graph.setInputs(*edit.node, Operand::Writer(graph, *edit.node).write(edit.inputs));
    for (const auto& [name, value] : edit.attributes) graph.setAttribute(*edit.node, name, value);
    for (const std::string& name : edit.removedAttributes) graph.removeAttribute(*edit.node, name);
  }
  void operator()(const edit::Substitute& edit) const {
    const Node& producer = *edit.value->producer;
    // The producer may be of another domain, which has versions of its own.
    graph.setOpset(producer, producer.isStandard() ? producer.opset : graph.opset());
    const Value* value = Operand::Writer(graph, producer).write(edit.operand);
    if (edit.value->outputOf.empty() && edit.operand.value() != nullptr) {
      graph.redirect(*edit.value, *value);
    } else {
      graph.replace(producer, {value});
    }
  }
  void operator()(const edit::Redirect& edit) const {
    graph.redirect(*edit.value, *Operand::Writer(graph, *edit.value->producer).write(edit.operand));
  }
  void operator()(const edit::DeclareShape& edit) const {
    if (edit.value->inputInfo != nullptr) {
      graph.pinInput(*edit.value, edit.shape);
    } else {
      graph.setDeclaredShape(*edit.value, edit.shape);
    }
  }
  void operator()(const edit::DeclareType& edit) const {
    graph.setDeclaredType(*edit.value, edit.type);
  }
  void operator()(const edit::SetDefault& edit) const {
    graph.setDefault(*edit.input, edit.constant);
  }
  void operator()(const edit::RemoveInput& edit) const {
    if (edit.input->initializer != nullptr) {
      graph.freeze(*edit.input);
    } else {
      graph.removeInput(*edit.input);
    }
  }
  void operator()(const edit::KeepAsLoaded& edit) const { graph.keepAsLoaded(*edit.scope); }
  void operator()(const edit::Rename& edit) const { graph.rename(*edit.node); }
  void operator()(const edit::SetDocString& edit) const {
    graph.setDocString(*edit.node, edit.text);
  }
  void operator()(const edit::SetMetadata& edit) const { graph.setMetadata(edit.key, edit.text); }
  void operator()(const edit::Convert& edit) const { edit.conversion->apply(graph); }
  void operator()(const edit::Relabel& edit) const { graph.setOpset(*node, edit.opset); }
};

void collectFixes(Diagnostic& diagnostic, std::vector<Diagnostic*>& all) {
  for (Diagnostic& companion : diagnostic.companions) collectFixes(companion, all);
  // An opset conversion goes first, so that the edits of its nodes are written in the new opset.
  const bool converts =
      !diagnostic.edits.empty() && std::holds_alternative<edit::Convert>(diagnostic.edits[0]);
  all.insert(converts ? all.begin() : all.end(), &diagnostic);
}

LoggedEdit withoutTensors(LoggedEdit entry) {
  for (std::optional<Resize>* node : {&entry.before, &entry.meant, &entry.written}) {
    if (*node) (*node)->parameter = (*node)->roi = nullptr;
  }
  return entry;
}

}  // namespace

bool Editor::isAllowed(const Diagnostic& diagnostic) const {
  const Finding& finding = diagnostic.finding;
  return finding.fix && (diagnostic.isMandatory || context_.options.rules.includes(finding.rule)) &&
         (finding.fix->kind != FixKind::Unsafe || context_.allowsUnsafe_) &&
         std::ranges::all_of(diagnostic.companions,
                             [&](const Diagnostic& each) { return isAllowed(each); });
}

bool Editor::apply(Diagnostic& diagnostic) {
  if (!isAllowed(diagnostic)) return false;
  std::vector<Diagnostic*> fixes;
  collectFixes(diagnostic, fixes);
  std::vector<WrittenFix> changes;
  changes.reserve(fixes.size());
  for (Diagnostic* each : fixes) changes.emplace_back(context_, *each);

  std::optional<Harm> harm;
  graph_.attempt([&] {
    for (const Diagnostic* each : fixes) {
      if (each->disputesShape) graph_.setDisputed(*each->node, false);
      for (const Edit& edit : each->edits) std::visit(EditWriter{graph_, each->node}, edit);
    }
    harm = findHarm(context_, changes);
    return !harm;
  });
  if (harm) {
    // The facts that the checks inferred describe the edited graph, which has been rolled back.
    context_.otherShapes_.forget();
    if (harm->kind == Harm::Kind::Misfit) refused_.push_back(diagnostic);
    context_.needsNewerIf_ |= harm->kind == Harm::Kind::Branches &&
                              (diagnostic.finding.isFault() || diagnostic.isRequested);
    diagnostic.help("the fix is not applied, since " + harm->reason).finding.fix.reset();
    return false;
  }

  for (WrittenFix& change : changes) {
    change.diagnostic.finding.fix = change.entry.fix;
    change.diagnostic.finding.applied = true;
    changedShapes_ |= change.entry.fix.kind != FixKind::Exact || change.entry.fix.tie != Tie::None;
    record(change.diagnostic.lasting());
    if (trace_ && !change.diagnostic.edits.empty() && !change.diagnostic.isSilent)
      trace_(infoOf(change.entry.rule).name, change.diagnostic.node);
    if (change.output == nullptr) continue;
    context_.editsByOutput_[change.output].push_back(context_.edits_.size());
    context_.edits_.push_back(withoutTensors(std::move(change.entry)));
  }
  return true;
}

void Editor::record(const Diagnostic& diagnostic) {
  const Finding& finding = diagnostic.finding;
  const Node* node = diagnostic.node;
  if (diagnostic.disputesShape && !finding.applied) graph_.setDisputed(*node, true);
  // A node that cannot be converted is still valid in its own opset, and still gets its other
  // fixes.
  if (finding.isFault() && !diagnostic.lasts && finding.rule != Rule::OpsetConversion)
    context_.faults_.emplace(node, finding.rule);
  if (diagnostic.isSilent || !context_.options.rules.includes(finding.rule)) return;
  (diagnostic.lasts ? lasting_ : left_)
      .push_back({node != nullptr ? node->serial : 0,
                  node != nullptr && node->scope->root->function != nullptr, finding});
}

bool Editor::take(Diagnostics diagnostics) {
  const size_t editsBefore = graph_.editCount();
  for (Diagnostic& diagnostic : diagnostics) {
    if (apply(diagnostic)) continue;
    // If a conversion was needed only for its companions, record their faults instead of it.
    bool hasFaults = false;
    for (Diagnostic& each : diagnostic.companions) {
      if (!each.finding.isFault()) continue;
      each.finding.fix.reset();
      record(each.help(diagnostic.finding.help));
      hasFaults = true;
    }
    if (!hasFaults) record(diagnostic);
  }
  graph_.removeDead();
  return graph_.editCount() != editsBefore;
}

bool Editor::takeUntilEdit(Diagnostics diagnostics) {
  const size_t editsBefore = graph_.editCount();
  std::vector<const Diagnostic*> left;
  for (Diagnostic& diagnostic : diagnostics) {
    if (!apply(diagnostic)) left.push_back(&diagnostic);
    if (graph_.editCount() != editsBefore) break;
  }
  const bool hasEdited = graph_.editCount() != editsBefore;
  for (const Diagnostic* each : left) {
    if (!hasEdited || each->lasts) record(*each);
  }
  graph_.removeDead();
  return hasEdited;
}

bool Editor::retryTogether() {
  std::vector<Diagnostic> all = std::exchange(refused_, {});
  std::unordered_set<const Node*> nodes;
  std::erase_if(all, [&](const Diagnostic& each) {
    return !each.companions.empty() || !nodes.insert(each.node).second;
  });
  if (all.size() < 2) return false;
  Diagnostic last = std::move(all.back());
  all.pop_back();
  last.companions = std::move(all);
  const bool stands = apply(last);
  graph_.removeDead();
  return stands;
}

void Editor::beginRound() {
  left_.clear();
  refused_.clear();
  context_.faults_.clear();
  if (std::exchange(changedShapes_, false)) context_.otherShapes_.forget();
}

bool Editor::allowUnsafeFixes() {
  return context_.options.unsafeFixes && !std::exchange(context_.allowsUnsafe_, true);
}

Report Editor::report(const std::unordered_map<size_t, size_t>& resizeOf) const {
  std::vector<const Entry*> entries;
  for (const auto* list : {&lasting_, &left_}) {
    for (const Entry& entry : *list) entries.push_back(&entry);
  }
  std::ranges::stable_sort(entries, {}, &Entry::serial);
  // Each call of a function gives the same findings, so duplicates are dropped. But one call's
  // exact fix must not hide another call's repair or guess.
  std::set<std::tuple<Rule, bool, std::string_view, std::string_view, std::string_view>> seen;
  std::vector<Finding> findings;
  for (const Entry* entry : entries) {
    const Finding& finding = entry->finding;
    const bool isExact = !finding.fix || finding.fix->kind == FixKind::Exact;
    const std::string_view action = isExact ? std::string_view() : finding.fix->action;
    if (entry->isInFunction &&
        !seen.emplace(finding.rule, finding.applied, finding.place, finding.problem, action).second)
      continue;
    findings.push_back(finding);
    if (const auto found = resizeOf.find(entry->serial); found != resizeOf.end())
      findings.back().resize = found->second;
  }
  return {.findings = std::move(findings), .edits = context_.edits_};
}

}  // namespace resize_fix
