// The gate, for GridSample, AffineGrid and RoiAlign.
#include <set>

#include "lib/forms/resampler_forms.h"
#include "lib/gate/gate.h"
#include "lib/plan/proof.h"
#include "tests/unit/support/fixed.h"

namespace resize_fix::test {
namespace {

using enum Resampler::Kind;
constexpr int kResamplerOpset = 20;

// A length of -1 is dynamic.
Resampler resamplerOf(const ResamplerAttributes& attributes, const Integers& data,
                      const Integers& output) {
  Resampler node{
      attributes, kResamplerOpset, {{nullptr, ElementType::Float}, {nullptr, ElementType::Float}}};
  if (node.is(AffineGrid)) node.inputs.pop_back();
  if (!node.is(GridSample)) node.inputs.push_back({nullptr, ElementType::Int64});
  int32_t symbol = 0;
  const auto termOf = [&](int64_t length) {
    return length < 0 ? Term{1, ++symbol, true} : Term::ofLength(length);
  };
  std::ranges::transform(data, std::back_inserter(node.data), termOf);
  std::ranges::transform(output, std::back_inserter(node.output), termOf);
  if (!node.is(RoiAlign)) node.output[0] = node.data[0];
  return node;
}

Gate::Answer passFor(const Resampler& node, Form form, const Plan& plan,
                     const std::string& target = "generic") {
  return Gate{TargetSet({target}), {}, kResamplerOpset}.pass(node, form, plan, true);
}

// Copies of the operation, each with one mistake.
std::vector<Operation> slipsIn(const Operation& operation) {
  std::vector<Operation> slips;
  const auto spoil = [&]<typename Kind>(void (*change)(Kind&)) {
    if (std::holds_alternative<Kind>(operation))
      change(std::get<Kind>(slips.emplace_back(operation)));
  };
  spoil(+[](op::Elementwise& each) {
    const std::map<std::string_view, std::string_view> others{
        {"Add", "Mul"}, {"Sub", "Mul"},  {"Mul", "Add"},  {"Div", "Mul"},  {"Min", "Max"},
        {"Max", "Min"}, {"Abs", "Relu"}, {"Relu", "Abs"}, {"Floor", "Abs"}};
    each.name = others.at(each.name);
  });
  spoil(+[](op::Gather& gather) { gather.axis ^= 1U; });
  spoil(+[](op::GatherElements& gather) { --gather.axis; });
  spoil(+[](op::Slice& slice) { ++slice.start, ++slice.end; });
  spoil(+[](op::Transpose& transpose) { std::ranges::sort(transpose.perm); });
  spoil(+[](op::ReduceSum& sum) { --sum.axis; });
  spoil(+[](op::MatMul& product) { product.fromLeft = !product.fromLeft; });
  spoil(+[](op::Length& length) { length.axis ^= 1U; });
  spoil(+[](op::Resample& resample) {
    resample.attributes.alignCorners ^= true, resample.attributes.halfPixel ^= true;
  });
  return slips;
}

struct ResamplerCase {
  Form form;
  Resampler node;
};

std::vector<ResamplerCase> resamplerCases() {
  const auto grid = [](Mode mode, Padding padding, bool alignCorners = false) {
    return ResamplerAttributes{GridSample, mode, padding, alignCorners};
  };
  const auto boxes = [](int64_t ratio) {
    return ResamplerAttributes{.kind = RoiAlign,
                               .halfPixel = true,
                               .samplingRatio = ratio,
                               .spatialScale = 0.5,
                               .outputHeight = 2,
                               .outputWidth = 3};
  };
  using enum Form;
  using enum Padding;
  return {{Respell, resamplerOf(grid(Mode::Linear, Zeros), {2, 3, 5, 7}, {2, 3, 4, 6})},
          {Respell, resamplerOf(boxes(2), {2, 3, 5, 7}, {4, 3, 2, 3})},
          {Gather, resamplerOf(grid(Mode::Nearest, Zeros), {2, 3, 5, 7}, {2, 3, 4, 6})},
          {WeightedGather, resamplerOf(grid(Mode::Linear, Zeros), {2, 3, 5, 7}, {2, 3, 4, 6})},
          {WeightedGather,
           resamplerOf(grid(Mode::Linear, Border, true), {-1, 3, -1, -1}, {-1, 3, -1, -1})},
          {MatMul, resamplerOf(grid(Mode::Linear, Reflection), {2, 3, 5, 7}, {2, 3, 4, 6})},
          {GridSlices, resamplerOf(grid(Mode::Linear, Zeros), {2, 3, 4, 5, 7}, {2, 3, 2, 4, 6})},
          {Broadcast, resamplerOf({AffineGrid}, {2, 3, 4}, {2, 4, 5, 6, 3})},
          {MatMul, resamplerOf({AffineGrid}, {2, 2, 3}, {2, 4, 5, 2})},
          {WeightedGather, resamplerOf(boxes(1), {2, 3, 5, 7}, {4, 3, 2, 3})},
          {MatMul, resamplerOf(boxes(1), {3, 3, 5, 7}, {4, 3, 2, 3})}};
}

TEST(ResamplerGate, RefusesEveryFormOnceItIsBroken) {
  std::set<Form> broken;
  for (const auto& [form, node] : resamplerCases()) {
    const std::string_view name = infoOf(ruleOf(form)).name;
    const Variants variants = propose(form, {node, kResamplerOpset});
    ASSERT_FALSE(variants.plans.empty()) << name << ": " << variants.declined;
    for (const Plan& plan : variants.plans) {
      ASSERT_EQ(passFor(node, form, plan).refusal, "") << name;
      for (StepId id = 1; id < plan.steps.size(); ++id) {
        for (const Operation& slip : slipsIn(plan.steps[id].operation)) {
          Plan wrong = plan;
          wrong.steps[id].operation = slip;
          EXPECT_NE(prove(node, wrong).kind, Proof::Kind::EqualAtSamples)
              << name << " of " << node.name() << ", step " << id << " of kind " << slip.index();
          broken.insert(form);
        }
      }
    }
  }
  EXPECT_EQ(broken.size(), 6);
}

TEST(ResamplerGate, RefusesIndicesThatANanCouldPutOutOfRange) {
  const Resampler node = resamplerOf({GridSample}, {1, 3, 5, 7}, {1, 3, 4, 6});
  Plan plan = propose(Form::WeightedGather, {node, kResamplerOpset}).plans.front();
  for (Step& step : plan.steps) {
    const auto* each = step.as<op::Elementwise>();
    if (each != nullptr && step.type == ElementType::Int32 && each->name == "Max")
      step.inputs[1] = step.inputs[0];
  }
  EXPECT_EQ(passFor(node, Form::WeightedGather, plan).refusal, "an index can be out of range");
}

TEST(ResamplerGate, RefusesCoordinatesThatTheTargetsFloatsCannotHold) {
  const auto refusalAt = [](int64_t width, const char* target) {
    const Resampler node = resamplerOf({GridSample}, {1, 3, 8, width}, {1, 3, 4, 6});
    return passFor(node, Form::WeightedGather,
                   propose(Form::WeightedGather, {node, kResamplerOpset}).plans.front(), target)
        .refusal;
  };
  EXPECT_EQ(refusalAt(64, "qnn-htp"), "");
  EXPECT_THAT(refusalAt(960, "qnn-htp"), HasSubstr("may compute in float16"));
  EXPECT_THAT(refusalAt(200, "openvino"), HasSubstr("may compute in bfloat16"));
  EXPECT_EQ(refusalAt(4096, "opencv"), "");
}

}  // namespace
}  // namespace resize_fix::test
