#include "lib/plan/quantize.h"

#include <cmath>

#include "lib/plan/evaluate.h"
#include "lib/resize/sample.h"

namespace resize_fix {
namespace {

// The finest quantization grid that covers the bounds and represents 0 exactly.
Grid gridFor(const Bounds& bounds, ElementType type) {
  const auto [lowest, highest] = rangeOf(type);
  const double width = bounds.high - bounds.low;
  if (!(width > 0) || !std::isfinite(width)) return {type, 1, lowest};
  const double steps = highest - lowest;
  const double below = std::clamp(std::round(-bounds.low / width * steps),
                                  bounds.low < 0 ? 1.0 : 0.0, bounds.high > 0 ? steps - 1 : steps);
  const double scale = std::max(below > 0 ? -bounds.low / below : 0,
                                below < steps ? bounds.high / (steps - below) : 0);
  return {type, roundedTo(ElementType::Float, scale), lowest + below};
}

bool interpolates(const Step& step) {
  const auto* resize = step.as<Resize>();
  return step.is<op::Elementwise, op::MatMul, op::Conv>() ||
         (resize != nullptr && resize->kernel.mode != Mode::Nearest);
}

// The quantization grid of each Step's output. Data that is only moved keeps its grid. Otherwise
// Qualcomm's NPU makes errors of tens of quantization steps at 16 bits.
std::vector<Grid> chooseGrids(const Plan& plan, const Resize& node) {
  const auto& [input, output] = *plan.quantization;
  std::vector<Grid> grids(plan.steps.size(), input);
  const auto last = std::ranges::find_if(plan.steps.rbegin(), plan.steps.rend(), interpolates);
  evaluate(plan, node, sampleOf(node, 0), {}, [&](StepId id, const Evaluation& result) {
    const Step& step = plan.steps[id];
    const Bounds bounds = step.bounds.value_or(result.boundsFor(input.bounds()));
    const auto fits = [&](const Grid& grid) {
      return bounds.beyond(grid.bounds()) < grid.scale / 4;
    };
    const bool isLast = last != plan.steps.rend() && &*last == &step;
    const Grid& read = grids[step.inputs[0]];
    if (step.is<op::Elementwise, op::MatMul>() && !isLast) {
      const bool fills = input.bounds().beyond(bounds) < input.scale / 4;
      grids[id] = fits(input) && fills ? input : gridFor(bounds, input.type);
    } else if (read == output && !interpolates(step)) {
      grids[id] = read;
    } else {
      const bool stays = fits(read) && (!isLast || step.is<Resize>());
      grids[id] = stays ? read : output.value_or(gridFor(bounds, input.type));
    }
  });
  return grids;
}

}  // namespace

Plan withQdq(const Plan& plan, const Resize& node) {
  const std::vector<Grid> grids = chooseGrids(plan, node);
  Plan result = Plan::startOf(node);
  result.action = plan.action;
  result.quantization = plan.quantization;
  std::vector<StepId> ids{0};
  for (StepId id = 1; id < plan.steps.size(); ++id) {
    const Step& step = plan.steps[id];
    Grid grid = grids[id];
    if (step.is<Constant>() && isFloating(step.type)) {
      Constant stored = *step.as<Constant>();
      // A fill lies on the grid of the Concat that follows it.
      const auto [low, high] = std::ranges::minmax(stored.values);
      const auto reads = [&](const Step& other) {
        return std::ranges::count(other.inputs, id) > 0;
      };
      const auto reader = std::ranges::find_if(plan.steps, reads);
      grid = reader->is<op::Concat>() ? grids[static_cast<size_t>(reader - plan.steps.begin())]
                                      : gridFor(Bounds().including({low, high}), grid.type);
      // On a grid that holds 1/2 and 1, the two weights of a linear row still add up to 1.
      const auto [lowest, highest] = rangeOf(grid.type);
      if (reader->is<op::MatMul>() && low >= 0 && high <= 1)
        grid.scale = roundedTo(ElementType::Float, 1 / (highest - lowest - 1));
      for (double& value : stored.values) value = grid.quantize(value);
      stored.type = grid.type;
      result.add(std::move(stored));
    } else {
      result.add(step.operation, inputsAt(step, ids));
      if (step.is<Constant>() || id == plan.result()) {
        ids.push_back(result.result());
        continue;
      }
      result.then(op::Quantize{grid});
    }
    ids.push_back(result.then(op::Dequantize{grid}));
  }
  return result;
}

}  // namespace resize_fix
