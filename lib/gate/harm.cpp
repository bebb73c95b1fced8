#include "lib/gate/harm.h"

#include <algorithm>
#include <cmath>

#include "lib/analysis/misfit.h"
#include "lib/analysis/stored_data.h"
#include "lib/analysis/what_if.h"
#include "lib/graph/walk.h"
#include "lib/resize/read.h"
#include "lib/support/limits.h"
#include "lib/target/onnx_runtime.h"

namespace resize_fix {
namespace {

template <typename Kind>
const Kind* findEdit(const Diagnostic& diagnostic) {
  for (const Edit& each : diagnostic.edits) {
    if (const auto* found = std::get_if<Kind>(&each)) return found;
  }
  return nullptr;
}

// The node's kernel, with the attributes that its mode ignores reset.
Kernel effectiveKernel(const Resize& resize) {
  Kernel kernel = resize.kernel;
  if (kernel.mode != Mode::Nearest) kernel.rounding = Rounding::Floor;
  if (kernel.mode != Mode::Cubic) kernel.cubicA = 0;
  if (kernel.coordinates != Coordinates::Crop) kernel.extrapolation = 0;
  if (std::isnan(kernel.extrapolation)) kernel.extrapolation = INFINITY;
  return kernel;
}

// Numbers that are known only at run time cannot be compared, except for a fixed fraction of the
// input dimension.
bool readsAs(const Resize& read, const Resize& meant) {
  const auto holds = [](const Term& mine, const Term& wanted) {
    // A scale or a roi is written as a float32.
    const bool isEqual = mine.factor == wanted.factor ||
                         mine.factor == roundedTo(ElementType::Float, wanted.factor) ||
                         (std::isnan(mine.factor) && std::isnan(wanted.factor));
    return !wanted.isConstant() || (mine.isConstant() && isEqual);
  };
  if (effectiveKernel(read) != effectiveKernel(meant) || read.bySizes != meant.bySizes ||
      read.policy != meant.policy || read.rank() != meant.rank())
    return false;
  for (size_t axis = 0; axis < meant.rank(); ++axis) {
    const Axis& mine = read.axes[axis];
    const Axis& wanted = meant.axes[axis];
    const bool losesFraction = meant.bySizes && !wanted.scaleOrSize.isConstant() &&
                               meant.fixedScale(axis) &&
                               (mine.scaleOrSize.isConstant() || read.fixedScale(axis)) &&
                               read.fixedScale(axis) != meant.fixedScale(axis);
    if (losesFraction || !holds(mine.scaleOrSize, wanted.scaleOrSize) ||
        !holds(mine.roiStart, wanted.roiStart) || !holds(mine.roiEnd, wanted.roiEnd) ||
        (meant.policy != Policy::Stretch && mine.listed != wanted.listed))
      return false;
  }
  return true;
}

bool clash(const Terms& first, const Terms& second) {
  return !std::ranges::equal(first, second, [](const Term& one, const Term& other) {
    return !one.isConstant() || !other.isConstant() || one.equals(other);
  });
}

// Whether the graph now holds what the fix proved or intended.
bool isWrittenAsMeant(const Graph& graph, const WrittenFix& change) {
  const LoggedEdit& entry = change.entry;
  const bool isExact = entry.fix.kind == FixKind::Exact;
  const auto* rewrite = findEdit<Rewrite>(change.diagnostic);
  if (rewrite == nullptr) {
    // A declaration changes nothing that runs, and a chain may need several fixes to be repaired.
    if (findEdit<edit::DeclareType>(change.diagnostic) != nullptr) return true;
    const auto* rewire = findEdit<edit::Rewire>(change.diagnostic);
    const bool editsNode = rewire != nullptr && rewire->node == change.diagnostic.node;
    const auto& wanted = isExact && entry.before ? entry.before : entry.meant;
    return wanted ? entry.written && readsAs(*entry.written, *wanted)
                  : entry.written || !entry.before || !editsNode;
  }
  if (isExact && !(entry.before && readsAs(*entry.before, rewrite->node()))) return false;
  if (const Resize* only = rewrite->plan().onlyResize())
    return entry.written && readsAs(*entry.written, *only);
  const auto& shape = graph.facts(*change.output).shape;
  return !shape || rewrite->node().rank() == 0 || !clash(*shape, rewrite->node().outputShape());
}

// Whether the new lists hold dimensions of the model's inputs where the old ones did not.
Tie tieOf(const Site& site, const Resize& before, const Resize& after, bool isExact) {
  const bool areStored = before.spelling.stored && after.spelling.stored;
  if (before.rank() != after.rank() ||
      (before.bySizes == after.bySizes && before.policy == after.policy &&
       before.roi == after.roi &&
       (before.parameter == after.parameter || (areStored && !before.spelling.axes))))
    return Tie::None;
  const Resize freeBefore = site.atOtherShapes(before);
  const Resize freeAfter = site.atOtherShapes(after);
  for (size_t axis = 0; axis < before.rank(); ++axis) {
    const auto lawOf = [&](const Resize& resize) {
      const bool isConstant = resize.outputLength(axis).isConstant();
      return std::tuple(isConstant, isConstant ? std::nullopt : resize.fixedScale(axis),
                        resize.axes[axis].hasConstantRoi());
    };
    const bool wasScaled = std::get<1>(lawOf(freeBefore)).has_value();
    if (isExact ? lawOf(freeBefore) != lawOf(freeAfter)
                : wasScaled && std::get<0>(lawOf(freeAfter)))
      return before.spelling.stored && !before.bySizes && after.bySizes ? Tie::Sizes : Tie::Lengths;
  }
  return Tie::None;
}

// Whether anything that is constant in the node would change at other shapes of the model's inputs.
bool varies(const Context& context, const Resize& resize, const Value& data) {
  const Resize free = context.atOtherShapes(resize, data);
  const auto knownIn = [](const Axis& axis) {
    return std::tuple(axis.input.isConstant(), axis.scaleOrSize.isConstant(),
                      axis.hasConstantRoi());
  };
  return !std::ranges::equal(resize.axes, free.axes, {}, knownIn, knownIn);
}

// The node whose output shape the fix reads, if ONNX Runtime would infer that shape incorrectly.
const Node* findMisreadShape(const Graph& graph, const Diagnostic& diagnostic) {
  const auto* replace = findEdit<edit::Replace>(diagnostic);
  const auto* rewrite = replace != nullptr ? &replace->rewrite : findEdit<Rewrite>(diagnostic);
  if (rewrite == nullptr || !rewrite->plan().has<op::Length>()) return nullptr;
  for (const Value* input : diagnostic.node->inputs) {
    if (const Node* node = input != nullptr ? findMisinferred(graph, *input) : nullptr) return node;
  }
  return nullptr;
}

std::optional<Harm> findHarmIn(const Context& context, WrittenFix& change) {
  const Diagnostic& diagnostic = change.diagnostic;
  LoggedEdit& entry = change.entry;
  const bool isAskedFor = diagnostic.isRequested || entry.fix.kind == FixKind::Unsafe;
  if (const auto* removal = findEdit<edit::RemoveInput>(diagnostic);
      removal != nullptr && !diagnostic.isRequested && context.options.targets.isGeneric())
    return Harm{Harm::Kind::Input, fmt::format("callers may feed '{}'", removal->input->name)};
  // A finding without an edit of its own only reports what its companions do.
  if (change.output == nullptr || diagnostic.edits.empty()) return std::nullopt;

  if (change.misreadShape != nullptr)
    return Harm{Harm::Kind::Miswritten,
                fmt::format("it needs the output shape of {}, which ONNX Runtime's optimizer gets "
                            "wrong at this input size; choose another size, or export the model "
                            "without ceil_mode and auto_pad",
                            change.misreadShape->label())};
  if (findEdit<edit::Replace>(diagnostic) != nullptr) {
    const auto& shape = context.graph.facts(*change.output).shape;
    if (!shape || !change.oldShape || !clash(*shape, *change.oldShape)) return std::nullopt;
    return Harm{Harm::Kind::Miswritten, "its replacement would have another shape"};
  }
  const Site site{context, context.graph, *change.output->producer};
  if (isResize(site.node) && &site.node == diagnostic.node) entry.written = site.read();
  if (!isWrittenAsMeant(context.graph, change))
    return Harm{Harm::Kind::Miswritten, "the node would not read as it is meant"};
  if (entry.before && entry.written)
    entry.fix.tie = std::max(entry.fix.tie, tieOf(site, *entry.before, *entry.written,
                                                  entry.fix.kind == FixKind::Exact));
  if (entry.fix.tie != Tie::None && entry.before && !context.options.onlySurveys &&
      !varies(context, *entry.before, *change.data))
    entry.fix.tie = Tie::None;
  if (entry.fix.tie != Tie::None && !diagnostic.finding.isFault() && !isAskedFor && !site.mayTie())
    return Harm{Harm::Kind::Tie, "the model would accept only its declared input shape"};
  return std::nullopt;
}

// The number of dynamic dimensions in a node's inputs. With fewer of them, more mismatches can be
// detected, so the node can only appear to fit worse.
size_t unknownsOf(const Graph& graph, const Node& node) {
  size_t unknowns = 0;
  for (const Facts* input : graph.inputFacts(node)) {
    if (input != nullptr)
      unknowns += input->shape ? input->shape->size() - static_cast<size_t>(std::ranges::count_if(
                                                            *input->shape, &Term::isConstant))
                               : limits::kRank;
  }
  return unknowns;
}

bool contradictsOutput(const Graph& graph, const Value& value) {
  const bool isOutput = std::ranges::any_of(value.outputOf, &Scope::isMain);
  const auto declared = isOutput ? declaredShape(value) : std::nullopt;
  // Exporters declare a scalar or a 0 where they mean "unknown".
  const auto shape = declared && !declared->empty() ? graph.facts(value).shape : std::nullopt;
  return shape && contradicts(*declared, *shape);
}

// If a later node or a declared output fits the old shape and not the new one, the old shape was
// the intended one.
std::optional<Harm> findMisfit(const Context& context, std::span<WrittenFix> changes) {
  const Graph& graph = context.graph;
  Assumptions old;
  Values outputs;
  bool trustsOutputs = true;
  bool areKnown = true;
  for (const WrittenFix& change : changes) {
    if (!change.oldShape || !change.entry.before || change.entry.fix.kind == FixKind::Exact)
      continue;
    const Facts& now = graph.facts(*change.output);
    const bool isKnown =
        !change.entry.before->hasRuntimeParameters() || numbersOf(*change.oldShape);
    const auto staysOpen = [](const Term& before, const Term& after) {
      return before.equals(after) || !after.isConstant();
    };
    if (!now.shape || std::ranges::equal(*change.oldShape, *now.shape, staysOpen)) continue;
    old.emplace_back(change.output, Facts{now.type, change.oldShape});
    outputs.push_back(change.output);
    areKnown &= isKnown;
    trustsOutputs &=
        isKnown && !change.diagnostic.isRequested && change.entry.fix.kind != FixKind::Unsafe;
  }
  std::vector<const Node*> readers;
  const Values values = downstreamOf(outputs, [&](const Use& use) {
    const auto& shape = graph.facts(*use.node->input(use.input)).shape;
    return shape && std::ranges::any_of(*shape, &Term::isConstant) &&
           readers.emplace_back(use.node);
  });
  std::vector<std::pair<const Node*, size_t>> broken;
  for (const Node* node : readers) {
    if (misfits(graph, *node)) broken.emplace_back(node, unknownsOf(graph, *node));
  }
  Values contradicted;
  std::ranges::copy_if(values, std::back_inserter(contradicted), [&](const Value* value) {
    return trustsOutputs && contradictsOutput(graph, *value);
  });
  if (broken.empty() && contradicted.empty()) return std::nullopt;

  const WhatIf asBefore(std::move(old));
  for (const auto& [node, unknowns] : broken) {
    // Where the old shape was known only at run time, it may have fitted.
    const bool fitted =
        areKnown ? unknownsOf(graph, *node) <= unknowns : !context.allowsUnsafeFixes();
    if (fitted && !misfits(graph, *node))
      return Harm{Harm::Kind::Misfit, fmt::format("{} would not fit the new shape", node->label())};
  }
  if (std::ranges::any_of(readers, [&](const Node* node) { return misfits(graph, *node); }))
    return std::nullopt;
  for (const Value* value : contradicted) {
    if (!contradictsOutput(graph, *value))
      return Harm{Harm::Kind::Misfit,
                  fmt::format("the output '{}' is declared as {}, which fits the node as it is",
                              value->name, describe(*declaredShape(*value)))};
  }
  return std::nullopt;
}

// A dynamic dimension fits anything. But if a later node accepts only one size, the model runs at
// only one input size, and nothing guarantees that the new formula gives the old dimension there.
std::optional<Harm> findFixedLength(const Context& context, const WrittenFix& change) {
  const Graph& graph = context.graph;
  if (!change.oldShape || change.entry.madeItRun || !infoOf(change.entry.rule).changesOutput ||
      change.diagnostic.isRequested || context.allowsUnsafeFixes())
    return std::nullopt;
  const Facts now = graph.facts(*change.output);
  const Terms& old = *change.oldShape;
  const auto mayChange = [](const Term& before, const Term& after) {
    return !before.isConstant() && !after.isConstant() && !before.equals(after);
  };
  if (!now.shape || now.shape->size() != old.size() ||
      std::equal(old.begin() + 1, old.end(), now.shape->begin() + 1, std::not_fn(mayChange)))
    return std::nullopt;
  std::vector<const Node*> readers;
  downstreamOf({change.output}, [&](const Use& use) { return readers.emplace_back(use.node); });
  // Most strides and window sizes divide both dimensions.
  for (const int64_t length : {6720, 13440}) {
    Facts probe = now;
    for (size_t axis = 0; axis < old.size(); ++axis) {
      Term& each = (*probe.shape)[axis];
      if (!each.isConstant() && (axis == 0 || mayChange(old[axis], each)))
        each = Term::ofLength(axis == 0 ? 1 : length);
    }
    const WhatIf probed({{change.output, probe}});
    std::erase_if(readers, [&](const Node* node) { return !misfits(graph, *node); });
  }
  std::erase_if(readers, [&](const Node* node) { return misfits(graph, *node); });
  if (readers.empty()) return std::nullopt;
  return Harm{
      Harm::Kind::Misfit,
      fmt::format(
          "{} takes only one size, which the fix may change; to apply it, pass '--unsafe-fixes'",
          readers.front()->label())};
}

// A runtime uses quantized or float16 scales as they are computed, although we do not fold them.
std::optional<Resize> asItRuns(const Site& site, const Resize& resize) {
  const auto list =
      resize.parameter != nullptr && resize.hasRuntimeParameters()
          ? computeFromStoredData(site.graph, *resize.parameter, limits::kFoldedElements)
          : std::nullopt;
  return list ? readWith(site.graph, site.node, *Facts::of(*list).values, resize.bySizes) : resize;
}

}  // namespace

WrittenFix::WrittenFix(const Context& context, Diagnostic& diagnostic)
    : diagnostic(diagnostic), entry{"", diagnostic.finding.rule, diagnostic.finding.fix.value()} {
  const Node* node = diagnostic.node;
  const bool isResampler = findEdit<edit::Replace>(diagnostic) != nullptr;
  if (node == nullptr || !(isResize(*node) || isResampler) || node->output() == nullptr) return;
  const Site site{context, context.graph, *node};
  output = node->output();
  data = node->input(0);
  entry.address = addressOf(*output);
  misreadShape = findMisreadShape(context.graph, diagnostic);
  if (isResampler) {
    oldShape = context.graph.facts(*output).shape;
    return;
  }
  entry.before = site.read();
  if (const auto* rewrite = findEdit<Rewrite>(diagnostic)) entry.meant = rewrite->node();
  if (const auto* whole = findEdit<WholeNode>(diagnostic)) entry.meant = whole->resize;
  if (const auto* rewire = findEdit<edit::Rewire>(diagnostic); rewire != nullptr && rewire->meant)
    entry.meant = rewire->meant;

  Fix& fix = entry.fix;
  if (fix.kind == FixKind::Exact) return;
  const bool repairs = fix.kind == FixKind::Unsafe || infoOf(entry.rule).changesOutput;
  fix.intent = std::max(fix.intent, repairs               ? Intent::Repaired
                                    : fix.movedValues > 0 ? Intent::Moved
                                                          : Intent::Kept);
  const auto ran = entry.before ? asItRuns(site, *entry.before) : std::nullopt;
  const bool couldRun = ran && ran->isRunnable();
  if (couldRun && ran->rank() > 0) oldShape = ran->outputShape();
  entry.madeItRun = infoOf(entry.rule).changesOutput &&
                    diagnostic.finding.severity == Severity::Error &&
                    !(couldRun && onnxRuntimeRuns(*ran));
}

std::optional<Harm> findHarm(const Context& context, std::span<WrittenFix> changes) {
  for (WrittenFix& change : changes) {
    if (auto harm = findHarmIn(context, change)) return harm;
  }
  const bool showsShapes = std::ranges::any_of(changes, [](const WrittenFix& change) {
    const Diagnostic& diagnostic = change.diagnostic;
    return (change.output != nullptr && !diagnostic.edits.empty()) ||
           (findEdit<edit::DeclareShape>(diagnostic) != nullptr && !diagnostic.isMandatory);
  });
  if (const Node* node = showsShapes ? findUnlikeBranches(context.graph) : nullptr)
    return Harm{Harm::Kind::Branches, fmt::format("runtimes might then see that the branches of {} "
                                                  "differ in shape, which only opset 11 allows",
                                                  node->label())};
  for (const WrittenFix& change : changes) {
    if (auto harm = findFixedLength(context, change)) return harm;
  }
  return findMisfit(context, changes);
}

}  // namespace resize_fix
