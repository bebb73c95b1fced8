#pragma once

#include <map>
#include <string>

#include "lib/resize/resize.h"

namespace resize_fix {

// A framework that models are exported from.
enum class Framework : uint8_t { PyTorch, TensorFlow };

// Another interpretation of a node: it samples differently, but gives the same dimensions.
struct Reading {
  Kernel kernel;
  // One scale per axis, in place of the node's own scales or sizes. Empty to keep the node's own.
  Numbers scales{};

  [[nodiscard]] Resize of(const Resize& resize) const;
  // Whether this interpretation gives different values than the node computed in `arithmetic`, at
  // any size that can occur.
  [[nodiscard]] bool changes(const Resize& resize, Arithmetic arithmetic = Arithmetic::Exact) const;
  // Like changes(), for exact arithmetic and for the arithmetic of every release of ONNX Runtime.
  [[nodiscard]] bool changesInAnyArithmetic(const Resize& resize) const;
};

// The interpretation that --expect proposes for a node.
struct Proposal {
  Reading reading;
  // Whose interpretation this is, and what shows it to be correct. Empty while the proposal is only
  // being tried.
  std::string evidence{};
};
// The key is the address of the node's output (see addressOf).
using Proposals = std::map<std::string, Proposal>;

}  // namespace resize_fix
