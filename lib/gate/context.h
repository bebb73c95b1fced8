#pragma once

#include <fmt/format.h>

#include <any>
#include <functional>
#include <string>
#include <typeindex>
#include <unordered_map>
#include <unordered_set>

#include "lib/gate/finding.h"
#include "lib/gate/options.h"
#include "lib/graph/graph.h"
#include "lib/resize/resize.h"

namespace resize_fix {

class Context;

// Hears why something was not done, for -v.
using Log = std::function<void(std::string_view)>;

// How a report knows the node once the graph is gone.
NodeName nameOf(const Node& node);

// A finding on its way into the report. It must end in fix() or leave().
class [[nodiscard]] Flag {
 public:
  Flag(Context& context, const Node* node, Rule rule, std::string problem);

  [[nodiscard]] Rule rule() const { return finding_.rule; }
  Flag& as(Severity severity);
  Flag& asNoteIf(bool harmless) { return harmless ? as(Severity::Note) : *this; }
  Flag& help(std::string text);
  Flag& from(std::vector<Complaint> complaints);

  // Whether the caller is to make the edit: the rule is on, and so are fixes of this kind.
  [[nodiscard]] bool fix(Fix fix);
  [[nodiscard]] bool fix(FixKind kind, std::string action) {
    return fix({kind, std::move(action)});
  }
  void leave();
  // For a finding that no later round could find again, since the node may be respelled by then.
  void leaveForGood(std::optional<Fix> offered = {});

 private:
  Context& context_;
  const Node* node_;
  Finding finding_;
};

// What the passes share while they work on one model.
class Context {
 public:
  Context(Graph& graph, const Options& options, Log log);

  template <typename... Arguments>
  Flag flag(const Node* node, Rule rule, fmt::format_string<Arguments...> problem,
            Arguments&&... arguments) {
    return {*this, node, rule, fmt::format(problem, std::forward<Arguments>(arguments)...)};
  }

  // Whether a fault of this node was left in this round, reported or ignored.
  [[nodiscard]] bool hasOpenFault(const Node& node) const { return faulty_.contains(&node); }
  // The rules that have repaired, or guessed at, the node that makes this value.
  [[nodiscard]] std::vector<Rule> repairsOf(const Value* output) const;
  // The outputs of the model's Resize nodes as it was read, also of those replaced since.
  [[nodiscard]] const std::unordered_set<const Value*>& resizeOutputs() const {
    return resizeOutputs_;
  }
  // What a pass keeps from one call to the next. No other pass can see it, as long as the type is
  // private to that pass's file.
  template <typename State>
  State& stateOf() {
    std::any& state = states_[typeid(State)];
    return state.has_value() ? std::any_cast<State&>(state) : state.emplace<State>();
  }

  // Whether the node's tables are within the limits. Counts them against the model's total, once.
  bool affords(const Node& node, const Resize& resize);

  // What was left unfixed is forgotten, since the new round finds it again if it still holds.
  void beginRound();
  // Unsafe fixes wait until no safe one is left, as one of those may remove the need. Returns
  // whether this call is the one that allowed them.
  bool allowUnsafeFixes() { return options.unsafeFixes && !std::exchange(allowsUnsafe_, true); }
  [[nodiscard]] bool allowsUnsafeFixes() const { return allowsUnsafe_; }
  // `resizeOf` gives the place in Report::nodes for a node's serial.
  [[nodiscard]] std::vector<Finding> findings(
      const std::unordered_map<size_t, size_t>& resizeOf) const;

  Graph& graph;
  const Options& options;
  const Log log;

 private:
  friend class Flag;
  struct Entry {
    size_t serial;
    Finding finding;
  };
  bool allowsUnsafe_ = false;
  std::unordered_set<const Value*> resizeOutputs_;
  std::unordered_map<const Value*, std::vector<Rule>> repairs_;
  std::unordered_map<std::type_index, std::any> states_;
  std::vector<Entry> lasting_;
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
  // The output of a custom operator on whose declared shape the node's facts rest, if any.
  [[nodiscard]] const Value* record() const;
  // Null unless a runner has failed on the node.
  [[nodiscard]] const Choice* choice() const;
  [[nodiscard]] bool tidies() const {
    return choice() != nullptr ? choice()->tidies : options().tidies;
  }
  // Whether a change that only tidies should be made: it must not cost the target a node that it
  // takes, split a function that has other calls, or rest on a declared shape without need.
  [[nodiscard]] bool mayTidy(const Resize& before, const Resize& after) const;

  template <typename... Arguments>
  Flag flag(Rule rule, fmt::format_string<Arguments...> problem, Arguments&&... arguments) const {
    return context.flag(&node, rule, problem, std::forward<Arguments>(arguments)...);
  }
  template <typename... Arguments>
  void log(fmt::format_string<Arguments...> text, Arguments&&... arguments) const {
    if (context.log)
      context.log(node.place() + ": " + fmt::format(text, std::forward<Arguments>(arguments)...));
  }
};

}  // namespace resize_fix
