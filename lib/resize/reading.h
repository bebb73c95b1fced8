#pragma once

#include <map>
#include <string>

#include "lib/resize/resize.h"

namespace resize_fix {

// A framework that models are exported from.
enum class Framework : uint8_t { PyTorch, TensorFlow };

// Another way for a node to sample, which gives the same dimensions.
struct Reading {
  Kernel kernel;
  // For every axis, in place of the node's own list. Empty to keep that.
  Numbers scales{};

  [[nodiscard]] Resize of(const Resize& resize) const;
  // Whether it gives other values, at any size that can occur, than the node does in this
  // arithmetic.
  [[nodiscard]] bool changes(const Resize& resize, Arithmetic arithmetic = Arithmetic::Exact) const;
  // The same, in exact arithmetic or that of any release of ONNX Runtime.
  [[nodiscard]] bool changesInAnyArithmetic(const Resize& resize) const;
};

// What --expect has in mind for a node.
struct Proposal {
  Reading reading;
  // Whose interpretation it is, and what shows it to be correct. Empty while it is only being
  // tried.
  std::string evidence{};
};
// By the address of each node's output.
using Proposals = std::map<std::string, Proposal>;

}  // namespace resize_fix
