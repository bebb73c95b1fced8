#include "lib/job/job.h"

#include "lib/io/transaction.h"
#include "lib/support/error.h"
#include "lib/verify/verify.h"

namespace resize_fix {

Outcome runJob(const Job& job, const Options& options,
               const std::optional<VerifyOptions>& verifyOptions, const WriteOptions& write,
               std::span<const Pass> passes, const Trace& trace, const Log& log) {
  Outcome outcome{job.input, job.output};
  try {
    ModelFile model(job.input);
    std::optional<ModelFile> original;
    if (verifyOptions) original.emplace(model);
    outcome.report = runPipeline(model, options, passes, trace, log);
    if (original)
      outcome.verification =
          verify({*original, model, outcome.report, options, passes}, *verifyOptions);
    if (job.output.empty() || !outcome.whatStoppedIt().empty() ||
        (job.writesOnlyChanges && !model.changed()))
      return outcome;

    std::error_code failure;
    if (job.createsFolders) std::filesystem::create_directories(folderOf(job.output), failure);
    if (failure) throw Error("cannot write {}: {}", job.output, failure.message());
    outcome.unusedDataFiles = writeModel(model, job.output, write);
    outcome.written = true;
  } catch (const std::bad_alloc&) {
    outcome.error = "out of memory";
  } catch (const std::exception& error) {
    outcome.error = error.what();
  }
  return outcome;
}

}  // namespace resize_fix
