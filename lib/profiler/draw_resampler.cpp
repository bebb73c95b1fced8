// Random models with one GridSample, AffineGrid or RoiAlign.
#include "lib/profiler/draft.h"
#include "lib/resampler/sample_inputs.h"

namespace resize_fix {
namespace {

using Operator = ResamplerAttributes::Kind;

// The node at the shapes of its run.
Resampler drawOperator(Dice& dice) {
  using enum ElementType;
  Resampler node{{dice.chance(0.6)    ? Operator::GridSample
                  : dice.chance(0.75) ? Operator::RoiAlign
                                      : Operator::AffineGrid}};
  const ElementType type = dice.chance(0.08) ? Float16 : Float;
  const int64_t axes = !node.is(Operator::RoiAlign) && dice.chance(0.2) ? 3 : 2;
  Integers data{dice.oneOf({1, 1, 2}), dice.oneOf({1, 3, 3, 4, 24})};
  Integers output = data;
  for (int64_t axis = 0; axis < axes; ++axis) {
    data.push_back(2 + dice.below(axes == 3 ? 6 : 16));
    output.push_back(2 + dice.below(6));
  }
  node.inputs = {{nullptr, type}, {nullptr, node.is(Operator::AffineGrid) ? Int64 : type}};
  node.alignCorners = dice.chance(0.5);
  node.opset = dice.oneOf({20, 20, 20, 22});
  if (node.is(Operator::GridSample)) {
    node.mode = dice.oneOf(
        {Mode::Linear, Mode::Linear, Mode::Nearest, axes == 2 ? Mode::Cubic : Mode::Linear});
    node.padding = static_cast<Padding>(dice.below(3));
    if (axes == 2) node.opset = dice.oneOf({13, 16, 16, 17, 17, 18, 20, 20, 22});
    node.isMicrosoft = node.opset < 16;
  } else if (node.is(Operator::RoiAlign)) {
    node.inputs.push_back({nullptr, Int64});
    node.opset = dice.oneOf({10, 11, 13, 16, 16, 17, 17, 18, 22});
    node.halfPixel = node.opset >= 16 && dice.chance(0.7);
    node.samplingRatio = dice.oneOf({0, 0, 1, 2, 2});
    node.spatialScale = dice.oneOf({1.0F, 0.25F, 0.25F});
    node.outputHeight = output[2];
    node.outputWidth = output[3];
    output[0] = 6;
  } else {
    output.erase(output.begin() + 1);
    output.push_back(axes);
    data = {data[0], axes, axes + 1};
  }
  node.data = termsOf(data);
  node.output = termsOf(output);
  return node;
}

Attributes drawAttributes(const Resampler& node, Dice& dice) {
  Attributes attributes = node.writtenIn(node.opset);
  if (dice.chance(0.75)) return attributes;
  std::erase_if(attributes, [&](const auto& each) {
    const std::string& name = each.first;
    if (node.is(Operator::GridSample)) return name == "mode" && node.mode == Mode::Linear;
    return (name == "sampling_ratio" && node.samplingRatio == 0) ||
           (name == kCoordinatesAttribute && node.halfPixel);
  });
  return attributes;
}

}  // namespace

ProbeDraft drawResampler(Dice& dice) {
  const Resampler node = drawOperator(dice);
  ProbeDraft draft(node.opset);
  // A run with batch size 1 would show nothing about other batch sizes.
  const bool isDynamic = !node.is(Operator::AffineGrid) && node.data[0].is(2) && dice.chance(0.6);
  std::map<size_t, std::string> dataAxes;
  if (isDynamic) dataAxes = {{0, "batch"}, {2, "height"}, {3, "width"}};
  std::vector inputs{draft.addInput({node.type(), integersOf(node.data).value(), {}}, dataAxes)};

  // The inputs from this one on are constants.
  const size_t firstStored = node.is(Operator::AffineGrid) ? 1
                             : isDynamic                   ? 3
                                                           : dice.oneOf<size_t>({1, 2, 3, 3});
  // float16 holds these coordinates, so that no backend rounds them.
  const auto samples = sampleInputs(node, 0, Spread::AwayFromJumps, ElementType::Float16);
  std::map<size_t, std::string> otherAxes;
  if (isDynamic) otherAxes[0] = node.is(Operator::RoiAlign) ? "boxes" : "batch";
  for (size_t index = 1; index < samples.size(); ++index) {
    const Constant& tensor = draft.coordinates.emplace_back(samples[index].whole());
    inputs.push_back(index >= firstStored ? draft.addConstant(tensor)
                                          : draft.addInput(tensor, otherAxes));
  }
  draft.addNode(node.name(), inputs, drawAttributes(node, dice), ProbeDraft::kResampled,
                node.isMicrosoft ? "com.microsoft" : "");
  draft.finish();
  draft.resampler = node;
  return draft;
}

}  // namespace resize_fix
