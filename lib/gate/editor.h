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
  // Like take(), for one Resize. The first edit makes the remaining diagnostics out of date, so
  // this function stops there and returns true. The pass must then look at the node again.
  bool takeUntilEdit(Diagnostics diagnostics);
  // Two nodes with the same mistake still have matching shapes, so neither can be repaired alone.
  // This function applies together the fixes that were refused in this round for a shape mismatch,
  // and returns whether they were kept.
  bool retryTogether();

  // Forgets the unfixed findings, because the new round finds them again if they still apply.
  void beginRound();
  // Returns true if unsafe fixes were not allowed before this call, and are now.
  bool allowUnsafeFixes();
  // `resizeOf` maps a node's serial number to its index in Report::nodes.
  [[nodiscard]] Report report(const std::unordered_map<size_t, size_t>& resizeOf) const;

 private:
  struct Entry {
    size_t serial;
    bool isInFunction;
    Finding finding;
  };

  // The only function that edits a model. It applies the fix with its companions and reads the
  // result back. It undoes everything if the result is not what was intended, or does harm. Returns
  // whether the fix was kept.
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
