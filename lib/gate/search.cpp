#include "lib/gate/search.h"

#include <cmath>

#include "lib/analysis/stored_data.h"
#include "lib/resize/compare.h"
#include "lib/support/limits.h"
#include "lib/target/onnx_runtime.h"

namespace resize_fix {
namespace {

// A matrix is faster than many taps. In 8 bits it also rounds once per axis, and not once per tap.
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

Search::Search(const Site& site, const Resize& resize, int opset, const TargetSet& targets)
    : site_(site),
      gate_{targets, site.options().rules, opset, site.options().onlySurveys},
      problem_{resize,
               opset,
               site.options().sizes != SizesOption::Never,
               targets.prefersEmptyRoiTensor(),
               targets.prefersQuantized() ? quantizationOf(site, resize) : std::nullopt,
               [gate = gate_](const Resize& part, const Plan& plan) {
                 return gate.pass(part, Form::WrapResize, plan).rewrite.has_value();
               }} {
  if (isTiny(resize) || targets.costs().empty()) return;
  problem_.timeOf = [gate = gate_, resize](const Plan& part) {
    return gate.timeOf(resize, part.has<op::MatMul>() ? Form::MatMul : Form::WeightedGather, part);
  };
}

std::optional<Quantization> Search::quantizationOf(const Site& site, const Resize& resize) {
  // The last node of an interpolation chain does not read the chain's data input.
  return resize.kernel.quirks.isListed ? std::nullopt : Quantization::around(site.graph, site.node);
}

void Search::logDecline(Form form, std::string_view why) const {
  site_.log("{} declines: {}", infoOf(ruleOf(form)).name, why);
}

std::vector<Form> Search::selectedForms() const {
  std::vector<Form> forms = gate_.targets.forms();
  const auto taps = std::ranges::find(forms, Form::WeightedGather);
  const auto matrix = std::ranges::find(forms, Form::MatMul);
  if (taps < matrix && prefersMatrix(problem_)) std::iter_swap(taps, matrix);
  std::erase_if(forms, [&](Form form) { return !gate_.rules.includes(ruleOf(form)); });
  return forms;
}

std::optional<Rewrite> Search::find(std::optional<Form> except) const {
  std::vector<Form> forms = selectedForms();
  std::erase(forms, except);
  const Resize& resize = problem_.resize;
  if (resize.isStatic() && resize.hasTables()) return findAmong(forms);

  // A backend that we don't know may refuse a ConvTranspose on dynamic dimensions, as onnx2tf does.
  const bool isGuessing = gate_.targets.isGuessing();
  const auto lastResorts = std::ranges::stable_partition(forms, [&](Form form) {
    if (form != Form::ConvTranspose) return form != Form::MatMul || resize.hasTables();
    return !(isGuessing && !resize.isStatic()) &&
           (resize.hasTables() || !wastesConvolution(resize));
  });
  auto rewrite = findAmong({forms.begin(), lastResorts.begin()});
  return rewrite ? rewrite : findAmong({lastResorts.begin(), lastResorts.end()});
}

// The plans of the replacement. The quantized version of each comes first, if the targets prefer
// it.
std::vector<Plan> Search::plansOf(Form form, bool castsToFloat) const {
  const auto refusal = gate_.targets.judgeTensors(problem_.resize);
  const bool isHopeless = keepsResize(form) && gate_.targets.refusesEveryResize();
  const auto variants = infoOf(form).propose;
  auto [plans, why] = refusal        ? declined("{}", refusal->reason)
                      : isHopeless   ? declined("the targets take no Resize")
                      : castsToFloat ? inFloat(problem_, variants)
                                     : variants(problem_);
  if (plans.empty()) logDecline(form, why);
  if (!problem_.quantization) return plans;
  // A plan that rounds thousands of times is never accurate, and its error is slow to compute.
  constexpr size_t kMostArithmetic = 512;
  std::vector<Plan> quantized;
  for (Plan& plan : plans) {
    const auto arithmetic =
        static_cast<size_t>(std::ranges::count_if(plan.steps, &Step::is<op::Elementwise>));
    if (!plan.has<op::Range>() && arithmetic <= kMostArithmetic)
      quantized.emplace_back(plan).quantization = problem_.quantization;
    plan.action +=
        ", in floating point between the DQ and the Q, since no integer replacement that the "
        "target takes is accurate enough";
  }
  std::erase_if(plans, [](const Plan& plan) { return plan.has<Resize>(); });
  return quantized + plans;
}

std::vector<Search::Candidate> Search::fromFastest(const std::vector<Form>& forms,
                                                   bool castsToFloat) const {
  std::vector<Candidate> candidates;
  for (const Form form : forms) {
    for (Plan& plan : plansOf(form, castsToFloat)) {
      const double time = gate_.timeOf(problem_.resize, form, plan);
      candidates.push_back({form, std::move(plan), time});
    }
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::time);
  return candidates;
}

Gate::Answer Search::fold() const {
  const Resize& resize = problem_.resize;
  if (!resize.readsConstant) return {{}, "its data is no constant"};
  if (Facts{resize.type, resize.outputShape()}.elementCount().value_or(INT64_MAX) >
      limits::kResizedConstant)
    return {{}, fmt::format("its output may have more than {} elements", limits::kResizedConstant)};
  auto data = computeFromStoredData(site_.graph, *site_.node.input(0), limits::kResizedConstant);
  if (!data)
    return {{},
            fmt::format(
                "its data has more than {} elements, or comes from an operator that is not folded",
                limits::kResizedConstant)};
  return gate_.fold(resize, std::move(*data));
}

std::optional<Rewrite> Search::findAmong(const std::vector<Form>& forms) const {
  auto rewrite = findAmong(forms, false);
  if (rewrite || !fitsInFloat(problem_.resize.type)) return rewrite;
  std::vector<Form> replacements = forms;
  std::erase_if(replacements, [](Form form) { return keepsResize(form) || form == Form::Fold; });
  return findAmong(replacements, true);
}

std::optional<Rewrite> Search::findAmong(const std::vector<Form>& forms, bool castsToFloat) const {
  std::vector<Candidate> doubted;
  const auto taken = [&](Form form, Gate::Answer answer) {
    if (!answer.rewrite) logDecline(form, answer.refusal);
    return std::move(answer.rewrite);
  };
  const auto pass = [&](Form form, const Plan& plan) {
    Gate::Answer answer = gate_.pass(problem_.resize, form, plan);
    if (answer.isDoubted) doubted.push_back({form, plan});
    return taken(form, std::move(answer));
  };
  std::vector<Form> timed;
  for (const Form form : forms) {
    if (form == Form::Fold) {
      if (auto rewrite = taken(form, fold())) return rewrite;
    } else if (problem_.timeOf && !keepsResize(form)) {
      timed.push_back(form);
    } else {
      for (const Plan& plan : plansOf(form, castsToFloat)) {
        if (auto rewrite = pass(form, plan)) return rewrite;
      }
    }
  }
  for (const Candidate& each : fromFastest(timed, castsToFloat)) {
    if (auto rewrite = pass(each.form, each.plan)) return rewrite;
  }
  for (const Candidate& each : doubted) {
    if (auto rewrite = taken(each.form, gate_.pass(problem_.resize, each.form, each.plan, true)))
      return rewrite;
  }
  return std::nullopt;
}

std::optional<Search::Faster> Search::findFaster(bool isBeforeConv) const {
  constexpr double kMostRatio = 0.5;
  if (!problem_.timeOf) return std::nullopt;
  const Resize& resize = problem_.resize;
  const auto timeBesideNode = [&](const Plan& plan) {
    TimeBeside worst{0, 0};
    for (const TargetSet::Timed& each : gate_.targets.costs()) {
      const TimeBeside time = timeBeside(plan, resize, *each.costs, isBeforeConv);
      if (time.ratio > worst.ratio) worst = time;
    }
    return worst;
  };
  std::vector<Form> forms = selectedForms();
  std::erase_if(forms, [&](Form form) {
    return keepsResize(form) || form == Form::Fold || (form == Form::MatMul && !resize.hasTables());
  });
  for (const Candidate& each : fromFastest(forms, false)) {
    if (!std::isfinite(each.time) || timeBesideNode(each.plan).ratio >= kMostRatio) continue;
    // The only doubt about ComputedGather is its shape arithmetic, which these backends have run.
    auto rewrite =
        gate_.pass(resize, each.form, each.plan, each.form == Form::ComputedGather).rewrite;
    if (!rewrite || rewrite->fix().kind != FixKind::Exact) continue;
    // Without --faster or a target with a fallback, the result is used only for a note.
    if (site_.options().faster || gate_.targets.hasFallback()) {
      auto untied = leastTied(rewrite);
      if (timeBesideNode(untied->plan()).ratio < kMostRatio) rewrite = std::move(untied);
    }
    const TimeBeside time = timeBesideNode(rewrite->plan());
    if (time.ratio < kMostRatio) return Faster{std::move(*rewrite), time};
  }
  return std::nullopt;
}

std::optional<Search::Approximation> Search::approximate() const {
  std::optional<Approximation> best;
  const double errorIfLeft = gate_.targets.errorIfLeft(problem_.resize);
  if (errorIfLeft == 0) return best;
  forEachSpelling(problem_, problem_.resize, [&](const Resize& candidate) {
    // Integers that are only copied may be labels, which interpolation would ruin.
    const Resize& node = problem_.resize;
    if (isInteger(node.type) && node.kernel.mode == Mode::Nearest &&
        candidate.kernel.mode != Mode::Nearest)
      return true;
    const bool isRight = !gate_.targets.judge(candidate) && !onnxRuntimeMiscomputes(candidate);
    const auto error = isRight ? largestError(problem_.resize, candidate) : std::nullopt;
    if (error && *error < (best ? best->error : errorIfLeft - kWeightTolerance))
      best = {candidate, *error};
    return true;
  });
  return best;
}

}  // namespace resize_fix
