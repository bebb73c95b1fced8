#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "lib/gate/editor.h"
#include "lib/io/model_file.h"

namespace resize_fix {

// A stage runs only once those before it find nothing more to change.
enum class Stage : uint8_t {
  Prepare,  // once, first
  Repair,   // make each node valid
  Convert,  // change the opset
  Adapt,    // suit each valid node to the targets
  Finish,   // once, last
};

// A pass reads the model, and returns findings with the edits that fix them. Only one of its two
// functions is set. The pipeline takes the Resize nodes in topological order, and runs all
// consecutive `onResize` passes on one node before it goes to the next. So the shapes that depend
// on a fix are updated at once. The pipeline also walks subgraphs and functions, so that no pass
// can forget them.
struct Pass {
  Stage stage;
  Diagnostics (*onResize)(const Site&) = nullptr;
  Diagnostics (*onModel)(const Context&) = nullptr;
};

// Edits the model in memory. `trace` is called for each fix that changes something. Throws Error.
Report runPipeline(ModelFile& model, const Request& options, std::span<const Pass> passes,
                   const Trace& trace = {}, const Log& log = {});

}  // namespace resize_fix
