#pragma once

#include "lib/analysis/quantization.h"
#include "lib/execute/deviation.h"
#include "lib/execute/excerpt.h"
#include "lib/execute/verify.h"

namespace resize_fix {

// What was done to a node's numbers on purpose.
// Moved: it keeps its meaning, but a finding foretells that ONNX Runtime gave other values.
enum class Intent : uint8_t { Kept, Moved, Repaired, Unquantized, Approximated };

// One Resize of the original, and what stands for it in the result.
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
  // How --like or --expect has it sample.
  std::optional<Reading> reading;

  [[nodiscard]] bool isRewritten() const { return !before.isSameAs(after); }
  // For its output, of which `expected` is one.
  [[nodiscard]] Tolerance tolerance(const Constant& expected, const VerifyOptions& options,
                                    const Plugin* on = nullptr) const;
};

// In the order of the data.
std::vector<NodePair> pairNodes(Subject& original, Subject& result, const Report& report,
                                const Options& options);

}  // namespace resize_fix
