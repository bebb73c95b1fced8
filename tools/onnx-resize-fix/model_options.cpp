#include "tools/onnx-resize-fix/model_options.h"

#include <algorithm>
#include <map>
#include <set>

#include "lib/os/paths.h"
#include "lib/support/error.h"
#include "lib/support/text.h"
#include "tools/onnx-resize-fix/terminal.h"

namespace {

using namespace resize_fix;
namespace fs = std::filesystem;
using Parts = std::vector<std::string>;

Parts partsOf(const fs::path& path) {
  Parts parts = split(path.lexically_normal().generic_string(), '/');
  if (parts.size() > 1 && parts.back().empty()) parts.pop_back();
  return parts;
}

// Whether the glob matches the path, or a folder on the way to it.
bool matches(const Parts& glob, const Parts& path) {
  // After each part of the glob: how many parts of the path it may have used up.
  std::vector<bool> reached(path.size() + 1);
  reached[0] = true;
  for (const std::string& part : glob) {
    std::vector<bool> next(reached.size());
    for (size_t used = 0; used < reached.size(); ++used) {
      next[used] = part == "**" ? reached[used] || (used > 0 && next[used - 1])
                                : used > 0 && reached[used - 1] &&
                                      platform::matchesGlob(part, path[used - 1]);
    }
    reached = std::move(next);
  }
  return std::ranges::count(reached, true) > 0;
}

std::vector<size_t> tablesFor(const fs::path& model, const Arguments& arguments) {
  std::vector<size_t> found;
  if (arguments.tables.empty() || model == "-") return found;
  const fs::path real = realEntryOf(model);
  const fs::path home = realPathOf(folderOf(arguments.configPath));
  const std::array names{partsOf(real.lexically_relative(home)), partsOf(model), partsOf(real)};
  for (size_t i = 0; i < arguments.tables.size(); ++i) {
    const Parts glob = partsOf(arguments.tables[i].glob);
    const auto isMatch = [&](const Parts& name) { return matches(glob, name); };
    const bool isBareName =
        fs::path(arguments.tables[i].glob).generic_string().find('/') == std::string::npos;
    const auto isNamed = [&](const std::string& name) { return name != ".." && isMatch({name}); };
    if (isBareName ? std::ranges::any_of(names[0], isNamed) : std::ranges::any_of(names, isMatch))
      found.push_back(i);
  }
  return found;
}

// A model that cannot be read may be the one with this input, so `unread` receives the reason.
bool hasInput(const Task& task, const std::string& name, std::string& unread) {
  // Only a file can be read twice.
  std::error_code ignored;
  if (task.job.input == "-" || fs::is_other(task.job.input, ignored)) return true;
  try {
    return ModelFile(task.job.input, ModelFile::Data::MayBeAbsent).hasInput(name);
  } catch (const Error& error) {
    if (unread.empty())
      unread = fmt::format("; {} could not be read: {}", task.job.input, error.what());
    return false;
  }
}

// This runs before anything is written. Usually one of the first models has the input, which ends
// the search.
void refuseUnusedPins(const std::vector<Task>& tasks) {
  std::map<std::pair<std::string_view, std::string>, std::vector<const Task*>> pins;
  for (const Task& task : tasks) {
    const Options& options = task.settings->options;
    for (const InputShape& pin : options.inputShapes)
      pins[{"--input-shape", pin.name}].push_back(&task);
    for (const InputValue& pin : options.inputValues)
      pins[{"--input-value", pin.name}].push_back(&task);
  }
  for (const auto& [pin, models] : pins) {
    const std::string& name = pin.second;
    std::string unread;
    const auto takesIt = [&](const Task* task) { return hasInput(*task, name, unread); };
    if (std::ranges::none_of(models, takesIt))
      throw Error("{} names '{}', but no model that it is for has such an input: {}{}{}", pin.first,
                  name, models.front()->job.input,
                  models.size() > 1 ? fmt::format(" and {} more", models.size() - 1) : "", unread);
  }
}

}  // namespace

void assignSettings(std::vector<Task>& tasks, const Arguments& arguments) {
  std::map<std::vector<size_t>, std::shared_ptr<Settings>> known;
  std::set<size_t> used;
  for (Task& task : tasks) {
    const std::vector<size_t> tables = tablesFor(task.job.input, arguments);
    used.insert(tables.begin(), tables.end());
    auto& settings = known[tables];
    if (!settings)
      settings = std::make_shared<Settings>(tables.empty() ? arguments.settings
                                                           : arguments.settingsWith(tables));
    task.job.skipsAbsentInputs = tasks.size() > 1;
    task.settings = settings;
  }
  std::vector<std::string> warnings = arguments.warnings;
  for (size_t i = 0; i < arguments.tables.size(); ++i) {
    if (!used.contains(i))
      warnings.push_back(fmt::format("{}: line {}: the glob '{}' matches none of these models",
                                     arguments.configPath, arguments.tables[i].line,
                                     arguments.tables[i].glob));
  }
  // Warn even with -q: a model may be passing only because its options were not applied.
  for (const std::string& warning : warnings)
    print(stderr, "warning: " + printable(warning) + "\n");
  if (tasks.size() > 1) refuseUnusedPins(tasks);
}
