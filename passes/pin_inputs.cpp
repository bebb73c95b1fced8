// --input-shape.
#include <fmt/ranges.h>

#include "lib/support/error.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

const Value& findInput(const Graph& graph, const std::string& name) {
  std::vector<std::string> names;
  for (const Value* input : graph.main().inputs) {
    if (input->initializer != nullptr) continue;
    if (input->name == name) return *input;
    names.push_back("'" + input->name + "'");
  }
  throw Error("--input-shape names '{}', but the model's inputs are {}", name,
              fmt::join(names, ", "));
}

}  // namespace

void pinInputs(Context& context) {
  Graph& graph = context.graph;
  for (const auto& [name, lengths] : context.options.inputShapes) {
    const Value& input = findInput(graph, name);
    if (typeIn(*input.inputInfo) == ElementType::Unknown)
      throw Error("--input-shape names '{}', which is not a tensor", name);
    const auto declared = shapeIn(*input.inputInfo);
    const std::string before = declared ? describe(*declared) : "no shape";
    if (declared && declared->size() != lengths.size())
      throw Error("--input-shape gives '{}' {} axes, but it has {}: {}", name, lengths.size(),
                  declared->size(), before);
    for (size_t axis = 0; declared && axis < lengths.size(); ++axis) {
      // Constants all through the model may rest on a length that it fixes.
      const int64_t fixed = (*declared)[axis].length.value_or(0);
      if (fixed > 0 && fixed != lengths[axis])
        throw Error(
            "--input-shape gives axis {} of '{}' the length {}, but the model fixes it at {}: {}",
            axis, name, lengths[axis], fixed, before);
    }
    if (describes(*input.inputInfo, lengths)) continue;
    // The option is a request, so only the note can be ignored.
    std::ignore = context.flag(nullptr, Rule::PinnedInput, "input '{}' has {}", name, before)
                      .fix(FixKind::Exact, "pin it to " + describe(termsOf(lengths)));
    graph.pinInput(input, lengths);
  }
}

}  // namespace resize_fix
