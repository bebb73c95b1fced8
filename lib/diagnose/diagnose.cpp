#include "lib/diagnose/diagnose.h"

#include <onnx/onnx_pb.h>

#include "lib/diagnose/cure.h"
#include "lib/diagnose/save_failure.h"
#include "lib/execute/samples.h"

namespace resize_fix {
namespace {

// One version of the model on the device.
struct Case {
  Request options;
  // Two cases share one Specimen if their models are the same.
  std::shared_ptr<Specimen> specimen;
  // The keys of the nodes with a fault that no replacement fixes.
  std::set<std::string> faulty{};
  WholeRun whole{};
  std::optional<Bisection> bisection{};

  [[nodiscard]] bool isExcused() const { return bisection && bisection->piecesAreCorrect; }
  [[nodiscard]] bool isWorseThan(const Case& other) const {
    if (harm() != 2 || other.harm() != 2) return harm() > other.harm();
    return whole.symptom.value().meanError > 2 * other.whole.symptom.value().meanError;
  }
  // Lower is better.
  [[nodiscard]] int harm() const {
    if (!whole.fails()) return 0;
    return !whole.symptom->gaveOutput() ? 3 : isExcused() ? 1 : 2;
  }
};

class Examiner {
 public:
  Examiner(Device& device, const Examination& examination, Diagnosis& diagnosis)
      : examination_(examination),
        diagnosis_(diagnosis),
        bench_(device, examination.limits, examination.original, examination.pipeline,
               examination.progress) {}

  void run() {
    runBeforeAndAfter();
    if (examination_.onlyChecks && before_.whole.fails()) search(before_);
    // With --check, a fix is sought only to report whether the original's failure is fixable.
    const auto isCurable = [](const Culprit& each) { return !each.failure.resizes.empty(); };
    if (!examination_.onlyChecks || !before_.bisection ||
        std::ranges::any_of(before_.bisection->culprits, isCurable))
      cureResult();
    conclude();
  }

  void saveFailures() {
    Case& judged = judgedCase();
    if (!judged.bisection) return;
    judged.specimen->useSample(judged.whole.sample);
    for (Culprit& culprit : judged.bisection->culprits) {
      if (!bench_.options.failureFolder.empty()) saveFailure(*judged.specimen, culprit);
      diagnosis_.run.failures.push_back(culprit.failure);
    }
  }

 private:
  Case& judgedCase() { return examination_.onlyChecks ? before_ : after_; }

  Case caseOf(Request options) {
    const Version version(bench_.original, options, bench_.pipeline);
    const bool isOriginal = version.file.proto().SerializeAsString() ==
                            before_.specimen->file().proto().SerializeAsString();
    auto specimen =
        isOriginal ? before_.specimen : std::make_shared<Specimen>(bench_, version.file, options);
    return {std::move(options), std::move(specimen), version.faulty};
  }

  void runBeforeAndAfter() {
    const Request& options = diagnosis_.chosen.options;
    Subject pinned(pinnedOf(examination_.original, options, bench_.pipeline));
    before_ = {options, std::make_shared<Specimen>(bench_, pinned.file(), options)};
    after_ = caseOf(options);
    Specimen* original = before_.specimen.get();
    Specimen* result = after_.specimen.get();
    diagnosis_.isSampled = chooseSamples(*result, pinned);
    // The result's reference has been compared with the expected outputs.
    std::vector<Contender> contenders{
        {original, bench_.options.expected.empty() ? original : result}};
    if (result != original) contenders.push_back({result, result});
    const std::vector<WholeRun> runs = runWhole(bench_, contenders);
    std::tie(before_.whole, after_.whole) = std::pair(runs.front(), runs.back());
  }

  // A model may have no fault if it is slightly off at low precision, or gives no answer in time.
  // But the result must not be clearly worse than the original.
  [[nodiscard]] bool mayExcuse(const Case& tried) const {
    constexpr double kMostFromRounding = 0.25;
    const Symptom& symptom = tried.whole.symptom.value();
    const auto& before = before_.whole.symptom;
    if (symptom.kind == Symptom::Kind::Hung) return !before || !before->gaveOutput();
    const VerifyOptions& options = bench_.options;
    return symptom.gaveOutput() && tried.whole.isCoarse && symptom.error <= kMostFromRounding &&
           !options.absolute && !options.relative && !options.steps &&
           (!before_.whole.isCorrect() || symptom.meanError <= 2 * before->meanError);
  }

  void search(Case& tried) {
    if (tried.whole.fails() && !tried.bisection)
      tried.bisection = bisect(*tried.specimen, tried.whole, mayExcuse(tried));
  }

  Case runWith(const std::map<std::string, Choice>& choices, Request options) {
    for (const auto& [address, choice] : choices) options.choices.insert_or_assign(address, choice);
    Case tried = caseOf(std::move(options));
    Specimen* specimen = tried.specimen.get();
    tried.whole = tried.specimen == before_.specimen ? before_.whole
                                                     : runWhole(bench_, {{specimen, specimen}})[0];
    search(tried);
    return tried;
  }

  void cureResult() try {
    // Each round fixes all the nodes that the search has found within the time limit.
    constexpr int kMostRounds = 8;
    if (after_.specimen == before_.specimen) after_.bisection = before_.bisection;
    search(after_);
    if (!examination_.mayChoose || !after_.bisection) return;
    Healer healer(bench_, after_.options);
    Case latest = after_;
    for (int round = 0; round < kMostRounds && latest.bisection; ++round) {
      std::set<std::string> hopeless = latest.faulty;
      for (const Finding& fault : diagnosis_.chosen.faults)
        hopeless.insert(fault.node.value().key());
      const auto choices =
          healer.cure(*latest.specimen, latest.options, *latest.bisection, hopeless);
      if (choices.empty()) break;
      latest = runWith(choices, latest.options);
      if (!latest.isWorseThan(after_)) after_ = latest;
    }
    if (!after_.isExcused() && after_.isWorseThan(before_) && after_.options.mayLeaveNodes)
      leaveNodes();
  } catch (const DeviceError&) {
    throw;
  } catch (const Error& error) {
    // The known failure is still valid, so the model must not be reported as unchecked.
    after_.bisection.value().unfinished = error.what();
  }

  // The last resort, for a result that is worse than the original.
  void leaveNodes() {
    FailingPart whole{.symptom = after_.whole.symptom.value()};
    const Choice leaves{.verdict = verdictOn(whole, bench_.device.name + ", after the rewrite,"),
                        .tidies = false,
                        .leavesNode = true};
    std::map<std::string, Choice> choices;
    for (const auto& [address, pair] :
         Version(bench_.original, after_.options, bench_.pipeline).pairs) {
      if (pair.isRewritten()) choices.emplace(address, leaves);
    }
    Request options = after_.options;
    options.tidies = false;
    if (Case left = runWith(choices, options); after_.isWorseThan(left)) after_ = std::move(left);
  }

  void conclude() {
    diagnosis_.chosen.options = after_.options;
    BackendRun& run = diagnosis_.run;
    for (const Tensors& inputs : bench_.samples) run.inputs.push_back(describe(inputs));
    std::tie(run.before, run.after) = std::pair(before_.whole.symptom, after_.whole.symptom);
    Case& judged = judgedCase();
    run.operators = judged.specimen->outline().nodes().size();
    diagnosis_.unchecked.assign(judged.whole.unchecked.begin(), judged.whole.unchecked.end());
    if (!judged.whole.symptom)
      diagnosis_.obstacle =
          "it runs there, but none of its outputs could be compared; real inputs from "
          "--verify-input may help";
    if (!judged.bisection) return;
    run.stretches = judged.bisection->stretches;
    diagnosis_.unfinished = judged.bisection->unfinished;
    diagnosis_.isWorse = !before_.whole.fails() && !judged.isExcused();
    diagnosis_.isOnlyRounding = judged.isExcused() && judged.whole.symptom->gaveOutput();
    if (judged.isExcused() && !diagnosis_.isOnlyRounding)
      diagnosis_.obstacle = judged.whole.symptom->message + ", although each piece of it runs";
  }

  const Examination& examination_;
  Diagnosis& diagnosis_;
  Bench bench_;
  Case before_;
  Case after_;
};

}  // namespace

Diagnosis diagnose(Device& device, const Examination& examination) {
  std::error_code ignored;
  const std::string& folder = examination.limits.failureFolder;
  if (std::filesystem::exists(folder, ignored) && !std::filesystem::is_directory(folder, ignored))
    throw Error("--save-failure names {}, which is no folder", folder);
  Diagnosis diagnosis{examination.mayChoose
                          ? chooseOn(device, examination.original, examination.options,
                                     examination.limits, examination.pipeline, examination.log)
                          : Chosen{examination.options},
                      {device.name, device.version},
                      examination.onlyChecks,
                      examination.mayChoose};
  std::optional<Examiner> examiner;
  try {
    examiner.emplace(device, examination, diagnosis).run();
  } catch (const DeviceError&) {
    throw;
  } catch (const Error& error) {
    diagnosis.obstacle = error.what();
  } catch (const OutOfTime&) {
    diagnosis.obstacle = "ONNX Runtime did not start within " + device.time.describe();
  }
  if (examiner && diagnosis.obstacle.empty()) examiner->saveFailures();
  if (device.precision) diagnosis.run.precision = nameOf(*device.precision);
  RunnerSummary& summary = diagnosis.chosen.summary;
  std::tie(summary.models, summary.calls) = std::pair(device.models, device.calls);
  summary.precision = diagnosis.run.precision;
  return diagnosis;
}

}  // namespace resize_fix
