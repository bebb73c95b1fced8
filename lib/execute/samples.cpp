#include "lib/execute/samples.h"

#include <algorithm>
#include <array>
#include <random>
#include <span>

#include "lib/analysis/chain.h"
#include "lib/execute/tensor_files.h"
#include "lib/resize/read.h"
#include "lib/resize/sample.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

constexpr double kMostElements = 1 << 28;
// Odd dimensions reveal the most faults. Encoders need multiples of 32, and vision transformers
// need multiples of 14.
constexpr auto kImages = std::to_array<std::pair<int64_t, int64_t>>({{37, 45},
                                                                     {64, 96},
                                                                     {32, 32},
                                                                     {128, 64},
                                                                     {56, 84},
                                                                     {98, 140},
                                                                     {64, 64},
                                                                     {8, 12},
                                                                     {4, 4},
                                                                     {16, 16},
                                                                     {8, 8},
                                                                     {128, 128},
                                                                     {224, 224},
                                                                     {256, 256},
                                                                     {320, 320},
                                                                     {512, 512},
                                                                     {640, 640}});

bool isChannels(size_t axis, size_t rank) {
  return axis == 1 && rank >= 4;
}

const Value& beforeCasts(const Value& value) {
  const Value* source = &origin(value);
  while (source->madeBy({"Cast", "Identity"}) != nullptr && source->producer->input(0) != nullptr)
    source = &origin(*source->producer->input(0));
  return *source;
}

// Noise may be 0, or close to it. The values written here are valid both as dimensions and as scale
// factors.
void makePositive(Constant& tensor, size_t serial) {
  for (size_t length = 3 + serial; double& value : tensor.values) {
    value = isFloating(tensor.type) ? roundedTo(tensor.type, 1.25 + std::floor(value * 4) / 4)
                                    : static_cast<double>(length);
    length = 3 + (length + 2) % 11;
  }
}

}  // namespace

Constant noise(ElementType type, const Integers& shape, uint64_t seed) {
  double count = 1;
  for (const int64_t length : shape) count *= static_cast<double>(length);
  if (count > kMostElements)
    throw Error("a tensor of shape {} is too large to make up", describe(termsOf(shape)));
  auto [lowest, highest] = isInteger(type) ? rangeOf(type) : std::pair(0.0, 1.0);
  if (highest > UINT16_MAX) std::tie(lowest, highest) = std::pair(0.0, 1.0);

  std::mt19937_64 random(seed);
  Constant tensor{type, shape, Numbers(static_cast<size_t>(count))};
  for (double& value : tensor.values) {
    const double share = static_cast<double>(random() >> 40U) * 0x1p-24;
    value = isFloating(type) ? roundedTo(type, share)
                             : lowest + std::floor(share * (highest - lowest + 1));
  }
  return tensor;
}

void Samples::findParameters() {
  for (const Node* node : original_.resizes()) {
    const Values lists(node->inputs.begin() + 1, node->inputs.end());
    for (const Value* input : inputsBehind(lists)) ingredients_.insert(input->name);
    for (const Value* list : lists) {
      const Value* source = list != nullptr ? &beforeCasts(*list) : nullptr;
      if (source != nullptr && source->scope->isMain()) parameters_.insert(source->name);
    }
  }
}

Samples::Samples(Subject& result, Subject& original, const VerifyOptions& options)
    : model_(result), original_(original) {
  std::ranges::copy_if(model_.graph().main().inputs, std::back_inserter(inputs_),
                       [](const Value* input) { return input->initializer == nullptr; });
  findParameters();
  for (const auto& [name, path] : options.inputs) read(name, path);
  std::erase_if(inputs_, [&](const Value* input) { return given_.contains(input->name); });
  for (const Value* input : inputs_) {
    const Facts& facts = model_.graph().facts(*input);
    if (!isDecodable(facts.type)) throw Error("input '{}' is not a tensor of numbers", input->name);
    hasSwitches_ |= facts.type == ElementType::Bool || isParameter(*input);
    if (isParameter(*input)) continue;
    if (!facts.shape && !options.expected.empty()) continue;
    if (!facts.shape)
      throw Error("input '{0}' has no shape; give it with --verify-input {0}=FILE", input->name);
    for (size_t axis = 0; axis < facts.shape->size(); ++axis) {
      if ((*facts.shape)[axis].isConstant()) continue;
      (axis == 0                               ? opensBatch_
       : isChannels(axis, facts.shape->size()) ? opensChannels_
                                               : opensImage_) = true;
    }
  }
}

void Samples::read(const std::string& name, const std::string& path) {
  const auto inputNamed = [&](const std::string& each) {
    const Value* input = model_.find(each);
    return input != nullptr && input->inputIndex ? input : nullptr;
  };
  std::vector<NamedTensor> tensors = readTensorsFile(path);
  if (!name.empty() && tensors.size() > 1)
    std::erase_if(tensors, [&](const NamedTensor& each) { return each.name != name; });
  if (tensors.empty()) throw Error("{}: it has no array '{}'", path, name);
  // numpy.savez calls arrays without a name arr_0, arr_1 and so on.
  const bool goesByOrder = tensors.size() == inputs_.size() &&
                           std::ranges::none_of(tensors, inputNamed, &NamedTensor::name);
  for (size_t i = 0; i < tensors.size(); ++i) {
    const std::string& wanted = name.empty() ? tensors[i].name : name;
    const Value* input = name.empty() && goesByOrder ? inputs_[i] : inputNamed(wanted);
    if (input == nullptr)
      throw Error("{}: {}; write --verify-input NAME=FILE, with the name of an input", path,
                  wanted.empty() ? "it names no input"
                                 : fmt::format("the model has no input '{}'", wanted));
    give(input, std::move(tensors[i].tensor), path);
  }
}

void Samples::give(const Value* input, Constant tensor, const std::string& path) {
  const Facts& facts = model_.graph().facts(*input);
  const auto fits = [](const Term& wanted, int64_t length) {
    return !wanted.isConstant() || wanted.integer() == length;
  };
  // NumPy's floats are doubles by default.
  const bool converts = isFloating(facts.type)
                            ? isFloating(tensor.type)
                            : std::ranges::all_of(tensor.values, [&](double value) {
                                return roundedTo(facts.type, value) == value;
                              });
  if (!converts || (facts.shape && !std::ranges::equal(*facts.shape, tensor.shape, fits)))
    throw Error("{}: it holds {} {}, but input '{}' is {} {}", path, nameOf(tensor.type),
                describe(termsOf(tensor.shape)), input->name, nameOf(facts.type),
                describe(facts.shape.value_or(Terms())));
  tensor.type = facts.type;
  given_[input->name] = std::move(tensor);
}

Tensors Samples::make(const Lengths& lengths, size_t serial) {
  // Axes that share a name share a size, also with an input that was given.
  std::map<std::string, int64_t> named;
  for (const auto& [name, tensor] : given_) {
    const DeclaredShape declared = shapeIn(*model_.find(name)->inputInfo).value_or(DeclaredShape());
    for (size_t axis = 0; axis < std::min(declared.size(), tensor.shape.size()); ++axis)
      named.emplace(declared[axis].name, tensor.shape[axis]);
  }
  Tensors inputs = given_;
  for (const Value* input : inputs_) {
    if (isParameter(*input)) continue;
    const DeclaredShape declared = shapeIn(*input->inputInfo).value_or(DeclaredShape());
    Integers shape;
    for (const auto& [fixed, name] : declared) {
      const size_t axis = shape.size();
      int64_t length = axis + 1 == declared.size() ? lengths.width : lengths.height;
      if (isChannels(axis, declared.size())) length = lengths.channels;
      if (axis == 0) length = lengths.batch;
      if (!name.empty()) length = named.try_emplace(name, length).first->second;
      shape.push_back(model_.graph().facts(*input).shape->at(axis).isConstant() ? fixed.value_or(1)
                                                                                : length);
    }
    Constant& tensor = inputs[input->name] =
        noise(typeIn(*input->inputInfo), shape, serial << 16U | inputs.size());
    // So that both branches of an If are taken.
    if (tensor.type == ElementType::Bool && tensor.values.size() == 1)
      tensor.values[0] = static_cast<double>((serial + 1) % 2);
    if (tensor.type != ElementType::Bool && ingredients_.contains(input->name))
      makePositive(tensor, serial + inputs.size());
  }
  chooseParameters(inputs, serial);
  enlargeLengths(inputs);
  return inputs;
}

// A model may round a size down to a multiple of 32, which turns a small size into 0.
void Samples::enlargeLengths(Tensors& inputs) {
  const auto isLength = [&](const Value* input) {
    return ingredients_.contains(input->name) && !isParameter(*input) &&
           isInteger(typeIn(*input->inputInfo)) &&
           rangeOf(typeIn(*input->inputInfo)).second > INT16_MAX;
  };
  for (int round = 0; round < 3 && std::ranges::any_of(inputs_, isLength); ++round) {
    Subject known(original_.file(), inputs);
    if (std::ranges::all_of(known.resizes(), [&](const Node* node) {
          const auto resize = readResize(known.graph(), *node);
          return !resize || resize->isRunnable();
        }))
      return;
    for (const Value* input : inputs_) {
      for (double& value : inputs.at(input->name).values) value *= isLength(input) ? 4 : 1;
    }
  }
}

// Random values are not valid for scales, sizes or a roi that are inputs of the model.
void Samples::chooseParameters(Tensors& inputs, size_t serial) {
  if (inputs.size() == given_.size() + inputs_.size()) return;
  Subject known(original_.file(), inputs);
  for (const Node* node : known.resizes()) {
    const auto resize = readResize(known.graph(), *node);
    if (!resize) continue;
    Resize image = *resize;
    // ONNX Runtime can interpolate along the first two axes in only a few cases.
    for (size_t axis = 0; axis < 2 && image.rank() > 2; ++axis)
      image.axes[axis] = {image.axes[axis].input,
                          image.bySizes ? image.axes[axis].input : Term::of(1), Term::of(0),
                          Term::of(1), image.axes[axis].listed};
    const Resize sample = sampleOf(image, serial);
    Numbers scalesOrSizes;
    Numbers bounds;
    for (const size_t axis : listedAxes(*node, sample.rank()).value_or(std::vector<size_t>())) {
      bounds.insert(bounds.begin() + std::ssize(scalesOrSizes), sample.axes[axis].roiStart.factor);
      bounds.push_back(sample.axes[axis].roiEnd.factor);
      scalesOrSizes.push_back(sample.axes[axis].scaleOrSize.factor);
    }
    for (const auto& [value, list] : {std::pair(resize->parameter, scalesOrSizes),
                                      std::pair(node->input(slotsOf(*node).roi), bounds)}) {
      const Value* input = value != nullptr ? &beforeCasts(*value) : nullptr;
      if (input != nullptr && input->scope->isMain() && input->producer == nullptr &&
          input->initializer == nullptr && isGiven(&known.graph().facts(*input)))
        inputs.emplace(input->name, Constant::list(typeIn(*input->inputInfo), list));
    }
  }
  // Any parameter that still has no value is an input that the node does not use.
  for (const Value* input : inputs_)
    inputs.emplace(input->name, Constant::list(typeIn(*input->inputInfo), {}));
}

const Tensors& Samples::allGiven() const {
  if (!inputs_.empty())
    throw Error("--expect needs the inputs that gave that output; add --verify-input {}=FILE",
                inputs_.front()->name);
  return given_;
}

void Samples::search(const std::function<Answer(const Tensors&)>& offerTo) {
  size_t taken = 0;
  Answer answer = Answer::Refused;
  const size_t wanted = opensImage_ ? 3 : isDynamic() || hasSwitches_ ? 2 : 1;
  for (const auto& [height, width] :
       std::span(kImages).first(opensImage_ ? kImages.size() : wanted)) {
    const auto offer = [&, height = height, width = width](int64_t batch, int64_t channels) {
      const bool isNew = (batch == 1 || opensBatch_) && (channels == 3 || opensChannels_);
      if (isNew) answer = offerTo(make({batch, channels, height, width}, taken));
      return isNew && answer != Answer::Refused;
    };
    // The second set differs from the first on every axis where that is possible.
    const bool accepted = (taken == 1 && (offer(2, 1) || offer(2, 3) || offer(1, 1))) ||
                          offer(1, 3) || offer(1, 1) || offer(1, height);
    if (answer == Answer::Stop || (accepted && ++taken == wanted)) return;
  }
}

std::string describe(const Tensors& tensors) {
  std::string text;
  for (const auto& [name, tensor] : tensors)
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, describe(termsOf(tensor.shape)));
  return text.empty() ? "no inputs" : text;
}

}  // namespace resize_fix
