#include "lib/diagnose/conclusion.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "lib/diagnose/cure.h"
#include "lib/support/text.h"

namespace resize_fix {

const RuleInfo rules::kFailsOnBackend{
    .rule = Rule::FailsOnBackend,
    .code = "RF513",
    .name = "fails-on-backend",
    .severity = Severity::Error,
    .summary = "The whole model fails on the backend that was run, at this node",
    .explanation = R"(
With `--verify-on` or `--runner`, the whole model runs on the backend. If it is refused, crashes, hangs or
is wrong, smaller and smaller parts of it are run, to find the node that causes this. That may be any
operator. A Resize then gets another replacement, if one works beside its neighbours. For other
operators, `--save-failure DIR` writes a small model for the backend's bug tracker.

As a note, it says that a Resize was left as it was, since its replacement failed on the backend.)",
    .example = {.options = "--verify-on opencv", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] upper)
<int64[4] sizes = {1, 3, 8, 8}> {
  y = Resize<mode = "linear", coordinate_transformation_mode = "half_pixel">(x, "", "", sizes)
  upper = Trilu(y)
})onnx"}};

namespace {

using Result = Verification::Result;

// "is refused"
std::string_view predicateOf(const Symptom& symptom) {
  constexpr std::array kPredicates{"is correct", "is wrong", "is refused", "crashes it",
                                   "hangs it"};
  return kPredicates.at(static_cast<size_t>(symptom.kind));
}

std::string contentsOf(const FailingPart& failure) {
  constexpr std::array kContents{
      "its weights and inputs are noise", "IT HOLDS REAL WEIGHTS of your model",
      "IT HOLDS REAL INPUTS, or values that your model computed",
      "IT HOLDS REAL WEIGHTS of your model, and real inputs or values that it computed"};
  return fmt::format(
      "saved in {}; {}", failure.folder,
      kContents.at((failure.hasRealWeights ? 1U : 0U) + (failure.hasRealInputs ? 2U : 0U)));
}

bool isResampling(const FailingPart& failure, const Report& report) {
  return report.placeOf(failure.node).has_value();
}

std::string helpFor(const FailingPart& failure, const Report& report) {
  std::vector<std::string> parts;
  if (failure.anyNodeFails) {
    parts.emplace_back(
        "a Relu in its place is refused too, so the cause is the model's opset or IR version, or "
        "the rank or dynamic shape of this node's input; see '--opset' and '--input-shape'");
  } else if (!failure.nodes.empty()) {
    parts.emplace_back(!isResampling(failure, report)
                           ? "this tool has no other way to write this operator"
                           : "no other way to write it was found to work there");
  }
  if (failure.alike > 0)
    parts.push_back(fmt::format("the search passed over {}",
                                counted(failure.alike, "other " + failure.node.op + " node")));
  if (failure.folder.empty())
    parts.emplace_back("'--save-failure DIR' writes a small model for a bug report");
  return fmt::format("{}", fmt::join(parts, "; "));
}

class Concluder {
 public:
  Concluder(const Diagnosis& diagnosis, Report& report)
      : diagnosis_(diagnosis), run_(diagnosis.run), report_(report) {}

  Verification conclude(bool outranksTarget) && {
    verification_.backends =
        run_.version.empty() ? run_.backend : run_.backend + " " + run_.version;
    describeRun("the original", run_.before, diagnosis_.judgesOriginal);
    describeRun("the result", run_.after, !diagnosis_.judgesOriginal);
    for (const FailingPart& failure : run_.failures) addFailure(failure);
    if (!diagnosis_.unfinished.empty() && !run_.failures.empty())
      addCheck("there may be further failures, since " + diagnosis_.unfinished);
    for (const std::string& output : diagnosis_.unchecked) {
      verification_.unchecked.push_back(fmt::format("on {}, {}", run_.backend, output));
      verification_.caveats.push_back(fmt::format("{} was not checked", output + ","));
    }
    giveVerdict();
    if (verification_.result == Result::Verified) overrule(outranksTarget);
    return std::move(verification_);
  }

 private:
  void addCheck(const std::string& text) {
    verification_.checks.push_back(fmt::format("on {}, {}", run_.backend, text));
  }

  void describeRun(std::string_view which, const std::optional<Symptom>& symptom, bool isJudged) {
    if (!symptom) return;
    std::string detail = ": " + symptom->message;
    if (!*symptom)
      detail = symptom->error == 0
                   ? ", and equal to ONNX Runtime's outputs"
                   : fmt::format(", with a relative error of {:.2g}", symptom->error);
    // The failures already show the backend's message.
    if (isJudged && !symptom->gaveOutput() && !run_.failures.empty()) detail.clear();
    addCheck(fmt::format("{} {} at {}{}{}", which, predicateOf(*symptom),
                         fmt::join(run_.inputs, "; "),
                         diagnosis_.isSampled ? " (made-up sizes)" : "", detail));
  }

  void addFailure(const FailingPart& failure) {
    const Verdict verdict = verdictOn(failure, run_.backend);
    const bool isKnown = std::ranges::any_of(report_.findings, [&](const Finding& finding) {
      return finding.isFault() && (!finding.applied || diagnosis_.judgesOriginal) && finding.node &&
             finding.node->key() == failure.node.key();
    });
    if (isKnown) verification_.checks.push_back(failure.place + ": " + verdict.reason);
    if (!failure.folder.empty())
      addCheck(fmt::format("the failure of {} is {}",
                           failure.place.empty() ? "the whole model" : failure.place,
                           contentsOf(failure)));
    if (isKnown || !diagnosis_.chosen.options.rules.includes(Rule::FailsOnBackend)) return;
    Finding finding{.rule = Rule::FailsOnBackend,
                    .severity = failure.symptom.gaveOutput() ? Severity::Warning : Severity::Error,
                    .place = failure.place,
                    .problem = verdict.reason,
                    .help = helpFor(failure, report_)};
    if (!failure.nodes.empty()) {
      finding.node = failure.node;
      finding.resize = report_.placeOf(failure.node);
    }
    if (diagnosis_.judgesOriginal && run_.after && !*run_.after) {
      finding.fix = {FixKind::Exact, "make the other changes in this report", FixProof::Run};
      finding.applied = true;
      finding.help.clear();
    }
    report_.findings.push_back(std::move(finding));
  }

  void giveVerdict() {
    const auto& judged = diagnosis_.judgesOriginal ? run_.before : run_.after;
    if (!diagnosis_.obstacle.empty() || !judged) {
      verification_.result = Result::PartlyChecked;
      verification_.reason = "the whole model could not be checked: " + diagnosis_.obstacle;
    } else if (diagnosis_.isOnlyRounding) {
      verification_.result = Result::PartlyChecked;
      verification_.reason = fmt::format(
          "each piece of the model is correct, but their rounding adds up to {} of the largest "
          "output; judge that with your own data",
          percent(judged->error));
    } else if (!run_.failures.empty()) {
      // A model that does not run may also have nodes with wrong values, which are less serious.
      const FailingPart& first = *std::ranges::min_element(
          run_.failures, {}, [](const FailingPart& each) { return each.symptom.gaveOutput(); });
      verification_.result = diagnosis_.isWorse ? Result::Differs : Result::Fails;
      verification_.place = first.place;
      verification_.reason = fmt::format(
          "{} {}{}{}", first.place.empty() ? "the whole model" : first.place,
          predicateOf(first.symptom),
          run_.failures.size() > 1
              ? fmt::format(", which is one of {} failures", run_.failures.size())
              : "",
          diagnosis_.isWorse ? " after the rewrite, although the original is correct there" : "");
    }
  }

  // A run cannot show that a node is left to the CPU, nor that it is correct at other sizes.
  void overrule(bool outranksTarget) {
    for (Finding& finding : report_.findings) {
      if (!finding.isFault() || (finding.applied && !diagnosis_.judgesOriginal)) continue;
      const bool isFromRun =
          std::ranges::count(diagnosis_.chosen.faults, finding.problem, &Finding::problem) > 0;
      // A known error of exactly this release may depend on the data, or on stray memory contents,
      // so a correct run does not disprove it.
      const bool isOfThisRelease = finding.problem.find("@" + run_.version) != std::string::npos;
      const bool isRefuted = finding.rule == Rule::TargetRefuses
                                 ? outranksTarget || (isFromRun && !diagnosis_.isSampled)
                                 : finding.rule == Rule::TargetMiscomputes && outranksTarget &&
                                       !isFromRun && !isOfThisRelease && !diagnosis_.isSampled;
      if (isRefuted) {
        finding.severity = Severity::Note;
        finding.help = fmt::format("this is no fault here, since the whole model is correct on {}",
                                   verification_.backends);
      } else if (isFromRun) {
        verification_.result = Result::Fails;
        verification_.place = finding.place;
        verification_.reason = finding.place +
                               " fails when it is run alone, although the whole "
                               "model's outputs do not show that on these inputs";
      }
    }
  }

  const Diagnosis& diagnosis_;
  const BackendRun& run_;
  Report& report_;
  Verification verification_;
};

}  // namespace

Verification conclude(const Diagnosis& diagnosis, const ModelFile& original, bool outranksTarget,
                      Report& report) {
  if (diagnosis.hasChosen) diagnosis.chosen.addTo(report, original);
  return Concluder(diagnosis, report).conclude(outranksTarget);
}

}  // namespace resize_fix
