#include "lib/target/profile/profile_target.h"

#include <mutex>

#include "lib/os/input_file.h"
#include "lib/os/platform.h"
#include "lib/support/error.h"
#include "lib/support/text.h"
#include "lib/target/profile/measurements.h"

namespace resize_fix {
namespace {

const std::map<std::string_view, std::string_view>& shippedProfiles() {
  static const std::map<std::string_view, std::string_view> kTexts{
#include "profile_list.inc"
  };
  return kTexts;
}

// A Target with all that it refers to.
class MeasuredTarget {
 public:
  MeasuredTarget(std::string name, std::string path, std::string_view text)
      : name_(std::move(name)), path_(std::move(path)), measurements_(Profile::fromJson(text)) {
    const Profile& profile = measurements_.profile();
    // Of "0.27.0.post1", only the numbers can be compared.
    version_ =
        profile.backendVersion.substr(0, profile.backendVersion.find_first_not_of("0123456789."));
    version_.erase(version_.find_last_not_of('.') + 1);
    Release release{.version = version_,
                    .basis = Basis::Run,
                    .misreadings = {misreading()},
                    .arithmetics = possibleArithmetics(),
                    .measurements = &measurements_};
    if (!measurements_.takesDynamicShapes())
      release.modelLimits.push_back(ModelLimit::DynamicShapes);
    if (profile.precision != ElementType::Float)
      release.modelLimits.push_back(ModelLimit::LowPrecision);
    target_ = {.name = name_,
               .summary = "Measured with --write-profile",
               .versionOf = name_,
               .source = path_,
               .releases = {release},
               // Most probes of replacements have these.
               .firstForms = {Form::Gather, Form::WeightedGather},
               .preferences = {Preference::ScalesAsWritten},
               .lowPrecision = profile.precision};
  }
  MeasuredTarget(const MeasuredTarget&) = delete;
  MeasuredTarget& operator=(const MeasuredTarget&) = delete;

  [[nodiscard]] const Target& target() const { return target_; }

 private:
  [[nodiscard]] Misreading misreading() const {
    return {.what = "may sample as",
            .apply =
                [this](Resize& resize) {
                  if (const auto other = measurements_.misreadingOf(resize))
                    resize = other->appliedTo(resize);
                },
            .value =
                [this](const Resize& resize) {
                  return measurements_.misreadingOf(resize).value().text(resize.kernel.mode);
                }};
  }

  std::string name_;
  std::string path_;
  std::string version_;
  Measurements measurements_;
  Target target_;
};

// Like the built-in targets, these live as long as the program.
const Target& measuredTarget(const std::string& name, const std::string& path,
                             std::string_view text) {
  static std::mutex mutex;
  static std::map<std::pair<std::string, size_t>, MeasuredTarget> targets;
  const std::scoped_lock lock(mutex);
  return targets.try_emplace({path, std::hash<std::string_view>()(text)}, name, path, text)
      .first->second.target();
}

}  // namespace

bool isNamedAsProfile(std::string_view name) {
  return lowercase(std::string(name)).ends_with(".json");
}

const Target& targetInFile(const std::string& path) try {
  const auto status = platform::statusOf(path);
  if (status && status->kind != platform::FileStatus::Kind::Regular)
    throw Error("it is not a regular file");
  const InputFile file = InputFile::open(path);
  if (file.size() > kLargestProfile)
    throw Error("it has {} bytes, and a profile has at most {}", file.size(), kLargestProfile);
  return measuredTarget(std::filesystem::path(path).filename().string(), path,
                        file.read(0, file.size()));
} catch (const Error& error) {
  throw Error("the profile {}: {}", path, error.what());
}

std::vector<std::string_view> shippedProfileNames() {
  std::vector<std::string_view> names;
  for (const auto& [name, text] : shippedProfiles()) names.push_back(name);
  return names;
}

const Target* findShippedProfile(std::string_view name) {
  const auto found = shippedProfiles().find(name);
  if (found == shippedProfiles().end()) return nullptr;
  return &measuredTarget(std::string(name), fmt::format("profiles/{}.json", name), found->second);
}

}  // namespace resize_fix
