#pragma once

#include <cmath>

#include "lib/execute/deviation.h"
#include "lib/execute/subject.h"

namespace resize_fix {

// How near a run comes to the expected outputs.
struct Fit {
  // Tight: within the rounding error of the element type. Loose: within the rounding error of an
  // 8-bit image or of a table of weights.
  enum class Level : uint8_t { Far, Loose, Tight };
  Level level = Level::Far;
  // The mean difference, as a fraction of each output's largest value. Fits are ranked by it.
  double mean = INFINITY;
  // The name and the deviation of the output that differs most.
  std::string output{};
  Deviation deviation{};
};

// The files of --expect.
class ExpectedOutputs {
 public:
  // Throws Error if a file cannot be read, or names no output.
  ExpectedOutputs(Subject& model, const VerifyOptions& options);

  [[nodiscard]] std::vector<std::string> names() const;
  // Throws Error if a file has another shape or type than its output.
  void checkAgainst(const Tensors& outputs);
  [[nodiscard]] Fit fitOf(const Tensors& outputs) const;

 private:
  struct Entry {
    std::string path;
    Constant tensor;
    // The tolerances for Fit::Level::Loose and Fit::Level::Tight.
    Tolerance loose;
    Tolerance tight;
  };

  std::map<std::string, Entry> entries_;
};

}  // namespace resize_fix
