// Makes types agree in the chain that computes a node's scales or sizes, and just after the node.
//
//   Concat(Shape(x), int32 dimensions)  ->  Concat(Shape(x), Cast<int64>(dimensions))
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <set>

#include "lib/analysis/chain.h"
#include "lib/analysis/type_groups.h"
#include "lib/resize/read.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kMixedTypes{
    .rule = Rule::MixedTypes,
    .code = "RF113",
    .name = "mixed-types",
    .severity = Severity::Error,
    .summary = "Types disagree in the chain that feeds a Resize, or just after it",
    .explanation = R"(
Hand-built chains join int32 dimensions to an int64 Shape, or take the Floor of an integer. Float16 converters
leave out a Cast on one side of a Resize, and declare types that the graph does not compute. Dimensions are cast
to the wider type, a Floor of whole numbers is dropped, data is cast to the type of what it is combined
with, and declared types are corrected.)",
    .cures = {"Type parameter (T) of Optype (Concat) bound to different types",
              "Type 'tensor(int64)' of input parameter (...) of operator (Floor)",
              "of output arg (...) of node (...) does not match expected type"},
    .changesOutput = true,
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<int32[2] image = {8, 8}> {
  counts = Shape<end = 2>(x)
  sizes = Concat<axis = 0>(counts, image)
  y = Resize(x, "", "", sizes)
})onnx"}};

namespace {

using enum ElementType;

ElementType typeAt(const Graph& graph, const Node& node, size_t input) {
  const Facts* facts = factsAt(graph.inputFacts(node), input);
  return facts != nullptr ? facts->type : Unknown;
}

edit::Rewire withCasts(const Graph& graph, const Node& node, const std::vector<size_t>& inputs,
                       ElementType type) {
  edit::Rewire rewire{&node, operandsOf(node)};
  for (const size_t input : inputs) {
    if (const ElementType own = typeAt(graph, node, input); own != type && own != Unknown)
      rewire.inputs[input] = rewire.inputs[input].cast(type);
  }
  return rewire;
}

// ONNX Runtime refuses a model in which a declared type differs from the real one.
Diagnostics checkDeclaredType(const Site& site, const Value& value) {
  // A converter may add a second value_info, or convert an initializer but not the input of the
  // same name.
  std::vector<const onnx::ValueInfoProto*> records(value.valueInfos.begin(),
                                                   value.valueInfos.end());
  if (value.initializer != nullptr && value.inputInfo != nullptr)
    records.push_back(value.inputInfo);
  if (records.empty() || value.removed) return {};
  const ElementType type = value.initializer != nullptr
                               ? static_cast<ElementType>(value.initializer->data_type())
                               : site.graph.facts(value).type;
  ElementType declared = type;
  for (const onnx::ValueInfoProto* record : records)
    declared = typeIn(*record) != type && typeIn(*record) != Unknown ? typeIn(*record) : declared;
  if (type == Unknown || type == declared) return {};
  return site
      .flag(Rule::MixedTypes, "'{}' is {}, but is declared as {}", value.name, nameOf(type),
            nameOf(declared))
      .fix(FixKind::Exact, "correct its value_info", edit::DeclareType{&value, type});
}

// Integers need no rounding, unless an integer division has already truncated them.
Diagnostic dropRounding(const Site& site, const Node& node, ElementType type) {
  const bool isLost = !node.is({"Floor"}) && origin(*node.input(0)).madeBy({"Div"}) != nullptr;
  return site
      .flag(Rule::MixedTypes,
            "in the chain that feeds the Resize, {} rounds {}, and takes only floats", node.label(),
            nameOf(type))
      .fix(isLost ? FixKind::Unsafe : FixKind::Repair,
           isLost ? "drop it, though the division before it rounds down" : "drop it",
           edit::Substitute{node.output(), node.input(0)});
}

// `wanted` is the type that the node's output must have, if that is known.
Diagnostics checkGroup(const Site& site, const Node& node, const TypeGroup& group,
                       ElementType wanted) {
  std::vector<ElementType> types;
  for (const size_t input : group.inputs) {
    const ElementType type = typeAt(site.graph, node, input);
    if ((isFloating(type) || isInteger(type)) && std::ranges::count(types, type) == 0)
      types.push_back(type);
  }
  const auto allows = [&](ElementType type) { return std::ranges::count(group.allowed, type) > 0; };
  if (types.empty() || (types.size() == 1 && allows(types[0]))) return {};
  if (node.is({"Floor", "Ceil", "Round"}) && isInteger(types[0]) && node.output() != nullptr)
    return dropRounding(site, node, types[0]);
  ElementType type = std::ranges::all_of(types, isInteger) && allows(Int64) ? Int64 : Float;
  if (std::ranges::count(types, Double) > 0) type = Double;
  if (node.is({"Concat"}) && wanted != Unknown) type = wanted;
  Diagnostic found = site.flag(
      Rule::MixedTypes, "in the chain that feeds the Resize, {} {}", node.label(),
      types.size() > 1 ? fmt::format("mixes {} and {}", nameOf(types[0]), nameOf(types[1]))
                       : "cannot take " + nameOf(types[0]));
  if (!allows(type)) return found;
  return found.fix(FixKind::Repair, "cast to " + nameOf(type),
                   withCasts(site.graph, node, group.inputs, type));
}

// ONNX Runtime 1.26 crashes on a Cast of a float16 initializer that callers can override.
Diagnostics checkCastOfDefault(const Site& site, const Node& node) {
  const Value* input = node.is({"Cast"}) ? node.input(0) : nullptr;
  const auto shape = input != nullptr && input->overridable ? site.graph.facts(*input).staticShape()
                                                            : std::nullopt;
  if (!shape || site.graph.facts(*input).type != Float16 ||
      site.graph.facts(*input).elementCount() == 0)
    return {};
  return site
      .flag(Rule::MixedTypes,
            "ONNX Runtime 1.26 crashes on {}, since its float16 input '{}' is both an initializer "
            "and an input",
            node.label(), input->name)
      .fix(FixKind::Exact, "put a Reshape that changes nothing between them",
           edit::Rewire::of(node, 0, Operand(input).reshape(*shape)));
}

// Inputs are checked first, because fixing a node may change its output's type.
Diagnostics checkChain(const Site& site, const Value& value, ElementType wanted,
                       std::unordered_set<const Value*>& unseen) {
  Diagnostics all;
  if (unseen.erase(&value) == 0) return all;
  if (const Node* node = value.producer; node != nullptr && isComputedFromValues(value)) {
    for (const Value* input : node->inputs) {
      if (input != nullptr) all += checkChain(site, origin(*input), Unknown, unseen);
    }
    for (const TypeGroup& group : typeGroupsOf(*node))
      all += checkGroup(site, *node, group, wanted);
    all += checkCastOfDefault(site, *node);
  }
  return all += checkDeclaredType(site, value);
}

// The scales and sizes inputs that had the correct type before their chains were fixed.
struct WellTyped {
  std::set<std::pair<const Node*, size_t>> lists;
};

Diagnostics checkListChain(const Site& site, size_t slot, ElementType slotType) {
  const Value* list = site.node.input(slot);
  if (list == nullptr) return {};
  const Values chain = chainOf({list});
  std::unordered_set<const Value*> unseen(chain.begin(), chain.end());
  Diagnostics all = checkChain(site, origin(*list), slotType, unseen);
  auto& wellTyped = site.context.stateOf<WellTyped>().lists;
  const ElementType type = typeAt(site.graph, site.node, slot);
  if (type == slotType && !all.empty()) wellTyped.emplace(&site.node, slot);
  if (type == slotType || type == Unknown || slotType == Unknown || !all.empty() ||
      !wellTyped.contains({&site.node, slot}))
    return all;
  return site.flag(Rule::MixedTypes, "'{}' is now {}", list->name, nameOf(type))
      .fix(FixKind::Repair, "cast it back", withCasts(site.graph, site.node, {slot}, slotType))
      .silent();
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

// Finds another type that the node's TypeGroup receives or must produce. An output of the model
// must keep its type.
std::optional<std::pair<ElementType, const Value*>> clashIn(const Graph& graph, const Node& node,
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
Diagnostics checkDataTypes(const Site& site) {
  constexpr size_t kMostValues = 16;
  Diagnostics all;
  const Value* data = site.node.input(0);
  if (data == nullptr) return all;
  const auto resultsOf = [&](const Value& value) {
    if (value.outputOf.empty() && (&value != data || data->madeBy({"Cast"}) != nullptr))
      all += checkDeclaredType(site, value);
    Values results;
    const ElementType type = site.graph.facts(value).type;
    const std::vector<Use> uses =
        &value == data ? std::vector<Use>{{site.node.output()->producer, 0}} : value.uses;
    for (const auto& [node, input] : uses) {
      if (node->is({"Cast"})) results.push_back(node->output());
      for (const TypeGroup& group :
           isFloating(type) ? typeGroupsOf(*node) : std::vector<TypeGroup>()) {
        if (std::ranges::count(group.inputs, input) == 0) continue;
        const auto clash = clashIn(site.graph, *node, group, type);
        if (!clash) {
          results = results + group.outputs;
          continue;
        }
        const auto [other, holder] = *clash;
        all += site.flag(Rule::MixedTypes, "the node's data is {}, but {} has '{}' as {}",
                         nameOf(type), node->label(), holder->name, nameOf(other))
                   .fix(FixKind::Repair, fmt::format("cast it to {} there", nameOf(other)),
                        withCasts(site.graph, *node, group.inputs, other));
      }
    }
    return results;
  };
  walk({data}, resultsOf, kMostValues);
  return all;
}

}  // namespace

Diagnostics checkTypes(const Site& site) {
  const Slots slots = slotsOf(site.node);
  Diagnostics all = checkListChain(site, slots.roi, Unknown);
  all += checkListChain(site, slots.scales, Float);
  all += checkListChain(site, slots.sizes, Int64);
  if (site.node.output() != nullptr && hasFloat16(site)) all += checkDataTypes(site);
  return all;
}

}  // namespace resize_fix
