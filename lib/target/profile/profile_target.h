#pragma once

#include "lib/target/target.h"

// Targets that come from a profile: a user's file, or one of those in profiles/.
namespace resize_fix {

bool isNamedAsProfile(std::string_view name);

// The target is named after the file, without the folder. Throws Error, which names the file.
const Target& targetInFile(const std::string& path);

std::vector<std::string_view> shippedProfileNames();
// Null if no profile has this name. Each is parsed when it is first asked for.
const Target* findShippedProfile(std::string_view name);

}  // namespace resize_fix
