//   Resize<linear>(x)  ->  MatMul(x, the table as a dense matrix)
//
// An axis is swapped with the last one for its MatMul, unless the matrix can be the left operand. A
// long axis is cut into bands, each with a small matrix. For a dynamic axis, the graph computes the
// matrix.

#include <span>

#include "lib/forms/axis_tables.h"
#include "lib/forms/computed_axes.h"
#include "lib/forms/layouts.h"

namespace resize_fix {
namespace {

// A matrix costs one multiplication per input for each output, so only short axes get one.
constexpr int64_t kLongestAxis = 512;
constexpr int64_t kLargestMatrix = int64_t{1} << 22;
constexpr size_t kMostBands = 64;

StepId addComputedMatMul(Plan& plan, StepId data, size_t axis, const ComputedTable& table) {
  const ElementType type = plan.steps[data].type;
  const auto [inputs, weights] = table.allTaps();
  const op::Reshape byTap{{0, 1, -1}};
  const Number column = table.allInputs().then(op::Reshape{{-1, 1}});
  // [taps, inputs, outputs]
  const Number reads =
      inputs.then(byTap).with("Equal", column).as(ElementType::Int32).lookedUp(type, 0, 1);
  const StepId matrix = (reads * weights.as(type).then(byTap)).then(op::ReduceMean()).step();
  return inLayout(plan, data, axis, Layout::Last, [&](StepId swapped, size_t /*last*/) {
    const StepId product = plan.add(op::MatMul(), {swapped, matrix});
    return plan.add(op::Elementwise{"Div"},
                    {product, weights.as(type).then(op::ReduceMean()).step()});
  });
}

// Adjacent outputs, and the inputs that they read.
struct Band {
  std::span<const Row> rows;
  int64_t first;
  int64_t end;

  [[nodiscard]] Constant matrix(ElementType type, bool fromLeft) const {
    const int64_t inputs = end - first;
    const int64_t outputs = std::ssize(rows);
    Constant matrix{type, fromLeft ? Integers{outputs, inputs} : Integers{inputs, outputs},
                    Numbers(static_cast<size_t>(inputs * outputs))};
    for (int64_t output = 0; const Row& row : rows) {
      for (int64_t i = row.first - first; i < row.end() - first; ++i)
        matrix.values[static_cast<size_t>(fromLeft ? output * inputs + i : i * outputs + output)] =
            row.weightOf(first + i);
      ++output;
    }
    return matrix;
  }
};

std::vector<Band> bandsOf(const AxisTable& table, int64_t width) {
  if (table.inputLength <= width) return {{table.rows, 0, table.inputLength}};
  std::vector<Band> bands;
  for (const Row& row : table.rows) {
    Band* last = bands.empty() ? nullptr : &bands.back();
    if (last != nullptr &&
        std::max(last->end, row.end()) - std::min(last->first, row.first) <= width) {
      *last = {{last->rows.data(), last->rows.size() + 1},
               std::min(last->first, row.first),
               std::max(last->end, row.end())};
    } else {
      bands.push_back({{&row, 1}, row.first, row.end()});
    }
  }
  return bands;
}

// One MatMul for each `width` inputs or fewer.
bool addMatMuls(Plan& plan, const AxisTable& table, int64_t width, bool fromLeft) {
  const std::vector<Band> bands = bandsOf(table, width);
  const ElementType type = plan.steps.back().type;
  const Terms& shape = plan.steps.back().shape;
  // ONNX Runtime cannot broadcast a matrix on the left over an empty batch.
  const bool fitsOnLeft = table.axis + 2 == shape.size() && integersOf(shape).has_value();
  if (table.taps() == 1 || bands.size() > kMostBands ||
      std::min(width, table.inputLength) * std::ssize(table.rows) > kLargestMatrix ||
      (fromLeft && !fitsOnLeft))
    return false;
  const auto multiply = [&](StepId data, size_t axis) {
    std::vector<StepId> parts;
    for (const Band& band : bands) {
      const bool isWhole = band.end - band.first == table.inputLength;
      const StepId read = isWhole ? data : plan.add(op::Slice{axis, band.first, band.end}, {data});
      parts.push_back(
          plan.add(op::MatMul{fromLeft}, {read, plan.add(band.matrix(type, fromLeft))}));
    }
    return parts.size() > 1 ? plan.add(op::Concat{axis}, parts) : parts[0];
  };
  inLayout(plan, plan.result(), table.axis, fromLeft ? Layout::AsItIs : Layout::Last, multiply);
  return true;
}

bool isDenseAnyway(const AxisTable& table) {
  return static_cast<int64_t>(table.taps()) * 8 >= table.inputLength;
}

bool addOneMatMul(Plan& plan, const AxisTable& table) {
  if (table.taps() == 1) return addGathers(plan, plan.result(), table);
  return (table.inputLength <= kLongestAxis || isDenseAnyway(table)) &&
         addMatMuls(plan, table, table.inputLength, false);
}

// With `mixes`, an axis may be gathered even where it interpolates.
std::vector<AxisSteps> waysToMultiply(bool mixes) {
  std::vector<AxisSteps> ways;
  for (const AxisSteps& way : waysToGather()) {
    ways.emplace_back([=](Plan& plan, const AxisTable& table) {
      return (mixes || table.taps() == 1) && way(plan, table);
    });
  }
  for (const bool fromLeft : {false, true}) {
    for (const int64_t width : {16, 32, 64, 128}) {
      ways.emplace_back([=](Plan& plan, const AxisTable& table) {
        // Many taps need wider bands. Past the axis's size, wider ones are all the same.
        const int64_t widened = width * (1 + static_cast<int64_t>(table.taps()) / 16);
        return (width == 16 || widened < 2 * table.inputLength) &&
               addMatMuls(plan, table, widened, fromLeft);
      });
    }
  }
  return ways;
}

}  // namespace

static Variants matMul(const Problem& problem) {
  if (!problem.resize.hasTables() && problem.resize.kernel.mode != Mode::Nearest)
    return computedAxisByAxis(problem, addComputedMatMul,
                              "replace it by one MatMul per axis, with a matrix that the graph "
                              "computes, which grows with the square of the axis's size");
  constexpr std::string_view kAction = "one MatMul per axis";
  const auto plansOf = [&](bool mixes) {
    return axisByAxis(problem, Tables::Interpolate, addOneMatMul,
                      fmt::format("replace it by {}", kAction), waysToMultiply(mixes));
  };
  Variants variants = plansOf(true);
  if (!problem.timeOf || variants.plans.empty()) return variants;
  if (!variants.plans[0].has<op::MatMul>()) variants = plansOf(false);
  for (Plan& plan : variants.plans) {
    if (plan.has<op::Concat, op::Elementwise>())
      plan.action.replace(
          plan.action.find(kAction), kAction.size(),
          fmt::format("MatMul{}{}", plan.has<op::Concat>() ? " in bands" : "",
                      plan.has<op::Elementwise>() ? ", and by Gather, Mul and Add" : ""));
  }
  return variants;
}

const RuleInfo rules::kMatMul{
    .rule = Rule::MatMul,
    .code = "RF609",
    .name = "matmul",
    .severity = Severity::Note,
    .summary = "Replacement: MatMul, with the table as a matrix",
    .explanation = R"(
One matrix serves a static axis of at most 512 inputs. On a backend that was timed, an axis may instead be
cut into up to 64 bands, or gathered. On dynamic axes it is the last resort: the graph computes the matrix.
An infinity or NaN in the data spreads along its row or column, and the finding says so.)",
    .example = {.options = "--target no-resize --select matmul", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 19]>
example (float[1,1,2] x) => (float[1,1,4] y)
<int64[3] sizes = {1, 1, 4}> {
  y = Resize<mode = "linear">(x, "", "", sizes)
})onnx"}};

const FormInfo forms::kMatMul{.rule = Rule::MatMul, .propose = matMul};

}  // namespace resize_fix
