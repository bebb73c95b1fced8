#include "passes/process.h"

#include "lib/io/transaction.h"
#include "lib/support/error.h"
#include "lib/verify/verify.h"

namespace resize_fix {
namespace {

void run(const Job& job, const Settings& settings, Outcome& outcome) {
  ModelFile model(job.input);
  std::optional<ModelFile> original;
  if (settings.verify) original.emplace(model);
  outcome.report = runPipeline(model, settings.options, settings.passes, settings.trace);
  if (original)
    outcome.verification = verify(
        {*original, model, outcome.report, settings.options, settings.passes}, *settings.verify);
  if (job.output.empty() || !outcome.whatStoppedIt().empty() ||
      (job.writesOnlyChanges && !model.changed()))
    return;

  std::error_code failure;
  if (job.createsFolders) std::filesystem::create_directories(folderOf(job.output), failure);
  if (failure) throw Error("cannot write {}: {}", job.output, failure.message());
  outcome.unusedDataFiles = writeModel(model, job.output, settings.write);
  outcome.written = true;
}

}  // namespace

Outcome process(const Job& job, const Settings& settings) {
  Outcome outcome{job.input, job.output};
  try {
    run(job, settings, outcome);
  } catch (const std::bad_alloc&) {
    outcome.error = "out of memory";
  } catch (const std::exception& error) {
    outcome.error = error.what();
  }
  return outcome;
}

}  // namespace resize_fix
