#pragma once

#include "lib/profiler/probes.h"
#include "lib/target/profile/profile.h"

namespace resize_fix {

// Which interpretation a backend has for each set of attributes, and so what each answer shows.
class Conclusions {
 public:
  explicit Conclusions(const std::vector<ProbeEntry>& probes);

  enum class Lesson : uint8_t {
    // The backend computed what the interpretations predict.
    Passed,
    Failed,
    // There is no answer, or this probe could not have revealed a wrong interpretation that the
    // backend shows in other probes.
    None,
  };
  [[nodiscard]] Lesson lessonOf(const ProbeEntry& probe) const;
  // The interpretations that no answer has ruled out.
  [[nodiscard]] Interpretations remainingFor(const std::string& attributes) const;

  // The parts of a profile that follow from the answers.
  [[nodiscard]] Profile profile() const;

 private:
  struct Fit {
    Mode mode;
    // The interpretation that fits the most answers, and all that fit those answers.
    size_t likeliest;
    Interpretations remaining{};
    // The interpretations that fit another wrong answer.
    Interpretations elsewhere{};
  };
  static Fit fitTo(const std::vector<const ProbeEntry*>& probes);
  // Whether the backend is known to misread the probe's attributes, and gave values that no
  // interpretation explains.
  [[nodiscard]] bool hasOtherValuesThanMisread(const ProbeEntry& probe) const;

  const std::vector<ProbeEntry>& probes_;
  std::map<std::string, Fit> fits_;
};

}  // namespace resize_fix
