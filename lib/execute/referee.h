#pragma once

#include "lib/execute/deviation.h"
#include "lib/execute/node_pair.h"

namespace resize_fix {

// Makes the data for one sample of a node, and knows the correct output.
class Referee {
 public:
  Referee(const NodePair& pair, const NodeSample& sample) : pair_(pair), sample_(sample) {}

  // The test data. Neighbouring values are far apart, and each is exact in float16, so any wrong
  // pixel is detected.
  [[nodiscard]] Constant data() const { return dataFor(sample_.resize); }
  // The output according to the specification's formula. Integers that are not quantized are not
  // rounded, so that a backend that truncates is detected.
  [[nodiscard]] Constant expected(Constant data) const {
    return outputOf(sample_.resize, std::move(data), Arithmetic::Exact);
  }
  // Returns nothing if a device's output for data() is correct. Otherwise says where it is wrong
  // and, if a known interpretation matches, what the device computes instead.
  [[nodiscard]] std::optional<std::string> faultIn(Constant output, const Device& device,
                                                   const VerifyOptions& limits) const;

 private:
  [[nodiscard]] Constant dataFor(const Resize& resize) const;
  [[nodiscard]] Constant outputOf(const Resize& resize, Constant data, Arithmetic arithmetic) const;
  [[nodiscard]] std::string misreadingIn(const Constant& output, const Tolerance& tolerance) const;

  const NodePair& pair_;
  const NodeSample& sample_;
};

}  // namespace resize_fix
