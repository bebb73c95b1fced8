#pragma once

#include "tools/onnx-resize-fix/arguments.h"

// Does what --write-profile asks for, and returns the text to print. Throws resize_fix::Error.
std::string profileBackend(const Arguments& arguments);
