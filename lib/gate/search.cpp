#include "lib/gate/search.h"

#include "lib/gate/moved_values.h"
#include "lib/resize/compare.h"

namespace resize_fix {
namespace {

// A matrix beats many taps, and in 8 bits it rounds once an axis where taps round each.
bool prefersMatrix(const Problem& problem) {
  if (problem.quantization) return problem.quantization->has8Bits();
  return std::ranges::any_of(problem.resize.changedAxes(), [&](size_t axis) {
    const auto table = problem.resize.table(axis);
    return table && table->entries() > 8.0 * static_cast<double>(table->size());
  });
}

// For a scale of 7/4, a ConvTranspose computes four outputs for each that is kept.
bool wastesConvolution(const Resize& resize) {
  constexpr int64_t kLargestStride = 5;
  return std::ranges::any_of(resize.changedAxes(), [&](size_t axis) {
    const Ratio scale = resize.fixedScale(axis).value_or(Ratio());
    return scale.denominator > 1 && scale.numerator > kLargestStride;
  });
}

}  // namespace

Variants variantsOf(Form form, const Problem& problem) {
  constexpr std::array kForms{respell,      wrapResize,     splitAxes,  stridedSlice,
                              depthToSpace, convolution,    gather,     weightedGather,
                              matMul,       computedGather, sliceConcat};
  return kForms.at(static_cast<size_t>(form))(problem);
}

Search::Search(const Site& site, const Resize& resize, int opset, const TargetSet& targets)
    : site_(site),
      gate_{targets, site.options().rules, opset},
      problem_{resize,
               opset,
               site.options().sizes != SizesOption::Never,
               targets.any(&Target::prefersEmptyRoiTensor),
               targets.any(&Target::prefersQuantized) ? Quantization::around(site.graph, site.node)
                                                      : std::nullopt,
               [gate = gate_](const Resize& part, const Plan& plan) {
                 return gate.pass(part, Form::WrapResize, plan).rewrite.has_value();
               }} {}

std::optional<Rewrite> Search::find(std::optional<Form> except) const {
  std::vector<Form> forms = gate_.targets.forms();
  const auto taps = std::ranges::find(forms, Form::WeightedGather);
  const auto matrix = std::ranges::find(forms, Form::MatMul);
  if (taps < matrix && prefersMatrix(problem_)) std::iter_swap(taps, matrix);
  std::erase_if(forms,
                [&](Form form) { return form == except || !gate_.rules.includes(ruleOf(form)); });
  if (problem_.resize.hasTables()) return findAmong(forms);

  const auto lastResorts = std::ranges::stable_partition(forms, [&](Form form) {
    return form != Form::MatMul &&
           !(form == Form::ConvTranspose && wastesConvolution(problem_.resize));
  });
  auto rewrite = findAmong({forms.begin(), lastResorts.begin()});
  return rewrite ? rewrite : findAmong({lastResorts.begin(), lastResorts.end()});
}

// Each variant quantized first, where the targets prefer that.
std::vector<Plan> Search::plansOf(Form form) const {
  const auto refusal = gate_.targets.judgeTensors(problem_.resize);
  const bool isHopeless = form <= Form::SplitAxes && gate_.targets.refusesEveryResize();
  auto [plans, why] = refusal      ? declined("{}", refusal->reason)
                      : isHopeless ? declined("the targets take no Resize")
                                   : variantsOf(form, problem_);
  if (plans.empty()) site_.log("{} declines: {}", infoOf(ruleOf(form)).name, why);
  if (!problem_.quantization) return plans;
  // Thousands of roundings are never accurate, and slow to add up.
  constexpr size_t kMostArithmetic = 512;
  std::vector<Plan> quantized;
  for (Plan& plan : plans) {
    const auto arithmetic =
        static_cast<size_t>(std::ranges::count_if(plan.steps, &Step::is<op::Elementwise>));
    if (!plan.has<op::Range>() && arithmetic <= kMostArithmetic)
      quantized.emplace_back(plan).quantization = problem_.quantization;
    plan.action +=
        ", in floating point between the DQ and the Q, since integers would lose too many steps";
  }
  std::erase_if(plans, [](const Plan& plan) { return plan.has<Resize>(); });
  return quantized + plans;
}

std::optional<Rewrite> Search::findAmong(const std::vector<Form>& forms) const {
  std::vector<std::pair<Form, Plan>> doubted;
  const auto pass = [&](Form form, const Plan& plan, bool takesDoubted) {
    Gate::Answer answer = gate_.pass(problem_.resize, form, plan, takesDoubted);
    if (!answer.rewrite) site_.log("{} declines: {}", infoOf(ruleOf(form)).name, answer.refusal);
    if (answer.isDoubted) doubted.emplace_back(form, plan);
    return std::move(answer.rewrite);
  };
  for (const Form form : forms) {
    for (const Plan& plan : plansOf(form)) {
      if (auto rewrite = pass(form, plan, false)) return rewrite;
    }
  }
  for (const auto& [form, plan] : doubted) {
    if (auto rewrite = pass(form, plan, true)) return rewrite;
  }
  return std::nullopt;
}

std::optional<Search::Approximation> Search::approximate() const {
  std::optional<Approximation> best;
  const double errorIfLeft = gate_.targets.errorIfLeft(problem_.resize);
  if (errorIfLeft == 0) return best;
  forEachSpelling(problem_, problem_.resize, [&](const Resize& candidate) {
    const bool isRight = !gate_.targets.judge(candidate) && !onnxRuntimeMiscomputes(candidate);
    const auto error = isRight ? largestError(problem_.resize, candidate) : std::nullopt;
    if (error && *error < (best ? best->error : errorIfLeft - kWeightTolerance))
      best = {candidate, *error};
    return true;
  });
  return best;
}

}  // namespace resize_fix
