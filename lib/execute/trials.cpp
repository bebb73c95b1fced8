#include "lib/execute/trials.h"

#include <fmt/ranges.h>

#include "lib/execute/probe.h"
#include "lib/execute/referee.h"
#include "lib/execute/tensor_files.h"
#include "lib/support/error.h"

namespace resize_fix {

Attempt& Trials::attemptOf(const NodePair& pair, const std::vector<NodeSample>& samples) {
  std::string key = pair.after.model();
  for (const NodeSample& sample : samples) {
    if (!pair.after.takes(sample)) throw Error("it reads a value that the node did not");
    key += sample.resize.describe();
    for (const Excerpt::Input& each : pair.after.inputs()) {
      const Constant& input = sample.tensors.at(each.address);
      if (!existsInNumpy(input.type))
        throw Error("it reads {}, which a .npy file cannot hold", nameOf(input.type));
      key += fmt::format("{}{}{}{}", nameOf(input.type), describe(sample.declared.at(each.address)),
                         input.shape, input.values);
    }
  }
  return attempts_.try_emplace(key, Attempt{pair, samples}).first->second;
}

void Trials::judge(Attempt& attempt, const NodeSample& sample, Run run) const {
  const std::string at =
      fmt::format("from {} to {}", describe(sample.resize.inputShape()),
                  describe(termsOf(sample.tensors.at(attempt.pair.bounds.end).shape)));
  attempt.broke = run.broke();
  if (!run) {
    attempt.verdict = {Failure::Refused, fmt::format("{}: {}", at, run.error)};
  } else if (const auto fault =
                 Referee(attempt.pair, sample)
                     .faultIn(std::move(run.outputs.at(Trial::kOutput)), device_, limits_)) {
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
  if (!device_.precision) probe(device_, limits_, quantized);
  bool isAlive = false;
  device_.run({what, runs.size(),
               [&](size_t index) {
                 const auto& [attempt, sample] = runs[index];
                 return attempt->pair.after.trialAt(*sample, Referee(attempt->pair, *sample).data(),
                                                    device_.getsStaticShapes);
               },
               [&](size_t index, Run run) {
                 isAlive |= !run.broke();
                 judge(*runs[index].first, *runs[index].second, std::move(run));
               },
               [&](size_t index) {
                 const Attempt* attempt = runs[index].first;
                 return std::ranges::any_of(
                     wanters[attempt], [&](const auto* list) { return isWanted(*list, attempt); });
               }});
  // A device that has stopped working must not be mistaken for one that refuses every replacement.
  if (!isAlive) probe(device_, limits_, quantized);
}

}  // namespace resize_fix
