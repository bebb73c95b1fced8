#include "lib/execute/subject.h"

#include <onnx/onnx_pb.h>

#include <algorithm>

#include "lib/io/data_placement.h"
#include "lib/io/tensors.h"
#include "lib/io/write_model.h"
#include "lib/os/paths.h"
#include "lib/resampler/interpolation.h"
#include "lib/resize/read.h"
#include "lib/support/limits.h"

namespace resize_fix {
namespace {

namespace fs = std::filesystem;

ModelFile& pinned(ModelFile& model, const Tensors& inputs) {
  onnx::GraphProto& graph = *model.proto().mutable_graph();
  auto& valueInfos = *graph.mutable_input();
  for (const auto& [name, tensor] : inputs) {
    const auto valueInfo = std::ranges::find(valueInfos, name, &onnx::ValueInfoProto::name);
    if (valueInfo == valueInfos.end()) continue;
    if (std::ssize(tensor.values) > limits::kFoldedElements) {
      writeShape(*valueInfo, declaredShapeOf(tensor.shape));
      continue;
    }
    valueInfos.erase(valueInfo);
    auto& all = *graph.mutable_initializer();
    const auto stored = std::ranges::find(all, name, &onnx::TensorProto::name);
    onnx::TensorProto& initializer = stored != all.end() ? *stored : *graph.add_initializer();
    initializer.Clear();
    initializer.set_name(name);
    encode(tensor, initializer);
  }
  // What the run does not override keeps its default.
  std::unordered_set<std::string_view> defaults;
  for (const onnx::TensorProto& tensor : graph.initializer()) defaults.insert(tensor.name());
  erase_if(valueInfos, [&](const onnx::ValueInfoProto& input) {
    return !inputs.empty() && defaults.contains(input.name()) && !inputs.contains(input.name());
  });
  return model;
}

// Speech models draw noise, which must be the same before and after.
void seed(onnx::NodeProto& node) {
  for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
    if (!attribute.has_g()) continue;
    for (onnx::NodeProto& inner : *attribute.mutable_g()->mutable_node()) seed(inner);
  }
  if (!drawsNoise(node) ||
      std::ranges::count(node.attribute(), "seed", &onnx::AttributeProto::name) > 0)
    return;
  onnx::AttributeProto& attribute = *node.add_attribute();
  attribute.set_name("seed");
  attribute.set_type(onnx::AttributeProto::FLOAT);
  attribute.set_f(1);
}

// ONNX Runtime does not follow a link out of the folder that it is given, so it gets the resolved
// paths.
fs::path resolveDataFiles(ModelFile& model) {
  const std::set<fs::path> paths = dataPathsOf(model);
  if (paths.empty()) return {};
  fs::path folder = paths.begin()->parent_path();
  for (const fs::path& path : paths) {
    while (*path.lexically_relative(folder).begin() == "..") folder = folder.parent_path();
  }
  forEachTensor(model.proto(), [&](onnx::TensorProto& tensor, const std::string&) {
    if (const auto range = externalRange(tensor))
      setExternalLocation(tensor, realPathOf(folderOf(model.path()) / range->location)
                                      .lexically_relative(folder)
                                      .generic_string());
  });
  return folder;
}

}  // namespace

bool drawsNoise(const onnx::NodeProto& node) {
  const std::string& op = node.op_type();
  return node.domain().empty() &&
         (op.starts_with("Random") || op == "Multinomial" || op == "Bernoulli");
}

Subject::Subject(const ModelFile& model, const Tensors& inputs)
    : file_(model), graph_(pinned(file_, inputs), inferenceFor) {
  for (const Scope& scope : graph_.scopes()) {
    for (const Value* value : scope.values) values_.emplace(addressOf(*value), value);
  }
}

const Value* Subject::find(const std::string& address) const {
  const auto found = values_.find(address);
  return found != values_.end() ? found->second : nullptr;
}

std::vector<const Node*> Subject::resizes() {
  std::vector<const Node*> nodes = graph_.nodes();
  std::erase_if(nodes, [](const Node* node) {
    return !isResize(*node) || !node->isReachable() || node->input(0) == nullptr ||
           node->output() == nullptr;
  });
  return nodes;
}

const std::vector<Resampler>& Subject::resamplers() {
  if (resamplers_) return *resamplers_;
  resamplers_.emplace();
  for (Resampler& each : findResamplers(graph_, [](const Node& /*gather*/) { return true; })) {
    if (each.whyUnsupported().empty())
      resamplers_->push_back(withStoredInputs(graph_, std::move(each)));
  }
  return *resamplers_;
}

const Resampler* Subject::resamplerAt(const std::string& address) {
  const Value* output = find(address);
  for (const Resampler& each : resamplers()) {
    if (each.source->output() == output) return &each;
  }
  return nullptr;
}

Runnable runnableOf(const ModelFile& model, const std::vector<Probe>& probes) {
  ModelFile copy(model);
  onnx::GraphProto& graph = *copy.proto().mutable_graph();
  std::unordered_set<std::string> outputs;
  for (const auto& output : graph.output()) outputs.insert(output.name());
  std::unordered_map<std::string, std::string> renamed;
  for (const Probe& probe : probes) {
    const std::string name = probe.heldAs ? probe.ownName() : probe.name;
    if (!outputs.insert(name).second) continue;
    graph.add_output()->set_name(name);
    if (!probe.heldAs) continue;
    renamed.emplace(probe.name, name);
    onnx::ValueInfoProto& input = *graph.add_input();
    input.set_name(probe.name);
    input.mutable_type()->mutable_tensor_type()->set_elem_type(static_cast<int32_t>(*probe.heldAs));
  }
  for (onnx::NodeProto& node : *graph.mutable_node()) {
    seed(node);
    for (std::string& output : *node.mutable_output()) {
      if (const auto name = renamed.find(output); name != renamed.end()) output = name->second;
    }
  }
  copy.markChanged();
  const fs::path folder = resolveDataFiles(copy);
  std::set<std::string> dataFiles;
  forEachTensor(copy.proto(), [&](const onnx::TensorProto& tensor, const std::string&) {
    if (const auto range = externalRange(tensor)) dataFiles.insert(range->location);
  });
  return {serializeModel(copy), folder.string(), std::move(dataFiles)};
}

}  // namespace resize_fix
