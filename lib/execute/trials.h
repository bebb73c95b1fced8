#pragma once

#include "lib/execute/node_pair.h"

namespace resize_fix {

// One way to write a node, and what the device made of it.
struct Attempt {
  NodePair pair;
  std::vector<NodeSample> samples;
  // The number of samples for which the device's output was correct.
  size_t passed = 0;
  std::optional<Verdict> verdict{};
  bool broke = false;

  [[nodiscard]] bool isRight() const { return !pair.after.readsData() || passed == samples.size(); }
};

// Runs each distinct attempt once, however many nodes share it.
class Trials {
 public:
  Trials(Device& device, VerifyOptions limits) : device_(device), limits_(std::move(limits)) {}

  // For what stands for the pair's node in its result. Throws Error if that cannot be run.
  Attempt& attemptOf(const NodePair& pair, const std::vector<NodeSample>& samples);
  // In one call. Of each list, those after the first that is correct may stay unjudged.
  void run(std::string_view what, const std::vector<std::vector<Attempt*>>& lists);

 private:
  void judge(Attempt& attempt, const NodeSample& sample, Run run) const;

  Device& device_;
  VerifyOptions limits_;
  std::map<std::string, Attempt> attempts_;
};

}  // namespace resize_fix
