// Builds the index of a model. Each call of a model-local function gets its own copy of the body,
// so that shapes, constants and attributes are known there as they are anywhere else.
#include <onnx/defs/schema.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "lib/graph/store.h"
#include "lib/support/error.h"
#include "lib/support/limits.h"

namespace resize_fix {
namespace {

using NodeProtos = google::protobuf::RepeatedPtrField<onnx::NodeProto>;
using Imports = google::protobuf::RepeatedPtrField<onnx::OperatorSetIdProto>;

std::string_view canonical(std::string_view domain) {
  return domain == "ai.onnx" ? "" : domain;
}

int versionIn(const Imports& imports, std::string_view domain) {
  int64_t version = 0;
  for (const auto& import : imports) {
    if (canonical(import.domain()) == canonical(domain)) version = import.version();
  }
  return static_cast<int>(std::clamp<int64_t>(version, 0, INT32_MAX));
}

// The model's functions, and what expanding each would take.
class Functions {
 public:
  struct Entry {
    onnx::FunctionProto* proto = nullptr;
    double expandedNodes = 0;
    size_t ownResizes = 0;
    bool hasResize = false;
    bool measuring = false;
    bool measured = false;
    std::vector<Scope*> copies{};
  };

  explicit Functions(onnx::ModelProto& model) {
    for (auto& function : *model.mutable_functions()) {
      const Key key{canonical(function.domain()), function.name(), function.overload()};
      if (!entries_.emplace(key, Entry{.proto = &function}).second)
        throw Error("function '{}' is defined twice", function.name());
    }
    for (auto& [key, entry] : entries_) measure(entry, 0);
    Entry main;
    count(model.graph().node(), main, 0);
    fitsWhole_ = main.expandedNodes - model.graph().node_size() <= limits::kExpandedNodes;
  }

  Entry* calledBy(const onnx::NodeProto& node) {
    const auto found = entries_.find({canonical(node.domain()), node.op_type(), node.overload()});
    return found == entries_.end() ? nullptr : &found->second;
  }

  [[nodiscard]] bool expands(const Entry& entry) const { return fitsWhole_ || entry.hasResize; }
  auto& entries() { return entries_; }

 private:
  using Key = std::tuple<std::string_view, std::string_view, std::string_view>;

  void measure(Entry& entry, int depth) {
    if (entry.measured) return;
    if (entry.measuring) throw Error("function '{}' calls itself in a cycle", entry.proto->name());
    if (depth > limits::kNesting)
      throw Error("function calls are nested more than {} deep, which is the limit",
                  limits::kNesting);
    entry.measuring = true;
    count(entry.proto->node(), entry, depth);
    // A copy costs as much as four nodes by itself, and its large constants take memory too.
    entry.expandedNodes += 4 + static_cast<double>(entry.proto->ByteSizeLong()) / 1024;
    entry.measured = true;
  }

  void count(const NodeProtos& nodes, Entry& into, int depth) {
    for (const onnx::NodeProto& node : nodes) {
      ++into.expandedNodes;
      if (node.op_type() == "Resize" || node.op_type() == "Upsample") ++into.ownResizes;
      into.hasResize |= into.ownResizes > 0;
      if (Entry* callee = calledBy(node)) {
        measure(*callee, depth + 1);
        into.expandedNodes += callee->expandedNodes;
        into.hasResize |= callee->hasResize;
      }
      for (const auto& attribute : node.attribute()) {
        if (attribute.has_g()) count(attribute.g().node(), into, depth + 1);
        for (const auto& graph : attribute.graphs()) count(graph.node(), into, depth + 1);
      }
    }
  }

  std::map<Key, Entry> entries_;
  bool fitsWhole_ = true;
};

// The names that one scope defines.
struct Frame {
  Scope& scope;
  Frame* parent;
  int depth;
  std::unordered_map<std::string_view, Value*> values{};
  std::unordered_set<const Value*> captured{};

  // An earlier node that is the same in all but its name, outputs included.
  [[nodiscard]] const Node* twinOf(const onnx::NodeProto& proto) const {
    const auto found = proto.output().empty() ? values.end() : values.find(proto.output(0));
    const Node* first = found != values.end() ? found->second->producer : nullptr;
    if (first == nullptr) return nullptr;
    onnx::NodeProto renamed = proto;
    renamed.set_name(first->name());
    if (!first->proto->has_name()) renamed.clear_name();
    return renamed.SerializeAsString() == first->proto->SerializeAsString() ? first : nullptr;
  }

  Value* resolve(std::string_view name) {
    if (const auto found = values.find(name); found != values.end()) return found->second;
    Value* outer = parent != nullptr ? parent->resolve(name) : nullptr;
    if (outer != nullptr && captured.insert(outer).second) scope.captured.push_back(outer);
    return outer;
  }
};

class Loader {
 public:
  Loader(ModelFile& file, Store& store) : model_(file.proto()), store_(store), functions_(model_) {}

  void run() {
    store_.movedCasts = moveStrayCasts(*model_.mutable_graph());
    loadGraph(*model_.mutable_graph(), nullptr, nullptr, "");
    // Larger functions come first, so that a function whose only caller is an uncalled function is
    // loaded as part of that caller.
    std::vector<Functions::Entry*> entries;
    for (auto& [key, entry] : functions_.entries()) entries.push_back(&entry);
    std::ranges::stable_sort(entries, std::greater(), &Functions::Entry::expandedNodes);
    for (Functions::Entry* entry : entries) {
      if (entry->copies.empty() && functions_.expands(*entry)) loadFunction(*entry, nullptr, 0);
    }
    for (const Functions::Entry* entry : entries) {
      for (Scope* copy : entry->copies)
        copy->shared = entry->copies.size() > 1 || copy->owner == nullptr;
    }
  }

 private:
  Scope& addScope(Node* owner, int depth) {
    if (depth > limits::kNesting)
      throw Error("subgraphs and function calls are nested more than {} deep, which is the limit",
                  limits::kNesting);
    Scope& scope = store_.scopes.emplace_back();
    scope.owner = owner;
    scope.root = &scope;
    if (owner != nullptr) owner->bodies.push_back(&scope);
    return scope;
  }

  Value& define(Frame& frame, const std::string& name, const Node* producer = nullptr) {
    Value& value = store_.addValue(frame.scope, name);
    if (frame.values.emplace(value.name, &value).second) return value;
    const std::string where = producer != nullptr ? producer->place() + ": " : "";
    throw Error("{}the name '{}' is defined twice (duplicate name)", where, name);
  }

  void defineInput(Frame& frame, const std::string& name, onnx::ValueInfoProto* valueInfo) {
    Value& value = define(frame, name);
    value.inputIndex = frame.scope.inputs.size();
    value.inputInfo = valueInfo;
    frame.scope.inputs.push_back(&value);
  }

  static Value& addOutput(Frame& frame, const std::string& name) {
    Value* value = frame.resolve(name);
    if (value == nullptr) throw Error("nothing produces the output '{}'", name);
    frame.scope.outputs.push_back(value);
    value->outputOf.push_back(&frame.scope);
    return *value;
  }

  static void addValueInfos(Frame& frame,
                            google::protobuf::RepeatedPtrField<onnx::ValueInfoProto>& valueInfos) {
    for (auto& valueInfo : valueInfos) {
      const auto found = frame.values.find(valueInfo.name());
      if (found != frame.values.end()) found->second->valueInfos.push_back(&valueInfo);
      // A new value must not inherit a value_info that was left behind.
      frame.scope.root->names.insert(valueInfo.name());
    }
  }

  void loadGraph(onnx::GraphProto& graph, Node* owner, Frame* parent,
                 const std::string& attribute) {
    const int depth = parent != nullptr ? parent->depth + 1 : 0;
    Frame frame{addScope(owner, depth), parent, depth};
    frame.scope.graph = &graph;
    frame.scope.attribute = attribute;
    if (parent != nullptr) frame.scope.root = parent->scope.root;

    for (auto& input : *graph.mutable_input()) defineInput(frame, input.name(), &input);
    for (auto& tensor : *graph.mutable_initializer()) {
      const auto input = frame.values.find(tensor.name());
      const bool listed = input != frame.values.end() && input->second->initializer == nullptr;
      Value& value = listed ? *input->second : define(frame, tensor.name());
      value.initializer = &tensor;
      value.overridable = listed && model_.ir_version() >= 4;
    }
    for (const auto& sparse : graph.sparse_initializer()) {
      if (!frame.values.contains(sparse.values().name())) define(frame, sparse.values().name());
    }
    loadNodes(frame, *graph.mutable_node());
    for (auto& output : *graph.mutable_output()) {
      Value& value = addOutput(frame, output.name());
      if (value.scope == &frame.scope) value.valueInfos.push_back(&output);
    }
    addValueInfos(frame, *graph.mutable_value_info());
  }

  void loadFunction(Functions::Entry& entry, Node* call, int depth) {
    expandedNodes_ +=
        static_cast<size_t>(entry.proto->node_size()) + 1 + entry.proto->ByteSizeLong() / 1024;
    if (expandedNodes_ > 2 * limits::kExpandedNodes || entry.expandedNodes > limits::kExpandedNodes)
      throw Error("the calls of function '{}' expand to more than {} nodes, which is the limit",
                  entry.proto->name(), limits::kExpandedNodes);
    Frame frame{addScope(call, depth), nullptr, depth};
    auto& function = *google::protobuf::Arena::Create<onnx::FunctionProto>(model_.GetArena());
    function = *entry.proto;
    frame.scope.function = &function;
    frame.scope.original = entry.proto;
    entry.copies.push_back(&frame.scope);
    if (entry.copies.size() > 1) repeatedResizes_ += entry.ownResizes;
    if (repeatedResizes_ > limits::kRepeatedResizes)
      throw Error("calls of function '{}' repeat a Resize more than {} times, which is the limit",
                  entry.proto->name(), limits::kRepeatedResizes);

    for (const std::string& input : function.input()) defineInput(frame, input, nullptr);
    loadNodes(frame, *function.mutable_node());
    for (const std::string& output : function.output()) addOutput(frame, output);
    addValueInfos(frame, *function.mutable_value_info());
  }

  // Outputs are defined before any input is resolved, because nodes may be out of order.
  void loadNodes(Frame& frame, NodeProtos& protos) {
    Scope& scope = frame.scope;
    for (onnx::NodeProto& proto : protos) {
      if (const Node* first = frame.twinOf(proto)) {
        scope.repeats.push_back(first);
        continue;
      }
      Node& node = store_.addNode(scope, proto, scope.nodes.end());
      for (const std::string& name : proto.output()) {
        node.outputs.push_back(name.empty() ? nullptr : &define(frame, name, &node));
        if (!name.empty()) node.outputs.back()->producer = &node;
      }
    }
    for (Node* node : scope.nodes) loadNode(frame, *node);
    scope.wasUnsorted = sortNodes(scope);
  }

  void loadNode(Frame& frame, Node& node) {
    node.serial = nextSerial_++;
    const onnx::FunctionProto* function = frame.scope.root->function;
    if (function != nullptr) node.opset = versionIn(function->opset_import(), node.domain());
    if (node.opset == 0) node.opset = versionIn(model_.opset_import(), node.domain());

    for (const std::string& name : node.proto->input()) {
      Value* value = name.empty() ? nullptr : frame.resolve(name);
      if (value == nullptr && !name.empty())
        throw Error("{}: nothing produces its input '{}' (missing input)", node.place(), name);
      linkInput(node, value);
    }
    for (auto& attribute : *editable(node.proto)->mutable_attribute()) {
      if (attribute.has_g()) loadGraph(*attribute.mutable_g(), &node, &frame, attribute.name());
      for (auto& graph : *attribute.mutable_graphs())
        loadGraph(graph, &node, &frame, attribute.name());
    }
    if (Functions::Entry* callee = functions_.calledBy(*node.proto)) {
      if (functions_.expands(*callee)) {
        loadFunction(*callee, &node, frame.depth + 1);
      } else {
        store_.hasOpaqueCalls = true;
      }
    }
  }

  onnx::ModelProto& model_;
  Store& store_;
  Functions functions_;
  size_t expandedNodes_ = 0;
  size_t repeatedResizes_ = 0;
  size_t nextSerial_ = 1;
};

}  // namespace

int newestOpset() {
  return onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map().at("").second;
}

int newestIrVersion() {
  return onnx::IR_VERSION;
}

Value& Store::addValue(Scope& scope, const std::string& name) {
  Value& value = values.emplace_back();
  value.name = name;
  value.scope = &scope;
  scope.values.push_back(&value);
  scope.root->names.insert(name);
  return value;
}

Node& Store::addNode(Scope& scope, onnx::NodeProto& proto, std::list<Node*>::iterator before) {
  Node& node = nodes.emplace_back();
  node.scope = &scope;
  node.proto = &proto;
  node.position = scope.nodes.insert(before, &node);
  if (!proto.name().empty()) scope.root->names.insert(proto.name());
  return node;
}

void linkInput(Node& node, Value* value) {
  node.useSlots.push_back(value != nullptr ? value->uses.size() : 0);
  if (value != nullptr) value->uses.push_back({&node, node.inputs.size()});
  node.inputs.push_back(value);
}

void load(ModelFile& file, Store& store) {
  Loader(file, store).run();
}

}  // namespace resize_fix
