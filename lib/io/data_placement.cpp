#include "lib/io/data_placement.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>

#include "lib/io/transaction.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

namespace fs = std::filesystem;

// Nothing if the model cannot be read.
std::optional<std::set<fs::path>> dataPathsAt(const fs::path& model) {
  try {
    return dataPathsOf(ModelFile(model));
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::set<fs::path> dataPathsOf(const ModelFile& model) {
  std::set<fs::path> paths;
  for (const auto& [location, size] : model.dataFiles())
    paths.insert(fs::weakly_canonical(folderOf(model.path()) / location));
  return paths;
}

DataPlacement::DataPlacement(fs::path output)
    : output_(std::move(output)), folder_(DataFolder::at(folderOf(output_))) {
  claimed_.insert(output_.filename());
  // A link's data belongs to the model that it points at, which stays.
  if (fs::is_regular_file(fs::symlink_status(output_)))
    replacedData_ = dataPathsAt(output_).value_or(replacedData_);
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

void DataPlacement::removeOrphans(const ModelFile& input) {
  std::set<fs::path> orphans = replacedData_;
  const auto spare = [&](const std::set<fs::path>& used) {
    std::erase_if(orphans, [&](const fs::path& path) { return used.contains(path); });
  };
  spare(dataPathsOf(input));
  if (orphans.empty()) return;
  lockFolder();
  spare(dataPathsAt(output_).value_or(replacedData_));

  std::error_code failure;
  for (const auto& entry : fs::directory_iterator(folder_.path(), failure)) {
    if (orphans.empty()) return;
    // A neighbour that cannot be read might use any of them.
    if (isNamedAsModel(entry.path()) && entry.is_regular_file(failure))
      spare(dataPathsAt(entry.path()).value_or(replacedData_));
  }
  if (failure) return;
  for (const fs::path& orphan : orphans) fs::remove(orphan, failure);
}

// Models that are written at the same time may share a data file. Best effort: some file systems
// have no locks, and there the later of two writes fails.
void DataPlacement::lockFolder() {
  if (lock_) return;
  lock_ = Descriptor(open(folder_.path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (lock_) flock(lock_.number(), LOCK_EX);
}

std::string DataPlacement::numberedName(int number) const {
  const std::string stem = output_.filename().string().substr(0, 200);
  return number == 0 ? stem + ".data" : fmt::format("{}.{}.data", stem, number);
}

bool DataPlacement::holds(const std::string& location, const InputFile& data) const {
  if (fs::path(location).lexically_normal() == output_.filename()) return false;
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
  // "a/../b" would need a folder that nothing else does.
  if (std::ranges::count(fs::path(location), "..") > 0) return false;
  fs::path path = folder_.path();
  for (const fs::path& part : name.parent_path()) {
    path /= part;
    const fs::file_status status = fs::symlink_status(path);
    if (fs::exists(status) && !fs::is_directory(status)) return false;
  }
  return !fs::exists(fs::symlink_status(pathOf(location))) && claimed_.insert(name).second;
}

}  // namespace resize_fix
