#pragma once

#include <onnx/defs/schema.h>

#include <algorithm>
#include <string_view>

namespace resize_fix {

// A standard operator's schema as of that opset, or null. Each is made when it is first asked for:
// onnx's registry makes all of them, which takes longer than the rest of a run.
const onnx::OpSchema* schemaOf(std::string_view op, int opset);

// The last formal input or output of a schema may be variadic, so it also covers all later indices.
inline const onnx::OpSchema::FormalParameter& formalAt(
    const std::vector<onnx::OpSchema::FormalParameter>& formals, size_t index) {
  return formals.at(std::min(index, formals.size() - 1));
}

}  // namespace resize_fix
