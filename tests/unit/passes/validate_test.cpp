#include "tests/unit/support/fixed.h"

namespace resize_fix::test {
namespace {

// The Resize's output r is added to b.
std::string beforeAdd(const std::string& input, const std::string& other, const std::string& list,
                      const std::string& between = "m = Identity(r)") {
  return "g (float[" + input + "] x, float[" + other + "] b) => (float[?,?,?,?] y) <" + list +
         "> {\n r = Resize<mode = \"linear\">(x, \"\", " +
         (list.starts_with("int64") ? "\"\", " : "") + "s)\n" + between + "\n y = Add(m, b) }";
}

TEST(InvalidSize, OnBatchOrChannelsIsTheInputsOwn) {
  for (const char* sizes :
       {"int64[4] s = {0, 3, 8, 8}", "int64[4] s = {-1, 0, 8, 8}", "float[4] s = {0, 1, 2, 2}"}) {
    for (const char* input : {"float[2,3,4,4]", "float[n,3,4,4]", "float[n,3,h,w]"})
      EXPECT_TRUE(Fixed(oneResize(input, sizes, kLinear))
                      .computes(linearTwice("float[2,3,4,4]"), {{"x", shaped({2, 3, 4, 4})}}));
  }
}

TEST(InvalidSize, ElsewhereAShapeMustShowIt) {
  EXPECT_TRUE(
      Fixed(oneResize("float[1,3,4,4]", "int64[4] s = {1, 3, -1, 8}", kLinear, "float[1,3,8,8]"))
          .computes(linearTwice()));
  const std::string right = beforeAdd("1,3,4,4", "1,3,7,9", "int64[4] s = {1, 3, 7, 9}");
  for (const char* other : {"1,3,7,9", "1,3,h,w"})
    EXPECT_TRUE(Fixed(beforeAdd("1,3,4,4", other, "int64[4] s = {1, 3, 0, 0}"))
                    .computes(right, {{"b", shaped({1, 3, 7, 9})}}));
}

TEST(InvalidSize, WithoutEvidenceNamesTheValueAndItsMaker) {
  const Fixed fixed(
      R"(g (float[1,3,4,4] x) => (float[?,?,?,?] y) <int64[2] a = {1, 3}, int64[2] b = {-8, 8}> {
      [joiner] t = Concat<axis = 0>(a, b)
      [up] y = Resize(x, "", "", t)
    })");
  EXPECT_THAT(fixed.left(), ElementsAre("invalid-size"));
  EXPECT_THAT(fixed.report(), HasSubstr("sizes [1,3,-8,8] ('t', from Concat 'joiner')"));
  EXPECT_THAT(fixed.report(), HasSubstr("Resize 'up'"));
  EXPECT_TRUE(fixed.isUntouched());
}

TEST(InvalidScale, EachKindIsReportedAndRepairedByAShape) {
  for (const std::string value : {"0", "-2", "nan", "inf", "1e30", "0.01"}) {
    const std::string scales = "float[4] s = {1, 1, 2, " + value + "}";
    EXPECT_THAT(Fixed(oneResize("float[1,3,4,4]", scales, kLinear)).left(),
                ElementsAre("invalid-scale"))
        << value;
    EXPECT_TRUE(Fixed(oneResize("float[1,3,4,4]", scales, kLinear, "float[1,3,8,8]"))
                    .computes(linearTwice()))
        << value;
  }
}

TEST(InvalidSize, OverflowingProduct) {
  EXPECT_THAT(
      Fixed(oneResize("float[1,3,4,4]", "int64[4] s = {1, 3, 2000000000, 2000000000}")).left(),
      ElementsAre("invalid-size"));
}

TEST(InvalidSize, ABrokenDefaultIsFixedAndAGoodOneStaysAnInput) {
  const auto with = [](const char* sizes) {
    return Fixed(std::string("g (float[1,3,4,4] x, int64[4] t = ") + sizes +
                 R"() => (float[?,?,?,?] y) { y = Resize<mode = "linear">(x, "", "", t) })");
  };
  EXPECT_TRUE(with("{0, 3, 8, 8}").computes(linearTwice()));
  EXPECT_TRUE(with("{1, 3, 8, 8}").isUntouched());
}

TEST(WrongLength, IsRepairedOnlyWhereAShapeConfirmsTheAxes) {
  EXPECT_TRUE(Fixed(oneResize("float[1,3,4,4]", "float[2] s = {2, 2}", kLinear, "float[1,3,8,8]"))
                  .computes(linearTwice()));
  EXPECT_TRUE(Fixed(oneResize("float[1,4,4,3]", "int64[2] s = {8, 6}", kLinear, "float[1,8,6,3]"))
                  .computes(oneResize("float[1,4,4,3]", "int64[4] s = {1, 8, 6, 3}", kLinear)));
  const std::string unconfirmed = oneResize("float[1,3,4,4]", "float[2] s = {2, 2}", kLinear);
  EXPECT_THAT(Fixed(unconfirmed).left(), ElementsAre("wrong-length"));
  EXPECT_TRUE(Fixed(unconfirmed, 19, unsafely()).computes(linearTwice()));
}

TEST(MissingInput, IsRestoredFromAShapeOrReported) {
  EXPECT_TRUE(
      Fixed(R"(g (float[1,3,4,4] x) => (float[1,3,8,8] y) { y = Resize<mode = "linear">(x) })")
          .computes(linearTwice()));
  EXPECT_THAT(Fixed("g (float[1,3,4,4] x) => (float[?,?,?,?] y) { y = Resize(x) }").left(),
              ElementsAre("missing-input"));
  EXPECT_THAT(Fixed(oneResize("float[1,3,4,4]", kTwice,
                              R"(coordinate_transformation_mode = "tf_crop_and_resize")"))
                  .left(),
              ElementsAre("missing-input"));
}

TEST(OutputMismatch, OneShortIsRepairedAlsoPastAConvolution) {
  for (const char* between :
       {"m = Relu(r)",
        "w = Constant<value = float[1,1,1,3] {1, 2, 3}>()\n m = Conv<pads = [0, 1, 0, 1]>(r, w)"}) {
    const Fixed fixed(
        beforeAdd("1,1,1,706", "1,1,1,224", "float[4] s = {1, 1, 1, 0.31728044}", between));
    EXPECT_THAT(fixed.cured(), ElementsAre("output-mismatch"));
    EXPECT_TRUE(fixed.computes(
        beforeAdd("1,1,1,706", "1,1,1,224", "int64[4] s = {1, 1, 1, 224}", between)));
  }
}

TEST(OutputMismatch, TheOtherAxisKeepsItsSampling) {
  const Fixed fixed(beforeAdd("1,1,7,706", "1,1,10,224", "float[4] s = {1, 1, 1.5, 0.31728044}"));
  EXPECT_TRUE(
      fixed.computes(beforeAdd("1,1,7,706", "1,1,10,224", "float[4] s = {1, 1, 1.5, 0.31728047}")));
}

TEST(OutputMismatch, ALargerGapIsAGuess) {
  const std::string model = beforeAdd("1,3,7,7", "1,3,13,13", kTwice);
  EXPECT_THAT(Fixed(model).left(), ElementsAre("output-mismatch"));
  EXPECT_TRUE(Fixed(model, 19, unsafely())
                  .computes(beforeAdd("1,3,7,7", "1,3,13,13", "int64[4] s = {1, 3, 13, 13}")));
}

TEST(OutputMismatch, OfTwoResizesOnlyTheShortOneChanges) {
  const auto model = [](const char* second) {
    return std::string(
               R"(g (float[1,1,112] x, float[1,1,706] b) => (float[1,1,?] y) <float[3] s = {1, 1, 2}, float[3] t = {1, 1, 0.31728044}, int64[3] u = {1, 1, 224}> {
        p = Resize<mode = "linear">(x, "", s)
        q = Resize<mode = "linear">)") +
           second + "\n y = Add(p, q) }";
  };
  EXPECT_TRUE(Fixed(model(R"((b, "", t))"), 19, unsafely()).computes(model(R"((b, "", "", u))")));
}

TEST(BakedBatch, IsAWarningWithAnUnsafeFix) {
  const std::string model =
      oneResize("float[n,3,h,w]", "int64[4] s = {1, 3, 8, 8}", kLinear, "float[1,3,8,8]");
  EXPECT_THAT(Fixed(model).left(), ElementsAre("baked-batch"));
  EXPECT_TRUE(Fixed(model, 19, unsafely())
                  .computes(oneResize("float[3,3,5,7]", "int64[4] s = {3, 3, 8, 8}", kLinear),
                            {{"x", shaped({3, 3, 5, 7})}}));
}

TEST(BakedSize, IsAFaultOnlyAgainstADynamicNeighbour) {
  EXPECT_TRUE(Fixed(oneResize("float[1,3,h,w]", "int64[4] s = {1, 3, 224, 224}")).isUntouched());
  EXPECT_TRUE(Fixed(oneResize("float[1,h,w,3]", "int64[4] s = {1, 224, 224, 3}")).isUntouched());
  const std::string model = beforeAdd("1,3,a,b", "1,3,h,w", "int64[4] s = {1, 3, 8, 8}");
  EXPECT_THAT(Fixed(model).left(), ElementsAre("baked-size"));
  EXPECT_TRUE(Fixed(model, 19, unsafely())
                  .computes(beforeAdd("1,3,3,5", "1,3,7,9", "int64[4] s = {1, 3, 7, 9}"),
                            {{"x", shaped({1, 3, 3, 5})}, {"b", shaped({1, 3, 7, 9})}}));
}

TEST(Records, NeverChangeANodeThatRuns) {
  const Fixed fixed(oneResize("float[1,3,4,4]", kTwice, kLinear, "float[1,3,9,9]"));
  EXPECT_THAT(fixed.cured(), ElementsAre("stale-shape"));
  EXPECT_THAT(fixed.text(), HasSubstr("float[1,3,8,8] y"));
  EXPECT_TRUE(fixed.computes(linearTwice()));
}

TEST(Records, NeverMakeAShapeStatic) {
  EXPECT_TRUE(
      Fixed(
          R"(g (float[1,3,4,4] x) => (float[1,3,8,8] y) <float[4] s = {1, 1, 2, 2}, float[1,3,4,4] c> {
      c = local.Unknown(x)
      y = Resize(c, "", s)
    })")
          .isUntouched());
}

TEST(Records, FollowAPinnedInput) {
  const Fixed fixed(oneResize("float[n,3,h,w]", kTwice, kLinear, "float[n,3,a,b]"), 19,
                    {.targets = TargetSet(), .inputShapes = {InputShape::parse("x:1,3,4,4")}});
  EXPECT_THAT(fixed.text(), HasSubstr("(float[1,3,4,4] x) => (float[1,3,8,8] y)"));
}

}  // namespace
}  // namespace resize_fix::test
