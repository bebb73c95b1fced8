//   Resize(x, "", float16 [1,1,2,2])  ->  Resize(x, "", float [1,1,2,2])
#include "lib/gate/lists.h"
#include "lib/resize/confirm.h"
#include "lib/resize/read.h"
#include "lib/resize/recover_scales.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kParameterType{
    .rule = Rule::ParameterType,
    .code = "RF103",
    .name = "parameter-type",
    .severity = Severity::Error,
    .summary = "Scales are not float32, or sizes are not int64",
    .explanation = R"(
Float16 converters retype `scales` along with the data. The fix takes the float32 from before a Cast
where the file still has it. Otherwise it widens the value; if float16 has rounded it so far that the
dimension would miss a declared or neighbouring shape, it takes the simplest value that rounds alike.)",
    .cures = {"Type Error: Type 'tensor(float16)' of input parameter (...) of operator (Resize)",
              "Type Error: Type 'tensor(float16)' of input parameter (...) of operator (Upsample)",
              "Type Error: Type 'tensor(double)' of input parameter (...) of operator (Resize)",
              "Type Error: Type 'tensor(int32)' of input parameter (...) of operator (Resize)"},
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<double[4] scales = {1, 1, 2, 2}> {
  y = Resize(x, "", scales)
})onnx"}};

namespace {

// Floats where sizes belong, or integers where scales do: the slot or the type is wrong.
Diagnostic settleSlotAgainstType(const Site& site, size_t slot, bool slotIsSizes) {
  const Value* value = site.node.input(slot);
  const Facts facts = *site.facts(slot);
  const auto scales = readInputAs(site, slot, false);
  const auto sizes = readInputAs(site, slot, true);
  const Evidence evidence = site.evidence(true);
  const auto forScales = scales ? confirmation(evidence, *scales) : std::nullopt;
  const auto forSizes = sizes ? confirmation(evidence, *sizes) : std::nullopt;
  const auto isPlausible = [](const std::optional<Resize>& reading) {
    return reading && reading->keeps(0) &&
           (reading->rank() < 3 || reading->keeps(1) || reading->keeps(reading->rank() - 1));
  };

  bool asSizes = !slotIsSizes;
  std::string reason;
  if (forScales.has_value() != forSizes.has_value()) {
    asSizes = forSizes.has_value();
    reason = "which gives " + forSizes.value_or(forScales.value_or(""));
  } else if (isPlausible(scales) != isPlausible(sizes)) {
    asSizes = isPlausible(sizes);
    reason = "the only interpretation that keeps batch and channels";
  }
  const bool legacy = slotsOf(site.node).sizes == Slots::kNone;
  Diagnostic found =
      site.flag(asSizes == slotIsSizes ? Rule::ParameterType : Rule::SwappedParameters,
                "the {} input '{}' is {}{}", roleOf(slotIsSizes), value->name, nameOf(facts.type),
                facts.values ? " " + describe(*facts.values) : "");
  if (asSizes && legacy) return found.help("before opset 11 there are no sizes");
  return found.fix(reason.empty() ? FixKind::Unsafe : FixKind::Repair,
                   fmt::format("pass it as {}, {}", roleOf(asSizes),
                               reason.empty() ? "as its type suggests" : reason),
                   withList(site, *value, asSizes));
}

Diagnostic retype(const Site& site, size_t slot, bool sizes) {
  const Value* value = site.node.input(slot);
  const Facts facts = *site.facts(slot);
  Diagnostic found =
      site.flag(Rule::ParameterType, "the {} '{}' are {}, but must be {}", roleOf(sizes),
                value->name, nameOf(facts.type), nameOf(typeFor(sizes)));
  if (!isDecodable(facts.type)) return found;
  if (const Node* cast = value->madeBy({"Cast"});
      cast != nullptr && cast->input(0) != nullptr &&
      site.graph.facts(*cast->input(0)).type == typeFor(sizes))
    return found.fix(FixKind::Repair, "take them from before " + cast->label(),
                     withList(site, *cast->input(0), sizes));
  if (const auto numbers = facts.numbers();
      numbers && isNarrowFloat(facts.type) && value->isStored()) {
    const Recovered recovered = recoverRounded(site.graph, site.node, *numbers, facts.type, true);
    if (recovered.values != *numbers)
      return found.fix(
          FixKind::Repair,
          fmt::format("write float32 {}, {}", describe(recovered.values), recovered.evidence),
          withList(site, recovered.values, false));
  }
  return found.fix(FixKind::Repair, "convert them", withList(site, *value, sizes));
}

}  // namespace

Diagnostics checkParameterType(const Site& site) {
  const Slots slots = slotsOf(site.node);
  const bool sizes = isGiven(site.facts(slots.sizes));
  const size_t slot = sizes ? slots.sizes : slots.scales;
  if (givenLists(site).empty() || isGiven(site.facts(slots.scales)) == sizes) return {};
  const ElementType type = site.facts(slot)->type;
  if (type == typeFor(sizes) || type == ElementType::Unknown) return {};
  const bool suitsOtherSlot = sizes ? isFloating(type) : isInteger(type);
  return suitsOtherSlot ? settleSlotAgainstType(site, slot, sizes) : retype(site, slot, sizes);
}

}  // namespace resize_fix
