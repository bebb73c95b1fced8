// Writes unused inputs as the opset requires: empty tensors in 11 and 12, empty names from 13.
#include <fmt/ranges.h>

#include "lib/resize/read.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kPlaceholder{
    .rule = Rule::Placeholder,
    .code = "RF102",
    .name = "placeholder",
    .severity = Severity::Error,
    .summary = "An unused input is not written as its opset asks",
    .explanation = R"(
In opsets 11 and 12 an unused `roi` or `scales` must be an empty tensor; from opset 13 it is an empty
name. An empty tensor behind a Cast or Identity looks to a runtime like a second size input, and
`sizes` may never be an empty tensor. What runtimes accept as it is gets only a note.)",
    .cures = {"input ... is marked single but has an empty string in the graph",
              "Either `sizes` or `scales` must be provided, but not both of them"},
    .example = {.model = R"onnx(
<ir_version: 9, opset_import: ["" : 11]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[4] scales = {1, 1, 2, 2}> {
  y = Resize(x, "", scales)
})onnx"}};

namespace {

struct Placeholder {
  std::string problem;
  bool isFault;
};

// What is wrong with the unused input at `slot`, if anything.
std::optional<Placeholder> checkUnused(const Site& site, size_t slot, const char* role) {
  const Node& node = site.node;
  const Slots slots = slotsOf(node);
  const Value* value = node.input(slot);
  const Facts* facts = site.facts(slot);
  const bool needsTensor = node.opset < 13 && slot != slots.sizes;
  if (facts == nullptr) {
    if (!needsTensor) return std::nullopt;
    return Placeholder{
        fmt::format("{} has an empty name, but opset {} wants an empty tensor", role, node.opset),
        true};
  }
  const bool typed = slot == slots.roi
                         ? isFloating(facts->type) || facts->type == ElementType::Unknown
                         : facts->type == ElementType::Float;
  if (isGiven(facts)) {
    // Only a crop reads roi, but it must still be of a type that the operator takes.
    if (typed) return std::nullopt;
    return Placeholder{fmt::format("the unused {} is {}", role, nameOf(facts->type)), true};
  }
  if (slot == slots.sizes)
    return Placeholder{"sizes is an empty tensor, which counts as given", true};
  if (!typed)
    return Placeholder{fmt::format("{} is an empty {} tensor", role, nameOf(facts->type)), true};
  if (const Value& source = origin(*value); source.producer != nullptr && !source.isStored())
    return Placeholder{
        fmt::format("{} is an empty tensor behind {}", role, source.producer->label()),
        slot != slots.roi};
  if (origin(*value).overridable && slot != slots.roi)
    return Placeholder{"scales is an empty tensor that is also an input", true};
  const bool wanted = slot == slots.roi && site.targets().prefersEmptyRoiTensor();
  if (needsTensor || wanted || value->inputIndex) return std::nullopt;
  return Placeholder{
      fmt::format("{} is an empty tensor, where opset {} has an empty name", role, node.opset),
      false};
}

}  // namespace

Diagnostics checkPlaceholders(const Site& site) {
  const Node& node = site.node;
  const Slots slots = slotsOf(node);
  const bool bySizes = isGiven(site.facts(slots.sizes));
  if (slots.sizes == Slots::kNone || site.facts(0) == nullptr ||
      isGiven(site.facts(slots.scales)) == bySizes)
    return {};

  std::vector<std::pair<size_t, const char*>> unused;
  if (node.attribute<std::string>(kCoordinatesAttribute) != spell(Coordinates::Crop))
    unused.emplace_back(slots.roi, "roi");
  unused.emplace_back(bySizes ? slots.scales : slots.sizes, bySizes ? "scales" : "sizes");
  std::vector<size_t> wrong;
  std::vector<std::string> problems;
  bool isFault = false;
  for (const auto& [slot, role] : unused) {
    const auto placeholder = checkUnused(site, slot, role);
    if (!placeholder) continue;
    wrong.push_back(slot);
    problems.push_back(placeholder->problem);
    isFault |= placeholder->isFault;
  }
  if (wrong.empty() || (!isFault && site.context.preserves)) return {};
  const char* action = node.opset < 13 && wrong[0] != slots.sizes
                           ? "pass an empty float32 initializer"
                           : "leave the input out";
  const Value* roi = wrong[0] == slots.roi ? nullptr : node.input(slots.roi);
  const Value* list = node.input(bySizes ? slots.sizes : slots.scales);
  return site.flag(Rule::Placeholder, "{}", fmt::join(problems, "; "))
      .asNoteIf(!isFault)
      .fix(isFault ? FixKind::Repair : FixKind::Exact, action,
           edit::Rewire{&node, inputsWith(site.graph, node, roi, list, bySizes)});
}

}  // namespace resize_fix
