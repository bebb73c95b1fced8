#include "lib/target/all_targets.h"

namespace resize_fix {

std::span<const Target> allTargets() {
  using namespace backends;
  static const std::vector<Target> kTargets = {
      generic(), noResize(), ortCpu(), qnnHtp(),  qnnGpu(), directMl(), qonnx(),    finn(),
      openCv(),  openVino(), tract(),  mnn(),     ncnn(),   webGpu(),   tensorRt(), coreMl(),
      nnapi(),   xnnpack(),  webNn(),  ortCuda(), rknn(),   liteRt()};
  return kTargets;
}

}  // namespace resize_fix
