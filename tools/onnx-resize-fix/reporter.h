#pragma once

#include <cstdio>

#include "lib/driver/baseline.h"
#include "lib/os/child_process.h"
#include "lib/report/format.h"
#include "tools/onnx-resize-fix/arguments.h"

constexpr int kFailed = 2;

// Compares outcomes with the baseline, and prints a report as its models finish. Workers render
// their own parts of the report, and send them as messages.
class Reporter {
 public:
  using Message = resize_fix::ChildProcess::Message;

  // Throws resize_fix::Error if the baseline cannot be read, or must not be written, or if the
  // report cannot be started.
  Reporter(const Arguments& arguments, size_t models);

  [[nodiscard]] Message render(resize_fix::Outcome outcome,
                               const resize_fix::Options& options) const;
  void add(const Message& rendered);
  // Returns the exit status.
  int finish();

 private:
  void openBaseline();
  void closeBaseline();
  [[nodiscard]] resize_fix::Style chooseStyle(size_t models);
  void write(std::string_view text);
  void writeStepSummary(std::string_view text);
  void fail(std::string_view subject, std::string_view cause);

  const Arguments& arguments_;
  std::FILE* stream_;
  const resize_fix::Format& format_;
  resize_fix::Style style_;
  std::optional<resize_fix::Baseline> baseline_;
  std::vector<std::string> baselineModels_;
  std::vector<std::string> baselineLines_;
  resize_fix::Tally tally_;
  resize_fix::Digest digest_;
  bool hasSections_ = false;
  std::string writeFailure_;
  bool hasFailed_ = false;
  // Whether a model or the baseline has been written.
  bool hasWritten_ = false;
  bool lacksBaseline_ = false;
};
