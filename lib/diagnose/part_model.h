#pragma once

#include "lib/diagnose/outline.h"

// A part, or a whole model, in the form in which a device gets it.
namespace resize_fix {

// The tensors that trialOf needs from the reference, and the part's output.
std::set<std::string> tensorsFor(const Part& part);

// It holds its own weights, and none of the model's metadata. Throws Error.
Trial trialOf(const Part& part, const Reference& reference);

struct WholeForm {
  // Its first so many outputs.
  size_t outputs;
  // A simple runner takes each of the graph's inputs for one that it must feed.
  bool listsInitializersAsInputs;
};
// Throws Error.
Trial wholeTrialOf(const ModelFile& model, const Tensors& inputs, const WholeForm& form);

}  // namespace resize_fix
