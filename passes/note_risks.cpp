// Notes on nodes that are valid and stay, but that a user should know about.
#include "lib/gate/pins.h"
#include "lib/resize/compare.h"
#include "lib/target/traits.h"
#include "passes/passes.h"

namespace resize_fix {

void noteRisks(const Site& site) {
  const auto resize = site.readRunnable();
  if (!resize || site.options().onlySurveys) return;
  for (const Target::Advice& advice : site.targets().adviceOn(*resize))
    site.flag(Rule::TargetAdvice, "{}", advice.problem)
        .help(fmt::format(fmt::runtime(advice.help), inputShapeOptions(site.context)))
        .leave();
  if (!site.targets().isGeneric() && site.record() != nullptr &&
      !site.context.hasOpenFault(site.node))
    site.flag(Rule::RecordedShape, "it suits the targets for an input of {}",
              describe(resize->inputShape()))
        .leave();
  if (!site.targets().isGeneric() || site.context.hasOpenFault(site.node)) return;

  if (const auto doubt = ambiguityOf(*resize)) {
    const char* help =
        resize->opset < 11
            ? "--opset 11 writes out ONNX Runtime's reading; or name your backend with --target"
            : "name your backend with --target to have it checked and rewritten";
    site.flag(Rule::Ambiguous, "the node is ambiguous: {}", *doubt).help(help).leave();
  }
  if (traits::interpolatesUnusualAxes(*resize)) {
    site.flag(Rule::UnusualAxes, "it is valid, but ONNX Runtime refuses {} from {} to {}",
              spell(resize->kernel.mode), describe(resize->inputShape()),
              describe(resize->outputShape()))
        .help("--target ort-cpu rewrites it")
        .leave();
  }
}

}  // namespace resize_fix
