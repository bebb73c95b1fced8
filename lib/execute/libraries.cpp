#include "lib/execute/libraries.h"

#include <algorithm>
#include <array>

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

// Folders that may hold a library or a Python package: ours, then the active environments'.
Paths searchedFolders() {
  Paths folders;
  // A relative entry would let the folder that we run in supply code.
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
  if (const auto program = platform::programPath()) {
    const fs::path prefix = program->parent_path().parent_path();
    add(program->parent_path());
    addPrefix(prefix);
    // As `pip install --target` leaves it.
    if (isThere(prefix / "onnx_resize_fix")) add(prefix);
  }
  addPrefix(variable("VIRTUAL_ENV"));
  addPrefix(variable("CONDA_PREFIX"));
  constexpr char kBetweenPaths = platform::kIsWindows ? ';' : ':';
  for (const std::string& folder : split(variable("PYTHONPATH"), kBetweenPaths)) add(folder);
  for (const fs::path folder : split(variable("PATH"), kBetweenPaths)) {
    if (!isThere(folder / (platform::kIsWindows ? "python.exe" : "python3"))) continue;
    // Outside a virtual environment, python.exe lies in the prefix itself.
    if (platform::kIsWindows) addPrefix(folder);
    addPrefix(folder.parent_path());
    break;
  }
  addPrefix(fs::path(variable("HOME")) / ".local");
  addPrefix("/usr/local");
  return folders;
}

// The Python package has the library only under its full version.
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

struct KnownPlugin {
  std::string_view name;
  std::string_view package;
  std::string_view folder;
  std::string_view library;
};
constexpr auto kPlugins = std::to_array<KnownPlugin>({
    {"qnn-htp", "onnxruntime-qnn", "onnxruntime_qnn", "onnxruntime_providers_qnn"},
    {"webgpu", "onnxruntime-ep-webgpu", "onnxruntime_ep_webgpu", "onnxruntime_providers_webgpu"},
});

fs::path findPlugin(const std::string& name, const Paths& folders) {
  const auto known = std::ranges::find(kPlugins, name, &KnownPlugin::name);
  if (known == kPlugins.end()) {
    if (!isThere(name))
      throw Error(
          "--verify-on takes qnn-htp, webgpu or a plugin library's path, and there is no file '{}'",
          name);
    return fs::absolute(name);
  }
  for (const fs::path& folder : folders) {
    for (const fs::path& each : {folder / known->folder, folder}) {
      if (fs::path library = each / platform::libraryName(known->library); isThere(library))
        return library;
    }
  }
  throw Error(
      "the {} plugin was not found; install it with `pip install onnxruntime {}` in the active "
      "Python environment",
      name, known->package);
}

}  // namespace

bool isPluginPath(std::string_view provider) {
  return !provider.empty() && std::ranges::count(kPlugins, provider, &KnownPlugin::name) == 0;
}

Libraries findLibraries(const VerifyOptions& options) {
  Paths folders = searchedFolders();
  if (options.provider.empty()) return {findRuntime(options, folders)};

  Plugin plugin{options.provider, findPlugin(options.provider, folders)};
  const fs::path folder = plugin.library.parent_path();
  if (plugin.library.filename() == platform::libraryName(kPlugins[0].library)) {
    // Without a chip to emulate, the x86 backend fails on valid graphs. 57 is Snapdragon 8 Gen 3.
    plugin.settings = {{"backend_path", (folder / platform::libraryName("QnnHtp")).string()},
                       {"soc_model", "57"},
                       {"offload_graph_io_quantization", "0"}};
    plugin.computesInFloat16 = true;
  }
  // The runtime that was installed with a plugin is the one most likely to take it.
  if (options.searchesBesidePlugin) folders.insert(folders.begin(), {folder, folder.parent_path()});
  return {findRuntime(options, folders), std::move(plugin)};
}

}  // namespace resize_fix
