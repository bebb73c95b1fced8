#include "lib/execute/libraries.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "lib/execute/known_backends.h"
#include "lib/os/platform.h"
#include "lib/support/error.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;
using platform::variable;

bool isThere(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

Paths entriesStartingWith(const fs::path& folder, const std::string& start) {
  Paths found;
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure), end; !failure && entry != end;
       entry.increment(failure)) {
    if (entry->path().filename().string().starts_with(start)) found.push_back(entry->path());
  }
  std::ranges::sort(found);
  return found;
}

// The Python module names its interpreter in this variable.
constexpr const char* kOwnPython = "ONNX_RESIZE_FIX_PYTHON";
constexpr char kBetweenPaths = platform::kIsWindows ? ';' : ':';
constexpr const char* kPython = platform::kIsWindows ? "python.exe" : "python3";

// Relative entries are skipped, because they would let code be run from the working folder.
std::optional<fs::path> onPath(const fs::path& program) {
  for (const fs::path folder : split(variable("PATH"), kBetweenPaths)) {
    if (folder.is_absolute() && isThere(folder / program)) return folder / program;
  }
  return std::nullopt;
}

// Folders that may hold a library or a Python package: those of --python, ours, and then the active
// environments'.
Paths searchedFolders(const VerifyOptions& options) {
  Paths folders;
  // Relative paths are skipped, because they would let code be loaded from the working folder.
  const auto add = [&](const fs::path& folder) {
    if (folder.is_absolute()) folders.push_back(folder);
  };
  const auto addPrefix = [&](const fs::path& prefix) {
    if (!prefix.is_absolute()) return;
    // After `pip install --user` on macOS, this folder has no version in its name.
    for (const fs::path& python : entriesStartingWith(prefix / "lib", "python")) {
      add(python / "site-packages");
      add(python / "dist-packages");
    }
    add(prefix / "lib");
    if (!platform::kIsWindows) return;
    for (const char* folder : {"Lib/site-packages", "site-packages", "Library/bin"})
      add(prefix / folder);
  };
  const auto addPython = [&](const fs::path& python) {
    // Outside a virtual environment, python.exe lies in the prefix itself.
    if (platform::kIsWindows) addPrefix(python.parent_path());
    addPrefix(python.parent_path().parent_path());
  };
  if (!options.python.empty()) addPython(findPython(options));
  addPython(variable(kOwnPython));
  if (const auto program = platform::programPath()) {
    const fs::path prefix = program->parent_path().parent_path();
    add(program->parent_path());
    addPrefix(prefix);
    // This is the layout that `pip install --target` creates.
    if (isThere(prefix / "onnx_resize_fix")) add(prefix);
  }
  addPrefix(variable("VIRTUAL_ENV"));
  addPrefix(variable("CONDA_PREFIX"));
  for (const std::string& folder : split(variable("PYTHONPATH"), kBetweenPaths)) add(folder);
  if (const auto python = onPath(kPython)) addPython(*python);
  addPrefix(fs::path(variable("HOME")) / ".local");
  addPrefix("/usr/local");
  return folders;
}

// In the Python package, the library's file name always includes the full version.
std::optional<fs::path> runtimeIn(const fs::path& folder) {
  const fs::path name = platform::libraryName("onnxruntime");
  for (const fs::path& each :
       {folder / "onnxruntime/capi", folder / "capi", folder / "lib", folder}) {
    for (const fs::path& found : entriesStartingWith(each, name.stem().string() + ".")) {
      if (found.filename().string().find(name.extension().string()) != std::string::npos)
        return found;
    }
  }
  return std::nullopt;
}

fs::path findRuntime(const VerifyOptions& options, const Paths& folders) {
  const fs::path named =
      options.library.empty() ? variable("ONNX_RESIZE_FIX_RUNTIME") : options.library;
  if (!named.empty()) {
    const auto found = fs::is_directory(named) ? runtimeIn(named) : named;
    if (!found || !isThere(*found))
      throw Error("there is no ONNX Runtime library at {}; {}", named.string(), kHowToGetRuntime);
    return fs::absolute(*found);
  }
  for (const fs::path& folder : folders) {
    if (const auto found = runtimeIn(folder)) return *found;
  }
  return platform::libraryName("onnxruntime");
}

fs::path findPlugin(const std::string& name, const Paths& folders) {
  const KnownBackend* known = findKnownBackend(name);
  if (known == nullptr) {
    if (isThere(name)) return fs::absolute(name);
    throw Error("there is no file '{}'; --verify-on takes a plugin library's path, or one of {}",
                name,
                fmt::join(knownBackends() | std::views::transform(&KnownBackend::name), ", "));
  }
  for (const fs::path& folder : folders) {
    for (const fs::path& each : {folder / known->pluginFolder, folder}) {
      if (fs::path library = each / platform::libraryName(known->pluginLibrary); isThere(library))
        return library;
    }
  }
  throw Error(
      "the {} plugin was not found; install it with `pip install {}` in the active Python "
      "environment, or name the Python that has it with --python",
      name, known->packages);
}

}  // namespace

fs::path findPython(const VerifyOptions& options) {
  const fs::path named = options.python.empty() ? variable(kOwnPython) : options.python;
  if (named.has_parent_path()) return fs::absolute(named);
  if (!named.empty()) return onPath(named).value_or(named);
  // pip puts the program into the folder of its environment's Python or, on Windows, below it.
  if (const auto program = platform::programPath()) {
    const fs::path folder = program->parent_path();
    if (isThere(folder / kPython)) return folder / kPython;
    if (platform::kIsWindows && isThere(folder.parent_path() / kPython))
      return folder.parent_path() / kPython;
  }
  if (const auto python = onPath(kPython)) return *python;
  throw Error("there is no {} on the PATH; name a Python with --python", kPython);
}

bool namesPlugin(const VerifyOptions& options) {
  if (options.provider.empty()) return false;
  const KnownBackend* known = findKnownBackend(options.provider);
  return known == nullptr || !known->pluginLibrary.empty();
}

Libraries findLibraries(const VerifyOptions& options) {
  Paths folders = searchedFolders(options);
  if (!namesPlugin(options)) return {findRuntime(options, folders)};

  Plugin plugin{options.provider, findPlugin(options.provider, folders)};
  const fs::path folder = plugin.library.parent_path();
  if (plugin.library.filename() == platform::libraryName("onnxruntime_providers_qnn")) {
    // Without a chip to emulate, the x86 backend fails on valid graphs. 57 is Snapdragon 8 Gen 3.
    plugin.settings = {{"backend_path", (folder / platform::libraryName("QnnHtp")).string()},
                       {"soc_model", "57"},
                       {"offload_graph_io_quantization", "0"}};
  }
  // The ONNX Runtime that was installed with a plugin is the most likely to be compatible with it.
  if (options.searchesBesidePlugin) folders.insert(folders.begin(), {folder, folder.parent_path()});
  return {findRuntime(options, folders), std::move(plugin)};
}

}  // namespace resize_fix
