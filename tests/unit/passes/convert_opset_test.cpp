#include "tests/unit/support/fixed.h"

namespace resize_fix::test {
namespace {

Options toOpset(int opset) {
  return {.targets = TargetSet(), .opset = opset};
}

std::string oldModel(const std::string& input, const std::string& mode, const std::string& scales) {
  return "g (float[" + input + "] x) => (float[?,?,?,?,?] y) <float[4] s = " + scales + R"(> {
      c = Clip<min = 0.1, max = 0.9>(x)
      r = Resize<mode = ")" +
         mode + R"(">(c, s)
      f = Softmax<axis = 1>(r)
      y = Unsqueeze<axes = [0]>(f)
    })";
}

const Inputs kSmallImage{{"x", shaped({1, 2, 5, 7})}};

TEST(Opset, RaisingKeepsWhatResize10Computes) {
  for (const int opset : {11, 13, 21}) {
    for (const char* input : {"1,2,5,7", "1,2,h,w"}) {
      for (const auto& [mode, scales] : {std::pair{"linear", "{1, 1, 2, 1.5}"},
                                         {"nearest", "{1, 1, 0.625, 0.625}"},
                                         {"nearest", "{1, 1, 0.625, 1.5}"}}) {
        const Fixed fixed(oldModel(input, mode, scales), 10, toOpset(opset));
        EXPECT_THAT(fixed.text(), HasSubstr("\"\" : " + std::to_string(opset)));
        EXPECT_TRUE(fixed.computesAsBefore(kSmallImage));
      }
    }
  }
}

TEST(Opset, LoweringRespellsOrReplaces) {
  for (const int opset : {7, 9, 10, 11, 13}) {
    for (const char* attributes :
         {kFloor, kLinear, R"(mode = "cubic", antialias = 1)",
          R"(mode = "linear", coordinate_transformation_mode = "half_pixel_symmetric")"})
      EXPECT_TRUE(Fixed(oneResize("float[1,2,5,7]", "float[4] s = {1, 1, 0.625, 1.5}", attributes),
                        19, toOpset(opset))
                      .computesAsBefore({}, 1e-5))
          << opset;
  }
}

TEST(Opset, LoweringTurnsInputsBackIntoAttributes) {
  const Fixed fixed(
      R"(g (float[1,2,4,4] x) => (float[?,?,?] y, float[?,?,?,?] b) <float[4] s = {1, 1, 2, 2}, int64[1] one = {1}> {
      r = Resize(x, "", s)
      a, b = Split<axis = 1, num_outputs = 2>(r)
      m = ReduceMean(a, one)
      y = Squeeze(m, one)
    })",
      18, toOpset(11));
  EXPECT_TRUE(fixed.computesAsBefore());
}

TEST(Opset, AnOperatorThatCannotFollowIsNamed) {
  const Fixed fixed(R"(g (float[1,2,h,w] x) => (float[?,?,?,?] y) <float[4] s = {1, 1, 2, 2}> {
      r = Resize(x, "", s)
      [act] y = HardSwish(r)
    })",
                    14, toOpset(11));
  EXPECT_THAT(fixed.left(), ElementsAre("opset-conversion"));
  EXPECT_THAT(fixed.report(), HasSubstr("HardSwish 'act'"));
  EXPECT_TRUE(fixed.isUntouched());
}

TEST(Opset, AReplacementThatCannotFollowSaysSoAndGivesAPin) {
  Options options = forTarget("tensorrt");
  options.opset = 7;
  const Fixed fixed(
      oneResize("float[1,3,h,w]", "int64[4] s = {1, 3, 5, 5}", R"(mode = "cubic", antialias = 1)"),
      18, options);
  EXPECT_THAT(fixed.left(), Contains("opset-conversion"));
  EXPECT_THAT(fixed.report(), HasSubstr("part of a replacement"));
  EXPECT_THAT(fixed.report(), HasSubstr("--input-shape x:1,3,"));
}

TEST(Opset, OneHotCrosses11OnlyWithIndicesThatCannotBeNegative) {
  const auto oneHot = [](const std::string& indices) {
    return R"(g (int64[2] given, float[2,3] x) => (float[2,3] y) <int64 depth = {3}, float[2] values = {0, 1}> {
      best = ArgMax<axis = 1, keepdims = 0>(x)
      y = OneHot()" +
           indices + ", depth, values) }";
  };
  for (const auto& [from, to] : {std::pair{10, 11}, {11, 10}}) {
    EXPECT_THAT(Fixed(oneHot("given"), from, toOpset(to)).left(), ElementsAre("opset-conversion"));
    EXPECT_THAT(Fixed(oneHot("best"), from, toOpset(to)).left(), IsEmpty());
  }
}

TEST(Opset, CastCrosses24UnlessItSaturatesAnInfinityToFnuz) {
  const auto cast = [](const std::string& type, const std::string& attributes) {
    return "g (" + type + "[2] x) => (float[2] y) { c = Cast<" + attributes +
           ">(x) y = Cast<to = 1>(c) }";
  };
  for (const auto& [from, to] : {std::pair{23, 24}, {24, 23}}) {
    for (const std::string& model : {cast("float", "to = 18"), cast("float", "to = 20")})
      EXPECT_THAT(Fixed(model, from, toOpset(to)).left(), ElementsAre("opset-conversion"));
    for (const std::string& model : {cast("float", "to = 17"), cast("int32", "to = 18"),
                                     cast("float", "to = 18, saturate = 0")})
      EXPECT_THAT(Fixed(model, from, toOpset(to)).left(), IsEmpty()) << model;
  }
}

TEST(Opset, EachCallOfAFunctionIsConvertedWithItsOwnAttributes) {
  const Fixed fixed(R"(g (float[2,3,4] x) => (float[?,?,?] a, float[?,?,?] b, float[?,?,?] c) {
      a = local.Mean<over = [0]>(x)
      b = local.Mean<over = [2]>(x)
      c = local.Mean(x)
    }
    <domain: "local", opset_import: ["": 13]>
    Mean <over> (v) => (r) { r = ReduceMean<axes: ints = @over>(v) })",
                    13, toOpset(18));
  EXPECT_THAT(fixed.text(), HasSubstr("\"\" : 18"));
  EXPECT_TRUE(fixed.computesAsBefore());
}

TEST(Opset, AnUnknownTypeMayBeAnyThatTheModelHolds) {
  const auto behindCustom = [](const std::string& type) {
    return "g (" + type + R"([4] x) => (float[4] y) {
      a = local.Other(x)
      r = Relu(a)
      y = local.Other(r)
    })";
  };
  EXPECT_THAT(Fixed(behindCustom("float"), 14, toOpset(13)).left(), IsEmpty());
  EXPECT_THAT(Fixed(behindCustom("int32"), 14, toOpset(13)).report(),
              HasSubstr("the type of its 'X' is not known"));
}

TEST(Opset, IrVersion3ListsNewInitializersAsInputsUntilItIsRaised) {
  const char* model = R"(<ir_version: 3, opset_import: ["": 8]>
    g (float[1,2,4,4] x, float[1] b = {3}) => (float[1,2,8,8] y) {
      a = Add(x, b)
      y = Upsample<mode = "linear", scales = [1.0, 1.0, 2.0, 2.0]>(a)
    })";
  EXPECT_TRUE(Fixed(model, 8, forTarget("no-resize")).computesAsBefore());
  EXPECT_THAT(Fixed(model, 8, toOpset(13)).text(), HasSubstr("g (float[1,2,4,4] x) =>"));
}

}  // namespace
}  // namespace resize_fix::test
