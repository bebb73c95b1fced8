#pragma once

#include <span>

#include "lib/gate/context.h"

// The checks that each edit must pass once it is written. "Do no harm" in CONTRIBUTING.md
// states them.
namespace resize_fix {

// One fix while it is being written to the graph and checked.
struct WrittenFix {
  WrittenFix(const Context& context, Diagnostic& diagnostic);

  Diagnostic& diagnostic;
  // The output and the data input of the Resize or resampler that the fix is about. Both are null
  // if it is about neither.
  const Value* output = nullptr;
  const Value* data = nullptr;
  // The Resize members of the entry are filled in as they become known.
  LoggedEdit entry;
  // The node's output shape before the fix, if the model could run and as far as it is known.
  std::optional<Terms> oldShape{};
  // See findMisinferred().
  const Node* misreadShape = nullptr;
};

struct Harm {
  enum class Kind : uint8_t { Miswritten, Misfit, Tie, Input, Branches };
  Kind kind;
  // Completes "the fix is not applied, since ...".
  std::string reason;
};

// Reads back the changes, which are all written, and completes their entries.
std::optional<Harm> findHarm(const Context& context, std::span<WrittenFix> changes);

}  // namespace resize_fix
