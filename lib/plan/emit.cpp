#include "lib/plan/emit.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "lib/resize/write.h"

namespace resize_fix {
namespace {

Attributes attributesOf(const op::Resample& resample, int opset) {
  Attributes attributes = resample.attributes.writtenIn(opset);
  std::erase_if(attributes,
                [&](const auto& each) { return each.first == "mode" && !resample.writesMode; });
  return attributes;
}

class Emitter {
 public:
  Emitter(Graph& graph, const Node& anchor) : graph_(graph), anchor_(anchor) {}

  const Value* emit(const Plan& plan, const Values& nodeInputs) {
    nodeInputs_ = nodeInputs;
    Values outputs{nodeInputs[0]};
    const std::vector<bool> isData = plan.carriesData();
    const bool followsData =
        plan.mayUseCastLike && anchor_.scope->root->function != nullptr && opset() >= 15;
    for (StepId id = 1; id < plan.steps.size(); ++id) {
      step_ = &plan.steps[id];
      plan_ = &plan;
      inputs_.clear();
      const bool isGeneric = followsData && isData[id] && step_->type == ElementType::Float;
      typeSource_ = isGeneric ? outputs[step_->inputs[0]] : nullptr;
      for (const StepId read : step_->inputs) {
        const bool isWeight = !isData[read] && plan.steps[read].type == step_->type;
        inputs_.push_back(isWeight ? likeData(outputs[read]) : outputs[read]);
      }
      outputs.push_back(std::visit([&](const auto& operation) { return this->write(operation); },
                                   step_->operation));
    }
    return outputs.back();
  }

 private:
  [[nodiscard]] int opset() const { return anchor_.opset; }
  const Value* constant(const Constant& numbers, std::string_view role = "const") {
    return &graph_.addConstant(anchor_, role, numbers);
  }
  const Value* integers(const Integers& values, std::string_view role) {
    return constant(Constant::integers(values), role);
  }
  const Value* op(std::string_view name, const Values& inputs, const Attributes& attributes = {}) {
    return graph_.addNode(anchor_, name, inputs, attributes).output();
  }
  const Value* named(std::string_view role, std::string_view name, const Values& inputs,
                     const Attributes& attributes = {}) {
    return graph_.addNode(anchor_, name, inputs, attributes, role).output();
  }
  const Value* cast(const Value* input, ElementType type) {
    return op("Cast", {input}, {{"to", static_cast<int64_t>(type)}});
  }
  const Value* likeData(const Value* weights) {
    return typeSource_ != nullptr ? op("CastLike", {weights, typeSource_}) : weights;
  }
  const Value* reshape(const Value* input, const Integers& shape) {
    return op("Reshape", {input, integers(shape, "shape")});
  }
  const Value* scalar(ElementType type, double value) {
    return constant(Constant::scalar(type, value));
  }
  [[nodiscard]] const Step& inputStep(size_t index) const {
    return plan_->steps[step_->inputs[index]];
  }

  static const Value* write(const op::Input& /*first*/) { return nullptr; }
  const Value* write(const op::OtherInput& other) { return nodeInputs_.at(other.index); }
  const Value* write(const op::Resample& resample) {
    return op(resample.attributes.name(), inputs_, attributesOf(resample, opset()));
  }
  const Value* write(const op::GatherElements& gather) {
    return op("GatherElements", inputs_, {{"axis", static_cast<int64_t>(gather.axis)}});
  }
  const Value* write(const op::Expand& expand) {
    return op("Expand", {inputs_[0], integers(expand.shape, "shape")});
  }
  const Value* write(const op::ReshapeTo& /*reshape*/) { return op("Reshape", inputs_); }
  const Value* write(const op::AveragePool& pool) {
    return op("AveragePool", inputs_, {{"kernel_shape", pool.kernel}, {"strides", pool.strides}});
  }
  const Value* write(const op::ReduceSum& sum) {
    const Integers axes{static_cast<int64_t>(sum.axis)};
    if (opset() < 13) return op("ReduceSum", inputs_, {{"axes", axes}, {"keepdims", int64_t{1}}});
    return op("ReduceSum", {inputs_[0], integers(axes, "axes")}, {{"keepdims", int64_t{1}}});
  }
  const Value* write(const op::Mask& /*mask*/) {
    const Value* keeps = op("Greater", {inputs_[1], scalar(inputStep(1).type, 0.5)});
    return op("Where", {keeps, inputs_[0], scalar(step_->type, 0)});
  }
  const Value* write(const Resize& resize) {
    const Node& node = graph_.addNode(anchor_, "Resize", inputs_);
    writeResize(graph_, node, resize);
    return node.output();
  }
  const Value* write(const Constant& numbers) {
    return constant(numbers,
                    numbers.shape.empty()           ? "const"
                    : step_ == &plan_->steps.back() ? "folded"
                    : numbers.type == ElementType::Int64 || numbers.type == ElementType::Int32
                        ? "indices"
                        : "weights");
  }
  const Value* write(const op::Gather& gather) {
    return op("Gather", inputs_, {{"axis", static_cast<int64_t>(gather.axis)}});
  }
  const Value* write(const op::Concat& joined) {
    if (inputs_.size() == 1) return inputs_[0];
    return op("Concat", inputs_, {{"axis", static_cast<int64_t>(joined.axis)}});
  }
  const Value* write(const op::Reshape& to) { return reshape(inputs_[0], to.shape); }
  const Value* write(const op::Transpose& transpose) {
    return op("Transpose", inputs_, {{"perm", transpose.perm}});
  }
  const Value* write(const op::DepthToSpace& spread) {
    return op("DepthToSpace", inputs_, {{"blocksize", spread.blocksize}});
  }
  const Value* write(const op::MatMul& product) {
    return op("MatMul", product.fromLeft ? Values{inputs_[1], inputs_[0]} : inputs_);
  }
  const Value* write(const op::Elementwise& elementwise) {
    const std::string_view name = elementwise.name;
    if ((name != "Min" && name != "Max") || opset() >= 12 || isFloating(step_->type))
      return op(name, inputs_);
    // Before opset 12, Min and Max take no integers.
    const Value* takesSecond =
        cast(op("Less", name == "Max" ? inputs_ : Values{inputs_[1], inputs_[0]}), step_->type);
    const Value* change = op("Sub", {inputs_[1], inputs_[0]});
    return op("Add", {inputs_[0], op("Mul", {change, takesSecond})});
  }
  const Value* write(const op::Quantize& quantize) {
    return onGrid("QuantizeLinear", quantize.grid);
  }
  const Value* write(const op::Dequantize& dequantize) {
    return onGrid("DequantizeLinear", dequantize.grid);
  }

  const Value* write(const op::Slice& slice) { return cut(inputs_[0], slice); }

  const Value* cut(const Value* input, const op::Slice& slice) {
    const Integers axes{static_cast<int64_t>(slice.axis)};
    if (opset() < 10)
      return op("Slice", {input},
                {{"starts", Integers{slice.start}}, {"ends", Integers{slice.end}}, {"axes", axes}});
    return op("Slice", {input, integers({slice.start}, "starts"), integers({slice.end}, "ends"),
                        integers(axes, "axes"), integers({slice.step}, "steps")});
  }

  const Value* write(const op::Pad& pad) {
    Attributes attributes{{"mode", std::string(pad.fill ? "constant" : "edge")}};
    if (opset() < 11) {
      attributes.emplace_back("pads", pad.pads);
      if (pad.fill) attributes.emplace_back("value", static_cast<float>(*pad.fill));
    } else {
      inputs_.push_back(integers(pad.pads, "pads"));
      if (pad.fill) inputs_.push_back(likeData(scalar(step_->type, *pad.fill)));
    }
    return op("Pad", inputs_, attributes);
  }

  const Value* write(const op::Conv& conv) {
    const Integers weights = integersOf(inputStep(1).shape).value();
    return op(conv.transposed ? "ConvTranspose" : "Conv", inputs_,
              {{"group", conv.group},
               {"kernel_shape", Integers(weights.begin() + 2, weights.end())},
               {"strides", conv.strides},
               {"pads", conv.pads}});
  }

  const Value* write(const op::Cast& to) {
    const Value* value = inputs_[0];
    if (to.rounds) {
      const ElementType type = inputStep(0).type;
      const auto [lowest, highest] = rangeOf(to.to);
      value = opset() >= 11 && !to.byFloor ? op("Round", {value})
                                           : op("Floor", {op("Add", {value, scalar(type, 0.5)})});
      value = op("Max", {value, scalar(type, lowest)});
      // The top of a 64-bit range is rounded up in a double, and would overflow.
      value =
          op("Min", {value, scalar(type, highest > 0x1p53 ? std::nextafter(highest, 0) : highest)});
    }
    return cast(value, to.to);
  }

  const Value* write(const op::Length& length) {
    const Value*& shape = shapes_[{inputs_[0], ElementType::Int64}];
    if (shape == nullptr) shape = op("Shape", inputs_);
    // The whole shape is cast first. Otherwise TVM would track one dimension as a symbol through
    // all the arithmetic, and refuse some of that arithmetic.
    const Value*& converted = shapes_[{inputs_[0], length.type}];
    if (converted == nullptr) converted = cast(shape, length.type);
    return elementOf(converted, static_cast<int64_t>(length.axis), length.bySlice);
  }

  const Value* elementOf(const Value* list, int64_t position, bool bySlice) {
    if (bySlice) return op("Squeeze", {cut(list, {0, position, position + 1})});
    return op("Gather", {list, scalar(ElementType::Int64, static_cast<double>(position))});
  }

  const Value* write(const op::Parameter& parameter) {
    const ElementType type = graph_.facts(*parameter.list).type;
    if (type == parameter.type)
      return elementOf(parameter.list, parameter.position, parameter.bySlice);
    // A size is often another tensor's dimension. tract would merge the two ways of reading that
    // dimension, and then fail on the merged result. Negating the value twice prevents the merge.
    const Value* zero = scalar(parameter.type, 0);
    const Value* negated = op("Sub", {zero, cast(parameter.list, parameter.type)});
    return op("Sub", {zero, elementOf(negated, parameter.position, parameter.bySlice)});
  }

  const Value* write(const op::AssertAtMost& check) {
    using enum ElementType;
    const Value* most = scalar(step_->type, static_cast<double>(check.most));
    const Value* fails = cast(op("Less", {most, inputs_[0]}), Int64);
    // Runtimes show the name of the node that failed.
    const std::string name = fmt::format("fails_if_axis_is_longer_than_{}", check.most);
    if (check.by == op::AssertAtMost::By::Gather)
      return named(name, "Gather", {constant(Constant::list(Int32, {0})), fails});
    if (check.by == op::AssertAtMost::By::ZeroStep && opset() >= 11) {
      const Value* zero = scalar(Int64, 0);
      const Value* one = scalar(Int64, 1);
      const Value* step = op("Sub", {one, fails});
      return cast(op("Gather", {named(name, "Range", {zero, one, step}), zero}), Int32);
    }
    const Value* pairOrTriple = rangeUpTo(op("Add", {fails, scalar(Int64, 2)}), opset() < 11);
    const Value* pairs = named(name, "Reshape", {pairOrTriple, integers({-1, 2}, "shape")});
    // ONNX Runtime's quantizer adds nodes of its own with names that end in ReduceMin.
    return cast(named("zero", "ReduceMin", {pairs}, {{"keepdims", int64_t{0}}}), Int32);
  }

  const Value* write(const op::Lookup& lookup) {
    const Value*& table = tables_[{lookup.type, lookup.low, lookup.high}];
    if (table == nullptr) {
      Numbers values(static_cast<size_t>(lookup.high - lookup.low + 1));
      std::iota(values.begin(), values.end(), static_cast<double>(lookup.low));
      table = constant(Constant::list(lookup.type, values), "numbers");
    }
    const Value* index = inputs_[0];
    if (lookup.low != 0)
      index = op("Sub", {index, scalar(inputStep(0).type, static_cast<double>(lookup.low))});
    return op("Gather", {table, index});
  }

  const Value* write(const op::ReduceMean& /*mean*/) { return meanOver(inputs_[0], 0); }

  const Value* write(const op::WeightedMean& mean) {
    const auto axis = static_cast<int64_t>(mean.axis);
    Integers along(step_->shape.size() - mean.axis + 1, 1);
    along[0] = along[1] = 0;
    const Value* taps = op("Gather", {inputs_[0], inputs_[1]}, {{"axis", axis}});
    const Value* weights = along.size() > 2 ? reshape(inputs_[2], along) : inputs_[2];
    const Value* weighted = meanOver(op("Mul", {taps, weights}), axis);
    return op("Div", {weighted, meanOver(weights, 0)});
  }

  const Value* write(const op::Fill& fill) {
    const Value* keeps = reshape(inputs_[1], shapeAlong(fill.axis, step_->shape.size(), -1));
    return op("Where", {keeps, inputs_[0], likeData(scalar(step_->type, fill.value))});
  }

  const Value* meanOver(const Value* input, int64_t axis) {
    if (opset() < 18)
      return op("ReduceMean", {input}, {{"axes", Integers{axis}}, {"keepdims", int64_t{0}}});
    return op("ReduceMean", {input, integers({axis}, "axes")}, {{"keepdims", int64_t{0}}});
  }

  const Value* write(const op::Range& range) { return rangeUpTo(inputs_[0], range.usesNonZero); }

  const Value* rangeUpTo(const Value* end, bool usesNonZero) {
    if (!usesNonZero)
      return op("Range", {scalar(ElementType::Int64, 0), end, scalar(ElementType::Int64, 1)});
    const Value* ones =
        op("Expand", {constant(Constant::list(ElementType::Float, {1})), reshape(end, {1})});
    return reshape(op("NonZero", {ones}), {-1});
  }

  // In the domain of the model's DequantizeLinear: before opset 21, 16 bits need com.microsoft.
  const Value* onGrid(std::string_view name, const Grid& grid) {
    auto known = std::ranges::find(grids_, grid, &std::pair<Grid, Values>::first);
    if (known == grids_.end())
      known = grids_.insert(
          known, {grid,
                  {constant(Constant::scalar(ElementType::Float, grid.scale), "scale"),
                   constant(Constant::scalar(grid.type, grid.zeroPoint), "zero_point")}});
    const Node& added =
        graph_.addNode(anchor_, name, {inputs_[0], known->second[0], known->second[1]});
    graph_.setDomain(added, anchor_.input(0)->producer->domain());
    return added.output();
  }

  Graph& graph_;
  const Node& anchor_;
  const Plan* plan_ = nullptr;
  const Step* step_ = nullptr;
  Values nodeInputs_;
  // The inputs of the current Step.
  Values inputs_;
  // The tensor whose type the current Step's weights are cast to. Null if they are not cast.
  const Value* typeSource_ = nullptr;
  std::map<std::pair<const Value*, ElementType>, const Value*> shapes_;
  std::map<std::tuple<ElementType, int64_t, int64_t>, const Value*> tables_;
  std::vector<std::pair<Grid, Values>> grids_;
};

}  // namespace

bool existsIn(const Step& step, int opset) {
  if (const auto* resize = step.as<Resize>())
    return resize->opset == opset && existsIn(resize->kernel, opset) &&
           (!resize->bySizes || opset >= 11) &&
           (opset >= 18 || (!resize->spelling.axes && resize->policy == Policy::Stretch));
  if (const auto* slice = step.as<op::Slice>()) return slice->step == 1 || opset >= 10;
  if (const auto* cast = step.as<op::Cast>()) return !cast->rounds || opset >= 8;
  if (step.is<op::Pad>()) return isFloating(step.type) || opset >= (isInteger(step.type) ? 11 : 13);
  if (const auto* range = step.as<op::Range>()) return opset >= (range->usesNonZero ? 9 : 11);
  if (const auto* resample = step.as<op::Resample>())
    return resample->attributes.existsIn(opset, step.shape.size());
  if (step.is<op::GatherElements>()) return opset >= 11;
  // Min and Max broadcast from opset 8. For integers they need a Less of integers, from opset 9.
  if (const auto* each = step.as<op::Elementwise>();
      each != nullptr && (each->name == "Min" || each->name == "Max"))
    return opset >= (isInteger(step.type) ? 9 : 8);
  return opset >= (step.is<op::Fill, op::Mask, op::Expand>() ? 9 : 7);
}

void emit(const Plan& plan, Graph& graph, const Node& node) {
  if (const Resize* resize = plan.onlyResize()) {
    writeResize(graph, node, *resize);
    return;
  }
  const Value* input = node.input(0);
  if (isBarrier(input->producer)) input = input->producer->input(0);
  graph.replace(node, {Emitter(graph, node).emit(plan, {input})});
}

void emit(const Plan& plan, Graph& graph, const Node& node, const Values& inputs) {
  const op::Resample* resample = plan.onlyResample();
  if (resample == nullptr) {
    graph.replace(node, {Emitter(graph, node).emit(plan, inputs)});
    return;
  }
  graph.setDomain(node, "");
  graph.removeAttribute(node, "mode");
  for (const auto& [name, value] : attributesOf(*resample, node.opset))
    graph.setAttribute(node, name, value);
}

}  // namespace resize_fix
