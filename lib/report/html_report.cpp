// One page with no script, which asks the network for nothing.
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "lib/report/error_plot.h"
#include "lib/report/format.h"
#include "lib/report/graph_picture.h"
#include "lib/report/html_style.h"
#include "lib/report/html_text.h"
#include "lib/report/like_findings.h"
#include "lib/report/picture.h"
#include "lib/report/text_parts.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

// One of our own words, in the colour of its class.
std::string badge(std::string_view word) {
  return fmt::format(R"(<b class="{0}">{0}</b>)", word);
}

std::string table(std::string_view kind, const std::vector<std::string>& headings,
                  std::string_view rows) {
  return fmt::format(
      R"(<div class="scrolls" tabindex="0"><table class="{}"><thead><tr><th>{}</th></tr></thead><tbody>{}</tbody></table></div>)"
      "\n",
      kind, fmt::join(headings, "</th><th>"), rows);
}

std::string surveyOf(const Outcome& outcome) {
  if (outcome.survey.empty()) return "";
  const auto count = [](size_t nodes) {
    return fmt::format(R"(<td class="count">{}</td>)", nodes > 0 ? std::to_string(nodes) : "");
  };
  std::string rows;
  for (const SurveyRow& row : outcome.survey)
    rows +=
        fmt::format(R"(<tr><th>{}{}</th><td>{}</td>{}{}{}<td>{}</td><td class="dim">{}</td></tr>)"
                    "\n",
                    row.label, row.runs == SurveyRow::Runs::None ? "<small>not run</small>" : "",
                    badge(wordFor(row.verdict)), count(row.refused), count(row.leftToCpu),
                    count(row.wrong), describeCost(row), nameOf(row.runs));
  return "<h3>Where it works</h3>" +
         table("survey", {"Backend", "Verdict", "Refused", "On CPU", "Wrong", "The fix", "Basis"},
               rows);
}

std::string nodesOf(const Outcome& outcome) {
  const Report& report = outcome.report;
  if (report.nodes.empty()) return "";
  std::vector<bool> isFaulty(report.nodes.size());
  for (const Finding& finding : report.findings) {
    if (finding.resize && finding.isFault() && !finding.applied) isFaulty[*finding.resize] = true;
  }
  std::string rows;
  for (size_t i = 0; i < report.nodes.size(); ++i) {
    const ResizeNode& node = report.nodes[i];
    const bool isPending = !outcome.written && node.fate != ResizeNode::Fate::Kept;
    rows += fmt::format("<tr><td>{}</td><td>{}{}{}</td><td>{}</td></tr>\n", escaped(node.place),
                        isPending ? "would be " : "", nameOf(node.fate),
                        isFaulty[i] ? ", " + badge("faulty") : "", escaped(node.signature()));
  }
  return "<h3>Resampling nodes</h3>" +
         table("nodes", {"Node", "Result", "Sampling and shapes"}, rows);
}

std::string findingsOf(const Outcome& outcome, const Style& style) {
  std::string text;
  for (const LikeFindings& like : groupLike(shownFindings(outcome, style))) {
    const Finding& finding = *like.front();
    const RuleInfo& rule = infoOf(finding.rule);
    text += fmt::format(R"(<div class="card"><p>{} <b>{} {}</b>{}</p>)",
                        badge(nameOf(finding.severity)), rule.code, rule.name,
                        finding.isInBaseline ? " (in the baseline)" : "");
    if (finding.complaints.empty()) text += "<p>" + escaped(finding.problem) + "</p>";
    for (const Complaint& each : finding.complaints) text += "<p>" + escaped(each.reason) + "</p>";
    text += fmt::format(R"(<p class="dim">{}</p>)", escaped(placesOf(like)));
    if (finding.fix) {
      const auto [label, action] = describeFix(finding, outcome);
      text += fmt::format("<p><b>{}</b> {}</p>", label, escaped(action));
    }
    if (!finding.help.empty()) text += "<p><b>help:</b> " + escaped(finding.help) + "</p>";
    text += "</div>\n";
  }
  return text.empty() ? text : "<h3>Findings</h3>" + text;
}

std::string changesOf(const Outcome& outcome) {
  const std::string cards = drawChanges(outcome.changes);
  if (cards.empty()) return "";
  return fmt::format("<h3>What {} in the graph</h3>{}",
                     outcome.written ? "changed" : "would change", cards);
}

std::string plotsOf(const Outcome& outcome) {
  std::string text;
  for (const BackendRun& run : outcome.backendRuns) {
    if (run.stretches.empty()) continue;
    std::string marks;
    for (const FailingPart& failure : run.failures) {
      if (!failure.nodes.empty())
        marks +=
            fmt::format("<li>{}: {}</li>", escaped(failure.place), nameOf(failure.symptom.kind));
    }
    text += fmt::format(
        R"(<h3>The error along the model, on {}</h3><figure class="card">{}<figcaption>Each bar is a piece of the model that was run on the correct inputs. Its height is the largest error, as a share of the piece's largest output. The numbers mark the nodes that fail.<ol>{}</ol></figcaption></figure>)"
        "\n",
        escaped(run.backend), errorPlotOf(run), marks);
  }
  return text;
}

// Nodes and backends that give the same pictures share one.
class Gallery {
 public:
  void add(const Finding& finding, const Report& report) {
    for (const Complaint& complaint : finding.complaints) {
      if (!complaint.example) continue;
      // Like nodes are drawn once.
      const std::string node =
          finding.resize ? report.nodes[*finding.resize].signature() : finding.place;
      const auto [known, isNew] = places_.try_emplace(node + complaint.reason);
      if (isNew) known->second = placeFor(draw(complaint.example()));
      Exhibit& exhibit = exhibits_[known->second];
      exhibit.causes.emplace(complaint.cause);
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
    std::set<std::string> causes{};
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
    std::string text =
        R"(<div class="card"><div class="pictures">)" + figure(pictures.wanted, "As it should be");
    if (pictures.got.empty()) {
      text +=
          R"(<p class="dim">The backend gives other values, by no formula that we know, so they cannot be drawn.</p>)";
    } else {
      text +=
          figure(pictures.got, "As the backend computes it") +
          figure(pictures.difference, fmt::format("Their difference: up to {:.3g}% of the range",
                                                  100 * pictures.largestDifference));
    }
    text += "</div>";
    for (const std::string& cause : exhibit.causes) text += "<p>" + escaped(cause) + "</p>";
    return fmt::format(R"({}<p class="dim">{}. A test pattern, at {}.</p></div>)"
                       "\n",
                       text, escaped(fmt::format("{}", fmt::join(exhibit.nodes, ", "))),
                       pictures.window);
  }

  std::vector<Exhibit> exhibits_;
  std::map<std::string, size_t> places_;
  std::map<std::string, size_t> byPictures_;
};

std::string picturesOf(const Outcome& outcome) {
  Gallery gallery;
  for (const Finding& finding : outcome.report.findings) gallery.add(finding, outcome.report);
  for (const SurveyRow& row : outcome.survey) {
    for (const Finding& fault : row.faults) gallery.add(fault, outcome.report);
  }
  return gallery.html();
}

std::string htmlOpening(const Style& /*style*/) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Resize report</title><style>{}</style></head>
<body><h1>Resize report</h1><main>
)",
                     kHtmlStyle);
}

std::string htmlSection(const Outcome& outcome, const Style& style) {
  std::string text = fmt::format(
      R"(<details{}><summary><h2>{}</h2> <span class="dim">{}</span></summary><div id="m{}">)"
      "\n",
      style.isBatch ? "" : " open", escaped(modelOf(outcome)),
      !outcome.error.empty() ? badge("failed")
      : outcome.isOnlySurveyed
          ? outcome.report.describeNodes()
          : badge(nameOf(outcome.status())) + " " + escaped(summarize(outcome)),
      hashOf(outcome.model));
  if (!outcome.error.empty())
    return text + R"(<p class="error">)" + escaped(outcome.error) + "</p></div></details>\n";
  for (const std::string& line : split(formatAftermath(outcome, {}), '\n')) {
    if (!line.empty()) text += "<p>" + escaped(line) + "</p>";
  }
  // What was asked about comes first.
  const std::string findings = findingsOf(outcome, style);
  const std::string survey = surveyOf(outcome);
  return text + plotsOf(outcome) + (outcome.isOnlySurveyed ? survey : findings) +
         picturesOf(outcome) + changesOf(outcome) + (outcome.isOnlySurveyed ? findings : survey) +
         nodesOf(outcome) + "</div></details>\n";
}

std::vector<Remark> gridRowOf(const Outcome& outcome, const Style& style) {
  if (!style.isBatch) return {};
  std::string row = fmt::format(R"(<tr><th><a href="#m{}">{}</a></th>)", hashOf(outcome.model),
                                escaped(modelOf(outcome)));
  std::string unrun;
  for (const SurveyRow& each : outcome.survey) {
    row += fmt::format(
        R"(<td class="{0}" title="{1}: {0}">{2}</td>)", wordFor(each.verdict), each.target,
        std::array{"&#10003;", "f", "&#10007;"}.at(static_cast<size_t>(each.verdict)));
    if (each.runs == SurveyRow::Runs::None) unrun += (unrun.empty() ? "" : ", ") + each.target;
  }
  if (outcome.survey.empty()) row += "<td>?</td>";
  return {{"rows", "", row + "</tr>\n"}, {"unrun " + unrun, ""}};
}

std::string overviewOf(std::vector<std::string> targets, const Tally& tally, const Digest& digest) {
  std::string rows;
  for (const Remark& remark : digest.groups.at("rows").first) rows += remark.text;
  const std::string unrun = digest.groups.rbegin()->first.substr(std::string_view("unrun ").size());
  targets.insert(targets.begin(), counted(tally.modelCount(), "model"));
  return fmt::format(
      R"(<section id="overview"><p><b class="correct">&#10003;</b> correct, <b class="fixable">f</b> fixable, <b class="unfixable">&#10007;</b> unfixable.{}</p>{}</section>)",
      unrun.empty() ? ""
                    : fmt::format(R"( <span class="dim">{}: {}.</span>)", unrun,
                                  nameOf(SurveyRow::Runs::None)),
      table("grid", targets, rows));
}

std::string htmlClosing(const Tally& tally, const Digest& digest, const Style& style) {
  // The style sheet moves the overview to the top.
  return fmt::format(
      "{}</main><footer>onnx-resize-fix {}. Unless it shows a run of the whole model, this report "
      "speaks of resampling alone. Its pictures of pixels are computed from what is known of each "
      "backend, and were not run on your "
      "device.</footer></body></html>\n",
      style.isBatch ? overviewOf(style.surveyed, tally, digest) : "", toolVersion());
}

}  // namespace

const Format kHtmlFormat{.name = "html",
                         .opening = htmlOpening,
                         .section = htmlSection,
                         .remarks = gridRowOf,
                         .kept = SIZE_MAX,
                         .closing = htmlClosing};

}  // namespace resize_fix
