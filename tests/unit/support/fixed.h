#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "lib/gate/finding.h"
#include "lib/gate/options.h"
#include "tests/unit/support/runtime.h"

namespace resize_fix::test {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

Options forTarget(const std::string& names);
Options unsafely(Options options = Options());

// A model that went through the tool. Making one also checks that a second run changes nothing,
// and that onnx's checker passes a result with no fault left.
class Fixed {
 public:
  explicit Fixed(std::string_view text, int opset = 19, const Options& options = Options());

  // The rules of the faults that were fixed, and of those that were left.
  [[nodiscard]] std::vector<std::string_view> cured() const;
  [[nodiscard]] std::vector<std::string_view> left() const;
  [[nodiscard]] std::string report() const;
  // The main graph's operators, with spaces between.
  [[nodiscard]] std::string operators() const;
  // The result as ONNX text.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool isUntouched() const { return result_ == original_; }
  // Whether a further run with these options leaves the result as it is.
  [[nodiscard]] bool isUntouchedBy(const Options& options) const;

  // Whether the result, with the optimizer on, computes what this model does without it. After a
  // repair, so must the results for other spellings of the original.
  [[nodiscard]] testing::AssertionResult computes(std::string_view right, const Inputs& inputs = {},
                                                  int opset = 19, double tolerance = 1e-6) const;
  [[nodiscard]] testing::AssertionResult computesAsBefore(const Inputs& inputs = {},
                                                          double tolerance = 1e-6) const;
  [[nodiscard]] Numbers output(const Inputs& inputs) const;

 private:
  [[nodiscard]] testing::AssertionResult matches(const std::string& right, const Inputs& inputs,
                                                 double tolerance) const;
  [[nodiscard]] bool isRepaired() const;
  [[nodiscard]] std::vector<std::string_view> faults(bool applied) const;

  Options options_;
  std::string original_;
  std::string result_;
  Report report_;
};

// One Resize with these attributes, from x to y. `parameter` is "float[4] s = {...}" or "int64[4] s
// = {...}".
std::string oneResize(std::string_view input, std::string_view parameter,
                      std::string_view attributes = "", std::string_view output = "");

// The usual attributes, and the model that most broken ones here were meant to be.
constexpr const char* kLinear = R"(mode = "linear")";
constexpr const char* kFloor =
    R"(coordinate_transformation_mode = "asymmetric", nearest_mode = "floor")";
constexpr const char* kTwice = "float[4] s = {1, 1, 2, 2}";
inline std::string linearTwice(std::string_view input = "float[1,3,4,4]") {
  return oneResize(input, kTwice, kLinear);
}

}  // namespace resize_fix::test
