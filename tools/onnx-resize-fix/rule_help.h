#pragma once

#include <string>
#include <vector>

// The text of --list-rules.
std::string listRules();

// The text of --explain; "-" reads standard input. Throws resize_fix::Error if `text` is neither a
// known rule nor a known error.
std::string explainRuleOrError(std::string text, const std::vector<std::string>& targets);
