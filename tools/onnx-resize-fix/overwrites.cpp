#include "tools/onnx-resize-fix/overwrites.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <set>

#include "lib/execute/libraries.h"
#include "lib/io/data_placement.h"
#include "lib/os/paths.h"
#include "lib/os/platform.h"
#include "lib/support/error.h"
#include "lib/support/threads.h"

namespace {

using namespace resize_fix;
namespace fs = std::filesystem;
using Identity = decltype(platform::FileStatus::identity);

// Nothing for a pipe or a device, since writing to one replaces nothing.
std::optional<Identity> identityOf(const fs::path& path) {
  const auto status =
      path == "-" ? platform::statusOf(platform::duplicate(stdin)) : platform::statusOf(path);
  if (!status || status->kind != platform::FileStatus::Kind::Regular) return std::nullopt;
  return status->identity;
}

// The files that exist already and that the run would write to.
class Destinations {
 public:
  enum class Kind : uint8_t { Other, MayBeInput };

  // The path is not copied, since a batch may have very many.
  void add(const std::string& path, const char* option, Kind kind = Kind::Other) {
    const auto identity = path == "-" ? std::nullopt : identityOf(path);
    if (!identity) return;
    files_.emplace(*identity, File{&path, option, kind});
    for (fs::path folder = realPathOf(path); folder.has_relative_path();) {
      folder = folder.parent_path();
      if (!folders_.insert(platform::foldCase(folder.string())).second) break;
    }
  }

  [[nodiscard]] bool empty() const { return files_.empty(); }

  // A model's data files lie under its folder, or under the folder that it links into.
  [[nodiscard]] bool mayHoldDataOf(const fs::path& model) const {
    return folders_.contains(platform::foldCase(realPathOf(folderOf(model)).string())) ||
           folders_.contains(platform::foldCase(folderOf(realPathOf(model)).string()));
  }

  void protect(const fs::path& path, std::string_view role, bool isModel = false) const {
    const auto identity = identityOf(path);
    if (!identity) return;
    for (auto [each, end] = files_.equal_range(*identity); each != end; ++each) {
      const File& file = each->second;
      if (!isModel || file.kind != Kind::MayBeInput)
        throw Error("{} would overwrite {}, which this run reads as {}; nothing was written",
                    file.option, *file.path, role);
    }
  }

 private:
  struct File {
    const std::string* path;
    const char* option;
    Kind kind;
  };
  std::multimap<Identity, File> files_;
  // Every folder above one of the files.
  std::set<std::string> folders_;
};

void protectFilesOf(const Settings& settings, const Destinations& destinations) {
  for (const std::string& path : settings.options.targets.profileFiles())
    destinations.protect(path, "a profile");
  if (settings.runner) {
    for (const std::string& word : settings.runner->command) {
      if (word != "-") destinations.protect(word, "a part of --runner");
    }
  }
  if (!settings.verify) return;
  if (!settings.verify->python.empty()) destinations.protect(settings.verify->python, "--python");
  for (const auto& [name, file] : settings.verify->inputs)
    destinations.protect(file, "--verify-input");
  for (const auto& [name, file] : settings.verify->expected) destinations.protect(file, "--expect");
  Libraries libraries;
  try {
    libraries = findLibraries(*settings.verify);
  } catch (const std::runtime_error&) {
    // The verification reports this, and then writes no model.
    return;
  }
  destinations.protect(libraries.runtime, "ONNX Runtime's library");
  if (libraries.plugin) destinations.protect(libraries.plugin->library, "a plugin library");
}

std::set<fs::path> dataFilesOf(const std::string& model) try {
  return dataPathsOf(ModelFile(model, ModelFile::Data::MayBeAbsent));
} catch (const std::exception&) {
  // The model's own job reports why it cannot be read.
  return {};
}

void protectDataFiles(const std::vector<Task>& tasks, const Destinations& destinations,
                      size_t threads) {
  std::vector<std::string> models;
  for (const Task& task : tasks) {
    // Only a regular file can be read twice.
    const std::string& model = task.job.input;
    if (model != "-" && destinations.mayHoldDataOf(model) && identityOf(model))
      models.push_back(model);
  }
  std::vector<std::set<fs::path>> files(models.size());
  std::atomic<size_t> next = 0;
  onThreads(std::min(threads, models.size()), [&] {
    for (size_t i = next++; i < models.size(); i = next++) files[i] = dataFilesOf(models[i]);
  });
  for (size_t i = 0; i < models.size(); ++i) {
    for (const fs::path& file : files[i]) destinations.protect(file, "a data file of " + models[i]);
  }
}

}  // namespace

void refuseOverwrites(const std::vector<Task>& tasks, const Arguments& arguments) {
  const std::string baseline = arguments.baseline.string();
  Destinations destinations;
  for (const Task& task : tasks) {
    if (!arguments.outputFolder.empty()) {
      destinations.add(task.job.output, "--output-dir");
    } else {
      destinations.add(task.job.output, arguments.inPlace ? "--in-place" : "-o",
                       Destinations::Kind::MayBeInput);
    }
  }
  destinations.add(arguments.stepSummary, "GITHUB_STEP_SUMMARY");
  destinations.protect(arguments.baseline, "the baseline");
  if (arguments.writesBaseline) destinations.add(baseline, "--write-baseline");
  if (destinations.empty()) return;

  destinations.protect(arguments.configPath, "the options file");
  std::set<const Settings*> seen;
  for (const Task& task : tasks) {
    destinations.protect(task.job.input, "a model", true);
    if (seen.insert(task.settings.get()).second) protectFilesOf(*task.settings, destinations);
  }
  // writeModel() protects a model's data files from that model's own output.
  if (tasks.size() > 1 || arguments.writesBaseline || !arguments.stepSummary.empty())
    protectDataFiles(tasks, destinations, arguments.processes);
}
