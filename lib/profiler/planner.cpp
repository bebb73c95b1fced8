#include "lib/profiler/planner.h"

#include <cmath>
#include <map>

#include "lib/support/dice.h"

namespace resize_fix {
namespace {

// The chance that a backend fails on each sort of combination.
struct Priors {
  double subject;
  double featureOfFamily;
  double feature;
  double pair;
};
constexpr Priors kPriorsOfNodes{0.05, 0.04, 0.015, 0.004};
constexpr Priors kPriorsOfSteps{0.05, 0.02, 0.006, 0};
constexpr double kOtherPair = 0.0005;
// The chance that a probe fails for a reason that is not one of the combinations.
constexpr double kOtherCauses = 0.005;
// A probe is not run once the answers have cut its chance to this share.
constexpr double kHopeless = 0.003;

bool isChecking(const ProbeBudget& budget, size_t done) {
  const size_t checked = budget.most - budget.followUps;
  return done + budget.checks >= checked && done < checked;
}

// Rounds start small, since the first answers change the most.
size_t sizeOfRound(const ProbeBudget& budget, size_t done) {
  const size_t checked = budget.most - budget.followUps;
  if (budget.group == ProbeGroup::Opsets || done >= checked) return budget.most - done;
  if (isChecking(budget, done)) return std::min(checked - done, (budget.checks + 1) / 2);
  const size_t explored = checked - budget.checks;
  return std::min(explored - done, std::clamp(done * 2 / 3, budget.most / 15, budget.most / 5));
}

}  // namespace

Planner::Planner(std::vector<ProbeEntry>& probes) : probes_(probes) {
  for (const ProbeEntry& probe : probes) {
    std::vector<size_t>& numbers = combinationsIn_.emplace_back();
    for (const NodeKind& kind : probe.kinds) addCombinationsOf(kind, numbers);
    std::ranges::sort(numbers);
    numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
    double chance = 1;
    for (const size_t number : numbers) chance *= 1 - combinations_[number].prior;
    priorChances_.push_back(chance);
  }
}

void Planner::addCombinationsOf(const NodeKind& kind, std::vector<size_t>& numbers) {
  const auto numberOf = [&](const std::string& word) {
    return words_.try_emplace(word, words_.size() + 1).first->second;
  };
  const auto add = [&](uint64_t subject, uint64_t one, uint64_t other, double prior, Need need) {
    const uint64_t key = subject << 40U | std::min(one, other) << 20U | std::max(one, other);
    const auto [entry, isNew] = numbers_.try_emplace(key, combinations_.size());
    if (isNew) combinations_.push_back({prior, need, other == 0});
    numbers.push_back(entry->second);
  };
  const Priors& priors = kind.resamples() ? kPriorsOfNodes : kPriorsOfSteps;
  const uint64_t family = numberOf(kind.resamples() ? "any " + kind.family() : "any step");
  const uint64_t subject = numberOf(kind.subject);
  std::vector<uint64_t> features;
  std::vector<bool> isMain;
  for (const std::string& feature : kind.features) {
    features.push_back(numberOf(feature));
    isMain.push_back(kind.resamples() && !isMinorFeature(feature));
  }
  std::vector<size_t> singles;
  add(family, 0, 0, priors.subject, Need::Never);
  add(subject, 0, 0, priors.subject, Need::Always);
  for (size_t first = 0; first < features.size(); ++first) {
    add(family, features[first], 0, priors.featureOfFamily, Need::Never);
    add(subject, features[first], 0, priors.feature, Need::Always);
    singles.push_back(numbers.back());
    for (size_t second = 0; second < first; ++second) {
      const bool isMainPair = isMain[first] && isMain[second];
      const double prior = isMainPair ? priors.pair : kOtherPair;
      if (kind.resamples()) add(family, features[first], features[second], prior, Need::Never);
      add(subject, features[first], features[second], prior,
          isMainPair ? Need::Always : Need::AfterSurprise);
      if (kind.resamples()) combinations_[numbers.back()].parts = {singles[first], singles[second]};
    }
  }
}

void Planner::weighAnswers(const Conclusions& conclusions) {
  for (Combination& each : combinations_) {
    each.isNeeded = each.need == Need::Always;
    each.chance = 1 - each.prior;
  }
  std::vector<size_t> failures;
  for (size_t probe = 0; probe < probes_.size(); ++probe) {
    const std::string& attributes = probes_[probe].attributes;
    readings_[attributes].remaining = conclusions.remainingFor(attributes);
    const Conclusions::Lesson lesson = conclusions.lessonOf(probes_[probe]);
    if (lesson == Conclusions::Lesson::Failed) failures.push_back(probe);
    if (lesson != Conclusions::Lesson::Passed) continue;
    for (const size_t number : combinationsIn_[probe]) combinations_[number].chance = 1;
  }
  for (const size_t failure : failures) reopenIfSurprise(failure);
  spreadBlame(failures);
  acquitUntried(failures);
  separateSuspects(failures);
  estimateWorths();
}

// The worth of an answer is the number of drawn nodes that need it. A node counts for less if the
// backend is likely to fail on it, because it would then be replaced anyway.
void Planner::estimateWorths() {
  // A node that the backend interprets wrongly is still useful: it stands for the Resize with other
  // attributes that may replace another node.
  constexpr double kShareOfMisread = 0.05;
  // A pair that need not be cleared is still worth a little, which varies the probes.
  constexpr double kShareOfNeedless = 0.005;
  for (Combination& each : combinations_) each.worth = 0;
  for (auto& entry : readings_) entry.second.worth = 0;
  for (size_t probe = 0; probe < probes_.size(); ++probe) {
    Readings& readings = readings_.at(probes_[probe].attributes);
    const Interpretations matter = readings.remaining & probes_[probe].visible;
    const bool isMisread = matter.any() && matter == readings.remaining;
    const double weight = (isMisread ? kShareOfMisread : 1) *
                          std::sqrt(std::min(1.0, chanceOf(probe) / priorChances_[probe]));
    for (const size_t number : combinationsIn_[probe]) {
      Combination& each = combinations_[number];
      if (each.need != Need::Never && each.chance < 1)
        each.worth += each.isNeeded ? weight : weight * kShareOfNeedless;
    }
    if (matter.any())
      readings.worth += weight / std::sqrt(static_cast<double>(readings.remaining.count()));
  }
}

// The first probes have many new features each, so a backend with little support fails most of
// them, and the blame settles on some common feature that they share. A feature therefore keeps a
// fair chance until its shares of failures add up to well over 1. Each failure is divided among its
// features that are in doubt.
void Planner::acquitUntried(const std::vector<size_t>& failures) {
  constexpr double kFairChance = 0.6;
  const auto isOfSubject = [&](size_t number) {
    return combinations_[number].need == Need::Always;
  };
  std::map<size_t, double> shares;
  for (const size_t failure : failures) {
    std::vector<size_t> inDoubt = combinationsIn_[failure];
    std::erase_if(inDoubt, [&](size_t number) {
      return !combinations_[number].isSingle || combinations_[number].chance == 1;
    });
    const auto count = static_cast<double>(std::ranges::count_if(inDoubt, isOfSubject));
    for (const size_t number : inDoubt) shares[number] += 1 / std::max(count, 1.0);
  }
  for (const auto& [number, share] : shares) {
    double& chance = combinations_[number].chance;
    // A feature of the whole family collects the failures of each of its modes.
    if (share < (isOfSubject(number) ? 1.5 : 2.5)) chance = std::max(chance, kFairChance);
  }
}

// Two features that have never passed, and have failed together, are next tried separately.
// Otherwise a working feature could keep failing beside a faulty one.
void Planner::separateSuspects(const std::vector<size_t>& failures) {
  const auto isInDoubt = [&](size_t number) { return combinations_[number].chance < 1; };
  for (const size_t failure : failures) {
    std::vector<size_t> pairs = combinationsIn_[failure];
    std::erase_if(pairs, [&](size_t number) {
      const auto& parts = combinations_[number].parts;
      return !parts || !isInDoubt(parts->first) || !isInDoubt(parts->second);
    });
    // If there are many such pairs, as for a mode that has not passed yet, no probe could avoid
    // them all.
    for (const size_t number : pairs) {
      double& chance = combinations_[number].chance;
      chance =
          std::min(chance, std::max(0.5, std::pow(0.05, 1 / static_cast<double>(pairs.size()))));
    }
  }
}

// After a surprise (see Measurements), the profile distrusts each pair of that probe that never
// passed, although most of those pairs work.
void Planner::reopenIfSurprise(size_t failure) {
  const auto isExplained = [&](size_t number) {
    return combinations_[number].need == Need::Always && combinations_[number].chance < 1;
  };
  if (std::ranges::any_of(combinationsIn_[failure], isExplained)) return;
  for (const size_t number : combinationsIn_[failure]) combinations_[number].isNeeded = true;
}

// Belief propagation: each failure raises the odds of its combinations, and the more so the less
// its other combinations explain it.
void Planner::spreadBlame(const std::vector<size_t>& failures) {
  constexpr int kSweeps = 12;
  std::vector<double> odds;
  odds.reserve(combinations_.size());
  for (const Combination& each : combinations_) odds.push_back(1 / each.chance - 1);
  std::map<size_t, std::vector<double>> factors;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (const size_t failure : failures) {
      const std::vector<size_t>& numbers = combinationsIn_[failure];
      std::vector<double>& own = factors.try_emplace(failure, numbers.size(), 1.0).first->second;
      double allSound = 1 - kOtherCauses;
      for (size_t place = 0; place < numbers.size(); ++place)
        allSound /= 1 + (odds[numbers[place]] /= own[place]);
      for (size_t place = 0; place < numbers.size(); ++place) {
        double& each = odds[numbers[place]];
        own[place] = 1 / (1 - allSound * (1 + each));
        each *= own[place];
      }
    }
  }
  for (size_t number = 0; number < odds.size(); ++number)
    combinations_[number].chance = 1 / (1 + odds[number]);
}

double Planner::chanceOf(size_t probe) const {
  double chance = 1;
  for (const size_t number : combinationsIn_[probe]) chance *= combinations_[number].chance;
  return chance;
}

double Planner::valueOf(size_t probe) const {
  constexpr double kWorthOfInterpretation = 2.5;
  const ProbeEntry& entry = probes_[probe];
  if (entry.group == ProbeGroup::Resizes && entry.number < kUsualResizes) return INFINITY;
  const double chance = chanceOf(probe);
  if (entry.group != ProbeGroup::Opsets && chance < kHopeless * priorChances_[probe]) return 0;
  // A probe that clears nothing new still tests what is trusted already.
  double worth = 1 + noiseAt(0, entry.number);
  for (const size_t number : combinationsIn_[probe]) worth += combinations_[number].worth;
  const Readings& readings = readings_.at(entry.attributes);
  const auto ruledOut = static_cast<double>((entry.visible & readings.remaining).count());
  // A failure teaches something too, so a small chance counts for more than it is.
  return std::pow(chance, 0.85) *
         (worth + kWorthOfInterpretation * readings.worth * std::sqrt(ruledOut));
}

// std::max_element would compute the value of the best again for each comparison.
std::vector<size_t>::iterator Planner::mostValuableIn(std::vector<size_t>& open) const {
  std::vector<double> values(open.size());
  std::ranges::transform(open, values.begin(), [&](size_t probe) { return valueOf(probe); });
  return open.begin() + (std::ranges::max_element(values) - values.begin());
}

// The rest of the round should neither repeat this probe nor take the same risks.
void Planner::expectAnswerTo(size_t probe) {
  const double chance = chanceOf(probe);
  for (const size_t number : combinationsIn_[probe]) {
    Combination& each = combinations_[number];
    each.worth *= (1 - chance) / 2;
    each.chance *= 1 - std::min(1 - each.chance, each.prior);
  }
  readings_.at(probes_[probe].attributes).remaining &= ~probes_[probe].visible;
}

std::vector<size_t> Planner::checksAmong(std::vector<size_t> open,
                                         const Measurements& measurements) const {
  std::erase_if(open, [&](size_t probe) {
    return std::ranges::any_of(probes_[probe].kinds, [&](const NodeKind& kind) {
      return measurements.objectionTo(kind).has_value();
    });
  });
  // The best checks come last. An operator that has had a surprise gets more checks.
  std::ranges::stable_sort(open, {}, [&](size_t probe) {
    const ProbeEntry& entry = probes_[probe];
    const bool isSuspect = measurements.surprisesOf(entry.kinds.back().subject) > 0;
    return std::pow(noiseAt(1, entry.number), isSuspect ? 0.25 : 1) * (2 - chanceOf(probe));
  });
  return open;
}

std::vector<ProbeEntry*> Planner::nextRound(const std::function<bool(const ProbeEntry&)>& canMake) {
  const Conclusions conclusions(probes_);
  weighAnswers(conclusions);
  const Measurements measurements(conclusions.profile());
  std::vector<ProbeEntry*> round;
  for (const ProbeBudget& budget : kProbeBudgets) {
    std::vector<size_t> open;
    size_t done = 0;
    for (size_t probe = 0; probe < probes_.size(); ++probe) {
      if (probes_[probe].group != budget.group || probes_[probe].isDropped) continue;
      done += probes_[probe].answer ? 1 : 0;
      if (!probes_[probe].answer) open.push_back(probe);
    }
    const size_t end = round.size() + sizeOfRound(budget, std::min(done, budget.most));
    // Once the checks run out, the rest of the budget goes on exploring.
    std::vector<size_t> checks;
    if (isChecking(budget, done) && round.size() < end) checks = checksAmong(open, measurements);
    while (round.size() < end && !open.empty()) {
      const auto best =
          checks.empty() ? mostValuableIn(open) : std::ranges::find(open, checks.back());
      const size_t probe = *best;
      if (checks.empty() && valueOf(probe) <= 0) break;
      if (!checks.empty()) checks.pop_back();
      open.erase(best);
      probes_[probe].isDropped = !canMake(probes_[probe]);
      if (probes_[probe].isDropped) continue;
      expectAnswerTo(probe);
      round.push_back(&probes_[probe]);
    }
  }
  return round;
}

}  // namespace resize_fix
