#include "lib/gate/convert.h"

#include <algorithm>

#include "lib/analysis/misfit.h"
#include "lib/gate/pins.h"
#include "lib/gate/resampler_search.h"
#include "lib/opset/conversion.h"
#include "lib/resize/read.h"

namespace resize_fix {
namespace {

// Whether a node that we cannot read would still mean the same in the other opset.
bool isSameVersion(int from, int to) {
  return (from >= 13 && to >= from) || (from >= 11 && from <= 12 && to >= 11 && to <= 12);
}

struct Unreachable {
  std::unordered_set<int> opsets;
};

// The diagnostic for the rewrite of one node in a conversion. It is reported as a note, unless the
// node only gets the new opset or equivalent attributes.
Diagnostic noteOf(const Site& site, const Rewrite& rewrite) {
  // Use a rule that is enabled, so that no selection of replacements can hide a changed output
  // value.
  const Rule own = ruleOf(rewrite.form());
  Diagnostic note = site.flag(site.options().rules.includes(own) ? own : Rule::OpsetConversion,
                              "no single Resize of opset {} computes {}", rewrite.opset(),
                              rewrite.node().describe());
  note.as(Severity::Note).fix(rewrite.fix(), {rewrite}).mandatory();
  return rewrite.form() == Form::Respell && rewrite.fix().kind == FixKind::Exact ? note.silent()
                                                                                 : note;
}

// `pin` tells the user how to make the node's shape static, if that is what it lacks.
Diagnostic unconvertible(const Context& context, const Node& node, int opset, std::string_view why,
                         const std::string& pin = "") {
  return context
      .flag(&node, Rule::OpsetConversion, "{} cannot be converted to opset {}: {}", node.op(),
            opset, why)
      .help(fmt::format("the model stays at opset {}{}", context.graph.opset(),
                        pin.empty() ? "" : "; " + pin));
}

Diagnostic withoutEquivalent(const Site& site, const Resize& resize, int opset) {
  const std::string pin = pinToMakeStatic(site);
  const std::string why =
      fmt::format("that opset has no operators that {}compute {}{}",
                  site.targets().isGeneric() ? "" : "the targets support and that ",
                  resize.describe(), pin.empty() ? "" : " for every shape");
  return unconvertible(site.context, site.node, opset, why, pin);
}

// Replaces each GridSample, AffineGrid and RoiAlign that the opset cannot express, and adds it to
// `replaced`.
Diagnostics replaceMissingResamplers(const Context& context, int opset, Nodes& replaced) {
  Diagnostics notes;
  for (const Node* each : context.graph.nodes()) {
    const bool isOpen =
        isResamplerOperator(*each) && each->isStandard() && !replaced.contains(each);
    const auto node = isOpen ? readResampler(context.graph, *each) : std::nullopt;
    if (!node || node->existsIn(opset, node->rank()) || !node->whyUnsupported().empty()) continue;
    const auto replace = ResamplerSearch(context, withStoredInputs(context.graph, *node), opset,
                                         context.options.targets)
                             .find();
    if (!replace) continue;
    replaced.insert(each);
    notes +=
        context.flag(each, Rule::OpsetConversion, "opset {} has no such {}", opset, node->name())
            .as(Severity::Note)
            .fix(*replace)
            .mandatory();
  }
  return notes;
}

}  // namespace

std::optional<Rewrite> rewriteForOpset(const Site& site, const Resize& resize, int opset) {
  static const TargetSet kGeneric;
  const Search generic(site, resize, opset, kGeneric);
  auto spelling = generic.findAmong({Form::Respell});
  // The same attributes compute the same at every shape.
  if (spelling && spelling->plan().onlyResize()->kernel != resize.kernel) {
    const auto untied = generic.leastTied(spelling);
    if (untied->form() == Form::Respell) spelling = untied;
  }
  const bool onlyRelabels = spelling && spelling->plan().onlyResize()->kernel == resize.kernel;
  if (spelling && (onlyRelabels || site.options().rules.includes(Rule::Respell))) return spelling;
  // Writing the table of a node that is still broken into the graph would make the fault permanent.
  if (site.hasOpenFault() || !site.options().repairsMayLower) return std::nullopt;
  const Search search(site, resize, opset, site.targets());
  return asChosen(search.leastTied(search.find(Form::Respell)), site, resize, opset);
}

Diagnostics convertOpset(const Context& context, int opset, std::string_view reason,
                         const Nodes& exempt) {
  const Graph& graph = context.graph;
  Nodes replaced = exempt;
  Diagnostics replacements = replaceMissingResamplers(context, opset, replaced);
  const auto conversion = std::make_shared<const OpsetConversion>(graph, opset, replaced);
  Diagnostics faults;
  for (const auto& [node, why] : conversion->obstacles()) {
    // A static node has simpler replacements.
    const bool suggestsPin = node->added && !context.options.onlySurveys;
    faults += unconvertible(context, *node, opset,
                            node->added ? why + "; the node is part of a replacement" : why,
                            suggestsPin ? pinAllShapes(graph, context.options) : "");
  }
  if (const Node* node = opset < 11 ? findUnlikeBranches(graph) : nullptr)
    faults += unconvertible(context, *node, opset, "its branches may differ in shape");

  Diagnostic converted = context.flag(nullptr, Rule::OpsetConversion,
                                      "the model has opset {}, and {}", graph.opset(), reason);
  Fix fix{FixKind::Exact,
          fmt::format("convert it to opset {}, keeping what each Resize computes", opset),
          replacements.empty() ? FixProof::Equal : FixProof::Sampled};
  converted.companions = std::move(replacements);
  for (const Node* node : graph.nodes()) {
    if (!isResize(*node) || exempt.contains(node)) continue;
    const Site site{context, graph, *node};
    const auto resize = site.readRunnable();
    const auto rewrite = resize ? rewriteForOpset(site, *resize, opset) : std::nullopt;
    fix.proof = std::min(fix.proof, rewrite ? rewrite->fix().proof : FixProof::None);
    if (rewrite) {
      converted.with(noteOf(site, *rewrite));
    } else if (!resize && isSameVersion(node->opset, opset)) {
      converted.with(site.flag(Rule::OpsetConversion, "")
                         .as(Severity::Note)
                         .fix(FixKind::Exact, "", edit::Relabel{opset})
                         .silent());
    } else if (resize && !site.hasOpenFault()) {
      faults += withoutEquivalent(site, *resize, opset);
    } else {
      faults += unconvertible(context, *node, opset, "it has a fault of its own");
    }
  }
  if (!faults.empty()) return faults;
  return converted.as(Severity::Note).fix(fix, {edit::Convert{conversion}}).requested();
}

std::optional<Diagnostic> tryOpset(const Context& context, int opset, std::string_view reason,
                                   const Nodes& exempt) {
  auto& unreachable = context.stateOf<Unreachable>().opsets;
  if (unreachable.contains(opset) || !context.options.rules.includes(Rule::OpsetConversion))
    return std::nullopt;
  Diagnostics conversion = convertOpset(context, opset, reason, exempt);
  if (conversion.front().finding.fix) return std::move(conversion.front());
  unreachable.insert(opset);
  return std::nullopt;
}

Diagnostics fitToOpset(const Site& site, const Resize& resize, Diagnostic diagnostic,
                       int opsetNeeded) {
  if (site.hasOpenFault() || !site.options().rules.includes(diagnostic.finding.rule) ||
      !site.context.affords(site.node, resize))
    return diagnostic;
  const int opset = site.node.opset;
  const auto rewrite = opset >= 7 ? rewriteForOpset(site, resize, opset) : std::nullopt;
  // A newer opset keeps the node a Resize, unless the user asked for an older one.
  const bool mayRaise =
      opsetNeeded > site.graph.opset() && site.options().opset.value_or(opsetNeeded) >= opsetNeeded;
  constexpr const char* kReason = "a Resize needs a newer one";
  if (auto raise = mayRaise && (!rewrite || rewrite->form() != Form::Respell)
                       ? tryOpset(site.context, opsetNeeded, kReason)
                       : std::nullopt)
    return diagnostic.fix({FixKind::Repair, fmt::format("write it for opset {}", opsetNeeded)}, {})
        .with(std::move(raise));
  if (rewrite) {
    Fix fix = rewrite->fix();
    fix.kind = FixKind::Repair;
    return diagnostic.fix(fix, {*rewrite});
  }
  Diagnostics faults = mayRaise ? convertOpset(site.context, opsetNeeded, kReason) : Diagnostics();
  std::erase_if(faults, [](const Diagnostic& each) { return each.finding.fix.has_value(); });
  const std::string pin = pinToMakeStatic(site);
  return faults += diagnostic.help(
             pin.empty() ? "nothing in this opset computes the same"
                         : "nothing in this opset computes the same for every shape; " + pin);
}

}  // namespace resize_fix
