#include "lib/resampler/interpolation.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "lib/analysis/stored_data.h"
#include "lib/graph/walk.h"
#include "lib/resampler/linear_chain.h"
#include "lib/resampler/reference.h"
#include "lib/resize/write.h"

namespace resize_fix {
namespace {

using AxisRows = std::vector<std::vector<Row>>;

// The weights of a chain are products of float32 numbers.
constexpr double kChainTolerance = 4e-6;
// The work allowed for all chains of one model, counted in node visits. It takes a few seconds.
constexpr int64_t kChainBudget = int64_t{1} << 27;

bool copiesItsInput(const std::vector<Row>& rows, const Term& length) {
  int64_t output = 0;
  return length.is(static_cast<double>(rows.size())) &&
         std::ranges::all_of(rows, [&](const Row& row) {
           return distance(row, {output++, {1}}) < kChainTolerance;
         });
}

// Makes `node` the interpolation that transposes its data and applies these rows. An axis with no
// rows is left unchanged.
void setTables(Resampler& node, Integers order, AxisRows rows) {
  Resize resize;
  resize.opset = node.opset;
  resize.type = node.type();
  resize.source = node.source;
  resize.bySizes = true;
  resize.kernel.quirks.isListed = true;
  for (size_t axis = 0; axis < order.size(); ++axis) {
    const Term& length = node.data[static_cast<size_t>(order[axis])];
    Axis& added = resize.axes.emplace_back(Axis{length, length});
    if (rows[axis].empty() || copiesItsInput(rows[axis], length)) continue;
    for (Row& row : rows[axis]) {
      if (row.weights.size() == 1 && std::abs(row.weights[0] - 1) < kChainTolerance)
        row.weights[0] = 1;
      if (!row.isOutside() && row.weights != Numbers{1}) resize.kernel.mode = Mode::Linear;
    }
    added.scaleOrSize = Term::ofLength(std::ssize(rows[axis]));
    added.rows = std::make_shared<const std::vector<Row>>(std::move(rows[axis]));
  }
  // Unlike sizes, scales work at any batch size.
  resize = resize.withScales().value_or(resize);
  setWrittenSpelling(resize, false);
  node.kind = Resampler::Kind::Interpolation;
  node.inputs.resize(1);
  node.output = resize.outputShape();
  node.order = std::move(order);
  node.tables = std::make_shared<const Resize>(std::move(resize));
}

// Finds the table of each axis of one tensor of a chain, if it has such tables.
class TableFinder {
 public:
  TableFinder(LinearChain& chain, const Value& end)
      : chain_(chain),
        end_(end),
        input_(chain.shapeOf(*chain.values().front())),
        touched_(chain.shapeOf(end)) {}

  // The order of the source's axes in the tensor, and their rows.
  std::optional<std::pair<Integers, AxisRows>> find() {
    constexpr size_t kMostTouchedAxes = 4;
    const LinearChain::Origins& origins = chain_.originsOf(end_);
    Integers free;
    for (size_t axis = 0; axis < input_.size(); ++axis) {
      if (std::ranges::count(origins, axis) == 0) free.push_back(static_cast<int64_t>(axis));
    }
    if (origins.size() != input_.size() || free.size() > kMostTouchedAxes) return std::nullopt;
    for (size_t axis = 0; axis < origins.size(); ++axis) {
      if (origins[axis]) touched_[axis] = 1;
    }
    for (bool isNewOrder = true; isNewOrder;
         isNewOrder = std::ranges::next_permutation(free).found) {
      order_.clear();
      for (size_t next = 0; const auto& origin : origins)
        order_.push_back(origin ? static_cast<int64_t>(*origin) : free.at(next++));
      if (readRows(origins) && holdsEverywhere()) return std::pair(order_, std::move(rows_));
    }
    return std::nullopt;
  }

 private:
  // `position` counts only along the touched axes.
  auto summandsAt(const Integers& position) {
    return chain_.summandsOf(end_, indexIn(chain_.shapeOf(end_), position));
  }

  // If the weights on every other axis add up to 1, the rows of an axis can be read from one line
  // of the tensor.
  bool readRows(const LinearChain::Origins& origins) {
    constexpr int64_t kWidestRow = 4096;
    rows_.assign(order_.size(), {});
    for (size_t axis = 0; axis < order_.size(); ++axis) {
      for (Integers position(order_.size()); !origins[axis] && position[axis] < touched_[axis];
           ++position[axis]) {
        Row& row = rows_[axis].emplace_back();
        for (const auto& [index, weight] :
             summandsAt(position).value_or(std::vector<LinearChain::Summand>())) {
          const int64_t input = positionIn(input_, index)[static_cast<size_t>(order_[axis])];
          if (!row.isOutside() && std::abs(input - row.first) > kWidestRow) return false;
          row.add({input, {1}}, weight);
        }
        if (std::abs(std::reduce(row.weights.begin(), row.weights.end()) - 1) > kChainTolerance)
          return false;
      }
    }
    return true;
  }

  // Whether each element is the product of its rows.
  bool holdsEverywhere() {
    for (int64_t index = 0; std::cmp_less(index, elementsOf(touched_)); ++index) {
      const Integers position = positionIn(touched_, index);
      const auto summands = summandsAt(position);
      if (!summands) return false;
      // The error starts as the sum of all weights in the product of the rows. Each weight that the
      // element also has is then subtracted.
      double error = 1;
      for (size_t axis = 0; axis < order_.size(); ++axis) {
        if (rows_[axis].empty()) continue;
        const Numbers& weights = rows_[axis][static_cast<size_t>(position[axis])].weights;
        error *= std::transform_reduce(weights.begin(), weights.end(), 0.0, std::plus(),
                                       [](double weight) { return std::abs(weight); });
      }
      for (const auto& [place, weight] : *summands) {
        const Integers input = positionIn(input_, place);
        double product = 1;
        for (size_t axis = 0; axis < order_.size(); ++axis) {
          if (!rows_[axis].empty())
            product *= rows_[axis][static_cast<size_t>(position[axis])].weightOf(
                input[static_cast<size_t>(order_[axis])]);
        }
        error += std::abs(weight - product) - std::abs(product);
      }
      if (!(error <= kChainTolerance)) return false;
    }
    return true;
  }

  LinearChain& chain_;
  const Value& end_;
  const Integers& input_;
  // The tensor's shape, with 1 for each untouched axis.
  Integers touched_;
  Integers order_;
  AxisRows rows_;
};

bool gathersWithList(const Graph& graph, const Node& node) {
  if (!node.is({"Gather", "GatherND"}) || node.inputs.size() != 2 || node.input(0) == nullptr ||
      node.input(1) == nullptr || node.added)
    return false;
  const auto& data = graph.facts(*node.input(0)).shape;
  const auto indices = graph.facts(*node.input(1)).staticShape();
  return data && data->size() >= 3 && indices && !indices->empty() &&
         isDecidedByFile(graph, *node.input(1)) && !isDecidedByFile(graph, *node.input(0));
}

// A shuffle or a selection of channels has tables too, but is not resampling.
bool resamples(const Resize& tables) {
  const std::vector<size_t> axes = tables.changedAxes();
  const bool picks = tables.kernel.mode == Mode::Nearest;
  return !axes.empty() && std::ranges::all_of(axes, [&](size_t axis) {
    const auto& rows = tables.axes[axis].rows;
    return rows && axis >= (picks ? 2 : 1) &&
           (!picks || std::ranges::is_sorted(*rows, {}, &Row::first));
  });
}

class ChainFinder {
 public:
  explicit ChainFinder(const Graph& graph) : graph_(graph) {}

  void searchFrom(const Node& gather, std::vector<Resampler>& found) {
    const auto onlyMoves = [&](const Value& value) {
      return value.scope == gather.scope && value.madeBy({"Transpose"}) != nullptr &&
             !value.producer->added;
    };
    const Value* source = gather.input(0);
    while (onlyMoves(*source) && source->producer->input(0) != nullptr)
      source = source->producer->input(0);
    if (taken_.contains(&gather) || !sources_.insert(source).second) return;
    LinearChain chain(graph_, *source, budget_);
    // Search from the end of the chain, so that each interpolation is as long as possible.
    std::unordered_set<const Value*> needed;
    std::unordered_set<const Node*> takenNow;
    const size_t before = found.size();
    for (const Value* value : chain.values() | std::views::drop(1) | std::views::reverse) {
      const auto leaves = [&](const Use& use) { return !chain.has(use.node->output()); };
      if (taken_.contains(value->producer)) continue;
      if (!needed.contains(value) && value->outputOf.empty() &&
          std::ranges::none_of(value->uses, leaves))
        continue;
      if (auto node = interpolationAt(chain, *value)) {
        takenNow.insert(node->chain.begin(), node->chain.end());
        found.insert(found.begin() + static_cast<ptrdiff_t>(before), std::move(*node));
      } else {
        needed.insert(value->producer->inputs.begin(), value->producer->inputs.end());
      }
    }
    taken_.merge(takenNow);
  }

 private:
  std::optional<Resampler> interpolationAt(LinearChain& chain, const Value& end) const {
    const Value& source = *chain.values().front();
    const auto inputsOf = [&](const Value& value) {
      Values inputs;
      if (&value != &source)
        std::ranges::copy_if(value.producer->inputs, std::back_inserter(inputs),
                             [&](const Value* each) { return chain.has(each); });
      return inputs;
    };
    const Values cone = walk({&end}, inputsOf, SIZE_MAX);
    const std::unordered_set<const Value*> isInCone(cone.begin(), cone.end());
    Resampler node{{Resampler::Kind::Interpolation}};
    for (const Value* value : chain.values() | std::views::drop(1)) {
      if (!isInCone.contains(value)) continue;
      node.chain.push_back(value->producer);
      node.chainRank = std::max(node.chainRank, chain.shapeOf(*value).size());
    }
    const auto gathers = [&](const Node* each) { return gathersWithList(graph_, *each); };
    auto tables =
        std::ranges::any_of(node.chain, gathers) ? TableFinder(chain, end).find() : std::nullopt;
    if (!tables || !isDecodable(graph_.facts(source).type)) return std::nullopt;
    node.opset = end.producer->opset;
    node.source = end.producer;
    node.inputs = {{&source, graph_.facts(source).type}};
    node.data = graph_.facts(source).shape.value();
    setTables(node, std::move(tables->first), std::move(tables->second));
    return resamples(*node.tables) ? std::optional(std::move(node)) : std::nullopt;
  }

  const Graph& graph_;
  int64_t budget_ = kChainBudget;
  std::unordered_set<const Value*> sources_;
  // The nodes of the interpolations that start at earlier sources.
  std::unordered_set<const Node*> taken_;
};

}  // namespace

std::vector<Resampler> findResamplers(const Graph& graph,
                                      const std::function<bool(const Node&)>& isSuspect) {
  std::vector<Resampler> operators;
  std::vector<Resampler> chains;
  ChainFinder finder(graph);
  for (const Node* node : graph.nodes()) {
    if (isResamplerOperator(*node) && node->isReachable()) {
      if (auto read = readResampler(graph, *node)) operators.push_back(std::move(*read));
    } else if ((node->is({"GatherND"}) ||
                (node->is({"Gather"}) && node->output() != nullptr && isSuspect(*node))) &&
               node->isReachable() && gathersWithList(graph, *node)) {
      finder.searchFrom(*node, chains);
    }
  }
  std::ranges::move(chains, std::back_inserter(operators));
  return operators;
}

std::optional<Resampler> asInterpolation(const Resampler& gridSample) {
  const auto& grid = gridSample.inputs.back().stored;
  if (!gridSample.is(Resampler::Kind::GridSample) || !grid) return std::nullopt;
  const size_t rank = gridSample.rank();
  AxisRows rows(rank);
  for (size_t axis = 2; axis < rank; ++axis) {
    if (!gridSample.data[axis].isConstant()) return std::nullopt;
    Numbers line;
    for (size_t index = rank - 1 - axis; index < grid->values.size(); index += rank - 2) {
      const auto output = static_cast<size_t>(
          SplitIndex(grid->shape, axis - 1, axis, static_cast<int64_t>(index)).middle);
      if (output == line.size()) line.push_back(grid->values[index]);
      if (grid->values[index] != line[output]) return std::nullopt;
    }
    for (const double value : line) {
      auto row = gridRow(gridSample, value, grid->type, gridSample.data[axis].integer());
      if (!row) return std::nullopt;
      rows[axis].push_back(std::move(*row));
    }
  }
  Resampler node = gridSample;
  Integers order(rank);
  std::iota(order.begin(), order.end(), 0);
  setTables(node, order, std::move(rows));
  return node;
}

}  // namespace resize_fix
