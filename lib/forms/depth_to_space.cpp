//   Resize<nearest>(x, 2)  ->  DepthToSpace(Concat(x, x, x, x), blocksize = 2)
//
// Each copy of the channels fills one position in every block of pixels.

#include "lib/forms/filter.h"
#include "lib/forms/forms.h"

namespace resize_fix {

static Variants depthToSpace(const Problem& problem) {
  constexpr int64_t kLargestBlock = 8;
  const Resize& resize = problem.resize;
  // ONNX Runtime's DepthToSpace has no other types.
  if (!isFloating(resize.type) || resize.type == ElementType::BFloat16)
    return declined("it is not for {}", nameOf(resize.type));
  const std::vector<Filter> filters = Filter::ofImage(resize);
  if (filters.size() != 2 || !std::ranges::all_of(filters, &Filter::repeatsEachInput) ||
      filters[0].up != filters[1].up || filters[0].up > kLargestBlock)
    return declined("it does not repeat each pixel of an image in a square of up to {}",
                    kLargestBlock);
  const int64_t block = filters[0].up;
  Plan plan = Plan::startOf(resize);
  plan.add(op::Concat{1}, std::vector<StepId>(static_cast<size_t>(block * block), 0));
  plan.then(op::DepthToSpace{block});
  return only(plan, "replace it by Concat and DepthToSpace");
}

const RuleInfo rules::kDepthToSpace{
    .rule = Rule::DepthToSpace,
    .code = "RF605",
    .name = "depth-to-space",
    .severity = Severity::Note,
    .summary = "Replacement: Concat and DepthToSpace, where each pixel is repeated",
    .explanation = R"(
For rank 4 and one whole factor on both image axes. It has no weights and no shape arithmetic, and works
on dynamic shapes.)",
    .example = {.options = "--target no-resize --select depth-to-space", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[4] scales = {1, 1, 2, 2}> {
  y = Resize(x, "", scales)
})onnx"}};

const FormInfo forms::kDepthToSpace{.rule = Rule::DepthToSpace, .propose = depthToSpace};

}  // namespace resize_fix
