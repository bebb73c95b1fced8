#pragma once

#include <filesystem>
#include <map>

#include "lib/report/outcome.h"

namespace resize_fix {

// The faults that a team has accepted. docs/ci.md describes the file.
class Baseline {
 public:
  // An empty baseline. Model paths are relative to the file's folder, so the working folder does
  // not matter.
  explicit Baseline(const std::filesystem::path& file);
  // Throws Error, naming the file.
  static Baseline read(const std::filesystem::path& file);
  // Whether writing there would lose nothing but an older baseline.
  static bool mayReplace(const std::filesystem::path& file);

  // Marks the faults that are in the baseline. Also lists the stale entries: those that were not
  // found again, although `rules` and `targets` looked for them.
  void apply(Outcome& outcome, const RuleSelection& rules,
             const std::vector<std::string>& targets) const;
  // Marks all the model's faults, and returns their lines for write().
  [[nodiscard]] std::vector<std::string> accept(Outcome& outcome) const;
  // `lines` replace the entries of these models. Other models keep their entries as long as their
  // files exist. Throws Error.
  void write(const std::vector<std::string>& models, std::vector<std::string> lines) const;

  // The models that the baseline names, but that do not exist.
  [[nodiscard]] std::vector<std::string> missingModels() const;

 private:
  using Counts = std::map<BaselineEntry, size_t>;
  void add(std::string_view text);
  [[nodiscard]] std::string keyOf(const std::string& model) const;
  static std::vector<std::string> linesOf(const std::string& key, const Counts& counts);

  std::filesystem::path file_;
  std::filesystem::path folder_;
  std::map<std::string, Counts> models_;
};

}  // namespace resize_fix
