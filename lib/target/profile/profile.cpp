#include "lib/target/profile/profile.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "lib/support/error.h"

namespace resize_fix {
namespace {

constexpr std::string_view kProfileFormat = "onnx-resize-fix profile";
constexpr int kProfileVersion = 1;

// These bound the work that a file can ask for. A real one stays far below each.
constexpr size_t kMostFailures = 600;
constexpr size_t kMostKinds = 10'000;
constexpr size_t kLongestText = 1000;

std::string inAscii(const nlohmann::ordered_json& value) {
  return value.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

template <typename Items, typename Write>
std::string onePerLine(const Items& items, const Write& write) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "\n  " : ",\n  ") + write(item);
  return text + "\n";
}

std::string textIn(const nlohmann::json& value) {
  if (!value.is_string() || value.get_ref<const std::string&>().size() > kLongestText)
    throw Error("it is damaged: it has something else where a text of at most {} bytes belongs",
                kLongestText);
  return value;
}

// Subtracts the number of texts from `room`.
std::vector<std::string> textsIn(const nlohmann::json& list, size_t& room) {
  if (!list.is_array()) throw Error("it is damaged: it has something else where a list belongs");
  if (list.size() > room) throw Error("it has more than {} entries", kMostKinds);
  room -= list.size();
  std::vector<std::string> texts;
  for (const auto& each : list) texts.push_back(textIn(each));
  return texts;
}

ElementType precisionIn(const std::string& name) {
  using enum ElementType;
  for (const ElementType type : {Float, Float16, BFloat16}) {
    if (nameOf(type) == name) return type;
  }
  throw Error("it is damaged: its precision is none of {}, {} and {}", nameOf(Float),
              nameOf(Float16), nameOf(BFloat16));
}

Profile profileIn(const nlohmann::json& file) {
  if (!file.is_object() || !file.contains("format") || file["format"] != kProfileFormat)
    throw Error("it was not written by --write-profile");
  const auto& version = file.at("version");
  if (!version.is_number_unsigned()) throw Error("it is damaged: its version is no whole number");
  if (version != kProfileVersion)
    throw Error(
        "it has version {}, and this release reads version {}; a newer onnx-resize-fix may read it",
        version.get<uint64_t>(), kProfileVersion);
  const auto& failures = file.at("failures");
  if (!failures.is_array() || failures.size() > kMostFailures)
    throw Error("it is damaged: its failures are no list of at most {}", kMostFailures);
  if (!file.at("interpretations").is_object() || !file.at("probes").is_number_unsigned())
    throw Error("it is damaged: its interpretations or its number of probes have the wrong type");

  size_t room = kMostKinds;
  const auto kindsIn = [&](const nlohmann::json& list) {
    const std::vector<std::string> texts = textsIn(list, room);
    return std::set(texts.begin(), texts.end());
  };
  Profile profile{textIn(file.at("backend")),
                  textIn(file.at("backend_version")),
                  precisionIn(textIn(file.at("precision"))),
                  file["probes"],
                  kindsIn(file.at("correct")),
                  kindsIn(file.at("misread")),
                  {},
                  {}};
  for (const auto& [attributes, list] : file["interpretations"].items())
    profile.interpretations.emplace(attributes, textsIn(list, room));
  for (const auto& each : failures) {
    const std::string outcome = textIn(each.at("outcome"));
    if (outcome != "refused" && outcome != "wrong")
      throw Error("it is damaged: an outcome is neither refused nor wrong");
    profile.failures.insert(
        {kindsIn(each.at("kinds")), outcome == "refused", textIn(each.at("message"))});
  }
  return profile;
}

}  // namespace

bool Profile::FailedProbe::operator<(const FailedProbe& other) const {
  return std::tie(kinds, wasRefused, message) <
         std::tie(other.kinds, other.wasRefused, other.message);
}

std::string Profile::toJson() const {
  const auto quoted = [](const std::string& text) { return inAscii(text); };
  const auto asMember = [](const auto& entry) {
    return fmt::format("{}: {}", inAscii(entry.first), inAscii(entry.second));
  };
  const auto asObject = [](const FailedProbe& each) {
    return inAscii({{"kinds", each.kinds},
                    {"outcome", each.wasRefused ? "refused" : "wrong"},
                    {"message", each.message}});
  };
  return fmt::format(R"({{
"format": "{}",
"version": {},
"backend": {},
"backend_version": {},
"precision": "{}",
"probes": {},
"interpretations": {{{}}},
"correct": [{}],
"misread": [{}],
"failures": [{}]
}}
)",
                     kProfileFormat, kProfileVersion, quoted(backend), quoted(backendVersion),
                     nameOf(precision), probes, onePerLine(interpretations, asMember),
                     onePerLine(correct, quoted), onePerLine(misread, quoted),
                     onePerLine(failures, asObject));
}

Profile Profile::fromJson(std::string_view text) try {
  return profileIn(nlohmann::json::parse(text));
} catch (const nlohmann::json::exception& error) {
  const std::string_view cause = error.what();
  throw Error("it is damaged: {}", cause.substr(cause.find(']') + 2, 200));
}

bool startsAsProfile(std::string_view text) {
  return text.substr(0, 4096).find(fmt::format("\"{}\"", kProfileFormat)) != std::string_view::npos;
}

}  // namespace resize_fix
