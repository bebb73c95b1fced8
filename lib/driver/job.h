#pragma once

#include "lib/driver/pipeline.h"
#include "lib/execute/runner_options.h"
#include "lib/execute/verify_options.h"
#include "lib/io/write_model.h"
#include "lib/report/outcome.h"

namespace resize_fix {

struct Job {
  // "-" is standard input or output.
  std::string input;
  // Empty to check only.
  std::string output{};
  bool createsFolders = false;
  bool writesOnlyChanges = false;
  // The targets to try one by one, for Outcome::survey.
  std::vector<std::string> surveyed{};
  size_t surveyThreads = 1;
  // In a batch, a pinned input applies only to the models that have that input.
  bool skipsAbsentInputs = false;
  // Whether to fill Outcome::changes.
  bool listsChanges = false;
};

// Implements process(). The arguments are the members of its Settings.
Outcome runJob(const Job& job, const Options& options,
               const std::optional<VerifyOptions>& verifyOptions, const WriteOptions& write,
               std::span<const Pass> passes, const Trace& trace, const Log& log,
               const Progress& progress = {}, const std::optional<RunnerOptions>& runner = {});

}  // namespace resize_fix
