#include <algorithm>
#include <set>

#include "lib/resize/read.h"
#include "lib/support/error.h"
#include "lib/support/text.h"
#include "lib/verify/comparison.h"
#include "lib/verify/formula.h"
#include "lib/verify/samples.h"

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
    for (const Tensors& sample : comparison_.samples) {
      known_.emplace(comparison_.repaired.file(), sample);
      knownResult_.reset();
      for (const NodePair& pair : comparison_.pairs) {
        if (pair.intent == Intent::Approximated && !knownResult_)
          knownResult_.emplace(comparison_.result.file(), sample);
        if (all_ || pair.isRewritten() || runtime_.plugin()) check(pair);
      }
    }
    for (const auto& [what, compared] : compared_) {
      comparison_.checks.push_back(fmt::format("{} alone, {}: {}",
                                               counted(compared.nodes.size(), "node"), what,
                                               compared.deviations.describe()));
      result_.compared += compared.nodes.size();
    }
    return std::move(result_);
  }

 private:
  Constant make(const NodePair& pair, const std::string& address, const Excerpt::Input& input) {
    const Value* value = known_->find(address);
    const Facts facts = value != nullptr ? known_->graph().facts(*value) : Facts();
    const bool isData = address == pair.bounds.start;
    if (auto constant = isData ? std::nullopt : facts.constant()) return std::move(*constant);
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
    Subject& subject = pair.intent == Intent::Approximated ? *knownResult_ : *known_;
    const Value* output = subject.find(pair.bounds.resized);
    const Node* node = output != nullptr ? output->producer : nullptr;
    if (node == nullptr || !isResize(*node)) return std::nullopt;
    InputFacts facts = subject.graph().inputFacts(*node);
    const Facts shaped{facts[0]->type, termsOf(data.shape)};
    facts[0] = &shaped;
    return readResize(*node, facts);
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

  Expected expectationFor(const NodePair& pair, const Tensors& inputs) {
    const auto data = inputs.find(Excerpt::inputName(pair.bounds.start));
    const auto resize = data != inputs.end() ? meaningOf(pair, data->second) : std::nullopt;
    std::string_view source =
        pair.intent == Intent::Approximated
            ? "the formula of the approximation, which moves numbers on purpose"
            : "the specification's formula, since a repair changes their numbers on purpose";
    std::string trouble = "it was changed on purpose";
    if (pair.intent == Intent::Kept || pair.intent == Intent::Unquantized) {
      Run before = runtime_.run(pair.before.runnable(inputs), Engine::Unoptimized, inputs);
      const auto output = before.outputs.find(Excerpt::kOutput);
      if (output != before.outputs.end() &&
          !isMiscomputed(pair, resize, data->second, output->second))
        return {std::move(output->second), "the original nodes"};
      source = before ? "the specification's formula, since ONNX Runtime miscomputes the originals"
                      : "the specification's formula, since the originals do not run";
      trouble = before.error;
    }
    auto expected = resize ? byFormula(pair, resize, data->second) : std::nullopt;
    if (!expected)
      throw Error("there is nothing to compare {} with: it has no sampling table, and {}",
                  pair.place, trouble);
    return {std::move(*expected), source};
  }

  // Only for faults that we know it to have; otherwise a mistake in our tables would excuse itself.
  bool isMiscomputed(const NodePair& pair, const std::optional<Resize>& resize,
                     const Constant& data, const Constant& output) {
    if (!resize || !resize->isRunnable() || !pair.isRewritten()) return false;
    const auto verdict =
        TargetSet({"ort-cpu@" + runtime_.version().substr(
                                    0, runtime_.version().find_first_not_of("0123456789."))})
            .judge(*resize);
    const auto formula = verdict ? byFormula(pair, resize, data) : std::nullopt;
    if (!formula || !Deviation::between(*formula, output, pair.tolerance(*formula, {})).exceeds)
      return false;
    if (result_.miscomputed.empty()) result_.miscomputed = pair.place;
    return true;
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
    if (!after && (plugin != nullptr || (pair.isRewritten() && !isBeyondRuntime(after))))
      throw Differs{pair.place, fmt::format("{} fails, {}. {}", pair.place, run, after.error)};
    if (!after.outputs.contains(Excerpt::kOutput))
      throw Error("{} cannot be {}. {}", pair.place, run, after.error);

    const Deviation deviation =
        Deviation::between(expected.tensor, after.outputs.at(Excerpt::kOutput),
                           pair.tolerance(expected.tensor, comparison_.options, plugin));
    if (deviation.exceeds)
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

  void compareOnCpu(const NodePair& pair, const Tensors& inputs, const Expected& expected) {
    const Options& options = comparison_.change.options;
    const bool guardsQdq =
        options.qdq ? options.qdq != QdqOption::Keep : options.targets.dropsQdq();
    const Constant plain = compare(pair, inputs, expected, Engine::Unoptimized);
    const Constant optimized = compare(pair, inputs, expected,
                                       guardsQdq ? Engine::Optimized : Engine::OptimizedKeepingQdq);
    if (!guardsQdq || !pair.outputGrid) return;
    // Interpolating in 8 bits is only one step off, which the tolerance for a rewrite lets through.
    if (const Deviation deviation =
            Deviation::between(plain, optimized, Tolerance::ofSteps(comparison_.options, 0));
        deviation.exceeds)
      throw Differs{pair.place,
                    fmt::format("{} differs {}, run alone optimized, from itself unoptimized",
                                pair.place, deviation.describe()),
                    deviation};
  }

  void check(const NodePair& pair) {
    const Tensors inputs = inputsFor(pair);
    if (!inputs.contains(Excerpt::inputName(pair.bounds.start)))
      throw Differs{pair.place, pair.place + " no longer reads its input"};
    const Expected expected = expectationFor(pair, inputs);
    if (all_ || pair.isRewritten()) compareOnCpu(pair, inputs, expected);
    if (runtime_.plugin()) compare(pair, inputs, expected, Engine::Plugin);
  }

  Comparison& comparison_;
  Runtime& runtime_;
  bool all_;
  // With the sample's shapes, and its small inputs' values.
  std::optional<Subject> known_;
  std::optional<Subject> knownResult_;
  uint64_t seed_ = 0;
  std::map<std::string, Compared> compared_;
  NodeChecks result_;
};

}  // namespace

bool isBeyondRuntime(const Run& run) {
  return std::ranges::any_of(
      std::array{"Could not find an implementation", "mode only supports", "opset", "IR version"},
      [&](const char* words) { return run.error.find(words) != std::string::npos; });
}

NodeChecks checkNodes(Comparison& comparison, bool all) {
  return NodeChecker(comparison, all).run();
}

}  // namespace resize_fix
