#include "lib/execute/time_limit.h"

#include <fmt/format.h>

namespace resize_fix {

double TimeLimit::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void TimeLimit::begin(std::string step, double share) {
  step_ = std::move(step);
  const double now = elapsed();
  end_ = now + (seconds_ - now) * share;
}

void TimeLimit::renew(std::string step) {
  step_ = std::move(step);
  end_ = elapsed() + seconds_;
  if (progress_) progress_(step_, elapsed());
}

void TimeLimit::check() const {
  const double now = elapsed();
  if (seconds_ > 0 && now >= end_) throw OutOfTime();
  if (progress_) progress_(step_, now);
}

std::string TimeLimit::describe() const {
  return fmt::format("the time limit of {} s (--verify-timeout)", seconds_);
}

}  // namespace resize_fix
