#include "lib/target/target_set.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "lib/resize/compare.h"
#include "lib/resize/sample.h"
#include "lib/support/error.h"
#include "lib/support/text.h"
#include "lib/target/profile/measurements.h"
#include "lib/target/profile/profile_target.h"
#include "lib/target/traits.h"

namespace resize_fix {
namespace {

Integers parseVersion(std::string_view version) {
  Integers numbers;
  for (const std::string& part : split(version, '.')) {
    const int64_t number = numberIn<int64_t>(part).value_or(-1);
    if (number < 0) throw Error("'{}' is not a version such as 1.26", version);
    numbers.push_back(number);
  }
  return numbers;
}

Verdict withDetail(Verdict verdict, std::string_view detail) {
  verdict.cause = verdict.reason;
  if (!detail.empty()) verdict.reason += fmt::format(": {}", detail);
  return verdict;
}

// The limit by which the release leaves the node to its fallback, if there is one.
const Limit* reasonToFallBack(const Resize& resize, const Release& release) {
  const auto found = std::ranges::find_if(release.limits, [&](const Limit& limit) {
    return limit.fallback != nullptr && limit.applies(resize);
  });
  return found != release.limits.end() ? &*found : nullptr;
}

// The first sample that shows the fault and is large enough to look at, or else the largest.
Miscomputation exampleOf(const Resize& resize, const Release* misreader, double tolerance) {
  constexpr double kLongEnough = 24;
  Miscomputation best{sampleOf(resize, 0, Relations::Followed)};
  double bestLength = 0;
  const auto consider = [&](const Resize& sample) {
    Miscomputation example{sample};
    if (misreader != nullptr) {
      Resize read = sample;
      for (const Misreading& misreading : misreader->misreadings) misreading.apply(read);
      const auto differs = std::ranges::find_if(misreader->arithmetics, [&](Arithmetic each) {
        return findDifference(sample, read, each, tolerance).has_value();
      });
      if (differs == misreader->arithmetics.end()) return true;
      example = {sample, read, *differs};
    }
    double length = kLongEnough;
    for (const size_t axis : sample.changedAxes())
      length = std::min(length, sample.outputLength(axis).factor);
    if (length > bestLength) std::tie(best, bestLength) = std::pair(example, length);
    return bestLength < kLongEnough;
  };
  forEachSample(resize, consider, Relations::Followed);
  return best;
}

// These operations are doubted on every backend.
const std::vector<StepLimit> kRareSteps = {
    {Failure::Doubted, "a convolution at any rank but 4", traits::convolvesNoImage},
    // Older releases of ONNX Runtime fuse it with a Transpose, and then lack the kernel.
    {Failure::Doubted, "a MatMul of doubles",
     [](const StepInPlan& at) {
       return at.step.is<op::MatMul>() && at.step.type == ElementType::Double;
     }},
    // Such a Reshape keeps a Transpose away from a Resize, unless ONNX Runtime can remove it.
    {Failure::Doubted, "a Reshape that changes nothing in a static shape",
     [](const StepInPlan& at) {
       return traits::cubic(at.node) && at.step.is<op::Reshape>() && traits::hasStaticInput(at) &&
              integersOf(at.input.shape) == integersOf(at.step.shape);
     }},
    {Failure::Doubted, "arithmetic on shapes", traits::readsShape}};

// Such a Resize only gets its scales or sizes in another way, so it needs no more proof than a node
// that stays.
bool keepsAttributes(const Resize& written, const Resize& node) {
  return written.kernel == node.kernel && written.opset == node.opset && !onlyCopies(written);
}

// The node that is written for a Step whose operation is op::Resample.
Resampler resamplerIn(const StepInPlan& at) {
  const auto& resample = std::get<op::Resample>(at.step.operation);
  Resampler node{resample.attributes,
                 at.opset,
                 {{nullptr, at.input.type}, {nullptr, at.input.type}},
                 at.input.shape,
                 at.step.shape};
  for (const auto& [name, value] : node.writtenIn(at.opset)) {
    if (resample.writesMode || name != "mode") node.writtenAttributes.insert(name);
  }
  // Only a plan that consists of this one operation reads the original node's coordinates.
  if (at.resampler != nullptr && at.plan.onlyResample() != nullptr)
    node.inputs = at.resampler->inputs;
  return node;
}

// The first misreading without which the result would be correct, or else the first that changes
// it.
const Misreading* causeAmong(std::span<const Misreading> misreadings, const Resize& sample,
                             double tolerance) {
  const auto firstToDiffer = [&](const Misreading* skipped) -> const Misreading* {
    Resize read = sample;
    for (const Misreading& each : misreadings) {
      if (&each == skipped) continue;
      each.apply(read);
      if (findDifference(sample, read, Arithmetic::Exact, tolerance)) return &each;
    }
    return nullptr;
  };
  const Misreading* first = firstToDiffer(nullptr);
  for (const Misreading& each : misreadings) {
    if (first == nullptr || &each == first) break;
    if (firstToDiffer(&each) == nullptr) return &each;
  }
  return first;
}

// Why and where the release's result for one sample differs from the correct result.
std::optional<std::pair<std::string, Difference>> misreadingOf(const Resize& sample,
                                                               const Target& target,
                                                               const Release& release, bool open) {
  Resize read = sample;
  std::string cause = release.arithmetics.size() > 1 ? "can round a tie the other way in float32"
                                                     : "rounds a tie the other way in float32";
  for (const Misreading& misreading : release.misreadings) {
    if (!open || !misreading.rare) misreading.apply(read);
  }
  std::optional<Difference> difference;
  for (const Arithmetic arithmetic : release.arithmetics) {
    if (!difference) difference = findDifference(sample, read, arithmetic, target.tolerance);
  }
  if (!difference) return std::nullopt;

  if (const Misreading* misreading = causeAmong(release.misreadings, sample, target.tolerance)) {
    cause = misreading->what;
    if (misreading->value) cause += " " + misreading->value(sample);
  }
  return std::pair(cause, *difference);
}

}  // namespace

Verdict Verdict::of(Failure failure, std::string_view what, std::string_view who,
                    std::string_view left) {
  constexpr std::array kVerbs{"refuses", "refuses", "is wrong for", "may not take",
                              "was not shown to compute"};
  return {failure, fmt::format("{} {} {}{}", who, kVerbs.at(static_cast<size_t>(failure)), what,
                               failure == Failure::LeftToCpu
                                   ? fmt::format(", and leaves {} to the CPU", left)
                                   : "")};
}

TargetSet::TargetSet(const std::vector<std::string>& names) {
  for (const std::string& name : names) add(name);
  if (names.empty()) add("generic");
}

void TargetSet::add(const std::string& name) {
  const TypedTarget typed(name);
  const Target& target = *typed.target;
  if (typed.version && target.versionOf.empty())
    throw Error("the target '{}' has no versions", target.name);
  const Integers wanted = typed.version ? parseVersion(*typed.version) : Integers();

  Member& member = members_.emplace_back(Member{&target, {}});
  const Release* below = nullptr;
  for (const Release& release : target.releases) {
    const Integers version = wanted.empty() ? Integers() : parseVersion(release.version);
    if (std::ranges::mismatch(wanted, version).in1 == wanted.end())
      member.releases.push_back(&release);
    if (version < wanted) below = &release;
  }
  if (!member.releases.empty()) return;
  member.releases.push_back(below != nullptr ? below : &target.releases.front());
  if (below == nullptr)
    notes_.push_back(fmt::format("{} is older than any release that we know; using the oldest, {}",
                                 name, target.releases.front().version));
}

std::string TargetSet::label(const Member& member, const Release& release) {
  std::string text(member.target->name);
  if (member.target->releases.size() > 1) text += fmt::format("@{}", release.version);
  if (release.measurements != nullptr) return text + " (from its profile)";
  return release.basis == Basis::Run ? text : fmt::format("{} ({})", text, kNotRun);
}

std::optional<Verdict> TargetSet::measuredVerdict(const Member& member, const Release& release,
                                                  const std::optional<NodeKind>& kind, int opset) {
  const auto objection = release.measurements->objectionTo(kind, opset);
  if (!objection) return std::nullopt;
  return withDetail(Verdict::of(objection->failure, objection->what, label(member, release)),
                    objection->message);
}

std::optional<Verdict> TargetSet::judgeTensors(const Resize& resize) const {
  for (const Member& member : members_) {
    const Target& target = *member.target;
    const auto refuses = [&](std::string_view what) {
      return Verdict::of(Failure::Refused, what, label(member, *member.releases.back()));
    };
    if (member.has(ModelLimit::DynamicShapes) && !resize.isStatic())
      return withDetail(
          refuses("shapes that are not static"),
          fmt::format("{} to {}", describe(resize.inputShape()), describe(resize.outputShape())));
    if (std::ranges::count(target.missingTypes, resize.type) > 0)
      return refuses(nameOf(resize.type) + " data");
    for (const Limit& limit : target.tensorLimits) {
      if (limit.applies(resize)) return refuses(limit.what);
    }
  }
  return std::nullopt;
}

std::vector<std::pair<const Node*, Verdict>> TargetSet::judgeNeighbours(const Graph& graph,
                                                                        const Node& resize) const {
  std::vector<std::pair<const Node*, Verdict>> verdicts;
  for (const Member& member : members_) {
    for (const NeighbourLimit& limit : member.target->neighbourLimits) {
      for (const Node* node : limit.find(graph, resize))
        verdicts.emplace_back(
            node, Verdict::of(limit.failure, limit.what, label(member, *member.releases.back())));
    }
  }
  return verdicts;
}

std::optional<Verdict> TargetSet::judgeFloatCoordinates() const {
  for (const Member& member : members_) {
    if (member.has(ModelLimit::LowPrecision))
      return Verdict::of(Failure::Miscomputed,
                         "coordinates in floating point, which it may round to 16 bits by default",
                         label(member, *member.releases.back()));
  }
  return std::nullopt;
}

std::optional<Verdict> TargetSet::limitOn(const Resize& resize, const Member& member,
                                          const Release& release) const {
  if (const int oldest = member.target->oldestOpset; resize.opset < oldest)
    return Verdict::of(Failure::Refused, fmt::format("Upsample before opset {}", oldest),
                       label(member, release));
  if (release.measurements != nullptr) {
    const auto verdict = measuredVerdict(member, release, kindOf(resize), resize.opset);
    // Compilers remove a Resize that only copies.
    return verdict || !leavesIdleModel(resize)
               ? verdict
               : measuredVerdict(member, release, kindOfIdleModel(), resize.opset);
  }
  for (const Limit& limit : release.limits) {
    if (excuses(limit.failure, member) || !limit.applies(resize)) continue;
    std::string what(limit.what);
    if (limit.value != nullptr) what += fmt::format(", {}", limit.value(resize));
    return withDetail(Verdict::of(limit.failure, what, label(member, release)),
                      limit.detail != nullptr ? limit.detail(resize) : "");
  }
  return std::nullopt;
}

const Release& TargetSet::runnerOf(const Resize& resize, const Release& release) const {
  const Limit* limit = allowsFallback_ ? reasonToFallBack(resize, release) : nullptr;
  return *(limit != nullptr ? limit->fallback : &release);
}

std::optional<Verdict> TargetSet::judgeFallback(const Resize& resize) const {
  for (const Member& member : members_) {
    for (const Release* release : member.releases) {
      if (const Limit* limit = reasonToFallBack(resize, *release))
        return Verdict::of(limit->failure, limit->what, label(member, *release));
    }
  }
  return std::nullopt;
}

TargetSet TargetSet::withoutFallback() const {
  TargetSet strict = *this;
  strict.allowsFallback_ = false;
  return strict;
}

TargetSet TargetSet::withHelpOfCpu() const {
  TargetSet lenient = *this;
  lenient.allowsCpu_ = true;
  return lenient;
}

std::vector<std::string> TargetSet::newestReleases() const {
  std::vector<std::string> names;
  for (const Member& member : members_) {
    names.emplace_back(isNamedAsProfile(member.target->name) ? member.target->source
                                                             : member.target->name);
    if (member.target->releases.size() > 1)
      names.back() += fmt::format("@{}", member.releases.back()->version);
  }
  const auto hasSeveral = [](const Member& member) { return member.releases.size() > 1; };
  return std::ranges::any_of(members_, hasSeveral) ? names : std::vector<std::string>();
}

bool TargetSet::takesShapeArithmetic(const Resize& resize) const {
  Plan plan = Plan::startOf(resize);
  const StepId length = plan.add(op::Length{0}, {0});
  const auto verdict = judge(StepInPlan{plan.steps[length], plan.steps[0], plan.steps[0],
                                        plan.steps, plan, resize, resize.opset});
  return !verdict || verdict->failure == Failure::Doubted;
}

bool TargetSet::hasFallback() const {
  return std::ranges::any_of(members_, [](const Member& member) {
    return std::ranges::any_of(member.releases.back()->limits, &Limit::fallback);
  });
}

std::vector<TargetSet::Timed> TargetSet::costs() const {
  std::vector<Timed> all;
  for (const Member& member : members_) {
    for (const Release* release : member.releases) {
      if (!isBackend(*member.target)) continue;
      if (release->costs == nullptr) return {};
      if (std::ranges::count(all, release->costs, &Timed::costs) == 0)
        all.push_back({member.target->name, release->costs});
    }
  }
  return all;
}

std::optional<Verdict> TargetSet::judgeLimits(const Resize& resize) const {
  if (auto verdict = judgeTensors(resize)) return verdict;
  for (const Member& member : members_) {
    // Newest first: that is the release that we are most likely to have run.
    for (const Release* release : std::views::reverse(member.releases)) {
      if (auto verdict = limitOn(resize, member, runnerOf(resize, *release))) return verdict;
    }
  }
  return std::nullopt;
}

std::optional<Verdict> TargetSet::judge(const Resize& resize) const {
  auto verdict = judgeTensors(resize);
  for (const Member& member : members_) {
    for (const Release* named : std::views::reverse(member.releases)) {
      const Release* release = &runnerOf(resize, *named);
      if (!verdict) verdict = limitOn(resize, member, *release);
      if (verdict) return verdict;
      if (release->misreadings.empty() && release->arithmetics.front() == Arithmetic::Exact)
        continue;
      const auto isRight = [&](const Resize& sample) {
        const auto wrong =
            misreadingOf(sample, *member.target, *release, resize.hasRuntimeParameters());
        if (!wrong) return true;
        const std::string example =
            resize.isStatic() && !resize.hasRuntimeParameters()
                ? ""
                : fmt::format(" (for example from {} to {})", describe(sample.inputShape()),
                              describe(sample.outputShape()));
        const auto& [cause, difference] = *wrong;
        verdict = withDetail(
            {Failure::Miscomputed, fmt::format("{} {}", label(member, *release), cause), release},
            difference.describe(member.target->name) + example);
        return false;
      };
      forEachSample(resize, isRight, Relations::Followed);
    }
  }
  return verdict;
}

std::vector<Complaint> TargetSet::complaintsAbout(const Resize& resize,
                                                  const Verdict& verdict) const {
  std::vector<Complaint> complaints;
  for (const Member& member : members_) {
    TargetSet alone = *this;
    alone.members_ = {member};
    const auto own = members_.size() == 1 ? verdict : alone.judge(resize);
    if (!own || std::ranges::count(complaints, own->reason, &Complaint::reason) > 0) continue;
    Complaint complaint{std::string(member.target->name), own->rule(), own->reason,
                        own->cause.empty() ? own->reason : own->cause};
    if (own->failure == Failure::Miscomputed)
      complaint.example = [resize, misreader = own->misreader, target = member.target] {
        return exampleOf(resize, misreader, target->tolerance);
      };
    complaints.insert(own->reason == verdict.reason ? complaints.begin() : complaints.end(),
                      std::move(complaint));
  }
  return complaints;
}

std::optional<Verdict> TargetSet::judge(const StepInPlan& step) const {
  const auto* resize = step.step.as<Resize>();
  auto verdict = resize != nullptr ? judgeLimits(*resize) : std::nullopt;
  if (step.step.is<op::Resample>()) verdict = judge(resamplerIn(step));

  for (const Member& member : members_) {
    if (member.target->prefers(Preference::LimitsOfNamedBackend) && namesBackend()) continue;
    const auto apply = [&](const std::vector<StepLimit>& limits, const Release& release) {
      for (const StepLimit& limit : limits) {
        if ((!verdict || verdict->failure == Failure::Doubted) && limit.applies(step))
          verdict = Verdict::of(excuses(limit.failure, member) ? Failure::Doubted : limit.failure,
                                limit.what, label(member, release), "that");
      }
    };
    if (std::ranges::count(member.target->missingTypes, step.step.type) > 0)
      return Verdict::of(Failure::Refused, nameOf(step.step.type) + " data",
                         label(member, *member.releases.back()));
    apply(member.target->stepLimits, *member.releases.back());
    for (const Release* release : member.releases) apply(release->stepLimits, *release);
    if (const Release& release = *member.releases.back();
        release.measurements != nullptr && (!verdict || verdict->failure == Failure::Doubted)) {
      const std::optional<NodeKind> kind = kindOf(step);
      auto measured = measuredVerdict(member, release, kind, step.opset);
      if (!measured && kind && step.input.is<op::Input>() &&
          release.measurements->objectionTo(kindOfJoin()) && leadsToJoin(step))
        measured = measuredVerdict(member, release, kindOfJoin(), step.opset);
      // Compilers also remove an operation that is written only to copy.
      if (!measured && step.resampler == nullptr && leavesIdleModel(step.node))
        measured = measuredVerdict(member, release, kindOfIdleModel(), step.opset);
      if (measured) {
        verdict = std::move(measured);
      } else if (kind || (resize != nullptr && !keepsAttributes(*resize, step.node))) {
        if (const auto objection =
                release.measurements->objectionToWriting(kind ? *kind : kindOf(*resize)))
          verdict = Verdict::of(objection->failure, objection->what, label(member, release));
      }
    }
    apply(kRareSteps, *member.releases.back());
  }
  return verdict;
}

double TargetSet::errorIfLeft(const Resize& resize) const {
  const auto leavesToCpu = [&](const Limit& limit) {
    return limit.failure == Failure::LeftToCpu && limit.applies(resize);
  };
  double least = INFINITY;
  for (const Member& member : members_) {
    for (const Release* named : member.releases) {
      const Release* release = &runnerOf(resize, *named);
      if (std::ranges::any_of(release->limits, leavesToCpu)) return 0;
      if (!isBackend(*member.target) || limitOn(resize, member, *release)) continue;
      forEachSample(resize, [&](const Resize& sample) {
        Resize read = sample;
        for (const Misreading& misreading : release->misreadings) misreading.apply(read);
        least = std::min(least, largestError(sample, read).value_or(INFINITY));
        return least > 0;
      });
    }
  }
  return least;
}

std::vector<Form> TargetSet::forms() const {
  using enum Form;
  std::vector<Form> forms{Respell, Fold, WrapResize, SplitAxes};
  const auto add = [&](const std::vector<Form>& more) {
    for (const Form form : more) {
      if (std::ranges::count(forms, form) == 0 && infoOf(form).propose != nullptr)
        forms.push_back(form);
    }
  };
  for (const Member& member : members_) add(member.target->firstForms);
  add(allForms());
  return forms;
}

bool TargetSet::prefers(Preference preference) const {
  return std::ranges::any_of(
      members_, [&](const Member& member) { return member.target->prefers(preference); });
}

bool TargetSet::Member::has(ModelLimit limit) const {
  const auto lists = [&](const auto* each) {
    return std::ranges::count(each->modelLimits, limit) > 0;
  };
  return lists(target) || std::ranges::any_of(releases, lists);
}

bool TargetSet::has(ModelLimit limit) const {
  return std::ranges::any_of(members_, [&](const Member& member) { return member.has(limit); });
}

bool TargetSet::readsDefaultsAsConstants() const {
  return std::ranges::all_of(members_, [](const Member& member) {
    return !isBackend(*member.target) || member.target->prefers(Preference::DefaultsAsConstants);
  });
}

bool TargetSet::isGeneric() const {
  return std::ranges::all_of(members_,
                             [](const Member& member) { return member.target->name == "generic"; });
}

bool TargetSet::namesBackend() const {
  return std::ranges::any_of(members_,
                             [](const Member& member) { return isBackend(*member.target); });
}

bool TargetSet::refusesEveryResize() const {
  for (const Member& member : members_) {
    for (const Release* release : member.releases) {
      if (std::ranges::count(release->limits, &traits::always, &Limit::applies) > 0) return true;
    }
  }
  return false;
}

bool TargetSet::hasUnrunBackend() const {
  return std::ranges::any_of(members_, [](const Member& member) {
    return std::ranges::count(member.target->releases, Basis::Run, &Release::basis) == 0;
  });
}

size_t TargetSet::countReleases(Basis basis) const {
  size_t count = 0;
  for (const Member& member : members_)
    count += static_cast<size_t>(std::ranges::count(member.releases, basis, &Release::basis));
  return count;
}

std::vector<std::string> TargetSet::names() const {
  std::vector<std::string> names;
  names.reserve(members_.size());
  for (const Member& member : members_) names.emplace_back(member.target->name);
  return names;
}

std::vector<std::string> TargetSet::profileFiles() const {
  std::vector<std::string> paths;
  for (const Member& member : members_) {
    if (isNamedAsProfile(member.target->name)) paths.emplace_back(member.target->source);
  }
  return paths;
}

std::vector<Target::Advice> TargetSet::adviceOn(const Resize& resize) const {
  std::vector<Target::Advice> applicable;
  for (const Member& member : members_) {
    for (const Target::Advice& advice : member.target->advice) {
      if (member.releases.back()->version >= advice.since && advice.applies(resize))
        applicable.push_back(advice);
    }
  }
  return applicable;
}

}  // namespace resize_fix
