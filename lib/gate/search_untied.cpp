// The part of Search that keeps a model working at other input shapes than the declared ones.
#include "lib/gate/search.h"
#include "lib/plan/proof.h"

namespace resize_fix {
namespace {

constexpr double kMostExtraCost = 1.1;

// Whether the node resizes the axis, or would at another shape: a size may equal the declared
// dimension by chance. Sizes always include the batch and the channels, so those two axes do not
// count.
bool isResized(const Resize& declared, const Resize& free, size_t axis) {
  return !declared.keeps(axis) || (axis > 1 && declared.keeps(1) && !free.keeps(axis));
}

// A cache of the results for static nodes. Each result needs a proof at many dimensions, and a
// function that is called thousands of times has the same node in each call.
struct Untied {
  std::unordered_map<std::string, Rewrite> rewrites;
};

// The node with the batch left dynamic, and with `alsoImage` the resized and spatial axes too.
// Channels are fixed by weights in any real model.
Resize openedUp(Resize resize, const Resize& free, bool alsoImage) {
  const Resize declared = resize;
  const size_t last = declared.changedAxes().empty() ? 0 : declared.changedAxes().back();
  for (size_t axis = 0; axis < resize.rank(); ++axis) {
    const Axis& open = free.axes[axis];
    if (isResized(declared, free, axis)) {
      if (alsoImage) resize.axes[axis] = open;
      continue;
    }
    // A constant size on such an axis already restricts the node to its declared dimension.
    const bool isPassedOn = free.keeps(axis) || (free.bySizes && !open.scaleOrSize.isConstant());
    // A last axis whose size is computed may be a batch that was transposed there.
    const bool isComputed = declared.bySizes && !declared.spelling.stored;
    if (!isPassedOn || !(axis == 0 || (alsoImage && axis > 1 && (axis < last || isComputed))))
      continue;
    resize.axes[axis].input = open.input;
    if (resize.bySizes) resize.axes[axis].scaleOrSize = open.input;
  }
  return resize;
}

// The same operations on an input of another shape. Nothing if they would need shape arithmetic,
// which the backends that accept other shapes refuse or fold.
std::optional<Plan> planFor(const Resize& node, const Plan& plan) {
  Plan other = Plan::startOf(node);
  for (StepId id = 1; id < plan.steps.size(); ++id) {
    Step step = plan.steps[id];
    if (step.is<op::Length, op::Parameter>()) return std::nullopt;
    if (auto* resize = std::get_if<Resize>(&step.operation)) {
      const Terms& shape = other.steps[step.inputs[0]].shape;
      for (size_t axis = 0; axis < resize->rank(); ++axis) {
        Axis& each = resize->axes[axis];
        each.input = shape.at(axis);
        each.relation = resize->parameter != nullptr ? node.axes.at(axis).relation : std::nullopt;
        if (resize->parameter != nullptr) each.scaleOrSize = node.axes.at(axis).scaleOrSize;
        if (resize->parameter == nullptr && !each.scaleOrSize.isConstant()) return std::nullopt;
      }
    }
    other.add(std::move(step.operation), std::move(step.inputs));
  }
  return other;
}

bool holdsBatch(const Step& step) {
  const auto* reshape = step.as<op::Reshape>();
  const auto* resize = step.as<Resize>();
  return (reshape != nullptr && !reshape->shape.empty() && reshape->shape[0] > 0) ||
         (resize != nullptr && resize->bySizes && resize->parameter == nullptr &&
          resize->axes[0].scaleOrSize.isConstant());
}

bool holdsFor(const Resize& open, bool alsoImage, const Plan& plan) {
  if (!alsoImage) return std::ranges::none_of(plan.steps, holdsBatch);
  const auto other = planFor(open, plan);
  return other && prove(open, *other).holds();
}

// The Tie of a rewrite that is known to work only at the declared shape.
Tie tieOfTied(const Rewrite& rewrite) {
  const Resize* only = rewrite.plan().onlyResize();
  return only != nullptr && only->bySizes && !rewrite.node().bySizes ? Tie::Sizes : Tie::Lengths;
}

}  // namespace

std::optional<Rewrite> Search::findHoldingFor(const Resize& free, bool alsoImage,
                                              const Rewrite& tied) const {
  const Resize& node = problem_.resize;
  std::vector<TargetSet::Timed> timed = gate_.targets.costs();
  // Without timings, we cannot know that other operators are as fast as the backend's own Resize.
  const bool mustKeepResize = timed.empty() && keepsResize(tied.form());
  if (timed.empty()) timed = {{"", &measured::kOnnxRuntime}};
  const Search search(site_, free, problem_.opset, gate_.targets);
  for (const Form form : selectedForms()) {
    // A matrix would spread infinities, and any other attributes have been tried or are ruled out.
    const bool isOut = form == Form::Fold || form == Form::ComputedGather ||
                       (mustKeepResize && !keepsResize(form)) ||
                       (form != tied.form() && (form == Form::MatMul || form == Form::Respell)) ||
                       (form == Form::MatMul && !free.hasTables());
    const auto found = isOut ? std::nullopt : search.findAmong({form});
    auto plan = found ? planFor(node, found->plan()) : std::nullopt;
    if (!plan || std::ranges::any_of(timed, [&](const TargetSet::Timed& each) {
          return timeOf(*plan, node, *each.costs) >
                 kMostExtraCost * timeOf(tied.plan(), node, *each.costs);
        }))
      continue;
    plan->action = found->plan().action;
    auto rewrite = gate_.pass(node, form, *plan).rewrite;
    if (rewrite && rewrite->fix().kind <= tied.fix().kind &&
        holdsFor(free, alsoImage, rewrite->plan()))
      return rewrite;
  }
  return std::nullopt;
}

Rewrite Search::untie(Rewrite rewrite, const Resize& free) const {
  const Resize& node = problem_.resize;
  bool hasStaticImage = false;
  for (size_t axis = 0; axis < node.rank(); ++axis)
    hasStaticImage |= isResized(node, free, axis) && node.axes[axis].input.isConstant();
  for (const bool alsoImage : {true, false}) {
    if (alsoImage && !hasStaticImage) continue;
    const Resize open = openedUp(node, free, alsoImage);
    const auto knownIn = [](const Axis& axis) {
      return std::pair(axis.input.isConstant(), axis.scaleOrSize.isConstant());
    };
    const bool isOpener = !std::ranges::equal(open.axes, node.axes, {}, knownIn, knownIn);
    auto untied = !isOpener || holdsFor(open, alsoImage, rewrite.plan())
                      ? rewrite
                      : findHoldingFor(open, alsoImage, rewrite);
    if (!untied) continue;
    untied->fix_.tie = alsoImage || !hasStaticImage ? Tie::None : tieOfTied(*untied);
    return std::move(*untied);
  }
  rewrite.fix_.tie = tieOfTied(rewrite);
  return rewrite;
}

std::optional<Rewrite> Search::leastTied(std::optional<Rewrite> rewrite) const {
  const Resize& node = problem_.resize;
  if (!rewrite || gate_.onlyForetells || rewrite->form() == Form::Fold ||
      rewrite->plan().quantization || site_.mayTie())
    return rewrite;
  const Resize free = site_.atOtherShapes(node);
  if (!node.isStatic() || !node.spelling.stored || keepsResize(rewrite->form()) ||
      node.kernel.coordinates == Coordinates::Crop || node.policy != Policy::Stretch ||
      node.spelling.axes)
    return untie(std::move(*rewrite), free);

  const std::string key =
      fmt::format("{} {} {} {} {} {} {}", node.describe(), describe(node.inputShape()),
                  describe(free.inputShape()), nameOf(node.type), node.readsConstant,
                  problem_.opset, rewrite->fix().action);
  auto& found = site_.context.stateOf<Untied>().rewrites;
  if (const auto earlier = found.find(key); earlier != found.end()) {
    const Rewrite& like = earlier->second;
    auto same = like.fix().action == rewrite->fix().action
                    ? rewrite
                    : gate_.pass(node, like.form(), like.plan()).rewrite;
    if (same) {
      same->fix_.tie = like.fix().tie;
      return same;
    }
  }
  Rewrite untied = untie(std::move(*rewrite), free);
  // A Resize in a plan may refer to the node's own tensors, so such a plan is not cached.
  if (!untied.plan().has<Resize>()) found.emplace(key, untied);
  return untied;
}

}  // namespace resize_fix
