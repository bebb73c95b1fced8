#include "lib/target/names.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "lib/support/error.h"
#include "lib/support/text.h"
#include "lib/target/profile/profile_target.h"

namespace resize_fix {
namespace {

std::string withoutDashes(std::string_view name) {
  std::string text(name);
  std::erase(text, '-');
  return text;
}

}  // namespace

std::vector<std::string> backendNames() {
  std::vector<std::string> names;
  for (const Target& target : allTargets()) {
    if (isBackend(target)) names.emplace_back(target.name);
  }
  for (const std::string_view name : shippedProfileNames()) names.emplace_back(name);
  return names;
}

const Target& findTarget(std::string_view name) {
  if (isNamedAsProfile(name)) return targetInFile(std::string(name));
  std::string wanted = lowercase(std::string(name));
  if (const Target* shipped = findShippedProfile(wanted)) return *shipped;
  constexpr std::string_view kProvider = "executionprovider";
  const bool isProvider = wanted.ends_with(kProvider);
  if (isProvider) wanted.resize(wanted.size() - kProvider.size());
  std::vector<std::string> spellings;
  std::map<std::string, std::string_view> names;
  for (const Target& target : allTargets()) {
    for (const std::string_view each : std::vector{target.name} + target.aliases) {
      if (isProvider ? withoutDashes(each) == wanted : each == wanted) return target;
      names[spellings.emplace_back(each)] = target.name;
    }
  }
  for (const std::string_view each : shippedProfileNames())
    names[spellings.emplace_back(each)] = each;
  // There are so many short names that almost any word is within one letter of one of them.
  const auto isFar = [&](const std::string& each) {
    return !each.starts_with(wanted.substr(0, 1));
  };
  std::erase_if(spellings, isFar);
  if (const auto suggestion = wanted.size() > 2 ? closest(wanted, spellings) : std::nullopt)
    throw Error("unknown target '{}'; did you mean '{}'?", name, names.at(*suggestion));
  throw Error(
      "unknown target '{}'; --list-targets shows them all, and no-resize, --runner or a profile (a "
      ".json file) "
      "suits any other backend",
      name);
}

TypedTarget::TypedTarget(std::string_view typed) {
  if (isNamedAsProfile(typed)) path = typed;
  const size_t at = path ? std::string_view::npos : typed.find('@');
  target = &findTarget(typed.substr(0, at));
  if (at != std::string_view::npos) version = typed.substr(at + 1);
}

std::string TypedTarget::label() const {
  return path.value_or(std::string(target->name) + (version ? "@" + *version : ""));
}

std::string TypedTarget::title() const {
  const std::string_view title = target->title.empty() ? target->name : target->title;
  return path.value_or(std::string(title) + (version ? " " + *version : ""));
}

std::vector<const Target*> listedTargets() {
  std::vector<const Target*> targets;
  for (const Target& target : allTargets()) targets.push_back(&target);
  for (const std::string_view name : shippedProfileNames())
    targets.push_back(findShippedProfile(name));
  return targets;
}

std::string listTargets() {
  std::string text;
  for (const Target* each : listedTargets()) {
    const Target& target = *each;
    text += fmt::format("{:<10} {}\n", target.name, target.summary);
    if (!isBackend(target)) continue;
    text += fmt::format("{:<10}   versions are those of {}\n", "", target.versionOf);
    for (const Basis basis : {Basis::Run, Basis::Source}) {
      std::string versions;
      for (const Release& release : target.releases) {
        if (release.basis == basis)
          versions += fmt::format("{}{}", versions.empty() ? "" : ", ", release.version);
      }
      if (!versions.empty())
        text +=
            fmt::format("{:<10}   {}: {}\n", "", basis == Basis::Run ? "run" : kNotRun, versions);
    }
    if (!target.aliases.empty())
      text += fmt::format("{:<10}   also named: {}\n", "", fmt::join(target.aliases, ", "));
    text += fmt::format("{:<10}   source: {}\n", "", target.source);
  }
  return text;
}

}  // namespace resize_fix
