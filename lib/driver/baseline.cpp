#include "lib/driver/baseline.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "lib/io/model_file.h"
#include "lib/io/transaction.h"
#include "lib/os/platform.h"
#include "lib/report/json.h"
#include "lib/support/error.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFormat = "onnx-resize-fix baseline";
constexpr int kVersion = 1;

std::string startOf(const fs::path& path, uint64_t length) {
  const InputFile file = InputFile::open(path);
  return file.read(0, std::min(file.size(), length));
}

}  // namespace

Baseline::Baseline(const fs::path& file) : file_(file), folder_(realPathOf(folderOf(file))) {}

Baseline Baseline::read(const fs::path& file) {
  constexpr uint64_t kLargest = 1 << 26;
  Baseline baseline(file);
  try {
    baseline.add(startOf(file, kLargest));
  } catch (const Error& error) {
    throw Error("the baseline {}: {}", file.string(), error.what());
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw Error("the baseline {} is damaged, and --write-baseline makes it anew: {}", file.string(),
                cause.substr(cause.find(']') + 2, 200));
  }
  return baseline;
}

void Baseline::add(std::string_view text) {
  const auto file = nlohmann::json::parse(text);
  if (!file.is_object() || file.value("format", "") != kFormat)
    throw Error("it was not written by --write-baseline");
  if (const int version = file.at("version").get<int>(); version != kVersion)
    throw Error("it has version {}, and this release reads version {}", version, kVersion);
  if (!file.at("faults").is_array()) throw Error("its faults are no list");
  for (const auto& fault : file.at("faults")) {
    if (!fault.at("count").is_number_unsigned()) throw Error("a count is no whole number");
    const BaselineEntry entry{fault.at("rule"), fault.value("target", ""), fault.value("node", "")};
    models_[fault.at("model").get<std::string>()][entry] += fault.at("count").get<size_t>();
  }
}

bool Baseline::mayReplace(const fs::path& file) {
  std::error_code ignored;
  if (isNamedAsModel(file)) return false;
  if (!fs::exists(file, ignored)) return true;
  if (!fs::is_regular_file(file, ignored)) return false;
  // The file is not parsed, so that a baseline with a merge conflict can be overwritten.
  const std::string start = startOf(file, 4096);
  return start.empty() || start.find(fmt::format("\"{}\"", kFormat)) != std::string::npos;
}

std::string Baseline::keyOf(const std::string& model) const {
  if (model == "-") return model;
  return printable(realEntryOf(model).lexically_relative(folder_).generic_string());
}

void Baseline::apply(Outcome& outcome, const RuleSelection& rules,
                     const std::vector<std::string>& targets) const {
  if (!outcome.error.empty()) return;
  const auto known = models_.find(keyOf(outcome.model));
  Counts unused = known != models_.end() ? known->second : Counts();
  // If similar nodes share an entry, those that stay faulty are matched to it first.
  for (const bool isFixed : {false, true}) {
    for (Finding& finding : outcome.report.findings) {
      if (!finding.isFault() || outcome.hasFixed(finding) != isFixed) continue;
      finding.isInBaseline = true;
      for (const BaselineEntry& entry : entriesOf(finding, outcome.report)) {
        size_t& count = unused[entry];
        finding.isInBaseline &= count > 0;
        count -= count > 0 ? 1 : 0;
      }
    }
  }
  for (const auto& [entry, count] : unused) {
    const auto rule = ruleNamed(entry.rule);
    const bool wasLookedFor =
        (!rule || rules.includes(*rule)) &&
        (entry.target.empty() || std::ranges::count(targets, entry.target) > 0);
    if (count > 0 && wasLookedFor) outcome.staleEntries.push_back(entry);
  }
}

std::vector<std::string> Baseline::accept(Outcome& outcome) const {
  Counts counts;
  for (Finding& finding : outcome.report.findings) {
    // A fault that was fixed in place no longer exists.
    if (!finding.isFault() || (outcome.hasFixed(finding) && outcome.output == outcome.model))
      continue;
    finding.isInBaseline = true;
    for (const BaselineEntry& entry : entriesOf(finding, outcome.report)) ++counts[entry];
  }
  return linesOf(keyOf(outcome.model), counts);
}

std::vector<std::string> Baseline::linesOf(const std::string& key, const Counts& counts) {
  std::vector<std::string> lines;
  for (const auto& [entry, count] : counts) {
    Json line{{"model", key}, {"rule", entry.rule}};
    if (!entry.target.empty()) line["target"] = entry.target;
    if (!entry.node.empty()) line["node"] = entry.node;
    line["count"] = count;
    lines.push_back(line.dump());
  }
  return lines;
}

void Baseline::write(const std::vector<std::string>& models, std::vector<std::string> lines) const {
  std::map<std::string, Counts> others = models_;
  for (const std::string& model : models) others.erase(keyOf(model));
  for (const std::string& key : missingModels()) others.erase(key);
  for (const auto& [key, counts] : others)
    std::ranges::move(linesOf(key, counts), std::back_inserter(lines));
  std::ranges::sort(lines);
  // One model may have been named in two ways.
  lines.erase(std::ranges::unique(lines).begin(), lines.end());
  const std::string text =
      fmt::format("{{\n\"format\": \"{}\",\n\"version\": {},\n\"faults\": [\n{}{}]\n}}\n", kFormat,
                  kVersion, fmt::join(lines, ",\n"), lines.empty() ? "" : "\n");
  // If the file is a link, write to its target instead of replacing the link.

  Transaction({}).commitModel(platform::realPath(file_).value_or(file_), true,
                              [&](Sink& sink) { sink.write(text); });
}

std::vector<std::string> Baseline::missingModels() const {
  std::vector<std::string> missing;
  for (const auto& [model, counts] : models_) {
    std::error_code ignored;
    // A name with escapes in it cannot be looked up.
    if (model != "-" && model.find("\\x") == std::string::npos &&
        !fs::exists(folder_ / model, ignored))
      missing.push_back(model);
  }
  return missing;
}

}  // namespace resize_fix
