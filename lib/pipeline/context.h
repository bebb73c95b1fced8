#pragma once

#include <fmt/format.h>

#include <string>
#include <unordered_map>
#include <unordered_set>

#include "lib/graph/graph.h"
#include "lib/pipeline/options.h"
#include "lib/report/finding.h"
#include "lib/resize/resize.h"

namespace resize_fix {

class Context;

// A finding on its way into the report. It must end in fix() or leave().
class [[nodiscard]] Flag {
 public:
  Flag(Context& context, const Node* node, Rule rule, std::string problem);

  [[nodiscard]] Rule rule() const { return finding_.rule; }
  Flag& as(Severity severity);
  Flag& asNoteIf(bool harmless) { return harmless ? as(Severity::Note) : *this; }
  Flag& help(std::string text);

  // Whether the caller is to make the edit: the rule is on, and so are fixes of this kind.
  [[nodiscard]] bool fix(FixKind kind, std::string action);
  void leave();

 private:
  Context& context_;
  const Node* node_;
  Finding finding_;
};

// What the passes share while they work on one model.
class Context {
 public:
  Context(Graph& graph, const Options& options) : graph(graph), options(options) {}

  template <typename... Arguments>
  Flag flag(const Node* node, Rule rule, fmt::format_string<Arguments...> problem,
            Arguments&&... arguments) {
    return {*this, node, rule, fmt::format(problem, std::forward<Arguments>(arguments)...)};
  }

  // Whether a fault of this node was left in this round, reported or ignored.
  [[nodiscard]] bool hasOpenFault(const Node& node) const { return faulty_.contains(&node); }
  // Whether the node's tables are within the limits. Asking spends the model's allowance.
  bool affords(const Node& node, const Resize& resize);

  // What was left unfixed is forgotten, since the new round finds it again if it still holds.
  void beginRound();
  [[nodiscard]] std::vector<Finding> findings() const;

  Graph& graph;
  const Options& options;
  // Unsafe fixes wait until no safe one is left, as one of those may remove the need.
  bool guessing = false;
  // What the targets made of each node before any pass touched it.
  std::unordered_map<const Node*, std::optional<Verdict>> verdictsAsFound;
  // Outputs of Resize nodes, replaced or not, and those whose shape a repair changed.
  std::unordered_set<const Value*> resized;
  std::unordered_set<const Value*> reshaped;
  // Opsets that the model was found not to convert to.
  std::unordered_set<int> unreachableOpsets;

 private:
  friend class Flag;
  struct Entry {
    size_t serial;
    Finding finding;
  };
  std::vector<Entry> applied_;
  std::vector<Entry> left_;
  std::unordered_set<const Node*> faulty_;
  std::unordered_set<size_t> afforded_;
  double largeTableEntries_ = 0;
};

// One Resize or Upsample node, as a pass sees it.
struct Site {
  Context& context;
  Graph& graph;
  const Node& node;

  [[nodiscard]] const Options& options() const { return context.options; }
  [[nodiscard]] const TargetSet& targets() const { return context.options.targets; }

  // Null if the input is left out. Valid until the next edit.
  [[nodiscard]] const Facts* facts(size_t input) const {
    return factsAt(graph.inputFacts(node), input);
  }
  [[nodiscard]] std::optional<Resize> read() const;
  // Only a node that can run, and whose tables are within the limits.
  [[nodiscard]] std::optional<Resize> readRunnable() const;
  // Whether a change that only tidies should be made: it must not cost the target a node that it
  // takes, nor split a function that has other calls.
  [[nodiscard]] bool mayTidy(const Resize& before, const Resize& after) const;

  template <typename... Arguments>
  Flag flag(Rule rule, fmt::format_string<Arguments...> problem, Arguments&&... arguments) const {
    return context.flag(&node, rule, problem, std::forward<Arguments>(arguments)...);
  }
};

}  // namespace resize_fix
