#pragma once

#include "lib/diagnose/specimen.h"

namespace resize_fix {

// The result of running a whole model on the device.
struct WholeRun {
  // Empty if the model gave outputs, but none of them could be compared.
  std::optional<Symptom> symptom{};
  // The sample on which the symptom occurred and, if the symptom is a wrong value, the output.
  size_t sample = 0;
  const Value* output = nullptr;
  // Whether the device or the model rounds to fewer bits than float32 has.
  bool isCoarse = false;
  // The outputs that were not compared, each with the reason.
  std::set<std::string> unchecked{};

  [[nodiscard]] bool fails() const { return symptom && *symptom; }
  [[nodiscard]] bool isCorrect() const { return symptom && !*symptom; }
};

// Gives the Bench the user's inputs, or up to two generated sets that the model accepts. Returns
// whether some of their dimensions were chosen here. Throws Error.
bool chooseSamples(Specimen& result, Subject& pinnedOriginal);

// A model to run, and the one whose reference it is compared with.
struct Contender {
  Specimen* model;
  Specimen* yardstick;
};

// Runs each contender on each sample, in one call to the device. Throws Error.
std::vector<WholeRun> runWhole(Bench& bench, const std::vector<Contender>& contenders);

// One entry for each output of the model, in order. Outputs at the end of the list that have no
// numbers in `correct` are left out.
std::vector<CorrectOutput> correctOutputsOf(Specimen& specimen, const Tensors& correct);

}  // namespace resize_fix
