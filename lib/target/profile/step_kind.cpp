// The NodeKind of each operation that replaces a resampling node.
#include <fmt/format.h>

#include <set>

#include "lib/analysis/stored_data.h"
#include "lib/graph/walk.h"
#include "lib/target/profile/features.h"
#include "lib/target/profile/kind.h"
#include "lib/target/traits.h"

namespace resize_fix {
namespace {

// How often a Gather repeats each element of its axis. Returns 0 for any other operation.
int64_t repetitionsOf(const Step& step, const std::vector<Step>& sources) {
  const auto* gather = step.as<op::Gather>();
  const auto* indices = gather != nullptr ? sources[step.inputs[1]].as<Constant>() : nullptr;
  if (indices == nullptr) return 0;
  const Term& input = sources[step.inputs[0]].shape[gather->axis];
  if (!input.isConstant() || input.integer() < 1) return 0;
  const int64_t times = std::ssize(indices->values) / input.integer();
  if (times * input.integer() != std::ssize(indices->values)) return 0;
  for (int64_t place = 0; const double index : indices->values) {
    if (static_cast<int64_t>(index) != place++ / times) return 0;
  }
  return times;
}

// Each call adds the features of one operation, and returns its subject.
class StepDescriber {
 public:
  StepDescriber(const StepInPlan& at, Features& features) : at_(at), features_(features) {}

  std::string operator()(const op::Gather& gather) const {
    addPattern(gather.axis);
    return gathering("Gather", gather.axis);
  }
  std::string operator()(const op::GatherElements& gather) const {
    return gathering("GatherElements", gather.axis);
  }
  std::string operator()(const op::Slice& slice) const {
    features_.addIf(slice.step != 1, "a stride");
    // nncase has another kernel for a volume, which gets a stride wrong.
    if (const size_t rank = at_.input.shape.size(); slice.step != 1 && rank != 4)
      features_.add(fmt::format("a stride at rank {}", rank));
    addStride(slice.step);
    return along("Slice", slice.axis);
  }
  std::string operator()(const op::Concat& concat) const {
    features_.addIf(at_.operand.is<Constant>(), "a constant part");
    features_.addIf(at_.step.inputs.size() > 8, "over 8 parts");
    return along("Concat", concat.axis);
  }
  std::string operator()(const op::ReduceSum& sum) const { return along("ReduceSum", sum.axis); }
  std::string operator()(const op::WeightedMean& mean) const {
    return along("Gather+ReduceMean", mean.axis);
  }
  std::string operator()(const op::Fill& fill) const { return along("Where", fill.axis); }
  std::string operator()(const op::Pad& pad) const {
    const size_t rank = pad.pads.size() / 2;
    for (size_t axis = 0; axis < rank; ++axis) {
      if (pad.pads[axis] + pad.pads[rank + axis] > 0) along("", axis);
    }
    features_.addIf(std::ranges::max(pad.pads) > 1, "pads over 1");
    // Runtimes copy whole rows where nothing is put before them, and nncase then drops a 1.
    const bool onlyAppends = std::ranges::max(std::span(pad.pads).first(rank)) == 0;
    features_.addIf(pad.fill && onlyAppends && at_.input.shape.back().is(1),
                    "only end pads on rows of size 1");
    return pad.fill ? "Pad constant" : "Pad edge";
  }
  std::string operator()(const op::Conv& conv) const {
    features_.add(conv.group > 1 ? "groups" : "one group");
    // No probe has over 96, so wide layers get a replacement that does not depend on the channels.
    for (const int64_t limit : {64, 96})
      features_.addIf(conv.group > limit, fmt::format("over {} groups", limit));
    features_.addIf(std::ranges::max(conv.pads) > 0, "pads");
    features_.addIf(std::ranges::min(conv.strides) != std::ranges::max(conv.strides),
                    "unequal strides");
    addStride(std::ranges::max(conv.strides));
    return conv.transposed ? "ConvTranspose" : "Conv";
  }
  std::string operator()(const op::MatMul& product) const {
    features_.add(fmt::format("a {} matrix of rank {}",
                              at_.operand.is<Constant>() ? "constant" : "computed",
                              at_.operand.shape.size()));
    for (const Term& length : at_.operand.shape) features_.addOutputLength(length);
    return product.fromLeft ? "MatMul from the left" : "MatMul";
  }
  std::string operator()(const op::Cast& cast) const {
    features_.add(fmt::format("{} to {}", nameOf(at_.input.type), nameOf(cast.to)));
    return !cast.rounds ? "Cast" : cast.byFloor ? "Floor+Cast" : "Round+Cast";
  }
  std::string operator()(const op::Elementwise& elementwise) const {
    const size_t rank = at_.operand.shape.size();
    if (at_.step.inputs.size() > 1 && !at_.step.shape.empty())
      features_.add(fmt::format("a {} operand of {} rank",
                                at_.operand.is<Constant>() ? "constant" : "computed",
                                rank == 0                      ? "no"
                                : rank < at_.step.shape.size() ? "lower"
                                                               : "full"));
    return std::string(elementwise.name);
  }
  std::string operator()(const op::Transpose& transpose) const {
    features_.addIf(transpose.perm.front() != 0, "the first axis moved");
    return "Transpose";
  }
  std::string operator()(const op::Length& length) const {
    return length.bySlice ? "Shape+Slice" : "Shape+Gather";
  }
  std::string operator()(const op::Parameter& parameter) const {
    return parameter.bySlice ? "Slice of a list" : "Gather of a list";
  }
  std::string operator()(const op::Range& range) const {
    return range.usesNonZero ? "NonZero" : "Range";
  }
  std::string operator()(const op::AssertAtMost& check) const {
    constexpr std::array kGuards{"Range as a guard", "Reshape as a guard", "Gather as a guard"};
    return kGuards.at(static_cast<size_t>(check.by));
  }
  std::string operator()(const op::Reshape& reshape) const {
    // Compilers move such a Reshape before a Pad, which then has another rank.
    const auto withoutOnes = [](Integers shape) {
      std::erase(shape, 1);
      return shape;
    };
    const auto input = integersOf(at_.input.shape);
    const bool mayMove =
        at_.input.is<op::Pad>() && input && withoutOnes(*input) == withoutOnes(reshape.shape);
    return std::string(mayMove ? kReshapeAfterPad : "Reshape");
  }
  std::string operator()(const op::ReshapeTo& /*reshape*/) const { return "Reshape computed"; }
  std::string operator()(const op::Expand& /*expand*/) const { return "Expand"; }
  std::string operator()(const op::DepthToSpace& spread) const {
    addStride(spread.blocksize);
    return "DepthToSpace";
  }
  std::string operator()(const op::AveragePool& /*pool*/) const { return "AveragePool"; }
  std::string operator()(const op::ReduceMean& /*mean*/) const { return "ReduceMean"; }
  std::string operator()(const op::Mask& /*mask*/) const { return "Greater+Where"; }
  std::string operator()(const op::Lookup& /*lookup*/) const { return "Gather from a table"; }
  template <typename Other>
  std::string operator()(const Other& /*other*/) const {
    return "";
  }

 private:
  std::string along(std::string subject, size_t axis) const {
    const size_t rank = at_.input.shape.size();
    features_.add(fmt::format("axis {} of {}", axis, rank));
    if (axis < rank && axis < at_.step.shape.size()) {
      features_.addIf(at_.input.shape[axis].is(1), "an input of size 1");
      features_.addIf(at_.step.shape[axis].is(1), "an output of size 1");
      if (!at_.step.shape[axis].equals(at_.input.shape[axis]))
        features_.addOutputLength(at_.step.shape[axis]);
    }
    return subject;
  }

  void addStride(int64_t stride) const {
    for (const int64_t limit : {2, 4, 8, 16})
      features_.addIf(stride > limit, fmt::format("a stride over {}", limit));
  }

  // Compilers remove a Gather that copies, and fuse two that repeat into an upsampling.
  void addPattern(size_t axis) const {
    const int64_t times = repetitionsOf(at_.step, at_.sources);
    features_.addIf(times == 1, "indices that copy");
    if (times > 1 && repetitionsOf(at_.input, at_.sources) > 1)
      features_.add(fmt::format("a repetition of axis {} of {} after one of axis {}", axis,
                                at_.step.shape.size(), at_.input.as<op::Gather>()->axis));
  }

  std::string gathering(std::string subject, size_t axis) const {
    features_.add(fmt::format("{} {} indices", at_.operand.is<Constant>() ? "constant" : "computed",
                              nameOf(at_.operand.type)));
    return along(std::move(subject), axis);
  }

  const StepInPlan& at_;
  Features& features_;
};

// Compilers merge such a Reshape into the MatMul, and nncase then has the wrong shape for it.
bool readsReshapedProduct(const StepInPlan& at) {
  if (!at.input.is<op::Reshape>()) return false;
  const Step& source = at.sources[at.input.inputs.front()];
  return source.is<op::MatMul>() && source.shape.size() == 2;
}

// Compilers move a Transpose past the operator that reads it, and nncase fails when that is a Pad.
bool readsTranspose(const StepInPlan& at) {
  const auto isIdleReshape = [&](const Step& step) {
    return step.is<op::Reshape>() && integersOf(step.shape) &&
           integersOf(step.shape) == integersOf(at.sources[step.inputs.front()].shape);
  };
  const Step* source = &at.input;
  while (isIdleReshape(*source)) source = &at.sources[source->inputs.front()];
  return !at.step.inputs.empty() && source->is<op::Transpose>();
}

// Where a MatMul has a Transpose beside it, nncase fails if a leading axis happens to have the size
// of one of the matrix's axes.
bool hasAmbiguousAxes(const StepInPlan& at) {
  const auto shape = integersOf(at.input.shape);
  if (!shape || shape->size() < 3 || shape->front() == 1) return false;
  const auto isAmongLeading = [&](int64_t size) {
    return size > 1 && std::count(shape->begin(), shape->end() - 2, size) > 0;
  };
  if (at.step.is<op::Transpose>()) return readsReshapedProduct(at) && isAmongLeading(shape->back());
  return at.step.is<op::MatMul>() && shape->size() > 3 && readsTranspose(at) &&
         isAmongLeading(*(shape->end() - 2));
}

bool givesOutputOfNode(const StepInPlan& at) {
  const Terms output = at.resampler != nullptr ? at.resampler->output : at.node.outputShape();
  return at.step.type == at.node.type && integersOf(output) &&
         integersOf(output) == integersOf(at.step.shape);
}

}  // namespace

bool leadsToJoin(const StepInPlan& at) {
  const Node* node = at.resampler != nullptr ? at.resampler->source : at.node.source;
  const Terms output = at.resampler != nullptr ? at.resampler->output : at.node.outputShape();
  if (node == nullptr || output.empty() || integersOf({output.begin() + 1, output.end()}))
    return false;
  std::vector<const Node*> joins;
  const Values branch = downstreamOf({node->output()}, [&](const Use& use) {
    if (use.node->is({"Add", "Sub", "Mul", "Div", "Sum", "Max", "Min", "Where", "Concat"}))
      joins.push_back(use.node);
    return !use.node->is({"Shape", "Size"});
  });
  const std::set<const Value*> own(branch.begin(), branch.end());
  return std::ranges::any_of(joins, [&](const Node* join) {
    return std::ranges::any_of(join->inputs, [&](const Value* input) {
      return input != nullptr && !own.contains(input) && !followsFromStoredData(*input);
    });
  });
}

std::optional<NodeKind> kindOf(const StepInPlan& at) {
  // No probe has this kind, because a search through such plans would find every gap in the
  // measurements.
  if (at.step.is<Resize>() && at.plan.onlyResize() == nullptr)
    return NodeKind{"a Resize among other operators"};
  Features features;
  std::string subject = std::visit(StepDescriber(at, features), at.step.operation);
  if (subject.empty()) return std::nullopt;
  // Most operators were revised in these opsets.
  features.add(at.opset < 11   ? "opsets up to 10"
               : at.opset < 13 ? "opsets 11 and 12"
                               : "opsets from 13");
  features.add(nameOf(at.step.type));
  features.add(fmt::format("rank {}", traits::rankOf(at)));
  features.addIf(!traits::hasStaticInput(at) || !integersOf(at.step.shape), "a dynamic shape");
  features.addIf(at.input.shape.size() > 2 && !at.input.shape[0].is(1) && !traits::readsShape(at),
                 "a batch");
  if (at.input.is<op::Input>() && !traits::readsShape(at)) {
    features.addIf(at.node.quantized.has_value(), "a DequantizeLinear before it");
    features.addIf(at.node.readsConstant, "constant data");
    features.addIf(traits::comesAfter(at.node, {"Conv"}), kAfterConv);
    for (const Term& length : at.input.shape) features.addLength(length);
  }
  features.addIf(readsReshapedProduct(at), "a reshaped product of two matrices before it");
  features.addIf(readsTranspose(at), "a Transpose before it");
  features.addIf(hasAmbiguousAxes(at), "a leading axis of the size of a matrix's axis");
  features.addIf(givesOutputOfNode(at) && traits::leadsTo(at.node, {"Conv"}), kBeforeConv);
  return NodeKind{std::move(subject), std::move(features).list()};
}

}  // namespace resize_fix
