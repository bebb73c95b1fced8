#include "tests/fuzz/exercise.h"

#include <array>
#include <fstream>

#include "lib/io/write_model.h"
#include "lib/report/format.h"
#include "lib/resize/read.h"
#include "lib/support/error.h"
#include "passes/passes.h"

namespace resize_fix::test {
namespace {

const Options& optionsOf(unsigned set) {
  const auto of = [](const std::vector<std::string>& names) { return TargetSet(names); };
  static const std::array<Options, kOptionSets> kOptions = {{
      {.targets = of({})},
      {.targets = of({}),
       .sizes = SizesOption::Always,
       .qdq = QdqOption::Float,
       .unsafeFixes = true},
      {.targets = of({"no-resample"}), .unsafeFixes = true},
      {.targets = of({"no-resize"}),
       .rules = {{}, {Rule::ConvTranspose, Rule::Gather, Rule::WeightedGather}}},
      {.targets = of({"ort-cpu"})},
      {.targets = of({"qnn-htp"})},
      {.targets = of({"qnn-gpu"}), .sizes = SizesOption::Never},
      {.targets = of({"directml"}), .unsafeFixes = true},
      {.targets = of({"qonnx"})},
      {.targets = of({"finn"}), .unsafeFixes = true},
      {.targets = of({"opencv", "mnn"})},
      {.targets = of({"ncnn"}), .unsafeFixes = true},
      {.targets = of({"openvino", "tract", "webgpu"})},
      {.targets = of({"tensorrt", "ort-cuda"})},
      {.targets = of({"coreml", "webnn"})},
      {.targets = of({"nnapi"})},
      {.targets = of({"xnnpack"})},
      {.targets = of({"nncase", "tvm"})},
      {.targets = of({}), .opset = 9},
      {.targets = of({"ort-cpu", "qnn-htp@2"}), .opset = 21},
  }};
  return kOptions[set % kOptionSets];
}

}  // namespace

void exercise(std::string_view bytes, unsigned optionSet, const std::filesystem::path& folder) {
  const auto input = folder / "input.onnx";
  const auto output = folder / "output.onnx";
  std::ofstream(input, std::ios::binary) << bytes;
  try {
    ModelFile model(input);
    const Outcome outcome{.model = "model",
                          .report = runPipeline(model, {optionsOf(optionSet)}, allPasses())};
    for (const Format* format :
         {&kTextFormat, &kJsonFormat, &kSarifFormat, &kGithubFormat, &kHtmlFormat}) {
      format->section(outcome, {});
      format->remarks(outcome, {});
    }
    writeModel(model, output);
  } catch (const Error&) {
    return;
  }
  ModelFile result(output);
  const Graph graph(result, inferenceFor);
}

}  // namespace resize_fix::test
