#include "lib/gate/moved_values.h"

#include <fmt/format.h>

#include <cmath>

#include "lib/plan/evaluate.h"
#include "lib/resize/sample.h"
#include "lib/target/onnx_runtime.h"
#include "lib/target/traits.h"

namespace resize_fix {
namespace {

// From this dimension on, a float32 coordinate is off by a thousandth of an input.
constexpr int64_t kLongAxis = 8192;
// A dynamic axis is taken to have at most 2 to this power of inputs, and as many outputs.
constexpr int kLongestDynamicAxis = 20;

bool isPowerOfTwo(const Ratio& scale) {
  return std::exp2(std::ilogb(scale.value())) == scale.value();
}

// Whether float32 selects another input than the formula does, at some size of a dynamic axis.
bool picksOtherwise(const Resize& node, size_t axis) {
  using enum Coordinates;
  const auto scale = node.fixedScale(axis);
  // These coordinates depend on the size, so at some size they are within any rounding error of a
  // tie.
  if (!scale || traits::coordinatesIn(node, {AlignCorners, Crop}) ||
      (node.kernel.coordinates == HalfPixelSymmetric && scale->denominator > 1))
    return true;
  if (isPowerOfTwo(*scale)) return false;
  // The pattern of selected inputs repeats. Just below a power of two, float32 has its smallest
  // relative error and its largest absolute error. So the periods around each power of two show
  // everything that can happen.
  constexpr int64_t kWidestWindow = 1024;
  const int64_t window = std::min(2 * scale->numerator, kWidestWindow);
  const int64_t periods =
      (int64_t{1} << kLongestDynamicAxis) / std::max(scale->numerator, scale->denominator) + 1;
  const Span span{
      .input = periods * scale->denominator,
      .output = periods * scale->numerator,
      .scale = *scale,
      .written = node.bySizes ? 0 : static_cast<float>(node.axes[axis].scaleOrSize.factor),
      .isSample = true};
  const Table meant(node.kernel, span);
  Row wanted;
  Row got;
  for (const Arithmetic arithmetic : {Arithmetic::Float32, Arithmetic::Float32Tolerant}) {
    const Table computed(node.kernel, span, arithmetic);
    for (int power = 1; power <= kLongestDynamicAxis; ++power) {
      const int64_t middle = std::min(toInteger(std::ldexp(scale->value(), power)), span.output);
      for (int64_t output = std::max<int64_t>(middle - window, 0);
           output < std::min(middle + window, span.output); ++output) {
        meant.fill(output, wanted);
        computed.fill(output, got);
        if (wanted.first != got.first) return true;
      }
    }
  }
  return false;
}

// Whether values change on dimensions that are larger than any sample. An interpolated image is
// assumed to have no dimension above kLongAxis, but a signal may have one.
bool movesOnLongAxes(const Resize& node, const Plan& plan) {
  const auto isInexact = [](const Resize& resize) {
    return std::ranges::any_of(resize.changedAxes(), [&](size_t axis) {
      if (resize.span(axis) || resize.isSampledInFloats(axis)) return false;
      if (resize.kernel.mode == Mode::Nearest) return picksOtherwise(resize, axis);
      const auto scale = resize.fixedScale(axis);
      return resize.rank() < 4 &&
             (!scale || !isPowerOfTwo(*scale) ||
              traits::coordinatesIn(resize, {Coordinates::AlignCorners, Coordinates::Crop}));
    });
  };
  if (!plan.has<Resize>()) return isInexact(node);
  return std::ranges::any_of(plan.steps, [&](const Step& step) {
    const auto* resize = step.as<Resize>();
    if (resize == nullptr) return false;
    const auto roundsAlike = [&](double scale) {
      return resize->kernel.at(scale).rounding == node.kernel.at(scale).rounding;
    };
    const bool hasSameFormula =
        resize->kernel.coordinates == node.kernel.coordinates &&
        (node.kernel.mode != Mode::Nearest || roundsAlike(2) || roundsAlike(0.5));
    return !hasSameFormula && (isInexact(node) || isInexact(*resize));
  });
}

// A behavior of ONNX Runtime on the original node that may change any output value. Empty if there
// is none.
std::string_view sweepingCause(const Resize& node, const Plan& plan) {
  const auto misplaces = [](const Step& step) {
    return step.is<Resize>() && traits::misplacesFill(*step.as<Resize>());
  };
  if (node.kernel.mode == Mode::Nearest || node.kernel.quirks.isListed) return "";
  // Each of ONNX Runtime's integer kernels has its own arithmetic.
  const Resize* only = plan.onlyResize();
  const bool keepsKernel = only != nullptr && only->kernel.mode == node.kernel.mode &&
                           only->kernel.antialias == node.kernel.antialias;
  if (isInteger(node.type) && !keepsKernel) return "truncates integers";
  const auto isBlurred = [&](size_t axis) {
    const auto span = node.span(axis);
    const bool isExact =
        span && isPowerOfTwo(span->scale) &&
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
    return fmt::format(
        "at some input sizes, values may differ from those of ONNX Runtime, which {}", cause);
  return fmt::format("{}{} of its values differ{} from those of ONNX Runtime, which {}",
                     isUpperBound ? "up to " : "", count, count == 1 ? "s" : "", cause);
}

MovedValues movedValuesOf(const Resize& node, const Plan& plan, const Proof& proof) {
  MovedValues moved;
  // With dynamic dimensions, a proof is Equal only for the same formula, which a runtime computes
  // in the same way for the node and for the plan.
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
        moved.cause = onnxRuntimeMiscomputes(sample) ? "copies an axis that keeps its size"
                                                     : "rounds ties in float32";
    }
    return !moved.areWrong;
  });
  // A scale known only at run time may change no size, whatever the samples showed.
  if (moved.count == 0 && !node.bySizes && node.hasRuntimeParameters() && !plan.has<Resize>())
    return {.count = SIZE_MAX, .cause = "copies an input that has the output's shape"};
  if (moved.count == 0 && movesOnLongAxes(node, plan))
    return {.count = SIZE_MAX, .cause = "rounds the coordinates of a long axis in float32"};
  if (moved.count > 0 && (!node.isStatic() || !node.hasTables())) moved.count = SIZE_MAX;
  return moved;
}

}  // namespace resize_fix
