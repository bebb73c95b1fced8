#include "lib/forms/search.h"

#include <algorithm>

#include "lib/graph/quantization.h"
#include "lib/resize/write.h"

namespace resize_fix {
namespace {

MaybeRewrite plan(Rule form, const Problem& problem) {
  switch (form) {
    case Rule::Respell:
      return planRespell(problem);
    case Rule::WrapResize:
      return planWrapResize(problem);
    case Rule::SplitAxes:
      return planSplitAxes(problem);
    case Rule::Slice:
      return planSlice(problem);
    case Rule::Gather:
      return planGather(problem);
    case Rule::SliceConcat:
      return planSliceConcat(problem);
    case Rule::DepthToSpace:
      return planDepthToSpace(problem);
    case Rule::ConvTranspose:
      return planConvolution(problem);
    case Rule::WeightedGather:
      return planWeightedGather(problem);
    case Rule::MatMul:
      return planMatMul(problem);
    case Rule::ComputedGather:
      return planComputedGather(problem);
    default:
      return std::nullopt;
  }
}

// A matrix beats many taps, and in 8 bits it rounds once an axis where taps round each.
bool prefersMatrix(const Problem& problem) {
  const Resize& resize = problem.resize;
  if (problem.quantization) return rangeOf(problem.quantization->type).second <= UINT8_MAX;
  return std::ranges::any_of(resize.changedAxes(), [&](size_t axis) {
    const auto table = resize.table(axis);
    return table && table->entries() > 8.0 * static_cast<double>(table->size());
  });
}

// Only a Resize or a convolution tells such a target that a fifth axis is the batch.
bool suitsBatchAxis(Rule form, const Problem& problem) {
  if (!problem.targets.any(&Target::hasNoBatchAxis)) return true;
  const bool marksBatch = form <= Rule::SplitAxes || form == Rule::ConvTranspose;
  const size_t rank = problem.resize.rank();
  return (rank < 3 || problem.resize.keeps(0)) && (rank <= 4 || marksBatch);
}

}  // namespace

MaybeRewrite findRewrite(const Problem& problem, const RuleSelection& rules) {
  if (problem.targets.judgeTensors(problem.resize)) return std::nullopt;
  std::vector<Rule> forms = problem.targets.forms();
  const auto taps = std::ranges::find(forms, Rule::WeightedGather);
  const auto matrix = std::ranges::find(forms, Rule::MatMul);
  if (taps < matrix && matrix != forms.end() && prefersMatrix(problem))
    std::iter_swap(taps, matrix);

  MaybeRewrite lastResort;
  for (const Rule form : forms) {
    if (lastResort && form == Rule::ComputedGather) break;
    MaybeRewrite rewrite =
        rules.includes(form) && suitsBatchAxis(form, problem) ? plan(form, problem) : std::nullopt;
    if (!rewrite) continue;
    rewrite->form = form;
    if (problem.quantization && !rewrite->staysQuantized)
      rewrite->action +=
          ", in floating point between the DQ and the Q, since 8 bits would lose more than 2 steps";
    if (!rewrite->isLastResort) return rewrite;
    lastResort = std::move(rewrite);
  }
  return lastResort;
}

void applyRewrite(Graph& graph, const Node& node, const Problem& problem, const Rewrite& rewrite) {
  if (rewrite.respelled) {
    writeResize(graph, node, *rewrite.respelled);
    return;
  }
  graph.setOpset(node, problem.opset);
  const Value* input = node.input(0);
  if (isBarrier(input->producer)) input = input->producer->input(0);
  Emitter emitter(graph, node, input, problem.targets,
                  rewrite.staysQuantized ? problem.quantization : std::nullopt);
  graph.replace(node, {rewrite.emit(emitter, input)});
}

}  // namespace resize_fix
