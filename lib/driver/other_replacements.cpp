#include "lib/driver/other_replacements.h"

#include <fmt/ranges.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <map>

#include "lib/support/error.h"

namespace resize_fix {
namespace {

// Each replacement takes another run of the passes, which is too slow for a hint on a huge model.
bool isQuickToRepeat(const ModelFile& original, const Report& report) {
  constexpr int kMostNodes = 5000;
  constexpr size_t kMostResizes = 64;
  constexpr double kMostEntries = 1 << 14;
  const auto hasLongTable = [](const LoggedEdit& edit) {
    return edit.before && edit.before->tableEntries() > kMostEntries;
  };
  return original.proto().graph().node_size() <= kMostNodes && report.resizeNodes <= kMostResizes &&
         std::ranges::none_of(report.edits, hasLongTable);
}

// The findings that replace a node for the targets, by the node's place in Report::nodes.
std::map<size_t, Finding*> replacementsIn(Report& report) {
  std::map<size_t, Finding*> found;
  for (Finding& finding : report.findings) {
    if (finding.applied && !finding.complaints.empty() && finding.resize &&
        finding.resize < report.resizeNodes &&
        report.nodes[*finding.resize].fate == ResizeNode::Fate::Replaced)
      found[*finding.resize] = &finding;
  }
  return found;
}

ptrdiff_t unsafeFixesIn(const Report& report) {
  return std::ranges::count_if(
      report.edits, [](const LoggedEdit& edit) { return edit.fix.kind == FixKind::Unsafe; });
}

// Nothing if a fault is left.
std::optional<Report> reportWithOnly(Form form, const ModelFile& original, Request options,
                                     const Pipeline& pipeline) {
  options.rules.selected.push_back(ruleOf(form));
  std::optional<Report> report;
  try {
    // Most replacements fail, which a survey shows sooner.
    for (const bool onlySurveys : {true, false}) {
      options.onlySurveys = onlySurveys;
      ModelFile copy(original);
      report = pipeline(copy, options);
      if (report->faultsLeft() > 0) return std::nullopt;
    }
  } catch (const Error&) {
    return std::nullopt;
  }
  return report;
}

}  // namespace

bool mayOfferOtherReplacements(const Request& options) {
  // A second --select would add to the user's own, or override that of an options file.
  return options.targets.hasUnrunBackend() && options.rules.selected.empty();
}

void offerOtherReplacements(const ModelFile& original, const Request& options,
                            const Pipeline& pipeline, Report& report) {
  const auto chosen = replacementsIn(report);
  if (chosen.empty() || report.faultsLeft() > 0 || !isQuickToRepeat(original, report)) return;
  std::map<size_t, std::vector<std::string_view>> names;
  for (const Form form : options.targets.forms()) {
    if (keepsResize(form) || form == Form::Fold) continue;
    auto other = reportWithOnly(form, original, options, pipeline);
    if (!other || unsafeFixesIn(*other) > unsafeFixesIn(report)) continue;
    for (const auto& [node, finding] : replacementsIn(*other)) {
      if (chosen.contains(node) && chosen.at(node)->fix->action != finding->fix->action)
        names[node].push_back(infoOf(ruleOf(form)).name);
    }
  }
  for (const auto& [node, others] : names)
    chosen.at(node)->help =
        fmt::format("if your device refuses that, try another replacement: '--select {}'",
                    fmt::join(others, "', or '--select "));
}

}  // namespace resize_fix
