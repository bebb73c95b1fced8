#include "lib/execute/node_pair.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "lib/gate/context.h"
#include "lib/resize/kernel.h"

namespace resize_fix {
namespace {

struct Told {
  Intent intent = Intent::Kept;
  size_t moved = 0;
  std::optional<Resize> meant{};
  bool followsNeighbour = false;
};

// By address.
std::map<std::string, Told> intentsOf(const Report& report) {
  std::map<std::string, Told> intents;
  for (const LoggedEdit& edit : report.edits) {
    if (edit.fix.kind == FixKind::Exact) continue;
    Told& told = intents[edit.address];
    told.intent = std::max(told.intent, edit.fix.intent);
    told.followsNeighbour |= edit.rule == Rule::OddLengths;
    told.moved = std::max(told.moved, edit.fix.movedValues);
    // A later fix that keeps the meaning adds no information: it only read what an earlier fix
    // wrote.
    const bool givesMeaning = edit.fix.intent == Intent::Repaired ||
                              edit.fix.intent == Intent::Approximated ||
                              edit.rule == Rule::OddLengths;
    if (givesMeaning || !edit.before) told.meant = edit.meant;
  }
  return intents;
}

// Moves the start up to the DQ before the node, and to the Q before that.
std::optional<Grid> includeDequantize(Subject& original, const Subject& result, const Value& data,
                                      std::string& start) {
  const Node* source = origin(data).producer;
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

std::optional<NodePair> pairOf(const Resampler& node, Subject& original, Subject& result) {
  // The sample value for a dynamic dimension is less than this.
  constexpr double kLongestSample = 64;
  const std::string resized = addressOf(*node.source->output());
  if (result.find(resized) == nullptr) return std::nullopt;
  Excerpt::Bounds bounds{
      addressOf(origin(*node.inputs[0].value)), resized, resized, {}, node.tables != nullptr};
  double largest = 0;
  for (size_t i = 1; i < node.inputs.size() && !node.is(Resampler::Kind::AffineGrid); ++i) {
    const Value& input = origin(*node.inputs[i].value);
    if (!input.isStored()) bounds.coordinates.push_back(addressOf(input));
    for (const Term& length : node.data | std::views::drop(2))
      largest = std::max(largest, length.isConstant() ? length.factor : kLongestSample);
  }
  const bool hasImage = !node.is(Resampler::Kind::AffineGrid);
  // A size that follows from shapes belongs to the excerpt.
  if (const Value& size = origin(*node.inputs.back().value);
      !hasImage && !original.graph().facts(size).values)
    bounds.coordinates.push_back(addressOf(size));
  const auto inputGrid =
      hasImage ? includeDequantize(original, result, *node.inputs[0].value, bounds.start)
               : std::nullopt;
  const auto outputGrid = includeQuantize(original, result, *node.source, bounds.end);
  return NodePair{node.source->place(),
                  bounds,
                  Excerpt(original, original, bounds),
                  Excerpt(result, original, bounds),
                  Intent::Kept,
                  0,
                  false,
                  inputGrid,
                  outputGrid,
                  original.find(bounds.end)->scope->isMain(),
                  true,
                  std::nullopt,
                  false,
                  true,
                  largest};
}

}  // namespace

std::optional<Resize> NodePair::meaningAt(const Terms& shape, std::optional<Resize> written) const {
  if (!meant || meant->rank() != shape.size()) return written;
  Resize resize = *meant;
  const bool isReadable = written && written->rank() == resize.rank();
  for (size_t index = 0; index < resize.rank(); ++index) {
    Axis& axis = resize.axes[index];
    const auto factor = meant->fixedScale(index);
    axis.isSample = !meant->span(index);
    axis.input = shape[index];
    if (!axis.hasConstantRoi() && isReadable)
      std::tie(axis.roiStart, axis.roiEnd) =
          std::pair(written->axes[index].roiStart, written->axes[index].roiEnd);
    if (axis.scaleOrSize.isConstant()) continue;
    if (factor) {
      axis.scaleOrSize = Term::of(std::round(axis.input.factor * factor->value()));
    } else if (isReadable) {
      axis.scaleOrSize = resize.bySizes == written->bySizes ? written->axes[index].scaleOrSize
                                                            : written->outputLength(index);
    }
  }
  return resize;
}

std::vector<NodePair> pairNodes(Subject& original, Subject& result, const Report& report) {
  auto intents = intentsOf(report);
  std::vector<NodePair> pairs;
  for (const Node* node : original.resizes()) {
    const std::string resized = addressOf(*node->output());
    if (result.find(resized) == nullptr) continue;
    Excerpt::Bounds bounds{addressOf(origin(*node->input(0))), resized, resized};
    const auto inputGrid = includeDequantize(original, result, *node->input(0), bounds.start);
    const auto outputGrid = includeQuantize(original, result, *node, bounds.end);
    const std::string place = node->place();
    const auto [intent, moved, meant, followsNeighbour] = intents[resized];
    pairs.push_back({place, bounds, Excerpt(original, original, bounds),
                     Excerpt(result, original, bounds), intent,
                     intent >= Intent::Repaired ? SIZE_MAX : moved, moved > 0, inputGrid,
                     outputGrid, original.find(bounds.end)->scope->isMain(),
                     node->attribute<std::string>(kModeAttribute).value_or("nearest") != "nearest",
                     meant, followsNeighbour});
  }
  for (const Resampler& node : original.resamplers()) {
    if (auto pair = pairOf(node, original, result)) pairs.push_back(std::move(*pair));
  }
  return pairs;
}

}  // namespace resize_fix
