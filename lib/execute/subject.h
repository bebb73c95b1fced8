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
  // Null if it has no such value.
  [[nodiscard]] const Value* find(const std::string& address) const;
  // Those that can run: not the ones in a function that nobody calls.
  std::vector<const Node*> resizes();
  // Those whose output the tool can compute, with their stored inputs.
  const std::vector<Resampler>& resamplers();
  // Null unless one of those gives the value at this address.
  const Resampler* resamplerAt(const std::string& address);

 private:
  ModelFile file_;
  Graph graph_;
  std::unordered_map<std::string, const Value*> values_;
  std::optional<std::vector<Resampler>> resamplers_;
};

struct Probe {
  // Of a value in the main graph, which becomes an output too.
  std::string name;
  // If set, the rest of the model reads an input of this name and type in its place, and the
  // value itself comes out as ownName().
  std::optional<ElementType> heldAs{};

  [[nodiscard]] std::string ownName() const { return name + "@own"; }
};

bool drawsNoise(const onnx::NodeProto& node);

// The whole model, for ONNX Runtime.
Runnable runnableOf(const ModelFile& model, const std::vector<Probe>& probes = {});

}  // namespace resize_fix
