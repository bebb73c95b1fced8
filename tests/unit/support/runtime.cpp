#include "tests/unit/support/runtime.h"

#include <onnx/onnx_pb.h>
#include <onnxruntime_cxx_api.h>

#include <cstdlib>
#include <cstring>
#include <random>

namespace resize_fix::test {
namespace {

Ort::Env& environment() {
  static Ort::Env env = [] {
    setenv("ORT_DISABLE_TELEMETRY", "1", 1);
    Ort::Env created(ORT_LOGGING_LEVEL_FATAL);
    created.DisableTelemetryEvents();
    return created;
  }();
  return env;
}

Ort::Value toValue(Constant constant, unsigned seed) {
  const Ort::AllocatorWithDefaultOptions allocator;
  auto value = Ort::Value::CreateTensor(allocator, constant.shape.data(), constant.shape.size(),
                                        static_cast<ONNXTensorElementDataType>(constant.type));
  std::mt19937 random(seed);
  while (constant.values.size() < value.GetTensorTypeAndShapeInfo().GetElementCount())
    constant.values.push_back(static_cast<double>(random() % 10007) /
                              (isInteger(constant.type) ? 100 : 10007));
  onnx::TensorProto tensor;
  encode(constant, tensor);
  std::memcpy(value.GetTensorMutableRawData(), tensor.raw_data().data(), tensor.raw_data().size());
  return value;
}

Constant toConstant(const Ort::Value& value) {
  const auto info = value.GetTensorTypeAndShapeInfo();
  onnx::TensorProto tensor;
  tensor.set_data_type(info.GetElementType());
  for (const int64_t length : info.GetShape()) tensor.add_dims(length);
  tensor.set_raw_data(value.GetTensorRawData(), value.GetTensorSizeInBytes());
  return decode(tensor);
}

std::vector<const char*> pointersTo(const std::vector<std::string>& names) {
  std::vector<const char*> pointers;
  pointers.reserve(names.size());
  for (const std::string& name : names) pointers.push_back(name.c_str());
  return pointers;
}

}  // namespace

std::vector<Constant> runModel(const std::string& model, const Inputs& inputs, bool optimize) {
  Ort::Env& env = environment();
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1);
  options.SetGraphOptimizationLevel(optimize ? ORT_ENABLE_ALL : ORT_DISABLE_ALL);
  Ort::Session session(env, model.data(), model.size(), options);

  const std::vector<std::string> inputNames = session.GetInputNames();
  std::vector<Ort::Value> values;
  for (size_t i = 0; i < inputNames.size(); ++i) {
    const Ort::TypeInfo type = session.GetInputTypeInfo(i);
    Constant input = inputs.contains(inputNames[i])
                         ? inputs.at(inputNames[i])
                         : shaped(type.GetTensorTypeAndShapeInfo().GetShape());
    input.type = static_cast<ElementType>(type.GetTensorTypeAndShapeInfo().GetElementType());
    values.push_back(toValue(std::move(input), static_cast<unsigned>(i)));
  }
  const std::vector<std::string> outputNames = session.GetOutputNames();
  std::vector<Constant> outputs;
  for (const Ort::Value& output :
       session.Run(Ort::RunOptions(), pointersTo(inputNames).data(), values.data(), values.size(),
                   pointersTo(outputNames).data(), outputNames.size()))
    outputs.push_back(toConstant(output));
  return outputs;
}

}  // namespace resize_fix::test

// ONNX Runtime keeps what it learns of the processor until the process ends.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the sanitizer's name
extern "C" const char* __lsan_default_suppressions() {
  return "leak:cpuinfo_";
}
