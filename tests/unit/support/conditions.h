#pragma once

#include "tests/unit/support/fixed.h"

// For backends that cannot run here, or only under Wine. Each condition in their source is flagged,
// rewritten to the form that is asserted, and shown on ONNX Runtime's CPU provider to compute the
// same.
namespace resize_fix::test {

struct Condition {
  std::string model;
  const char* rule;
  const char* operators;
  int opset = 19;
  // ONNX Runtime refuses some of the originals; this is what they mean.
  std::string meaning{};
};

inline void expectRewritten(const std::string& target, const std::vector<Condition>& conditions) {
  for (const auto& [model, rule, operators, opset, meaning] : conditions) {
    SCOPED_TRACE(model);
    const Fixed fixed(model, opset, forTarget(target));
    EXPECT_THAT(fixed.cured(), ElementsAre(rule));
    const bool wasRun = target == "directml" || target == "xnnpack";
    EXPECT_EQ(fixed.report().find("from its source, not run") == std::string::npos, wasRun);
    EXPECT_EQ(fixed.operators(), operators);
    EXPECT_TRUE(fixed.computes(meaning.empty() ? model : meaning, {}, opset, 1e-5));
  }
}

inline std::string old(const char* op, const char* mode, const char* scales) {
  return std::string("g (float[1,2,4,6] x) => (float[?,?,?,?] y) <float[4] s = ") + scales +
         "> { y = " + op + "<mode = \"" + mode + "\">(x, s) }";
}

inline std::string crop(const char* roi, const char* attributes) {
  return std::string(
             "g (float[1,1,5] x) => (float[1,1,7] y) <int64[3] t = {1, 1, 7}, float[6] r = ") +
         roi + R"(> { y = Resize<coordinate_transformation_mode = "tf_crop_and_resize", )" +
         attributes + R"(>(x, r, "", t) })";
}

constexpr const char* kRefuses = "target-refuses";
constexpr const char* kFallsBack = "target-falls-back";
constexpr const char* kMiscomputes = "target-miscomputes";
constexpr const char* kWider = "float[4] s = {1, 1, 1, 2}";
constexpr const char* kTwoTaps = "Gather Mul Gather Mul Add";
constexpr const char* kFourTaps = "Gather Mul Gather Mul Add Gather Mul Add Gather Mul Add";

inline void expectLeftAlone(const std::string& target, const std::vector<std::string>& models,
                            int opset = 19) {
  for (const std::string& model : models) {
    const Fixed fixed(model, opset, forTarget(target));
    EXPECT_THAT(fixed.cured(), IsEmpty()) << model;
    EXPECT_THAT(fixed.left(), IsEmpty()) << model;
  }
}

}  // namespace resize_fix::test
