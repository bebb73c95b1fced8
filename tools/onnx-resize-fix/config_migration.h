#pragma once

#include <string>

// Release 0.1.0 read options files that are not TOML, and they must keep their meaning. This
// rewrites its syntax as TOML, line for line, so that an error still names the user's line:
//
//   [other]                   ->
//   not TOML at all           ->
//   [onnx-resize-fix]         ->  [tool.onnx-resize-fix]
//   'target = [mnn, opencv]   ->  target = ["mnn", "opencv"]
//   opset = 013               ->  opset = "013"
//
// From the first line that 0.1.0 refused, such as a multi-line string, the text is left as it is.
// Our tables of models, which 0.1.0 skipped with the other tools' tables, are kept.
// A string that is not printable ASCII is escaped for CLI::detail::extract_binary_string.
std::string migrateConfig(std::string text);
