// One HTML page, with no scripts and no network requests.
#include <fmt/ranges.h>

#include <algorithm>

#include "lib/report/error_plot.h"
#include "lib/report/format.h"
#include "lib/report/gallery.h"
#include "lib/report/graph_picture.h"
#include "lib/report/html_style.h"
#include "lib/report/html_text.h"
#include "lib/report/like_findings.h"
#include "lib/report/text_parts.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

// `word` is a fixed word of this program. It is also the CSS class that gives the badge its colour.
std::string badge(std::string_view word) {
  return fmt::format(R"(<b class="{0}">{0}</b>)", word);
}

// The web page picks the parts that it shows by these names.
std::string part(std::string_view name, const std::string& html) {
  return html.empty() ? "" : fmt::format(R"(<section data-part="{}">{}</section>)", name, html);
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
  std::string rows;
  for (const SurveyRow& row : outcome.survey) {
    std::vector<std::string> faults;
    for (const auto& [nodes, what] :
         {std::pair(row.refused, "refused"), std::pair(row.leftToCpu, "left to the CPU"),
          std::pair(row.wrong, "wrong")}) {
      if (nodes > 0) faults.push_back(fmt::format("{} {}", counted(nodes, "node"), what));
    }
    rows += fmt::format(
        R"(<tr data-target="{}"><th>{}<code>{}</code><small>{}</small></th><td>{}</td><td>{}</td><td>{}</td></tr>)"
        "\n",
        escaped(row.target), escaped(row.title), escaped(row.label),
        row.runs == SurveyRow::Runs::All ? "" : nameOf(row.runs),
        fmt::format(R"(<b class="{}">{}</b>)", row.pinnable > 0 ? "fixable" : wordFor(row.verdict),
                    wordsFor(row)),
        fmt::join(faults, ", "), describeCost(row));
  }
  return "<h3>Where it works</h3>" +
         table("survey", {"Backend", "Verdict", "As it is", "The fix"}, rows) +
         R"(<p class="dim">What we know of a backend comes from tests on it, unless its row says otherwise. "Est." is the estimated change in time for one run. "One shape" means that the fixed model would accept only the input shape that it declares.</p>)";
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
    if (!finding.help.empty())
      text += R"(<p class="help"><b>help:</b> )" + escaped(finding.help) + "</p>";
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
  const std::string findings = part("findings", findingsOf(outcome, style));
  const std::string pictures = part("pictures", picturesOf(outcome));
  const std::string changes = part("changes", changesOf(outcome));
  const std::string survey = part("survey", surveyOf(outcome));
  // The section that the user asked for comes first.
  return text + plotsOf(outcome) +
         (outcome.isOnlySurveyed ? pictures + survey + changes + findings
                                 : findings + pictures + changes + survey) +
         part("nodes", nodesOf(outcome)) + "</div></details>\n";
}

std::vector<Remark> gridRowOf(const Outcome& outcome, const Style& style) {
  if (!style.isBatch) return {};
  std::string row = fmt::format(R"(<tr><th><a href="#m{}">{}</a></th>)", hashOf(outcome.model),
                                escaped(modelOf(outcome)));
  std::string unrun;
  for (const SurveyRow& each : outcome.survey) {
    row += fmt::format(
        R"(<td class="{0}" title="{1}: {0}">{2}</td>)", wordFor(each.verdict), escaped(each.title),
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
  std::ranges::transform(targets, targets.begin(), escaped);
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
