#pragma once

#include "lib/gate/context.h"

namespace resize_fix {

using Trace = std::function<void(std::string_view rule, const Node* node)>;

// Holds the only graph that can be edited, and keeps the findings and the log.
class Editor {
 public:
  Editor(Graph& graph, Context& context, Trace trace = {})
      : graph_(graph), context_(context), trace_(std::move(trace)) {}

  // Takes what a pass has returned for the whole model: applies the fixes, and records the rest.
  // Returns whether that has changed the model.
  bool take(Diagnostics diagnostics);
  // The same for one Resize. The first edit outdates what follows it, so this stops there and
  // returns true: the pass must look at the node again.
  bool takeUntilEdit(Diagnostics diagnostics);
  // Two nodes that are wrong alike still fit each other, so neither can be repaired alone. This
  // tries together the fixes of this round that were refused for a shape, and returns whether
  // they stand.
  bool retryTogether();

  // What was left unfixed is forgotten, since the new round finds it again if it still holds.
  void beginRound();
  // Returns whether this call is the one that allowed them.
  bool allowUnsafeFixes();
  // `resizeOf` gives the place in Report::nodes for a node's serial.
  [[nodiscard]] Report report(const std::unordered_map<size_t, size_t>& resizeOf) const;

 private:
  struct Entry {
    size_t serial;
    bool isInFunction;
    Finding finding;
  };

  // The one function that edits a model. It applies the fix with its companions, reads the result
  // back, and takes it all back if that is not what was meant or does harm. Returns whether the
  // fix stands.
  bool apply(Diagnostic& diagnostic);
  [[nodiscard]] bool isAllowed(const Diagnostic& diagnostic) const;
  void record(const Diagnostic& diagnostic);

  Graph& graph_;
  Context& context_;
  Trace trace_;
  std::vector<Entry> lasting_;
  std::vector<Entry> left_;
  std::vector<Diagnostic> refused_;
  bool changedShapes_ = false;
};

}  // namespace resize_fix
