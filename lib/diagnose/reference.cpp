#include "lib/diagnose/reference.h"

#include <onnx/onnx_pb.h>

namespace resize_fix {

Reference::Reference(const ModelFile& model, const Request& options, const Pipeline& pipeline,
                     Runtime& runtime, TimeLimit& time)
    : runtime_(runtime), time_(time), file_(model) {
  Request forRuntime;
  forRuntime.targets = TargetSet({runtime.target()});
  forRuntime.qdq = QdqOption::Keep;
  forRuntime.tidies = false;
  forRuntime.rules.ignored = options.rules.ignored;
  std::erase_if(forRuntime.rules.ignored,
                [](Rule rule) { return isForm(rule) || isAboutTarget(rule); });
  pipeline(file_, forRuntime);
  for (const onnx::NodeProto& node : file_.proto().graph().node())
    names_.insert(node.output().begin(), node.output().end());
}

Run Reference::run(const Runnable& model, const Tensors& inputs) try {
  time_.renew("ONNX Runtime computes the correct values");
  return runtime_.run(model, Engine::Unoptimized, inputs);
} catch (const OutOfTime&) {
  throw Error("ONNX Runtime did not compute the correct values within {}", time_.describe());
}

Run Reference::run(const Tensors& inputs) {
  return run(runnableOf(file_), inputs);
}

void Reference::setInputs(Tensors inputs) {
  values_ = inputs_ = std::move(inputs);
}

bool Reference::has(const std::string& name) const {
  return names_.contains(name) || inputs_.contains(name);
}

void Reference::fetch(const std::set<std::string>& names) {
  constexpr size_t kMostKept = size_t{1} << 26;
  size_t held = 0;
  for (const auto& [name, tensor] : values_) held += tensor.values.size();
  std::erase_if(values_, [&](const auto& each) {
    return held > kMostKept && !names.contains(each.first) && !inputs_.contains(each.first);
  });
  std::vector<Probe> probes;
  for (const std::string& name : names) {
    if (!values_.contains(name)) probes.push_back({name});
  }
  if (probes.empty()) return;
  Run found = run(runnableOf(file_, probes), inputs_);
  values_.merge(found.outputs);
  for (const Probe& probe : probes) {
    if (!values_.contains(probe.name))
      throw Error("ONNX Runtime gave no value for '{}'. {}", probe.name, found.error);
  }
}

}  // namespace resize_fix
