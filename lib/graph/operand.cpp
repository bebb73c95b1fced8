#include "lib/graph/operand.h"

namespace resize_fix {

struct Operand::Recipe {
  // The operator, or a constant's role.
  std::string name;
  std::vector<Operand> inputs{};
  Attributes attributes{};
  std::optional<Constant> constant{};
  const Node* model = nullptr;
  size_t output = 0;
  const Node* anchor = nullptr;
};

Operand::Operand(Recipe recipe) : recipe_(std::make_shared<Recipe>(std::move(recipe))) {}

Operand Operand::constant(Constant constant, std::string role) {
  return Operand(Recipe{.name = std::move(role), .constant = std::move(constant)});
}

Operand Operand::integers(const Integers& values, std::string role) {
  return constant(Constant::integers(values), std::move(role));
}

Operand Operand::placeholder() {
  return constant(Constant::list(ElementType::Float, {}), "unused");
}

Operand Operand::op(std::string name, std::vector<Operand> inputs, Attributes attributes) {
  return Operand(Recipe{std::move(name), std::move(inputs), std::move(attributes)});
}

Operand Operand::like(const Node& model, std::vector<Operand> inputs, size_t output) {
  return Operand(
      Recipe{.name = model.op(), .inputs = std::move(inputs), .model = &model, .output = output});
}

Operand Operand::concat(std::vector<Operand> lists) {
  if (lists.size() == 1) return lists[0];
  return op("Concat", std::move(lists), {{"axis", int64_t{0}}});
}

Operand Operand::cast(ElementType type) const {
  return op("Cast", {*this}, {{"to", static_cast<int64_t>(type)}});
}

Operand Operand::gather(const Integers& indices) const {
  return op("Gather", {*this, integers(indices, "indices")}, {{"axis", int64_t{0}}});
}

Operand Operand::reshape(const Integers& shape) const {
  return op("Reshape", {*this, integers(shape, "shape")});
}

Operand Operand::at(const Node& anchor) const {
  if (!recipe_ || recipe_->anchor != nullptr) return *this;
  Recipe placed = *recipe_;
  placed.anchor = &anchor;
  return Operand(std::move(placed));
}

Values Operand::Writer::write(const std::vector<Operand>& operands) {
  Values values;
  for (const Operand& operand : operands) values.push_back(write(operand));
  return values;
}

const Value* Operand::Writer::write(const Operand& operand, const Node& anchor) {
  if (!operand.recipe_) return operand.value_;
  const Value*& value = written_[operand.recipe_];
  if (value != nullptr) return value;
  const Recipe& recipe = *operand.recipe_;
  const Node& place = recipe.anchor != nullptr ? *recipe.anchor : anchor;
  Values inputs;
  for (const Operand& input : recipe.inputs) inputs.push_back(write(input, place));
  if (recipe.model != nullptr) {
    value = graph_.addNodeLike(place, *recipe.model->proto, inputs, recipe.model->outputs.size())
                .output(recipe.output);
  } else if (!recipe.constant) {
    value = graph_.addNode(place, recipe.name, inputs, recipe.attributes).output();
  } else {
    value = &graph_.addConstant(place, recipe.name, *recipe.constant);
    // QONNX wants a declared shape for every tensor, and cannot work out that of an empty one.
    if (recipe.constant->values.empty() && value->inputInfo == nullptr)
      graph_.addValueInfo(*value, recipe.constant->type, recipe.constant->shape);
  }
  return value;
}

std::vector<Operand> operandsOf(const Node& node) {
  return {node.inputs.begin(), node.inputs.end()};
}

}  // namespace resize_fix
