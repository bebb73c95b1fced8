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
  // For forms with too many variants to list: whether the gate would pass this plan for this node.
  std::function<bool(const Resize&, const Plan&)> passes{};
  // How long the targets take for a part of a plan; infinite if one refuses it. Unset where that is
  // not known or does not matter.
  std::function<double(const Plan&)> timeOf{};
};

// A form's plans, the best first, or why it has none.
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
// Whether a float holds every value of this other type.
bool fitsInFloat(ElementType type);

// Calls `visit` with each Resize of the problem's opset that asks for the dimensions of `wanted`,
// the closest to how it is written first, until it returns false.
void forEachSpelling(const Problem& problem, const Resize& wanted,
                     const std::function<bool(const Resize&)>& visit);

// The node at full rank, with lists of its own. Nothing if they are known only at run time.
std::optional<Resize> detached(const Resize& resize);
// An axis of this size that the node leaves alone.
Axis keptAxis(const Resize& resize, const Term& length);
// A plan that passes for a detached node: one Resize, with the fewest operators around it.
std::optional<Plan> findWrapped(const Problem& problem, const Resize& resize,
                                size_t highestRank = SIZE_MAX);

}  // namespace resize_fix
