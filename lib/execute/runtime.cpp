#include "lib/execute/runtime.h"

#include <onnx/onnx_pb.h>

#include "lib/execute/runtime_api.h"
#include "lib/support/error.h"

namespace resize_fix {
namespace {

using Message = ChildProcess::Message;

constexpr const char* kCrashed = "ONNX Runtime crashed";

// Tensors are sent between the processes as TensorProto, after the message's first part.
void append(const Tensors& tensors, Message& message) {
  for (const auto& [name, tensor] : tensors) {
    onnx::TensorProto proto;
    proto.set_name(name);
    encode(tensor, proto);
    message.push_back(proto.SerializeAsString());
  }
}

std::vector<onnx::TensorProto> tensorsIn(const Message& message) {
  std::vector<onnx::TensorProto> tensors(message.size() - 1);
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (!tensors[i].ParseFromString(message[i + 1])) throw Error("a tensor is larger than 2 GiB");
  }
  return tensors;
}

// The start request contains all that the child needs, because on Windows the child is not a fork.
Message startRequest(const Libraries& libraries) {
  Message request{"start", libraries.runtime.string()};
  if (!libraries.plugin) return request;
  request.insert(request.end(), {libraries.plugin->name, libraries.plugin->library.string()});
  for (const auto& [key, value] : libraries.plugin->settings)
    request.insert(request.end(), {key, value});
  return request;
}

Libraries librariesIn(const Message& request) {
  Libraries libraries{request[1]};
  if (request.size() > 2) libraries.plugin = {request[2], request[3]};
  for (size_t i = 4; i < request.size(); i += 2)
    libraries.plugin->settings[request[i]] = request[i + 1];
  return libraries;
}

// The child's side. An answer starts with the error, if there is one.
Message serve(std::optional<RuntimeApi>& api, const Message& request) {
  try {
    if (request[0] == "start") {
      // Providers may print at any time, and that must not corrupt the report.
      platform::silence();
      return {"", api.emplace(librariesIn(request)).version()};
    }
    Message answer{""};
    if (request[0] == "load") {
      api->load(request[1], request[2], static_cast<Engine>(request[3][0]));
      return answer;
    }
    for (const auto& output : api->run(tensorsIn(request)))
      answer.push_back(output.SerializeAsString());
    return answer;
  } catch (const MissingKernel& error) {
    return {error.what(), "missing kernel"};
  } catch (const std::exception& error) {
    return {error.what()};
  }
}

Run runOf(const Message& answer) {
  const auto ending = answer[0] == kCrashed ? Run::Ending::Crashed
                      : answer.size() > 1   ? Run::Ending::LacksKernel
                                            : Run::Ending::Answered;
  if (!answer[0].empty()) return {.error = answer[0], .ending = ending};
  Run run;
  for (const auto& output : tensorsIn(answer)) run.outputs.emplace(output.name(), decode(output));
  return run;
}

}  // namespace

Runtime::Runtime(Libraries libraries, const TimeLimit& time)
    : libraries_(std::move(libraries)), time_(time) {
  start();
}

ChildProcess::Server Runtime::server() {
  return [api = std::make_shared<std::optional<RuntimeApi>>()](const Message& request) {
    return serve(*api, request);
  };
}

std::string Runtime::target() const {
  return "ort-cpu@" + version_.substr(0, version_.find_first_not_of("0123456789."));
}

void Runtime::start() {
  child_.emplace(server());
  const Message answer = ask(startRequest(libraries_));
  if (!answer[0].empty()) throw Error("{}", answer[0]);
  version_ = answer[1];
}

Message Runtime::ask(const Message& request) {
  try {
    time_.check();
    child_->send(request);
    while (!child_->answersWithin(std::chrono::milliseconds(100))) time_.check();
  } catch (const OutOfTime&) {
    child_->stop(platform::Stop::Kill);
    child_.reset();
    loaded_.reset();
    throw;
  }
  if (auto answer = child_->receive()) return std::move(*answer);
  child_.reset();
  loaded_.reset();
  return {kCrashed};
}

void Runtime::load(Runnable model, Engine engine) {
  loadRequest_ = {"load", "", std::move(model.folder), std::string(1, static_cast<char>(engine))};
  loadRequest_[1] = std::move(model.bytes);
  loaded_.reset();
}

Run Runtime::run(const Tensors& inputs) {
  if (!loaded_) {
    if (!child_) start();
    loaded_ = runOf(ask(loadRequest_));
  }
  if (!*loaded_) return *loaded_;
  Message request{"run"};
  append(inputs, request);
  return runOf(ask(request));
}

Run Runtime::run(const Runnable& model, Engine engine, const Tensors& inputs) {
  load(model, engine);
  return run(inputs);
}

}  // namespace resize_fix
