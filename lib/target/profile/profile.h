#pragma once

#include <map>
#include <set>

#include "lib/target/profile/kind.h"

namespace resize_fix {

// What a backend did with small models. docs/profile.schema.json describes the file.
struct Profile {
  // A model that was refused, or whose output no interpretation explains.
  struct FailedProbe {
    // The text of the kinds in it, without those that are among the correct ones.
    std::set<std::string> kinds;
    bool wasRefused = false;
    std::string message{};

    bool operator<(const FailedProbe& other) const;
  };

  // Both are empty if the profile was measured with --runner.
  std::string backend;
  std::string backendVersion;
  // The narrowest type in which the backend computes floats.
  ElementType precision = ElementType::Float;
  size_t probes = 0;
  // The text of each NodeKind in a model whose output was correct (`correct`), or was wrong in the
  // way that the interpretations predict (`misread`).
  std::set<std::string> correct;
  std::set<std::string> misread;
  // Maps the kernelOf() text of a Resize to the text of each interpretation that fits. The first
  // one is the most likely.
  std::map<std::string, std::vector<std::string>> interpretations;
  std::set<FailedProbe> failures;

  // One entry per line, in sorted order.
  [[nodiscard]] std::string toJson() const;
  // The text is untrusted. Throws Error.
  static Profile fromJson(std::string_view text);
};

constexpr uint64_t kLargestProfile = 2 << 20;

// Whether the text starts as a profile does, even if it is damaged.
bool startsAsProfile(std::string_view text);

}  // namespace resize_fix
