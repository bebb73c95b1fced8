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

// A pass reads the model, and returns findings with the edits that fix them. It has one of the two
// functions. The pipeline takes each Resize through a run of `onResize`
// passes before the next, in the order of the data, so a fix is seen at once by the shapes that
// depend on it. It also walks subgraphs and functions, so that no pass can forget them.
struct Pass {
  Stage stage;
  Diagnostics (*onResize)(const Site&) = nullptr;
  Diagnostics (*onModel)(const Context&) = nullptr;
};

// Edits the model in memory. `trace` hears of each fix that changes something. Throws Error.
Report runPipeline(ModelFile& model, const Request& options, std::span<const Pass> passes,
                   const Trace& trace = {}, const Log& log = {});

}  // namespace resize_fix
