#pragma once

#include <unordered_map>

#include "lib/graph/graph.h"

namespace resize_fix {

// The tensors that a graph computes from one source by moving, selecting, scaling and adding its
// elements with constants. Each element of such a tensor is a weighted sum of the source's.
//
// A dynamic axis must be passed on untouched, and so counts as having one element here.
class LinearChain {
 public:
  struct Summand {
    int64_t index;
    double weight;
  };
  // For each axis that no node has touched, the axis of the source that it comes from.
  using Origins = std::vector<std::optional<size_t>>;

  // `budget` counts down the work that all chains of a model may still do.
  LinearChain(const Graph& graph, const Value& source, int64_t& budget);

  // The source first, and each tensor after those that it is computed from.
  [[nodiscard]] const Values& values() const { return values_; }
  [[nodiscard]] bool has(const Value* value) const { return links_.contains(value); }
  [[nodiscard]] const Integers& shapeOf(const Value& value) const {
    return links_.at(&value).shape;
  }
  [[nodiscard]] const Origins& originsOf(const Value& value) const {
    return links_.at(&value).origins;
  }
  // The terms whose sum is one element of the tensor. Each element of the source appears at most
  // once. Returns nothing if finding them is too much work.
  std::optional<std::vector<Summand>> summandsOf(const Value& value, int64_t index);

 private:
  // Adds the summands of one element, times a factor.
  using Pull = std::function<void(int64_t index, double factor)>;
  struct Link {
    Integers shape;
    Origins origins{};
    Pull pull{};
  };
  class Linker;

  void pull(const Link& link, int64_t index, double factor);

  int64_t& budget_;
  int64_t budgetOfElement_ = 0;
  Values values_;
  std::unordered_map<const Value*, Link> links_;
  std::vector<Summand> summands_;
};

}  // namespace resize_fix
