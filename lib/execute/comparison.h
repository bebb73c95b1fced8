#pragma once

#include "lib/execute/deviation.h"
#include "lib/execute/node_pair.h"
#include "lib/execute/runtime.h"

namespace resize_fix {

// What the two kinds of check share. They throw Differs, or Error if they cannot check.
struct Comparison {
  const Change& change;
  const VerifyOptions& options;
  Runtime& runtime;
  TimeLimit& time;
  Subject& original;
  // The original after the repairs alone: what the result is meant to compute.
  Subject& repaired;
  // The same, but each node that was told how to sample is still a Resize.
  Subject& unlowered;
  Subject& result;
  std::vector<NodePair> pairs;
  Verification& verification;
};

struct NodeChecks {
  size_t compared = 0;
  // Values that differ from ONNX Runtime's for the original, as foretold, and the first node that
  // keeps its meaning all the same. The whole original is then no yardstick.
  size_t moved = 0;
  std::string miscomputed{};
};

// Runs each rewritten Resize by itself; with `all`, the others too. Throws Error if there is no
// time to run each once.
NodeChecks checkNodes(Comparison& comparison, bool all);

// Whether a run failed for something that ONNX Runtime lacks, and not for a fault of the model.
bool isBeyondRuntime(const Run& run, Runtime& runtime, const ModelFile& model);

// Runs the whole model. Finding the samples comes first, and the verdict after that on the nodes,
// which can name the first that differs.
class WholeModelCheck {
 public:
  explicit WholeModelCheck(Comparison& comparison);

  // Whether there is a model that the result should equal.
  [[nodiscard]] bool hasReference() const { return !references_.empty(); }
  void dropReference(const std::string& why);
  void finish();

 private:
  void chooseReference();
  void requireToRunLikeOriginal();
  bool findSamples(const ModelFile& model);
  void compareSample(size_t sample, Deviations& deviations, Tensors& outputs);
  [[nodiscard]] std::optional<Differs> compareOutputs(const Tensors& expected,
                                                      const Tensors& actual,
                                                      Deviations& deviations) const;
  void holdRewrittenNodes(size_t sample);
  void describeRuns(const std::string& shapes, const Deviations& deviations);
  void checkOptimizer(std::span<const Tensors> unoptimized);

  Comparison& comparison_;
  std::vector<Probe> probes_;
  const ModelFile* reference_ = nullptr;
  // Inputs that it accepts, and its outputs for each.
  std::vector<Tensors> samples_;
  std::vector<Tensors> references_;
  std::string referenceName_ = "the original";
  // Why that is not the original, or why there is none.
  std::string why_;
  std::string lastError_;
  bool isDynamic_ = false;
  // The time limit has ended the search for samples.
  bool isCut_ = false;
  bool isMagnified_ = false;
};

}  // namespace resize_fix
