#include "tools/onnx-resize-fix/manual.h"

#include <fmt/ranges.h>

#include "lib/execute/known_backends.h"
#include "lib/report/format.h"
#include "lib/support/text.h"
#include "lib/target/names.h"

namespace {

using namespace resize_fix;
using Option = Manual::Option;

bool takesFile(const Option& option) {
  return option.value == "PATH" || option.value == "FILE" || option.value == "DIR";
}

// The values that a shell can offer, between spaces.
std::string choicesFor(const Option& option) {
  std::vector<std::string> choices;
  if (option.value == lowercase(option.value)) choices = split(option.value, '|');
  if (option.name == "verify-on") {
    for (const KnownBackend& backend : knownBackends()) choices.emplace_back(backend.name);
  }
  if (option.name == "target") {
    for (const Target* target : listedTargets()) choices.emplace_back(target->name);
  }
  if (option.value.starts_with("RULE")) {
    for (const RuleInfo& rule : allRules())
      choices.insert(choices.end(), {std::string(rule.name), std::string(rule.code)});
  }
  return fmt::format("{}", fmt::join(choices, " "));
}

std::vector<std::string> spellingsOf(const Option& option) {
  std::vector<std::string> spellings{"--" + option.name};
  if (!option.letter.empty()) spellings.insert(spellings.begin(), "-" + option.letter);
  return spellings;
}

std::string withBackslashes(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) result += '\\';
    result += letter;
  }
  return result;
}

std::string forBash(const Manual& manual) {
  std::vector<std::string> words;
  std::string cases;
  for (const Option& option : manual.options) {
    const std::string choices = choicesFor(option);
    const auto spellings = spellingsOf(option);
    words.insert(words.end(), spellings.begin(), spellings.end());
    if (option.value.empty()) continue;
    cases += fmt::format("    {}) {};;\n", fmt::join(spellings, "|"),
                         choices.empty() ? "return " : fmt::format("words='{}' ", choices));
  }
  return fmt::format(R"sh(# shellcheck shell=bash
_onnx_resize_fix() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} words done=
  COMPREPLY=()
  # Bash splits --name=value into three words.
  if [[ $word == = ]]; then
    word=
  elif [[ $before == = ]]; then
    before=${{COMP_WORDS[COMP_CWORD - 2]}}
  fi
  case $before in
{}    *) [[ $word == -* ]] || return 0; words='{}' ;;
  esac
  [[ $word != *,* ]] || done=${{word%,*}},
  mapfile -t COMPREPLY < <(compgen -P "$done" -W "$words" -- "${{word##*,}}")
}}
complete -o default -F _onnx_resize_fix onnx-resize-fix
)sh",
                     cases, fmt::join(words, " "));
}

std::string forZsh(const Manual& manual) {
  std::string text = "#compdef onnx-resize-fix\n_arguments -s \\\n";
  for (const Option& option : manual.options) {
    const std::string choices = choicesFor(option);
    std::string action = takesFile(option) ? "_files" : " ";
    if (!choices.empty())
      action = fmt::format("{}compadd - {}", option.isList ? "_sequence " : "", choices);
    for (const std::string& spelling : spellingsOf(option)) {
      const char* glue = option.value.empty() ? "" : spelling.size() > 2 ? "=" : "+";
      text += fmt::format(
          "  {} \\\n",
          shellWord(fmt::format("*{}{}[{}]{}", spelling, glue, withBackslashes(option.help, "[]"),
                                option.value.empty() ? "" : ":value:" + action)));
    }
  }
  return text + "  '*:model:_files'\n";
}

std::string forFish(const Manual& manual) {
  std::string text;
  for (const Option& option : manual.options) {
    const std::string choices = choicesFor(option);
    text += "complete -c onnx-resize-fix -l " + option.name;
    if (!option.letter.empty()) text += " -s " + option.letter;
    if (!option.value.empty()) text += takesFile(option) ? " -r" : " -x";
    if (!choices.empty())
      text += option.isList ? fmt::format(" -a '(__fish_append , {})'", choices)
                            : fmt::format(" -a '{}'", choices);
    text += fmt::format(" -d '{}'\n", withBackslashes(option.help, "'\\"));
  }
  return text;
}

// \& keeps a line that starts with a dot from being a request.
std::string roff(std::string_view text) {
  return "\\&" + withBackslashes(text, "-");
}

}  // namespace

std::string completionsFor(const std::string& shell, const Manual& manual) {
  if (shell == "bash") return forBash(manual);
  return shell == "zsh" ? forZsh(manual) : forFish(manual);
}

std::string manPage(const Manual& manual) {
  std::string text = fmt::format(R"(.TH ONNX\-RESIZE\-FIX 1 "" "onnx\-resize\-fix {}"
.nh
.ad l
.SH NAME
onnx\-resize\-fix \- repair the Resize nodes of an ONNX model
.SH SYNOPSIS
.B onnx\-resize\-fix
[\fIOPTION\fR]... \fIPATH\fR...
.SH DESCRIPTION
{}
A \fIPATH\fR is a model, a folder to search for models, or \- for standard input.
)",
                                 toolVersion(), roff(manual.description));
  std::string group;
  for (const Option& option : manual.options) {
    if (option.group != group) text += ".SH " + (group = option.group) + "\n";
    text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}.\n",
                        roff(fmt::format("{}", fmt::join(spellingsOf(option), ", "))),
                        roff(option.value), roff(option.help));
  }
  text += ".SH EXIT STATUS\n";
  for (const std::string& line : split(manual.exitStatuses, '\n'))
    text += line.starts_with("  ") ? fmt::format(".TP\n.B {}\n{}\n", line[2], roff(line.substr(5)))
                                   : roff(line) + "\n";
  return text;
}
