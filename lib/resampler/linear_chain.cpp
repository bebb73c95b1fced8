#include "lib/resampler/linear_chain.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "lib/analysis/stored_data.h"
#include "lib/resampler/lazy_tensor.h"
#include "lib/support/error.h"
#include "lib/support/limits.h"

namespace resize_fix {
namespace {

// This also bounds the recursion of pull().
constexpr size_t kLongestChain = 1024;
constexpr int64_t kMostWorkForElement = 1 << 16;

// Nothing if the rank is unknown, or the tensor is empty or huge.
std::optional<Integers> lengthsOrOnes(const Facts& facts) {
  if (!facts.shape) return std::nullopt;
  Integers shape;
  double elements = 1;
  for (const Term& length : *facts.shape)
    elements *= static_cast<double>(shape.emplace_back(length.isConstant() ? length.integer() : 1));
  return elements >= 1 && elements <= limits::kElements ? std::optional(shape) : std::nullopt;
}

}  // namespace

// Computes the Link of one node's output from the Links of its inputs. Each function leaves `pull`
// unset if it cannot handle the node.
class LinearChain::Linker {
 public:
  Linker(LinearChain& chain, const Graph& graph, const Node& node, Integers shape)
      : chain_(chain), graph_(graph), node_(node), link_{std::move(shape)} {}

  std::optional<Link> link() && {
    const ElementType type = graph_.facts(*node_.output()).type;
    const Link* data = linkAt(0);
    if (node_.is({"Where"})) select();
    if (isFloating(type) && node_.opset >= 7) {
      if (node_.is({"Add", "Sub"})) add();
      if (node_.is({"Mul", "Div"})) scale();
      if (data != nullptr && node_.is({"ReduceSum", "ReduceMean"})) reduce(*data);
    }
    if (data != nullptr && type == graph_.facts(*node_.input(0)).type) {
      if (node_.is({"Identity", "Cast", "Reshape", "Flatten", "Squeeze", "Unsqueeze"}))
        reshape(*data);
      if (node_.is({"Transpose"})) transpose(*data);
      if (node_.is({"Gather"})) gather(*data);
      if (node_.is({"GatherND"})) gatherNd(*data);
      if (node_.is({"Slice"})) slice(*data);
      if (node_.is({"Concat"})) concat();
    }
    return link_.pull && keepsDynamicAxes() ? std::optional(std::move(link_)) : std::nullopt;
  }

 private:
  [[nodiscard]] const Link* linkAt(size_t input) const {
    const auto found = chain_.links_.find(node_.input(input));
    return found != chain_.links_.end() ? &found->second : nullptr;
  }

  [[nodiscard]] std::shared_ptr<const Constant> constantAt(size_t input) const {
    const Value* value = node_.input(input);
    auto constant = value != nullptr && linkAt(input) == nullptr && isDecidedByFile(graph_, *value)
                        ? computeFromStoredData(graph_, *value, limits::kStoredCoordinates)
                        : std::nullopt;
    const auto isFinite = [](double each) { return std::isfinite(each); };
    if (!constant || !std::ranges::all_of(constant->values, isFinite)) return nullptr;
    chain_.budget_ -= std::ssize(constant->values);
    return std::make_shared<const Constant>(std::move(*constant));
  }

  [[nodiscard]] std::optional<Integers> listAt(size_t input, const char* attribute) const {
    return node_.input(input) != nullptr ? graph_.facts(*node_.input(input)).integers()
                                         : node_.attribute<Integers>(attribute);
  }

  // Whether each dynamic axis of the inputs is still there, untouched, and no other is dynamic.
  [[nodiscard]] bool keepsDynamicAxes() const {
    const auto dynamicOrigins = [&](const Value& value, const Origins& origins) {
      const Terms& shape = graph_.facts(value).shape.value();
      std::multiset<std::optional<size_t>> found;
      for (size_t axis = 0; axis < shape.size(); ++axis) {
        if (!shape[axis].isConstant()) found.insert(origins[axis]);
      }
      return found;
    };
    const Value& source = *chain_.values_.front();
    return link_.origins.size() == link_.shape.size() &&
           dynamicOrigins(*node_.output(), link_.origins) ==
               dynamicOrigins(source, chain_.originsOf(source));
  }

  // Makes each output element a copy of the element of `data` at the index that `placeOf` gives.
  template <typename PlaceOf>
  void take(const Link& data, const PlaceOf& placeOf) {
    link_.pull = [&chain = chain_, &data, placeOf](int64_t index, double factor) {
      chain.pull(data, placeOf(index), factor);
    };
  }

  // Notes that an operand of this shape is broadcast against the output.
  [[nodiscard]] bool touchBy(const Integers& operand) {
    if (operand.size() > link_.origins.size() || link_.origins.size() != link_.shape.size())
      return false;
    for (size_t axis = 0; axis < operand.size(); ++axis) {
      const size_t own = link_.origins.size() - operand.size() + axis;
      if (operand[axis] != 1 && operand[axis] != link_.shape[own]) return false;
      if (operand[axis] != 1) link_.origins[own].reset();
    }
    return true;
  }

  // Each element of `data` is multiplied by what `factorAt` gives for its place in the output.
  template <typename FactorAt>
  void weigh(const Link& data, const FactorAt& factorAt) {
    link_.pull = [&chain = chain_, &data, shape = link_.shape, factorAt](int64_t index,
                                                                         double factor) {
      if (const double own = factorAt(shape, index); own != 0)
        chain.pull(data, broadcastIndex(data.shape, shape, index), factor * own);
    };
  }

  void scale() {
    const bool divides = node_.is({"Div"});
    const size_t place = linkAt(0) != nullptr || divides ? 0 : 1;
    const Link* data = linkAt(place);
    const auto other = data != nullptr ? constantAt(1 - place) : nullptr;
    if (!other || (divides && std::ranges::count(other->values, 0.0) > 0)) return;
    link_.origins = data->origins;
    if (!touchBy(other->shape)) return;
    weigh(*data, [other, divides](const Integers& shape, int64_t index) {
      const double value = lazy(*other).at(broadcastIndex(other->shape, shape, index));
      return divides ? 1 / value : value;
    });
  }

  // A Where that chooses between the data and 0.
  void select() {
    const size_t place = linkAt(1) != nullptr ? 1 : 2;
    const Link* data = linkAt(place);
    const auto zeros = data != nullptr ? constantAt(3 - place) : nullptr;
    const auto condition = zeros ? constantAt(0) : nullptr;
    if (!condition || std::ranges::count(zeros->values, 0.0) != std::ssize(zeros->values)) return;
    link_.origins = data->origins;
    if (!touchBy(condition->shape) || !touchBy(zeros->shape)) return;
    weigh(*data, [condition, place](const Integers& shape, int64_t index) {
      const bool holds = lazy(*condition).at(broadcastIndex(condition->shape, shape, index)) != 0;
      return holds == (place == 1) ? 1.0 : 0.0;
    });
  }

  // An axis stays untouched only if it is the same one in all these tensors.
  [[nodiscard]] bool join(const std::vector<const Link*>& parts) {
    for (const Link* part : parts) {
      if (part == nullptr || part->shape.size() != link_.shape.size()) return false;
      if (part == parts.front()) link_.origins = part->origins;
    }
    for (const Link* part : parts) {
      for (size_t axis = 0; axis < link_.shape.size(); ++axis) {
        if (part->origins[axis] != link_.origins[axis]) link_.origins[axis].reset();
      }
    }
    return true;
  }

  void add() {
    const Link* left = linkAt(0);
    const Link* right = linkAt(1);
    if (!join({left, right})) return;
    link_.pull = [&chain = chain_, left, right, shape = link_.shape,
                  sign = node_.is({"Sub"}) ? -1 : 1](int64_t index, double factor) {
      chain.pull(*left, broadcastIndex(left->shape, shape, index), factor);
      chain.pull(*right, broadcastIndex(right->shape, shape, index), sign * factor);
    };
  }

  void concat() {
    std::vector<const Link*> parts;
    parts.reserve(node_.inputs.size());
    for (size_t i = 0; i < node_.inputs.size(); ++i) parts.push_back(linkAt(i));
    const auto axis = resolveAxis(node_.attribute<int64_t>("axis").value_or(1), link_.shape.size());
    if (!axis || !join(parts)) return;
    link_.origins[*axis].reset();
    link_.pull = [&chain = chain_, parts, shape = link_.shape, axis = *axis](int64_t index,
                                                                             double factor) {
      const SplitIndex at(shape, axis, axis + 1, index);
      int64_t position = at.middle;
      for (const Link* part : parts) {
        const int64_t length = part->shape[axis];
        if (position >= 0 && position < length)
          chain.pull(*part, at.with(position, length), factor);
        position -= length;
      }
    };
  }

  void reduce(const Link& data) {
    const auto axes = listAt(1, "axes");
    if (!axes || axes->empty()) return;
    Integers kept = data.shape;
    Integers window(kept.size(), 1);
    std::vector<bool> isReduced(kept.size());
    for (const int64_t each : *axes) {
      const auto axis = resolveAxis(each, kept.size());
      if (!axis || isReduced[*axis]) return;
      std::swap(kept[*axis], window[*axis]);
      isReduced[*axis] = true;
    }
    for (size_t axis = 0; axis < kept.size(); ++axis) {
      if (!isReduced[axis] || kept.size() == link_.shape.size())
        link_.origins.push_back(isReduced[axis] ? std::nullopt : data.origins[axis]);
    }
    const auto count = static_cast<int64_t>(elementsOf(window));
    const double share = node_.is({"ReduceMean"}) ? 1 / static_cast<double>(count) : 1;
    if (count > kMostWorkForElement) return;
    link_.pull = [=, &chain = chain_, &data](int64_t index, double factor) {
      const int64_t first = indexIn(data.shape, positionIn(kept, index));
      for (int64_t i = 0; i < count; ++i)
        chain.pull(data, first + indexIn(data.shape, positionIn(window, i)), factor * share);
    };
  }

  // An axis stays untouched if its size and the product of the dimensions before it stay the same.
  void reshape(const Link& data) {
    if (elementsOf(data.shape) != elementsOf(link_.shape)) return;
    const Terms& before = graph_.facts(*node_.input(0)).shape.value();
    const Terms& after = graph_.facts(*node_.output()).shape.value();
    link_.origins.resize(after.size());
    const auto productOf = [](const Integers& shape, size_t end) {
      return elementsOf({shape.begin(), shape.begin() + static_cast<ptrdiff_t>(end)});
    };
    for (size_t from = 0, next = 0; from < before.size(); ++from) {
      for (size_t to = next; to < after.size(); ++to) {
        if (!before[from].equals(after[to]) ||
            productOf(data.shape, from) != productOf(link_.shape, to))
          continue;
        link_.origins[to] = data.origins[from];
        next = to + 1;
        break;
      }
    }
    take(data, [](int64_t index) { return index; });
  }

  void transpose(const Link& data) {
    Integers reversed(data.shape.size());
    std::iota(reversed.rbegin(), reversed.rend(), 0);
    const Integers order = node_.attribute<Integers>("perm").value_or(reversed);
    if (!std::ranges::is_permutation(order, reversed)) return;
    for (const int64_t axis : order)
      link_.origins.push_back(data.origins[static_cast<size_t>(axis)]);
    take(data, [&data, order](int64_t index) { return transposedIndex(data.shape, order, index); });
  }

  // Merges the axes from `first` to `end` of the data into one, and gathers `places` along it. The
  // gathered elements fill `count` axes of the output.
  void pick(const Link& data, size_t first, size_t end, size_t count, Integers places) {
    const auto at = [](const auto& list, size_t axis) {
      return list.begin() + static_cast<ptrdiff_t>(axis);
    };
    link_.origins.assign(data.origins.begin(), at(data.origins, first));
    link_.origins.resize(first + count);
    link_.origins.insert(link_.origins.end(), at(data.origins, end), data.origins.end());
    const auto length =
        static_cast<int64_t>(elementsOf({at(data.shape, first), at(data.shape, end)}));
    if (link_.origins.size() != link_.shape.size()) return;
    take(data, [=, shape = link_.shape,
                places = std::make_shared<const Integers>(std::move(places))](int64_t index) {
      const SplitIndex split(shape, first, first + count, index);
      return split.with(places->at(static_cast<size_t>(split.middle)), length);
    });
  }

  // One flat index for each tuple of `width` indices, which refer to the axes from `first` on.
  static std::optional<Integers> placesOf(const Constant& indices, const Link& data, size_t first,
                                          size_t width) {
    Integers places(indices.values.size() / width);
    for (size_t i = 0; i < indices.values.size(); ++i) {
      const int64_t length = data.shape[first + i % width];
      const auto position = resolveAxis(toInteger(indices.values[i]), static_cast<size_t>(length));
      if (!position) return std::nullopt;
      places[i / width] = places[i / width] * length + static_cast<int64_t>(*position);
    }
    return places;
  }

  void gather(const Link& data) {
    const auto axis = resolveAxis(node_.attribute<int64_t>("axis").value_or(0), data.shape.size());
    const auto indices = axis ? constantAt(1) : nullptr;
    if (auto places = indices ? placesOf(*indices, data, *axis, 1) : std::nullopt)
      pick(data, *axis, *axis + 1, indices->shape.size(), std::move(*places));
  }

  void gatherNd(const Link& data) {
    const auto indices =
        node_.attribute<int64_t>("batch_dims").value_or(0) == 0 ? constantAt(1) : nullptr;
    const auto width =
        static_cast<size_t>(indices && !indices->shape.empty() ? indices->shape.back() : 0);
    if (width == 0 || width > data.shape.size()) return;
    if (auto places = placesOf(*indices, data, 0, width))
      pick(data, 0, width, indices->shape.size() - 1, std::move(*places));
  }

  // Only a Slice with positive strides is supported.
  void slice(const Link& data) {
    const auto starts = listAt(1, "starts");
    if (!starts || data.shape.size() != link_.shape.size()) return;
    Integers leading(starts->size());
    std::iota(leading.begin(), leading.end(), 0);
    const auto listOr = [&](size_t input, const char* name, const Integers& absent) {
      return node_.input(input) != nullptr ? listAt(input, name)
                                           : listAt(input, name).value_or(absent);
    };
    const auto axes = listOr(3, "axes", leading);
    const auto steps = listOr(4, "steps", Integers(starts->size(), 1));
    if (!axes || !steps || axes->size() != starts->size() || steps->size() != starts->size())
      return;
    Integers first(data.shape.size());
    Integers stride(data.shape.size(), 1);
    link_.origins = data.origins;
    for (size_t i = 0; i < starts->size(); ++i) {
      const auto axis = resolveAxis((*axes)[i], first.size());
      if (!axis || (*steps)[i] < 1) return;
      const int64_t length = data.shape[*axis];
      first[*axis] = std::clamp<int64_t>((*starts)[i] + ((*starts)[i] < 0 ? length : 0), 0, length);
      stride[*axis] = std::min((*steps)[i], length);
      link_.origins[*axis].reset();
    }
    take(data, [=, &data, shape = link_.shape](int64_t index) {
      Integers position = positionIn(shape, index);
      for (size_t axis = 0; axis < position.size(); ++axis)
        position[axis] = first[axis] + position[axis] * stride[axis];
      return indexIn(data.shape, position);
    });
  }

  LinearChain& chain_;
  const Graph& graph_;
  const Node& node_;
  Link link_;
};

LinearChain::LinearChain(const Graph& graph, const Value& source, int64_t& budget)
    : budget_(budget) {
  const auto shape = lengthsOrOnes(graph.facts(source));
  if (!shape) return;
  Link& first = links_[&source] = {
      *shape, {}, [this](int64_t index, double factor) { summands_.push_back({index, factor}); }};
  while (first.origins.size() < shape->size()) first.origins.emplace_back(first.origins.size());
  values_.push_back(&source);
  for (size_t next = 0; next < values_.size() && values_.size() < kLongestChain; ++next) {
    for (const auto& [node, input] : values_[next]->uses) {
      if (--budget_ < 0) return;
      if (node->added || node->outputs.size() != 1 || node->output() == nullptr ||
          has(node->output()) || (next > 0 && node->scope != values_[next]->scope))
        continue;
      const auto own = lengthsOrOnes(graph.facts(*node->output()));
      try {
        auto link = own ? Linker(*this, graph, *node, *own).link() : std::nullopt;
        if (!link) continue;
        links_.emplace(node->output(), std::move(*link));
        values_.push_back(node->output());
      } catch (const Error&) {
        // A malformed attribute of another operator is not ours to judge.
        continue;
      }
    }
  }
}

void LinearChain::pull(const Link& link, int64_t index, double factor) {
  if (--budgetOfElement_ >= 0) link.pull(index, factor);
}

std::optional<std::vector<LinearChain::Summand>> LinearChain::summandsOf(const Value& value,
                                                                         int64_t index) {
  summands_.clear();
  const int64_t allowed = budgetOfElement_ = std::min(kMostWorkForElement, budget_);
  pull(links_.at(&value), index, 1);
  budget_ -= allowed - budgetOfElement_;
  if (budgetOfElement_ < 0) return std::nullopt;
  std::ranges::stable_sort(summands_, {}, &Summand::index);
  std::vector<Summand> merged;
  for (const Summand& each : summands_) {
    if (merged.empty() || merged.back().index != each.index) merged.push_back({each.index, 0});
    merged.back().weight += each.weight;
  }
  std::erase_if(merged, [](const Summand& each) { return each.weight == 0; });
  return merged;
}

}  // namespace resize_fix
