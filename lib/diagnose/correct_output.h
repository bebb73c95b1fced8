#pragma once

#include "lib/diagnose/outline.h"
#include "lib/execute/tolerance.h"
#include "lib/execute/verification.h"

namespace resize_fix {

// What a device should give for one output.
struct CorrectOutput {
  // The output's name in messages.
  std::string name;
  Constant tensor;
  // Nothing if the values are random, so that only their shape is known.
  std::optional<Tolerance> tolerance;
  // Whether the device or the model rounds to fewer bits than float32 has.
  bool isCoarse;
  // Whether the output concatenates values of different magnitudes, such as a detector's boxes and
  // scores. Each channel is then judged against its own largest value.
  bool isMixed = false;

  // `tensor` is the correct value of the part's output.
  static CorrectOutput of(const Part& part, Constant tensor, const Device& device,
                          const VerifyOptions& options);
  [[nodiscard]] Symptom judge(Constant actual, const Device& device) const;
  // The largest difference that is allowed in any value.
  [[nodiscard]] double limit() const;
};

// The symptom of a run that gave no output.
Symptom symptomOf(const Run& run);

// "3.1%"
std::string percent(double share);

}  // namespace resize_fix
