#include "lib/analysis/evidence.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "lib/analysis/shape_rules.h"
#include "lib/analysis/what_if.h"
#include "lib/graph/walk.h"

namespace resize_fix {
namespace {

// If a Concat has thousands of inputs, a few of them give as much evidence as all.
constexpr size_t kMostNeighbours = 8;

// Whether a Resize makes the value, with at most a few operators that keep its shape after it.
bool isResized(const Value& value) {
  const auto keeps = [](const Value& each) { return keepsShape(*each.producer); };
  return sourcesOf(value, keeps, kMostNeighbours).back()->madeBy({"Resize", "Upsample"}) != nullptr;
}

}  // namespace

Evidence::Evidence(const Graph& graph, const Node& node, bool withDeclared)
    : graph_(graph), node_(node), withDeclared_(withDeclared) {
  constexpr size_t kMostValues = 24;
  const Facts* data = factsAt(graph.inputFacts(node), 0);
  if (data == nullptr || !data->shape || node.output() == nullptr) return;
  AxisMap& axes = axes_[node.output()] = AxisMap(data->shape->size());
  for (size_t axis = 0; axis < axes.size(); ++axis) axes[axis] = axis;
  neighbours_.resize(axes.size());
  declared_.resize(axes.size());
  names_.resize(axes.size());
  walk({node.output()}, [&](const Value& value) { return follow(value); }, kMostValues);
  for (std::vector<Expectation>& all : neighbours_) {
    const auto showsLength = [&](const Expectation& each) {
      return !each.isResized && !isEcho(each);
    };
    if (std::ranges::any_of(all, &Expectation::isResized) && std::ranges::any_of(all, showsLength))
      std::erase_if(all, std::mem_fn(&Expectation::isResized));
  }
}

Values Evidence::follow(const Value& value) {
  const AxisMap& axes = axes_.at(&value);
  Values next;
  const auto reach = [&](const Value* other, const AxisMap& its) {
    if (other != nullptr && !its.empty() && axes_.emplace(other, its).second) next.push_back(other);
  };
  if (const auto declared = withDeclared_ ? declaredShape(value) : std::nullopt;
      declared && declared->size() == axes.size()) {
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      const int64_t length = (*declared)[axis].length.value_or(0);
      if (axes[axis] && !(*declared)[axis].name.empty())
        names_[*axes[axis]].insert((*declared)[axis].name);
      if (const auto own = axes[axis]; own && length > 0 && !declared_[*own])
        declared_[*own] = {Term::ofLength(length), fmt::format("the declared shape {} of '{}'",
                                                               describe(*declared), value.name)};
    }
  }
  for (const Scope* scope : value.outputOf) {
    if (scope->function == nullptr || scope->owner == nullptr) continue;
    const auto index =
        static_cast<size_t>(std::ranges::find(scope->outputs, &value) - scope->outputs.begin());
    reach(scope->owner->output(index), axes);
  }
  for (const Use& use : value.uses | std::views::take(kMostNeighbours)) {
    const Scope* callee = use.node->callee();
    if (callee != nullptr && use.input < callee->inputs.size()) {
      reach(callee->inputs[use.input], axes);
    } else if (use.node->output() != nullptr) {
      reach(use.node->output(), axesAfter(use, axes));
    }
  }
  return next;
}

Evidence::AxisMap Evidence::axesAfter(const Use& use, AxisMap axes) {
  const Node& node = *use.node;
  std::vector<size_t> operands = broadcastInputs(node);
  if (node.is({"Concat"})) {
    const auto joined = resolveAxis(node.attribute<int64_t>("axis").value_or(1), axes.size());
    if (!joined) return {};
    axes[*joined].reset();
    operands.resize(std::min(node.inputs.size(), kMostNeighbours));
    std::iota(operands.begin(), operands.end(), size_t{0});
    // The tensor that is not resized usually comes first or last.
    operands.back() = node.inputs.size() - 1;
  }
  if (std::ranges::count(operands, use.input) > 0 || node.is({"Concat"})) {
    operands.resize(std::min(operands.size(), kMostNeighbours));
    noteNeighbours(use, operands, axes);
  } else if (use.input != 0) {  // NOLINT(bugprone-branch-clone): it must precede the cases below
    return {};
  } else if (node.is({"Transpose"})) {
    const Integers order = node.attribute<Integers>("perm").value_or(Integers());
    if (order.size() != axes.size()) return {};
    const AxisMap before = axes;
    std::ranges::transform(order, axes.begin(), [&](int64_t axis) {
      return axis >= 0 && axis < std::ssize(before) ? before[static_cast<size_t>(axis)]
                                                    : std::nullopt;
    });
  } else if (node.is({"Conv"}) && axes.size() > 2) {
    // Inference with a very large input, whose size no window can keep by chance, shows which axes
    // this node keeps.
    InputFacts inputs = graph_.inputFacts(node);
    const Facts probe{.type = ElementType::Float, .shape = Terms(axes.size(), Term::of(100'003))};
    inputs[0] = &probe;
    const auto shape = graph_.inference().evaluate(node, inputs)[0].shape;
    if (!shape || shape->size() != axes.size()) return {};
    for (size_t axis = 1; axis < axes.size(); ++axis) {
      if (!(*shape)[axis].is(100'003)) axes[axis].reset();
    }
  } else if (!keepsShape(node)) {
    return {};
  }
  return axes;
}

// An axis is followed further only where no neighbour decides its size.
void Evidence::noteNeighbours(const Use& use, const std::vector<size_t>& operands, AxisMap& axes) {
  const Node& node = *use.node;
  const bool broadcasts = !node.is({"Concat"});
  AxisMap onward = axes;
  for (const size_t operand : operands) {
    const Value* other = node.input(operand);
    if (other == nullptr || other == node.input(use.input)) continue;
    const auto shape = graph_.facts(*other).shape;
    if (!shape || shape->size() > axes.size() || (!broadcasts && shape->size() != axes.size())) {
      if (broadcasts) onward.clear();
      continue;
    }
    const bool inReach = node.scope == node_.scope;
    // A neighbour that is computed from the node's output is useless if it is in another scope,
    // because no edit of the node could refer to it.
    if (!inReach && dependsOn(graph_, {other}, *node_.output())) continue;
    for (size_t theirs = 0, axis = axes.size() - shape->size(); axis < axes.size();
         ++theirs, ++axis) {
      const Term& length = (*shape)[theirs];
      const auto own = axes[axis];
      if (!own || (broadcasts && length.is(1))) continue;
      neighbours_[*own].push_back({length,
                                   fmt::format("'{}' {}, which {} combines it with", other->name,
                                               describe(*shape), node.label()),
                                   inReach ? other : nullptr, theirs, broadcasts,
                                   isResized(*other)});
      if (broadcasts && !onward.empty()) onward[axis].reset();
    }
  }
  axes = onward;
}

std::optional<Expectation> Evidence::declared(size_t axis) const {
  return axis < declared_.size() ? declared_[axis] : std::nullopt;
}

std::optional<Expectation> Evidence::fixedLength(size_t axis) const {
  if (axis >= neighbours_.size()) return std::nullopt;
  std::optional<Expectation> found;
  for (const Expectation& each : neighbours_[axis]) {
    if (!each.length.isConstant() || each.length.factor < 1) continue;
    if (isEcho(each)) continue;
    if (found && !found->length.equals(each.length)) return std::nullopt;
    if (!found) found = each;
  }
  return found ? found : declared_[axis];
}

bool Evidence::keepsLength(size_t axis) const {
  if (axis >= neighbours_.size()) return false;
  const Term length = (*graph_.facts(*node_.input(0)).shape)[axis];
  const auto isSame = [&](const Expectation& each) { return each.length.equals(length); };
  if (std::ranges::any_of(neighbours_[axis], isSame) ||
      (declared_[axis] && isSame(*declared_[axis])))
    return true;
  // A name stands for the size of the model's input that has it.
  for (const Value* input : graph_.main().inputs) {
    const auto declared = input->initializer == nullptr ? shapeIn(*input->inputInfo) : std::nullopt;
    const auto shape = declared ? graph_.facts(*input).shape : std::nullopt;
    for (size_t own = 0; shape && own < shape->size(); ++own) {
      if ((*shape)[own].equals(length) && names_[axis].contains((*declared)[own].name)) return true;
    }
  }
  return false;
}

bool Evidence::isEcho(const Expectation& expectation) const {
  return expectation.neighbour != nullptr &&
         dependsOn(graph_, {expectation.neighbour}, *node_.output());
}

std::optional<Requirement> Requirement::of(const Graph& graph, const Relation& relation) {
  const auto multiples = relation.whereProportional();
  if (!multiples) return std::nullopt;
  for (const Value* input : graph.main().inputs) {
    const auto declared = input->initializer == nullptr ? shapeIn(*input->inputInfo) : std::nullopt;
    const Terms shape = declared ? graph.facts(*input).shape.value_or(Terms()) : Terms();
    const auto root = std::ranges::find(shape, relation.from.root, &Term::symbol);
    if (root == shape.end()) continue;
    const auto axis = static_cast<size_t>(root - shape.begin());
    const std::string& name = (*declared)[axis].name;
    return Requirement{
        fmt::format("axis {} of '{}'{}", axis, input->name, name.empty() ? "" : " (" + name + ")"),
        *multiples};
  }
  return Requirement{"the size before the strides", *multiples};
}

std::string describe(const std::vector<Requirement>& requirements) {
  std::string text;
  for (const auto& [subject, multiples] : requirements)
    text += fmt::format("{}{} is {}", text.empty() ? "" : " and ", subject, multiples.describe());
  return text;
}

}  // namespace resize_fix
