#pragma once

#include "lib/diagnose/correct_output.h"

namespace resize_fix {

// What all the runs of one model on one device share.
struct Bench {
  // Throws Error if ONNX Runtime does not load.
  Bench(Device& device, const VerifyOptions& options, const ModelFile& original,
        const Pipeline& pipeline, Progress progress);

  Device& device;
  const VerifyOptions& options;
  const Pipeline& pipeline;
  TimeLimit time;
  Runtime runtime;
  Subject original;
  // The sets of inputs for the whole model.
  std::vector<Tensors> samples;
  // By the sample's number and the part's key.
  std::map<std::pair<size_t, std::string>, Symptom> symptoms;
};

// One version of the user's model, and the results of running it and its parts on the device.
class Specimen {
 public:
  // Throws Error.
  Specimen(Bench& bench, const ModelFile& model, const Request& options);

  [[nodiscard]] const ModelFile& file() const { return file_; }
  Bench& bench() { return bench_; }
  Reference& reference() { return reference_; }
  // Call this only after the Bench has its samples.
  Outline& outline();

  // Parts get their inputs from the run on this sample.
  void useSample(size_t sample);
  // Runs the parts that have no symptom yet, in one call to the device. They may belong to other
  // versions of the model. `isNeeded` is called again after each answer. Throws Error.
  void run(std::string_view what, const std::vector<Part>& parts,
           const std::function<bool(size_t)>& isNeeded);
  // Null until the part has been run.
  [[nodiscard]] const Symptom* symptomOf(const Part& part) const;
  // Fetches what these parts need from the reference.
  void prepare(const std::vector<Part>& parts);
  // The part must have been passed to prepare().
  [[nodiscard]] CorrectOutput correctOutputOf(const Part& part) const;

 private:
  Bench& bench_;
  ModelFile file_;
  Reference reference_;
  std::optional<Outline> outline_;
  size_t sample_ = 0;
};

}  // namespace resize_fix
