#include "lib/gate/parameters.h"

#include <algorithm>

#include "lib/gate/gate.h"
#include "lib/resize/read.h"
#include "lib/resize/write.h"

namespace resize_fix {

std::string describe(const Numbers& numbers) {
  Terms terms(numbers.size());
  std::ranges::transform(numbers, terms.begin(), Term::of);
  return describe(terms);
}

std::string describeParameter(const Site& site, const Resize& resize) {
  const char* role = resize.bySizes ? "sizes" : "scales";
  if (resize.parameter == nullptr)
    return fmt::format("{} {}", role, describe(resize.scalesOrSizes()));
  const Terms values = site.graph.facts(*resize.parameter).values.value_or(resize.scalesOrSizes());
  return fmt::format("{} {} ('{}', from {})", role, describe(values), resize.parameter->name,
                     describeMaker(*resize.parameter));
}

void setConstantParameter(const Site& site, const Numbers& values, bool asSizes) {
  if (site.node.opset < 9 && site.node.op() == "Upsample") {
    site.graph.setAttribute(site.node, "scales", std::vector<float>(values.begin(), values.end()));
    site.graph.setInputs(site.node, {site.node.input(0)});
    return;
  }
  const Constant list = Constant::list(asSizes ? ElementType::Int64 : ElementType::Float, values);
  site.graph.removeAttribute(site.node, "scales");
  setParameter(site.graph, site.node,
               &site.graph.addConstant(site.node, asSizes ? "sizes" : "scales", list), asSizes);
}

void writeScalesOrSizes(const Site& site, const Resize& resize) {
  Terms scalesOrSizes;
  for (const size_t axis : resize.listedAxes())
    scalesOrSizes.push_back(resize.axes[axis].scaleOrSize);
  if (const auto values = numbersOf(scalesOrSizes)) {
    setConstantParameter(site, *values, resize.bySizes);
  } else {
    Builder builder(site.graph, site.node);
    setParameter(site.graph, site.node,
                 addSizes(builder, site.node.input(0), resize.inputShape(), resize.scalesOrSizes()),
                 true);
  }
}

LengthRepair::LengthRepair(const Site& site, Resize resize, std::map<size_t, Expectation> lengths)
    : site_(site), resize_(std::move(resize)), lengths_(std::move(lengths)) {
  if (resize_.policy != Policy::Stretch || std::ranges::any_of(lengths_, [&](const auto& entry) {
        return !resize_.axes[entry.first].listed;
      }))
    return;
  const auto sizes = bySizes();
  const bool maySize = resize_.bySizes || site.options().sizes != SizesOption::Never;
  if (sizes && maySize && slotsOf(site.node).sizes != Slots::kNone) {
    // Constant scales are plainer than sizes that have to be computed.
    const auto scales = sizes->isStatic() || !site.context.affords(site.node, *sizes)
                            ? std::nullopt
                            : sizes->withScales();
    if (scales && proveUnmoved(*sizes, *scales)) {
      rewritten_ = scales;
    } else if (sizes->isStatic() || !resize_.spelling.axes) {
      rewritten_ = sizes;
    }
  }
  if (!rewritten_ && !resize_.bySizes) rewritten_ = byScales();
  // A repair that gave another invalid size would be repaired in turn, without end.
  Resize patched = resize_;
  for (const auto& [axis, wanted] : lengths_) patched.axes[axis].scaleOrSize = wanted.length;
  patchesAtRunTime_ = !rewritten_ && resize_.bySizes && patched.isRunnable() &&
                      std::ranges::all_of(lengths_, [&](const auto& entry) {
                        const auto& [axis, wanted] = entry;
                        return wanted.length.isConstant() ||
                               wanted.length.equals(resize_.axes[axis].input) ||
                               wanted.neighbour != nullptr;
                      });
}

std::optional<Resize> LengthRepair::bySizes() const {
  Resize others = resize_;
  for (const auto& [axis, wanted] : lengths_)
    others.axes[axis].scaleOrSize = others.bySizes ? others.axes[axis].input : Term::of(1);
  auto sizes = others.isRunnable() && site_.context.affords(site_.node, others) ? others.withSizes()
                                                                                : std::nullopt;
  if (!sizes || !proveUnmoved(others, *sizes)) return std::nullopt;
  for (const auto& [axis, wanted] : lengths_) sizes->axes[axis].scaleOrSize = wanted.length;
  return sizes->hasRuntimeParameters() || !sizes->isRunnable() ? std::nullopt : sizes;
}

std::optional<Resize> LengthRepair::byScales() const {
  Resize scales = resize_;
  for (const auto& [axis, wanted] : lengths_) {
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

void LengthRepair::apply() const {
  if (rewritten_) {
    writeScalesOrSizes(site_, *rewritten_);
  } else {
    patchAtRunTime();
  }
}

void LengthRepair::patchAtRunTime() const {
  Builder builder(site_.graph, site_.node);
  const auto lengthOf = [&](const Value* tensor, size_t axis) {
    return builder.gather(builder.op("Shape", {tensor}), {static_cast<int64_t>(axis)}, 0);
  };
  Values parts;
  for (const size_t axis : resize_.listedAxes()) {
    const auto patched = lengths_.find(axis);
    const Term& length =
        patched != lengths_.end() ? patched->second.length : resize_.axes[axis].scaleOrSize;
    if (length.isConstant()) {
      parts.push_back(builder.integers({length.integer()}));
    } else if (length.equals(resize_.axes[axis].input)) {
      parts.push_back(lengthOf(site_.node.input(0), axis));
    } else if (patched != lengths_.end()) {
      parts.push_back(lengthOf(patched->second.neighbour, patched->second.neighbourAxis));
    } else if (const auto scale =
                   resize_.parameter == nullptr ? resize_.fixedScale(axis) : std::nullopt) {
      parts.push_back(builder.op("Div", {builder.op("Mul", {lengthOf(site_.node.input(0), axis),
                                                            builder.integers({scale->numerator})}),
                                         builder.integers({scale->denominator})}));
    } else {
      parts.push_back(builder.gather(resize_.parameter, {std::ssize(parts)}, 0));
    }
  }
  setParameter(site_.graph, site_.node, builder.concat(parts, 0), true);
}

bool fixOverridable(const Site& site, const Values& initializers, std::string_view because) {
  for (const Value* initializer : initializers) {
    Flag flag =
        site.flag(Rule::OverridableParameter, "'{}' is both an initializer and an input, and {}",
                  initializer->name, because);
    if (!flag.fix(FixKind::Repair, "fix it at its default, and remove the input")) return false;
    site.graph.freeze(*initializer);
  }
  return true;
}

}  // namespace resize_fix
