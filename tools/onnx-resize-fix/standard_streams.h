#pragma once

#include <string>
#include <vector>

// Throws resize_fix::Error if standard output is closed, or standard input is and `inputs` has "-".
// Opens /dev/null for any other that is closed, so that no model or socket takes its descriptor.
void checkStandardStreams(const std::vector<std::string>& inputs);

// Throws resize_fix::Error if the report or the log goes where this output does.
void refuseOutputOnStandardStream(const std::string& output);
