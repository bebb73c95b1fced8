#pragma once

#include <functional>
#include <map>

#include "lib/report/format.h"

// A Format writes each model by itself. A layout also says what holds across the models of a run.
namespace resize_fix {

// What one model adds to the end of the report.
struct Remark {
  // Groups come in the order of this text.
  std::string group;
  std::string model;
  std::string text{};
  size_t count = 1;
};

// A batch may be too long to hold, so of most remarks only the count is kept.
struct Digest {
  struct Group {
    size_t count = 0;
    size_t remarks = 0;
    std::vector<Remark> first;
  };
  std::map<std::string, Group> groups;

  void add(Remark remark, size_t kept) {
    Group& group = groups[remark.group];
    group.count += remark.count;
    if (++group.remarks <= kept) group.first.push_back(std::move(remark));
  }
  [[nodiscard]] size_t countOf(const std::string& group) const {
    const auto found = groups.find(group);
    return found != groups.end() ? found->second.count : 0;
  }
};

struct Layout {
  std::string opening{};
  std::function<std::string(const Outcome&)> section{};
  std::string_view separator{};
  std::function<std::vector<Remark>(const Outcome&)> remarks{};
  // How many remarks of each group `closing` needs.
  size_t kept = 0;
  std::function<std::string(const Tally&, const Digest&)> closing{};

  // Model by model, with no remarks.
  static Layout of(const Format& format, const Style& style) {
    return {
        .opening = format.opening(),
        .section = [&format, style](const Outcome& each) { return format.section(each, style); },
        .separator = format.separator,
        .remarks = [](const Outcome&) { return std::vector<Remark>(); },
        .closing = [&format, style](const Tally& tally,
                                    const Digest&) { return format.closing(tally, style); }};
  }
};

// Text for a long batch: findings by rule, across the models.
Layout groupedByRule(const Style& style);
// Text: a table for one model, and for a batch a grid of the models by these targets.
Layout surveyLayout(const std::vector<std::string>& targets, const Style& style);
// Annotations, the worst first. With `writeSummary`, those that GitHub would not show go there, as
// Markdown.
Layout githubLayout(const Style& style, std::function<void(const std::string&)> writeSummary);
// With a grid of a batch's surveys.
Layout htmlLayout(const std::vector<std::string>& targets, const Style& style);

}  // namespace resize_fix
