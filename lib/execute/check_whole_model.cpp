#include <algorithm>
#include <cmath>
#include <utility>

#include "lib/execute/comparison.h"
#include "lib/execute/samples.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

bool hasIntent(const Comparison& comparison, Intent intent) {
  return std::ranges::count(comparison.pairs, intent, &NodePair::intent) > 0;
}

}  // namespace

WholeModelCheck::WholeModelCheck(Comparison& comparison) : comparison_(comparison) {
  for (const NodePair& pair : comparison.pairs) {
    if (pair.inMainGraph && pair.isRewritten()) probes_.push_back({pair.bounds.end});
  }
  chooseReference();
  if (hasReference() || isCut_) return;
  if (!findSamples(comparison.change.result) && !isCut_)
    throw Error(
        "the result does not run on {}; if it needs particular inputs, give them with "
        "--verify-input. {}",
        isDynamic_ ? "any of the shapes tried" : "the inputs tried", lastError_);
  references_.clear();
}

void WholeModelCheck::chooseReference() {
  const bool isRequested =
      hasIntent(comparison_, Intent::Approximated) || hasIntent(comparison_, Intent::Unquantized);
  if (isRequested || hasIntent(comparison_, Intent::Repaired)) requireToRunLikeOriginal();
  if (isRequested) {
    why_ = "its numbers were changed on request";
    return;
  }
  why_ = "a repair changes its numbers on purpose";
  if (!hasIntent(comparison_, Intent::Repaired)) {
    const bool runs = findSamples(comparison_.change.original);
    why_ = runs ? "" : fmt::format("the original does not run ({})", lastError_);
    if (runs || isCut_) return;
  }
  // Comparing the result with a copy of itself would prove nothing.
  if (runnableOf(comparison_.repaired.file()).bytes == runnableOf(comparison_.change.result).bytes)
    return;
  referenceName_ = "the original with only the repairs";
  findSamples(comparison_.repaired.file());
}

// For when the original cannot be the reference for the values. The result must still run on the
// inputs on which the original runs.
void WholeModelCheck::requireToRunLikeOriginal() {
  const ModelFile& result = comparison_.change.result;
  findSamples(comparison_.change.original);
  std::vector<Tensors> samples = std::exchange(samples_, {});
  samples.resize(std::exchange(references_, {}).size());
  // An approximation states at which shapes it is valid, and the first sample is the simplest.
  if (hasIntent(comparison_, Intent::Approximated))
    samples.resize(std::min<size_t>(samples.size(), 1));
  isCut_ = false;
  try {
    for (const Tensors& inputs : samples) {
      if (const Run run = comparison_.runtime.run(runnableOf(result), Engine::Unoptimized, inputs);
          !run)
        throw Differs{"", fmt::format("the result fails at {}, where the original runs. {}",
                                      describe(inputs), run.error)};
    }
  } catch (const OutOfTime&) {
    comparison_.verification.unchecked.emplace_back(
        "whether the result runs wherever the original does");
  }
}

bool WholeModelCheck::findSamples(const ModelFile& model) {
  Samples samples(comparison_.result, comparison_.original, comparison_.options);
  isDynamic_ = samples.isDynamic();
  reference_ = &model;
  comparison_.runtime.load(runnableOf(model, probes_), Engine::Unoptimized);
  std::string firstError;
  // Leave time for running the result on each sample, and for running the nodes alone.
  comparison_.time.begin("running the whole model", 0.4);
  samples.search([&](const Tensors& inputs) {
    Run run;
    try {
      run = comparison_.runtime.run(inputs);
    } catch (const OutOfTime&) {
      isCut_ = true;
      return Samples::Answer::Stop;
    }
    if (firstError.empty()) firstError = run.error;
    if (!run) return Samples::Answer::Refused;
    samples_.push_back(inputs);
    references_.push_back(std::move(run.outputs));
    return Samples::Answer::Taken;
  });
  lastError_ = firstError;
  return hasReference();
}

void WholeModelCheck::dropReference(const std::string& why) {
  references_.clear();
  why_ = why;
}

std::optional<Differs> WholeModelCheck::compareOutputs(const Tensors& expected,
                                                       const Tensors& actual,
                                                       Deviations& deviations) const {
  const Graph& graph = comparison_.result.graph();
  std::optional<Differs> first;
  for (const Value* output : graph.main().outputs) {
    const std::string place = fmt::format("output '{}'", output->name);
    if (!expected.contains(output->name))
      throw Error("{} is not a tensor of numbers, so it cannot be compared", place);
    if (!actual.contains(output->name)) return Differs{place, place + " is missing"};
    const Constant& wanted = expected.at(output->name);
    if (!wanted.values.empty() &&
        std::ranges::all_of(wanted.values, [](double value) { return std::isnan(value); }))
      throw Error("{} is all NaN on noise; give real inputs with --verify-input", place);
    const Deviation deviation =
        Deviation::between(wanted, actual.at(output->name),
                           Tolerance::ofOutput(comparison_.options, graph, *output, wanted.type));
    deviations.add(deviation);
    if (deviation.exceeding > 0 && !first)
      first = {place,
               fmt::format("{} differs {} from {}", place, deviation.describe(), referenceName_),
               deviation};
  }
  return first;
}

// Later layers can magnify a rounding error, especially if they quantize. So each rewritten node is
// judged on the inputs that reach it, and the layers after it are given the reference's values.
void WholeModelCheck::holdRewrittenNodes(size_t sample) {
  const Tensors& reference = references_[sample];
  Tensors inputs = samples_[sample];
  std::vector<Probe> held;
  for (const Probe& probe : probes_) {
    if (!reference.contains(probe.name)) continue;
    held.push_back({probe.name, reference.at(probe.name).type});
    inputs.emplace(probe.name, reference.at(probe.name));
  }
  // Both models are run with these extra inputs, because ONNX Runtime keeps float16 values in
  // float32 between nodes, but not at an input.
  const auto outputsOf = [&](const ModelFile& model) {
    Run run = comparison_.runtime.run(runnableOf(model, held), Engine::Unoptimized, inputs);
    if (!run)
      throw Error("the outputs differ, and the run that would show where failed. {}", run.error);
    return std::move(run.outputs);
  };
  const Tensors before = outputsOf(*reference_);
  const Tensors after = outputsOf(comparison_.change.result);
  for (const NodePair& pair : comparison_.pairs) {
    const auto own = after.find(Probe{pair.bounds.end}.ownName());
    if (own == after.end()) continue;
    const Constant& expected = before.at(own->first);
    if (const Deviation deviation = Deviation::between(
            expected, own->second, Tolerance::ofNode(comparison_.options, pair, expected));
        deviation.exceeding > 0)
      throw Differs{pair.place,
                    fmt::format("{} differs {} from {}, in the whole model", pair.place,
                                deviation.describe(), referenceName_),
                    deviation};
  }
  Deviations ignored;
  if (auto differs = compareOutputs(before, after, ignored)) throw std::move(*differs);
}

// The optimizer may change values. But it must not make the result fail, or change the shapes of
// its outputs, unless it does so to the original too.
void WholeModelCheck::checkOptimizer(std::span<const Tensors> unoptimized) {
  const Graph& graph = comparison_.result.graph();
  const Runnable result = runnableOf(comparison_.change.result);
  comparison_.runtime.load(result, Engine::Optimized);
  Deviations deviations;
  std::string error;
  for (size_t sample = 0; sample < unoptimized.size(); ++sample) {
    const Tensors& inputs = samples_[sample];
    const auto keepsShapes = [&](const Run& run) {
      return run && std::ranges::all_of(run.outputs, [&](const auto& output) {
               const auto wanted = unoptimized[sample].find(output.first);
               return wanted == unoptimized[sample].end() ||
                      wanted->second.shape == output.second.shape;
             });
    };
    const Run run = comparison_.runtime.run(inputs);
    if (!keepsShapes(run)) {
      if (keepsShapes(comparison_.runtime.run(runnableOf(comparison_.change.original),
                                              Engine::Optimized, inputs)))
        throw Differs{
            "", fmt::format(
                    "with the optimizer, the result {} at {}, where the original does not. {}",
                    run ? "gives outputs of other shapes" : "fails", describe(inputs), run.error)};
      comparison_.runtime.load(result, Engine::Optimized);
    }
    if (error.empty()) error = run.error;
    for (const Value* output : graph.main().outputs) {
      if (!run.outputs.contains(output->name)) continue;
      const Constant& wanted = unoptimized[sample].at(output->name);
      deviations.add(Deviation::between(wanted, run.outputs.at(output->name),
                                        Tolerance::ofOutput({}, graph, *output, wanted.type)));
    }
  }
  comparison_.verification.checks.push_back(
      "the whole result with the optimizer on and off (for information): " +
      (error.empty() ? deviations.describe() : "it fails. " + error));
}

void WholeModelCheck::compareSample(size_t sample, Deviations& deviations, Tensors& outputs) {
  const VerifyOptions& options = comparison_.options;
  const Tensors& inputs = samples_[sample];
  Run run = comparison_.runtime.run(inputs);
  const bool originalRuns = hasReference() && reference_ == &comparison_.change.original;
  if (!run && !originalRuns && isBeyondRuntime(run, comparison_.runtime, comparison_.change.result))
    throw Error("the result does not run. {}", run.error);
  if (!run)
    throw Differs{"", fmt::format("the result fails at {}, where {} runs. {}", describe(inputs),
                                  referenceName_, run.error)};
  outputs = std::move(run.outputs);
  auto differs =
      hasReference() ? compareOutputs(references_[sample], outputs, deviations) : std::nullopt;
  if (!differs) return;
  if (options.absolute || options.relative || options.steps || probes_.empty())
    throw std::move(*differs);
  try {
    holdRewrittenNodes(sample);
  } catch (const OutOfTime&) {
    throw Error("{}, and {} ended the run that would show why", differs->reason,
                comparison_.time.describe());
  }
  isMagnified_ = true;
  comparison_.runtime.load(runnableOf(comparison_.change.result), Engine::Unoptimized);
}

void WholeModelCheck::describeRuns(const std::string& shapes, const Deviations& deviations) {
  Verification& verification = comparison_.verification;
  const std::string reason = why_.empty() ? "" : ", since " + why_;
  verification.checks.push_back(
      hasReference()
          ? fmt::format("the whole model at {}, unoptimized, against {}{}: {}", shapes,
                        referenceName_, reason, deviations.describe())
          : fmt::format("the whole model runs at {}, but is compared only node by node{}", shapes,
                        reason));
  if (!isMagnified_) return;
  verification.checks.emplace_back(
      "that is the rewritten nodes' rounding, magnified by later layers: given the same values "
      "after those nodes, the outputs agree");
  verification.caveats.push_back("only the nodes agree, and the whole model's outputs differ by " +
                                 deviations.describeLargest());
}

void WholeModelCheck::finish() {
  auto& unchecked = comparison_.verification.unchecked;
  Deviations deviations;
  std::string shapes;
  std::vector<Tensors> outputs(samples_.size());
  size_t done = 0;
  comparison_.time.begin("running the whole result");
  comparison_.runtime.load(runnableOf(comparison_.change.result), Engine::Unoptimized);
  try {
    for (; done < outputs.size(); ++done) {
      compareSample(done, deviations, outputs[done]);
      const std::string at = describe(samples_[done]);
      if (!shapes.ends_with(at)) shapes += (shapes.empty() ? "" : "; ") + at;
    }
  } catch (const OutOfTime&) {
    isCut_ = true;
  }
  if (isCut_)
    unchecked.emplace_back(done == 0 ? "the whole model" : "the whole model at further inputs");
  if (done == 0) return;
  if (isDynamic_ && !isCut_ && shapes.find(';') == std::string::npos)
    shapes += " (it took no other shape that was tried)";
  describeRuns(shapes, deviations);
  try {
    comparison_.time.begin("running the whole result with the optimizer");
    checkOptimizer(std::span(outputs).first(done));
  } catch (const OutOfTime&) {
    unchecked.emplace_back("the whole model with the optimizer");
  }
}

}  // namespace resize_fix
