#include "lib/plan/expression.h"

#include <cmath>
#include <functional>
#include <numeric>

#include "lib/support/limits.h"

namespace resize_fix {

namespace {

// A dense matrix for the largest sample has more elements than the limit for a table allows.
constexpr int64_t kMostElements = 8 * limits::kTableEntries;

int64_t countOf(const Integers& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

// How far apart the elements of `tensor` are along each axis of a result of this rank.
Integers stridesOf(const Constant& tensor, size_t rank) {
  Integers strides(rank);
  int64_t stride = 1;
  for (size_t axis = tensor.shape.size(); axis-- > 0; stride *= tensor.shape[axis])
    strides[rank - tensor.shape.size() + axis] = tensor.shape[axis] == 1 ? 0 : stride;
  return strides;
}

template <typename Function>
std::optional<Constant> broadcast(const Constant& left, const Constant& right, Function function) {
  const size_t rank = std::max(left.shape.size(), right.shape.size());
  Constant result{left.type, Integers(rank, 1), {}};
  for (const Constant* operand : {&left, &right}) {
    for (size_t axis = rank - operand->shape.size(); const int64_t length : operand->shape) {
      int64_t& common = result.shape[axis++];
      if (length != 1 && common != 1 && length != common) return std::nullopt;
      if (length != 1) common = length;
    }
  }
  if (left.type != right.type || countOf(result.shape) > kMostElements) return std::nullopt;
  if (rank == 0) return Constant::scalar(left.type, function(left.values[0], right.values[0]));

  result.values.resize(static_cast<size_t>(countOf(result.shape)));
  const Integers leftStrides = stridesOf(left, rank);
  const Integers rightStrides = stridesOf(right, rank);
  const int64_t width = result.shape.back();
  for (int64_t row = 0; row * width < std::ssize(result.values); ++row) {
    const double* a = left.values.data();
    const double* b = right.values.data();
    int64_t rest = row;
    for (size_t axis = rank - 1; axis-- > 0; rest /= result.shape[axis]) {
      a += rest % result.shape[axis] * leftStrides[axis];
      b += rest % result.shape[axis] * rightStrides[axis];
    }
    double* values = result.values.data() + row * width;
    for (int64_t i = 0; i < width; ++i)
      values[i] = function(a[i * leftStrides.back()], b[i * rightStrides.back()]);
  }
  return result;
}

std::optional<Constant> compute(std::string_view name, const Constant& left,
                                const Constant& right) {
  if (name == "Add") return broadcast(left, right, std::plus());
  if (name == "Sub") return broadcast(left, right, std::minus());
  if (name == "Mul") return broadcast(left, right, std::multiplies());
  if (name == "Div") return broadcast(left, right, std::divides());
  if (name == "Min")
    return broadcast(left, right, [](double a, double b) { return std::min(a, b); });
  if (name == "Max")
    return broadcast(left, right, [](double a, double b) { return std::max(a, b); });
  if (name == "Relu")
    return broadcast(left, left, [](double a, double) { return std::max(a, 0.0); });
  if (name == "Abs") return broadcast(left, left, [](double a, double) { return std::abs(a); });
  if (name == "Floor") return broadcast(left, left, [](double a, double) { return std::floor(a); });
  if (name == "Ceil") return broadcast(left, left, [](double a, double) { return std::ceil(a); });
  auto truths = broadcast(left, right, [isLess = name == "Less"](double a, double b) {
    return static_cast<double>(isLess ? a < b : a == b);
  });
  if (truths) truths->type = ElementType::Bool;
  return truths;
}

Constant meanOfRows(const Constant& rows) {
  Constant sum{rows.type, {rows.shape.begin() + 1, rows.shape.end()}, {}};
  sum.values.resize(static_cast<size_t>(countOf(sum.shape)));
  for (size_t i = 0; i < rows.values.size(); ++i)
    sum.values[i % sum.values.size()] += rows.values[i];
  for (double& value : sum.values) value /= static_cast<double>(rows.shape[0]);
  return sum;
}

std::optional<Constant> reshaped(Constant tensor, Integers shape) {
  for (size_t axis = 0; axis < std::min(shape.size(), tensor.shape.size()); ++axis) {
    if (shape[axis] == 0) shape[axis] = tensor.shape[axis];
  }
  if (const int64_t others = -countOf(shape); others > 0)
    std::ranges::replace(shape, -1, std::ssize(tensor.values) / others);
  tensor.shape = std::move(shape);
  return countOf(tensor.shape) == std::ssize(tensor.values) ? std::optional(tensor) : std::nullopt;
}

void roundAsStored(Constant& tensor) {
  const auto roundBy = [&](auto rounded) {
    std::ranges::transform(tensor.values, tensor.values.begin(), rounded);
  };
  if (tensor.type == ElementType::Float) {
    roundBy([](double value) { return static_cast<float>(value); });
  } else if (isInteger(tensor.type)) {
    roundBy([](double value) {
      return std::abs(value) < 0x1p62 ? static_cast<double>(static_cast<int64_t>(value)) : value;
    });
  } else {
    roundBy([&](double value) { return roundedTo(tensor.type, value); });
  }
}

}  // namespace

std::optional<Constant> computeExpression(const Operation& operation,
                                          const std::vector<const Constant*>& inputs) {
  const Constant& first = *inputs.front();
  std::optional<Constant> result;
  if (const auto* elementwise = std::get_if<op::Elementwise>(&operation)) {
    result = compute(elementwise->name, first, *inputs.back());
  } else if (const auto* cast = std::get_if<op::Cast>(&operation);
             cast != nullptr && !cast->rounds) {
    result = {cast->to, first.shape, first.values};
  } else if (const auto* dequantize = std::get_if<op::Dequantize>(&operation)) {
    result = {ElementType::Float, first.shape, first.values};
    for (double& value : result->values) value = dequantize->grid.dequantize(value);
  } else if (const auto* reshape = std::get_if<op::Reshape>(&operation)) {
    result = reshaped(first, reshape->shape);
  } else if (std::holds_alternative<op::ReduceMean>(operation) && !first.shape.empty()) {
    result = meanOfRows(first);
  } else if (const auto* check = std::get_if<op::AssertAtMost>(&operation)) {
    if (first.shape.empty() && first.values[0] <= static_cast<double>(check->most))
      result = Constant::scalar(ElementType::Int32, 0);
  } else if (const auto* lookup = std::get_if<op::Lookup>(&operation)) {
    const auto isInTable = [&](double value) {
      return toInteger(value) >= lookup->low && toInteger(value) <= lookup->high;
    };
    if (isInteger(first.type) && std::ranges::all_of(first.values, isInTable))
      result = {lookup->type, first.shape, first.values};
  } else if (std::holds_alternative<op::Range>(operation) && first.shape.empty() &&
             first.type == ElementType::Int64 && first.values[0] <= limits::kTableEntries) {
    result =
        Constant::list(first.type, Numbers(static_cast<size_t>(std::max(first.values[0], 0.0))));
    std::iota(result->values.begin(), result->values.end(), 0.0);
  }
  if (!result) return result;
  roundAsStored(*result);
  const auto fits = [](double value) { return std::abs(value) <= INT32_MAX; };
  const bool overflows =
      result->type == ElementType::Int32 && !std::ranges::all_of(result->values, fits);
  return overflows ? std::nullopt : result;
}

}  // namespace resize_fix
