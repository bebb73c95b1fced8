#include "lib/analysis/schemas.h"

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>

// CMake writes schema_list.inc from onnx's operator_sets.h.
namespace onnx {
#define SCHEMA(op, since) class ONNX_OPERATOR_SET_SCHEMA_CLASS_NAME(Onnx, since, op);
#include "schema_list.inc"
#undef SCHEMA
}  // namespace onnx

namespace resize_fix {
namespace {

struct SchemaMaker {
  std::string_view op;
  int since;
  onnx::OpSchema (*make)();
};

// By name, then by opset.
constexpr std::array kSchemaMakers = std::to_array<SchemaMaker>({
#define SCHEMA(op, since) \
  {#op, since, onnx::GetOpSchema<onnx::ONNX_OPERATOR_SET_SCHEMA_CLASS_NAME(Onnx, since, op)>},
#include "schema_list.inc"
#undef SCHEMA
});

constexpr auto kOrderOfMakers = [](const SchemaMaker& maker) {
  return std::pair(maker.op, maker.since);
};
static_assert(std::ranges::is_sorted(kSchemaMakers, {}, kOrderOfMakers));

}  // namespace

const onnx::OpSchema* schemaOf(std::string_view op, int opset) {
  const auto later =
      std::ranges::upper_bound(kSchemaMakers, std::pair(op, opset), {}, kOrderOfMakers);
  if (later == kSchemaMakers.begin() || std::prev(later)->op != op) return nullptr;
  const auto index = static_cast<size_t>(later - kSchemaMakers.begin()) - 1;

  // A survey asks from several threads.
  static std::mutex mutex;
  static std::array<std::unique_ptr<onnx::OpSchema>, kSchemaMakers.size()> made;
  const std::scoped_lock lock(mutex);
  if (!made[index]) {
    made[index] = std::make_unique<onnx::OpSchema>(kSchemaMakers[index].make());
    made[index]->Finalize();
  }
  return made[index].get();
}

}  // namespace resize_fix
