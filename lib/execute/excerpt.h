#pragma once

#include "lib/execute/subject.h"
#include "lib/resize/resize.h"

namespace resize_fix {

// The data for one run of a node. The keys of the maps are the addresses of values.
struct NodeSample {
  // The node with the dimensions of this run. For a resampler, this is its asIdleResize().
  Resize resize;
  // The node's inputs and output. Of the inputs, only the parameters have values.
  Tensors tensors;
  // The shapes to declare. A dimension is dynamic here if it is dynamic in the user's model.
  std::map<std::string, DeclaredShape> declared{};
  // Computes the output of a resampler for the given data.
  std::function<Constant(const Constant&)> resampled{};
};

// One Resize or resampler, or its replacement, cut out of any scope as a separate model. It
// includes the Q/DQ nodes and the nodes that compute the sizes. Its values are renamed, so two
// nodes that are alike give the same bytes.
class Excerpt {
 public:
  // The addresses of the values, all in the original model, at which the excerpt is cut.
  struct Bounds {
    std::string start;
    std::string resized;
    std::string end;
    // A resampler's other inputs, unless they are constants. They are inputs of the excerpt too.
    std::vector<std::string> coordinates{};
    // Whether all nodes between `start` and `end` belong to the excerpt, as they do for an
    // interpolation that is written without a Resize.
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
  // False if the node has been folded into a constant.
  [[nodiscard]] bool readsData() const { return inputs_[0].valuesMatter; }
  // The serialized model, without the declarations of its inputs and output.
  [[nodiscard]] const std::string& model() const { return model_; }
  [[nodiscard]] size_t roundings() const { return quantizers_; }
  // Whether the sample has a tensor for each input of the excerpt.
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
