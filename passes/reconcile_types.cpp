// Makes types agree in the chain that computes a node's scales or sizes, and just after the node.
//
//   Concat(Shape(x), int32 lengths)  ->  Concat(Shape(x), Cast<int64>(lengths))
#include <onnx/onnx_pb.h>

#include <algorithm>

#include "lib/analysis/type_groups.h"
#include "lib/analysis/upstream.h"
#include "lib/gate/parameters.h"
#include "lib/graph/builder.h"
#include "lib/resize/read.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

using enum ElementType;

ElementType typeAt(Graph& graph, const Node& node, size_t input) {
  const Facts* facts = factsAt(graph.inputFacts(node), input);
  return facts != nullptr ? facts->type : Unknown;
}

void castInputs(Graph& graph, const Node& node, const std::vector<size_t>& inputs,
                ElementType type) {
  for (const size_t input : inputs) {
    if (const ElementType own = typeAt(graph, node, input); own != type && own != Unknown)
      graph.setInput(node, input, Builder(graph, node).cast(node.input(input), type));
  }
}

// ONNX Runtime refuses a model over such a record.
void correctRecord(const Site& site, const Value& value) {
  // A converter may add a second record, or convert an initializer and not the input of its name.
  std::vector<const onnx::ValueInfoProto*> records(value.valueInfos.begin(),
                                                   value.valueInfos.end());
  if (value.initializer != nullptr && value.inputInfo != nullptr)
    records.push_back(value.inputInfo);
  if (records.empty() || value.removed) return;
  const ElementType type = value.initializer != nullptr
                               ? static_cast<ElementType>(value.initializer->data_type())
                               : site.graph.facts(value).type;
  ElementType declared = type;
  for (const onnx::ValueInfoProto* record : records)
    declared = typeIn(*record) != type && typeIn(*record) != Unknown ? typeIn(*record) : declared;
  if (type != Unknown && type != declared &&
      site.flag(Rule::MixedTypes, "'{}' is {}, but is recorded as {}", value.name, nameOf(type),
                nameOf(declared))
          .fix(FixKind::Exact, "correct the record"))
    site.graph.setDeclaredType(value, type);
}

// Whole numbers need no rounding, unless a division has already cut them short.
void dropRounding(const Site& site, const Node& node, ElementType type) {
  const bool isLost = !node.is({"Floor"}) && origin(*node.input(0)).madeBy({"Div"}) != nullptr;
  if (site.flag(Rule::MixedTypes, "in the chain that feeds it, {} rounds {}, and takes only floats",
                node.label(), nameOf(type))
          .fix(isLost ? FixKind::Unsafe : FixKind::Repair,
               isLost ? "drop it, though the division before it rounds down" : "drop it"))
    site.graph.replace(node, {node.input(0)});
}

// `wanted` is the type that the node's output must have, if that is known.
void checkGroup(const Site& site, const Node& node, const TypeGroup& group, ElementType wanted) {
  std::vector<ElementType> types;
  for (const size_t input : group.inputs) {
    const ElementType type = typeAt(site.graph, node, input);
    if ((isFloating(type) || isInteger(type)) && std::ranges::count(types, type) == 0)
      types.push_back(type);
  }
  const auto allows = [&](ElementType type) { return std::ranges::count(group.allowed, type) > 0; };
  if (types.empty() || (types.size() == 1 && allows(types[0]))) return;
  if (node.is({"Floor", "Ceil", "Round"}) && isInteger(types[0]) && node.output() != nullptr) {
    dropRounding(site, node, types[0]);
    return;
  }
  ElementType type = std::ranges::all_of(types, isInteger) && allows(Int64) ? Int64 : Float;
  if (std::ranges::count(types, Double) > 0) type = Double;
  if (node.is({"Concat"}) && wanted != Unknown) type = wanted;
  Flag flag = site.flag(Rule::MixedTypes, "in the chain that feeds it, {} {}", node.label(),
                        types.size() > 1
                            ? fmt::format("mixes {} and {}", nameOf(types[0]), nameOf(types[1]))
                            : "cannot take " + nameOf(types[0]));
  if (!allows(type)) {
    flag.leave();
  } else if (flag.fix(FixKind::Repair, "cast to " + nameOf(type))) {
    castInputs(site.graph, node, group.inputs, type);
  }
}

// Inputs first, since mending a node may change its output's type.
void checkChain(const Site& site, const Value& value, ElementType wanted,
                std::unordered_set<const Value*>& unseen) {
  if (unseen.erase(&value) == 0) return;
  if (const Node* node = value.producer; node != nullptr && isComputedFromValues(value)) {
    for (const Value* input : node->inputs) {
      if (input != nullptr) checkChain(site, origin(*input), Unknown, unseen);
    }
    for (const TypeGroup& group : typeGroupsOf(*node)) {
      if (!node->removed) checkGroup(site, *node, group, wanted);
    }
  }
  correctRecord(site, value);
}

void checkParameter(const Site& site, size_t slot, ElementType slotType) {
  const Value* parameter = site.node.input(slot);
  if (parameter == nullptr) return;
  const ElementType before = typeAt(site.graph, site.node, slot);
  const Values chain = upstreamOf({parameter}, isComputedFromValues);
  std::unordered_set<const Value*> unseen(chain.begin(), chain.end());
  checkChain(site, origin(*parameter), slotType, unseen);
  for (const Value* value : chain) {
    if (value->overridable && !value->removed && site.graph.facts(*value).type == Float16 &&
        site.graph.facts(*value).elementCount() != 0)
      fixOverridable(site, {value}, "ONNX Runtime 1.26 crashes on a Cast of one that is float16");
  }
  if (before == slotType) castInputs(site.graph, site.node, {slot}, slotType);
}

struct Converted {
  std::optional<bool> hasFloat16;
};

bool hasFloat16(const Site& site) {
  const auto isFloat16 = [&](const Value* value) {
    const Node* maker = value->producer;
    if (value->removed || (maker != nullptr && !maker->is({"Cast"}))) return false;
    return maker != nullptr ? maker->attribute<int64_t>("to") == static_cast<int64_t>(Float16)
                            : value->scope->isMain() && site.graph.facts(*value).type == Float16;
  };
  auto& known = site.context.stateOf<Converted>().hasFloat16;
  if (!known)
    known = std::ranges::any_of(site.graph.scopes(), [&](const Scope& scope) {
      return std::ranges::any_of(scope.values, isFloat16);
    });
  return *known;
}

// What else the node's group is given, or must give: an output of the model keeps its type.
std::optional<std::pair<ElementType, const Value*>> clashIn(Graph& graph, const Node& node,
                                                            const TypeGroup& group,
                                                            ElementType type) {
  for (const size_t input : group.inputs) {
    if (const ElementType other = typeAt(graph, node, input); other != type && isFloating(other))
      return std::pair(other, node.input(input));
  }
  for (const Value* output : group.outputs) {
    const ElementType declared = output->outputOf.empty() ? Unknown : declaredType(*output);
    if (declared != type && isFloating(declared)) return std::pair(declared, output);
  }
  return std::nullopt;
}

// Follows the data through Casts, and nodes that keep its type, to where a converter has left out a
// Cast.
void checkData(const Site& site) {
  constexpr size_t kMostUses = 16;
  std::vector<std::pair<const Node*, size_t>> uses{{&site.node, 0}};
  const auto follow = [&](const Value& output) {
    if (output.outputOf.empty()) correctRecord(site, output);
    for (const Use& use : output.uses) {
      if (uses.size() < kMostUses) uses.emplace_back(use.node, use.input);
    }
  };
  if (const Value* data = site.node.input(0);
      data != nullptr && data->madeBy({"Cast"}) != nullptr && data->outputOf.empty())
    correctRecord(site, *data);
  for (size_t next = 0; next < uses.size(); ++next) {
    const auto [node, input] = uses[next];
    const ElementType type = typeAt(site.graph, *node, input);
    if (node->is({"Cast"}) && node->output() != nullptr) follow(*node->output());
    for (const TypeGroup& group :
         isFloating(type) ? typeGroupsOf(*node) : std::vector<TypeGroup>()) {
      if (std::ranges::count(group.inputs, input) == 0) continue;
      if (const auto clash = clashIn(site.graph, *node, group, type)) {
        const auto [other, value] = *clash;
        if (!site.flag(Rule::MixedTypes, "its data is {}, but {} has '{}' as {}", nameOf(type),
                       node->label(), value->name, nameOf(other))
                 .fix(FixKind::Repair, fmt::format("cast it to {} there", nameOf(other))))
          continue;
        castInputs(site.graph, *node, group.inputs, other);
      }
      for (const Value* output : group.outputs) follow(*output);
    }
  }
}

}  // namespace

void reconcileTypes(const Site& site) {
  const Slots slots = slotsOf(site.node);
  checkParameter(site, slots.roi, Unknown);
  checkParameter(site, slots.scales, Float);
  checkParameter(site, slots.sizes, Int64);
  if (hasFloat16(site)) checkData(site);
}

}  // namespace resize_fix
