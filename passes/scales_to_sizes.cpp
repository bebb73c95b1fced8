//   x [1,3,4,4]:  scales [1,1,2,2]  ->  sizes [1,3,8,8]
//
// Sizes sample with output over input length. That is the scale only where length x scale is
// whole, so the tables are compared.
#include <algorithm>

#include "lib/gate/gate.h"
#include "lib/gate/parameters.h"
#include "lib/resize/compare.h"
#include "lib/resize/read.h"
#include "lib/resize/write.h"
#include "lib/target/onnx_runtime.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

std::string whyNot(const Resize& resize, const std::optional<Resize>& sizes) {
  if (!sizes) return "length x scale is not whole for every input";
  const double error = largestError(resize, *sizes).value_or(1);
  if (error <= kWeightTolerance) return "float32 would round a tie the other way with sizes";
  return fmt::format(
      "sizes {} would sample other points, and move values by up to {:.2g} of their range",
      describe(sizes->scalesOrSizes()), error);
}

}  // namespace

void scalesToSizes(const Site& site) {
  const SizesOption option = site.options().sizes;
  const bool always = option == SizesOption::Always;
  if (!always && (option == SizesOption::Never || !site.targets().prefersSizes() || !site.tidies()))
    return;
  const auto resize = site.context.hasOpenFault(site.node) ? std::nullopt : site.readRunnable();
  if (!resize || resize->bySizes || resize->hasRuntimeParameters() || resize->spelling.axes ||
      (!always && !resize->isStatic()))
    return;
  if (std::ranges::any_of(resize->axes, [](const Axis& axis) { return axis.input.is(0); })) return;

  Flag flag = site.flag(Rule::ScalesToSizes, "it has scales {}", describe(resize->scalesOrSizes()));
  if (slotsOf(site.node).sizes == Slots::kNone) {
    if (always)
      flag.help(fmt::format("they stay: opset {} has no sizes; add --opset 11", resize->opset))
          .leave();
    return;
  }
  auto sizes = resize->withSizes();
  if (sizes) setWrittenSpelling(*sizes, resize->spelling.emptyRoiTensor);
  const auto proof = sizes ? proveUnmoved(*resize, *sizes) : std::nullopt;
  if (!proof) {
    if (always || !site.targets().judge(*resize))
      flag.help("they stay: " + whyNot(*resize, sizes)).leave();
    return;
  }
  sizes->spelling.modeWritten = resize->spelling.modeWritten;
  sizes->spelling.coordinatesWritten = resize->spelling.coordinatesWritten;
  sizes->spelling.roundingWritten = resize->spelling.roundingWritten;
  if (!site.mayTidy(*resize, *sizes) || onnxRuntimeMiscomputes(*sizes)) return;

  if (const auto doubt = ambiguityOf(*resize); doubt && !ambiguityOf(*sizes))
    std::ignore =
        site.flag(Rule::Ambiguous, "the node is ambiguous: {}", *doubt)
            .fix({FixKind::Exact, "pin it down with sizes, as ONNX Runtime reads it", *proof});
  if (sizes->isStatic())
    flag.help("sizes tie the model to its declared input shape; --sizes never keeps the scales");
  Fix fix{FixKind::Exact, "compute sizes from the input's shape", *proof};
  if (sizes->isStatic()) fix.action = "write sizes " + describe(sizes->scalesOrSizes());
  if (std::ranges::any_of(resize->changedAxes(),
                          [&](size_t axis) { return resize->span(axis).has_value(); }))
    fix.tie = Tie::Sizes;
  if (flag.fix(fix)) writeScalesOrSizes(site, *sizes);
}

}  // namespace resize_fix
