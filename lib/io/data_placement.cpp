#include "lib/io/data_placement.h"

#include <algorithm>

#include "lib/os/paths.h"
#include "lib/os/platform.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

namespace fs = std::filesystem;

// Gives the same result for all ways of writing one relative path.
std::string entryName(const fs::path& path) {
  return platform::foldCase(path.lexically_normal().string());
}

// The data files of the model at `path`, by the names that it has for them; none if it is
// unreadable.
std::set<fs::path> dataFilesAt(const fs::path& path) try {
  std::set<fs::path> files;
  const ModelFile model(path);
  for (const auto& [location, size] : model.dataFiles())
    files.insert(path.parent_path() / fs::path(location).lexically_normal());
  return files;
} catch (const Error&) {
  return {};
}

}  // namespace

std::set<fs::path> dataPathsOf(const ModelFile& model) {
  std::set<fs::path> paths;
  for (const auto& [location, size] : model.dataFiles())
    paths.insert(realPathOf(folderOf(model.path()) / location));
  return paths;
}

DataPlacement::DataPlacement(fs::path output)
    : output_(std::move(output)), folder_(DataFolder::at(folderOf(output_))) {
  claimed_.insert(entryName(output_.filename()));
  // If the output is a link, the data files belong to the model that it points at, which is not
  // replaced.
  if (fs::is_regular_file(fs::symlink_status(output_))) replacedData_ = dataFilesAt(output_);
}

DataPlacement::Place DataPlacement::placeCopy(const std::string& location, const InputFile& data) {
  lockFolder();
  for (std::string name = location;; name = numberedName(nextNumber_++)) {
    if (holds(name, data)) return {name, true};
    if (claim(name)) return {name, false};
  }
}

std::string DataPlacement::placeNew() {
  lockFolder();
  while (true) {
    std::string name = numberedName(nextNumber_++);
    if (claim(name)) return name;
  }
}

fs::path DataPlacement::replacedDataFile() const {
  return replacedData_.empty() ? fs::path() : *replacedData_.begin();
}

std::vector<std::string> DataPlacement::unusedDataFiles() const try {
  if (replacedData_.empty()) return {};
  const std::set<fs::path> used = dataPathsOf(ModelFile(output_));
  std::vector<std::string> unused;
  for (const fs::path& file : replacedData_) {
    if (!used.contains(realPathOf(file))) unused.push_back(file.string());
  }
  return unused;
} catch (const std::runtime_error&) {
  // The write has succeeded, and a file that may be in use must not be called unused.
  return {};
}

// Models that are written at the same time may share a data file. Best effort: some file systems
// have no locks, and there the later of two writes fails.
void DataPlacement::lockFolder() {
  if (!lock_) lock_ = platform::lockFolder(folder_.path());
}

std::string DataPlacement::numberedName(int number) const {
  const std::string stem = output_.filename().string().substr(0, 200);
  return number == 0 ? stem + ".data" : fmt::format("{}.{}.data", stem, number);
}

bool DataPlacement::holds(const std::string& location, const InputFile& data) const {
  if (entryName(location) == entryName(output_.filename())) return false;
  std::optional<InputFile> existing;
  try {
    existing = folder_.open(location);
  } catch (const Error&) {
    return false;
  }
  return existing->hasSameBytesAs(data);
}

bool DataPlacement::claim(const std::string& location) {
  const fs::path name = fs::path(location).lexically_normal();
  // A location such as "a/../b" would need a folder "a" that is otherwise unused.
  if (std::ranges::count(fs::path(location), "..") > 0) return false;
  fs::path path = folder_.path();
  for (const fs::path& part : name.parent_path()) {
    path /= part;
    const fs::file_status status = fs::symlink_status(path);
    if (platform::isLink(path) || (fs::exists(status) && !fs::is_directory(status))) return false;
  }
  return !fs::exists(fs::symlink_status(pathOf(location))) &&
         claimed_.insert(entryName(name)).second;
}

}  // namespace resize_fix
