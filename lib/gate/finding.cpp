#include "lib/gate/finding.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "lib/support/text.h"

namespace resize_fix {

std::string_view nameOf(FixKind kind) {
  if (kind == FixKind::Exact) return "exact";
  return kind == FixKind::Repair ? "repair" : "unsafe";
}

std::string_view nameOf(FixProof proof) {
  return std::array{"none", "sampled", "equal", "run"}.at(static_cast<size_t>(proof));
}

std::string_view nameOf(ResizeNode::Fate fate) {
  return std::array{"kept", "rewritten", "replaced"}.at(static_cast<size_t>(fate));
}

std::string ResizeNode::signature() const {
  const auto describe = [](const std::optional<std::vector<int64_t>>& shape) {
    if (!shape) return std::string("?");
    std::string text;
    for (const int64_t length : *shape)
      text += (text.empty() ? "" : ",") + (length < 0 ? "?" : std::to_string(length));
    return "[" + text + "]";
  };
  return fmt::format("{}{}, {}, {} {} to {}", kind.empty() ? "" : kind + ", ", mode, sampling, type,
                     describe(inputShape), describe(outputShape));
}

std::optional<size_t> Report::placeOf(const NodeName& name) const {
  const auto found = std::ranges::find_if(nodes, [&](const ResizeNode& node) {
    return node.name.name == name.name && node.name.output == name.output;
  });
  if (found == nodes.end()) return std::nullopt;
  return static_cast<size_t>(found - nodes.begin());
}

std::string Report::describeNodes() const {
  std::string resizes = counted(resizeNodes, "Resize node");
  if (nodes.size() <= resizeNodes) return resizes;
  return fmt::format("{} and {}", resizes,
                     counted(nodes.size() - resizeNodes, "other resampling node"));
}

size_t Report::faults() const {
  return static_cast<size_t>(std::ranges::count_if(findings, &Finding::isFault));
}

size_t Report::faultsLeft() const {
  return static_cast<size_t>(std::ranges::count_if(
      findings, [](const Finding& finding) { return finding.isFault() && !finding.applied; }));
}

}  // namespace resize_fix
