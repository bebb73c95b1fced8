#include "lib/analysis/shape_rules.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace resize_fix {
namespace {

bool isOneOf(const Node& node, std::initializer_list<std::string_view> operators) {
  return std::ranges::find(operators, std::string_view(node.op())) != operators.end();
}

bool isMicrosoft(const Node& node, std::initializer_list<std::string_view> operators) {
  return node.domain() == "com.microsoft" && isOneOf(node, operators);
}

bool isQonnxQuantizer(const Node& node) {
  const std::string& domain = node.domain();
  const bool known = domain == "onnx.brevitas" || domain.starts_with("qonnx.custom_op") ||
                     domain.starts_with("finn.custom_op");
  return known && isOneOf(node, {"Quant", "IntQuant", "FloatQuant", "BipolarQuant", "Trunc",
                                 "MultiThreshold"});
}

bool hasShape(const Facts* facts) {
  return facts != nullptr && facts->shape;
}

// Merges two dimensions that must be equal. The result is unknown if they are different constants.
Term agreed(const Term& first, const Term& second) {
  if (first.isConstant() && second.isConstant() && !first.equals(second)) return {};
  return second.isConstant() || first.isUnknown() ? second : first;
}

Term broadcast(const Term& first, const Term& second) {
  if (first.is(1) || first.equals(second)) return second;
  if (second.is(1)) return first;
  if (!first.isConstant() && !second.isConstant()) {
    // Either of two symbols might be 1, but no multiple of one is.
    if (first.factor > 1 && !first.isUnknown()) return first;
    return second.factor > 1 ? second : Term{.varies = first.varies || second.varies};
  }
  return agreed(first, second);
}

std::optional<Terms> broadcastShape(const InputFacts& inputs, const std::vector<size_t>& operands) {
  Terms shape;
  for (const size_t operand : operands) {
    if (!hasShape(factsAt(inputs, operand))) return std::nullopt;
    const Terms& other = *inputs[operand]->shape;
    if (other.size() > shape.size())
      shape.insert(shape.begin(), other.size() - shape.size(), Term::of(1));
    std::transform(other.rbegin(), other.rend(), shape.rbegin(), shape.rbegin(), broadcast);
  }
  return shape;
}

std::optional<Terms> reshapedShape(const Node& node, const Facts& data, const Terms& wanted,
                                   Symbols& symbols) {
  const bool zeroCopies = node.attribute<int64_t>("allowzero").value_or(0) == 0;
  Terms shape = wanted;
  Term others = Term::of(1);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis].is(0) && zeroCopies)
      shape[axis] = data.shape && axis < data.shape->size() ? (*data.shape)[axis] : Term();
    if (!shape[axis].is(-1)) others = symbols.multiply(others, shape[axis]);
  }
  Term total = data.shape ? Term::of(1) : Term();
  for (const Term& length : data.shape.value_or(Terms())) total = symbols.multiply(total, length);
  Term rest = symbols.divide(total, others);
  if (rest.factor != std::floor(rest.factor)) rest = {};
  std::ranges::replace_if(shape, [](const Term& length) { return length.is(-1); }, rest);
  return shape;
}

// Follows a symbolic dimension through a window. A size on which onnx's inference and the runtimes
// disagree is unknown.
void refineWindow(const Node& node, const InputFacts& inputs, Terms& output, Symbols& symbols) {
  const Terms& input = *inputs[0]->shape;
  const size_t axes = input.size() - 2;
  Integers kernel = node.attribute<Integers>("kernel_shape").value_or(Integers());
  const Facts* weights = factsAt(inputs, node.is({"QLinearConv"}) ? 3 : 1);
  if (const auto shape = weights != nullptr ? weights->staticShape() : std::nullopt;
      kernel.empty() && shape && shape->size() > 2)
    kernel.assign(shape->begin() + 2, shape->end());
  const Integers strides = node.attribute<Integers>("strides").value_or(Integers(axes, 1));
  const Integers dilations = node.attribute<Integers>("dilations").value_or(Integers(axes, 1));
  const Integers pads = node.attribute<Integers>("pads").value_or(Integers(2 * axes, 0));
  const Integers extra = node.attribute<Integers>("output_padding").value_or(Integers(axes, 0));
  if (strides.size() != axes || dilations.size() != axes || pads.size() != 2 * axes ||
      extra.size() != axes || node.findAttribute("output_shape") != nullptr)
    return;
  // 0 where it is not known.
  kernel.resize(axes);
  const bool transposed = node.is({"ConvTranspose"});
  const bool same = node.attribute<std::string>("auto_pad").value_or("").starts_with("SAME");
  const bool ceils = node.attribute<int64_t>("ceil_mode").value_or(0) != 0;

  for (size_t axis = 0; axis < axes; ++axis) {
    const auto at = [&](const Integers& list, size_t offset = 0) {
      return static_cast<double>(list[axis + offset]);
    };
    const Term& before = input[axis + 2];
    Term& after = output[axis + 2];
    const double padding = at(pads) + at(pads, axes);
    const double window = (at(kernel) - 1) * at(dilations) + 1;
    const double stride = at(strides);
    if (before.isConstant() || after.isConstant() || (kernel[axis] == 0 && !same)) {
      // onnx's answer stands.
    } else if (transposed) {
      after = symbols.floorOf(symbols.multiply(before, Term::of(stride)),
                              same ? 0 : toInteger(window - stride - padding + at(extra)));
    } else if (same) {
      after = symbols.floorOf(before, strides[axis] - 1, strides[axis]);
    } else if (!ceils || (padding == 0 && window >= stride) ||
               (stride == 1 && padding == window - 1)) {
      after = symbols.floorOf(
          before, toInteger(padding - window + stride + (ceils ? stride - 1 : 0)), strides[axis]);
    }
    // Implementations differ on whether SAME padding counts dilations and output padding, and some
    // do not allow negative padding.
    if (same && ((dilations[axis] != 1 && kernel[axis] != 1) || extra[axis] != 0 ||
                 (transposed && kernel[axis] < strides[axis])))
      after = {};
    // A window that is longer than the padded input gives 0 outputs, or 1.
    if (!same && !transposed && before.isConstant() && before.factor + padding < window) after = {};
    // Runtimes disagree on whether a last window that starts in the padding counts.
    if (ceils && node.opset < 22 && after.isConstant() &&
        (after.factor - 1) * stride >= before.factor + at(pads))
      after = {};
  }
}

// Follows symbolic dimensions through Pad, DepthToSpace and SpaceToDepth.
void refineLengths(const Node& node, const InputFacts& inputs, Terms& output, Symbols& symbols) {
  const Terms& input = *inputs[0]->shape;
  const int64_t block = node.attribute<int64_t>("blocksize").value_or(0);
  const auto pads =
      factsAt(inputs, 1) != nullptr ? inputs[1]->integers() : node.attribute<Integers>("pads");
  for (size_t axis = 0; axis < input.size(); ++axis) {
    if (input[axis].isConstant() || !output[axis].isUnknown()) continue;
    if (pads && pads->size() == 2 * input.size() && factsAt(inputs, 3) == nullptr) {
      output[axis] = symbols.floorOf(input[axis],
                                     toInteger(static_cast<double>((*pads)[axis]) +
                                               static_cast<double>((*pads)[axis + input.size()])));
    } else if (block > 0 && axis >= 2) {
      output[axis] = node.is({"DepthToSpace"})
                         ? symbols.multiply(input[axis], Term::ofLength(block))
                         : symbols.floorOf(input[axis], 0, block);
    }
  }
}

// The output size of Range(0, size, 1). The indices that our replacements compute start with such a
// Range.
std::optional<Term> countedLength(const InputFacts& inputs) {
  Terms scalars;
  for (const Facts* input : inputs) {
    if (input != nullptr && input->values && input->values->size() == 1)
      scalars.push_back(input->values->front());
  }
  const bool counts = scalars.size() == 3 && scalars[0].is(0) && scalars[2].is(1) &&
                      !scalars[1].isConstant() && isInteger(inputs[1]->type);
  return counts ? std::optional(scalars[1]) : std::nullopt;
}

// Other nodes to which ONNX Runtime gives another shape than onnx's inference does.
bool isDisputed(const Node& node, const InputFacts& inputs) {
  const auto list = [&](size_t index) {
    const Facts* facts = factsAt(inputs, index);
    return facts != nullptr ? facts->integers().value_or(Integers()) : Integers();
  };
  if (node.is({"Slice"})) {
    // With a negative stride, ONNX Runtime interprets an end of INT_MAX as "to the start".
    const Integers ends = list(2);
    const Integers steps = list(4);
    for (size_t i = 0; i < std::min(ends.size(), steps.size()); ++i) {
      if (steps[i] < 0 && ends[i] >= INT32_MAX) return true;
    }
  }
  // ONNX Runtime interprets an empty list of axes as all axes, and ignores negative axes in a
  // reduction of an empty tensor.
  return (node.is({"Squeeze"}) && factsAt(inputs, 1) != nullptr &&
          inputs[1]->elementCount() == 0) ||
         (node.op().starts_with("Reduce") && inputs[0]->elementCount() == 0);
}

void inferCustom(const Node& node, const InputFacts& inputs, Facts& output) {
  const auto typeAt = [&](size_t index, ElementType otherwise) {
    return factsAt(inputs, index) != nullptr ? inputs[index]->type : otherwise;
  };
  if (keepsShape(node)) {
    output = {.type = inputs[0]->type, .shape = inputs[0]->shape};
    if (node.isQuantize()) output.type = typeAt(2, ElementType::UInt8);
    if (node.isDequantize())
      output.type = inputs[1] != nullptr ? inputs[1]->type : ElementType::Float;
  } else if (isMicrosoft(node, {"QLinearConcat"})) {
    InputFacts parts;
    for (size_t i = 2; i < inputs.size(); i += 3) parts.push_back(inputs[i]);
    output = {.type = typeAt(1, ElementType::UInt8), .shape = concatenatedShape(node, parts)};
  } else if (isMicrosoft(node, {"QLinearGlobalAveragePool"}) && inputs[0]->shape &&
             inputs[0]->shape->size() > 2 &&
             node.attribute<int64_t>("channels_last").value_or(0) == 0) {
    output = {.type = inputs[0]->type, .shape = inputs[0]->shape};
    std::fill(output.shape->begin() + 2, output.shape->end(), Term::of(1));
  } else if (!broadcastInputs(node).empty()) {
    output.type = inputs[0]->type;
  }
}

}  // namespace

std::optional<Terms> concatenatedShape(const Node& node, const InputFacts& parts) {
  if (parts.empty() || !std::ranges::all_of(parts, hasShape)) return std::nullopt;
  Terms shape = *parts[0]->shape;
  const auto joined = resolveAxis(node.attribute<int64_t>("axis").value_or(1), shape.size());
  for (size_t i = 1; i < parts.size(); ++i) {
    const Terms& other = *parts[i]->shape;
    if (!joined || other.size() != shape.size()) return std::nullopt;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      Term& length = shape[axis];
      if (axis != *joined) {
        if (length.isConstant() && other[axis].isConstant() && !length.equals(other[axis]))
          return std::nullopt;
        length = agreed(length, other[axis]);
      } else if (length.symbol == other[axis].symbol) {
        length.factor += other[axis].factor;
      } else {
        length = {.varies = length.varies || other[axis].varies};
      }
    }
  }
  return shape;
}

std::vector<size_t> broadcastInputs(const Node& node) {
  if (isMicrosoft(node, {"QLinearAdd", "QLinearMul"})) return {0, 3};
  const bool broadcasts =
      node.opset >= 7 &&
      node.is({"Add", "Sub", "Mul", "Div", "Pow", "Mod", "Sum", "Mean", "Max", "Min", "Where",
               "Equal", "Less", "Greater", "LessOrEqual", "GreaterOrEqual", "And", "Or", "Xor"});
  std::vector<size_t> operands(broadcasts ? node.inputs.size() : 0);
  std::iota(operands.begin(), operands.end(), size_t{0});
  return operands;
}

bool keepsShape(const Node& node) {
  return node.isQuantize() || node.isDequantize() || isQonnxQuantizer(node) ||
         isMicrosoft(node, {"QLinearSigmoid", "QLinearLeakyRelu", "QLinearSoftmax", "Gelu",
                            "FastGelu", "QuickGelu", "BiasGelu", "GroupNorm"}) ||
         node.is({"Identity",
                  "Cast",
                  "CastLike",
                  "Relu",
                  "LeakyRelu",
                  "PRelu",
                  "Clip",
                  "Sigmoid",
                  "HardSigmoid",
                  "HardSwish",
                  "Tanh",
                  "Elu",
                  "Selu",
                  "Gelu",
                  "Erf",
                  "Mish",
                  "Softplus",
                  "Abs",
                  "Neg",
                  "Exp",
                  "Log",
                  "Sqrt",
                  "Dropout",
                  "Softmax",
                  "BatchNormalization",
                  "InstanceNormalization",
                  "GroupNormalization",
                  "LayerNormalization"});
}

bool slidesWindow(const Node& node) {
  return node.is({"Conv", "ConvTranspose", "QLinearConv", "ConvInteger", "MaxPool", "AveragePool",
                  "LpPool"}) ||
         isMicrosoft(node, {"FusedConv", "QLinearAveragePool"});
}

void refineShapes(const Node& node, const InputFacts& inputs, std::vector<Facts>& outputs,
                  Symbols& symbols) {
  if (outputs.empty() || factsAt(inputs, 0) == nullptr) return;
  Facts& output = outputs[0];
  const Facts& first = *inputs[0];
  if (!node.isStandard()) inferCustom(node, inputs, output);

  if (const auto operands = broadcastInputs(node); !operands.empty()) {
    output.shape = broadcastShape(inputs, operands);
  } else if (isDisputed(node, inputs)) {
    output.shape.reset();
  } else if (node.is({"Concat"})) {
    output.shape = concatenatedShape(node, inputs);
  } else if (const auto length = node.is({"Range"}) ? countedLength(inputs) : std::nullopt) {
    output.shape = Terms{*length};
  } else if (node.is({"Reshape"})) {
    if (factsAt(inputs, 1) != nullptr && inputs[1]->values)
      output.shape = reshapedShape(node, first, *inputs[1]->values, symbols);
  } else if (!output.shape && keepsShape(node)) {
    // Some of these are defined as functions, and have no inference of their own.
    output.shape = first.shape;
    if (output.type == ElementType::Unknown &&
        !node.is({"Cast", "CastLike", "QuantizeLinear", "DequantizeLinear"}))
      output.type = first.type;
  } else if (first.shape && output.shape && first.shape->size() == output.shape->size() &&
             first.shape->size() > 2) {
    if (slidesWindow(node)) refineWindow(node, inputs, *output.shape, symbols);
    if (node.is({"Pad", "DepthToSpace", "SpaceToDepth"}))
      refineLengths(node, inputs, *output.shape, symbols);
    if (!slidesWindow(node) && !node.is({"Pad", "Slice", "DepthToSpace", "SpaceToDepth"})) return;
    // A Pad or Slice by computed amounts may well give a fixed dimension, and a Slice of the batch
    // mostly takes one item.
    const auto isComputed = [&](size_t input) {
      return factsAt(inputs, input) != nullptr && !inputs[input]->numbers();
    };
    const bool isSlice = node.is({"Slice"});
    const bool mayBeFixed =
        (node.is({"Pad"}) && isComputed(1)) || (isSlice && (isComputed(1) || isComputed(2)));
    for (size_t axis = isSlice ? 1 : 0; axis < first.shape->size(); ++axis) {
      Term& length = (*output.shape)[axis];
      if (length.isUnknown() && !mayBeFixed) length.varies = (*first.shape)[axis].varies;
    }
    // MaxPool's indices.
    if (outputs.size() > 1) outputs[1].shape = output.shape;
  }
}

}  // namespace resize_fix
