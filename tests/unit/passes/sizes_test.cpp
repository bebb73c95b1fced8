#include "tests/unit/support/fixed.h"

namespace resize_fix::test {
namespace {

Options withSizes(SizesOption sizes) {
  return {.targets = TargetSet(), .sizes = sizes};
}

// What PyTorch writes for recompute_scale_factor.
std::string chain(const std::string& input, const std::string& factor) {
  return "g (float[" + input +
         "] x) => (float[?,?,?,?] y) <int64[1] zero = {0}, int64[1] two = {2}, int64[1] four = "
         "{4}, float f = {" +
         factor + R"(}> {
      shape = Shape(x)
      front = Slice(shape, zero, two)
      image = Slice(shape, two, four)
      real = Cast<to = 1>(image)
      scaled = Mul(real, f)
      floored = Floor(scaled)
      lengths = Cast<to = 7>(floored)
      t = Concat<axis = 0>(front, lengths)
      y = Resize<mode = "linear">(x, "", "", t)
    })";
}

const Inputs kOdd{{"x", shaped({2, 3, 5, 7})}};

TEST(Chains, FoldWherePinnedOrWhole) {
  const Options pinned{.inputShapes = {{"x", {2, 3, 5, 7}}}};
  for (const Fixed& fixed : {Fixed(chain("n,3,h,w", "1.5"), 19, pinned),
                             Fixed(chain("n,3,h,w", "3")), Fixed(chain("2,3,5,7", "3"))}) {
    EXPECT_EQ(fixed.operators(), "Resize");
    EXPECT_TRUE(fixed.computesAsBefore(kOdd, 0));
  }
}

TEST(Chains, NothingElseIsFolded) {
  EXPECT_TRUE(Fixed(chain("2,3,5,7", "1.5")).isUntouched());
  EXPECT_TRUE(Fixed(chain("n,3,h,w", "1.5")).isUntouched());
  EXPECT_TRUE(Fixed(chain("n,3,h,w", "0.5")).isUntouched());
}

TEST(Chains, DimensionsThatShareANameMayDiffer) {
  EXPECT_TRUE(Fixed(R"(g (float[1,3,h,w] x, float[1,3,h,w] b) => (float[?,?,?,?] y) {
      t = Shape(b)
      y = Resize(x, "", "", t)
    })")
                  .isUntouched());
}

TEST(Chains, ConstantNodesBecomeInitializers) {
  const Fixed fixed(R"(g (float[n,3,h,w] x) => (float[?,?,?,?] y) {
      s = Constant<value_floats = [1.0, 1.0, 2.0, 2.0]>()
      y = Resize(x, "", s)
    })");
  EXPECT_EQ(fixed.operators(), "Resize");
  EXPECT_TRUE(fixed.computesAsBefore(kOdd));
}

TEST(ScalesToSizes, WhereTheTablesAreEqual) {
  for (const std::string& model :
       {oneResize("float[2,3,5,7]", kTwice, kLinear),
        oneResize("float[1,1,10]", "float[3] s = {1, 1, 0.7}", kLinear),
        oneResize("float[1,1,7]", "float[3] s = {1, 1, 1.5}",
                  R"(mode = "linear", coordinate_transformation_mode = "align_corners")")}) {
    EXPECT_TRUE(Fixed(model).isUntouched());
    EXPECT_THAT(Fixed(model).report(), HasSubstr("--sizes=always"));
    const Fixed fixed(model, 19, withSizes(SizesOption::Always));
    EXPECT_THAT(fixed.text(), HasSubstr("y_sizes"));
    EXPECT_THAT(fixed.report(), HasSubstr("accepts only the input shape"));
    EXPECT_TRUE(fixed.computesAsBefore({}, 0));
    EXPECT_TRUE(Fixed(model, 19, withSizes(SizesOption::Never)).isUntouched());
  }
}

TEST(ScalesToSizes, SaysWhyNotWhereValuesWouldMove) {
  const Fixed fixed(oneResize("float[1,3,7,7]", "float[4] s = {1, 1, 1.5, 1.5}", kLinear));
  EXPECT_TRUE(fixed.isUntouched());
  EXPECT_THAT(fixed.report(), HasSubstr("would sample other points"));
}

TEST(ScalesToSizes, DynamicOnlyWhenAsked) {
  const std::string model = oneResize("float[n,3,h,w]", kTwice, kLinear);
  EXPECT_TRUE(Fixed(model).isUntouched());
  const Fixed always(model, 19, withSizes(SizesOption::Always));
  EXPECT_EQ(always.operators(), "Shape Mul Resize");
  EXPECT_TRUE(always.computesAsBefore(kOdd, 0));
  EXPECT_TRUE(Fixed(oneResize("float[n,3,h,w]", "float[4] s = {1, 1, 0.5, 0.5}", kLinear), 19,
                    withSizes(SizesOption::Always))
                  .isUntouched());
}

TEST(ScalesToSizes, NotAfterAPoolWhoseLengthRuntimesDisagreeOn) {
  EXPECT_TRUE(Fixed(R"(g (float[1,1,5,5] x) => (float[?,?,?,?] y) <float[4] s = {1, 1, 2, 2}> {
      p = MaxPool<kernel_shape = [2, 2], strides = [2, 2], pads = [1, 1, 1, 1], ceil_mode = 1>(x)
      y = Resize(p, "", s)
    })")
                  .computesAsBefore());
}

}  // namespace
}  // namespace resize_fix::test
