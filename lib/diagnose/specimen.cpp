#include "lib/diagnose/specimen.h"

#include "lib/diagnose/part_model.h"

namespace resize_fix {

Bench::Bench(Device& device, const VerifyOptions& options, const ModelFile& original,
             const Pipeline& pipeline, Progress progress)
    : device(device),
      options(options),
      pipeline(pipeline),
      time(options.seconds, std::move(progress)),
      runtime({findLibraries(options).runtime}, time),
      original(original) {}

Specimen::Specimen(Bench& bench, const ModelFile& model, const Request& options)
    : bench_(bench),
      file_(model),
      reference_(model, options, bench.pipeline, bench.runtime, bench.time) {}

Outline& Specimen::outline() {
  if (!outline_) {
    useSample(sample_);
    outline_.emplace(file_, bench_.original, reference_);
  }
  return *outline_;
}

void Specimen::useSample(size_t sample) {
  reference_.setInputs(bench_.samples.at(sample_ = sample));
}

const Symptom* Specimen::symptomOf(const Part& part) const {
  const auto found = bench_.symptoms.find({sample_, part.key()});
  return found != bench_.symptoms.end() ? &found->second : nullptr;
}

void Specimen::prepare(const std::vector<Part>& parts) {
  std::set<std::string> names;
  for (const Part& part : parts) names.merge(tensorsFor(part));
  std::erase_if(names, [&](const std::string& name) { return !reference_.has(name); });
  reference_.fetch(names);
}

CorrectOutput Specimen::correctOutputOf(const Part& part) const {
  CorrectOutput wanted =
      CorrectOutput::of(part, reference_.at(part.output->name), bench_.device, bench_.options);
  wanted.name = "the output";
  return wanted;
}

void Specimen::run(std::string_view what, const std::vector<Part>& parts,
                   const std::function<bool(size_t)>& isNeeded) {
  std::vector<size_t> places;
  std::vector<Part> unknown;
  std::set<std::string> keys;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (symptomOf(parts[i]) != nullptr || !isNeeded(i) || !keys.insert(parts[i].key()).second)
      continue;
    places.push_back(i);
    unknown.push_back(parts[i]);
  }
  if (unknown.empty()) return;
  prepare(unknown);
  const auto take = [&](size_t index, Run run) {
    const Part& part = unknown[index];
    bench_.symptoms[{sample_, part.key()}] =
        !run ? resize_fix::symptomOf(run)
        : part.isStandIn
            ? Symptom()
            : correctOutputOf(part).judge(std::move(run.outputs.at(Trial::kOutput)), bench_.device);
  };
  bench_.device.run({.what = what,
                     .size = unknown.size(),
                     .make = [&](size_t index) { return trialOf(unknown[index], reference_); },
                     .take = take,
                     .isNeeded = [&](size_t index) { return isNeeded(places[index]); },
                     .savesCalls = true});
}

}  // namespace resize_fix
