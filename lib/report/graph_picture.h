#pragma once

#include "lib/report/listing.h"

namespace resize_fix {

// HTML with a card for each part of the graph that changes, drawn before and after.
std::string drawChanges(const Listing& changes);

}  // namespace resize_fix
