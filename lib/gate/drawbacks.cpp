#include "lib/gate/drawbacks.h"

#include <fmt/format.h>

namespace resize_fix {
namespace {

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
    worst = fmt::format("; that is slower than a Resize, by an estimate {:.0f} times on {}", most,
                        name);
  }
  return worst;
}

std::string weight(const Plan& plan) {
  constexpr double kMuchKibibytes = 256;
  double bytes = 0;
  for (const Step& step : plan.steps) {
    if (const auto* constant = step.as<Constant>())
      bytes += static_cast<double>(constant->values.size() * bytesOf(constant->type));
  }
  const double kibibytes = bytes / 1024;
  return kibibytes < kMuchKibibytes ? ""
                                    : fmt::format("; it adds {:.0f} KiB of weights", kibibytes);
}

// It multiplies inputs by 0 that the Resize would not read.
bool spreadsInfinity(const Plan& plan, const Resize& node) {
  const auto spreads = [&](const Step& step) {
    if (!step.is<op::MatMul, op::Conv>()) return false;
    const auto* weights = plan.steps[step.inputs[1]].as<Constant>();
    return weights == nullptr || std::ranges::count(weights->values, 0.0) > 0;
  };
  return isFloating(node.type) && !node.quantized && std::ranges::any_of(plan.steps, spreads);
}

}  // namespace

std::string drawbacksOf(const Plan& plan, const Resize& node, const TargetSet& targets) {
  if (plan.onlyResize() != nullptr) return "";
  return slowness(plan, node, targets) + weight(plan) +
         (spreadsInfinity(plan, node)
              ? "; an infinity or NaN in the data would spread to more outputs"
              : "");
}

}  // namespace resize_fix
