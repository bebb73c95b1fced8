// The report for a long batch, with the findings grouped by rule.
#include <algorithm>
#include <ranges>

#include "lib/report/format.h"
#include "lib/report/like_findings.h"
#include "lib/report/text_parts.h"
#include "lib/report/wrap.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

constexpr size_t kMostPaths = 3;
constexpr size_t kMostCauses = 3;

// Facts from the summary line of each model, which a batch report must not hide.
constexpr const char* kTied =
    "can now take only the declared input shape; to keep the scales, pass '--sizes=never'";
constexpr const char* kTiedAnyway = "can now take only the declared input shape";
constexpr const char* kMoved = "fixed by a guess or an approximation, or with values that move";
constexpr const char* kVerified = "verified";
constexpr const char* kFailing = "wrong or refused on the backend";
constexpr const char* kPartlyChecked = "only partly checked on the backend";
constexpr const char* kSavedRealData = "saved by --save-failure WITH REAL WEIGHTS OR INPUTS";
constexpr const char* kRun = "tried on the runner";

std::string groupOf(Severity severity, Rule rule, std::string_view part = "") {
  return fmt::format("{} {} {}", nameOf(severity), infoOf(rule).code, part);
}

std::vector<Remark> remarksOn(const Outcome& outcome, const Style& style) {
  std::map<std::string, size_t> counts;
  for (const Finding* finding : shownFindings(outcome, style)) {
    const auto count = [&](const std::string& part) {
      ++counts[groupOf(finding->severity, finding->rule, part)];
    };
    count("");
    if (finding->applied) count(outcome.written ? "fixed" : "fixable");
    for (const Complaint& complaint : finding->complaints)
      count(fmt::format("cause {}", complaint.cause));
    if (outcome.hasFixed(*finding) &&
        (finding->fix->kind == FixKind::Unsafe || finding->fix->movedValues > 0))
      counts[kMoved] = 1;
  }
  if (outcome.written && outcome.report.tie != Tie::None)
    counts[outcome.report.tie == Tie::Sizes ? kTied : kTiedAnyway] = 1;
  const auto isResult = [&](Verification::Result result) {
    return outcome.verification && outcome.verification->result == result;
  };
  if (isResult(Verification::Result::Fails)) counts[kFailing] = 1;
  if (isResult(Verification::Result::PartlyChecked)) counts[kPartlyChecked] = 1;
  for (const BackendRun& run : outcome.backendRuns) {
    for (const FailingPart& failure : run.failures) {
      if (!failure.folder.empty() && (failure.hasRealWeights || failure.hasRealInputs))
        counts[kSavedRealData] = 1;
    }
  }
  if (!style.quiet && outcome.whatStoppedIt().empty()) {
    if (isResult(Verification::Result::Verified)) counts[kVerified] = 1;
    if (outcome.runner && outcome.runner->calls > 0) counts[kRun] = 1;
  }
  std::vector<Remark> remarks;
  remarks.reserve(counts.size());
  for (const auto& [group, count] : counts) remarks.push_back({group, modelOf(outcome), "", count});
  return remarks;
}

std::string pathsOf(const Digest::Group& group, const Style& style) {
  constexpr size_t kRoom = 100;
  std::string text;
  size_t shown = 0;
  std::string folder;
  for (const Remark& remark : group.first) {
    // A model in the same folder as the previous one is shown by its file name only.
    const size_t nameStart = remark.model.rfind('/') + 1;
    const bool isBeside = std::exchange(folder, remark.model.substr(0, nameStart)) ==
                          remark.model.substr(0, nameStart);
    const std::string path = printable(remark.model.substr(isBeside ? nameStart : 0));
    if (shown > 0 && text.size() + path.size() > kRoom) break;
    text += (shown++ > 0 ? ", " : "") + path;
  }
  if (shown < group.remarks) text += fmt::format(" and {} more", group.remarks - shown);
  return fmt::format("  {} {}\n", paint("-->", Ink::Blue, style.colour), text);
}

std::string commonestCauses(const Digest& digest, const std::string& prefix) {
  std::vector<std::pair<size_t, std::string>> causes;
  for (auto group = digest.groups.lower_bound(prefix);
       group != digest.groups.end() && group->first.starts_with(prefix); ++group)
    causes.emplace_back(group->second.count, group->first.substr(prefix.size()));
  std::ranges::stable_sort(causes, std::greater(), [](const auto& cause) { return cause.first; });
  std::string text;
  for (const auto& [count, cause] : causes | std::views::take(kMostCauses))
    text += fmt::format("{:>5} {}\n", count, printable(cause));
  if (causes.size() > kMostCauses)
    text.insert(text.size() - 1,
                fmt::format(" (and {})", counted(causes.size() - kMostCauses, "other cause")));
  return text;
}

std::string formatRule(const Digest& digest, Severity severity, Rule rule, const Style& style) {
  const auto found = digest.groups.find(groupOf(severity, rule));
  if (found == digest.groups.end()) return "";
  const Digest::Group& group = found->second;
  std::string text = fmt::format("{} {} in {}", headingOf(severity, rule, style.colour),
                                 group.count, counted(group.remarks, "model"));
  const size_t fixed = digest.countOf(groupOf(severity, rule, "fixed"));
  const size_t fixable = digest.countOf(groupOf(severity, rule, "fixable"));
  if (fixed > 0) text += fmt::format(", {} fixed", fixed);
  if (fixable > 0 || fixed == 0) text += fmt::format(", {} fixable", fixable);
  const std::string causes = commonestCauses(digest, groupOf(severity, rule, "cause "));
  if (causes.empty()) text += fmt::format(". {}", infoOf(rule).summary);
  return text + "\n" + causes + pathsOf(group, style);
}

// Notes do not make a run fail, so a count is enough.
std::string formatNotes(const Digest& digest, const Style& style) {
  constexpr size_t kOnALine = 3;
  std::string text;
  size_t shown = 0;
  for (const RuleInfo& rule : allRules()) {
    const size_t count = digest.countOf(groupOf(Severity::Note, rule.rule));
    if (count == 0) continue;
    text += shown == 0              ? paint("notes:", Ink::Cyan, style.colour) + " "
            : shown % kOnALine == 0 ? ",\n       "
                                    : ", ";
    text += fmt::format("{} {} ({})", rule.code, rule.name, count);
    ++shown;
  }
  return text.empty() ? text : text + "\n";
}

std::string groupedClosing(const Tally& tally, const Digest& digest, const Style& style) {
  std::string text;
  for (const Severity severity : {Severity::Error, Severity::Warning}) {
    for (const RuleInfo& rule : allRules()) text += formatRule(digest, severity, rule.rule, style);
  }
  text += formatNotes(digest, style);
  const bool hasFindings = !text.empty();
  for (const char* fact :
       {kMoved, kTied, kTiedAnyway, kRun, kVerified, kPartlyChecked, kFailing, kSavedRealData}) {
    if (const auto found = digest.groups.find(fact); found != digest.groups.end())
      text += fmt::format("{} {}\n{}",
                          paint(counted(found->second.remarks, "model"), Ink::Bold, style.colour),
                          fact, pathsOf(found->second, style));
  }
  text = wrapped(text, style.width);
  if (style.quiet) return text;
  if (hasFindings)
    text += paint("help:", Ink::Cyan, style.colour) +
            " name one model to see its findings, or add '-v' for all\n";
  return text + formatStatuses(tally, style);
}

std::string groupedSection(const Outcome& outcome, const Style& style) {
  const std::string text = formatAftermath(outcome, {style.colour, true});
  if (text.empty()) return "";
  return text + printable(modelOf(outcome) + ": " + summarize(outcome)) + "\n";
}

}  // namespace

const Format kGroupedFormat{.name = "text",
                            .section = groupedSection,
                            .remarks = remarksOn,
                            .kept = kMostPaths,
                            .closing = groupedClosing};

}  // namespace resize_fix
