#include "tools/onnx-resize-fix/arguments.h"

#include <CLI/CLI.hpp>

#include "lib/graph/store.h"
#include "lib/support/error.h"

namespace {

using namespace resize_fix;
using Words = std::vector<std::string>;

constexpr const char* kFooter = R"(Exit status:
  0  nothing is wrong, or all of it was fixed; the output is always written
  1  faults remain; what could be fixed is written
  2  bad arguments, an unreadable model or a failed write; nothing is written)";

std::string listRules() {
  std::string text;
  for (const RuleInfo& rule : allRules())
    text += fmt::format("{}  {:<22} {:<8} {}\n", rule.code, rule.name,
                        isForm(rule.rule) ? "form" : nameOf(rule.severity), rule.summary);
  return text;
}

std::vector<Rule> rulesNamed(const Words& words) {
  std::vector<Rule> rules;
  rules.reserve(words.size());
  for (const std::string& word : words) rules.push_back(findRule(word));
  return rules;
}

// The command line as typed, before its words are looked up.
struct Typed {
  bool check = false;
  bool listsRules = false;
  bool listsTargets = false;
  std::optional<std::string> explained;
  std::string sizes = "auto";
  std::string qdq;
  Words targets;
  Words inputShapes;
  Words selected;
  Words ignored;
};

void declare(CLI::App& app, Typed& typed, Arguments& arguments) {
  // One value an occurrence, so that a list never swallows the model's path.
  const auto list = [&](const char* name, Words& words, const char* form, const char* help) {
    return app.add_option(name, words, help)->type_name(form)->allow_extra_args(false);
  };
  app.footer(kFooter);
  app.get_formatter()->enable_footer_formatting(false);
  app.set_version_flag("--version", "onnx-resize-fix " RESIZE_FIX_VERSION);
  app.add_option("model", arguments.inputs,
                 "The ONNX model; - is standard input. --check takes several")
      ->type_name("PATH");
  auto* output = app.add_option("-o,--output", arguments.output,
                                "Write the repaired model here; - is standard output")
                     ->type_name("PATH");
  app.add_flag("--check", typed.check, "Only report, and exit 1 if there is any fault")
      ->excludes(output);
  list("--target", typed.targets, "NAME[@VERSION],...",
       "The backends that the model must run on; default generic")
      ->delimiter(',');
  app.add_option("--opset", arguments.options.opset, "Also convert the model to this opset")
      ->type_name("N");
  list("--input-shape", typed.inputShapes, "NAME:1,3,640,640", "Pin an input's shape; repeatable");
  app.add_option(
         "--sizes", typed.sizes,
         "Scales to sizes, where exact: as the target prefers, also for dynamic shapes, or not")
      ->check(CLI::IsMember({"auto", "always", "never"}))
      ->type_name("");
  app.add_option("--qdq", typed.qdq,
                 "Q/DQ around linear and cubic: shield them from ONNX Runtime's optimizer, delete "
                 "them, or leave them")
      ->check(CLI::IsMember({"exact", "float", "keep"}))
      ->type_name("");
  app.add_flag("--unsafe-fixes", arguments.options.unsafeFixes,
               "Also apply fixes that guess or approximate");
  list("--select", typed.selected, "RULE,...", "Use only these rules, by code or name")
      ->delimiter(',');
  list("--ignore", typed.ignored, "RULE,...", "Neither report nor fix these")->delimiter(',');
  app.add_option("--explain", typed.explained, "Explain a rule")->type_name("RULE");
  app.add_flag("--list-rules", typed.listsRules, "List the rules");
  app.add_flag("--list-targets", typed.listsTargets, "List the targets");
  auto* quiet = app.add_flag("-q,--quiet", arguments.quiet,
                             "Show only the faults that decide the exit status");
  app.add_flag("-v,--verbose", arguments.verbose, "Log each step to standard error")
      ->excludes(quiet);
}

void lookUp(const Typed& typed, Options& options) {
  options.targets = TargetSet(typed.targets);
  options.rules = {rulesNamed(typed.selected), rulesNamed(typed.ignored)};
  for (const std::string& text : typed.inputShapes) {
    InputShape shape = InputShape::parse(text);
    if (std::ranges::count(options.inputShapes, shape.name, &InputShape::name) > 0)
      throw Error("--input-shape names '{}' twice", shape.name);
    options.inputShapes.push_back(std::move(shape));
  }
  if (typed.sizes == "always") options.sizes = SizesOption::Always;
  if (typed.sizes == "never") options.sizes = SizesOption::Never;
  if (typed.qdq == "exact") options.qdq = QdqOption::Exact;
  if (typed.qdq == "float") options.qdq = QdqOption::Float;
  if (typed.qdq == "keep") options.qdq = QdqOption::Keep;
  if (options.opset && (*options.opset < 7 || *options.opset > newestOpset()))
    throw Error("--opset must be from 7 to {}", newestOpset());
}

}  // namespace

Arguments parseArguments(int argc, const char* const* argv) {
  CLI::App app(
      "Makes the Resize nodes of an ONNX model run, and be right, on the backend that you name.",
      "onnx-resize-fix");
  Arguments arguments;
  Typed typed;
  declare(app, typed, arguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    arguments.answer = app.help();
  } catch (const CLI::CallForVersion& version) {
    arguments.answer = std::string(version.what()) + "\n";
  } catch (const CLI::ParseError& error) {
    throw Error("{}; see --help", error.what());
  }
  if (typed.listsRules) arguments.answer = listRules();
  if (typed.listsTargets) arguments.answer = listTargets();
  if (typed.explained) arguments.answer = explain(findRule(*typed.explained));
  if (arguments.answer) return arguments;

  lookUp(typed, arguments.options);
  if (arguments.inputs.empty())
    throw Error("name a model: onnx-resize-fix model.onnx -o fixed.onnx; see --help");
  if (!typed.check && arguments.output.empty())
    throw Error("say where the result goes with -o PATH, or only report with --check");
  if (!typed.check && arguments.inputs.size() > 1)
    throw Error("-o takes one model, but {} are named", arguments.inputs.size());
  return arguments;
}
