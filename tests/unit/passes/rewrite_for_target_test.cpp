#include <cmath>

#include "tests/unit/support/fixed.h"

namespace resize_fix::test {
namespace {

Options onlyForm(Rule form) {
  Options options = forTarget("no-resize");
  options.rules.selected = {form};
  return options;
}

std::string with(const char* coordinates, const char* rest) {
  return std::string("coordinate_transformation_mode = \"") + coordinates + "\", " + rest;
}

const Inputs kImage{{"x", shaped({2, 3, 9, 10})}};

TEST(Forms, EachComputesWhatTheResizeDid) {
  struct Case {
    Rule form;
    const char* scales;
    std::string attributes;
    const char* operators;
  };
  for (const auto& [form, scales, attributes, operators] : std::vector<Case>{
           {Rule::Slice, "{1, 1, 0.5, 0.25}", kFloor, "Slice Slice"},
           {Rule::DepthToSpace, "{1, 1, 3, 3}", kFloor, "Concat DepthToSpace"},
           {Rule::ConvTranspose, "{1, 1, 2, 3}", kFloor, "ConvTranspose"},
           {Rule::ConvTranspose, "{1, 1, 2, 3}", R"(mode = "cubic")", "ConvTranspose"},
           {Rule::ConvTranspose, "{1, 1, 0.5, 0.25}", R"(mode = "linear", antialias = 1)",
            "Conv"}}) {
    for (const char* input : {"float[2,3,9,10]", "float[n,3,h,w]"}) {
      const Fixed fixed(oneResize(input, std::string("float[4] s = ") + scales, attributes), 19,
                        onlyForm(form));
      // A convolution may follow what repeats the edges.
      EXPECT_THAT(fixed.operators(),
                  testing::MatchesRegex(std::string("((Pad|Gather) )*") + operators));
      EXPECT_TRUE(fixed.computesAsBefore(kImage, 1e-5));
    }
  }
  const std::string fractional =
      oneResize("float[n,3,9,10]", "float[4] s = {1, 1, 1.5, 0.625}", kLinear);
  EXPECT_EQ(Fixed(fractional, 19, onlyForm(Rule::MatMul)).operators(),
            "MatMul Transpose MatMul Transpose");
  for (const Rule form : {Rule::MatMul, Rule::WeightedGather})
    EXPECT_TRUE(Fixed(fractional, 19, onlyForm(form)).computesAsBefore(kImage, 1e-5));
}

TEST(Forms, PickedInfinitiesStayWhereTheyAre) {
  const Inputs mask{{"x", {.shape = {1, 1, 1, 3}, .values = {1, -HUGE_VAL, 2}}}};
  const auto picked = [&](const std::string& attributes) {
    return Fixed(oneResize("float[1,1,1,3]", "float[4] s = {1, 1, 1, 2}", attributes), 19,
                 forTarget("no-resize"))
        .output(mask);
  };
  EXPECT_THAT(picked(kFloor), ElementsAre(1, 1, -INFINITY, -INFINITY, 2, 2));
  EXPECT_THAT(picked(R"(nearest_mode = "floor")"), ElementsAre(1, 1, 1, -INFINITY, -INFINITY, 2));
}

TEST(Forms, WholeFactorsOnDynamicShapesInEveryMode) {
  for (const char* coordinates :
       {"half_pixel", "asymmetric", "align_corners", "pytorch_half_pixel"}) {
    for (const char* rest : {R"(nearest_mode = "ceil")", R"(nearest_mode = "round_prefer_floor")",
                             kLinear, R"(mode = "cubic", exclude_outside = 1)"}) {
      const Fixed fixed(
          oneResize("float[n,c,h,w]", "float[4] s = {1, 1, 2, 0.25}", with(coordinates, rest)), 13,
          forTarget("no-resize"));
      EXPECT_THAT(fixed.operators(), Not(HasSubstr("Resize")));
      for (const Integers& shape : {Integers{2, 3, 9, 10}, {1, 1, 1, 5}})
        EXPECT_TRUE(fixed.computesAsBefore({{"x", shaped(shape)}}, 1e-5));
    }
  }
}

TEST(Forms, DynamicShapesBeforeRangeExisted) {
  const char* model =
      R"(g (float[n,c,h,w] x) => (float[?,?,?,?] y) <float[4] s = {1, 1, 2, 3}> { y = Upsample<mode = "linear">(x, s) })";
  EXPECT_TRUE(Fixed(model, 9, forTarget("no-resize")).computesAsBefore(kImage, 1e-5));
}

TEST(Forms, ALongAxisGetsNoMatrix) {
  const Fixed fixed(
      oneResize("float[1,1,1,100000]", "float[4] s = {1, 1, 1, 0.5}", R"(mode = "cubic")"), 19,
      forTarget("no-resize"));
  EXPECT_THAT(fixed.operators(), Not(HasSubstr("MatMul")));
  EXPECT_TRUE(fixed.computesAsBefore({}, 1e-5));
}

TEST(Forms, TypesAndValuesAreKept) {
  for (const std::string type : {"float16", "uint8", "int8", "int32"}) {
    EXPECT_TRUE(Fixed(oneResize(type + "[1,2,5,7]", "float[4] s = {1, 1, 1.5, 2}"), 19,
                      forTarget("no-resize"))
                    .computesAsBefore({}, 0))
        << type;
  }
  const Inputs pair{{"x", {.shape = {1, 1, 2}, .values = {0, 255}}}};
  const auto twice = [&](const std::string& type) {
    return Fixed(oneResize(type + "[1,1,2]", "float[3] s = {1, 1, 2}", kLinear), 19,
                 forTarget("no-resize"))
        .output(pair);
  };
  EXPECT_THAT(twice("double"), ElementsAre(0, 63.75, 191.25, 255));
  EXPECT_THAT(twice("float16"), ElementsAre(0, 63.75, 191.25, 255));
  EXPECT_THAT(twice("uint8"), ElementsAre(0, 64, 191, 255));
  EXPECT_THAT(twice("int64"), ElementsAre(0, 64, 191, 255));
}

TEST(Targets, ANodeThatWorksIsLeftAlone) {
  EXPECT_TRUE(Fixed(oneResize("float[1,3,4,4]", "int64[4] s = {1, 3, 8, 8}", kFloor), 19,
                    forTarget("qnn-htp,ort-cpu,directml"))
                  .isUntouched());
}

TEST(Targets, TheMisreadingIsShown) {
  const Fixed fixed(oneResize("float[1,1,1,4]", kTwice, R"(nearest_mode = "floor")"), 19,
                    forTarget("qnn-htp"));
  EXPECT_THAT(fixed.report(),
              HasSubstr("outputs 0..5 should read inputs 0 0 0 1 1 2; qnn-htp reads 0 0 1 1 2 2"));
}

TEST(Targets, AFaultThatTidyingCuresIsStillReported) {
  EXPECT_THAT(Fixed(oneResize("float[1,3,4,4]", "float[2] s = {2, 2}", "axes = [-2, -1]"), 19,
                    forTarget("ort-cpu@1.26"))
                  .cured(),
              ElementsAre("target-refuses"));
}

TEST(Targets, ChannelsLastIsWrappedAndARank5CubicSplit) {
  const Fixed last(oneResize("float[1,4,5,3]", "float[4] s = {1, 2, 2, 1}", kLinear), 19,
                   forTarget("qnn-htp"));
  EXPECT_EQ(last.operators(), "Transpose Resize Transpose");
  EXPECT_TRUE(last.computesAsBefore());
  Options pinned = forTarget("ort-cpu");
  pinned.inputShapes = {{"x", {1, 2, 3, 4, 5}}};
  const Fixed volume(
      oneResize("float[n,2,3,4,5]", "float[5] s = {1, 1, 2, 2, 2}", R"(mode = "cubic")"), 19,
      pinned);
  EXPECT_THAT(volume.report(), HasSubstr("[split-axes]"));
}

TEST(Targets, AShrinkingCubicBetweenTransposesSurvivesTheOptimizer) {
  const Fixed fixed(R"(g (float[1,8,6,3] x) => (float[?,?,?,?] y) <float[4] s = {1, 1, 0.5, 0.5}> {
      t = Transpose<perm = [0, 3, 1, 2]>(x)
      r = Resize<mode = "cubic">(t, "", s)
      y = Transpose<perm = [0, 2, 3, 1]>(r)
    })");
  EXPECT_THAT(fixed.cured(), ElementsAre("target-refuses"));
  EXPECT_TRUE(fixed.computesAsBefore());
}

TEST(Targets, WhereOnlyAStaticShapeWouldHelpTheOptionIsGiven) {
  const Fixed fixed(oneResize("float[1,3,h,w]", "float[4] s = {1, 1, 1.7, 1.7}", kLinear), 19,
                    forTarget("opencv@4"));
  EXPECT_THAT(fixed.left(), ElementsAre("target-refuses"));
  EXPECT_THAT(fixed.report(), HasSubstr("--input-shape x:1,3,256,256"));
}

TEST(Targets, ADefaultIsFixedOnlyWhereAConstantIsNeeded) {
  const char* model =
      R"(g (float[1,3,4,4] x, float[4] s = {1, 1, 2, 2}) => (float[?,?,?,?] y) { y = Resize<mode = "linear">(x, "", s) })";
  EXPECT_TRUE(Fixed(model, 19, forTarget("ort-cpu")).isUntouched());
  const Fixed fixed(model, 19, forTarget("qnn-htp"));
  EXPECT_THAT(fixed.text(), HasSubstr("g (float[1,3,4,4] x) =>"));
  EXPECT_THAT(fixed.report(), HasSubstr("overridable-parameter"));
  EXPECT_TRUE(fixed.computes(linearTwice()));
}

TEST(Targets, AQuantizedNodeStaysQuantizedOnAnNpu) {
  const auto with = [](const std::string& zeroPoint, const std::string& domain, const char* step,
                       const char* attributes) {
    return Fixed(
        "g (float[1,2,5,7] x) => (float[?,?,?,?] y) <float[4] s = {1, 1, 1, 1.5}, float k = {" +
            std::string(step) + "}, " + zeroPoint + " z = {3}> {\n q = " + domain +
            "QuantizeLinear(x, k, z)\n d = " + domain + "DequantizeLinear(q, k, z)\n r = Resize<" +
            attributes + ">(d, \"\", s)\n p = " + domain +
            "QuantizeLinear(r, k, z)\n y = " + domain + "DequantizeLinear(p, k, z) }",
        19, forTarget("qnn-htp"));
  };
  const Fixed narrow = with("uint8", "", "0.004", kLinear);
  EXPECT_EQ(
      narrow.operators(),
      "QuantizeLinear DequantizeLinear DequantizeLinear MatMul QuantizeLinear DequantizeLinear");
  EXPECT_TRUE(narrow.computesAsBefore({}, 2.01 * 0.004));
  const Fixed wide = with("uint16", "com.microsoft.", "0.000016", kLinear);
  EXPECT_THAT(wide.operators(),
              HasSubstr("DequantizeLinear Mul QuantizeLinear DequantizeLinear Add QuantizeLinear"));
  EXPECT_TRUE(wide.computesAsBefore({}, 2.01 * 0.000016));
}

TEST(Finn, GetsConstantScalesAndAnEmptyRoi) {
  const Fixed fixed(oneResize("float[1,3,4,4]", "int64[4] s = {1, 3, 8, 8}"), 13,
                    forTarget("finn"));
  EXPECT_THAT(fixed.text(), HasSubstr("(x, y_unused, y_scales)"));
  EXPECT_THAT(fixed.text(), HasSubstr(R"(mode: string = "nearest")"));
  EXPECT_TRUE(fixed.computesAsBefore({}, 0));
}

TEST(Finn, WhatItCannotBuildIsReportedOrApproximatedOnRequest) {
  for (const std::string& model :
       {linearTwice(), oneResize("float[1,3,4,4]", kTwice, R"(nearest_mode = "floor")"),
        oneResize("float[1,3,4,6]", kTwice, kFloor)})
    EXPECT_THAT(Fixed(model, 13, forTarget("finn")).left(), testing::SizeIs(1));
  const Fixed nearest(linearTwice("float[1,1,4,1]"), 13, forTarget("finn@1.6"));
  EXPECT_THAT(nearest.report(), HasSubstr("the largest error is 0.25 of the data's range"));
  EXPECT_TRUE(Fixed(linearTwice(), 13, unsafely(forTarget("finn")))
                  .computes(oneResize("float[1,3,4,4]", kTwice, kFloor)));
}

}  // namespace
}  // namespace resize_fix::test
