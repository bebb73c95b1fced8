#include <onnx/onnx_pb.h>

#include <algorithm>
#include <set>

#include "lib/analysis/stored_data.h"
#include "lib/execute/comparison.h"
#include "lib/execute/node_samples.h"
#include "lib/execute/referee.h"
#include "lib/resize/apply_tables.h"
#include "lib/resize/read.h"
#include "lib/support/error.h"
#include "lib/support/limits.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

constexpr std::array kFormulaReasons{
    "the specification's formula, since the originals do not run",
    "the specification's formula, since ONNX Runtime may miscompute the originals",
    "the specification's formula, since a repair changes their numbers on purpose",
    "the specification's formula, since the originals do not run",
    "the formula of the approximation, which moves numbers on purpose"};

// The nodes, and the largest deviation, for each thing that they were compared with.
struct Compared {
  std::set<const NodePair*> nodes;
  Deviations deviations;
};

class NodeChecker {
 public:
  explicit NodeChecker(Comparison& comparison)
      : comparison_(comparison), runtime_(comparison.runtime) {}

  NodeChecks run(bool all) && {
    comparison_.time.begin("running each Resize alone");
    for (const NodePair& pair : comparison_.pairs) {
      try {
        if ((!all || pair.isResampler) && !pair.isRewritten()) continue;
        for (const NodeSample& sample : samplesFor(pair)) check(pair, sample);
      } catch (const OutOfTime&) {
        throw Error("{} left {}, and the nodes after it, unchecked", comparison_.time.describe(),
                    pair.place);
      }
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
  std::vector<NodeSample> samplesFor(const NodePair& pair) try {
    std::vector<NodeSample> samples = samplesOf(pair, comparison_.unlowered, comparison_.original);
    if (!pair.after.takes(samples[0])) throw Error("it reads a value that the original does not");
    return samples;
  } catch (const Error& error) {
    if (pair.isResampler) {
      comparison_.verification.caveats.push_back(
          fmt::format("{} was not run alone, since {}", pair.place, error.what()));
      return {};
    }
    throw Error("{} cannot be run alone, since {}", pair.place, error.what());
  }

  // A node that was folded into a constant is valid only for its own constant input.
  Constant storedData(const NodePair& pair) {
    const Graph& graph = comparison_.unlowered.graph();
    const auto foldEarlier = [&](const Node& node, Constant data) {
      const auto resize = isResize(node) ? readResize(graph, node) : std::nullopt;
      return resize ? applyTables(*resize, std::move(data)) : std::nullopt;
    };
    auto stored = computeFromStoredData(graph, *comparison_.unlowered.find(pair.bounds.start),
                                        limits::kResizedConstant, foldEarlier);
    if (!stored) throw Differs{pair.place, pair.place + " no longer reads its input"};
    return std::move(*stored);
  }

  // The formula uses our own tables, so comparing with it cannot reveal a mistake in them.
  // Therefore only as many values as the findings predicted may differ from ONNX Runtime's output
  // for the original.
  void compareWithOriginal(const NodePair& pair, const Constant& original, const Constant& result) {
    const Tolerance tolerance = isInteger(original.type) && !pair.outputGrid
                                    ? Tolerance::ofSteps({}, 0)
                                    : Tolerance::ofNode(comparison_.options, pair, original);
    const Deviation deviation = Deviation::between(original, result, tolerance);
    if (deviation.exceeding > pair.foretold)
      throw Differs{
          pair.place,
          fmt::format("{} differs from the original in {}, where its finding foretells {}",
                      pair.place, counted(deviation.exceeding, "value"), pair.foretold),
          deviation};
    result_.moved += deviation.exceeding;
  }

  Constant compare(const NodePair& pair, const Trial& trial, const Constant& expected,
                   std::string_view source, Engine engine) {
    const std::string run = fmt::format(
        "run alone {} at {}", engine == Engine::Unoptimized ? "unoptimized" : "optimized",
        describe(termsOf(trial.inputs.at(Trial::inputName(0)).shape)));
    Run after = runtime_.run(trial.model, engine, trial.inputs);
    if (!after && (originalRuns_ || (pair.isRewritten() &&
                                     !isBeyondRuntime(after, runtime_, comparison_.change.result))))
      throw Differs{pair.place, fmt::format("{} fails, {}. {}", pair.place, run, after.error)};
    if (!after.outputs.contains(Trial::kOutput))
      throw Error("{} cannot be {}. {}", pair.place, run, after.error);

    Constant& output = after.outputs.at(Trial::kOutput);
    const Deviation deviation = Deviation::between(
        expected, output, Tolerance::ofNode(comparison_.options, pair, expected));
    if (deviation.exceeding > 0)
      throw Differs{pair.place,
                    fmt::format("{} differs {}, {}, against {}", pair.place, deviation.describe(),
                                run, source),
                    deviation};
    Compared& compared = compared_[fmt::format("optimized and not, against {}", source)];
    compared.nodes.insert(&pair);
    compared.deviations.add(deviation);
    return std::move(output);
  }

  // Returns the unoptimized result.
  Constant compareBothWays(const NodePair& pair, const Trial& trial, const Constant& expected,
                           std::string_view source) {
    const Request& options = comparison_.change.options;
    const bool guardsQdq = options.qdqOrDefault() != QdqOption::Keep &&
                           (options.qdq || !options.preserves(comparison_.change.original));
    Constant plain = compare(pair, trial, expected, source, Engine::Unoptimized);
    const Constant optimized = compare(pair, trial, expected, source,
                                       guardsQdq ? Engine::Optimized : Engine::OptimizedKeepingQdq);
    if (!guardsQdq || !pair.outputGrid) return plain;
    // Interpolating in 8 bits is off by only one quantization step, which the tolerance for a
    // rewrite would accept.
    if (const Deviation deviation =
            Deviation::between(plain, optimized, Tolerance::ofSteps(comparison_.options, 0));
        deviation.exceeding > 0)
      throw Differs{pair.place,
                    fmt::format("{} differs {}, run alone optimized, from itself unoptimized",
                                pair.place, deviation.describe()),
                    deviation};
    return plain;
  }

  void check(const NodePair& pair, const NodeSample& sample) {
    const Referee referee(pair, sample);
    const Constant data = pair.after.readsData() ? referee.data() : storedData(pair);
    Run before;
    if (pair.before.takes(sample)) {
      const Trial trial = pair.before.trialAt(sample, data, true);
      before = runtime_.run(trial.model, Engine::Unoptimized, trial.inputs);
    }
    originalRuns_ = before.outputs.contains(Trial::kOutput);
    const Constant& original = before.outputs[Trial::kOutput];
    if (pair.followsNeighbour && original.shape != sample.tensors.at(pair.bounds.end).shape)
      originalRuns_ = false;
    const Trial trial = pair.after.trialAt(sample, data, true);
    const size_t movedBefore = result_.moved;
    if (originalRuns_ && (pair.intent == Intent::Kept || pair.intent == Intent::Unquantized)) {
      compareBothWays(pair, trial, original, "the original nodes");
    } else {
      const Constant result = compareBothWays(pair, trial, referee.expected(data),
                                              kFormulaReasons.at(static_cast<size_t>(pair.intent)));
      if (originalRuns_) compareWithOriginal(pair, original, result);
    }
    const bool cameOutAlike =
        originalRuns_ && pair.intent == Intent::Moved && result_.moved == movedBefore;
    if (pair.isMiscomputed && !cameOutAlike && result_.miscomputed.empty())
      result_.miscomputed = pair.place;
  }

  Comparison& comparison_;
  Runtime& runtime_;
  // Whether the original of the node that is being checked runs.
  bool originalRuns_ = false;
  std::map<std::string, Compared> compared_;
  NodeChecks result_;
};

}  // namespace

bool isBeyondRuntime(const Run& run, Runtime& runtime, const ModelFile& model) {
  if (run.ending == Run::Ending::LacksKernel) return true;
  Subject subject(model);
  for (const Node* node : subject.resizes()) {
    const auto resize = readResize(subject.graph(), *node);
    if (resize && TargetSet({runtime.target()}).judgeLimits(*resize)) return true;
  }
  // If ONNX Runtime cannot even run an empty graph with this IR version and opset, they are too new
  // for it.
  onnx::ModelProto empty;
  empty.set_ir_version(model.proto().ir_version());
  empty.add_opset_import()->set_version(subject.graph().opset());
  writeValueInfo(*empty.mutable_graph()->add_input(), "x", ElementType::Float, {});
  *empty.mutable_graph()->add_output() = empty.graph().input(0);
  return !runtime.run({empty.SerializeAsString()}, Engine::Unoptimized,
                      {{"x", Constant::scalar(ElementType::Float, 0)}});
}

NodeChecks checkNodes(Comparison& comparison, bool all) {
  return NodeChecker(comparison).run(all);
}

}  // namespace resize_fix
