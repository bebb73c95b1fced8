#include "tests/unit/support/fixed.h"

namespace resize_fix::test {
namespace {

constexpr const char* kPair = "q = QuantizeLinear(s, k, z)\n d = DequantizeLinear(q, k, z)\n";
constexpr const char* kClean = "d = Identity(s)\n";
const std::string kConstants =
    "<float[4] s = {1, 1, 2, 2}, float k = {0.00784314}, uint8 z = {0}, int64 turns = {2}, bool "
    "yes = {1}>";

TEST(Scopes, IfBranchesReadOuterScales) {
  const auto model = [](const char* scales) {
    return "g (float[1,3,4,4] x, bool c) => (float[?,?,?,?] y) " + kConstants + "{" + scales + R"(
        y = If(c) <then_branch = a () => (float[?,?,?,?] p) { p = Resize<mode = "linear">(x, "", d) },
                   else_branch = b () => (float[?,?,?,?] n) { n = Resize(x, "", d) }>
      })";
  };
  const Fixed fixed(model(kPair));
  EXPECT_EQ(fixed.operators(), "If");
  EXPECT_THAT(fixed.report(), HasSubstr("in then_branch of If"));
  for (const double condition : {0, 1})
    EXPECT_TRUE(
        fixed.computes(model(kClean), {{"c", Constant::scalar(ElementType::Bool, condition)}}));
}

std::string loop(const char* scales, const char* after) {
  return "g (float[1,3,4,4] x) => (float[?,?,?,?] y) " + kConstants + R"({
      y = Loop(turns, yes, x) <body = b (int64 i, bool go, float[?,?,?,?] v) => (bool on, float[?,?,?,?] next) {
        on = Identity(go)
        )" +
         scales + "r = Resize<mode = \"linear\">(v, \"\", d)\n next = " + after + "(r) }> }";
}

TEST(Scopes, ALoopThatGrowsItsImageKeepsScales) {
  const Fixed fixed(loop(kPair, "Identity"));
  EXPECT_THAT(fixed.text(), Not(HasSubstr("sizes")));
  EXPECT_TRUE(fixed.computes(loop(kClean, "Identity")));
  EXPECT_TRUE(Fixed(loop(kPair, "Identity"), 19, forTarget("no-resize"))
                  .computes(loop(kClean, "Identity")));
}

TEST(Scopes, ALoopThatKeepsItsShapeIsStatic) {
  constexpr const char* kPool = "MaxPool<kernel_shape = [2, 2], strides = [2, 2]>";
  const Fixed fixed(loop(kPair, kPool));
  EXPECT_THAT(fixed.report(), HasSubstr("write sizes [1,3,8,8]"));
  EXPECT_TRUE(fixed.computes(loop(kClean, kPool)));
}

TEST(Scopes, ScanBody) {
  const auto model = [](const std::string& sizes) {
    return R"(g (float[2,1,3,4,4] x) => (float[2,1,3,8,8] y) {
        y = Scan(x) <num_scan_inputs = 1, body = b (float[1,3,4,4] v) => (float[1,3,8,8] r) <int64[4] t = )" +
           sizes + R"(> { r = Resize(v, "", "", t) }>
      })";
  };
  EXPECT_TRUE(Fixed(model("{0, 3, 8, 8}")).computes(model("{1, 3, 8, 8}")));
}

// Two calls with other shapes and modes.
std::string calls(const char* scales) {
  return "g (float[1,3,4,4] x) => (float[?,?,?,?] y) " + kConstants + "{" + scales + R"(
      m = local.Up<how = "linear">(x, d)
      y = local.Up<how = "nearest">(m, d)
    }
    <domain: "local", opset_import: ["": 19]>
    Up <how> (v, factors) => (r) { r = Resize<mode: string = @how>(v, "", factors) })";
}

TEST(Functions, OneFixForAllCallsLeavesOneFunction) {
  const Fixed fixed(calls(kPair));
  EXPECT_THAT(fixed.text(), Not(HasSubstr("Up_1")));
  EXPECT_TRUE(fixed.computes(calls(kClean)));
}

TEST(Functions, CallsThatNeedOtherFormsGetTheirOwn) {
  const Fixed fixed(calls(kClean), 19, forTarget("no-resize"));
  EXPECT_EQ(fixed.operators(), "Identity Up Up_1");
  EXPECT_THAT(fixed.text(), Not(HasSubstr("Resize")));
  EXPECT_TRUE(fixed.computesAsBefore());
}

TEST(Functions, TidyingNeverSplitsOne) {
  EXPECT_TRUE(Fixed(calls(kClean)).isUntouched());
}

TEST(Functions, NestedCallsAndAnOpsetChange) {
  const Fixed fixed(R"(g (float[1,3,4,4] x) => (float[?,?,?,?] y) { m = local.Outer(x)
      y = local.Outer(m) }
    <domain: "local", opset_import: ["": 10, "local": 1]>
    Outer (v) => (r) { i = local.Inner(v)
      r = Clip<min = 0.2, max = 0.8>(i) }
    <domain: "local", opset_import: ["": 10]>
    Inner (v) => (r) { s = Constant<value = float[4] {1, 1, 1.5, 1.25}>()
      r = Resize<mode = "linear">(v, s) })",
                    10, {.targets = TargetSet({"no-resize"}), .opset = 17});
  EXPECT_TRUE(fixed.computesAsBefore());
}

}  // namespace
}  // namespace resize_fix::test
