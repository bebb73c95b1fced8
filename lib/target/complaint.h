#pragma once

#include <functional>
#include <string>

#include "lib/rule/rule.h"

namespace resize_fix {

struct Miscomputation;

// Why one target fails on a node, as reports show it.
struct Complaint {
  // The target's name, without a version.
  std::string target;
  Rule rule;
  std::string reason;
  // The start of `reason`, without the numbers of this node: "qnn-htp ignores nearest_mode".
  // Reports group findings by it.
  std::string cause;
  // This is set for a node that the target miscomputes. It is a function because it searches for
  // dimensions that are worth drawing, which most reports do not need.
  std::function<Miscomputation()> example{};
};

// Whether it is one of the rules that a complaint can have.
inline bool isAboutTarget(Rule rule) {
  return rule == Rule::TargetRefuses || rule == Rule::TargetFallsBack ||
         rule == Rule::TargetMiscomputes;
}

}  // namespace resize_fix
