#include "lib/gate/pins.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "lib/analysis/chain.h"
#include "lib/analysis/what_if.h"
#include "lib/gate/search.h"
#include "lib/resize/read.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

// Each trial plans each node again.
constexpr size_t kMostNodes = 12;
constexpr size_t kMostInputs = 6;
// A larger input is data, which no user wants to turn into a constant.
constexpr int64_t kMostPinnedValues = 16;

// What one input is taken to be. A shape's unknown dimensions stay dynamic.
struct Pin {
  const Value* input;
  Terms shape;
  std::optional<Numbers> values{};
};
using Pins = std::vector<Pin>;

// An example dimension: large enough for any feature pyramid, and a multiple of every stride.
double exampleLength(size_t axis, const Terms& shape) {
  const size_t rank = shape.size();
  const bool hasChannelsLast = shape.back().isConstant() && shape.back().factor <= 4;
  if (axis == 0) return 1;
  if (axis == 1 && rank >= 4 && !hasChannelsLast) return 3;
  return rank > 4 ? 64 : 256;
}

Pins shapePins(const Graph& graph) {
  Pins pins;
  std::map<std::string, double> named;
  for (const Value* input : graph.main().inputs) {
    const auto shape = input->initializer == nullptr ? graph.facts(*input).shape : std::nullopt;
    if (!shape || integersOf(*shape)) continue;
    const DeclaredShape declared =
        shapeIn(*input->inputInfo).value_or(DeclaredShape(shape->size()));
    Terms& lengths = pins.emplace_back(Pin{input, *shape}).shape;
    for (size_t axis = 0; axis < lengths.size(); ++axis) {
      if (lengths[axis].isConstant()) continue;
      double length = exampleLength(axis, *shape);
      if (!declared[axis].name.empty())
        length = named.try_emplace(declared[axis].name, length).first->second;
      lengths[axis] = Term::of(length);
    }
  }
  return pins;
}

Assumptions assumptionsOf(const Graph& graph, const Pins& pins) {
  Assumptions assumptions;
  for (const auto& [input, shape, values] : pins) {
    Facts& facts = assumptions.emplace_back(input, graph.facts(*input)).second;
    for (size_t axis = 0; facts.shape && !values && axis < shape.size(); ++axis) {
      if (shape[axis].isConstant()) (*facts.shape)[axis] = shape[axis];
    }
    if (values) facts = Facts::of({facts.type, integersOf(shape).value_or(Integers()), *values});
  }
  return assumptions;
}

// If the input is the node's own scales or sizes, the example values double the image. For any
// other input, they are a ratio or a size.
Numbers exampleValues(const Site& site, const Resize& resize, const Value& input) {
  const Facts& facts = site.graph.facts(input);
  const auto isList = [&](const Value* list) {
    return list != nullptr && &origin(*list) == &input;
  };
  const std::vector<size_t> listed = resize.listedAxes();
  Numbers values;
  if (isList(resize.roi)) {
    values.resize(listed.size(), 0);
    values.resize(2 * listed.size(), 1);
  } else if (isList(resize.parameter)) {
    const auto lengthOf = [&](size_t axis) { return resize.axes[axis].input.factor; };
    const bool hasChannelsLast = resize.rank() == 4 && lengthOf(3) <= 4 && lengthOf(1) > 4;
    for (const size_t axis : listed) {
      const bool stays = resize.rank() > 2 && (axis == 0 || axis == (hasChannelsLast ? 3 : 1));
      values.push_back((stays ? 1 : 2) * (resize.bySizes ? lengthOf(axis) : 1));
    }
  } else {
    const double ratio = resize.isUpsample ? 2 : 0.5;
    values.resize(static_cast<size_t>(facts.elementCount().value_or(1)), isFloating(facts.type)
                                                                             ? ratio
                                                                         : resize.bySizes ? 128
                                                                                          : 2);
  }
  return values;
}

void addValuePins(const Context& context, const std::vector<const Node*>& nodes, Pins& pins) {
  const Graph& graph = context.graph;
  Pins found;
  {
    const WhatIf shapes(assumptionsOf(graph, pins));
    for (const Node* node : nodes) {
      const Site site{context, graph, *node};
      const auto resize = site.read();
      for (const Value* input :
           resize ? inputsBehind({resize->parameter, resize->roi}) : Values()) {
        if (std::ranges::count(found, input, &Pin::input) > 0 || found.size() == kMostInputs ||
            graph.facts(*input).elementCount().value_or(1) > kMostPinnedValues)
          continue;
        const Numbers values = exampleValues(site, *resize, *input);
        Terms shape = graph.facts(*input).shape.value_or(Terms(1));
        if (shape.size() == 1) shape[0] = Term::ofLength(std::ssize(values));
        found.push_back({input, shape, values});
      }
    }
  }
  std::erase_if(
      pins, [&](const Pin& pin) { return std::ranges::count(found, pin.input, &Pin::input) > 0; });
  pins = pins + found;
}

std::string commandWith(const Options& options, const Pins& pins) {
  if (pins.empty()) return "";
  std::vector<std::string> words;
  if (!options.command.empty()) words.push_back(options.command);
  const auto add = [&](std::string_view option, const std::string& name, const auto& list) {
    words.push_back(fmt::format("{}{}{}", option, name.starts_with('-') ? "=" : " ",
                                shellWord(fmt::format("{}:{}", name, fmt::join(list, ",")))));
  };
  const auto isPinnedAnew = [&](const std::string& name) {
    return std::ranges::any_of(pins, [&](const Pin& pin) { return pin.input->name == name; });
  };
  for (const auto& [name, lengths] : options.inputShapes) {
    if (!isPinnedAnew(name)) add("--input-shape", name, lengths);
  }
  for (const auto& [name, values] : options.inputValues) add("--input-value", name, values);
  for (const auto& [input, shape, values] : pins) {
    std::vector<std::string> lengths;
    for (const Term& length : shape)
      lengths.push_back(length.isConstant() ? std::to_string(length.integer()) : "n");
    if (values) {
      add("--input-value", input->name, *values);
    } else {
      add("--input-shape", input->name, lengths);
    }
  }
  return fmt::format("run this, {}{}", kBeforeCommand, fmt::join(words, " "));
}

// The node, and the next few Resize nodes.
std::vector<const Node*> nodesFrom(const Site& first) {
  std::vector<const Node*> nodes{&first.node};
  for (const Node* node : first.graph.nodes()) {
    if (nodes.size() == kMostNodes) break;
    if (node->serial > first.node.serial && isResize(*node) && node->isReachable())
      nodes.push_back(node);
  }
  return nodes;
}

// Such a target refuses a model with any dynamic input, whether or not a Resize reads that input.
bool needsAllShapes(const Context& context) {
  return context.options.targets.needsStaticShapes();
}

// Every pin that may matter to these nodes.
Pins allPins(const Context& context, const std::vector<const Node*>& nodes) {
  Pins pins = shapePins(context.graph);
  addValuePins(context, nodes, pins);
  if (needsAllShapes(context) || pins.size() <= kMostInputs) return pins;
  Values outputs;
  for (const Site& site : context.sites()) {
    if (site.node.output() != nullptr) outputs.push_back(site.node.output());
  }
  std::erase_if(pins,
                [&](const Pin& pin) { return !dependsOn(context.graph, outputs, *pin.input); });
  return pins;
}

bool isFullyKnown(const Site& site) {
  if (const auto resize = site.read()) return resize->isStatic() && !resize->hasRuntimeParameters();
  return site.facts(0) != nullptr && site.facts(0)->staticShape();
}

// The nodes that become static when every input is pinned. Each trial infers the shapes of the
// whole model, so the number of trials is limited.
struct StaticNodes {
  size_t trials = 0;
  size_t editCount = 0;
  std::string command;
  // The outputs of the nodes, which a rewritten node keeps.
  std::unordered_set<const Value*> outputs;
};

// Found once for a model, so that all its findings give one command.
struct Suggestion {
  bool isKnown = false;
  std::string command;
  std::vector<const Node*> unsolved;
};

// Whether the node has a constant batch size while its data has a dynamic one, as when the sizes
// come from a pinned input and the data does not.
bool bakesBatch(const Site& site) {
  const auto resize = site.read();
  return resize && resize->bySizes && resize->rank() > 2 && resize->axes[0].input.varies &&
         resize->axes[0].scaleOrSize.isConstant();
}

Suggestion suggest(const Site& first) {
  const Context& context = first.context;
  const Graph& graph = context.graph;
  const std::vector<const Node*> nodes = nodesFrom(first);
  const auto unsolvedWith = [&](const Pins& pins) {
    const WhatIf pinned(assumptionsOf(graph, pins));
    std::vector<const Node*> unsolved = nodes;
    std::erase_if(unsolved, [&](const Node* node) {
      const Site site{context, graph, *node};
      return isSolvable(site) && !bakesBatch(site);
    });
    return unsolved;
  };
  Pins pins = allPins(context, nodes);
  if (pins.empty()) return {true, "", nodes};
  const std::vector<const Node*> unsolved = unsolvedWith(pins);
  if (context.options.onlySurveys) return {true, std::string(kPinningHelps), unsolved};
  const auto keepIfAsGood = [&](Pins fewer) {
    const bool isAsGood = unsolvedWith(fewer).size() <= unsolved.size();
    if (isAsGood) pins = std::move(fewer);
    return isAsGood;
  };
  // A list of sizes holds a batch dimension, which the input must then have.
  const bool fixesBatch = std::ranges::any_of(pins, [&](const Pin& pin) {
    return pin.values && pin.values->size() > 2 && isInteger(graph.facts(*pin.input).type);
  });
  for (size_t index = 0, tried = 0; index < pins.size() && tried < 2 * kMostInputs;) {
    if (needsAllShapes(context) && !graph.facts(*pins[index].input).staticShape()) {
      ++index;
      continue;
    }
    ++tried;
    Pins fewer = pins;
    fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(index));
    if (keepIfAsGood(fewer)) continue;
    fewer = pins;
    if (Pin& pin = fewer[index++];
        !fixesBatch && !pin.values && !graph.facts(*pin.input).shape->at(0).isConstant()) {
      pin.shape[0] = {};
      keepIfAsGood(fewer);
    }
  }
  return {true, commandWith(context.options, pins), unsolved};
}

}  // namespace

bool isSolvable(const Site& site) {
  const auto resize = site.readRunnable();
  return resize && (!site.targets().judge(*resize) || Search(site, *resize).find());
}

std::string pinAllShapes(const Graph& graph, const Options& options) {
  return commandWith(options, shapePins(graph));
}

std::string pinToMakeStatic(const Site& site) {
  constexpr size_t kMostTrials = 8;
  if (isFullyKnown(site)) return "";
  auto& known = site.context.stateOf<StaticNodes>();
  const bool isStale = known.trials == 0 || known.editCount != site.graph.editCount();
  if (!known.outputs.contains(site.node.output()) && isStale && known.trials < kMostTrials) {
    const Pins pins = allPins(site.context, nodesFrom(site));
    known = {known.trials + 1, site.graph.editCount(), commandWith(site.options(), pins), {}};
    const WhatIf pinned(assumptionsOf(site.graph, pins));
    for (const Site& each : site.context.sites()) {
      if (isFullyKnown(each)) known.outputs.insert(each.node.output());
    }
  }
  if (!known.outputs.contains(site.node.output())) return "";
  return site.options().onlySurveys ? std::string(kPinningHelps) : known.command;
}

std::string pinToSolve(const Site& site) {
  auto& suggestion = site.context.stateOf<Suggestion>();
  if (!suggestion.isKnown) suggestion = suggest(site);
  return std::ranges::count(suggestion.unsolved, &site.node) > 0 ? "" : suggestion.command;
}

}  // namespace resize_fix
