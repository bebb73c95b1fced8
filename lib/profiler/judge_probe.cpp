// Compares a backend's output for a probe with the correct one, and with each known wrong
// interpretation.
#include "lib/execute/deviation.h"
#include "lib/execute/misreadings.h"
#include "lib/profiler/probes.h"
#include "lib/resize/apply_tables.h"
#include "lib/resize/compare.h"

namespace resize_fix {

ProbeAnswer ProbeModel::judge(Constant output, const Precisions& precisions,
                              const VerifyOptions& limits, bool movesChannels) const {
  const Tolerance tolerance =
      Tolerance::ofProbe(limits, {.type = expected.type,
                                  .precision = hasProducts ? precisions.products : precisions.plain,
                                  .step = step,
                                  .interpolates = interpolates,
                                  .largestCoordinate = largestCoordinate});
  output = laidOutLike(expected, std::move(output), movesChannels);
  if (Deviation::between(expected, output, tolerance).exceeding == 0) {
    return {ProbeAnswer::Outcome::Correct, "",
            resize ? possibleInterpretations(*resize) & ~visibleIn(*resize) : Interpretations()};
  }
  ProbeAnswer answer{ProbeAnswer::Outcome::Wrong};
  if (output.shape != expected.shape) answer.message = ProbeAnswer::kOtherShape;
  if (!resize || output.shape != expected.shape) return answer;

  // Copying the input is a shortcut that many backends take, whatever their interpretation is.
  const Constant& input = trial.inputs.at(Trial::inputName(0));
  if (output.values == input.values) return {ProbeAnswer::Outcome::Wrong, "it copies its input"};

  const auto fits = [&](const Resize& other, Arithmetic arithmetic) {
    auto values = applyTables(other, input, arithmetic);
    if (values) values->type = expected.type;
    return values && Deviation::between(*values, output, tolerance).exceeding == 0;
  };
  const Interpretations visible = visibleIn(*resize);
  for (size_t index = 0; index < visible.size(); ++index) {
    if (!visible[index]) continue;
    const Resize other = Interpretation::at(index).appliedTo(*resize);
    answer.fits[index] = std::ranges::any_of(possibleArithmetics(), [&](Arithmetic each) {
      return (each == Arithmetic::Exact || findDifference(other, other, each)) && fits(other, each);
    });
  }
  for (const Misread& each : misreadingsOf(*resize)) {
    if (answer.message.empty() && fits(each.resize, each.arithmetic))
      answer.message = "it " + each.what;
  }
  return answer;
}

}  // namespace resize_fix
