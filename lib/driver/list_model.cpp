#include "lib/driver/list_model.h"

#include <fmt/ranges.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <cctype>
#include <ranges>
#include <unordered_map>

#include "lib/graph/value_info.h"
#include "lib/support/text.h"

namespace resize_fix {
namespace {

constexpr size_t kMostListedValues = 12;

std::string stringLiteral(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') literal += '\\';
    literal += letter;
  }
  return literal + '"';
}

std::string identifier(const std::string& name) {
  const bool isPlain = std::ranges::all_of(name, [](unsigned char letter) {
    return letter == '_' || (letter < 128 && std::isalnum(letter) != 0);
  });
  return isPlain && name.find_first_of("0123456789") != 0 ? name : stringLiteral(name);
}

template <typename Items, typename Print>
std::string commaSeparated(const Items& items, const Print& print) {
  std::vector<std::string> texts;
  texts.reserve(static_cast<size_t>(items.size()));
  for (const auto& item : items) texts.push_back(print(item));
  return fmt::format("{}", fmt::join(texts, ", "));
}

std::string typeSyntax(ElementType type) {
  return type == ElementType::Float ? "float" : nameOf(type);
}

std::string declaration(const onnx::ValueInfoProto& value) {
  if (!value.type().has_tensor_type()) return identifier(value.name());
  const auto shape = shapeIn(value);
  const std::string dimensions = !shape ? "[]" : shape->empty() ? "" : describe(*shape);
  return fmt::format("{}{} {}", typeSyntax(typeIn(value)), dimensions, identifier(value.name()));
}

std::string opsetSyntax(const onnx::OperatorSetIdProto& opset) {
  return fmt::format("{} : {}", stringLiteral(opset.domain()), opset.version());
}

class Lister {
 public:
  explicit Lister(const ModelFile& model) : model_(model) {}

  Listing list() && {
    const onnx::ModelProto& proto = model_.proto();
    lines_.push_back({fmt::format("<ir_version: {}, opset_import: [{}]>", proto.ir_version(),
                                  commaSeparated(proto.opset_import(), opsetSyntax))});
    addGraph(proto.graph(), "", "");
    for (const onnx::FunctionProto& function : proto.functions()) {
      lines_.push_back(
          {fmt::format("<domain: {}, opset_import: [{}]>", stringLiteral(function.domain()),
                       commaSeparated(function.opset_import(), opsetSyntax))});
      lines_.push_back({fmt::format("{} ({}) => ({}) {{", identifier(function.name()),
                                    commaSeparated(function.input(), identifier),
                                    commaSeparated(function.output(), identifier))});
      for (const onnx::NodeProto& node : function.node()) addNode(node, "  ");
      lines_.push_back({"}"});
    }
    return std::move(lines_);
  }

 private:
  [[nodiscard]] bool holdsItsData(const onnx::TensorProto& tensor) const {
    return tensor.data_location() != onnx::TensorProto::EXTERNAL &&
           model_.weights().runsOf(tensor) == nullptr;
  }

  [[nodiscard]] std::string valuesOf(const onnx::TensorProto& tensor) const {
    if (!holdsItsData(tensor) || !isDecodable(static_cast<ElementType>(tensor.data_type())))
      return "{...}";
    const Constant constant = decode(tensor);
    std::vector<std::string> texts;
    for (const double value : constant.values | std::views::take(kMostListedValues))
      texts.push_back(constant.type == ElementType::Double ? fmt::to_string(value)
                      : isFloating(constant.type) ? fmt::to_string(static_cast<float>(value))
                                                  : fmt::to_string(toInteger(value)));
    if (constant.values.size() > texts.size()) texts.emplace_back("...");
    return fmt::format("{{{}}}", fmt::join(texts, ","));
  }

  static std::string typeOf(const onnx::TensorProto& tensor) {
    const std::string type = typeSyntax(static_cast<ElementType>(tensor.data_type()));
    return tensor.dims().empty() ? type
                                 : fmt::format("{}[{}]", type, fmt::join(tensor.dims(), ","));
  }

  [[nodiscard]] std::string valueOf(const onnx::AttributeProto& attribute) const {
    if (!attribute.ref_attr_name().empty()) return "@" + identifier(attribute.ref_attr_name());
    // Without a decimal point, the syntax would mean an integer.
    const auto real = [](float value) { return fmt::format("{:#}", value); };
    if (attribute.has_f()) return real(attribute.f());
    if (attribute.has_i()) return fmt::to_string(attribute.i());
    if (attribute.has_s()) return stringLiteral(attribute.s());
    if (attribute.has_t()) return typeOf(attribute.t()) + " " + valuesOf(attribute.t());
    if (attribute.floats_size() > 0) return "[" + commaSeparated(attribute.floats(), real) + "]";
    if (attribute.ints_size() > 0) return fmt::format("[{}]", fmt::join(attribute.ints(), ", "));
    if (attribute.strings_size() > 0)
      return "[" + commaSeparated(attribute.strings(), stringLiteral) + "]";
    return "...";
  }

  void addNode(const onnx::NodeProto& node, const std::string& indent) {
    const std::string attributes =
        commaSeparated(node.attribute(), [&](const onnx::AttributeProto& attribute) {
          return identifier(attribute.name()) + " = " + valueOf(attribute);
        });
    lines_.push_back({fmt::format("{}{}{} = {}{}{} ({})", indent,
                                  node.name().empty() ? "" : "[" + identifier(node.name()) + "] ",
                                  commaSeparated(node.output(), identifier),
                                  node.domain().empty() ? "" : node.domain() + ".", node.op_type(),
                                  attributes.empty() ? "" : " <" + attributes + ">",
                                  commaSeparated(node.input(), identifier)),
                      node.op_type(),
                      {node.input().begin(), node.input().end()},
                      {node.output().begin(), node.output().end()}});
    for (const onnx::AttributeProto& attribute : node.attribute()) {
      if (attribute.has_g())
        addGraph(attribute.g(), indent + "  ", identifier(attribute.name()) + " = ");
    }
  }

  void addGraph(const onnx::GraphProto& graph, const std::string& indent,
                const std::string& label) {
    lines_.push_back({fmt::format("{}{}{} ({}) => ({}) {{", indent, label, identifier(graph.name()),
                                  commaSeparated(graph.input(), declaration),
                                  commaSeparated(graph.output(), declaration))});
    const std::string inside = indent + "  ";
    std::unordered_map<std::string_view, const onnx::TensorProto*> unlisted;
    for (const onnx::TensorProto& tensor : graph.initializer()) {
      if (holdsItsData(tensor)) unlisted.emplace(tensor.name(), &tensor);
    }
    const auto addInitializer = [&](const std::string& name) {
      if (const auto entry = unlisted.extract(name))
        lines_.push_back({.text = fmt::format("{}{} {} = {}", inside, typeOf(*entry.mapped()),
                                              identifier(name), valuesOf(*entry.mapped())),
                          .outputs = {name}});
    };
    std::unordered_map<std::string_view, const onnx::ValueInfoProto*> declared;
    for (const onnx::ValueInfoProto& value : graph.value_info())
      declared.emplace(value.name(), &value);

    for (const onnx::NodeProto& node : graph.node()) {
      for (const std::string& input : node.input()) addInitializer(input);
      addNode(node, inside);
      const bool resizes = node.op_type() == "Resize" || node.op_type() == "Upsample";
      if (resizes && node.output_size() > 0 && declared.contains(node.output(0)))
        lines_.push_back({inside + declaration(*declared.at(node.output(0)))});
    }
    // The remaining initializers are read only by subgraphs, or not at all.
    for (const onnx::TensorProto& tensor : graph.initializer()) addInitializer(tensor.name());
    lines_.push_back({indent + "}"});
  }

  const ModelFile& model_;
  Listing lines_;
};

}  // namespace

Listing listModel(const ModelFile& model) {
  return Lister(model).list();
}

}  // namespace resize_fix
