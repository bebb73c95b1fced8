#include "lib/diagnose/correct_output.h"

#include <algorithm>
#include <cmath>

#include "lib/analysis/quantization.h"
#include "lib/execute/deviation.h"

namespace resize_fix {
namespace {

bool computesIn8Bits(const Graph& graph, const Node& node) {
  if (node.isQuantize())
    return node.output() != nullptr && bytesOf(graph.facts(*node.output()).type) < 2;
  const std::string& op = node.op();
  return op.starts_with("QLinear") || op.starts_with("DynamicQuantize") || op.ends_with("Integer");
}

bool isOrHoldsRandom(const Node& node) {
  return drawsNoise(*node.proto) || std::ranges::any_of(node.bodies, [](const Scope* body) {
           return std::ranges::any_of(body->nodes,
                                      [](const Node* each) { return isOrHoldsRandom(*each); });
         });
}

Tolerance::Arithmetic arithmeticOf(const Part& part, ElementType precision) {
  // A subgraph or function may hold any number of operators.
  constexpr size_t kDepthOfBody = 100;
  const Graph& graph = part.outline->subject().graph();
  Tolerance::Arithmetic arithmetic{precision, false, 1};
  std::unordered_map<const Node*, size_t> depths;
  for (const Node* node : part.nodes) {
    if (node->output() == nullptr || !part.outline->isData(*node->output())) continue;
    size_t depth = 0;
    for (const Value* read : readsOf(*node)) {
      if (const auto before = depths.find(read->producer); before != depths.end())
        depth = std::max(depth, before->second);
    }
    const bool isRounding = node->isQuantize() || node->isDequantize();
    depths[node] = depth += !node->bodies.empty() ? kDepthOfBody : isRounding ? 0 : 1;
    arithmetic.depth = std::max(arithmetic.depth, depth);
    arithmetic.has8Bits |= computesIn8Bits(graph, *node);
    const ElementType type = graph.facts(*node->output()).type;
    if (isNarrowFloat(type) && arithmetic.precision != ElementType::BFloat16)
      arithmetic.precision = type;
  }
  return arithmetic;
}

// The operators that the value's elements come from, if some of them were joined by a Concat.
std::set<std::string> joinedSourcesOf(const Value& output) {
  std::set<std::string> sources;
  bool isJoined = false;
  std::unordered_set<const Node*> seen;
  for (NodeList waiting{output.producer}; !waiting.empty();) {
    const Node* node = waiting.back();
    waiting.pop_back();
    if (node == nullptr || !seen.insert(node).second) continue;
    if (node->is({"Concat"})) {
      isJoined = true;
      for (const Value* input : readsOf(*node)) waiting.push_back(input->producer);
    } else if (node->input(0) != nullptr &&
               node->is({"Reshape", "Transpose", "Flatten", "Squeeze", "Unsqueeze", "Identity",
                         "Cast", "Split", "Slice"})) {
      waiting.push_back(node->input(0)->producer);
    } else {
      sources.insert(node->op());
    }
  }
  return isJoined ? sources : std::set<std::string>();
}

// For each element, the largest value of the smallest channel that it lies in, but at least 1. Any
// short axis may be that of the channels.
Numbers scalesOfChannels(const Constant& tensor) {
  constexpr size_t kFewestInChannel = 64;
  constexpr size_t kMostChannels = 1024;
  const size_t count = tensor.values.size();
  Numbers scales(count, std::max(largestOf(tensor), 1.0));
  size_t stride = count;
  for (const int64_t each : count > 0 ? tensor.shape : Integers()) {
    const auto length = static_cast<size_t>(each);
    stride /= length;
    if (length > kMostChannels || count / length < kFewestInChannel) continue;
    Numbers largest(length, 1);
    for (size_t i = 0; i < count; ++i)
      largest[i / stride % length] =
          std::max(largest[i / stride % length], std::abs(tensor.values[i]));
    for (size_t i = 0; i < count; ++i)
      scales[i] = std::min(scales[i], largest[i / stride % length]);
  }
  return scales;
}

Symptom judgeByChannels(const CorrectOutput& correct, Constant actual) {
  Constant scaled = correct.tensor;
  const Numbers scales = scalesOfChannels(correct.tensor);
  for (size_t i = 0; i < scales.size(); ++i) {
    scaled.values[i] /= scales[i];
    actual.values[i] /= scales[i];
  }
  const Deviation deviation = Deviation::between(scaled, actual, correct.tolerance.value());
  if (deviation.exceeding == 0) return {};
  return {
      Symptom::Kind::Wrong,
      fmt::format("{} is off by up to {} of a channel's largest value ({} of {} values are wrong)",
                  correct.name, percent(deviation.largest), deviation.exceeding, scales.size()),
      deviation.largest, deviation.mean};
}

}  // namespace

std::string percent(double share) {
  return share < 0.1 ? fmt::format("{:.2g}%", 100 * share) : fmt::format("{:.0f}%", 100 * share);
}

CorrectOutput CorrectOutput::of(const Part& part, Constant tensor, const Device& device,
                                const VerifyOptions& options) {
  Tolerance::Arithmetic arithmetic = arithmeticOf(part, device.precision.value());
  const bool isCoarse = isNarrowFloat(arithmetic.precision) || arithmetic.has8Bits;
  // A model's layers may magnify each other's rounding errors. In float32, real faults are still
  // much larger than this tolerance.
  if (!part.output->outputOf.empty()) arithmetic.depth *= isCoarse ? 3 : 100;
  std::optional<Tolerance> tolerance;
  if (std::ranges::none_of(part.nodes, [](const Node* node) { return isOrHoldsRandom(*node); }))
    tolerance = Tolerance::onDevice(options, part.outline->subject().graph(), *part.output, tensor,
                                    arithmetic);
  // In 16 bits a small channel may carry the rounding of large values, but a score does not.
  const std::set<std::string> sources = joinedSourcesOf(*part.output);
  const bool isMixed =
      tolerance && tolerance->ofLargest > 0 && !arithmetic.has8Bits && isFloating(tensor.type) &&
      largestOf(tensor) > 1 &&
      (isCoarse ? sources.contains("Sigmoid") || sources.contains("Softmax") : !sources.empty());
  return {fmt::format("output '{}'", part.output->name), std::move(tensor), tolerance, isCoarse,
          isMixed};
}

double CorrectOutput::limit() const {
  const Tolerance allowed = tolerance.value_or(Tolerance{.absolute = 1e30});
  return allowed.absolute + (allowed.ofLargest + allowed.relative) * largestOf(tensor);
}

Symptom CorrectOutput::judge(Constant actual, const Device& device) const {
  actual = laidOutLike(tensor, std::move(actual), device.script.movesChannels);
  const Deviation deviation = Deviation::between(tensor, actual, tolerance.value_or(Tolerance()));
  if (!deviation.mismatch.empty())
    return {Symptom::Kind::Wrong,
            fmt::format("{} has the shape {}, not {}", name, describe(termsOf(actual.shape)),
                        describe(termsOf(tensor.shape))),
            INFINITY, INFINITY};
  if (!tolerance) return {};
  const double largest = largestOf(tensor) > 0 ? largestOf(tensor) : 1;
  Symptom symptom{.error = deviation.largest / largest, .meanError = deviation.mean / largest};
  const auto count = static_cast<double>(tensor.values.size());
  const double share =
      deviation.exceeding > 0 ? static_cast<double>(deviation.exceeding) / count : 0;
  if (share == 0 || (share <= tolerance->outliers && symptom.error <= tolerance->farthestOutlier)) {
    // The numeric distance between two labels means nothing.
    if (std::isinf(tolerance->farthestOutlier)) symptom.error = symptom.meanError = share;
    const Symptom inChannels = isMixed ? judgeByChannels(*this, std::move(actual)) : Symptom();
    return inChannels ? inChannels : symptom;
  }
  symptom.kind = Symptom::Kind::Wrong;
  symptom.message = std::isfinite(symptom.error)
                        ? fmt::format("{} is off by up to {:.3g}, which is {} of its largest value",
                                      name, deviation.largest, percent(symptom.error))
                        : name + " differs in where it is NaN or infinite";
  symptom.message += fmt::format(" ({} of {} values are wrong)", deviation.exceeding, count);
  return symptom;
}

Symptom symptomOf(const Run& run) {
  using Kind = Symptom::Kind;
  // The built-in runners survive a crash of their backend, and report it with this text.
  const bool crashed = run.ending == Run::Ending::Crashed || run.error.starts_with("it crashed");
  return {run.ending == Run::Ending::Hung ? Kind::Hung
          : crashed                       ? Kind::Crashed
                                          : Kind::Refused,
          run.error};
}

}  // namespace resize_fix
