#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What came of running a model, as reports show it.
namespace resize_fix {

struct Verification {
  enum class Result : uint8_t { Verified, Differs, CouldNotCheck };

  Result result = Result::Verified;
  // Empty if verified.
  std::string reason{};
  // The first node or output that differs, and by how much where that is a number.
  std::string place{};
  std::optional<double> difference{};
  bool inSteps = false;
  // What was compared with what.
  std::vector<std::string> checks{};
  std::string runtimeVersion{};
  // Those that differ from what ONNX Runtime gave for the original nodes, as findings foretold.
  size_t movedValues = 0;
  // What the verdict's first line must add, such as that only the nodes agree.
  std::vector<std::string> caveats{};
  // What there was no time for.
  std::vector<std::string> unchecked{};
};

inline std::string_view nameOf(Verification::Result result) {
  return std::array{"verified", "differs", "could not check"}.at(static_cast<size_t>(result));
}

// What --runner ran.
struct RunnerSummary {
  // The nodes to try, those that it gets right as they are written, and those of them that were
  // only sampled.
  size_t nodes = 0;
  size_t right = 0;
  size_t sampled = 0;
  size_t models = 0;
  size_t calls = 0;
  // The type that it seems to compute floats in, which sets the tolerance.
  std::string precision{};
};

}  // namespace resize_fix
