#include "lib/report/format.h"

#include <fmt/ranges.h>

namespace resize_fix {

std::pair<std::string, std::string> describeFix(const Finding& finding, const Outcome& outcome) {
  const Fix& fix = finding.fix.value();
  if (!finding.applied) return {"not fixed (unsafe):", "--unsafe-fixes would " + fix.action};
  constexpr std::array kProofs{"", " (proved at sample lengths)", "", " (confirmed by a run)"};
  return {fmt::format("{} ({}):", outcome.written ? "fixed" : "fix", nameOf(fix.kind)),
          fix.action + kProofs.at(static_cast<size_t>(fix.proof))};
}

std::string annotationOf(const Finding& finding, const Outcome& outcome) {
  std::string text =
      finding.place.empty() ? finding.problem : finding.place + ": " + finding.problem;
  if (finding.fix) {
    const auto [label, action] = describeFix(finding, outcome);
    text += fmt::format(". {} {}", label, action);
  }
  return finding.help.empty() ? text : text + ". help: " + finding.help;
}

std::string describeVerified(const Verification& verification) {
  const size_t moved = verification.movedValues;
  std::string text = moved == 0
                         ? "with ONNX Runtime " + verification.runtimeVersion
                         : fmt::format("against the specification; {} {} from ONNX Runtime {}",
                                       moved, moved == 1 ? "value differs" : "values differ",
                                       verification.runtimeVersion);
  if (!verification.caveats.empty())
    text += fmt::format(", but {}", fmt::join(verification.caveats, "; "));
  return text;
}

std::string_view toolVersion() {
  return RESIZE_FIX_VERSION;
}

}  // namespace resize_fix
