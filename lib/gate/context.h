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

// Receives the messages for -v that say why something was not done.
using Log = std::function<void(std::string_view)>;

// The name that identifies the node in a report, after the graph is destroyed.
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

  // The Resize nodes that are reachable, in topological order.
  [[nodiscard]] std::vector<Site> sites() const;
  // The resamplers that can run. A chain without a GatherND is included only if a target or a
  // runner might fail on its Gathers.
  [[nodiscard]] std::vector<Resampler> resamplers() const;
  // The targets' verdict on an interpolation chain that contains this node.
  [[nodiscard]] std::optional<Verdict> judgeInChain(const Node& node) const;
  // Whether the model had a Resize or a resampler once its inputs were pinned.
  [[nodiscard]] bool resamples() const;
  // The outputs of the Resize nodes in the original model, including nodes that have been replaced.
  [[nodiscard]] const std::unordered_set<const Value*>& resizeOutputs() const {
    return resizeOutputs_;
  }
  // The log of the edits to the Resize that made this value.
  [[nodiscard]] std::vector<const LoggedEdit*> editsOf(const Value* output) const;
  // Unsafe fixes wait until no safe fix is left, because a safe fix may make them unnecessary.
  [[nodiscard]] bool allowsUnsafeFixes() const { return allowsUnsafe_; }
  // Whether a fix was refused because it would let a runtime see that the branches of an If differ
  // in shape.
  [[nodiscard]] bool needsNewerIf() const { return needsNewerIf_; }

  // What a pass keeps from one call to the next. No other pass can see it, as long as the type is
  // private to that pass's file.
  template <typename State>
  State& stateOf() const {
    std::any& state = states_[typeid(State)];
    return state.has_value() ? std::any_cast<State&>(state) : state.emplace<State>();
  }

  // Whether the node's tables are within the size limits. Each node's tables count once towards the
  // total for the model.
  bool affords(const Node& node, const Resize& resize) const;

  // What a node that reads `data` becomes if the static dimensions of the model's inputs may take
  // any value.
  [[nodiscard]] Resize atOtherShapes(const Resize& resize, const Value& data) const {
    return otherShapes_.of(resize, data);
  }

  [[nodiscard]] Facts atOtherShapes(const Value& value) const { return otherShapes_.of(value); }

  // Whether the contents of any of these values, which are known, depend on the input shapes.
  [[nodiscard]] bool changesWithShapes(const Values& values) const {
    return otherShapes_.changeAnyOf(values);
  }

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
  // The faults that were left unfixed in this round, whether they were reported or ignored.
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
  // Like read(), but only for a node that can run and whose tables are within the limits.
  [[nodiscard]] std::optional<Resize> readRunnable() const;
  // Whether a fault of the node, reported or ignored, was left unfixed in this round.
  [[nodiscard]] bool hasOpenFault(std::optional<Rule> except = {}) const;
  // Like read(), but only for a node without such a fault.
  [[nodiscard]] std::optional<Resize> readSound() const {
    return hasOpenFault() ? std::nullopt : read();
  }
  // How often a fix has changed what the node computes, or has given it a meaning.
  [[nodiscard]] size_t repairs() const;
  [[nodiscard]] Evidence evidence(bool withDeclared) const { return {graph, node, withDeclared}; }
  // If the facts about the node's inputs depend on the declared shape of a custom operator's
  // output, returns that output. Otherwise null.
  [[nodiscard]] const Value* record() const;
  // Null unless a runner has failed on the node.
  [[nodiscard]] const Choice* choice() const;

  [[nodiscard]] bool tidies() const {
    return choice() != nullptr ? choice()->tidies : options().tidies && !context.preserves;
  }
  // What to do about the Q/DQ around the node. Returns nothing if the node does not interpolate, or
  // if the context preserves earlier work and the user gave no --qdq.
  [[nodiscard]] std::optional<QdqOption> qdq() const;
  // Whether a change that only tidies should be made. It must not make a target fail on a node that
  // the target accepts now, split a function that has other calls, or rely on a declared shape
  // without need.
  [[nodiscard]] bool mayTidy(const Resize& before, const Resize& after) const;
  // Whether a fix may write the dimensions of the model's inputs into a node that already works, so
  // that the model accepts only that input shape. "Do no harm" in CONTRIBUTING.md lists the cases.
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
