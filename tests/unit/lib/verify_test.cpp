#include "lib/resize/read.h"
#include "lib/resize/write.h"
#include "passes/process.h"
#include "tests/unit/support/fixed.h"
#include "tests/unit/support/scratch.h"

namespace resize_fix::test {
namespace {

using Result = Verification::Result;

// Wrong rewrites, which go behind the editor's back and claim nothing in the report.
Graph& forced(const Graph& graph) {
  return const_cast<Graph&>(graph);
}

Diagnostics shiftCoordinates(const Site& site) {
  if (site.node.name() != "spared" &&
      site.node.attribute<std::string>(kCoordinatesAttribute) != "asymmetric")
    forced(site.graph).setAttribute(site.node, kCoordinatesAttribute, std::string("asymmetric"));
  return {};
}

Diagnostics bakeSizes(const Site& site) {
  if (!site.read()->bySizes)
    writeResize(forced(site.graph), site.node,
                site.read()->withScalesOrSizes(termsOf({1, 3, 74, 90}), true));
  return {};
}

Diagnostics swapOtherOperator(const Context& context) {
  for (const Node* node : context.graph.nodes()) {
    if (node->is({"Sin"})) forced(context.graph).setOperator(*node, "Cos");
  }
  return {};
}

Diagnostics removeBarrier(const Context& context) {
  for (const Site& site : context.sites()) {
    if (const Node* barrier = site.node.input(0)->madeBy({"Max"}))
      forced(context.graph).setInput(site.node, 0, barrier->input(0));
  }
  return {};
}

// ONNX Runtime has no kernel for this operator on doubles.
Diagnostics addUnrunnable(const Context& context) {
  for (const Node* node : context.graph.nodes()) {
    if (node->is({"Sin"})) forced(context.graph).setOperator(*node, "Asinh");
  }
  return {};
}

Verification verified(std::string_view text, std::optional<Pass> sabotage = {},
                      const Options& options = Options()) {
  std::vector<Pass> passes(allPasses().begin(), allPasses().end());
  if (sabotage) passes.push_back(*sabotage);
  const Scratch scratch;
  const auto output = scratch.folder() / "fixed.onnx";
  const Outcome outcome =
      process({scratch.write("model.onnx", parseModel(text, 19)), output},
              {.options = options, .verify = VerifyOptions(), .passes = passes});
  const Verification verification = outcome.verification.value();
  EXPECT_EQ(std::filesystem::exists(output), verification.result == Result::Verified);
  EXPECT_EQ(exitStatusOf(outcome.status()) == 3, verification.result == Result::Differs);
  return verification;
}

// The model passes as the tool leaves it, and fails once sabotaged.
Verification caught(std::string_view text, const Pass& sabotage, const Options& options = {}) {
  const Verification honest = verified(text, {}, options);
  EXPECT_EQ(honest.result, Result::Verified) << honest.reason;
  Verification verification = verified(text, sabotage, options);
  EXPECT_EQ(verification.result, Result::Differs) << verification.reason;
  return verification;
}

constexpr Pass kShift{Stage::Adapt, shiftCoordinates};

std::string quantized(const char* mode) {
  return fmt::format(
      R"(g (float[1,2,5,7] x) => (float[?,?,?,?] y) <float[4] s = {{1, 1, 2, 2}}, float k = {{0.004}}, uint8 z = {{3}}> {{
    q = QuantizeLinear(x, k, z)
    d = DequantizeLinear(q, k, z)
    r = Resize<mode = "{}">(d, "", s)
    p = QuantizeLinear(r, k, z)
    y = DequantizeLinear(p, k, z) }})",
      mode);
}

TEST(Verify, AWrongRewriteIsNamedWithItsDifference) {
  const Verification verification =
      caught(R"(g (float[1,3,4,4] x) => (float[?,?,?,?] y) <float[4] s = {1, 1, 2, 2}> {
    [spared] a = Resize<mode = "linear">(x, "", s)
    [second] b = Resize<mode = "linear">(a, "", s)
    [third] y = Resize<mode = "linear">(b, "", s) })",
             kShift);
  EXPECT_EQ(verification.place, "Resize 'second'");
  EXPECT_GT(verification.difference.value_or(0), 0.1);
}

TEST(Verify, AResultThatOnlyTheOptimizerBreaksDiffers) {
  const auto misdeclare = [](const Context& context) -> Diagnostics {
    for (const Node* node : context.graph.nodes()) {
      if (node->is({"Relu"}) && !declaredShape(*node->output())->at(0).length)
        forced(context.graph).setDeclaredShape(*node->output(), {{1, ""}, {1, ""}, {4, ""}});
    }
    return {};
  };
  const Verification verification =
      caught(R"(g (float[n,1,4] x) => (float[?,?,?] y) <int64[1] t = {8}, float[n,1,4] a> {
    a = Relu(x)
    y = Resize<axes = [2]>(a, "", "", t) })",
             {Stage::Finish, nullptr, misdeclare}, {.rules = {{}, {Rule::StaleShape}}});
  EXPECT_THAT(verification.reason, HasSubstr("with the optimizer"));
}

TEST(Verify, ANodeThatTheOutputsHideIsStillCaught) {
  caught(
      R"(g (float[1,3,4,4] x) => (float[?,?,?,?] y) <float[4] s = {1, 1, 2, 2}, float zero = {0}> {
    r = Resize<mode = "linear">(x, "", s)
    y = Mul(r, zero) })",
      kShift);
}

TEST(Verify, ABranchThatIsNeverTakenIsStillCaught) {
  const Verification verification = caught(
      R"(g (float[1,3,4,4] x) => (float[?,?,?,?] y) <float[4] s = {1, 1, 2, 2}, bool never = {0}> {
    y = If(never) <then_branch = a () => (float[?,?,?,?] t) { t = Resize<mode = "linear">(x, "", s) },
                   else_branch = b () => (float[?,?,?,?] e) { e = Identity(x) }> })",
      kShift);
  EXPECT_THAT(verification.place, HasSubstr("then_branch"));
}

TEST(Verify, ARewriteThatIsRightAtOneShapeOnlyIsCaught) {
  EXPECT_THAT(caught(linearTwice("float[1,3,h,w]"), {Stage::Finish, bakeSizes}).reason,
              HasSubstr("in shape"));
}

TEST(Verify, DamageAwayFromAnyResizeIsCaughtAtTheOutput) {
  const Verification verification =
      caught(R"(g (float[1,3,4,4] x) => (float[?,?,?,?] y) <float[4] s = {1, 1, 2, 2}> {
    r = Resize(x, "", s)
    y = Sin(r) })",
             {Stage::Adapt, nullptr, swapOtherOperator});
  EXPECT_EQ(verification.place, "output 'y'");
}

TEST(Verify, AWrongRewriteOfARepairedNodeIsCaught) {
  caught(oneResize("float[1,3,4,4]", "int64[4] s = {0, 3, 8, 8}", kLinear), kShift);
}

TEST(Verify, QuantizedDataIsComparedInSteps) {
  const Verification verification = caught(quantized("linear"), kShift);
  EXPECT_TRUE(verification.inSteps);
  EXPECT_GT(verification.difference.value_or(0), 10);
  EXPECT_EQ(verified(quantized("cubic"), {}, forTarget("qnn-htp@1.24")).result, Result::Verified);
  EXPECT_EQ(verified(quantized("linear"), {}, {.qdq = QdqOption::Float}).result, Result::Verified);
}

TEST(Verify, WhatOnlyTheOptimizerBreaksIsCaught) {
  for (const char* mode : {"linear", "cubic"})
    EXPECT_THAT(caught(quantized(mode), {Stage::Finish, nullptr, removeBarrier},
                       {.sizes = SizesOption::Always})
                    .reason,
                HasSubstr("alone optimized"));
}

// Picks other inputs, and claims that ONNX Runtime had one value wrong.
Diagnostics moveMoreThanForetold(const Site& site) {
  if (site.node.findAttribute(kRoundingAttribute) != nullptr) return {};
  return site.flag(Rule::TargetMiscomputes, "a tie")
      .fix({.kind = FixKind::Repair, .action = "move one value", .movedValues = 1},
           {edit::Rewire{
               &site.node, operandsOf(site.node), {{kRoundingAttribute, std::string("floor")}}}});
}

TEST(Verify, ARepairIsComparedWithWhatItMeantAndNotWithWhatWasWritten) {
  // In this stage, every copy of the model that is repaired gets the mistake.
  const Pass afterRepair{Stage::Repair, shiftCoordinates};
  EXPECT_THAT(
      caught(oneResize("float[1,3,4,4]", "int64[4] s = {0, 3, 8, 8}", kLinear), afterRepair).reason,
      HasSubstr("the specification's formula"));
}

TEST(Verify, AResultThatDoesNotRunBesideAnOriginalThatDoesDiffers) {
  // With the second, an unsafe fix changes the numbers, so the original is no reference for them.
  for (const char* sizes : {"2, 3, 8, 8", "1, 1, 8, 8"}) {
    const std::string text =
        fmt::format(R"(g (float[2,3,4,4] x) => (double[?,?,?,?] y) <int64[4] s = {{{}}}> {{
      r = Resize(x, "", "", s)
      d = Cast<to = 11>(r)
      y = Sin(d) }})",
                    sizes);
    EXPECT_EQ(verified(text, {}, unsafely()).result, Result::Verified);
    const Verification verification =
        verified(text, Pass{Stage::Adapt, nullptr, addUnrunnable}, unsafely());
    EXPECT_EQ(verification.result, Result::Differs) << verification.reason;
    EXPECT_THAT(verification.reason, HasSubstr("where the original runs"));
  }
}

TEST(Verify, AMistakeThatOurOwnFormulaSharesIsCaught) {
  // In this stage, the model that gives the formula gets the mistake too.
  EXPECT_THAT(
      caught(oneResize("float[1,3,4,4]", kTwice), {Stage::Repair, moveMoreThanForetold}).reason,
      HasSubstr("where its finding foretells 1"));
}

TEST(Verify, TheRuntimeIsNoYardstickWhereItIsKnownToBeWrong) {
  const Verification verification =
      verified(oneResize("float[1,1,4,4]", "float[4] s = {1, 1, 1.2, 1.2}", kLinear), {},
               forTarget("ort-cpu"));
  EXPECT_EQ(verification.result, Result::Verified) << verification.reason;
  EXPECT_THAT(verification.checks, Contains(HasSubstr("miscomputes the original")));
}

}  // namespace
}  // namespace resize_fix::test
