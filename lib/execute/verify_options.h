#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace resize_fix {

// Hears what is being verified, several times a second.
using Progress = std::function<void(std::string_view step, double seconds)>;

struct VerifyOptions {
  // ONNX Runtime's library, or its folder. Empty to search for it.
  std::string library{};
  // A backend's name, or a plugin library's path. Empty for ONNX Runtime's CPU provider alone.
  std::string provider{};
  // An input's name, which a .pb file or a model with one input may leave empty, and its file.
  std::vector<std::pair<std::string, std::string>> inputs{};
  // For floats: |difference| <= absolute + relative * |expected|.
  std::optional<double> absolute{};
  std::optional<double> relative{};
  std::optional<double> steps{};
  // Whether the plugin's folder may supply ONNX Runtime. Not for a path from an options file.
  bool searchesBesidePlugin = true;
  // An output's name, and a file with its correct value for `inputs`.
  std::vector<std::pair<std::string, std::string>> expected{};
  // For one model. 0 is no limit.
  double seconds = 60;
  // The Python that has the backend. Empty to search for it.
  std::string python{};
  // The folder in which to save each failure that remains on the backend. Empty to save none.
  std::string failureFolder{};
  // The backend is the target only because no other was named, so its run has the last word.
  bool impliesTarget = false;

  bool operator==(const VerifyOptions&) const = default;
};

}  // namespace resize_fix
