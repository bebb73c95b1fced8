#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "lib/forms/form.h"
#include "lib/plan/plan.h"
#include "lib/target/cost.h"

// A backend as data: what each release accepts, and what it really computes.
// To add one, write a file in backends/ and list it in all_targets.cpp.
namespace resize_fix {

// What is only doubted is still used where nothing else will do.
enum class Failure : uint8_t { Refused, LeftToCpu, Miscomputed, Doubted };

// A kind of node that fails. `what` completes "the backend refuses ...".
struct Limit {
  Failure failure;
  std::string_view what;
  bool (*applies)(const Resize&);
  // The value of the attribute that `what` names. Reports count each value as a cause of its own.
  std::string_view (*value)(const Resize&) = nullptr;
  // Text that follows the cause after a colon, unless it is empty.
  std::string (*detail)(const Resize&) = nullptr;
};

// A step, the ones whose outputs are its first and last input, and the plan that a form proposed
// for the node, in this opset.
struct StepInPlan {
  const Step& step;
  const Step& input;
  const Step& operand;
  const Plan& plan;
  const Resize& node;
  int opset;
};

// The same for a kind of step in what replaces a node.
struct StepLimit {
  Failure failure;
  std::string_view what;
  bool (*applies)(const StepInPlan&);
};

// Turns a node whose lengths are known into the node that the backend computes in its place.
// `what` completes "the backend ...".
struct Misreading {
  std::string_view what;
  void (*apply)(Resize&);
  // Shows only at odd lengths, so it is not held against scales or sizes that the run decides.
  bool rare = false;
};

enum class Basis : uint8_t { Run, Source };

struct Release {
  std::string_view version;
  Basis basis;
  std::vector<Limit> limits{};
  std::vector<Misreading> misreadings{};
  // Each way in which it may round a coordinate, by build or device. All must be right.
  std::vector<Arithmetic> arithmetics{Arithmetic::Exact};
  // Its optimizer drops the Q/DQ around an interpolating Resize.
  bool dropsQdq = false;
  // Beside those of all the target's releases.
  std::vector<StepLimit> stepLimits{};
  // It fails on a model that has an input which nothing reads.
  bool refusesUnreadInputs = false;
  // Null where it could not be timed.
  const Costs* costs = nullptr;
  // For a provider that is itself the CPU: what runs the nodes that it leaves, at no loss.
  std::shared_ptr<const Release> fallback{};
};

// What constant scales should be, where either would do.
enum class Preference : uint8_t { Sizes, AsWritten };

struct Target {
  std::string_view name;
  std::string_view summary;
  // Whose version numbers the releases have.
  std::string_view versionOf{};
  std::string_view source{};
  // Oldest first.
  std::vector<Release> releases{};
  std::vector<StepLimit> stepLimits{};
  // Where it has no costs: replacements to try ahead of the others.
  std::vector<Form> firstForms{};
  Preference preference = Preference::Sizes;
  // What replaces a Resize between a DQ and a Q should have such pairs between its own steps.
  bool prefersQuantized = false;
  // For an unused roi from opset 13, in place of an empty name.
  bool prefersEmptyRoiTensor = false;

  // Hold for the operators that replace a Resize too.
  bool needsStaticShapes = false;
  // It refuses a model unless it can show that joined tensors fit at every length.
  bool needsLengthsToFit = false;
  std::vector<ElementType> missingTypes{};
  std::vector<Limit> tensorLimits{};
  // Weights closer than this are equal in the type that it computes in.
  double tolerance = kWeightTolerance;
  // Trouble that users report and that we cannot cure; `applies` picks the nodes.
  struct Advice {
    std::string_view problem;
    // A "{}" stands for the model's --input-shape options.
    std::string_view help;
    bool (*applies)(const Resize&);
    // The first release that it holds for.
    std::string_view since{};
  };
  std::vector<Advice> advice{};
  // Its step limits are a guess at a backend that we don't know, and so yield to one that is named.
  bool yields = false;
  // A node that it refuses is worth replacing even by steps that it leaves to the CPU.
  bool runsRestOnCpu = false;
};

std::span<const Target> allTargets();

template <typename Item>
std::vector<Item> operator+(std::vector<Item> list, const std::vector<Item>& more) {
  list.insert(list.end(), more.begin(), more.end());
  return list;
}

}  // namespace resize_fix
