#include "lib/profiler/conclusions.h"

#include "lib/target/profile/features.h"

namespace resize_fix {
namespace {

// Pairs of a subject and a feature.
std::set<std::pair<std::string, std::string>> featuresOfCorrect(
    const std::vector<ProbeEntry>& probes) {
  std::set<std::pair<std::string, std::string>> features;
  for (const ProbeEntry& probe : probes) {
    if (!probe.answer || probe.answer->outcome != ProbeAnswer::Outcome::Correct) continue;
    const NodeKind& kind = probe.kinds.back();
    for (const std::string& feature : kind.features) features.emplace(kind.subject, feature);
  }
  return features;
}

}  // namespace

Conclusions::Conclusions(const std::vector<ProbeEntry>& probes) : probes_(probes) {
  std::map<std::string, std::vector<const ProbeEntry*>> fitting;
  for (const ProbeEntry& probe : probes) {
    if (probe.answer && probe.answer->fits.any()) fitting[probe.attributes].push_back(&probe);
  }
  for (const auto& [attributes, each] : fitting) fits_.emplace(attributes, fitTo(each));
}

Conclusions::Fit Conclusions::fitTo(const std::vector<const ProbeEntry*>& probes) {
  const size_t own = probes.front()->own;
  // The number of answers that one interpretation fits, and the other does not.
  const auto lead = [&](size_t one, size_t other) {
    return std::ranges::count_if(probes, [&](const ProbeEntry* probe) {
      return probe->answer->fits[one] && !probe->answer->fits[other];
    });
  };
  Fit fit{probes.front()->mode, own};
  for (size_t index = 0; index < Interpretation::kCount; ++index) {
    if (lead(index, fit.likeliest) > lead(fit.likeliest, index)) fit.likeliest = index;
  }
  // A backend that follows the attributes in some of its kernels should keep its nodes there.
  if (2 * lead(own, fit.likeliest) >= lead(fit.likeliest, own)) fit.likeliest = own;
  fit.remaining.set();
  for (const ProbeEntry* probe : probes) {
    const ProbeAnswer& answer = probe->answer.value();
    if (answer.fits[fit.likeliest]) {
      fit.remaining &= answer.fits;
    } else if (answer.outcome == ProbeAnswer::Outcome::Wrong) {
      fit.elsewhere |= answer.fits;
    }
  }
  // Whether the backend uses the scale is covered by a separate feature: a fractional output size.
  fit.elsewhere.reset(fit.likeliest ^ 1U);
  return fit;
}

Conclusions::Lesson Conclusions::lessonOf(const ProbeEntry& probe) const {
  if (!probe.answer) return Lesson::None;
  const ProbeAnswer& answer = *probe.answer;
  const bool isCorrect = answer.outcome == ProbeAnswer::Outcome::Correct;
  if (answer.fits.none()) return isCorrect ? Lesson::Passed : Lesson::Failed;
  const Fit& fit = fits_.at(probe.attributes);
  if (!isCorrect && !answer.fits[fit.likeliest]) return Lesson::Failed;
  return (answer.fits & fit.elsewhere & ~fit.remaining).any() ? Lesson::None : Lesson::Passed;
}

bool Conclusions::hasOtherValuesThanMisread(const ProbeEntry& probe) const {
  const ProbeAnswer& answer = probe.answer.value();
  if (answer.outcome != ProbeAnswer::Outcome::Wrong || answer.fits.any() ||
      answer.message == ProbeAnswer::kOtherShape)
    return false;
  const auto found = fits_.find(probe.attributes);
  if (found == fits_.end() || found->second.likeliest == probe.own) return false;
  const NodeKind& kind = probe.kinds.back();
  return probe.visible[found->second.likeliest] || kind.isDynamic() || kind.has(kListAtRunTime);
}

Interpretations Conclusions::remainingFor(const std::string& attributes) const {
  const auto found = fits_.find(attributes);
  return found != fits_.end() ? found->second.remaining : Interpretations().set();
}

Profile Conclusions::profile() const {
  Profile profile;
  for (const auto& [attributes, fit] : fits_) {
    std::vector<std::string>& texts = profile.interpretations[attributes];
    texts.push_back(Interpretation::at(fit.likeliest).text(fit.mode));
    for (size_t index = 0; index < Interpretation::kCount; ++index) {
      if (fit.remaining[index] && index != fit.likeliest)
        texts.push_back(Interpretation::at(index).text(fit.mode));
    }
  }
  const auto shown = featuresOfCorrect(probes_);
  for (const ProbeEntry& probe : probes_) {
    profile.probes += probe.answer ? 1 : 0;
    if (lessonOf(probe) != Lesson::Passed) continue;
    for (NodeKind kind : probe.kinds) {
      const bool isWrong = kind.resamples() && probe.answer->outcome == ProbeAnswer::Outcome::Wrong;
      // These features affect the correct output, but may have no effect at the positions that the
      // backend samples instead.
      std::vector fragile{kDistinctEnd, kExcludeOutside, kCubicCoefficient, kLoneSignal};
      if (kind.subject == "Resize antialias") fragile.push_back(kShrinking);
      for (const std::string_view feature : fragile) {
        if (isWrong && !shown.contains({kind.subject, std::string(feature)}))
          std::erase(kind.features, feature);
      }
      (isWrong ? profile.misread : profile.correct).insert(kind.text());
    }
  }
  for (const ProbeEntry& probe : probes_) {
    if (lessonOf(probe) != Lesson::Failed) continue;
    Profile::FailedProbe failure{
        {}, probe.answer->outcome == ProbeAnswer::Outcome::Refused, probe.answer->message};
    for (NodeKind kind : probe.kinds) {
      // The node would not be trusted anyway, so its failure is no surprise.
      if (kind.resamples() && hasOtherValuesThanMisread(probe))
        kind.features.emplace_back("attributes that it misreads");
      if (kind.resamples() || !profile.correct.contains(kind.text()))
        failure.kinds.insert(kind.text());
    }
    profile.failures.insert(std::move(failure));
  }
  return profile;
}

}  // namespace resize_fix
