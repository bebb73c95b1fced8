#pragma once

#include "lib/graph/node.h"
#include "lib/support/limits.h"

namespace resize_fix {

// Computes the values of small outputs, whose shapes are already known, for the operators that
// exporters use in shape arithmetic. Q and DQ are never folded: that would hide their damage.
void foldValues(const Node& node, const InputFacts& inputs, std::vector<Facts>& outputs,
                Symbols& symbols, int64_t mostElements = limits::kFoldedElements);

// Whether foldValues knows the operator.
bool isFoldable(const Node& node);

// One element of an elementwise operator's output, from one element of each input.
Term foldElement(const Node& node, const InputFacts& inputs, const Terms& operands,
                 ElementType type, Symbols& symbols);
bool isElementwise(const Node& node);

// The term, rounded to the type. The result is unknown if the type may be unable to hold the value
// at run time.
Term storedAs(const Term& term, ElementType type);

}  // namespace resize_fix
