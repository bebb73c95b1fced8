#pragma once

#include "lib/graph/graph.h"
#include "lib/resize/reading.h"

// What exporters are known to write in place of what their framework computes.
namespace resize_fix {

// "PyTorch"
std::string_view nameOf(Framework framework);
// "--like pytorch"
std::string optionFor(Framework framework);

// The framework whose exporter wrote the node, if the file shows that.
std::optional<Framework> exporterOf(const Graph& graph, const Node& exported);

// The framework to compare the node with: the one that --like names, or else the one that exported
// the node. Returns nothing for a node that has already been matched to a framework.
std::optional<Framework> frameworkFor(const Graph& graph, const Node& exported,
                                      std::optional<Framework> asked);
// The text at the end of the doc_string of a node that has been matched to the framework. Without
// this mark, the node may look like an exporter's mistake once it has been given equivalent
// attributes for a target or an opset.
std::string markOf(Framework framework);

struct Departure {
  // What the framework computes.
  Reading reading;
  // Each way in which the node differs from the framework. Empty if there is no difference.
  std::vector<std::string> causes{};
  // No exporter is known to write such a node, so the author may have intended it as it is.
  bool isGuess = false;
  // How the node rounds ties can be judged only once it has sizes.
  bool isPartial = false;
  // Information that the framework's result depends on, but that is missing from the file.
  std::string loss{};
  // A bug in the framework itself. No fix reproduces it.
  std::string bug{};
};
Departure departureFrom(Framework framework, const Graph& graph, const Node& exported,
                        const Resize& resize);

}  // namespace resize_fix
