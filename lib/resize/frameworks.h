#pragma once

#include "lib/graph/graph.h"
#include "lib/resize/reading.h"

// What exporters are known to write in place of what their framework computes.
namespace resize_fix {

// "PyTorch"
std::string_view nameOf(Framework framework);
// "--like pytorch"
std::string optionFor(Framework framework);

// Whose exporter wrote the node, where the file shows it.
std::optional<Framework> exporterOf(const Graph& graph, const Node& exported);

// The framework to hold the node against: that of --like, or else its exporter's. Nothing for a
// node that has been matched before.
std::optional<Framework> frameworkFor(const Graph& graph, const Node& exported,
                                      std::optional<Framework> asked);
// Respelled for a target or an opset, a matched node may look like an exporter's mistake. Its
// doc_string then ends with this.
std::string markOf(Framework framework);

struct Departure {
  // What the framework computes.
  Reading reading;
  // Each way in which the node differs from that. Empty if it does not.
  std::vector<std::string> causes{};
  // No exporter is known to write the node, so it may be meant as it is.
  bool isGuess = false;
  // Its ties can be judged only once it has sizes.
  bool isPartial = false;
  // What the file does not say, though the framework's result depends on it.
  std::string loss{};
  // Where the framework itself is wrong, which no fix copies.
  std::string bug{};
};
Departure departureFrom(Framework framework, const Graph& graph, const Node& exported,
                        const Resize& resize);

}  // namespace resize_fix
