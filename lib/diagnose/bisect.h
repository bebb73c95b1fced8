#pragma once

#include "lib/diagnose/whole_run.h"

namespace resize_fix {

struct Culprit {
  FailingPart failure;
  // Nothing if only the whole model fails.
  std::optional<Part> part{};
};

struct Bisection {
  // In the model's order.
  std::vector<Culprit> culprits{};
  std::vector<Stretch> stretches{};
  // The names of the activations that the culprits, and nodes like them, compute.
  std::set<std::string> suspect{};
  // Why there may be further failures. Empty if all of the model was searched.
  std::string unfinished{};
  // Each piece was run and was correct, so the model is off only because rounding adds up, or gave
  // no answer only because it is slow. There are then no culprits.
  bool piecesAreCorrect = false;
};

// Finds the nodes that make a model fail. The first is found however long that takes, and the
// others within the time limit. With `mayExcuse`, correct pieces end the search. Throws
// DeviceError.
Bisection bisect(Specimen& specimen, const WholeRun& whole, bool mayExcuse);

}  // namespace resize_fix
