#pragma once

#include <variant>

#include "lib/gate/gate.h"
#include "lib/opset/conversion.h"
#include "lib/resize/write.h"

// An edit is a plain value that says what to change. Only the Editor can make the change.
namespace resize_fix {
namespace edit {

// Gives a node other inputs or attributes. The node is a Resize that has no valid meaning yet, or a
// node near one.
struct Rewire {
  const Node* node;
  std::vector<Operand> inputs;
  Attributes attributes{};
  std::vector<std::string> removedAttributes{};
  // What reading the Resize must give after the edit, if the pass knows that.
  std::optional<Resize> meant{};

  // Changes one input.
  static Rewire of(const Node& node, size_t input, Operand operand);
};

// Every consumer of the value reads the operand instead. An output of a graph keeps its name.
struct Substitute {
  const Value* value;
  Operand operand;
};

// Like Substitute, for a value that is not a graph output. No Identity is inserted. The value's
// producer is removed once none of its outputs is read.
struct Redirect {
  const Value* value;
  Operand operand;
};

// Puts a plan that reads these inputs in the place of a resampler.
struct Replace {
  Rewrite rewrite;
  std::vector<Operand> inputs;
};

// clang-format off
struct DeclareShape { const Value* value; DeclaredShape shape; };
struct DeclareType { const Value* value; ElementType type; };
struct SetDefault { const Value* input; Constant constant; };
// An input that has a default value becomes that constant. Any other input must have no consumers.
struct RemoveInput { const Value* input; };
// Loading sorts the nodes, moves misplaced ones and skips duplicates. This edit makes the same
// changes in the written file.
struct KeepAsLoaded { const Scope* scope; };
struct Rename { const Node* node; };
struct SetDocString { const Node* node; std::string text; };
struct SetMetadata { std::string key; std::string text; };
// Converts the opset of every node except the Resize nodes, which need edits of their own.
struct Convert { std::shared_ptr<const OpsetConversion> conversion; };
// Changes only the opset of a Resize that means the same in the new opset.
struct Relabel { int opset; };
// clang-format on

}  // namespace edit

// A Rewrite, a Replace, a WholeNode and a Relabel are for the node that their finding is about.
using Edit = std::variant<Rewrite, WholeNode, edit::Replace, edit::Rewire, edit::Substitute,
                          edit::Redirect, edit::DeclareShape, edit::DeclareType, edit::SetDefault,
                          edit::RemoveInput, edit::KeepAsLoaded, edit::Rename, edit::SetDocString,
                          edit::SetMetadata, edit::Convert, edit::Relabel>;
using Edits = std::vector<Edit>;

// A finding as a pass returns it, with the edits of its fix.
struct Diagnostic {
  // Null for the model as a whole.
  const Node* node;
  Finding finding;
  Edits edits{};
  // Fixes that are applied together with this one, or not at all.
  std::vector<Diagnostic> companions{};
  // Keeps the finding across rounds. A later round could not find it again, because the node may
  // have been rewritten by then.
  bool lasts = false;
  // The user asked for the edit. If it is also mandatory, ignoring the rule only hides the finding.
  bool isRequested = false;
  bool isMandatory = false;
  // The finding appears only in the log.
  bool isSilent = false;
  // While the fix is not applied, the shape of the node's output counts as unknown.
  bool disputesShape = false;

  Diagnostic& as(Severity severity);
  Diagnostic& asNoteIf(bool harmless) { return harmless ? as(Severity::Note) : *this; }
  Diagnostic& help(std::string text);
  Diagnostic& fix(Fix fix, Edits made);
  Diagnostic& fix(FixKind kind, std::string action, Edit made) {
    return fix({kind, std::move(action)}, {std::move(made)});
  }
  Diagnostic& fix(const Rewrite& rewrite) { return fix(rewrite.namedFix(), {rewrite}); }
  Diagnostic& fix(const edit::Replace& made) { return fix(made.rewrite.namedFix(), {made}); }
  Diagnostic& with(std::optional<Diagnostic> companion);
  Diagnostic& lasting();
  Diagnostic& requested();
  Diagnostic& mandatory();
  Diagnostic& silent();
};

// What a pass returns: none, one or several.
struct Diagnostics : std::vector<Diagnostic> {
  Diagnostics() = default;
  Diagnostics(Diagnostic only) { push_back(std::move(only)); }
  Diagnostics& operator+=(Diagnostics more);
};

}  // namespace resize_fix
