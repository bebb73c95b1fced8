#pragma once

#include "lib/execute/subject.h"

namespace resize_fix {

// One Resize or what replaced it, with its Q/DQ and the chain that computes its sizes, cut out of
// any scope as a model of its own.
class Excerpt {
 public:
  // By address. All three are values of the original.
  struct Bounds {
    std::string start;
    std::string resized;
    std::string end;
  };
  struct Input {
    const Value* value;
    // False if only its shape is read.
    bool valuesMatter;
  };
  static constexpr const char* kOutput = "y";
  static std::string inputName(const std::string& address) { return "in:" + address; }

  Excerpt(Subject& subject, const Subject& original, const Bounds& bounds);

  // By address.
  [[nodiscard]] const std::map<std::string, Input>& inputs() const { return inputs_; }
  // Serialized, without its inputs.
  [[nodiscard]] const std::string& model() const { return model_; }
  // With the static shapes of these inputs.
  [[nodiscard]] Runnable runnable(const Tensors& inputs) const;
  [[nodiscard]] bool isSameAs(const Excerpt& other) const { return model_ == other.model_; }
  [[nodiscard]] size_t roundings() const { return quantizers_; }

 private:
  class Cutter;

  // Serialized, and still without inputs. No name in it depends on the model's own.
  std::string model_;
  std::map<std::string, Input> inputs_;
  size_t quantizers_ = 0;
};

}  // namespace resize_fix
