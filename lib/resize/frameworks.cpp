// `tools/dev conformance pytorch tensorflow` checks this whole file against real exports.
#include "lib/resize/frameworks.h"

#include <fmt/format.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <cmath>

#include "lib/support/text.h"

namespace resize_fix {
namespace {

using enum Coordinates;

// Collects the corrections that make a difference to the node.
class Corrector {
 public:
  explicit Corrector(const Resize& resize) : node(resize), departure{{resize.kernel}} {}

  // Returns whether the correction made a difference, and so was kept.
  template <typename Edit>
  bool correct(const char* cause, const Edit& edit) {
    Reading next = departure.reading;
    edit(next);
    if (!next.changes(current())) return false;
    departure.reading = std::move(next);
    departure.causes.emplace_back(cause);
    return true;
  }

  [[nodiscard]] Resize current() const { return departure.reading.of(node); }
  [[nodiscard]] const Kernel& kernel() const { return departure.reading.kernel; }
  [[nodiscard]] bool isLegacy() const { return node.kernel.rounding == Rounding::Legacy; }

  const Resize& node;
  Departure departure;
};

// Before opset 11 an exporter can express a size only as a scale, whose last bit may then be off.
bool hasScalesOfLengths(const Resize& resize) {
  return resize.hasTables() && std::ranges::all_of(resize.changedAxes(), [&](size_t axis) {
           const Span span = resize.span(axis).value();
           return std::abs(span.scale.value() / Ratio{span.output, span.input}.value() - 1) < 3e-7;
         });
}

void correctTies(Corrector& corrector) {
  Departure& departure = corrector.departure;
  const Resize& node = corrector.node;
  if (!node.bySizes && node.hasRuntimeParameters() && !departure.causes.empty()) {
    departure.isPartial = true;
    return;
  }
  Reading next = departure.reading;
  next.kernel.quirks.step = Quirks::Step::Float32;
  if (!node.bySizes && hasScalesOfLengths(node))
    next.kernel.quirks.scale = Quirks::Scale::OfLengths;
  if (!next.changesInAnyArithmetic(corrector.current())) return;
  // This correction may undo an earlier one.
  if (!next.changesInAnyArithmetic(node)) {
    departure.reading = {node.kernel};
    departure.causes.clear();
    return;
  }
  departure.reading = next;
  departure.causes.emplace_back(
      "where an output lies exactly between two inputs, the framework's float32 rounding decides");
}

void correctLegacyNearest(Corrector& corrector) {
  corrector.correct("before opset 11 nearest rounds up where it shrinks, or cannot shrink at all",
                    [](Reading& reading) { reading.kernel.rounding = Rounding::Floor; });
}

// The scale factors of an antialiased call. The dynamo exporter writes only the sizes that they
// gave, but keeps the call's text: "...aa.default](args = (%x, [3, 9], False, 0.5, 0.25), ...".
std::optional<Numbers> factorsInCall(const Node& node) {
  const auto& entries = node.proto->metadata_props();
  const auto entry =
      std::ranges::find(entries, "pkg.torch.onnx.fx_node", &onnx::StringStringEntryProto::key);
  if (entry == entries.end()) return std::nullopt;
  constexpr std::string_view kBefore = "], False, ";
  const std::string& call = entry->value();
  const size_t start = call.find(kBefore);
  Numbers factors;
  if (start == std::string::npos || call.find("_aa.default") == std::string::npos) return factors;
  std::string list = call.substr(start + kBefore.size());
  list.resize(std::min(list.size(), list.find(')')));
  std::erase(list, ' ');
  for (const std::string& part : split(list, ','))
    factors.push_back(numberIn<double>(part).value_or(0));
  return factors;
}

// The factors as scales, if they give the node's sizes.
Numbers scalesFor(const Resize& resize, const Numbers& factors) {
  if (factors.size() != 2 || resize.rank() != 4 || !resize.keeps(0) || !resize.keeps(1)) return {};
  Numbers scales{1, 1};
  for (const double factor : factors) {
    const Axis& axis = resize.axes[scales.size()];
    std::optional<double> scale;
    if (!(factor > 0x1p-16 && factor < 0x1p16)) return {};
    if (!axis.scaleOrSize.isConstant()) scale = roundedTo(ElementType::Float, factor);
    if (axis.input.isConstant() && axis.scaleOrSize.is(std::floor(axis.input.factor * factor)))
      scale = scaleThatGives(axis.input.integer(), axis.scaleOrSize.integer(), factor);
    if (!scale) return {};
    scales.push_back(*scale);
  }
  return scales;
}

void correctAntialias(Corrector& corrector, const Node& exported) {
  corrector.correct("with antialias, PyTorch's cubic has a = -0.5",
                    [](Reading& reading) { reading.kernel.cubicA = -0.5F; });
  if (corrector.kernel().coordinates == AlignCorners) {
    corrector.correct("with antialias, PyTorch's align_corners changes only the scale",
                      [](Reading& reading) {
                        reading.kernel.coordinates = HalfPixel;
                        reading.kernel.quirks.scale = Quirks::Scale::OfCorners;
                      });
  } else if (const Resize& node = corrector.node; node.bySizes) {
    const Numbers scales = scalesFor(node, factorsInCall(exported).value_or(Numbers()));
    // Samples would not show the difference, because they treat sizes as independent of the input.
    if (!scales.empty() && (!node.hasTables() || Reading{node.kernel, scales}.changes(node))) {
      corrector.departure.reading.scales = scales;
      corrector.departure.causes.emplace_back(
          "PyTorch samples with the scale_factor, and the exporter kept only the size");
    }
  }
  corrector.correct("with antialias, PyTorch leaves out what lies beyond the border",
                    [](Reading& reading) { reading.kernel.excludeOutside = true; });
  if (const Resize& node = corrector.node; node.rank() == 4 && node.outputLength(3).is(1) &&
                                           !node.outputLength(2).is(1) && !node.keeps(2))
    corrector.departure.bug =
        "with antialias and an output of width 1, PyTorch 2.9 on a CPU repeats the first row";
}

// On an axis whose output is 1 to `most` times its input, PyTorch ignores the scale factor.
void correctWholeFactors(Corrector& corrector, int most, const char* cause) {
  const Resize& node = corrector.node;
  const auto scales = node.bySizes ? std::nullopt : numbersOf(node.scalesOrSizes());
  if (!scales) return;
  corrector.correct(cause, [&](Reading& reading) {
    for (const size_t axis : node.changedAxes()) {
      const auto span = node.span(axis);
      if (!span || span->output % span->input != 0 || span->output / span->input > most) continue;
      if (reading.scales.empty()) reading.scales = *scales;
      reading.scales[axis] = Ratio{span->output, span->input}.value();
    }
  });
}

// From release 2, PyTorch has a kernel of its own for small images on a CPU.
bool takesSmallImageKernel(const Resize& node, const Graph& graph) {
  const onnx::ModelProto& model = graph.file().proto();
  const bool isOld =
      model.producer_name() == "pytorch" && model.producer_version().starts_with("1.");
  return !isOld && node.rank() == 4 && node.span(2) && node.span(3) &&
         node.outputLength(2).factor + node.outputLength(3).factor <= 128;
}

void correctForPyTorch(Corrector& corrector, const Graph& graph, const Node& exported) {
  const Kernel own = corrector.node.kernel;
  const auto toHalfPixel = [](Reading& reading) {
    reading.kernel.coordinates = HalfPixel;
    reading.kernel.rounding = Kernel().rounding;
  };
  if (own.mode == Mode::Nearest) {
    if (corrector.isLegacy()) correctLegacyNearest(corrector);
    const bool floors =
        corrector.isLegacy() || (own.coordinates == Asymmetric && own.rounding == Rounding::Floor);
    if (floors && takesSmallImageKernel(corrector.node, graph))
      correctWholeFactors(
          corrector, 2,
          "on a small image, PyTorch ignores a factor that only keeps or doubles a dimension");
    if (floors || (own.coordinates == HalfPixel && own.rounding == Rounding::PreferCeil))
      correctTies(corrector);
    return;
  }
  if (corrector.isLegacy()) {
    corrector.correct("before opset 11 it cannot sample at the centres of pixels", toHalfPixel);
  } else if (own.coordinates == Asymmetric) {
    corrector.departure.isGuess = corrector.correct(
        "PyTorch has no asymmetric interpolation, so this may be an export from before opset 11",
        toHalfPixel);
  } else if (own.coordinates == PytorchHalfPixel) {
    corrector.correct("an output of size 1 reads the first input, and in PyTorch the middle",
                      toHalfPixel);
  }
  if (own.antialias) correctAntialias(corrector, exported);
  if (own.mode == Mode::Linear && !own.antialias)
    correctWholeFactors(corrector, 1, "PyTorch's linear copies an axis that keeps its size");
}

void correctForTensorFlow(Corrector& corrector) {
  const Kernel own = corrector.node.kernel;
  if (corrector.isLegacy())
    corrector.departure.loss =
        "before opset 11 a file cannot say whether align_corners or half_pixel_centers was set";
  const bool hasCentres = own.coordinates == HalfPixel || own.coordinates == PytorchHalfPixel;
  if (own.mode == Mode::Nearest) {
    if (corrector.isLegacy()) correctLegacyNearest(corrector);
    if (hasCentres || own.coordinates == AlignCorners)
      corrector.correct("with align_corners or half_pixel_centers, TensorFlow rounds halves up",
                        [](Reading& reading) { reading.kernel.rounding = Rounding::PreferCeil; });
    correctTies(corrector);
  }
  if (own.coordinates == PytorchHalfPixel)
    corrector.correct("an output of size 1 reads the first input, and in TensorFlow the middle",
                      [](Reading& reading) { reading.kernel.coordinates = HalfPixel; });
  if (own.mode == Mode::Cubic && !own.antialias)
    corrector.correct(hasCentres ? "with half_pixel_centers, TensorFlow's cubic has a = -0.5, and "
                                   "leaves out what lies beyond the border"
                                 : "without half_pixel_centers, TensorFlow's cubic has a = -0.75, "
                                   "and repeats the border",
                      [&](Reading& reading) {
                        reading.kernel.cubicA = hasCentres ? -0.5F : -0.75F;
                        reading.kernel.excludeOutside = hasCentres;
                      });
}

}  // namespace

std::string_view nameOf(Framework framework) {
  return framework == Framework::PyTorch ? "PyTorch" : "TensorFlow";
}

std::string optionFor(Framework framework) {
  return "--like " + lowercase(std::string(nameOf(framework)));
}

std::string markOf(Framework framework) {
  return fmt::format("[computes what {} did]", nameOf(framework));
}

std::optional<Framework> exporterOf(const Graph& graph, const Node& exported) {
  const std::string& producer = graph.file().proto().producer_name();
  if (producer == "tf2onnx") return Framework::TensorFlow;
  // Quantizers and optimizers overwrite the producer name with their own.
  const auto isTorchName = [](const Value* value) {
    return value != nullptr && value->name.starts_with("onnx::");
  };
  const auto isTorchKey = [](const auto& entry) { return entry.key().starts_with("pkg.torch"); };
  const bool isTorch = producer == "pytorch" || std::ranges::any_of(exported.inputs, isTorchName) ||
                       std::ranges::any_of(exported.proto->metadata_props(), isTorchKey);
  return isTorch ? std::optional(Framework::PyTorch) : std::nullopt;
}

std::optional<Framework> frameworkFor(const Graph& graph, const Node& exported,
                                      std::optional<Framework> asked) {
  const auto framework = asked ? asked : exporterOf(graph, exported);
  return framework && !exported.proto->doc_string().ends_with(markOf(*framework)) ? framework
                                                                                  : std::nullopt;
}

Departure departureFrom(Framework framework, const Graph& graph, const Node& exported,
                        const Resize& resize) {
  // Exporters write an Upsample whether the node enlarges or shrinks at run time.
  Resize node = resize;
  node.isUpsample = false;
  Corrector corrector(node);
  if (resize.kernel.coordinates == Crop) return corrector.departure;
  if (framework == Framework::PyTorch) {
    correctForPyTorch(corrector, graph, exported);
  } else {
    correctForTensorFlow(corrector);
  }
  return corrector.departure;
}

}  // namespace resize_fix
