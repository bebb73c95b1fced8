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
  // The release whose `misreadings` describe what the backend computes instead, if that is known.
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
  // Each entry is NAME or NAME@VERSION, where NAME may be an alias, or the path of a profile. An
  // empty list means generic. Throws Error, with a suggestion.
  explicit TargetSet(const std::vector<std::string>& names = {});

  // Returns nothing if every release computes the node correctly.
  [[nodiscard]] std::optional<Verdict> judge(const Resize& resize) const;
  // Each target's complaint about a node for which judge() returned `verdict`. The complaint with
  // that verdict comes first.
  [[nodiscard]] std::vector<Complaint> complaintsAbout(const Resize& resize,
                                                       const Verdict& verdict) const;
  // The part of judge() that needs no sampling table, and so is cheap.
  [[nodiscard]] std::optional<Verdict> judgeLimits(const Resize& resize) const;
  // Why the targets cannot handle this node's tensors with any operator.
  [[nodiscard]] std::optional<Verdict> judgeTensors(const Resize& resize) const;

  // The most serious objection to a resampler, and each target's complaint about it.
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

  // The most serious objection to one operation of a plan. For a Resize, only the limits are
  // checked.
  [[nodiscard]] std::optional<Verdict> judge(const StepInPlan& step) const;
  // The error of the node if it is left unchanged, as a fraction of the data's range. It is the
  // minimum over the releases and samples. It is 0 if a release falls back to the CPU, and infinite
  // if no release gives known values.
  [[nodiscard]] double errorIfLeft(const Resize& resize) const;

  // Why a provider that runs on the CPU itself leaves the node to another provider. judge() accepts
  // such a node.
  [[nodiscard]] std::optional<Verdict> judgeFallback(const Resize& resize) const;
  // A copy of this set for which judge() counts such a fallback as a fault.
  [[nodiscard]] TargetSet withoutFallback() const;
  [[nodiscard]] bool hasFallback() const;
  // A copy of this set in which operations and nodes that are left to the CPU are only doubted, for
  // the targets that have Preference::CpuOverRefusal.
  [[nodiscard]] TargetSet withHelpOfCpu() const;
  [[nodiscard]] bool takesShapeArithmetic(const Resize& resize) const;
  // Each target as NAME@VERSION, at its newest release. Empty if that is what they are already.
  [[nodiscard]] std::vector<std::string> newestReleases() const;

  // The costs of each backend among the targets. The list is empty unless all of them were timed.
  struct Timed {
    std::string_view name;
    const Costs* costs;
  };
  [[nodiscard]] std::vector<Timed> costs() const;

  // All replacements for a Resize, in the order in which to try them if costs do not decide.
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

  // This is true only if it holds for all the targets.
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
  // Notes about requested versions for which another release was used instead.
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
  // The release that runs the node: `release` itself, or its fallback.
  [[nodiscard]] const Release& runnerOf(const Resize& resize, const Release& release) const;

  std::vector<Member> members_;
  std::vector<std::string> notes_;
  bool allowsFallback_ = true;
  bool allowsCpu_ = false;
};

}  // namespace resize_fix
