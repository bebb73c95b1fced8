#pragma once

#include "tools/onnx-resize-fix/jobs.h"

// Gives each task the options for its model, and warns of a glob that matches none. Throws
// resize_fix::Error if a pin names an input that none of its models has.
void assignSettings(std::vector<Task>& tasks, const Arguments& arguments);
