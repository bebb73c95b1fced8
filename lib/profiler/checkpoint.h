#pragma once

#include "lib/profiler/probes.h"

namespace resize_fix {

// Stores the answers so far in a file beside the profile, so that an interrupted run can resume.
class Checkpoint {
 public:
  // Stored answers are reused only for the same `backend` and the same probes. Throws Error if
  // another kind of file already has the checkpoint's name.
  Checkpoint(const std::string& profile, const std::string& backend,
             std::vector<ProbeEntry>& probes);

  // Gives the probes their stored answers, and returns the number of those.
  size_t restore();
  void save() const;
  void remove() const;
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::string fingerprint_;
  std::vector<ProbeEntry>& probes_;
};

}  // namespace resize_fix
