#include "lib/pipeline/inventory.h"

#include <map>

#include "lib/resize/read.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

// A malformed attribute is for the passes to report.
template <typename Type>
Type attributeOr(const Node& node, std::string_view name, Type absent) {
  try {
    return node.attribute<Type>(name).value_or(absent);
  } catch (const Error&) {
    return absent;
  }
}

ResizeNode entryOf(const Node& node) {
  const auto text = [&](const char* name, std::string_view absent) {
    return attributeOr(node, name, std::string(absent));
  };
  ResizeNode entry{{node.op(), node.name(), node.output() != nullptr ? node.output()->name : ""},
                   node.place(),
                   text(kModeAttribute, spell(Kernel().mode)),
                   "asymmetric",
                   nameOf(ElementType::Unknown)};
  if (node.op() == "Upsample" || node.opset < 11) return entry;
  entry.sampling = text(kCoordinatesAttribute, spell(Kernel().coordinates));
  if (entry.mode == spell(Mode::Nearest))
    entry.sampling += ", " + text(kRoundingAttribute, spell(Kernel().rounding));
  for (const char* name : {"antialias", "exclude_outside"}) {
    if (attributeOr<int64_t>(node, name, 0) != 0) entry.sampling += fmt::format(", {}", name);
  }
  return entry;
}

std::optional<Integers> lengthsOf(const Facts& facts) {
  if (!facts.shape) return std::nullopt;
  Integers lengths;
  for (const Term& length : *facts.shape)
    lengths.push_back(length.isConstant() ? length.integer() : -1);
  return lengths;
}

}  // namespace

Inventory::Inventory(Graph& graph) : graph_(graph) {
  // Each call has a copy of its function, with the nodes in the same order.
  std::unordered_map<const Scope*, size_t> counts;
  std::map<std::pair<const void*, size_t>, size_t> firsts;
  for (const Node* node : graph.nodes()) {
    if (!isResize(*node)) continue;
    const Scope* root = node->scope->root;
    const auto [first, isNew] = firsts.try_emplace({root->original, counts[root]++}, list_.size());
    places_[node->serial] = first->second;
    if (!isNew) continue;
    nodes_.push_back(node);
    list_.push_back(entryOf(*node));
  }
}

void Inventory::noteShapes() {
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const Node& node = *nodes_[i];

    if (node.removed || !node.isReachable()) continue;
    if (node.input(0) != nullptr) {
      const Facts& input = graph_.facts(*node.input(0));
      list_[i].type = nameOf(input.type);
      list_[i].inputShape = lengthsOf(input);
    }
    if (node.output() != nullptr) list_[i].outputShape = lengthsOf(graph_.facts(*node.output()));
  }
}

std::vector<ResizeNode> Inventory::finish(const std::vector<Finding>& findings) && {
  using enum ResizeNode::Fate;
  for (ResizeNode& entry : list_) entry.fate = Replaced;
  // A node that is added for another has its serial.
  for (const Node* node : graph_.nodes()) {
    const auto found = isResize(*node) ? places_.find(node->serial) : places_.end();
    if (found != places_.end()) list_[found->second].fate = Kept;
  }
  for (const Finding& finding : findings) {
    if (finding.applied && finding.resize && list_[*finding.resize].fate == Kept)
      list_[*finding.resize].fate = Rewritten;
  }
  return std::move(list_);
}

}  // namespace resize_fix
