#include "lib/driver/explain_error.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "lib/rule/rule.h"
#include "lib/support/text.h"
#include "lib/target/target_set.h"

namespace resize_fix {
namespace {

// Words that show which backend speaks. One that runs inside another comes first.
struct Voice {
  std::string_view target;
  std::vector<std::string_view> phrases;
};
const std::vector<Voice> kVoices = {
    {"qnn-gpu", {"libQnnGpu", "QnnGpu", "QNN ... error code 4005", "QNN ... error 4005"}},
    {"qnn-htp", {"QNN", "QNNExecutionProvider", "libQnnHtp", "QnnHtp", "QnnDsp"}},
    {"directml", {"DmlExecutionProvider", "DirectML", "MLOperatorAuthorImpl", "80070057"}},
    {"tensorrt",
     {"TensorRT", "TensorrtExecutionProvider", "TRT", "trtexec", "checkResize", "importResize"}},
    {"ort-cuda", {"CUDAExecutionProvider", "providers/cuda", "onnxruntime::cuda"}},
    {"coreml", {"CoreML", "CoreMLExecutionProvider"}},
    {"nnapi", {"NNAPI", "NnapiExecutionProvider"}},
    {"xnnpack",
     {"XnnpackExecutionProvider", "com.ms.internal.nhwc:Resize(10)", "providers/xnnpack",
      "onnxruntime::xnnpack"}},
    {"webnn", {"WebNN", "WebNNExecutionProvider"}},
    {"webgpu",
     {"WebGPU", "WebGpuExecutionProvider",
      "antialias attribute of Resize operator is NOT implemented"}},
    {"rknn", {"RKNN", "rknn_toolkit2"}},
    {"litert", {"onnx2tf", "TFLite", "LiteRT", "tensorflow.org/lite", "ONNX_RESIZE failed"}},
    {"ncnn", {"ncnn", "pnnx", "not exists or registered"}},
    {"mnn",
     {"MNN", "MNNConvert", "in onForward", "Compute Shape Error for", "interp's shape should be"}},
    {"tract", {"tract", "TractError", "ToTypedTranslator"}},
    {"openvino",
     {"OpenVINO", "OpenVINOExecutionProvider", "OpConversionFailure",
      "Exception from src/inference"}},
    {"opencv", {"OpenCV", "cv2", "cv::dnn", "getMemoryShapes"}},
    {"finn", {"FINN", "FINNUserError", "InferUpsample", "Upsampling is only supported for"}},
    {"qonnx", {"QONNX", "Found unspecified tensor shapes"}},
    {"ort-cpu",
     {"ONNXRuntimeError", "onnxruntime", "mode only supports",
      "Could not find an implementation for"}},
};

// Refusals that do not name the operator.
const std::vector<std::string_view> kRefusals = {
    "TensorRT only supports ... transformation modes",
    "Antialiasing is not supported currently",
    "HCHW layout is expected",
    "of coordinate transformation mode is not supported",
    "code ... in onForward",
    "Compute Shape Error for",
    "rknn ... Got invalid dimensions for input",
    "InferUpsample",
};

// These fail on some of the nodes of a kind that they mostly miscompute or leave to the CPU, and
// --check names the usual outcome.
const std::map<std::string_view, Rule> kAlsoReportedAs = {{"directml", Rule::TargetMiscomputes},
                                                          {"litert", Rule::TargetMiscomputes},
                                                          {"mnn", Rule::TargetMiscomputes},
                                                          {"ncnn", Rule::TargetMiscomputes},
                                                          {"rknn", Rule::TargetFallsBack}};

// What a command alone does not say.
struct Advice {
  std::string_view phrase;
  std::string_view text;
  // In place of the target, if not empty.
  std::string_view options{};
  // No rule cures the error.
  bool standsAlone = false;
};
constexpr auto kAdvice = std::to_array<Advice>({
    {"80070057",
     "The usual cause is a DirectML.dll that is older than your ONNX Runtime needs: put the one "
     "that\n"
     "came with it beside the program. Pinning the shape does not help. The command is for where "
     "you\n"
     "cannot change the DLL, or where that is no cure.",
     "--target directml,no-resize"},
    {"HasExternalDataInMemory",
     "ONNX Runtime 1.26 fails so on an If with a constant condition and a large constant in a "
     "branch.\n"
     "If that is one of this tool's tables, inline the original model's functions first.",
     "", true},
    {"backendValidateOpConfig",
     "For Qualcomm's NPU the target is qnn-htp, and for its GPU qnn-gpu."},
    {"Not equal to tolerance", "For a model from TensorFlow, it is --like tensorflow.",
     "--like pytorch"},
    {"Tensor-likes are not close", "", "--like pytorch"},
});

// In lower case, each between single spaces and without a final s, so that neither punctuation,
// line breaks, colours nor "support" for "supports" matter.
std::string wordsOf(std::string_view text) {
  std::string words = " ";
  const auto endWord = [&] {
    if (words.ends_with('s')) words.pop_back();
    if (!words.ends_with(' ')) words += ' ';
  };
  for (size_t at = 0; at < text.size(); ++at) {
    const auto letter = static_cast<unsigned char>(text[at]);
    if (std::isalnum(letter) != 0) {
      words += static_cast<char>(std::tolower(letter));
      continue;
    }
    // A console on Windows may put one after each letter.
    if (letter != 0) endWord();
    if (text.substr(at).starts_with("\x1b[")) at = std::min(text.find('m', at), at + 8);
    if (text.substr(at).starts_with("\\n")) ++at;
  }
  endWord();
  return words;
}

// "..." in the phrase stands for any words.
bool holds(std::string_view words, std::string_view phrase) {
  while (true) {
    const size_t gap = phrase.find("...");
    const std::string part = wordsOf(phrase.substr(0, gap));
    const size_t found = words.find(part);
    if (found == std::string_view::npos) return false;
    if (gap == std::string_view::npos) return true;
    words.remove_prefix(found + part.size() - 1);
    phrase.remove_prefix(gap + 3);
  }
}

class Message {
 public:
  explicit Message(std::string_view text) : words_(wordsOf(text)) {}

  [[nodiscard]] bool has(std::string_view phrase) const { return holds(words_, phrase); }

  [[nodiscard]] std::string_view backend() const {
    for (const Voice& voice : kVoices) {
      if (hasAny(voice.phrases)) return voice.target;
    }
    return "";
  }

  [[nodiscard]] std::set<Rule> rules() const {
    // People also paste only a part, of three words or more.
    const auto matches = [&](std::string_view error) {
      return has(error) || (std::ranges::count(words_, ' ') > 3 &&
                            wordsOf(error).find(words_) != std::string::npos);
    };
    std::set<Rule> rules;
    for (const RuleInfo& rule : allRules()) {
      if (std::ranges::any_of(rule.cures, matches)) rules.insert(rule.rule);
    }
    if (has("80070057")) rules.insert({Rule::TargetRefuses, Rule::TargetAdvice});
    if (hasAny({"RKNN ... Unkown op target", "left to the CPU"}))
      rules.insert(Rule::TargetFallsBack);
    // The toolkit's own rewrites break a valid node in the ways that other rules describe.
    if (hasAny(kRefusals) || (backend() == "rknn" && namesResize()) ||
        (rules.empty() && namesResize() && (!backend().empty() || complains())))
      rules.insert(Rule::TargetRefuses);
    if (rules.empty() && crashes()) rules.insert(Rule::TargetRefuses);
    if (blamesAnotherOperator()) rules.erase(Rule::TargetRefuses);
    if (const auto also = kAlsoReportedAs.find(backend());
        also != kAlsoReportedAs.end() && rules.contains(Rule::TargetRefuses))
      rules.insert(also->second);

    return rules;
  }

 private:
  [[nodiscard]] bool hasAny(const std::vector<std::string_view>& phrases) const {
    return std::ranges::any_of(phrases, [&](std::string_view phrase) { return has(phrase); });
  }

  [[nodiscard]] bool namesResize() const {
    // Not the function of OpenCV's that resizes an image file.
    return !hasAny({"imgproc", "ssize.empty", "dsize.empty", "inv_scale_x"}) &&
           (has("Interp") || std::ranges::any_of(std::array{"resiz", "upsampl", "interpolat"},
                                                 [&](const char* stem) {
                                                   return words_.find(stem) != std::string::npos;
                                                 }));
  }

  // Whatever the node's name may hold.
  [[nodiscard]] bool blamesAnotherOperator() const {
    bool blames = false;
    for (const std::string phrase :
         {"implementation for", "while running", "backendValidateOpConfig ... of type"}) {
      const auto names = [&](const char* op) { return has(phrase + " " + op); };
      if (std::ranges::any_of(
              std::array{"Resize", "Upsample", "ResizeNearestNeighbor", "ResizeBilinear"}, names))
        return false;
      blames |= has(phrase);
    }
    return blames;
  }

  // In a converter that was seen to do so on a Resize.
  [[nodiscard]] bool crashes() const {
    return (backend() == "rknn" || backend() == "ncnn") &&
           hasAny({"Segmentation fault", "SIGSEGV", "core dumped", "invalid pointer", "crashed"});
  }

  [[nodiscard]] bool complains() const {
    return hasAny({"unsupported", "not supported", "not support", "not implemented",
                   "unimplemented", "failed to"});
  }

  std::string words_;
};

}  // namespace

std::optional<std::string> explainError(std::string_view text) {
  const Message message(text);
  const std::set<Rule> rules = message.rules();
  const std::string backend(message.backend());
  const bool needsTarget =
      rules.contains(Rule::TargetRefuses) || rules.contains(Rule::TargetFallsBack);

  // Any provider may be behind a message of ONNX Runtime's own.
  const bool isKnown =
      !backend.empty() && !(backend == "ort-cpu" && rules.contains(Rule::TargetFallsBack));
  std::string options;
  std::string notes;
  if (isKnown && (needsTarget || backend != "ort-cpu")) {
    options = " --target " + backend;
    if (TargetSet({backend}).hasUnrunBackend())
      notes = fmt::format("What we know of {} is {}.\n", backend, kNotRun);
    if (backend == "ort-cpu")
      notes = "If you run it on another provider, or in QONNX, name that in place of ort-cpu.\n";
  } else if (rules.contains(Rule::TargetFallsBack)) {
    options = " --target PROVIDER";
    notes =
        "The error does not name the provider. It may be qnn-htp, directml, webgpu or another of "
        "--list-targets.\n";
  } else if (needsTarget) {
    options = " --target no-resize";
    notes =
        "That suits any backend. If yours is in --list-targets, name it; --runner tries forms on "
        "your own.\n";
  }
  bool isAdvised = false;
  for (const Advice& advice : kAdvice) {
    if (!message.has(advice.phrase) || (rules.empty() && !advice.standsAlone)) continue;
    isAdvised = true;
    if (!advice.options.empty()) options = fmt::format(" {}", advice.options);
    if (!advice.text.empty()) notes += fmt::format("{}\n", advice.text);
  }
  if (rules.empty() && !isAdvised) return std::nullopt;

  std::string answer = fmt::format(
      "If a Resize is the cause, this finds which, and mends it:\n\n"
      "    onnx-resize-fix model.onnx -o fixed.onnx{}\n{}{}",
      options, notes.empty() ? "" : "\n", notes);
  for (const Rule rule : rules) {
    const std::string section = explain(rule);
    answer += "\n" + section.substr(0, section.find("\nErrors that it cures"));
  }
  return answer;
}

}  // namespace resize_fix
