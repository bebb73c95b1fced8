#pragma once

#include <span>

#include "lib/execute/scripts.h"

namespace resize_fix {

// A backend that --verify-on knows by its name.
struct KnownBackend {
  // The name of the backend's target.
  std::string_view name;
  // What `pip install` needs.
  std::string_view packages;
  PythonRunner runner;
  // Set for a provider plugin that the program loads itself: its package's folder, and its library.
  std::string_view pluginFolder{};
  std::string_view pluginLibrary{};
  // False if the project has never had a machine on which this runner could run.
  bool wasRun = true;
};

std::span<const KnownBackend> knownBackends();
// Finds a backend by any name of its target. Returns null if `name` is not a target, and so is a
// plugin's path. Throws Error for a target that has no runner.
const KnownBackend* findKnownBackend(const std::string& name);

}  // namespace resize_fix
