// Says when a file is newer than the onnx that this release was built with. It runs last, as
// each round forgets the findings that were left before it.
#include "passes/passes.h"

namespace resize_fix {

void noteNewerVersion(Context& context) {
  const auto note = [&](const char* what, int64_t version, int64_t newest) {
    if (version <= newest) return;
    context
        .flag(nullptr, Rule::NewerVersion, "its {} {} is newer than this release knows ({})", what,
              version, newest)
        .help("it is read with the newest definitions that this release has")
        .leave();
  };
  note("IR version", context.graph.irVersion(), newestIrVersion());
  note("opset", context.graph.opset(), newestOpset());
}

}  // namespace resize_fix
