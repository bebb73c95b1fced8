#pragma once

#include "lib/execute/subject.h"
#include "lib/resize/resize.h"

namespace resize_fix {

// One run of a node. Its maps are by address.
struct NodeSample {
  // At the dimensions of this run.
  // For a resampler it is that node's asIdleResize().
  Resize resize;
  // Its inputs, of which only the parameters have values, and its output.
  Tensors tensors;
  // With dimensions as dynamic as they are in the user's model.
  std::map<std::string, DeclaredShape> declared{};
  // The output of a resampler for this data.
  std::function<Constant(const Constant&)> resampled{};
};

// One Resize or resampler, or what replaced it, with its Q/DQ and the chain that computes its
// sizes, cut out of any scope as a model of its own. Its names are its own, so two nodes that are
// alike give the same bytes.
class Excerpt {
 public:
  // By address. All are values of the original.
  struct Bounds {
    std::string start;
    std::string resized;
    std::string end;
    // A resampler's other inputs, unless they are stored. The excerpt starts there too.
    std::vector<std::string> coordinates{};
    // All nodes between the start and the end belong to it, as for an interpolation.
    bool takesAll = false;
  };
  struct Input {
    std::string address;
    // False if only its shape is read.
    bool valuesMatter = false;

    bool operator==(const Input&) const = default;
  };

  Excerpt(Subject& subject, const Subject& original, const Bounds& bounds);

  // The node's data comes first.
  [[nodiscard]] const std::vector<Input>& inputs() const { return inputs_; }
  // False once the node is folded.
  [[nodiscard]] bool readsData() const { return inputs_[0].valuesMatter; }
  // Serialized, without its inputs and output.
  [[nodiscard]] const std::string& model() const { return model_; }
  [[nodiscard]] size_t roundings() const { return quantizers_; }
  // Whether the sample has each of its inputs.
  [[nodiscard]] bool takes(const NodeSample& sample) const;
  [[nodiscard]] Trial trialAt(const NodeSample& sample, Constant data, bool isStatic) const;

  bool operator==(const Excerpt&) const = default;

 private:
  class Cutter;

  std::string model_;
  std::string end_;
  std::vector<Input> inputs_;
  size_t quantizers_ = 0;
};

}  // namespace resize_fix
