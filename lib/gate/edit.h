#pragma once

#include <variant>

#include "lib/gate/gate.h"
#include "lib/opset/conversion.h"
#include "lib/resize/write.h"

// An edit is a plain value that says what to change. Only the Editor can make the change.
namespace resize_fix {
namespace edit {

// Gives a node other inputs or attributes: a Resize that has no meaning yet, or a node near one.
struct Rewire {
  const Node* node;
  std::vector<Operand> inputs;
  Attributes attributes{};
  std::vector<std::string> removedAttributes{};
  // What the Resize must read as afterwards, where the pass knows that.
  std::optional<Resize> meant{};

  // Changes one input.
  static Rewire of(const Node& node, size_t input, Operand operand);
};

// What read the value reads the operand. An output of a graph keeps its name.
struct Substitute {
  const Value* value;
  Operand operand;
};

// The same for a value that is no output of a graph, with no Identity in between. Its node goes
// once nothing reads any of its outputs.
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
// An input that has a default becomes that constant. Any other must be unread.
struct RemoveInput { const Value* input; };
// Loading sorts the nodes, moves strays and skips repeats. This has the file follow.
struct KeepAsLoaded { const Scope* scope; };
struct Rename { const Node* node; };
struct SetDocString { const Node* node; std::string text; };
struct SetMetadata { std::string key; std::string text; };
// Of every node but the Resize nodes, which need edits of their own.
struct Convert { std::shared_ptr<const OpsetConversion> conversion; };
// For a Resize that means the same in that opset.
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
  // No later round could find it again, since the node may be rewritten by then.
  bool lasts = false;
  // The user asked for the edit. If it is also mandatory, ignoring the rule only hides the finding.
  bool isRequested = false;
  bool isMandatory = false;
  // Only the log has it.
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
