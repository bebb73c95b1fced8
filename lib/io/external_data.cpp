#include "lib/io/external_data.h"

#include <onnx/onnx_pb.h>

#include <algorithm>

#include "lib/os/paths.h"
#include "lib/os/platform.h"
#include "lib/support/error.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

namespace fs = std::filesystem;

uint64_t wholeNumber(const onnx::StringStringEntryProto& entry) {
  const auto number = numberIn<uint64_t>(entry.value());
  if (!number)
    throw Error("its external data {} '{}' is not a non-negative whole number", entry.key(),
                entry.value());
  return *number;
}

void checkLocation(const std::string& location) {
  if (location.empty()) throw Error("its external data location is empty");
  if (location.find('\0') != std::string::npos)
    throw Error("its external data location holds a NUL byte");
  const fs::path path = fs::path(location).lexically_normal();
  if (path.has_root_path() || *path.begin() == "..") {
    throw Error(
        "its external data location '{}' {}; keep the data beside the model, under a relative name",
        location, path.has_root_path() ? "is absolute" : "leaves the model's folder");
  }
  // On Windows, a colon names an alternate data stream of a file, and a final dot or space is
  // dropped.
  const auto isDisguised = [](const fs::path& part) {
    const std::string name = part.string();
    return name.find(':') != std::string::npos || name.ends_with('.') || name.ends_with(' ');
  };
  if (platform::kIsWindows && std::ranges::any_of(path, isDisguised))
    throw Error("its external data location '{}' is no plain file name on Windows", location);
}

fs::path resolved(const fs::path& path) {
  const auto real = platform::realPath(path);
  if (!real) throw Error("cannot open {}: {}", path.string(), lastSystemError());
  return *real;
}

}  // namespace

std::optional<ExternalRange> externalRange(const onnx::TensorProto& tensor) {
  if (tensor.data_location() != onnx::TensorProto::EXTERNAL) return std::nullopt;
  ExternalRange range;
  for (const auto& entry : tensor.external_data()) {
    if (entry.key() == "location") range.location = entry.value();
    if (entry.key() == "offset") range.offset = wholeNumber(entry);
    if (entry.key() == "length") range.length = wholeNumber(entry);
  }
  checkLocation(range.location);
  return range;
}

void setExternalLocation(onnx::TensorProto& tensor, const std::string& location) {
  for (auto& entry : *tensor.mutable_external_data()) {
    if (entry.key() == "location") entry.set_value(location);
  }
}

void setExternalRange(onnx::TensorProto& tensor, const std::string& location, uint64_t offset,
                      uint64_t length) {
  tensor.set_data_location(onnx::TensorProto::EXTERNAL);
  tensor.clear_external_data();
  const auto add = [&](const char* key, const std::string& value) {
    auto& entry = *tensor.add_external_data();
    entry.set_key(key);
    entry.set_value(value);
  };
  add("location", location);
  add("offset", std::to_string(offset));
  add("length", std::to_string(length));
}

DataFolder DataFolder::at(const fs::path& folder) {
  DataFolder result;
  result.roots_.push_back(resolved(folder));
  return result;
}

DataFolder DataFolder::ofModel(const fs::path& model) {
  DataFolder result = at(folderOf(model));
  result.roots_.push_back(resolved(model).parent_path());
  return result;
}

bool DataFolder::contains(const fs::path& resolved) const {
  return std::ranges::any_of(roots_, [&](const fs::path& root) {
    return std::mismatch(root.begin(), root.end(), resolved.begin(), resolved.end()).first ==
           root.end();
  });
}

InputFile DataFolder::open(const std::string& location) const {
  const auto requireInside = [&](const fs::path& real) {
    if (contains(real)) return;
    throw Error(
        "the data file '{}' is a link that leaves the model's folder; if you trust it, "
        "replace the link by a copy of the file (cp -L)",
        location);
  };
  const auto real = platform::realPath(path() / location);
  if (!real) throw Error("cannot open the data file '{}': {}", location, lastSystemError());
  requireInside(*real);

  Descriptor opened = platform::open(*real, platform::Access::ReadUntrusted);
  if (!opened) throw Error("cannot open the data file '{}': {}", location, lastSystemError());
  // A folder on the way may have been swapped for a link since the first check.
  requireInside(platform::pathOf(opened).value_or(*real));
  try {
    return InputFile(std::move(opened));
  } catch (const Error&) {
    throw Error("the data file '{}' is not a regular file", location);
  }
}

}  // namespace resize_fix
