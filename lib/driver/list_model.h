#pragma once

#include "lib/io/model_file.h"
#include "lib/report/listing.h"

namespace resize_fix {

// The model in ONNX's text syntax, arranged so that a diff reads well. Each initializer stands
// before the first node that reads it, and each Resize is followed by the declared type of its
// output. Long lists are cut short, and weights, which no fix changes, are left out.
Listing listModel(const ModelFile& model);

}  // namespace resize_fix
