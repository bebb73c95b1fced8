//   Resize(x [1,3,4,4], scales = [2,2])  ->  Resize(x, scales = [1,1,2,2])
#include <algorithm>
#include <bit>

#include "lib/gate/lists.h"
#include "lib/resize/confirm.h"
#include "lib/resize/read.h"
#include "lib/support/text.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kWrongLength{
    .rule = Rule::WrongLength,
    .code = "RF302",
    .name = "wrong-length",
    .severity = Severity::Error,
    .summary = "Scales, sizes or roi have the wrong number of values",
    .explanation = R"(
They need one value per axis, or one for each of `axes`. A list of another length is repaired only where
a shape confirms which axes it means. Otherwise taking it for the last axes is an unsafe fix.)",
    .cures = {"Number of elements of input ... must be same as rank of input 'X'",
              "size of roi array should be 2 * N"},
    .changesOutput = true,
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[2] scales = {2, 2}> {
  y = Resize(x, "", scales)
})onnx"}};

namespace {

constexpr size_t kHighestSearchedRank = 8;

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

Diagnostics checkListLength(const Site& site, size_t slot, const Terms& shape, size_t wanted) {
  const bool sizes = slot == slotsOf(site.node).sizes;
  const Value* value = site.node.input(slot);
  const Facts facts =
      value != nullptr ? *site.facts(slot)
                       : Facts::of(Constant::list(
                             ElementType::Float, scalesAttributeOf(site.node).value_or(Numbers())));
  const auto count = facts.elementCount();
  const bool flat = !facts.shape || facts.shape->size() == 1;
  if (flat && count.value_or(static_cast<int64_t>(wanted)) == static_cast<int64_t>(wanted))
    return {};

  const std::string subject = fmt::format(
      "{}{}{}", roleOf(sizes), facts.values ? " " + describe(*facts.values) : "",
      value != nullptr ? fmt::format(" ('{}', from {})", value->name, describeMaker(*value)) : "");
  if (value != nullptr && count == static_cast<int64_t>(wanted))
    return site
        .flag(Rule::WrongLength, "{} have the shape {}, but must be a plain list", subject,
              describe(facts.shape.value_or(Terms())))
        .fix(FixKind::Repair, "flatten them",
             edit::Rewire::of(site.node, slot, Operand(value).reshape({-1})));
  Diagnostic found =
      site.flag(Rule::WrongLength, "{} have {}, but the input {} needs {}", subject,
                counted(static_cast<size_t>(count.value_or(0)), "value"), describe(shape), wanted);
  const Evidence evidence = site.evidence(true);
  std::vector<std::pair<Resize, std::string>> confirmed;
  std::optional<Resize> guess;
  const bool searchable = facts.numbers() && site.node.findAttribute("axes") == nullptr;
  for (const Terms& placement : searchable
                                    ? placementsOf(facts.values.value_or(Terms()), shape, sizes)
                                    : std::vector<Terms>()) {
    const auto reading = readWith(site.graph, site.node, placement, sizes);
    if (!reading || !reading->isRunnable()) continue;
    if (const auto source = confirmation(evidence, *reading))
      confirmed.emplace_back(*reading, *source);
    if (!guess && !contradicts(evidence, *reading)) guess = reading;
  }
  const bool certain = confirmed.size() == 1;
  if (certain) guess = confirmed[0].first;
  if (!guess) return found;
  return found.fix(certain ? FixKind::Repair : FixKind::Unsafe,
                   fmt::format("write {}, {}", describe(guess->scalesOrSizes()),
                               certain ? "which gives " + confirmed[0].second
                                       : "though no shape confirms the axes"),
                   WholeNode{*guess});
}

Diagnostics checkRoiLength(const Site& site, size_t wanted) {
  const size_t slot = slotsOf(site.node).roi;
  const bool crops =
      site.node.attribute<std::string>(kCoordinatesAttribute) == spell(Coordinates::Crop);
  const auto count =
      crops && isGiven(site.facts(slot)) ? site.facts(slot)->elementCount() : std::nullopt;
  if (wanted == 0 || !count || *count == static_cast<int64_t>(2 * wanted)) return {};
  return site.flag(Rule::WrongLength, "roi '{}', from {}, has {} values, but needs {}",
                   site.node.input(slot)->name, describeMaker(*site.node.input(slot)), *count,
                   2 * wanted);
}

}  // namespace

Diagnostics checkListLengths(const Site& site) {
  if (site.hasOpenFault() || site.read()) return {};
  const Slots slots = slotsOf(site.node);
  const bool hasSizes = isGiven(site.facts(slots.sizes));
  // Which of the two is empty is known only at run time.
  if (hasSizes && isGiven(site.facts(slots.scales))) return {};
  const auto shape = site.facts(0)->shape;
  const size_t wanted =
      shape ? listedAxes(site.node, shape->size()).value_or(std::vector<size_t>()).size() : 0;
  Diagnostics all = checkRoiLength(site, wanted);
  if (shape) all += checkListLength(site, hasSizes ? slots.sizes : slots.scales, *shape, wanted);
  if (!all.empty()) return all;
  return site.flag(Rule::WrongLength,
                   "the scales, sizes or roi are not lists with one value per axis");
}

}  // namespace resize_fix
