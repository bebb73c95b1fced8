#include "lib/gate/moved_values.h"

#include <fmt/format.h>

#include <cmath>

#include "lib/plan/evaluate.h"
#include "lib/resize/sample.h"
#include "lib/target/onnx_runtime.h"
#include "lib/target/traits.h"

namespace resize_fix {
namespace {

// What ONNX Runtime does to the original that may move any value. Empty if there is nothing.
std::string_view sweepingCause(const Resize& node, const Plan& plan) {
  const auto misplaces = [](const Step& step) {
    return step.is<Resize>() && traits::misplacesFill(*step.as<Resize>());
  };
  if (node.kernel.mode == Mode::Nearest) return "";
  // Each of its kernels for integers has an arithmetic of its own.
  const Resize* only = plan.onlyResize();
  const bool keepsKernel = only != nullptr && only->kernel.mode == node.kernel.mode &&
                           only->kernel.antialias == node.kernel.antialias;
  if (isInteger(node.type) && !keepsKernel) return "truncates integers";
  // From here on, a float32 coordinate is off by a thousandth of an input.
  constexpr int64_t kLongAxis = 8192;
  const auto isBlurred = [&](size_t axis) {
    const auto span = node.span(axis);
    const bool isExact =
        span && std::exp2(std::ilogb(span->scale.value())) == span->scale.value() &&
        !traits::coordinatesIn(node, {Coordinates::AlignCorners, Coordinates::Crop});
    return span && span->input > kLongAxis && !isExact;
  };
  if (!plan.has<Resize>() && std::ranges::any_of(node.changedAxes(), isBlurred))
    return "rounds the coordinates of so long an axis";
  return traits::misplacesFill(node) && std::ranges::none_of(plan.steps, misplaces)
             ? "misplaces the fill of such a crop"
             : "";
}

size_t countDifferences(const Evaluation& first, const Evaluation& second, bool allDiffer) {
  double all = 1;
  double same = allDiffer ? 0 : 1;
  for (size_t axis = 0; axis < first.axes.size(); ++axis) {
    const auto size = static_cast<double>(first.axes[axis]->size());
    all *= size;
    same *=
        size -
        static_cast<double>(
            first.axes[axis]->differences(*second.axes[axis], kWeightTolerance, SIZE_MAX).size());
  }
  return static_cast<size_t>(all - same);
}

}  // namespace

std::string MovedValues::describe() const {
  if (count == SIZE_MAX)
    return fmt::format("at some lengths, values may come out other than in ONNX Runtime, which {}",
                       cause);
  return fmt::format("{}{} of its values come{} out other than in ONNX Runtime, which {}",
                     isUpperBound ? "up to " : "", count, count == 1 ? "s" : "", cause);
}

MovedValues movedValuesOf(const Resize& node, const Plan& plan, const Proof& proof) {
  MovedValues moved;
  // Only the same formula is proved for all dynamic lengths, and a runtime computes that alike.
  if (proof.kind == Proof::Kind::Equal && !node.hasTables()) return moved;
  moved.cause = sweepingCause(node, plan);
  moved.isUpperBound = !moved.cause.empty();
  forEachSample(node, [&](const Resize& sample) {
    const Evaluation meant = evaluate(sample);
    for (const Arithmetic arithmetic : {Arithmetic::Float32, Arithmetic::Float32Tolerant}) {
      const Execution runtime{arithmetic, traits::takeOnnxRuntimeShortcuts};
      const Evaluation after = plan.has<Resize>() ? evaluate(plan, node, sample, runtime) : meant;
      const size_t count = countDifferences(evaluate(sample, runtime), after, moved.isUpperBound);
      if (count <= moved.count) continue;
      moved.areWrong |= countDifferences(meant, after, false) > 0;
      moved.count = count;
      if (!moved.isUpperBound)
        moved.cause = onnxRuntimeMiscomputes(sample) ? "copies an axis that keeps its length"
                                                     : "rounds ties in float32";
    }
    return !moved.areWrong;
  });
  // A scale that the run decides may change no length, whatever the samples showed.
  if (moved.count == 0 && !node.bySizes && node.hasRuntimeParameters() && !plan.has<Resize>())
    return {.count = SIZE_MAX, .cause = "copies an input that has the output's shape"};
  if (moved.count > 0 && (!node.isStatic() || !node.hasTables())) moved.count = SIZE_MAX;
  return moved;
}

}  // namespace resize_fix
