#pragma once

#include <cstddef>
#include <cstdint>

// The limits on the size of one model. docs/files.md lists them.
namespace resize_fix::limits {

// Subgraphs and function calls inside each other.
constexpr int kNesting = 64;
// Nodes of all function bodies, counted once per call.
constexpr size_t kExpandedNodes = 250'000;
// Resize nodes in second and later calls of functions. Each is planned and proved by itself.
constexpr size_t kRepeatedResizes = 2048;
// Elements of a tensor whose values are folded.
constexpr int64_t kFoldedElements = 256;
// Elements of a constant whose Resize is folded, and of the result.
constexpr int64_t kResizedConstant = int64_t{1} << 22;
// Elements of a constant grid, or of the indices of an interpolation, whose values are read.
constexpr int64_t kStoredCoordinates = int64_t{1} << 22;
// Axes of a tensor whose shape is inferred.
constexpr size_t kRank = 64;
// Weights in the sampling table of one axis.
constexpr int64_t kTableEntries = int64_t{1} << 22;
// Weights in all of a model's tables together, counting only tables with more than kLargeTable.
constexpr int64_t kModelTableEntries = int64_t{1} << 23;
constexpr int64_t kLargeTable = 1024;
// The size of one axis of a Resize's output, and the number of elements in that output.
constexpr int64_t kLength = (int64_t{1} << 31) - 1;
constexpr double kElements = 0x1p48;

}  // namespace resize_fix::limits
