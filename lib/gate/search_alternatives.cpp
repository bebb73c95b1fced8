// The plans to try on a backend of which nothing is known, and so nothing can be ruled out.
#include <set>

#include "lib/gate/search.h"

namespace resize_fix {
namespace {

// Whether the node resizes a float32 NCHW image, which nearly every backend supports.
bool isFloatImage(const Resize& resize) {
  return resize.rank() == 4 && resize.keeps(0) && resize.keeps(1) &&
         resize.type == ElementType::Float && !resize.spelling.axes;
}

// One plan for each combination of the choices that backends treat differently: scales or sizes,
// with or without `axes`, and the node's own coordinate mode or one of the two most common ones.
std::vector<Plan> distinctSpellings(const Problem& problem) {
  std::vector<Plan> plans;
  std::set<std::tuple<bool, bool, Coordinates>> seen;
  forEachSpelling(problem, problem.resize, [&](const Resize& candidate) {
    const Coordinates coordinates = candidate.kernel.coordinates;
    const std::tuple kind(candidate.bySizes, candidate.spelling.axes.has_value(), coordinates);
    const bool isCommon = coordinates == Coordinates::Asymmetric ||
                          coordinates == Coordinates::HalfPixel ||
                          coordinates == problem.resize.kernel.coordinates;
    if (isCommon && !seen.contains(kind) && problem.passes(problem.resize, Plan::of(candidate))) {
      seen.insert(kind);
      plans.emplace_back(Plan::of(candidate)).action = "write it as " + candidate.describe();
    }
    return true;
  });
  return plans;
}

}  // namespace

std::vector<Plan> Search::plansToRun(Form form) const {
  if (form == Form::Respell) return distinctSpellings(problem_);
  Search search = *this;
  // An NPU keeps a quantized plan on the device. The same plans in floating point follow.
  search.problem_.quantization = quantizationOf(site_, problem_.resize);
  search.problem_.passes = [&](const Resize& part, const Plan& plan) {
    const Resize* inner = plan.onlyResize();
    return (inner == nullptr || isFloatImage(*inner)) && problem_.passes(part, plan);
  };
  const bool casts = !keepsResize(form) && fitsInFloat(problem_.resize.type);
  return search.plansOf(form, false) + (casts ? search.plansOf(form, true) : std::vector<Plan>());
}

std::optional<Rewrite> Search::findAlternative(const Alternative& wanted) const {
  const Form form = wanted.form;
  if (!gate_.rules.includes(ruleOf(form)) || infoOf(form).propose == nullptr) return std::nullopt;
  Gate gate = gate_;
  gate.substitute = wanted.substitute;
  std::optional<Rewrite> rewrite;
  if (form == Form::Fold && wanted.variant == 0) rewrite = fold().rewrite;
  size_t passed = 0;
  for (const Plan& plan : form == Form::Fold ? std::vector<Plan>() : plansToRun(form)) {
    auto passing = gate.pass(problem_.resize, form, plan, true).rewrite;
    if (!passing || passed++ < wanted.variant) continue;
    rewrite = std::move(passing);
    break;
  }
  if (rewrite) rewrite->fix_.isChosen = true;
  return rewrite;
}

void forEachAlternative(bool likely, const std::function<bool(const Alternative&)>& visit) {
  using enum Form;
  const std::vector likelyForms{Fold, WrapResize, Slice, Gather, WeightedGather, MatMul};
  if (likely) {
    for (size_t variant = 0; visit({Respell, variant});) ++variant;
    for (const Form form : likelyForms) visit({form});
    return;
  }
  // The third substitute of a Gather is Slices, which is also a separate replacement.
  constexpr size_t kSubstitutes = 2;
  for (const Form form : allForms()) {
    if (form == Respell || form == Fold) continue;
    for (size_t variant = 0; visit({form, variant}); ++variant) {
      for (size_t substitute = 0; substitute < kSubstitutes; ++substitute)
        visit({form, variant, substitute});
    }
  }
}

std::string nameOf(const Alternative& plan) {
  const std::string_view form = infoOf(ruleOf(plan.form)).name;
  if (plan.variant == 0 && !plan.substitute) return std::string(form);
  return fmt::format(
      "{}, variant {}{}", form, plan.variant + 1,
      plan.substitute ? std::string(1, static_cast<char>('a' + *plan.substitute)) : "");
}

std::optional<Rewrite> asChosen(std::optional<Rewrite> best, const Site& site, const Resize& resize,
                                int opset) {
  const Choice* choice = site.choice();
  if (!best || best->form() == Form::Respell || choice == nullptr || !choice->plan) return best;
  auto chosen = Search(site, resize, opset, site.targets()).findAlternative(*choice->plan);
  return chosen && !keepsResize(chosen->form()) ? chosen : best;
}

}  // namespace resize_fix
