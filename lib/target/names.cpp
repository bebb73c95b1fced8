#include "lib/target/names.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "lib/support/error.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

// Scripts may hold these, so none may go or change its target.
std::vector<std::string> aliasesOf(const Target& target) {
  static const std::map<std::string_view, std::string_view> kAliases = {
      {"ort-cpu", "ort onnxruntime cpu"},
      {"qnn-htp", "qnn htp qnn-npu hexagon"},
      {"qnn-gpu", "adreno"},
      {"directml", "dml"},
      {"finn", "finn-plus"},
      {"opencv", "cv2 opencv-dnn"},
      {"openvino", "ov"},
      {"ncnn", "pnnx"},
      {"tensorrt", "trt tensorrt-rtx nv-tensorrt-rtx"},
      {"ort-cuda", "cuda"},
      {"rknn", "rockchip rknpu"},
      {"litert", "tflite tensorflow-lite onnx2tf"}};
  const auto found = kAliases.find(target.name);
  return found != kAliases.end() ? split(found->second, ' ') : std::vector<std::string>();
}

std::string withoutDashes(std::string text) {
  std::erase(text, '-');
  return text;
}

}  // namespace

std::vector<std::string> backendNames() {
  std::vector<std::string> names;
  for (const Target& target : allTargets()) {
    if (isBackend(target)) names.emplace_back(target.name);
  }
  return names;
}

const Target& findTarget(std::string_view name) {
  std::string wanted = lowercase(std::string(name));
  constexpr std::string_view kProvider = "executionprovider";
  const bool isProvider = wanted.ends_with(kProvider);
  if (isProvider) wanted.resize(wanted.size() - kProvider.size());
  std::vector<std::string> spellings;
  std::map<std::string, std::string_view> names;
  for (const Target& target : allTargets()) {
    for (const std::string& each : std::vector{std::string(target.name)} + aliasesOf(target)) {
      if ((isProvider ? withoutDashes(each) : each) == wanted) return target;
      names[spellings.emplace_back(each)] = target.name;
    }
  }
  // Among so many short names, some are a letter away from any word.
  const auto isFar = [&](const std::string& each) {
    return !each.starts_with(wanted.substr(0, 1));
  };
  std::erase_if(spellings, isFar);
  if (const auto suggestion = wanted.size() > 2 ? closest(wanted, spellings) : std::nullopt)
    throw Error("unknown target '{}'; did you mean '{}'?", name, names.at(*suggestion));
  throw Error(
      "unknown target '{}'; --list-targets shows them all, and no-resize or --runner suits any "
      "other backend",
      name);
}

std::string labelOf(std::string_view typed) {
  const size_t at = std::min(typed.find('@'), typed.size());
  return fmt::format("{}{}", findTarget(typed.substr(0, at)).name, typed.substr(at));
}

std::string listTargets() {
  std::string text;
  for (const Target& target : allTargets()) {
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
    if (const auto aliases = aliasesOf(target); !aliases.empty())
      text += fmt::format("{:<10}   also named: {}\n", "", fmt::join(aliases, ", "));
    text += fmt::format("{:<10}   source: {}\n", "", target.source);
  }
  return text;
}

}  // namespace resize_fix
