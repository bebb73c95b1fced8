#include <onnx/onnx_pb.h>

#include <algorithm>
#include <set>

#include "lib/analysis/stored_data.h"
#include "lib/execute/comparison.h"
#include "lib/execute/samples.h"
#include "lib/resize/apply_tables.h"
#include "lib/resize/read.h"
#include "lib/support/error.h"
#include "lib/support/limits.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

// A length that the data decides, as after NonZero, gets a stand-in.
Integers shapeToTry(const Terms& shape) {
  Integers lengths;
  for (const Term& length : shape)
    lengths.push_back(
        length.isConstant()
            ? length.integer()
            : std::max<int64_t>(1, toInteger(length.factor * (6 + 2 * (length.symbol % 3)))));
  return lengths;
}

struct Expected {
  Constant tensor;
  std::string_view source;
  bool isOriginal = false;
};

// The nodes, and the largest deviation, for each thing that they were compared with.
struct Compared {
  std::set<const NodePair*> nodes;
  Deviations deviations;
};

class NodeChecker {
 public:
  NodeChecker(Comparison& comparison, bool all)
      : comparison_(comparison), runtime_(comparison.runtime), all_(all) {}

  NodeChecks run() && {
    for (size_t sample = 0; sample < comparison_.samples.size(); ++sample) {
      // No verdict can do without the first. The others leave time for the whole model.
      comparison_.time.begin("running each Resize alone", sample == 0 ? 1 : 0.3);
      if (!checkAll(comparison_.samples[sample], sample == 0)) break;
    }
    for (const auto& [what, compared] : compared_) {
      comparison_.verification.checks.push_back(fmt::format("{} alone, {}: {}",
                                                            counted(compared.nodes.size(), "node"),
                                                            what, compared.deviations.describe()));
      result_.compared += compared.nodes.size();
    }
    return std::move(result_);
  }

 private:
  // Returns whether there was time.
  bool checkAll(const Tensors& sample, bool isFirst) {
    known_.emplace(comparison_.unlowered.file(), sample);
    for (const NodePair& pair : comparison_.pairs) {
      try {
        if (all_ || pair.isRewritten() || runtime_.plugin()) check(pair);
      } catch (const OutOfTime&) {
        if (isFirst)
          throw Error("{} left {}, and the nodes after it, unchecked", comparison_.time.describe(),
                      pair.place);
        comparison_.verification.unchecked.emplace_back("some nodes alone at further inputs");
        return false;
      }
    }
    return true;
  }

  Constant make(const NodePair& pair, const std::string& address, const Excerpt::Input& input) {
    const Value* value = known_->find(address);
    const Facts facts = value != nullptr ? known_->graph().facts(*value) : Facts();
    const bool isData = address == pair.bounds.start;
    if (auto constant = isData ? std::nullopt : facts.constant()) return std::move(*constant);
    // A node that was folded stands for its own data only.
    if (isData && value != nullptr && !pair.after.inputs().contains(address)) {
      const auto foldEarlier = [&](const Node& node, Constant data) {
        const auto resize = isResize(node) ? readResize(known_->graph(), node) : std::nullopt;
        return resize ? applyTables(*resize, std::move(data)) : std::nullopt;
      };
      if (auto stored =
              computeFromStoredData(known_->graph(), *value, limits::kResizedConstant, foldEarlier))
        return std::move(*stored);
    }
    if (!facts.shape || !isDecodable(facts.type) || (input.valuesMatter && !isData))
      throw Error("{} cannot be run alone, since only the whole model's run decides '{}'",
                  pair.place, input.value->name);
    const Integers shape = shapeToTry(*facts.shape);
    if (!isData || !pair.inputGrid) return noise(facts.type, shape, ++seed_, true);

    // On the grid, so that a Q in front of the node changes nothing.
    Constant data = noise(pair.inputGrid->type, shape, ++seed_, true);
    if (!isFloating(facts.type)) return data;
    for (double& each : data.values) each = roundedTo(facts.type, pair.inputGrid->dequantize(each));
    data.type = facts.type;
    return data;
  }

  Tensors inputsFor(const NodePair& pair) {
    Tensors inputs;
    for (const Excerpt* excerpt : {&pair.after, &pair.before}) {
      for (const auto& [address, input] : excerpt->inputs()) {
        if (!inputs.contains(Excerpt::inputName(address)))
          inputs.emplace(Excerpt::inputName(address), make(pair, address, input));
      }
    }
    return inputs;
  }

  // The node that the result stands for, at this shape.
  std::optional<Resize> meaningOf(const NodePair& pair, const Constant& data) {
    const Value* output = known_->find(pair.bounds.resized);
    const Node* node = output != nullptr ? output->producer : nullptr;
    if (node == nullptr || !isResize(*node))
      return pair.meaningAt(termsOf(data.shape), std::nullopt);
    InputFacts facts = known_->graph().inputFacts(*node);
    const Facts shaped{facts[0]->type, termsOf(data.shape)};
    facts[0] = &shaped;
    auto resize = readResize(*node, facts);
    // What a dynamic node means does not change with the lengths that it is tried at.
    const Value* unpinned = comparison_.unlowered.find(pair.bounds.resized);
    const auto open = unpinned != nullptr && isResize(*unpinned->producer)
                          ? readResize(comparison_.unlowered.graph(), *unpinned->producer)
                          : std::nullopt;
    for (size_t axis = 0; resize && open && axis < std::min(resize->rank(), open->rank()); ++axis)
      resize->axes[axis].isSample = !open->span(axis);
    return pair.meaningAt(termsOf(data.shape), resize);
  }

  static std::optional<Constant> byFormula(const NodePair& pair,
                                           const std::optional<Resize>& resize, Constant data) {
    if (!resize) return std::nullopt;
    for (double& value : data.values)
      value = pair.inputGrid && isInteger(data.type) ? pair.inputGrid->dequantize(value) : value;
    auto result = applyTables(*resize, std::move(data));
    if (!result) return std::nullopt;
    const Grid whole{resize->type, 1, 0};
    const auto grid = pair.outputGrid           ? pair.outputGrid
                      : isInteger(resize->type) ? std::optional(whole)
                                                : std::nullopt;
    result->type = grid ? grid->type : resize->type;
    for (double& value : result->values)
      value = grid ? grid->quantize(value) : roundedTo(result->type, value);
    return result;
  }

  Expected expectationFor(const NodePair& pair, const Tensors& inputs, const Run& before) {
    const auto original = before.outputs.find(Excerpt::kOutput);
    const bool isKept = pair.intent == Intent::Kept || pair.intent == Intent::Unquantized;
    if (isKept && original != before.outputs.end())
      return {original->second, "the original nodes", true};
    const Constant& data = inputs.at(Excerpt::inputName(pair.bounds.start));
    auto expected = byFormula(pair, meaningOf(pair, data), data);
    if (!expected)
      throw Error("there is nothing to compare {} with: it has no sampling table, and {}",
                  pair.place, isKept ? before.error : "it was changed on purpose");
    constexpr std::array kSources{
        "the specification's formula, since the originals do not run",
        "the specification's formula, since ONNX Runtime may miscompute the originals",
        "the specification's formula, since a repair changes their numbers on purpose",
        "the specification's formula, since the originals do not run",
        "the formula of the approximation, which moves numbers on purpose"};
    return {std::move(*expected), kSources.at(static_cast<size_t>(pair.intent))};
  }

  // The formula comes from our own tables, so a mistake in those would excuse itself. Only as many
  // values as findings foretold may differ from what ONNX Runtime gave.
  void compareWithOriginal(const NodePair& pair, const Constant& original, const Constant& result) {
    const Tolerance tolerance = isInteger(original.type) && !pair.outputGrid
                                    ? Tolerance::ofSteps({}, 0)
                                    : pair.tolerance(original, comparison_.options);
    const Deviation deviation = Deviation::between(original, result, tolerance);
    if (deviation.exceeding > pair.foretold)
      throw Differs{
          pair.place,
          fmt::format("{} differs from the original in {}, where its finding foretells {}",
                      pair.place, counted(deviation.exceeding, "value"), pair.foretold),
          deviation};
    result_.moved += deviation.exceeding;
  }

  Constant compare(const NodePair& pair, const Tensors& inputs, const Expected& expected,
                   Engine engine) {
    const Plugin* plugin = engine == Engine::Plugin ? &*runtime_.plugin() : nullptr;
    const std::string how = plugin != nullptr               ? "on " + plugin->name
                            : engine == Engine::Unoptimized ? "unoptimized"
                                                            : "optimized";
    const std::string run =
        fmt::format("run alone {} at {}", how,
                    describe(termsOf(inputs.at(Excerpt::inputName(pair.bounds.start)).shape)));
    const Run after = runtime_.run(pair.after.runnable(inputs), engine, inputs);
    if (!after &&
        (plugin != nullptr || originalRuns_ ||
         (pair.isRewritten() && !isBeyondRuntime(after, runtime_, comparison_.change.result))))
      throw Differs{pair.place, fmt::format("{} fails, {}. {}", pair.place, run, after.error)};
    if (!after.outputs.contains(Excerpt::kOutput))
      throw Error("{} cannot be {}. {}", pair.place, run, after.error);

    const Deviation deviation =
        Deviation::between(expected.tensor, after.outputs.at(Excerpt::kOutput),
                           pair.tolerance(expected.tensor, comparison_.options, plugin));
    if (deviation.exceeding > 0)
      throw Differs{pair.place,
                    fmt::format("{} differs {}, {}, against {}", pair.place, deviation.describe(),
                                run, expected.source),
                    deviation};
    Compared& compared = compared_[fmt::format(
        "{}, against {}", plugin != nullptr ? how : "optimized and not", expected.source)];
    compared.nodes.insert(&pair);
    compared.deviations.add(deviation);
    return after.outputs.at(Excerpt::kOutput);
  }

  // Returns the unoptimized result.
  Constant compareOnCpu(const NodePair& pair, const Tensors& inputs, const Expected& expected) {
    const Request& options = comparison_.change.options;
    const bool guardsQdq = options.qdqOrDefault() != QdqOption::Keep &&
                           (options.qdq || !options.preserves(comparison_.change.original));
    Constant plain = compare(pair, inputs, expected, Engine::Unoptimized);
    const Constant optimized = compare(pair, inputs, expected,
                                       guardsQdq ? Engine::Optimized : Engine::OptimizedKeepingQdq);
    if (!guardsQdq || !pair.outputGrid) return plain;
    // Interpolating in 8 bits is only one step off, which the tolerance for a rewrite lets through.
    if (const Deviation deviation =
            Deviation::between(plain, optimized, Tolerance::ofSteps(comparison_.options, 0));
        deviation.exceeding > 0)
      throw Differs{pair.place,
                    fmt::format("{} differs {}, run alone optimized, from itself unoptimized",
                                pair.place, deviation.describe()),
                    deviation};
    return plain;
  }

  void check(const NodePair& pair) {
    const Tensors inputs = inputsFor(pair);
    if (!inputs.contains(Excerpt::inputName(pair.bounds.start)))
      throw Differs{pair.place, pair.place + " no longer reads its input"};
    const Run before = runtime_.run(pair.before.runnable(inputs), Engine::Unoptimized, inputs);
    originalRuns_ = static_cast<bool>(before);
    const Expected expected = expectationFor(pair, inputs, before);
    const size_t movedBefore = result_.moved;
    if (all_ || pair.isRewritten()) {
      const Constant result = compareOnCpu(pair, inputs, expected);
      if (before.outputs.contains(Excerpt::kOutput) && !expected.isOriginal)
        compareWithOriginal(pair, before.outputs.at(Excerpt::kOutput), result);
    }
    const bool cameOutAlike =
        before && pair.intent == Intent::Moved && result_.moved == movedBefore;
    if (pair.isMiscomputed && !cameOutAlike && result_.miscomputed.empty())
      result_.miscomputed = pair.place;
    if (runtime_.plugin()) compare(pair, inputs, expected, Engine::Plugin);
  }

  Comparison& comparison_;
  Runtime& runtime_;
  bool all_;
  // With the sample's shapes, and its small inputs' values.
  std::optional<Subject> known_;
  // Of the node that is being checked.
  bool originalRuns_ = false;
  uint64_t seed_ = 0;
  std::map<std::string, Compared> compared_;
  NodeChecks result_;
};

}  // namespace

bool isBeyondRuntime(const Run& run, Runtime& runtime, const ModelFile& model) {
  if (run.lacksKernel) return true;
  Subject subject(model);
  for (const Node* node : subject.resizes()) {
    const auto resize = readResize(subject.graph(), *node);
    if (resize && TargetSet({runtime.target()}).judgeLimits(*resize)) return true;
  }
  // If it does not even run an empty graph with these versions, they are too new for it.
  onnx::ModelProto empty;
  empty.set_ir_version(model.proto().ir_version());
  empty.add_opset_import()->set_version(subject.graph().opset());
  writeValueInfo(*empty.mutable_graph()->add_input(), "x", ElementType::Float, {});
  *empty.mutable_graph()->add_output() = empty.graph().input(0);
  return !runtime.run({empty.SerializeAsString()}, Engine::Unoptimized,
                      {{"x", Constant::scalar(ElementType::Float, 0)}});
}

NodeChecks checkNodes(Comparison& comparison, bool all) {
  return NodeChecker(comparison, all).run();
}

}  // namespace resize_fix
