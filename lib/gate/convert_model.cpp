#include "lib/gate/convert_model.h"

#include <algorithm>

#include "lib/gate/pins.h"
#include "lib/opset/conversion.h"
#include "lib/resize/read.h"

namespace resize_fix {
namespace {

// Whether a node that we cannot read would still mean the same.
bool isSameVersion(int from, int to) {
  return (from >= 13 && to >= from) || (from >= 11 && from <= 12 && to >= 11 && to <= 12);
}

struct Unreachable {
  std::unordered_set<int> opsets;
};

}  // namespace

std::optional<Rewrite> rewriteForOpset(const Site& site, const Resize& resize, int opset) {
  static const TargetSet kGeneric;
  auto spelling = Search(site, resize, opset, kGeneric).findAmong({Form::Respell});
  const bool onlyRelabels = spelling && spelling->plan().onlyResize()->kernel == resize.kernel;
  if (spelling && (onlyRelabels || site.options().rules.includes(Rule::Respell))) return spelling;
  // Writing the table of a node that is still broken into the graph would make the fault permanent.
  if (site.context.hasOpenFault(site.node)) return std::nullopt;
  return asChosen(Search(site, resize, opset, site.targets()).find(Form::Respell), site, resize,
                  opset);
}

bool convertOpset(Context& context, int opset, std::string_view reason, bool reportsObstacles,
                  const std::unordered_set<const Node*>& exempt) {
  auto& unreachable = context.stateOf<Unreachable>().opsets;
  if (!reportsObstacles && unreachable.contains(opset)) return false;
  Graph& graph = context.graph;
  OpsetConversion conversion(graph, opset);
  std::vector<OpsetConversion::Obstacle> obstacles = conversion.obstacles();

  struct Conversion {
    const Node* node;
    std::optional<Resize> resize;
    std::optional<Rewrite> rewrite;
  };
  std::vector<Conversion> resizes;
  Fix fix{FixKind::Exact,
          fmt::format("convert it to opset {}, keeping what each Resize computes", opset),
          FixProof::Equal};
  for (const Node* node : graph.nodes()) {
    if (!isResize(*node) || exempt.contains(node)) continue;
    const Site site{context, graph, *node};
    const auto resize = site.readRunnable();
    resizes.push_back(
        {node, resize, resize ? rewriteForOpset(site, *resize, opset) : std::nullopt});
    const auto& rewrite = resizes.back().rewrite;
    fix.proof = std::min(fix.proof, rewrite ? rewrite->fix().proof : FixProof::None);
    if (rewrite) fix.tie = std::max(fix.tie, rewrite->fix().tie);
    if (rewrite || (!resize && isSameVersion(node->opset, opset))) continue;
    const std::string pin = resize && !resize->isStatic() ? inputShapeOptions(context) : "";
    obstacles.push_back(
        {node, resize && !context.hasOpenFault(*node)
                   ? fmt::format(
                         "nothing there{} computes {}{}",
                         context.options.targets.isGeneric() ? "" : " that the targets take",
                         resize->describe(),
                         pin.empty() ? "" : " for every shape; add, with your own lengths, " + pin)
                   : "it has a fault of its own"});
  }

  if (!obstacles.empty()) {
    unreachable.insert(opset);
    if (!reportsObstacles) return false;
    for (const auto& [node, why] : obstacles) {
      context
          .flag(node, Rule::OpsetConversion, "{} cannot be converted to opset {}: {}", node->op(),
                opset, why)
          .help(fmt::format("the model stays at opset {}", graph.opset()))
          .leave();
    }
    return false;
  }
  if (!context
           .flag(nullptr, Rule::OpsetConversion, "the model has opset {}, and {}", graph.opset(),
                 reason)
           .as(Severity::Note)
           .fix(fix)) {
    unreachable.insert(opset);
    return false;
  }
  conversion.apply();
  for (const auto& [node, resize, rewrite] : resizes) {
    if (!rewrite) {
      graph.setOpset(*node, opset);
      continue;
    }
    // Under a rule that is on, so that no selection of forms can hide a moved value.
    if (rewrite->form() != Form::Respell || rewrite->fix().kind != FixKind::Exact) {
      const Rule rule = context.options.rules.includes(ruleOf(rewrite->form()))
                            ? ruleOf(rewrite->form())
                            : Rule::OpsetConversion;
      std::ignore = context
                        .flag(node, rule, "opset {} has no one Resize that runs as {}", opset,
                              resize->describe())
                        .as(Severity::Note)
                        .fix(rewrite->fix());
    }
    rewrite->apply(graph, *node);
  }
  return true;
}

}  // namespace resize_fix
