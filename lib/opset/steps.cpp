// What each revision of an operator changed, from onnx's Changelog.md. A revision that is not named
// in this file is never crossed.
#include "lib/opset/steps.h"

#include <onnx/defs/attr_proto_util.h>
#include <onnx/defs/schema.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "lib/analysis/schemas.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

using onnx::OpSchema;

// Names with spaces between. "Reduce*" is every reduction.
bool lists(std::string_view names, std::string_view op) {
  const std::string padded = fmt::format(" {} ", names);
  return padded.find(fmt::format(" {} ", op)) != std::string::npos ||
         (op.starts_with("Reduce") && padded.find(" Reduce* ") != std::string::npos);
}

struct Revisions {
  std::set<int> versions;
  std::string_view operators;
};

// Each revision listed here added only types, or options whose default keeps the old meaning, or is
// handled by Crossing below.
bool isVouchedFor(std::string_view op, int version) {
  // clang-format off
  static const std::vector<Revisions> kVouched = {
      {{2}, "Split"}, {{4}, "Concat"}, {{5}, "Reshape"},
      {{6}, "Abs Add BatchNormalization Ceil Div Dropout Elu Exp Floor Gemm HardSigmoid "
            "InstanceNormalization LeakyRelu Log Max Mean Min Mul Neg Reciprocal Relu Sigmoid Sqrt "
            "Sub Sum Tanh"},
      {{7}, "Add And AveragePool BatchNormalization Div Dropout Equal GRU Gemm Greater LSTM Less "
            "Mul Or Pow RNN Sub Xor"},
      {{8}, "Max MaxPool Mean Min Sum"},
      {{9}, "BatchNormalization Cast Constant Flatten Gemm Greater Less MatMul PRelu"},
      {{10}, "AveragePool Dropout MaxPool Slice TopK"},
      {{11}, "ArgMax ArgMin AveragePool Clip Compress Concat Constant Conv ConvTranspose "
             "DepthToSpace Equal Flatten Gather Gemm Hardmax If LogSoftmax Loop LpPool MaxPool "
             "MaxUnpool NonMaxSuppression OneHot Pad Reduce* Scan Scatter ScatterElements Slice "
             "Softmax Split Squeeze TopK Unsqueeze"},
      {{12}, "ArgMax ArgMin Clip Constant Dropout GatherND Max MaxPool Min Pow Reduce*"},
      {{13}, "Abs Add ArgMax ArgMin Cast Ceil Clip Concat Constant DepthToSpace DequantizeLinear "
             "Div Dropout Equal Erf Exp Expand Flatten Floor Gather GatherElements GatherND Gemm "
             "Greater Hardmax Identity If IsNaN LRN Less Log LogSoftmax Loop MatMul Max Mean "
             "MeanVarianceNormalization Min Mod Mul Neg NegativeLogLikelihoodLoss NonZero Pad Pow "
             "QuantizeLinear Reciprocal Reduce* Relu Reshape ScatterElements ScatterND Shape "
             "Sigmoid Sign Size Slice Softmax SoftmaxCrossEntropyLoss SpaceToDepth Split Sqrt "
             "Squeeze Sub Sum Tanh Tile Transpose Unsqueeze"},
      {{14}, "Add BatchNormalization CumSum Div GRU Identity LSTM Mul RNN Relu Reshape Sub"},
      {{15}, "BatchNormalization Pow Shape"},
      {{16}, "GreaterOrEqual Identity If LeakyRelu LessOrEqual Loop PRelu RoiAlign Scan "
             "ScatterElements ScatterND Where"},
      {{18}, "LpPool OptionalGetElement OptionalHasElement Pad Reduce* ScatterElements ScatterND "
             "Split"},
      {{19}, "AveragePool Equal"},
      {{19, 21, 23, 24, 25}, "Cast CastLike Constant DequantizeLinear Identity If Loop Pad "
                             "QuantizeLinear Reshape Scan Shape Size"},
      {{20}, "ConstantOfShape DFT GridSample IsInf IsNaN Reduce*"},
      {{21}, "QLinearMatMul"},
      {{21, 23, 24, 25}, "ConstantOfShape Flatten Squeeze Transpose Unsqueeze"},
      {{22}, "Acos Acosh Asin Asinh Atan Atanh AveragePool Bernoulli Conv ConvTranspose Cos Cosh "
             "DeformConv Det Dropout Elu EyeLike GRU GlobalAveragePool GlobalLpPool GlobalMaxPool "
             "GridSample HardSigmoid HardSwish InstanceNormalization LSTM LpNormalization LpPool "
             "MaxPool MaxRoiPool MaxUnpool Mish Multinomial NegativeLogLikelihoodLoss RNN "
             "RandomNormal RandomNormalLike RandomUniform RandomUniformLike RoiAlign Round Selu "
             "Sin Sinh Softplus Softsign Tan ThresholdedRelu"},
      {{24}, "SplitToSequence TopK"}, {{27}, "Range"},
  };
  // clang-format on
  return std::ranges::any_of(kVouched, [&](const Revisions& row) {
    return row.versions.contains(version) && lists(row.operators, op);
  });
}

// Attributes that became inputs 1, 2, ..., in this order.
std::vector<std::string> attributesMadeInputs(std::string_view op, int version) {
  if (version == 5 && op == "Reshape") return {"shape"};
  if (version == 10 && op == "Slice") return {"starts", "ends", "axes"};
  if (version == 10 && op == "TopK") return {"k"};
  if (version == 11 && op == "Clip") return {"min", "max"};
  if (version == 11 && op == "Pad") return {"pads", "value"};
  if (version == 12 && op == "Dropout") return {"ratio"};
  if (version == 13 && op == "Split") return {"split"};
  if (version == 13 && lists("ReduceSum Squeeze Unsqueeze", op)) return {"axes"};
  if (version == 18 && op.starts_with("Reduce")) return {"axes"};
  return {};
}

class Crossing {
 public:
  Crossing(const Graph& graph, Draft& draft, int version, bool up)
      : graph_(graph), draft_(draft), view_(*draft.node), version_(version), up_(up) {
    view_.proto = &draft.proto;
  }

  void run() {
    if (version_ > newestOpset()) return leaveNewerOpset();
    if (!isVouchedFor(view_.op(), version_))
      throw Error("its revision in opset {} is not known to keep its meaning", version_);
    const OpSchema* source = schemaOf(view_.op(), up_ ? version_ - 1 : version_);
    if (at(11, "Scatter ScatterElements")) {
      draft_.proto.set_op_type(up_ ? "ScatterElements" : "Scatter");
      draft_.changed = true;
    }
    const OpSchema& target = *schemaOf(view_.op(), up_ ? version_ : version_ - 1);
    eitherWay();
    if (up_) {
      raise();
    } else {
      lower();
    }
    size_t index = 0;
    for (const std::string& name : attributesMadeInputs(view_.op(), version_)) {
      if (up_) {
        makeInput(name, ++index);
      } else {
        makeAttribute(++index, target.attributes().at(name));
      }
    }
    if (!up_ && index > 0 && !input(index + 1)) draft_.inputs.resize(1);
    dropDefaults(*source, target);
  }

 private:
  // We have no schemas for these opsets, but know what they revised, from onnx 1.24. The operators
  // not named here gained at most types and attributes, which the older schema refuses.
  void leaveNewerOpset() {
    const bool integers = input(0) && isInteger(input(0)->type);
    const int64_t made = at(28, "Cast") ? integer("to", 0) : integer("output_dtype", 0);
    if (version_ > kNewestStudiedOpset || made > onnx::TensorProto::DataType_MAX ||
        at(28, "BitShift") || (at(28, "Mod") && !integers) ||
        (at(29, "Gemm") && shape().size() != 2) ||
        at(29, "CausalConvWithState HammingWindow LinearAttention MeanVarianceNormalization") ||
        (at(29, "ScatterElements ScatterND") && text("reduction") == "mean"))
      throw Error("this release does not know what it means in opset {}", version_);
  }

  void eitherWay() {
    if (at(10, "Dropout") || at(12, "Dropout")) {
      const Value* mask = view_.output(1);
      require(mask == nullptr || (mask->uses.empty() && mask->outputOf.empty()), "its mask");
    }
    // The default limits were those of float32, whatever the type.
    if (at(11, "Clip") && input(0) && input(0)->type == ElementType::Double)
      require(up_ ? has("min") && has("max") : input(1) && input(2), "an open end on double");
    // A negative index selects nothing before opset 11, and counts from the end after that.
    if (at(11, "OneHot")) countFromFront(0, 0);
    if (at(24, "Cast CastLike"))
      require(!maySaturateInfinity(), "a float that may be infinite and a FNUZ float8 type");
    if (at(13, "Softmax LogSoftmax Hardmax")) keepSoftmaxAxes();
    if (at(14, "BatchNormalization")) require(view_.outputs.size() == 1, "training");
    // Opset 22 drops a last window that starts in the padding. From opset 19, ONNX Runtime uses
    // another divisor for a window that extends past the padding.
    if (at(22, "AveragePool LpPool MaxPool")) require(!mayOverhang(true), "ceil_mode");
    if (at(19, "AveragePool") && integer("count_include_pad", 0) != 0)
      require(!mayOverhang(false), "both ceil_mode and count_include_pad");
    if (at(20, "GridSample") && has("mode") && text("mode") != "nearest")
      set("mode",
          up_ ? text("mode").substr(text("mode").starts_with("bi") ? 2 : 0) : "bi" + text("mode"));
  }

  void raise() {
    remove("consumed_inputs");
    if (at(7, "BatchNormalization Dropout")) require(integer("is_test", 0) != 0, "training");
    if (at(7, "Add And Div Equal Greater Less Mul Or Pow Sub Xor") && has("axis")) {
      require(input(1) && input(1)->shape &&
                  integer("axis", 0) + std::ssize(*input(1)->shape) == std::ssize(shape()),
              "broadcasting from an axis");
      remove("axis");
    }
    for (const char* name : {"broadcast", "is_test", "output_sequence"}) remove(name);
    // From opset 13, onnx's checker fails on the default axes.
    if (at(13, "MeanVarianceNormalization") && !has("axes")) set("axes", Integers{0, 2, 3});
    if (at(16, "RoiAlign")) set("coordinate_transformation_mode", "output_half_pixel");
    if (at(18, "Split") && !input(1)) {
      draft_.inputs.resize(1);
      set("num_outputs", std::ssize(view_.outputs));
    }
    if (at(20, "DFT")) {
      setInput(2, Constant::scalar(ElementType::Int64, static_cast<double>(integer("axis", 1))));
      remove("axis");
    }
  }

  void lower() {
    if (at(8, "Max Mean Min Sum")) {
      for (size_t i = 1; i < draft_.inputs.size(); ++i)
        require(haveOneShape(input(0), input(i)), "inputs that may differ in shape");
    }
    if (at(10, "Slice")) dropInput(4, 1, "steps");
    if (version_ == 11) lowerTo10();
    if (at(12, "Dropout")) {
      dropInput(2, 0, "training");
      remove("seed");
    }
    if (at(13, "QuantizeLinear DequantizeLinear")) {
      require(input(1) && input(1)->elementCount() == 1, "a scale for each channel");
      remove("axis");
    }
    // Without a 0 in the shape, allowzero has no effect.
    if (at(14, "Reshape") && integer("allowzero", 0) != 0) {
      require(std::ranges::count(numbers(1), 0) == 0, "allowzero");
      remove("allowzero");
    }
    if (at(16, "RoiAlign")) {
      require(text("coordinate_transformation_mode") == "output_half_pixel", "half_pixel");
      remove("coordinate_transformation_mode");
    }
    if (at(18, "ScatterElements ScatterND"))
      require(!lists("max min", text("reduction")), "this reduction");
    if (at(18, "Split") && has("num_outputs")) spellOutParts();
    if (at(18, "Pad") && input(3)) padEveryAxis();
    if (at(19, "Pad")) require(text("mode") != "wrap", "mode wrap");
    if (at(20, "GridSample")) require(shape().size() == 4, "a rank other than 4");
    if (at(20, "DFT")) {
      set("axis", fromFront(input(2) ? toInteger(number(2)) : -2));
      draft_.inputs.resize(std::min<size_t>(draft_.inputs.size(), 2));
    }
  }

  // Before opset 11, axes and indices cannot count from the end.
  void lowerTo10() {
    const size_t added = at(11, "OneHot") ? 1 : at(11, "Unsqueeze") ? list("axes").size() : 0;
    if (has("axis") && !(at(11, "OneHot TopK") && integer("axis", 0) == -1))
      set("axis", fromFront(integer("axis", 0), added));
    if (has("axes")) set("axes", fromFront(list("axes"), added));
    if (at(11, "Slice") && input(3)) countFromFront(3, std::ssize(shape()));
    if (at(11, "Gather Scatter")) {
      const auto axis = static_cast<size_t>(integer("axis", 0));
      const bool known = axis < shape().size() && shape()[axis].isConstant();
      countFromFront(1, known ? shape()[axis].integer() : 0);
    }
    for (const char* name : {"scan_input_axes", "scan_output_axes"})
      require(std::ranges::all_of(list(name), [](int64_t axis) { return axis >= 0; }),
              "a negative axis");
    if (at(11, "Clip") && input(1) && input(2)) require(number(1) <= number(2), "min above max");
    if (at(11, "Gemm") && !input(2)) setInput(2, Constant::list(dataType(), {0}));
    if (!at(11, "If")) return;
    const Scope& first = *view_.bodies.at(0);
    for (size_t i = 0; i < first.outputs.size(); ++i) {
      const Facts result = graph_.facts(*first.outputs[i]);
      require(haveOneShape(result, graph_.facts(*view_.bodies.at(1)->outputs.at(i))),
              "branches that may differ in shape");
    }
  }

  // The result is NaN before opset 24, and the largest number after that.
  [[nodiscard]] bool maySaturateInfinity() const {
    const int64_t to = input(1) ? static_cast<int64_t>(input(1)->type) : integer("to", 0);
    const bool isFinite =
        input(0) && (isInteger(input(0)->type) || input(0)->type == ElementType::Bool);
    return (to == onnx::TensorProto::FLOAT8E4M3FNUZ || to == onnx::TensorProto::FLOAT8E5M2FNUZ) &&
           integer("saturate", 1) != 0 && !isFinite;
  }

  // Before opset 13, these worked on `axis` and all that follow it, as one.
  void keepSoftmaxAxes() {
    const int64_t axis = integer("axis", up_ ? 1 : -1);
    const Terms lengths = shape();
    const auto index = resolveAxis(axis, lengths.size());
    const auto isOne = [](const Term& length) { return length.is(1); };
    if (axis == -1 ||
        (index && std::all_of(lengths.begin() + fromFront(axis) + 1, lengths.end(), isOne))) {
      set("axis", axis);
    } else if (up_) {
      require(input(0) && input(0)->elementCount() != 0, "an empty input");
      draft_.flattenAt = axis;
      set("axis", int64_t{-1});
    } else {
      const auto swapped = static_cast<size_t>(fromFront(axis));
      while (draft_.perm.size() < lengths.size()) draft_.perm.push_back(std::ssize(draft_.perm));
      std::swap(draft_.perm.at(swapped), draft_.perm.back());
      set("axis", std::ssize(lengths) - 1);
    }
    draft_.changed |= draft_.flattenAt || !draft_.perm.empty();
  }

  // Whether ceil_mode may add a window; with `wholly`, one that starts past the input's end.
  [[nodiscard]] bool mayOverhang(bool wholly) const {
    if (integer("ceil_mode", 0) == 0) return false;
    const Integers kernel = list("kernel_shape");
    const Terms lengths = shape();
    for (size_t i = 0; i < kernel.size(); ++i) {
      const auto entry = [&](const char* name, size_t index, double otherwise) {
        return index < list(name).size() ? static_cast<double>(list(name)[index]) : otherwise;
      };
      const double window = (entry("kernel_shape", i, 1) - 1) * entry("dilations", i, 1) + 1;
      const double stride = std::max(1.0, entry("strides", i, 1));
      const double after = entry("pads", i + kernel.size(), 0);
      double overhang = stride - 1;
      if (i + 2 < lengths.size() && lengths[i + 2].isConstant() &&
          !text("auto_pad").starts_with("SAME")) {
        const double travel = lengths[i + 2].factor + entry("pads", i, 0) + after - window;
        overhang = std::ceil(travel / stride) * stride - travel;
      }
      if (wholly ? overhang + after >= window : overhang > 0) return true;
    }
    return false;
  }

  // num_outputs leaves the last part short, where older opsets demand equal parts.
  void spellOutParts() {
    const auto parts = static_cast<double>(view_.outputs.size());
    const auto axis = resolveAxis(integer("axis", 0), shape().size());
    const Term length = axis ? shape()[*axis] : Term();
    require(integer("num_outputs", 0) == std::ssize(view_.outputs), "this num_outputs");
    remove("num_outputs");
    if (!length.isUnknown() && std::fmod(length.factor, parts) == 0) return;
    Numbers split(view_.outputs.size(), std::ceil(length.factor / parts));
    split.back() = length.factor - split[0] * (parts - 1);
    require(length.isConstant() && split.back() > 0, "parts that may be unequal");
    setInput(1, Constant::list(ElementType::Int64, split));
  }

  void padEveryAxis() {
    const Numbers given = numbers(1);
    const Numbers axes = numbers(3);
    const size_t rank = shape().size();
    Numbers pads(2 * rank);
    for (size_t i = 0; i < axes.size(); ++i) {
      const auto axis = resolveAxis(toInteger(axes[i]), rank);
      require(axis && given.size() == 2 * axes.size(), "axes on an unknown rank");
      pads[axis.value_or(0)] = given[i];
      pads[axis.value_or(0) + rank] = given[i + axes.size()];
    }
    setInput(1, Constant::list(ElementType::Int64, pads));
    draft_.inputs.resize(3);
  }

  // Adds `length`, which is 0 if unknown, to an input's negative values.
  void countFromFront(size_t index, int64_t length) {
    const auto& indices = input(index);
    const auto isNatural = [](const Term& term) { return !term.isUnknown() && term.factor >= 0; };
    require(indices.has_value(), "a missing input");
    if (indices->values && std::ranges::all_of(*indices->values, isNatural)) return;
    if (isInteger(indices->type) && rangeOf(indices->type).first == 0) return;
    if (origin(*draft_.inputs[index].value).madeBy({"ArgMax", "ArgMin", "NonZero"})) return;
    auto constant = indices->constant();
    require(constant && length > 0, "indices that may be negative");
    for (double& value : constant->values) value += value < 0 ? static_cast<double>(length) : 0;
    setInput(index, *constant);
  }

  void makeInput(const std::string& name, size_t index) {
    if (!has(name)) return;
    if (name == "k") {
      setInput(index, Constant::integers({integer(name, 0)}));
    } else if (view_.findAttribute(name)->type() == onnx::AttributeProto::FLOAT) {
      const ElementType type = name == "ratio" ? ElementType::Float : dataType();
      setInput(index, Constant::scalar(type, view_.attribute<float>(name).value_or(0)));
    } else {
      require(!list(name).empty() || at(version_, "Reduce*"), "an empty list");
      if (!list(name).empty()) setInput(index, Constant::integers(list(name)));
    }
    remove(name);
  }

  void makeAttribute(size_t index, const OpSchema::Attribute& formal) {
    if (!input(index)) return;
    if (formal.type == onnx::AttributeProto::INT) {
      set(formal.name, toInteger(number(index)));
    } else if (formal.type == onnx::AttributeProto::FLOAT) {
      require(roundedTo(ElementType::Float, number(index)) == number(index), "more than float32");
      set(formal.name, static_cast<float>(number(index)));
    } else if (!numbers(index).empty()) {
      set(formal.name, input(index)->integers().value_or(Integers()));
      remove("noop_with_empty_axes");
    } else {
      require(at(version_, "Reduce*"), "an empty list");
    }
    draft_.inputs[index] = {};
  }

  // An attribute that exists in only one of the two opsets can be removed if it has its default
  // value.
  void dropDefaults(const OpSchema& source, const OpSchema& target) {
    for (const std::string& name : view_.attributeNames()) {
      if (!source.attributes().contains(name) || target.attributes().contains(name)) continue;
      const onnx::AttributeProto* given = view_.findAttribute(name);
      if (given == nullptr) continue;
      const onnx::AttributeProto& usual = source.attributes().at(name).default_value;
      const bool isDefault = name == "dilations"
                                 ? std::ranges::count(given->ints(), 1) == given->ints_size()
                                 : given->type() == usual.type() && given->i() == usual.i() &&
                                       given->f() == usual.f() && given->s() == usual.s() &&
                                       given->ints().empty();
      require(isDefault, fmt::format("this value of '{}'", name));
      remove(name);
    }
  }

  void dropInput(size_t index, double neutral, std::string_view what) {
    if (!input(index)) return;
    require(std::ranges::count(numbers(index), neutral) == std::ssize(numbers(index)), what);
    draft_.inputs[index] = {};
  }

  static bool haveOneShape(const std::optional<Facts>& first, const std::optional<Facts>& second) {
    return first && second && first->shape && second->shape &&
           std::ranges::equal(*first->shape, *second->shape, &Term::equals);
  }

  [[nodiscard]] int64_t fromFront(int64_t axis, size_t addedAxes = 0) const {
    if (axis >= 0) return axis;
    require(input(0) && input(0)->shape, "a negative axis on an unknown rank");
    return axis + static_cast<int64_t>(shape().size() + addedAxes);
  }
  [[nodiscard]] Integers fromFront(Integers axes, size_t addedAxes) const {
    for (int64_t& axis : axes) axis = fromFront(axis, addedAxes);
    // Before opset 11, onnx's inference of Squeeze and Unsqueeze assumes that the axes are sorted.
    std::ranges::sort(axes);
    return axes;
  }

  [[nodiscard]] bool at(int version, std::string_view operators) const {
    return version == version_ && lists(operators, view_.op());
  }
  void require(bool holds, std::string_view what) const {
    if (!holds)
      throw Error("opsets {} have no equivalent of it with {}",
                  up_ ? fmt::format("from {} on", version_) : fmt::format("before {}", version_),
                  what);
  }

  [[nodiscard]] const std::optional<Facts>& input(size_t index) const {
    static const std::optional<Facts> kLeftOut;
    return index < draft_.inputs.size() ? draft_.inputs[index].facts : kLeftOut;
  }
  // The shape of the first input; empty if the rank is unknown.
  [[nodiscard]] Terms shape() const {
    return input(0) ? input(0)->shape.value_or(Terms()) : Terms();
  }
  [[nodiscard]] ElementType dataType() const {
    require(input(0) && isDecodable(input(0)->type), "an input of unknown type");
    return input(0)->type;
  }
  [[nodiscard]] Numbers numbers(size_t index) const {
    require(input(index) && input(index)->numbers(),
            fmt::format("its input {} computed at run time", index));
    return *input(index)->numbers();
  }
  [[nodiscard]] double number(size_t index) const {
    require(numbers(index).size() == 1, "a list for a scalar");
    return numbers(index)[0];
  }
  void setInput(size_t index, const Constant& constant) {
    draft_.inputs.resize(std::max(draft_.inputs.size(), index + 1));
    draft_.inputs[index] = {nullptr, Facts::of(constant)};
    require(input(index)->constant().has_value(), "so long a list");
    draft_.changed = true;
  }

  [[nodiscard]] bool has(std::string_view name) const {
    return view_.findAttribute(name) != nullptr;
  }
  [[nodiscard]] int64_t integer(std::string_view name, int64_t otherwise) const {
    return view_.attribute<int64_t>(name).value_or(otherwise);
  }
  [[nodiscard]] Integers list(std::string_view name) const {
    return view_.attribute<Integers>(name).value_or(Integers());
  }
  [[nodiscard]] std::string text(std::string_view name) const {
    return view_.attribute<std::string>(name).value_or("");
  }
  void set(const std::string& name, const AttributeValue& value) {
    const onnx::AttributeProto wanted =
        std::visit([&](const auto& each) { return onnx::MakeAttribute(name, each); }, value);
    if (has(name) && view_.findAttribute(name)->SerializeAsString() == wanted.SerializeAsString())
      return;
    remove(name);
    *draft_.proto.add_attribute() = wanted;
    draft_.changed = true;
  }
  void remove(std::string_view name) {
    draft_.changed |= erase_if(*draft_.proto.mutable_attribute(),
                               [&](const auto& each) { return each.name() == name; }) > 0;
  }

  const Graph& graph_;
  Draft& draft_;
  // The node, with the draft's operator and attributes.
  Node view_;
  int version_;
  bool up_;
};

}  // namespace

void crossOpset(const Graph& graph, Draft& draft, int version, bool up) {
  const OpSchema* schema = schemaOf(draft.proto.op_type(), version);
  if (version > newestOpset() || (schema != nullptr && schema->SinceVersion() == version))
    Crossing(graph, draft, version, up).run();
}

}  // namespace resize_fix
