#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/forms/form.h"
#include "lib/plan/plan.h"
#include "lib/target/cost.h"
#include "lib/target/error_phrases.h"

// A backend as data: what each release accepts, and what it really computes.
// To add one, write a file in backends/ and list it in all_targets.h.
namespace resize_fix {

// How a node or operation fails on a backend. One that is only `Doubted` is still used if there is
// no alternative. One that a profile has not measured is never used.
enum class Failure : uint8_t { Refused, LeftToCpu, Miscomputed, Doubted, Unmeasured };

class Graph;
class Measurements;
struct Release;

// A kind of node that fails. `what` completes "the backend refuses ...".
struct Limit {
  Failure failure;
  std::string_view what;
  bool (*applies)(const Resize&);
  // The value of the attribute that `what` names. Reports count each value as a cause of its own.
  std::string_view (*value)(const Resize&) = nullptr;
  // Text that follows the cause after a colon, unless it is empty.
  std::string (*detail)(const Resize&) = nullptr;
  // If this is set, it is the release that runs the node instead. It is for providers that run on
  // the CPU themselves, and so lose nothing by leaving a node to the CPU provider.
  const Release* fallback = nullptr;
};

// Like Limit, for a GridSample, an AffineGrid, a RoiAlign or an interpolation without a Resize. A
// node that is only doubted fails on some inputs or processors, and gets a note if nothing can
// replace it.
struct ResamplerLimit {
  Failure failure;
  std::string_view what;
  bool (*applies)(const Resampler&);
};

// A kind of node that fails if its inputs are all constants or dimensions, and not data.
struct ArithmeticLimit {
  Failure failure;
  std::string_view what;
  bool (*applies)(const Graph&, const Node&);
};

// One Step, with the Steps that produce its first input (`input`) and its last input (`operand`),
// and the plan that was proposed to replace `node` in this opset. For a resampler, `node` is its
// asIdleResize().
struct StepInPlan {
  const Step& step;
  const Step& input;
  const Step& operand;
  // The Steps that the input indices of the three Steps above refer to. If substitutes are used,
  // they are not the Steps of `plan`.
  const std::vector<Step>& sources;
  const Plan& plan;
  const Resize& node;
  int opset;
  // Null unless the plan is for a resampler whose coordinates are data.
  const Resampler* resampler = nullptr;
};

// Like Limit, for a kind of operation in a replacement.
struct StepLimit {
  Failure failure;
  std::string_view what;
  bool (*applies)(const StepInPlan&);
};

// A fault that lies in a neighbour of the node, whatever is done to the node itself. `find` gives
// those neighbours, and a Max(x, x) in front of each hides the pattern from the backend.
struct NeighbourLimit {
  Failure failure;
  std::string_view what;
  std::vector<const Node*> (*find)(const Graph&, const Node& resize);
};

// Turns a node whose dimensions are known into the node that the backend computes in its place.
// `what` completes "the backend ...".
struct Misreading {
  std::string_view what;
  std::function<void(Resize&)> apply;
  // The error appears only at unusual dimensions, so it is ignored for scales or sizes that are
  // known only at run time.
  bool rare = false;
  // If this is set, it returns the text that follows `what` for an affected node.
  std::function<std::string(const Resize&)> value{};
};

enum class Basis : uint8_t { Run, Source };

// A limit that concerns the whole model, and not one node or operation.
enum class ModelLimit : uint8_t {
  // The backend refuses dynamic shapes, for a Resize and for the operators that replace one.
  DynamicShapes,
  // It fails on a model that has an input which nothing reads.
  UnreadInputs,
  // It refuses a model unless it can show that joined tensors fit at every input size.
  JoinsThatMayNotFit,
  // Its optimizer drops the Q/DQ around an interpolating Resize.
  QdqAroundResize,
  // By default it may compute in float16 or bfloat16, which cannot hold a coordinate.
  LowPrecision,
};

struct Release {
  std::string_view version;
  Basis basis;
  std::vector<Limit> limits{};
  std::vector<Misreading> misreadings{};
  // Each way in which the backend may round a coordinate, depending on the build or device. A node
  // must be correct under all of them.
  std::vector<Arithmetic> arithmetics{Arithmetic::Exact};
  // These two lists apply in addition to the limits in Target, which hold for all releases.
  std::vector<StepLimit> stepLimits{};
  std::vector<ModelLimit> modelLimits{};
  // Null if the release could not be timed.
  const Costs* costs = nullptr;
  std::vector<ResamplerLimit> resamplerLimits{};
  std::vector<ArithmeticLimit> arithmeticLimits{};
  // This is set for a profile. The measurements judge nodes and operations, as limits do.
  const Measurements* measurements = nullptr;
};

// What a target would rather have, where there is a choice.
enum class Preference : uint8_t {
  // Constant scales stay scales, where sizes would do too.
  ScalesAsWritten,
  // If a Resize lies between a DQ and a Q, its replacement has Q/DQ pairs between its operations
  // too.
  QuantizedSteps,
  // An unused roi is an empty tensor from opset 13, and not an empty name.
  EmptyRoiTensor,
  // A node that the backend refuses is replaced, even by operations that it leaves to the CPU.
  CpuOverRefusal,
  // The target's own limits on operations are a guess. If the user also names a real backend, that
  // backend's limits are used instead.
  LimitsOfNamedBackend,
  // An initializer that is also an input counts as a constant, as the backend runs no other value.
  DefaultsAsConstants,
  // The backend's GatherElements is slow, so pixels with few channels get a Gather on the last
  // axis.
  GatherOnLastAxis,
};

struct Target {
  std::string_view name;
  // The name that the backend's makers use, if it differs from `name`.
  std::string_view title{};
  std::string_view summary;
  // Users' scripts may hold these, so none may be removed or given to another target.
  std::vector<std::string_view> aliases{};
  // The software whose version numbers the releases use.
  std::string_view versionOf{};
  std::string_view source{};
  // Oldest first.
  std::vector<Release> releases{};
  std::vector<StepLimit> stepLimits{};
  std::vector<ResamplerLimit> resamplerLimits{};
  std::vector<NeighbourLimit> neighbourLimits{};
  std::vector<ModelLimit> modelLimits{};
  // If the target has no measured costs, these replacements are tried before the others.
  std::vector<Form> firstForms{};
  std::vector<Preference> preferences{};
  // These two hold for the operators that replace a Resize too.
  std::vector<ElementType> missingTypes{};
  std::vector<Limit> tensorLimits{};
  // Upsample has had a list of scales since opset 7. Few backends read the older node.
  int oldestOpset = 7;
  // Two weights that differ by less than this are equal in the type that the backend computes in.
  double tolerance = kWeightTolerance;
  // The type that it may compute in, if it has ModelLimit::LowPrecision.
  ElementType lowPrecision = ElementType::Float16;
  // A problem that users report and that we cannot fix. `applies` selects the affected nodes.
  struct Advice {
    std::string_view problem;
    // A "{}" stands for the command that pins the model's shapes, or for advice to export again.
    std::string_view help;
    bool (*applies)(const Resize&);
    // The first release that it holds for.
    std::string_view since{};
  };
  std::vector<Advice> advice{};
  ErrorPhrases errors{};

  [[nodiscard]] bool prefers(Preference preference) const {
    return std::ranges::count(preferences, preference) > 0;
  }
};

// The targets that are described in backends/.
std::span<const Target> allTargets();

template <typename Item>
std::vector<Item> operator+(std::vector<Item> list, const std::vector<Item>& more) {
  list.insert(list.end(), more.begin(), more.end());
  return list;
}

}  // namespace resize_fix
