#pragma once

#include "lib/execute/trial_model.h"

namespace resize_fix {

// Runs a model with no Resize, and returns the type whose rounding the result shows.
// Throws Error if that fails: the fault is then the device's own.
// With `quantized`, the model is quantized too, for a device that has no floats.
ElementType probe(Device& device, const VerifyOptions& limits,
                  std::optional<ElementType> quantized);

// Makes the data for one sample of a node, and judges what a device makes of it.
class Referee {
 public:
  Referee(const NodePair& pair, const NodeSample& sample, ElementType precision,
          const VerifyOptions& limits);

  // Neighbours are far apart in it, and float16 holds each value, so no wrong pixel can hide.
  [[nodiscard]] Constant data() const;
  // Nothing if the output is right. Otherwise where it is wrong, and the misreading that fits.
  [[nodiscard]] std::optional<std::string> faultIn(Constant output) const;

 private:
  [[nodiscard]] Constant dataOf(const Integers& shape) const;
  [[nodiscard]] Constant outputOf(const Resize& resize, Arithmetic arithmetic) const;
  [[nodiscard]] std::string misreadingIn(const Constant& output) const;

  Resize resize_;
  ElementType type_;
  std::optional<Grid> inputGrid_;
  std::optional<Grid> outputGrid_;
  // The data is `lowest_` and whole multiples of `step_` more: in steps, if it is quantized.
  double lowest_ = 0;
  double step_ = 1;
  Tolerance tolerance_;
};

}  // namespace resize_fix
