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
Target openCv();
Target openVino();
Target tract();
Target mnn();
Target ncnn();
Target webGpu();
Target tensorRt();
Target coreMl();
Target nnapi();
Target xnnpack();
Target webNn();
Target ortCuda();
Target rknn();
Target liteRt();

}  // namespace resize_fix::backends
