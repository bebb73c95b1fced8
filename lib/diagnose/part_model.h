#pragma once

#include "lib/diagnose/outline.h"

// Turns a part, or a whole model, into the Trial that a device runs.
namespace resize_fix {

// The tensors that trialOf needs from the reference, and the part's output.
std::set<std::string> tensorsFor(const Part& part);

// The trial's model contains its own weights, and none of the user's metadata. Throws Error.
Trial trialOf(const Part& part, const Reference& reference);

struct WholeForm {
  // How many of the model's outputs to keep, starting with the first.
  size_t outputs;
  // A simple runner assumes that it must feed every input of the graph, even an initializer.
  bool listsInitializersAsInputs;
};
// Throws Error.
Trial wholeTrialOf(const ModelFile& model, const Tensors& inputs, const WholeForm& form);

}  // namespace resize_fix
