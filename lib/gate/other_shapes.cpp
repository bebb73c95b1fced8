#include "lib/gate/other_shapes.h"

#include <algorithm>
#include <array>
#include <set>

#include "lib/analysis/misfit.h"
#include "lib/analysis/stored_data.h"
#include "lib/analysis/what_if.h"
#include "lib/resampler/resampler.h"
#include "lib/resize/read.h"

namespace resize_fix {
namespace {

// For each dimension, the shapes of the whole model are inferred again.
constexpr size_t kMostDimensions = 24;
// The longest chain of operators, added by edits in front of a node, that is followed.
constexpr size_t kDeepestChain = 16;

// The assumption that each input may have any shape of its rank.
Assumptions anyShapes(const Graph& graph) {
  Assumptions assumptions;
  for (const Value* input : graph.main().inputs) {
    if (input->initializer != nullptr || input->removed || !graph.facts(*input).shape) continue;
    for (Term& length : *assumptions.emplace_back(input, graph.facts(*input)).second.shape) {
      if (length.isConstant()) length = graph.symbols().fresh(true);
    }
  }
  return assumptions;
}

Values inputsOfResizes(const Graph& graph) {
  Values inputs;
  for (const Node* node : graph.nodes()) {
    if ((isResize(*node) || isResamplerOperator(*node)) && node->isReachable())
      inputs.insert(inputs.end(), node->inputs.begin(), node->inputs.end());
  }
  std::erase(inputs, nullptr);
  return inputs;
}

// A branch or a loop may never run.
bool alwaysRuns(const Node& node) {
  const Scope* scope = node.scope;
  while (scope->function != nullptr && scope->owner != nullptr) scope = scope->owner->scope;
  return scope->isMain();
}

bool hasConstantOperand(const Node& node) {
  return node.inputs.size() == 1 || std::ranges::any_of(node.inputs, [](const Value* input) {
           return input != nullptr && followsFromStoredData(*input);
         });
}

}  // namespace

// Whether a node stops fitting if the input has this shape. The other inputs may be of any shape,
// since they might change with it.
bool OtherShapes::refuses(const Value& input, Terms shape, bool needsConstant) const {
  Assumptions assumptions = anyShapes(graph_);
  Facts& probed = std::ranges::find(assumptions, &input, &Assumptions::value_type::first)->second;
  probed = graph_.facts(input);
  probed.shape = std::move(shape);
  const std::vector<const Node*> nodes = graph_.nodes();
  const Node* misfit = nullptr;
  {
    const WhatIf changed(std::move(assumptions));
    const auto found = std::ranges::find_if(nodes, [&](const Node* node) {
      return alwaysRuns(*node) && misfits(graph_, *node) &&
             (!needsConstant || hasConstantOperand(*node));
    });
    if (found != nodes.end()) misfit = *found;
  }
  return misfit != nullptr && !misfits(graph_, *misfit);
}

bool OtherShapes::refuses(const Value& input, size_t axis, double length,
                          bool needsConstant) const {
  Terms shape = *graph_.facts(input).shape;
  shape[axis].factor = length;
  return refuses(input, std::move(shape), needsConstant);
}

// A stride may hide a small change of the input from a constant that does not fit a large change.
// So the nearest dimensions at which a Resize sees a difference must also fail to fit. The caller
// has already tried twice the declared dimension.
bool OtherShapes::refusesNearLengths(const Value& input, size_t axis) {
  const double declared = (*graph_.facts(input).shape)[axis].factor;
  const int32_t root = (*factsOf(input).shape)[axis].symbol;
  std::vector<Derivation> lengths;
  bool areFollowed = true;
  for (const Value* each : inputsOfResizes(graph_)) {
    for (const Term& length : factsOf(*each).shape.value_or(Terms())) {
      if (length.isConstant()) continue;
      Derivation derivation = graph_.symbols().derivationOf(length);
      areFollowed &= derivation.root <= lastRoot_;
      if (derivation.root == root) lengths.push_back(std::move(derivation));
    }
  }
  const auto isSeen = [&](double length) {
    return !areFollowed || std::ranges::any_of(lengths, [&](const Derivation& each) {
      return each.at(length) != each.at(declared);
    });
  };
  return std::ranges::all_of(std::array{1, -1}, [&](int step) {
    constexpr int kLongestStride = 1024;
    for (int change = step; std::abs(change) < std::min<double>(declared, kLongestStride);
         change += step) {
      if (isSeen(declared + change))
        return change == declared || refuses(input, axis, declared + change, false);
    }
    return true;
  });
}

// A Reshape that fixes only the number of pixels fits just as well if two resized axes swap their
// dimensions.
bool OtherShapes::refusesTurnedImage(const Value& input) {
  const Terms declared = *graph_.facts(input).shape;
  const Terms symbols = *factsOf(input).shape;
  std::set<size_t> resized;
  for (const Node* node : graph_.nodes()) {
    if (!isResize(*node) || !node->isReachable() || node->input(0) == nullptr ||
        node->output() == nullptr)
      continue;
    const Terms before = graph_.facts(*node->input(0)).shape.value_or(Terms());
    const Terms after = graph_.facts(*node->output()).shape.value_or(Terms());
    const Terms lengths = factsOf(*node->input(0)).shape.value_or(Terms());
    for (size_t axis = 0; axis < std::min({before.size(), after.size(), lengths.size()}); ++axis) {
      if (lengths[axis].isConstant() || before[axis].equals(after[axis])) continue;
      const int32_t root = graph_.symbols().derivationOf(lengths[axis]).root;
      for (size_t own = 0; own < declared.size(); ++own) {
        // A dimension that could not be followed may come from any axis of the image.
        if (root > lastRoot_ ? own >= 2 : root == symbols[own].symbol) resized.insert(own);
      }
    }
  }
  for (const size_t first : resized) {
    for (const size_t second : resized) {
      if (!declared[first].isConstant() || !declared[second].isConstant() ||
          declared[first].factor >= declared[second].factor)
        continue;
      Terms turned = declared;
      std::swap(turned[first], turned[second]);
      if (!refuses(input, std::move(turned), false)) return false;
    }
  }
  return true;
}

bool OtherShapes::areImpossible() {
  if (areImpossible_) return *areImpossible_;
  const Values needed = inputsOfResizes(graph_);
  Values inputs;
  std::vector<std::pair<const Value*, size_t>> dimensions;
  for (const auto& assumption : anyShapes(graph_)) {
    const Value& input = *assumption.first;
    const Terms shape = *graph_.facts(input).shape;
    if (graph_.main().inputs.size() > 1 && !dependsOn(graph_, needed, input)) continue;
    if (std::ranges::count_if(shape, &Term::isConstant) > 1) inputs.push_back(&input);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis].isConstant()) dimensions.emplace_back(&input, axis);
    }
  }
  // Doubling keeps every size a multiple of the model's strides.
  const auto isFixed = [&](const auto& dimension) {
    const auto& [input, axis] = dimension;
    const double twice = 2 * (*graph_.facts(*input).shape)[axis].factor;
    return refuses(*input, axis, twice, true) && refusesNearLengths(*input, axis);
  };
  const auto isUpright = [&](const Value* input) { return refusesTurnedImage(*input); };
  areImpossible_ = dimensions.size() <= kMostDimensions &&
                   std::ranges::all_of(dimensions, isFixed) &&
                   std::ranges::all_of(inputs, isUpright);
  return *areImpossible_;
}

bool OtherShapes::changeAnyOf(const Values& values) {
  if (values.empty() || areImpossible()) return false;
  const WhatIf any(anyShapes(graph_));
  return !std::ranges::all_of(
      values, [&](const Value* value) { return graph_.facts(*value).numbers().has_value(); });
}

Facts OtherShapes::factsOf(const Value& value, size_t depth) {
  if (!facts_) {
    Assumptions inputs = anyShapes(graph_);
    lastRoot_ = graph_.symbols().fresh().symbol;
    facts_.emplace(inputs.begin(), inputs.end());
    const WhatIf any(std::move(inputs));
    facts_->emplace(&value, graph_.facts(value));
    for (const Value* each : inputsOfResizes(graph_)) facts_->emplace(each, graph_.facts(*each));
  }
  if (const auto found = facts_->find(&value); found != facts_->end()) return found->second;
  if (origin(value).isStored()) return graph_.facts(value);
  const Node* node = value.producer;
  if (node == nullptr || !node->added || depth == kDeepestChain) {
    const WhatIf any(anyShapes(graph_));
    return graph_.facts(value);
  }
  std::vector<Facts> operands(node->inputs.size());
  InputFacts inputs = graph_.inputFacts(*node);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i] != nullptr) inputs[i] = &(operands[i] = factsOf(*node->input(i), depth + 1));
  }
  const auto index = std::ranges::find(node->outputs, &value) - node->outputs.begin();
  return (*facts_)[&value] =
             graph_.inference().evaluate(*node, inputs).at(static_cast<size_t>(index));
}

Resize OtherShapes::of(Resize resize, const Value& data) {
  if (areImpossible()) return resize;
  const auto listIn = [&](const Value* list, size_t count) {
    const auto values = factsOf(*list).values;
    return values && values->size() == count ? *values : Terms(count);
  };
  Terms shape = factsOf(data).shape.value_or(Terms());
  shape.resize(resize.rank());
  for (size_t index = 0; index < resize.rank(); ++index) {
    Axis& axis = resize.axes[index];
    axis.input = shape[index].isUnknown() ? graph_.symbols().fresh(true) : shape[index];
    if (resize.bySizes && !axis.listed) axis.scaleOrSize = axis.input;
  }
  const std::vector<size_t> listed = resize.listedAxes();
  const Terms list =
      resize.parameter != nullptr ? listIn(resize.parameter, listed.size()) : Terms();
  const Terms roi = resize.roi != nullptr ? listIn(resize.roi, 2 * listed.size()) : Terms();
  for (size_t place = 0; place < listed.size(); ++place) {
    Axis& axis = resize.axes[listed[place]];
    if (!list.empty()) axis.scaleOrSize = list[place];
    if (!roi.empty())
      std::tie(axis.roiStart, axis.roiEnd) = std::pair(roi[place], roi[place + listed.size()]);
  }
  resize.relate(graph_.symbols());
  return resize;
}

}  // namespace resize_fix
