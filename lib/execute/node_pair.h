#pragma once

#include "lib/analysis/quantization.h"
#include "lib/execute/excerpt.h"
#include "lib/execute/verify.h"

namespace resize_fix {

// One Resize or resampler of the original, and the nodes that correspond to it in the result.
struct NodePair {
  std::string place;
  Excerpt::Bounds bounds;
  Excerpt before;
  Excerpt after;
  Intent intent;
  // How many values may differ from ONNX Runtime's output for the original, according to the
  // findings.
  size_t foretold;
  // Whether a finding says that ONNX Runtime miscomputes the node, even after it is repaired.
  bool isMiscomputed;
  // The quantization of the DQ before the node and of the Q after it, if the excerpts include them.
  std::optional<Grid> inputGrid;
  std::optional<Grid> outputGrid;
  bool inMainGraph;
  bool interpolates;
  // The node as the last repair intended it, if the log of edits has recorded that.
  std::optional<Resize> meant;
  // Whether the node now takes its output dimensions from a skip connection. It then differs from
  // the original wherever the original's output did not match that connection.
  bool followsNeighbour;
  bool isResampler = false;
  // The largest coordinate that a resampler computes from its inputs, in pixels.
  double largestCoordinate = 0;

  [[nodiscard]] bool isRewritten() const { return before != after; }
  // What the node should compute on data of this shape. `written` is the node as the repairs wrote
  // it. It only supplies the numbers that are known only at run time.
  [[nodiscard]] std::optional<Resize> meaningAt(const Terms& shape,
                                                std::optional<Resize> written) const;
};

// Pairs the Resize nodes in topological order, and then the resamplers.
std::vector<NodePair> pairNodes(Subject& original, Subject& result, const Report& report);

}  // namespace resize_fix
