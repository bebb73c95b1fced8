#include <algorithm>

#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

namespace {

bool keepsOuterAxes(const Resize& resize) {
  return !changesBatchOrChannels(resize);
}
bool isChannelsLast(const Resize& resize) {
  return resize.rank() == 4 && !changes(resize, 0) && !changes(resize, 3);
}

bool refusesLinear(const Resize& resize) {
  if (!linear(resize) || resize.rank() == 0) return false;
  const bool outer = (resize.rank() == 4 || resize.rank() == 5) && keepsOuterAxes(resize);
  return resize.rank() != 2 && resize.rank() != 3 && !outer && !isChannelsLast(resize);
}

bool isPlanar(const Resize& resize) {
  return resize.rank() == 0 || resize.rank() == 2 || (resize.rank() == 4 && keepsOuterAxes(resize));
}

const Limits kEveryOrtCpuRelease = {
    {Failure::Refused, kElementType, hasTypeThatCpuLacks},
    {Failure::Refused, "linear on these axes", refusesLinear},
    {Failure::Refused, "cubic on integers",
     [](const Resize& resize) {
       return cubic(resize) && isInteger(resize.type) && !antialiased(resize) && isPlanar(resize);
     }},
    {Failure::Miscomputed, "cubic on integers",
     [](const Resize& resize) { return cubic(resize) && isInteger(resize.type); }},
    kTruncatesIntegers,
    {Failure::Miscomputed, "antialias on int8",
     [](const Resize& resize) {
       return linear(resize) && antialiased(resize) && resize.type == ElementType::Int8;
     }},
    {Failure::Refused, "antialias with nearest",
     [](const Resize& resize) { return nearest(resize) && antialiased(resize); }},
    {Failure::Refused, "exclude_outside without cubic or antialias",
     [](const Resize& resize) {
       return excludesOutside(resize) && !cubic(resize) && !(linear(resize) && antialiased(resize));
     }},
    {Failure::Refused, "a roi that is not float32",
     [](const Resize& resize) { return resize.spelling.roiType != ElementType::Float; }},
    wrongCrop("the fill of an antialiased crop in NHWC", misplacesFill),
};

const Limits kCubicPlanarOnly = {
    {Failure::Refused, "cubic on these axes",
     [](const Resize& resize) { return cubic(resize) && !isPlanar(resize); }},
    {Failure::Refused,
     "cubic between two Transposes or quantized Convs, which its optimizer turns into NHWC",
     [](const Resize& resize) { return cubic(resize) && resize.betweenTransposes; }}};

const Limits kCubicAlsoChannelsLast = {
    {Failure::Refused, "cubic on these axes",
     [](const Resize& resize) {
       const bool channelsLast =
           isChannelsLast(resize) &&
           (antialiased(resize) || (!shrinks(resize, 1) && !shrinks(resize, 2)));
       return cubic(resize) && !isPlanar(resize) && !channelsLast;
     }},
    kShrinkingCubicBetweenTransposes,
    kCopiedCubicBetweenTransposes};

const Misreadings kShortcuts = {
    {"copies the input when the output has its shape",
     [](Resize& resize) {
       if (integersOf(resize.inputShape()) == integersOf(resize.outputShape()))
         useOutputOverInput(resize);
     },
     true},
    {"copies, with antialias or for cubic in NHWC, an axis whose output has its input's size",
     [](Resize& resize) {
       const bool filters =
           antialiased(resize) || (cubic(resize) && isChannelsLast(resize) && !isPlanar(resize));
       if (!filters || nearest(resize)) return;
       if (hasPolicy(resize)) resize = resize.withScales().value_or(resize);
       kCopiesSameLength.apply(resize);
     },
     true},
    {"ignores the roi of an axis whose scale is 1",
     [](Resize& resize) {
       for (size_t axis = 0; axis < resize.rank(); ++axis) {
         if (changes(resize, axis)) continue;
         resize.axes[axis].roiStart = Term::of(0);
         resize.axes[axis].roiEnd = Term::of(1);
       }
     }},
};

}  // namespace

void traits::takeOnnxRuntimeShortcuts(Resize& resize) {
  for (const Misreading& shortcut : kShortcuts) shortcut.apply(resize);
}

bool traits::hasTypeThatCpuLacks(const Resize& resize) {
  using enum ElementType;
  return !typeIn(resize, {Float, Float16, Int32, Int8, UInt8});
}

bool traits::misplacesFill(const Resize& resize) {
  return antialiased(resize) && crops(resize) && resize.rank() == 4 && changes(resize, 1) &&
         extrapolates(resize);
}

bool traits::interpolatesUnusualAxes(const Resize& resize) {
  return refusesLinear(resize) || kCubicAlsoChannelsLast[0].applies(resize);
}

Release traits::onnxRuntimeCpu(std::string_view version, Basis basis) {
  // Every minor version that we know has two digits, so text compares as numbers do.
  Release release{
      version,
      basis,
      kEveryOrtCpuRelease + (version < "1.22" ? kCubicPlanarOnly : kCubicAlsoChannelsLast),
      kShortcuts,
      {Arithmetic::Float32Tolerant}};
  release.resamplerLimits = onnxRuntimeResamplerLimits();
  if (version < "1.30") {
    release.limits.push_back(kNoNegativeAxes);
    release.arithmetics = {Arithmetic::Float32};
    release.modelLimits = {ModelLimit::QdqAroundResize};
  } else {
    release.limits.push_back(
        {Failure::Miscomputed, "negative axes with a keep_aspect_ratio_policy",
         [](const Resize& resize) { return hasPolicy(resize) && hasNegativeAxes(resize); }});
  }
  if (version.starts_with("1.30"))
    release.limits.push_back(
        {Failure::Refused, "antialias with a crop that leaves the input",
         [](const Resize& resize) { return antialiased(resize) && extrapolates(resize); }});
  return release;
}

// What `tools/dev bench steps` prints. tests/benchmarks names the machine.
const Costs measured::kOnnxRuntime{.step = 523,
                                   .gather = {0.0952, 8.16, 0},
                                   .slice = {0.493, 0, 0},
                                   .concat = {0.199, 0, 0},
                                   .pad = {0.126, 13.4, 0},
                                   .swapLastTwo = {0.28, 0, 0},
                                   .moveAxis = {0.334, 0, 0},
                                   .transpose = {4.46, 10.6, 0},
                                   .depthToSpace = {1.84, 0, 0},
                                   .elementwise = {0.199, 11.9, 0},
                                   .matMul = {0.109, 0, 0.0207},
                                   .matMulFromLeft = {0.39, 0, 0.0225},
                                   .conv = {0, 9.39, 0.0489},
                                   .convTranspose = {0.0611, 0, 0.596},
                                   .doubling = {0.149, 0, 0},
                                   .nearest = {0.681, 0, 0},
                                   .linear = {1.69, 0, 0},
                                   .cubic = {109, 0, 0},
                                   .antialias = {0.894, 3.63, 0},
                                   .changeLayout = {0.265, 0, 0},
                                   .nearestBeforeConv = {0.0624, 3.61, 0},
                                   .linearBeforeConv = {0.441, 5.75, 0},
                                   .cubicBeforeConv = {88.6, 0, 0}};

Target backends::ortCpu() {
  Target target{.name = "ort-cpu",
                .title = "ONNX Runtime (CPU)",
                .summary = "ONNX Runtime's CPU provider",
                .aliases = {"ort", "onnxruntime", "cpu"},
                .versionOf = "ONNX Runtime",
                .source = "onnxruntime/core/providers/cpu/tensor/upsamplebase.h, upsample.cc"};
  target.advice = {
      {"its scales are known only at run time, and ONNX Runtime copies the input if they are so "
       "close to 1 that no dimension changes",
       "if yours can be, add '--target no-resize', or {}",
       [](const Resize& resize) { return !resize.bySizes && isDecidedAtRunTime(resize); }}};
  target.errors = {
      .signatures = {"ONNXRuntimeError", "onnxruntime", "mode only supports",
                     "Could not find an implementation for"},
      .beforeOperator = {"implementation for", "while running"},
      .known = {{.phrase = "HasExternalDataInMemory",
                 .advice = "ONNX Runtime 1.26 fails so on an If with a constant condition and a "
                           "large constant in a branch.\n"
                           "If that is one of this tool's tables, inline the original model's "
                           "functions first.",
                 .standsAlone = true}},
      .hostNote = "If you run it on another provider, or in QONNX, name that in place of ort-cpu."};
  for (const char* version : {"1.18.1", "1.26.0", "1.30.0", "1.31.1"})
    target.releases.emplace_back(onnxRuntimeCpu(version, Basis::Run)).costs =
        &measured::kOnnxRuntime;
  return target;
}

}  // namespace resize_fix
