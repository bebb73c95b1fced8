#pragma once

#include "lib/execute/deviation.h"
#include "lib/execute/node_pair.h"
#include "lib/execute/runtime.h"

namespace resize_fix {

// The state that the node checks and the whole-model check share. Both throw Differs if they find a
// difference, or Error if they cannot check.
struct Comparison {
  const Change& change;
  const VerifyOptions& options;
  Runtime& runtime;
  TimeLimit& time;
  Subject& original;
  // The original after the repairs alone: what the result is meant to compute.
  Subject& repaired;
  // Like `repaired`, but each node that was told how to sample has not been replaced, and is still
  // a Resize.
  Subject& unlowered;
  Subject& result;
  std::vector<NodePair> pairs;
  Verification& verification;
};

struct NodeChecks {
  size_t compared = 0;
  // `moved` counts the values that differ from ONNX Runtime's output for the original, as findings
  // predicted. `miscomputed` names the first node that ONNX Runtime miscomputes in the original.
  // The whole original then cannot serve as the reference.
  size_t moved = 0;
  std::string miscomputed{};
};

// Runs each rewritten Resize by itself; with `all`, the others too. Throws Error if there is no
// time to run each once.
NodeChecks checkNodes(Comparison& comparison, bool all);

// Whether a run failed because ONNX Runtime lacks a feature, and not because the model is faulty.
bool isBeyondRuntime(const Run& run, Runtime& runtime, const ModelFile& model);

// Checks the whole model. The constructor finds the sample inputs. finish() gives the verdict, and
// is called after the node checks, because those can name the first node that differs.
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
  // The sets of inputs that the reference model accepts, and its outputs for each set.
  std::vector<Tensors> samples_;
  std::vector<Tensors> references_;
  std::string referenceName_ = "the original";
  // Why the reference is not the original model, or why there is no reference.
  std::string why_;
  std::string lastError_;
  bool isDynamic_ = false;
  // The time limit has ended the search for samples.
  bool isCut_ = false;
  bool isMagnified_ = false;
};

}  // namespace resize_fix
