#pragma once

#include "lib/forms/forms.h"
#include "lib/forms/number.h"

// The replacements for resamplers whose coordinates are input data. Like those for a Resize, they
// see no graph and no target, and the gate proves each plan.
namespace resize_fix {

struct ResamplerProblem {
  // It must be supported: see Resampler::whyUnsupported.
  Resampler node;
  // The opset to write.
  int opset;
  // See Preference::GatherOnLastAxis.
  bool prefersLastAxis = false;
};

// The replacements that may have plans for the node, the best first.
std::vector<Form> formsFor(const Resampler& node);
Variants propose(Form form, const ResamplerProblem& problem);

// Each operator has a file.
Variants proposeForGridSample(Form form, const ResamplerProblem& problem);
Variants proposeForAffineGrid(Form form, const ResamplerProblem& problem);
Variants proposeForRoiAlign(Form form, const ResamplerProblem& problem);

// The plan that computes what `build` returns. `build` receives the node's inputs. Those that hold
// data and coordinates are in float32 or in double.
Plan planOf(const ResamplerProblem& problem, std::string action,
            const std::function<Number(const std::vector<Number>& inputs)>& build);

// The most elements that a tensor inside a replacement may have, unless it grows only as the node's
// own tensors do.
constexpr double kLargestIntermediate = 1 << 27;

}  // namespace resize_fix
