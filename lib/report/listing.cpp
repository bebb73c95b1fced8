#include "lib/report/listing.h"

#include <algorithm>
#include <string_view>
#include <unordered_map>

namespace resize_fix {
namespace {

// The longest sequence of lines that both listings have in the same order, as pairs of indices.
// Nearly every line is unique, as it defines a name, so this is a longest increasing subsequence.
std::vector<std::pair<size_t, size_t>> commonLines(const Listing& before, const Listing& after) {
  std::unordered_map<std::string_view, std::vector<size_t>> unmatched;
  for (size_t place = before.size(); place-- > 0;) unmatched[before[place].text].push_back(place);
  struct Match {
    size_t before;
    size_t after;
    size_t previous;
  };
  constexpr size_t kFirst = SIZE_MAX;
  std::vector<Match> matches;
  // For each length of a subsequence, the match with which such a subsequence ends earliest.
  std::vector<size_t> ends;
  for (size_t place = 0; place < after.size(); ++place) {
    std::vector<size_t>& places = unmatched[after[place].text];
    if (places.empty()) continue;
    const auto end = std::ranges::lower_bound(ends, places.back(), {},
                                              [&](size_t match) { return matches[match].before; });
    matches.push_back({places.back(), place, end == ends.begin() ? kFirst : *std::prev(end)});
    places.pop_back();
    (end == ends.end() ? ends.emplace_back() : *end) = matches.size() - 1;
  }
  std::vector<std::pair<size_t, size_t>> common;
  for (size_t match = ends.empty() ? kFirst : ends.back(); match != kFirst;
       match = matches[match].previous)
    common.emplace_back(matches[match].before, matches[match].after);
  std::ranges::reverse(common);
  return common;
}

}  // namespace

Listing mergeListings(Listing before, Listing after) {
  Listing merged;
  size_t nextBefore = 0;
  size_t nextAfter = 0;
  const auto addChangesUpTo = [&](size_t placeBefore, size_t placeAfter) {
    while (nextBefore < placeBefore)
      merged.emplace_back(std::move(before[nextBefore++])).change = ListedLine::Change::Removed;
    while (nextAfter < placeAfter)
      merged.emplace_back(std::move(after[nextAfter++])).change = ListedLine::Change::Added;
  };
  for (const auto& [placeBefore, placeAfter] : commonLines(before, after)) {
    addChangesUpTo(placeBefore, placeAfter);
    merged.push_back(std::move(before[nextBefore++]));
    ++nextAfter;
  }
  addChangesUpTo(before.size(), after.size());
  return merged;
}

}  // namespace resize_fix
