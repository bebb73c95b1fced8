#pragma once

#include "lib/driver/pipeline.h"
#include "lib/report/outcome.h"

namespace resize_fix {

// What these options would do with each of the targets in place of their own. It fixes a copy of
// the model for each, so that a verdict is the one that a real run gives. Throws Error.
std::vector<SurveyRow> survey(const ModelFile& model, const std::vector<std::string>& targets,
                              const Options& options, std::span<const Pass> passes, size_t threads);

}  // namespace resize_fix
