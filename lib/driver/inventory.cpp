#include "lib/driver/inventory.h"

#include "lib/resize/read.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

// A malformed attribute is ignored here, because the passes report it.
template <typename Type>
Type attributeOr(const Node& node, std::string_view name, Type absent) {
  try {
    return node.attribute<Type>(name).value_or(absent);
  } catch (const Error&) {
    return absent;
  }
}

// Describes the values that change what the node computes, apart from the attributes that every
// node has.
std::string numbersOf(const Resize& resize) {
  std::string text;
  if (resize.kernel.mode == Mode::Cubic) text += fmt::format(", a = {}", resize.kernel.cubicA);
  if (resize.policy != Policy::Stretch) text += fmt::format(", {}", spell(resize.policy));
  if (resize.kernel.coordinates == Coordinates::Crop) {
    Terms roi;
    for (const auto bound : {&Axis::roiStart, &Axis::roiEnd}) {
      for (const Axis& axis : resize.axes) roi.push_back(axis.*bound);
    }
    text += fmt::format(", roi {}, fill {}", describe(roi), resize.kernel.extrapolation);
  }
  return resize.bySizes ? text : text + ", scales " + describe(resize.scalesOrSizes());
}

std::string numbersOf(const Graph& graph, const Node& node) {
  try {
    const auto resize = node.isReachable() ? readResize(graph, node) : std::nullopt;
    return resize ? numbersOf(*resize) : "";
  } catch (const Error&) {
    return "";
  }
}

ResizeNode entryOf(const Graph& graph, const Node& node) {
  const auto text = [&](const char* name, std::string_view absent) {
    return attributeOr(node, name, std::string(absent));
  };
  ResizeNode entry{nameOf(node), node.place(), text(kModeAttribute, spell(Kernel().mode)),
                   "asymmetric", nameOf(ElementType::Unknown)};
  if (node.op() == "Resize" && node.opset >= 11) {
    entry.sampling = text(kCoordinatesAttribute, spell(Kernel().coordinates));
    if (entry.mode == spell(Mode::Nearest))
      entry.sampling += ", " + text(kRoundingAttribute, spell(Kernel().rounding));
  }
  for (const char* name : {"antialias", "exclude_outside"}) {
    if (attributeOr<int64_t>(node, name, 0) != 0) entry.sampling += fmt::format(", {}", name);
  }
  entry.sampling += numbersOf(graph, node);
  return entry;
}

ResizeNode entryOf(const Resampler& node) {
  const auto lengthsOf = [&](const Terms& shape) {
    Integers lengths;
    for (const Term& length : shape) lengths.push_back(length.isConstant() ? length.integer() : -1);
    return node.rank() > 0 ? std::optional(lengths) : std::nullopt;
  };
  return {nameOf(*node.source),    node.source->place(),   node.describeMode(),
          node.describeSampling(), nameOf(node.type()),    lengthsOf(node.data),
          lengthsOf(node.output),  ResizeNode::Fate::Kept, std::string(node.name())};
}

// The dimensions that all these tensors have.
std::optional<Integers> commonLengths(const Graph& graph, const Values& values) {
  std::optional<Integers> lengths;
  for (const Value* value : values) {
    const auto shape = value != nullptr ? graph.facts(*value).shape : std::nullopt;
    if (!shape || (lengths && lengths->size() != shape->size())) return std::nullopt;
    Integers own;
    for (const Term& length : *shape) {
      const bool agrees =
          length.isConstant() && (!lengths || (*lengths)[own.size()] == length.integer());
      own.push_back(agrees ? length.integer() : -1);
    }
    lengths = std::move(own);
  }
  return lengths;
}

}  // namespace

void Inventory::add(const Node& node, ResizeNode entry, size_t ordinal) {
  const auto [first, isNew] =
      firsts_.try_emplace({node.scope->root->original, ordinal}, list_.size());
  places_[node.serial] = first->second;
  if (isNew) {
    copies_.emplace_back();
    list_.push_back(std::move(entry));
  } else if (ResizeNode& listed = list_[first->second]; entry.signature() < listed.signature()) {
    // Keep the smallest signature, so that the order of the calls does not matter.
    listed = std::move(entry);
  }
  copies_[first->second].push_back(&node);
}

Inventory::Inventory(const Context& context) : graph_(context.graph) {
  // Each call has a copy of its function, with the nodes in the same order.
  std::unordered_map<const Scope*, size_t> counts;
  for (const Node* node : graph_.nodes()) {
    if (isResize(*node)) add(*node, entryOf(graph_, *node), counts[node->scope->root]++);
  }
  for (const Resampler& each : context.resamplers())
    add(*each.source, entryOf(each), counts[each.source->scope->root]++);
  // Record the shapes now, because a repair may replace the nodes.
  noteShapes();
}

void Inventory::noteShapes() {
  for (size_t i = 0; i < list_.size() && list_[i].kind.empty(); ++i) {
    Values inputs;
    Values outputs;
    for (const Node* node : copies_[i]) {
      if (node->removed || !node->isReachable() || node->input(0) == nullptr) continue;
      inputs.push_back(node->input(0));
      outputs.push_back(node->output());
    }
    if (inputs.size() < copies_[i].size()) continue;
    list_[i].type = nameOf(graph_.facts(*inputs.front()).type);
    list_[i].inputShape = commonLengths(graph_, inputs);
    list_[i].outputShape = commonLengths(graph_, outputs);
  }
}

std::vector<ResizeNode> Inventory::finish(const std::vector<Finding>& findings) && {
  using enum ResizeNode::Fate;
  for (ResizeNode& entry : list_) entry.fate = Replaced;
  // A node that is added in place of another has the same serial number.
  for (const Node* node : graph_.nodes()) {
    const auto found = isResize(*node) ? places_.find(node->serial) : places_.end();
    if (found != places_.end() && list_[found->second].kind.empty())
      list_[found->second].fate = Kept;
  }
  for (size_t i = 0; i < list_.size(); ++i) {
    // A conversion to another opset may rewrite a node without a separate finding for it.
    const auto replaces = [&](const Finding& finding) {
      return finding.applied && finding.resize == i;
    };
    const bool isGone = std::ranges::all_of(copies_[i], &Node::removed);
    if (!list_[i].kind.empty() && !(isGone && std::ranges::any_of(findings, replaces)))
      list_[i].fate = Kept;
  }
  for (const Finding& finding : findings) {
    if (finding.applied && finding.resize && list_[*finding.resize].fate == Kept)
      list_[*finding.resize].fate = Rewritten;
  }
  return std::move(list_);
}

}  // namespace resize_fix
