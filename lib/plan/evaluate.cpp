// Each Step is evaluated by the definition of its ONNX operator. Nothing here knows what a
// replacement intended, so a mistake in a replacement shows up as a different table.
#include "lib/plan/evaluate.h"

#include <array>
#include <cmath>
#include <numeric>

#include "lib/plan/expression.h"
#include "lib/resize/sample.h"

namespace resize_fix {
namespace {

using Rows = std::vector<Row>;

void require(bool holds, const char* otherwise, bool isWrong = true) {
  if (!holds) throw EvaluationError(otherwise, isWrong);
}

bool isIndex(ElementType type) {
  return type == ElementType::Int64 || type == ElementType::Int32;
}

// An iterator to the first Sampling of this axis of the tensor.
auto samplingsFrom(Evaluation& x, size_t axis) {
  require(axis < x.merged.size(), "an axis is out of range");
  const auto merged = x.merged.begin();
  return x.axes.begin() +
         static_cast<ptrdiff_t>(std::reduce(merged, merged + static_cast<ptrdiff_t>(axis)));
}

std::shared_ptr<Sampling>& samplingOf(Evaluation& x, size_t axis) {
  const auto first = samplingsFrom(x, axis);
  require(x.merged[axis] == 1, "an operation works on an axis that a Reshape made", false);
  return *first;
}

Integers shapeOf(const Evaluation& x) {
  Integers shape;
  for (auto next = x.axes.begin(); size_t count : x.merged) {
    for (shape.push_back(1); count > 0; --count) shape.back() *= (*next++)->size();
  }
  return shape;
}

// Makes each output of the axis a weighted sum of its present positions.
void resample(Evaluation& x, size_t axis, Rows rows) {
  auto& sampling = samplingOf(x, axis);
  double gain = 0;
  Row scratch;
  for (Row& row : rows) {
    require(row.first >= 0 && row.end() <= sampling->size(), "an index is out of range");
    gain = std::max(gain, boundsOf(row, {-1, 1}).high);
    if (sampling->isUntouched()) continue;
    Row sum;
    for (int64_t position = row.first; position < row.end(); ++position) {
      const Row& read = sampling->row(position, scratch);
      require(!read.isOutside() || row.weights.size() == 1, "the fill is interpolated", false);
      sum.add(read, row.weightOf(position));
    }
    row = std::move(sum);
  }
  x.error *= gain;
  sampling = std::make_shared<Sampling>(Sampling{sampling->source, {}, std::move(rows)});
}

template <typename Source>
void pick(Evaluation& x, size_t axis, int64_t outputs, const Source& sourceOf) {
  Rows rows;
  for (int64_t output = 0; output < outputs; ++output) {
    const std::optional<int64_t> source = sourceOf(output);
    rows.push_back(source ? Row{*source, {1}} : Row());
  }
  resample(x, axis, std::move(rows));
}

void setFill(Evaluation& x, double fill) {
  fill = roundedTo(x.type, fill);
  require(!x.fill || x.fill == fill || (std::isnan(*x.fill) && std::isnan(fill)),
          "it has two fills", false);
  x.fill = fill;
}

void beginInterpolating(Evaluation& x) {
  require(!x.isRounded, "integers are rounded between two axes");
  x.error += std::exchange(x.clipped, 0);
  x.grid.reset();
}

void beginArithmetic(Evaluation& x, ElementType operand, bool spreadsInfinity) {
  require(isFloating(x.type) && operand == x.type, "its arithmetic has the wrong type");
  require(!x.fill, "it computes with the fill", false);
  beginInterpolating(x);
  x.spreadsInfinity |= spreadsInfinity;
}

// The kernel of each axis. The weights of every channel must be the product of these kernels.
std::vector<Numbers> kernelsOf(const op::Conv& conv, const Constant& weights, double& residual) {
  const size_t size = weights.values.size() / static_cast<size_t>(weights.shape[0]);
  const double total = std::accumulate(weights.values.begin(),
                                       weights.values.begin() + static_cast<ptrdiff_t>(size), 0.0);
  std::vector<Numbers> kernels;
  Numbers product(size, 1);
  double phases = 1;
  for (size_t axis = 0, stride = size; axis < conv.strides.size(); ++axis) {
    Numbers& kernel = kernels.emplace_back(static_cast<size_t>(weights.shape[axis + 2]));
    const double sum = conv.transposed ? static_cast<double>(conv.strides[axis]) : 1;
    stride /= kernel.size();
    phases *= sum;
    for (size_t i = 0; i < size; ++i) kernel[i / stride % kernel.size()] += weights.values[i];
    for (double& weight : kernel) weight = weight * sum / total;
    for (size_t i = 0; i < size; ++i) product[i] *= kernel[i / stride % kernel.size()];
  }
  for (size_t i = 0; i < weights.values.size(); ++i) {
    require(weights.values[i] == weights.values[i % size], "its channels have different weights");
    if (i < size) residual += std::abs(weights.values[i] - product[i]) / phases;
  }
  return kernels;
}

class Evaluator {
 public:
  const Plan& plan;
  const Resize& node;
  const Resize& sample;
  const Execution& execution;
  // For each Step, either `data` or `numbers` is set. Data is dropped after its last use.
  std::vector<std::optional<Evaluation>> data =
      std::vector<std::optional<Evaluation>>(plan.steps.size());
  std::vector<const Constant*> numbers = std::vector<const Constant*>(plan.steps.size());
  const Step* step = nullptr;

  void follow(const op::Gather& gather, Evaluation& x) const {
    const Constant& indices = operand();
    require(isIndex(indices.type) && indices.shape.size() == 1, "its indices are no list");
    pick(x, gather.axis, indices.shape[0],
         [&](int64_t i) { return toInteger(indices.values[static_cast<size_t>(i)]); });
  }

  static void follow(const op::Slice& slice, Evaluation& x) {
    require(slice.start >= 0 && slice.step > 0, "a Slice counts backwards", false);
    const int64_t length = samplingOf(x, slice.axis)->size();
    const int64_t end = slice.end < 0 ? slice.end + length : std::min(slice.end, length);
    pick(x, slice.axis, (end - slice.start + slice.step - 1) / slice.step,
         [&](int64_t i) { return slice.start + i * slice.step; });
  }

  static void follow(const op::Pad& pad, Evaluation& x) {
    const Integers shape = shapeOf(x);
    require(pad.pads.size() == 2 * shape.size(), "its pads have the wrong length");
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const int64_t before = pad.pads[axis];
      const int64_t after = pad.pads[shape.size() + axis];
      if (before == 0 && after == 0) continue;
      pick(x, axis, before + shape[axis] + after, [&](int64_t i) {
        const int64_t edge = std::clamp<int64_t>(i - before, 0, shape[axis] - 1);
        return pad.fill && edge != i - before ? std::nullopt : std::optional(edge);
      });
    }
    if (pad.fill) setFill(x, *pad.fill);
  }

  void follow(const op::Concat& concat, Evaluation& x) {
    Sampling joined{samplingOf(x, concat.axis)->source, {}};
    Row scratch;
    for (size_t i = 0; i < step->inputs.size(); ++i) {
      if (const Constant* block = numbers[step->inputs[i]]) {
        Integers shape = shapeOf(x);
        shape[concat.axis] = 1;
        require(block->shape == shape && block->type == x.type, "a fill has the wrong shape");
        for (const double value : block->values) setFill(x, value);
        joined.rows.emplace_back();
        continue;
      }
      Evaluation part = i == 0 ? x : *data[step->inputs[i]];
      require(differingAxis(x, part).value_or(concat.axis) == concat.axis && part.grid == x.grid &&
                  part.fill == x.fill,
              "it joins unlike tensors", false);
      x.spreadsInfinity |= part.spreadsInfinity;
      x.error = std::max(x.error, part.error);
      const Sampling& sampling = *samplingOf(part, concat.axis);
      for (int64_t output = 0; output < sampling.size(); ++output)
        joined.rows.push_back(sampling.row(output, scratch));
    }
    samplingOf(x, concat.axis) = std::make_shared<Sampling>(std::move(joined));
  }

  static void follow(const op::Reshape& reshape, Evaluation& x) {
    Integers shape = shapeOf(x);
    shape.resize(reshape.shape.size());
    std::ranges::transform(reshape.shape, shape, shape.begin(),
                           [](int64_t given, int64_t old) { return given == 0 ? old : given; });
    x.merged = reshape.merged;
    require(std::reduce(x.merged.begin(), x.merged.end()) == x.axes.size() && shapeOf(x) == shape,
            "a Reshape does more than merge and split the node's axes");
  }

  static void follow(const op::Transpose& transpose, Evaluation& x) {
    Evaluation before = x;
    require(std::ranges::is_permutation(transpose.perm, swapWithLast(0, x.merged.size())),
            "its perm is no permutation");
    auto next = x.axes.begin();
    for (size_t i = 0; i < x.merged.size(); ++i) {
      const auto axis = static_cast<size_t>(transpose.perm[i]);
      next = std::copy_n(samplingsFrom(before, axis), x.merged[i] = before.merged[axis], next);
    }
  }

  // In DCR order, each position in a block has its own range of channels.
  static void follow(const op::DepthToSpace& spread, Evaluation& x) {
    const int64_t block = spread.blocksize;
    const Sampling depth = *samplingOf(x, 1);
    const int64_t channels = depth.size() / (block * block);
    require(x.merged.size() == 4 && channels * block * block == depth.size(),
            "its blocksize does not fit");
    Row first;
    Row other;
    for (int64_t i = 0; i < depth.size(); ++i)
      require(distance(depth.row(i, other), depth.row(i % channels, first)) == 0,
              "a block's pixels differ", false);
    pick(x, 1, channels, [](int64_t i) { return i; });
    for (const size_t axis : {size_t{2}, size_t{3}})
      pick(x, axis, samplingOf(x, axis)->size() * block, [&](int64_t i) { return i / block; });
  }

  void follow(const op::Conv& conv, Evaluation& x) const {
    const Constant& weights = operand();
    const Integers shape = shapeOf(x);
    const size_t axes = conv.strides.size();
    require(shape.size() == axes + 2 && weights.shape.size() == axes + 2 &&
                conv.group == shape[1] && weights.shape[0] == shape[1] && weights.shape[1] == 1,
            "it mixes channels");
    beginArithmetic(x, weights.type, std::ranges::count(weights.values, 0.0) > 0);
    const std::vector<Numbers> kernels = kernelsOf(conv, weights, x.residual);
    for (size_t axis = 0; axis < axes; ++axis) {
      const int64_t length = shape[axis + 2];
      const int64_t size = std::ssize(kernels[axis]);
      const int64_t stride = conv.strides[axis];
      const int64_t cut = conv.pads[axis];
      require(conv.transposed || (cut == 0 && conv.pads[axes + axis] == 0), "it pads with zeros");
      Rows rows;
      for (int64_t start = 0; !conv.transposed && start + size <= length; start += stride)
        rows.push_back({start, kernels[axis]});
      const int64_t end =
          conv.transposed ? (length - 1) * stride + size - conv.pads[axes + axis] : 0;
      for (int64_t output = cut; output < end; ++output) {
        Row& row =
            rows.emplace_back(Row{std::max<int64_t>(0, (output - size + stride) / stride), {}});
        while (row.end() <= std::min(output / stride, length - 1))
          row.weights.push_back(kernels[axis][static_cast<size_t>(output - row.end() * stride)]);
        require(!row.isOutside(), "an output reads nothing");
      }
      resample(x, axis + 2, std::move(rows));
    }
  }

  static void follow(const op::AveragePool& pool, Evaluation& x) {
    const Integers shape = shapeOf(x);
    require(shape.size() == pool.kernel.size() + 2, "its window has the wrong rank");
    beginArithmetic(x, x.type, true);
    for (size_t axis = 0; axis < pool.kernel.size(); ++axis) {
      const int64_t size = pool.kernel[axis];
      Rows rows;
      for (int64_t start = 0; start + size <= shape[axis + 2]; start += pool.strides[axis])
        rows.push_back({start, Numbers(static_cast<size_t>(size), 1 / static_cast<double>(size))});
      resample(x, axis + 2, std::move(rows));
    }
  }

  void follow(const op::MatMul& product, Evaluation& x) const {
    const Constant& matrix = operand();
    const size_t summed = product.fromLeft ? 1 : 0;
    require(matrix.shape.size() == 2 && x.merged.size() > summed, "its matrix has the wrong rank");
    const size_t axis = x.merged.size() - 1 - summed;
    require(matrix.shape[summed] == shapeOf(x)[axis], "its matrix has the wrong shape");
    beginArithmetic(x, matrix.type, true);
    Rows rows(static_cast<size_t>(matrix.shape[1 - summed]));
    const auto columns = static_cast<size_t>(matrix.shape[1]);
    for (size_t i = 0; i < matrix.values.size(); ++i) {
      if (matrix.values[i] == 0) continue;
      const std::array place{i / columns, i % columns};
      rows[place.at(1 - summed)].add({static_cast<int64_t>(place.at(summed)), {1}},
                                     matrix.values[i]);
    }
    require(std::ranges::none_of(rows, &Row::isOutside), "an output reads nothing");
    resample(x, axis, std::move(rows));
  }

  void follow(const op::Elementwise& elementwise, Evaluation& x) {
    if (elementwise.name == "Mul" || elementwise.name == "Div") {
      const auto& [type, shape, factors] = operand();
      const size_t axis = x.merged.size() - shape.size();
      require(!shape.empty() && shape[0] == samplingOf(x, axis)->size() &&
                  shape[0] == std::ssize(factors),
              "its weights do not lie along one axis");
      beginArithmetic(x, type, std::ranges::count(factors, 0.0) > 0);
      Rows rows;
      for (const double factor : factors)
        rows.push_back({std::ssize(rows), {elementwise.name == "Mul" ? factor : 1 / factor}});
      resample(x, axis, std::move(rows));
      return;
    }
    require((elementwise.name == "Add" || elementwise.name == "Sub") && data[step->inputs.back()],
            "it is not linear", false);
    Evaluation other = *data[step->inputs.back()];
    beginArithmetic(other, x.type, true);
    beginArithmetic(x, other.type, true);
    const size_t axis = differingAxis(x, other).value_or(0);
    auto& sum = samplingOf(x, axis);
    const Sampling& term = *samplingOf(other, axis);
    require(sum->size() == term.size(), "it adds tensors of different shapes");
    // Copying the sum for each of thousands of taps would take quadratic time.
    if (sum.use_count() > 1 || sum->formula)
      pick(x, axis, sum->size(), [](int64_t i) { return i; });
    Row scratch;
    for (int64_t output = 0; Row& row : sum->rows)
      row.add(term.row(output++, scratch), elementwise.name == "Add" ? 1 : -1);
    x.error += other.error;
    x.residual += other.residual;
  }

  void follow(const op::WeightedMean& sum, Evaluation& x) const {
    const Constant& indices = operand(1, 2);
    const Constant& weights = operand(2, 2);
    require(isIndex(indices.type) && indices.shape.size() == 2 && indices.shape == weights.shape &&
                !indices.values.empty(),
            "its indices and weights are no matrices of one shape");
    beginArithmetic(x, weights.type, true);
    const auto length = static_cast<double>(samplingOf(x, sum.axis)->size());
    Rows rows(static_cast<size_t>(indices.shape[1]));
    Numbers totals(rows.size());
    for (size_t i = 0; i < weights.values.size(); ++i) totals[i % rows.size()] += weights.values[i];
    Row tap{0, {1}};
    for (size_t i = 0; i < indices.values.size(); ++i) {
      require(indices.values[i] >= 0 && indices.values[i] < length, "an index is out of range");
      tap.first = static_cast<int64_t>(indices.values[i]);
      rows[i % rows.size()].add(tap, weights.values[i] / totals[i % rows.size()]);
    }
    resample(x, sum.axis, std::move(rows));
  }

  void follow(const op::Fill& fill, Evaluation& x) const {
    const Constant& keeps = operand();
    require(keeps.type == ElementType::Bool &&
                keeps.shape == Integers{samplingOf(x, fill.axis)->size()},
            "its condition does not lie along the axis");
    pick(x, fill.axis, keeps.shape[0], [&](int64_t i) {
      return keeps.values[static_cast<size_t>(i)] != 0 ? std::optional(i) : std::nullopt;
    });
    setFill(x, fill.value);
  }

  // The value that the parameter has in the run that the sample describes.
  [[nodiscard]] Constant valueOf(const op::Parameter& parameter) const {
    const bool isRoi = parameter.list == node.roi;
    const std::vector<size_t> listed = (node.rank() > 0 ? node : sample).listedAxes();
    const int64_t count = std::ssize(listed);
    const ElementType type = parameter.type;
    require(parameter.list != nullptr && (isRoi || parameter.list == node.parameter) &&
                parameter.position >= 0 && parameter.position < (isRoi ? 2 : 1) * count &&
                (node.bySizes && !isRoi ? isIndex(type) : type == ElementType::Float),
            "it reads what is no scale, size or roi of the node");
    const Axis& axis = sample.axes.at(listed[static_cast<size_t>(parameter.position % count)]);
    const Term& bound = parameter.position < count ? axis.roiStart : axis.roiEnd;
    return Constant::scalar(type, roundedTo(type, (isRoi ? bound : axis.scaleOrSize).factor));
  }

  void follow(const op::Cast& cast, Evaluation& x) const {
    using enum ElementType;
    const bool picks = node.kernel.mode == Mode::Nearest;
    const double highest = rangeOf(node.type).second;
    const bool widens = cast.to == Float ? node.type != Double && highest <= 0x1p24
                                         : cast.to == Double && (highest <= 0x1p53 || !picks);
    require(cast.to == node.type || widens, "a Cast loses digits");
    require(picks || cast.rounds || !isInteger(cast.to), "a Cast truncates interpolated values");
    x.isRounded |= cast.rounds;
    x.type = cast.to;
    const auto [low, high] = rangeOf(cast.to);
    if (x.fill)
      x.fill = roundedTo(cast.to,
                         cast.rounds ? std::clamp(std::nearbyint(*x.fill), low, high) : *x.fill);
  }

  void follow(const op::Quantize& quantize, Evaluation& x) const {
    require(plan.quantization.has_value(), "it quantizes a float model");
    x.type = quantize.grid.type;
    if (std::exchange(x.grid, quantize.grid) == quantize.grid) return;
    const Bounds bounds = x.boundsFor(plan.quantization->input.bounds());
    const double beyond = bounds.beyond(quantize.grid.bounds());
    const bool isOutputGrid = quantize.grid == plan.quantization->output;
    // A term whose weights are all 0 is 0 on any grid.
    const double rounding = bounds.beyond({}) > 0 ? quantize.grid.scale / 2 : 0;
    x.error += std::max(rounding, isOutputGrid ? 0 : beyond + x.clipped);
    x.clipped = isOutputGrid ? beyond : 0;
  }

  static void follow(const op::Dequantize& dequantize, Evaluation& x) {
    require(x.grid == dequantize.grid && x.type == x.grid->type, "a DQ does not match its Q");
    x.type = ElementType::Float;
  }

  void follow(const Resize& written, Evaluation& x) const {
    auto resize = atSample(written, termsOf(shapeOf(x)), node, sample);
    require(resize.has_value(), "its scales, sizes or roi cannot be written", false);
    if (execution.misread != nullptr) execution.misread(*resize);
    if (resize->kernel.mode != Mode::Nearest) {
      beginInterpolating(x);
      x.spreadsInfinity = true;
      x.isRounded = isInteger(x.type);
    }
    for (const size_t axis : resize->changedAxes()) {
      const auto table = resize->table(axis, execution.arithmetic);
      require(table.has_value(), "an axis has no table", false);
      if (auto& sampling = samplingOf(x, axis); sampling->isUntouched() && x.error == 0) {
        sampling = std::make_shared<Sampling>(Sampling{sampling->source, table});
      } else {
        resample(x, axis, table->rows());
      }
      // Coordinates are monotonic, so only the ends can be outside.
      Row row;
      for (const int64_t output : {int64_t{0}, table->size() - 1}) {
        table->fill(output, row);
        if (row.isOutside()) setFill(x, resize->kernel.extrapolation);
      }
    }
  }

  static void follow(const auto& /*other*/, Evaluation& /*x*/) {
    require(false, "an operation cannot take data");
  }

 private:
  [[nodiscard]] const Constant& operand(size_t index = 1, size_t count = 1) const {
    require(step->inputs.size() == count + 1 && numbers[step->inputs[index]] != nullptr,
            "an operand depends on the data", false);
    return *numbers[step->inputs[index]];
  }

  // The result of a sum or a Concat has one table per axis only if the operands differ on at most
  // one axis.
  static std::optional<size_t> differingAxis(Evaluation& x, Evaluation& y) {
    require(x.merged == y.merged && x.type == y.type, "it combines unlike tensors");
    std::optional<size_t> found;
    for (size_t axis = 0; axis < x.merged.size(); ++axis) {
      const auto first = samplingsFrom(x, axis);
      if (std::equal(first, first + static_cast<ptrdiff_t>(x.merged[axis]), samplingsFrom(y, axis)))
        continue;
      require(!found && samplingOf(x, axis)->source == samplingOf(y, axis)->source,
              "it combines tensors that differ on two axes", false);
      found = axis;
    }
    return found;
  }
};

}  // namespace

Bounds Evaluation::boundsFor(Bounds inputs) const {
  for (const auto& axis : axes) inputs = axis->boundsFor(inputs);
  return fill ? inputs.including({*fill, *fill}) : inputs;
}

Evaluation evaluate(const Plan& plan, const Resize& node, const Resize& sample,
                    const Execution& execution,
                    const std::function<void(StepId, const Evaluation&)>& observe) {
  Evaluator evaluator{plan, node, sample, execution};
  auto& data = evaluator.data;
  auto& numbers = evaluator.numbers;
  Evaluation& input =
      data[0].emplace(Evaluation{{}, std::vector<size_t>(sample.rank(), 1), node.type});
  for (const Axis& axis : sample.axes) {
    const Table copy({}, {axis.input.integer(), axis.input.integer()});
    input.axes.push_back(std::make_shared<Sampling>(Sampling{input.axes.size(), copy}));
  }
  if (plan.quantization) input.grid = plan.quantization->input;

  std::vector<size_t> readers(plan.steps.size());
  for (const Step& step : plan.steps) {
    for (const StepId read : step.inputs) ++readers[read];
  }
  std::vector<std::optional<Constant>> computed(plan.steps.size());
  for (StepId id = 1; id < plan.steps.size(); ++id) {
    const Step& step = *(evaluator.step = &plan.steps[id]);
    numbers[id] = step.as<Constant>();
    if (numbers[id] != nullptr) continue;
    if (auto& first = data[step.inputs[0]]; !first) {
      std::vector<const Constant*> operands(step.inputs.size());
      std::ranges::transform(step.inputs, operands.begin(),
                             [&](StepId read) { return numbers[read]; });
      if (std::ranges::count(operands, nullptr) == 0)
        computed[id] = computeExpression(step.operation, operands);
      require(computed[id].has_value(), "an expression cannot be computed", false);
    } else if (const auto* length = step.as<op::Length>()) {
      computed[id] = Constant::scalar(
          length->type, static_cast<double>(samplingOf(*first, length->axis)->size()));
    } else if (const auto* parameter = step.as<op::Parameter>()) {
      computed[id] = evaluator.valueOf(*parameter);
    } else {
      data[id] = readers[step.inputs[0]] == 1 ? std::move(first) : first;
      std::visit([&](const auto& operation) { evaluator.follow(operation, *data[id]); },
                 step.operation);
      if (observe) observe(id, *data[id]);
    }
    if (computed[id]) numbers[id] = &*computed[id];
    for (const StepId read : step.inputs) {
      if (--readers[read] > 0) continue;
      data[read].reset();
      computed[read].reset();
    }
  }
  require(data.back().has_value(), "its result does not depend on the data");
  return std::move(*data.back());
}

Evaluation evaluate(Resize sample, const Execution& execution) {
  sample.parameter = sample.roi = nullptr;
  sample.spelling.axes.reset();
  return evaluate(Plan::of(sample), sample, sample, execution);
}

}  // namespace resize_fix
