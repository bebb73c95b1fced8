// Each test hands the editor a fix that is wrong in one way, and the same fix when it is correct.
#include "lib/gate/editor.h"

#include <onnx/onnx_pb.h>

#include "lib/gate/convert.h"
#include "lib/gate/lists.h"
#include "lib/resize/read.h"
#include "tests/unit/support/fixed.h"
#include "tests/unit/support/scratch.h"

namespace resize_fix::test {
namespace {

static_assert(std::is_const_v<std::remove_reference_t<decltype(Site::graph)>>);
static_assert(std::is_const_v<std::remove_reference_t<decltype(Context::graph)>> &&
                  std::is_const_v<std::remove_pointer_t<decltype(Node::proto)>> &&
                  std::is_const_v<std::remove_pointer_t<decltype(Value::initializer)>>,
              "a pass must not be able to edit the model");

using Proposer = std::function<Diagnostic(const Site&)>;

// Why the editor refuses the fix for the model's first Resize; empty if it applies it. A refusal
// must leave the model as it was.
std::string refusalOf(const std::string& text, const Proposer& propose, int opset = 19) {
  onnx::ModelProto proto;
  EXPECT_TRUE(proto.ParseFromString(parseModel(text, opset)));
  ModelFile file(proto);
  Graph graph(file, inferenceFor);
  const Request request;
  Context context(graph, request, {});
  Editor editor(graph, context);
  const Site site = context.sites().at(0);
  const Terms shape = graph.facts(*site.node.output()).shape.value();
  const bool isApplied = editor.take(propose(site));
  const Report report = editor.report({});
  EXPECT_EQ(report.findings.back().applied, isApplied);
  EXPECT_EQ(report.edits.empty(), !isApplied);
  if (isApplied) return "";

  EXPECT_EQ(describe(graph.facts(*site.node.output()).shape.value()), describe(shape));
  graph.keepAsLoaded(graph.main());
  graph.commit();
  EXPECT_EQ(file.proto().SerializeAsString(), proto.SerializeAsString());
  return report.findings.back().help;
}

Diagnostic repair(const Site& site, Edit edit, FixKind kind = FixKind::Repair) {
  return site.flag(Rule::OutputMismatch, "a fault").fix(kind, "a fix", std::move(edit));
}

Resize withSizes(const Site& site, const Integers& sizes) {
  return site.read()->withScalesOrSizes(termsOf(sizes), true);
}

edit::Rewire withSizesInput(const Site& site, const Integers& sizes) {
  return {.node = &site.node,
          .inputs = {site.node.input(0), Operand(), Operand(), Operand::integers(sizes)},
          .meant = withSizes(site, sizes)};
}

const auto kMiswritten = HasSubstr("would not read as it is meant");
const std::string kSwapped =
    oneResize("float[1,3,4,4]", "float[4] s = {1, 1, 2, 3}", "axes = [0, 1, 3, 2]");
const std::string kIdlePolicy =
    oneResize("float[1,3,4,4]", kTwice, R"(keep_aspect_ratio_policy = "not_larger")");
const std::string kBeforeReshape =
    R"(g (float[1,1,4] x) => (float[?,?] y) <float[3] s = {1, 1, 2}, int64[2] p = {-1, 4}> {
      r = Resize(x, "", s)
      m = Relu(r)
      y = Reshape(m, p) })";

TEST(Editor, RefusesNewInputsThatLeaveAxesOrAPolicyBehind) {
  for (const auto& test : {std::pair(kSwapped, "axes"), std::pair(kIdlePolicy, kPolicyAttribute)}) {
    const auto propose = [&](bool removesAttribute) {
      return [&, removesAttribute](const Site& site) {
        edit::Rewire rewire = withSizesInput(site, {1, 3, 12, 8});
        if (removesAttribute) rewire.removedAttributes = {test.second};
        return repair(site, rewire);
      };
    };
    EXPECT_THAT(refusalOf(test.first, propose(false)), kMiswritten);
    EXPECT_EQ(refusalOf(test.first, propose(true)), "");
  }
}

TEST(Editor, WritesTheWholeNodeSoThatNothingIsLeftBehind) {
  for (const std::string& model : {kSwapped, kIdlePolicy})
    EXPECT_EQ(refusalOf(model,
                        [](const Site& site) {
                          return repair(site, WholeNode{withSizes(site, {1, 3, 12, 8})});
                        }),
              "");
}

TEST(Editor, RefusesAWholeNodeWhoseAxesLeaveOutOneThatItChanges) {
  const auto propose = [](const Site& site) {
    Resize meant = withSizes(site, {1, 3, 12, 8});
    meant.spelling.axes = Integers{3};
    return repair(site, WholeNode{meant});
  };
  EXPECT_THAT(refusalOf(kSwapped, propose), kMiswritten);
}

TEST(Editor, RefusesAnExactFixThatChangesTheNode) {
  const auto propose = [](double scale) {
    return [scale](const Site& site) {
      const Operand scales =
          Operand::constant(Constant::list(ElementType::Float, {1, 1, 2, scale}));
      return repair(site, edit::Rewire::of(site.node, 2, scales), FixKind::Exact);
    };
  };
  EXPECT_THAT(refusalOf(linearTwice(), propose(3)), kMiswritten);
  EXPECT_EQ(refusalOf(linearTwice(), propose(2)), "");
}

TEST(Editor, RefusesAPlanThatWasProvedForAnotherNode) {
  const auto propose = [](Form form, double scale) {
    return [=](const Site& site) {
      Resize other = *site.read();
      other.parameter = nullptr;
      other.axes[3].scaleOrSize = Term::of(scale);
      return site.flag(Rule::TargetRefuses, "a fault")
          .fix(Search(site, other).findAmong({form}).value());
    };
  };
  for (const Form form : {Form::Respell, Form::WeightedGather}) {
    EXPECT_THAT(refusalOf(linearTwice(), propose(form, 3)), kMiswritten);
    EXPECT_EQ(refusalOf(linearTwice(), propose(form, 2)), "");
  }
}

TEST(Editor, RefusesALengthThatNoLongerFitsWhatFollows) {
  const auto asPlan = [](const Site& site, int64_t length) -> Edit {
    return Search(site, withSizes(site, {1, 1, length})).findAmong({Form::Gather}).value();
  };
  const auto asWholeNode = [](const Site& site, int64_t length) -> Edit {
    return WholeNode{withSizes(site, {1, 1, length})};
  };
  const auto asInputs = [](const Site& site, int64_t length) -> Edit {
    return withSizesInput(site, {1, 1, length});
  };
  for (const auto make : {+asPlan, +asWholeNode, +asInputs}) {
    const auto propose = [&](int64_t length) {
      return [&, length](const Site& site) { return repair(site, make(site, length)); };
    };
    EXPECT_THAT(refusalOf(kBeforeReshape, propose(9)), HasSubstr("Reshape -> 'y' would not fit"));
    EXPECT_EQ(refusalOf(kBeforeReshape, propose(12)), "");
    EXPECT_THAT(refusalOf(oneResize("float[1,1,4]", "float[3] s = {1, 1, 2}", "", "float[1,1,8]"),
                          propose(9)),
                HasSubstr("the output 'y' is declared as [1,1,8]"));
  }
}

TEST(Editor, RefusesToTieAModelThatWorks) {
  const auto propose = [](Severity severity) {
    return [=](const Site& site) {
      return site.flag(Rule::ScalesToSizes, "scales")
          .as(severity)
          .fix(respelled(*site.read(), *site.read()->withSizes()).value());
    };
  };
  EXPECT_THAT(refusalOf(linearTwice(), propose(Severity::Note)),
              HasSubstr("only its declared input shape"));
  EXPECT_EQ(refusalOf(linearTwice(), propose(Severity::Error)), "");
}

TEST(Editor, RefusesToRemoveAnInputThatNoTargetMinds) {
  const auto propose = [](const Site& site) {
    return repair(site, edit::RemoveInput{site.node.input(3)});
  };
  EXPECT_THAT(
      refusalOf(
          R"(g (float[1,1,4] x, int64[3] t = {1, 1, 8}) => (float[?,?,?] y) { y = Resize(x, "", "", t) })",
          propose),
      HasSubstr("callers may feed 't'"));
}

TEST(Editor, TakesBackAConversionWithTheFixThatNeededIt) {
  const auto propose = [](const Site& site) {
    Resize meant = withSizes(site, {1, 1, 9});
    meant.opset = 13;
    meant.kernel.rounding = Rounding::Floor;
    setWrittenSpelling(meant, false);
    return repair(site, WholeNode{meant})
        .with(tryOpset(site.context, 13, "a fix needs it", {&site.node}));
  };
  EXPECT_THAT(
      refusalOf(
          R"(g (float[1,1,4] x) => (float[?,?] y) <float[3] s = {1, 1, 2}, int64[2] p = {-1, 4}> {
      r = Resize(x, s)
      m = Unsqueeze<axes = [0]>(r)
      k = Softmax<axis = 1>(m)
      y = Reshape(k, p) })",
          propose, 10),
      HasSubstr("would not fit"));
}

}  // namespace
}  // namespace resize_fix::test
