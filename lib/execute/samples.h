#pragma once

#include <set>

#include "lib/execute/subject.h"

namespace resize_fix {

// Seeded values: floats in [0, 1), and 8- and 16-bit integers over their whole range. Wider
// integers may be indices, so they are 0 or 1.
Constant noise(ElementType type, const Integers& shape, uint64_t seed);

// Sets of inputs to try on a model. A file does not say which dimensions its dynamic axes can take.
class Samples {
 public:
  // Throws Error if a file does not suit its input, or an input cannot be made up.
  // The result has the inputs, and the original shows best which of them are a Resize's parameters.
  Samples(Subject& result, Subject& original, const VerifyOptions& options);

  enum class Answer : uint8_t { Taken, Refused, Stop };
  // Offers sets until enough are taken.
  void search(const std::function<Answer(const Tensors&)>& offerTo);
  // All sets then have a batch of 1.
  void keepBatch() { opensBatch_ = false; }
  // The inputs that the user gave. Throws Error if that is not all of them.
  [[nodiscard]] const Tensors& allGiven() const;
  // Whether some size is ours to choose.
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
  // Those without a default.
  Values inputs_;
  Tensors given_;
  // The inputs that are a Resize's scales, sizes or roi, and those that these are computed from.
  std::set<std::string> parameters_;
  std::set<std::string> ingredients_;
  bool opensBatch_ = false;
  bool opensChannels_ = false;
  bool opensImage_ = false;
  // A bool, or a Resize's scales, sizes or roi: worth a second set at the same shape.
  bool hasSwitches_ = false;
};

// "x [1,3,8,8], mask [1,8]"
std::string describe(const Tensors& tensors);

}  // namespace resize_fix
