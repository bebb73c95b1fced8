#pragma once

#include <unordered_map>

#include "lib/execute/device.h"
#include "lib/resampler/resampler.h"

namespace resize_fix {

// A private copy of a model, indexed by address.
class Subject {
 public:
  // `inputs` pins those inputs' shapes and, for small ones, their values. Inputs that have a
  // default then keep it.
  explicit Subject(const ModelFile& model, const Tensors& inputs = {});

  [[nodiscard]] const ModelFile& file() const { return file_; }
  const Graph& graph() { return graph_; }
  // Returns null if the model has no value at this address.
  [[nodiscard]] const Value* find(const std::string& address) const;
  // The Resize nodes that can run, which excludes those in a function that is never called.
  std::vector<const Node*> resizes();
  // The resamplers whose output the tool can compute, with their constant inputs.
  const std::vector<Resampler>& resamplers();
  // Returns null unless one of resamplers() produces the value at this address.
  const Resampler* resamplerAt(const std::string& address);

 private:
  ModelFile file_;
  Graph graph_;
  std::unordered_map<std::string, const Value*> values_;
  std::optional<std::vector<Resampler>> resamplers_;
};

struct Probe {
  // The name of a value in the main graph, which becomes an additional output.
  std::string name;
  // If this is set, the rest of the model reads a new input of this name and type instead of the
  // value. The value itself becomes the output ownName().
  std::optional<ElementType> heldAs{};

  [[nodiscard]] std::string ownName() const { return name + "@own"; }
};

bool drawsNoise(const onnx::NodeProto& node);

// The whole model, for ONNX Runtime.
Runnable runnableOf(const ModelFile& model, const std::vector<Probe>& probes = {});

}  // namespace resize_fix
