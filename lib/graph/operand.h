#pragma once

#include <map>
#include <memory>

#include "lib/graph/graph.h"

namespace resize_fix {

// A value of the graph, or a description of one that is not there yet: a constant, or an operator
// on other operands. Making one edits nothing.
class Operand {
 public:
  // Null stands for an input that is left out.
  Operand(const Value* value = nullptr) : value_(value) {}

  // The role becomes part of its name.
  static Operand constant(Constant constant, std::string role = "const");
  static Operand integers(const Integers& values, std::string role = "const");
  // An empty float tensor, which stands for an unused input.
  static Operand placeholder();
  static Operand op(std::string name, std::vector<Operand> inputs, Attributes attributes = {});
  // One output of a copy of `model` that reads other inputs.
  static Operand like(const Node& model, std::vector<Operand> inputs, size_t output = 0);
  static Operand concat(std::vector<Operand> lists);

  [[nodiscard]] Operand cast(ElementType type) const;
  [[nodiscard]] Operand gather(const Integers& indices) const;
  [[nodiscard]] Operand reshape(const Integers& shape) const;
  // The same operand, to be written in front of `anchor`, and so in the scope of `anchor`.
  [[nodiscard]] Operand at(const Node& anchor) const;

  // Null unless it is in the graph already.
  [[nodiscard]] const Value* value() const { return value_; }
  [[nodiscard]] bool isLeftOut() const { return value_ == nullptr && !recipe_; }

  // Adds operands to a graph in front of one node. An operand that several others read is added
  // only once.
  class Writer {
   public:
    Writer(Graph& graph, const Node& anchor) : graph_(graph), anchor_(anchor) {}
    const Value* write(const Operand& operand) { return write(operand, anchor_); }
    Values write(const std::vector<Operand>& operands);

   private:
    const Value* write(const Operand& operand, const Node& anchor);

    Graph& graph_;
    const Node& anchor_;
    std::map<std::shared_ptr<const void>, const Value*> written_;
  };

 private:
  struct Recipe;
  explicit Operand(Recipe recipe);

  const Value* value_ = nullptr;
  std::shared_ptr<const Recipe> recipe_;
};

// The node's inputs as they are.
std::vector<Operand> operandsOf(const Node& node);

}  // namespace resize_fix
