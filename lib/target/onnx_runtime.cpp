#include "lib/target/onnx_runtime.h"

#include "lib/resize/compare.h"
#include "lib/resize/sample.h"
#include "lib/target/target_set.h"
#include "lib/target/traits.h"

namespace resize_fix {

bool onnxRuntimeRuns(Resize node) {
  static const TargetSet kNewest({"ort-cpu@999"});
  // Such a node is written with other operators, so it needs no Resize kernel.
  if (node.kernel.quirks.isListed) return true;
  // The limit on a node between Transposes comes from the optimizer, not from the kernel.
  node.betweenTransposes = false;
  const auto limit = kNewest.judgeLimits(node);
  return !limit || limit->failure == Failure::Miscomputed;
}

bool onnxRuntimeMiscomputes(const Resize& node) {
  if (!node.hasTables()) return false;
  const Resize sample = sampleOf(node, 0);
  Resize read = sample;
  traits::takeOnnxRuntimeShortcuts(read);
  return traits::misplacesFill(node) || findDifference(sample, read);
}

}  // namespace resize_fix
