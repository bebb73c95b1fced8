#include "lib/gate/context.h"

#include <algorithm>
#include <set>

#include "lib/resize/read.h"
#include "lib/support/limits.h"

namespace resize_fix {

NodeName nameOf(const Node& node) {
  return {node.op(), node.name(), node.output() != nullptr ? node.output()->name : ""};
}

Flag::Flag(Context& context, const Node* node, Rule rule, std::string problem)
    : context_(context),
      node_(node),
      finding_{rule, infoOf(rule).severity, node != nullptr ? node->place() : "",
               std::move(problem)} {
  if (node == nullptr) return;
  finding_.node = nameOf(*node);
  if (const Value* record =
          isResize(*node) ? Site{context, context.graph, *node}.record() : nullptr)
    finding_.problem += fmt::format(" (going by the recorded shape of '{}', behind the custom {})",
                                    record->name, record->producer->label());
}

Flag& Flag::as(Severity severity) {
  finding_.severity = severity;
  return *this;
}

Flag& Flag::help(std::string text) {
  finding_.help = std::move(text);
  return *this;
}

Flag& Flag::from(std::vector<Complaint> complaints) {
  finding_.complaints = std::move(complaints);
  return *this;
}

bool Flag::fix(Fix fix) {
  const FixKind kind = fix.kind;
  finding_.fix = std::move(fix);
  if (!context_.options.rules.includes(finding_.rule) ||
      (kind == FixKind::Unsafe && !context_.allowsUnsafe_)) {
    leave();
    return false;
  }
  finding_.applied = true;
  if (kind != FixKind::Exact && node_ != nullptr)
    context_.repairs_[node_->output()].push_back(finding_.rule);
  context_.lasting_.push_back({node_ != nullptr ? node_->serial : 0, std::move(finding_)});
  return true;
}

void Flag::leave() {
  // A node that cannot change its opset is sound in its own, and still gets its other fixes.
  if (finding_.isFault() && finding_.rule != Rule::OpsetConversion) context_.faulty_.insert(node_);
  if (context_.options.rules.includes(finding_.rule))
    context_.left_.push_back({node_ != nullptr ? node_->serial : 0, std::move(finding_)});
}

void Flag::leaveForGood(std::optional<Fix> offered) {
  finding_.fix = std::move(offered);
  if (context_.options.rules.includes(finding_.rule))
    context_.lasting_.push_back({node_ != nullptr ? node_->serial : 0, std::move(finding_)});
}

Context::Context(Graph& graph, const Options& options, Log log)
    : graph(graph), options(options), log(std::move(log)) {
  for (const Node* node : graph.nodes()) {
    if (isResize(*node)) resizeOutputs_.insert(node->output());
  }
}

std::vector<Rule> Context::repairsOf(const Value* output) const {
  const auto found = repairs_.find(output);
  return found != repairs_.end() ? found->second : std::vector<Rule>();
}

bool Context::affords(const Node& node, const Resize& resize) {
  double large = 0;
  for (size_t axis = 0; axis < resize.rank(); ++axis) {
    const auto table = resize.table(axis);
    const double entries = table ? table->entries() : 0;
    if (entries > limits::kTableEntries) return false;
    if (entries > limits::kLargeTable) large += entries;
  }
  // By serial, so that the nodes which replace one are paid for with it.
  if (large == 0 || afforded_.contains(node.serial)) return true;
  if (largeTableEntries_ + large > limits::kModelTableEntries) return false;
  largeTableEntries_ += large;
  afforded_.insert(node.serial);
  return true;
}

void Context::beginRound() {
  left_.clear();
  faulty_.clear();
}

std::vector<Finding> Context::findings(const std::unordered_map<size_t, size_t>& resizeOf) const {
  std::vector<const Entry*> entries;
  for (const auto* list : {&lasting_, &left_}) {
    for (const Entry& entry : *list) entries.push_back(&entry);
  }
  std::ranges::stable_sort(entries, {}, &Entry::serial);
  // Each call of a function finds the same again. But one call's exact fix must not hide another's
  // repair or guess.
  std::set<std::tuple<Rule, bool, std::string_view, std::string_view, std::string_view>> seen;
  std::vector<Finding> findings;
  for (const Entry* entry : entries) {
    const Finding& finding = entry->finding;
    const bool inFunction = finding.place.find(" in function '") != std::string::npos;
    const bool isExact = !finding.fix || finding.fix->kind == FixKind::Exact;
    const std::string_view action = isExact ? std::string_view() : finding.fix->action;
    if (inFunction &&
        !seen.emplace(finding.rule, finding.applied, finding.place, finding.problem, action).second)
      continue;
    findings.push_back(finding);
    if (const auto found = resizeOf.find(entry->serial); found != resizeOf.end())
      findings.back().resize = found->second;
  }
  return findings;
}

std::optional<Resize> Site::read() const {
  return readResize(graph, node);
}

std::optional<Resize> Site::readRunnable() const {
  auto resize = read();
  return resize && resize->isRunnable() && context.affords(node, *resize) ? resize : std::nullopt;
}

const Value* Site::record() const {
  for (const Value* input : node.inputs) {
    if (input != nullptr && graph.facts(*input).record != nullptr)
      return graph.facts(*input).record;
  }
  return nullptr;
}

const Choice* Site::choice() const {
  const auto& choices = options().choices;
  if (choices.empty() || node.output() == nullptr) return nullptr;
  const auto found = choices.find(addressOf(*node.output()));
  return found != choices.end() ? &found->second : nullptr;
}

bool Site::mayTidy(const Resize& before, const Resize& after) const {
  if (targets().refusesEveryResize() || (record() != nullptr && !targets().judge(before)))
    return false;
  for (const Scope* scope = node.scope; scope != nullptr;
       scope = scope->owner != nullptr ? scope->owner->scope : nullptr) {
    if (scope->shared && (after.bySizes || before.bySizes == after.bySizes)) return false;
  }
  const auto harms = [&](const TargetSet& set) { return set.judge(after) && !set.judge(before); };
  return !harms(targets()) && !(targets().runsRestOnCpu() && harms(targets().withHelpOfCpu()));
}

}  // namespace resize_fix
