#include "lib/forms/spelling.h"

#include <algorithm>

#include "lib/resize/compare.h"
#include "lib/resize/write.h"

namespace resize_fix {
namespace {

// The ways to ask for the node's lengths, its own first.
std::vector<Resize> requestsFor(const Problem& problem, const Resize& wanted) {
  std::vector<Resize> options;
  const bool usesOpset18 = wanted.spelling.axes || wanted.policy != Policy::Stretch;
  const bool writable = wanted.parameter != nullptr || !wanted.hasRuntimeParameters();
  if (writable && (!usesOpset18 || problem.opset >= 18)) options.push_back(wanted);
  const auto scales = wanted.withScales();
  const auto sizes = wanted.bySizes || (problem.scalesMayBecomeSizes && wanted.isStatic())
                         ? wanted.withSizes()
                         : std::nullopt;
  for (const auto& option :
       wanted.bySizes ? std::array{sizes, scales} : std::array{scales, sizes}) {
    if (option) options.push_back(*option);
  }
  std::erase_if(options, [&](const Resize& option) {
    if (option.bySizes) return problem.opset < 11;
    const bool enlarges = std::ranges::all_of(option.axes, [&](const Axis& axis) {
      return axis.scaleOrSize.isConstant() ? axis.scaleOrSize.factor >= 1
                                           : wanted.isUpsample && problem.opset == 9;
    });
    return problem.opset < 10 && (!enlarges || option.rank() == 0);
  });
  return options;
}

// The node's own kernel first, then those that most backends take.
std::vector<Kernel> kernelsFor(const Kernel& own, int opset) {
  std::vector<Kernel> kernels;
  const auto offer = [&](const Kernel& kernel) {
    if (existsIn(kernel, opset) && std::ranges::count(kernels, kernel) == 0)
      kernels.push_back(kernel);
  };
  offer(own);
  for (const Mode mode : {own.mode, Mode::Linear, Mode::Nearest}) {
    offer(Kernel::legacy(mode));
    using enum Coordinates;
    for (const Coordinates coordinates : {own.coordinates, Asymmetric, HalfPixel, AlignCorners,
                                          PytorchHalfPixel, HalfPixelSymmetric, TfHalfPixel}) {
      Kernel kernel{.mode = mode, .coordinates = coordinates, .cubicA = own.cubicA};
      if (coordinates == Crop) kernel.extrapolation = own.extrapolation;
      if (mode == Mode::Nearest) {
        for (const Rounding rounding :
             {Rounding::Floor, Rounding::PreferCeil, Rounding::PreferFloor, Rounding::Ceil}) {
          kernel.rounding = rounding;
          offer(kernel);
        }
        continue;
      }
      for (const bool antialias : {false, own.antialias}) {
        for (const bool excludeOutside : {false, own.excludeOutside}) {
          kernel.antialias = antialias;
          kernel.excludeOutside = excludeOutside;
          offer(kernel);
        }
      }
    }
  }
  return kernels;
}

// Calls `visit` with each spelling until it returns false.
template <typename Visit>
void forEachSpelling(const Problem& problem, const Resize& wanted, const Visit& visit) {
  const std::vector<Resize> scalesOrSizes = requestsFor(problem, wanted);
  for (const Kernel& kernel : kernelsFor(wanted.kernel, problem.opset)) {
    for (Resize candidate : scalesOrSizes) {
      candidate.opset = problem.opset;
      candidate.kernel = kernel;
      if (kernel.coordinates != Coordinates::Crop) {
        candidate.roi = nullptr;
        for (Axis& axis : candidate.axes)
          axis = {.input = axis.input, .scaleOrSize = axis.scaleOrSize, .listed = axis.listed};
      }
      setWrittenSpelling(candidate, problem.targets.any(&Target::wantsEmptyRoiTensor));
      if (!visit(candidate)) return;
    }
  }
}

}  // namespace

std::optional<Resize> findSpelling(const Problem& problem, const Resize& wanted) {
  // Refused whatever its attributes, as for no-resize: spare the search.
  if (problem.targets.refusesEveryResize()) return std::nullopt;
  std::optional<Resize> found;
  forEachSpelling(problem, wanted, [&](const Resize& candidate) {
    // A new spelling must not bring a disagreement between runtimes that the old one did not have.
    if (!problem.targets.judgeLimits(candidate) && computeTheSame(wanted, candidate) &&
        !problem.targets.judge(candidate) &&
        ((candidate.isStatic() && !ambiguityOf(candidate)) || runTheSame(wanted, candidate)))
      found = candidate;
    return !found;
  });
  return found;
}

std::optional<Approximation> findApproximation(const Problem& problem) {
  std::optional<Approximation> best;
  forEachSpelling(problem, problem.resize, [&](const Resize& candidate) {
    const auto error =
        problem.targets.judge(candidate) ? std::nullopt : largestError(problem.resize, candidate);
    if (error && (!best || *error < best->error)) best = {candidate, *error};
    return true;
  });
  return best;
}

MaybeRewrite planRespell(const Problem& problem) {
  auto spelling = findSpelling(problem, problem.resize);
  if (!spelling) return std::nullopt;
  const bool samePlaceholders = spelling->spelling.emptyName == problem.resize.spelling.emptyName;
  const std::string roi = spelling->spelling.emptyRoiTensor && !samePlaceholders
                              ? ", with an empty tensor for roi"
                              : "";
  return Rewrite{.action = "write it as " + spelling->describe() + roi,
                 .respelled = std::move(spelling)};
}

}  // namespace resize_fix
