#include "lib/execute/expect.h"

#include <algorithm>

#include "lib/analysis/what_if.h"
#include "lib/execute/reading_search.h"
#include "lib/execute/runtime.h"
#include "lib/execute/samples.h"
#include "lib/resize/read.h"
#include "lib/support/error.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

class Expectations {
 public:
  Expectations(const Change& change, const VerifyOptions& options, TimeLimit& time,
               Verification& verification)
      : change_(change),
        time_(time),
        verification_(verification),
        runtime_({findLibraries(options).runtime}, time),
        result_(change.result),
        expected_(result_, options),
        forRuntime_(change.options) {
    verification.runtimeVersion = runtime_.version();
    inputs_ = Samples(result_, result_, options).allGiven();
    // Only what the model computes is tested here, so the user's backend and opset do not matter.
    forRuntime_.targets = TargetSet({runtime_.target()});
    forRuntime_.opset.reset();
    forRuntime_.rules.selected.clear();
    std::erase_if(forRuntime_.rules.ignored, isForm);
  }

  Proposals compare() {
    time_.begin("running the model on your inputs");
    Run run = runtime_.run(runnableOf(change_.result), Engine::Unoptimized, inputs_);
    // The result may be written for a backend that accepts attributes which ONNX Runtime refuses.
    if (!run) run = runWith(change_.options.proposals);
    if (!run) throw Error("the result does not run on the inputs given. {}", run.error);
    expected_.checkAgainst(run.outputs);
    const Fit start = expected_.fitOf(run.outputs);
    const bool searches = start.level != Fit::Level::Tight && change_.options.proposals.empty() &&
                          change_.options.rules.includes(Rule::UnexpectedOutput);
    ReadingSearch search(
        searches ? suspects() : std::vector<ReadingSearch::Suspect>(),
        [&](const Proposals& proposals) { return expected_.fitOf(runWith(proposals).outputs); },
        start, change_.options.like.has_value());
    std::string cut;
    try {
      time_.begin("trying other interpretations of the Resize nodes", 0.8);
      search.run();
    } catch (const OutOfTime&) {
      verification_.unchecked.emplace_back("further readings");
      cut = ", before " + time_.describe();
    }
    if (search.hasMatch() && search.runs() > 0) {
      verification_.checks.push_back(
          fmt::format("output '{}' against the expected one: off {}, but {} with {}, found in {}",
                      start.output, start.deviation.describe(), within(search.fit()),
                      search.describeBest(), counted(search.runs(), "run")));
      return search.proposals();
    }
    if (start.level == Fit::Level::Far) throw differs(start, search, cut);
    verification_.checks.push_back("the result against the expected outputs: " + within(start));
    if (start.level == Fit::Level::Loose)
      verification_.caveats.push_back(fmt::format(
          "output '{}' is off {} from the expected one, as coarser rounding would explain",
          start.output, start.deviation.describe()));
    return {};
  }

 private:
  static std::string within(const Fit& fit) {
    Deviations deviations;
    deviations.add(fit.deviation);
    return deviations.describe();
  }

  static Differs differs(const Fit& start, const ReadingSearch& search, const std::string& cut) {
    const std::string place = fmt::format("output '{}'", start.output);
    std::string reason =
        fmt::format("{} differs {} from the expected one", place, start.deviation.describe());
    const std::string best = search.describeBest();
    if (search.runs() > 0 || !cut.empty())
      reason += fmt::format(
          ", and no interpretation of the Resize nodes explains that ({}{}); the closest is {}",
          counted(search.runs(), "run"), cut,
          best.empty() ? "the model as it is"
                       : fmt::format("{}, off {}", best, search.fit().deviation.describe()));
    return {place, reason, start.deviation};
  }

  Run runWith(const Proposals& proposals) {
    time_.check();
    ModelFile model(change_.original);
    forRuntime_.proposals = proposals;
    change_.pipeline(model, forRuntime_);
    return runtime_.run(runnableOf(model), Engine::Unoptimized, inputs_);
  }

  // The nodes that an expected output is computed from, as the search's proposals will find them.
  std::vector<ReadingSearch::Suspect> suspects() {
    Request untouched = forRuntime_;
    untouched.like.reset();
    untouched.proposals.clear();
    untouched.tidies = false;
    const ModelFile repaired = unloweredOf(change_.original, untouched, change_.pipeline);
    Subject known(repaired, inputs_);
    std::vector<ReadingSearch::Suspect> suspects;
    for (const Node* node : known.resizes()) {
      const auto resize = readResize(known.graph(), *node);
      const auto feeds = [&](const std::string& output) {
        return dependsOn(known.graph(), {known.find(output)}, *node->output());
      };
      if (resize && resize->isRunnable() && resize->kernel.coordinates != Coordinates::Crop &&
          std::ranges::any_of(expected_.names(), feeds))
        suspects.push_back({addressOf(*node->output()), node->place(), *resize});
    }
    // These pointers refer to `known`, which is destroyed on return.
    for (auto& suspect : suspects) suspect.resize.parameter = suspect.resize.roi = nullptr;
    return suspects;
  }

  const Change& change_;
  TimeLimit& time_;
  Verification& verification_;
  Runtime runtime_;
  Subject result_;
  ExpectedOutputs expected_;
  Request forRuntime_;
  Tensors inputs_;
};

}  // namespace

Verification compareWithExpected(const Change& change, const VerifyOptions& options,
                                 TimeLimit& time, Proposals& found) {
  return verdictOf(time, [&](Verification& verification) {
    found = Expectations(change, options, time, verification).compare();
  });
}

}  // namespace resize_fix
