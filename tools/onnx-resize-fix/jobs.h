#pragma once

#include <memory>
#include <vector>

#include "passes/process.h"
#include "tools/onnx-resize-fix/arguments.h"

struct Task {
  resize_fix::Job job;
  // Set for a folder that gave no models, which fails as an unreadable model does.
  std::string error{};
  // Tasks that match the same tables of the options file share one Settings.
  std::shared_ptr<const resize_fix::Settings> settings{};
};

// The models that the arguments name, in a fixed order, each with its output.
// Throws resize_fix::Error if one output would overwrite another, or an input.
std::vector<Task> planTasks(const Arguments& arguments);
