#include "lib/profiler/checkpoint.h"

#include <nlohmann/json.hpp>

#include "lib/io/transaction.h"
#include "lib/support/text.h"
#include "lib/target/profile/profile.h"

namespace resize_fix {
namespace {

constexpr std::string_view kCheckpointFormat = "onnx-resize-fix unfinished profile";

}  // namespace

Checkpoint::Checkpoint(const std::string& profile, const std::string& backend,
                       std::vector<ProbeEntry>& probes)
    : path_(profile + ".partial"), probes_(probes) {
  std::string all = backend;
  for (const ProbeEntry& probe : probes) all += probe.kinds.back().text();
  fingerprint_ = hashOf(all);
}

size_t Checkpoint::restore() try {
  if (!platform::statusOf(path_)) return 0;
  const InputFile file = InputFile::open(path_);
  const auto stored = nlohmann::json::parse(file.read(0, std::min(file.size(), kLargestProfile)));
  if (stored.at("format") != kCheckpointFormat) throw Error("it has another format");
  if (stored.at("fingerprint") != fingerprint_) return 0;
  for (const auto& each : stored.at("answers")) {
    probes_.at(each.at(0)).answer = {each.at(1), each.at(2),
                                     Interpretations(each.at(3).get<std::string>())};
  }
  return stored.at("answers").size();
} catch (const std::exception&) {
  throw Error("{} is not an unfinished profile, or is damaged; move or delete it", path_);
}

void Checkpoint::save() const {
  auto answers = nlohmann::json::array();
  for (size_t index = 0; index < probes_.size(); ++index) {
    if (const auto& answer = probes_[index].answer)
      answers.push_back({index, answer->outcome, answer->message, answer->fits.to_string()});
  }
  const std::string text = nlohmann::json{
      {"format", kCheckpointFormat},
      {"fingerprint", fingerprint_},
      {"answers", answers}}.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  Transaction({}).commitModel(path_, false, [&](Sink& sink) { sink.write(text); });
}

void Checkpoint::remove() const {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

}  // namespace resize_fix
