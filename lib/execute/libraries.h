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
  bool computesInFloat16 = false;
};

struct Libraries {
  // A bare name is left to the system's search.
  std::filesystem::path runtime;
  std::optional<Plugin> plugin{};
};

// False for a name such as qnn-htp.
bool isPluginPath(std::string_view provider);

// Throws Error, which says what to install.
Libraries findLibraries(const VerifyOptions& options);

constexpr std::string_view kHowToGetRuntime =
    "install it with `pip install onnxruntime`, or name its library with --verify-library";

}  // namespace resize_fix
