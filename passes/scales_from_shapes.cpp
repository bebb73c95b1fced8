//   scales = Cast(wanted) / Cast(Shape(x))  ->  sizes = wanted
//
// In float32, 11 x (13/11) is just under 13, so such scales come out one short at some dimensions.
#include <algorithm>
#include <cmath>

#include "lib/analysis/chain.h"
#include "lib/analysis/trace.h"
#include "lib/gate/convert.h"
#include "lib/gate/lists.h"
#include "lib/resize/read.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kScalesFromShapes{
    .rule = Rule::ScalesFromShapes,
    .code = "RF313",
    .name = "scales-from-shapes",
    .severity = Severity::Warning,
    .summary = "Scales are a wanted size over the input's shape",
    .explanation = R"(
In float32, 11 x (13/11) is just under 13, so at some input sizes the output comes out one short. The node gets
the wanted sizes themselves, and the model opset 11 if it is older. Nearest in opset 10 rounds up where it
shrinks and down where it enlarges, so where it could do either, it becomes two nodes.

Where the larger or smaller of such ratios scales several axes, as in "resize the shorter side to 256", the scales
stay. The graph then raises a ratio by its last bits wherever it would come out short, and nowhere else.
A node stays as it is if what follows it fits only the short size.)",
    .cures = {"Attempting to broadcast an axis by a dimension other than 1"},
    .changesOutput = true,
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,h,w] x) => (float[1,3,?,?] y)
<float[4] wanted = {1, 3, 13, 13}> {
  shape = Shape(x)
  floats = Cast<to = 1>(shape)
  scales = Div(wanted, floats)
  y = Resize<mode = "linear">(x, "", scales)
})onnx"}};

namespace {

constexpr int kOpsetOfSizes = 11;

bool isWhole(const Graph& graph, const Element& element) {
  if (const Term term = element.term(graph); !term.isUnknown())
    return term.factor >= 1 && term.factor == std::floor(term.factor);
  const Value& source = *element.source(graph).tensor;
  return source.madeBy({"Floor", "Ceil", "Round"}) != nullptr ||
         (source.madeBy({"Cast"}) != nullptr &&
          isInteger(graph.facts(*source.producer->input(0)).type));
}

// The integer n for which `scale` is computed as n / `length`.
std::optional<Element> dividendOf(const Graph& graph, const Element& scale, const Term& length) {
  const auto isLength = [&](const std::optional<Element>& element) {
    return element && element->term(graph).equals(length);
  };
  const Element quotient = scale.source(graph);
  if (!isFloating(graph.facts(*quotient.tensor).type)) return std::nullopt;
  std::optional<Element> dividend;
  if (quotient.tensor->madeBy({"Div"}) != nullptr && isLength(quotient.operand(graph, 1)))
    dividend = quotient.operand(graph, 0);
  // PyTorch writes a number over a tensor as a product with its reciprocal.
  for (size_t side = 0; side < 2 && quotient.tensor->madeBy({"Mul"}) != nullptr; ++side) {
    const auto factor = quotient.operand(graph, side);
    const Element source = factor ? factor->source(graph) : quotient;
    if (source.tensor->madeBy({"Reciprocal"}) != nullptr && isLength(source.operand(graph, 0)))
      dividend = quotient.operand(graph, 1 - side);
  }
  return dividend && isWhole(graph, *dividend) ? dividend : std::nullopt;
}

struct Wanted {
  Resize resize;
  // By axis. The other axes have whole constant scales.
  std::map<size_t, Element> sizes{};
};

// Returns nothing unless the node has such scales, and they could give a wrong size.
std::optional<Wanted> findWanted(const Site& site) {
  const auto resize = site.readSound();
  if (!resize || resize->bySizes || resize->spelling.stored || !resize->isRunnable())
    return std::nullopt;
  Wanted wanted{*resize};
  bool couldMiss = false;
  const auto listed = resize->listedAxes();
  for (size_t position = 0; position < listed.size(); ++position) {
    const size_t axis = listed[position];
    if (resize->hasWholeFactor(axis)) continue;
    const auto size =
        dividendOf(site.graph, {resize->parameter, position}, resize->axes[axis].input);
    if (!size) return std::nullopt;
    wanted.sizes.emplace(axis, *size);
    couldMiss |= !resize->outputLength(axis).equals(size->term(site.graph));
  }
  return couldMiss ? std::optional(wanted) : std::nullopt;
}

Diagnostic flagShortScales(const Site& site, const Resize& resize) {
  return site.flag(Rule::ScalesFromShapes,
                   "the output is one too short at some input sizes, since the scales ('{}', from "
                   "{}) are a wanted size over the input's shape, in float32",
                   resize.parameter->name, describeMaker(*resize.parameter));
}

// Constants work in any opset, but the model then accepts only its present input shape.
std::optional<WholeNode> withConstants(const Site& site, const Wanted& wanted) {
  WantedLengths lengths;
  for (const auto& [axis, size] : wanted.sizes) {
    if (!numbersOf({size.term(site.graph), wanted.resize.axes[axis].input})) return std::nullopt;
    lengths.emplace(axis, Expectation{size.term(site.graph), ""});
  }
  // A backend without shape arithmetic could not follow other shapes in the original either.
  const bool mayTie = site.mayTie() || !site.targets().takesShapeArithmetic(wanted.resize) ||
                      site.options().sizes == SizesOption::Never;
  return mayTie ? withLengths(site, wanted.resize, lengths) : std::nullopt;
}

// The node with sizes instead of scales. The sizes depend on the model's inputs, as the scales did.
WholeNode withWantedSizes(const Site& site, const Wanted& wanted) {
  const Graph& graph = site.graph;
  WholeNode whole{wanted.resize};
  Resize& resize = whole.resize;
  for (size_t axis = 0; axis < resize.rank(); ++axis) {
    Term& size = resize.axes[axis].scaleOrSize;
    const auto found = wanted.sizes.find(axis);
    if (found == wanted.sizes.end()) {
      whole.sources[axis] = {site.node.input(0), axis, true, {size.integer(), 1}};
      size = graph.symbols().multiply(resize.axes[axis].input, size);
      continue;
    }
    // The number is taken from before its Cast, if there is one, because float16 holds few
    // dimensions exactly.
    Element number = found->second.source(graph);
    if (number.tensor->madeBy({"Cast"}) != nullptr)
      number = number.operand(graph, 0).value_or(number);
    size = found->second.term(graph);
    if (!origin(*number.tensor).isStored()) whole.sources[axis] = {number.tensor, number.index};
  }
  resize.bySizes = true;
  resize.parameter = nullptr;
  return whole;
}

bool mayShrink(const Site& site, const Wanted& wanted) {
  return std::ranges::any_of(wanted.sizes, [&](const auto& entry) {
    const auto relation = site.graph.symbols().relate(wanted.resize.axes[entry.first].input,
                                                      entry.second.term(site.graph));
    // Padding matters most at the shortest dimensions.
    for (int root = 1; relation && root <= 1024; ++root) {
      if (relation->to.at(root) < relation->from.at(root)) return true;
    }
    return !relation || relation->slope() < 1;
  });
}

// Like withWantedSizes, for a node that will be converted to opset 11.
Edits withSizesInOpset11(const Site& site, const Wanted& wanted) {
  WholeNode whole = withWantedSizes(site, wanted);
  Resize& resize = whole.resize;
  const bool isNearest = resize.kernel.mode == Mode::Nearest;
  const bool roundsBothWays = isNearest && !resize.isUpsample && mayShrink(site, wanted);
  resize.opset = kOpsetOfSizes;
  resize.kernel.rounding = isNearest ? Rounding::Floor : Kernel().rounding;
  setWrittenSpelling(resize, false);
  if (!roundsBothWays) return {whole};
  // A first node shrinks the axes that shrink, and this one enlarges the others.
  const Value* data = site.node.input(0);
  const Operand sizes = listOf(site.graph, data, whole);
  const Operand shape = Operand::op("Shape", {data});
  const Operand empty = Operand::placeholder();
  const Operand shrunk =
      Operand::op("Resize",
                  {data, empty, empty,
                   Operand::op("Where", {Operand::op("Less", {sizes, shape}), sizes, shape})},
                  {{kModeAttribute, std::string(spell(Mode::Nearest))},
                   {kCoordinatesAttribute, std::string(spell(Coordinates::Asymmetric))},
                   {kRoundingAttribute, std::string(spell(Rounding::Ceil))}});
  return {whole, edit::Rewire{&site.node, {shrunk, empty, empty, sizes}}};
}

// Whether the value's producer only passes on numbers that it reads, which may be selected at run
// time.
bool selects(const Value& value) {
  return value.madeBy({"Max", "Min", "ReduceMax", "ReduceMin", "Clip", "Concat", "Gather", "Slice",
                       "Split", "Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Expand",
                       "Tile", "Cast"}) != nullptr;
}

// If the value is the wanted sizes divided by the input's dimensions in float32, returns those two.
std::optional<std::pair<const Value*, const Value*>> asRatio(const Site& site, const Resize& resize,
                                                             const Value& value) {
  const Graph& graph = site.graph;
  const Node* node = value.madeBy({"Div", "Mul"});
  if (node == nullptr || node->inputs.size() != 2 || graph.facts(value).type != ElementType::Float)
    return std::nullopt;
  const Value* sizes = node->input(0);
  const Value* lengths = node->input(1);
  if (sizes == nullptr || lengths == nullptr) return std::nullopt;
  if (node->is({"Mul"})) {
    if (sizes->madeBy({"Reciprocal"}) != nullptr) std::swap(sizes, lengths);
    lengths = lengths->madeBy({"Reciprocal"}) != nullptr ? lengths->producer->input(0) : nullptr;
  }
  const auto isResized = [&](const Term& length) {
    return std::ranges::any_of(resize.changedAxes(),
                               [&](size_t axis) { return resize.axes[axis].input.equals(length); });
  };
  const auto isFromShape = [&](const Value* each) {
    return each->madeBy({"Shape"}) != nullptr &&
           std::ranges::any_of(graph.facts(*each).values.value_or(Terms()), isResized);
  };
  if (lengths == nullptr || std::ranges::none_of(upstreamOf({lengths}, selects), isFromShape))
    return std::nullopt;
  const int64_t count = graph.facts(*sizes).elementCount().value_or(0);
  for (int64_t index = 0; index < count; ++index) {
    if (!isWhole(graph, {sizes, static_cast<size_t>(index)})) return std::nullopt;
  }
  return count > 0 ? std::optional(std::pair(sizes, lengths)) : std::nullopt;
}

// Whether it is known before the run that each dimension times its ratio reaches the wanted size.
bool reaches(const Graph& graph, const Value& ratio, const Value& sizes, const Value& lengths) {
  const auto ratios = graph.facts(ratio).numbers();
  const auto wanted = graph.facts(sizes).numbers();
  const auto given = graph.facts(lengths).numbers();
  if (!ratios || !wanted || !given || given->empty()) return false;
  for (size_t i = 0; i < ratios->size(); ++i) {
    if (scaledLength((*given)[i % given->size()], (*ratios)[i]) < (*wanted)[i % wanted->size()])
      return false;
  }
  return true;
}

// Sizes would sample the longer side with another scale, so the ratio itself is corrected.
Diagnostics checkChosenRatio(const Site& site) {
  const auto resize = site.readSound();
  if (!resize || resize->bySizes || resize->spelling.stored || site.node.opset < 9) return {};
  const Values chain = upstreamOf({resize->parameter}, selects);
  for (const Value* ratio : chain) {
    const auto operands = asRatio(site, *resize, *ratio);
    if (!operands || reaches(site.graph, *ratio, *operands->first, *operands->second)) continue;
    const Operand isShort =
        Operand::op("Less", {Operand::op("Mul", {ratio, operands->second}), operands->first});
    const Operand raised = Operand::op(
        "Mul", {ratio, Operand::constant(Constant::scalar(ElementType::Float, 1 + 0x1p-22))});
    const Operand corrected = Operand::op("Where", {isShort, raised, ratio});
    for (const Use& use : ratio->uses) {
      if (use.node == &site.node ||
          (std::ranges::count(chain, use.node->output()) > 0 && selects(*use.node->output()))) {
        edit::Rewire rewire{use.node, operandsOf(*use.node)};
        std::ranges::replace_if(
            rewire.inputs, [&](const Operand& each) { return each.value() == ratio; }, corrected);
        return flagShortScales(site, *resize)
            .fix(FixKind::Repair, "raise the ratio by its last bits wherever that happens", rewire);
      }
    }
  }
  return {};
}

constexpr const char* kPassSizes = "pass the wanted size as sizes";

}  // namespace

Diagnostics checkScalesFromShapes(const Site& site) {
  const auto wanted = findWanted(site);
  if (!wanted) return checkChosenRatio(site);
  Diagnostic found = flagShortScales(site, wanted->resize);
  if (const auto whole = withConstants(site, *wanted))
    return found.fix(
        {.kind = FixKind::Repair, .action = "resize to the wanted size", .tie = Tie::Lengths},
        {*whole});
  if (site.options().sizes == SizesOption::Never)
    return found.help("only sizes cure it, so leave out '--sizes=never'");
  if (site.node.opset < kOpsetOfSizes) return {};
  return found.fix(FixKind::Repair, kPassSizes, withWantedSizes(site, *wanted));
}

// All nodes are fixed at once, because converting a node with its old meaning would replace it.
Diagnostics checkScalesFromShapesInOldOpset(const Context& context) {
  if (context.graph.opset() >= kOpsetOfSizes ||
      !context.options.rules.includes(Rule::ScalesFromShapes))
    return {};
  Diagnostics all;
  Nodes nodes;
  for (const Site& site : context.sites()) {
    const auto wanted = findWanted(site);
    if (!wanted) continue;
    all += flagShortScales(site, wanted->resize)
               .fix({FixKind::Repair, kPassSizes}, withSizesInOpset11(site, *wanted));
    nodes.insert(&site.node);
  }
  if (all.empty()) return all;
  // Converting may replace the nodes that compute the sizes, but keeps their outputs.
  auto conversion = tryOpset(context, kOpsetOfSizes, "only a later one has sizes", nodes);
  if (!conversion) {
    for (Diagnostic& each : all)
      each.help("only sizes cure it, and '--opset 11' says why the model cannot have them")
          .finding.fix.reset();
    return all;
  }
  std::ranges::move(all, std::back_inserter(conversion->companions));
  return *conversion;
}

}  // namespace resize_fix
