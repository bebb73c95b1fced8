#pragma once

#include <string>
#include <vector>

// The Python scripts that are put together from the files in runners/.
namespace resize_fix {

struct PythonRunner {
  // A file in runners/, without its extension.
  std::string module;
  // The keyword arguments of the module's load(), written as the entries of a Python dictionary.
  std::string options{};
  // Whether the backend's converter may return an output with its channels last instead of first,
  // or the reverse.
  bool movesChannels = false;

  // The module's text. It is empty if there is no such file.
  [[nodiscard]] std::string_view source() const;
  // A runner as docs/runners.md describes them.
  [[nodiscard]] std::string runnerScript() const;
  // A script that reproduces a saved failure. `limits` are the largest differences allowed, one for
  // each output.
  [[nodiscard]] std::string reproducingScript(const std::vector<double>& limits) const;
};

std::string pythonString(const std::string& text);

}  // namespace resize_fix
