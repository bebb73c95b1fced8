#pragma once

#include "lib/execute/device.h"
#include "lib/target/profile/measurements.h"

namespace resize_fix {

// What a profile records in place of the backend's message.
constexpr const char* kCrashed = "it crashed";
constexpr const char* kHung = "it gave no answer in time";

struct ProfileJob {
  std::string path;
  // The words of --runner, or the Python of --verify-on.
  std::vector<std::string> command;
  // Its tolerances replace the usual ones.
  VerifyOptions limits;
  // Gets a line for each round.
  std::function<void(const std::string&)> log;
};

// Throws Error if a profile cannot be written to the path, so that the user learns this before a
// backend is started.
void checkProfilePath(const std::string& path);

// Measures the device, writes the profile, and returns a summary for the user. Throws Error, also
// if the device stops answering; the answers so far are then kept for the next run.
std::string writeProfile(Device& device, const ProfileJob& job);

// What the backend gets wrong, the commonest causes first.
std::string summaryOf(const Measurements& measurements);

}  // namespace resize_fix
