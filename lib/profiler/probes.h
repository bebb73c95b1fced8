#pragma once

#include "lib/execute/device.h"
#include "lib/target/profile/interpretation.h"
#include "lib/target/profile/kind.h"

// Probes are the small models that a profile is made from. Each is determined by its group and its
// number alone.
namespace resize_fix {

enum class ProbeGroup : uint8_t {
  // A Relu in each opset, and first an Identity.
  Opsets,
  Resizes,
  StaticReplacements,
  DynamicReplacements,
  Resamplers,
  ResamplerReplacements,
};

struct ProbeBudget {
  ProbeGroup group;
  // The number of models to choose among, and the most of them that are run.
  int64_t drawn;
  size_t most;
  // How many of those check what is already trusted.
  size_t checks;
  // How many come after the checks, to clear what a failed check has put in doubt.
  size_t followUps = 0;
};
// At most 600 models are run, including those that measure the precision and those that check that
// the backend still responds.
constexpr auto kProbeBudgets = std::to_array<ProbeBudget>({
    {ProbeGroup::Opsets, 23, 23, 0},
    {ProbeGroup::Resizes, 20000, 325, 46, 22},
    {ProbeGroup::StaticReplacements, 1200, 115, 24},
    {ProbeGroup::DynamicReplacements, 200, 30, 6},
    {ProbeGroup::Resamplers, 600, 55, 8},
    {ProbeGroup::ResamplerReplacements, 200, 36, 6},
});

// The first probes of the group Resizes are the nodes that most models have. They are always run,
// so that a failure with another cause cannot put such a node in doubt.
constexpr int64_t kUsualResizes = 4;

// The backend's result for one probe.
struct ProbeAnswer {
  enum class Outcome : uint8_t { Correct, Wrong, Refused };
  static constexpr std::string_view kOtherShape = "its output has another shape";

  Outcome outcome;
  // The backend's error, or the known wrong interpretation that fits.
  std::string message{};
  // For a Resize, the interpretations that explain the backend's output.
  Interpretations fits{};
};

// What is known of a probe without its model.
struct ProbeEntry {
  ProbeGroup group;
  int64_t number;
  std::vector<NodeKind> kinds{};
  // These are set for a Resize. `visible` has the interpretations that would change its output.
  std::string attributes{};
  Mode mode = Mode::Nearest;
  size_t own = 0;
  Interpretations visible{};

  std::optional<ProbeAnswer> answer{};
  // Its model could not be made after all.
  bool isDropped = false;
};

// All probes that may be run. Dynamic models are left out unless `withDynamic` is true.
std::vector<ProbeEntry> drawProbes(bool withDynamic);

// The types whose rounding a backend shows in plain operators, and in Conv and MatMul.
struct Precisions {
  ElementType plain;
  ElementType products;
};

// A probe's model, with what it takes to judge an output.
struct ProbeModel {
  Trial trial;
  Constant expected;
  // The node with the shapes of this run.
  std::optional<Resize> resize{};
  std::optional<double> step{};
  bool interpolates = true;
  bool hasProducts = false;
  // Of a tensor whose coordinates are data; otherwise 0.
  double largestCoordinate = 0;

  // Nothing if the proof for a replacement fails, or the result depends on how a tie is rounded.
  static std::optional<ProbeModel> of(const ProbeEntry& entry);
  [[nodiscard]] ProbeAnswer judge(Constant output, const Precisions& precisions,
                                  const VerifyOptions& limits, bool movesChannels) const;
};

// The interpretations that would change the output of a node with known dimensions.
Interpretations visibleIn(const Resize& resize);

}  // namespace resize_fix
