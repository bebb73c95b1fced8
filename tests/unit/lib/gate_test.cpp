#include "lib/gate/gate.h"

#include <set>

#include "lib/forms/number.h"
#include "lib/gate/search.h"
#include "lib/plan/proof.h"
#include "lib/plan/quantize.h"
#include "lib/resize/write.h"
#include "lib/support/text.h"
#include "tests/unit/support/fixed.h"

namespace resize_fix::test {
namespace {

constexpr int kOpset = 19;
constexpr Kernel kPicksDown{Mode::Nearest, Coordinates::Asymmetric, Rounding::Floor};
constexpr Kernel kBlends{.mode = Mode::Linear};
constexpr Kernel kUnusualCubic{
    .mode = Mode::Cubic, .cubicA = -0.5F, .excludeOutside = true, .antialias = true};

// A length of -1 is dynamic.
Resize nodeOf(const Integers& shape, const Numbers& scales, const Kernel& kernel,
              ElementType type = ElementType::Float) {
  Resize node;
  node.opset = kOpset;
  node.type = type;
  node.kernel = kernel;
  for (const int64_t length : shape) {
    const Term input =
        length < 0 ? Term{1, static_cast<int32_t>(node.rank()) + 1, true} : Term::ofLength(length);
    node.axes.push_back({input, Term::of(static_cast<float>(scales[node.rank()]))});
  }
  setWrittenSpelling(node, false);
  return node;
}

Gate::Answer pass(const Resize& node, const Plan& plan, const std::string& target = "generic") {
  return Gate{TargetSet(split(target, ',')), {}, kOpset}.pass(node, Form::WrapResize, plan, true);
}

Variants plansOf(Form form, const Resize& node, const std::string& target = "generic") {
  const auto passes = [&](const Resize& part, const Plan& plan) {
    return pass(part, plan, target).rewrite.has_value();
  };
  return infoOf(form).propose({.resize = node, .opset = kOpset, .passes = passes});
}

// Copies of the operation, each with one mistake.
std::vector<Operation> mistakesIn(const Operation& operation) {
  std::vector<Operation> mistakes;
  const auto spoil = [&]<typename Kind>(void (*change)(Kind&)) {
    if (std::holds_alternative<Kind>(operation))
      change(std::get<Kind>(mistakes.emplace_back(operation)));
  };
  spoil(+[](Constant& numbers) {
    // The scalars of an expression count coordinates in halves.
    const double one = numbers.shape.empty() ? 2 : 1;
    numbers.values[numbers.values.size() / 2] += isInteger(numbers.type) ? one : 0.01;
  });
  spoil(+[](op::Gather& gather) { gather.axis ^= 1U; });
  spoil(+[](op::Slice& slice) { ++slice.start, ++slice.end; });
  spoil(+[](op::Slice& slice) { --slice.end; });
  spoil(+[](op::Pad& pad) { pad.fill = pad.fill.value_or(0) + 1; });
  spoil(+[](op::Pad& pad) { --pad.pads.back(), ++pad.pads[pad.pads.size() / 2 - 1]; });
  spoil(+[](op::Concat& concat) { concat.axis ^= 1U; });
  spoil(+[](op::Reshape& reshape) { reshape.shape.push_back(1); });
  spoil(+[](op::Transpose& transpose) { std::swap(transpose.perm[0], transpose.perm[1]); });
  spoil(+[](op::DepthToSpace& spread) { ++spread.blocksize; });
  spoil(+[](op::Conv& conv) { ++conv.pads.front(), --conv.pads[conv.pads.size() / 2]; });
  spoil(+[](op::Conv& conv) { conv.group = 1; });
  spoil(+[](op::AveragePool& pool) { --pool.kernel.back(); });
  spoil(+[](op::AveragePool& pool) { ++pool.strides.back(); });
  spoil(+[](op::Cast& cast) { cast = {cast.rounds ? cast.to : ElementType::Bool}; });
  spoil(+[](op::Elementwise& elementwise) {
    elementwise.name = elementwise.name == "Mul" || elementwise.name == "Div" ? "Add" : "Mul";
  });
  spoil(+[](op::WeightedMean& sum) { sum.axis ^= 1U; });
  spoil(+[](op::Fill& fill) { ++fill.value; });
  spoil(+[](op::Fill& fill) { fill.axis ^= 1U; });
  spoil(+[](op::Parameter& parameter) { parameter.position ^= 1; });
  spoil(+[](op::Length& length) { length.axis ^= 1U; });
  spoil(+[](Resize& resize) { resize.kernel.coordinates = Coordinates::Asymmetric; });
  spoil(+[](Resize& resize) { resize.kernel.mode = Mode::Nearest; });
  if (const auto* resize = std::get_if<Resize>(&operation);
      resize != nullptr && resize->kernel == kUnusualCubic) {
    spoil(+[](Resize& cubic) { cubic.kernel.antialias = false; });
    spoil(+[](Resize& cubic) { cubic.kernel.excludeOutside = false; });
    spoil(+[](Resize& cubic) { cubic.kernel.cubicA = Kernel().cubicA; });
  }
  return mistakes;
}

TEST(Gate, RefusesEveryFormOnceItIsBroken) {
  Resize crop =
      nodeOf({2, 3, 6, 7}, {1, 1, 1.5, 2}, {.coordinates = Coordinates::Crop, .extrapolation = 5});
  crop.axes[3].roiEnd = Term::of(1.25);
  // The means of inputs 0 to 2, 2 to 4 and 4 to 6.
  Resize pool =
      nodeOf({2, 3, 6, 7}, {1, 1, 1, 0.43}, {.mode = Mode::Linear, .quirks = {.isListed = true}});
  const Numbers thirds(3, 1.0 / 3);
  pool.axes[3].rows =
      std::make_shared<std::vector<Row>>(std::vector<Row>{{0, thirds}, {2, thirds}, {4, thirds}});
  struct Case {
    Form form;
    Resize node;
    const char* target = "generic";
  };
  std::set<Form> broken;
  for (const auto& [form, node, target] : std::vector<Case>{
           {Form::Respell, nodeOf({2, 3, 9, 11}, {1, 1, 0.6, 0.4}, kUnusualCubic)},
           {Form::Respell, nodeOf({-1, -1, 3}, {0.3, 0.3, 1}, kUnusualCubic)},
           {Form::WrapResize, nodeOf({2, 5, 7, 3}, {1, 2, 2, 1}, kBlends, ElementType::UInt8),
            "webgpu"},
           {Form::WrapResize, nodeOf({2, 3, 7}, {1, 1, 2}, kBlends), "nnapi@30"},
           {Form::WrapResize, nodeOf({2, 3, 6, 7}, {1, 1, 1, 1.5}, kBlends), "webnn"},
           {Form::SplitAxes, nodeOf({2, 3, -1, -1}, {1, 1, 0.5, 0.25}, kUnusualCubic)},
           {Form::Slice, nodeOf({2, 3, 10, 13}, {1, 1, 0.5, 1.0 / 3}, kPicksDown)},
           {Form::Slice, nodeOf({2, 3, -1, -1}, {1, 1, 0.5, 1.0 / 3}, kPicksDown)},
           {Form::DepthToSpace, nodeOf({2, 3, -1, 5}, {1, 1, 2, 2}, kPicksDown)},
           {Form::ConvTranspose, nodeOf({2, 3, -1, -1}, {1, 1, 2, 3}, kBlends)},
           {Form::ConvTranspose,
            nodeOf({2, 2, 12, 16}, {1, 1, 0.5, 0.25}, {.mode = Mode::Linear, .antialias = true})},
           {Form::ConvTranspose, nodeOf({2, 3, -1, -1}, {1, 1, 1.5, 0.75}, kBlends)},
           {Form::AveragePool, pool},
           {Form::Gather, crop},
           {Form::WeightedGather,
            nodeOf({2, 3, 9, 11}, {1, 1, 1.3, 0.7}, {.mode = Mode::Cubic}, ElementType::Int8)},
           {Form::MatMul, nodeOf({2, 3, 9, 11}, {1, 1, 0.6, 1.7}, kUnusualCubic)},
           {Form::ComputedGather, nodeOf({2, 3, -1, -1}, {1, 1, 1, 2},
                                         {Mode::Nearest, Coordinates::Asymmetric, Rounding::Ceil})},
           {Form::SliceConcat, nodeOf({2, 3, 5, 7}, {1, 1, 1.5, 0.7}, kPicksDown)}}) {
    const std::string_view name = infoOf(ruleOf(form)).name;
    const Variants variants = plansOf(form, node, target);
    ASSERT_FALSE(variants.plans.empty()) << name << ": " << variants.declined;
    const Plan& plan = variants.plans.front();
    ASSERT_EQ(pass(node, plan).refusal, "") << name;
    for (StepId id = 1; id < plan.steps.size(); ++id) {
      for (const Operation& mistake : mistakesIn(plan.steps[id].operation)) {
        Plan wrong = plan;
        wrong.steps[id].operation = mistake;
        EXPECT_FALSE(pass(node, wrong).rewrite)
            << name << ", step " << id << " of kind " << mistake.index();
        broken.insert(form);
      }
    }
  }
  // All but the fold, which has no steps.
  EXPECT_EQ(broken.size(), TargetSet().forms().size() - 1);
}

// Many constants of an expression are bounds that nothing reaches, so only the other steps are
// spoiled.
TEST(Gate, RefusesAComputedPlanThatReadsOrFillsTheWrongThing) {
  static const Value kSizes{};
  Kernel kernel = kUnusualCubic;
  kernel.coordinates = Coordinates::Crop;
  Resize node = nodeOf({2, 3, -1, -1}, {2, 3, 0, 0}, kernel);
  node.bySizes = true;
  node.parameter = &kSizes;
  node.axes[2].scaleOrSize = node.axes[3].scaleOrSize = {};
  node.axes[3].roiEnd = Term::of(1.25);
  const Plan plan = plansOf(Form::ComputedGather, node).plans.at(0);
  ASSERT_EQ(prove(node, plan).kind, Proof::Kind::EqualAtSamples);
  std::set<size_t> kinds;
  for (StepId id = 1; id < plan.steps.size(); ++id) {
    if (!plan.steps[id].is<op::WeightedMean, op::Fill, op::Parameter, op::Length>()) continue;
    for (const Operation& mistake : mistakesIn(plan.steps[id].operation)) {
      Plan wrong = plan;
      wrong.steps[id].operation = mistake;
      EXPECT_FALSE(prove(node, wrong).holds()) << "step " << id;
      kinds.insert(mistake.index());
    }
  }
  EXPECT_EQ(kinds.size(), 4U);
}

TEST(Gate, RefusesACorrectPlanWithAFloatThatGrowsWithADimension) {
  const Resize node = nodeOf({1, 3, 4, -1}, {1, 1, 1, 2}, kPicksDown);
  const auto planIn = [&](ElementType type) {
    Plan plan = Plan::startOf(node);
    Calculator calculator(plan, kOpset);
    const Number index = (calculator.read(op::Length{3}) * 2).counted();
    plan.add(op::Gather{3}, {0, (index.as(type) / 2).as(ElementType::Int32).step()});
    return plan;
  };
  EXPECT_EQ(pass(node, planIn(ElementType::Int32)).refusal, "");
  ASSERT_TRUE(prove(node, planIn(ElementType::Float)).holds());
  EXPECT_THAT(pass(node, planIn(ElementType::Float)).refusal, HasSubstr("grow with a dimension"));
}

TEST(Gate, SaysWhetherAProofHoldsForAllLengthsOrForSamples) {
  const auto kindFor = [](const Resize& node, Form form) {
    return prove(node, plansOf(form, node).plans.at(0)).kind;
  };
  EXPECT_EQ(kindFor(nodeOf({-1, 3, 4, 5}, {1, 1, 2, 2}, kBlends), Form::ConvTranspose),
            Proof::Kind::Equal);
  EXPECT_EQ(kindFor(nodeOf({1, 3, -1, 5}, {1, 1, 2, 2}, kBlends), Form::ConvTranspose),
            Proof::Kind::EqualAtSamples);
  EXPECT_EQ(kindFor(nodeOf({1, 3, -1, 5}, {1, 1, 1.37, 2}, kBlends), Form::Respell),
            Proof::Kind::Equal);
}

TEST(Gate, DoesNotTrustSamplesWithAScaleThatTheyCannotShow) {
  // Every sampled length is short enough for this scale to copy the axis.
  const Resize node = nodeOf({-1, 3}, {1.0001, 1}, {});
  EXPECT_EQ(prove(node, Plan::startOf(node)).kind, Proof::Kind::Unknown);
  // Nothing has a table here, so there is no sample that could agree.
  const Resize huge = nodeOf({-1, 3}, {1 << 23, 1}, kBlends);
  EXPECT_EQ(prove(huge, Plan::startOf(huge)).kind, Proof::Kind::Unknown);
}

TEST(Gate, TriesAFixedSizeFromLongerInputsToo) {
  Resize node = nodeOf({-1}, {2048}, {.mode = Mode::Linear, .antialias = true});
  node.bySizes = true;
  Resize plain = node;
  plain.kernel.antialias = false;
  EXPECT_EQ(prove(node, Plan::of(plain)).kind, Proof::Kind::Differs);
}

TEST(Gate, APickThatMultipliesByZeroDiffers) {
  const Resize node = nodeOf({1, 1, 4, 4}, {1, 1, 1, 3}, {.rounding = Rounding::Floor});
  EXPECT_THAT(pass(node, plansOf(Form::ConvTranspose, node).plans.at(0)).refusal,
              HasSubstr("infinity"));
}

TEST(Gate, BoundsTheStepsThatAQuantizedPlanLoses) {
  const Resize node = nodeOf({1, 2, 9, 11}, {1, 1, 1.5, 1.5}, kBlends);
  const Grid grid{ElementType::UInt8, 0.25, 10};
  Plan plan = plansOf(Form::MatMul, node).plans.at(0);
  plan.quantization = {grid, grid};
  plan = withQdq(plan, node);
  EXPECT_EQ(prove(node, plan).steps, 2);
  // A grid half as wide cuts the data off.
  for (Step& step : plan.steps) {
    if (auto* quantize = std::get_if<op::Quantize>(&step.operation)) quantize->grid.scale /= 2;
    if (auto* back = std::get_if<op::Dequantize>(&step.operation);
        back != nullptr && !plan.steps[step.inputs[0]].is<Constant>())
      back->grid.scale /= 2;
  }
  EXPECT_THAT(prove(node, plan).why, HasSubstr("steps off"));
}

TEST(Forms, SayWhyTheyDecline) {
  const Resize dynamic = nodeOf({1, -1, -1, -1}, {1, 1, 1.5, 1.5}, kBlends);
  const Resize picks = nodeOf({1, 3, 4, 4}, {1, 1, 1, 2}, kPicksDown);
  for (const auto& [form, node, reason] : std::vector<std::tuple<Form, Resize, const char*>>{
           {Form::SplitAxes, picks, "only one axis"},
           {Form::WrapResize, picks, "no operators around"},
           {Form::Slice, picks, "axis 3 does not read evenly spaced"},
           {Form::DepthToSpace, picks, "in a square"},
           {Form::ConvTranspose, nodeOf({1, 3, -1, -1}, {1, 1, 1.01, 2}, kBlends),
            "small fractions"},
           {Form::ConvTranspose, nodeOf({1, -1, 4, 4}, {1, 1, 2, 2}, kBlends), "channel count"},
           {Form::ConvTranspose, nodeOf({1, 3, 4, 4}, {1, 1, 2, 0.5}, kBlends), "another shrinks"},
           {Form::Gather, dynamic, "not static"},
           {Form::SliceConcat, nodeOf({4}, {2}, kBlends), "interpolates"},
           {Form::SliceConcat, nodeOf({4000}, {2}, kPicksDown), "too large"},
           {Form::WeightedGather, picks, "only copies"},
           {Form::WeightedGather, nodeOf({4}, {2}, kBlends, ElementType::Bool),
            "cannot be interpolated"},
           {Form::MatMul, nodeOf({4000}, {2}, kBlends), "too large"},
           {Form::ComputedGather, picks, "are static"}})
    EXPECT_THAT(plansOf(form, node).declined, HasSubstr(reason));
}

}  // namespace
}  // namespace resize_fix::test
