#pragma once

#include <set>

#include "lib/execute/subject.h"

namespace resize_fix {

// Seeded values: floats in [0, 1), and 8- and 16-bit integers over their whole range. Wider
// integers may be indices, so they are 0 or 1.
Constant noise(ElementType type, const Integers& shape, uint64_t seed);

// Sets of inputs to try on a model. A model file does not say which sizes are valid for its dynamic
// axes.
class Samples {
 public:
  // The inputs are those of `result`. `original` shows best which of them are a Resize's
  // parameters. Throws Error if a file does not match its input, or if an input cannot be
  // generated.
  Samples(Subject& result, Subject& original, const VerifyOptions& options);

  enum class Answer : uint8_t { Taken, Refused, Stop };
  // Passes sets of inputs to `offerTo` until it has accepted enough of them.
  void search(const std::function<Answer(const Tensors&)>& offerTo);
  // Makes all sets use a batch size of 1.
  void keepBatch() { opensBatch_ = false; }
  // The inputs that the user gave. Throws Error if the user did not give all of the model's inputs.
  [[nodiscard]] const Tensors& allGiven() const;
  // Whether some input dimension is dynamic, so that this class chooses it.
  [[nodiscard]] bool isDynamic() const { return opensBatch_ || opensChannels_ || opensImage_; }

 private:
  struct Lengths {
    int64_t batch;
    int64_t channels;
    int64_t height;
    int64_t width;
  };
  [[nodiscard]] bool isParameter(const Value& input) const {
    return parameters_.contains(input.name);
  }
  void findParameters();
  void read(const std::string& name, const std::string& path);
  void give(const Value* input, Constant tensor, const std::string& path);
  Tensors make(const Lengths& lengths, size_t serial);
  void chooseParameters(Tensors& inputs, size_t serial);
  void enlargeLengths(Tensors& inputs);

  Subject& model_;
  Subject& original_;
  // The model's inputs that have no default value.
  Values inputs_;
  Tensors given_;
  // The inputs that are a Resize's scales, sizes or roi, and those that these are computed from.
  std::set<std::string> parameters_;
  std::set<std::string> ingredients_;
  bool opensBatch_ = false;
  bool opensChannels_ = false;
  bool opensImage_ = false;
  // Whether an input is a bool, or a Resize's scales, sizes or roi. A second set with the same
  // shapes is then useful.
  bool hasSwitches_ = false;
};

// "x [1,3,8,8], mask [1,8]"
std::string describe(const Tensors& tensors);

}  // namespace resize_fix
