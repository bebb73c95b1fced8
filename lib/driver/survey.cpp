#include "lib/driver/survey.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <atomic>
#include <map>

#include "lib/gate/pins.h"
#include "lib/support/threads.h"

namespace resize_fix {
namespace {

// Ordered from the least to the most serious.
enum class Harm : uint8_t { LeftToCpu, Wrong, Refused };

Harm harmOf(const Finding& fault, const Report& report) {
  if (fault.rule == Rule::TargetFallsBack) return Harm::LeftToCpu;
  // Damaged scales make linear and cubic modes fail, while nearest mode runs with them.
  if (fault.rule == Rule::QuantizedScales || fault.rule == Rule::DamagedScale)
    return fault.resize && report.nodes[*fault.resize].mode == "nearest" ? Harm::Wrong
                                                                         : Harm::Refused;
  const bool fails = fault.severity == Severity::Error || fault.rule == Rule::StaleShape ||
                     fault.rule == Rule::BakedSize;
  return fails ? Harm::Refused : Harm::Wrong;
}

void count(const Report& report, SurveyRow& row) {
  struct State {
    Harm harm = Harm::LeftToCpu;
    bool stays = false;
    bool isPinnable = false;
    const ResizeNode* resize = nullptr;
  };
  std::map<std::pair<std::optional<size_t>, std::string_view>, State> nodes;
  for (const Finding& fault : row.faults) {
    State& state = nodes[{fault.resize, fault.resize ? std::string_view() : fault.place}];
    state = {std::max(state.harm, harmOf(fault, report)), state.stays || !fault.applied,
             state.isPinnable || fault.help.ends_with(kPinningHelps),
             fault.resize ? &report.nodes[*fault.resize] : nullptr};
  }
  for (const auto& [node, state] : nodes) {
    ++*std::array{&row.leftToCpu, &row.wrong, &row.refused}.at(static_cast<size_t>(state.harm));
    if (state.stays) {
      ++row.unfixable;
      if (state.isPinnable) ++row.pinnable;
    } else {
      const bool goes = state.resize != nullptr && state.resize->fate == ResizeNode::Fate::Replaced;
      ++(goes ? row.replaced : row.rewritten);
    }
  }
}

SurveyRow rowOf(const Report& report, const TargetSet& target, const TypedTarget& typed) {
  using Runs = SurveyRow::Runs;
  using Verdict = SurveyRow::Verdict;
  SurveyRow row{.target = target.names().front(),
                .label = typed.label(),
                .title = typed.title(),
                .release = typed.version,
                .tie = report.tie};
  if (target.countReleases(Basis::Run) > 0)
    row.runs = target.countReleases(Basis::Source) > 0 ? Runs::Some : Runs::All;
  if (report.faults() == 0) return row;

  row.verdict = report.faultsLeft() > 0 ? Verdict::Unfixable : Verdict::Fixable;

  for (const Finding& finding : report.findings) {
    if (finding.isFault()) row.faults.push_back(finding);
    if (!finding.applied) continue;
    row.cost.nanosecondsBefore += finding.fix->cost.nanosecondsBefore;
    row.cost.nanosecondsAfter += finding.fix->cost.nanosecondsAfter;
    row.cost.addedBytes += finding.fix->cost.addedBytes;
  }
  count(report, row);
  return row;
}

}  // namespace

std::vector<SurveyRow> survey(const ModelFile& model, const std::vector<std::string>& targets,
                              const Options& options, std::span<const Pass> passes,
                              size_t threads) {
  std::vector<SurveyRow> rows(targets.size());
  // Only some targets look for an interpolation that is written with Gather nodes.
  const bool hasGather =
      std::ranges::any_of(model.proto().graph().node(),
                          [](const onnx::NodeProto& node) { return node.op_type() == "Gather"; });
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    Request own{options};
    own.onlySurveys = true;
    std::optional<Report> report;
    for (size_t index = next++; index < targets.size(); index = next++) {
      own.targets = TargetSet({targets[index]});
      // Targets differ only in resampling, so one report serves for all if the model has none.
      if (!report || !report->nodes.empty() || hasGather) {
        ModelFile copy(model);
        report = runPipeline(copy, own, passes);
      }
      rows[index] = rowOf(*report, own.targets, TypedTarget(targets[index]));
    }
  };
  onThreads(std::min(threads, targets.size()), work);
  return rows;
}

}  // namespace resize_fix
