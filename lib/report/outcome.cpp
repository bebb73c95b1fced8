#include "lib/report/outcome.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "lib/support/text.h"

namespace resize_fix {

std::string_view nameOf(SurveyRow::Verdict verdict) {
  return std::array{"right", "fixable", "unfixable"}.at(static_cast<size_t>(verdict));
}

std::string_view nameOf(SurveyRow::Runs runs) {
  return std::array{"from its source, not run", "some releases run", "run"}.at(
      static_cast<size_t>(runs));
}

std::string_view nameOf(Status status) {
  return std::array{"clean", "fixed", "faulty", "failed", "differs"}.at(
      static_cast<size_t>(status));
}

int exitStatusOf(Status status) {
  return std::array{0, 0, 1, 2, 3}.at(static_cast<size_t>(status));
}

std::vector<BaselineEntry> entriesOf(const Finding& finding, const Report& report) {
  std::string node = finding.node ? finding.node->op : "";
  if (finding.resize) node = report.nodes.at(*finding.resize).signature();
  const auto entry = [&](Rule rule, const std::string& target) {
    return BaselineEntry{std::string(infoOf(rule).code), target, printable(node)};
  };
  std::vector<BaselineEntry> entries;
  entries.reserve(finding.complaints.size());
  for (const Complaint& each : finding.complaints) entries.push_back(entry(each.rule, each.target));
  return entries.empty() ? std::vector{entry(finding.rule, "")} : entries;
}

std::string describe(const BaselineEntry& entry) {
  return entry.rule + (entry.target.empty() ? "" : " for " + entry.target) +
         (entry.node.empty() ? "" : " on " + entry.node);
}

Status Outcome::status() const {
  if (!error.empty()) return Status::Failed;
  if (verification && verification->stopsWriting())
    return verification->result == Verification::Result::Differs ? Status::Differs : Status::Failed;
  Status status = Status::Clean;
  for (const Finding& finding : report.findings) {
    if (finding.isNewFault() && !hasFixed(finding)) return Status::Faulty;
    if (finding.isFault() && hasFixed(finding)) status = Status::Fixed;
  }
  return status;
}

int Outcome::exitStatus() const {
  return isOnlySurveyed && status() == Status::Faulty ? 0 : exitStatusOf(status());
}

std::string Outcome::whatStoppedIt() const {
  if (!error.empty() || exitStatusOf(status()) < 2) return error;
  return verification->label() + ": " + verification->reason;
}

Tally Tally::of(const Outcome& outcome) {
  Tally tally;
  ++tally.models.at(static_cast<size_t>(outcome.status()));
  tally.excused = outcome.exitStatus() != exitStatusOf(outcome.status()) ? 1 : 0;
  for (const Finding& finding : outcome.report.findings) {
    if (!finding.isFault()) continue;
    if (finding.isInBaseline && !outcome.hasFixed(finding)) {
      ++tally.inBaseline;
      continue;
    }
    ++tally.found.at(static_cast<size_t>(finding.rule));
    if (outcome.hasFixed(finding)) ++tally.fixed.at(static_cast<size_t>(finding.rule));
  }
  return tally;
}

void Tally::add(const Tally& other) {
  std::ranges::transform(models, other.models, models.begin(), std::plus());
  std::ranges::transform(found, other.found, found.begin(), std::plus());
  std::ranges::transform(fixed, other.fixed, fixed.begin(), std::plus());
  inBaseline += other.inBaseline;
  excused += other.excused;
}

size_t Tally::modelCount() const {
  return std::accumulate(models.begin(), models.end(), size_t{0});
}

int Tally::exitStatus() const {
  int highest = 0;
  for (size_t status = 0; status < kStatusCount; ++status) {
    const size_t ignored = static_cast<Status>(status) == Status::Faulty ? excused : 0;
    if (models[status] > ignored) highest = exitStatusOf(static_cast<Status>(status));
  }
  return highest;
}

}  // namespace resize_fix
