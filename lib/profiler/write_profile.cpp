#include "lib/profiler/write_profile.h"

#include <fmt/ranges.h>

#include "lib/execute/known_backends.h"
#include "lib/execute/probe.h"
#include "lib/io/transaction.h"
#include "lib/profiler/checkpoint.h"
#include "lib/profiler/planner.h"
#include "lib/profiler/scrub.h"
#include "lib/support/text.h"
#include "lib/target/profile/profile_target.h"

namespace resize_fix {
namespace {

class Profiler {
 public:
  Profiler(Device& device, const ProfileJob& job)
      : device_(device), job_(job), scrubber_(job.command) {}

  Profile run() && {
    measurePrecision();
    probes_ = drawProbes(!device_.getsStaticShapes);
    const VerifyOptions& limits = job_.limits;
    Checkpoint checkpoint(job_.path,
                          fmt::format("{} {} {} {} {} {}", job_.command, device_.name,
                                      device_.version, limits.absolute.value_or(-1),
                                      limits.relative.value_or(-1), limits.steps.value_or(-1)),
                          probes_);
    answered_ = checkpoint.restore();
    if (answered_ > 0)
      job_.log(fmt::format("going on from the {} in {}", counted(answered_, "answer"),
                           checkpoint.path()));
    checkpoint.save();
    for (Planner planner(probes_); runRound(planner);) checkpoint.save();

    Profile profile = Conclusions(probes_).profile();
    profile.precision = precisions_.products;
    // A plugin's name is a path.
    if (const KnownBackend* known = findKnownBackend(job_.limits.provider)) {
      profile.backend = known->name;
      profile.backendVersion = device_.version.substr(0, 100);
    }
    const std::string text = profile.toJson();
    Transaction({}).commitModel(platform::realPath(job_.path).value_or(job_.path), true,
                                [&](Sink& sink) { sink.write(text); });
    checkpoint.remove();
    return profile;
  }

 private:
  void measurePrecision() {
    device_.hasShownConvolution = true;
    try {
      probe(device_, job_.limits, std::nullopt);
    } catch (const DeviceError&) {
      // Some NPUs take only quantized models.
      quantized_ = ElementType::UInt8;
      probe(device_, job_.limits, quantized_);
      device_.precision = ElementType::Float16;
    }
    precisions_.plain = device_.precision.value();
    device_.hasShownConvolution = false;
    probeConvolution(device_);
    precisions_.products = device_.precision.value();
  }

  // False if there is nothing more to run.
  bool runRound(Planner& planner) {
    // Each crash costs another call, and each hang costs a minute. So a round ends after a few of
    // them, and the planner can react early.
    constexpr size_t kMostCrashes = 4;
    std::vector<ProbeModel> models;
    const std::vector<ProbeEntry*> round = planner.nextRound([&](const ProbeEntry& entry) {
      auto model = ProbeModel::of(entry);
      if (model) models.push_back(std::move(*model));
      return model.has_value();
    });
    if (round.empty()) return false;
    const std::string what = fmt::format("round {}", ++rounds_);
    job_.log(fmt::format("{}: {} gets {}; {} of at most 600 are done", what, device_.name,
                         counted(round.size(), "model"), answered_));

    // A Relu runs last, so that a device that has stopped responding is not mistaken for one that
    // refuses the probes.
    std::map<size_t, Run> runs;
    size_t crashes = 0;
    device_.run(
        {.what = what,
         .size = round.size() + 1,
         .make =
             [&](size_t index) {
               return index < round.size() ? models[index].trial : reluTrial(quantized_);
             },
         .take =
             [&](size_t index, Run run) {
               crashes += run.broke() ? 1 : 0;
               runs.emplace(index, std::move(run));
             },
         .isNeeded = [&](size_t index) { return crashes < kMostCrashes || index == round.size(); },
         .savesCalls = true});
    if (const Run last = std::move(runs.extract(round.size()).mapped()); !last)
      throw Error(
          "{} no longer runs a model with one Relu: {}. The {} so far are kept, and the same "
          "command goes on from there",
          device_.name, last.error, counted(answered_, "answer"));
    for (auto& [index, run] : runs) round[index]->answer = answerOf(models[index], std::move(run));
    answered_ += runs.size();
    return true;
  }

  [[nodiscard]] ProbeAnswer answerOf(const ProbeModel& model, Run run) const {
    constexpr auto kRefused = ProbeAnswer::Outcome::Refused;
    if (run.ending == Run::Ending::Hung) return {kRefused, kHung};
    if (run.broke()) return {kRefused, kCrashed};
    if (!run) return {kRefused, scrubber_.scrubbed(run.error)};
    return model.judge(std::move(run.outputs.at(Trial::kOutput)), precisions_, job_.limits,
                       device_.script.movesChannels);
  }

  Device& device_;
  const ProfileJob& job_;
  Scrubber scrubber_;
  std::optional<ElementType> quantized_;
  Precisions precisions_{};
  std::vector<ProbeEntry> probes_;
  size_t answered_ = 0;
  size_t rounds_ = 0;
};

}  // namespace

void checkProfilePath(const std::string& path) {
  if (!isNamedAsProfile(path))
    throw Error("the name of a profile must end in .json, or --target would not take it: {}", path);
  const auto status = platform::statusOf(path);
  if (!status) return;
  refuseReadOnly(path);
  if (status->kind == platform::FileStatus::Kind::Regular) {
    const InputFile file = InputFile::open(path);
    if (file.size() == 0 || startsAsProfile(file.read(0, std::min(file.size(), kLargestProfile))))
      return;
  }
  throw Error("--write-profile would overwrite {}, which is not a profile; nothing was written",
              path);
}

std::string writeProfile(Device& device, const ProfileJob& job) {
  const Measurements measurements(Profiler(device, job).run());
  return fmt::format(
      "{}\nWrote {}, from {} in {}. To use it:\n\n    onnx-resize-fix model.onnx -o fixed.onnx "
      "--target {}\n",
      summaryOf(measurements), printable(job.path), counted(measurements.profile().probes, "model"),
      counted(device.calls, "call"), printable(shellWord(job.path)));
}

}  // namespace resize_fix
