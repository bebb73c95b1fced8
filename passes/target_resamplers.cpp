// What target_refuses.cpp does for a Resize, with the same three rules, for GridSample, AffineGrid,
// RoiAlign and interpolations that are written without a Resize.
#include <fmt/ranges.h>

#include <ranges>

#include "lib/analysis/stored_data.h"
#include "lib/gate/convert.h"
#include "lib/gate/pins.h"
#include "lib/gate/resampler_search.h"
#include "lib/graph/walk.h"
#include "lib/support/text.h"
#include "passes/checks.h"

namespace resize_fix {
namespace {

// The first opset with the standard GridSample, and with a RoiAlign that says how it samples.
constexpr int kResamplersOpset = 16;

// The choices of a runner that have been written.
struct FollowedForResamplers {
  std::unordered_set<const Choice*> choices;
};

std::string subjectOf(const Resampler& node) {
  if (node.chain.empty()) return "";
  return fmt::format("{} interpolate from {} to {} without a Resize, and ",
                     counted(node.chain.size(), "node"), describe(node.data),
                     describe(node.output));
}

std::string helpForResampler(const Context& context, const Resampler& node,
                             const std::string& refusal) {
  if (const std::string_view why = node.whyUnsupported(); !why.empty())
    return fmt::format("the node is left as it is, since {}", why);
  if (const std::string pin = node.isStatic() ? "" : pinAllShapes(context.graph, context.options);
      !pin.empty())
    return "no replacement suits the target at every input shape; " +
           (context.options.onlySurveys ? std::string(kPinningHelps) : pin);
  if (refusal.empty())
    return "no replacement that the target takes computes the same; '-v' says why each declines";
  return fmt::format("no replacement suits the target, since {}; '-v' has the reason for each",
                     refusal);
}

// A newer opset may keep the node one operator, which is better than any replacement.
bool cureByNewerOpset(const Context& context, const Resampler& node, Diagnostic& found) {
  if (context.graph.opset() >= kResamplersOpset || context.options.opset) return false;
  const auto respelled =
      ResamplerSearch(context, node, kResamplersOpset, context.options.targets).findRespelled();
  auto conversion =
      respelled ? tryOpset(context, kResamplersOpset,
                           fmt::format("the target needs the {} of that opset", node.name()),
                           {node.source})
                : std::nullopt;
  if (conversion) found.fix(*respelled).with(std::move(conversion));
  return !found.edits.empty();
}

Diagnostics checkResampler(const Context& context, const Resampler& node) {
  const TargetSet& targets = context.options.targets;
  const auto verdict = targets.judge(node);
  if (!verdict) return {};
  // A complaint that is ignored must not hide another.
  std::vector<Complaint> complaints = targets.complaintsAbout(node);
  std::erase_if(complaints,
                [&](const Complaint& each) { return !context.options.rules.includes(each.rule); });
  if (complaints.empty()) return {};
  Diagnostic found =
      context.flag(node.source, complaints.front().rule, "{}{}", subjectOf(node),
                   fmt::join(complaints | std::views::transform(&Complaint::reason), "; and "));
  found.finding.complaints = std::move(complaints);

  ResamplerSearch search(context, node, node.opset, targets);
  if (node.whyUnsupported().empty()) {
    if (const auto respelled = search.findRespelled()) return found.fix(*respelled).requested();
    if (cureByNewerOpset(context, node, found)) return found.requested();
    if (const auto replace = search.find()) return found.fix(*replace).requested();
  }
  if (verdict->failure != Failure::Doubted)
    return found.help(helpForResampler(context, node, search.refusal()));
  found.finding.complaints.clear();
  return found.as(Severity::Note)
      .help(
          "the node is left as it is, since it is correct there otherwise, and no replacement does "
          "better");
}

Diagnostics followChoiceFor(const Context& context, const Resampler& node, const Choice& choice) {
  if (!choice.verdict || !choice.plan || !node.whyUnsupported().empty() ||
      !context.stateOf<FollowedForResamplers>().choices.insert(&choice).second)
    return {};
  const auto replace = ResamplerSearch(context, node, node.opset, context.options.targets)
                           .findAlternative(*choice.plan);
  if (!replace) return {};
  return context
      .flag(node.source, choice.verdict->rule(), "{}{}", subjectOf(node), choice.verdict->reason)
      .fix(*replace)
      .requested();
}

// Whether the node takes elements at places that follow from dynamic dimensions alone.
bool gathersByShape(const Graph& graph, const Node& node) {
  if (!node.is({"GatherND"}) || node.input(1) == nullptr || !node.isReachable()) return false;
  const auto isComputed = [](const Value& each) { return each.madeBy({"Shape"}) == nullptr; };
  const Values sources = upstreamOf({node.input(1)}, isComputed);
  const auto isFed = [](const Value* each) {
    return each->producer == nullptr && each->initializer == nullptr;
  };
  return std::ranges::none_of(sources, isFed) && !isDecidedByFile(graph, *node.input(1));
}

}  // namespace

// Such a chain has no sampling tables, so it cannot be distinguished from other uses of GatherND.
Diagnostics checkDynamicInterpolations(const Context& context) {
  const Request& options = context.options;
  if (options.targets.isGeneric() || options.onlySurveys) return {};
  for (const Node* node : context.graph.nodes()) {
    const auto verdict =
        gathersByShape(context.graph, *node) ? context.judgeInChain(*node) : std::nullopt;
    const std::string pin = verdict ? pinAllShapes(context.graph, options) : "";
    if (!pin.empty())
      return context
          .flag(node, Rule::TargetAdvice,
                "the node may be part of an interpolation on dynamic dimensions, and {}",
                verdict->reason)
          .as(Severity::Note)
          .help("only a static shape lets the tool check and replace it; " + pin);
  }
  return {};
}

Diagnostics checkResamplers(const Context& context) {
  Diagnostics all;
  const Request& options = context.options;
  const auto isRelevant = [](const Node* node) { return isResamplerOperator(*node); };
  if (options.targets.isGeneric() && options.choices.empty() &&
      std::ranges::none_of(context.graph.nodes(), isRelevant))
    return all;
  for (const Node* node :
       options.targets.isGeneric() ? std::vector<const Node*>() : context.graph.nodes()) {
    if (!isResamplerOperator(*node) || !node->isReachable()) continue;
    if (const auto why = whyNoResampler(context.graph, *node))
      all += context.flag(node, Rule::TargetRefuses, "the node is not valid: {}", *why);
  }
  std::unordered_set<const Node*> fixed;
  for (Resampler node : context.resamplers()) {
    // An AffineGrid may become a constant, which the next round can then use.
    const Node* maker = node.inputs.back().value->producer;
    if (fixed.contains(maker) && maker->is({"AffineGrid"})) continue;
    const Choice* choice = Site{context, context.graph, *node.source}.choice();
    if (choice != nullptr && choice->leavesNode) continue;
    if (options.namesBackend() || choice != nullptr)
      node = withStoredInputs(context.graph, std::move(node));
    Diagnostics found = choice != nullptr ? followChoiceFor(context, node, *choice) : Diagnostics();
    if (found.empty()) found = checkResampler(context, node);
    if (!found.empty() && !found.front().edits.empty()) fixed.insert(node.source);
    // After an opset change, the findings for the other nodes are out of date.
    if (!found.empty() && !found.front().companions.empty()) return found;
    all += std::move(found);
  }
  return all;
}

}  // namespace resize_fix
