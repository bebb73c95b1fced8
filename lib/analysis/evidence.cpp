#include "lib/analysis/evidence.h"

#include <algorithm>
#include <numeric>

#include "lib/analysis/shape_rules.h"
#include "lib/resize/read.h"

namespace resize_fix {
namespace {

// Of a Concat with thousands of inputs, a few say as much as all.
constexpr size_t kMostNeighbours = 8;

}  // namespace

Evidence::Evidence(const Site& site, bool withDeclared) : site_(site), withDeclared_(withDeclared) {
  const Facts* data = site.facts(0);
  if (data == nullptr || !data->shape || site.node.output() == nullptr) return;
  AxisMap axes(data->shape->size());
  for (size_t axis = 0; axis < axes.size(); ++axis) axes[axis] = axis;
  neighbours_.resize(axes.size());
  declared_.resize(axes.size());
  names_.resize(axes.size());
  follow(*site.node.output(), axes);
}

void Evidence::follow(const Value& value, const AxisMap& axes) {
  if (const auto declared = withDeclared_ ? declaredShape(value) : std::nullopt;
      declared && declared->size() == axes.size()) {
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      const int64_t length = (*declared)[axis].length.value_or(0);
      if (axes[axis] && !(*declared)[axis].name.empty())
        names_[*axes[axis]].insert((*declared)[axis].name);
      if (const auto own = axes[axis]; own && length > 0 && !declared_[*own])
        declared_[*own] = {Term::ofLength(length), fmt::format("the recorded shape {} of '{}'",
                                                               describe(*declared), value.name)};
    }
  }
  for (const Scope* scope : value.outputOf) {
    if (scope->function == nullptr || scope->owner == nullptr) continue;
    const auto index =
        static_cast<size_t>(std::ranges::find(scope->outputs, &value) - scope->outputs.begin());
    if (const Value* result = scope->owner->output(index); result != nullptr && stepsLeft_-- > 0)
      follow(*result, axes);
  }
  for (const Use& use : value.uses) {
    if (stepsLeft_-- <= 0) return;
    const Scope* callee = use.node->callee();
    if (callee != nullptr && use.input < callee->inputs.size()) {
      follow(*callee->inputs[use.input], axes);
    } else if (use.node->output() != nullptr) {
      visit(use, axes);
    }
  }
}

void Evidence::visit(const Use& use, AxisMap axes) {
  const Node& node = *use.node;
  std::vector<size_t> operands = broadcastInputs(node);
  if (node.is({"Concat"})) {
    const auto joined = resolveAxis(node.attribute<int64_t>("axis").value_or(1), axes.size());
    if (!joined) return;
    axes[*joined].reset();
    operands.resize(std::min(node.inputs.size(), kMostNeighbours));
    std::iota(operands.begin(), operands.end(), size_t{0});
  }
  if (std::ranges::count(operands, use.input) > 0 || node.is({"Concat"})) {
    operands.resize(std::min(operands.size(), kMostNeighbours));
    noteNeighbours(use, operands, axes);
  } else if (use.input != 0) {  // NOLINT(bugprone-branch-clone): it must precede the cases below
    return;
  } else if (node.is({"Transpose"})) {
    const Integers order = node.attribute<Integers>("perm").value_or(Integers());
    if (order.size() != axes.size()) return;
    const AxisMap before = axes;
    std::ranges::transform(order, axes.begin(), [&](int64_t axis) {
      return axis >= 0 && axis < std::ssize(before) ? before[static_cast<size_t>(axis)]
                                                    : std::nullopt;
    });
  } else if (node.is({"Conv"}) && axes.size() > 2) {
    // Lengths that no window can keep by chance show which axes this one keeps.
    InputFacts inputs = site_.graph.inputFacts(node);
    const Facts probe{.type = ElementType::Float, .shape = Terms(axes.size(), Term::of(100'003))};
    inputs[0] = &probe;
    const auto shape = site_.graph.inference().evaluate(node, inputs)[0].shape;
    if (!shape || shape->size() != axes.size()) return;
    for (size_t axis = 1; axis < axes.size(); ++axis) {
      if (!(*shape)[axis].is(100'003)) axes[axis].reset();
    }
  } else if (!keepsShape(node)) {
    return;
  }
  if (!axes.empty()) follow(*node.output(), axes);
}

// An axis is followed further only where no neighbour decides its length.
void Evidence::noteNeighbours(const Use& use, const std::vector<size_t>& operands, AxisMap& axes) {
  const Node& node = *use.node;
  const bool broadcasts = !node.is({"Concat"});
  AxisMap onward = axes;
  for (const size_t operand : operands) {
    const Value* other = node.input(operand);
    if (other == nullptr || other == node.input(use.input)) continue;
    const auto shape = site_.graph.facts(*other).shape;
    if (!shape || shape->size() > axes.size() || (!broadcasts && shape->size() != axes.size())) {
      if (broadcasts) onward.clear();
      continue;
    }
    for (size_t theirs = 0, axis = axes.size() - shape->size(); axis < axes.size();
         ++theirs, ++axis) {
      const Term& length = (*shape)[theirs];
      const auto own = axes[axis];
      if (!own || (broadcasts && length.is(1))) continue;
      const bool inReach = node.scope == site_.node.scope;
      neighbours_[*own].push_back({length,
                                   fmt::format("'{}' {}, which {} combines it with", other->name,
                                               describe(*shape), node.label()),
                                   inReach ? other : nullptr, theirs, broadcasts});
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
    // One that is computed from the output only repeats what the node says now.
    if (each.neighbour != nullptr && dependsOn(site_.graph, *each.neighbour, site_.node)) continue;
    if (found && !found->length.equals(each.length)) return std::nullopt;
    if (!found) found = each;
  }
  return found ? found : declared_[axis];
}

bool Evidence::keepsLength(size_t axis) const {
  if (axis >= neighbours_.size()) return false;
  const Term length = (*site_.facts(0)->shape)[axis];
  const auto isSame = [&](const Expectation& each) { return each.length.equals(length); };
  if (std::ranges::any_of(neighbours_[axis], isSame) ||
      (declared_[axis] && isSame(*declared_[axis])))
    return true;
  // A name stands for the length of the model's input that has it.
  for (const Value* input : site_.graph.main().inputs) {
    const auto declared = input->initializer == nullptr ? shapeIn(*input->inputInfo) : std::nullopt;
    const auto shape = declared ? site_.graph.facts(*input).shape : std::nullopt;
    for (size_t own = 0; shape && own < shape->size(); ++own) {
      if ((*shape)[own].equals(length) && names_[axis].contains((*declared)[own].name)) return true;
    }
  }
  return false;
}

bool Evidence::contradicts(const Resize& reading) const {
  for (size_t axis = 0; axis < reading.rank(); ++axis) {
    const Term length = reading.outputLength(axis);
    const auto expected = length.isConstant() ? fixedLength(axis) : std::nullopt;
    if (expected && !expected->length.equals(length)) return true;
  }
  return false;
}

std::optional<std::string> Evidence::confirmation(const Resize& reading) const {
  if (!reading.isRunnable() || reading.rank() != neighbours_.size() || contradicts(reading))
    return std::nullopt;
  std::optional<std::string> source;
  const std::vector<size_t> changed = reading.changedAxes();
  for (size_t axis = 0; axis < reading.rank(); ++axis) {
    if (!changed.empty() && reading.keeps(axis)) continue;
    const Term length = reading.outputLength(axis);
    std::optional<Expectation> expected = fixedLength(axis);
    for (const Expectation& each : neighbours_[axis]) {
      if (!length.isConstant() && each.length.equals(length)) expected = each;
    }
    if (!expected || !expected->length.equals(length)) return std::nullopt;
    source = expected->source;
  }
  return source;
}

std::optional<Resize> readWith(const Site& site, const Terms& values, bool asSizes) {
  const Slots slots = slotsOf(site.node);
  const size_t slot = asSizes ? slots.sizes : slots.scales;
  if (slot == Slots::kNone) return std::nullopt;
  Facts parameter{.type = asSizes ? ElementType::Int64 : ElementType::Float,
                  .shape = Terms{Term::ofLength(std::ssize(values))},
                  .values = values};
  for (Term& value : *parameter.values) {
    if (value.isConstant()) value.factor = roundedTo(parameter.type, value.factor);
  }
  InputFacts inputs = site.graph.inputFacts(site.node);
  inputs.resize(slots.scales);
  inputs.resize(slot + 1);
  inputs[slot] = &parameter;
  auto resize = readResize(site.node, inputs);
  if (resize) resize->parameter = nullptr;
  return resize;
}

std::string describeProportion(Graph& graph, const Relation& relation) {
  const std::string lengths = relation.whereProportional();
  if (lengths.empty()) return "";
  for (const Value* input : graph.main().inputs) {
    const auto declared = input->initializer == nullptr ? shapeIn(*input->inputInfo) : std::nullopt;
    const Terms shape = declared ? graph.facts(*input).shape.value_or(Terms()) : Terms();
    const auto root = std::ranges::find(shape, relation.from.root, &Term::symbol);
    if (root == shape.end()) continue;
    const auto axis = static_cast<size_t>(root - shape.begin());
    const std::string& name = (*declared)[axis].name;
    return fmt::format("axis {} of '{}'{} is {}", axis, input->name,
                       name.empty() ? "" : " (" + name + ")", lengths);
  }
  return "the length before the strides is " + lengths;
}

// Facts flow as values do: forgetting the node's reaches exactly what is computed from it, and
// visits only what had been derived.
bool dependsOn(Graph& graph, const Value& value, const Node& node) {
  graph.facts(value);
  graph.inference().forget(node);
  return !value.cachedFacts;
}

}  // namespace resize_fix
