// What `tools/dev bench steps` prints. docs/performance.md names the machine.
#include "lib/target/cost.h"

namespace resize_fix {

const Costs measured::kOnnxRuntime{};
const Costs measured::kOpenVino{};
const Costs measured::kOpenCv4{};
const Costs measured::kOpenCv5{};
const Costs measured::kTract{};
const Costs measured::kMnn{};
const Costs measured::kNcnn{};

}  // namespace resize_fix
