#include "lib/diagnose/shrink.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <sstream>

#include "lib/support/text.h"

namespace resize_fix {
namespace {

using ValueSet = std::unordered_set<const Value*>;
using Parts = std::vector<Part>;

// The most parts of one kind in a call to the device. A call can take minutes, and each model in it
// takes seconds.
constexpr size_t kWidth = 8;
// Together with the calls before and after shrinking, one failure then takes at most 20 calls.
constexpr size_t kMostCalls = 10;

std::string wordingOf(const std::string& message) {
  std::string wording;
  std::istringstream words(message);
  for (std::string word; words >> word;) {
    if (std::ranges::all_of(word, [](unsigned char each) { return std::isalpha(each) != 0; }))
      wording += word;
  }
  return wording;
}

// At most kWidth, evenly spaced.
Values someOf(const Values& values) {
  const size_t count = std::min(kWidth, values.size());
  Values some;
  for (size_t i = 0; i < count; ++i)
    some.push_back(values[(2 * i + 1) * values.size() / (2 * count)]);
  return some;
}

class Shrinker {
 public:
  Shrinker(Specimen& specimen, Part part, const std::function<void(const Part&)>& onRun)
      : specimen_(specimen),
        outline_(specimen.outline()),
        onRun_(onRun),
        part_(std::move(part)),
        symptom_(*specimen.symptomOf(part_)),
        lastCall_(specimen.bench().device.calls + kMostCalls) {}

  Part run() && {
    // Once no piece fails, the failure needs nodes that lie far apart.
    while (advance(pieces(), true) || advance(pieces(), false)) {
    }
    while (advance(trimmed(), true) || advance(withConstants(), true) ||
           advance(trimmed(), false)) {
    }
    return std::move(part_);
  }

 private:
  [[nodiscard]] Part cut(const Value& output, const ValueSet& more = {}) const {
    ValueSet cuts = more;
    cuts.insert(part_.inputs.begin(), part_.inputs.end());
    cuts.insert(part_.frozen.begin(), part_.frozen.end());
    return outline_.cut(output, [&](const Value& value) { return cuts.contains(&value); });
  }

  [[nodiscard]] Parts pieces() const {
    const Values activations = outline_.activationsIn(part_);
    Parts parts;
    if (activations.size() <= kWidth) {
      for (const Value* each : activations)
        parts.push_back(cut(*each, {activations.begin(), activations.end()}));
      return parts;
    }
    return piecesOf(outline_, activations, kWidth, [&](const Value& value) {
      return std::ranges::count(part_.frozen, &value) > 0;
    });
  }

  // Smaller versions of the part: without its end, without its start, or without one branch.
  [[nodiscard]] Parts trimmed() const {
    Values activations = outline_.activationsIn(part_);
    std::erase(activations, part_.output);
    Parts parts;
    for (const Value* each : someOf(activations)) {
      parts.push_back(cut(*each));
      parts.push_back(
          cut(*part_.output, {activations.begin(), std::ranges::find(activations, each) + 1}));
      if (activations.size() <= kWidth) parts.push_back(cut(*part_.output, {each}));
    }
    return smallestFirst(std::move(parts));
  }

  // Versions of the part with constants in place of its shape arithmetic and indices: all of them,
  // or all but one chain.
  [[nodiscard]] Parts withConstants() const {
    Values computed;
    ValueSet stored;
    for (const Node* node : part_.nodes) {
      const Value* value = node->output();
      if (value == nullptr || value == part_.output || !outline_.canFreeze(*value)) continue;
      if (value->isStored()) stored.insert(value);
      if (!value->isStored()) computed.push_back(value);
    }
    ValueSet all = stored;
    all.insert(computed.begin(), computed.end());
    Parts parts{cut(*part_.output, all), cut(*part_.output, stored)};
    for (const Value* each : someOf(computed)) {
      ValueSet others = all;
      for (const Value* value : dependantsOf(each)) others.erase(value);
      parts.push_back(cut(*part_.output, others));
      ValueSet one = stored;
      one.insert(each);
      parts.push_back(cut(*part_.output, one));
      // A backend may well compute an integer output wrongly in any model, but would not refuse it
      // with the same message. So this cut is tried only if the failing part gave no output.
      if (!symptom_.gaveOutput() && specimen_.reference().has(each->name))
        parts.push_back(cut(*each, stored));
    }
    return smallestFirst(std::move(parts));
  }

  // The result includes the value itself.
  [[nodiscard]] ValueSet dependantsOf(const Value* value) const {
    ValueSet found{value};
    for (const Node* node : part_.nodes) {
      if (std::ranges::any_of(readsOf(*node),
                              [&](const Value* read) { return found.contains(read); }))
        found.insert(node->outputs.begin(), node->outputs.end());
    }
    return found;
  }

  static Parts smallestFirst(Parts parts) {
    std::ranges::stable_sort(parts, {}, [](const Part& part) { return part.nodes.size(); });
    return parts;
  }

  // Continues with the first of these parts that fails. Unless `isStrict`, any message or size of
  // error counts as the same failure.
  bool advance(Parts parts, bool isStrict) {
    std::erase_if(parts, [&](const Part& part) {
      // Backends fail on any model without inputs, but with a different message.
      const bool needsInput = !isStrict || symptom_.kind != Symptom::Kind::Refused;
      return (part.inputs.empty() && needsInput) || part.nodes.size() >= part_.nodes.size();
    });
    const auto firstFailing = [&] {
      return std::ranges::find_if(parts, [&](const Part& part) {
        const Symptom* symptom = specimen_.symptomOf(part);
        return symptom != nullptr &&
               (isStrict ? isAlike(*symptom, symptom_) : symptom->kind == symptom_.kind);
      });
    };
    if (specimen_.bench().device.calls < lastCall_)
      specimen_.run(
          "parts of the " + counted(part_.nodes.size(), "node") + " that fail", parts,
          [&](size_t index) { return std::cmp_less(index, firstFailing() - parts.begin()); });
    std::ranges::for_each(parts, onRun_);
    const auto failing = firstFailing();
    if (failing == parts.end()) return false;
    symptom_ = *specimen_.symptomOf(*failing);
    part_ = std::move(*failing);
    return true;
  }

  Specimen& specimen_;
  Outline& outline_;
  const std::function<void(const Part&)>& onRun_;
  Part part_;
  Symptom symptom_;
  size_t lastCall_;
};

}  // namespace

std::vector<Part> piecesOf(Outline& outline, const Values& activations, size_t count,
                           const Outline::IsCut& isCut) {
  const ValueSet allowed(activations.begin(), activations.end());
  count = std::min(count, activations.size());
  const auto startOf = [&](size_t piece) {
    return activations.begin() + static_cast<ptrdiff_t>(piece * activations.size() / count);
  };
  Parts parts;
  for (size_t piece = 0; piece < count; ++piece) {
    const Values own(startOf(piece), startOf(piece + 1));
    ValueSet inside(own.begin(), own.end());
    for (const Value* activation : own) {
      for (const Value* before : outline.stepTo(*activation).inputs) {
        if (allowed.contains(before)) inside.insert(before);
      }
    }
    std::ranges::move(outline.cover(own,
                                    [&](const Value& value) {
                                      return isCut(value) || (outline.isActivation(value) &&
                                                              !inside.contains(&value));
                                    }),
                      std::back_inserter(parts));
  }
  return parts;
}

bool isAlike(const Symptom& part, const Symptom& whole) {
  if (part.kind != whole.kind) return false;
  if (part.kind == Symptom::Kind::Wrong) return part.error >= std::min(whole.error, 1.0) / 10;
  return part.kind != Symptom::Kind::Refused || wordingOf(part.message) == wordingOf(whole.message);
}

Part shrink(Specimen& specimen, Part part, const std::function<void(const Part&)>& onRun) {
  return Shrinker(specimen, std::move(part), onRun).run();
}

}  // namespace resize_fix
