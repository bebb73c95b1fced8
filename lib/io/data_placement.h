#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "lib/io/model_file.h"

namespace resize_fix {

// Chooses the names of an output's data files. No existing file is overwritten or deleted:
// other models may share it, and the old output needs it until the new one is in place.
class DataPlacement {
 public:
  struct Place {
    std::string location;
    bool alreadyThere;
  };

  explicit DataPlacement(std::filesystem::path output);

  // Keeps the name if it is free, or if the file there has the same bytes. Otherwise chooses a name
  // that is based on the output's.
  Place placeCopy(const std::string& location, const InputFile& data);
  // A free name for a new file.
  std::string placeNew();

  [[nodiscard]] std::filesystem::path pathOf(const std::string& location) const {
    return folder_.path() / location;
  }
  // A data file of the model that the output replaces, or an empty path.
  [[nodiscard]] std::filesystem::path replacedDataFile() const;
  // Once the output is in place: the data files of the model it replaced that it does not use.
  [[nodiscard]] std::vector<std::string> unusedDataFiles() const;

 private:
  [[nodiscard]] std::string numberedName(int number) const;
  [[nodiscard]] bool holds(const std::string& location, const InputFile& data) const;
  bool claim(const std::string& location);
  void lockFolder();

  std::filesystem::path output_;
  DataFolder folder_;
  std::set<std::string> claimed_;
  std::set<std::filesystem::path> replacedData_;
  int nextNumber_ = 0;
  Descriptor lock_;
};

// The data files that a model names, with links resolved.
std::set<std::filesystem::path> dataPathsOf(const ModelFile& model);

}  // namespace resize_fix
