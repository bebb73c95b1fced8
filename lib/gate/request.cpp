#include "lib/gate/request.h"

#include <onnx/onnx_pb.h>

namespace resize_fix {

bool Request::preserves(const ModelFile& model) const {
  return !namesBackend() && std::ranges::count(model.proto().metadata_props(), kTargetKey,
                                               &onnx::StringStringEntryProto::key) > 0;
}

}  // namespace resize_fix
