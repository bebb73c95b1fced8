#include "lib/gate/resample.h"

#include <algorithm>

#include "lib/gate/convert_model.h"
#include "lib/gate/pins.h"

namespace resize_fix {
namespace {

using Rewrites = std::vector<std::optional<Rewrite>>;

Resize wantedOf(const Resampling& node) {
  Resize wanted = node.reading.of(node.resize);
  // It may round otherwise, or shrink.
  wanted.isUpsample &= wanted.kernel == node.resize.kernel;
  return wanted;
}

std::optional<Rewrite> rewriteOf(const Resampling& node, int opset) {
  const Resize wanted = wantedOf(node);
  // Written as a Resize, ONNX Runtime would break a tie the other way.
  const bool hasTies = wanted.kernel.mode == Mode::Nearest && wanted.kernel.quirks == Quirks() &&
                       (wanted.bySizes || !wanted.hasRuntimeParameters()) &&
                       Reading{wanted.kernel}.changesInAnyArithmetic(wanted);
  if (!hasTies) return rewriteForOpset(node.site, wanted, opset);
  std::vector<Form> forms = node.site.targets().forms();
  std::erase_if(forms, [&](Form form) {
    return form == Form::Respell || form == Form::WrapResize || form == Form::SplitAxes ||
           !node.site.options().rules.includes(ruleOf(form));
  });
  return asChosen(Search(node.site, wanted, opset, node.site.targets()).findAmong(forms), node.site,
                  wanted, opset);
}

// The first opset that keeps the node a Resize which the targets take or, if this one has no
// rewrite at all, that has any.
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

void raiseOpset(Context& context, const std::vector<Resampling>& nodes, Rewrites& rewrites) {
  int opset = context.graph.opset();
  for (size_t i = 0; i < nodes.size(); ++i)
    opset = std::max(opset, opsetFor(nodes[i], rewrites[i]));
  if (opset == context.graph.opset()) return;
  Rewrites raised = rewritesIn(nodes, opset);
  std::unordered_set<const Node*> exempt;
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (raised[i]) exempt.insert(&nodes[i].site.node);
  }
  if (convertOpset(context, opset, "only a later one can say how a Resize should sample", false,
                   exempt))
    rewrites = std::move(raised);
}

}  // namespace

std::string describeResampling(const Resize& resize, const Reading& reading) {
  const Resize wanted = reading.of(resize);
  constexpr std::array kScales{"", ", at the scale outputs / inputs",
                               ", at the scale (outputs - 1) / (inputs - 1)"};
  constexpr std::array kSteps{"", ", stepping in float32", ", adding its steps up"};
  return fmt::format("sample as {}{}{}", wanted.describe(),
                     kScales.at(static_cast<size_t>(wanted.kernel.quirks.scale)),
                     kSteps.at(static_cast<size_t>(wanted.kernel.quirks.step)));
}

std::unordered_set<const Node*> resample(Context& context, std::vector<Resampling> nodes) {
  std::unordered_set<const Node*> left;
  std::vector<Resampling> allowed;
  for (Resampling& node : nodes) {
    left.insert(&node.site.node);
    if (node.kind != FixKind::Unsafe || context.allowsUnsafeFixes()) {
      allowed.push_back(std::move(node));
    } else {
      std::ignore = node.flag.fix(node.kind, describeResampling(node.resize, node.reading));
    }
  }
  Rewrites rewrites = rewritesIn(allowed, context.graph.opset());
  raiseOpset(context, allowed, rewrites);
  for (size_t i = 0; i < allowed.size(); ++i) {
    auto& [site, resize, reading, flag, kind] = allowed[i];
    const auto& rewrite = rewrites[i];
    if (!rewrite) {
      const std::string pin = resize.isStatic() ? "" : inputShapeOptions(context);
      flag.help(fmt::format(
                    "it should {}, but no form that the opset and the targets take does{}",
                    describeResampling(resize, reading),
                    pin.empty() ? "" : " for every shape; add, with your own lengths, " + pin))
          .leave();
      continue;
    }
    const Resize* spelled = rewrite->plan().onlyResize();
    Fix fix = rewrite->fix();
    fix.kind = kind;
    fix.reading = reading;
    if (spelled == nullptr)
      fix.action = fmt::format("{}: {}", describeResampling(resize, reading), fix.action);
    if (!flag.fix(fix)) continue;
    rewrite->apply(site.graph, site.node);
    left.erase(&site.node);
  }
  return left;
}

}  // namespace resize_fix
