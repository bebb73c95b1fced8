#include "lib/diagnose/save_failure.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <cctype>

#include "lib/diagnose/anonymize.h"
#include "lib/diagnose/part_model.h"
#include "lib/execute/tensor_files.h"
#include "lib/os/scratch_folder.h"
#include "lib/os/sink.h"

namespace resize_fix {
namespace {

namespace fs = std::filesystem;

struct Sample {
  Trial trial;
  std::vector<CorrectOutput> expected;
  bool hasRealWeights;
  bool hasRealInputs = true;
};

Sample wholeSample(Specimen& specimen) {
  const Tensors& inputs = specimen.reference().inputs();
  const Bench& bench = specimen.bench();
  auto expected = correctOutputsOf(specimen, specimen.reference().run(inputs).outputs);
  if (!bench.device.takesSeveralOutputs.value_or(true) && !expected.empty())
    expected.erase(expected.begin() + 1, expected.end());
  return {wholeTrialOf(specimen.file(), inputs,
                       {std::max<size_t>(expected.size(), 1), bench.device.isBuiltIn}),
          expected, true, !bench.options.inputs.empty()};
}

// Versions of the sample with noise in place of real data, the least revealing first. ONNX Runtime
// supplies their correct outputs, so there are none if it does not compute the part as it is
// written.
std::vector<Sample> disguisesOf(Specimen& specimen, const Part& part, const Sample& real) {
  const Bench& bench = specimen.bench();
  const auto outputOf = [&](const Trial& trial) -> std::optional<Constant> {
    Run run = specimen.reference().run(trial.model, trial.inputs);
    return run ? std::optional(std::move(run.outputs.at(Trial::kOutput))) : std::nullopt;
  };
  const auto output = outputOf(real.trial);
  const bool isComputed = output && !real.expected[0].judge(*output, bench.device);
  const Anonymized model = withNoiseForWeights(real.trial.model.bytes);
  std::vector<Sample> samples;
  for (const auto& [noisyWeights, noisyInputs] :
       {std::pair(true, true), {true, false}, {false, true}}) {
    if (!model.hadWeights && !(noisyWeights && noisyInputs)) continue;
    Sample sample{real.trial, real.expected, noisyWeights ? model.keepsWeights : model.hadWeights,
                  !noisyInputs && real.hasRealInputs};
    if (noisyWeights) sample.trial.model.bytes = model.bytes;
    for (uint64_t seed = 0; auto& [name, input] : sample.trial.inputs) {
      if (noisyInputs)
        sample.hasRealInputs |= !replaceWithNoise(input, ++seed) && !bench.options.inputs.empty();
    }
    const auto correct = isComputed ? outputOf(sample.trial) : std::nullopt;
    if (correct) sample.expected = {CorrectOutput::of(part, *correct, bench.device, bench.options)};
    // A model that gives no output needs no expected output. But the noise must not cause its
    // failure.
    if (!isComputed && !specimen.symptomOf(part)->gaveOutput()) sample.expected.clear();
    if (correct || sample.expected.empty()) samples.push_back(std::move(sample));
  }
  return samples;
}

Sample partSample(Specimen& specimen, const Part& part) {
  specimen.prepare({part});
  Sample real{trialOf(part, specimen.reference()), {specimen.correctOutputOf(part)}, true};
  real.hasRealWeights = withNoiseForWeights(real.trial.model.bytes).hadWeights;
  // Made-up inputs of the whole model reveal nothing.
  real.hasRealInputs = !specimen.bench().options.inputs.empty() ||
                       std::ranges::any_of(part.inputs, &Value::producer);
  std::vector<Sample> disguises = disguisesOf(specimen, part, real);
  std::optional<size_t> chosen;
  Device& device = specimen.bench().device;
  const auto take = [&](size_t index, Run run) {
    const auto& expected = disguises[index].expected;
    const Symptom symptom = !run ? symptomOf(run)
                            : expected.empty()
                                ? Symptom()
                                : expected[0].judge(run.outputs.at(Trial::kOutput), device);
    if (symptom.kind == specimen.symptomOf(part)->kind) chosen = index;
  };
  if (!disguises.empty())
    device.run({.what = "the failing part with noise for weights",
                .size = disguises.size(),
                .make = [&](size_t index) { return disguises[index].trial; },
                .take = take,
                .isNeeded = [&](size_t /*index*/) { return !chosen; },
                .savesCalls = true});
  return chosen ? std::move(disguises[*chosen]) : std::move(real);
}

void write(const Sample& sample, const Device& device, const fs::path& folder) {
  sample.trial.writeInto(folder);
  std::vector<double> limits;
  for (const CorrectOutput& wanted : sample.expected) {
    Constant tensor = wanted.tensor;
    if (!existsInNumpy(tensor.type)) tensor.type = ElementType::Float;
    writeNewFile(folder / fmt::format("expected_{}.npy", limits.size()), toNumpy(tensor));
    limits.push_back(wanted.limit());
  }
  writeNewFile(folder / "reproduce.py", device.script.reproducingScript(limits));
}

// Names come from the model, so they may hold anything.
std::string forFileName(std::string text) {
  constexpr size_t kLongest = 60;
  std::ranges::replace_if(
      text, [](unsigned char each) { return std::isalnum(each) == 0 && each != '-'; }, '_');
  return text.substr(0, kLongest);
}

}  // namespace

void saveFailure(Specimen& specimen, Culprit& culprit) try {
  const Bench& bench = specimen.bench();
  const Sample sample = culprit.part ? partSample(specimen, *culprit.part) : wholeSample(specimen);
  const fs::path parent = bench.options.failureFolder;
  fs::create_directories(parent);
  // The folder gets its final name only when it is complete.
  const ScratchFolder scratch(parent);
  write(sample, bench.device, scratch.path() / "failure");
  const std::string stem =
      fmt::format("{}-{}", forFileName(specimen.file().path().stem().string()),
                  culprit.part ? forFileName(culprit.failure.node.op) : "whole");
  for (size_t number = 1; culprit.failure.folder.empty(); ++number) {
    const fs::path folder = parent / fmt::format("{}-{}", stem, number);
    if (fs::exists(fs::symlink_status(folder))) continue;
    // Another process of a batch may have just taken the name.
    std::error_code failure;
    fs::rename(scratch.path() / "failure", folder, failure);
    if (failure && !fs::exists(folder)) throw fs::filesystem_error("", failure);
    if (!failure) culprit.failure.folder = folder.string();
  }
  culprit.failure.hasRealWeights = sample.hasRealWeights;
  culprit.failure.hasRealInputs = sample.hasRealInputs;
} catch (const fs::filesystem_error& error) {
  throw Error("cannot save a failure in {}: {}", specimen.bench().options.failureFolder,
              error.code().message());
}

}  // namespace resize_fix
