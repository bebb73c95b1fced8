#pragma once

#include "lib/diagnose/outline.h"
#include "lib/execute/verification.h"

namespace resize_fix {

struct Blame {
  FailingPart failure;
  // The blamed node of the part. If it belongs to the replacement of a Resize, `failure` names that
  // Resize instead.
  const Node* node;
};

// Chooses which node of a smallest failing part the report names. The first choice is a Resize with
// few other nodes around it, since a Resize can be fixed. The second is the node that the backend's
// message names, and the third is the last node.
Blame blame(const Part& part, const Symptom& symptom, const Subject& original);

}  // namespace resize_fix
