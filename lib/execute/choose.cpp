#include "lib/execute/choose.h"

#include <fmt/ranges.h>

#include "lib/execute/node_samples.h"
#include "lib/execute/trials.h"
#include "lib/execute/version.h"
#include "lib/gate/pins.h"
#include "lib/support/error.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

std::string keyOf(const Finding& finding) {
  return finding.node ? finding.node->key() : "";
}

struct Way {
  Choice choice;
  std::string name;
  Attempt* attempt;
};

struct Candidate {
  std::string address;
  // Holds the node's place and name, for reporting a fault.
  Finding finding;
  std::vector<NodeSample> samples{};
  bool isReplaced = false;
  bool isResampler = false;
  // The first entry is what the options write without any Choice.
  std::vector<Way> ways{};

  [[nodiscard]] const Way* rightWay() const {
    const auto way =
        std::ranges::find_if(ways, [](const Way& each) { return each.attempt->isRight(); });
    return way != ways.end() ? &*way : nullptr;
  }
};

class Chooser {
 public:
  Chooser(Device& device, const ModelFile& original, const Request& options,
          const VerifyOptions& limits, const Pipeline& pipeline, const Log& log)
      : device_(device),
        pipeline_(pipeline),
        log_(log),
        trials_(device, limits),
        chosen_{options},
        original_(original),
        unlowered_(unloweredOf(original, options, pipeline)),
        first_(original_, options, pipeline) {}

  Chosen run() && {
    for (const Node* node : original_.resizes()) addCandidate(*node);
    for (const Resampler& each : original_.resamplers()) addCandidate(*each.source);
    runWays("each Resize");
    addPlans(true);
    runWays("the likely plans");
    addPlans(false);
    runWays("the other plans", true);
    confirm();
    return std::move(chosen_);
  }

 private:
  void addCandidate(const Node& node) {
    Candidate candidate{addressOf(*node.output()),
                        {.rule = Rule::TargetRefuses,
                         .severity = Severity::Error,
                         .place = node.place(),
                         .node = nameOf(node)}};
    const auto found = first_.pairs.find(candidate.address);
    if (found == first_.pairs.end() || first_.isFaulty(*candidate.finding.node)) return;
    ++chosen_.summary.nodes;
    const NodePair& pair = found->second;
    const Node* written = first_.subject.find(candidate.address)->producer;
    candidate.isResampler = pair.isResampler;
    candidate.isReplaced = pair.isResampler
                               ? pair.isRewritten()
                               : written == nullptr || !written->is({"Resize", "Upsample"});
    try {
      candidate.samples = samplesOf(pair, unlowered_, original_);
      candidate.ways.push_back({{std::nullopt, chosen_.options.tidies},
                                "it is",
                                &trials_.attemptOf(pair, candidate.samples)});
      candidates_.push_back(std::move(candidate));
    } catch (const Error& error) {
      // Such a resampler is checked by the run of the whole model instead.
      if (pair.isResampler) {
        --chosen_.summary.nodes;
        return;
      }
      addFault(
          candidate,
          {Failure::Refused,
           fmt::format("the node could not be tried on {}: {}", device_.name, error.what())},
          pinHelp().empty() ? "without a run, '--target' judges it from what we know" : pinHelp());
    }
  }

  // Null if that version has nothing to run for the node.
  Attempt* attemptIn(const Version& version, const Candidate& candidate) {
    const auto pair = version.pairs.find(candidate.address);
    if (pair == version.pairs.end() || version.isFaulty(*candidate.finding.node)) return nullptr;
    try {
      return &trials_.attemptOf(pair->second, candidate.samples);
    } catch (const Error&) {
      return nullptr;
    }
  }

  [[nodiscard]] Verdict verdictOn(const Attempt& attempt, std::string_view subject) const {
    const auto& [failure, reason, misreader, cause] = attempt.verdict.value();
    return {failure,
            fmt::format("{} {} {}, {}", device_.name,
                        failure == Failure::Refused ? "refuses" : "is wrong for", subject, reason)};
  }

  [[nodiscard]] Verdict firstVerdictOn(const Candidate& candidate) const {
    return verdictOn(*candidate.ways[0].attempt,
                     candidate.isReplaced ? "what would replace it" : "it");
  }

  // Adds this Choice for each node that is not correct yet. Returns whether it applies to any of
  // them.
  bool addWay(Choice choice, const std::string& name) {
    Request options = chosen_.options;
    for (const Candidate& candidate : candidates_) {
      if (candidate.rightWay() != nullptr) continue;
      // A node that fails only once it is tidied has no fault.
      if (choice.tidies || choice.plan || choice.leavesNode)
        choice.verdict = firstVerdictOn(candidate);
      options.choices.emplace(candidate.address, choice);
    }
    if (options.choices.empty()) return false;
    device_.time.renew(fmt::format("planning {}", name));
    const Version version(original_, options, pipeline_);
    bool exists = false;
    for (Candidate& candidate : candidates_) {
      const auto made = options.choices.find(candidate.address);
      Attempt* attempt = made != options.choices.end() ? attemptIn(version, candidate) : nullptr;
      if (attempt == nullptr) continue;
      exists |= version.followed.contains(candidate.address);
      if (std::ranges::count(candidate.ways, attempt, &Way::attempt) == 0)
        candidate.ways.push_back({made->second, name, attempt});
    }
    return exists;
  }

  void addPlans(bool areLikely) {
    forEachChoice(chosen_.options, areLikely, std::bind_front(&Chooser::addWay, this));
  }

  void runWays(std::string_view what, bool isLast = false) {
    std::vector<std::vector<Attempt*>> lists;
    for (const Candidate& candidate : candidates_) {
      if (candidate.rightWay() != nullptr) continue;
      std::vector<Attempt*>& list = lists.emplace_back();
      std::vector<Attempt*> risky;
      for (const Way& way : candidate.ways) {
        // After a crash or a hang, another Resize would most likely cost as much time again.
        const bool keeps = !way.choice.plan || keepsResize(way.choice.plan->form);
        (keeps && candidate.ways[0].attempt->broke ? risky : list).push_back(way.attempt);
      }
      if (isLast) list.insert(list.end(), risky.begin(), risky.end());
    }
    trials_.run(what, lists);
  }

  // Each choice was tried while the neighbouring nodes had other choices. The final combination
  // nearly always gives the same excerpt, which is then not run again.
  void confirm() {
    std::vector<const Candidate*> solved;
    for (const Candidate& candidate : candidates_) {
      for (const Way& way : candidate.ways) {
        if (log_ && way.attempt->verdict)
          log_(fmt::format("{}: as {}: {}", candidate.finding.place, way.name,
                           verdictOn(*way.attempt, "it").reason));
      }
      const Way* way = candidate.rightWay();
      // A backend may refuse a grid or boxes as inputs of a model, but accept them when they are
      // computed inside the model.
      if (way == nullptr && candidate.isResampler &&
          candidate.ways[0].attempt->verdict->failure == Failure::Refused)
        continue;
      if (way == nullptr) {
        addFault(candidate, firstVerdictOn(candidate), helpFor(candidate));
        continue;
      }
      solved.push_back(&candidate);
      if (way != candidate.ways.data())
        chosen_.options.choices.emplace(candidate.address, way->choice);
    }
    const Version last(original_, chosen_.options, pipeline_);
    std::vector<std::vector<Attempt*>> lists;
    for (const Candidate* candidate : solved) {
      Attempt* attempt = attemptIn(last, *candidate);
      lists.push_back(attempt != nullptr ? std::vector{attempt} : std::vector<Attempt*>());
    }
    trials_.run("the result", lists);
    for (size_t i = 0; i < solved.size(); ++i)
      record(*solved[i], lists[i].empty() ? nullptr : lists[i][0]);
    // A finding in a function covers all calls, so one failing call means that it is not confirmed.
    for (const Finding& fault : chosen_.faults) chosen_.confirmed.erase(keyOf(fault));
  }

  void record(const Candidate& candidate, const Attempt* attempt) {
    if (attempt == nullptr || !attempt->isRight()) {
      addFault(candidate,
               attempt != nullptr
                   ? verdictOn(*attempt, "what is written for it")
                   : Verdict{Failure::Refused, "what is written for it could not be tried"},
               "run the tool again on the result");
    } else if (!attempt->pair.after.readsData()) {
      // The node was folded into a constant, so nothing is left to run.
      --chosen_.summary.nodes;
    } else {
      chosen_.confirmed.insert(keyOf(candidate.finding));
      ++chosen_.summary.right;
      chosen_.summary.sampled += candidate.samples.size() > 1 ? 1 : 0;
    }
  }

  std::string pinHelp() {
    const std::string pins = pinAllShapes(first_.subject.graph(), chosen_.options);
    return pins.empty() ? "" : "static shapes may help; " + pins;
  }

  std::string helpFor(const Candidate& candidate) {
    constexpr int kWidelyRead = 17;
    const auto& ways = candidate.ways;
    std::vector<std::string> parts{"no other way to write it computes the same and is allowed"};
    if (ways.size() > 1)
      parts[0] = fmt::format("nothing works there: {} failed too, and '-v' says how. As {}, {}",
                             counted(ways.size() - 1, "other plan"), ways.back().name,
                             verdictOn(*ways.back().attempt, "it").reason);
    const Attempt& first = *ways[0].attempt;
    const bool wasRefused = first.verdict->failure == Failure::Refused && !first.broke;
    if (wasRefused && !chosen_.options.opset && first_.subject.graph().opset() < kWidelyRead)
      parts.push_back(fmt::format("if it lacks old operators, add '--opset {}'", kWidelyRead));
    if (const std::string pins = candidate.samples.size() > 1 ? pinHelp() : ""; !pins.empty())
      parts.push_back(pins);
    return fmt::format("{}", fmt::join(parts, "; "));
  }

  void addFault(const Candidate& candidate, const Verdict& verdict, std::string help) {
    Finding fault = candidate.finding;
    fault.rule = verdict.rule();
    fault.severity = infoOf(fault.rule).severity;
    fault.problem = verdict.reason;
    fault.help = std::move(help);
    const auto isSame = [&](const Finding& other) {
      return keyOf(other) == keyOf(fault) && other.problem == fault.problem;
    };
    if (std::ranges::none_of(chosen_.faults, isSame)) chosen_.faults.push_back(std::move(fault));
  }

  Device& device_;
  const Pipeline& pipeline_;
  const Log& log_;
  Trials trials_;
  Chosen chosen_;
  Subject original_;
  Subject unlowered_;
  Version first_;
  std::vector<Candidate> candidates_;
};

}  // namespace

void Chosen::addTo(Report& report, const ModelFile& original) const {
  Subject subject(original);
  for (const auto& [address, choice] : options.choices) {
    if (!choice.leavesNode) continue;
    const Node& node = *subject.find(address)->producer;
    report.findings.push_back({.rule = Rule::FailsOnBackend,
                               .severity = Severity::Note,
                               .place = node.place(),
                               .problem = choice.verdict.value().reason,
                               .help = "the node is left as it was, since it is correct there",
                               .node = nameOf(node),
                               .resize = report.placeOf(nameOf(node))});
  }
  // These findings warn of what some backend might do. The run has shown what this backend does.
  std::erase_if(report.findings, [&](const Finding& finding) {
    return (finding.rule == Rule::Ambiguous || finding.rule == Rule::UnusualAxes) && !finding.fix &&
           !finding.isFault() && confirmed.contains(keyOf(finding));
  });
  for (Finding& finding : report.findings) {
    if (!finding.applied || !confirmed.contains(keyOf(finding))) continue;
    Fix& fix = finding.fix.value();
    if (fix.kind == FixKind::Unsafe ||
        (fix.proof == FixProof::None && !isAboutTarget(finding.rule)))
      continue;
    if (fix.proof == FixProof::Sampled) fix.action += ", proved at sample sizes";
    fix.proof = FixProof::Run;
  }
  for (const Finding& fault : faults) {
    if (options.rules.includes(fault.rule))
      report.findings.emplace_back(fault).resize = report.placeOf(fault.node.value());
  }
}

Chosen chooseOn(Device& device, const ModelFile& original, const Request& options,
                const VerifyOptions& limits, const Pipeline& pipeline, const Log& log) {
  return Chooser(device, original, options, limits, pipeline, log).run();
}

}  // namespace resize_fix
