#include "lib/target/all_targets.h"
#include "lib/target/traits.h"

namespace resize_fix {

using namespace traits;

Target backends::noResize() {
  return {.name = "no-resize",
          .summary = "Free of Resize and Upsample, for any other backend",
          .releases = {{.version = "",
                        .basis = Basis::Run,
                        .limits = {{Failure::Refused, "every Resize and Upsample", always}}}},
          // Some backends that we know get a Pad wrong, or refuse a grouped ConvTranspose, so an
          // unknown one may.
          .stepLimits = {kDoubtsPad,
                         kRepeatsOneEdgeAtMost,
                         {Failure::Doubted, "a grouped ConvTranspose", convolvesTransposed}},
          .resamplerLimits = {kNoMisnamedMode},
          .preferences = {Preference::LimitsOfNamedBackend}};
}

}  // namespace resize_fix
