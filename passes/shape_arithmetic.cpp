// Replaces the dimensions that a model computes by constants, where a target fails on that
// computation.
//
//   Reshape(x, Concat(Slice(Shape(x)), [-1]))  ->  Reshape(x, [1,16,-1])
//   Add(x, Identity(weights))                  ->  Add(x, weights)
#include <algorithm>

#include "lib/analysis/fold.h"
#include "lib/analysis/quantized_chain.h"
#include "lib/analysis/stored_data.h"
#include "lib/gate/pins.h"
#include "lib/graph/walk.h"
#include "lib/support/text.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kShapeArithmetic{
    .rule = Rule::ShapeArithmetic,
    .code = "RF204",
    .name = "shape-arithmetic",
    .severity = Severity::Note,
    .summary = "The model computes dimensions that are known, or copies weights with Identity",
    .explanation = R"(
Exporters compute shapes with Shape, Gather and Concat even in a static model, and pass equal weights through
Identity. With `--input-shape`, and in a static model for a target that needs one, all such results become constants,
and the readers of an Identity get the weights themselves. Otherwise only the chains on which the target fails are
folded. Q/DQ pairs on such a chain are left out, since they hide the shape from a backend and can round a dimension
down. It is an error where the target would fail.

A model that does not resample is changed only with `--input-shape`. Tensors of more than 256 elements are never
folded, so no weights are duplicated.)",
    .example = {.options = "--target qnn-htp", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,192] flat)
<int64[4] sizes = {1, 3, 8, 8}, int64[1] rest = {-1}> {
  y = Resize<mode = "linear">(x, "", "", sizes)
  batch = Shape<end = 1>(y)
  shape = Concat<axis = 0>(batch, rest)
  flat = Reshape(y, shape)
})onnx"}};

namespace {

bool wantsStaticShapes(const Context& context) {
  const Request& options = context.options;
  return !options.inputShapes.empty() ||
         (options.targets.needsStaticShapes() && context.resamples());
}

// While an input is dynamic, a target that needs static shapes gains nothing from folding, and the
// model would lose its other batch sizes.
bool foldsAllShapes(const Context& context) {
  return wantsStaticShapes(context) && (!context.options.inputShapes.empty() ||
                                        pinAllShapes(context.graph, context.options).empty());
}

// A function with several calls has other dimensions in each.
bool mayFoldIn(const Node& node) {
  return node.isReachable() && !node.scope->root->shared;
}

bool isKnownResult(const Graph& graph, const Node& node) {
  return isFoldable(node) && !node.outputs.empty() &&
         std::ranges::all_of(node.outputs, [&](const Value* output) {
           return output != nullptr && graph.facts(*output).numbers() &&
                  graph.facts(*output).staticShape() && graph.facts(*output).record == nullptr;
         });
}

// The weights that an Identity copies, or null.
const Value* copiedWeights(const Node& node) {
  if (!node.is({"Identity"}) || node.input(0) == nullptr || node.output() == nullptr)
    return nullptr;
  const Value* source = node.input(0);
  while (source->madeBy({"Identity"}) != nullptr && source->producer->input(0) != nullptr)
    source = source->producer->input(0);
  const bool isDequantized = source->producer != nullptr && source->producer->isDequantize();
  const Value* stored = isDequantized ? source->producer->input(0) : source;
  return stored != nullptr && stored->isStored() ? source : nullptr;
}

// What has gone into a known value.
struct Ancestry {
  // The first node on which a target fails.
  const Node* failing = nullptr;
  // An operator has computed integers on the way to the value. Otherwise the value is only
  // arithmetic on small weights.
  bool hasIntegers = false;
};

class ShapeFolder {
 public:
  explicit ShapeFolder(const Context& context)
      : context_(context), graph_(context.graph), foldsAll_(foldsAllShapes(context)) {}

  Diagnostics run() && {
    const std::vector<const Node*> nodes = graph_.nodes();
    for (const Node* node : nodes) {
      if (mayFoldIn(*node) && (copiedWeights(*node) != nullptr ||
                               (isKnownResult(graph_, *node) && !isEmptyData(*node))))
        trace(*node);
    }
    for (const Node* node : nodes) {
      if (!known_.contains(node)) continue;
      for (const Value* output : node->outputs) fold(*output);
    }
    if (edits_.empty()) return {};
    Fix fix{FixKind::Exact, describeFix()};
    if (!context_.options.onlySurveys && context_.changesWithShapes(folded_))
      fix.tie = Tie::Lengths;
    const std::string count = counted(edits_.size(), "tensor");
    if (all_.failing == nullptr)
      return context_
          .flag(nullptr, Rule::ShapeArithmetic,
                "the model computes {} whose values are already known", count)
          .fix(fix, edits_);
    return context_
        .flag(all_.failing, Rule::ShapeArithmetic,
              "{}; that affects {} whose values are already known",
              context_.options.targets.judgeArithmetic(graph_, *all_.failing).value().reason, count)
        .as(Severity::Error)
        .fix(fix, edits_);
  }

 private:
  [[nodiscard]] std::string describeFix() const {
    if (folded_.empty()) return "read the weights directly";
    return folded_.size() == edits_.size()
               ? "replace the results by constants"
               : "replace the results by constants, and read the weights directly";
  }

  // An empty part of an image has no unknown values either, but it is no arithmetic on shapes.
  [[nodiscard]] bool isEmptyData(const Node& node) const {
    const auto isData = [&](const Value* input) {
      return input != nullptr && !known_.contains(input->producer) && !input->isStored() &&
             !(isInteger(graph_.facts(*input).type) && graph_.facts(*input).values);
    };
    return graph_.facts(*node.output()).elementCount() == 0 && !node.is({"Shape"}) &&
           std::ranges::any_of(node.inputs, isData);
  }

  static void inherit(Ancestry& own, const Ancestry& other) {
    if (own.failing == nullptr) own.failing = other.failing;
    own.hasIntegers |= other.hasIntegers;
  }

  void trace(const Node& node) {
    Ancestry own;
    for (const Value* input : node.inputs) {
      if (const auto found = known_.find(input != nullptr ? input->producer : nullptr);
          found != known_.end())
        inherit(own, found->second);
    }
    inherit(own, {context_.options.targets.judgeArithmetic(graph_, node) ? &node : nullptr,
                  !isFloating(graph_.facts(*node.output()).type)});
    known_.emplace(&node, own);
  }

  void fold(const Value& value) {
    const Node& node = *value.producer;
    const Ancestry& ancestry = known_.at(&node);
    const Value* weights = copiedWeights(node);
    const bool isWanted =
        ancestry.failing != nullptr ||
        (foldsAll_ && context_.options.tidies && (weights != nullptr || ancestry.hasIntegers));
    const auto needsIt = [&](const Use& use) { return !known_.contains(use.node); };
    if (!isWanted || !value.outputOf.empty() || std::ranges::none_of(value.uses, needsIt)) return;
    inherit(all_, ancestry);
    const Operand result =
        weights != nullptr ? weights
                           : Operand::constant(graph_.facts(value).constant().value(), "folded");
    edits_.emplace_back(edit::Redirect{&value, result});
    if (weights == nullptr) folded_.push_back(&value);
  }

  const Context& context_;
  const Graph& graph_;
  bool foldsAll_;
  std::unordered_map<const Node*, Ancestry> known_;
  Edits edits_;
  // The values that become constants. The other edits are for copied weights.
  Values folded_;
  Ancestry all_;
};

// The fix for a Cast to integers whose input has gone through Q/DQ, but is known.
Diagnostics unquantizeCast(const Context& context, const Node& cast) {
  const Graph& graph = context.graph;
  const QuantizedChain chain(graph, *cast.input(0));
  if (chain.dequantize() == nullptr || !cast.output()->outputOf.empty()) return {};
  const auto asItRuns = computeFromStoredData(graph, *cast.output(), limits::kFoldedElements);
  const Facts clean = chain.evaluate(QuantizedChain::Pick::Likeliest);
  auto meant = chain.allStoredSnap() ? graph.inference().evaluate(cast, {&clean}).front().constant()
                                     : asItRuns;
  if (!meant) return {};
  const bool isDamaged = asItRuns && asItRuns->values != meant->values;
  const std::string outcome = isDamaged
                                  ? fmt::format("they come out as {}", describe(asItRuns->values))
                                  : "a backend takes the shapes that follow from them for dynamic";
  return context
      .flag(&cast, Rule::ShapeArithmetic,
            "the node makes the dimensions {} from quantized numbers, so {}",
            describe(meant->values), outcome)
      .as(isDamaged || context.options.targets.needsStaticShapes() ? Severity::Error
                                                                   : Severity::Note)
      .fix(isDamaged ? FixKind::Repair : FixKind::Exact, "replace them by a constant",
           edit::Redirect{cast.output(), Operand::constant(*meant, "folded")});
}

// Whether the value decides a shape, and does not only serve as an index or as data.
bool givesShape(const Value& value) {
  bool gives = false;
  downstreamOf({&value}, [&](const Use& use) {
    gives |= use.node->is({"ConstantOfShape", "Range"}) ||
             (use.input > 0 &&
              use.node->is({"Reshape", "Expand", "Tile", "Slice", "Pad", "Split", "AffineGrid"}));
    return !gives && isFoldable(*use.node);
  });
  return gives;
}

}  // namespace

Diagnostics checkQuantizedShapes(const Context& context) {
  Diagnostics all;
  if (!wantsStaticShapes(context)) return all;
  for (const Node* node : context.graph.nodes()) {
    if (!node->is({"Cast"}) || !mayFoldIn(*node) || node->input(0) == nullptr ||
        node->output() == nullptr)
      continue;
    const Facts facts = context.graph.facts(*node->output());
    if (isInteger(facts.type) && !facts.numbers() && givesShape(*node->output()))
      all += unquantizeCast(context, *node);
  }
  return all;
}

Diagnostics checkShapeArithmetic(const Context& context) {
  const bool mayFail = context.options.targets.failsOnArithmetic() && context.resamples();
  return foldsAllShapes(context) || mayFail ? ShapeFolder(context).run() : Diagnostics();
}

}  // namespace resize_fix
