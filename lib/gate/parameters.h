#pragma once

#include <map>

#include "lib/analysis/evidence.h"

// Edits that several passes make.
namespace resize_fix {

std::string describe(const Numbers& numbers);
// "scales [1,1,2,2] from initializer 's'"
std::string describeParameter(const Site& site, const Resize& resize);

// Makes this list the node's only scales or sizes, also where they are an attribute.
void setConstantParameter(const Site& site, const Numbers& values, bool asSizes);

// Gives some axes of the output new lengths, and leaves the sampling of the others as it is.
// A length is constant, or the input's own, or else that of the expectation's neighbour.
class LengthRepair {
 public:
  LengthRepair(const Site& site, Resize resize, std::map<size_t, Expectation> lengths);
  [[nodiscard]] bool isPossible() const { return rewritten_ || patchesAtRunTime_; }
  void apply() const;

 private:
  [[nodiscard]] std::optional<Resize> bySizes() const;
  [[nodiscard]] std::optional<Resize> byScales() const;
  void patchAtRunTime() const;

  const Site& site_;
  Resize resize_;
  std::map<size_t, Expectation> lengths_;
  std::optional<Resize> rewritten_;
  bool patchesAtRunTime_ = false;
};

// Writes the node's scales or sizes, and nothing else of `resize`.
void writeScalesOrSizes(const Site& site, const Resize& resize);

// Takes initializers off the model's inputs, with a note. False if that rule is off.
bool fixOverridable(const Site& site, const Values& initializers, std::string_view because);

}  // namespace resize_fix
