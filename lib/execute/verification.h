#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lib/gate/finding.h"

// What came of running a model, as reports show it.
namespace resize_fix {

// How a model, or a part of one, fared on a backend.
struct Symptom {
  enum class Kind : uint8_t { None, Wrong, Refused, Crashed, Hung };

  Kind kind = Kind::None;
  // The backend's own words or, for wrong values, how they differ.
  std::string message{};
  // The largest and the mean difference, as shares of the output's largest value.
  double error = 0;
  double meanError = 0;

  explicit operator bool() const { return kind != Kind::None; }
  [[nodiscard]] bool gaveOutput() const { return kind <= Kind::Wrong; }
};

inline std::string_view nameOf(Symptom::Kind kind) {
  return std::array{"correct", "wrong", "refused", "crashed", "hung"}.at(static_cast<size_t>(kind));
}

// The smallest part of a model that was found to fail.
struct FailingPart {
  // The node to blame, and its place among the model's operators.
  NodeName node{};
  std::string place{};
  size_t position = 0;
  Symptom symptom{};
  // The labels of all its nodes. Empty if only the whole model fails.
  std::vector<std::string> nodes{};
  // The others of them that the failure needs, and the one to blame if it helps to replace `node`.
  std::vector<std::string> accomplices{};
  std::string replacement{};
  // A Relu in its place fails in the same way.
  bool anyNodeFails = false;
  // The addresses of the Resize nodes that it holds, or holds a part of the replacement of.
  std::vector<std::string> resizes{};
  // Nodes with the same operator, which were then not tried.
  size_t alike = 0;
  // From --save-failure.
  std::string folder{};
  bool hasRealWeights = false;
  bool hasRealInputs = false;
};

// A stretch of a model that was run on the correct inputs.
struct Stretch {
  size_t first;
  size_t last;
  Symptom::Kind kind;
  double error;
};

// The whole model on one backend.
struct BackendRun {
  std::string backend;
  std::string version{};
  std::string precision{};
  // The shapes of each set of inputs.
  std::vector<std::string> inputs{};
  // Nothing if it could not be run or compared.
  std::optional<Symptom> before{};
  std::optional<Symptom> after{};
  std::vector<FailingPart> failures{};
  // Of the model that was searched, whose operators the positions count.
  std::vector<Stretch> stretches{};
  size_t operators = 0;
};

struct Verification {
  // The last two do not stop a model from being written. It fails on a backend, as the original
  // does; or the whole model could not be judged there, although its nodes could.
  enum class Result : uint8_t { Verified, Differs, CouldNotCheck, Fails, PartlyChecked };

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
  // The backends that the verdict speaks of, if it is more than ONNX Runtime's CPU provider.
  std::string backends{};

  // How the verdict starts, such as "fails on opencv 4.12.0".
  [[nodiscard]] std::string label() const {
    constexpr std::array kWords{"verified", "differs", "could not check", "fails",
                                "partly checked"};
    return kWords.at(static_cast<size_t>(result)) + (backends.empty() ? "" : " on " + backends);
  }
  [[nodiscard]] bool stopsWriting() const {
    return result == Result::Differs || result == Result::CouldNotCheck;
  }
};

inline std::string_view nameOf(Verification::Result result) {
  return std::array{"verified", "differs", "could not check", "differs", "could not check"}.at(
      static_cast<size_t>(result));
}

// What --runner ran.
struct RunnerSummary {
  // The nodes to try, those that it computes correctly as they are written, and those of them that
  // were only sampled.
  size_t nodes = 0;
  size_t right = 0;
  size_t sampled = 0;
  size_t models = 0;
  size_t calls = 0;
  // The type that it seems to compute floats in, which sets the tolerance.
  std::string precision{};
};

}  // namespace resize_fix
