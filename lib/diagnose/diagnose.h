#pragma once

#include "lib/execute/choose.h"

namespace resize_fix {

// What a device made of a model.
struct Diagnosis {
  // With the choices that the result is to be written with.
  Chosen chosen;
  BackendRun run;
  // The verdict is about the original, as it is with --check.
  bool judgesOriginal = false;
  bool hasChosen = false;
  // Why the whole model was not run or compared. Empty if it was.
  std::string obstacle{};
  // Its pieces are all correct, and its outputs are off by no more than rounding can explain.
  bool isOnlyRounding = false;
  // The original is correct on the device, and no way was found to keep the result so.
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

// Runs each Resize alone and then the whole model, before and after. Where that fails it finds the
// nodes to blame, and writes those otherwise that it can. docs/debugging.md gives the method.
// Throws Error if the device fails whatever the model is, or a failure cannot be saved.
Diagnosis diagnose(Device& device, const Examination& examination);

}  // namespace resize_fix
