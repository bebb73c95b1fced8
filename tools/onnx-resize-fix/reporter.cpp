#include "tools/onnx-resize-fix/reporter.h"

#include <spdlog/spdlog.h>

#include <cstring>

#include "lib/io/transaction.h"
#include "lib/os/platform.h"
#include "lib/support/error.h"
#include "lib/support/text.h"
#include "tools/onnx-resize-fix/standard_streams.h"
#include "tools/onnx-resize-fix/terminal.h"

namespace {

using namespace resize_fix;
namespace fs = std::filesystem;

// More models than this are reported by rule.
constexpr size_t kShortBatch = 10;

// The parts of a message. They are followed by four more parts for each remark.
enum Part : uint8_t {
  Section,
  ForStandardError,
  Totals,
  BaselineModel,
  BaselineLines,
  Written,
  Remarks
};

const Format& chooseFormat(const Arguments& arguments, size_t models) {
  if (arguments.format != &kTextFormat) return *arguments.format;
  if (arguments.onlySurveys) return models > 1 ? kSurveyGridFormat : kSurveyFormat;
  return models > kShortBatch && !arguments.verbose ? kGroupedFormat : kTextFormat;
}

void refuseToReplaceOtherFile(const fs::path& baseline) {
  if (!Baseline::mayReplace(baseline))
    throw Error("--write-baseline will not replace {}, which is no baseline", baseline.string());
}

}  // namespace

Reporter::Reporter(const Arguments& arguments, size_t models)
    : arguments_(arguments),
      stream_(arguments.output == "-" ? stderr : stdout),
      format_(chooseFormat(arguments, models)),
      style_(chooseStyle(models)) {
  if (!arguments.baseline.empty()) openBaseline();
  write(format_.opening(style_));
  if (!writeFailure_.empty()) throw Error("cannot write the report: {}", writeFailure_);
}

Style Reporter::chooseStyle(size_t models) {
  Style style{wantsColour(stream_), arguments_.quiet, arguments_.verbose, models > 1};
  style.width = platform::widthOf(stream_);
  for (const std::string& name : arguments_.surveyed)
    style.surveyed.push_back(TypedTarget(name).label());
  if (!arguments_.stepSummary.empty())
    style.writeSummary = [this](const std::string& text) { writeStepSummary(text); };
  return style;
}

void Reporter::openBaseline() {
  const fs::path& file = arguments_.baseline;
  if (file == "-") throw Error("a baseline needs a file, since it names models from its folder");
  if (!arguments_.writesBaseline) {
    baseline_ = Baseline::read(file);
    return;
  }
  refuseOutputOnStandardStream(file.string());
  refuseToReplaceOtherFile(file);
  std::error_code ignored;
  if (!fs::is_directory(folderOf(file), ignored))
    throw Error("cannot write {}: there is no such folder", file.string());
  refuseReadOnly(file);
  try {
    baseline_ = Baseline::read(file);
  } catch (const Error&) {
    baseline_.emplace(file);
  }
}

Reporter::Message Reporter::render(Outcome outcome, const Options& options) const {
  outcome.isOnlySurveyed = arguments_.onlySurveys;
  Message message(Remarks);
  if (arguments_.writesBaseline && outcome.whatStoppedIt().empty()) {
    message[BaselineModel] = outcome.model;
    for (const std::string& line : baseline_->accept(outcome))
      message[BaselineLines] += line + "\n";
  } else if (baseline_ && !arguments_.writesBaseline) {
    baseline_->apply(outcome, options.rules, options.targets.names());
  }
  message[Section] = format_.section(outcome, style_);
  if (outcome.status() == Status::Failed)
    message[ForStandardError] =
        formatFailure(outcome.model, outcome.whatStoppedIt(), wantsColour(stderr));
  // A diff shows neither why a node changes, nor the faults that have no fix.
  if (arguments_.showsDiff && !arguments_.quiet)
    message[ForStandardError] += kTextFormat.section(outcome, {.colour = wantsColour(stderr),
                                                               .quiet = message[Section].empty(),
                                                               .width = platform::widthOf(stderr)});
  for (const BaselineEntry& entry : outcome.staleEntries) {
    if (!arguments_.quiet)
      message[ForStandardError] +=
          printable(fmt::format("note: {}: this entry of the baseline no longer applies: {}",
                                outcome.model, describe(entry))) +
          "\n";
  }
  if (outcome.written) message[Written] = "yes";
  const Tally tally = Tally::of(outcome);
  message[Totals].assign(reinterpret_cast<const char*>(&tally), sizeof tally);
  for (const Remark& remark : format_.remarks(outcome, style_))
    message.insert(message.end(),
                   {remark.group, remark.model, remark.text, std::to_string(remark.count)});
  return message;
}

void Reporter::add(const Message& rendered) {
  if (!rendered[Section].empty() && std::exchange(hasSections_, true)) write(format_.separator);
  write(rendered[Section]);
  print(stderr, rendered[ForStandardError]);
  Tally tally;
  std::memcpy(&tally, rendered[Totals].data(), sizeof tally);
  tally_.add(tally);
  hasWritten_ |= !rendered[Written].empty();
  if (!rendered[BaselineModel].empty()) baselineModels_.push_back(rendered[BaselineModel]);
  for (std::string& line : split(rendered[BaselineLines], '\n')) {
    if (!line.empty()) baselineLines_.push_back(std::move(line));
  }
  for (size_t at = Remarks; at < rendered.size(); at += 4)
    digest_.add({rendered[at], rendered[at + 1], rendered[at + 2], std::stoul(rendered[at + 3])},
                format_.kept);
}

void Reporter::closeBaseline() {
  if (!arguments_.writesBaseline) {
    for (const std::string& model : baseline_->missingModels())
      spdlog::info("the baseline's entries for {} no longer apply: there is no such file",
                   printable(model));
    return;
  }
  if (baselineModels_.empty()) return;
  try {
    // A data file of an output may have taken the name since the start.
    refuseToReplaceOtherFile(arguments_.baseline);
    baseline_->write(baselineModels_, std::move(baselineLines_));
    hasWritten_ = true;
    spdlog::info("wrote the baseline {}", printable(arguments_.baseline.string()));
  } catch (const Error& error) {
    fail("", error.what());
    lacksBaseline_ = true;
  }
}

int Reporter::finish() {
  write(format_.closing(tally_, digest_, style_));
  if (baseline_) closeBaseline();
  if (!writeFailure_.empty()) fail("cannot write the report", writeFailure_);
  if (!hasFailed_) return tally_.exitStatus();
  // Exit 2 promises that nothing was written. Faults that no baseline records still remain.
  if (!hasWritten_) return std::max(kFailed, tally_.exitStatus());
  print(stderr, "note: the other files were written before this error, and they are complete\n");
  return std::max(lacksBaseline_ ? exitStatusOf(Status::Faulty) : 0, tally_.exitStatus());
}

// A reader such as `head` may close the pipe early. The exit status still describes the models.
void Reporter::write(std::string_view text) {
  if (!print(stream_, text) && platform::lastError() != std::errc::broken_pipe)
    writeFailure_ = lastSystemError();
}

void Reporter::writeStepSummary(std::string_view text) {
  const std::string& path = arguments_.stepSummary;
  std::FILE* file = std::fopen(path.c_str(), "ab");
  if (file == nullptr || !print(file, text))
    fail("cannot write GITHUB_STEP_SUMMARY, " + path, lastSystemError());
  if (file != nullptr) std::fclose(file);
}

void Reporter::fail(std::string_view subject, std::string_view cause) {
  print(stderr, formatFailure(subject, cause, wantsColour(stderr)));
  hasFailed_ = true;
}
