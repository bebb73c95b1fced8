#include "passes/passes.h"

#include <array>

#include "passes/checks.h"

namespace resize_fix {

std::span<const Pass> allPasses() {
  static constexpr std::array kPasses{
#define ON_RESIZE(stage, name) Pass{Stage::stage, name},
#define ON_MODEL(stage, name) Pass{Stage::stage, nullptr, name},
#include "passes/list.h"
  };
  return kPasses;
}

}  // namespace resize_fix
