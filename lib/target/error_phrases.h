#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "lib/rule/rule.h"

// What --explain knows of a backend's error messages. A phrase matches whole words, whatever their
// case and punctuation, and "..." in a phrase stands for any words.
namespace resize_fix {

// A phrase that means the same whichever backend seems to have printed it.
struct KnownError {
  std::string_view phrase;
  // The rules that may cure the error.
  std::vector<Rule> rules{};
  // What the suggested command alone does not say.
  std::string_view advice{};
  // If this is not empty, the suggested command uses these options instead of --target.
  std::string_view options{};
  // The advice is given even if no rule cures the error.
  bool standsAlone = false;
};

// What --explain has found in a message.
struct Symptoms {
  bool namesResize;
  // The message shows a crash, and no rule explains it.
  bool isBareCrash;
};

struct ErrorPhrases {
  // Phrases that show that this backend printed the message.
  std::vector<std::string_view> signatures{};
  // Refusals of a Resize that do not name the operator.
  std::vector<std::string_view> refusals{};
  // Phrases that are followed by the operator that failed.
  std::vector<std::string_view> beforeOperator{};
  std::vector<KnownError> known{};
  // Whether another message of this backend's is a refusal of a Resize too.
  bool (*isRefusal)(const Symptoms&) = nullptr;
  // A backend may refuse some nodes of a kind that it mostly miscomputes or leaves to the CPU.
  // --check names that usual outcome, which is this rule.
  std::optional<Rule> alsoReportedAs{};
  // If other backends run inside this one and print its messages, this note tells the user so.
  std::string_view hostNote{};
  // The list in all_targets.h sets this.
  int precedence = 0;
};

}  // namespace resize_fix
