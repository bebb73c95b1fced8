#pragma once

#include <filesystem>
#include <string_view>

namespace resize_fix::test {

// How many sets of options exercise() can be given.
constexpr unsigned kOptionSets = 20;

// Reads `bytes` as a model, runs the pipeline and writes the result, all inside `folder`.
// Bad input may be refused. Anything else throws: an exception that is no Error, fixes that do
// not settle, or a result that cannot be read back.
void exercise(std::string_view bytes, unsigned optionSet, const std::filesystem::path& folder);

}  // namespace resize_fix::test
