#pragma once

#include "lib/profiler/probes.h"

namespace resize_fix {

// The answers so far, in a file beside the profile, from which an interrupted run goes on.
class Checkpoint {
 public:
  // Answers are taken up again only for the same `backend` and the same probes. Throws Error if the
  // file's name is taken by something else.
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
