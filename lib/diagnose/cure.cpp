#include "lib/diagnose/cure.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <list>
#include <ranges>

#include "lib/execute/node_samples.h"
#include "lib/support/text.h"

namespace resize_fix {

class Healer::Round {
  struct Remedy {
    Choice choice;
    // `parts` test the nodes between their neighbours, and `attempts` test each node alone.
    std::vector<Part> parts{};
    std::vector<Attempt*> attempts{};
  };

  // The Resize nodes of one failing part, and their surroundings.
  struct Patient {
    const FailingPart* failure;
    // The activations to compute. They have names of the original, which every version keeps.
    std::vector<std::string> window;
    std::vector<Remedy> remedies{};
    std::set<std::string> keys{};
    std::optional<Choice> cure{};
  };

 public:
  Round(Healer& healer, Specimen& result, const Request& options, const Bisection& bisection)
      : healer_(healer),
        bench_(healer.bench_),
        result_(result),
        options_(options),
        bisection_(bisection),
        current_(bench_.original, options, bench_.pipeline) {}

  void admit(const Culprit& culprit) {
    patients_.push_back({&culprit.failure, windowOf(culprit)});
    for (const std::string& address : culprit.failure.resizes) {
      if (const auto pair = current_.pairs.find(address); pair != current_.pairs.end())
        healer_.failed_.emplace(address, pair->second.after.model());
    }
  }

  std::map<std::string, Choice> run() && {
    for (const bool likely : {true, false}) {
      forEachChoice(options_, likely, std::bind_front(&Round::addRemedies, this));
      tryRemedies();
    }
    std::map<std::string, Choice> choices;
    for (const Patient& patient : patients_) {
      for (const std::string& address : patient.failure->resizes) {
        if (patient.cure) choices.emplace(address, *patient.cure);
      }
    }
    return choices;
  }

 private:
  // The activations of the failing part and of the Resize nodes, with one operation before and
  // after each. Operations that fail for another reason are left out.
  std::vector<std::string> windowOf(const Culprit& culprit) {
    Outline& outline = result_.outline();
    const Values inPart = outline.activationsIn(culprit.part.value());
    std::unordered_set<const Value*> core(inPart.begin(), inPart.end());
    for (const Value* activation : outline.activations()) {
      for (const Node* node : outline.stepTo(*activation).nodes) {
        if (std::ranges::find_first_of(culprit.failure.resizes, outline.resizesOf(*node)) !=
            culprit.failure.resizes.end())
          core.insert(activation);
      }
    }
    std::unordered_set<const Value*> neighbours;
    for (const Value* activation : outline.activations()) {
      for (const Value* before : outline.stepTo(*activation).inputs) {
        if (core.contains(activation)) neighbours.insert(before);
        if (core.contains(before)) neighbours.insert(activation);
      }
    }
    std::vector<std::string> names;
    for (const Value* each : outline.activations()) {
      const bool isSound = neighbours.contains(each) && !bisection_.suspect.contains(each->name);
      if ((core.contains(each) || isSound) && bench_.original.find(each->name) != nullptr)
        names.push_back(each->name);
    }
    return names;
  }

  std::vector<Part> partsIn(Outline& outline, const Patient& patient) {
    Values activations;
    for (const std::string& name : patient.window) {
      const Value* value = outline.subject().find(name);
      if (value != nullptr && outline.isActivation(*value)) activations.push_back(value);
    }
    return outline.cover(activations, [&](const Value& value) {
      if (bench_.original.find(value.name) == nullptr ||
          std::ranges::count(activations, &value) > 0)
        return false;
      // Shape arithmetic that fails by itself is no fault of the Resize.
      return outline.isActivation(value) || (bisection_.suspect.contains(value.name) &&
                                             outline.resizesOf(*value.producer).empty());
    });
  }

  // Returns whether any of the nodes can be written that way.
  bool addRemedies(Choice choice, const std::string& name) {
    Request options = options_;
    std::vector<std::pair<Patient*, Choice>> treated;
    for (Patient& patient : patients_) {
      if (patient.cure) continue;
      choice.verdict = verdictOn(*patient.failure, bench_.device.name);
      treated.emplace_back(&patient, choice);
      for (const std::string& address : patient.failure->resizes)
        options.choices.insert_or_assign(address, choice);
    }
    if (treated.empty()) return false;
    bench_.time.renew(fmt::format("planning {}", name));
    const Version version(bench_.original, options, bench_.pipeline);
    Outline& outline = outlines_.emplace_back(version.file, bench_.original, result_.reference());
    bool exists = false;
    for (auto& [patient, made] : treated) {
      for (const std::string& address : patient->failure->resizes)
        exists |= version.followed.contains(address);
      addRemedy(*patient, {std::move(made), partsIn(outline, *patient)}, version);
    }
    return exists;
  }

  void addRemedy(Patient& patient, Remedy remedy, const Version& version) {
    bool isNew = false;
    std::string key;
    for (const std::string& address : patient.failure->resizes) {
      const auto pair = version.pairs.find(address);
      if (pair == version.pairs.end() ||
          version.isFaulty(nameOf(*bench_.original.find(address)->producer)))
        return;
      isNew |= !healer_.failed_.contains({address, pair->second.after.model()});
      key += hashOf(pair->second.after.model());
      try {
        remedy.attempts.push_back(&healer_.trials_.attemptOf(
            pair->second, samplesOf(pair->second, healer_.unlowered_, bench_.original)));
      } catch (const Error&) {
        // Some nodes cannot be run alone. The run with their neighbours then decides.
        continue;
      }
    }
    if (isNew && !remedy.parts.empty() && patient.keys.insert(key).second)
      patient.remedies.push_back(std::move(remedy));
  }

  [[nodiscard]] bool fits(const Remedy& remedy) const {
    return std::ranges::all_of(remedy.parts, [&](const Part& part) {
      const Symptom* symptom = result_.symptomOf(part);
      return symptom != nullptr && !*symptom;
    });
  }

  void tryRemedies() {
    std::vector<Part> parts;
    for (const Patient& patient : patients_) {
      for (const Remedy& remedy : patient.remedies)
        parts.insert(parts.end(), remedy.parts.begin(), remedy.parts.end());
    }
    result_.run("other replacements between their neighbours", parts, [](size_t) { return true; });
    // Later layers may hide a small error, which the node alone shows.
    std::vector<std::vector<Attempt*>> lists;
    for (Patient& patient : patients_) {
      std::erase_if(patient.remedies, [&](const Remedy& remedy) { return !fits(remedy); });
      for (const Remedy& remedy : patient.remedies) {
        for (Attempt* attempt : remedy.attempts) lists.push_back({attempt});
      }
    }
    healer_.trials_.run("those replacements alone", lists);
    for (Patient& patient : patients_) {
      for (const Remedy& remedy : std::exchange(patient.remedies, {})) {
        if (!patient.cure && std::ranges::all_of(remedy.attempts, &Attempt::isRight))
          patient.cure = remedy.choice;
      }
    }
    outlines_.clear();
  }

  Healer& healer_;
  Bench& bench_;
  Specimen& result_;
  const Request& options_;
  const Bisection& bisection_;
  Version current_;
  std::vector<Patient> patients_;
  // The outlines of the model versions that the remedies' parts belong to.
  std::list<Outline> outlines_;
};

Healer::Healer(Bench& bench, const Request& options)
    : bench_(bench),
      unlowered_(unloweredOf(bench.original.file(), options, bench.pipeline)),
      trials_(bench.device, bench.options) {}

std::map<std::string, Choice> Healer::cure(Specimen& result, const Request& options,
                                           const Bisection& bisection,
                                           const std::set<std::string>& hopeless) {
  Round round(*this, result, options, bisection);
  for (const Culprit& culprit : bisection.culprits) {
    if (!culprit.failure.resizes.empty() && !hopeless.contains(culprit.failure.node.key()))
      round.admit(culprit);
  }
  return std::move(round).run();
}

Verdict verdictOn(const FailingPart& failure, const std::string& backend) {
  constexpr size_t kMostNamed = 4;
  constexpr std::array kVerbs{"", "is wrong for", "refuses", "crashes on", "hangs on"};
  std::string subject = failure.nodes.empty() ? "the whole model, but no part of it alone" : "it";
  if (!failure.replacement.empty())
    subject = fmt::format("what replaces it, at {}", failure.replacement);
  if (const auto& others = failure.accomplices; !others.empty())
    subject += fmt::format(
        " together with {}{}", fmt::join(others | std::views::take(kMostNamed), ", "),
        others.size() > kMostNamed ? " and " + counted(others.size() - kMostNamed, "other node")
                                   : "");
  const Symptom& symptom = failure.symptom;
  return {symptom.gaveOutput() ? Failure::Miscomputed : Failure::Refused,
          fmt::format("{} {} {}: {}", backend, kVerbs.at(static_cast<size_t>(symptom.kind)),
                      subject, symptom.message)};
}

}  // namespace resize_fix
