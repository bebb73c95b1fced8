#pragma once

#include "lib/driver/pipeline.h"
#include "lib/report/outcome.h"

namespace resize_fix {

// What these options would do with each of `targets` in place of the targets that they name. A copy
// of the model is fixed for each, so that the verdict is the same as in a real run. Throws Error.
std::vector<SurveyRow> survey(const ModelFile& model, const std::vector<std::string>& targets,
                              const Options& options, std::span<const Pass> passes, size_t threads);

}  // namespace resize_fix
