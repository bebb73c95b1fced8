#include "lib/execute/reading_search.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "lib/execute/known_readings.h"

namespace resize_fix {
namespace {

void addName(std::vector<std::string>& names, const std::string& name) {
  if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
}

// "linear, half_pixel", without the lists.
std::string attributesOf(const Resize& resize) {
  const std::string text = resize.describe();
  return text.substr(0, text.rfind(resize.bySizes ? ", sizes" : ", scales"));
}

}  // namespace

ReadingSearch::ReadingSearch(std::vector<Suspect> suspects, Trial trial, Fit start, bool triesOwn)
    : suspects_(std::move(suspects)),
      trial_(std::move(trial)),
      start_(start),
      triesOwn_(triesOwn),
      fit_(std::move(start)) {}

// A loose fit may be chance, unless it is far better than the start.
bool ReadingSearch::matches(const Fit& fit) const {
  return fit.level == Fit::Level::Tight ||
         (fit.level == Fit::Level::Loose && fit.mean * 4 < start_.mean);
}

std::vector<ReadingSearch::Group> ReadingSearch::groups() const {
  std::vector<Group> groups;
  const auto addGroupsBy = [&](const auto& areAlike) {
    for (const Suspect& first : suspects_) {
      Group group;
      for (const Suspect& other : suspects_) {
        if (areAlike(first.resize, other.resize)) group.push_back(&other);
      }
      if (group.front() == &first && std::ranges::count(groups, group) == 0)
        groups.push_back(group);
    }
  };
  addGroupsBy([](const Resize& a, const Resize& b) { return a.kernel.mode == b.kernel.mode; });
  addGroupsBy([](const Resize& a, const Resize& b) { return a.kernel == b.kernel; });
  addGroupsBy([](const Resize& a, const Resize& b) { return &a == &b; });
  return groups;
}

std::vector<ReadingSearch::Candidate> ReadingSearch::candidatesFor(const Group& group) {
  std::vector<Candidate> candidates;
  for (const KnownReading& known : knownReadings(group.front()->resize.kernel.mode)) {
    const Reading reading{known.kernel};
    auto same = std::ranges::find_if(candidates, [&](const Candidate& earlier) {
      return std::ranges::none_of(group, [&](const Suspect* suspect) {
        return reading.changes(earlier.reading.of(suspect->resize));
      });
    });
    if (same == candidates.end()) same = candidates.insert(same, {reading, {}});
    addName(same->names, known.name);
  }
  return candidates;
}

// Returns nothing if the best fit already has these choices.
std::optional<ReadingSearch::Choices> ReadingSearch::choicesWith(const Group& group,
                                                                 const Candidate& candidate) const {
  Choices choices = choices_;
  const Reading& reading = candidate.reading;
  bool isNew = false;
  for (const Suspect* suspect : group) {
    const Resize& own = suspect->resize;
    const bool isOther = triesOwn_ || reading.changesInAnyArithmetic(own);
    const auto now = choices.find(suspect->address);
    isNew |= now != choices.end() ? reading.changes(now->second.reading.of(own)) : isOther;
    choices.erase(suspect->address);
    if (isOther) choices.emplace(suspect->address, candidate);
  }
  return isNew ? std::optional(choices) : std::nullopt;
}

void ReadingSearch::improve(const Group& group, bool triesLibraries) {
  std::vector<std::pair<Candidate, Choices>> trials;
  for (Candidate& candidate : candidatesFor(group)) {
    if (candidate.names.empty() == triesLibraries) continue;
    if (!triesLibraries)
      candidate.names = {attributesOf(candidate.reading.of(group.front()->resize))};
    if (auto choices = choicesWith(group, candidate)) trials.emplace_back(candidate, *choices);
  }
  std::vector<std::string> matching;
  for (const auto& [candidate, choices] : trials) {
    Proposals proposals;
    for (const auto& [address, chosen] : choices) proposals[address] = {chosen.reading};
    const Fit fit = trial_(proposals);
    ++runs_;
    if (matches(fit))
      matching.insert(matching.end(), candidate.names.begin(), candidate.names.end());
    // A slight improvement comes only from rounding in other operators.
    if (matches(fit) != hasMatch() ? matches(fit) : fit.mean < fit_.mean * 0.98) {
      fit_ = fit;
      choices_ = choices;
    }
  }
  for (const Suspect* suspect : group) {
    const auto chosen = choices_.find(suspect->address);
    for (size_t i = 0; chosen != choices_.end() && i < matching.size(); ++i)
      addName(chosen->second.names, matching[i]);
  }
}

void ReadingSearch::run() {
  const std::vector<Group> all = groups();
  const auto isOfMode = [&](const Group& group) {
    return std::ssize(group) == std::ranges::count_if(suspects_, [&](const Suspect& each) {
             return each.resize.kernel.mode == group.front()->resize.kernel.mode;
           });
  };
  // One node's mistake can hide another's, so the search is repeated while it improves the fit.
  for (double before = INFINITY; fit_.mean < before * 0.5;) {
    before = fit_.mean;
    for (const bool wholeModes : {true, false}) {
      for (const bool triesLibraries : {true, false}) {
        for (const Group& group : all) {
          if (isOfMode(group) == wholeModes) improve(group, triesLibraries);
          if (hasMatch()) return;
        }
      }
    }
  }
}

Proposals ReadingSearch::proposals() const {
  Proposals proposals;
  for (const auto& [address, chosen] : choices_) {
    const auto& names = chosen.names;
    proposals[address] = {
        chosen.reading,
        fmt::format("the expected output shows {}{}", fmt::join(names, ", or "),
                    names.size() > 1 ? " (the sample cannot tell these apart)" : "")};
  }
  return proposals;
}

std::string ReadingSearch::describeBest() const {
  std::map<std::string, Group> byName;
  for (const Suspect& suspect : suspects_) {
    if (const auto chosen = choices_.find(suspect.address); chosen != choices_.end())
      byName[chosen->second.names.front()].push_back(&suspect);
  }
  std::vector<std::string> parts;
  parts.reserve(byName.size());
  for (const auto& [name, group] : byName)
    parts.push_back(
        fmt::format("{} for {}{}", name, group.front()->place,
                    group.size() > 1 ? fmt::format(" and {} more", group.size() - 1) : ""));
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace resize_fix
