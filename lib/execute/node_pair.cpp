#include "lib/execute/node_pair.h"

#include <algorithm>

#include "lib/gate/context.h"
#include "lib/resize/kernel.h"

namespace resize_fix {
namespace {

struct Told {
  Intent intent = Intent::Kept;
  size_t moved = 0;
  std::optional<Reading> reading{};
};
// By NodeName::keyAt.
using Intents = std::map<std::string, Told>;

Intents intentsOf(const Report& report, const Options& options) {
  Intents intents;
  for (const Finding& finding : report.findings) {
    if (!finding.applied || !finding.node || finding.fix->kind == FixKind::Exact) continue;
    const Fix& fix = *finding.fix;
    Intent intent = fix.movedValues > 0 ? Intent::Moved : Intent::Kept;
    if (fix.kind == FixKind::Unsafe || changesOutput(finding.rule)) intent = Intent::Repaired;
    if (options.qdq == QdqOption::Float &&
        (finding.rule == Rule::DroppedQdq || finding.rule == Rule::FloatResize))
      intent = Intent::Unquantized;
    if (fix.kind == FixKind::Unsafe && finding.rule >= Rule::TargetRefuses &&
        finding.rule <= Rule::TargetMiscomputes)
      intent = Intent::Approximated;

    auto& known = intents[finding.node->keyAt(finding.place)];
    known = {std::max(known.intent, intent), std::max(known.moved, fix.movedValues),
             fix.reading ? fix.reading : known.reading};
  }
  return intents;
}

// Moves the start up to the DQ before the node, and to the Q before that.
std::optional<Grid> includeDequantize(Subject& original, const Subject& result, const Node& resize,
                                      std::string& start) {
  const Node* source = origin(*resize.input(0)).producer;
  if (isBarrier(source)) {
    start = addressOf(origin(*source->input(0)));
    source = origin(*source->input(0)).producer;
  }
  const auto grid = source != nullptr && source->isDequantize()
                        ? Grid::of(original.graph(), *source)
                        : std::nullopt;
  if (!grid) return std::nullopt;
  const Value& integers = origin(*source->input(0));
  const Node* quantize = integers.producer;
  const bool paired = quantize != nullptr && quantize->isQuantize() &&
                      Grid::of(original.graph(), *quantize) == grid &&
                      result.find(addressOf(origin(*quantize->input(0)))) != nullptr;
  start = addressOf(paired ? origin(*quantize->input(0)) : integers);
  return grid;
}

// Moves the end down to the first Q after the node, if both models have it.
std::optional<Grid> includeQuantize(Subject& original, const Subject& result, const Node& resize,
                                    std::string& end) {
  for (const auto& [node, input] : readersOf(*resize.output()).uses) {
    const auto grid =
        input == 0 && node->isQuantize() ? Grid::of(original.graph(), *node) : std::nullopt;
    if (!grid || result.find(addressOf(*node->output())) == nullptr) continue;
    end = addressOf(*node->output());
    return grid;
  }
  return std::nullopt;
}

}  // namespace

Tolerance NodePair::tolerance(const Constant& expected, const VerifyOptions& options,
                              const Plugin* on) const {
  if (isInteger(expected.type)) {
    // A value half way between two steps may round either way, and again wherever it is
    // requantized.
    const bool requantized = on != nullptr || after.roundings() > before.roundings();
    const bool selects = !interpolates && (on == nullptr || inputGrid == outputGrid);
    return Tolerance::ofSteps(options, selects ? 0 : requantized ? 2 : 1);
  }
  const bool narrow = on != nullptr && on->computesInFloat16;
  if (!interpolates && !narrow && !inputGrid) return Tolerance::ofFloats(options, 0);
  if (expected.type == ElementType::BFloat16) return Tolerance::ofFloats(options, 3e-2);
  if (narrow || expected.type == ElementType::Float16) return Tolerance::ofFloats(options, 4e-3);
  // A coordinate in float32 is off by this much of its axis's length.
  constexpr double kCoordinateRounding = 0x1p-22;
  const int64_t longest = expected.shape.empty() ? 1 : std::ranges::max(expected.shape);
  return Tolerance::ofFloats(options, 1e-4 + kCoordinateRounding * static_cast<double>(longest));
}

std::vector<NodePair> pairNodes(Subject& original, Subject& result, const Report& report,
                                const Options& options) {
  Intents intents = intentsOf(report, options);
  std::vector<NodePair> pairs;
  for (const Node* node : original.resizes()) {
    const std::string resized = addressOf(*node->output());
    if (result.find(resized) == nullptr) continue;
    Excerpt::Bounds bounds{addressOf(origin(*node->input(0))), resized, resized};
    const auto inputGrid = includeDequantize(original, result, *node, bounds.start);
    const auto outputGrid = includeQuantize(original, result, *node, bounds.end);
    const std::string place = node->place();
    const auto [intent, moved, reading] = intents[nameOf(*node).keyAt(place)];
    pairs.push_back(
        {place, bounds, Excerpt(original, original, bounds), Excerpt(result, original, bounds),
         intent, intent >= Intent::Repaired ? SIZE_MAX : moved, moved > 0, inputGrid, outputGrid,
         original.find(bounds.end)->scope->isMain(),
         node->attribute<std::string>(kModeAttribute).value_or("nearest") != "nearest", reading});
  }
  return pairs;
}

}  // namespace resize_fix
