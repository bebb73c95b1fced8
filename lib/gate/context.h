#pragma once

#include <fmt/format.h>

#include <any>
#include <functional>
#include <typeindex>
#include <unordered_map>
#include <unordered_set>

#include "lib/gate/edit.h"
#include "lib/gate/other_shapes.h"
#include "lib/gate/request.h"

namespace resize_fix {

// Hears why something was not done, for -v.
using Log = std::function<void(std::string_view)>;

// How a report knows the node once the graph is gone.
NodeName nameOf(const Node& node);

struct Site;

// What the passes see of one model. They can read it all, and edit none of it.
class Context {
 public:
  Context(const Graph& graph, const Request& options, Log log);

  template <typename... Arguments>
  [[nodiscard]] Diagnostic flag(const Node* node, Rule rule,
                                fmt::format_string<Arguments...> problem,
                                Arguments&&... arguments) const {
    return diagnose(node, rule, fmt::format(problem, std::forward<Arguments>(arguments)...));
  }

  // The Resize nodes that can run, in the order of the data.
  [[nodiscard]] std::vector<Site> sites() const;
  // The resamplers that can run. A chain without a GatherND is among them only if a target or a
  // runner might fail on its Gathers.
  [[nodiscard]] std::vector<Resampler> resamplers() const;
  // What the targets would say of an interpolation that has this node.
  [[nodiscard]] std::optional<Verdict> judgeInChain(const Node& node) const;
  // Whether the model had a Resize or a resampler once its inputs were pinned.
  [[nodiscard]] bool resamples() const;
  // The outputs of the model's Resize nodes as it was read, also of those replaced since.
  [[nodiscard]] const std::unordered_set<const Value*>& resizeOutputs() const {
    return resizeOutputs_;
  }
  // The log of the edits to the Resize that made this value.
  [[nodiscard]] std::vector<const LoggedEdit*> editsOf(const Value* output) const;
  // Unsafe fixes wait until no safe one is left, as one of those may remove the need.
  [[nodiscard]] bool allowsUnsafeFixes() const { return allowsUnsafe_; }
  // A fix was refused since it would show a runtime that the branches of an If differ in shape.
  [[nodiscard]] bool needsNewerIf() const { return needsNewerIf_; }

  // What a pass keeps from one call to the next. No other pass can see it, as long as the type is
  // private to that pass's file.
  template <typename State>
  State& stateOf() const {
    std::any& state = states_[typeid(State)];
    return state.has_value() ? std::any_cast<State&>(state) : state.emplace<State>();
  }

  // Whether the node's tables are within the limits. Counts them against the model's total, once.
  bool affords(const Node& node, const Resize& resize) const;

  // A node that reads `data`, once the static dimensions of the model's inputs may be any.
  [[nodiscard]] Resize atOtherShapes(const Resize& resize, const Value& data) const {
    return otherShapes_.of(resize, data);
  }

  [[nodiscard]] Facts atOtherShapes(const Value& value) const { return otherShapes_.of(value); }

  const Graph& graph;
  const Request& options;
  const Log log;
  // See Request::preserves.
  const bool preserves;
  const int opsetAsRead = graph.opset();

 private:
  friend class Editor;
  friend struct Site;
  [[nodiscard]] Diagnostic diagnose(const Node* node, Rule rule, std::string problem) const;

  std::unordered_set<const Value*> resizeOutputs_;
  bool allowsUnsafe_ = false;
  bool needsNewerIf_ = false;
  std::vector<LoggedEdit> edits_;
  std::unordered_map<const Value*, std::vector<size_t>> editsByOutput_;
  // The faults that were left in this round, reported or ignored.
  std::unordered_multimap<const Node*, Rule> faults_;

  mutable std::optional<bool> hasResamplers_;
  mutable OtherShapes otherShapes_;
  mutable std::unordered_map<std::type_index, std::any> states_;
  mutable std::unordered_set<size_t> afforded_;
  mutable double largeTableEntries_ = 0;
};

// One Resize or Upsample node, or the last node of a resampler, as a pass sees it.
struct Site {
  const Context& context;
  const Graph& graph;
  const Node& node;

  [[nodiscard]] const Request& options() const { return context.options; }
  [[nodiscard]] const TargetSet& targets() const { return context.options.targets; }

  // Null if the input is left out. Valid until the next edit.
  [[nodiscard]] const Facts* facts(size_t input) const {
    return factsAt(graph.inputFacts(node), input);
  }
  [[nodiscard]] std::optional<Resize> read() const;
  // Only a node that can run, and whose tables are within the limits.
  [[nodiscard]] std::optional<Resize> readRunnable() const;
  // Whether a fault of the node was left in this round, reported or ignored.
  [[nodiscard]] bool hasOpenFault(std::optional<Rule> except = {}) const;
  // Only a node without such a fault.
  [[nodiscard]] std::optional<Resize> readSound() const {
    return hasOpenFault() ? std::nullopt : read();
  }
  // How often a fix has changed what the node computes, or has given it a meaning.
  [[nodiscard]] size_t repairs() const;
  [[nodiscard]] Evidence evidence(bool withDeclared) const { return {graph, node, withDeclared}; }
  // The output of a custom operator on whose declared shape the node's facts rest, if any.
  [[nodiscard]] const Value* record() const;
  // Null unless a runner has failed on the node.
  [[nodiscard]] const Choice* choice() const;

  [[nodiscard]] bool tidies() const {
    return choice() != nullptr ? choice()->tidies : options().tidies && !context.preserves;
  }
  // What to do about the Q/DQ around the node. Nothing unless it interpolates, and that is open.
  [[nodiscard]] std::optional<QdqOption> qdq() const;
  // Whether a change that only tidies should be made: it must not cost the target a node that it
  // takes, split a function that has other calls, or rest on a declared shape without need.
  [[nodiscard]] bool mayTidy(const Resize& before, const Resize& after) const;
  // Whether the dimensions of the model's inputs may be written into the node although it works as
  // it is. "Do no harm" in CONTRIBUTING.md lists the cases.
  [[nodiscard]] bool mayTie() const;
  [[nodiscard]] Resize atOtherShapes(const Resize& resize) const {
    return context.atOtherShapes(resize, *node.input(0));
  }

  template <typename... Arguments>
  [[nodiscard]] Diagnostic flag(Rule rule, fmt::format_string<Arguments...> problem,
                                Arguments&&... arguments) const {
    return context.flag(&node, rule, problem, std::forward<Arguments>(arguments)...);
  }
  template <typename... Arguments>
  void log(fmt::format_string<Arguments...> text, Arguments&&... arguments) const {
    if (context.log)
      context.log(node.place() + ": " + fmt::format(text, std::forward<Arguments>(arguments)...));
  }
};

}  // namespace resize_fix
