#include "lib/driver/job.h"

#include <algorithm>
#include <ranges>

#include "lib/diagnose/conclusion.h"
#include "lib/driver/list_model.h"
#include "lib/driver/other_replacements.h"
#include "lib/driver/survey.h"
#include "lib/execute/expect.h"
#include "lib/execute/known_backends.h"
#include "lib/execute/libraries.h"
#include "lib/io/transaction.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

// The second verdict, with what the first has checked.
Verification after(const Verification& first, Verification second) {
  for (const auto list : {&Verification::checks, &Verification::caveats, &Verification::unchecked})
    (second.*list).insert((second.*list).begin(), (first.*list).begin(), (first.*list).end());
  return second;
}

// The most serious of the verdicts, with the checks of all of them. Only a run on a backend can
// verify the model for that backend.
Verification joined(const std::vector<Verification>& verdicts) {
  using enum Verification::Result;
  const auto gravityOf = [](const Verification& each) {
    constexpr std::array kOrder{Verified, PartlyChecked, Fails, CouldNotCheck, Differs};
    return std::pair(std::ranges::find(kOrder, each.result) - kOrder.begin(),
                     !each.backends.empty());
  };
  Verification all = std::ranges::max(verdicts, {}, gravityOf);
  all.checks = all.caveats = all.unchecked = {};
  for (const Verification& each : std::views::reverse(verdicts)) {
    all = after(each, std::move(all));
    all.movedValues = std::max(all.movedValues, each.movedValues);
    if (!each.runtimeVersion.empty()) all.runtimeVersion = each.runtimeVersion;
    if (all.result == Verified && !each.backends.empty() && each.backends != all.backends)
      all.backends += " and on " + each.backends;
  }
  return all;
}

// Runs the pipeline on a model, and again whenever a run of the result has changed the options.
class Fixer {
 public:
  using Fix = std::function<Report(const Request&)>;

  Fixer(std::optional<ModelFile>& model, Request options, Pipeline pipeline, Fix fix,
        Outcome& outcome)
      : model_(model),
        original_(model.value()),
        options_(std::move(options)),
        pipeline_(std::move(pipeline)),
        fix_(std::move(fix)),
        outcome_(outcome) {
    outcome_.report = fix_(options_);
  }

  Verification matchExpected(const VerifyOptions& verifyOptions, TimeLimit& time) {
    if (verifyOptions.expected.empty()) return {};
    Proposals found;
    Verification verification = compareWithExpected(change(), verifyOptions, time, found);
    if (found.empty()) return verification;
    options_.proposals = found;
    fixAgain();
    const auto isLeft = [](const Finding& finding) {
      return finding.rule == Rule::UnexpectedOutput && !finding.applied;
    };
    if (std::ranges::none_of(outcome_.report.findings, isLeft))
      return after(verification, compareWithExpected(change(), verifyOptions, time, found));
    verification.caveats.emplace_back("the model still gives other outputs than expected");
    return verification;
  }

  // The first device chooses how to write each node. A second device only checks the result.
  Verification suit(Device& device, const VerifyOptions& limits, const Log& log,
                    const Progress& progress) {
    const bool mayChoose = outcome_.backendRuns.empty();
    const Diagnosis diagnosis = diagnose(device, {original_, options_, limits, pipeline_, log,
                                                  progress, outcome_.output.empty(), mayChoose});
    options_ = diagnosis.chosen.options;
    if (mayChoose && (!options_.choices.empty() || !options_.tidies)) fixAgain();
    outcome_.backendRuns.push_back(diagnosis.run);
    if (!device.isBuiltIn) outcome_.runner = diagnosis.chosen.summary;
    Verification verification =
        conclude(diagnosis, original_, limits.impliesTarget, outcome_.report);
    // A user of --runner may not have ONNX Runtime, and has not asked for it.
    if (device.isBuiltIn && !diagnosis.obstacle.empty())
      verification.result = Verification::Result::CouldNotCheck;
    return verification;
  }

  [[nodiscard]] Change change() const {
    return {original_, model_.value(), outcome_.report, options_, pipeline_};
  }

 private:
  void fixAgain() {
    model_.emplace(original_);
    outcome_.report = fix_(options_);
  }

  std::optional<ModelFile>& model_;
  const ModelFile original_;
  Request options_;
  Pipeline pipeline_;
  Fix fix_;
  Outcome& outcome_;
};

Options withPinsFor(const ModelFile& model, Options options, const Job& job) {
  const auto isAbsent = [&](const auto& pin) {
    return job.skipsAbsentInputs && !model.hasInput(pin.name);
  };
  std::erase_if(options.inputShapes, isAbsent);
  std::erase_if(options.inputValues, isAbsent);
  return options;
}

// A runner must test each node as it is in the file, with its Q/DQ next to it.
Request forRunner(Request options) {
  options.hasRunner = options.mayLeaveNodes = true;
  options.tidies = options.sizes == SizesOption::Always;
  if (!options.qdq && options.targets.isGeneric()) options.qdq = QdqOption::Keep;
  return options;
}

// A node may stay unchanged, against the targets' advice, only if the backend that is run
// represents those targets.
Request forBackend(Request options, const std::string& backend) {
  const KnownBackend* known = findKnownBackend(backend);
  options.mayLeaveNodes =
      options.targets.isGeneric() ||
      (known != nullptr && options.targets.names() == std::vector{std::string(known->name)});
  return options;
}

// Adds the name of ONNX Runtime's CPU provider to each line, where other lines speak of a backend.
Verification onCpu(Verification verification) {
  const std::string where =
      fmt::format("on ONNX Runtime {}'s CPU provider", verification.runtimeVersion);
  for (auto* lines : {&verification.checks, &verification.caveats}) {
    for (std::string& line : *lines) line = fmt::format("{}, {}", where, line);
  }
  if (!verification.runtimeVersion.empty() && !verification.reason.empty())
    verification.reason = fmt::format("{}, {}", where, verification.reason);
  return verification;
}

Verification verifyAll(Fixer& fixer, const std::optional<VerifyOptions>& options,
                       const std::optional<RunnerOptions>& runner, const Log& log,
                       const Progress& shown) {
  // Each phase has its own time limit, but the user sees the total elapsed time.
  const TimeLimit clock(0, {});
  const Progress progress = [&](std::string_view step, double /*seconds*/) {
    if (shown) shown(step, clock.elapsed());
  };
  const bool namesBackend = options && !options->provider.empty();
  std::vector<Verification> verdicts;
  const auto inRuntime = [&](const std::function<Verification(TimeLimit&)>& check) {
    TimeLimit time(options.value().seconds, progress);
    verdicts.push_back(runner || namesBackend ? onCpu(check(time)) : check(time));
  };
  const auto goesOn = [&] { return verdicts.empty() || !verdicts.back().stopsWriting(); };
  if (options) inRuntime([&](TimeLimit& time) { return fixer.matchExpected(*options, time); });
  if (runner && goesOn())
    verdicts.push_back(
        fixer.suit(*commandDevice(*runner, progress), runner->limits, log, progress));
  if (namesBackend && goesOn()) {
    verdicts.push_back(verdictOf(TimeLimit(options->seconds, {}), [&](Verification& verdict) {
      const auto device = (namesPlugin(*options) ? pluginDevice : pythonDevice)(*options, progress);
      verdict = fixer.suit(*device, *options, log, progress);
      if (const KnownBackend* known = findKnownBackend(options->provider);
          known != nullptr && !known->wasRun)
        verdict.checks.push_back(
            fmt::format("the project has had no machine to test its runner for {} on, so a failure "
                        "may be the runner's",
                        known->name));
    }));
  }
  if (options && goesOn())
    inRuntime([&](TimeLimit& time) { return verify(fixer.change(), *options, time); });
  return joined(verdicts);
}

ModelFile::Data dataFor(const Job& job, bool runsModel) {
  using enum ModelFile::Data;
  if (runsModel) return Needed;
  if (job.output.empty()) return MayBeAbsent;
  return job.input == "-" && job.output == "-" ? MayBeWithheld : Needed;
}

}  // namespace

Outcome runJob(const Job& job, const Options& options,
               const std::optional<VerifyOptions>& verifyOptions, const WriteOptions& write,
               std::span<const Pass> passes, const Trace& trace, const Log& log,
               const Progress& progress, const std::optional<RunnerOptions>& runner) {
  Outcome outcome{job.input, job.output};
  try {
    std::optional<ModelFile> model(std::in_place, job.input, dataFor(job, verifyOptions || runner));
    const Request own{withPinsFor(model.value(), options, job)};
    outcome.survey = survey(model.value(), job.surveyed, own, passes, job.surveyThreads);
    const auto fix = [&](const Request& chosen) {
      return runPipeline(model.value(), chosen, passes, trace, log);
    };
    const auto quietly = [&](ModelFile& copy, const Request& request) {
      return runPipeline(copy, request, passes);
    };
    // A runner tries the other replacements itself.
    const auto original = !runner && mayOfferOtherReplacements(own) ? model : std::nullopt;
    Listing before = job.listsChanges ? listModel(model.value()) : Listing();
    if (verifyOptions || runner) {
      Request request = runner ? forRunner(own) : own;
      if (!runner && !verifyOptions->provider.empty())
        request = forBackend(request, verifyOptions->provider);
      Fixer fixer(model, request, quietly, fix, outcome);
      outcome.verification = verifyAll(fixer, verifyOptions, runner, log, progress);
    } else {
      outcome.report = fix(own);
    }
    if (model.value().neededWithheldData()) throw Error("a weight that was withheld is needed");
    if (original) offerOtherReplacements(*original, own, quietly, outcome.report);
    if (job.listsChanges && model.value().changed())
      outcome.changes = mergeListings(std::move(before), listModel(model.value()));
    if (job.output.empty() || !outcome.whatStoppedIt().empty() ||
        (job.writesOnlyChanges && !model.value().changed()))
      return outcome;

    std::error_code failure;
    if (job.createsFolders) std::filesystem::create_directories(folderOf(job.output), failure);
    if (failure) throw Error("cannot write {}: {}", job.output, failure.message());
    outcome.unusedDataFiles = writeModel(model.value(), job.output, write);
    outcome.written = true;
  } catch (const std::bad_alloc&) {
    outcome.error = "out of memory";
  } catch (const std::exception& error) {
    outcome.error = error.what();
  }
  return outcome;
}

}  // namespace resize_fix
