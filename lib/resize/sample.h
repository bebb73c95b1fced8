#pragma once

#include <functional>

#include "lib/resize/resize.h"

// A sample is a node with a number in place of each dimension, scale, size and roi that only the
// run decides. Every unknown varies by itself.
namespace resize_fix {

// A proof lets a size vary even where it is related to the input's dimension. A backend need only
// be correct at sizes that can occur.
enum class Relations : uint8_t { Ignored, Followed };

Resize sampleOf(const Resize& resize, size_t index, Relations relations = Relations::Ignored);

// Calls `visit` with each sample that can run, until it returns false. A static node is its own
// sample. Long tables get fewer samples.
void forEachSample(const Resize& resize, const std::function<bool(const Resize&)>& visit,
                   Relations relations = Relations::Ignored);

// What `written`, which stands in for `node`, becomes on data of this shape in the run that
// `sample` describes. Nothing if it has a scale, size or roi that could not be written.
std::optional<Resize> atSample(Resize written, const Terms& shape, const Resize& node,
                               const Resize& sample);

}  // namespace resize_fix
