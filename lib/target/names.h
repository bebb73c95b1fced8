#pragma once

#include <optional>
#include <string>

#include "lib/target/target.h"

// The targets as users name and list them.
namespace resize_fix {

constexpr std::string_view kNotRun = "from its source, not run";

// Whether the target is a real backend, unlike generic and no-resize.
inline bool isBackend(const Target& target) {
  return !target.versionOf.empty();
}

std::vector<std::string> backendNames();

// Finds a target by its name, an alias or the name of its provider in ONNX Runtime, in any letter
// case, or by the path of a profile. Throws Error, with a suggestion, if there is none.
const Target& findTarget(std::string_view name);

// What a user has typed for one target, such as "qnn@2.7".
struct TypedTarget {
  // Throws as findTarget does.
  explicit TypedTarget(std::string_view typed);

  // "qnn-htp@2.7", or the path of a profile.
  [[nodiscard]] std::string label() const;
  // With the backend's plain name: "Qualcomm NPU 2.7".
  [[nodiscard]] std::string title() const;

  const Target* target = nullptr;
  std::optional<std::string> version;
  std::optional<std::string> path;
};

// All targets that have a name: allTargets(), and then the profiles that ship with the program.
std::vector<const Target*> listedTargets();

// The text of --list-targets.
std::string listTargets();

}  // namespace resize_fix
