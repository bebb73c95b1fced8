#pragma once

#include <memory>
#include <set>

#include "lib/graph/graph.h"
#include "lib/resize/resize.h"

// A resampler is anything other than a Resize that resamples in a model: a GridSample, an
// AffineGrid, a RoiAlign, or a chain of operators that interpolates.
namespace resize_fix {

enum class Padding : uint8_t { Zeros, Border, Reflection };
constexpr auto spellings(Padding /*tag*/) {
  return std::to_array<std::string_view>({"zeros", "border", "reflection"});
}

// What a resampler computes from its inputs. Each operator reads only its own fields.
struct ResamplerAttributes {
  enum class Kind : uint8_t { GridSample, AffineGrid, RoiAlign, Interpolation };
  Kind kind;

  // The attributes of GridSample. AffineGrid has `alignCorners` too.
  Mode mode = Mode::Linear;
  Padding padding = Padding::Zeros;
  bool alignCorners = false;

  // RoiAlign.
  bool takesMax = false;
  bool halfPixel = false;
  int64_t samplingRatio = 0;
  float spatialScale = 1;
  int64_t outputHeight = 1;
  int64_t outputWidth = 1;

  // An interpolation transposes its input by `order`, and then applies the tables of this Resize.
  Integers order{};
  std::shared_ptr<const Resize> tables{};

  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  // The operator's name, or "interpolation".
  [[nodiscard]] std::string_view name() const;
  // The value of `mode`, and the other attributes: "linear" and "zeros, align_corners".
  [[nodiscard]] std::string describeMode() const;
  [[nodiscard]] std::string describeSampling() const;
  // Whether the standard domain of this opset can express these attributes, for data of this rank.
  [[nodiscard]] bool existsIn(int opset, size_t rank) const;
  // All attributes, also those that have their default.
  [[nodiscard]] Attributes writtenIn(int opset) const;
};

struct Resampler : ResamplerAttributes {
  struct Input {
    const Value* value = nullptr;
    ElementType type = ElementType::Unknown;
    // The input's values, once withStoredInputs() has found that they are known from the file.
    std::shared_ptr<const Constant> stored{};
  };

  int opset = 0;
  // The first is the data, or an AffineGrid's theta.
  std::vector<Input> inputs{};
  // The shapes of the first input and of the output. Both are empty if the rank is unknown.
  Terms data{};
  Terms output{};

  // These three describe how the node is written, which may matter to a backend.
  bool isMicrosoft = false;
  // The mode names changed in opset 20, and this node uses a name from the wrong side of that
  // change.
  bool hasMisnamedMode = false;
  std::set<std::string> writtenAttributes{};

  // The node that gives its output. It is null for a resampler that is in no graph.
  const Node* source = nullptr;
  // For an interpolation: its nodes in topological order, and the highest rank among them.
  std::vector<const Node*> chain{};
  size_t chainRank = 0;

  [[nodiscard]] ElementType type() const { return inputs.front().type; }
  [[nodiscard]] size_t rank() const { return output.size(); }
  [[nodiscard]] Terms shapeOf(size_t input) const;
  [[nodiscard]] bool isStatic() const {
    return rank() > 0 && integersOf(data) && integersOf(output);
  }
  // Why the tool cannot compute this resampler, and so can neither replace nor check it. Empty if
  // the resampler is supported.
  [[nodiscard]] std::string_view whyUnsupported() const;
  // A Resize that leaves the data unchanged. The backends' limits on operations take a Resize, from
  // which they read the data's type and the node's neighbours.
  [[nodiscard]] Resize asIdleResize() const;
};

// Whether it is a GridSample, an AffineGrid or a RoiAlign.
bool isResamplerOperator(const Node& node);

// Nothing if the node lacks an input, has an invalid attribute, or has shapes that do not fit.
std::optional<Resampler> readResampler(const Graph& graph, const Node& node);
// Why readResampler() returns nothing, if it does.
std::optional<std::string> whyNoResampler(const Graph& graph, const Node& node);
// Like readResampler() above, with other facts about the node's inputs.
std::optional<Resampler> readResampler(const Graph& graph, const Node& node,
                                       const InputFacts& inputs);

// Adds the values of the coordinate inputs (a grid, theta, boxes) that are known from the file.
Resampler withStoredInputs(const Graph& graph, Resampler node);

}  // namespace resize_fix
