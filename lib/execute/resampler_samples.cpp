#include "lib/execute/resampler_samples.h"

#include "lib/execute/sample_lengths.h"
#include "lib/resampler/reference.h"
#include "lib/resampler/sample_inputs.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

// Each output is computed by itself, which takes about a microsecond.
constexpr size_t kMostResampledElements = size_t{1} << 24;

class ResamplerSampler {
 public:
  ResamplerSampler(const NodePair& pair, Subject& meant, const Resampler& node, size_t index)
      : pair_(pair), meant_(meant), lengths_(meant.graph().symbols(), index, true) {
    const auto isCount = [&](const Term& length) {
      return length.equals(node.data[0]) || length.equals(node.output[0]);
    };
    sized_ = std::make_shared<const Resampler>(withLengths(node, [&](const Term& length) {
      return lengths_.of(length, isCount(length) ? std::optional<double>(index + 1) : std::nullopt);
    }));
  }

  NodeSample make() && {
    const Integers output = integersOf(sized_->output).value();
    if (!sized_->whyUnsupported().empty() || elementsOf(output) > kMostResampledElements)
      throw Error("its tensors are empty, or have more than {} elements", kMostResampledElements);
    NodeSample sample{sized_->asIdleResize(), {}};
    add(sample, pair_.bounds.start,
        {typeAt(pair_.bounds.start), integersOf(sized_->data).value(), {}});
    add(sample, pair_.bounds.end, {typeAt(pair_.bounds.end), output, {}});
    // These inputs are exact in float16, so that no device rounds them.
    const auto inputs = sampleInputs(*sized_, 0, Spread::AwayFromJumps, ElementType::Float16);
    auto others = std::make_shared<std::vector<Constant>>();
    for (size_t i = 1; i < inputs.size(); ++i)
      add(sample, addressOf(origin(*sized_->inputs[i].value)),
          others->emplace_back(inputs[i].whole()));
    for (const Excerpt* excerpt : {&pair_.before, &pair_.after}) {
      for (const Excerpt::Input& input : excerpt->inputs()) addDimensions(sample, input);
    }
    sample.resampled = [node = sized_, others](const Constant& data) {
      std::vector<LazyTensor> all{lazy(data)};
      // The data may have been dequantized.
      all[0].type = ElementType::Double;
      for (const Constant& each : *others) all.push_back(lazy(each));
      return resampled(*node, all).whole();
    };
    return sample;
  }

 private:
  const Facts& factsAt(const std::string& address) {
    const Value* value = meant_.find(address);
    if (value == nullptr) throw Error("a repair has replaced one of its tensors");
    return meant_.graph().facts(*value);
  }
  ElementType typeAt(const std::string& address) { return factsAt(address).type; }

  void add(NodeSample& sample, const std::string& address, Constant tensor) {
    const Terms shape = factsAt(address).shape.value_or(Terms(tensor.shape.size()));
    sample.declared.emplace(address, declaredShapeOf(shape, named_));
    sample.tensors.emplace(address, std::move(tensor));
  }

  // For a tensor whose shape goes into the size of an AffineGrid.
  void addDimensions(NodeSample& sample, const Excerpt::Input& input) {
    if (sample.tensors.contains(input.address) || meant_.find(input.address) == nullptr) return;
    const Facts facts = factsAt(input.address);
    if (input.valuesMatter || !facts.shape || !isDecodable(facts.type))
      throw Error("no inputs were found that decide its size");
    Constant tensor{facts.type, {}, {}};
    for (const Term& length : *facts.shape)
      tensor.shape.push_back(lengths_.of(
          length, tensor.shape.empty() ? std::optional(sized_->data[0].factor) : std::nullopt));
    add(sample, input.address, std::move(tensor));
  }

  const NodePair& pair_;
  Subject& meant_;
  SampleLengths lengths_;
  std::shared_ptr<const Resampler> sized_;
  // Dimensions that are equal in every run get one name.
  Terms named_;
};

}  // namespace

std::vector<NodeSample> resamplerSamplesOf(const NodePair& pair, Subject& meant) {
  const Resampler* node = meant.resamplerAt(pair.bounds.resized);
  if (node == nullptr) throw Error("the tool cannot compute its output");
  std::vector<NodeSample> samples;
  while (samples.size() < (node->isStatic() ? 1 : 2))
    samples.push_back(ResamplerSampler(pair, meant, *node, samples.size()).make());
  return samples;
}

}  // namespace resize_fix
