#include "lib/report/like_findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <unordered_map>

namespace resize_fix {
namespace {

// The text without digits, and without anything in quotes or square brackets.
std::string patternOf(std::string_view text) {
  std::string words;
  char closing = 0;
  for (const char letter : text) {
    if (closing != 0) {
      closing = letter == closing ? '\0' : closing;
    } else if (letter == '[' || (letter == '\'' && words.ends_with(' '))) {
      closing = letter == '[' ? ']' : letter;
    } else if (letter == ' ' || std::isalpha(static_cast<unsigned char>(letter)) != 0) {
      words += letter;
    }
  }
  return words;
}

std::string kindOf(const Finding& finding) {
  std::string kind =
      fmt::format("{} {} {} {} {}", infoOf(finding.rule).code, nameOf(finding.severity),
                  finding.applied, finding.isInBaseline, patternOf(finding.help));
  // A finding about the whole model is grouped only with one that has exactly the same text.
  if (finding.place.empty()) kind += finding.problem;
  if (finding.complaints.empty()) kind += patternOf(finding.problem);
  for (const Complaint& complaint : finding.complaints) kind += complaint.cause;
  if (const auto& fix = finding.fix)
    kind += fmt::format("{} {} {}", nameOf(fix->kind), nameOf(fix->proof), patternOf(fix->action));
  return kind;
}

// Whether inputs that suit the first node suit the second too.
bool implies(const Finding& first, const Finding& second) {
  return std::ranges::all_of(second.requirements, [&](const Requirement& weaker) {
    return std::ranges::any_of(first.requirements, [&](const Requirement& each) {
      return each.subject == weaker.subject && each.multiples.areAmong(weaker.multiples);
    });
  });
}

std::string briefPlaceOf(const Finding& finding) {
  return finding.node && !finding.node->name.empty() ? "'" + finding.node->name + "'"
                                                     : finding.place;
}

}  // namespace

std::vector<LikeFindings> groupLike(const std::vector<const Finding*>& findings) {
  std::vector<LikeFindings> groups;
  std::unordered_multimap<std::string, size_t> places;
  for (const Finding* finding : findings) {
    const std::string kind = kindOf(*finding);
    // Only the first finding of a group is shown, so it must be the one with the strictest
    // requirements on the inputs.
    size_t place = groups.size();
    for (auto [each, last] = places.equal_range(kind); each != last; ++each) {
      const Finding& first = *groups[each->second].front();
      if (implies(first, *finding) || implies(*finding, first))
        place = std::min(place, each->second);
    }
    if (place == groups.size()) {
      places.emplace(kind, place);
      groups.emplace_back();
    }
    LikeFindings& group = groups[place];
    group.insert(group.empty() || implies(*group.front(), *finding) ? group.end() : group.begin(),
                 finding);
  }
  return groups;
}

std::string placesOf(const LikeFindings& like) {
  constexpr size_t kMostNames = 3;
  std::string text = like.front()->place;
  if (like.size() == 1 || text.empty()) return text;
  for (size_t i = 1; i < std::min(like.size(), kMostNames); ++i)
    text += (i == 1 ? ", and likewise " : ", ") + briefPlaceOf(*like[i]);
  if (like.size() > kMostNames) text += fmt::format(" and {} more", like.size() - kMostNames);
  return fmt::format("{} ({} in all)", text, like.size());
}

}  // namespace resize_fix
