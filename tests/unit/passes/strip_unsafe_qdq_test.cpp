#include "tests/unit/support/fixed.h"

namespace resize_fix::test {
namespace {

std::string between(const std::string& middle, const std::string& outputScale = "k") {
  return R"(g (float[1,3,4,4] x) => (float[?,?,?,?] y) <float[4] s = {1, 1, 2, 2}, float k = {0.007}, float other = {0.009}, int8 z = {-20}> {
      q = QuantizeLinear(x, k, z)
      d = DequantizeLinear(q, k, z)
      )" +
         middle + "\n p = QuantizeLinear(r, " + outputScale + ", z)\n y = DequantizeLinear(p, " +
         outputScale + ", z) }";
}

constexpr const char* kResize = R"(r = Resize<mode = "linear">(d, "", s))";

Options withQdq(QdqOption qdq) {
  return {.targets = TargetSet(), .qdq = qdq};
}

TEST(DroppedQdq, TheReportedCaseGivesTheRightAnswer) {
  const char* model =
      R"(g (float[4] s, float[1,1,1,2] x) => (float[?,?,?,?] y) <int8 z = {0}, float k = {1}> {
      q = QuantizeLinear(x, k, z)
      d = DequantizeLinear(q, k, z)
      r = Resize<mode = "linear">(d, "", s)
      p = QuantizeLinear(r, k, z)
      y = DequantizeLinear(p, k, z)
    })";
  const Inputs inputs{{"s", Constant::list(ElementType::Float, {1, 1, 1, 2})},
                      {"x", {.shape = {1, 1, 1, 2}, .values = {0, 1}}}};
  EXPECT_THAT(Fixed(model, 19, withQdq(QdqOption::Keep)).output(inputs), ElementsAre(0, 0, 0, 1));
  EXPECT_THAT(Fixed(model).output(inputs), ElementsAre(0, 0, 1, 1));
}

TEST(DroppedQdq, AlsoForCubicAndAcrossWhatTheOptimizerCrosses) {
  for (const char* middle :
       {R"(r = Resize<mode = "cubic">(d, "", s))",
        "m = MaxPool<kernel_shape = [2, 2]>(d)\n r = Resize<mode = \"linear\">(m, \"\", s)",
        "m = Resize<mode = \"linear\">(d, \"\", s)\n r = Transpose<perm = [0, 1, 3, 2]>(m)"}) {
    const Fixed fixed(between(middle));
    EXPECT_THAT(fixed.cured(), ElementsAre("dropped-qdq"));
    EXPECT_TRUE(fixed.computesAsBefore({}, 0));
  }
}

TEST(DroppedQdq, OnlyWhereThePairWouldBeDropped) {
  EXPECT_THAT(Fixed(between(R"(r = Resize(d, "", s))")).cured(), IsEmpty());
  EXPECT_THAT(Fixed(between(kResize, "other")).cured(), IsEmpty());
  EXPECT_THAT(Fixed(between(kResize), 19, forTarget("ort-cpu@1.31")).cured(), IsEmpty());
  EXPECT_THAT(Fixed(between(kResize), 19, forTarget("ort-cpu")).cured(),
              ElementsAre("dropped-qdq"));
}

TEST(DroppedQdq, AnNpuTargetRemovesTheBarrier) {
  const Fixed fixed(between("m = Max(d, d)\n r = Resize<mode = \"linear\">(m, \"\", s)"), 19,
                    forTarget("qnn-htp"));
  EXPECT_EQ(fixed.operators(),
            "QuantizeLinear DequantizeLinear Resize QuantizeLinear DequantizeLinear");
}

TEST(FloatResize, DeletesBothPairs) {
  const Fixed fixed(between(kResize), 19, withQdq(QdqOption::Float));
  EXPECT_THAT(fixed.operators(), Not(HasSubstr("uantize")));
  EXPECT_TRUE(fixed.computes(linearTwice()));
}

TEST(FloatResize, KeepsTheReluThatAPairStoodFor) {
  const auto model = [](const char* clamp) {
    return std::string(
               R"(g (float[1,3,4,4] x) => (float[?,?,?,?] y) <float[4] s = {1, 1, 2, 2}, float half = {0.5}, float k = {0.007}, uint8 z = {0}> {
        c = Sub(x, half)
        )") +
           clamp + "\n y = Resize<mode = \"linear\">(d, \"\", s) }";
  };
  EXPECT_TRUE(Fixed(model("q = QuantizeLinear(c, k, z)\n d = DequantizeLinear(q, k, z)"), 19,
                    withQdq(QdqOption::Float))
                  .computes(model("d = Relu(c)")));
}

}  // namespace
}  // namespace resize_fix::test
