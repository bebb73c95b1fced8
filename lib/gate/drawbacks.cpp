#include "lib/gate/drawbacks.h"

#include <fmt/format.h>

#include "lib/plan/float_ranges.h"

namespace resize_fix {
namespace {

constexpr const char* kSpreadsInfinity =
    "; an infinity or NaN in the data would spread to more outputs";
constexpr const char* kNeedsFloat32 =
    "; its coordinates are float32 numbers, so exclude these nodes if you quantize the model or "
    "convert it to float16";

std::string slowness(const Plan& plan, const Resize& node, const TargetSet& targets) {
  constexpr double kMuchSlower = 2.5;
  constexpr double kNoticeableNanoseconds = 50'000;
  std::vector<TargetSet::Timed> timed = targets.costs();
  if (timed.empty()) timed = {{"ONNX Runtime's CPU provider", &measured::kOnnxRuntime}};
  std::string worst;
  double most = kMuchSlower;
  for (const auto& [name, costs] : timed) {
    const TimeBeside time = timeBeside(plan, node, *costs);
    if (time.ratio < most || time.added < kNoticeableNanoseconds) continue;
    most = time.ratio;
    worst = fmt::format("; that takes about {:.0f} times as long as a Resize on {}", most, name);
  }
  return worst;
}

std::string weight(const Plan& plan) {
  constexpr double kMuchKibibytes = 256;
  const double kibibytes = static_cast<double>(bytesOfWeights(plan)) / 1024;
  return kibibytes < kMuchKibibytes ? ""
                                    : fmt::format("; it adds {:.0f} KiB of weights", kibibytes);
}

// An image is far below these limits, but a signal may reach them.
std::string longestAxis(const Plan& plan, const Resize& node) {
  int64_t most = INT64_MAX;
  for (const Step& step : plan.steps) {
    if (const auto* check = step.as<op::AssertAtMost>()) most = std::min(most, check->most);
  }
  if (most == INT64_MAX || node.rank() > 3) return "";
  return fmt::format("; the run fails on an axis longer than {}", most);
}

// Whether the plan multiplies by 0 some inputs that the Resize would not read.
bool spreadsInfinity(const Plan& plan, const Resize& node) {
  const auto spreads = [&](const Step& step) {
    if (!step.is<op::MatMul, op::Conv>()) return false;
    const auto* weights = plan.steps[step.inputs[1]].as<Constant>();
    return weights == nullptr || std::ranges::count(weights->values, 0.0) > 0;
  };
  return isFloating(node.type) && !node.quantized && std::ranges::any_of(plan.steps, spreads);
}

}  // namespace

size_t bytesOfWeights(const Plan& plan) {
  size_t bytes = 0;
  for (const Step& step : plan.steps) {
    if (const auto* constant = step.as<Constant>())
      bytes += constant->values.size() * bytesOf(constant->type);
  }
  return bytes;
}

FixCost costOf(const Plan& plan, const Resize& node, const TargetSet& targets) {
  if (plan.onlyResize() != nullptr) return {};
  FixCost cost{.addedBytes = bytesOfWeights(plan)};
  if (node.kernel.quirks.isListed) return cost;
  double most = 0;
  for (const TargetSet::Timed& each : targets.costs()) {
    const double ratio = timeBeside(plan, node, *each.costs).ratio;
    if (ratio <= most) continue;
    most = ratio;
    cost.nanosecondsAfter = timeOf(plan, node, *each.costs);
    cost.nanosecondsBefore = cost.nanosecondsAfter / ratio;
  }
  return cost;
}

std::string drawbacksOf(const Plan& plan, const Resize& node, const TargetSet& targets) {
  if (plan.onlyResize() != nullptr) return "";
  // An interpolation chain had no Resize to compare the speed with.
  return (node.kernel.quirks.isListed ? "" : slowness(plan, node, targets)) + weight(plan) +
         longestAxis(plan, node) + (spreadsInfinity(plan, node) ? kSpreadsInfinity : "") +
         (keepsFloatsSmall(plan) ? "" : kNeedsFloat32);
}

std::string drawbacksOf(const Plan& plan, const Resampler& node, const TargetSet& targets) {
  const bool spreads =
      !node.is(Resampler::Kind::AffineGrid) && plan.has<op::MatMul, op::ReduceSum>();
  // A target that computes in low precision has been checked at that precision.
  const bool hasPixelCoordinates = plan.has<op::OtherInput>() && plan.onlyResample() == nullptr &&
                                   !node.is(Resampler::Kind::AffineGrid) &&
                                   targets.lowPrecisions().empty();
  return weight(plan) + (spreads ? kSpreadsInfinity : "") +
         (hasPixelCoordinates ? kNeedsFloat32 : "");
}

}  // namespace resize_fix
