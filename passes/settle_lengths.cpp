//   x [10]:  scales [0.7]  ->  scales [0.70000005], or sizes [7]
//
// onnx infers 6 for 10 x 0.7f, and runtimes give 7. A model that is all Resize does not care, but
// what has replaced a later node may hold the 7, as may a shape recorded after a pin. The checker
// then refuses it.
#include <algorithm>
#include <cmath>

#include "lib/gate/gate.h"
#include "lib/gate/parameters.h"
#include "lib/resize/read.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

void settle(const Site& site) {
  const auto resize = site.node.hasDisputedShape ? std::nullopt : site.readRunnable();
  const auto isMisinferred = [](const Axis& axis) {
    const double scale = axis.scaleOrSize.factor;
    return numbersOf({axis.input, axis.scaleOrSize}) &&
           std::floor(axis.input.factor * scale) != scaledLength(axis.input.factor, scale);
  };
  if (!resize || resize->bySizes || resize->spelling.axes ||
      std::ranges::none_of(resize->axes, isMisinferred))
    return;
  const bool maySize = resize->opset >= 11 && site.options().sizes != SizesOption::Never;
  for (const auto& option : {resize->withScales(), maySize ? resize->withSizes() : std::nullopt}) {
    const bool isNoWorse =
        option && (!site.targets().judge(*option) || site.targets().judge(*resize));
    const auto proof = isNoWorse ? proveUnmoved(*resize, *option) : std::nullopt;
    if (!proof) continue;
    if (site.flag(Rule::Ambiguous,
                  "onnx infers other lengths for it than the {} that runtimes give",
                  describe(resize->outputShape()))
            .fix({FixKind::Exact, "write it as " + option->describe(), *proof}))
      writeScalesOrSizes(site, *option);
    return;
  }
}

}  // namespace

void settleLengths(Context& context) {
  const auto isReplaced = [](const Value* output) {
    return output != nullptr && output->producer != nullptr && output->producer->added;
  };
  if (!context.options.pins() && std::ranges::none_of(context.resizeOutputs(), isReplaced)) return;
  for (const Node* node : context.graph.nodes()) {
    if (isResize(*node) && node->isReachable()) settle({context, context.graph, *node});
  }
}

}  // namespace resize_fix
