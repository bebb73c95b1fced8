#include "tests/unit/support/fixed.h"

namespace resize_fix::test {
namespace {

TEST(Placeholders, EmptyNamesBecomeTensorsInOpset11) {
  const Fixed fixed(oneResize("float[1,3,4,4]", "int64[4] s = {1, 3, 8, 8}", kLinear), 11);
  EXPECT_THAT(fixed.cured(), ElementsAre("placeholder"));
  EXPECT_TRUE(fixed.computes(linearTwice()));
}

TEST(Placeholders, BehindCastAndIdentityAreRemoved) {
  for (const int opset : {11, 13}) {
    const Fixed fixed(
        R"(g (float[1,3,4,4] x) => (float[1,3,8,8] y) <float16[0] e = {}, int64[4] t = {1, 3, 8, 8}> {
        c = Cast<to = 1>(e)
        i = Identity(c)
        y = Resize<mode = "linear">(x, c, i, t)
      })",
        opset);
    EXPECT_THAT(fixed.cured(), ElementsAre("placeholder"));
    EXPECT_EQ(fixed.operators(), "Resize");
    EXPECT_TRUE(fixed.computes(linearTwice()));
  }
}

TEST(Placeholders, EmptySizesAreAFaultAndEmptyScalesOnlyANote) {
  const auto with = [](const char* inputs) {
    return Fixed(std::string(R"(g (float[1,3,4,4] x) => (float[1,3,8,8] y)
      <float[0] e = {}, int64[0] n = {}, float[4] s = {1, 1, 2, 2}, int64[4] t = {1, 3, 8, 8}> { y = Resize<mode = "linear">)") +
                 inputs + "}");
  };
  EXPECT_THAT(with("(x, e, s, n)").cured(), ElementsAre("placeholder"));
  EXPECT_TRUE(with("(x, e, s, n)").computes(linearTwice()));
  EXPECT_THAT(with("(x, e, e, t)").cured(), IsEmpty());
}

TEST(ParameterType, Float16ScalesAreWidened) {
  // Text holds float16 as its bits: 15360 is 1 and 16384 is 2.
  const Fixed fixed(
      oneResize("float[n,3,4,4]", "float16[4] s = {15360, 15360, 16384, 16384}", kLinear));
  EXPECT_THAT(fixed.cured(), ElementsAre("parameter-type"));
  EXPECT_TRUE(fixed.computes(linearTwice("float[2,3,4,4]"), {{"x", shaped({2, 3, 4, 4})}}));
}

TEST(ParameterType, AFloat16ThirdStillGivesTheRecordedLength) {
  // 13653 is 0.33325, and 9 times that is 2.999.
  const Fixed fixed(
      oneResize("float[1,1,9]", "float16[3] s = {15360, 15360, 13653}", kLinear, "float[1,1,3]"));
  EXPECT_TRUE(fixed.computes(oneResize("float[1,1,9]", "int64[3] s = {1, 1, 3}", kLinear)));
}

TEST(ParameterType, TakesTheFloat32FromBeforeACast) {
  const Fixed fixed(R"(g (float[1,1,10] x) => (float[1,1,?] y) <float[3] s = {1, 1, 1.75001}> {
      h = Cast<to = 10>(s)
      y = Resize<mode = "linear">(x, "", h)
    })");
  EXPECT_TRUE(fixed.computes(oneResize("float[1,1,10]", "float[3] s = {1, 1, 1.75001}", kLinear),
                             {}, 19, 0));
}

TEST(ParameterType, RunTimeInt32SizesGetACast) {
  const Fixed fixed(
      R"(g (float[1,3,4,4] x, int32[4] t) => (float[?,?,?,?] y) { y = Resize<mode = "linear">(x, "", "", t) })");
  EXPECT_EQ(fixed.operators(), "Cast Resize");
  EXPECT_EQ(fixed.output({{"t", Constant::integers({1, 3, 8, 8})}}).size(), 192U);
}

TEST(Slots, AShapeOrTheChannelsShowWhatAListIs) {
  for (
      const char* model :
      {R"(g (float[1,3,4,4] x) => (float[?,?,?,?] y) <float[4] s = {1, 1, 2, 2}> { y = Resize<mode = "linear">(x, "", "", s) })",
       R"(g (float[1,3,4,4] x) => (float[?,?,?,?] y) <float[4] s = {1, 3, 8, 8}> { y = Resize<mode = "linear">(x, "", "", s) })",
       R"(g (float[1,3,4,4] x) => (float[1,3,8,8] y) <int64[4] s = {1, 3, 8, 8}> { y = Resize<mode = "linear">(x, "", s) })",
       R"(g (float[1,3,4,4] x) => (float[1,3,8,8] y) <int64[4] s = {1, 1, 2, 2}> { y = Resize<mode = "linear">(x, "", s) })"})
    EXPECT_TRUE(Fixed(model).computes(linearTwice()));
}

TEST(Slots, AListThatCouldBeEitherNeedsUnsafeFixes) {
  const char* model =
      R"(g (float[1,1,4,4] x) => (float[?,?,?,?] y) <float[4] s = {1, 1, 2, 2}> { y = Resize<mode = "linear">(x, "", "", s) })";
  EXPECT_THAT(Fixed(model).left(), ElementsAre("swapped-parameters"));
  EXPECT_TRUE(Fixed(model).isUntouched());
  EXPECT_TRUE(Fixed(model, 19, unsafely()).computes(linearTwice("float[1,1,4,4]")));
}

TEST(Slots, ScalesInThePlaceOfRoi) {
  const auto with = [](const char* attributes) {
    return std::string(
               "g (float[1,3,4,4] x) => (float[1,3,8,8] y) <float[4] s = {1, 1, 2, 2}> { y = "
               "Resize<") +
           attributes + ">(x, s) }";
  };
  EXPECT_TRUE(Fixed(with(R"(mode = "nearest")"), 11).computes(with(R"(mode = "nearest")"), {}, 10));
  EXPECT_THAT(Fixed(with(kLinear), 13).left(), ElementsAre("swapped-parameters"));
  EXPECT_TRUE(Fixed(with(kLinear), 13, unsafely()).computes(with(kLinear), {}, 10));
}

TEST(Slots, BothGiven) {
  const auto with = [](const char* output, const char* sizes) {
    return Fixed(std::string("g (float[1,3,4,4] x) => (") + output +
                 " y) <float[4] s = {1, 1, 2, 2}, int64[4] t = " + sizes +
                 R"(> { y = Resize<mode = "linear">(x, "", s, t) })");
  };
  EXPECT_TRUE(with("float[?,?,?,?]", "{1, 3, 8, 8}").computes(linearTwice()));
  EXPECT_TRUE(with("float[1,3,8,8]", "{1, 3, 6, 6}").computes(linearTwice()));
  EXPECT_THAT(with("float[?,?,?,?]", "{1, 3, 6, 6}").left(), ElementsAre("scales-and-sizes"));
}

std::string oldNode(const char* op, const char* mode, const char* scales) {
  return std::string("g (float[1,3,5,7] x) => (float[?,?,?,?] y) <float[4] s = ") + scales +
         "> { r = Relu(x)\n y = " + op + "<mode = \"" + mode + "\">(r, s) }";
}

TEST(Operator, UpsampleInALaterOpsetKeepsItsSampling) {
  for (const int opset : {10, 11, 13, 19}) {
    for (const char* mode : {"nearest", "linear"}) {
      const Fixed fixed(oldNode("Upsample", mode, "{1, 1, 1.5, 3}"), opset);
      EXPECT_THAT(fixed.cured(), ElementsAre("wrong-operator"));
      EXPECT_TRUE(fixed.computes(oldNode("Upsample", mode, "{1, 1, 1.5, 3}"), {}, 9));
    }
  }
}

TEST(Operator, ShrinkingUpsampleIsReadAsResize10) {
  for (const int opset : {9, 13}) {
    for (const char* scales : {"{1, 1, 0.625, 0.5}", "{1, 1, 0.625, 1.5}"})
      EXPECT_TRUE(Fixed(oldNode("Upsample", "nearest", scales), opset)
                      .computes(oldNode("Resize", "nearest", scales), {}, 10));
  }
}

TEST(Operator, Upsample7WithRunTimeShapesInOpset11) {
  const char* model =
      R"(g (float[n,3,h,w] x) => (float[?,?,?,?] y) { y = Upsample<mode = "linear", scales = [1.0, 1.0, 2.0, 2.0]>(x) })";
  EXPECT_TRUE(Fixed(model, 11).computes(model, {{"x", shaped({2, 3, 5, 4})}}, 7));
}

TEST(Operator, RemovedCoordinateMode) {
  for (const char* attributes :
       {R"(nearest_mode = "floor")", R"(nearest_mode = "round_prefer_ceil")", kLinear}) {
    for (const char* input : {"float[1,3,4,5]", "float[1,3,h,w]"}) {
      const Fixed fixed(
          oneResize(input, kTwice,
                    std::string(attributes) +
                        R"(, coordinate_transformation_mode = "tf_half_pixel_for_nn")"),
          13);
      EXPECT_THAT(fixed.cured(), ElementsAre("unavailable-attribute"));
      EXPECT_THAT(fixed.text(), Not(HasSubstr("tf_half")));
      EXPECT_TRUE(fixed.computesAsBefore({{"x", shaped({1, 3, 4, 5})}}));
    }
  }
}

TEST(Attributes, KnownMisspellingsAreRepairedAndOthersNamed) {
  EXPECT_TRUE(
      Fixed(oneResize("float[1,3,4,4]", kTwice, R"(mode = "bilinear")")).computes(linearTwice()));
  EXPECT_THAT(Fixed(oneResize("float[1,3,4,4]", kTwice, R"(mode = "quadratic")")).report(),
              HasSubstr("mode is 'quadratic'"));
  EXPECT_THAT(Fixed(oneResize("float[1,3,4,4]", "float[2] s = {2, 2}", "axes = [2, 4]")).left(),
              ElementsAre("invalid-attribute"));
}

TEST(Axes, AreExpandedInAnyOrderAndForDynamicShapes) {
  const Inputs two{{"x", shaped({2, 3, 4, 5})}};
  const std::string right = oneResize("float[2,3,4,5]", "int64[4] s = {2, 3, 7, 10}", kLinear);
  for (const char* input : {"float[2,3,4,5]", "float[n,3,4,5]", "float[n,c,h,w]"}) {
    for (const char* list : {"float[2] s = {2, 1.75}", "int64[2] s = {10, 7}"}) {
      const Fixed fixed(oneResize(input, list, R"(mode = "linear", axes = [-1, 2])"));
      EXPECT_THAT(fixed.cured(), IsEmpty());
      // Only constants for every axis would fix the batch, and a static model gets no arithmetic.
      const bool stay = input == std::string("float[2,3,4,5]") && list[0] == 'i';
      EXPECT_EQ(fixed.text().find("axes: ints = [3, 2]") != std::string::npos, stay);
      EXPECT_EQ(fixed.text().find("axes:") != std::string::npos, stay);
      EXPECT_TRUE(fixed.computes(right, two));
    }
  }
}

TEST(Axes, RunTimeScalesAndRoiAreSpread) {
  const Fixed fixed(R"(g (float[1,3,4,5] x, float[4] r, float[2] s) => (float[?,?,?,?] y) {
      y = Resize<mode = "linear", coordinate_transformation_mode = "tf_crop_and_resize", axes = [3, 2]>(x, r, s)
    })");
  EXPECT_THAT(fixed.text(), Not(HasSubstr("axes:")));
  EXPECT_TRUE(
      fixed.computesAsBefore({{"r", Constant::list(ElementType::Float, {0.25, 0, 0.75, 1.5})},
                              {"s", Constant::list(ElementType::Float, {2, 3})}}));
}

TEST(Axes, AfterATransposeAreAFault) {
  for (
      const char* node :
      {R"(Resize<mode = "linear", axes = [2, 3]>(t, "", s))",
       R"(Resize<mode = "linear", axes = [2, 3], keep_aspect_ratio_policy = "not_larger">(t, "", "", z))"}) {
    const Fixed fixed(
        std::string(
            R"(g (float[1,4,7,3] x) => (float[?,?,?,?] y) <float[2] s = {2, 2}, int64[2] z = {10, 10}> {
        t = Transpose<perm = [0, 3, 1, 2]>(x)
        r = )") +
        node + "\n y = Transpose<perm = [0, 2, 3, 1]>(r) }");
    EXPECT_THAT(fixed.cured(), ElementsAre("partial-axes"));
    EXPECT_TRUE(fixed.computesAsBefore());
  }
}

TEST(Order, LateNodesAreSortedAndUnusedOnesStay) {
  const Fixed fixed(R"(g (float[n,3,4,4] x) => (float[n,3,8,8] y) <float[4] s = {1, 1, 2, 2}> {
      y = Resize(r, "", s)
      unused = Neg(x)
      r = Relu(x)
    })");
  EXPECT_EQ(fixed.operators(), "Relu Resize Neg");
}

}  // namespace
}  // namespace resize_fix::test
