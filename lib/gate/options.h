#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lib/resize/reading.h"
#include "lib/rule/rule.h"
#include "lib/target/target_set.h"

namespace resize_fix {

enum class SizesOption : uint8_t { Auto, Always, Never };
enum class QdqOption : uint8_t { Exact, Float, Keep };

struct InputShape {
  std::string name;
  // -1 leaves an axis as the model has it.
  Integers lengths;

  // "NAME:n,3,640,640". Throws Error.
  static InputShape parse(std::string_view text);
};

struct InputValue {
  std::string name;
  Numbers values;

  // "NAME:0.25,1". Throws Error.
  static InputValue parse(std::string_view text);
};

struct Options {
  TargetSet targets = TargetSet();
  std::optional<int> opset{};
  std::vector<InputShape> inputShapes{};
  SizesOption sizes = SizesOption::Auto;
  // If this is unset, the targets decide.
  std::optional<QdqOption> qdq{};
  bool unsafeFixes = false;
  RuleSelection rules{};
  std::vector<InputValue> inputValues{};
  // The command line for this model without --input-shape and --input-value. Help texts use it to
  // give a command that can be pasted.
  std::string command{};
  // Makes each Resize compute what this framework did.
  std::optional<Framework> like{};
  // Also replaces a Resize that is correct, where a plan takes under half its time.
  bool faster = false;

  [[nodiscard]] bool pins() const { return !inputShapes.empty() || !inputValues.empty(); }
  [[nodiscard]] QdqOption qdqOrDefault() const {
    return qdq.value_or(targets.dropsQdq() ? QdqOption::Exact : QdqOption::Keep);
  }
};

}  // namespace resize_fix
