#pragma once

#include "lib/execute/verify.h"

namespace resize_fix {

// Implements --expect: runs the result on the user's inputs, and compares its outputs with the
// expected ones. If they differ, but match under other interpretations of the Resize nodes, the
// verdict is "verified" and `found` receives those interpretations.
Verification compareWithExpected(const Change& change, const VerifyOptions& options,
                                 TimeLimit& time, Proposals& found);

}  // namespace resize_fix
