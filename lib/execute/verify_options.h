#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace resize_fix {

// Called several times a second with a description of what is being verified.
using Progress = std::function<void(std::string_view step, double seconds)>;

struct VerifyOptions {
  // ONNX Runtime's library, or its folder. Empty to search for it.
  std::string library{};
  // A backend's name, or a plugin library's path. Empty for ONNX Runtime's CPU provider alone.
  std::string provider{};
  // Pairs of an input's name and its file. The name may be empty for a .pb file, or for a model
  // with one input.
  std::vector<std::pair<std::string, std::string>> inputs{};
  // For floats: |difference| <= absolute + relative * |expected|.
  std::optional<double> absolute{};
  std::optional<double> relative{};
  std::optional<double> steps{};
  // Whether ONNX Runtime may be loaded from the plugin's folder. False if the plugin's path comes
  // from an options file.
  bool searchesBesidePlugin = true;
  // An output's name, and a file with its correct value for `inputs`.
  std::vector<std::pair<std::string, std::string>> expected{};
  // The time limit for one model. 0 means no limit.
  double seconds = 60;
  // The Python that has the backend. Empty to search for it.
  std::string python{};
  // The folder in which to save each failure that remains on the backend. Empty to save none.
  std::string failureFolder{};
  // Whether the backend is the target only because no other was named. The run on the backend then
  // overrides what the target predicts.
  bool impliesTarget = false;

  bool operator==(const VerifyOptions&) const = default;
};

}  // namespace resize_fix
