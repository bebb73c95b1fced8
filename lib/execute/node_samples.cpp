#include "lib/execute/node_samples.h"

#include <onnx/onnx_pb.h>

#include <cmath>
#include <set>

#include "lib/execute/misreadings.h"
#include "lib/execute/resampler_samples.h"
#include "lib/execute/sample_lengths.h"
#include "lib/resize/read.h"
#include "lib/resize/sample.h"
#include "lib/support/error.h"
#include "lib/support/limits.h"

namespace resize_fix {
namespace {

constexpr size_t kSamples = 3;
constexpr int64_t kMostNodeElements = int64_t{1} << 27;

// The index of the sample that doubles each size, for which many backends have a kernel of its
// own.
constexpr size_t kDoubling = 74;
// The index of the first of four samples with the smallest input dimensions.
constexpr size_t kShortest = 57;

bool isTryable(const Terms& shape) {
  const int64_t count = Facts{ElementType::Float, shape}.elementCount().value_or(0);
  return count > 0 && count <= kMostNodeElements;
}

// The preferred dimensions for a sample. Dynamic batch and channel axes are not resized, and stay
// small.
Resize wishOf(Resize resize, size_t index) {
  if (resize.axes.empty()) resize.axes.resize(4);
  for (size_t i = 0; i < resize.rank(); ++i) {
    Axis& axis = resize.axes[i];
    const bool leads =
        resize.rank() >= 3 && (i == 0 || (i == 1 && !resize.keeps(resize.rank() - 1)));
    if (!resize.keeps(i) && (!leads || axis.scaleOrSize.isConstant() || resize.fixedScale(i)))
      continue;
    if (!axis.input.isConstant()) axis.input = Term::of(static_cast<double>(1 + (index + i) % 3));
    axis.scaleOrSize = resize.bySizes ? axis.input : Term::of(1);
    axis.relation.reset();
  }
  Resize wish = sampleOf(resize, index == kDoubling ? 5 : index, Relations::Followed);
  for (size_t i = 0; index == kDoubling && i < wish.rank(); ++i) {
    const Axis& open = resize.axes[i];
    Axis& axis = wish.axes[i];
    if (resize.keeps(i) || resize.fixedScale(i) || open.relation) continue;
    if (!open.scaleOrSize.isConstant()) {
      axis.scaleOrSize = Term::of(resize.bySizes ? 2 * axis.input.factor : 2);
    } else if (resize.bySizes && !open.input.isConstant()) {
      axis.input = Term::of(std::ceil(axis.scaleOrSize.factor / 2));
    }
  }
  return wish;
}

class Sampler {
 public:
  Sampler(const NodePair& pair, Subject& meant, const Subject& original, Resize resize)
      : pair_(pair),
        meant_(meant),
        graph_(meant.graph()),
        open_(std::move(resize)),
        excerpt_(meant, original, pair.bounds) {}

  [[nodiscard]] std::optional<NodeSample> at(size_t index) const {
    const Resize wish = wishOf(open_, index);
    Tensors inputs = inputsFor(wish, index);
    auto resize = resizeAt(inputs);
    const auto hasSize = [](const auto& input) { return isTryable(termsOf(input.second.shape)); };
    if (!resize || !std::ranges::all_of(inputs, hasSize) || !isTryable(resize->outputShape()) ||
        resize->tableEntries() > limits::kModelTableEntries)
      return std::nullopt;
    for (size_t axis = 0; axis < open_.rank(); ++axis) {
      // What a dynamic node means does not change with the dimensions that it is tried at.
      resize->axes[axis].isSample = !open_.span(axis);
      // The model relates these dimensions to each other in a way that the excerpt does not show.
      const auto factor = open_.bySizes ? open_.fixedScale(axis) : std::nullopt;
      if (factor && std::abs(resize->axes[axis].input.factor * factor->value() -
                             resize->outputLength(axis).factor) > 0.5)
        return std::nullopt;
    }
    NodeSample sample{pair_.meaningAt(resize->inputShape(), resize).value(), std::move(inputs)};
    sample.tensors[pair_.bounds.end] = {graph_.facts(*meant_.find(pair_.bounds.end)).type,
                                        integersOf(sample.resize.outputShape()).value(),
                                        {}};
    declare(sample);
    return sample;
  }

 private:
  // The excerpt's Resize for these inputs. Returns nothing unless they make the node static.
  [[nodiscard]] std::optional<Resize> resizeAt(const Tensors& inputs) const {
    onnx::ModelProto model;
    if (!model.ParseFromString(excerpt_.model())) throw Error("it is larger than 2 GiB");
    for (size_t i = 0; i < excerpt_.inputs().size(); ++i) {
      const Constant& input = inputs.at(excerpt_.inputs()[i].address);
      writeValueInfo(*model.mutable_graph()->add_input(), Trial::inputName(i), input.type,
                     input.shape);
      if (input.values.empty()) continue;
      model.mutable_graph()->mutable_input()->RemoveLast();
      onnx::TensorProto& stored = *model.mutable_graph()->add_initializer();
      stored.set_name(Trial::inputName(i));
      encode(input, stored);
    }
    Subject known{ModelFile(model)};
    const std::vector<const Node*> nodes = known.resizes();
    auto resize = nodes.size() == 1 ? readResize(known.graph(), *nodes[0]) : std::nullopt;
    if (!resize || !resize->isStatic() || resize->hasRuntimeParameters() || !resize->isRunnable())
      return std::nullopt;
    resize->parameter = resize->roi = nullptr;
    return resize;
  }

  // Dimensions that are equal in every run get one name.
  void declare(NodeSample& sample) const {
    Terms named;
    for (const auto& [address, valuesMatter] :
         excerpt_.inputs() + pair_.after.inputs() +
             std::vector<Excerpt::Input>{{pair_.bounds.end}}) {
      if (!sample.tensors.contains(address)) continue;
      const Terms unknown(sample.tensors.at(address).shape.size());
      const Terms shape = graph_.facts(*meant_.find(address)).shape.value_or(unknown);
      sample.declared.emplace(address, declaredShapeOf(shape, named));
    }
  }

  [[nodiscard]] Tensors inputsFor(const Resize& wish, size_t index) const {
    SampleLengths lengths(graph_.symbols(), index, index == kDoubling);
    Integers dataShape;
    for (size_t axis = 0; axis < wish.rank(); ++axis) {
      const Axis open = axis < open_.rank() ? open_.axes[axis] : Axis();
      dataShape.push_back(lengths.of(open.input, wish.axes[axis].input.factor));
      const double size = wish.keeps(axis) ? static_cast<double>(dataShape.back())
                                           : wish.axes[axis].scaleOrSize.factor;
      if (open_.bySizes) lengths.of(open.scaleOrSize, size);
    }
    Tensors inputs;
    for (const auto& [address, valuesMatter] :
         excerpt_.inputs() + pair_.after.inputs() + pair_.before.inputs()) {
      const Value* value = meant_.find(address);
      if (value == nullptr || inputs.contains(address)) continue;
      const Facts facts = graph_.facts(*value);
      if (!isDecodable(facts.type)) throw Error("'{}' is not a tensor of numbers", value->name);
      Constant& tensor = inputs[address] = {facts.type, dataShape, {}};
      if (address == pair_.bounds.start) continue;
      if (facts.shape) tensor.shape.clear();
      for (const Term& length : facts.shape.value_or(Terms()))
        tensor.shape.push_back(lengths.of(length));
      if (valuesMatter) fill(tensor, *value, wish, lengths, index);
    }
    return inputs;
  }

  // Values for a tensor that the node's scales, sizes or roi are computed from.
  void fill(Constant& tensor, const Value& value, const Resize& wish, SampleLengths& lengths,
            size_t index) const {
    const Facts facts = graph_.facts(value);
    Numbers list;
    Numbers roi;
    for (const size_t axis : wish.listedAxes()) {
      list.push_back(wish.axes[axis].scaleOrSize.factor);
      roi.push_back(wish.axes[axis].roiStart.factor);
    }
    for (const size_t axis : wish.listedAxes()) roi.push_back(wish.axes[axis].roiEnd.factor);
    const auto standsFor = [&](const Value* whole, const Numbers& numbers) {
      return whole != nullptr && !facts.values &&
             (&origin(*whole) == &value || facts.elementCount() == std::ssize(numbers));
    };
    if (standsFor(open_.roi, roi) || standsFor(open_.parameter, list)) {
      tensor = Constant::list(tensor.type, standsFor(open_.roi, roi) ? roi : list);
    } else {
      const int64_t count = Facts{tensor.type, termsOf(tensor.shape)}.elementCount().value_or(0);
      for (size_t i = 0; i < static_cast<size_t>(std::min(count, limits::kFoldedElements)); ++i) {
        const Term known = facts.values ? facts.values->at(i) : Term();
        tensor.values.push_back(known.isConstant()  ? known.factor
                                : known.isUnknown() ? madeUp(tensor.type, index, i)
                                                    : static_cast<double>(lengths.of(known)));
      }
      if (count > limits::kFoldedElements) tensor.values.clear();
    }
    for (double& each : tensor.values) each = roundedTo(tensor.type, each);
  }

  // An integer may be a factor or a size.
  static double madeUp(ElementType type, size_t index, size_t position) {
    if (index == kDoubling && type != ElementType::Bool) return 2;
    const auto turn = static_cast<double>((index / 2 + 2 * position) % 5);
    if (isFloating(type)) return 0.625 + turn * 0.5;
    if (type == ElementType::Bool) return static_cast<double>(index % 2);
    // A size may be rounded down to a multiple of 32.
    if (index >= kShortest + 2) return 64 + 32 * turn;
    return index % 2 == 0 ? 2 + turn : 11 + 7 * turn;
  }

  const NodePair& pair_;
  const Subject& meant_;
  const Graph& graph_;
  Resize open_;
  Excerpt excerpt_;
};

// The backend mistakes that this sample would reveal.
std::set<std::string> shownBy(const Resize& sample) {
  std::set<std::string> shown;
  for (const Misread& each : misreadingsOf(sample))
    shown.insert(fmt::format("{} {}", each.what, static_cast<int>(each.arithmetic.formula)));
  for (size_t axis = 0; axis < sample.rank(); ++axis) {
    const double input = sample.axes[axis].input.factor;
    const double output = sample.outputLength(axis).factor;
    shown.insert(fmt::format("{} shrinks: {}", axis, output < input));
    shown.insert(fmt::format("{} is odd: {}", axis, std::fmod(input, 2)));
    shown.insert(fmt::format("{} grows: {}", axis, output > input));
  }
  return shown;
}

std::vector<NodeSample> mostTelling(const Sampler& sampler) {
  constexpr size_t kCandidates = 41;
  std::vector<std::pair<NodeSample, std::set<std::string>>> candidates;
  std::vector<size_t> indices{kDoubling};
  // The indices are visited with a stride, so that equally good candidates have varied dimensions.
  for (size_t turn = 0; turn < kCandidates; ++turn)
    indices.push_back((9 + 11 * turn) % kCandidates);
  indices.insert(indices.end(), {kShortest, kShortest + 1, kShortest + 2, kShortest + 3});
  for (const size_t index : indices) {
    if (const auto sample = sampler.at(index))
      candidates.emplace_back(*sample, shownBy(sample->resize));
  }
  std::vector<NodeSample> samples;
  while (!candidates.empty() && samples.size() < kSamples) {
    const auto [best, shown] =
        samples.empty() ? candidates.front()
                        : *std::ranges::max_element(candidates, {}, [](const auto& candidate) {
                            return candidate.second.size();
                          });
    samples.push_back(best);
    std::erase_if(candidates, [&](const auto& candidate) {
      const Resize& other = candidate.first.resize;
      return integersOf(other.inputShape()) == integersOf(best.resize.inputShape()) &&
             other.describe() == best.resize.describe();
    });
    for (auto& candidate : candidates)
      std::erase_if(candidate.second,
                    [&](const std::string& each) { return shown.contains(each); });
  }
  return samples;
}

}  // namespace

std::vector<NodeSample> samplesOf(const NodePair& pair, Subject& meant, const Subject& original) {
  if (pair.isResampler) return resamplerSamplesOf(pair, meant);
  const Value* output = meant.find(pair.bounds.resized);
  const Node* node = output != nullptr ? output->producer : nullptr;
  const auto resize = node != nullptr && isResize(*node) && meant.find(pair.bounds.end) != nullptr
                          ? readResize(meant.graph(), *node)
                          : std::nullopt;
  if (!resize || !resize->isRunnable()) throw Error("it has no sampling table to compare with");
  const Sampler sampler(pair, meant, original, *resize);
  std::vector<NodeSample> samples;
  if (!resize->isStatic() || resize->hasRuntimeParameters()) {
    samples = mostTelling(sampler);
    if (samples.empty()) throw Error("no inputs were found that decide its dimensions");
  } else if (const auto sample = sampler.at(0)) {
    samples.push_back(*sample);
  } else {
    throw Error("its tensors are empty, or have more than {} elements", kMostNodeElements);
  }
  return samples;
}

}  // namespace resize_fix
