#include "tests/unit/support/conditions.h"

namespace resize_fix::test {
namespace {

constexpr const char* kImageType = "float[1,2,4,6]";
constexpr const char* kAsymmetric =
    R"(mode = "linear", coordinate_transformation_mode = "asymmetric")";
constexpr const char* kPytorch =
    R"(mode = "linear", coordinate_transformation_mode = "pytorch_half_pixel")";
constexpr const char* kCorners =
    R"(mode = "linear", coordinate_transformation_mode = "align_corners")";
constexpr const char* kCubic = R"(mode = "cubic")";
constexpr const char* kHalved = "float[4] s = {1, 1, 1, 0.5}";

std::string wider(const std::string& attributes) {
  return oneResize(kImageType, kWider, attributes);
}
std::string channelsLast(const char* attributes) {
  return oneResize("float[1,4,6,2]", "float[4] s = {1, 2, 2, 1}", attributes);
}
// 7 x 1.5, which output over input length gets wrong.
std::string fractional(const char* attributes) {
  return oneResize("float[1,2,4,7]", "float[4] s = {1, 1, 1, 1.5}", attributes);
}
std::string withEmptyScales() {
  return R"(g (float[1,2,4,6] x) => (float[?,?,?,?] y) <float[0] e = {}, int64[4] t = {1, 2, 8, 12}> { y = Resize<mode = "linear">(x, e, e, t) })";
}

// ONNX Runtime folds the Shape only if the batch is static.
std::string scalesFromShape(const std::string& batch) {
  return "g (float[1,2,4,6] x, float[" + batch + R"(,2,8,12] other) => (float[?,?,?,?] y)
      <int64[2] last = {2, 3}, float[2] ones = {1, 1}, float[2] image = {4, 6}> {
    d = Shape(other)
    l = Gather(d, last)
    f = Cast<to = 1>(l)
    k = Div(f, image)
    s = Concat<axis = 0>(ones, k)
    y = Resize<mode = "linear">(x, "", s) })";
}

// Not even a Cast of such data stays on the device.
void expectFaultStays(const std::string& target, const char* input) {
  const Fixed fixed(oneResize(input, kTwice, kFloor), 19, forTarget(target));
  EXPECT_THAT(fixed.left(), ElementsAre(kFallsBack));
  EXPECT_EQ(fixed.operators(), "Resize");
}

// What the three mobile and web providers all leave to the CPU.
void expectPlainImagesOnly(const std::string& target, const char* forCubic) {
  expectRewritten(
      target,
      {
          {wider(kCubic), kFallsBack, forCubic},
          {wider(R"(mode = "linear", antialias = 1)"), kFallsBack, "Resize"},
          {wider(R"(mode = "linear", exclude_outside = 1)"), kFallsBack, "Resize", 19,
           wider(kLinear)},
          {oneResize(kImageType, "int64[2] s = {8, 8}",
                     R"(mode = "linear", axes = [2, 3], keep_aspect_ratio_policy = "not_smaller")"),
           kFallsBack, "Resize"},
          {oneResize("float[4,6]", "float[2] s = {2, 2}", kLinear), kFallsBack,
           "Reshape Resize Reshape"},
      });
}

void expectConstantsOnly(const std::string& target) {
  const Fixed fixed(
      R"(g (float[1,2,4,6] x, float[4] s) => (float[?,?,?,?] y) { y = Resize<mode = "linear">(x, "", s) })",
      19, forTarget(target));
  EXPECT_EQ(fixed.left().size(), 1);
  EXPECT_THAT(fixed.report(), HasSubstr("--input-value s:1,1,2,2"));
  expectLeftAlone(target, {scalesFromShape("1")});
  EXPECT_THAT(Fixed(scalesFromShape("n"), 19, forTarget(target)).cured(), ElementsAre(kFallsBack));
  const Fixed withDefault(
      R"(g (float[1,2,4,6] x, float[4] s = {1, 1, 2, 2}) => (float[?,?,?,?] y) { y = Resize<mode = "linear">(x, "", s) })",
      19, forTarget(target));
  EXPECT_THAT(withDefault.cured(), ElementsAre("overridable-parameter"));
}

TEST(CoreMl, MlProgram) {
  expectPlainImagesOnly("coreml@5", kFourTaps);
  expectConstantsOnly("coreml@5");
  expectRewritten(
      "coreml@5",
      {
          {old("Resize", "linear", "{1, 1, 2, 2}"), kFallsBack, "Resize", 10},
          {oneResize(kImageType, kHalved, kLinear), kFallsBack, "Resize"},
          {wider(""), kFallsBack, "Resize"},
          {wider(R"(nearest_mode = "floor")"), kFallsBack, "Gather"},
          {channelsLast(kLinear), kFallsBack, "Transpose Resize Transpose"},
          {oneResize(kImageType, "float[2] s = {2, 3}", R"(mode = "linear", axes = [3, 2])"),
           kMiscomputes, "Resize"},
          {oneResize(kImageType, "float[2] s = {0.5, 0.5}", R"(mode = "linear", axes = [2, 3])"),
           kMiscomputes, "Resize"},
          {oneResize(kImageType, "int64[3] s = {2, 8, 12}", R"(mode = "linear", axes = [1, 2, 3])"),
           kFallsBack, "Resize"},
          {wider(kAsymmetric), kFallsBack, "Resize"},
          {oneResize(kImageType, "int64[4] s = {1, 2, 1, 6}", kPytorch), kFallsBack, "Resize"},
          {oneResize(kImageType, "float[4] s = {1, 1, 0.5, 2}", kLinear), kFallsBack, "Resize"},
          {fractional(kLinear), kFallsBack, "Gather Resize Slice"},
      });
  expectFaultStays("coreml@5", "uint8[1,2,4,6]");
  expectLeftAlone("coreml@5", {wider(kLinear), wider(kCorners), wider(kPytorch), wider(kFloor),
                               oneResize("float16[2,4,6]", "int64[3] s = {2, 5, 7}", kAsymmetric)});
  const Fixed dynamic(oneResize("float[1,2,h,w]", kTwice, kFloor), 19, forTarget("coreml@5"));
  EXPECT_EQ(dynamic.operators(), "Concat DepthToSpace");
  EXPECT_TRUE(dynamic.computesAsBefore({{"x", shaped({1, 2, 3, 5})}}, 0));
}

TEST(CoreMl, GatherAndSliceOfFloat16NeedRelease6) {
  const std::string model = oneResize("float16[1,2,4,6]", kWider, R"(nearest_mode = "floor")");
  EXPECT_EQ(Fixed(model, 19, forTarget("coreml@6")).operators(), "Gather");
  const std::string older = Fixed(model, 19, forTarget("coreml@5")).operators();
  EXPECT_THAT(older, Not(HasSubstr("Gather")));
  EXPECT_THAT(older, Not(HasSubstr("Slice")));
}

TEST(CoreMl, NeuralNetwork) {
  expectRewritten("coreml@3", {
                                  {wider(kLinear), kFallsBack, kTwoTaps},
                                  {oneResize("float[1,2,6]", "float[3] s = {1, 1, 2}", kFloor),
                                   kFallsBack, "Reshape Resize Reshape"},
                                  {oneResize(kImageType, kHalved, kFloor), kFallsBack, "Slice"},
                                  {oneResize(kImageType, "int64[4] s = {1, 2, 4, 8}", kFloor),
                                   kFallsBack, "Gather"},
                              });
  expectFaultStays("coreml@3", "float16[1,2,4,6]");
  expectLeftAlone(
      "coreml", {wider(kFloor), oneResize(kImageType, "int64[4] s = {1, 2, 8, 18}", kAsymmetric)});
}

TEST(Nnapi, Conditions) {
  expectPlainImagesOnly("nnapi@30", kFourTaps);
  expectConstantsOnly("nnapi@30");
  expectRewritten(
      "nnapi@30",
      {
          {old("Resize", "linear", "{1, 1, 2, 2}"), kFallsBack, "Resize", 10},

          {wider(""), kFallsBack, "Resize"},
          {wider(kPytorch), kFallsBack, "Resize"},
          {oneResize(kImageType, "float[2] s = {2, 3}", R"(mode = "linear", axes = [2, 3])"),
           kFallsBack, "Resize"},
          {withEmptyScales(), kRefuses, "Resize", 11},
          {oneResize(kImageType, "float[4] s = {1, 2, 1, 2}", kFloor), kFallsBack,
           "Transpose Resize Transpose"},
          {oneResize("float[1,2,4,7]", kHalved, kFloor), kFallsBack, "Resize"},
          {fractional(kLinear), kMiscomputes, "Gather Resize Slice"},
      });
  expectFaultStays("nnapi", "int8[1,2,4,6]");
  expectFaultStays("nnapi", "uint8[1,2,4,6]");
  expectRewritten("nnapi@29", {{wider(kLinear), kFallsBack, kTwoTaps}});
  expectLeftAlone(
      "nnapi@30",
      {wider(kLinear), wider(kCorners), channelsLast(kFloor),
       R"(g (float[1,2,4,6] x) => (uint8[?,?,?,?] y) <float k = {0.5}, float[4] s = {1, 1, 2, 2}> {
          q = QuantizeLinear(x, k)
          y = Resize<coordinate_transformation_mode = "asymmetric", nearest_mode = "floor">(q, "", s) })"});
  EXPECT_THAT(Fixed(withEmptyScales(), 11, forTarget("nnapi@30")).text(),
              HasSubstr("(x, e, y_scales)"));
}

TEST(Xnnpack, AnotherSpellingKeepsANodeOnIt) {
  expectRewritten(
      "xnnpack",
      {
          {wider(R"(mode = "linear", antialias = 1)"), kFallsBack, "Resize"},
          {wider(R"(mode = "linear", extrapolation_value = 1.0)"), kFallsBack, "Resize"},
          {oneResize(kImageType, "int64[4] s = {1, 2, 1, 6}", kPytorch), kFallsBack, "Resize"},
          {withEmptyScales(), kRefuses, "Resize", 11},
          {fractional(kLinear), kMiscomputes, "Reshape Resize Reshape"},
      });
  expectLeftAlone("xnnpack",
                  {wider(kLinear), wider(kCorners), wider(kPytorch), wider(kAsymmetric)});
}

TEST(Xnnpack, WhatIsRightOnTheCpuStaysThereWithANote) {
  for (const std::string& model : {wider(kFloor), wider(kCubic), channelsLast(kLinear),
                                   oneResize("int32[1,2,4,6]", kWider, kFloor)}) {
    const Fixed fixed(model, 19, forTarget("xnnpack"));
    EXPECT_THAT(fixed.report(), HasSubstr("note[RF502")) << model;
    EXPECT_THAT(fixed.left(), IsEmpty()) << model;
    EXPECT_EQ(fixed.operators(), "Resize") << model;
  }
}

TEST(WebNn, Conditions) {
  expectPlainImagesOnly("webnn", kFourTaps);
  expectConstantsOnly("webnn");
  expectRewritten("webnn",
                  {
                      {old("Resize", "nearest", "{1, 1, 2, 2}"), kFallsBack, "Resize", 10},
                      {wider(kAsymmetric), kMiscomputes, kTwoTaps},
                      {wider(kCorners), kMiscomputes, kTwoTaps},
                      {wider(R"(nearest_mode = "floor")"), kMiscomputes, "Gather"},
                      {oneResize(kImageType, kHalved), kMiscomputes, "Slice"},
                      {channelsLast(kLinear), kFallsBack, "Transpose Resize Transpose"},
                      {oneResize(kImageType, "float[1] s = {2}", R"(mode = "linear", axes = [3])"),
                       kFallsBack, "Resize"},
                      {fractional(kLinear), kMiscomputes, "Pad Resize Slice"},
                  });
  expectLeftAlone("webnn", {wider(kLinear), wider(kFloor),
                            oneResize("float[1,4,6,2]", "float[2] s = {2, 2}",
                                      R"(mode = "linear", axes = [1, 2])")});
}

TEST(WebNn, DepthToSpaceNeedsRelease125) {
  const auto operatorsFor = [](const char* target) {
    Options options = forTarget(target);
    options.rules.selected = {findRule("depth-to-space")};
    return Fixed(old("Resize", "nearest", "{1, 1, 2, 2}"), 10, options).operators();
  };
  EXPECT_EQ(operatorsFor("webnn@1.24"), "Resize");
  EXPECT_EQ(operatorsFor("webnn@1.25"), "Concat DepthToSpace");
}

TEST(OrtCuda, Conditions) {
  expectRewritten(
      "ort-cuda",
      {
          {wider(kFloor), kFallsBack, "ConvTranspose"},
          {oneResize("int8[1,2,4,6]", kTwice), kFallsBack, "Cast Resize Cast", 18},
          {crop("{0, 0, 0.25, 1, 1, 1}", kLinear), kMiscomputes, kTwoTaps, 18},
          {oneResize("float[1,1,2,2,4,6]", "float[6] s = {1, 1, 1, 1, 2, 2}"), kRefuses,
           "Reshape Resize Reshape", 18},
          {oneResize("float[1,2,6]", "float[3] s = {1, 1, 2}", kLinear), kMiscomputes,
           "Reshape Resize Reshape", 18},
          {oneResize("float[1,2,3,4,6]", "float[5] s = {1, 1, 1, 2, 2}", kLinear), kMiscomputes,
           "Reshape Resize Reshape", 18},
          {channelsLast(kLinear), kMiscomputes, "Transpose Resize Transpose", 18},
          {channelsLast(R"(mode = "linear", antialias = 1)"), kRefuses,
           "Transpose Resize Transpose", 18},
          {oneResize("float[1,2,6]", "float[3] s = {1, 1, 2}", kCubic), kRefuses,
           "Reshape Resize Reshape", 18,
           R"(g (float[1,2,6] x) => (float[?,?,?] y) <float[2] s = {1, 2}, int64[2] a = {2, 6}, int64[3] b = {1, 2, 12}> {
          flat = Reshape(x, a)
          r = Resize<mode = "cubic">(flat, "", s)
          y = Reshape(r, b) })"},
      });
  expectLeftAlone("ort-cuda",
                  {wider(kCubic), fractional(kLinear), channelsLast(kFloor),
                   oneResize("double[1,2,4,6]", kTwice, kLinear)},
                  18);
  const Fixed integers(oneResize("uint8[1,1,2]", "float[3] s = {1, 1, 2}", kLinear), 18,
                       forTarget("ort-cuda"));
  EXPECT_THAT(integers.cured(), ElementsAre(kMiscomputes));
  EXPECT_THAT(integers.output({{"x", {.shape = {1, 1, 2}, .values = {0, 200}}}}),
              ElementsAre(0, 50, 150, 200));
}

TEST(OrtCuda, LaterReleasesTakeMore) {
  const std::string antialias = channelsLast(R"(mode = "linear", antialias = 1)");
  expectLeftAlone(
      "ort-cuda@1.25",
      {oneResize("float[1,2,6]", "float[3] s = {1, 1, 2}", kLinear),
       wider(R"(mode = "linear", coordinate_transformation_mode = "half_pixel_symmetric")")});
  expectRewritten("ort-cuda@1.25", {{antialias, kRefuses, "Transpose Resize Transpose"}});
  expectLeftAlone("ort-cuda@1.27", {antialias});

  const auto convolved = [](const char* target, int opset) {
    Options options = forTarget(std::string(target) + ",no-resize");
    options.rules.selected = {findRule("conv-transpose")};
    return Fixed(oneResize("float[1,1,4,6]", kWider, kLinear), opset, options).operators();
  };
  EXPECT_THAT(convolved("ort-cuda@1.24", 19), Not(HasSubstr("Pad")));
  EXPECT_EQ(convolved("ort-cuda@1.25", 19), "Pad ConvTranspose");
  EXPECT_EQ(convolved("ort-cuda@1.25", 22), "Resize");
  EXPECT_EQ(convolved("ort-cuda@1.27", 22), "Pad ConvTranspose");
}

// The toolkit builds these for the NPU. Its list of operators leaves their values open.
TEST(Rknn, NearestStaysOnlyAtWholeFactors) {
  const auto sized = [](const std::string& width) {
    return oneResize(kImageType, "int64[4] s = {1, 2, 4, " + width + "}", kFloor);
  };
  expectRewritten("rknn@3588",
                  {{sized("8"), kMiscomputes, "Gather"}, {sized("2"), kMiscomputes, "Gather"}});
  expectLeftAlone("rknn", {sized("12"), sized("96")});
}

// The conformance suite shows what it refuses. These are the values, which it cannot show.
TEST(TensorRt, WhatItsImporterMisreads) {
  expectRewritten("tensorrt",
                  {
                      {old("Resize", "nearest", "{1, 1, 0.75, 0.5}"), kMiscomputes, "Resize", 10},
                      {fractional(kLinear), kMiscomputes, "Pad Resize Slice"},
                      {oneResize("uint8[1,2,4,6]", kTwice), kRefuses, "Cast Resize Cast"},
                  });
  expectLeftAlone("tensorrt", {oneResize("int8[1,2,4,6]", kTwice)});
  EXPECT_THAT(Fixed(oneResize("int8[1,2,4,6]", kTwice, kLinear), 19, forTarget("tensorrt")).cured(),
              ElementsAre(kMiscomputes));
}

}  // namespace
}  // namespace resize_fix::test
