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
  // The names of the activations that are computed by the culprits, and by nodes like them.
  std::set<std::string> suspect{};
  // Why there may be further failures. Empty if all of the model was searched.
  std::string unfinished{};
  // Whether each piece was run and was correct. The whole model then differs only because rounding
  // errors add up, or gave no answer only because it is slow. There are no culprits in that case.
  bool piecesAreCorrect = false;
};

// Finds the nodes that make a model fail. The search for the first one has no time limit, but the
// search for the others has. With `mayExcuse`, the search ends if all pieces are correct. Throws
// DeviceError.
Bisection bisect(Specimen& specimen, const WholeRun& whole, bool mayExcuse);

}  // namespace resize_fix
