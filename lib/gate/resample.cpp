#include "lib/gate/resample.h"

#include <algorithm>

#include "lib/gate/convert.h"
#include "lib/gate/pins.h"

namespace resize_fix {
namespace {

using Rewrites = std::vector<std::optional<Rewrite>>;

Resize wantedOf(const Resampling& node) {
  Resize wanted = node.reading.of(node.resize);
  // With another kernel the node may round differently, or shrink, which an Upsample cannot do.
  wanted.isUpsample &= wanted.kernel == node.resize.kernel;
  return wanted;
}

std::optional<Rewrite> rewriteOf(const Resampling& node, int opset) {
  const Resize wanted = wantedOf(node);
  // If the node were written as a Resize, ONNX Runtime would round a tie the other way.
  const bool hasTies = wanted.kernel.mode == Mode::Nearest && wanted.kernel.quirks == Quirks() &&
                       (wanted.bySizes || !wanted.hasRuntimeParameters()) &&
                       Reading{wanted.kernel}.changesInAnyArithmetic(wanted);
  if (!hasTies) return rewriteForOpset(node.site, wanted, opset);
  if (!node.site.options().repairsMayLower) return std::nullopt;
  std::vector<Form> forms = node.site.targets().forms();
  std::erase_if(forms, [&](Form form) {
    return keepsResize(form) || !node.site.options().rules.includes(ruleOf(form));
  });
  return asChosen(Search(node.site, wanted, opset, node.site.targets()).findAmong(forms), node.site,
                  wanted, opset);
}

// The first opset in which the node stays a Resize that the targets accept. If the current opset
// has no rewrite at all, the first opset that has any rewrite.
int opsetFor(const Resampling& node, const std::optional<Rewrite>& now) {
  const Site& site = node.site;
  const Resize wanted = wantedOf(node);
  for (const int opset : {11, 18}) {
    if ((now && now->form() == Form::Respell) || opset <= site.graph.opset() ||
        opset > site.options().opset.value_or(opset))
      continue;
    const bool respells = site.options().rules.includes(Rule::Respell) &&
                          Search(site, wanted, opset, site.targets()).findAmong({Form::Respell});
    if (respells || (!now && rewriteOf(node, opset))) return opset;
  }
  return site.graph.opset();
}

Rewrites rewritesIn(const std::vector<Resampling>& nodes, int opset) {
  Rewrites rewrites;
  rewrites.reserve(nodes.size());
  for (const Resampling& node : nodes) rewrites.push_back(rewriteOf(node, opset));
  return rewrites;
}

// Returns the opset conversion, if one is needed, and updates `rewrites` for the new opset.
std::optional<Diagnostic> raiseOpset(const Context& context, const std::vector<Resampling>& nodes,
                                     Rewrites& rewrites) {
  int opset = context.graph.opset();
  for (size_t i = 0; i < nodes.size(); ++i)
    opset = std::max(opset, opsetFor(nodes[i], rewrites[i]));
  if (opset == context.graph.opset()) return std::nullopt;
  Rewrites raised = rewritesIn(nodes, opset);
  Nodes exempt;
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (raised[i]) exempt.insert(&nodes[i].site.node);
  }
  auto conversion =
      tryOpset(context, opset, "only a later one can say how a Resize should sample", exempt);
  if (conversion) rewrites = std::move(raised);
  return conversion;
}

std::string describeResampling(const Resize& resize, const Reading& reading) {
  const Resize wanted = reading.of(resize);
  constexpr std::array kScales{"", ", at the scale outputs / inputs",
                               ", at the scale (outputs - 1) / (inputs - 1)"};
  constexpr std::array kSteps{"", ", with coordinates in float32",
                              ", with coordinates that are summed up"};
  return fmt::format("sample as {}{}{}", wanted.describe(),
                     kScales.at(static_cast<size_t>(wanted.kernel.quirks.scale)),
                     kSteps.at(static_cast<size_t>(wanted.kernel.quirks.step)));
}

}  // namespace

Diagnostics resample(const Context& context, std::vector<Resampling> nodes) {
  Diagnostics all;
  std::vector<Resampling> allowed;
  for (Resampling& node : nodes) {
    if (node.kind != FixKind::Unsafe || context.allowsUnsafeFixes()) {
      allowed.push_back(std::move(node));
    } else {
      all += node.diagnostic.fix({node.kind, describeResampling(node.resize, node.reading)}, {});
    }
  }
  Rewrites rewrites = rewritesIn(allowed, context.graph.opset());
  auto conversion = raiseOpset(context, allowed, rewrites);
  for (size_t i = 0; i < allowed.size(); ++i) {
    auto& [site, resize, reading, diagnostic, kind] = allowed[i];
    const std::string sampling = describeResampling(resize, reading);
    if (!rewrites[i]) {
      const std::string pin = pinToMakeStatic(site);
      all += diagnostic.help(fmt::format(
          "the Resize should {}, but no replacement that the opset and the targets take does{}",
          sampling, pin.empty() ? "" : " for every shape; " + pin));
      continue;
    }
    Fix fix = rewrites[i]->fix();
    fix.kind = kind;
    if (rewrites[i]->plan().onlyResize() == nullptr) fix.action = sampling + ": " + fix.action;
    (conversion ? conversion->companions : all)
        .push_back(diagnostic.fix(fix, {*rewrites[i]}).requested());
  }
  if (conversion) all += *conversion;
  return all;
}

}  // namespace resize_fix
