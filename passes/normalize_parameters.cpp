// Leaves the node with one list of scales or sizes, in its own slot and of its own type.
//
//   Resize(x, "", "", float [1,1,2,2])  ->  Resize(x, "", float [1,1,2,2])
#include <algorithm>
#include <cmath>

#include "lib/gate/parameters.h"
#include "lib/plan/proof.h"
#include "lib/resize/read.h"
#include "lib/resize/recover_scales.h"
#include "lib/resize/write.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

ElementType typeFor(bool sizes) {
  return sizes ? ElementType::Int64 : ElementType::Float;
}
const char* roleOf(bool sizes) {
  return sizes ? "sizes" : "scales";
}

void useAs(const Site& site, const Value* value, bool sizes) {
  const Facts facts = site.graph.facts(*value);
  if (facts.type != typeFor(sizes) && facts.type != ElementType::Unknown) {
    // What float16 has computed stays a chain, to be computed again in float32.
    if (const auto numbers = facts.numbers();
        numbers && (value->isStored() || !isNarrowFloat(facts.type))) {
      setConstantParameter(site, *numbers, sizes);
      return;
    }
    value = Builder(site.graph, site.node).cast(value, typeFor(sizes));
  }
  setParameter(site.graph, site.node, value, sizes);
}

std::vector<size_t> givenParameters(const Site& site) {
  std::vector<size_t> given;
  for (size_t input = 1; input < site.node.inputs.size(); ++input) {
    if (isGiven(site.facts(input))) given.push_back(input);
  }
  return given;
}

// Upsample(x, "", scales), and the like: the inputs of a later version.
void dropExtraInputs(const Site& site) {
  if (slotsOf(site.node).sizes != Slots::kNone || site.node.inputs.size() <= 2) return;
  const std::vector<size_t> given = givenParameters(site);
  Flag flag = site.flag(Rule::WrongOperator,
                        "it has {} inputs, but this version of {} takes only the data and scales",
                        site.node.inputs.size(), site.node.op());
  if (given.size() != 1) {
    flag.leave();
  } else if (flag.fix(FixKind::Repair, "keep the one list that it is given")) {
    site.graph.setInputs(site.node, {site.node.input(0), site.node.input(given[0])});
  }
}

// Resize(x, scales) in opset 11 and later.
void moveScalesOutOfRoi(const Site& site) {
  const Slots slots = slotsOf(site.node);
  const auto coordinates = site.node.attribute<std::string>(kCoordinatesAttribute);
  if (givenParameters(site) != std::vector{slots.roi} || coordinates == spell(Coordinates::Crop))
    return;
  const Facts list = *site.facts(slots.roi);
  const bool sizes = isInteger(list.type);
  const auto length =
      static_cast<size_t>(std::clamp<int64_t>(list.elementCount().value_or(0), 0, 64));
  auto reading =
      length > 0 ? readWith(site, list.values.value_or(Terms(length)), sizes) : std::nullopt;
  if (!reading || !reading->isRunnable() || !site.context.affords(site.node, *reading)) return;

  // Without the attribute, this may be a Resize-10 whose model was only relabelled.
  // That had no sizes.
  const Value* value = reading->parameter = site.node.input(slots.roi);
  Resize old = *reading;
  old.kernel = Kernel::legacy(old.kernel.mode);
  const bool certain = coordinates || sizes || prove(old, Plan::of(*reading)).holds();
  if (!site.flag(Rule::SwappedParameters,
                 "'{}' is in the place of roi, and there are no scales or sizes", value->name)
           .fix(certain ? FixKind::Repair : FixKind::Unsafe,
                fmt::format("pass it as {}{}", roleOf(sizes),
                            certain ? "" : ", sampled as in opset 10")))
    return;
  site.graph.setInput(site.node, slots.roi, nullptr);
  useAs(site, value, sizes);
  if (certain) return;
  const bool shrinks = std::ranges::any_of(old.axes, [](const Axis& axis) {
    return axis.scaleOrSize.isConstant() && axis.scaleOrSize.factor < 1;
  });
  site.graph.setAttribute(site.node, kCoordinatesAttribute,
                          std::string(spell(Coordinates::Asymmetric)));
  site.graph.setAttribute(site.node, kRoundingAttribute,
                          std::string(spell(shrinks ? Rounding::Ceil : Rounding::Floor)));
}

std::optional<Resize> readSlotAs(const Site& site, size_t slot, bool sizes) {
  const auto values = site.facts(slot)->values;
  if (!values || (sizes && std::ranges::any_of(*values, [](const Term& value) {
                    return value.factor != std::floor(value.factor);
                  })))
    return std::nullopt;
  auto reading = readWith(site, *values, sizes);
  return reading && reading->isRunnable() && site.context.affords(site.node, *reading)
             ? reading
             : std::nullopt;
}

bool computeTheSame(const Resize& scales, Resize sizes) {
  if (sizes.spelling.axes) sizes.roi = nullptr;
  sizes.spelling.axes.reset();
  return prove(scales, Plan::of(sizes)).holds();
}

void chooseBetweenScalesAndSizes(const Site& site) {
  const Slots slots = slotsOf(site.node);
  // One whose length the run decides may be empty then.
  if (!isGiven(site.facts(slots.scales)) || !isGiven(site.facts(slots.sizes)) ||
      !site.facts(slots.scales)->elementCount() || !site.facts(slots.sizes)->elementCount())
    return;
  const auto scales = readSlotAs(site, slots.scales, false);
  const auto sizes = readSlotAs(site, slots.sizes, true);
  const Evidence evidence(site, true);
  const auto forScales = scales ? evidence.confirmation(*scales) : std::nullopt;
  const auto forSizes = sizes ? evidence.confirmation(*sizes) : std::nullopt;

  bool keepSizes = true;
  std::string reason;
  if (scales && sizes && computeTheSame(*scales, *sizes)) {
    keepSizes = sizes->isStatic() && site.options().sizes != SizesOption::Never;
    reason = "since both compute the same";
  } else if (forScales.has_value() != forSizes.has_value()) {
    keepSizes = forSizes.has_value();
    reason = "which give " + forSizes.value_or(forScales.value_or(""));
  } else if (scales.has_value() != sizes.has_value() &&
             site.facts(scales ? slots.sizes : slots.scales)->numbers()) {
    keepSizes = sizes.has_value();
    reason = fmt::format("since the {} could not run", roleOf(!keepSizes));
  }
  const auto shown = [&](size_t slot) {
    return site.facts(slot)->values ? describe(*site.facts(slot)->values)
                                    : "'" + site.node.input(slot)->name + "'";
  };
  if (site.flag(Rule::ScalesAndSizes, "it has both scales {} and sizes {}", shown(slots.scales),
                shown(slots.sizes))
          .fix(reason.empty() ? FixKind::Unsafe : FixKind::Repair,
               fmt::format("keep the {}, {}", roleOf(keepSizes),
                           reason.empty() ? "as most backends would" : reason)))
    useAs(site, site.node.input(keepSizes ? slots.sizes : slots.scales), keepSizes);
}

// Floats where sizes belong, or integers where scales do: the slot or the type is wrong.
void settleSlotAgainstType(const Site& site, size_t slot, bool slotIsSizes) {
  const Value* value = site.node.input(slot);
  const Facts facts = *site.facts(slot);
  const auto scales = readSlotAs(site, slot, false);
  const auto sizes = readSlotAs(site, slot, true);
  const Evidence evidence(site, true);
  const auto forScales = scales ? evidence.confirmation(*scales) : std::nullopt;
  const auto forSizes = sizes ? evidence.confirmation(*sizes) : std::nullopt;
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
    reason = "the only reading that keeps batch and channels";
  }
  const bool legacy = slotsOf(site.node).sizes == Slots::kNone;
  Flag flag = site.flag(asSizes == slotIsSizes ? Rule::ParameterType : Rule::SwappedParameters,
                        "its {} input '{}' is {}{}", roleOf(slotIsSizes), value->name,
                        nameOf(facts.type), facts.values ? " " + describe(*facts.values) : "");
  if (asSizes && legacy) {
    flag.help("before opset 11 there are no sizes").leave();
  } else if (flag.fix(reason.empty() ? FixKind::Unsafe : FixKind::Repair,
                      fmt::format("pass it as {}, {}", roleOf(asSizes),
                                  reason.empty() ? "as its type suggests" : reason))) {
    useAs(site, value, asSizes);
  }
}

void retype(const Site& site, size_t slot, bool sizes) {
  const Value* value = site.node.input(slot);
  const Facts facts = *site.facts(slot);
  Flag flag = site.flag(Rule::ParameterType, "its {} '{}' are {}, but must be {}", roleOf(sizes),
                        value->name, nameOf(facts.type), nameOf(typeFor(sizes)));
  if (!isDecodable(facts.type)) {
    flag.leave();
    return;
  }
  if (const Node* cast = value->madeBy({"Cast"});
      cast != nullptr && cast->input(0) != nullptr &&
      site.graph.facts(*cast->input(0)).type == typeFor(sizes)) {
    if (flag.fix(FixKind::Repair, "take them from before " + cast->label()))
      useAs(site, cast->input(0), sizes);
    return;
  }
  if (const auto numbers = facts.numbers();
      numbers && isNarrowFloat(facts.type) && value->isStored()) {
    const Recovered recovered = recoverRounded(site, *numbers, facts.type, true);
    if (recovered.values != *numbers) {
      if (flag.fix(FixKind::Repair, fmt::format("write float32 {}, {}", describe(recovered.values),
                                                recovered.evidence)))
        setConstantParameter(site, recovered.values, false);
      return;
    }
  }
  if (flag.fix(FixKind::Repair, "convert them")) useAs(site, value, sizes);
}

void checkType(const Site& site) {
  const Slots slots = slotsOf(site.node);
  const bool sizes = isGiven(site.facts(slots.sizes));
  const size_t slot = sizes ? slots.sizes : slots.scales;
  if (isGiven(site.facts(slots.scales)) == sizes) return;
  const ElementType type = site.facts(slot)->type;
  if (type == typeFor(sizes) || type == ElementType::Unknown) return;
  if (sizes ? isFloating(type) : isInteger(type)) {
    settleSlotAgainstType(site, slot, sizes);
  } else {
    retype(site, slot, sizes);
  }
}

// Sizes in the place of scales and scales in the place of sizes can only be one mistake.
void swapBack(const Site& site) {
  const Slots slots = slotsOf(site.node);
  if (!isGiven(site.facts(slots.scales)) || !isGiven(site.facts(slots.sizes)) ||
      !isInteger(site.facts(slots.scales)->type) || !isFloating(site.facts(slots.sizes)->type))
    return;
  if (site.flag(Rule::SwappedParameters, "its scales are integers and its sizes are floats")
          .fix(FixKind::Repair, "swap them"))
    site.graph.setInputs(site.node, {site.node.input(0), site.node.input(slots.roi),
                                     site.node.input(slots.sizes), site.node.input(slots.scales)});
}

}  // namespace

void normalizeParameters(const Site& site) {
  if (site.facts(0) == nullptr || site.node.output() == nullptr) return;
  dropExtraInputs(site);
  moveScalesOutOfRoi(site);
  swapBack(site);
  chooseBetweenScalesAndSizes(site);
  checkType(site);
}

}  // namespace resize_fix
