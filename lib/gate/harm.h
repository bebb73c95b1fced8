#pragma once

#include <span>

#include "lib/gate/context.h"

// The checks that each edit must pass once it is written. "Do no harm" in CONTRIBUTING.md
// states them.
namespace resize_fix {

// One fix on its way into the graph.
struct WrittenFix {
  WrittenFix(const Context& context, Diagnostic& diagnostic);

  Diagnostic& diagnostic;
  // Of the Resize or resampler that it is about; null if it is about none.
  const Value* output = nullptr;
  const Value* data = nullptr;
  // Its nodes are filled in as they become known.
  LoggedEdit entry;
  // The shape that the node had when the model ran, as far as that is known.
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
