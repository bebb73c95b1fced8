// The text that ends a run of --write-profile.
#include <fmt/ranges.h>

#include "lib/profiler/write_profile.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

constexpr size_t kMostCauses = 12;

std::string listCauses(const std::vector<Measurements::Objection>& causes, Failure failure,
                       std::string_view heading) {
  constexpr size_t kLongestMessage = 90;
  std::map<std::string, std::vector<std::string>> messages;
  for (const Measurements::Objection& cause : causes) {
    if (cause.failure == failure) messages[cause.what].push_back(cause.message);
  }
  std::vector<std::pair<std::string, std::vector<std::string>>> rows(messages.begin(),
                                                                     messages.end());
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second.size(); });
  // One failure alone does not show which of its features is the cause.
  const auto isShown = [](const auto& row) { return row.second.size() > 1; };
  const size_t shown =
      std::min(static_cast<size_t>(std::ranges::count_if(rows, isShown)), kMostCauses);
  std::string text = rows.empty() ? "" : fmt::format("\n{}\n", heading);
  for (const auto& [what, said] : std::span(rows).first(shown)) {
    text += fmt::format("  {} ({})\n", what, counted(said.size(), "model"));
    const std::string& message = *std::ranges::max_element(
        said, {}, [&](const std::string& each) { return std::ranges::count(said, each); });
    const size_t cut = message.size() - std::min(message.size(), kLongestMessage);
    if (!message.empty())
      text += fmt::format("      {}{}\n", cut > 0 ? "..." : "", printable(message.substr(cut)));
  }
  if (rows.size() > shown)
    text +=
        fmt::format("  {}, which the profile lists\n", counted(rows.size() - shown, "rare case"));
  return text;
}

// How an interpretation differs from the attributes, which start with the mode.
std::vector<std::string> differencesOf(const std::string& attributes,
                                       const std::string& interpretation) {
  std::vector<std::string> own = NodeKind::parse(": " + attributes).features;
  const std::vector<std::string> seen = NodeKind::parse(": " + interpretation).features;
  const bool isOld = own[1] == "Upsample" || own[1] == "Resize-10";
  std::vector<std::string> differences;
  if (seen[0] != (isOld ? "asymmetric" : own[1]))
    differences.push_back(fmt::format("samples {} as {}", own[1], seen[0]));
  if (own[0] == "nearest" && (isOld ? !seen[1].starts_with("floor") : seen[1] != own[2]))
    differences.push_back(
        fmt::format("rounds with {} in place of {}", seen[1], isOld ? "floor" : own[2]));
  if (seen.back() == "output over input")
    differences.emplace_back("uses output size over input size in place of the scale");
  return differences;
}

std::string listMisreadings(const Profile& profile) {
  std::map<std::string, std::set<std::string>> modes;
  for (const auto& [attributes, fitting] : profile.interpretations) {
    // Where several interpretations fit, only what they agree on is known.
    std::vector<std::string> certain = differencesOf(attributes, fitting.front());
    for (const std::string& other : fitting)
      std::erase_if(certain, [its = differencesOf(attributes, other)](const std::string& each) {
        return std::ranges::count(its, each) == 0;
      });
    const std::string mode = attributes.substr(0, attributes.find(','));
    for (const std::string& difference : certain) {
      std::set<std::string>& listed = modes[difference];
      listed.insert(attributes.ends_with("NHWC") ? mode + " in NHWC" : mode);
      if (listed.contains(mode)) listed.erase(mode + " in NHWC");
    }
  }
  std::string text = modes.empty() ? "" : "\nFor some attributes, it silently:\n";
  for (const auto& [difference, each] : modes)
    text += fmt::format("  {} ({})\n", difference, fmt::join(each, ", "));
  return text;
}

std::string listTroubles(const Measurements& measurements) {
  const auto crashes = std::ranges::count_if(measurements.profile().failures, [](const auto& each) {
    return each.message.starts_with(kCrashed) || each.message == kHung;
  });
  std::string text = crashes == 0 ? ""
                                  : fmt::format("\nIt crashed or hung on {}.\n",
                                                counted(static_cast<size_t>(crashes), "model"));
  for (const std::string& mode : measurements.distrustedModes())
    text += fmt::format(
        "\nIt failed on {} in models like others that passed, so all such nodes will be "
        "replaced.\n",
        mode);
  return text;
}

}  // namespace

std::string summaryOf(const Measurements& measurements) {
  const Profile& profile = measurements.profile();
  const std::vector<Measurements::Objection> causes = measurements.causes();
  const std::string faults = listMisreadings(profile) +
                             listCauses(causes, Failure::Miscomputed, "It is silently wrong for:") +
                             listCauses(causes, Failure::Refused, "It refuses:") +
                             listTroubles(measurements);
  return fmt::format("The backend computes in {}, and {} dynamic shapes.\n{}",
                     nameOf(profile.precision),
                     measurements.takesDynamicShapes() ? "takes" : "was not shown to take",
                     faults.empty() ? "It computed every model correctly.\n" : faults);
}

}  // namespace resize_fix
