// The part of the rule unlike-framework that is about dimensions.
//
// Frameworks take an output's dimension from a size, or from a product in double. A runtime takes
// it from a product in float32, where 11 x (13/11) is just under 13, and 90 x 0.7 just reaches 63.
#include <algorithm>
#include <cmath>

#include "lib/gate/lists.h"
#include "lib/resize/frameworks.h"
#include "passes/checks.h"

namespace resize_fix {

namespace {

struct Noted {
  std::unordered_set<size_t> serials;
};

// The scale as a user would type it, if it has at most three decimals.
std::optional<double> typedFactor(const Ratio& scale) {
  return 1000 % scale.denominator == 0 ? std::optional(scale.value()) : std::nullopt;
}

// The intended output size, if the scale stands for an integer size that its float32 value just
// misses.
std::optional<int64_t> missedLength(const Resize& resize, const Span& span) {
  const double product = static_cast<double>(span.input) * span.written;
  const auto next = static_cast<double>(span.output + 1);
  // From opset 11, exporters write a size as `sizes`, so a scale is the user's own factor.
  const double typed = static_cast<double>(span.input) * span.scale.value();
  const bool misses = resize.opset < 11 ? next - product < next * 0x1p-23 : typed >= next;
  return misses ? std::optional(span.output + 1) : std::nullopt;
}

// The first input size for which PyTorch, with the typed factor, gives another output size than a
// runtime gives with the scale.
std::optional<double> disputedLength(const Axis& axis, const Ratio& scale) {
  const auto factor = typedFactor(scale);
  const auto disputes = [&](double length) {
    return factor && std::floor(length * *factor) != scaledLength(length, axis.scaleOrSize.factor);
  };
  if (axis.input.isConstant())
    return disputes(axis.input.factor) ? std::optional(axis.input.factor) : std::nullopt;
  for (int64_t length = scale.denominator; length <= 4096; length += scale.denominator) {
    if (disputes(static_cast<double>(length))) return static_cast<double>(length);
  }
  return std::nullopt;
}

Diagnostics repairMissed(const Site& site, const Resize& resize, Framework framework) {
  WantedLengths lengths;
  for (const size_t axis : resize.changedAxes()) {
    const auto span = resize.span(axis);
    if (const auto length = span ? missedLength(resize, *span) : std::nullopt)
      lengths.emplace(axis, Expectation{Term::ofLength(*length), ""});
  }
  if (lengths.empty()) return {};
  const auto& [axis, wanted] = *lengths.begin();
  Diagnostic found =
      site.flag(Rule::UnlikeFramework, "in float32, {} give axis {} the size {}, where {} had {}",
                describeParameter(site, resize), axis, resize.outputLength(axis).integer(),
                nameOf(framework), wanted.length.integer());
  if (!site.options().like)
    return found.as(Severity::Note).help(optionFor(framework) + " gives it that size").lasting();
  return offerLengths(
             found, site, resize, lengths,
             {.kind = FixKind::Repair, .action = "resize to that size", .tie = Tie::Lengths})
      .requested()
      .lasting();
}

// Only a user who typed the factor would see the other size, and the file does not show whether the
// user did.
Diagnostics reportDisputed(const Site& site, const Resize& resize) {
  for (const size_t axis : resize.changedAxes()) {
    const auto scale = resize.hasWholeFactor(axis) ? std::nullopt : resize.fixedScale(axis);
    const auto length = scale ? disputedLength(resize.axes[axis], *scale) : std::nullopt;
    if (!scale || !length) continue;
    return site
        .flag(Rule::UnlikeFramework,
              "the Resize may not compute what PyTorch did: there a scale_factor of {} takes the "
              "size {} "
              "to {}, and here to {}",
              scale->value(), *length, std::floor(*length * scale->value()),
              scaledLength(*length, resize.axes[axis].scaleOrSize.factor))
        .asNoteIf(!site.options().like || !resize.span(axis))
        .help("pass a size to interpolate, and export again")
        .lasting();
  }
  return {};
}

// For a static dimension, the node's sampling is changed to match the framework. For a dynamic one,
// that would need a table that the graph computes, at ten times the cost, for input sizes that
// hardly occur.
Diagnostics reportShortLengths(const Site& site, const Resize& resize) {
  constexpr double kHardlyOccurs = 8;
  if (resize.kernel.coordinates == Coordinates::AlignCorners) return {};
  const bool mayDouble = resize.kernel.mode == Mode::Nearest && resize.rank() == 4 &&
                         resize.kernel.coordinates == Coordinates::Asymmetric;
  for (const size_t axis : resize.changedAxes()) {
    const auto scale = resize.span(axis) ? std::nullopt : resize.fixedScale(axis);
    const int64_t whole = scale ? scale->numerator / scale->denominator : 0;
    if (!scale || resize.hasWholeFactor(axis) || (whole != 1 && !(whole == 2 && mayDouble)))
      continue;
    const int64_t longest = (scale->denominator - 1) / (scale->numerator % scale->denominator);
    if (longest < 2) continue;
    return site
        .flag(Rule::UnlikeFramework,
              "the Resize may not compute what PyTorch did where axis {} has up to {} inputs: a "
              "scale of "
              "{} then only {} the dimension, and one of the two may ignore it",
              axis, longest, scale->value(), whole == 1 ? "keeps" : "doubles")
        .asNoteIf(!site.options().like || static_cast<double>(longest) < kHardlyOccurs)
        .help("to match PyTorch, pass '--like pytorch' and pin the dimensions with '--input-shape'")
        .lasting();
  }
  return {};
}

}  // namespace

Diagnostics checkFrameworkLengths(const Site& site) {
  const auto framework = frameworkFor(site.graph, site.node, site.options().like);
  const auto resize = framework ? site.readSound() : std::nullopt;
  if (!framework || !resize || resize->bySizes || !resize->isRunnable() ||
      !site.context.stateOf<Noted>().serials.insert(site.node.serial).second)
    return {};
  Diagnostics missed = repairMissed(site, *resize, *framework);
  if (!missed.empty() || framework != Framework::PyTorch) return missed;
  return reportDisputed(site, *resize) += reportShortLengths(site, *resize);
}

}  // namespace resize_fix
