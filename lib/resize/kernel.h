#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace resize_fix {

enum class Mode : uint8_t { Nearest, Linear, Cubic };
enum class Coordinates : uint8_t {
  Asymmetric,
  HalfPixel,
  AlignCorners,
  PytorchHalfPixel,
  HalfPixelSymmetric,
  TfHalfPixel,
  Crop
};
// Legacy is the rounding of Upsample and Resize-10 in ONNX Runtime: floor when enlarging, and ceil
// when shrinking.
enum class Rounding : uint8_t { Floor, PreferCeil, PreferFloor, Ceil, Legacy };
enum class Policy : uint8_t { Stretch, NotLarger, NotSmaller };

// Behavior of a framework, or of a chain of other operators, that no Resize can express.
struct Quirks {
  // The scale used for sampling: the node's own, outputs / inputs, or (outputs - 1) / (inputs - 1).
  enum class Scale : uint8_t { Given, OfLengths, OfCorners };
  Scale scale = Scale::Given;
  // How nearest mode computes each output's coordinate, which decides how ties are rounded: as the
  // node does, by multiplying the distance between outputs in float32, or by adding that distance
  // up in double.
  enum class Step : uint8_t { Given, Float32, Summed };
  Step step = Step::Given;
  // No formula describes the sampling. Instead, each axis that changes lists the rows of its table.
  bool isListed = false;

  bool operator==(const Quirks&) const = default;
};

// The attributes that say how to sample, with the defaults of opset 11.
struct Kernel {
  Mode mode = Mode::Nearest;
  Coordinates coordinates = Coordinates::HalfPixel;
  Rounding rounding = Rounding::PreferFloor;
  float cubicA = -0.75F;
  bool excludeOutside = false;
  bool antialias = false;
  float extrapolation = 0;
  Quirks quirks{};

  static Kernel legacy(Mode mode) { return {mode, Coordinates::Asymmetric, Rounding::Legacy}; }
  // This kernel, with Legacy replaced by the rounding that applies at this scale.
  [[nodiscard]] Kernel at(double scale) const {
    Kernel kernel = *this;
    if (rounding == Rounding::Legacy)
      kernel.rounding = scale < 1 ? Rounding::Ceil : Rounding::Floor;
    return kernel;
  }
  bool operator==(const Kernel&) const = default;
};

// Whether a node of this opset can express the kernel.
bool existsIn(const Kernel& kernel, int opset);

// The first opset whose Resize may be able to express the kernel.
inline int firstOpsetFor(const Kernel& kernel) {
  return existsIn(kernel, 10) ? 10 : 11;
}

// The attribute values, in the order of each enum.
constexpr auto spellings(Mode /*tag*/) {
  return std::to_array<std::string_view>({"nearest", "linear", "cubic"});
}
constexpr auto spellings(Coordinates /*tag*/) {
  return std::to_array<std::string_view>({"asymmetric", "half_pixel", "align_corners",
                                          "pytorch_half_pixel", "half_pixel_symmetric",
                                          "tf_half_pixel_for_nn", "tf_crop_and_resize"});
}
constexpr auto spellings(Rounding /*tag*/) {
  return std::to_array<std::string_view>(
      {"floor", "round_prefer_ceil", "round_prefer_floor", "ceil"});
}
constexpr auto spellings(Policy /*tag*/) {
  return std::to_array<std::string_view>({"stretch", "not_larger", "not_smaller"});
}

template <typename Enum>
constexpr std::string_view spell(Enum value) {
  return spellings(value).at(static_cast<size_t>(value));
}

template <typename Enum>
constexpr std::optional<Enum> parse(std::string_view text) {
  for (size_t i = 0; i < spellings(Enum()).size(); ++i) {
    if (spellings(Enum())[i] == text) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

constexpr const char* kModeAttribute = "mode";
constexpr const char* kCoordinatesAttribute = "coordinate_transformation_mode";
constexpr const char* kRoundingAttribute = "nearest_mode";
constexpr const char* kPolicyAttribute = "keep_aspect_ratio_policy";
// Upsample before opset 7 has these two in place of a list of scales, and this name for linear.
constexpr const char* kHeightAttribute = "height_scale";
constexpr const char* kWidthAttribute = "width_scale";
constexpr const char* kFirstLinear = "bilinear";

}  // namespace resize_fix
