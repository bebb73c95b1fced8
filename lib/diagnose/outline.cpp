#include "lib/diagnose/outline.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <ranges>

#include "lib/execute/tensor_files.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

bool onlyQuantizersRead(const Value& value) {
  return value.outputOf.empty() && !value.uses.empty() &&
         std::ranges::all_of(
             value.uses, [](const Use& use) { return use.input == 0 && use.node->isQuantize(); });
}

const Node* outermost(const Node* node) {
  while (node->scope->owner != nullptr) node = node->scope->owner;
  return node;
}

}  // namespace

Values readsOf(const Node& node) {
  Values values(node.inputs.begin(), node.inputs.end());
  for (const Scope* body : node.bodies)
    values.insert(values.end(), body->captured.begin(), body->captured.end());
  std::erase(values, nullptr);
  return values;
}

const Node* quantizerOf(const Value& value) {
  const Node* maker = value.producer;
  if (maker == nullptr || !maker->isDequantize() || maker->input(0) == nullptr) return nullptr;
  const Node* before = maker->input(0)->producer;
  return before != nullptr && before->isQuantize() ? before : nullptr;
}

std::optional<ElementType> quantizedTypeOf(Outline& outline) {
  for (const Node* node : outline.nodes()) {
    if (node->isQuantize() && node->output() != nullptr && outline.isData(*node->output()))
      return outline.subject().graph().facts(*node->output()).type;
  }
  return std::nullopt;
}

const std::string& Part::key() const {
  if (!knownKey.empty()) return knownKey;
  std::string text = output->name + (isStandIn ? "?" : "");
  for (const Node* node : nodes) {
    text += node->proto->SerializeAsString();
    for (const Value* value : readsOf(*node))
      text += value->initializer != nullptr ? value->initializer->SerializeAsString() : "";
  }
  return knownKey = hashOf(text);
}

Outline::Outline(const ModelFile& model, Subject& original, const Reference& reference)
    : subject_(model), reference_(reference) {
  const Scope& main = subject_.graph().main();
  for (const Value* input : main.inputs) {
    if (input->initializer == nullptr || reference.inputs().contains(input->name))
      data_.insert(input);
  }
  for (const Node* node : main.nodes) {
    positions_.emplace(node, nodes_.size());
    nodes_.push_back(node);
    if (node->is({"Shape", "Size"}) ||
        std::ranges::none_of(readsOf(*node), [&](const Value* read) { return isData(*read); }))
      continue;
    for (const Value* output : node->outputs) {
      if (output == nullptr) continue;
      data_.insert(output);
      if (!suitsAsActivation(*output)) continue;
      activations_.push_back(output);
      steps_.emplace(output, cut(*output, [&](const Value& each) { return isActivation(each); }));
    }
  }
  findReplacements(original);
}

bool Outline::suitsAsActivation(const Value& value) {
  if (!reference_.has(value.name)) return false;
  const Facts& facts = subject_.graph().facts(value);
  if (!existsInNumpy(facts.type)) return false;
  if (!value.outputOf.empty()) return true;
  if (value.uses.empty() || onlyQuantizersRead(value) || (facts.shape && facts.shape->empty()))
    return false;
  const bool has8Bits = facts.type == ElementType::UInt8 || facts.type == ElementType::Int8;
  return isFloating(facts.type) || (has8Bits && !value.producer->isQuantize());
}

// The replacement of a Resize keeps the name of its output, and all its intermediate values have
// new names.
void Outline::findReplacements(Subject& original) {
  NodeList all = original.resizes();
  // The nodes of an interpolation that is still there have their old names.
  std::unordered_map<const Node*, std::unordered_set<std::string>> insides;
  for (const Resampler& each : original.resamplers()) {
    all.push_back(each.source);
    for (const Node* link : each.chain) insides[each.source].insert(addressOf(*link->output()));
  }
  for (const Node* resize : all) {
    const std::string address = addressOf(*resize->output());
    const Value* output = subject_.find(address);
    if (output == nullptr || output->producer == nullptr) continue;
    const bool isKept =
        output->producer->name() == resize->name() && output->producer->op() == resize->op();
    for (NodeList waiting{outermost(output->producer)}; !waiting.empty();) {
      const Node* node = waiting.back();
      waiting.pop_back();
      if (!resizes_[node].insert(address).second) continue;
      for (const Value* read : readsOf(*node)) {
        const std::string name = addressOf(*read);
        if (read->producer != nullptr &&
            (original.find(name) == nullptr || (insides[resize].contains(name) && isKept)))
          waiting.push_back(read->producer);
      }
    }
  }
}

std::set<std::string> Outline::resizesOf(const Node& node) const {
  const auto found = resizes_.find(&node);
  return found != resizes_.end() ? found->second : std::set<std::string>();
}

Values Outline::activationsIn(const Part& part) const {
  Values values;
  for (const Node* node : part.nodes) {
    std::ranges::copy_if(node->outputs, std::back_inserter(values),
                         [&](const Value* each) { return each != nullptr && isActivation(*each); });
  }
  return values;
}

// Backends look for the Q and DQ around an operator, so those nodes are never made constants.
bool Outline::canFreeze(const Value& value) {
  const Node* maker = value.producer;
  if (maker == nullptr || isActivation(value) || maker->isQuantize() || maker->isDequantize())
    return false;
  const Facts& facts = subject_.graph().facts(value);
  return isDecodable(facts.type) && !(isData(value) && onlyQuantizersRead(value)) &&
         (reference_.has(value.name) || facts.constant());
}

Part Outline::cut(const Value& output, const IsCut& isCut) {
  Part part{this, &output};
  std::unordered_set<const Node*> taken;
  std::unordered_set<const Value*> seen;
  for (Values waiting{&output}; !waiting.empty();) {
    const Value* value = waiting.back();
    waiting.pop_back();
    if (value == nullptr || !seen.insert(value).second) continue;
    const Node* maker = value->producer;
    if (maker == nullptr) {
      if (isData(*value)) part.inputs.push_back(value);
    } else if (value != &output && isCut(*value) && isActivation(*value)) {
      part.inputs.push_back(value);
      if (const Node* quantizer = quantizerOf(*value)) {
        for (const Node* each : {quantizer, maker})
          waiting.insert(waiting.end(), each->inputs.begin() + 1, each->inputs.end());
      }
    } else if (value != &output && isCut(*value) && canFreeze(*value)) {
      part.frozen.push_back(value);
    } else if (taken.insert(maker).second) {
      const Values reads = readsOf(*maker);
      waiting.insert(waiting.end(), reads.rbegin(), reads.rend());
    }
  }
  // A node with several outputs produces all of them, so none can also be an input or a constant.
  for (Values* values : {&part.inputs, &part.frozen})
    std::erase_if(*values, [&](const Value* value) { return taken.contains(value->producer); });
  part.nodes.assign(taken.begin(), taken.end());
  std::ranges::sort(part.nodes, {}, [&](const Node* node) { return positionOf(*node); });
  return part;
}

std::vector<Part> Outline::cover(const Values& activations, const IsCut& isCut) {
  std::vector<Part> parts;
  std::unordered_set<const Node*> covered;
  for (const Value* activation : std::views::reverse(activations)) {
    if (covered.contains(activation->producer)) continue;
    parts.insert(parts.begin(), cut(*activation, isCut));
    covered.insert(parts.front().nodes.begin(), parts.front().nodes.end());
  }
  return parts;
}

}  // namespace resize_fix
