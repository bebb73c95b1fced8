#include <onnx/onnx_pb.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "lib/graph/store.h"

namespace resize_fix {
namespace {

template <typename Proto>
void erase(google::protobuf::RepeatedPtrField<Proto>& field,
           const std::unordered_set<const void*>& unwanted) {
  // Only pointers move, so those that the index holds stay valid.
  const auto end =
      std::stable_partition(field.pointer_begin(), field.pointer_end(),
                            [&](const Proto* each) { return !unwanted.contains(each); });
  const auto kept = static_cast<int>(end - field.pointer_begin());
  field.DeleteSubrange(kept, field.size() - kept);
}

bool isFrozen(const Value& value, int64_t irVersion) {
  return value.scope->isMain() && irVersion >= 4 && value.initializer != nullptr &&
         !value.overridable;
}

void commitScope(Scope& scope, int64_t irVersion) {
  if (scope.needsSorting) sortNodes(scope);
  auto& nodes = scope.graph != nullptr ? *editable(scope.graph)->mutable_node()
                                       : *editable(scope.function)->mutable_node();
  nodes.UnsafeArenaExtractSubrange(0, nodes.size(), nullptr);
  for (const Node* node : scope.nodes) nodes.UnsafeArenaAddAllocated(editable(node->proto));

  std::unordered_set<const void*> unwanted;
  for (const Value* value : scope.values) {
    if (isFrozen(*value, irVersion) || value->removed) unwanted.insert(value->inputInfo);
    if (!value->removed) continue;
    unwanted.insert(value->initializer);
    unwanted.insert(value->valueInfos.begin(), value->valueInfos.end());
  }
  if (scope.graph == nullptr) {
    erase(*editable(scope.function)->mutable_value_info(), unwanted);
    return;
  }
  erase(*editable(scope.graph)->mutable_input(), unwanted);
  erase(*editable(scope.graph)->mutable_initializer(), unwanted);
  erase(*editable(scope.graph)->mutable_value_info(), unwanted);
}

// Turns the edited copies of functions back into functions: in place where all calls agree,
// and under a new name for each further variant.
class FunctionMerger {
 public:
  FunctionMerger(onnx::ModelProto& model, Store& store) : model_(model) {
    for (Scope& scope : store.scopes) {
      if (scope.function != nullptr) copies_[scope.original].push_back(&scope);
      if (scope.root->function != nullptr) members_[scope.root->original].push_back(&scope);
    }
    for (const auto& function : model.functions()) names_.insert(function.name());
    for (const Node& node : store.nodes) names_.insert(node.op());
  }

  void run() {
    for (int i = 0, count = model_.functions_size(); i < count; ++i)
      merge(*model_.mutable_functions(i));
  }

 private:
  void merge(onnx::FunctionProto& original) {
    if (!merged_.insert(&original).second) return;
    // Callees come first, since renaming one edits its callers.
    for (const Scope* member : members_[&original]) {
      for (const Node* node : member->nodes) {
        if (const Scope* callee = node->callee()) merge(*editable(callee->original));
      }
    }
    const std::vector<Scope*>& copies = copies_[&original];
    std::map<std::string, std::string> nameOfVariant;
    if (!std::ranges::all_of(copies, &Scope::changed))
      nameOfVariant.emplace(original.SerializeAsString(), original.name());
    for (Scope* copy : copies) {
      if (!copy->changed) continue;
      const auto [variant, isNew] =
          nameOfVariant.try_emplace(copy->function->SerializeAsString(), original.name());
      if (isNew && nameOfVariant.size() == 1) {
        original = *copy->function;
      } else if (isNew) {
        variant->second = unusedName(original.name());
        auto& added = *model_.add_functions();
        added = *copy->function;
        added.set_name(variant->second);
      }
      if (copy->owner == nullptr || variant->second == original.name()) continue;
      editable(copy->owner->proto)->set_op_type(variant->second);
      copy->owner->scope->root->changed = true;
    }
  }

  std::string unusedName(const std::string& base) {
    while (true) {
      std::string name = base + "_" + std::to_string(++suffixes_[base]);
      if (names_.insert(name).second) return name;
    }
  }

  onnx::ModelProto& model_;
  std::map<const onnx::FunctionProto*, std::vector<Scope*>> copies_;
  std::map<const onnx::FunctionProto*, std::vector<Scope*>> members_;
  std::set<const onnx::FunctionProto*> merged_;
  std::set<std::string> names_;
  std::map<std::string, int> suffixes_;
};

}  // namespace

void commit(ModelFile& file, Store& store) {
  Scope& main = store.scopes.front();
  main.changed |= std::ranges::any_of(
      main.inputs, [&](const Value* input) { return isFrozen(*input, file.proto().ir_version()); });
  for (Scope& scope : store.scopes | std::views::reverse) {
    if (!scope.changed) continue;
    commitScope(scope, file.proto().ir_version());
    scope.root->changed = true;
    file.markChanged();
  }
  if (file.changed() && !file.proto().functions().empty())
    FunctionMerger(file.proto(), store).run();
}

}  // namespace resize_fix
