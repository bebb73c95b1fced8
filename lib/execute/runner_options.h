#pragma once

#include "lib/execute/verify_options.h"

namespace resize_fix {

struct RunnerOptions {
  // The program and its first arguments. Folders with models follow them.
  std::vector<std::string> command;
  // Of these it uses the tolerances, the inputs, the library, the folder for failures, and
  // `seconds` for how long it may go without an answer.
  VerifyOptions limits{};
};

}  // namespace resize_fix
