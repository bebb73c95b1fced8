#pragma once

#include <fmt/format.h>

#include <functional>

#include "lib/forms/form.h"
#include "lib/plan/plan.h"

// A replacement (a Form) proposes plans for a Resize. It sees no graph and no target, and need not
// be correct: the gate proves each plan before it is written.
namespace resize_fix {

struct Problem {
  Resize resize;
  // The opset to write.
  int opset;
  bool scalesMayBecomeSizes = true;
  bool writesEmptyRoiTensor = false;
  // Set if the result should stay quantized.
  std::optional<Quantization> quantization{};
  // Whether the gate would pass this plan for this node. It is for replacements that have too many
  // variants to list.
  std::function<bool(const Resize&, const Plan&)> passes{};
  // How long the targets take for a part of a plan; infinite if a target refuses it. Unset if the
  // time is not known or does not matter.
  std::function<double(const Plan&)> timeOf{};
};

// The plans of a replacement, the best first, or the reason why it has none.
struct Variants {
  std::vector<Plan> plans;
  std::string declined{};
};

template <typename... Arguments>
Variants declined(fmt::format_string<Arguments...> why, Arguments&&... arguments) {
  return {{}, fmt::format(why, std::forward<Arguments>(arguments)...)};
}

inline Variants only(Plan plan, std::string action) {
  Variants variants;
  variants.plans.emplace_back(std::move(plan)).action = std::move(action);
  return variants;
}

// The plans of `form` for the same node on floats, between two Casts.
Variants inFloat(const Problem& problem, const std::function<Variants(const Problem&)>& form);
// Whether float32 can hold every value of this other type.
bool fitsInFloat(ElementType type);

// Calls `visit` with each Resize of the problem's opset that gives the dimensions of `wanted`,
// until `visit` returns false. Those whose attributes are closest to `wanted` come first.
void forEachSpelling(const Problem& problem, const Resize& wanted,
                     const std::function<bool(const Resize&)>& visit);

// The node with new scales or sizes and roi for every axis, so that it refers to no tensor of the
// graph. Returns nothing if they are known only at run time.
std::optional<Resize> detached(const Resize& resize);
// An axis of this size that the node leaves alone.
Axis keptAxis(const Resize& resize, const Term& length);
// For a node from detached(), a plan that passes the gate: one Resize, with the fewest operators
// around it.
std::optional<Plan> findWrapped(const Problem& problem, const Resize& resize,
                                size_t highestRank = SIZE_MAX);

}  // namespace resize_fix
