#include "lib/report/format.h"

#include <fmt/ranges.h>

namespace resize_fix {

std::pair<std::string, std::string> describeFix(const Finding& finding, const Outcome& outcome) {
  const Fix& fix = finding.fix.value();
  if (!finding.applied) return {"not fixed (unsafe):", "'--unsafe-fixes' would " + fix.action};
  constexpr std::array kProofs{"", " (proved at sample sizes)", "", " (confirmed by a run)"};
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

std::pair<std::string, std::string> describeVerdict(const Verification& verification) {
  const std::string label = verification.label() + ":";
  if (verification.result != Verification::Result::Verified) return {label, verification.reason};
  const size_t moved = verification.movedValues;
  const std::string movedText =
      fmt::format("{} {} from ONNX Runtime {}", moved,
                  moved == 1 ? "value differs" : "values differ", verification.runtimeVersion);
  std::string but;
  if (!verification.caveats.empty())
    but = fmt::format(", but {}", fmt::join(verification.caveats, "; "));
  if (!verification.backends.empty())
    return {label, fmt::format("the whole model is correct there{}{}",
                               moved > 0 ? "; " + movedText : "", but)};
  if (moved > 0) return {"verified", "against the specification; " + movedText + but};
  return {label, "with ONNX Runtime " + verification.runtimeVersion + but};
}

std::string_view toolVersion() {
  return RESIZE_FIX_VERSION;
}

}  // namespace resize_fix
