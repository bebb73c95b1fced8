#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/target/target.h"

namespace resize_fix {

// A node or an operation, reduced to the features in which backends are known to differ. Profiles
// store these words, so none may be renamed or get another meaning.
struct NodeKind {
  // An operator, with its mode where that selects the kernel: "Resize linear".
  std::string subject;
  std::vector<std::string> features{};

  // "Resize linear: half_pixel, NCHW, scales"
  [[nodiscard]] std::string text() const;
  static NodeKind parse(std::string_view text);

  // The subject without its mode.
  [[nodiscard]] std::string family() const { return subject.substr(0, subject.find(' ')); }
  // Whether it is a resampling operator, and not an operation that replaces one.
  [[nodiscard]] bool resamples() const;
  [[nodiscard]] bool has(std::string_view feature) const;
  // Whether an input's shape is known only at run time.
  [[nodiscard]] bool isDynamic() const;
  // Whether an axis that the node works along is dynamic, and not only the batch.
  [[nodiscard]] bool mayHaveAnySize() const;
};

constexpr std::string_view kOpsetSubject = "opset";

// Adds the features that follow from the others. Profiles do not write those out.
NodeKind withImpliedFeatures(NodeKind kind);
// "version 13" for opset 17. `revisions` are the opsets in which the operator was revised.
std::string versionAmong(int opset, const std::vector<int>& revisions);

// "NCHW", "NHWC" or "rank 3", with a remark if the resized axes are unusual.
std::string layoutOf(const Resize& resize);

// The difference between the weights of the last two outputs on the last axis. If the weights are
// equal, a backend that is wrong at the end of each row may still pass.
double gapAtEndOfRow(const Resize& resize);

// Whether the node's output equals its input, which can also happen with a scale just over 1.
bool onlyCopies(const Resize& resize);
// Whether it only copies an input of the model to an output.
bool leavesIdleModel(const Resize& resize);

// Whether faults seldom depend on a combination of this feature with another one.
bool isMinorFeature(std::string_view feature);

NodeKind kindOfOpset(int opset);
// What is left of a model whose only node is a Resize that copies. Some compilers refuse it.
NodeKind kindOfIdleModel();
// An Add of two tensors whose dynamic sizes are equal only at run time. TVM refuses it. A
// replacement can turn any skip connection into such an Add, because it computes its output size in
// another way.
NodeKind kindOfJoin();
// Whether the replacement has a dynamic image size, and later meets a tensor of another branch.
bool leadsToJoin(const StepInPlan& at);
// Those features of the node that depend on the sizes, scales and roi of its image axes.
std::vector<std::string> featuresOfImageAxes(const Resize& resize);
NodeKind kindOf(const Resize& resize);
// Returns nothing for an interpolation that gathers nothing.
std::optional<NodeKind> kindOf(const Resampler& node);
// Returns nothing for a Step that is written as no node, or as a resampling operator.
std::optional<NodeKind> kindOf(const StepInPlan& at);

}  // namespace resize_fix
