#pragma once

#include "lib/execute/verify.h"

namespace resize_fix {

// --expect: runs the result on the user's inputs, and compares it with their outputs. Where it
// differs, and other readings of its nodes do not, that is verified, and `found` holds them.
Verification compareWithExpected(const Change& change, const VerifyOptions& options,
                                 TimeLimit& time, Proposals& found);

}  // namespace resize_fix
