#pragma once

#include "lib/gate/request.h"

// A backend that we could not run may refuse what replaces a Resize. The help then names the other
// replacements that the user can ask for with --select.
namespace resize_fix {

// Whether a run with these options can get that help, and so must keep the model as it was read.
bool mayOfferOtherReplacements(const Request& options);

// --select applies to every node, so each replacement is tried on the whole of `original`. A
// replacement is offered only if it leaves no fault. `report` comes from the run with `options`.
void offerOtherReplacements(const ModelFile& original, const Request& options,
                            const Pipeline& pipeline, Report& report);

}  // namespace resize_fix
