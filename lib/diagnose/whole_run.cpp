#include "lib/diagnose/whole_run.h"

#include <algorithm>
#include <cmath>

#include "lib/diagnose/part_model.h"
#include "lib/execute/probe.h"
#include "lib/execute/samples.h"

namespace resize_fix {
namespace {

const std::vector<Value*>& outputsOf(Specimen& specimen) {
  return specimen.outline().subject().graph().main().outputs;
}

bool isAllNan(const Constant& tensor) {
  return !tensor.values.empty() &&
         std::ranges::all_of(tensor.values, [](double value) { return std::isnan(value); });
}

class WholeRunner {
 public:
  WholeRunner(Bench& bench, const std::vector<Contender>& contenders)
      : bench_(bench), device_(bench.device), contenders_(contenders) {}

  std::vector<WholeRun> run() && {
    if (!device_.precision)
      probe(device_, bench_.options, quantizedTypeOf(contenders_.back().model->outline()));
    for (const Contender& contender : contenders_) {
      for (const Tensors& inputs : bench_.samples)
        correct_.push_back(contender.yardstick->reference().run(inputs).outputs);
    }
    call();
    const size_t outputs = outputsOf(*contenders_[0].model).size();
    if (outputs > 1 && !device_.takesSeveralOutputs &&
        std::ranges::none_of(runs_, [](const Run& run) { return run.error.empty(); })) {
      probeOutputs(device_);
      if (device_.takesSeveralOutputs == false) call();
    }
    std::vector<WholeRun> results = judge();
    const bool isOff = results.back().fails() && results.back().symptom.value().gaveOutput();
    if (isOff && probeConvolution(device_)) return judge();
    return results;
  }

 private:
  void call() {
    const size_t samples = bench_.samples.size();
    runs_.assign(contenders_.size() * samples, {.error = "it was not run"});
    std::set<size_t> broken;
    const auto make = [&](size_t index) {
      Specimen& model = *contenders_[index / samples].model;
      const size_t outputs =
          device_.takesSeveralOutputs.value_or(true) ? outputsOf(model).size() : 1;
      return wholeTrialOf(model.file(), bench_.samples[index % samples],
                          {outputs, device_.isBuiltIn});
    };
    const auto take = [&](size_t index, Run run) {
      if (run.broke()) broken.insert(index / samples);
      runs_[index] = std::move(run);
    };
    device_.run({.what = "the whole model",
                 .size = runs_.size(),
                 .make = make,
                 .take = take,
                 .isNeeded = [&](size_t index) { return !broken.contains(index / samples); },
                 .savesCalls = true});
  }

  std::vector<WholeRun> judge() {
    const size_t samples = bench_.samples.size();
    std::vector<WholeRun> results(contenders_.size());
    for (size_t index = 0; index < runs_.size(); ++index) {
      WholeRun& result = results[index / samples];
      if (result.fails()) continue;
      result.sample = index % samples;
      if (runs_[index]) {
        compare(*contenders_[index / samples].model, correct_[index], runs_[index].outputs, result);
      } else {
        result.symptom = symptomOf(runs_[index]);
        result.output = nullptr;
      }
    }
    return results;
  }

  void compare(Specimen& model, const Tensors& correct, const Tensors& given, WholeRun& result) {
    const std::vector<CorrectOutput> wanted = correctOutputsOf(model, correct);
    for (size_t i = 0; i < outputsOf(model).size(); ++i) {
      const Value* output = outputsOf(model)[i];
      const auto skip = [&](std::string_view why) {
        result.unchecked.insert(fmt::format("output '{}', {}", output->name, why));
      };
      const auto actual = given.find(Trial::outputName(i));
      if (i >= wanted.size()) {
        skip("for which ONNX Runtime gave no tensor of numbers");
      } else if (actual == given.end()) {
        skip(fmt::format("which {} did not write", device_.name));
      } else if (isAllNan(wanted[i].tensor)) {
        skip("which is all NaN on these inputs");
      } else if (Symptom symptom = wanted[i].judge(actual->second, device_);
                 !symptom && !wanted[i].tolerance) {
        skip("whose values are random");
      } else if (!symptom && wanted[i].tensor.values.empty()) {
        skip("which is empty on these inputs");
      } else if (!result.symptom || rankOf(symptom) > rankOf(*result.symptom)) {
        result.symptom = std::move(symptom);
        result.output = output;
        result.isCoarse = wanted[i].isCoarse;
      }
    }
  }

  static std::pair<Symptom::Kind, double> rankOf(const Symptom& symptom) {
    return {symptom.kind, symptom.error};
  }

  Bench& bench_;
  Device& device_;
  const std::vector<Contender>& contenders_;
  // Ordered by contender, and then by sample.
  std::vector<Tensors> correct_;
  std::vector<Run> runs_;
};

}  // namespace

// The batch stays 1, as it nearly always is on a device.
bool chooseSamples(Specimen& result, Subject& pinnedOriginal) {
  constexpr size_t kMostSamples = 2;
  Bench& bench = result.bench();
  Samples samples(pinnedOriginal, pinnedOriginal, bench.options);
  std::string firstError;
  const bool isDynamic = samples.isDynamic();
  samples.keepBatch();
  samples.search([&](const Tensors& inputs) {
    const auto isSwitch = [](const auto& input) { return input.second.type == ElementType::Bool; };
    if (!bench.samples.empty() && describe(inputs) == describe(bench.samples[0]) &&
        std::ranges::none_of(inputs, isSwitch))
      return Samples::Answer::Stop;
    const Run run = result.reference().run(inputs);
    if (firstError.empty()) firstError = run.error;
    if (!run) return Samples::Answer::Refused;
    bench.samples.push_back(inputs);
    return bench.samples.size() == kMostSamples ? Samples::Answer::Stop : Samples::Answer::Taken;
  });
  if (bench.samples.empty())
    throw Error(
        "ONNX Runtime, which computes the correct outputs, does not run it; if it needs particular "
        "inputs, give them with --verify-input. {}",
        firstError);
  return isDynamic;
}

std::vector<CorrectOutput> correctOutputsOf(Specimen& specimen, const Tensors& correct) {
  std::vector<CorrectOutput> wanted;
  for (const Value* output : outputsOf(specimen)) {
    if (!correct.contains(output->name)) break;
    const Part part = specimen.outline().cut(*output, [](const Value&) { return false; });
    wanted.push_back(CorrectOutput::of(part, correct.at(output->name), specimen.bench().device,
                                       specimen.bench().options));
  }
  return wanted;
}

std::vector<WholeRun> runWhole(Bench& bench, const std::vector<Contender>& contenders) {
  return WholeRunner(bench, contenders).run();
}

}  // namespace resize_fix
