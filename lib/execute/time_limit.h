#pragma once

#include <chrono>

#include "lib/execute/verify_options.h"

namespace resize_fix {

struct OutOfTime {};

// The time that verifying one model may take, and what it is being spent on.
class TimeLimit {
 public:
  // A value of 0 seconds means no limit.
  TimeLimit(double seconds, Progress progress)
      : seconds_(seconds), progress_(std::move(progress)) {}

  // Starts a phase of the work, which may take this fraction of the remaining time.
  void begin(std::string step, double share = 1);
  // Starts a phase of the work, which may take the full time limit, counted from now.
  void renew(std::string step);
  // Reports progress. Throws OutOfTime once the current phase has used up its time.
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
