#include "lib/diagnose/bisect.h"

#include <algorithm>
#include <deque>
#include <ranges>

#include "lib/diagnose/blame.h"
#include "lib/diagnose/shrink.h"
#include "lib/execute/probe.h"

namespace resize_fix {
namespace {

class Bisector {
 public:
  Bisector(Specimen& specimen, const WholeRun& whole)
      : specimen_(specimen),
        bench_(specimen.bench()),
        outline_(specimen.outline()),
        whole_(whole),
        symptom_(whole.symptom.value()) {}

  Bisection run(bool mayExcuse) && {
    try {
      specimen_.useSample(whole_.sample);
      searchPieces();
      result_.piecesAreCorrect =
          mayExcuse && result_.culprits.empty() && result_.unfinished.empty();
      if (!isExplained() && !result_.piecesAreCorrect) searchFromOutputs();
    } catch (const DeviceError&) {
      throw;
    } catch (const Error& error) {
      result_.unfinished = error.what();
    }
    if (!isExplained() && !result_.piecesAreCorrect)
      result_.culprits.push_back({{.position = outline_.nodes().size(), .symptom = symptom_}});
    // A device that has stopped working must not be mistaken for one that crashes on a node.
    if (symptom_.kind >= Symptom::Kind::Crashed && !hasPassed_)
      probe(bench_.device, bench_.options, quantizedTypeOf(outline_));
    std::ranges::stable_sort(result_.culprits, {},
                             [](const Culprit& each) { return each.failure.position; });
    for (const Value* value : skipped_) result_.suspect.insert(value->name);
    return std::move(result_);
  }

 private:
  static constexpr size_t kPieces = 16;
  // The number of false alarms that are allowed before the first failure is found.
  static constexpr size_t kMostFalseAlarms = 3;

  // Wrong values do not explain a refusal.
  [[nodiscard]] bool explains(const Symptom& symptom) const {
    return symptom && symptom.gaveOutput() == symptom_.gaveOutput();
  }

  [[nodiscard]] bool isExplained() const {
    return std::ranges::any_of(result_.culprits,
                               [&](const Culprit& each) { return explains(each.failure.symptom); });
  }

  // If the whole model ran, a piece that does not run fails only because it was cut out. An error
  // that 16-bit rounding can cause matters only if the whole model's error is about as small.
  [[nodiscard]] bool counts(const Symptom* symptom) const {
    constexpr double kFromRounding = 2e-2;
    if (symptom == nullptr || !*symptom) return false;
    if (!symptom->gaveOutput()) return !symptom_.gaveOutput();
    return !isNarrowFloat(bench_.device.precision.value()) || symptom->error > kFromRounding ||
           isAlike(*symptom, symptom_);
  }

  [[nodiscard]] bool isCut(const Value& value) const { return skipped_.contains(&value); }

  [[nodiscard]] bool isOutOfTime() const {
    return bench_.options.seconds > 0 && bench_.time.elapsed() > start_ + bench_.options.seconds;
  }

  std::vector<Part> split(Values activations, size_t count) {
    std::erase_if(activations,
                  [&](const Value* each) { return isCut(*each) || falseAlarms_.contains(each); });
    return piecesOf(outline_, activations, count, [&](const Value& value) { return isCut(value); });
  }

  void searchPieces() {
    const std::vector<Part> first = split(outline_.activations(), kPieces);
    std::deque<Part> waiting(first.begin(), first.end());
    while (!waiting.empty()) {
      const Symptom* symptom = specimen_.symptomOf(waiting.front());
      const bool needsRun = symptom == nullptr || counts(symptom);
      if (needsRun && isOutOfTime() && isExplained()) {
        result_.unfinished = bench_.time.describe() + " ended the search";
        return;
      }
      if (!isExplained() && falseAlarms_.size() >= kMostFalseAlarms) {
        result_.unfinished = "its pieces fail in other ways than the whole model";
        return;
      }
      if (needsRun && isStale(waiting.front())) {
        const std::vector<Part> rest = split(outline_.activationsIn(waiting.front()), 1);
        waiting.pop_front();
        waiting.insert(waiting.begin(), rest.begin(), rest.end());
      } else if (symptom == nullptr) {
        runNext(waiting);
      } else if (!needsRun || (isOutOfTime() && !explains(*symptom))) {
        waiting.pop_front();
      } else {
        pursue(waiting.front());
        if (failsOnAnyModel(first)) return;
      }
    }
  }

  // Whether the part contains a node that must be left out from now on.
  [[nodiscard]] bool isStale(const Part& part) const {
    return std::ranges::any_of(part.nodes, [&](const Node* node) {
      return std::ranges::any_of(node->outputs, [&](const Value* output) {
        return skipped_.contains(output) || falseAlarms_.contains(output);
      });
    });
  }

  void runNext(const std::deque<Part>& waiting) {
    std::vector<Part> parts;
    for (const Part& part : waiting) {
      if (parts.size() < 2 * kPieces && specimen_.symptomOf(part) == nullptr &&
          (parts.empty() || !isStale(part)))
        parts.push_back(part);
    }
    // Stop after a crash or a hang, because another one would cost a call or the whole time limit.
    const auto isNeeded = [&](size_t index) {
      return std::ranges::none_of(parts | std::views::take(index), [&](const Part& part) {
        const Symptom* symptom = specimen_.symptomOf(part);
        return symptom != nullptr && symptom->kind >= Symptom::Kind::Crashed;
      });
    };
    specimen_.run("the model in pieces", parts, isNeeded);
    for (const Part& part : parts) plot(part);
  }

  void plot(const Part& part) {
    const Symptom* symptom = specimen_.symptomOf(part);
    hasPassed_ |= symptom != nullptr && symptom->kind < Symptom::Kind::Crashed;
    const Values activations = outline_.activationsIn(part);
    if (symptom == nullptr || (*symptom && !counts(symptom)) || activations.empty() ||
        !plotted_.insert(part.key()).second)
      return;
    result_.stretches.push_back({outline_.positionOf(*activations.front()->producer),
                                 outline_.positionOf(*activations.back()->producer), symptom->kind,
                                 symptom->error});
  }

  Part smallestIn(const Part& part) {
    return shrink(specimen_, part, [&](const Part& each) { plot(each); });
  }

  // Converters guess the layout of a model's inputs, so cutting the model can itself cause a
  // failure. The part counts only if it also fails together with all the nodes before it.
  void pursue(const Part& piece) {
    const Part part = smallestIn(piece);
    const Value& end = outline_.isActivation(*part.output) ? *part.output : *piece.output;
    const Part inContext = outline_.cut(end, [&](const Value& value) { return isCut(value); });
    if (specimen_.symptomOf(part)->kind != Symptom::Kind::Hung)
      specimen_.run("the failing part, with the nodes before it", {inContext},
                    [](size_t) { return true; });
    if (const Symptom* symptom = specimen_.symptomOf(inContext); symptom != nullptr && !*symptom) {
      falseAlarms_.insert(&end);
      return;
    }
    record(part);
    if (!isStale(piece)) skipped_.insert(&end);
  }

  void record(const Part& part) {
    auto [failure, node] = blame(part, *specimen_.symptomOf(part), bench_.original);
    // Each Resize needs its own fix. Any other operator is reported only once.
    std::unordered_set<const Node*> avoided;
    for (const Node* each : outline_.nodes()) {
      const std::set<std::string> resizes = outline_.resizesOf(*each);
      const auto isOwn = [&](const std::string& address) { return resizes.contains(address); };
      if (failure.resizes.empty() ? resizes.empty() && each->op() == node->op()
                                  : std::ranges::any_of(failure.resizes, isOwn))
        avoided.insert(each);
    }
    if (failure.resizes.empty()) failure.alike = avoided.size() - 1;
    avoided.insert(node);
    skip(std::move(avoided));
    result_.culprits.push_back({std::move(failure), part});
  }

  // From now on parts get the outputs of these nodes from the reference.
  void skip(std::unordered_set<const Node*> nodes) {
    std::erase_if(nodes, [&](const Node* node) {
      const Value* output = node->outputs.size() == 1 ? node->output() : nullptr;
      const bool freezes =
          output != nullptr && !outline_.isData(*output) && outline_.canFreeze(*output);
      if (freezes) skipped_.insert(output);
      return freezes;
    });
    for (const Value* activation : outline_.activations()) {
      const Part step = outline_.cut(*activation, [&](const Value& value) {
        return outline_.isActivation(value) || isCut(value);
      });
      if (std::ranges::any_of(step.nodes, [&](const Node* node) { return nodes.contains(node); }))
        skipped_.insert(activation);
    }
  }

  // A backend that refuses the opset, or dynamic shapes, would otherwise be said to refuse each
  // operator in turn.
  bool failsOnAnyModel(const std::vector<Part>& pieces) {
    const auto isRefused = [&](const Part& piece) {
      const Symptom* symptom = specimen_.symptomOf(piece);
      return symptom == nullptr || symptom->kind == Symptom::Kind::Refused;
    };
    if (result_.culprits.size() != 1 || std::exchange(triedStandIn_, true) ||
        !std::ranges::all_of(pieces, isRefused))
      return false;
    Culprit& culprit = result_.culprits[0];
    const Part& part = culprit.part.value();
    const Part standIn{&outline_, part.output, {}, part.inputs, {}, true};
    if (part.inputs.empty() ||
        outline_.subject().graph().facts(*part.inputs[0]).type != ElementType::Float)
      return false;
    specimen_.run("a Relu in place of the failing part", {standIn}, [](size_t) { return true; });
    if (!isAlike(*specimen_.symptomOf(standIn), culprit.failure.symptom)) return false;
    culprit.failure.anyNodeFails = true;
    culprit.failure.resizes.clear();
    culprit.failure.alike = 0;
    result_.unfinished = "every piece of it is refused";
    return true;
  }

  // For a failure that no piece shows.
  void searchFromOutputs() {
    std::vector<Part> parts;
    for (const Value* output : outline_.subject().graph().main().outputs) {
      if (outline_.isActivation(*output) && (whole_.output == nullptr || output == whole_.output))
        parts.push_back(outline_.cut(*output, [](const Value&) { return false; }));
    }
    const auto firstFailing = [&] {
      return std::ranges::find_if(parts, [&](const Part& part) {
        const Symptom* symptom = specimen_.symptomOf(part);
        return symptom != nullptr && explains(*symptom);
      });
    };
    specimen_.run("each output by itself", parts,
                  [&](size_t /*index*/) { return firstFailing() == parts.end(); });
    if (firstFailing() != parts.end()) record(smallestIn(*firstFailing()));
  }

  Specimen& specimen_;
  Bench& bench_;
  Outline& outline_;
  const WholeRun& whole_;
  Symptom symptom_;
  double start_ = bench_.time.elapsed();
  Bisection result_;
  // The outputs of the nodes that fail, and the activations that fail only where they are cut out.
  std::unordered_set<const Value*> skipped_;
  std::unordered_set<const Value*> falseAlarms_;
  std::set<std::string> plotted_;
  bool hasPassed_ = false;
  bool triedStandIn_ = false;
};

}  // namespace

Bisection bisect(Specimen& specimen, const WholeRun& whole, bool mayExcuse) {
  return Bisector(specimen, whole).run(mayExcuse);
}

}  // namespace resize_fix
