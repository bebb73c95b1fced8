#pragma once

#include <chrono>

#include "lib/execute/verify_options.h"

namespace resize_fix {

struct OutOfTime {};

// The time that verifying one model may take, and what it is being spent on.
class TimeLimit {
 public:
  // 0 seconds are no limit.
  TimeLimit(double seconds, Progress progress)
      : seconds_(seconds), progress_(std::move(progress)) {}

  // The step may take this share of the time that is left.
  void begin(std::string step, double share = 1);
  // The step may take the whole time, from now on.
  void renew(std::string step);
  // Tells of the progress. Throws OutOfTime once the step has had its share.
  void check() const;
  // "the time limit of 60 s (--verify-timeout)"
  [[nodiscard]] std::string describe() const;

  [[nodiscard]] double elapsed() const;

 private:
  double seconds_;
  Progress progress_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::string step_ = "starting ONNX Runtime";
  double end_ = seconds_;
};

}  // namespace resize_fix
