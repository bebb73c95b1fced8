#pragma once

#include <set>

#include "lib/execute/node_pair.h"

namespace resize_fix {

// The model as some options leave it.
struct Version {
  Version(Subject& original, const Request& options, const Pipeline& pipeline);

  // Whether a fault of this node of the original is left.
  [[nodiscard]] bool isFaulty(const NodeName& node) const { return faulty.contains(node.key()); }

  ModelFile file;
  Report report;
  Subject subject;
  // By address.
  std::map<std::string, NodePair> pairs;
  // The addresses for which the chosen plan exists.
  std::set<std::string> followed;
  std::set<std::string> faulty;
};

// The other ways to write a node on which a device has failed: those that suit most backends, or
// all the rest, of which the last is to leave the node. `visit` gets each with its name, and
// returns whether it exists for any node.
void forEachChoice(const Request& options, bool likely,
                   const std::function<bool(const Choice&, const std::string&)>& visit);

}  // namespace resize_fix
