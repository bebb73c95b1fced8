#pragma once

#include "lib/execute/device.h"
#include "lib/execute/node_pair.h"

namespace resize_fix {

// One run of a node. By address, the inputs of its excerpt: only its parameters have values.
struct NodeSample {
  Resize resize;
  Tensors inputs;
};

// A node's excerpt as a model that any backend can be given. Its names are its own, so two nodes
// that are alike give the same bytes.
class TrialModel {
 public:
  // `declaring` has the facts to declare. Throws Error if an input is not among them.
  TrialModel(const Excerpt& excerpt, const NodePair& pair, Subject& declaring);

  // The addresses of its inputs, in their order.
  [[nodiscard]] const std::vector<std::string>& inputs() const { return addresses_; }
  // False once the node is folded.
  [[nodiscard]] bool readsData() const { return !addresses_.empty() && addresses_[0] == data_; }
  // With lengths as dynamic as they are in the user's model.
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

  // `data` takes the place of the sample's.
  [[nodiscard]] Trial trialAt(const NodeSample& sample, Constant data, bool isStatic) const;
  // The Resize in it, once these inputs are known. Nothing unless that makes it static.
  [[nodiscard]] std::optional<Resize> resizeAt(const Tensors& inputs) const;

 private:
  std::string data_;
  // Some backends fail on a Resize of a constant alone.
  bool hasStoredData_ = false;
  std::vector<std::string> addresses_;
  std::string bytes_;
};

// A model that only takes the positive part of this input; with a grid, between Q/DQ pairs.
Trial reluOf(const Constant& input, const std::optional<Grid>& grid);

}  // namespace resize_fix
