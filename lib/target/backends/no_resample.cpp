#include "lib/target/all_targets.h"
#include "lib/target/resampler_traits.h"

namespace resize_fix {

using namespace traits;

Target backends::noResample() {
  Target target = noResize();
  target.name = "no-resample";
  target.summary = "As no-resize, and free of GridSample, AffineGrid and RoiAlign";
  target.resamplerLimits = {
      {Failure::Refused, "every GridSample, AffineGrid and RoiAlign", isOperator},
      {Failure::Refused, "an interpolation that is written with GatherND", hasGatherNd}};
  return target;
}

}  // namespace resize_fix
