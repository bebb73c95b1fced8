#pragma once

#include <cmath>

#include "lib/execute/deviation.h"
#include "lib/execute/subject.h"

namespace resize_fix {

// How near a run comes to the expected outputs.
struct Fit {
  // Tight is the rounding of the type. Loose is that of an 8-bit image or a table of weights.
  enum class Level : uint8_t { Far, Loose, Tight };
  Level level = Level::Far;
  // The mean difference, as a share of each output's largest value. It orders fits.
  double mean = INFINITY;
  // Of the output that is furthest off.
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
    // For each Fit::Level above Far.
    Tolerance loose;
    Tolerance tight;
  };

  std::map<std::string, Entry> entries_;
};

}  // namespace resize_fix
