#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "lib/graph/facts.h"

namespace resize_fix {

constexpr std::string_view kAfterConv = "a Conv before it";
constexpr std::string_view kBeforeConv = "a Conv after it";
constexpr std::string_view kExcludeOutside = "exclude_outside";
constexpr std::string_view kCubicCoefficient = "cubic_coeff_a";
constexpr std::string_view kLongInput = "a size over 128";
constexpr std::string_view kLongWidth = "a width over 128";
constexpr std::string_view kLongHeight = "a height over 128";
constexpr std::string_view kLongOutput = "an output over 128";
constexpr std::string_view kEnlarging = "enlarging";
constexpr std::string_view kShrinking = "shrinking";
constexpr std::string_view kFractionalFactor = "a fractional factor";
constexpr std::string_view kEnlargedFromOne = "an axis enlarged from size 1";
constexpr std::string_view kListAtRunTime = "a list known only at run time";
constexpr std::string_view kSameShape = "other values in the input's shape";
constexpr std::string_view kReshapeAfterPad = "a Reshape that only adds axes after a Pad";
constexpr std::string_view kCopy = "an output equal to its input";
constexpr std::string_view kJustUnderInput = "a coordinate that float32 puts just under an input";
constexpr std::string_view kLoneSignal =
    "one channel at rank 3 and other sampling than asymmetric floor";
constexpr std::string_view kDistinctEnd = "distinct outputs at the end of a row";

// Collects the features of a NodeKind, each once.
class Features {
 public:
  void add(std::string_view feature) {
    if (std::ranges::count(list_, feature) == 0) list_.emplace_back(feature);
  }
  void addIf(bool holds, std::string_view feature) {
    if (holds) add(feature);
  }
  // Backends split a long axis into tiles or vectors, and have failed just past these sizes.
  void addLength(const Term& length, const std::string& name = "size") {
    if (!length.isConstant()) return;
    addIf(length.factor > 16, "a size over 16");
    addIf(length.factor > 64, "a " + name + " over 64");
    addIf(length.factor > 128, "a " + name + " over 128");
  }

  void addOutputLength(const Term& length) {
    addIf(length.isConstant() && length.factor > 128, kLongOutput);
  }

  std::vector<std::string> list() && { return std::move(list_); }

 private:
  std::vector<std::string> list_;
};

}  // namespace resize_fix
