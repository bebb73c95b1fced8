#pragma once

#include <set>

#include "lib/execute/node_pair.h"

namespace resize_fix {

// The model after the pipeline has run on it with one set of options.
struct Version {
  Version(Subject& original, const Request& options, const Pipeline& pipeline);

  // Whether this node of the original still has a fault.
  [[nodiscard]] bool isFaulty(const NodeName& node) const { return faulty.contains(node.key()); }

  ModelFile file;
  Report report;
  Subject subject;
  // By address.
  std::map<std::string, NodePair> pairs;
  // The addresses of the nodes for which the chosen Plan exists.
  std::set<std::string> followed;
  std::set<std::string> faulty;
};

// Lists the other ways to write a node on which a device has failed. With `likely`, these are the
// ways that suit most backends. Otherwise they are all the rest, and the last is to leave the node
// unchanged. `visit` gets each Choice with its name, and returns whether it applies to any node.
void forEachChoice(const Request& options, bool likely,
                   const std::function<bool(const Choice&, const std::string&)>& visit);

}  // namespace resize_fix
