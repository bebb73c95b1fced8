#include "lib/report/gallery.h"

#include <fmt/ranges.h>

#include <map>
#include <set>

#include "lib/report/html_text.h"
#include "lib/report/picture.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

// Nodes and backends that give the same pictures share one card.
class Gallery {
 public:
  void add(const Finding& finding, const Report& report) {
    for (const Complaint& complaint : finding.complaints) {
      if (!complaint.example) continue;
      // Similar nodes are drawn once.
      const std::string node =
          finding.resize ? report.nodes[*finding.resize].signature() : finding.place;
      const auto [known, isNew] = places_.try_emplace(node + complaint.reason);
      if (isNew) known->second = placeFor(draw(complaint.example()));
      Exhibit& exhibit = exhibits_[known->second];
      exhibit.causes.emplace(complaint.cause, complaint.target);
      if (exhibit.seen.insert(finding.place).second) exhibit.nodes.push_back(finding.place);
    }
  }

  [[nodiscard]] std::string html() const {
    std::string text;
    for (const bool isKnown : {true, false}) {
      for (const Exhibit& each : exhibits_) {
        if (!each.pictures.wanted.empty() && each.pictures.got.empty() != isKnown)
          text += cardOf(each);
      }
    }
    return text.empty() ? text : "<h3>What goes silently wrong</h3>" + text;
  }

 private:
  struct Exhibit {
    Pictures pictures;
    // Each with the name of its target.
    std::map<std::string, std::string> causes{};
    std::vector<std::string> nodes{};
    std::set<std::string> seen{};
  };

  size_t placeFor(Pictures pictures) {
    const auto [found, isNew] = byPictures_.try_emplace(
        pictures.window + hashOf(pictures.wanted + pictures.got), exhibits_.size());
    if (isNew) exhibits_.push_back({std::move(pictures)});
    return found->second;
  }

  static std::string cardOf(const Exhibit& exhibit) {
    const Pictures& pictures = exhibit.pictures;
    const auto figure = [&](const std::string& source, std::string_view caption) {
      return fmt::format(
          R"(<figure><img src="{0}" width="{1}" height="{2}" alt="{3}"><figcaption>{3}</figcaption></figure>)",
          source, pictures.width, pictures.height, caption);
    };
    std::string text = R"(<div class="card"><div class="pictures">)" +
                       figure(pictures.input, "The input") +
                       figure(pictures.wanted, "The correct output");
    if (pictures.got.empty()) {
      text +=
          R"(<p class="dim">The backend gives other values, by no formula that we know, so they cannot be drawn.</p>)";
    } else {
      text +=
          figure(pictures.got, "What the backend computes") +
          figure(pictures.difference, fmt::format("Their difference: up to {:.3g}% of the range",
                                                  100 * pictures.largestDifference));
    }
    text += "</div>";
    for (const auto& [cause, target] : exhibit.causes)
      text += fmt::format(R"(<p data-target="{}">{}</p>)", escaped(target), escaped(cause));
    return fmt::format(R"({}<p class="dim">{}. A test pattern, at {}.</p></div>)"
                       "\n",
                       text, escaped(fmt::format("{}", fmt::join(exhibit.nodes, ", "))),
                       pictures.window);
  }

  std::vector<Exhibit> exhibits_;
  std::map<std::string, size_t> places_;
  std::map<std::string, size_t> byPictures_;
};

}  // namespace

std::string picturesOf(const Outcome& outcome) {
  Gallery gallery;
  for (const Finding& finding : outcome.report.findings) gallery.add(finding, outcome.report);
  for (const SurveyRow& row : outcome.survey) {
    for (const Finding& fault : row.faults) gallery.add(fault, outcome.report);
  }
  return gallery.html();
}

}  // namespace resize_fix
