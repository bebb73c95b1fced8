#include "lib/graph/walk.h"

namespace resize_fix {
namespace {

Values originsOf(Values values) {
  for (const Value*& value : values) value = value != nullptr ? &origin(*value) : nullptr;
  return values;
}

}  // namespace

Values walk(const Values& starts, const std::function<Values(const Value&)>& next, size_t limit) {
  Values reached;
  std::unordered_set<const Value*> seen;
  const auto add = [&](const Values& values) {
    for (const Value* value : values) {
      if (value != nullptr && reached.size() < limit && seen.insert(value).second)
        reached.push_back(value);
    }
  };
  add(starts);
  for (size_t done = 0; done < reached.size();) add(next(*reached[done++]));
  return reached;
}

Values upstreamOf(Values starts, const std::function<bool(const Value&)>& enters, size_t limit) {
  const auto inputsOf = [&](const Value& value) {
    if (value.producer == nullptr || !enters(value)) return Values();
    return originsOf({value.producer->inputs.begin(), value.producer->inputs.end()});
  };
  return walk(originsOf(std::move(starts)), inputsOf, limit);
}

Values sourcesOf(const Value& start, const std::function<bool(const Value&)>& enters,
                 size_t limit) {
  Values sources{&origin(start)};
  while (sources.size() < limit) {
    const Value& last = *sources.back();
    const Value* data =
        last.producer != nullptr && enters(last) ? last.producer->input(0) : nullptr;
    if (data == nullptr) break;
    sources.push_back(&origin(*data));
  }
  return sources;
}

Values downstreamOf(const Values& starts, const std::function<bool(const Use&)>& enters,
                    size_t limit) {
  const auto resultsOf = [&](const Value& value) {
    Values results;
    const auto addOutputs = [&](const Node& node) {
      results.insert(results.end(), node.outputs.begin(), node.outputs.end());
    };
    for (const Use& use : readersOf(value).uses) {
      if (enters(use)) addOutputs(*use.node);
    }
    for (const Scope* scope : value.outputOf) {
      if (scope->owner != nullptr) addOutputs(*scope->owner);
    }
    return results;
  };
  return walk(starts, resultsOf, limit);
}

}  // namespace resize_fix
