#pragma once

#include <functional>

#include "lib/resize/resize.h"

// A sample is a node with a number in place of each dimension, scale, size and roi that is known
// only at run time. Each unknown varies independently of the others.
namespace resize_fix {

// A proof varies a size even if it is related to the input's dimension (Ignored). A backend needs
// to be correct only at sizes that can occur (Followed).
enum class Relations : uint8_t { Ignored, Followed };

Resize sampleOf(const Resize& resize, size_t index, Relations relations = Relations::Ignored);

// Calls `visit` with each sample that can run, until `visit` returns false. A static node is its
// own sample. Nodes with large tables get fewer samples.
void forEachSample(const Resize& resize, const std::function<bool(const Resize&)>& visit,
                   Relations relations = Relations::Ignored);

// `written` is a Resize in the replacement of `node`. Returns what it becomes for data of this
// shape, in the run that `sample` describes. Returns nothing if it has a scale, size or roi that
// could not be written.
std::optional<Resize> atSample(Resize written, const Terms& shape, const Resize& node,
                               const Resize& sample);

}  // namespace resize_fix
