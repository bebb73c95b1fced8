// Random models with one Resize, perhaps between Convs or between a DQ and a Q.
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "lib/profiler/draft.h"

namespace resize_fix {
namespace {

// Both are above the limits of 16, 32 and 64 that accelerators have.
constexpr int64_t kAlignedChannels = 96;
constexpr int64_t kUnalignedChannels = 72;

class ResizeDrawer {
 public:
  ResizeDrawer(Dice& dice, Shapes shapes)
      : dice_(dice),
        isCommon_(dice.chance(0.4)),
        isDynamic_(shapes == Shapes::Either ? dice.chance(0.15) : shapes == Shapes::Dynamic),
        // Only the replacement of a crop pads with a value.
        shareOfCrops_(shapes == Shapes::Static ? 0.35 : 0.1),
        // In probes of replacements, the output keeps the input's quantization parameters. A
        // failure caused by different ones could not be attributed to any feature of the
        // operations.
        shareOfRequantized_(shapes == Shapes::Either ? 0.4 : 0),
        opset_(isCommon_ ? dice.oneOf({11, 11, 12, 13, 13, 16, 17, 17, 18, 18, 19, 20})
                         : dice.oneOf({7,  9,  9,  10, 10, 11, 11, 11, 12, 13, 13, 13, 13, 17,
                                       17, 18, 18, 18, 18, 18, 19, 19, 19, 19, 19, 19, 19, 21})),
        draft_(opset_) {}

  ProbeDraft draw() && {
    drawShape();
    drawKernel();
    drawListedAxes();
    drawType();
    const bool mayConvolve = type_ == ElementType::Float && !quantized_ && !hasChannelsLast_;
    const double convolutions = !mayConvolve ? 0 : isCommon_ ? 0.6 : 0.15;
    const std::map<size_t, std::string> dynamicAxes = drawDynamicAxes();
    // A run with batch size 1 would show nothing about other batch sizes.
    if (dynamicAxes.contains(0)) shape_[0] = 2;
    std::string data = draft_.addInput({type_, shape_, {}}, dynamicAxes);
    if (dice_.chance(convolutions)) data = addIdleConv(data, 1);
    if (quantized_) data = addQdq(data, 1);
    const std::vector<std::string> inputs = drawInputsFor(data);
    data = draft_.addNode(opset_ < 10 ? "Upsample" : "Resize", inputs, attributes_,
                          ProbeDraft::kResampled);
    if (quantized_) addQdq(data, dice_.chance(shareOfRequantized_) ? 1.25 : 1);
    // IREE refuses a Conv that pads the dynamic output of a Resize.
    if (dice_.chance(convolutions))
      addIdleConv(data, dynamicAxes.contains(imageAxes_.back()) ? 3 : 1);
    draft_.finish();
    return std::move(draft_);
  }

 private:
  void drawShape() {
    const size_t rank = dice_.chance(isCommon_ ? 0.85 : 0.55) ? 4 : dice_.oneOf<size_t>({3, 5});
    hasChannelsLast_ = rank == 4 && dice_.chance(isCommon_ ? 0.04 : 0.15);
    const size_t channels = hasChannelsLast_ ? 3 : 1;
    shape_.resize(rank);
    shape_[0] = dice_.chance(0.3) ? 2 : 1;
    const int64_t many = shape_[0] == 1 ? kAlignedChannels : kUnalignedChannels;
    shape_[channels] = dice_.chance(isCommon_ ? 0.5 : 0.08) ? many : 1 + dice_.below(4);
    for (size_t axis = 1; axis < rank; ++axis) {
      if (axis == channels) continue;
      imageAxes_.push_back(axis);
      shape_[axis] = !isCommon_ && dice_.chance(0.12) ? 1 : 2 + dice_.below(rank == 5 ? 7 : 13);
    }
    if (dice_.chance(isCommon_ ? 0.65 : 0.4)) {
      const size_t axis = dice_.chance(0.7) ? imageAxes_.back() : imageAxes_.front();
      shape_[axis] = dice_.oneOf({17, 17, 18, 20, 21, 33, 65, 80, 129, 160});
    } else if (isCommon_ && shape_[imageAxes_.front()] <= 3) {
      for (const size_t axis : imageAxes_) shape_[axis] = 1;
    }
  }

  void drawKernel() {
    using enum Coordinates;
    const Mode mode = dice_.chance(opset_ < 11 ? 0
                                   : isCommon_ ? 0.1
                                               : 0.22)
                          ? Mode::Cubic
                          : dice_.oneOf({Mode::Nearest, Mode::Linear});
    const bool isNearest = mode == Mode::Nearest;
    const bool writesDefaults = opset_ < 11 || dice_.chance(0.75);
    const auto write = [&]<typename Enum>(const char* name, Enum value, Enum usual) {
      if (writesDefaults || value != usual)
        attributes_.emplace_back(name, std::string(spell(value)));
    };
    write(kModeAttribute, mode, Kernel().mode);
    if (opset_ < 11) return;
    Coordinates coordinates = dice_.oneOf({HalfPixel, PytorchHalfPixel, AlignCorners, Asymmetric});
    Rounding rounding = static_cast<Rounding>(dice_.below(4));
    if (isCommon_ && isNearest && dice_.chance(0.7))
      std::tie(coordinates, rounding) = std::pair(Asymmetric, Rounding::Floor);
    if (!isCommon_ && dice_.chance(shareOfCrops_)) coordinates = Crop;
    if (!isCommon_ && opset_ >= 19 && dice_.chance(0.15)) coordinates = HalfPixelSymmetric;
    if (!isCommon_ && opset_ < 13 && isNearest && dice_.chance(0.15)) coordinates = TfHalfPixel;
    crops_ = coordinates == Crop;
    write(kCoordinatesAttribute, coordinates, Kernel().coordinates);
    if (isNearest) write(kRoundingAttribute, rounding, Kernel().rounding);
    if (isCommon_) return;
    const bool antialias = !isNearest && opset_ >= 18 && dice_.chance(0.3);
    if (antialias) attributes_.emplace_back("antialias", int64_t{1});
    if (mode == Mode::Cubic && dice_.chance(0.35)) attributes_.emplace_back("cubic_coeff_a", -0.5F);
    if ((mode == Mode::Cubic || antialias) && dice_.chance(0.3))
      attributes_.emplace_back("exclude_outside", int64_t{1});
    if (crops_ && dice_.chance(0.5)) attributes_.emplace_back("extrapolation_value", 1.0F);
  }

  void drawListedAxes() {
    bySizes_ = opset_ >= 11 && dice_.chance(0.45);
    listed_.resize(shape_.size());
    std::iota(listed_.begin(), listed_.end(), 0);
    if (isCommon_ || opset_ < 18 || !dice_.chance(0.35)) return;
    listed_ = imageAxes_;
    if (dice_.chance(0.4)) std::ranges::reverse(listed_);
    const int64_t offset = dice_.chance(0.25) ? std::ssize(shape_) : 0;
    Integers axes;
    for (const size_t axis : listed_) axes.push_back(static_cast<int64_t>(axis) - offset);
    attributes_.emplace_back("axes", axes);
    if (bySizes_ && dice_.chance(0.4))
      attributes_.emplace_back(
          kPolicyAttribute,
          std::string(spell(dice_.oneOf({Policy::NotLarger, Policy::NotSmaller}))));
  }

  void drawType() {
    using enum ElementType;
    const double share = isCommon_ ? 0.15 : 0.04;
    if (opset_ >= 10 && dice_.chance(share)) {
      quantized_ = dice_.oneOf({UInt8, UInt8, Int8, UInt16});
    } else if (dice_.chance(share)) {
      type_ = dice_.oneOf({Float16, Float16, Float16, UInt8, UInt8, Int8, Int32, Double});
    }
  }

  std::map<size_t, std::string> drawDynamicAxes() {
    std::map<size_t, std::string> names;
    if (!isDynamic_) return names;
    if (dice_.chance(0.7)) names[0] = "batch";
    if (!names.empty() && dice_.chance(0.3)) return names;
    for (const size_t axis : imageAxes_) names[axis] = fmt::format("size_{}", axis);
    return names;
  }

  double drawFactor() {
    if (isCommon_) return dice_.among({2, 2, 2, 2, 4, 4, 0.5, 3, 1.5, 16});
    return dice_.among(
        {2, 2, 2, 3, 4, 0.5, 0.5, 0.25, 1.5, 1.7, 0.6, 0.7, 1.25, 2.5, 1.0 / 3, 1.1, 1, 16});
  }

  Constant drawList() {
    double shared = dice_.chance(isCommon_ ? 0.9 : 0.55) ? drawFactor() : 0;
    // Exporters write such a node where a network's option leaves the size as it is.
    if (isCommon_ && !bySizes_ && dice_.chance(0.15)) shared = 1;
    const bool hasAnySizes = dice_.chance(isCommon_ ? 0.3 : 0.75);
    Constant list = Constant::list(bySizes_ ? ElementType::Int64 : ElementType::Float, {});
    for (const size_t axis : listed_) {
      const auto length = static_cast<double>(shape_[axis]);
      const bool isImage = std::ranges::count(imageAxes_, axis) > 0;
      double factor = !isImage ? 1 : shared > 0 ? shared : drawFactor();
      if (factor * length < 1.01 || (opset_ < 10 && factor < 1)) factor = isImage ? 2 : 1;
      // One axis then has an input and an output of size 1, on which formulas divide by 0.
      if (isImage && length == 1 && dice_.chance(0.4)) factor = 1;
      double size = isImage && hasAnySizes ? dice_.between(1, 2 * length + 4) : length * factor;
      // Formulas have a special case for one output, which TVM and TPU-MLIR get wrong.
      if (isImage && bySizes_ && !isCommon_ && dice_.chance(0.15)) size = 1;
      list.values.push_back(bySizes_ ? std::floor(size) : roundedTo(list.type, factor));
    }
    list.shape = {std::ssize(list.values)};
    return list;
  }

  // The list as a constant, as an input, or as exporters compute it from the data's shape.
  std::string drawSourceOf(const Constant& list, const std::string& data) {
    if (dice_.chance(isDynamic_ ? 0.2 : 0.02)) return draft_.addInput(list);
    if (!bySizes_ || listed_.size() < shape_.size() || hasChannelsLast_ ||
        !dice_.chance(isDynamic_ ? 1 : 0.1))
      return draft_.addConstant(list);
    const std::string shape = draft_.addNode("Shape", {data});
    const auto integers = [&](const Integers& values) {
      return draft_.addConstant(Constant::integers(values));
    };
    const std::string counts = draft_.addNode("Slice", {shape, integers({0}), integers({2})});
    std::string image =
        draft_.addConstant(Constant::list(list.type, {list.values.begin() + 2, list.values.end()}));
    if (dice_.chance(0.4)) {
      const Integers twice(imageAxes_.size(), 2);
      draft_.model.mutable_graph()->mutable_initializer()->RemoveLast();
      image = draft_.addNode("Slice", {shape, integers({2}), integers({std::ssize(shape_)})});
      image = draft_.addNode("Mul", {image, integers(twice)});
    }
    return draft_.addNode("Concat", {counts, image}, {{"axis", int64_t{0}}});
  }

  Constant drawRoi() {
    Numbers roi(2 * listed_.size(), 1);
    for (size_t place = 0; place < listed_.size(); ++place) {
      const bool isImage = std::ranges::count(imageAxes_, listed_[place]) > 0;
      roi[place] = isImage ? dice_.among({0, 0.1, 0.25, -0.2, -0.3}) : 0;
      if (!isImage) continue;
      // If both ends are outside the image, a short output holds only extrapolation_value, and
      // reveals no fault.
      const double end = dice_.among({0.75, 0.9, 1, 1.2, 1.3});
      roi[listed_.size() + place] = roi[place] < 0 && end > 1 ? 2 - end : end;
    }
    for (double& end : roi) end = roundedTo(ElementType::Float, end);
    return Constant::list(ElementType::Float, roi);
  }

  std::vector<std::string> drawInputsFor(const std::string& data) {
    const Constant list = drawList();
    if (opset_ < 9) {
      attributes_.emplace_back("scales",
                               std::vector<float>(list.values.begin(), list.values.end()));
      return {data};
    }
    const std::string source = drawSourceOf(list, data);
    if (opset_ < 11) return {data, source};
    const bool hasEmptyLists = opset_ < 13 || dice_.chance(0.08);
    const auto nothing = [&](bool isEmptyList) {
      return isEmptyList ? draft_.addConstant(Constant::list(ElementType::Float, {})) : "";
    };
    const std::string roi = crops_ ? draft_.addConstant(drawRoi()) : nothing(hasEmptyLists);
    if (!bySizes_) return {data, roi, source};
    return {data, roi, nothing(opset_ < 13), source};
  }

  // Adds a Conv that copies its input. It makes the backend use the same data layout as in a real
  // network.
  std::string addIdleConv(const std::string& data, int64_t width) {
    const int64_t channels = shape_[1];
    Constant weights{type_, Integers(shape_.size(), width), {}};
    weights.shape[0] = weights.shape[1] = channels;
    weights.values.resize(elementsOf(weights.shape));
    const size_t taps = elementsOf(Integers(imageAxes_.size(), width));
    for (int64_t channel = 0; channel < channels; ++channel)
      weights.values[static_cast<size_t>(channel * (channels + 1)) * taps + taps / 2] = 1;
    const Integers ones(imageAxes_.size(), 1);
    return draft_.addNode("Conv", {data, draft_.addConstant(weights)},
                          {{"dilations", ones},
                           {"group", int64_t{1}},
                           {"kernel_shape", Integers(ones.size(), width)},
                           {"pads", Integers(2 * ones.size(), width / 2)},
                           {"strides", ones}});
  }

  // The grid spans `reach` on each side of 0.
  std::string addQdq(const std::string& data, double reach) {
    const ElementType type = quantized_.value();
    const auto [lowest, highest] = rangeOf(type);
    const double half = (highest - lowest + 1) / 2;
    draft_.step = reach / half;
    const std::string scale =
        draft_.addConstant(Constant::scalar(ElementType::Float, reach / half));
    const std::string zero = draft_.addConstant(Constant::scalar(type, lowest + half));
    const std::string domain = type == ElementType::UInt16 && opset_ < 21 ? "com.microsoft" : "";
    const std::string steps = draft_.addNode("QuantizeLinear", {data, scale, zero}, {}, {}, domain);
    return draft_.addNode("DequantizeLinear", {steps, scale, zero}, {}, {}, domain);
  }

  Dice& dice_;
  bool isCommon_;
  bool isDynamic_;
  double shareOfCrops_;
  double shareOfRequantized_;
  int opset_;
  ProbeDraft draft_;
  Integers shape_;
  std::vector<size_t> imageAxes_;
  std::vector<size_t> listed_;
  bool hasChannelsLast_ = false;
  bool bySizes_ = false;
  bool crops_ = false;
  ElementType type_ = ElementType::Float;
  std::optional<ElementType> quantized_;
  Attributes attributes_;
};

}  // namespace

ProbeDraft draftOfUsualResize(int64_t number) {
  using enum Coordinates;
  constexpr std::array kCoordinates{Asymmetric, HalfPixel, PytorchHalfPixel, AlignCorners};
  const Coordinates coordinates = kCoordinates.at(static_cast<size_t>(number));
  const Mode mode = coordinates == Asymmetric ? Mode::Nearest : Mode::Linear;
  ProbeDraft draft(13);
  const std::string data = draft.addInput({ElementType::Float, {1, 4, 10, 12}, {}});
  const std::string scales = draft.addConstant(Constant::list(ElementType::Float, {1, 1, 2, 2}));
  draft.addNode("Resize", {data, "", scales},
                {{kModeAttribute, std::string(spell(mode))},
                 {kCoordinatesAttribute, std::string(spell(coordinates))},
                 {kRoundingAttribute, std::string(spell(Rounding::Floor))}},
                ProbeDraft::kResampled);
  draft.finish();
  return draft;
}

ProbeDraft drawResize(Dice& dice, Shapes shapes) {
  return ResizeDrawer(dice, shapes).draw();
}

}  // namespace resize_fix
