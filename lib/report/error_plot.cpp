#include "lib/report/error_plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace resize_fix {
namespace {

constexpr double kPlotLeft = 74;
constexpr double kPlotRight = 630;
// The y coordinates for pieces that gave no output, for an error of 1, and for an error of 1e-8 or
// less.
constexpr double kRowOfNoOutput = 34;
constexpr double kRowOfOne = 60;
constexpr double kRowOfNoError = 196;
constexpr int kDecades = 8;

double heightOf(double error) {
  return kRowOfOne +
         (kRowOfNoError - kRowOfOne) * std::clamp(-std::log10(error) / kDecades, 0.0, 1.0);
}

std::string gridLine(double height, std::string_view label) {
  return fmt::format(
      R"(<path class="rule" d="M{0} {2:.1f}H{1}"/><text x="{3}" y="{2:.1f}" dy="4" text-anchor="end">{4}</text>)",
      kPlotLeft, kPlotRight, height, kPlotLeft - 6, label);
}

}  // namespace

std::string errorPlotOf(const BackendRun& run) {
  const auto placeOf = [&](double position) {
    return kPlotLeft + (kPlotRight - kPlotLeft) * position /
                           static_cast<double>(std::max<size_t>(run.operators, 1));
  };
  std::string svg =
      R"(<svg class="plot" viewBox="0 0 640 232" role="img" aria-label="The error along the model">)" +
      gridLine(kRowOfNoOutput, "no output");
  for (int decade = 0; decade <= kDecades; decade += 2)
    svg +=
        gridLine(heightOf(std::pow(10, -decade)), decade == 0 ? "1" : fmt::format("1e-{}", decade));
  for (const auto& [first, last, kind, error] : run.stretches) {
    const double left = placeOf(static_cast<double>(first));
    svg += fmt::format(
        R"(<path class="{}" d="M{:.1f} {:.1f}h{:.1f}"><title>Nodes {} to {}: {}</title></path>)",
        kind == Symptom::Kind::None ? "good" : "bad", left,
        kind <= Symptom::Kind::Wrong ? heightOf(error) : kRowOfNoOutput,
        std::max(placeOf(static_cast<double>(last + 1)) - left - 1, 2.0), first + 1, last + 1,
        nameOf(kind));
  }
  for (size_t number = 1; const FailingPart& failure : run.failures) {
    if (failure.nodes.empty()) continue;
    svg += fmt::format(
        R"(<path class="{0}" d="M{1:.1f} 20V{2}"/><text x="{1:.1f}" y="14" text-anchor="middle">{3}</text>)",
        number == 1 ? "first mark" : "mark", placeOf(static_cast<double>(failure.position) + 0.5),
        kRowOfNoError, number);
    ++number;
  }
  return svg +
         fmt::format(
             R"(<text x="{}" y="220">first node</text><text x="{}" y="220" text-anchor="end">node {}</text></svg>)",
             kPlotLeft, kPlotRight, run.operators);
}

}  // namespace resize_fix
