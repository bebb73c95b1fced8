// SARIF 2.1.0.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "lib/report/format.h"
#include "lib/report/json.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

std::string uriOf(const std::filesystem::path& path) {
  std::string uri = path.is_absolute() ? "file://" : "";
  // On Windows: a drive keeps its colon, and a server's name brings its own slashes.
  const std::string root = path.root_name().generic_string();
  if (!root.empty()) uri = root.ends_with(':') ? "file:///" + root : "file:" + root;
  for (const char letter : path.generic_string().substr(root.size())) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool plain = (byte < 0x80 && std::isalnum(byte) != 0) ||
                       std::string_view("/-._~").find(letter) != std::string_view::npos;
    uri += plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

Json ruleOf(std::string_view id, std::string_view name, std::string_view summary,
            std::string description, const std::string& help) {
  std::ranges::replace(description, '\n', ' ');
  return {{"id", id},
          {"name", name},
          {"shortDescription", {{"text", summary}}},
          {"fullDescription", {{"text", description}}},
          {"help", {{"text", help}, {"markdown", help}}}};
}

Json resultOf(std::string_view rule, Severity level, const std::string& message,
              const Outcome& outcome) {
  // A model has no lines, but code scanning shows only results that have one.
  const Json file{{"artifactLocation", {{"uri", uriOf(outcome.model)}}},
                  {"region", {{"startLine", 1}}}};
  return {{"ruleId", rule},
          {"level", nameOf(level)},
          {"message", {{"text", message}}},
          {"locations", Json::array({Json{{"physicalLocation", file}}})}};
}

std::string sarifOpening(const Style& /*style*/) {
  Json rules = Json::array();
  for (const RuleInfo& rule : allRules())
    rules.push_back(ruleOf(rule.code, rule.name, rule.summary,
                           fmt::format("{}.{}", rule.summary,
                                       rule.explanation.substr(0, rule.explanation.find("\n\n"))),
                           explain(rule.rule)));
  // Failures are reported as results, because most viewers hide notifications.
  rules.push_back(ruleOf(
      "failed", "failed", "The model could not be read, checked or written",
      "The model could not be read, checked or written, so nothing is known of its Resize nodes.",
      "Exit status 2."));
  rules.push_back(ruleOf("differs", "differs", "Verification found a difference",
                         "The result gave other outputs than it should, and no finding explains "
                         "that. It was not written.",
                         "Exit status 3."));
  const Json driver{
      {"name", "onnx-resize-fix"}, {"version", toolVersion()}, {"rules", std::move(rules)}};
  return fmt::format(
      R"({{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{{"tool":{{"driver":{}}},"results":[)",
      dump(driver));
}

std::string sarifSection(const Outcome& outcome, const Style& /*style*/) {
  std::string text;
  std::map<std::string, size_t> seen;
  // GitHub follows an alert from one commit to the next by this fingerprint, and reads no other.
  const auto add = [&](Json result, const std::string& identity) {
    const std::string hash = hashOf(
        std::filesystem::path(outcome.model).lexically_normal().generic_string() + '\n' + identity);
    result["partialFingerprints"] = {
        {"primaryLocationLineHash", fmt::format("{}:{}", hash, ++seen[hash])}};
    text += (text.empty() ? "\n" : ",\n") + dump(result);
  };
  for (const Finding& finding : outcome.report.findings) {
    Json result = resultOf(
        infoOf(finding.rule).code,
        outcome.hasFixed(finding) || finding.isInBaseline ? Severity::Note : finding.severity,
        annotationOf(finding, outcome), outcome);
    if (const auto& node = finding.node)
      result["locations"][0]["logicalLocations"] =
          Json::array({Json{{"name", node->name.empty() ? node->output : node->name},
                            {"fullyQualifiedName", finding.place}}});
    result["properties"] = {{"fixed", outcome.hasFixed(finding)}};
    if (finding.isInBaseline) result["suppressions"] = Json::array({Json{{"kind", "external"}}});
    add(std::move(result), describe(entriesOf(finding, outcome.report).front()));
  }
  if (const std::string cause = outcome.whatStoppedIt(); !cause.empty())
    add(resultOf(nameOf(outcome.status()), Severity::Error, cause, outcome), "stopped");
  return text;
}

std::string sarifClosing(const Tally& tally, const Digest& /*digest*/, const Style& /*style*/) {
  // GitHub rejects the whole file if this is false. A model that failed has a result of its own.
  const Json invocation{{"executionSuccessful", true}, {"exitCode", tally.exitStatus()}};
  return fmt::format("\n],\"invocations\":[{}]}}]}}\n", dump(invocation));
}

}  // namespace

const Format kSarifFormat{.name = "sarif",
                          .opening = sarifOpening,
                          .section = sarifSection,
                          .separator = ",",
                          .closing = sarifClosing};

}  // namespace resize_fix
