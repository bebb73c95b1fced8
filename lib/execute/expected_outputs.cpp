#include "lib/execute/expected_outputs.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "lib/execute/tensor_files.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

// An element whose difference is NaN or infinite counts as completely wrong.
double meanDifference(const Constant& expected, const Constant& actual) {
  const double largest = largestOf(expected);
  double sum = 0;
  for (size_t i = 0; i < expected.values.size(); ++i) {
    const double wanted = expected.values[i];
    const double got = actual.values[i];
    if (wanted == got || (std::isnan(wanted) && std::isnan(got))) continue;
    sum += std::isfinite(wanted - got) ? std::abs(wanted - got) / (largest > 0 ? largest : 1) : 1;
  }
  return sum / static_cast<double>(std::max<size_t>(expected.values.size(), 1));
}

}  // namespace

ExpectedOutputs::ExpectedOutputs(Subject& model, const VerifyOptions& options) {
  const auto& outputs = model.graph().main().outputs;
  std::vector<std::string> known(outputs.size());
  std::ranges::transform(outputs, known.begin(), &Value::name);
  for (const auto& [given, path] : options.expected) {
    auto [stored, tensor] = readTensorFile(path);
    const std::string name = !given.empty() ? given : known.size() == 1 ? known[0] : stored;
    if (std::ranges::count(known, name) == 0)
      throw Error(
          "{}: {}; write --expect NAME=FILE, with one of '{}'", path,
          given.empty() ? "it names no output" : fmt::format("the model has no output '{}'", given),
          fmt::join(known, "', '"));
    const auto tolerance = [&, &tensor = tensor](bool isLoose) {
      return Tolerance::ofExpected(options, model.graph(), *model.find(name), tensor, isLoose);
    };
    Entry entry{path, tensor, tolerance(true), tolerance(false)};
    if (!entries_.emplace(name, std::move(entry)).second)
      throw Error("--expect names output '{}' twice", name);
  }
}

std::vector<std::string> ExpectedOutputs::names() const {
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) names.push_back(name);
  return names;
}

void ExpectedOutputs::checkAgainst(const Tensors& outputs) {
  for (auto& [name, entry] : entries_) {
    if (!outputs.contains(name)) throw Error("output '{}' is not a tensor of numbers", name);
    const Constant& actual = outputs.at(name);
    Constant& tensor = entry.tensor;
    // NumPy's floats are doubles by default, and a float16 model was trained in float32.
    const bool converts =
        tensor.type == actual.type || (isFloating(tensor.type) && isFloating(actual.type));
    if (!converts || tensor.shape != actual.shape)
      throw Error("{}: it holds {} {}, but output '{}' is {} {}", entry.path, nameOf(tensor.type),
                  describe(termsOf(tensor.shape)), name, nameOf(actual.type),
                  describe(termsOf(actual.shape)));
    tensor.type = actual.type;
  }
}

Fit ExpectedOutputs::fitOf(const Tensors& outputs) const {
  Fit fit{Fit::Level::Tight, 0};
  double worst = -1;
  for (const auto& [name, entry] : entries_) {
    const auto actual = outputs.find(name);
    if (actual == outputs.end() || actual->second.shape != entry.tensor.shape) return {};
    const Deviation deviation = Deviation::between(entry.tensor, actual->second, entry.tight);
    if (deviation.exceeding > 0) {
      const bool isFar =
          Deviation::between(entry.tensor, actual->second, entry.loose).exceeding > 0;
      fit.level = std::min(fit.level, isFar ? Fit::Level::Far : Fit::Level::Loose);
    }
    const double mean = meanDifference(entry.tensor, actual->second);
    fit.mean += mean;
    if (const double rank = mean + (deviation.exceeding > 0 ? 1 : 0); rank > worst) {
      worst = rank;
      fit.output = name;
      fit.deviation = deviation;
    }
  }
  return fit;
}

}  // namespace resize_fix
