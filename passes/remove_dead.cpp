// Removes the nodes and initializers that our edits left unused. Unused ones that the model came
// with stay.
#include "passes/passes.h"

namespace resize_fix {

void removeDead(Context& context) {
  context.graph.removeDead();
}

}  // namespace resize_fix
