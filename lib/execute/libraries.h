#pragma once

#include <filesystem>
#include <map>

#include "lib/execute/verify_options.h"

namespace resize_fix {

struct Plugin {
  // As the user named it.
  std::string name;
  std::filesystem::path library;
  std::map<std::string, std::string> settings{};

  [[nodiscard]] bool isQnn() const { return settings.contains("backend_path"); }
};

struct Libraries {
  // If this is a file name without a folder, the system searches for the library.
  std::filesystem::path runtime;
  std::optional<Plugin> plugin{};
};

// The Python for a backend's runner: the user's choice, the one beside this program, or the first
// on the PATH.
std::filesystem::path findPython(const VerifyOptions& options);

// Whether --verify-on names a provider plugin, by its name or by its path. Throws Error.
bool namesPlugin(const VerifyOptions& options);

// Throws Error, which says what to install.
Libraries findLibraries(const VerifyOptions& options);

constexpr std::string_view kHowToGetRuntime =
    "install it with `pip install onnxruntime`, or name its library with --verify-library";

}  // namespace resize_fix
