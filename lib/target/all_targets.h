#pragma once

#include "lib/target/target.h"

// The function that describes each target, in the order of --list-targets. If an error message
// names several backends, --explain takes the one with the highest number. So a backend that runs
// inside another must have a higher number than that one.
// clang-format off
#define RESIZE_FIX_TARGETS(TARGET) \
  TARGET(generic, 0) \
  TARGET(noResize, 0) \
  TARGET(noResample, 0) \
  TARGET(ortCpu, 1) \
  TARGET(qnnHtp, 19) \
  TARGET(qnnGpu, 20) \
  TARGET(directMl, 18) \
  TARGET(qonnx, 2) \
  TARGET(finn, 3) \
  TARGET(openCv, 4) \
  TARGET(openVino, 5) \
  TARGET(tract, 6) \
  TARGET(mnn, 7) \
  TARGET(ncnn, 8) \
  TARGET(webGpu, 11) \
  TARGET(tensorRt, 17) \
  TARGET(coreMl, 15) \
  TARGET(nnapi, 14) \
  TARGET(xnnpack, 13) \
  TARGET(webNn, 12) \
  TARGET(ortCuda, 16) \
  TARGET(rknn, 10) \
  TARGET(liteRt, 9)
// clang-format on

namespace resize_fix::backends {

#define RESIZE_FIX_DECLARE(function, precedence) Target function();
RESIZE_FIX_TARGETS(RESIZE_FIX_DECLARE)
#undef RESIZE_FIX_DECLARE

}  // namespace resize_fix::backends
