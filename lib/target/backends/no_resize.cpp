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
          // Several of the backends that we know get a Pad wrong, so an unknown one may.
          .stepLimits = {kDoubtsPad, kRepeatsOneEdgeAtMost},
          .preferences = {Preference::LimitsOfNamedBackend}};
}

}  // namespace resize_fix
