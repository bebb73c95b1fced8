#include <algorithm>
#include <cmath>

#include "lib/support/error.h"
#include "lib/verify/samples.h"
#include "lib/verify/trial.h"

namespace resize_fix {
namespace {

Tolerance toleranceFor(Graph& graph, const Value& output, ElementType type,
                       const VerifyOptions& options) {
  const Node* maker = output.producer;
  if (maker != nullptr && maker->isDequantize()) {
    if (const auto grid = Grid::of(graph, *maker))
      return Tolerance::ofSteps(options, 1, std::abs(grid->scale));
  }
  // Other integers may be labels or indices.
  if (!isFloating(type))
    return Tolerance::ofSteps(options, maker != nullptr && maker->isQuantize() ? 1 : 0);
  const bool narrow = type == ElementType::Float16 || type == ElementType::BFloat16;
  return narrow ? Tolerance::ofFloats(options, 4e-3, 4e-3)
                : Tolerance::ofFloats(options, 1e-5, 1e-4);
}

bool hasIntent(const Trial& trial, Intent intent) {
  return std::ranges::count(trial.pairs, intent, &NodePair::intent) > 0;
}

}  // namespace

WholeModelCheck::WholeModelCheck(Trial& trial) : trial_(trial) {
  for (const NodePair& pair : trial.pairs) {
    if (pair.inMainGraph && pair.isRewritten()) probes_.push_back({pair.bounds.end});
  }
  chooseReference();
  if (hasReference()) return;
  if (!findSamples(trial.change.result))
    throw Error(
        "the result does not run on {}; if it needs particular inputs, give them with "
        "--verify-input. {}",
        isDynamic_ ? "any of the shapes tried" : "the inputs tried", lastError_);
  references_.clear();
}

void WholeModelCheck::chooseReference() {
  if (hasIntent(trial_, Intent::Approximated) || hasIntent(trial_, Intent::Unquantized)) {
    why_ = "its numbers were changed on request";
    return;
  }
  why_ = "a repair changes its numbers on purpose";
  if (!hasIntent(trial_, Intent::Repaired)) {
    const bool runs = findSamples(trial_.change.original);
    why_ = runs ? "" : fmt::format("the original does not run ({})", lastError_);
    if (runs) return;
  }
  // Comparing the result with a copy of itself would prove nothing.
  if (runnableOf(trial_.repaired.file()).bytes == runnableOf(trial_.change.result).bytes) return;
  referenceName_ = "the original with only the repairs";
  findSamples(trial_.repaired.file());
}

bool WholeModelCheck::findSamples(const ModelFile& model) {
  Samples samples(trial_.result, trial_.original, trial_.options);
  isDynamic_ = samples.isDynamic();
  reference_ = &model;
  trial_.runtime.load(runnableOf(model, probes_), Engine::Unoptimized);
  std::string firstError;
  samples.search([&](const Tensors& inputs) {
    Run run = trial_.runtime.run(inputs);
    if (firstError.empty()) firstError = run.error;
    if (!run) return false;
    trial_.samples.push_back(inputs);
    references_.push_back(std::move(run.outputs));
    return true;
  });
  lastError_ = firstError;
  return hasReference();
}

void WholeModelCheck::dropReference(const std::string& why) {
  references_.clear();
  why_ = why;
}

std::optional<Differs> WholeModelCheck::compareOutputs(const Tensors& expected,
                                                       const Tensors& actual, Gaps& gaps) const {
  Graph& graph = trial_.result.graph();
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
    const Gap gap = Gap::between(wanted, actual.at(output->name),
                                 toleranceFor(graph, *output, wanted.type, trial_.options));
    gaps.add(gap);
    if (gap.exceeds && !first)
      first = {place, fmt::format("{} differs {} from {}", place, gap.describe(), referenceName_),
               gap};
  }
  return first;
}

// Later layers can magnify a rounding, above all where they quantize. So each rewritten node is
// judged on what reaches it, and the layers after it are then given the reference's values.
void WholeModelCheck::holdRewrittenNodes(size_t sample) {
  const Tensors& reference = references_[sample];
  Tensors inputs = trial_.samples[sample];
  std::vector<Probe> held;
  for (const Probe& probe : probes_) {
    if (!reference.contains(probe.name)) continue;
    held.push_back({probe.name, reference.at(probe.name).type});
    inputs.emplace(probe.name, reference.at(probe.name));
  }
  // Both are run this way: ONNX Runtime keeps float16 in float32 between nodes, but not at an
  // input.
  const auto outputsOf = [&](const ModelFile& model) {
    Run run = trial_.runtime.run(runnableOf(model, held), Engine::Unoptimized, inputs);
    if (!run)
      throw Error("the outputs differ, and the run that would show where failed. {}", run.error);
    return std::move(run.outputs);
  };
  const Tensors before = outputsOf(*reference_);
  const Tensors after = outputsOf(trial_.change.result);
  for (const NodePair& pair : trial_.pairs) {
    const auto own = after.find(Probe{pair.bounds.end}.ownName());
    if (own == after.end()) continue;
    const Constant& expected = before.at(own->first);
    if (const Gap gap =
            Gap::between(expected, own->second, pair.tolerance(expected, trial_.options));
        gap.exceeds)
      throw Differs{pair.place,
                    fmt::format("{} differs {} from {}, in the whole model", pair.place,
                                gap.describe(), referenceName_),
                    gap};
  }
  Gaps ignored;
  if (auto differs = compareOutputs(before, after, ignored)) throw std::move(*differs);
}

void WholeModelCheck::showOptimizer(const Tensors& unoptimized) {
  const Run run = trial_.runtime.run(runnableOf(trial_.change.result), Engine::Optimized,
                                     trial_.samples.front());
  Gaps gaps;
  for (const Value* output : trial_.result.graph().main().outputs) {
    if (!run.outputs.contains(output->name)) continue;
    const Constant& wanted = unoptimized.at(output->name);
    gaps.add(Gap::between(wanted, run.outputs.at(output->name),
                          toleranceFor(trial_.result.graph(), *output, wanted.type, {})));
  }
  trial_.checks.push_back(
      "the whole result with the optimizer against without, which decides nothing: " +
      (run ? gaps.describe() : "it fails. " + run.error));
}

void WholeModelCheck::finish() {
  const VerifyOptions& options = trial_.options;
  const bool hasOwnTolerance = options.absolute || options.relative || options.steps;
  Gaps gaps;
  std::string shapes;
  Tensors first;
  std::vector<size_t> magnified;
  trial_.runtime.load(runnableOf(trial_.change.result), Engine::Unoptimized);
  for (size_t sample = 0; sample < trial_.samples.size(); ++sample) {
    const std::string at = describe(trial_.samples[sample]);
    if (!shapes.ends_with(at)) shapes += (shapes.empty() ? "" : "; ") + at;
    const Run run = trial_.runtime.run(trial_.samples[sample]);
    if (!run && isBeyondRuntime(run)) throw Error("the result does not run. {}", run.error);
    if (!run)
      throw Differs{"", fmt::format("the result fails at {}, where {} runs. {}", at, referenceName_,
                                    run.error)};
    if (sample == 0) first = run.outputs;
    auto differs =
        hasReference() ? compareOutputs(references_[sample], run.outputs, gaps) : std::nullopt;
    if (differs && (hasOwnTolerance || probes_.empty())) throw std::move(*differs);
    if (differs) magnified.push_back(sample);
  }
  for (const size_t sample : magnified) holdRewrittenNodes(sample);

  if (isDynamic_ && shapes.find(';') == std::string::npos)
    shapes += " (it took no other shape that was tried)";
  const std::string reason = why_.empty() ? "" : ", since " + why_;
  trial_.checks.push_back(
      hasReference()
          ? fmt::format("the whole model at {}, unoptimized, against {}{}: {}", shapes,
                        referenceName_, reason, gaps.describe())
          : fmt::format("the whole model runs at {}, but is compared only node by node{}", shapes,
                        reason));
  if (!magnified.empty())
    trial_.checks.emplace_back(
        "that is the rewritten nodes' rounding, magnified by later layers: given the same values "
        "after those nodes, the outputs agree");
  showOptimizer(first);
}

}  // namespace resize_fix
