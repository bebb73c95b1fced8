// The proof for a resampler whose coordinates are data.
#include <fmt/format.h>

#include <cmath>
#include <ranges>

#include "lib/plan/evaluate.h"
#include "lib/plan/interpreter.h"
#include "lib/plan/proof.h"
#include "lib/resampler/reference.h"
#include "lib/resampler/sample_inputs.h"

namespace resize_fix {
namespace {

// Each round has inputs of its own.
constexpr uint64_t kRounds = 32;
constexpr uint64_t kFewestRounds = 8;
constexpr int64_t kOutputsInRound = 12;
// A MatMul reads many elements for one output, so a proof stops early once it has computed this
// many elements.
constexpr int64_t kMostWork = 1 << 19;

// Gives each dynamic dimension a size, independently of the others.
Resampler sizedFor(const Resampler& node, uint64_t round) {
  constexpr auto kLengths = std::to_array<int64_t>({1, 2, 3, 5, 8, 13, 4, 31, 64, 7, 257});
  const auto isCount = [&](const Term& length) {
    return length.equals(node.data[0]) || length.equals(node.data[1]) ||
           length.equals(node.output[0]);
  };
  return withLengths(node, [&](const Term& length) {
    const double choices = isCount(length) ? 3 : kLengths.size();
    const int64_t base = kLengths.at(static_cast<size_t>(noiseAt(round, length.symbol) * choices));
    return std::max<int64_t>(toInteger(length.factor * static_cast<double>(base)), 1);
  });
}

// The tolerance for data from 0 to 1. A coordinate has a fixed number of digits, so on a long axis
// fewer digits are left for a weight.
double toleranceOf(const Resampler& sized) {
  if (sized.is(Resampler::Kind::GridSample) && sized.mode == Mode::Nearest) return 0;
  const double longest =
      std::ranges::max(sized.data | std::views::drop(2), {}, &Term::factor).factor;
  const double ofType = sized.type() == ElementType::BFloat16  ? 2e-2
                        : sized.type() == ElementType::Float16 ? 2e-3
                                                               : kWeightTolerance;
  return ofType + 0x1p-20 * longest;
}

struct Sampled {
  const Resampler& node;
  const Plan& plan;
  ElementType precision;
  std::function<Spread(uint64_t round)> spreadOf;
  std::function<double(const Resampler& sized)> toleranceAt;

  // Empty if the plan gives the node's output at all samples. Throws EvaluationError.
  [[nodiscard]] std::string differenceIn(uint64_t rounds) const {
    int64_t work = 0;
    for (uint64_t round = 0; round < rounds && (round < kFewestRounds || work < kMostWork);
         ++round) {
      const Resampler sized = sizedFor(node, round);
      const auto inputs = sampleInputs(sized, round, spreadOf(round), precision);
      const LazyTensor wanted = resampled(sized, inputs);
      const Interpreter interpreter(plan, inputs, precision);
      const LazyTensor& got = interpreter.result();
      if (got.shape != wanted.shape || got.type != wanted.type) return "its type or shape differs";
      for (int64_t i = 0; i < kOutputsInRound && interpreter.work() < kMostWork / 8; ++i) {
        const int64_t index = toInteger(noiseAt(~round, i) * static_cast<double>(got.size()));
        const double actual = got.at(index);
        const double expected = wanted.at(index);
        if (!std::isnan(expected) && !(std::abs(actual - expected) <=
                                       toleranceAt(sized) * std::max(std::abs(expected), 1.0)))
          return fmt::format("output {} is {:.6g}, not {:.6g}, on data of shape {}",
                             describe(termsOf(positionIn(got.shape, index))), actual, expected,
                             describe(sized.data));
      }
      work += interpreter.work();
    }
    return "";
  }
};

}  // namespace

Proof prove(const Resampler& node, const Plan& plan, bool isQuick) try {
  const auto spreadOf = [](uint64_t round) {
    return round % 4 == 1 ? Spread::NotFinite : Spread::Everywhere;
  };
  const std::string difference =
      Sampled{node, plan, ElementType::Float, spreadOf, toleranceOf}.differenceIn(
          isQuick ? 2 : kRounds);
  return {difference.empty() ? Proof::Kind::EqualAtSamples : Proof::Kind::Differs, difference};
} catch (const EvaluationError& error) {
  return {error.isWrong ? Proof::Kind::Differs : Proof::Kind::Unknown, error.what()};
}

bool holdsInPrecision(const Resampler& node, const Plan& plan, ElementType precision) try {
  // The data is noise, on which an error in a coordinate shows in full.
  const double tolerance = precision == ElementType::BFloat16 ? 1.0 / 16 : 1.0 / 32;
  return Sampled{node, plan, precision, [](uint64_t) { return Spread::AwayFromJumps; },
                 [=](const Resampler&) { return tolerance; }}
      .differenceIn(kRounds)
      .empty();
} catch (const EvaluationError&) {
  return false;
}

}  // namespace resize_fix
