#include "lib/diagnose/anonymize.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "lib/execute/samples.h"
#include "lib/io/tensors.h"

namespace resize_fix {
namespace {

// The most elements in a list that holds a shape, pads or scale factors.
constexpr size_t kLongestList = 16;

struct Roles {
  std::set<std::string> parameters;
  std::set<std::string> quantized;

  template <typename Nodes>
  void add(const Nodes& nodes) {
    for (const onnx::NodeProto& node : nodes) {
      const std::string& op = node.op_type();
      for (int i = 0; i < node.input_size(); ++i) {
        if (((op == "Resize" || op == "Upsample") && i > 0) ||
            (op.ends_with("uantizeLinear") && i == 2))
          parameters.insert(node.input(i));
        if ((op.starts_with("Gather") || op.starts_with("Scatter")) && i == 1)
          parameters.insert(node.input(i));
        if (op == "DequantizeLinear" || op.starts_with("QLinear")) quantized.insert(node.input(i));
      }
      for (const onnx::AttributeProto& attribute : node.attribute()) add(attribute.g().node());
    }
  }
};

// Training does not produce such round numbers. They are factors, which other nodes may turn into a
// Resize's scales.
bool isListOfFactors(const Constant& tensor) {
  return isFloating(tensor.type) && tensor.values.size() <= kLongestList &&
         std::ranges::all_of(tensor.values,
                             [](double value) { return std::fmod(value, 0.125) == 0; });
}

void fillWithNoise(Constant& tensor, uint64_t seed) {
  double low = 0;
  double high = 0;
  for (const double value : tensor.values) {
    if (std::isfinite(value))
      std::tie(low, high) = std::pair(std::min(low, value), std::max(high, value));
  }
  const auto enclosing = [](double bound) {
    return bound == 0 ? 0 : std::copysign(std::exp2(std::ceil(std::log2(std::abs(bound)))), bound);
  };
  // Integers may later be used as indices, so they keep their range.
  if (isFloating(tensor.type)) std::tie(low, high) = std::pair(enclosing(low), enclosing(high));
  // A variance or a scale must not come near 0.
  if (std::ranges::all_of(tensor.values, [](double value) { return value > 0; })) low = high / 4;
  tensor.values = noise(ElementType::Double, tensor.shape, seed).values;
  for (double& value : tensor.values) {
    value = low + value * (high - low);
    value = isFloating(tensor.type) ? roundedTo(tensor.type, value) : std::round(value);
  }
}

}  // namespace

bool replaceWithNoise(Constant& tensor, uint64_t seed) {
  if (!isFloating(tensor.type) && !(isInteger(tensor.type) && bytesOf(tensor.type) <= 2))
    return false;
  fillWithNoise(tensor, seed);
  return true;
}

Anonymized withNoiseForWeights(const std::string& model) {
  onnx::ModelProto proto;
  if (!proto.ParseFromString(model)) return {model, true, true};
  Roles roles;
  roles.add(proto.graph().node());
  for (const onnx::FunctionProto& function : proto.functions()) roles.add(function.node());
  Anonymized result;
  // The lower seeds are used for the noise of the inputs.
  uint64_t seed = 1000;
  forEachTensor(proto, [&](onnx::TensorProto& stored, const std::string& name) {
    const auto type = static_cast<ElementType>(stored.data_type());
    const bool isSingle =
        std::ranges::all_of(stored.dims(), [](int64_t each) { return each <= 1; });
    if (isSingle || roles.parameters.contains(name)) return;
    if (!isDecodable(type)) {
      result.hadWeights = result.keepsWeights = true;
      return;
    }
    Constant tensor = decode(stored);
    if (isListOfFactors(tensor)) return;
    if (!replaceWithNoise(tensor, ++seed)) {
      if (!roles.quantized.contains(name) && tensor.values.size() <= kLongestList) return;
      fillWithNoise(tensor, seed);
    }
    result.hadWeights = true;
    onnx::TensorProto replaced;
    if (stored.has_name()) replaced.set_name(stored.name());
    encode(tensor, replaced);
    stored = std::move(replaced);
  });
  result.bytes = proto.SerializeAsString();
  return result;
}

}  // namespace resize_fix
