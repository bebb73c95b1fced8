// Nodes that are right, but slow: the backend's own Resize loses to a plan of ours, or a provider
// that is itself the CPU leaves the node to another.
#include "lib/gate/search.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

// Whether a convolution reads the node's output, with only a few small operators between.
bool isBeforeConv(const Node& node) {
  constexpr size_t kLongestSearch = 16;
  Values reached{node.output()};
  for (size_t next = 0; next < std::min(reached.size(), kLongestSearch); ++next) {
    for (const Use& use : readersOf(*reached[next]).uses) {
      if (use.node->is({"Conv", "ConvTranspose"})) return true;
      if (use.node->output() != nullptr &&
          !use.node->is({"Shape", "Reshape", "Flatten", "Transpose"}))
        reached.push_back(use.node->output());
    }
  }
  return false;
}

std::optional<Search::Faster> findFaster(const Site& site, const Resize& resize) {
  // The rates are those of plain floats, and runtimes fold a constant when they load it.
  if (resize.type != ElementType::Float || resize.quantized || resize.readsConstant)
    return std::nullopt;
  return Search(site, resize).findFaster(isBeforeConv(site.node));
}

bool tiesAgainstWish(const Site& site, const Search::Faster& faster) {
  return faster.rewrite.fix().tie != Tie::None && site.options().sizes == SizesOption::Never;
}

std::string gainOf(const Search::Faster& faster) {
  return fmt::format("other operators would be faster, by an estimate {:.1f} times",
                     1 / faster.time.ratio);
}

void keepOnProvider(const Site& site, const Resize& resize, const Verdict& verdict) {
  const TargetSet strict = site.targets().withoutFallback();
  std::optional<Rewrite> rewrite;
  std::string problem = verdict.reason;
  if (site.options().rules.includes(Rule::Respell))
    rewrite = Search(site, resize, resize.opset, strict).findAmong({Form::Respell});
  if (rewrite && rewrite->fix().kind != FixKind::Exact) rewrite.reset();
  if (const auto faster = rewrite ? std::nullopt : findFaster(site, resize);
      faster && !tiesAgainstWish(site, *faster)) {
    rewrite = faster->rewrite;
    problem += "; " + gainOf(*faster);
  }
  Flag flag = site.flag(Rule::TargetFallsBack, "{}", problem);
  if (!rewrite) {
    flag.as(Severity::Note)
        .help("it is right there, and nothing that could replace it is much faster")
        .leave();
  } else if (flag.fix(rewrite->namedFix())) {
    rewrite->apply(site.graph, site.node);
  }
}

}  // namespace

void speedUp(const Site& site) {
  const TargetSet& targets = site.targets();
  if ((targets.costs().empty() && !targets.hasFallback()) || site.choice() != nullptr) return;
  const auto resize = site.readRunnable();
  if (!resize || site.context.hasOpenFault(site.node) || site.record() != nullptr ||
      targets.judge(*resize))
    return;
  if (const auto verdict = targets.judgeFallback(*resize)) {
    keepOnProvider(site, *resize, *verdict);
    return;
  }
  // A note is not worth the time that it takes to plan a long table.
  constexpr double kMostEntries = 1 << 16;
  constexpr double kNoticeableNanoseconds = 100'000;
  const bool asked = site.options().faster;
  // Only the fallback of such a provider was timed.
  if (targets.hasFallback() || !site.options().rules.includes(Rule::SlowResize) ||
      (!asked && (site.options().onlySurveys || resize->tableEntries() > kMostEntries)))
    return;
  const auto faster = findFaster(site, *resize);
  if (!faster || -faster->time.added < kNoticeableNanoseconds) return;
  Flag flag = site.flag(Rule::SlowResize, "it is right, but {}", gainOf(*faster));
  if (tiesAgainstWish(site, *faster)) {
    flag.help("they would tie the model to its input shape, so --sizes never keeps the node")
        .leave();
  } else if (!asked) {
    flag.help("--faster replaces it").leave();
  } else if (flag.fix(faster->rewrite.namedFix())) {
    faster->rewrite.apply(site.graph, site.node);
  }
}

void noteUntimedTargets(Context& context) {
  if (!context.options.faster || !context.options.targets.costs().empty() ||
      context.resizeOutputs().empty())
    return;
  std::string timed;
  for (const Target& target : allTargets()) {
    if (target.releases.back().costs != nullptr)
      timed += fmt::format("{}{}", timed.empty() ? "" : ", ", target.name);
  }
  context.flag(nullptr, Rule::SlowResize, "--faster does nothing unless every target was timed")
      .help("name one of these with --target: " + timed)
      .leaveForGood();
}

}  // namespace resize_fix
