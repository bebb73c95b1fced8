#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "lib/resize/kernel.h"

// On each axis, every output of a Resize is a weighted sum of a few adjacent inputs. This is the
// only place that computes those inputs and weights, for every opset and attribute.
namespace resize_fix {

// An exact scale.
struct Ratio {
  int64_t numerator = 1;
  int64_t denominator = 1;

  static Ratio of(int64_t numerator, int64_t denominator);
  // What a scale from 2^-32 to 2^32 means: the simplest fraction that rounds to it, so 1/3 for
  // 0.33333334.
  static Ratio of(float scale);
  [[nodiscard]] double value() const {
    return static_cast<double>(numerator) / static_cast<double>(denominator);
  }
  bool operator==(const Ratio&) const = default;
};

// A roi as simple fractions, if it can be written that way: 0.3f to 0.9f is 3/10 to 9/10. On a
// dynamic dimension, the roi is taken to mean these fractions.
struct PlainRoi {
  int64_t start;
  int64_t end;
  int64_t denominator;

  static std::optional<PlainRoi> of(double start, double end);
  bool operator==(const PlainRoi&) const = default;
};

// With any other roi on a dynamic dimension, the first and last coordinate are rounded down to a
// multiple of 1 / kPartsOfInput, so that a graph can compute them in integers.
constexpr int64_t kPartsOfInput = int64_t{1} << 22;

// One axis, with its dimensions known.
struct Span {
  int64_t input = 1;
  int64_t output = 1;
  Ratio scale{};
  double roiStart = 0;
  double roiEnd = 1;
  // The float32 that `scale` stands for; 0 for sizes.
  float written = 0;
  // The size is a sample of a dynamic one. In that case the exact fraction alone decides which
  // input is copied.
  bool isSample = false;

  bool operator==(const Span&) const = default;
};

class Table;

// How a coordinate is computed. This matters only where the last bit decides which input is
// nearest, or whether an output of a crop lies outside the input. Elsewhere the difference is only
// a rounding error of the type.
struct Arithmetic {
  enum class Formula : uint8_t {
    Exact,
    SummedInDouble,     // adds up the stride from the first centre, as Pillow does
    Float32,            // divides by the scale, as ONNX Runtime does
    Float32Throughout,  // also half_pixel_symmetric in float32, and a crop's extent first
    Float32Tolerant,    // as Float32, but treats a value within 1e-6 of a half as a half
    Float32ByStep,      // multiplies by the stride between outputs, as TensorFlow does
    Float32Fused,       // the same, with a fused multiply and add
    Float32ByInverse,   // multiplies by 1 / scale, as a GPU may divide
  };
  using enum Formula;

  // A backend's own way to find the nearest input, which is defined in that backend's file.
  struct Nearest {
    int64_t (*inputOf)(const Table& table, int64_t output);
    // Float32 is exact where the scale is a power of two, so most tables need not call `inputOf`.
    bool isExactAtPowersOfTwo;
  };

  constexpr Arithmetic(Formula base, const Nearest* own = nullptr) : formula(base), nearest(own) {}
  bool operator==(const Arithmetic&) const = default;

  Formula formula;
  const Nearest* nearest;
};

// One output: weights for the inputs from `first` on. It has none if it lies outside a crop.
struct Row {
  int64_t first = 0;
  std::vector<double> weights;

  [[nodiscard]] bool isOutside() const { return weights.empty(); }
  [[nodiscard]] int64_t end() const { return first + std::ssize(weights); }
  [[nodiscard]] double weightOf(int64_t input) const {
    return input >= first && input < end() ? weights[static_cast<size_t>(input - first)] : 0;
  }
  void add(const Row& other, double factor);
  // Moves the weights of inputs beyond either edge onto that edge.
  void clampTo(int64_t length);
};

using ListedRows = std::shared_ptr<const std::vector<Row>>;

// The most that two rows' results can differ, as a share of the range of the data.
double distance(const Row& first, const Row& second);

// The rounding error that float32 causes in a weight whose coordinate is in the hundreds.
constexpr double kWeightTolerance = 3e-5;

// The sampling table of one axis. Rows are computed on demand, so comparing stops early.
class Table {
 public:
  Table(const Kernel& kernel, const Span& span, Arithmetic arithmetic = Arithmetic::Exact);
  // A table that no formula gives.
  Table(const Span& span, ListedRows rows)
      : span_(span), arithmetic_(Arithmetic::Exact), listed_(std::move(rows)) {}

  [[nodiscard]] const Kernel& kernel() const { return kernel_; }
  [[nodiscard]] const Span& span() const { return span_; }
  [[nodiscard]] int64_t size() const { return span_.output; }
  // An upper bound on the weights in all rows.
  [[nodiscard]] double entries() const;
  void fill(int64_t output, Row& row) const;
  [[nodiscard]] std::vector<Row> rows() const;

  [[nodiscard]] bool isIdentity() const;
  // Whether the formula makes the table the identity at every size, and not only at this one.
  [[nodiscard]] bool copies() const { return copies_; }
  // The first output that differs by more than `tolerance`; 0 if the sizes differ.
  [[nodiscard]] std::optional<int64_t> firstDifference(const Table& other,
                                                       double tolerance = kWeightTolerance) const;

  // The parts of the float32 formulas, from which a backend builds its Arithmetic::Nearest.
  [[nodiscard]] float floatStep() const;
  [[nodiscard]] float floatCoordinate(int64_t output) const;
  [[nodiscard]] int64_t roundFloat(double coordinate) const;

  bool operator==(const Table&) const = default;

 private:
  struct Coordinate;
  [[nodiscard]] std::optional<int64_t> compareRows(const Table& other, double tolerance) const;
  [[nodiscard]] Coordinate exactCoordinate(int64_t output, const Ratio& scale) const;
  [[nodiscard]] int64_t round(const Coordinate& x) const;
  [[nodiscard]] int64_t nearest(int64_t output) const;
  [[nodiscard]] bool isOutside(int64_t output) const;
  [[nodiscard]] double stretch() const;
  void interpolate(int64_t output, Row& row) const;

  Kernel kernel_;
  Span span_;
  Arithmetic arithmetic_;
  ListedRows listed_;
  std::optional<PlainRoi> plainRoi_;
  bool roundsEndsOfRoi_ = false;
  bool copies_ = false;
};

}  // namespace resize_fix
