#include "lib/analysis/fold.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <numeric>

namespace resize_fix {
namespace {

using MaybeTerms = std::optional<Terms>;

// A small tensor of static shape, with unknown Terms where its values are not known.
struct Small {
  Integers shape;
  Terms values;

  static std::optional<Small> of(const Facts* facts, int64_t mostElements) {
    if (facts == nullptr) return std::nullopt;
    const auto shape = facts->staticShape();
    const int64_t count = facts->elementCount().value_or(-1);
    if (!shape || count < 0 || count > mostElements) return std::nullopt;
    return Small{*shape, facts->values.value_or(Terms(static_cast<size_t>(count)))};
  }

  // Positions are aligned at the last axis, and a size of 1 is broadcast.
  [[nodiscard]] Term at(const Integers& position) const {
    if (position.size() < shape.size()) return {};
    int64_t flat = 0;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const int64_t index = shape[axis] == 1 ? 0 : position[position.size() - shape.size() + axis];
      if (index < 0 || index >= shape[axis]) return {};
      flat = flat * shape[axis] + index;
    }
    return values[static_cast<size_t>(flat)];
  }
};

// Builds a tensor from a function of each position.
template <typename Element>
Terms generate(const Small& output, const Element& element) {
  Terms values;
  Integers position(output.shape.size(), 0);
  while (values.size() < output.values.size()) {
    values.push_back(element(position));
    for (size_t axis = position.size(); axis-- > 0;) {
      if (++position[axis] != output.shape[axis]) break;
      position[axis] = 0;
    }
  }
  return values;
}

class Folder {
 public:
  Folder(const Node& node, const InputFacts& inputs, ElementType type, Small output,
         Symbols& symbols, int64_t mostElements)
      : node_(node),
        inputs_(inputs),
        type_(type),
        output_(std::move(output)),
        symbols_(symbols),
        mostElements_(mostElements) {}

  MaybeTerms fold() {
    if (node_.is({"Shape", "Size"})) return shape();
    if (node_.is({"ConstantOfShape"})) return filled();
    if (node_.is({"Concat"})) return concat();
    if (isElementwise(node_)) return elementwise();
    const auto data = Small::of(factsAt(inputs_, 0), mostElements_);
    if (!data) return std::nullopt;
    if (node_.is({"Gather"})) return gather(*data);
    if (node_.is({"Slice"})) return slice(*data);
    if (node_.is({"Transpose"})) return transpose(*data);
    if (node_.is({"Expand", "Tile"})) return repeated(*data);
    if (node_.is({"Range"})) return range();
    if (node_.is({"ReduceProd"})) return product(*data);
    if (node_.is({"ReduceMax", "ReduceMin"})) return extreme(*data);
    if (node_.is({"Clip"})) return clipped(*data);
    return data->values;
  }

 private:
  // A list that newer opsets take as an input and older ones as an attribute.
  std::optional<Integers> list(size_t input, const char* attribute, Integers otherwise = {}) const {
    if (const Facts* facts = factsAt(inputs_, input)) return facts->integers();
    return node_.attribute<Integers>(attribute).value_or(std::move(otherwise));
  }

  MaybeTerms shape() {
    if (!inputs_[0]->shape) return std::nullopt;
    const Terms& lengths = *inputs_[0]->shape;
    if (node_.is({"Size"})) return product({{}, lengths});
    const int64_t rank = std::ssize(lengths);
    const int64_t start = node_.attribute<int64_t>("start").value_or(0);
    const int64_t first = std::clamp<int64_t>(start < 0 ? start + rank : start, 0, rank);
    return Terms(lengths.begin() + first,
                 lengths.begin() + std::min(rank, first + std::ssize(output_.values)));
  }

  [[nodiscard]] MaybeTerms filled() const {
    const onnx::AttributeProto* value = node_.findAttribute("value");
    if (value != nullptr && !isDecodable(static_cast<ElementType>(value->t().data_type())))
      return std::nullopt;
    const Numbers fill = value != nullptr ? decode(value->t()).values : Numbers{0};
    return fill.size() == 1 ? MaybeTerms(Terms(output_.values.size(), Term::of(fill[0])))
                            : std::nullopt;
  }

  [[nodiscard]] std::optional<std::vector<Small>> allInputs() const {
    std::vector<Small> tensors;
    for (const Facts* input : inputs_) {
      auto tensor = Small::of(input, mostElements_);
      if (!tensor) return std::nullopt;
      tensors.push_back(std::move(*tensor));
      if (node_.is({"CastLike"})) break;
    }
    return tensors;
  }

  [[nodiscard]] MaybeTerms concat() const {
    const auto parts = allInputs();
    const auto axis =
        resolveAxis(node_.attribute<int64_t>("axis").value_or(1), output_.shape.size());
    if (!parts || !axis) return std::nullopt;
    return generate(output_, [&](Integers position) {
      for (const Small& part : *parts) {
        if (position[*axis] < part.shape.at(*axis)) return part.at(position);
        position[*axis] -= part.shape[*axis];
      }
      return Term();
    });
  }

  MaybeTerms elementwise() {
    const auto tensors = allInputs();
    // Before opset 7, `axis` aligns the inputs in another way.
    if (!tensors || node_.findAttribute("axis") != nullptr) return std::nullopt;
    return generate(output_, [&](const Integers& position) {
      Terms operands;
      for (const Small& tensor : *tensors) operands.push_back(tensor.at(position));
      return foldElement(node_, inputs_, operands, type_, symbols_);
    });
  }

  [[nodiscard]] MaybeTerms gather(const Small& data) const {
    const auto indices = Small::of(factsAt(inputs_, 1), mostElements_);
    const auto axis = resolveAxis(node_.attribute<int64_t>("axis").value_or(0), data.shape.size());
    if (!indices || !axis || output_.shape.size() + 1 != data.shape.size() + indices->shape.size())
      return std::nullopt;
    return generate(output_, [&](Integers position) {
      const auto begin = position.begin() + static_cast<ptrdiff_t>(*axis);
      const auto end = begin + std::ssize(indices->shape);
      const Term index = indices->at({begin, end});
      const auto picked = resolveAxis(index.integer(), static_cast<size_t>(data.shape[*axis]));
      if (!index.isConstant() || !picked) return Term();
      position.insert(position.erase(begin, end), static_cast<int64_t>(*picked));
      return data.at(position);
    });
  }

  [[nodiscard]] MaybeTerms slice(const Small& data) const {
    const auto starts = list(1, "starts");
    if (!starts || output_.shape.size() != data.shape.size()) return std::nullopt;
    Integers leading(starts->size());
    std::iota(leading.begin(), leading.end(), 0);
    const auto axes = list(3, "axes", leading);
    const auto steps = list(4, "steps", Integers(starts->size(), 1));
    if (!axes || !steps || axes->size() != starts->size() || steps->size() != starts->size())
      return std::nullopt;
    return generate(output_, [&](Integers position) {
      for (size_t i = 0; i < starts->size(); ++i) {
        const auto axis = resolveAxis((*axes)[i], position.size());
        if (!axis) return Term();
        const int64_t length = data.shape[*axis];
        const int64_t start = (*starts)[i] < 0 ? (*starts)[i] + length : (*starts)[i];
        position[*axis] = std::max<int64_t>(0, std::min(start, length - 1)) +
                          position[*axis] * std::clamp((*steps)[i], -length, length);
        if (position[*axis] < 0 || position[*axis] >= length) return Term();
      }
      return data.at(position);
    });
  }

  [[nodiscard]] MaybeTerms transpose(const Small& data) const {
    Integers reversed(data.shape.size());
    std::iota(reversed.rbegin(), reversed.rend(), 0);
    const Integers order = node_.attribute<Integers>("perm").value_or(reversed);
    if (!std::ranges::is_permutation(order, reversed) || order.size() != output_.shape.size())
      return std::nullopt;
    return generate(output_, [&](const Integers& position) {
      Integers source(position.size());
      for (size_t axis = 0; axis < position.size(); ++axis)
        source[static_cast<size_t>(order[axis])] = position[axis];
      return data.at(source);
    });
  }

  [[nodiscard]] MaybeTerms repeated(const Small& data) const {
    if (data.values.empty() || output_.shape.size() < data.shape.size()) return std::nullopt;
    return generate(output_, [&](Integers position) {
      std::transform(data.shape.rbegin(), data.shape.rend(), position.rbegin(), position.rbegin(),
                     [](int64_t length, int64_t index) { return index % length; });
      return data.at(position);
    });
  }

  [[nodiscard]] MaybeTerms range() const {
    const auto start = list(0, "start");
    const auto step = list(2, "delta");
    if (!isInteger(type_) || !start || !step || start->size() != 1 || step->size() != 1 ||
        output_.shape.size() != 1)
      return std::nullopt;
    return generate(output_, [&](const Integers& position) {
      const Term first = storedAs(Term::ofLength(start->front()), type_);
      const Term offset = storedAs(
          Term::of(static_cast<double>(position[0]) * static_cast<double>(step->front())), type_);
      return first.isUnknown() || offset.isUnknown()
                 ? Term()
                 : storedAs(Term::of(first.factor + offset.factor), type_);
    });
  }

  [[nodiscard]] MaybeTerms extreme(const Small& data) const {
    const auto numbers = numbersOf(data.values);
    const auto isNumber = [](double each) { return !std::isnan(each); };
    if (!numbers || numbers->empty() || !std::ranges::all_of(*numbers, isNumber))
      return std::nullopt;
    return Terms{Term::of(node_.is({"ReduceMax"}) ? std::ranges::max(*numbers)
                                                  : std::ranges::min(*numbers))};
  }

  // Folds a Clip whose bounds are inputs, as they are from opset 11.
  [[nodiscard]] MaybeTerms clipped(const Small& data) const {
    auto numbers = node_.opset >= 11 ? numbersOf(data.values) : std::nullopt;
    for (const size_t input : {1U, 2U}) {
      const Facts* given = factsAt(inputs_, input);
      if (given == nullptr) continue;
      const Numbers bound = given->numbers().value_or(Numbers());
      if (!numbers || bound.size() != 1 || std::isnan(bound[0]) || given->type != type_)
        return std::nullopt;
      for (double& each : *numbers)
        each = input == 1 ? std::max(each, bound[0]) : std::min(each, bound[0]);
    }
    if (!numbers) return std::nullopt;
    Terms terms(numbers->size());
    std::ranges::transform(*numbers, terms.begin(), Term::of);
    return terms;
  }

  MaybeTerms product(const Small& data) {
    // A product of many dynamic dimensions may overflow.
    const auto dynamic =
        std::ssize(data.values) - std::ranges::count_if(data.values, &Term::isConstant);
    if (!isInteger(type_) || output_.values.size() != 1 || dynamic > 4) return std::nullopt;
    Term total = Term::of(1);
    for (const Term& value : data.values) total = storedAs(symbols_.multiply(total, value), type_);
    return Terms{total};
  }

  const Node& node_;
  const InputFacts& inputs_;
  ElementType type_;
  Small output_;
  Symbols& symbols_;
  int64_t mostElements_;
};

void foldSplit(const InputFacts& inputs, std::vector<Facts>& outputs) {
  const auto data = Small::of(inputs[0], limits::kFoldedElements);
  if (!data || data->shape.size() != 1) return;
  auto next = data->values.begin();
  for (Facts& output : outputs) {
    const int64_t count = output.elementCount().value_or(-1);
    if (count < 0 || count > data->values.end() - next) return;
    output.values = Terms(next, next + count);
    next += count;
  }
}

}  // namespace

bool isFoldable(const Node& node) {
  return isElementwise(node) ||
         node.is({"Shape",    "Size",       "ConstantOfShape", "Concat",    "Gather",
                  "Slice",    "Split",      "Transpose",       "Expand",    "Tile",
                  "Range",    "ReduceProd", "ReduceMax",       "ReduceMin", "Clip",
                  "Identity", "Reshape",    "Flatten",         "Squeeze",   "Unsqueeze"});
}

void foldValues(const Node& node, const InputFacts& inputs, std::vector<Facts>& outputs,
                Symbols& symbols, int64_t mostElements) {
  if (outputs.empty() || factsAt(inputs, 0) == nullptr || !isDecodable(outputs[0].type)) return;
  auto output = Small::of(outputs.data(), mostElements);
  if (!output || !isFoldable(node)) return;
  if (node.is({"Split"})) {
    foldSplit(inputs, outputs);
    return;
  }
  const size_t count = output->values.size();
  MaybeTerms values =
      Folder(node, inputs, outputs[0].type, std::move(*output), symbols, mostElements).fold();
  if (values && values->size() == count && !std::ranges::all_of(*values, &Term::isUnknown))
    outputs[0].values = std::move(values);
}

}  // namespace resize_fix
