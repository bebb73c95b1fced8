#pragma once

#include "lib/diagnose/outline.h"
#include "lib/execute/verification.h"

namespace resize_fix {

struct Blame {
  FailingPart failure;
  // In the part. Where that helps to replace a Resize, the failure names the Resize.
  const Node* node;
};

// Picks the node of a smallest failing part that a report names: a Resize beside its neighbours,
// since that can be cured; or the node that the backend's message names; or else the last.
Blame blame(const Part& part, const Symptom& symptom, const Subject& original);

}  // namespace resize_fix
