// Reads a node as a Resampler.
#include <algorithm>
#include <cmath>

#include "lib/analysis/stored_data.h"
#include "lib/resampler/reference.h"
#include "lib/resampler/resampler.h"
#include "lib/support/error.h"
#include "lib/support/limits.h"

namespace resize_fix {
namespace {

using Kind = ResamplerAttributes::Kind;

void expectValid(bool holds, std::string_view otherwise) {
  if (!holds) throw Error("{}", otherwise);
}

template <typename Enum>
Enum parsed(const std::string& text) {
  const auto value = parse<Enum>(text);
  if (!value) throw Error("'{}' is not a valid value", text);
  return *value;
}

class ResamplerReader {
 public:
  ResamplerReader(const Graph& graph, const Node& node, const InputFacts& inputs)
      : graph_(graph), node_(node), inputs_(inputs) {}

  Resampler read() && {
    result_.kind = node_.op() == "GridSample" ? Kind::GridSample
                   : node_.op() == "RoiAlign" ? Kind::RoiAlign
                                              : Kind::AffineGrid;
    expectValid(inputs_.size() == (result_.is(Kind::RoiAlign) ? 3 : 2) &&
                    std::ranges::count(inputs_, nullptr) == 0 && node_.outputs.size() == 1 &&
                    node_.output() != nullptr,
                "it has the wrong number of inputs or outputs");
    result_.isMicrosoft = !node_.isStandard();
    result_.opset = result_.isMicrosoft ? graph_.opset() : node_.opset;
    result_.source = &node_;
    for (const std::string& name : node_.attributeNames()) result_.writtenAttributes.insert(name);
    for (size_t i = 0; i < inputs_.size(); ++i)
      result_.inputs.push_back({node_.input(i), inputs_[i]->type});
    result_.alignCorners = node_.attribute<int64_t>("align_corners").value_or(0) != 0;
    if (result_.is(Kind::GridSample)) readGridSample();
    if (result_.is(Kind::RoiAlign)) readRoiAlign();
    if (result_.is(Kind::AffineGrid)) readAffineGrid();
    return std::move(result_);
  }

 private:
  Term named(const Term& length) {
    return length.isUnknown() ? graph_.symbols().fresh(length.varies) : length;
  }

  Terms shapeAt(size_t input, size_t rank) {
    Terms shape = inputs_[input]->shape.value_or(Terms(rank));
    if (shape.size() != rank)
      throw Error("input {} has rank {}, but needs rank {}", input, shape.size(), rank);
    for (Term& length : shape) length = named(length);
    return shape;
  }

  // Of two dimensions that must be equal, returns the one about which more is known.
  static Term same(const Term& first, const Term& second) {
    if (first.isConstant() && second.isConstant() && !first.equals(second))
      throw Error("an input has a dimension of {} where {} is needed", first.integer(),
                  second.integer());
    return second.isConstant() ? second : first;
  }

  void readGridSample() {
    const bool hasOldNames = result_.isMicrosoft || node_.opset < 20;
    const auto mode = node_.attribute<std::string>("mode");
    const bool isOldName = mode == "bilinear" || mode == "bicubic";
    if (mode) result_.mode = parsed<Mode>(isOldName ? mode->substr(2) : *mode);
    result_.hasMisnamedMode = mode && result_.mode != Mode::Nearest && isOldName != hasOldNames;
    result_.padding =
        parsed<Padding>(node_.attribute<std::string>("padding_mode").value_or("zeros"));
    const auto& known = inputs_[0]->shape ? inputs_[0]->shape : inputs_[1]->shape;
    if (!known && !hasOldNames) return;
    const size_t rank = known ? known->size() : 4;
    expectValid(rank >= 3, "its data has fewer than 3 axes");
    result_.data = shapeAt(0, rank);
    const Terms grid = shapeAt(1, rank);
    same(grid.back(), Term::of(static_cast<double>(rank - 2)));
    result_.data[0] = same(result_.data[0], grid[0]);
    result_.output = {result_.data[0], result_.data[1]};
    result_.output.insert(result_.output.end(), grid.begin() + 1, grid.end() - 1);
  }

  void readRoiAlign() {
    const std::string mode = node_.attribute<std::string>("mode").value_or("avg");
    const std::string coordinates =
        node_.attribute<std::string>(kCoordinatesAttribute)
            .value_or(node_.opset >= 16 ? "half_pixel" : "output_half_pixel");
    result_.takesMax = mode == "max";
    result_.halfPixel = coordinates == "half_pixel";
    result_.samplingRatio = node_.attribute<int64_t>("sampling_ratio").value_or(0);
    result_.spatialScale = node_.attribute<float>("spatial_scale").value_or(1);
    result_.outputHeight = node_.attribute<int64_t>("output_height").value_or(1);
    result_.outputWidth = node_.attribute<int64_t>("output_width").value_or(1);
    expectValid(mode == "avg" || result_.takesMax, "its mode is neither avg nor max");
    expectValid(result_.halfPixel || coordinates == "output_half_pixel",
                "its coordinate_transformation_mode is unknown");
    expectValid(result_.samplingRatio >= 0, "its sampling_ratio is negative");
    expectValid(std::isfinite(result_.spatialScale) && result_.spatialScale != 0,
                "its spatial_scale is 0 or not finite");
    expectValid(result_.outputHeight > 0 && result_.outputWidth > 0,
                "its output_height or output_width is not positive");
    result_.data = shapeAt(0, 4);
    const Terms boxes = shapeAt(1, 2);
    same(boxes[1], Term::of(4));
    result_.output = {same(boxes[0], shapeAt(2, 1)[0]), result_.data[1],
                      Term::ofLength(result_.outputHeight), Term::ofLength(result_.outputWidth)};
  }

  void readAffineGrid() {
    const auto& theta = inputs_[0]->shape;
    const bool showsAxes = theta && theta->size() == 3 && (*theta)[1].isConstant();
    const int64_t rank =
        inputs_[1]->elementCount().value_or(showsAxes ? (*theta)[1].integer() + 2 : 0);
    if (rank == 0) return;
    expectValid(rank == 4 || rank == 5, "its size has neither 4 nor 5 values");
    const Terms size = inputs_[1]->values.value_or(Terms(static_cast<size_t>(rank)));
    const Terms shape = shapeAt(0, 3);
    result_.data = {shape[0], same(shape[1], Term::ofLength(rank - 2)),
                    same(shape[2], Term::ofLength(rank - 1))};
    result_.output = {shape[0]};
    for (size_t axis = 2; axis < size.size(); ++axis) {
      expectValid(size[axis].factor >= 0, "its size is negative");
      result_.output.push_back(named(size[axis]));
    }
    result_.output.push_back(result_.data[1]);
  }

  const Graph& graph_;
  const Node& node_;
  const InputFacts& inputs_;
  Resampler result_{{Kind::GridSample}};
};

}  // namespace

bool isResamplerOperator(const Node& node) {
  return node.is({"GridSample", "AffineGrid", "RoiAlign"}) ||
         (node.op() == "GridSample" && node.domain() == "com.microsoft");
}

std::optional<Resampler> readResampler(const Graph& graph, const Node& node,
                                       const InputFacts& inputs) try {
  return ResamplerReader(graph, node, inputs).read();
} catch (const Error&) {
  return std::nullopt;
}

std::optional<Resampler> readResampler(const Graph& graph, const Node& node) {
  return readResampler(graph, node, graph.inputFacts(node));
}

std::optional<std::string> whyNoResampler(const Graph& graph, const Node& node) try {
  ResamplerReader(graph, node, graph.inputFacts(node)).read();
  return std::nullopt;
} catch (const Error& error) {
  return error.what();
}

Resampler withStoredInputs(const Graph& graph, Resampler node) {
  const auto foldAffineGrid = [&](const Node& other, const Constant& theta) {
    const auto affine = other.is({"AffineGrid"}) ? readResampler(graph, other) : std::nullopt;
    const auto size = affine ? graph.facts(*other.input(1)).constant() : std::nullopt;
    return size && affine->whyUnsupported().empty()
               ? std::optional(resampled(*affine, {lazy(theta), lazy(*size)}).whole())
               : std::nullopt;
  };
  for (size_t i = node.is(Kind::AffineGrid) ? 0 : 1; i < node.inputs.size(); ++i) {
    const Value& value = *node.inputs[i].value;
    auto stored =
        isDecidedByFile(graph, value)
            ? computeFromStoredData(graph, value, limits::kStoredCoordinates, foldAffineGrid)
            : std::nullopt;
    if (stored) node.inputs[i].stored = std::make_shared<const Constant>(std::move(*stored));
  }
  return node;
}

}  // namespace resize_fix
