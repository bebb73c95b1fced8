#include "lib/target/profile/measurements.h"

#include <fmt/ranges.h>

#include <set>

#include "lib/resize/compare.h"
#include "lib/support/error.h"
#include "lib/target/profile/features.h"
#include "lib/target/traits.h"

namespace resize_fix {
namespace {

constexpr size_t kMostFeatures = 40;
// With this many surprises or more, the cause is most likely something that no feature describes.
constexpr size_t kTooManySurprises = 3;

std::string describeKind(const NodeKind& kind) {
  if (kind.subject == kOpsetSubject)
    return kind.features.empty() ? "any model" : "models of opset " + kind.features.front();
  const std::string family = kind.family();
  const std::string subject =
      kind.subject == "Resize antialias" ? "antialiased Resize"
      : kind.resamples() && family != kind.subject
          ? fmt::format("{} in {} mode", family, kind.subject.substr(family.size() + 1))
          : kind.subject;
  return kind.features.empty()
             ? subject
             : fmt::format("{} with {}", subject, fmt::join(kind.features, " and "));
}

bool namesInterpretations(const std::vector<std::string>& texts, Mode mode) {
  std::set<std::string> unknown(texts.begin(), texts.end());
  for (size_t index = 0; index < Interpretation::kCount; ++index)
    unknown.erase(Interpretation::at(index).text(mode));
  return !texts.empty() && unknown.empty();
}

// Says what most of these probes have shown.
Measurements::Objection objectionFrom(std::vector<const Profile::FailedProbe*> probes,
                                      std::string what) {
  const auto refusals =
      std::ranges::partition(probes, std::not_fn(&Profile::FailedProbe::wasRefused));
  if (2 * refusals.size() <= probes.size()) return {Failure::Miscomputed, std::move(what)};
  return {Failure::Refused, std::move(what),
          (*std::ranges::min_element(refusals, {}, &Profile::FailedProbe::message))->message};
}

}  // namespace

void Measurements::Subject::forEachUnproved(Mask among, Depth depth,
                                            const std::function<bool(const Mask&)>& visit) const {
  constexpr std::array<size_t, kDepths.size()> kSizes{0, 1, 2, 2, 3};
  // Backends have separate kernels for the two layouts of an image.
  const Mask otherLayout = depth >= Depth::MainPairs && (among & nchw).any() ? nhwc : Mask();
  if (depth == Depth::MainPairs) among &= mainFeatures;
  std::vector<size_t> members;
  for (size_t number = 0; number < features.size(); ++number) {
    if (among[number]) members.push_back(number);
  }
  const std::function<bool(Mask, size_t, size_t)> extend = [&](Mask chosen, size_t from,
                                                               size_t missing) {
    const auto hasIt = [&](const Mask& each) { return (each & (chosen | otherLayout)) == chosen; };
    if (missing == 0) return std::ranges::any_of(passed, hasIt) || visit(chosen);
    for (size_t place = from; place < members.size(); ++place) {
      if (!extend(Mask(chosen).set(members[place]), place + 1, missing - 1)) return false;
    }
    return true;
  };
  extend({}, 0, kSizes.at(static_cast<size_t>(depth)));
}

bool Measurements::Subject::hasUnproved(const Mask& among, Depth depth) const {
  bool isFound = false;
  forEachUnproved(among, depth, [&](const Mask& /*combination*/) {
    isFound = true;
    return false;
  });
  return isFound;
}

std::optional<Measurements::Mask> Measurements::Subject::distrusted() const {
  if (usualDepth != Depth::MainPairs || surprises < kTooManySurprises) return std::nullopt;
  // Backends have separate code for these features, and so few probes have them that surprises
  // would not share them by chance.
  return inEverySurprise & maskOf({"rank 3", "rank 5", "a dynamic image"});
}

Measurements::Mask Measurements::Subject::maskOf(const std::vector<std::string>& names) const {
  Mask mask;
  for (const std::string& feature : names) {
    if (const auto found = numbers.find(feature); found != numbers.end()) mask.set(found->second);
  }
  return mask;
}

std::vector<std::string> Measurements::Subject::namesOf(const Mask& combination) const {
  std::vector<std::string> names;
  for (size_t number = 0; number < features.size(); ++number) {
    if (combination[number]) names.push_back(features[number]);
  }
  return names;
}

std::string Measurements::Subject::describe(const Mask& combination) const {
  return describeKind({name, namesOf(combination)});
}

Measurements::Measurements(Profile profile) : profile_(std::move(profile)) {
  std::vector<ResizeProbe> resizes;
  for (const auto* texts : {&profile_.correct, &profile_.misread}) {
    for (const std::string& text : *texts) {
      NodeKind kind = NodeKind::parse(text);
      const auto [subject, features] = enter(kind);
      subject->passed.push_back(features);
      takesDynamicShapes_ |= kind.isDynamic();
      if (kind.family() == "Resize") resizes.push_back({std::move(kind)});
    }
  }
  for (const Profile::FailedProbe& probe : profile_.failures) {
    for (const std::string& text : probe.kinds) {
      if (!text.starts_with("Resize ")) continue;
      resizes.push_back({NodeKind::parse(text), &probe});
      // This rejects a kind with too many features before its pairs are counted.
      enter(resizes.back().kind);
    }
  }
  commonCauses_ = findCommonCauses(resizes);
  for (const Profile::FailedProbe& probe : profile_.failures) addFailure(probe);
  for (const auto& [kernel, fitting] : profile_.interpretations) {
    const auto general = profile_.interpretations.find(kernel.substr(0, kernel.rfind(", ")));
    if (general != profile_.interpretations.end() && !general->second.empty() &&
        std::ranges::count(fitting, general->second.front()) == 0)
      (kernel.ends_with("NHWC") ? hasKernelsForNhwc_ : hasKernelsForWholeFactors_) = true;
  }
}

void Measurements::addFailure(const Profile::FailedProbe& probe) {
  FailedProbe failure{&probe};
  for (const std::string& text : probe.kinds) {
    const NodeKind kind = NodeKind::parse(text);
    const auto [subject, features] = failure.kinds.emplace_back(enter(kind));
    if (auto cause = objectionFromCommonCause(kind)) {
      failure.commonCause = std::move(cause);
      failure.depth = std::min(failure.depth, Depth::Features);
    }
    subject->suspects.push_back({features, failures_.size()});
    for (const Depth depth : kDepths) {
      if (depth < failure.depth && subject->hasUnproved(features, depth)) failure.depth = depth;
    }
  }
  for (const auto& [subject, features] : failure.kinds) {
    subject->isErratic |= failure.depth > Depth::Features;
    if (failure.depth <= Depth::Pairs) continue;
    ++subject->surprises;
    subject->inEverySurprise &= features;
  }
  failures_.push_back(std::move(failure));
}

std::pair<Measurements::Subject*, Measurements::Mask> Measurements::enter(const NodeKind& kind) {
  const auto [found, isNewSubject] = subjects_.try_emplace(kind.subject, Subject{kind.subject});
  Subject& subject = found->second;
  if (isNewSubject && kind.resamples()) subject.usualDepth = Depth::MainPairs;
  Mask mask;
  for (const std::string& feature : kind.features) {
    const auto [entry, isNew] = subject.numbers.try_emplace(feature, subject.features.size());
    if (entry->second >= mask.size() || kind.features.size() > kMostFeatures)
      throw Error("it is damaged: an operator has more features than any that the tool writes");
    mask.set(entry->second);
    if (!isNew) continue;
    subject.features.push_back(feature);
    subject.nchw[entry->second] = feature == "NCHW";
    subject.nhwc[entry->second] = feature.starts_with("NHWC");
    subject.mainFeatures[entry->second] = !isMinorFeature(feature);
  }
  return {&subject, mask};
}

std::optional<Measurements::Blame> Measurements::blame(const Subject& subject, const Mask& among,
                                                       Depth depth) const {
  std::optional<Blame> best;
  subject.forEachUnproved(among, depth, [&](const Mask& combination) {
    std::vector<const Profile::FailedProbe*> probes;
    for (const Suspect& suspect : subject.suspects) {
      const FailedProbe& failure = failures_[suspect.failure];
      if (failure.depth == depth && (suspect.features & combination) == combination)
        probes.push_back(failure.probe);
    }
    if (best && probes.size() <= best->failures) return true;
    best = {{Failure::Unmeasured, subject.describe(combination)}, probes.size()};
    // A single failure could have been caused by any of its combinations.
    if (probes.size() > 1) best->objection = objectionFrom(probes, subject.describe(combination));
    return true;
  });
  return best;
}

std::optional<Measurements::Objection> Measurements::objectionFromCommonCause(
    const NodeKind& kind) const {
  for (const CommonCause& cause : commonCauses_) {
    if (cause.appliesTo(kind))
      return objectionFrom(cause.failures, describeKind({kind.subject, cause.features}));
  }
  return std::nullopt;
}

std::optional<Measurements::Objection> Measurements::objectionFromSurprises(
    const Subject& subject, const Mask& features, bool isToBeWritten) const {
  const auto unreliable = [&](const Mask& those = {}) {
    return Objection{
        Failure::Unmeasured,
        subject.describe(those) + " reliably: it failed on nodes like others that passed"};
  };
  const bool resamples = subject.usualDepth == Depth::MainPairs;
  const std::optional<Mask> distrusted = subject.distrusted();
  if (distrusted && (features & *distrusted) == *distrusted) return unreliable(*distrusted);
  for (const Suspect& suspect : subject.suspects) {
    const FailedProbe& failure = failures_[suspect.failure];
    const Depth depth = failure.depth;
    // The features that all surprises share explain them, and this node does not have those
    // features.
    if (distrusted && depth > Depth::Pairs) continue;
    const Mask shared = features & suspect.features;
    if (depth == Depth::Beyond) {
      // No combination explains this failure, so whatever has most of its features is distrusted.
      if (4 * shared.count() > 3 * suspect.features.count()) return unreliable();
    } else if (const auto blamed =
                   depth > subject.usualDepth ? blame(subject, shared, depth) : std::nullopt) {
      return blamed->objection;
    } else if (isToBeWritten && resamples && depth > Depth::Features &&
               !failure.probe->wasRefused && subject.hasUnproved(shared, Depth::Triples)) {
      // The cause of this wrong output may be three features, and not the pair that is blamed.
      return unreliable();
    }
  }
  return std::nullopt;
}

// The modes of one operator share much of a backend's code, and so its faults.
std::optional<Measurements::Objection> Measurements::objectionFromOtherModes(
    const Subject& subject, const NodeKind& kind) const {
  std::optional<Objection> objection;
  for (const auto& entry : subjects_) {
    const Subject& other = entry.second;
    if (!kind.resamples() || other.usualDepth != Depth::MainPairs ||
        !other.name.starts_with(kind.family()))
      continue;
    const Mask shared = other.distrusted().value_or(Mask());
    if ((other.maskOf(kind.features) & shared) != shared) continue;
    for (const Suspect& suspect : other.suspects) {
      const Depth depth = failures_[suspect.failure].depth;
      if (objection || depth != Depth::Triples) continue;
      other.forEachUnproved(other.maskOf(kind.features) & suspect.features, depth,
                            [&](const Mask& there) {
                              const Mask here = subject.maskOf(other.namesOf(there));
                              if (subject.hasUnproved(here, depth))
                                objection = {Failure::Unmeasured, subject.describe(here)};
                              return !objection;
                            });
    }
  }
  return objection;
}

std::optional<Measurements::Objection> Measurements::objectionTo(const NodeKind& kind) const {
  return objectionUpTo(kind, Depth::Features);
}

std::optional<Measurements::Objection> Measurements::objectionToWriting(
    const NodeKind& kind) const {
  if (!kind.resamples()) {
    const auto found = subjects_.find(kind.subject);
    if (found == subjects_.end() || !found->second.isErratic) return std::nullopt;
    return Objection{Failure::Doubted, kind.subject};
  }
  if (!kind.has(kEnlarging) && !kind.has(kShrinking))
    return Objection{Failure::Unmeasured, "a Resize that changes nothing"};
  if (auto objection = objectionUpTo(kind, Depth::Pairs)) return objection;
  if (kind.has(kFractionalFactor) || kind.has(kShrinking))
    return Objection{Failure::Doubted, "a Resize that does not enlarge by a whole factor"};
  return std::nullopt;
}

std::optional<Measurements::Objection> Measurements::objectionUpTo(const NodeKind& kind,
                                                                   Depth least) const {
  const auto found = subjects_.find(kind.subject);
  if (found == subjects_.end())
    return Objection{Failure::Unmeasured,
                     describeKind(kind.subject == kOpsetSubject ? kind : NodeKind{kind.subject})};
  if (auto objection = objectionFromCommonCause(kind)) return objection;
  const Subject& subject = found->second;
  const Mask features = subject.maskOf(kind.features);
  std::optional<Objection> unmeasured;
  for (const std::string& feature : kind.features) {
    if (!unmeasured && !subject.numbers.contains(feature))
      unmeasured = {Failure::Unmeasured, describeKind({kind.subject, {feature}})};
  }
  for (const Depth depth : kDepths) {
    const auto blamed = depth <= std::max(subject.usualDepth, least)
                            ? blame(subject, features, depth)
                            : std::nullopt;
    if (blamed && blamed->objection.failure != Failure::Unmeasured) return blamed->objection;
    if (blamed && !unmeasured) unmeasured = blamed->objection;
  }
  if (unmeasured) return unmeasured;
  if (kind.mayHaveAnySize()) {
    const Mask sizes = subject.maskOf({std::string(kLongInput), std::string(kLongWidth),
                                       std::string(kLongHeight), std::string(kLongOutput)});
    if (const auto blamed = blame(subject, sizes, Depth::Features); blamed && blamed->failures > 1)
      return blamed->objection;
  }
  const auto surprise = objectionFromSurprises(subject, features, least > Depth::Features);
  return surprise ? surprise : objectionFromOtherModes(subject, kind);
}

std::vector<std::string> Measurements::distrustedModes() const {
  std::vector<std::string> modes;
  for (const auto& [name, subject] : subjects_) {
    if (const auto those = subject.distrusted()) modes.push_back(subject.describe(*those));
  }
  return modes;
}

size_t Measurements::surprisesOf(const std::string& subject) const {
  const auto found = subjects_.find(subject);
  return found != subjects_.end() ? found->second.surprises : 0;
}

std::optional<Measurements::Objection> Measurements::objectionTo(
    const std::optional<NodeKind>& kind, int opset) const {
  if (!kind) return std::nullopt;
  auto objection = objectionTo(kindOfOpset(opset));
  if (!objection) return objectionTo(*kind);
  for (int distance = 1; distance < 32; ++distance) {
    for (const int other : {opset - distance, opset + distance}) {
      if (objectionTo(kindOfOpset(other))) continue;
      return Objection{objection->failure,
                       fmt::format("models of opset {} (add '--opset {}')", opset, other)};
    }
  }
  return objection;
}

std::optional<Interpretation> Measurements::misreadingOf(const Resize& resize) const {
  const std::string kernel = kernelOf(resize);
  auto found = profile_.interpretations.find(kernel);
  const bool isApart =
      (hasKernelsForNhwc_ && kernel.ends_with("NHWC")) ||
      (hasKernelsForWholeFactors_ && traits::nearest(resize) && traits::hasWholeFactors(resize));
  if (found == profile_.interpretations.end() && !isApart)
    found = profile_.interpretations.find(attributesOf(resize));
  const Interpretations possible = possibleInterpretations(resize);
  const size_t own = Interpretation::of(resize).index();
  const Mode mode = resize.kernel.mode;
  if (found != profile_.interpretations.end() &&
      found->second == std::vector{Interpretation::at(own).text(mode)})
    return std::nullopt;
  // A list that this release cannot read rules out nothing.
  if (found != profile_.interpretations.end() && !namesInterpretations(found->second, mode))
    found = profile_.interpretations.end();
  std::optional<Interpretation> misreading;
  auto likeliest = static_cast<ptrdiff_t>(Interpretation::kCount);
  for (size_t index = 0; index < possible.size(); ++index) {
    if (!possible[index] || index == own) continue;
    const Interpretation each = Interpretation::at(index);
    ptrdiff_t place = 0;
    if (found != profile_.interpretations.end()) {
      place = std::ranges::find(found->second, each.text(mode)) - found->second.begin();
      if (place == std::ssize(found->second)) continue;
    }
    const Resize read = each.appliedTo(resize);
    const auto differs = [&](Arithmetic arithmetic) {
      return findDifference(resize, read, arithmetic).has_value();
    };
    if (place < likeliest && std::ranges::any_of(possibleArithmetics(), differs))
      std::tie(misreading, likeliest) = std::pair(each, place);
  }
  return misreading;
}

std::vector<Measurements::Objection> Measurements::causes() const {
  std::vector<Objection> causes;
  for (const FailedProbe& failure : failures_) {
    Blame best{{Failure::Miscomputed, "a model like others that passed"}, 0};
    for (const auto& [subject, features] : failure.kinds) {
      auto blamed =
          failure.depth != Depth::Beyond ? blame(*subject, features, failure.depth) : std::nullopt;
      if (!blamed) continue;
      // An operator that the backend's message names is the likeliest cause.
      if (failure.probe->message.find(subject->name) != std::string::npos)
        blamed->failures += failures_.size();
      if (blamed->failures > best.failures) best = *blamed;
    }
    if (failure.commonCause) best.objection = *failure.commonCause;
    causes.push_back({failure.probe->wasRefused ? Failure::Refused : Failure::Miscomputed,
                      best.objection.what, failure.probe->message});
  }
  return causes;
}

}  // namespace resize_fix
