// --opset.
#include "lib/gate/convert_model.h"
#include "passes/passes.h"

namespace resize_fix {

void convertToRequestedOpset(Context& context) {
  const int current = context.graph.opset();
  const int wanted = context.options.opset.value_or(current);
  // A model of custom operators alone has no opset to convert.
  if (wanted != current && current != 0)
    convertOpset(context, wanted, fmt::format("--opset asks for {}", wanted), true);
}

}  // namespace resize_fix
