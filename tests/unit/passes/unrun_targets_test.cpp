#include "tests/unit/support/conditions.h"

namespace resize_fix::test {
namespace {

TEST(DirectMl, WhatItLeavesToTheCpu) {
  expectRewritten(
      "directml",
      {
          {oneResize("float[1,2,4,6]", kWider, R"(mode = "cubic")"), kFallsBack,
           "Pad ConvTranspose"},
          {oneResize("float[1,2,4,6]", kTwice, R"(mode = "linear", exclude_outside = 1)"),
           kFallsBack, "Resize", 19, linearTwice("float[1,2,4,6]")},
          {oneResize("float[1,2,4,6]", kTwice, R"(mode = "linear", extrapolation_value = 1.0)"),
           kFallsBack, "Resize"},
          {crop("{0, 0, 0.25, 1, 1, 1.5}", "extrapolation_value = 2.0"), kFallsBack, "Gather Pad"},
          {oneResize("int32[1,2,4,6]", kTwice), kFallsBack, "Gather Gather"},
      });
}

TEST(DirectMl, WhatItRefusesOrMisreads) {
  expectRewritten(
      "directml",
      {
          {oneResize("float[2,2,3,4,5]", "float[5] s = {1, 1, 2, 2, 2}", kLinear), kRefuses,
           "Reshape Resize Reshape"},
          {old("Upsample", "linear", "{1, 1, 2, 2}"), kMiscomputes, "Resize", 9},
          {old("Resize", "nearest", "{1, 1, 1.25, 1.5}"), kMiscomputes, "Resize", 10},
          {oneResize("float[1,2,4,6]", "int64[4] s = {1, 2, 1, 6}",
                     R"(mode = "linear", coordinate_transformation_mode = "pytorch_half_pixel")"),
           kMiscomputes, "Resize"},
          {oneResize("float[1,2,4,6]", "int64[2] s = {8, 8}",
                     R"(mode = "linear", axes = [2, 3], keep_aspect_ratio_policy = "not_smaller")"),
           kMiscomputes, "Resize"},
          {crop("{0, 0, -0.5, 1, 1, 1}", kLinear), kMiscomputes, "Gather Pad"},
          {oneResize("float[1,2,4,6]", "float[4] s = {1, 1, 1, 0.5}",
                     R"(mode = "linear", antialias = 1)"),
           kMiscomputes, "Pad Conv"},
      });
  EXPECT_THAT(Fixed(old("Upsample", "linear", "{1, 1, 2, 2}"), 9, forTarget("directml")).text(),
              HasSubstr("asymmetric"));
}

TEST(DirectMl, WhatItTakesStays) {
  for (const std::string& model :
       {oneResize("float[1,2,3,4,5]", "float[5] s = {1, 1, 1.5, 2, 2}", kLinear),
        oneResize("uint8[1,2,4,6]", kTwice)})
    EXPECT_THAT(Fixed(model, 19, forTarget("directml")).cured(), IsEmpty());
}

TEST(DirectMl, ADynamicImageGetsANoteOnError80070057) {
  const std::string model = oneResize("float[1,3,h,w]", kTwice, kFloor);
  const Inputs image{{"x", shaped({1, 3, 5, 7})}};
  const Fixed noted(model, 13, forTarget("directml"));
  EXPECT_TRUE(noted.isUntouched());
  for (const char* words : {"80070057", "DirectML.dll", "--target directml,no-resize"})
    EXPECT_THAT(noted.report(), HasSubstr(words));

  const Fixed removed(model, 13, forTarget("directml,no-resize"));
  EXPECT_EQ(removed.operators(), "ConvTranspose");
  EXPECT_TRUE(removed.computesAsBefore(image, 0));
}

TEST(QnnGpu, BeforeSdk228EveryResizeGoes) {
  expectRewritten("qnn-gpu",
                  {
                      {oneResize("float[1,4,3,5]", kTwice, kFloor), kRefuses, "Gather Gather"},
                      {oneResize("float[1,4,3,5]", "float[4] s = {1, 1, 1.5, 2}", kFloor), kRefuses,
                       "Gather Gather"},
                      {oneResize("float[1,4,3,5]", kWider, kLinear), kRefuses, kTwoTaps},
                  });
}

TEST(QnnGpu, OtherReplacementsCanBeSelected) {
  const std::string model = oneResize("float[1,4,3,5]", kTwice, kFloor);
  Options options = forTarget("qnn-gpu");
  options.rules.selected = {findRule("depth-to-space")};
  EXPECT_EQ(Fixed(model, 19, options).operators(), "Concat DepthToSpace");
  options.rules.selected = {findRule("conv-transpose")};
  EXPECT_EQ(Fixed(model, 19, options).operators(), "ConvTranspose");
}

TEST(QnnGpu, LaterSdksHaveAGeneralResize) {
  EXPECT_THAT(Fixed(linearTwice(), 19, forTarget("qnn-gpu@2.28")).cured(), IsEmpty());
  expectRewritten(
      "qnn-gpu@2.28",
      {
          {oneResize("float[1,2,4,6]", kWider, R"(mode = "cubic")"), kRefuses, kFourTaps},
          {oneResize("float[1,2,4,6]", kTwice,
                     R"(mode = "linear", coordinate_transformation_mode = "pytorch_half_pixel")"),
           kRefuses, "Resize"},
      });
  expectRewritten(
      "qnn-gpu@2.46",
      {
          {oneResize("float[4,6]", "float[2] s = {2, 2}", kLinear), kFallsBack,
           "Reshape Resize Reshape"},
          {oneResize("float[1,4,6,2]", "float[4] s = {1, 2, 2, 1}", kLinear), kFallsBack,
           "Transpose Resize Transpose"},
          {oneResize("float[1,2,4,6]", kTwice, R"(mode = "linear", antialias = 1)"), kFallsBack,
           "Resize"},
          {oneResize("float[1,2,4,6]", kTwice,
                     R"(mode = "linear", coordinate_transformation_mode = "half_pixel_symmetric")"),
           kFallsBack, "Resize"},
          {oneResize("float[1,2,4,6]", kWider, R"(nearest_mode = "ceil")"), kFallsBack, "Resize"},
          {oneResize("uint8[1,2,4,6]", kTwice), kFallsBack, "Cast Resize Cast"},
          {oneResize("float[1,2,4,7]", "float[4] s = {1, 1, 1, 1.5}", kLinear), kMiscomputes,
           "Pad Resize Slice"},
          {old("Resize", "linear", "{1, 1, 2, 2}"), kMiscomputes, "Resize", 10},
          {old("Upsample", "nearest", "{1, 1, 1.25, 1.5}"), kMiscomputes, "Resize", 9},
      });
  const Fixed halves(
      R"(g (float16[1,2,4,6] x) => (float16[?,?,?,?] y) <float[4] s = {1, 1, 2, 2}> { y = Upsample(x, s) })",
      9, forTarget("qnn-gpu@2.46"));
  EXPECT_THAT(halves.cured(), ElementsAre(kFallsBack));
  EXPECT_EQ(halves.operators(), "Resize");
  EXPECT_THAT(Fixed(linearTwice("float[1,3,h,w]"), 19, forTarget("qnn-gpu")).report(),
              HasSubstr("--input-shape x:1,3,256,256"));
}

TEST(QnnHtp, OlderReleasesTakeLess) {
  expectRewritten("qnn-htp@1.24", {{oneResize("float[1,2,4,6]", kWider, R"(mode = "cubic")"),
                                    kFallsBack, kFourTaps}});
  for (const char* release : {"qnn-htp@1.19", "qnn-htp@1.23"})
    expectRewritten(release, {{oneResize("float[1,2,4,6]", kTwice), kFallsBack, "Resize"}});
  expectRewritten("qnn-htp@1.18",
                  {
                      {oneResize("float[1,2,4,6]", kTwice, R"(nearest_mode = "round_prefer_ceil")"),
                       kFallsBack, "Resize"},
                      {old("Upsample", "nearest", "{1, 1, 2, 2}"), kFallsBack, "Resize", 9},
                  });
}

}  // namespace
}  // namespace resize_fix::test
