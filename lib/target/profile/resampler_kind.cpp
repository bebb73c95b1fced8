// The NodeKind of a GridSample, an AffineGrid, a RoiAlign or an interpolation without a Resize.
#include <fmt/format.h>

#include "lib/target/profile/features.h"
#include "lib/target/profile/kind.h"
#include "lib/target/traits.h"

namespace resize_fix {
namespace {

void addRoiAlign(const Resampler& node, Features& features) {
  features.add(versionAmong(node.opset, {10, 16, 22}));
  features.add(node.halfPixel ? "half_pixel" : "output_half_pixel");
  features.add(node.samplingRatio > 1 ? "sampling_ratio above 1"
                                      : fmt::format("sampling_ratio {}", node.samplingRatio));
  features.addIf(node.spatialScale != 1, "spatial_scale");
  features.addIf(traits::omitsSamplingRatio(node), "default attributes left out");
  features.addIf(node.opset >= 16 && !node.writtenAttributes.contains(kCoordinatesAttribute),
                 "default attributes left out");
  features.addIf(node.inputs[2].stored != nullptr, "constant batch indices");
}

void addGridSample(const Resampler& node, Features& features) {
  features.add(node.isMicrosoft ? "com.microsoft" : versionAmong(node.opset, {16, 20, 22}));
  features.add(fmt::format("{} padding", spell(node.padding)));
  features.addIf(!node.writtenAttributes.contains("mode"), "default attributes left out");
  features.addIf(node.hasMisnamedMode, "a mode of another opset");
  features.addIf(traits::hasStoredTie(node), "ties in a constant grid");
}

}  // namespace

std::optional<NodeKind> kindOf(const Resampler& node) {
  if (!traits::isOperator(node)) {
    if (traits::hasGatherNd(node)) return NodeKind{"GatherND"};
    return traits::chainHas(node, {"Gather"}) ? std::optional(NodeKind{"Gather"}) : std::nullopt;
  }
  Features features;
  std::string subject(node.name());
  if (traits::gridSample(node)) {
    subject += fmt::format(" {}", spell(node.mode));
    addGridSample(node, features);
  } else if (traits::roiAlign(node)) {
    subject += node.takesMax ? " max" : "";
    addRoiAlign(node, features);
  }
  if (!traits::roiAlign(node)) {
    features.add(fmt::format("rank {}", node.rank()));
    features.add(fmt::format("align_corners {:d}", node.alignCorners));
  }
  features.add(nameOf(node.type()));
  features.addIf(node.inputs[traits::affineGrid(node) ? 0 : 1].stored != nullptr,
                 "constant coordinates");
  features.addIf(!node.isStatic(), "a dynamic shape");
  features.addIf(node.rank() > 0 && !node.data[0].is(1), "a batch");
  return NodeKind{subject, std::move(features).list()};
}

}  // namespace resize_fix
