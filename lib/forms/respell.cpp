//   Resize<half_pixel, round_prefer_floor>(x, 2)  ->  Resize<asymmetric, floor>(x, 2)
//
// Many combinations of attributes give the same table. This replacement takes the first that passes
// the gate.

#include <algorithm>

#include "lib/forms/forms.h"
#include "lib/resize/write.h"

namespace resize_fix {
namespace {

// The scales or sizes that give the node's dimensions, starting with the node's own.
std::vector<Resize> listsFor(const Problem& problem, const Resize& wanted) {
  std::vector<Resize> options;
  const bool usesOpset18 = wanted.spelling.axes || wanted.policy != Policy::Stretch;
  const bool writable = wanted.parameter != nullptr || !wanted.hasRuntimeParameters();
  if (writable && (!usesOpset18 || problem.opset >= 18)) options.push_back(wanted);
  const auto scales = wanted.withScales();
  const auto sizes = wanted.bySizes || (problem.scalesMayBecomeSizes && wanted.isStatic())
                         ? wanted.withSizes()
                         : std::nullopt;
  for (const auto& option :
       wanted.bySizes ? std::array{sizes, scales} : std::array{scales, sizes}) {
    if (option) options.push_back(*option);
  }
  std::erase_if(options, [&](const Resize& option) {
    if (option.bySizes) return problem.opset < 11;
    const bool enlarges = std::ranges::all_of(option.axes, [&](const Axis& axis) {
      return axis.scaleOrSize.isConstant() ? axis.scaleOrSize.factor >= 1
                                           : wanted.isUpsample && problem.opset == 9;
    });
    return problem.opset < 10 && (!enlarges || option.rank() == 0);
  });
  return options;
}

// The node's own kernel first, then those that most backends take.
std::vector<Kernel> kernelsFor(const Kernel& own, int opset) {
  std::vector<Kernel> kernels;
  const auto offer = [&](const Kernel& kernel) {
    if (existsIn(kernel, opset) && std::ranges::count(kernels, kernel) == 0)
      kernels.push_back(kernel);
  };
  offer(own);
  for (const Mode mode : {own.mode, Mode::Linear, Mode::Nearest}) {
    offer(Kernel::legacy(mode));
    using enum Coordinates;
    for (const Coordinates coordinates : {own.coordinates, Asymmetric, HalfPixel, AlignCorners,
                                          PytorchHalfPixel, HalfPixelSymmetric, TfHalfPixel}) {
      Kernel kernel{.mode = mode, .coordinates = coordinates, .cubicA = own.cubicA};
      if (coordinates == Crop) kernel.extrapolation = own.extrapolation;
      if (mode == Mode::Nearest) {
        for (const Rounding rounding :
             {Rounding::Floor, Rounding::PreferCeil, Rounding::PreferFloor, Rounding::Ceil}) {
          kernel.rounding = rounding;
          offer(kernel);
        }
        continue;
      }
      for (const bool antialias : {false, own.antialias}) {
        for (const bool excludeOutside : {false, own.excludeOutside}) {
          kernel.antialias = antialias;
          kernel.excludeOutside = excludeOutside;
          offer(kernel);
        }
      }
    }
  }
  return kernels;
}

}  // namespace

void forEachSpelling(const Problem& problem, const Resize& wanted,
                     const std::function<bool(const Resize&)>& visit) {
  const std::vector<Resize> lists = listsFor(problem, wanted);
  for (const Kernel& kernel : kernelsFor(wanted.kernel, problem.opset)) {
    for (Resize candidate : lists) {
      candidate.opset = problem.opset;
      candidate.kernel = kernel;
      if (kernel.coordinates != Coordinates::Crop) {
        candidate.roi = nullptr;
        for (Axis& axis : candidate.axes) {
          axis.roiStart = Term::of(0);
          axis.roiEnd = Term::of(1);
        }
      }
      setWrittenSpelling(candidate, problem.writesEmptyRoiTensor);
      // Some backends treat an absent attribute differently from its default. So a conversion that
      // changes nothing else does not add such an attribute.
      if (problem.opset != wanted.opset && std::min(problem.opset, wanted.opset) >= 11 &&
          kernel == wanted.kernel) {
        candidate.spelling.modeWritten = wanted.spelling.modeWritten;
        candidate.spelling.coordinatesWritten = wanted.spelling.coordinatesWritten;
      }
      if (!visit(candidate)) return;
    }
  }
}

static Variants respell(const Problem& problem) {
  Variants found =
      declined("no attributes in opset {} compute the same and suit the targets", problem.opset);
  forEachSpelling(problem, problem.resize, [&](const Resize& candidate) {
    if (!problem.passes(problem.resize, Plan::of(candidate))) return true;
    const Spelling& spelling = candidate.spelling;
    const bool addsRoi =
        spelling.emptyRoiTensor && spelling.emptyName != problem.resize.spelling.emptyName;
    found = only(Plan::of(candidate), "write it as " + candidate.describe() +
                                          (addsRoi ? ", with an empty tensor for roi" : ""));
    return false;
  });
  return found;
}

const RuleInfo rules::kRespell{
    .rule = Rule::Respell,
    .code = "RF601",
    .name = "respell",
    .severity = Severity::Note,
    .summary =
        "Replacement: one Resize with other attributes, scales for sizes, or sizes for scales",
    .explanation = R"(
It costs nothing, and is always tried first.)",
    .example = {.options = "--target ncnn", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[4] scales = {1, 1, 2, 2}> {
  y = Resize<mode = "nearest", nearest_mode = "round_prefer_ceil">(x, "", scales)
})onnx"}};

const FormInfo forms::kRespell{.rule = Rule::Respell, .propose = respell, .keepsResize = true};

}  // namespace resize_fix
