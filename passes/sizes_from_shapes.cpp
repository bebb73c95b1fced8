//   scales = Cast(wanted) / Cast(Shape(x))  ->  sizes = wanted
//
// In float32, 11 x (13/11) is just under 13, so such scales come out one short at some lengths.
#include <algorithm>
#include <cmath>

#include "lib/analysis/trace.h"
#include "lib/gate/convert_model.h"
#include "lib/gate/parameters.h"
#include "lib/resize/read.h"
#include "lib/resize/write.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

constexpr int kOpsetOfSizes = 11;

bool isWhole(Graph& graph, const Element& element) {
  if (const Term term = element.term(graph); !term.isUnknown())
    return term.factor >= 1 && term.factor == std::floor(term.factor);
  const Value& source = *element.source(graph).tensor;
  return source.madeBy({"Floor", "Ceil", "Round"}) != nullptr ||
         (source.madeBy({"Cast"}) != nullptr &&
          isInteger(graph.facts(*source.producer->input(0)).type));
}

// The whole number that `scale` is `length` divided into.
std::optional<Element> dividendOf(Graph& graph, const Element& scale, const Term& length) {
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

// Nothing unless the node has such scales, and they could miss.
std::optional<Wanted> findWanted(const Site& site) {
  const auto resize = site.context.hasOpenFault(site.node) ? std::nullopt : site.read();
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

Flag flagOf(const Site& site, const Wanted& wanted) {
  return site.flag(Rule::ScalesFromShapes,
                   "its scales ('{}', from {}) are a wanted size over the input's shape, which in "
                   "float32 comes out one short at some lengths",
                   wanted.resize.parameter->name, describeMaker(*wanted.resize.parameter));
}

// Returns whether the lengths are static, so that constants in any opset will do.
bool repairWithConstants(const Site& site, const Wanted& wanted) {
  std::map<size_t, Expectation> lengths;
  for (const auto& [axis, size] : wanted.sizes) {
    if (!numbersOf({size.term(site.graph), wanted.resize.axes[axis].input})) return false;
    lengths.emplace(axis, Expectation{size.term(site.graph), ""});
  }
  const LengthRepair repair(site, wanted.resize, lengths);
  if (!repair.isPossible()) return false;
  if (flagOf(site, wanted)
          .fix({.kind = FixKind::Repair,
                .action = "resize to the wanted size",
                .tie = Tie::Lengths}))
    repair.apply();
  return true;
}

const Value* addWantedSizes(const Site& site, Builder& builder, const Wanted& wanted) {
  const Resize& resize = wanted.resize;
  Values parts;
  for (const size_t axis : resize.listedAxes()) {
    const auto size = wanted.sizes.find(axis);
    if (size == wanted.sizes.end()) {
      const int64_t factor = resize.axes[axis].scaleOrSize.integer();
      const Value* length = builder.gather(builder.op("Shape", {site.node.input(0)}),
                                           {static_cast<int64_t>(axis)}, 0);
      parts.push_back(factor == 1 ? length
                                  : builder.op("Mul", {length, builder.integers({factor})}));
    } else if (const Term term = size->second.term(site.graph); term.isConstant()) {
      parts.push_back(builder.integers({term.integer()}));
    } else {
      // From before its Cast, where there is one: float16 holds few lengths.
      Element number = size->second.source(site.graph);
      if (number.tensor->madeBy({"Cast"}) != nullptr)
        number = number.operand(site.graph, 0).value_or(number);
      const Value* part = builder.gather(builder.reshape(number.tensor, {-1}),
                                         {static_cast<int64_t>(number.index)}, 0);
      const bool isLength = site.graph.facts(*number.tensor).type == ElementType::Int64;
      parts.push_back(isLength ? part : builder.cast(part, ElementType::Int64));
    }
  }
  return builder.concat(parts, 0);
}

bool mayShrink(const Site& site, const Wanted& wanted) {
  return std::ranges::any_of(wanted.sizes, [&](const auto& entry) {
    const auto relation = site.graph.inference().symbols().relate(
        wanted.resize.axes[entry.first].input, entry.second.term(site.graph));
    // Padding matters most at the shortest lengths.
    for (int root = 1; relation && root <= 1024; ++root) {
      if (relation->to.at(root) < relation->from.at(root)) return true;
    }
    return !relation || relation->slope() < 1;
  });
}

// The model has opset 11 by now, and the node is still as it was.
void writeInOpset11(const Site& site, const Wanted& wanted) {
  Resize resize = wanted.resize;
  const bool roundsBothWays =
      resize.kernel.mode == Mode::Nearest && !resize.isUpsample && mayShrink(site, wanted);
  site.graph.setOpset(site.node, resize.opset = kOpsetOfSizes);
  Builder builder(site.graph, site.node);
  const Value* sizes = addWantedSizes(site, builder, wanted);
  resize.bySizes = true;
  if (roundsBothWays) {
    // The first node shrinks the axes that shrink, and the second enlarges the others.
    const Value* shape = builder.op("Shape", {site.node.input(0)});
    resize.parameter = builder.op("Where", {builder.op("Less", {sizes, shape}), sizes, shape});
    resize.kernel.rounding = Rounding::Ceil;
    setWrittenSpelling(resize, false);
    site.graph.setInput(site.node, 0, addResize(builder, site.node.input(0), resize));
  }
  resize.parameter = sizes;
  resize.kernel.rounding =
      resize.kernel.mode == Mode::Nearest ? Rounding::Floor : Kernel().rounding;
  setWrittenSpelling(resize, false);
  writeResize(site.graph, site.node, resize);
}

constexpr const char* kAction = "pass the wanted size as sizes";

}  // namespace

void sizesFromShapes(const Site& site) {
  const auto wanted = findWanted(site);
  if (!wanted || repairWithConstants(site, *wanted)) return;
  if (site.options().sizes == SizesOption::Never) {
    flagOf(site, *wanted).help("only sizes cure it; drop --sizes never").leave();
  } else if (site.node.opset >= kOpsetOfSizes &&
             flagOf(site, *wanted).fix(FixKind::Repair, kAction)) {
    Builder builder(site.graph, site.node);
    setParameter(site.graph, site.node, addWantedSizes(site, builder, *wanted), true);
  }
}

void sizesFromShapesInOldOpset(Context& context) {
  if (context.graph.opset() >= kOpsetOfSizes ||
      !context.options.rules.includes(Rule::ScalesFromShapes))
    return;
  std::vector<std::pair<Site, Wanted>> found;
  std::unordered_set<const Node*> nodes;
  for (const Node* node : context.graph.nodes()) {
    const Site site{context, context.graph, *node};
    const auto wanted = isResize(*node) && node->isReachable() ? findWanted(site) : std::nullopt;
    if (!wanted) continue;
    found.emplace_back(site, *wanted);
    nodes.insert(node);
  }
  if (found.empty()) return;
  // Converting may replace the nodes that compute the sizes, but keeps their outputs.
  const bool converted =
      convertOpset(context, kOpsetOfSizes, "only a later one has sizes", false, nodes);
  for (const auto& [site, wanted] : found) {
    Flag flag = flagOf(site, wanted);
    if (!converted) {
      flag.help("only sizes cure it, and --opset 11 says why the model cannot have them").leave();
    } else if (flag.fix(FixKind::Repair, kAction)) {
      writeInOpset11(site, wanted);
    }
  }
}

}  // namespace resize_fix
