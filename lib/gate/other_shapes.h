#pragma once

#include <unordered_map>

#include "lib/graph/graph.h"
#include "lib/resize/resize.h"

namespace resize_fix {

// What the model computes at other input shapes than the declared ones. OpenCV, MNN and ncnn accept
// those, OpenVINO can reshape a model, and people edit the batch size.
class OtherShapes {
 public:
  explicit OtherShapes(const Graph& graph) : graph_(graph) {}

  // Whether the model cannot run at any other input shape: a constant shape or operand stops
  // fitting when any one static dimension of an input changes, or when an image is turned from
  // landscape to portrait.
  bool areImpossible();

  // What a node read from the graph becomes if the static dimensions of the model's inputs may take
  // any value. The node is unchanged if the model cannot run at other shapes.
  Resize of(Resize resize, const Value& data);

  // The same for any value.
  Facts of(const Value& value) { return areImpossible() ? graph_.facts(value) : factsOf(value); }

  // Whether the contents of any of these values, which are known, depend on the input shapes.
  bool changeAnyOf(const Values& values);

  // Call this after an edit that may have changed a shape.
  void forget() {
    facts_.reset();
    areImpossible_.reset();
  }

 private:
  [[nodiscard]] bool refuses(const Value& input, Terms shape, bool needsConstant) const;
  [[nodiscard]] bool refuses(const Value& input, size_t axis, double length,
                             bool needsConstant) const;
  bool refusesNearLengths(const Value& input, size_t axis);
  bool refusesTurnedImage(const Value& input);
  Facts factsOf(const Value& value, size_t depth = 0);

  const Graph& graph_;
  std::optional<bool> areImpossible_;
  std::optional<std::unordered_map<const Value*, Facts>> facts_;
  // In `facts_`, a symbol after this one that derives from no other symbol stands for a size that
  // shape inference could not track.
  int32_t lastRoot_ = 0;
};

}  // namespace resize_fix
