// Random nodes, inferred and folded by the graph layer and run by ONNX Runtime. Whatever we claim
// to know must be what it gave. --gtest_random_seed=N tries other nodes.
#include <fmt/ranges.h>

#include <cmath>
#include <functional>
#include <numeric>
#include <random>

#include "lib/graph/graph.h"
#include "lib/resize/read.h"
#include "tests/unit/support/fixed.h"
#include "tests/unit/support/scratch.h"

namespace resize_fix::test {
namespace {

using enum ElementType;

// Writes a model whose last node is the one on trial. Its input x has two dynamic lengths, on
// which the operands may depend.
class Sample {
 public:
  explicit Sample(std::mt19937& random)
      : lengths{1, 1, between(random, 5, 9), between(random, 10, 14)}, random_(random) {}

  int64_t between(int64_t low, int64_t high) { return between(random_, low, high); }
  bool chance(int oneIn) { return between(1, oneIn) == 1; }
  template <typename T>
  T pick(const std::vector<T>& choices) {
    return choices[random_() % choices.size()];
  }
  Integers several(int64_t count, int64_t low, int64_t high) {
    Integers values(static_cast<size_t>(count));
    for (int64_t& value : values) value = between(low, high);
    return values;
  }
  Integers shape(int64_t leastRank = 0) {
    return several(between(leastRank, 3), chance(12) ? 0 : 1, 3);
  }
  int64_t axisOf(const Integers& shape) {
    return between(-std::ssize(shape), std::ssize(shape) - 1);
  }
  Integers someAxes(int64_t rank, int64_t count) {
    Integers axes;
    while (std::ssize(axes) < rank)
      axes.insert(axes.begin() + between(0, std::ssize(axes)), std::ssize(axes));
    axes.resize(static_cast<size_t>(count));
    for (int64_t& axis : axes) axis -= negativeAxes && chance(2) ? rank : 0;
    return axes;
  }

  static std::string nameOf(ElementType type) {
    return type == Float ? "float" : resize_fix::nameOf(type);
  }

  std::string add(const std::string& op, const std::vector<std::string>& inputs, int outputs = 1) {
    results.clear();
    while (std::ssize(results) < outputs) results.push_back(fmt::format("v{}", names_++));
    nodes_ += fmt::format("{} = {}({})\n", fmt::join(results, ", "), op, fmt::join(inputs, ", "));
    return results[0];
  }
  template <typename Values>
  std::string literal(ElementType type, const Integers& shape, const Values& values) {
    const std::string axes = shape.empty() ? "" : fmt::format("[{}]", fmt::join(shape, ","));
    return add(
        fmt::format("Constant<value = {}{} {{{}}}>", nameOf(type), axes, fmt::join(values, ",")),
        {});
  }
  std::string list(const Integers& values) { return literal(Int64, {std::ssize(values)}, values); }
  std::string cast(const std::string& value, ElementType type) {
    return add(fmt::format("Cast<to = {}>", static_cast<int>(type)), {value});
  }

  // Constants, or now and then multiples of x's lengths.
  std::string operand(ElementType type, const Integers& shape) {
    int64_t count = 1;
    for (const int64_t length : shape) count *= length;
    if (type != Bool && chance(4)) {
      const std::string picked =
          add("Gather", {add("Shape", {"x"}), literal(Int64, shape, several(count, 1, 3))});
      return cast(add("Mul", {picked, literal(Int64, shape, several(count, 1, 4))}), type);
    }
    std::vector<std::string> values;
    while (std::ssize(values) < count) values.push_back(number(type));
    return literal(type, shape, values);
  }

  [[nodiscard]] std::string text(bool dynamic) const {
    const std::string image = dynamic ? "h,w" : fmt::format("{},{}", lengths[2], lengths[3]);
    return fmt::format("g (float[1,1,{}] x) => ({}) {{\n{}}}", image, fmt::join(results, ", "),
                       nodes_);
  }

  Integers lengths;
  std::vector<std::string> results;
  int opset = 19;
  bool negativeAxes = true;

 private:
  static int64_t between(std::mt19937& random, int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random() % static_cast<uint64_t>(high - low + 1));
  }

  std::string number(ElementType type) {
    if (type == Bool) return std::to_string(between(0, 1));
    if (isFloating(type)) {
      const double value =
          chance(2) ? static_cast<double>(between(-6, 12)) / 2
                    : pick<double>({1.0 / 3, 0.1, -0.0, -0.7, 1.001, 7.3, 300, 6e4, 1e30});
      return type == Float16 ? std::to_string(toFloat16Bits(value))
                             : fmt::format("{:#.17g}", value);
    }
    const auto [lowest, highest] = rangeOf(type);
    const int64_t value =
        chance(6) ? pick<int64_t>({INT64_MAX, INT64_MAX - 1, -INT64_MAX, (1LL << 53) + 1, 1LL << 53,
                                   (1 << 24) + 1, 50'000, 100})
                  : between(-7, 9);
    // The lowest value over -1 would stop the process.
    return std::to_string(
        std::clamp(value, lowest < 0 ? toInteger(lowest) + 1 : 0, toInteger(highest)));
  }

  std::mt19937& random_;
  std::string nodes_;
  int names_ = 0;
};

// The term's value on this run; nothing if it is unknown, or rests on a symbol that is not x's.
std::optional<double> valueOf(Term term, Graph& graph, const Integers& lengths) {
  const Terms symbols = graph.facts(*graph.main().inputs[0]).shape.value_or(Terms());
  for (size_t axis = 2; axis < 4; ++axis) {
    while (!term.isConstant() && !symbols[axis].isConstant()) {
      const Term rest = graph.symbols().divide(term, symbols[axis]);
      if (rest.isUnknown()) break;
      term = {rest.factor * static_cast<double>(lengths[axis]), rest.symbol};
    }
  }
  return term.isConstant() ? std::optional(term.factor) : std::nullopt;
}

// Returns how many values and lengths were known.
int compare(const Sample& sample, bool dynamic) {
  const std::string model = parseModel(sample.text(dynamic), sample.opset);
  std::vector<Constant> outputs;
  try {
    outputs = runModel(model, {{"x", shaped(sample.lengths)}}, false);
  } catch (const std::exception&) {
    return 0;
  }
  const Scratch scratch;
  ModelFile file(scratch.write("model.onnx", model));
  Graph graph(file, inferenceFor);
  int known = 0;
  const auto expectAgree = [&](const Terms& ours, const Numbers& theirs, const char* what) {
    ASSERT_EQ(ours.size(), theirs.size()) << what << " of " << sample.text(dynamic);
    for (size_t i = 0; i < ours.size(); ++i) {
      const auto value = valueOf(ours[i], graph, sample.lengths);
      if (!value) continue;
      ++known;
      ASSERT_TRUE(*value == theirs[i] || (std::isnan(*value) && std::isnan(theirs[i])))
          << fmt::format("{} {} is {}, not {}, at opset {} with x {} in {}", what, i, theirs[i],
                         *value, sample.opset, sample.lengths, sample.text(dynamic));
    }
  };
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Facts& facts = graph.facts(*graph.main().outputs[i]);
    const Integers& shape = outputs[i].shape;
    if (facts.shape) expectAgree(*facts.shape, {shape.begin(), shape.end()}, "length");
    // For a folded operator, only values count.
    if (dynamic && shape.size() < 4) known = 0;
    if (facts.values) expectAgree(*facts.values, outputs[i].values, "value");
  }
  return known;
}

using Writer = std::function<void(Sample&, const std::string& op, ElementType)>;

void sweep(const std::vector<std::string>& operators, const std::vector<ElementType>& types,
           int rounds, const Writer& write) {
  std::mt19937 random(static_cast<unsigned>(GTEST_FLAG_GET(random_seed)));
  for (const std::string& op : operators) {
    int known = 0;
    for (const ElementType type : types) {
      for (int round = 0; round < rounds; ++round) {
        Sample sample(random);
        write(sample, op, type);
        known += compare(sample, type != Unknown || round % 4 == 0);
      }
    }
    EXPECT_GT(known, 0) << "nothing was compared for " << op;
  }
}

const std::vector kFloats{Float, Double, Float16};
const std::vector kTypes{Float, Double, Float16, Int64,  Int32, Int16,
                         Int8,  UInt64, UInt32,  UInt16, UInt8, Bool};

// Operands that broadcast to one shape.
std::vector<std::string> operands(Sample& sample, const std::vector<ElementType>& types) {
  const Integers whole = sample.shape();
  std::vector<std::string> names;
  for (const ElementType type : types) {
    Integers part(whole.begin() + (sample.chance(3) ? sample.between(0, std::ssize(whole)) : 0),
                  whole.end());
    for (int64_t& length : part) length = sample.chance(4) ? 1 : length;
    names.push_back(sample.operand(type, part));
  }
  return names;
}

TEST(Folding, ArithmeticAgreesWithOnnxRuntime) {
  const auto taking = [](int64_t least, int64_t most) -> Writer {
    return [=](Sample& s, const std::string& op, ElementType type) {
      s.add(op, operands(s, std::vector(static_cast<size_t>(s.between(least, most)), type)));
    };
  };
  sweep({"Add", "Sub", "Mul", "Equal", "Less", "Greater", "LessOrEqual", "GreaterOrEqual"}, kTypes,
        6, taking(2, 2));
  sweep({"Min", "Max"}, kTypes, 12, taking(1, 4));
  sweep({"And", "Or"}, {Bool}, 8, taking(2, 2));
  sweep({"Not"}, {Bool}, 8, taking(1, 1));
  sweep({"Neg", "Abs"}, kTypes, 4, taking(1, 1));
  sweep({"Floor", "Ceil", "Round", "Sqrt", "Reciprocal"}, kFloats, 8, taking(1, 1));
  sweep({"Div", "Mod<fmod = 1>"}, kFloats, 30, taking(2, 2));
  sweep({"Div", "Mod", "Mod<fmod = 1>"}, {kTypes.begin() + 3, kTypes.end() - 1}, 6,
        [](Sample& s, const std::string& op, ElementType type) {
          // Never by 0, which would stop the process.
          const Integers divisor{s.pick<int64_t>({1, 2, 3, 7, rangeOf(type).first < 0 ? -2 : 4})};
          s.add(op, {s.operand(type, s.shape()), s.literal(type, {}, divisor)});
        });
  sweep({"Pow"}, {Float, Double, Float16, Int64, Int32}, 30,
        [](Sample& s, const std::string& op, ElementType type) {
          s.add(op, operands(s, {type, s.pick<ElementType>({type, Float, Int64})}));
        });
  sweep({"Where"}, kTypes, 4, [](Sample& s, const std::string& op, ElementType type) {
    s.add(op, operands(s, {Bool, type, type}));
  });
  // Two in a row, where rounding between them shows.
  sweep({"Mul", "Div"}, kFloats, 30, [](Sample& s, const std::string& op, ElementType type) {
    const auto three = operands(s, {type, type, type});
    s.add(s.pick<std::string>({"Add", "Mul", "Div"}), {s.add(op, {three[0], three[1]}), three[2]});
  });
}

TEST(Folding, CastsAgreeWithOnnxRuntime) {
  sweep({"Cast", "CastLike"}, kTypes, 24, [](Sample& s, const std::string& op, ElementType type) {
    const std::string value = s.operand(type, s.shape());
    const ElementType to = s.pick(kTypes);
    if (op == "Cast") s.cast(value, to);
    if (op == "CastLike") s.add(op, {value, s.operand(to, {1})});
  });
}

void writeSlice(Sample& s, const std::string& data, int64_t rank) {
  const int64_t count = s.between(1, rank);
  const auto bounds = [&] {
    Integers values = s.several(count, -5, 5);
    for (int64_t& value : values) {
      if (s.chance(4)) value = s.pick<int64_t>({INT64_MAX, -INT64_MAX, INT32_MAX, INT32_MIN});
    }
    return values;
  };
  s.opset = s.pick<int>({9, 10, 13});
  s.negativeAxes = s.opset > 10;
  const Integers starts = bounds();
  const Integers ends = bounds();
  const Integers axes = s.someAxes(rank, count);
  if (s.opset == 9) {
    s.add(fmt::format("Slice<starts = {}, ends = {}, axes = {}>", starts, ends, axes), {data});
    return;
  }
  Integers steps;
  while (std::ssize(steps) < count) steps.push_back(s.pick<int64_t>({1, 2, -1, -1, -2, 9}));
  std::vector inputs{data, s.list(starts), s.list(ends), s.list(axes), s.list(steps)};
  inputs.resize(s.pick<size_t>({3, 4, 5, 5, 5}));
  s.add("Slice", inputs);
}

void writeSplit(Sample& s, ElementType type, Integers shape) {
  const int parts = static_cast<int>(s.between(1, 3));
  const Integers split = s.several(parts, 0, 3);
  const int64_t axis = s.axisOf(shape);
  const bool equal = s.chance(2);
  int64_t& length = shape[resolveAxis(axis, shape.size()).value_or(0)];
  length = equal ? s.between(1, 8) : std::accumulate(split.begin(), split.end(), int64_t{0});
  s.opset = s.pick<int>({11, 13, 18});
  std::vector inputs{s.operand(type, shape)};
  std::string more = equal && s.opset == 18 ? fmt::format(", num_outputs = {}", parts) : "";
  if (!equal && s.opset == 11) more = fmt::format(", split = {}", split);
  if (!equal && s.opset > 11) inputs.push_back(s.list(split));
  s.add(fmt::format("Split<axis = {}{}>", axis, more), inputs, parts);
}

// With the axes as an attribute, as an input, or not at all.
void writeWithAxes(Sample& s, const std::string& op, const std::string& data, int64_t rank) {
  s.opset = s.pick<int>({11, 18});
  const int64_t count = s.between(op == "Unsqueeze" ? 1 : 0, std::min<int64_t>(rank, 2));
  const Integers axes = s.someAxes(rank + (op == "Unsqueeze" ? count : 0), count);
  std::vector<std::string> attributes;
  std::vector inputs{data};
  if (op == "ReduceProd") attributes.push_back(fmt::format("keepdims = {}", s.between(0, 1)));
  if (op == "ReduceProd" && s.opset == 18 && s.chance(3))
    attributes.emplace_back("noop_with_empty_axes = 1");
  if (s.opset == 11 && count > 0) attributes.push_back(fmt::format("axes = {}", axes));
  if (s.opset == 18 && (count > 0 || s.chance(2))) inputs.push_back(s.list(axes));
  s.add(attributes.empty() ? op : fmt::format("{}<{}>", op, fmt::join(attributes, ", ")), inputs);
}

void writeMove(Sample& s, const std::string& op, ElementType type) {
  const Integers shape =
      s.shape(op == "Identity" || op == "Expand" || op == "Reshape" || op == "Size" ? 0 : 1);
  const int64_t rank = std::ssize(shape);
  if (op == "Split") return writeSplit(s, type, shape);
  const std::string data = s.operand(type, shape);
  if (op == "Slice") return writeSlice(s, data, rank);
  if (op == "Squeeze" || op == "Unsqueeze" || op == "ReduceProd")
    return writeWithAxes(s, op, data, rank);
  const int64_t axis = rank > 0 ? s.axisOf(shape) : 0;
  const std::string onAxis = fmt::format("{}<axis = {}>", op, axis);
  const size_t index = resolveAxis(axis, shape.size()).value_or(0);
  if (op == "Concat") {
    std::vector parts{data};
    for (Integers other = shape; parts.size() < 4 && !s.chance(3);) {
      other[index] = s.between(0, 2);
      parts.push_back(s.operand(type, other));
    }
    s.add(onAxis, parts);
  } else if (op == "Gather") {
    const Integers picks = s.several(s.between(0, 2), 2, 2);
    const Integers indices =
        s.several(1 << picks.size(), -shape[index], std::max<int64_t>(shape[index] - 1, 0));
    s.add(onAxis, {data, s.literal(s.pick<ElementType>({Int32, Int64}), picks, indices)});
  } else if (op == "Transpose") {
    s.negativeAxes = false;
    s.add(s.chance(3) ? op : fmt::format("Transpose<perm = {}>", s.someAxes(rank, rank)), {data});
  } else if (op == "Expand" || op == "Tile") {
    s.add(op,
          {data, s.list(s.several(op == "Tile" ? rank : s.between(0, 3), s.chance(6) ? 0 : 1, 2))});
  } else if (op == "Reshape") {
    s.add(fmt::format("Reshape<allowzero = {}>", s.between(0, 1)),
          {data, s.list(s.pick<Integers>({{-1}, {0, -1}, {-1, 1, 0}, {2, -1}, {}, {0}}))});
  } else if (op == "Shape") {
    s.add(fmt::format("Shape<start = {}, end = {}>", s.between(-5, 3), s.between(-3, 5)),
          {s.chance(2) ? "x" : data});
  } else {
    s.add(op == "Flatten" ? onAxis : op, {op == "Size" && s.chance(2) ? "x" : data});
  }
}

TEST(Folding, MovesAgreeWithOnnxRuntime) {
  sweep({"Concat", "Gather", "Transpose", "Expand", "Tile", "Identity", "Reshape", "Flatten",
         "Squeeze", "Unsqueeze", "Shape", "Size"},
        kTypes, 5, writeMove);
  sweep({"Slice", "Split"}, kTypes, 20, writeMove);
  sweep({"ReduceProd"}, {Int64, Int32, Float}, 60, writeMove);
  sweep({"Range"}, {Int64, Int32, Int16, Float, Double}, 20,
        [](Sample& s, const std::string& op, ElementType type) {
          const double unit = isFloating(type) ? s.pick<double>({1, 0.1, 0.3}) : 1;
          const auto scalar = [&](int64_t value) {
            return s.literal(type, {}, Numbers{static_cast<double>(value) * unit});
          };
          s.add(op, {scalar(s.between(-9, 9)), scalar(s.between(-9, 9)),
                     scalar(s.pick<int64_t>({1, 2, 3, -1, -4}))});
        });
  sweep({"ConstantOfShape"}, kTypes, 3, [](Sample& s, const std::string& op, ElementType type) {
    const std::string filled = fmt::format("{}<value = {}[1] {{1}}>", op, Sample::nameOf(type));
    s.add(s.chance(5) ? op : filled, {s.list(s.shape())});
  });
}

TEST(Shapes, OfWindowsAgreeWithOnnxRuntime) {
  sweep({"Conv", "ConvTranspose", "MaxPool", "AveragePool", "LpPool"}, {Unknown}, 250,
        [](Sample& s, const std::string& op, ElementType) {
          const bool pools = op.ends_with("Pool");
          s.opset = s.pick<int>({10, 11, 19, 22});
          const Integers kernel = s.several(2, 1, 4);
          const Integers strides = s.several(2, 1, 3);
          std::string attributes = fmt::format("kernel_shape = {}, strides = {}", kernel, strides);
          const auto maybe = [&](bool allowed, const char* name, const auto& value) {
            if (allowed && s.chance(2)) attributes += fmt::format(", {} = {}", name, value);
          };
          const bool automatic = s.chance(2);
          if (automatic)
            attributes += fmt::format(R"(, auto_pad = "{}")",
                                      s.pick<std::string>({"SAME_UPPER", "SAME_LOWER", "VALID"}));
          maybe(!automatic, "pads", s.several(4, 0, std::min(kernel[0], kernel[1]) - 1));
          maybe(!pools || op == "MaxPool" || s.opset >= 19, "dilations", s.several(2, 1, 2));
          maybe(pools && (op != "LpPool" || s.opset >= 19), "ceil_mode", 1);
          maybe(op == "ConvTranspose", "output_padding",
                Integers{s.between(0, strides[0] - 1), s.between(0, strides[1] - 1)});
          maybe(op == "ConvTranspose" && s.chance(3), "output_shape",
                Integers{s.lengths[2] * strides[0], s.lengths[3] * strides[1]});
          std::vector<std::string> inputs{"x"};
          if (!pools)
            inputs.push_back(s.literal(Float, {1, 1, kernel[0], kernel[1]},
                                       s.several(kernel[0] * kernel[1], 1, 1)));
          s.add(fmt::format("{}<{}>", op, attributes), inputs);
        });
}

}  // namespace
}  // namespace resize_fix::test
