#include "lib/gate/resampler_search.h"

#include "lib/forms/resampler_forms.h"
#include "lib/resampler/interpolation.h"

namespace resize_fix {
namespace {

// The node with the batch that it has in `free`.
Resampler withBatchOf(Resampler node, const Resampler& free) {
  if (!node.tables) {
    node.data[0] = free.data[0];
    node.output[0] = free.output[0];
    return node;
  }
  Resize tables = *node.tables;
  if (node.order[0] != 0 || !tables.keeps(0) || tables.bySizes) return node;
  node.data[0] = node.output[0] = tables.axes[0].input = free.data[0];
  node.tables = std::make_shared<const Resize>(std::move(tables));
  return node;
}

// Whether the node has a static dimension that is dynamic in `free`. Channels do not count, because
// the weights of any real model fix them.
bool holdsMore(const Resampler& node, const Resampler& free) {
  const auto holds = [](const Terms& own, const Terms& open, bool skipsChannels) {
    for (size_t axis = 0; axis < own.size(); ++axis) {
      if (own[axis].isConstant() && !open[axis].isConstant() && !(skipsChannels && axis == 1))
        return true;
    }
    return false;
  };
  return holds(node.data, free.data, true) ||
         holds(node.output, free.output, !node.is(Resampler::Kind::AffineGrid));
}

}  // namespace

ResamplerSearch::ResamplerSearch(const Context& context, Resampler node, int opset,
                                 const TargetSet& targets)
    : site_{context, context.graph, *node.source},
      node_(std::move(node)),
      gate_{targets, context.options.rules, opset, context.options.onlySurveys} {}

std::optional<Rewrite> ResamplerSearch::findAmong(const Resampler& node,
                                                  const std::vector<Form>& forms,
                                                  bool takesDoubted) {
  for (const Form form : forms) {
    if (!gate_.rules.includes(ruleOf(form))) continue;
    const auto decline = [&](std::string_view why) {
      site_.log("{} declines: {}", infoOf(ruleOf(form)).name, why);
    };
    const Variants variants = propose(form, {node, gate_.opset, gate_.targets.prefersLastAxis()});
    if (variants.plans.empty()) decline(variants.declined);
    for (const Plan& plan : variants.plans) {
      Gate::Answer answer = gate_.pass(node, form, plan, takesDoubted);
      if (answer.rewrite) return std::move(answer.rewrite);
      decline(answer.refusal);
      if (refusal_.empty() && !plan.has<op::Resample>() && !answer.isDoubted)
        refusal_ = answer.refusal;
    }
  }
  return std::nullopt;
}

std::optional<Rewrite> ResamplerSearch::findFor(const Resampler& node) {
  if (gate_.targets.needsStaticShapes() && !node.isStatic()) return std::nullopt;
  if (node.tables) return Search(site_, *node.tables, gate_.opset, gate_.targets).find();
  if (const auto fixed = asInterpolation(node)) {
    if (auto rewrite = findFor(*fixed)) {
      rewrite->fix_.action += ", since its constant grid samples each axis by itself";
      return rewrite;
    }
  }
  // Shape arithmetic always counts as doubted, but a dynamic node needs it.
  return findAmong(node, formsFor(node), !node_.isStatic());
}

// Returns nothing if the fix may restrict the model to its declared input shape.
std::optional<Resampler> ResamplerSearch::atOtherShapes() const {
  if (gate_.onlyForetells || site_.mayTie()) return std::nullopt;
  std::vector<Facts> facts;
  facts.reserve(node_.inputs.size());
  InputFacts inputs;
  for (const Resampler::Input& input : node_.inputs)
    inputs.push_back(&facts.emplace_back(site_.context.atOtherShapes(*input.value)));
  Resampler free = node_;
  if (!node_.tables) {
    const auto read = readResampler(site_.graph, site_.node, inputs);
    return read && read->rank() == node_.rank() ? read : std::nullopt;
  }
  // Only the batch can vary: the indices of an interpolation already fix its other dimensions.
  if (facts[0].shape && facts[0].shape->size() == free.rank())
    free.data[0] = facts[0].shape->front();
  return free;
}

std::optional<edit::Replace> ResamplerSearch::editOf(std::optional<Rewrite> rewrite) const {
  if (!rewrite) return std::nullopt;
  edit::Replace replace{std::move(*rewrite), {}};
  for (const Resampler::Input& input : node_.inputs) replace.inputs.emplace_back(input.value);
  if (!std::ranges::is_sorted(node_.order))
    replace.inputs[0] = Operand::op("Transpose", {replace.inputs[0]}, {{"perm", node_.order}});
  return replace;
}

std::optional<edit::Replace> ResamplerSearch::findRespelled() {
  return node_.tables ? std::nullopt : editOf(findAmong(node_, {Form::Respell}, false));
}

std::optional<edit::Replace> ResamplerSearch::find() {
  if (auto respelled = findRespelled()) return respelled;
  auto rewrite = findFor(node_);
  if (!rewrite && !node_.tables && node_.isStatic())
    rewrite = findAmong(node_, formsFor(node_), true);
  const auto free = rewrite ? atOtherShapes() : std::nullopt;
  if (!free) {
    if (rewrite) rewrite->fix_.tie = Tie::None;
    return editOf(std::move(rewrite));
  }
  Resampler held = node_;
  if (const Resampler open = withBatchOf(node_, *free); holdsMore(node_, open)) {
    auto untied = findFor(open);
    // Accept only the same kind of plan. Other operators were not chosen for the declared shape,
    // because they are slower.
    const auto kindOf = [](const Rewrite& each) {
      return std::tuple(each.form(), each.plan().has<op::Length>(),
                        each.plan().has<op::GatherElements>());
    };
    if (untied && kindOf(*untied) == kindOf(*rewrite))
      std::tie(rewrite, held) = std::pair(std::move(untied), open);
  }
  rewrite->fix_.tie = holdsMore(held, *free) ? Tie::Lengths : Tie::None;
  return editOf(std::move(rewrite));
}

std::optional<edit::Replace> ResamplerSearch::findAlternative(const Alternative& wanted) {
  if (node_.tables)
    return editOf(Search(site_, *node_.tables, gate_.opset, gate_.targets).findAlternative(wanted));
  if (!gate_.rules.includes(ruleOf(wanted.form))) return std::nullopt;
  Gate gate = gate_;
  gate.substitute = wanted.substitute;
  size_t passed = 0;
  for (const Plan& plan : propose(wanted.form, {node_, gate.opset}).plans) {
    auto rewrite = gate.pass(node_, wanted.form, plan, true).rewrite;
    if (!rewrite || passed++ < wanted.variant) continue;
    rewrite->fix_.isChosen = true;
    if (const auto free = plan.onlyResample() == nullptr ? atOtherShapes() : std::nullopt)
      rewrite->fix_.tie = holdsMore(node_, *free) ? Tie::Lengths : Tie::None;
    return editOf(std::move(rewrite));
  }
  return std::nullopt;
}

}  // namespace resize_fix
