#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/target/complaint.h"
#include "lib/target/names.h"
#include "lib/target/profile/kind.h"
#include "lib/target/target.h"

namespace resize_fix {

// Why a target fails on a node.
struct Verdict {
  // "WHO refuses WHAT". A node that is left to the CPU is called `left`.
  static Verdict of(Failure failure, std::string_view what, std::string_view who,
                    std::string_view left = "the node");

  Failure failure;
  std::string reason;
  // The release whose misreadings say what it computes instead, if that is known.
  const Release* misreader = nullptr;
  // As in Complaint. It is empty where `reason` holds nothing more.
  std::string cause{};

  [[nodiscard]] Rule rule() const {
    if (failure == Failure::Refused) return Rule::TargetRefuses;
    return failure == Failure::LeftToCpu ? Rule::TargetFallsBack : Rule::TargetMiscomputes;
  }
};

// The releases that one model must run on.
class TargetSet {
 public:
  // Each is NAME or NAME@VERSION, with a name or an alias, or the path of a profile; none means
  // generic. Throws Error, with a suggestion.
  explicit TargetSet(const std::vector<std::string>& names = {});

  // Nothing if every release computes the node rightly.
  [[nodiscard]] std::optional<Verdict> judge(const Resize& resize) const;
  // The same from each target, for a node on which they have given this verdict, which comes first.
  [[nodiscard]] std::vector<Complaint> complaintsAbout(const Resize& resize,
                                                       const Verdict& verdict) const;
  // The part of that which needs no table, and so costs little.
  [[nodiscard]] std::optional<Verdict> judgeLimits(const Resize& resize) const;
  // Why no operators at all will do for this node's tensors.
  [[nodiscard]] std::optional<Verdict> judgeTensors(const Resize& resize) const;

  // The gravest objection to a resampler, and the same from each target.
  [[nodiscard]] std::optional<Verdict> judge(const Resampler& node) const;
  [[nodiscard]] std::vector<Complaint> complaintsAbout(const Resampler& node) const;
  // For a node that computes with constants or dimensions alone.
  [[nodiscard]] std::optional<Verdict> judgeArithmetic(const Graph& graph, const Node& node) const;
  // Each target that may compute float32 in a narrower type, with that type.
  [[nodiscard]] std::vector<std::pair<std::string_view, ElementType>> lowPrecisions() const;

  // Each neighbour of a Resize node on which a target fails, and why.
  [[nodiscard]] std::vector<std::pair<const Node*, Verdict>> judgeNeighbours(
      const Graph& graph, const Node& resize) const;
  // Why a replacement must not compute its coordinates in floating point.
  [[nodiscard]] std::optional<Verdict> judgeFloatCoordinates() const;

  // The gravest objection to a step. Of a Resize, only the limits are judged.
  [[nodiscard]] std::optional<Verdict> judge(const StepInPlan& step) const;
  // How far off the node is if it is left as it is, as a share of the data's range, on the release
  // and at the sample where that is least: 0 where that falls back to the CPU, and infinite if none
  // gives known values.
  [[nodiscard]] double errorIfLeft(const Resize& resize) const;

  // Why a provider that is itself the CPU leaves the node to another, which judge() lets pass.
  [[nodiscard]] std::optional<Verdict> judgeFallback(const Resize& resize) const;
  // The same targets, for which judge() counts that as a fault.
  [[nodiscard]] TargetSet withoutFallback() const;
  [[nodiscard]] bool hasFallback() const;
  // The same targets, where those that run the rest on the CPU only doubt such steps and nodes.
  [[nodiscard]] TargetSet withHelpOfCpu() const;
  [[nodiscard]] bool takesShapeArithmetic(const Resize& resize) const;
  // Each target as NAME@VERSION, at its newest release. Empty if that is what they are already.
  [[nodiscard]] std::vector<std::string> newestReleases() const;

  // Of each backend among the targets. Empty unless all of them were timed.
  struct Timed {
    std::string_view name;
    const Costs* costs;
  };
  [[nodiscard]] std::vector<Timed> costs() const;

  // All forms for a Resize, in the order to try them where costs do not decide.
  [[nodiscard]] std::vector<Form> forms() const;

  // Each of these is true if it holds for any of the targets.
  [[nodiscard]] bool prefersQuantized() const { return prefers(Preference::QuantizedSteps); }
  [[nodiscard]] bool prefersEmptyRoiTensor() const { return prefers(Preference::EmptyRoiTensor); }
  [[nodiscard]] bool prefersLastAxis() const { return prefers(Preference::GatherOnLastAxis); }
  [[nodiscard]] bool failsOnArithmetic() const;
  [[nodiscard]] bool runsRestOnCpu() const { return prefers(Preference::CpuOverRefusal); }
  [[nodiscard]] bool needsLengthsToFit() const { return has(ModelLimit::JoinsThatMayNotFit); }
  [[nodiscard]] bool needsStaticShapes() const { return has(ModelLimit::DynamicShapes); }
  [[nodiscard]] bool refusesUnreadInputs() const { return has(ModelLimit::UnreadInputs); }
  [[nodiscard]] bool dropsQdq() const { return has(ModelLimit::QdqAroundResize); }
  // Whether the limits on operations are a guess, because no target names a backend.
  [[nodiscard]] bool isGuessing() const {
    return prefers(Preference::LimitsOfNamedBackend) && !namesBackend();
  }

  // This holds only if it does for all the targets.
  [[nodiscard]] bool readsDefaultsAsConstants() const;
  [[nodiscard]] bool isGeneric() const;
  [[nodiscard]] bool namesBackend() const;
  [[nodiscard]] bool refusesEveryResize() const;
  [[nodiscard]] bool hasUnrunBackend() const;
  [[nodiscard]] size_t countReleases(Basis basis) const;
  // The bare name of each.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::vector<std::string> profileFiles() const;
  [[nodiscard]] bool prefersSizes() const { return !prefers(Preference::ScalesAsWritten); }
  [[nodiscard]] std::vector<Target::Advice> adviceOn(const Resize& resize) const;
  // About versions that had to be stood in for.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  struct Member {
    const Target* target;
    std::vector<const Release*> releases;

    [[nodiscard]] bool has(ModelLimit limit) const;
  };
  void add(const std::string& name);
  [[nodiscard]] bool prefers(Preference preference) const;
  [[nodiscard]] bool has(ModelLimit limit) const;
  static std::string label(const Member& member, const Release& release);
  // For a release that has measurements.
  static std::optional<Verdict> measuredVerdict(const Member& member, const Release& release,
                                                const std::optional<NodeKind>& kind, int opset);
  [[nodiscard]] std::optional<Verdict> limitOn(const Resize& resize, const Member& member,
                                               const Release& release) const;
  [[nodiscard]] bool excuses(Failure failure, const Member& member) const {
    return allowsCpu_ && failure == Failure::LeftToCpu &&
           member.target->prefers(Preference::CpuOverRefusal);
  }
  // The release itself, or its fallback if that gets the node.
  [[nodiscard]] const Release& runnerOf(const Resize& resize, const Release& release) const;

  std::vector<Member> members_;
  std::vector<std::string> notes_;
  bool allowsFallback_ = true;
  bool allowsCpu_ = false;
};

}  // namespace resize_fix
