#pragma once

#include "lib/analysis/quantization.h"
#include "lib/execute/excerpt.h"
#include "lib/execute/verify.h"

namespace resize_fix {

// One Resize or resampler of the original, and what stands for it in the result.
struct NodePair {
  std::string place;
  Excerpt::Bounds bounds;
  Excerpt before;
  Excerpt after;
  Intent intent;
  // How many values findings allow to differ from ONNX Runtime's for the original.
  size_t foretold;
  // A finding says that ONNX Runtime miscomputes the node, also once it is repaired.
  bool isMiscomputed;
  // Of the DQ before the node and the Q after it, where the excerpts include them.
  std::optional<Grid> inputGrid;
  std::optional<Grid> outputGrid;
  bool inMainGraph;
  bool interpolates;
  // The node as the last repair meant it, where the log has that.
  std::optional<Resize> meant;
  // It now takes its dimensions from a skip connection, so it differs where the original did not
  // fit.
  bool followsNeighbour;
  bool isResampler = false;
  // The largest coordinate that a resampler computes from its inputs, in pixels.
  double largestCoordinate = 0;

  [[nodiscard]] bool isRewritten() const { return before != after; }
  // What the node is to compute on data of this shape. `written` is the node as the repairs wrote
  // it, which only supplies the numbers known only at run time.
  [[nodiscard]] std::optional<Resize> meaningAt(const Terms& shape,
                                                std::optional<Resize> written) const;
};

// The Resize nodes in the order of the data, and then the resamplers.
std::vector<NodePair> pairNodes(Subject& original, Subject& result, const Report& report);

}  // namespace resize_fix
