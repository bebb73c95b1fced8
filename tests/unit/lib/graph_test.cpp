#include "lib/graph/graph.h"

#include "lib/resize/read.h"
#include "lib/support/error.h"
#include "tests/unit/support/fixed.h"
#include "tests/unit/support/scratch.h"

namespace resize_fix::test {
namespace {

std::string shapeOfOutput(const std::string& text) {
  const Scratch scratch;
  ModelFile file(scratch.write("model.onnx", parseModel(text)));
  Graph graph(file, inferenceFor);
  const auto shape = graph.facts(*graph.main().outputs[0]).shape;
  return shape ? describe(*shape) : "unknown";
}

void expectRefused(const std::string& text, const char* cause) {
  EXPECT_THAT([&] { shapeOfOutput(text); }, testing::ThrowsMessage<Error>(HasSubstr(cause)));
}

TEST(Shapes, FoldingAndInferenceFeedEachOther) {
  EXPECT_EQ(
      shapeOfOutput(
          R"(g (float[2,6,5] x) => (float[?] y) <int64[1] one = {1}, int64[1] rest = {-1}, int64 two = {2}> {
      shape = Shape(x)
      channels = Gather(shape, one)
      half = Div(channels, two)
      wanted = Concat<axis = 0>(rest, half)
      r = Reshape(x, wanted)
      again = Shape(r)
      y = ConstantOfShape(again)
    })"),
      "[20,3]");
}

TEST(Shapes, SymbolsCancelInAReshape) {
  EXPECT_EQ(
      shapeOfOutput(
          R"(g (float[n,6,h,w] x) => (float[?] y) <int64[3] flat = {0, 0, -1}, int64[1] rest = {-1}> {
      f = Reshape(x, flat)
      batch = Shape<end = 1>(x)
      image = Shape<start = 2>(x)
      wanted = Concat<axis = 0>(batch, rest, image)
      y = Reshape(f, wanted)
    })"),
      "[?,6,?,?]");
}

TEST(Shapes, PassQuantizersAndBehindOtherCustomOperatorsAreRecordedOnesIfInputsAreStatic) {
  EXPECT_EQ(shapeOfOutput("g (float[1,3] x) => (uint8[9,9] y) <float k = {1}> { y = "
                          "com.microsoft.QuantizeLinear(x, k) }"),
            "[1,3]");
  EXPECT_EQ(shapeOfOutput("g (float[1,3] x) => (float[9,9] y) { y = local.Other(x) }"), "[9,9]");
  EXPECT_EQ(shapeOfOutput("g (float[n,3] x) => (float[9,9] y) { y = local.Other(x) }"), "[?,?]");
}

TEST(Shapes, AVeryLongChainDoesNotOverflowTheStack) {
  std::string text = "g (float[3] v20000) => (float[?] v0) {";
  for (int i = 0; i < 20'000; ++i) text += fmt::format("v{} = Relu(v{})\n", i, i + 1);
  EXPECT_EQ(shapeOfOutput(text + "}"), "[3]");
}

TEST(BadGraphs, AreRefusedWithTheirCause) {
  expectRefused("g (float[1] x) => (float[1] y) { [first] a = Add(x, y)\n y = Relu(a) }",
                "Add 'first': it depends on its own output");
  expectRefused("g (float[1] x) => (float[1] y) { y = Relu(x)\n [second] y = Neg(x) }",
                "Neg 'second': the name 'y' is defined twice");
  expectRefused("g (float[1] x) => (float[1] y) { [act] y = Relu(gone) }",
                "Relu 'act': nothing produces its input 'gone'");
  expectRefused("g (float[1] x) => (float[1] y) { z = Relu(x) }",
                "nothing produces the output 'y'");
  expectRefused(oneResize("float[1,3,4,4]", kTwice, "mode = 3"),
                "attribute 'mode' has type INT, but must be STRING");
}

std::string function(const std::string& name, const std::string& body) {
  return R"(<domain: "local", opset_import: ["": 19, "local": 1]> )" + name + " (v) => (r) { " +
         body + " }\n";
}

constexpr const char* kCallsF0 = "g (float[1] x) => (float[?] y) { y = local.F0(x) }\n";

TEST(BadGraphs, FunctionsInACycleThroughASubgraph) {
  expectRefused(
      kCallsF0 +
          function("F0", "r = If(v) <then_branch = a () => (float[1] p) { p = local.F1(v) }>") +
          function("F1", "r = local.F0(v)"),
      "calls itself in a cycle");
}

TEST(Limits, FunctionsThatDoubleAreNotExpanded) {
  const auto doubling = [](int depth, const char* innermost) {
    std::string text = kCallsF0;
    for (int i = 0; i < depth; ++i)
      text += function(fmt::format("F{}", i),
                       fmt::format("m = local.F{0}(v)\n r = local.F{0}(m)", i + 1));
    return text + function(fmt::format("F{}", depth), innermost);
  };
  EXPECT_EQ(shapeOfOutput(doubling(40, "r = Relu(v)")), "[?]");
  expectRefused(doubling(40, "r = Resize(v, v, v)"), "which is the limit");
  EXPECT_EQ(shapeOfOutput(doubling(11, "r = Resize(v, v, v)")), "[?]");
  expectRefused(doubling(12, "r = Resize(v, v, v)"), "repeat a Resize more than 2048 times");
}

TEST(Limits, Nesting) {
  const auto nested = [](int depth) {
    std::string body = "v0 = Relu(x)";
    for (int i = 0; i < depth; ++i)
      body = fmt::format("v{1} = If(c) <then_branch = b () => (float[1] v{0}) {{ {2} }}>", i, i + 1,
                         body);
    return fmt::format("g (float[1] x, bool c) => (float[?] v{}) {{ {} }}", depth, body);
  };
  EXPECT_EQ(shapeOfOutput(nested(40)), "[?]");
  std::string text = kCallsF0;
  for (int i = 0; i < 70; ++i)
    text += function(fmt::format("F{}", i), fmt::format("r = local.F{}(v)", i + 1));
  expectRefused(text, "nested more than 64 deep");
}

TEST(Limits, ManyTablesCountTogether) {
  std::string text = "g (float[1,1,1000] x) => (float[?,?,?] y0) <int64[3] s = {1, 1, 30000}> {";
  for (int i = 0; i < 300; ++i) text += fmt::format(R"(y{} = Resize(x, "", "", s) )", i);
  EXPECT_THAT(Fixed(text + "}").report(), HasSubstr("too-large"));
}

TEST(Limits, AHugeTableIsReportedAndNotBuilt) {
  const Fixed fixed(oneResize("float[1,1,7]", "int64[3] s = {1, 1, 2000000000}", kLinear), 19,
                    forTarget("no-resize"));
  EXPECT_THAT(fixed.left(), ElementsAre("too-large"));
}

}  // namespace
}  // namespace resize_fix::test
