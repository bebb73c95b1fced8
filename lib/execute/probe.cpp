#include "lib/execute/probe.h"

#include <fmt/ranges.h>
#include <onnx/defs/parser.h>

#include <cmath>

#include "lib/execute/deviation.h"
#include "lib/execute/samples.h"

namespace resize_fix {
namespace {

// Uses an IR version and an opset that every backend supports, whether it is old or new.
Runnable modelFromText(const std::string& graph) {
  onnx::ModelProto model;
  const std::string text = R"(<ir_version: 7, opset_import: ["": 13]> main )" + graph;
  if (const auto status = onnx::OnnxParser::Parse(model, text.c_str()); !status.IsOK())
    throw std::logic_error(status.ErrorMessage());
  return {model.SerializeAsString()};
}

Runnable reluModel(std::optional<ElementType> quantized) {
  const std::string head = "(float[1,4,8,8] input_0) => (float[1,4,8,8] output_0)";
  if (!quantized) return modelFromText(head + "{ [relu] output_0 = Relu(input_0) }");
  return modelFromText(
      fmt::format("{} <float s = {{0.0078125}}, {}> {{ {} }}", head,
                  quantized == ElementType::Int8 ? "int8 z = {0}" : "uint8 z = {128}",
                  "[q] a = QuantizeLinear(input_0, s, z) [dq] b = DequantizeLinear(a, s, z) "
                  "[relu] c = Relu(b) [q2] d = QuantizeLinear(c, s, z) "
                  "[dq2] output_0 = DequantizeLinear(d, s, z)"));
}

Constant signedNoise(const Integers& shape, uint64_t seed) {
  Constant tensor = noise(ElementType::Float, shape, seed);
  for (double& value : tensor.values) value = 2 * value - 1;
  return tensor;
}

Run runOne(Device& device, const Trial& trial) {
  Run run;
  device.run({"a model with no Resize", 1, [&](size_t) { return trial; },
              [&](size_t, Run given) { run = std::move(given); }});
  return run;
}

// The float type that explains this error, which is a fraction of the largest value.
ElementType precisionOf(double error) {
  return error < 1e-5      ? ElementType::Float
         : error < 0x1p-10 ? ElementType::Float16
                           : ElementType::BFloat16;
}

}  // namespace

Trial reluTrial(std::optional<ElementType> quantized) {
  return {reluModel(quantized), {{Trial::inputName(0), signedNoise({1, 4, 8, 8}, 1)}}};
}

void probe(Device& device, const VerifyOptions& limits, std::optional<ElementType> quantized) {
  const Trial relu = reluTrial(quantized);
  Constant input = relu.inputs.at(Trial::inputName(0));
  Run run = runOne(device, relu);
  const auto failure = [&](const std::string& why) {
    return DeviceError("{} fails on a model with one Relu and no Resize: {}", device.name, why);
  };
  if (!run && quantized) {
    probe(device, limits, std::nullopt);
    return;
  }
  if (!run) throw failure(run.error);
  for (double& value : input.values) value = std::max(value, 0.0);
  const Deviation deviation = Deviation::between(
      input,
      laidOutLike(input, std::move(run.outputs.at(Trial::kOutput)), device.script.movesChannels),
      Tolerance::ofFloats(limits, quantized ? 0x1p-6 : 0x1p-7));
  if (deviation.exceeding > 0) throw failure("its output differs " + deviation.describe());
  if (device.precision) return;
  device.precision = quantized.value_or(precisionOf(deviation.largest));
  // To save calls, a user's runner gets the Conv probe only after a whole model gives wrong values.
  if (device.isBuiltIn) probeConvolution(device);
}

// Half of the data and weights are -1, 0 or 1, which every type adds up exactly. So a wrong Conv is
// not mistaken for one that only rounds.
bool probeConvolution(Device& device) {
  if (std::exchange(device.hasShownConvolution, true)) return false;
  constexpr size_t kChannels = 16;
  constexpr size_t kPixels = 80;
  Constant input = signedNoise({1, kChannels, 8, 10}, 2);
  Numbers weights = signedNoise({kChannels, kChannels}, 3).values;
  const auto isExact = [](size_t i) {
    return i % kPixels < kPixels / 2 && i / kPixels < kChannels / 2;
  };
  for (size_t i = 0; i < input.values.size(); ++i)
    input.values[i] = i % kPixels < kPixels / 2 ? std::round(input.values[i]) : input.values[i];
  for (double& weight : std::span(weights).first(weights.size() / 2)) weight = std::round(weight);
  Constant expected{input.type, input.shape, Numbers(input.values.size())};
  for (size_t i = 0; i < expected.values.size(); ++i) {
    for (size_t channel = 0; channel < kChannels; ++channel)
      expected.values[i] += weights[i / kPixels * kChannels + channel] *
                            input.values[channel * kPixels + i % kPixels];
  }
  const Runnable model = modelFromText(fmt::format(
      "(float[1,16,8,10] input_0) => (float[1,16,8,10] output_0) <float[16,16,1,1] w = {{{:.9f}}}> "
      "{{ [conv] output_0 = Conv<kernel_shape = [1, 1]>(input_0, w) }}",
      fmt::join(weights, ", ")));
  Run run = runOne(device, {model, {{Trial::inputName(0), input}}});
  if (!run) return false;
  const Constant output =
      laidOutLike(expected, std::move(run.outputs.at(Trial::kOutput)), device.script.movesChannels);
  const Deviation deviation = Deviation::between(expected, output, {.ofLargest = 0x1p-6});
  if (deviation.exceeding > 0) return false;
  for (size_t i = 0; i < expected.values.size(); ++i) {
    if (isExact(i) && output.values[i] != expected.values[i]) return false;
  }
  const ElementType shown = precisionOf(deviation.largest / largestOf(expected));
  if (shown == ElementType::Float || device.precision == ElementType::BFloat16) return false;
  return std::exchange(device.precision, shown) != shown;
}

void probeOutputs(Device& device) {
  const Runnable model = modelFromText(
      "(float[1,4,8,8] input_0) => (float[1,4,8,8] output_0, float[1,4,8,8] output_1) "
      "{ [relu] output_0 = Relu(input_0) [add] output_1 = Add(input_0, input_0) }");
  device.takesSeveralOutputs = static_cast<bool>(
      runOne(device, {model, {{Trial::inputName(0), signedNoise({1, 4, 8, 8}, 1)}}, 2}));
}

}  // namespace resize_fix
