// The part of TargetSet that judges resampling nodes other than Resize.
#include <fmt/format.h>

#include <ranges>

#include "lib/target/target_set.h"

namespace resize_fix {

std::optional<Verdict> TargetSet::judge(const Resampler& node) const {
  std::optional<Verdict> doubt;
  for (const Member& member : members_) {
    const Target& target = *member.target;
    const std::string newest = label(member, *member.releases.back());
    // Other operators in a chain would not run there either, whatever became of the chain.
    if (!node.is(Resampler::Kind::Interpolation)) {
      if (member.has(ModelLimit::DynamicShapes) && !node.isStatic())
        return Verdict::of(Failure::Refused, fmt::format("{} with dynamic shapes", node.name()),
                           newest);
      if (std::ranges::count(target.missingTypes, node.type()) > 0)
        return Verdict::of(Failure::Refused, nameOf(node.type()) + " data", newest);
    }
    for (const Release* release : std::views::reverse(member.releases)) {
      if (release->measurements != nullptr) {
        if (auto verdict = measuredVerdict(member, *release, kindOf(node), node.opset))
          return verdict;
      }
      for (const auto* limits : {&release->resamplerLimits, &target.resamplerLimits}) {
        for (const ResamplerLimit& limit : *limits) {
          if (excuses(limit.failure, member) || !limit.applies(node)) continue;
          const bool isDoubt = limit.failure == Failure::Doubted;
          Verdict verdict = Verdict::of(isDoubt ? Failure::Miscomputed : limit.failure, limit.what,
                                        label(member, *release));
          verdict.failure = limit.failure;
          if (!isDoubt) return verdict;
          if (!doubt) doubt = std::move(verdict);
        }
      }
    }
  }
  return doubt;
}

std::vector<Complaint> TargetSet::complaintsAbout(const Resampler& node) const {
  std::vector<Complaint> complaints;
  for (const Member& member : members_) {
    TargetSet alone = *this;
    alone.members_ = {member};
    const auto own = alone.judge(node);
    if (own && std::ranges::count(complaints, own->reason, &Complaint::reason) == 0)
      complaints.push_back(
          {std::string(member.target->name), own->rule(), own->reason, own->reason});
  }
  return complaints;
}

std::optional<Verdict> TargetSet::judgeArithmetic(const Graph& graph, const Node& node) const {
  for (const Member& member : members_) {
    for (const Release* release : member.releases) {
      for (const ArithmeticLimit& limit : release->arithmeticLimits) {
        if (limit.applies(graph, node))
          return Verdict::of(limit.failure, limit.what, label(member, *release));
      }
    }
  }
  return std::nullopt;
}

bool TargetSet::failsOnArithmetic() const {
  return std::ranges::any_of(members_, [](const Member& member) {
    return std::ranges::any_of(
        member.releases, [](const Release* release) { return !release->arithmeticLimits.empty(); });
  });
}

std::vector<std::pair<std::string_view, ElementType>> TargetSet::lowPrecisions() const {
  std::vector<std::pair<std::string_view, ElementType>> all;
  for (const Member& member : members_) {
    if (member.has(ModelLimit::LowPrecision))
      all.emplace_back(member.target->name, member.target->lowPrecision);
  }
  return all;
}

}  // namespace resize_fix
