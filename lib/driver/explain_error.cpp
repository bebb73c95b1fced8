#include "lib/driver/explain_error.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "lib/rule/rule.h"
#include "lib/support/text.h"
#include "lib/target/profile/measurements.h"
#include "lib/target/profile/profile_target.h"
#include "lib/target/target_set.h"

namespace resize_fix {
namespace {

constexpr std::string_view kConverterAdvice =
    "Run this in place of onnx's version converter, with the opset that you want for N.";

// Errors that are not specific to one backend.
const std::vector<KnownError> kCommonErrors = {
    {"left to the CPU", {Rule::TargetFallsBack}},
    {"Not equal to tolerance",
     {},
     "For a model from TensorFlow, it is --like tensorflow.",
     "--like pytorch"},
    {"Tensor-likes are not close", {}, "", "--like pytorch"},
    {"No Adapter To Version", {Rule::OpsetConversion}, kConverterAdvice, "--opset N"},
    {"No Adapter From Version", {Rule::OpsetConversion}, kConverterAdvice, "--opset N"},
    {"No Previous Version of Resize exists",
     {Rule::OpsetConversion},
     kConverterAdvice,
     "--opset N"}};

// The words of the text, in lower case, each between single spaces and without a final s. Then
// punctuation, line breaks, colours and "support" versus "supports" do not affect matching.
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
    // A console on Windows may put a null byte after each letter.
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

template <typename Item>
std::vector<Item> listedByAll(std::vector<Item> ErrorPhrases::* list) {
  std::vector<Item> items;
  for (const Target& target : allTargets()) items = std::move(items) + target.errors.*list;
  return items;
}

class Message {
 public:
  explicit Message(std::string_view text) : words_(wordsOf(text)) {}

  [[nodiscard]] bool has(std::string_view phrase) const { return holds(words_, phrase); }

  // The backend that printed the message, or null if the message does not show it.
  [[nodiscard]] const Target* backend() const {
    const Target* best = nullptr;
    for (const Target& target : allTargets()) {
      if (hasAny(target.errors.signatures) &&
          (best == nullptr || target.errors.precedence > best->errors.precedence))
        best = &target;
    }
    return best;
  }

  [[nodiscard]] std::vector<KnownError> knownErrors() const {
    std::vector<KnownError> errors = listedByAll(&ErrorPhrases::known) + kCommonErrors;
    std::erase_if(errors, [&](const KnownError& error) { return !has(error.phrase); });
    return errors;
  }

  [[nodiscard]] std::set<Rule> rules() const {
    // Users may also paste only a part of a message, which must have three words or more.
    const auto matches = [&](std::string_view error) {
      return has(error) || (std::ranges::count(words_, ' ') > 3 &&
                            wordsOf(error).find(words_) != std::string::npos);
    };
    std::set<Rule> rules;
    for (const RuleInfo& rule : allRules()) {
      if (std::ranges::any_of(rule.cures, matches)) rules.insert(rule.rule);
    }
    for (const KnownError& error : knownErrors())
      rules.insert(error.rules.begin(), error.rules.end());
    const Target* target = backend();
    const ErrorPhrases own = target != nullptr ? target->errors : ErrorPhrases();
    if (hasAny(listedByAll(&ErrorPhrases::refusals)) ||
        (own.isRefusal != nullptr && own.isRefusal({namesResize(), rules.empty() && crashes()})) ||
        (rules.empty() && namesResize() && (target != nullptr || complains())))
      rules.insert(Rule::TargetRefuses);
    if (blamesAnotherOperator()) rules.erase(Rule::TargetRefuses);
    if (own.alsoReportedAs && rules.contains(Rule::TargetRefuses))
      rules.insert(*own.alsoReportedAs);
    return rules;
  }

  // How many words of `other` occur in this message, or 0 unless nearly all do. An exact match is
  // not required, because numbers and node names differ from model to model.
  [[nodiscard]] size_t likenessTo(std::string_view other, size_t fewestWords) const {
    std::set<std::string> words;
    for (const std::string& word : split(wordsOf(other), ' ')) {
      if (word.size() > 1 && word.find_first_of("0123456789") == std::string::npos)
        words.insert(word);
    }
    const auto shared =
        static_cast<size_t>(std::ranges::count_if(words, [&](const std::string& word) {
          return words_.find(" " + word + " ") != std::string::npos;
        }));
    return shared >= fewestWords && 5 * shared >= 4 * words.size() ? shared * shared / words.size()
                                                                   : 0;
  }

  [[nodiscard]] bool isShort() const { return std::ranges::count(words_, ' ') < 30; }

  [[nodiscard]] bool namesResampler() const {
    return hasAny({"GridSample", "GridSampler", "grid_sample", "grid_sampler", "AffineGrid",
                   "affine_grid", "affine_grid_generator", "RoiAlign", "roi_align"});
  }

 private:
  [[nodiscard]] bool hasAny(const std::vector<std::string_view>& phrases) const {
    return std::ranges::any_of(phrases, [&](std::string_view phrase) { return has(phrase); });
  }

  [[nodiscard]] bool namesResize() const {
    // Exclude errors from OpenCV's function for resizing images, which is unrelated to ONNX.
    return !hasAny({"imgproc", "ssize.empty", "dsize.empty", "inv_scale_x"}) &&
           (has("Interp") || namesResampler() ||
            std::ranges::any_of(
                std::array{"resiz", "upsampl", "interpolat"},
                [&](const char* stem) { return words_.find(stem) != std::string::npos; }));
  }

  // This goes by the operator that the message names, whatever the node's name contains.
  [[nodiscard]] bool blamesAnotherOperator() const {
    bool blames = false;
    for (const std::string_view phrase : listedByAll(&ErrorPhrases::beforeOperator)) {
      const auto names = [&](const char* op) { return has(fmt::format("{} {}", phrase, op)); };
      if (std::ranges::any_of(std::array{"Resize", "Upsample", "ResizeNearestNeighbor",
                                         "ResizeBilinear", "GridSample", "AffineGrid", "RoiAlign"},
                              names))
        return false;
      blames |= has(phrase);
    }
    return blames;
  }

  [[nodiscard]] bool crashes() const {
    return hasAny({"Segmentation fault", "SIGSEGV", "core dumped", "invalid pointer", "crashed"});
  }

  [[nodiscard]] bool complains() const {
    return hasAny({"unsupported", "not supported", "not support", "not implemented",
                   "unimplemented", "failed to"});
  }

  std::string words_;
};

// From the errors that the profiles among these targets have recorded.
std::optional<std::string> explainByProfile(const Message& message,
                                            const std::vector<std::string>& targets,
                                            size_t fewestWords) {
  std::optional<std::string> answer;
  size_t closest = 0;
  for (const std::string& name : targets) {
    const Measurements* measurements = TypedTarget(name).target->releases.back().measurements;
    if (measurements == nullptr) continue;
    std::map<std::pair<size_t, std::string>, size_t> counts;
    for (const Measurements::Objection& cause : measurements->causes()) {
      if (cause.failure == Failure::Refused)
        ++counts[{message.likenessTo(cause.message, fewestWords), cause.what}];
    }
    const auto best = std::ranges::max_element(
        counts, {}, [](const auto& each) { return std::pair(each.first.first, each.second); });
    if (best == counts.end() || best->first.first <= closest) continue;
    closest = best->first.first;
    answer = fmt::format(
        "The profile of {0} has this error for {1}. If a resampling node is the cause, this "
        "command finds and fixes it:\n\n    onnx-resize-fix model.onnx -o fixed.onnx --target "
        "{0}\n\n{2}",
        printable(shellWord(name)), printable(best->first.second),
        describeRule(Rule::TargetRefuses));
  }
  return answer;
}

}  // namespace

std::optional<std::string> explainError(std::string_view text,
                                        const std::vector<std::string>& targets) {
  const Message message(text);
  if (auto answer = explainByProfile(message, targets, 3)) return answer;
  if (message.backend() == nullptr) {
    // A long log contains the words of many errors by chance, and a few words match many programs.
    std::vector<std::string_view> shipped = shippedProfileNames();
    std::erase_if(shipped,
                  [&](std::string_view name) { return !message.isShort() && !message.has(name); });
    if (auto answer = explainByProfile(message, {shipped.begin(), shipped.end()}, 5)) return answer;
  }
  const std::set<Rule> rules = message.rules();
  const Target* backend = message.backend();
  const bool needsTarget =
      rules.contains(Rule::TargetRefuses) || rules.contains(Rule::TargetFallsBack);

  // If other backends run inside this one, its own message does not show which of them left a node
  // to the CPU.
  const bool isHost = backend != nullptr && !backend->errors.hostNote.empty();
  std::string options;
  std::string notes;
  if (backend != nullptr && (!isHost || (needsTarget && !rules.contains(Rule::TargetFallsBack)))) {
    options = fmt::format(" --target {}", backend->name);
    if (TargetSet({std::string(backend->name)}).hasUnrunBackend())
      notes = fmt::format("What we know of {} is {}.\n", backend->name, kNotRun);
    if (isHost) notes = fmt::format("{}\n", backend->errors.hostNote);
  } else if (rules.contains(Rule::TargetFallsBack)) {
    options = " --target PROVIDER";
    notes =
        "The error does not name the provider. It may be qnn-htp, directml, webgpu or another of "
        "--list-targets.\n";
  } else if (needsTarget) {
    options = message.namesResampler() ? " --target no-resample" : " --target no-resize";
    notes =
        "That suits any backend. If yours is in --list-targets, name it; --runner tries "
        "replacements on your own.\n";
  }
  bool isAdvised = false;
  for (const KnownError& error : message.knownErrors()) {
    if (rules.empty() && !error.standsAlone) continue;
    isAdvised = true;
    if (!error.options.empty()) options = fmt::format(" {}", error.options);
    if (!error.advice.empty()) notes += fmt::format("{}\n", error.advice);
  }
  if (rules.empty() && !isAdvised) return std::nullopt;

  std::string answer = fmt::format(
      "If {} is the cause, this command finds and fixes it:\n\n    onnx-resize-fix model.onnx -o "
      "fixed.onnx{}\n{}{}",
      message.namesResampler() ? "a resampling node" : "a Resize", options,
      notes.empty() ? "" : "\n", notes);
  for (const Rule rule : rules) answer += "\n" + describeRule(rule);
  return answer;
}

}  // namespace resize_fix
