#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "lib/gate/context.h"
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

// A pass has one of the two functions. The pipeline takes each Resize through a run of `onResize`
// passes before the next, in the order of the data, so a fix is seen at once by the shapes that
// depend on it. It also walks subgraphs and functions, so that no pass can forget them.
struct Pass {
  Stage stage;
  std::string_view name;
  void (*onResize)(const Site&) = nullptr;
  void (*onModel)(Context&) = nullptr;
};

using Trace = std::function<void(std::string_view pass, const Node* node)>;

// Edits the model in memory. `trace` hears of each pass that changes something. Throws Error.
Report runPipeline(ModelFile& model, const Options& options, std::span<const Pass> passes,
                   const Trace& trace = {}, const Log& log = {});

}  // namespace resize_fix
