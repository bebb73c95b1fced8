// docs/report.schema.json describes this. Fields may be added; none may change or go.
#include <fmt/format.h>

#include "lib/report/format.h"
#include "lib/report/json.h"

namespace resize_fix {
namespace {

constexpr int kFormatVersion = 1;

Json toJson(const Finding& finding, const Outcome& outcome) {
  const RuleInfo& rule = infoOf(finding.rule);
  const auto& node = finding.node;
  return {
      {"code", rule.code},
      {"rule", rule.name},
      {"severity", nameOf(finding.severity)},
      {"node",
       node ? Json{{"op", node->op}, {"name", node->name}, {"output", node->output}} : Json()},
      {"place", textOrNull(finding.place)},
      {"message", finding.problem},
      {"fix", finding.fix ? Json{{"kind", nameOf(finding.fix->kind)},
                                 {"action", finding.fix->action},
                                 {"proof", nameOf(finding.fix->proof)}}
                          : Json()},
      {"fixable", finding.applied},
      {"fixed", outcome.hasFixed(finding)},
      {"help", textOrNull(finding.help)},
  };
}

Json toJson(const Verification& verification) {
  const auto& difference = verification.difference;
  return {
      {"verdict", nameOf(verification.result)},
      {"reason", textOrNull(verification.reason)},
      {"place", textOrNull(verification.place)},
      {"difference", difference ? Json(*difference) : Json()},
      {"in_steps", verification.inSteps},
      {"checks", verification.checks},
      {"moved_values", verification.movedValues},
      {"caveats", verification.caveats},
      {"unchecked", verification.unchecked},
      {"runtime_version", textOrNull(verification.runtimeVersion)},
  };
}

Json toJson(const RunnerSummary& runner) {
  return {
      {"nodes", runner.nodes},     {"right", runner.right},
      {"sampled", runner.sampled}, {"models", runner.models},
      {"calls", runner.calls},     {"precision", textOrNull(runner.precision)},
  };
}

std::string opening() {
  return fmt::format(R"({{"version":{},"tool_version":{},"models":[)", kFormatVersion,
                     dump(toolVersion()));
}

std::string section(const Outcome& outcome, const Style& /*style*/) {
  Json findings = Json::array();
  for (const Finding& finding : outcome.report.findings)
    findings.push_back(toJson(finding, outcome));
  return "\n" + dump({
                    {"path", outcome.model},
                    {"status", nameOf(outcome.status())},
                    {"exit_status", exitStatusOf(outcome.status())},
                    {"output", outcome.written ? Json(outcome.output) : Json()},
                    {"error", textOrNull(outcome.whatStoppedIt())},
                    {"resize_nodes", outcome.report.resizeNodes},
                    {"findings", std::move(findings)},
                    {"verification", outcome.verification ? toJson(*outcome.verification) : Json()},
                    {"unused_data_files", outcome.unusedDataFiles},
                    {"runner", outcome.runner ? toJson(*outcome.runner) : Json()},
                });
}

std::string closing(const Tally& tally, const Style& /*style*/) {
  Json summary{{"models", tally.modelCount()}};
  for (size_t status = 0; status < kStatusCount; ++status)
    summary[nameOf(static_cast<Status>(status))] = tally.models[status];
  return fmt::format("\n],\"summary\":{},\"exit_status\":{}}}\n", dump(summary),
                     tally.exitStatus());
}

}  // namespace

const Format kJsonFormat{"json", opening, section, ",", closing};

}  // namespace resize_fix
