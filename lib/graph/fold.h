#pragma once

#include "lib/graph/node.h"

namespace resize_fix {

// Computes the values of small outputs, whose shapes are already known, for the operators that
// exporters use in shape arithmetic. Q and DQ are never folded: that would hide their damage.
void foldValues(const Node& node, const InputFacts& inputs, std::vector<Facts>& outputs,
                Symbols& symbols);

// Whether foldValues knows the operator.
bool isFoldable(const Node& node);

// One element of an elementwise operator's output; nothing if the node is not one.
std::optional<Term> foldElement(const Node& node, const Terms& operands, ElementType type,
                                Symbols& symbols);
bool isElementwise(const Node& node);

}  // namespace resize_fix
