#include "lib/gate/context.h"

#include <algorithm>

#include "lib/resampler/interpolation.h"
#include "lib/resize/read.h"
#include "lib/support/limits.h"

namespace resize_fix {

NodeName nameOf(const Node& node) {
  return {node.op(), node.name(), node.output() != nullptr ? node.output()->name : "",
          node.scope->place()};
}

Context::Context(const Graph& graph, const Request& options, Log log)
    : graph(graph),
      options(options),
      log(std::move(log)),
      preserves(options.preserves(graph.file())),
      otherShapes_(graph) {
  for (const Node* node : graph.nodes()) {
    if (isResize(*node)) resizeOutputs_.insert(node->output());
  }
}

Diagnostic Context::diagnose(const Node* node, Rule rule, std::string problem) const {
  Finding finding{rule, infoOf(rule).severity, node != nullptr ? node->place() : "",
                  std::move(problem)};
  if (node != nullptr) finding.node = nameOf(*node);
  if (const Value* record =
          node != nullptr && isResize(*node) ? Site{*this, graph, *node}.record() : nullptr)
    finding.problem += fmt::format(" (going by the declared shape of '{}', behind the custom {})",
                                   record->name, record->producer->label());
  return {node, std::move(finding)};
}

std::vector<Site> Context::sites() const {
  std::vector<Site> sites;
  for (const Node* node : graph.nodes()) {
    if (isResize(*node) && node->isReachable()) sites.push_back({*this, graph, *node});
  }
  return sites;
}

std::vector<Resampler> Context::resamplers() const {
  const bool mayFailOnAny = options.hasRunner || !options.choices.empty();
  std::vector<Resampler> all = findResamplers(graph, [&](const Node& gather) {
    return mayFailOnAny || (!options.targets.isGeneric() && judgeInChain(gather));
  });
  if (!hasResamplers_) hasResamplers_ = !all.empty();
  return all;
}

std::optional<Verdict> Context::judgeInChain(const Node& node) const {
  Resampler alone{{Resampler::Kind::Interpolation}, node.opset, {{}}};
  alone.chain = {&node};
  if (node.output() != nullptr)
    alone.chainRank = graph.facts(*node.output()).shape.value_or(Terms()).size();
  return options.targets.judge(alone);
}

bool Context::resamples() const {
  return !resizeOutputs_.empty() || (hasResamplers_ ? *hasResamplers_ : !resamplers().empty());
}

std::vector<const LoggedEdit*> Context::editsOf(const Value* output) const {
  std::vector<const LoggedEdit*> edits;
  if (const auto found = editsByOutput_.find(output); found != editsByOutput_.end()) {
    for (const size_t index : found->second) edits.push_back(&edits_[index]);
  }
  return edits;
}

bool Context::affords(const Node& node, const Resize& resize) const {
  double large = 0;
  for (size_t axis = 0; axis < resize.rank(); ++axis) {
    const auto table = resize.table(axis);
    const double entries = table ? table->entries() : 0;
    if (entries > limits::kTableEntries) return false;
    if (entries > limits::kLargeTable) large += entries;
  }
  // The key is the serial number, so that the nodes which replace a node are not counted again.
  if (large == 0 || afforded_.contains(node.serial)) return true;
  if (largeTableEntries_ + large > limits::kModelTableEntries) return false;
  largeTableEntries_ += large;
  afforded_.insert(node.serial);
  return true;
}

std::optional<Resize> Site::read() const {
  return readResize(graph, node);
}

std::optional<Resize> Site::readRunnable() const {
  auto resize = read();
  return resize && resize->isRunnable() && context.affords(node, *resize) ? resize : std::nullopt;
}

bool Site::hasOpenFault(std::optional<Rule> except) const {
  const auto [first, last] = context.faults_.equal_range(&node);
  return std::any_of(first, last, [&](const auto& fault) { return fault.second != except; });
}

size_t Site::repairs() const {
  const auto isRepair = [](const LoggedEdit* edit) { return edit->fix.kind != FixKind::Exact; };
  return static_cast<size_t>(std::ranges::count_if(context.editsOf(node.output()), isRepair));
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

std::optional<QdqOption> Site::qdq() const {
  if (node.input(0) == nullptr || node.output() == nullptr ||
      node.attribute<std::string>(kModeAttribute).value_or("nearest") == "nearest")
    return std::nullopt;
  return context.preserves ? options().qdq : options().qdqOrDefault();
}

bool Site::mayTie() const {
  return !options().inputShapes.empty() || options().sizes == SizesOption::Always ||
         targets().needsStaticShapes() || (choice() != nullptr && choice()->verdict) ||
         std::ranges::any_of(context.editsOf(node.output()), &LoggedEdit::madeItRun) ||
         context.otherShapes_.areImpossible();
}

}  // namespace resize_fix
