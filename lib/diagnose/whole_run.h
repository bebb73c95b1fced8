#pragma once

#include "lib/diagnose/specimen.h"

namespace resize_fix {

// How a whole model fared on the device.
struct WholeRun {
  // Nothing if it gave outputs, and none of them could be compared.
  std::optional<Symptom> symptom{};
  // The sample that the symptom showed on and, if it is a wrong value, the output.
  size_t sample = 0;
  const Value* output = nullptr;
  // Whether the device or the model rounds to fewer bits than float32 has.
  bool isCoarse = false;
  // The outputs that were not compared, each with the reason.
  std::set<std::string> unchecked{};

  [[nodiscard]] bool fails() const { return symptom && *symptom; }
  [[nodiscard]] bool isCorrect() const { return symptom && !*symptom; }
};

// Gives the bench the user's inputs, or up to two made-up sets that the model takes. Returns
// whether it has chosen some of their dimensions. Throws Error.
bool chooseSamples(Specimen& result, Subject& pinnedOriginal);

// A model to run, and the one whose reference it is compared with.
struct Contender {
  Specimen* model;
  Specimen* yardstick;
};

// Runs each on each sample, in one call. Throws Error.
std::vector<WholeRun> runWhole(Bench& bench, const std::vector<Contender>& contenders);

// For the model's outputs in their order, but for any at the end that have no numbers in `correct`.
std::vector<CorrectOutput> correctOutputsOf(Specimen& specimen, const Tensors& correct);

}  // namespace resize_fix
