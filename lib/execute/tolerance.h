#pragma once

#include "lib/execute/verify_options.h"
#include "lib/graph/graph.h"

// Every tolerance. docs/verify.md lists them.
namespace resize_fix {

struct NodePair;

// |difference| <= absolute + ofLargest * max|expected| + relative * |expected|
struct Tolerance {
  double absolute = 0;
  double ofLargest = 0;
  double relative = 0;
  // The quantization step. It is set only for quantized data.
  std::optional<double> step{};
  // `outliers` is the fraction of the values that may exceed the tolerance, as labels do when two
  // scores are nearly equal, and as 8-bit sums do when they saturate. `farthestOutlier` limits
  // their difference, as a fraction of the largest value.
  double outliers = 0;
  double farthestOutlier = 0.25;

  // These use the user's tolerances if there are any, and otherwise the arguments.
  static Tolerance ofFloats(const VerifyOptions& options, double ofLargest, double relative = 0);
  static Tolerance ofSteps(const VerifyOptions& options, double steps, double step = 1);

  // The tolerance for one Resize or its replacement. `precision` is the type in which a device
  // computes floats. It is empty for ONNX Runtime's CPU provider.
  static Tolerance ofNode(const VerifyOptions& options, const NodePair& pair,
                          const Constant& expected, std::optional<ElementType> precision = {});
  // The arithmetic of a probe of --write-profile. The probe's data is between -1 and 1.
  struct ProbeArithmetic {
    ElementType type;
    ElementType precision;
    // The quantization step. It is set only for data between a DQ and a Q.
    std::optional<double> step;
    bool interpolates;
    double largestCoordinate;
  };
  static Tolerance ofProbe(const VerifyOptions& options, const ProbeArithmetic& probe);
  // For an output of a model, between two runs in ONNX Runtime.
  static Tolerance ofOutput(const VerifyOptions& options, const Graph& graph, const Value& output,
                            ElementType type);
  // For an output of a model, against what a framework computed. `isLoose` allows the rounding
  // error of an 8-bit image.
  static Tolerance ofExpected(const VerifyOptions& options, const Graph& graph, const Value& output,
                              const Constant& expected, bool isLoose);

  // What a model, or a part of one, computes with.
  struct Arithmetic {
    ElementType precision;
    bool has8Bits;
    // The number of operators on the longest path from its inputs to its output.
    size_t depth;
  };
  // For an output on a device, against ONNX Runtime's.
  static Tolerance onDevice(const VerifyOptions& options, const Graph& graph, const Value& output,
                            const Constant& expected, const Arithmetic& arithmetic);
};

// The largest magnitude among the tensor's finite values.
double largestOf(const Constant& tensor);

}  // namespace resize_fix
