#include "lib/execute/scripts.h"

#include <fmt/ranges.h>

#include <map>
#include <nlohmann/json.hpp>

namespace resize_fix {
namespace {

std::string_view sourceOf(std::string_view module) {
  static const std::map<std::string_view, std::string_view> kSources{
#include "script_list.inc"
  };
  const auto found = kSources.find(module);
  return found != kSources.end() ? found->second : "";
}

// The script, with the backend's module and these definitions in place of its import.
std::string assemble(std::string_view name, const PythonRunner& runner, const std::string& more) {
  std::string script(sourceOf(name));
  const size_t import = script.find("from backend import");
  return script.replace(
      import, script.find('\n', import) - import,
      fmt::format("\n{}\n\nOPTIONS = {{{}}}\n{}", sourceOf(runner.module), runner.options, more));
}

}  // namespace

std::string_view PythonRunner::source() const {
  return sourceOf(module);
}

std::string PythonRunner::runnerScript() const {
  return assemble("main", *this, "");
}

std::string PythonRunner::reproducingScript(const std::vector<double>& limits) const {
  return assemble("reproduce", *this,
                  fmt::format("MOVES_CHANNELS = {}\nLIMITS = [{:.3g}]",
                              movesChannels ? "True" : "False", fmt::join(limits, ", ")));
}

std::string pythonString(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace resize_fix
