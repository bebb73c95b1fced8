#pragma once

#include <onnx/onnx_pb.h>

#include "lib/graph/graph.h"

namespace resize_fix {

// The last opset whose revisions crossOpset knows, though the linked onnx may not.
constexpr int kNewestStudiedOpset = 29;

// A node as it would be written in another opset. Making one does not edit the graph.
struct Draft {
  struct Input {
    // Null for a new constant, which `facts` holds in full.
    const Value* value = nullptr;
    // Nothing if the input is left out.
    std::optional<Facts> facts{};
  };

  const Node* node;
  // The operator and its attributes.
  onnx::NodeProto proto;
  std::vector<Input> inputs{};
  bool changed = false;
  // If one of these is set, the node is placed between a Flatten at axis `flattenAt` and a Reshape,
  // or between two Transposes with `perm`.
  std::optional<int64_t> flattenAt{};
  Integers perm{};
};

// Takes the draft from opset `version - 1` up to `version`, or back down. Throws Error unless that
// is known to keep its meaning. Whether the result fits the schema is for the caller to check.
void crossOpset(const Graph& graph, Draft& draft, int version, bool up);

}  // namespace resize_fix
