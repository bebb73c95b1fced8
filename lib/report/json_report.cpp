// docs/report.schema.json describes this format. Fields may be added, but never changed or removed.
#include <fmt/format.h>

#include "lib/report/format.h"
#include "lib/report/json.h"

namespace resize_fix {
namespace {

constexpr int kFormatVersion = 1;

Json toJson(const Complaint& complaint) {
  return {{"target", complaint.target},
          {"code", infoOf(complaint.rule).code},
          {"message", complaint.reason}};
}

Json toJson(const std::optional<std::vector<int64_t>>& shape) {
  if (!shape) return {};
  Json lengths = Json::array();
  for (const int64_t length : *shape) lengths.push_back(length < 0 ? Json() : Json(length));
  return lengths;
}

Json toJson(const ResizeNode& node) {
  Json json{
      {"op", node.name.op},
      {"name", node.name.name},
      {"output", node.name.output},
      {"place", node.place},
      {"mode", node.mode},
      {"sampling", node.sampling},
      {"type", node.type},
      {"input_shape", toJson(node.inputShape)},
      {"output_shape", toJson(node.outputShape)},
      {"result", nameOf(node.fate)},
  };
  if (!node.kind.empty()) json["kind"] = node.kind;
  return json;
}

Json toJson(const SurveyRow& row) {
  const FixCost& cost = row.cost;
  const Json milliseconds =
      cost.nanosecondsBefore > 0
          ? Json(std::round((cost.nanosecondsAfter - cost.nanosecondsBefore) / 1e3) / 1e3)
          : Json();
  return {
      {"target", row.target},
      {"title", row.title},
      {"release", row.release ? Json(*row.release) : Json()},
      {"verdict", nameOf(row.verdict)},
      {"refused", row.refused},
      {"left_to_cpu", row.leftToCpu},
      {"wrong", row.wrong},
      {"unfixable", row.unfixable},
      {"needs_fixed_shape", row.pinnable > 0},
      {"rewritten", row.rewritten},
      {"replaced", row.replaced},
      {"added_ms", milliseconds},
      {"added_bytes", cost.addedBytes},
      {"ties_shape", row.tie != Tie::None},
      {"basis", nameOf(row.runs)},
  };
}

Json toJson(const BaselineEntry& entry) {
  return {
      {"code", entry.rule}, {"target", textOrNull(entry.target)}, {"node", textOrNull(entry.node)}};
}

// An infinite error means a different shape or a NaN. JSON has no infinity, so it becomes null.
Json errorOf(double share) {
  return std::isfinite(share) ? Json(share) : Json();
}

Json toJson(const std::optional<Symptom>& symptom) {
  if (!symptom) return {};
  return {{"outcome", nameOf(symptom->kind)},
          {"message", textOrNull(symptom->message)},
          {"error", symptom->gaveOutput() ? errorOf(symptom->error) : Json()}};
}

Json toJson(const NodeName& node) {
  return {{"op", node.op}, {"name", node.name}, {"output", node.output}};
}

Json toJson(const FailingPart& failure) {
  Json json = toJson(failure.symptom);
  json["node"] = failure.nodes.empty() ? Json() : toJson(failure.node);
  json["position"] = failure.nodes.empty() ? Json() : Json(failure.position);
  json["part"] = failure.nodes;
  json["saved"] = failure.folder.empty() ? Json()
                                         : Json{{"folder", failure.folder},
                                                {"real_weights", failure.hasRealWeights},
                                                {"real_inputs", failure.hasRealInputs}};
  return json;
}

Json toJson(const Stretch& stretch) {
  return {{"first", stretch.first},
          {"last", stretch.last},
          {"outcome", nameOf(stretch.kind)},
          {"error", stretch.kind <= Symptom::Kind::Wrong ? errorOf(stretch.error) : Json()}};
}

Json toJson(const BackendRun& run);

template <typename Item>
Json listOf(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(toJson(item));
  return list;
}

Json toJson(const BackendRun& run) {
  return {
      {"backend", run.backend},
      {"version", textOrNull(run.version)},
      {"precision", textOrNull(run.precision)},
      {"inputs", run.inputs},
      {"before", toJson(run.before)},
      {"after", toJson(run.after)},
      {"failures", listOf(run.failures)},
      {"pieces", listOf(run.stretches)},
  };
}

Json toJson(const Finding& finding, const Outcome& outcome) {
  const RuleInfo& rule = infoOf(finding.rule);
  const auto& node = finding.node;
  const size_t resizes = outcome.report.resizeNodes;
  const bool isOther = finding.resize >= resizes;
  return {
      {"code", rule.code},
      {"rule", rule.name},
      {"severity", nameOf(finding.severity)},
      {"node", node ? toJson(*node) : Json()},
      {"place", textOrNull(finding.place)},
      {"message", finding.problem},
      {"fix", finding.fix ? Json{{"kind", nameOf(finding.fix->kind)},
                                 {"action", finding.fix->action},
                                 {"proof", nameOf(finding.fix->proof)}}
                          : Json()},
      {"fixable", finding.applied},
      {"fixed", outcome.hasFixed(finding)},
      {"help", textOrNull(finding.help)},
      {"node_index", finding.resize && !isOther ? Json(*finding.resize) : Json()},
      {"other_node_index", isOther ? Json(finding.resize.value() - resizes) : Json()},
      {"complaints", listOf(finding.complaints)},
      {"in_baseline", finding.isInBaseline},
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

std::string jsonOpening(const Style& /*style*/) {
  return fmt::format(R"({{"version":{},"tool_version":{},"models":[)", kFormatVersion,
                     dump(toolVersion()));
}

std::string jsonSection(const Outcome& outcome, const Style& /*style*/) {
  Json findings = Json::array();
  for (const Finding& finding : outcome.report.findings)
    findings.push_back(toJson(finding, outcome));
  const auto& nodes = outcome.report.nodes;
  const auto others =
      std::ranges::find_if(nodes, [](const ResizeNode& node) { return !node.kind.empty(); });
  return "\n" + dump({
                    {"path", outcome.model},
                    {"status", nameOf(outcome.status())},
                    {"exit_status", outcome.exitStatus()},
                    {"output", outcome.written ? Json(outcome.output) : Json()},
                    {"error", textOrNull(outcome.whatStoppedIt())},
                    {"ties_shape", outcome.report.tie != Tie::None},
                    {"resize_nodes", outcome.report.resizeNodes},
                    {"findings", std::move(findings)},
                    {"verification", outcome.verification ? toJson(*outcome.verification) : Json()},
                    {"unused_data_files", outcome.unusedDataFiles},
                    {"runner", outcome.runner ? toJson(*outcome.runner) : Json()},
                    {"nodes", listOf(std::vector(nodes.begin(), others))},
                    {"other_nodes", listOf(std::vector(others, nodes.end()))},
                    {"survey", listOf(outcome.survey)},
                    {"stale_baseline", listOf(outcome.staleEntries)},
                    {"whole_model", listOf(outcome.backendRuns)},
                });
}

std::string jsonClosing(const Tally& tally, const Digest& /*digest*/, const Style& /*style*/) {
  Json summary{{"models", tally.modelCount()}};
  for (size_t status = 0; status < kStatusCount; ++status)
    summary[nameOf(static_cast<Status>(status))] = tally.models[status];
  return fmt::format("\n],\"summary\":{},\"exit_status\":{}}}\n", dump(summary),
                     tally.exitStatus());
}

}  // namespace

const Format kJsonFormat{.name = "json",
                         .opening = jsonOpening,
                         .section = jsonSection,
                         .separator = ",",
                         .closing = jsonClosing};

}  // namespace resize_fix
