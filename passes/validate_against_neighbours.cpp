// Checks the output's lengths against the tensors that it is combined with, and against an input
// whose batch is dynamic.
#include <algorithm>
#include <cmath>

#include "lib/gate/parameters.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

using Lengths = std::map<size_t, Expectation>;

// Axis 1, unless the fixed sizes show the channels to be last.
std::optional<size_t> channelAxis(const Resize& resize) {
  if (resize.rank() < 3) return std::nullopt;
  const Axis& second = resize.axes[1];
  const Axis& last = resize.axes.back();
  if (resize.rank() == 3)
    return resize.axes[0].input.varies &&
                   !(last.input.isConstant() && last.scaleOrSize.equals(last.input))
               ? std::optional<size_t>(1)
               : std::nullopt;
  if (second.input.isConstant()) return 1;
  const bool lastStays = last.input.isConstant()
                             ? last.scaleOrSize.equals(last.input)
                             : last.scaleOrSize.isConstant() && last.scaleOrSize.factor <= 4 &&
                                   second.scaleOrSize.factor > 4;
  return lastStays ? resize.rank() - 1 : 1;
}

void offer(const Site& site, const Resize& resize, Flag& flag, FixKind kind, const Lengths& lengths,
           const std::string& action) {
  const LengthRepair repair(site, resize, lengths);
  if (!repair.isPossible()) {
    flag.leave();
  } else if (flag.fix(kind, action)) {
    repair.apply();
  }
}

void checkBakedBatch(const Site& site, const Resize& resize) {
  // A pin must not hide the fault.
  const Axis& batch = resize.axes[0];
  const bool isPinnedOtherwise = !site.options().inputShapes.empty() && batch.input.isConstant() &&
                                 batch.scaleOrSize.isConstant() &&
                                 !batch.scaleOrSize.equals(batch.input);
  if (!isPinnedOtherwise &&
      std::ranges::none_of(resize.axes, [](const Axis& axis) { return axis.input.varies; }))
    return;
  // Axis 0 may as well be the height of an image, or time.
  const bool resizesAnother = resize.changedAxes().size() > (resize.keeps(0) ? 0 : 1);
  const bool isBatch = resize.keeps(0) || (resize.axes[0].scaleOrSize.is(1) && resizesAnother) ||
                       Evidence(site, true).keepsLength(0);
  if (!isBatch) return;
  Lengths lengths;
  for (const auto axis : {std::optional<size_t>(0), channelAxis(resize)}) {
    if (axis && (resize.axes[*axis].input.varies || (axis == 0 && isPinnedOtherwise)) &&
        resize.axes[*axis].scaleOrSize.isConstant())
      lengths.emplace(*axis, Expectation{resize.axes[*axis].input, ""});
  }
  if (lengths.empty()) return;
  const size_t first = lengths.begin()->first;
  Flag flag =
      site.flag(Rule::BakedBatch,
                "{} fix the {} at {}, but the input's is {}: any other is resampled to that",
                describeParameter(site, resize), first == 0 ? "batch length" : "channel count",
                resize.axes[first].scaleOrSize.integer(),
                resize.axes[first].input.varies ? "dynamic" : "pinned otherwise");
  offer(site, resize, flag, FixKind::Unsafe, lengths, "keep the input's own length there");
}

bool checkBakedSize(const Site& site, const Resize& resize, const Evidence& evidence) {
  Lengths lengths;
  for (size_t axis = 0; axis < resize.rank(); ++axis) {
    const Term& size = resize.axes[axis].scaleOrSize;
    if (!size.isConstant() || !resize.axes[axis].listed || (axis < 2 && resize.keeps(axis)))
      continue;
    for (const Expectation& each : evidence.neighbours(axis)) {
      if (!each.length.varies || (each.broadcasts && size.is(1))) continue;
      if (each.neighbour == nullptr || !dependsOn(site.graph, *each.neighbour, site.node))
        lengths.emplace(axis, each);
    }
  }
  if (lengths.empty()) return false;
  const auto& [axis, expected] = *lengths.begin();
  Flag flag = site.flag(Rule::BakedSize, "{} fix axis {} at {}, but it is dynamic in {}",
                        describeParameter(site, resize), axis,
                        resize.axes[axis].scaleOrSize.integer(), expected.source);
  offer(site, resize, flag, FixKind::Unsafe, lengths, "take the lengths from that tensor");
  return true;
}

void checkFixedLengths(const Site& site, const Resize& resize, const Evidence& evidence) {
  Lengths lengths;
  for (size_t axis = 0; axis < resize.rank(); ++axis) {
    const Term length = resize.outputLength(axis);
    for (const Expectation& each : evidence.neighbours(axis)) {
      // Where the node leaves an axis alone, a mismatch is not of its making.
      const bool clashes = length.isConstant() && each.length.isConstant() &&
                           !each.length.equals(length) && !(each.broadcasts && length.is(1));
      if (clashes && !(resize.keeps(axis) && axis < 2)) lengths.emplace(axis, each);
    }
  }
  if (lengths.empty()) return;

  const Evidence withDeclared(site, true);
  const auto isEvident = [&](const auto& entry) {
    const auto& [axis, expected] = entry;
    const auto declared = withDeclared.declared(axis);
    const double product = resize.axes[axis].input.factor * resize.axes[axis].scaleOrSize.factor;
    const bool roundedAway = !resize.bySizes &&
                             std::abs(product - expected.length.factor) < 0.999 &&
                             expected.length.factor > resize.outputLength(axis).factor;
    const auto agreed = withDeclared.fixedLength(axis);
    return agreed && agreed->length.equals(expected.length) &&
           (roundedAway || (declared && declared->length.equals(expected.length)));
  };
  const auto& [axis, expected] = *lengths.begin();
  Flag flag = site.flag(Rule::OutputMismatch, "{} give axis {} the length {}, but it is {} in {}",
                        describeParameter(site, resize), axis, resize.outputLength(axis).integer(),
                        expected.length.integer(), expected.source);
  const bool disputed = std::ranges::any_of(lengths, [&](const auto& entry) {
    return std::ranges::any_of(evidence.neighbours(entry.first), [&](const Expectation& each) {
      const bool own =
          each.neighbour != nullptr && dependsOn(site.graph, *each.neighbour, site.node);
      return each.length.isConstant() && !each.length.equals(entry.second.length) && !own;
    });
  });
  if (disputed) {
    flag.help("its neighbours do not agree with each other either").leave();
    return;
  }
  offer(site, resize, flag,
        std::ranges::all_of(lengths, isEvident) ? FixKind::Repair : FixKind::Unsafe, lengths,
        "resize to the neighbour's lengths");
}

// The shapes of the values near and after the node's output, if that had this shape.
std::vector<std::pair<const Value*, Terms>> shapesAfter(const Site& site, const Terms& shape) {
  constexpr size_t kMostValues = 256;
  Values values{site.node.output()};
  const auto addOutputs = [&](const Node* node) {
    for (size_t i = 0; node != nullptr && i < node->outputs.size(); ++i) {
      if (node->output(i) != nullptr && values.size() < kMostValues &&
          std::ranges::count(values, node->output(i)) == 0)
        values.push_back(node->output(i));
    }
  };
  site.graph.inference().forget(site.node);
  site.node.output()->cachedFacts = Facts{site.facts(0)->type, shape};
  std::vector<std::pair<const Value*, Terms>> shapes;
  while (shapes.size() < values.size()) {
    const Value* value = values[shapes.size()];
    shapes.emplace_back(value, site.graph.facts(*value).shape.value_or(Terms()));
    for (const Use& use : value->uses) addOutputs(use.node);
    for (const Scope* scope : value->outputOf) addOutputs(scope->owner);
  }
  site.graph.inference().forget(site.node);
  return shapes;
}

// The first later value whose shape tells two shapes of the output apart, if it speaks for `meant`:
// it is declared so, or what it is combined with fits only that one.
const Value* witnessFor(const Site& site, const Terms& meant, const Terms& otherwise) {
  const auto others = shapesAfter(site, otherwise);
  for (size_t i = 0; const auto& [value, shape] : shapesAfter(site, meant)) {
    const Terms& other = others[i++].second;
    const DeclaredShape declared = declaredShape(*value).value_or(DeclaredShape());
    for (size_t axis = 0; axis < std::max(shape.size(), other.size()); ++axis) {
      const auto fits = [&](const Terms& lengths) {
        const int64_t wanted = axis < declared.size() ? declared[axis].length.value_or(0) : 0;
        return axis < lengths.size() && lengths[axis].isConstant() &&
               (wanted <= 0 || wanted == lengths[axis].integer());
      };
      if (fits(shape) != fits(other)) return fits(shape) ? value : nullptr;
    }
  }
  return nullptr;
}

// The specification multiplies a crop's length by the extent of its roi, and runtimes do not.
bool checkCropLength(const Site& site, const Resize& resize) {
  if (resize.kernel.coordinates != Coordinates::Crop) return false;
  Lengths lengths;
  Terms specified = resize.outputShape();
  for (size_t axis = 0; axis < resize.rank(); ++axis) {
    const int64_t length = resize.lengthByRoi(axis).value_or(0);
    if (length > 0)
      lengths.emplace(axis, Expectation{specified[axis] = Term::ofLength(length), ""});
  }
  const Value* witness =
      lengths.empty() ? nullptr : witnessFor(site, specified, resize.outputShape());
  if (witness == nullptr) return false;
  if (!std::exchange(site.node.hasDisputedShape, true)) site.graph.inference().forget(site.node);
  Flag flag = site.flag(Rule::CropLength,
                        "runtimes give this crop the shape {}, but '{}' fits the specification's "
                        "{}, length x roi x scale",
                        describe(resize.outputShape()), witness->name, describe(specified));
  offer(site, resize, flag, FixKind::Unsafe, lengths, "resize to the specification's lengths");
  return true;
}

}  // namespace

void validateAgainstNeighbours(const Site& site) {
  const auto resize = site.context.hasOpenFault(site.node) ? std::nullopt : site.read();
  if (!resize || !resize->isRunnable() || resize->rank() == 0 || !site.facts(0)->shape) return;
  if (checkCropLength(site, *resize)) return;
  const bool fixesSizes = resize->bySizes && resize->policy == Policy::Stretch;
  const size_t editsBefore = site.graph.editCount();
  if (fixesSizes && resize->rank() > 2) checkBakedBatch(site, *resize);
  if (site.graph.editCount() != editsBefore) return;
  const Evidence evidence(site, false);
  if (!fixesSizes || site.context.hasOpenFault(site.node) ||
      !checkBakedSize(site, *resize, evidence))
    checkFixedLengths(site, *resize, evidence);
}

}  // namespace resize_fix
