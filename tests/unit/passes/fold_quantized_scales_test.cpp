#include "tests/unit/support/fixed.h"

namespace resize_fix::test {
namespace {

// `body` must make the scales `d`.
std::string withScales(const std::string& constants, const std::string& body,
                       const std::string& output = "float[?,?,?,?]",
                       const std::string& input = "float[1,3,4,4]") {
  return "g (" + input + " x) => (" + output + " y) <float k = {0.00784314}, uint8 z = {0}, " +
         constants + "> {\n" + body + "\n y = Resize<mode = \"linear\">(x, \"\", d) }";
}

TEST(QuantizedScales, AreTakenFromBeforeThePair) {
  for (const auto& [constants, body] : std::vector<std::pair<std::string, std::string>>{
           {kTwice, "q = QuantizeLinear(s, k, z)\n d = DequantizeLinear(q, k, z)"},
           {"float[4] s = {1, 1, 2, 2}, float w = {0.000030518}, uint16 u = {0}",
            "q = com.microsoft.QuantizeLinear(s, w, u)\n d = com.microsoft.DequantizeLinear(q, w, "
            "u)"},
           {"float[4] s = {1, 1, 2, 2}, float[4] w = {0.3, 0.3, 0.7, 0.7}, int8[4] u = {0, 0, 0, "
            "0}",
            "q = QuantizeLinear<axis = 0>(s, w, u)\n d = DequantizeLinear<axis = 0>(q, w, u)"},
           {"float[2] a = {1, 1}, float[2] b = {2, 2}", R"(
               aq = QuantizeLinear(a, k, z)
               ad = DequantizeLinear(aq, k, z)
               c = Concat<axis = 0>(ad, b)
               cq = QuantizeLinear(c, k, z)
               cd = DequantizeLinear(cq, k, z)
               d = Cast<to = 1>(cd))"}}) {
    const Fixed fixed(withScales(constants, body));
    EXPECT_THAT(fixed.cured(), ElementsAre("quantized-scales"));
    EXPECT_EQ(fixed.operators(), "Resize");
    EXPECT_TRUE(fixed.computes(linearTwice()));
  }
}

TEST(QuantizedScales, OtherConsumersKeepThePair) {
  const Fixed fixed(
      R"(g (float[1,3,4,4] x) => (float[4] n, float[?,?,?,?] y) <float[4] s = {1, 1, 2, 2}, float k = {0.00784314}, uint8 z = {0}> {
      q = QuantizeLinear(s, k, z)
      d = DequantizeLinear(q, k, z)
      n = Neg(d)
      y = Resize<mode = "linear">(x, "", d)
    })");
  EXPECT_EQ(fixed.operators(), "QuantizeLinear DequantizeLinear Neg Resize");
  EXPECT_NEAR(fixed.output({})[0], -127 * 0.00784314, 1e-6);
}

TEST(QuantizedScales, StoredIntegersSnapToQuarters) {
  const Fixed fixed(withScales(
      "uint8[2] q = {127, 128}, uint8[2] p = {191, 255}",
      "a = DequantizeLinear(q, k, z)\n b = DequantizeLinear(p, k, z)\n d = Concat<axis = 0>(a, b)",
      "float[?,?,?,?]", "float[n,3,h,w]"));
  EXPECT_TRUE(fixed.computes(oneResize("float[2,3,5,7]", "float[4] s = {1, 1, 1.5, 2}", kLinear),
                             {{"x", shaped({2, 3, 5, 7})}}));
}

TEST(QuantizedScales, OtherStoredValuesNeedAShape) {
  const auto model = [](const char* output) {
    return withScales("uint8[4] q = {127, 127, 217, 255}", "d = DequantizeLinear(q, k, z)", output,
                      "float[1,3,11,4]");
  };
  const std::string right = oneResize("float[1,3,11,4]", "float[4] s = {1, 1, 1.7, 2}", kLinear);
  EXPECT_TRUE(Fixed(model("float[1,3,18,8]")).computes(right));
  EXPECT_THAT(Fixed(model("float[?,?,?,?]")).left(), ElementsAre("quantized-scales"));
  EXPECT_TRUE(Fixed(model("float[?,?,?,?]"), 19, unsafely()).computes(right));
}

TEST(QuantizedScales, AChainOnDynamicShapesIsRebuiltInFloats) {
  const auto model = [](const char* product) {
    return std::string(
               R"(g (float[1,3,h,w] x) => (float[?,?,?,?] y) <float[4] s = {1, 1, 1.5, 1.5}, float k = {0.37}, uint8 z = {0}> {
        shape = Shape(x)
        f = Cast<to = 1>(shape)
        m = Mul(f, s)
        )") +
           product + R"(
        t = Cast<to = 7>(d)
        y = Resize<mode = "linear">(x, "", "", t)
      })";
  };
  const Fixed fixed(model("q = QuantizeLinear(m, k, z)\n d = DequantizeLinear(q, k, z)"));
  EXPECT_THAT(fixed.operators(), Not(HasSubstr("Quantize")));
  EXPECT_TRUE(fixed.computes(model("d = Identity(m)"), {{"x", shaped({1, 3, 90, 7})}}));
}

TEST(QuantizedScales, TheRoiOfACropIsRestored) {
  const auto model = [](const char* roi) {
    return std::string(
               R"(g (float[1,1,5] x) => (float[1,1,7] y) <float[6] r = {0, 0, 0.3, 1, 1, 0.9}, int64[3] t = {1, 1, 7}, float k = {0.03}, uint8 z = {0}> {
        )") +
           roi + R"(
        y = Resize<mode = "linear", coordinate_transformation_mode = "tf_crop_and_resize">(x, d, "", t)
      })";
  };
  EXPECT_TRUE(Fixed(model("q = QuantizeLinear(r, k, z)\n d = DequantizeLinear(q, k, z)"))
                  .computes(model("d = Identity(r)")));
}

TEST(QuantizedScales, DamageThatWasAlreadyFoldedIsUndone) {
  const Fixed fixed(
      oneResize("float[1,3,4,4]", "float[4] s = {0.99607843, 0.99607843, 2, 2}", kLinear));
  EXPECT_THAT(fixed.cured(), ElementsAre("damaged-scale"));
  EXPECT_TRUE(fixed.computes(linearTwice()));
}

}  // namespace
}  // namespace resize_fix::test
