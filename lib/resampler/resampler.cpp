#include "lib/resampler/resampler.h"

#include <fmt/format.h>

#include "lib/support/limits.h"

#include "lib/analysis/stored_data.h"

namespace resize_fix {

std::string_view ResamplerAttributes::name() const {
  return std::array{"GridSample", "AffineGrid", "RoiAlign", "interpolation"}.at(
      static_cast<size_t>(kind));
}

std::string ResamplerAttributes::describeMode() const {
  if (is(Kind::RoiAlign)) return takesMax ? "max" : "avg";
  if (is(Kind::AffineGrid)) return "affine";
  return std::string(spell(tables ? tables->kernel.mode : mode));
}

std::string ResamplerAttributes::describeSampling() const {
  if (is(Kind::Interpolation)) return "constant indices";
  if (is(Kind::RoiAlign))
    return fmt::format("{}, sampling_ratio {}, spatial_scale {}",
                       halfPixel ? "half_pixel" : "output_half_pixel", samplingRatio, spatialScale);
  const std::string corners = fmt::format("align_corners {}", alignCorners ? 1 : 0);
  return is(Kind::AffineGrid) ? corners : fmt::format("{}, {}", spell(padding), corners);
}

bool ResamplerAttributes::existsIn(int opset, size_t rank) const {
  if (is(Kind::GridSample)) return opset >= (rank == 4 ? 16 : 20);
  if (is(Kind::RoiAlign)) return opset >= (halfPixel ? 16 : 10);
  return is(Kind::AffineGrid) && opset >= 20;
}

Attributes ResamplerAttributes::writtenIn(int opset) const {
  if (is(Kind::RoiAlign)) {
    Attributes all{{"mode", describeMode()},
                   {"output_height", outputHeight},
                   {"output_width", outputWidth},
                   {"sampling_ratio", samplingRatio},
                   {"spatial_scale", spatialScale}};
    if (opset >= 16)
      all.emplace_back(kCoordinatesAttribute, halfPixel ? "half_pixel" : "output_half_pixel");
    return all;
  }
  Attributes all{{"align_corners", int64_t{alignCorners ? 1 : 0}}};
  if (is(Kind::AffineGrid)) return all;
  all.emplace_back("mode", (opset < 20 && mode != Mode::Nearest ? "bi" : "") + describeMode());
  all.emplace_back("padding_mode", std::string(spell(padding)));
  return all;
}

Terms Resampler::shapeOf(size_t input) const {
  if (input == 0) return data;
  if (is(Kind::AffineGrid)) return {Term::of(static_cast<double>(rank()))};
  if (is(Kind::RoiAlign)) return input == 1 ? Terms{output[0], Term::of(4)} : Terms{output[0]};
  Terms grid = output;
  grid.erase(grid.begin() + 1);
  grid.push_back(Term::of(static_cast<double>(rank() - 2)));
  return grid;
}

std::string_view Resampler::whyUnsupported() const {
  // Each sample of a bin takes a few nodes.
  constexpr int64_t kLargestSamplingRatio = 32;
  constexpr size_t kHighestRank = 5;
  if (is(Kind::Interpolation)) return "";
  if (takesMax) return "implementations disagree about what RoiAlign computes in max mode";
  if (rank() == 0) return "the rank of its inputs is unknown";
  if (rank() > kHighestRank) return "it samples more than three axes";
  if (!isFloating(type()) || (!is(Kind::AffineGrid) && !isFloating(inputs[1].type)))
    return "its inputs are not known to be floating point numbers";
  if (samplingRatio > kLargestSamplingRatio) return "its sampling_ratio is above 32";
  for (const Terms* shape : {&data, &output}) {
    double elements = 1;
    for (const Term& length : *shape) elements *= length.isConstant() ? length.factor : 1;
    if (elements < 1 || elements > limits::kLength)
      return "its tensors are empty, or have more than 2^31 elements";
  }
  return "";
}

Resize Resampler::asIdleResize() const {
  Resize resize;
  resize.opset = opset;
  resize.type = type();
  resize.kernel.mode = Mode::Linear;
  resize.source = source;
  resize.readsConstant = inputs[0].value != nullptr && followsFromStoredData(*inputs[0].value);
  for (const Term& length : data) resize.axes.push_back({length, Term::of(1)});
  return resize;
}

}  // namespace resize_fix
