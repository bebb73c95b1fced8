// Spells unused inputs as the opset asks: empty tensors in 11 and 12, empty names from 13.
#include <fmt/ranges.h>

#include "lib/resize/read.h"
#include "lib/resize/write.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

struct Placeholder {
  std::string problem;
  bool isFault;
};

// What is wrong with the unused input at `slot`, if anything.
std::optional<Placeholder> check(const Site& site, size_t slot, const char* role) {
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

void normalizePlaceholders(const Site& site) {
  const Node& node = site.node;
  const Slots slots = slotsOf(node);
  const bool bySizes = isGiven(site.facts(slots.sizes));
  if (slots.sizes == Slots::kNone || site.facts(0) == nullptr ||
      isGiven(site.facts(slots.scales)) == bySizes)
    return;

  std::vector<std::pair<size_t, const char*>> unused;
  if (node.attribute<std::string>(kCoordinatesAttribute) != spell(Coordinates::Crop))
    unused.emplace_back(slots.roi, "roi");
  unused.emplace_back(bySizes ? slots.scales : slots.sizes, bySizes ? "scales" : "sizes");
  std::vector<size_t> wrong;
  std::vector<std::string> problems;
  bool isFault = false;
  for (const auto& [slot, role] : unused) {
    const auto placeholder = check(site, slot, role);
    if (!placeholder) continue;
    wrong.push_back(slot);
    problems.push_back(placeholder->problem);
    isFault |= placeholder->isFault;
  }
  if (wrong.empty()) return;
  const char* action = node.opset < 13 && wrong[0] != slots.sizes
                           ? "pass an empty float32 initializer"
                           : "leave the input out";
  if (!site.flag(Rule::Placeholder, "{}", fmt::join(problems, "; "))
           .asNoteIf(!isFault)
           .fix(isFault ? FixKind::Repair : FixKind::Exact, action))
    return;
  for (const size_t slot : wrong) site.graph.setInput(node, slot, nullptr);
  setParameter(site.graph, node, node.input(bySizes ? slots.sizes : slots.scales), bySizes);
}

}  // namespace resize_fix
