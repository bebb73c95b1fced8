#pragma once

#include "lib/execute/node_pair.h"

namespace resize_fix {

// One way to write a node, and its result on the device.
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

  // The attempt for the nodes that the pair has in the result. Throws Error if they cannot be run.
  Attempt& attemptOf(const NodePair& pair, const std::vector<NodeSample>& samples);
  // Runs the attempts in one call to the device. In each list, the attempts after the first correct
  // one may be skipped.
  void run(std::string_view what, const std::vector<std::vector<Attempt*>>& lists);

 private:
  void judge(Attempt& attempt, const NodeSample& sample, Run run) const;

  Device& device_;
  VerifyOptions limits_;
  std::map<std::string, Attempt> attempts_;
};

}  // namespace resize_fix
