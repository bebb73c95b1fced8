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
  // Set for quantized data.
  std::optional<double> step{};
  // The share of the values that may differ by more, as labels do at a near tie, and 8-bit sums
  // where they saturate. The second is how far, as a share of the largest value.
  double outliers = 0;
  double farthestOutlier = 0.25;

  // The user's, where given; otherwise these.
  static Tolerance ofFloats(const VerifyOptions& options, double ofLargest, double relative = 0);
  static Tolerance ofSteps(const VerifyOptions& options, double steps, double step = 1);

  // For what stands for one Resize. `precision` is the type that a device computes floats in, and
  // nothing for ONNX Runtime's CPU provider.
  static Tolerance ofNode(const VerifyOptions& options, const NodePair& pair,
                          const Constant& expected, std::optional<ElementType> precision = {});
  // What a probe of --write-profile computes with. Its data lies within -1 and 1.
  struct ProbeArithmetic {
    ElementType type;
    ElementType precision;
    // Set for data between a DQ and a Q.
    std::optional<double> step;
    bool interpolates;
    double largestCoordinate;
  };
  static Tolerance ofProbe(const VerifyOptions& options, const ProbeArithmetic& probe);
  // For an output of a model, between two runs in ONNX Runtime.
  static Tolerance ofOutput(const VerifyOptions& options, const Graph& graph, const Value& output,
                            ElementType type);
  // The same against what a framework computed. `isLoose` allows the rounding of an 8-bit image.
  static Tolerance ofExpected(const VerifyOptions& options, const Graph& graph, const Value& output,
                              const Constant& expected, bool isLoose);

  // What a model, or a part of one, computes with.
  struct Arithmetic {
    ElementType precision;
    bool has8Bits;
    // How many operators lie between its inputs and its output, at most.
    size_t depth;
  };
  // For an output on a device, against ONNX Runtime's.
  static Tolerance onDevice(const VerifyOptions& options, const Graph& graph, const Value& output,
                            const Constant& expected, const Arithmetic& arithmetic);
};

// The largest magnitude among its finite values.
double largestOf(const Constant& tensor);

}  // namespace resize_fix
