#include "lib/target/profile/kind.h"

#include <fmt/ranges.h>

#include "lib/target/profile/features.h"

namespace resize_fix {
namespace {

// Compilers have other code for dynamic shapes, and TVM's is correct for nodes that otherwise fail.
constexpr std::string_view kStaticShape = "a static shape";
// All other coordinates copy the one input without a special case.
constexpr std::string_view kCornersOfOneInput = "corners that coincide in the input";
// IREE takes a Conv after only some dynamic nodes, so this counts as a main feature.
constexpr std::string_view kConvAfterDynamic = "its dynamic output read by a Conv";

}  // namespace

NodeKind withImpliedFeatures(NodeKind kind) {
  if (kind.family() != "Resize") return kind;
  if (!kind.isDynamic()) kind.features.emplace_back(kStaticShape);
  if (kind.has("a dynamic image") && kind.has(kBeforeConv))
    kind.features.emplace_back(kConvAfterDynamic);
  const auto enlargesOne = [](const std::string& each) {
    return each.starts_with(kEnlargedFromOne);
  };
  if (kind.has("align_corners") && std::ranges::any_of(kind.features, enlargesOne))
    kind.features.emplace_back(kCornersOfOneInput);
  return kind;
}

std::string versionAmong(int opset, const std::vector<int>& revisions) {
  const auto later = std::ranges::upper_bound(revisions, opset);
  return fmt::format("version {}", later == revisions.begin() ? opset : *std::prev(later));
}

std::string NodeKind::text() const {
  std::vector<std::string> written = features;
  for (const std::string_view implied : {kStaticShape, kCornersOfOneInput, kConvAfterDynamic})
    std::erase(written, implied);
  return fmt::format("{}: {}", subject, fmt::join(written, ", "));
}

NodeKind NodeKind::parse(std::string_view text) {
  size_t end = text.find(": ");
  NodeKind kind{std::string(text.substr(0, end))};
  while (end != std::string_view::npos && end + 2 < text.size()) {
    text.remove_prefix(end + 2);
    end = text.find(", ");
    kind.features.emplace_back(text.substr(0, end));
  }
  return withImpliedFeatures(std::move(kind));
}

bool NodeKind::resamples() const {
  constexpr auto kOperators =
      std::to_array<std::string_view>({"Resize", "GridSample", "AffineGrid", "RoiAlign"});
  return std::ranges::count(kOperators, family()) > 0;
}

bool NodeKind::has(std::string_view feature) const {
  return std::ranges::count(features, feature) > 0;
}

bool NodeKind::isDynamic() const {
  return std::ranges::any_of(features,
                             [](const std::string& each) { return each.starts_with("a dynamic"); });
}

bool NodeKind::mayHaveAnySize() const {
  return has("a dynamic image") || std::ranges::any_of(features, [](const std::string& each) {
           return each.starts_with("computed ") || each.starts_with("a computed matrix");
         });
}

bool isMinorFeature(std::string_view feature) {
  constexpr auto kStarts = std::to_array<std::string_view>({"a batch",
                                                            "one channel",
                                                            "over 16 channels",
                                                            "a size o",
                                                            "a width",
                                                            "a height",
                                                            "an output over",
                                                            "an image of one pixel",
                                                            "an axis that keeps",
                                                            kEnlargedFromOne,
                                                            kCornersOfOneInput,
                                                            "an unchanged image axis",
                                                            "not_larger",
                                                            "not_smaller",
                                                            "a Conv",
                                                            "a factor ",
                                                            "default attributes",
                                                            "cubic_coeff_a",
                                                            "extrapolation_value",
                                                            "axes",
                                                            "negative axes",
                                                            "an empty",
                                                            "distinct outputs",
                                                            "version",
                                                            "other Q",
                                                            kCopy});
  return std::ranges::any_of(kStarts,
                             [&](std::string_view start) { return feature.starts_with(start); });
}

NodeKind kindOfOpset(int opset) {
  return {std::string(kOpsetSubject), {std::to_string(opset)}};
}

NodeKind kindOfIdleModel() {
  return {"a model that only copies its input"};
}

NodeKind kindOfJoin() {
  return {"a join of branches", {"a dynamic size that a replacement derives anew"}};
}

}  // namespace resize_fix
