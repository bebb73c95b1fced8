#pragma once

#include "lib/execute/deviation.h"
#include "lib/execute/node_pair.h"

namespace resize_fix {

// Makes the data for one sample of a node, and knows the correct output.
class Referee {
 public:
  Referee(const NodePair& pair, const NodeSample& sample) : pair_(pair), sample_(sample) {}

  // Neighbours are far apart in it, and float16 holds each value, so no wrong pixel can hide.
  [[nodiscard]] Constant data() const { return dataFor(sample_.resize); }
  // By the specification's formula. Plain integers are not rounded, so that a cut-off fraction
  // shows.
  [[nodiscard]] Constant expected(Constant data) const {
    return outputOf(sample_.resize, std::move(data), Arithmetic::Exact);
  }
  // Nothing if a device's output for data() is correct. Otherwise where it is wrong, and the
  // misreading that fits.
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
