#pragma once

#include <unordered_map>

#include "lib/profiler/conclusions.h"
#include "lib/target/profile/measurements.h"

namespace resize_fix {

// Chooses the probes of each round, from the answers so far.
//
// A probe that passes clears every combination of one or two features in it. A probe that fails
// makes its other combinations suspect. So the planner estimates how likely each combination is to
// be at fault, and chooses the probes that are expected to clear the most nodes. The last rounds
// check probes that the profile would already trust.
class Planner {
 public:
  explicit Planner(std::vector<ProbeEntry>& probes);

  // Returns no probes once the budgets are spent, or if no remaining probe could pass. `canMake` is
  // called once for each probe that is chosen.
  std::vector<ProbeEntry*> nextRound(const std::function<bool(const ProbeEntry&)>& canMake);

 private:
  // When a combination has to pass before the profile trusts a node that has it.
  enum class Need : uint8_t { Never, AfterSurprise, Always };
  struct Combination {
    // The chance that it is at fault, before any answer.
    double prior;
    Need need;
    // It is one feature or the operator itself, and not a pair.
    bool isSingle;
    // For a pair of a resampling operator's features, the combination number of each single
    // feature.
    std::optional<std::pair<size_t, size_t>> parts{};
    // These are recomputed in each round: whether the combination has to pass, what a pass is
    // worth, and its chance to pass.
    bool isNeeded = false;
    double worth = 0;
    double chance = 1;
  };

  // The interpretations that this round may still rule out, and what one of them is worth.
  struct Readings {
    Interpretations remaining;
    double worth = 0;
  };

  void addCombinationsOf(const NodeKind& kind, std::vector<size_t>& numbers);
  void weighAnswers(const Conclusions& conclusions);
  void estimateWorths();
  void reopenIfSurprise(size_t failure);
  void acquitUntried(const std::vector<size_t>& failures);
  void separateSuspects(const std::vector<size_t>& failures);
  void spreadBlame(const std::vector<size_t>& failures);
  [[nodiscard]] double chanceOf(size_t probe) const;
  [[nodiscard]] double valueOf(size_t probe) const;
  [[nodiscard]] std::vector<size_t>::iterator mostValuableIn(std::vector<size_t>& open) const;
  [[nodiscard]] std::vector<size_t> checksAmong(std::vector<size_t> open,
                                                const Measurements& measurements) const;
  void expectAnswerTo(size_t probe);

  std::vector<ProbeEntry>& probes_;
  std::unordered_map<std::string, uint64_t> words_;
  std::unordered_map<uint64_t, size_t> numbers_;
  std::vector<Combination> combinations_;
  // For each probe, the numbers of its combinations, and its chance to pass before any answer.
  std::vector<std::vector<size_t>> combinationsIn_;
  std::vector<double> priorChances_;
  // By attributes.
  std::map<std::string, Readings> readings_;
};

}  // namespace resize_fix
