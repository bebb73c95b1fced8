#pragma once

#include "tools/onnx-resize-fix/jobs.h"

// Throws resize_fix::Error if the run would write to a file that it reads, under any name. Only -o
// and --in-place may replace a model, and only with its own result. The tasks need their settings.
void refuseOverwrites(const std::vector<Task>& tasks, const Arguments& arguments);
