#include "lib/execute/trials.h"

#include <fmt/ranges.h>

#include "lib/execute/referee.h"
#include "lib/support/error.h"

namespace resize_fix {

Attempt& Trials::attemptOf(const NodePair& pair, Subject& declaring,
                           const std::vector<NodeSample>& samples) {
  TrialModel model(pair.after, pair, declaring);
  std::string key = model.bytes();
  for (const NodeSample& sample : samples) {
    key += sample.resize.describe();
    for (const std::string& address : model.inputs()) {
      const auto input = sample.inputs.find(address);
      if (input == sample.inputs.end()) throw Error("it reads a value that the node did not");
      key += fmt::format("{}{}", input->second.shape, input->second.values);
    }
  }
  return attempts_.try_emplace(key, Attempt{std::move(model), pair, samples}).first->second;
}

void Trials::judge(Attempt& attempt, const NodeSample& sample, Answer answer) const {
  const std::string at = fmt::format("from {} to {}", describe(sample.resize.inputShape()),
                                     describe(sample.resize.outputShape()));
  attempt.broke = answer.broke;
  if (!answer.output) {
    attempt.verdict = {Failure::Refused, fmt::format("{}: {}", at, answer.refusal)};
  } else if (const auto fault = Referee(attempt.pair, sample, precision_.value(), limits_)
                                    .faultIn(std::move(*answer.output))) {
    attempt.verdict = {Failure::Miscomputed, fmt::format("{}: {}", at, *fault)};
  } else {
    ++attempt.passed;
  }
}

void Trials::run(std::string_view what, const std::vector<std::vector<Attempt*>>& lists) {
  const auto isWanted = [](const std::vector<Attempt*>& list, const Attempt* attempt) {
    const auto first = std::ranges::find_if(
        list, [&](const Attempt* each) { return each == attempt || each->isRight(); });
    return first != list.end() && *first == attempt && !attempt->isRight() && !attempt->verdict;
  };
  std::map<const Attempt*, std::vector<const std::vector<Attempt*>*>> wanters;
  std::vector<std::pair<Attempt*, const NodeSample*>> runs;
  for (const auto& list : lists) {
    for (Attempt* attempt : list) {
      if (!isWanted(list, attempt)) continue;
      wanters[attempt].push_back(&list);
      if (wanters[attempt].size() > 1) continue;
      attempt->passed = 0;
      for (const NodeSample& sample : attempt->samples) runs.emplace_back(attempt, &sample);
    }
  }
  if (runs.empty()) return;
  const bool hasFloats = std::ranges::any_of(runs, [](const auto& each) {
    return !each.first->pair.inputGrid || !each.first->pair.outputGrid;
  });
  const auto quantized =
      hasFloats ? std::nullopt : std::optional(runs[0].first->pair.inputGrid->type);
  if (!precision_) precision_ = probe(device_, limits_, quantized);
  bool isAlive = false;
  device_.run({what, runs.size(),
               [&](size_t index) {
                 const auto& [attempt, sample] = runs[index];
                 const Referee referee(attempt->pair, *sample, *precision_, limits_);
                 return attempt->model.trialAt(*sample, referee.data(), device_.getsStaticShapes);
               },
               [&](size_t index) {
                 const Attempt* attempt = runs[index].first;
                 return std::ranges::any_of(
                     wanters[attempt], [&](const auto* list) { return isWanted(*list, attempt); });
               },
               [&](size_t index, Answer answer) {
                 isAlive |= !answer.broke;
                 judge(*runs[index].first, *runs[index].second, std::move(answer));
               }});
  // A device that has gone away must not pass for one that refuses every plan.
  if (!isAlive) probe(device_, limits_, quantized);
}

}  // namespace resize_fix
