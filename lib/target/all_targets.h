#pragma once

#include "lib/target/target.h"

namespace resize_fix::backends {

Target generic();
Target noResize();
Target ortCpu();
Target qnnHtp();
Target qnnGpu();
Target directMl();
Target qonnx();
Target finn();

}  // namespace resize_fix::backends
