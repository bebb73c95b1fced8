#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lib/gate/finding.h"

// The results of running a model, as reports show them.
namespace resize_fix {

// The result of running a model, or a part of one, on a backend.
struct Symptom {
  enum class Kind : uint8_t { None, Wrong, Refused, Crashed, Hung };

  Kind kind = Kind::None;
  // The backend's error message or, for wrong values, a description of how they differ.
  std::string message{};
  // The largest and the mean difference, as fractions of the output's largest value.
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
  // The node to blame, and its position among the model's operators.
  NodeName node{};
  std::string place{};
  size_t position = 0;
  Symptom symptom{};
  // The labels of all nodes of the part. Empty if only the whole model fails.
  std::vector<std::string> nodes{};
  // `accomplices` are the other nodes of the part that are needed for the failure. If the failing
  // node belongs to the replacement of `node`, `replacement` is its label.
  std::vector<std::string> accomplices{};
  std::string replacement{};
  // Whether a Relu in place of the part fails in the same way.
  bool anyNodeFails = false;
  // The addresses of the Resize nodes that are in the part, or whose replacement is at least partly
  // in it.
  std::vector<std::string> resizes{};
  // The number of other nodes with the same operator, which were therefore not tried.
  size_t alike = 0;
  // From --save-failure.
  std::string folder{};
  bool hasRealWeights = false;
  bool hasRealInputs = false;
};

// A range of a model's operators that was run on correct inputs.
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
  // The results for the original and for the fixed model. Each is empty if that model could not be
  // run or compared.
  std::optional<Symptom> before{};
  std::optional<Symptom> after{};
  std::vector<FailingPart> failures{};
  // These describe the model that was searched. Positions are indices among its operators.
  std::vector<Stretch> stretches{};
  size_t operators = 0;
};

struct Verification {
  // The last two results do not stop a model from being written. Fails means that it fails on a
  // backend, as the original does. PartlyChecked means that its nodes could be checked there, but
  // the whole model could not.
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
  // The number of values that differ from ONNX Runtime's output for the original nodes, as findings
  // predicted.
  size_t movedValues = 0;
  // What the verdict's first line must add, such as that only the nodes agree.
  std::vector<std::string> caveats{};
  // The checks for which there was no time.
  std::vector<std::string> unchecked{};
  // The backends that the verdict is about. Empty if it is only about ONNX Runtime's CPU provider.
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
  // `nodes` counts the nodes to try, and `right` those that the runner computes correctly as they
  // are written. `sampled` counts the correct nodes that were tested only at sample dimensions.
  size_t nodes = 0;
  size_t right = 0;
  size_t sampled = 0;
  size_t models = 0;
  size_t calls = 0;
  // The type in which the runner seems to compute floats. It determines the tolerance.
  std::string precision{};
};

}  // namespace resize_fix
