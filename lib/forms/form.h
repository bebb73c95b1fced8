#pragma once

#include <functional>
#include <optional>
#include <string>

#include "lib/forms/emitter.h"
#include "lib/resize/resize.h"
#include "lib/target/target_set.h"

// A form is another way to compute a Resize's sampling table. Each is planned from the table
// alone, and declines unless it computes the same; the graph is edited only afterwards.
namespace resize_fix {

struct Problem {
  Resize resize;
  const TargetSet& targets;
  // The opset to write.
  int opset;
  bool scalesMayBecomeSizes = true;
  // Set if the result should stay quantized.
  std::optional<Quantization> quantization{};
};

struct Rewrite {
  using Emit = std::function<const Value*(Emitter&, const Value* input)>;

  std::string action;
  // Either the node stays, and says this,
  std::optional<Resize> respelled{};
  // or this builds what replaces it.
  Emit emit{};
  bool staysQuantized = true;
  // Fast, but less sure to be right everywhere than a form that writes out the table.
  bool isLastResort = false;
  Rule form = Rule::Respell;
};
using MaybeRewrite = std::optional<Rewrite>;

// Forms that keep a Resize.
MaybeRewrite planRespell(const Problem& problem);
MaybeRewrite planWrapResize(const Problem& problem);
MaybeRewrite planSplitAxes(const Problem& problem);
// Forms for tables that only pick inputs.
MaybeRewrite planSlice(const Problem& problem);
MaybeRewrite planGather(const Problem& problem);
MaybeRewrite planSliceConcat(const Problem& problem);
MaybeRewrite planDepthToSpace(const Problem& problem);
// Forms for any table.
MaybeRewrite planConvolution(const Problem& problem);
MaybeRewrite planWeightedGather(const Problem& problem);
MaybeRewrite planMatMul(const Problem& problem);
MaybeRewrite planComputedGather(const Problem& problem);

}  // namespace resize_fix
