#pragma once

#include "lib/execute/choose.h"

namespace resize_fix {

// The results of testing a model on a device.
struct Diagnosis {
  // With the choices that the result is to be written with.
  Chosen chosen;
  BackendRun run;
  // The verdict is about the original, as it is with --check.
  bool judgesOriginal = false;
  bool hasChosen = false;
  // Why the whole model was not run or compared. Empty if it was.
  std::string obstacle{};
  // Whether all pieces of the model are correct, and rounding can explain the error in its outputs.
  bool isOnlyRounding = false;
  // Whether the original is correct on the device, but no way was found to make the result correct.
  bool isWorse = false;
  // Some dimensions of its inputs were made up.
  bool isSampled = false;
  // What was not compared, and why the search for further failures ended early.
  std::vector<std::string> unchecked{};
  std::string unfinished{};
};

struct Examination {
  const ModelFile& original;
  const Request& options;
  const VerifyOptions& limits;
  const Pipeline& pipeline;
  const Log& log;
  const Progress& progress;
  bool onlyChecks;
  // False if another device has already chosen how to write the nodes.
  bool mayChoose;
};

// Runs each Resize alone, and then the whole model before and after the fixes. If the model fails,
// finds the nodes to blame and, where possible, writes them in another way. docs/debugging.md gives
// the method. Throws Error if the device fails on every model, or a failure cannot be saved.
Diagnosis diagnose(Device& device, const Examination& examination);

}  // namespace resize_fix
