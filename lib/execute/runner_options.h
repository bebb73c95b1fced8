#pragma once

#include "lib/execute/verify_options.h"

namespace resize_fix {

struct RunnerOptions {
  // The program and its first arguments. Folders with models follow them.
  std::vector<std::string> command;
  // A runner uses only some of these options: the tolerances, the inputs, the library, the folder
  // for failures, and `seconds`, which is how long the runner may take to give an answer.
  VerifyOptions limits{};
};

}  // namespace resize_fix
