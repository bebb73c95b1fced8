#pragma once

#include <map>

#include "lib/gate/context.h"

// Edits of a node's scales or sizes that several rules make.
namespace resize_fix {

inline const char* roleOf(bool isSizes) {
  return isSizes ? "sizes" : "scales";
}
inline ElementType typeFor(bool isSizes) {
  return isSizes ? ElementType::Int64 : ElementType::Float;
}

// "scales [1,1,2,2] from initializer 's'"
std::string describeParameter(const Site& site, const Resize& resize);

// The inputs after the data that are neither left out nor empty.
std::vector<size_t> givenLists(const Site& site);

// Axis 0 is not always the batch: it may be the height of an image, or time. So a repair requires
// that the node clearly resizes another axis after `axis`.
bool resizesAnAxisAfter(const Resize& resize, size_t axis);

// The node with the values of one of its inputs as its scales or sizes, if it could then run.
std::optional<Resize> readInputAs(const Site& site, size_t input, bool asSizes);

// Both overloads make this list the node's only scales or sizes. A tensor is converted to the
// required type.
Edit withList(const Site& site, const Numbers& values, bool asSizes);
edit::Rewire withList(const Site& site, const Value& tensor, bool asSizes);

// Gives some axes of the output new dimensions, and leaves the sampling of the others as it is.
// Each size is a constant, the input's own dimension, or a dimension of the neighbouring tensor
// that the Expectation names.
using WantedLengths = std::map<size_t, Expectation>;
std::optional<WholeNode> withLengths(const Site& site, const Resize& resize,
                                     const WantedLengths& lengths);
// Makes the result of withLengths() the finding's fix, if it can be written.
Diagnostic& offerLengths(Diagnostic& diagnostic, const Site& site, const Resize& resize,
                         const WantedLengths& lengths, Fix fix);

// One input of the node that another node computes, though its values are known.
struct KnownList {
  size_t slot;
  const char* role;
  const Value* value;
  Constant constant;

  [[nodiscard]] std::string describeValues() const;
  // Completes the finding with the fix that stores the values.
  [[nodiscard]] Diagnostic store(const Site& site, Diagnostic diagnostic) const;
};
// Empty for a node that cannot run: folding an invalid value would only hide which node produced
// it.
std::vector<KnownList> knownLists(const Site& site);

// Turns these overridable initializers into constants, for a target that needs that.
Diagnostic freezeDefaults(const Site& site, const Values& defaults);
// For a fault that can be repaired only once these inputs are constants. They become constants if
// the target cannot run with them as inputs. Otherwise the help says how to ask for that.
Diagnostic leaveOrFreeze(Diagnostic fault, const Site& site, const Values& defaults);
// "'a', 'b'"
std::string namesOf(const Values& values);

// Whether onnx infers other dimensions from the scales than runtimes give: 6 and not 7 for 10 x
// 0.7f.
bool isMisinferredByOnnx(const Resize& resize);

}  // namespace resize_fix
