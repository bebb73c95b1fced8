// Checks that the node has the inputs it needs, and that each list has one value an axis.
#include <algorithm>
#include <bit>

#include "lib/gate/parameters.h"
#include "lib/graph/builder.h"
#include "lib/resize/read.h"
#include "lib/support/text.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

constexpr size_t kHighestSearchedRank = 8;

void restoreMissingParameter(const Site& site, const Terms& shape) {
  Flag flag = site.flag(Rule::MissingInput, "it has neither scales nor sizes");
  const auto listed = listedAxes(site.node, shape.size()).value_or(std::vector<size_t>());
  const auto unchanged = readWith(site, Terms(listed.size(), Term::of(1)), false);
  const Evidence evidence(site, true);
  std::map<size_t, Expectation> lengths;
  for (const size_t axis : listed) {
    if (const auto expected = evidence.fixedLength(axis)) {
      lengths.emplace(axis, *expected);
    } else if (axis >= 2 || shape.size() < 3) {
      lengths.clear();
      break;
    }
  }
  // Axes that no shape shows are taken for batch and channels only beside one that is resized.
  const bool resizesAnother = std::ranges::any_of(
      lengths, [&](const auto& entry) { return !entry.second.length.equals(shape[entry.first]); });
  if (!unchanged || lengths.empty() || (lengths.size() < listed.size() && !resizesAnother)) {
    flag.help("no recorded or neighbouring shape shows the output's lengths").leave();
    return;
  }
  const LengthRepair repair(site, *unchanged, lengths);
  if (!repair.isPossible()) {
    flag.leave();
  } else if (flag.fix(FixKind::Repair,
                      "take the lengths from " + lengths.rbegin()->second.source)) {
    repair.apply();
  }
}

// The full-rank lists that `values` could stand for, the one for the last axes first.
std::vector<Terms> placementsOf(const Terms& values, const Terms& shape, bool sizes) {
  std::vector<Terms> placements;
  const size_t longer = std::max(values.size(), shape.size());
  if (longer > kHighestSearchedRank) return placements;
  for (unsigned chosen = (1U << longer) - 1; chosen > 0; --chosen) {
    if (static_cast<size_t>(std::popcount(chosen)) != std::min(values.size(), shape.size()))
      continue;
    Terms full;
    bool dropsOnlyOnes = true;
    for (size_t i = 0, next = 0; i < longer; ++i) {
      const bool isChosen = ((chosen >> i) & 1U) != 0;
      if (values.size() < shape.size()) {
        const Term kept = sizes ? shape[i] : Term::of(1);
        full.push_back(isChosen ? values[next++] : kept);
      } else if (isChosen) {
        full.push_back(values[i]);
      } else {
        dropsOnlyOnes &= values[i].is(1);
      }
    }
    const auto same = [&](const Terms& other) {
      return std::ranges::equal(other, full, &Term::equals);
    };
    if (dropsOnlyOnes && std::ranges::none_of(placements, same)) placements.push_back(full);
  }
  return placements;
}

void repairLength(const Site& site, size_t slot, const Terms& shape, size_t wanted) {
  const bool sizes = slot == slotsOf(site.node).sizes;
  const Value* value = site.node.input(slot);
  const Facts facts =
      value != nullptr ? *site.facts(slot) : Facts::of(Constant::list(ElementType::Float, [&] {
        const auto scales =
            site.node.attribute<std::vector<float>>("scales").value_or(std::vector<float>());
        return Numbers(scales.begin(), scales.end());
      }()));
  const auto count = facts.elementCount();
  const bool flat = !facts.shape || facts.shape->size() == 1;
  if (flat && count.value_or(static_cast<int64_t>(wanted)) == static_cast<int64_t>(wanted)) return;

  const std::string subject = fmt::format(
      "{}{}{}", sizes ? "sizes" : "scales", facts.values ? " " + describe(*facts.values) : "",
      value != nullptr ? fmt::format(" ('{}', from {})", value->name, describeMaker(*value)) : "");
  if (value != nullptr && count == static_cast<int64_t>(wanted)) {
    if (site.flag(Rule::WrongLength, "{} have the shape {}, but must be a plain list", subject,
                  describe(facts.shape.value_or(Terms())))
            .fix(FixKind::Repair, "flatten them"))
      site.graph.setInput(site.node, slot, Builder(site.graph, site.node).reshape(value, {-1}));
    return;
  }
  Flag flag =
      site.flag(Rule::WrongLength, "{} have {}, but the input {} needs {}", subject,
                counted(static_cast<size_t>(count.value_or(0)), "value"), describe(shape), wanted);
  const Evidence evidence(site, true);
  std::vector<std::pair<Resize, std::string>> confirmed;
  std::optional<Resize> guess;
  const bool searchable = facts.numbers() && site.node.findAttribute("axes") == nullptr;
  for (const Terms& placement : searchable
                                    ? placementsOf(facts.values.value_or(Terms()), shape, sizes)
                                    : std::vector<Terms>()) {
    const auto reading = readWith(site, placement, sizes);
    if (!reading || !reading->isRunnable()) continue;
    if (const auto source = evidence.confirmation(*reading))
      confirmed.emplace_back(*reading, *source);
    if (!guess && !evidence.contradicts(*reading)) guess = reading;
  }
  const bool certain = confirmed.size() == 1;
  if (certain) guess = confirmed[0].first;
  if (!guess) {
    flag.leave();
  } else if (flag.fix(certain ? FixKind::Repair : FixKind::Unsafe,
                      fmt::format("write {}, {}", describe(guess->scalesOrSizes()),
                                  certain ? "which gives " + confirmed[0].second
                                          : "though no shape confirms the axes"))) {
    writeScalesOrSizes(site, *guess);
  }
}

void checkRoi(const Site& site, size_t wanted) {
  if (site.node.attribute<std::string>(kCoordinatesAttribute) != spell(Coordinates::Crop)) return;
  const size_t slot = slotsOf(site.node).roi;
  const Facts* roi = site.facts(slot);
  if (!isGiven(roi)) {
    site.flag(Rule::MissingInput, "it crops, but has no roi").leave();
  } else if (const auto count = roi->elementCount();
             wanted > 0 && count && *count != static_cast<int64_t>(2 * wanted)) {
    site.flag(Rule::WrongLength, "roi '{}', from {}, has {} values, but needs {}",
              site.node.input(slot)->name, describeMaker(*site.node.input(slot)), *count,
              2 * wanted)
        .leave();
  }
}

}  // namespace

void validateInputs(const Site& site) {
  if (site.context.hasOpenFault(site.node) || site.read()) return;
  const Node& node = site.node;
  if (site.facts(0) == nullptr || node.output() == nullptr || node.outputs.size() > 1 ||
      node.inputs.size() > 4) {
    site.flag(Rule::MissingInput, "it must have a data input, at most three more, and one output")
        .leave();
    return;
  }
  const Slots slots = slotsOf(node);
  const bool hasScales =
      isGiven(site.facts(slots.scales)) ||
      (node.input(slots.scales) == nullptr && node.findAttribute("scales") != nullptr);
  const bool hasSizes = isGiven(site.facts(slots.sizes));
  // Only the run shows which of the two is empty.
  if (hasScales && hasSizes) return;

  const auto shape = site.facts(0)->shape;
  const size_t wanted =
      shape ? listedAxes(node, shape->size()).value_or(std::vector<size_t>()).size() : 0;
  const size_t editsBefore = site.graph.editCount();
  checkRoi(site, wanted);
  if (!hasScales && !hasSizes) {
    restoreMissingParameter(site, shape.value_or(Terms()));
  } else if (shape) {
    repairLength(site, hasSizes ? slots.sizes : slots.scales, *shape, wanted);
  }
  if (site.graph.editCount() == editsBefore && !site.context.hasOpenFault(node))
    site.flag(Rule::WrongLength, "its scales, sizes or roi are not lists with one value an axis")
        .leave();
}

}  // namespace resize_fix
