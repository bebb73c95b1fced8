// Models that work must go on working, also at other shapes than the declared ones.
#include <fmt/format.h>

#include "lib/support/error.h"
#include "tests/unit/support/fixed.h"

namespace resize_fix::test {
namespace {

bool hasSizes(const Fixed& fixed) {
  return fixed.text().find("r_sizes") != std::string::npos;
}

// The output r of a Resize of x [1,2,4,4] goes through `rest`.
std::string followedBy(const std::string& rest, const std::string& output,
                       const std::string& constants = "") {
  return "g (float[1,2,4,4] x) => (" + output + " y) <float[4] s = {1, 1, 2, 2}" + constants +
         "> {\n r = Resize(x, \"\", s)\n" + rest + "}";
}

TEST(Ties, ScalesBecomeSizesOnlyWhereConstantsFixEveryDimension) {
  const auto reshapedTo = [](const char* shape) {
    return Fixed(
        followedBy("y = Reshape(r, p)", "float[?,?]", std::string(", int64[2] p = ") + shape));
  };
  EXPECT_TRUE(hasSizes(reshapedTo("{1, 128}")));
  EXPECT_THAT(reshapedTo("{1, 128}").report(), Not(HasSubstr("accepts only the input shape")));
  EXPECT_TRUE(reshapedTo("{-1, 128}").isUntouched());
  EXPECT_TRUE(reshapedTo("{1, -1}").isUntouched());
  // A constant with a batch of 1 broadcasts.
  EXPECT_TRUE(Fixed(followedBy("c = ConstantOfShape(p)\n y = Add(r, c)", "float[?,?,?,?]",
                               ", int64[4] p = {1, 2, 8, 8}"))
                  .isUntouched());
}

TEST(Ties, AnotherInputOrASkipConnectionFixesNothing) {
  EXPECT_TRUE(
      Fixed(
          R"(g (float[2,2,4,4] x, float[2,2,8,8] b) => (float[?,?,?,?] y) <float[4] s = {1, 1, 2, 2}> {
      r = Resize(x, "", s)
      y = Add(r, b) })")
          .isUntouched());
}

TEST(Ties, APinOrAStaticTargetAsksForSizes) {
  const std::string model = followedBy("y = Relu(r)", "float[?,?,?,?]");
  EXPECT_TRUE(hasSizes(Fixed(model, 19, {.inputShapes = {{"x", {1, 2, 4, 4}}}})));
  EXPECT_TRUE(hasSizes(Fixed(model, 19, forTarget("qnn-htp"))));
  EXPECT_FALSE(hasSizes(Fixed(model, 19, forTarget("openvino"))));
}

TEST(Ties, RestoredScalesBecomeSizesOnlyIfTheNodeCouldNotRun) {
  const auto with = [](const char* mode) {
    return Fixed(fmt::format(
        R"(g (float[1,2,4,4] x) => (float[?,?,?,?] r) <float[4] s = {{1, 1, 2, 2}}, float k = {{0.000030518}}, uint16 z = {{0}}> {{
      q = com.microsoft.QuantizeLinear(s, k, z)
      d = com.microsoft.DequantizeLinear(q, k, z)
      r = Resize<mode = "{}">(x, "", d) }})",
        mode));
  };
  EXPECT_TRUE(hasSizes(with("linear")));
  EXPECT_FALSE(hasSizes(with("nearest")));
  EXPECT_THAT(with("nearest").cured(), ElementsAre("quantized-scales"));
}

TEST(Ties, AFixedSizeIsNoScaleOfAnotherInputSize) {
  EXPECT_TRUE(Fixed(R"(g (float[n,2,4,4] x) => (float[?,?,?,?] y) <int64[2] wanted = {8, 8}> {
      front = Shape<end = 2>(x)
      t = Concat<axis = 0>(front, wanted)
      y = Resize(x, "", "", t) })")
                  .isUntouched());
}

TEST(Ties, ARewriteHoldsAtOtherShapesWhereThatCostsNoMore) {
  // From 2 to 3 samples, several spellings pick the same inputs. Only one does at every length.
  constexpr const char* kScales = "float[4] s = {1, 1, 2, 1.5}";
  const Fixed fixed(
      oneResize(
          "float[1,1,2,2]", kScales,
          R"(coordinate_transformation_mode = "tf_half_pixel_for_nn", nearest_mode = "floor")"),
      13);
  EXPECT_THAT(fixed.report(), Not(HasSubstr("accepts only the input shape")));
  // The same attributes on a dynamic input stand for the result at another shape.
  std::string text = fixed.text();
  text = text.substr(text.find("g ("));
  text.replace(text.find("1,1,2,2] x"), 7, "n,1,h,w");
  EXPECT_TRUE(Fixed(text, 13).computes(
      oneResize("float[2,1,7,10]", kScales, R"(nearest_mode = "round_prefer_ceil")"),
      {{"x", shaped({2, 1, 7, 10})}}));
}

TEST(Ties, AStrideMayHideASmallChangeFromTheConstantThatRefusesALargeOne) {
  const auto with = [](const char* pooling, int pooled) {
    return Fixed(fmt::format(R"(g (float[1,1,16] x) => (float[?,?,?] y, float[?,?] z)
        <float[3] s = {{1, 1, 2}}, int64[2] flat = {{1, {}}}> {{
        r = Resize(x, "", s)
        y = Relu(r)
        p = MaxPool<{}>(x)
        z = Reshape(p, flat) }})",
                             pooled, pooling));
  };
  EXPECT_TRUE(hasSizes(with("kernel_shape = [1]", 16)));
  // Any length from 16 to 23 fits, and then any from 9 to 16.
  EXPECT_TRUE(with("kernel_shape = [8], strides = [8]", 2).isUntouched());
  EXPECT_TRUE(with("kernel_shape = [1], strides = [8]", 2).isUntouched());
}

TEST(Ties, AFixedNumberOfPixelsAlsoFitsTheImageInPortrait) {
  const auto flattened = [](const char* input, const char* scales, const char* before) {
    return Fixed(fmt::format(R"(g (float[{}] x) => (float[?,?] y)
        <float[4] s = {{{}}}, int64[2] flat = {{1, 192}}> {{
        p = {}(x)
        r = Resize(p, "", s)
        y = Reshape(r, flat) }})",
                             input, scales, before));
  };
  EXPECT_TRUE(hasSizes(flattened("1,3,4,4", "1, 1, 2, 2", "Relu")));
  EXPECT_TRUE(flattened("1,2,4,6", "1, 1, 2, 2", "Relu").isUntouched());
  EXPECT_TRUE(flattened("1,6,4,2", "1, 2, 2, 1", "Relu").isUntouched());
  EXPECT_TRUE(flattened("1,6,4,2", "1, 1, 2, 2", "Transpose<perm = [0, 3, 1, 2]>").isUntouched());
}

TEST(Ties, AConstantOfTheImagesShapeRulesOutPortrait) {
  EXPECT_TRUE(hasSizes(Fixed(R"(g (float[1,2,4,6] x) => (float[?,?] y)
      <float[4] s = {1, 1, 2, 2}, int64[2] plane = {8, 12}, int64[2] flat = {1, 192}> {
      r = Resize(x, "", s)
      c = ConstantOfShape(plane)
      a = Add(r, c)
      y = Reshape(a, flat) })")));
}

constexpr const char* kSizesFromTwoShapes = R"(g (float[1,3,h,w] x) => (float[?,?,?,?] y)
    <int64[1] zero = {0}, int64[1] two = {2}, int64[1] four = {4}> {
    p = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(x)
    small = Shape(p)
    large = Shape(x)
    nc = Slice(small, zero, two)
    hw = Slice(large, two, four)
    s = Concat<axis = 0>(nc, hw)
    y = Resize(p, "", "", s) })";

TEST(Ties, AModelThatStaysDynamicKeepsItsBatchForAnNpu) {
  for (const char* target : {"qnn-htp", "rknn", "nnapi"})
    EXPECT_THAT(Fixed(kSizesFromTwoShapes, 17, forTarget(target)).text(), Not(HasSubstr("folded")));
}

TEST(Ties, AreReportedForTheKnownPartOfADynamicShape) {
  const Fixed fixed(R"(g (float[1,3,4,4] x, float[1,n] other) => (float[?,?,?,?] y, float[?,?] z)
      <float[4] s = {1, 1, 2, 2}, int64[1] zero = {0}, int64[1] one = {1}, int64[1] rest = {-1}> {
      y = Resize(x, "", s)
      shape = Shape(other)
      batch = Slice(shape, zero, one)
      flat = Concat<axis = 0>(batch, rest)
      z = Reshape(other, flat) })",
                    17, {.inputShapes = {{"x", {1, 3, 4, 4}}}, .sizes = SizesOption::Never});
  EXPECT_THAT(fixed.text(), HasSubstr("folded"));
  EXPECT_THAT(fixed.report(), HasSubstr("accepts only the input shape"));
}

TEST(Ties, AnEmptySliceOfAnImageIsNotFolded) {
  for (const char* batch : {"1", "n"}) {
    const Fixed fixed(fmt::format(R"(g (float[{},3,8,8] x) => (float[?,?,?,?] y)
        <float[4] s = {{1, 1, 2, 2}}, int64[1] from = {{16}}, int64[1] to = {{99}}, int64[1] rows = {{2}}> {{
        r = Resize<{}>(x, "", s)
        below = Slice(r, from, to, rows)
        y = Concat<axis = 2>(r, below) }})",
                                  batch, kFloor),
                      17, forTarget("opencv"));
    EXPECT_EQ(fixed.operators(), "Resize Slice Concat");
  }
}

TEST(Ties, AreReportedWhereALengthIsRightByChance) {
  EXPECT_THAT(Fixed(oneResize("float[1,2,4,6]", "int64[4] s = {1, 2, 4, 6}", kLinear), 19,
                    forTarget("no-resize"))
                  .report(),
              HasSubstr("accepts only the input shape"));
  EXPECT_THAT(Fixed(R"(g (float[n,2,4,6] x) => (float[?,?,?,?] y) { p = GlobalAveragePool(x)
                    t = Shape(x)
                    y = Resize(p, "", "", t) })",
                    19, forTarget("no-resize"))
                  .report(),
              HasSubstr("accepts only the input shape"));
}

TEST(Ties, AFormThatHoldsAtOtherShapesIsStillJudgedAtTheDeclaredOne) {
  const Fixed fixed(R"(g (float[1,2,7,1] x) => (float[?,?,?,?] y)
      <int64[8] pads = {0, 0, 0, 0, 0, 0, 0, 1}, int64[4] plus = {0, 0, 1, 1}, int64[4] over = {1, 1, 2, 2}> {
      p = Pad(x, pads)
      s = Shape(p)
      u = Add(s, plus)
      t = Div(u, over)
      y = Resize<coordinate_transformation_mode = "pytorch_half_pixel", nearest_mode = "round_prefer_ceil">(p, "", "", t) })",
                    13, forTarget("directml"));
  EXPECT_THAT(fixed.cured(), ElementsAre("target-miscomputes"));
  EXPECT_TRUE(fixed.computesAsBefore());
}

TEST(Ties, AreReportedForAComputedSizeOfTheLastAxis) {
  const Fixed fixed(R"(g (uint8[10,14,3] x) => (uint8[?,?,?] y) <int64[2] wanted = {2, 4}> {
      back = Shape<start = 2>(x)
      t = Concat<axis = 0>(wanted, back)
      y = Resize<mode = "linear">(x, "", "", t) })",
                    19, forTarget("xnnpack"));
  EXPECT_THAT(fixed.cured(), ElementsAre("target-miscomputes"));
  EXPECT_THAT(fixed.report(), HasSubstr("accepts only the input shape"));
}

TEST(Ties, AChainThatTheTargetFoldsStays) {
  EXPECT_TRUE(Fixed(R"(g (float[1,2,4,6] x, float[1,2,8,12] z) => (float[?,?,?,?] y) { t = Shape(z)
      r = Resize<mode = "linear", coordinate_transformation_mode = "half_pixel">(x, "", "", t)
      y = Add(r, z) })",
                    19, forTarget("opencv"))
                  .isUntouched());
}

TEST(Ties, ARunWithoutATargetLeavesATargetsWork) {
  const std::string model =
      R"(g (float[1,2,4,4] x) => (float[?,?,?,?] y) <float k = {0.004}, uint8 z = {3}> {
      q = QuantizeLinear(x, k, z)
      d = DequantizeLinear(q, k, z)
      s = Constant<value_floats = [1.0, 1.0, 2.0, 2.0]>()
      r = Resize<mode = "linear">(d, "", s)
      p = QuantizeLinear(r, k, z)
      y = DequantizeLinear(p, k, z) })";
  const Fixed prepared(model, 19, forTarget("qnn-htp"));
  EXPECT_THAT(prepared.text(), HasSubstr(R"("onnx-resize-fix.target": "qnn-htp")"));
  EXPECT_TRUE(prepared.isUntouchedBy(Options()));
  EXPECT_FALSE(prepared.isUntouchedBy({.qdq = QdqOption::Exact}));
  EXPECT_THAT(Fixed(model).text(), Not(HasSubstr("onnx-resize-fix.target")));
}

// In float32, 11 x (13/11) is 12.
std::string oneShort(const std::string& rest, const std::string& output = "float[?,?,?]") {
  return "g (float[1,1,11] x) => (" + output +
         R"( y) <float[3] k = {1, 1, 13}, int64[3] p = {1, 3, -1}> {
      h = Shape(x)
      f = Cast<to = 1>(h)
      s = Div(k, f)
      r = Resize<mode = "linear">(x, "", s)
      )" +
         rest + "}";
}

TEST(Lengths, WhatIsBuiltForTheShortLengthKeepsIt) {
  EXPECT_TRUE(Fixed(oneShort("y = Relu(r)"))
                  .computes(oneResize("float[1,1,11]", "int64[3] s = {1, 1, 13}", kLinear)));
  for (const Fixed& fixed :
       {Fixed(oneShort("y = Reshape(r, p)")), Fixed(oneShort("y = Relu(r)", "float[1,1,12]"))}) {
    EXPECT_THAT(fixed.left(), ElementsAre("scales-from-shapes"));
    EXPECT_TRUE(fixed.isUntouched());
  }
}

TEST(Lengths, NodesThatAreShortAlikeAreRepairedTogether) {
  const Fixed fixed(oneShort(R"(t = Resize<mode = "linear">(x, "", s)
      y = Max(r, t))"));
  EXPECT_TRUE(fixed.computes(oneResize("float[1,1,11]", "int64[3] s = {1, 1, 13}", kLinear)));
}

TEST(Lengths, TheShorterOrLongerSideGetsItsWantedSize) {
  for (const char* ratio : {"q = Div(k, f)\n r = ReduceMax(q)", "m = ReduceMin(f)\n r = Div(k, m)",
                            "i = Reciprocal(f)\n q = Mul(i, k)\n r = ReduceMax(q)"}) {
    const Fixed fixed(fmt::format(
        R"(g (float[1,1,h,w] x) => (float[?,?,?,?] y) <float[2] one = {{1, 1}}, float[1] k = {{24}}> {{
        d = Shape<start = 2>(x)
        f = Cast<to = 1>(d)
        {}
        s = Concat<axis = 0>(one, r, r)
        y = Resize<mode = "linear">(x, "", s) }})",
        ratio));
    for (int64_t side = 20; side < 100; ++side)
      EXPECT_EQ(fixed.output({{"x", shaped({1, 1, side, side})}}).size(), 24U * 24) << side;
    // Sizes would sample the longer side with another scale.
    EXPECT_TRUE(fixed.computesAsBefore({{"x", shaped({1, 1, 16, 45})}}, 0));
  }
}

TEST(Lengths, AQAndADqWithOtherStepsAreNoPair) {
  EXPECT_TRUE(
      Fixed(
          R"(g (float[1,1,4,4] x) => (float[?,?,?,?] y) <float[4] k = {2, 2, 4, 4}, float one = {1}, float half = {0.5}, uint8 z = {0}> {
      q = QuantizeLinear(k, one, z)
      s = DequantizeLinear(q, half, z)
      y = Resize(x, "", s) })")
          .computesAsBefore());
}

TEST(Lengths, TheTensorThatIsNotResizedShowsTheLength) {
  const auto model = [](const char* first, const char* second) {
    return fmt::format(R"(g (float[1,1,7] a, float[1,1,4] b, float[1,1,13] c) => (float[?,?,?] y)
        <float[3] s = {{1, 1, 2}}, float[3] t = {{1, 1, 4}}, int64[3] u = {{1, 1, 13}}> {{
        p = Resize(a, "", {})
        q = Resize(b, "", {})
        y = Concat<axis = 1>(p, q, c) }})",
                       first, second);
  };
  EXPECT_TRUE(Fixed(model("s", "t"), 19, unsafely()).computes(model(R"("", u)", R"("", u)")));
}

TEST(Lengths, ATensorThatCopiesTheNodesOwnShapeIsNoEvidence) {
  const auto model = [](const char* scales) {
    return fmt::format(
        R"(g (float[1,1,12,4] x, bool c) => (float[?,?,?,?] y) <float[4] s = {{{}}}> {{
        r = Resize(x, "", s)
        y = If(c) <then_branch = a () => (float[?,?,?,?] t) {{ u = Relu(r)
                                                               t = Add(r, u) }},
                   else_branch = b () => (float[?,?,?,?] e) {{ e = Neg(r) }}> }})",
        scales);
  };
  EXPECT_TRUE(Fixed(model("1.0039216, 1.0039216, 1.992157, 4")).computes(model("1, 1, 2, 4")));
}

TEST(Lengths, ALaterNodeThatTakesOneLengthStopsARepairOfDynamicOnes) {
  const auto with = [](const char* rest, const Options& options = {}) {
    return Fixed(fmt::format(R"(g (float[1,1,h] x, float[19] w) => (float[?,?,?] y)
        <float[3] s = {{1.0039216, 1.0039216, 1.992157}}> {{ r = Resize(x, "", s)
        y = {} }})",
                             rest),
                 19, options);
  };
  EXPECT_THAT(with("Add(r, w)").left(), ElementsAre("damaged-scale"));
  EXPECT_THAT(with(R"(Einsum<equation = "...i,i->...i">(r, w))").left(),
              ElementsAre("damaged-scale"));
  EXPECT_THAT(with("Add(r, w)", unsafely()).cured(), ElementsAre("damaged-scale"));
  EXPECT_THAT(with("Relu(r)").cured(), ElementsAre("damaged-scale"));
}

TEST(Records, NoneHoldsALengthThatOnnxInfersOtherwise) {
  const Fixed fixed(
      oneResize("float[1,1,30]", "float[3] s = {1, 1, 0.7}", kLinear, "float[1,1,20]"));
  EXPECT_THAT(fixed.text(), HasSubstr("float[1,1,?] y"));
}

TEST(Records, NoneMisleadsAShapeThatWeAdd) {
  // The batch was made dynamic after the export, and the records still say 1.
  const Fixed edited(
      R"(g (float[n,2,4,4] x) => (float[?,?,?,?] y) <int64[2] t = {8, 8}, float[1,2,4,4] a, float[1,2,4,4] b> {
      a = Relu(x)
      b = Neg(a)
      y = Resize<axes = [2, 3]>(b, "", "", t) })");
  EXPECT_THAT(edited.operators(), HasSubstr("Shape"));
  EXPECT_TRUE(edited.computesAsBefore({{"x", shaped({2, 2, 4, 4})}}));

  const Fixed carried(
      R"(g (float[1,1,4] x) => (float[?,?,?] y) <int64 count = {3}, bool go = {1}, float[3] s = {1, 1, 2}> {
      y = Loop(count, go, x) <body = b (int64 i, bool c, float[1,1,4] v) => (bool d, float[?,?,?] r) {
          d = Identity(c)
          r = Resize(v, "", s) }> })",
      19, {.sizes = SizesOption::Always});
  EXPECT_THAT(carried.text(), HasSubstr("Shape"));
  EXPECT_TRUE(carried.computesAsBefore());
}

TEST(Opsets, AConversionWritesNoDefaultThatWasLeftOut) {
  EXPECT_THAT(
      Fixed(oneResize("float[1,1,4,4]", "float[4] s = {1, 1, 0.5, 0.5}"), 13, {.opset = 19}).text(),
      Not(HasSubstr("mode")));
}

TEST(OldOpsets, BranchesThatDifferStopPinsAndAreSeenThroughDefaults) {
  const auto model = [](const char* inputs, const char* constants) {
    return fmt::format(
        R"(g ({}, bool c) => (float[?,?,?] y) <{}float[2] ones = {{1, 1}}, float[1] two = {{2}}> {{
        r = Resize(x, s)
        y = If(c) <then_branch = a () => (float[?,?,?] t) {{ u = Concat<axis = 0>(ones, two)
                                                             t = Resize(r, u) }},
                   else_branch = b () => (float[?,?,?] e) {{ e = Neg(r) }}> }})",
        inputs, constants);
  };
  EXPECT_TRUE(Fixed(model("float[1,1,4] x, float[3] s = {1, 1, 3}", ""), 10).isUntouched());
  const std::string dynamic = model("float[1,1,h] x", "float[3] s = {1, 1, 3}, ");
  const std::vector<InputShape> pins{InputShape::parse("x:1,1,4")};
  EXPECT_THAT(Fixed(dynamic, 10, {.inputShapes = pins}).report(),
              HasSubstr("convert it to opset 11"));
  EXPECT_THROW(Fixed(dynamic, 10, {.opset = 10, .inputShapes = pins}), Error);
}

TEST(OldOpsets, AConversionForARepairHoldsNoLengthThatTheRepairChanges) {
  const auto model = [](const char* scales) {
    return fmt::format(R"(g (float[1,1,4,5] x, bool c) => (float[?,?,?,?] y, float[?,?,?,?] z)
        <float[4] s = {{{}}}, float[4] mixed = {{1, 1, 1.5, 0.6}}, float[2] ones = {{1, 1}}, float[2] twos = {{2, 2}}> {{
        r = Resize(x, s)
        y = Resize(r, mixed)
        z = If(c) <then_branch = a () => (float[?,?,?,?] t) {{ u = Concat<axis = 0>(ones, twos)
                                                               t = Resize(x, u) }},
                   else_branch = b () => (float[?,?,?,?] e) {{ e = Neg(x) }}> }})",
                       scales);
  };
  EXPECT_TRUE(
      Fixed(model("1.0039216, 1.0039216, 1.992157, 4"), 10)
          .computes(model("1, 1, 2, 4"), {{"c", Constant::scalar(ElementType::Bool, 1)}}, 10));
}

TEST(OldOpsets, ShapesThatWereInferredFromOneBranchAreOpened) {
  const std::string model = R"(g (float[1,1,4] x, bool c) => (float[?,?,?] y)
      <float[2] ones = {1, 1}, float[1] two = {2}, float[3] s = {1, 1, 3}, float[1,1,12] r> {
      r = If(c) <then_branch = a () => (float[?,?,?] t) { u = Concat<axis = 0>(ones, two)
                                                          t = Resize<mode = "linear">(x, u) },
                 else_branch = b () => (float[?,?,?] e) { e = Resize<mode = "linear">(x, s) }>
      y = Relu(r) })";
  EXPECT_THAT(Fixed(model, 10, {.opset = 13}).text(), HasSubstr("float[1,1,?] r"));
}

TEST(Inputs, AnInvalidDefaultIsCorrectedAndTheInputStays) {
  const auto with = [](const std::string& input, const Options& options = {}) {
    return Fixed(
        "g (" + input +
            R"( x, int64[4] t = {0, 0, 8, 8}) => (float[?,?,?,?] y) { y = Resize<mode = "linear">(x, "", "", t) })",
        19, options);
  };
  EXPECT_TRUE(with("float[1,3,4,4]").computes(linearTwice()));
  EXPECT_THAT(with("float[1,3,4,4]").text(), HasSubstr("int64[4] t)"));
  // No constant can stand for a dynamic batch.
  EXPECT_TRUE(with("float[n,3,4,4]").isUntouched());
  EXPECT_THAT(with("float[n,3,4,4]").left(), ElementsAre("invalid-size"));
  EXPECT_TRUE(with("float[n,3,4,4]", unsafely()).isUntouched());
  EXPECT_THAT(with("float[n,3,4,4]").report(), HasSubstr("--input-value t:0,0,8,8"));
  // ncnn takes only constant sizes, so the input cannot stay.
  EXPECT_THAT(with("float[n,3,4,4]", forTarget("ncnn")).text(), Not(HasSubstr("int64[4] t)")));
}

TEST(Inputs, ADimensionThatIsNamedOneIsOne) {
  const std::string model = oneResize(R"(float["1",3,4,4])", "int64[4] s = {1, 3, 8, 8}");
  EXPECT_THAT(Fixed(model).left(), IsEmpty());
  EXPECT_TRUE(Fixed(model).isUntouched());
  EXPECT_THAT(Fixed(model, 19, forTarget("qnn-htp")).cured(), Contains("pinned-input"));
  // These names only count the axes.
  EXPECT_THAT(Fixed(oneResize(R"(float["0",3,"2","3"])", "int64[4] s = {1, 3, 8, 8}")).left(),
              ElementsAre("baked-batch"));
}

TEST(Exact, IsNotClaimedWhereALongAxisWouldMove) {
  const auto kindFor = [](const char* input, const char* scales, const std::string& attributes) {
    const std::string report =
        Fixed(oneResize(input, scales, attributes), 19, forTarget("no-resize")).report();
    return report.find("fixed (exact)") != std::string::npos    ? "exact"
           : report.find("fixed (repair)") != std::string::npos ? "repair"
                                                                : report;
  };
  const std::string corners = R"(coordinate_transformation_mode = "align_corners")";
  EXPECT_EQ(kindFor("float[1,1,h,w]", "float[4] s = {1, 1, 1, 1.8}", corners), "repair");
  EXPECT_EQ(kindFor("float[1,1,h,w]", kTwice, kFloor), "exact");
  EXPECT_EQ(kindFor("float[1,1,h,w]", "float[4] s = {1, 1, 3, 3}", kFloor), "exact");
  EXPECT_EQ(kindFor("float[1,1,t]", "float[3] s = {1, 1, 2}", kLinear), "exact");
  EXPECT_EQ(kindFor("float[1,1,t]", "float[3] s = {1, 1, 3}", kLinear), "repair");
}

TEST(OldOpsets, TheFirstUpsampleIsValid) {
  const char* model =
      R"(g (float[1,1,3,2] x) => (float[1,1,6,6] y) { y = Upsample<mode = "bilinear", height_scale = 2.0, width_scale = 3.0>(x) })";
  const char* right =
      R"(g (float[1,1,3,2] x) => (float[1,1,6,6] y) { y = Upsample<mode = "linear", scales = [1.0, 1.0, 2.0, 3.0]>(x) })";
  for (const int opset : {1, 6}) {
    EXPECT_TRUE(Fixed(model, opset).isUntouched());
    EXPECT_THAT(Fixed(model, opset).left(), IsEmpty());
    EXPECT_TRUE(Fixed(model, opset, forTarget("ort-cpu")).computes(right, {}, 7));
    EXPECT_TRUE(Fixed(model, opset, {.opset = 13}).computes(right, {}, 7));
  }
  EXPECT_TRUE(Fixed(model, 9).computes(right, {}, 7));
}

TEST(OldOpsets, BranchesOfDifferentShapesAreNotShownToTheRuntime) {
  const std::string model =
      R"(g (float[1,1,4] x, bool c) => (float[?,?,?] y) <float[2] ones = {1, 1}, float[1] two = {2}, float[3] s = {1, 1, 3}> {
      y = If(c) <then_branch = a () => (float[?,?,?] t) { u = Concat<axis = 0>(ones, two)
                                                          t = Resize<mode = "linear">(x, u) },
                 else_branch = b () => (float[?,?,?] e) { e = Resize<mode = "linear">(x, s) }> })";
  EXPECT_TRUE(Fixed(model, 10).isUntouched());
  const Fixed replaced(model, 10, forTarget("no-resize"));
  EXPECT_THAT(replaced.report(), HasSubstr("convert it to opset 11"));
  for (const double condition : {0, 1})
    EXPECT_TRUE(replaced.computesAsBefore({{"c", Constant::scalar(ElementType::Bool, condition)}}));
}

TEST(Reports, AGroupStatesItsStrictestCondition) {
  const Fixed fixed(
      R"(g (float[1,1,h] x) => (float[?,?,?] y, float[?,?,?] z) <float[3] s = {1, 1, 2}> {
      a = MaxPool<kernel_shape = [2], strides = [2]>(x)
      b = MaxPool<kernel_shape = [2], strides = [2]>(a)
      p = Resize(a, "", s)
      y = Add(p, x)
      q = Resize(b, "", s)
      z = Add(q, a) })");
  EXPECT_THAT(fixed.report(), HasSubstr("(2 in all)"));
  EXPECT_THAT(fixed.report(), HasSubstr("a multiple of 4"));
}

}  // namespace
}  // namespace resize_fix::test
