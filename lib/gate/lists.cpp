#include "lib/gate/lists.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "lib/gate/pins.h"
#include "lib/plan/proof.h"
#include "lib/resize/read.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

std::optional<Resize> withWantedSizes(const Site& site, const Resize& resize,
                                      const WantedLengths& lengths) {
  Resize others = resize;
  for (const auto& [axis, wanted] : lengths)
    others.axes[axis].scaleOrSize = others.bySizes ? others.axes[axis].input : Term::of(1);
  auto sizes = others.isRunnable() && site.context.affords(site.node, others) ? others.withSizes()
                                                                              : std::nullopt;
  if (!sizes || !prove(others, Plan::of(*sizes)).holds()) return std::nullopt;
  for (const auto& [axis, wanted] : lengths) sizes->axes[axis].scaleOrSize = wanted.length;
  if (sizes->hasRuntimeParameters() || !sizes->isRunnable()) return std::nullopt;
  // Constant scales are simpler than sizes that have to be computed.
  const auto scales = sizes->isStatic() || !site.context.affords(site.node, *sizes)
                          ? std::nullopt
                          : sizes->withScales();
  return scales && respelled(*sizes, *scales) ? scales : sizes;
}

std::optional<Resize> withWantedScales(Resize scales, const WantedLengths& lengths) {
  scales.parameter = nullptr;
  for (const auto& [axis, wanted] : lengths) {
    const Term& input = scales.axes[axis].input;
    std::optional<double> scale;
    if (wanted.length.equals(input)) {
      scale = 1;
    } else if (wanted.length.isConstant() && input.isConstant() && input.factor > 0) {
      scale = scaleThatGives(input.integer(), wanted.length.integer(),
                             wanted.length.factor / input.factor);
    }
    if (!scale) return std::nullopt;
    scales.axes[axis].scaleOrSize = Term::of(*scale);
  }
  return numbersOf(scales.scalesOrSizes()) && scales.isRunnable() ? std::optional(scales)
                                                                  : std::nullopt;
}

// Sizes that the graph puts together from the node's own and from its neighbours' shapes.
std::optional<WholeNode> withPatchedSizes(const Site& site, const Resize& resize,
                                          const WantedLengths& lengths) {
  WholeNode whole = WholeNode::takenApart(resize, resize, *site.node.input(0));
  for (const auto& [axis, wanted] : lengths) {
    whole.resize.axes[axis].scaleOrSize = wanted.length;
    whole.sources.erase(axis);
    if (wanted.length.isConstant() || wanted.length.equals(resize.axes[axis].input)) continue;
    if (wanted.neighbour == nullptr) return std::nullopt;
    whole.sources[axis] = {wanted.neighbour, wanted.neighbourAxis, true};
  }
  // A repair that gave another invalid size would be repaired in turn, without end.
  return whole.resize.isRunnable() ? std::optional(whole) : std::nullopt;
}

}  // namespace

std::string describeParameter(const Site& site, const Resize& resize) {
  const char* role = roleOf(resize.bySizes);
  if (resize.parameter == nullptr)
    return fmt::format("{} {}", role, describe(resize.scalesOrSizes()));
  const Terms values = site.graph.facts(*resize.parameter).values.value_or(resize.scalesOrSizes());
  return fmt::format("{} {} ('{}', from {})", role, describe(values), resize.parameter->name,
                     describeMaker(*resize.parameter));
}

std::vector<size_t> givenLists(const Site& site) {
  std::vector<size_t> given;
  if (site.facts(0) == nullptr || site.node.output() == nullptr) return given;
  for (size_t input = 1; input < site.node.inputs.size(); ++input) {
    if (isGiven(site.facts(input))) given.push_back(input);
  }
  return given;
}

bool resizesAnAxisAfter(const Resize& resize, size_t axis) {
  return std::any_of(
      resize.axes.begin() + static_cast<ptrdiff_t>(axis) + 1, resize.axes.end(),
      [&](const Axis& each) {
        const Term& given = each.scaleOrSize;
        if (!given.isConstant()) return !given.equals(each.input);
        return given.factor > 0 &&
               (resize.bySizes ? !given.equals(each.input) : std::abs(given.factor - 1) >= 0.125);
      });
}

bool isMisinferredByOnnx(const Resize& resize) {
  return !resize.bySizes && std::ranges::any_of(resize.axes, [](const Axis& axis) {
    const double scale = axis.scaleOrSize.factor;
    return numbersOf({axis.input, axis.scaleOrSize}) &&
           std::floor(axis.input.factor * scale) != scaledLength(axis.input.factor, scale);
  });
}

std::optional<Resize> readInputAs(const Site& site, size_t input, bool asSizes) {
  const auto values = site.facts(input)->values;
  const auto isFraction = [](const Term& value) {
    return value.factor != std::floor(value.factor);
  };
  if (!values || (asSizes && std::ranges::any_of(*values, isFraction))) return std::nullopt;
  auto reading = readWith(site.graph, site.node, *values, asSizes);
  return reading && reading->isRunnable() && site.context.affords(site.node, *reading)
             ? reading
             : std::nullopt;
}

Edit withList(const Site& site, const Numbers& values, bool asSizes) {
  const Constant list = Constant::list(typeFor(asSizes), values);
  if (const auto meant = readWith(site.graph, site.node, *Facts::of(list).values, asSizes);
      meant && meant->rank() > 0)
    return WholeNode{*meant};
  return edit::Rewire{&site.node,
                      inputsWith(site.graph, site.node, site.node.input(slotsOf(site.node).roi),
                                 Operand::constant(list, roleOf(asSizes)), asSizes)};
}

edit::Rewire withList(const Site& site, const Value& tensor, bool asSizes) {
  const Facts facts = site.graph.facts(tensor);
  Operand list = &tensor;
  bool isKnown = facts.values.has_value();
  if (facts.type != typeFor(asSizes) && facts.type != ElementType::Unknown) {
    // A value computed in float16 is not folded. Its nodes stay, to be computed again in float32.
    isKnown = facts.numbers() && (tensor.isStored() || !isNarrowFloat(facts.type));
    list = isKnown ? Operand::constant(Constant::list(typeFor(asSizes), *facts.numbers()),
                                       roleOf(asSizes))
                   : list.cast(typeFor(asSizes));
  }
  const Value* roi = site.node.input(slotsOf(site.node).roi);
  const bool wasRoi = roi == &tensor && site.node.attribute<std::string>(kCoordinatesAttribute) !=
                                            spell(Coordinates::Crop);
  const bool isFlat = facts.shape && facts.shape->size() == 1;
  return {.node = &site.node,
          .inputs = inputsWith(site.graph, site.node, wasRoi ? nullptr : roi, list, asSizes),
          .meant = isKnown && isFlat ? readWith(site.graph, site.node, *facts.values, asSizes)
                                     : std::nullopt};
}

std::optional<WholeNode> withLengths(const Site& site, const Resize& resize,
                                     const WantedLengths& lengths) {
  const auto isListed = [&](const auto& entry) { return resize.axes[entry.first].listed; };
  if (resize.policy != Policy::Stretch || !std::ranges::all_of(lengths, isListed))
    return std::nullopt;
  const bool maySize = (resize.bySizes || site.options().sizes != SizesOption::Never) &&
                       slotsOf(site.node).sizes != Slots::kNone;
  if (const auto sizes = maySize ? withWantedSizes(site, resize, lengths) : std::nullopt)
    return WholeNode{*sizes};
  if (resize.bySizes) return withPatchedSizes(site, resize, lengths);
  const auto scales = withWantedScales(resize, lengths);
  return scales ? std::optional(WholeNode{*scales}) : std::nullopt;
}

Diagnostic& offerLengths(Diagnostic& diagnostic, const Site& site, const Resize& resize,
                         const WantedLengths& lengths, Fix fix) {
  const auto whole = withLengths(site, resize, lengths);
  return whole ? diagnostic.fix(std::move(fix), {*whole}) : diagnostic;
}

std::string KnownList::describeValues() const {
  return constant.values.empty() ? "an empty tensor" : describe(constant.values);
}

Diagnostic KnownList::store(const Site& site, Diagnostic diagnostic) const {
  const bool inFunction = site.node.scope->root->function != nullptr;
  return diagnostic.fix(
      FixKind::Exact,
      fmt::format("store {} as a constant{}", describeValues(), inFunction ? "" : " initializer"),
      edit::Rewire::of(site.node, slot,
                       Operand::constant(constant, constant.values.empty() ? "unused" : role)));
}

std::vector<KnownList> knownLists(const Site& site) {
  const Slots slots = slotsOf(site.node);
  std::vector<KnownList> lists;
  for (const auto& [slot, role] :
       {std::pair{slots.roi, "roi"}, {slots.scales, "scales"}, {slots.sizes, "sizes"}}) {
    const Value* value = site.node.input(slot);
    const auto constant = value != nullptr && value->producer != nullptr
                              ? site.graph.facts(*value).constant()
                              : std::nullopt;
    if (constant) lists.push_back({slot, role, value, *constant});
  }
  const auto resize = lists.empty() ? std::nullopt : site.read();
  return resize && resize->isRunnable() ? lists : std::vector<KnownList>();
}

Diagnostic freezeDefaults(const Site& site, const Values& defaults) {
  const bool isOne = defaults.size() == 1;
  Edits edits;
  for (const Value* each : defaults) edits.emplace_back(edit::RemoveInput{each});
  return site
      .flag(Rule::OverridableParameter,
            "{} {} both an initializer and an input, and the target needs a constant",
            namesOf(defaults), isOne ? "is" : "are each")
      .fix({FixKind::Repair, isOne ? "fix it at its default, and remove the input"
                                   : "fix them at their defaults, and remove the inputs"},
           edits);
}

Diagnostic leaveOrFreeze(Diagnostic fault, const Site& site, const Values& defaults) {
  if (!site.targets().isGeneric() && site.options().rules.includes(Rule::OverridableParameter) &&
      !isSolvable(site))
    return freezeDefaults(site, defaults);
  fault.finding.fix.reset();
  fault.edits.clear();
  std::string pins;
  for (const Value* each : defaults) {
    const auto values = site.graph.inference().storedFacts(*each->initializer).numbers();
    pins += " --input-value " +
            shellWord(fmt::format("{}:{}", each->name, fmt::join(values.value_or(Numbers()), ",")));
  }
  return fault.help("if no caller does, it can be repaired with these options:" + pins);
}

std::string namesOf(const Values& values) {
  std::string names;
  for (const Value* each : values)
    names += fmt::format("{}'{}'", names.empty() ? "" : ", ", each->name);
  return names;
}

}  // namespace resize_fix
