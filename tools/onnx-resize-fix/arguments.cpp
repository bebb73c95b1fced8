#include "tools/onnx-resize-fix/arguments.h"

#include <CLI/CLI.hpp>
#include <ranges>
#include <set>
#include <thread>

#include "lib/execute/known_backends.h"
#include "lib/graph/store.h"
#include "lib/io/transaction.h"
#include "lib/os/platform.h"
#include "lib/support/error.h"
#include "lib/support/text.h"
#include "tools/onnx-resize-fix/manual.h"
#include "tools/onnx-resize-fix/rule_help.h"

namespace {

using namespace resize_fix;
using Words = std::vector<std::string>;

constexpr const char* kFooter = R"(Exit status (a batch exits with its highest):
  0  nothing is wrong, or all of it was fixed
  1  faults remain; what could be fixed is written
  2  bad arguments, an unreadable model, a failed write, a broken runner, or --verify could not check; nothing is written
  3  --verify or --expect found a difference that nothing explains, or the result would fail on a backend
     where the original is correct; nothing is written)";

constexpr const char* kFixing = "FIXING";
constexpr const char* kVerifying = "VERIFYING";

std::vector<Rule> rulesNamed(const Words& words) {
  std::vector<Rule> rules;
  rules.reserve(words.size());
  for (const std::string& word : words) rules.push_back(findRule(word));
  return rules;
}

// NAME=FILE, or FILE alone.
std::vector<std::pair<std::string, std::string>> namedFiles(const Words& words) {
  std::vector<std::pair<std::string, std::string>> files;
  for (const std::string& text : words) {
    const size_t equals = text.find('=');
    files.emplace_back(equals == std::string::npos ? "" : text.substr(0, equals),
                       text.substr(equals + 1));
  }
  return files;
}

// The options, and the words typed for them.
class CommandLine {
 public:
  CommandLine()
      : app_(
            "Makes the Resize, GridSample, AffineGrid and RoiAlign nodes of an ONNX model run "
            "correctly on the backend that you name.",
            "onnx-resize-fix") {
    app_.footer(kFooter);
    app_.get_formatter()->enable_footer_formatting(false);
    declareFiles();
    declareFixes();
    declareVerification();
    declareReports();
  }

  // Returns the text to print for an option such as --help or --version.
  std::optional<std::string> read(int argc, const char* const* argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
      arguments_.answer = app_.help();
    } catch (const CLI::CallForVersion& version) {
      arguments_.answer = std::string(version.what()) + "\n";
    } catch (const CLI::ParseError& error) {
      throw Error("{}; see --help", error.what());
    }
    if (listsRules_) arguments_.answer = listRules();
    if (listsTargets_) arguments_.answer = listTargets();
    if (explained_) {
      if (config_ && targets_.empty()) fallBackOn(readConfig(*config_).settings);
      arguments_.answer = explainRuleOrError(*explained_, targets_);
    }
    if (!shell_.empty()) arguments_.answer = completionsFor(shell_, manual());
    if (printsManPage_) arguments_.answer = manPage(manual());
    for (const std::string& input : std::exchange(arguments_.inputs, {})) {
      // A shell's wildcards skip macOS's "._NAME" files, like every name that starts with a dot.
      for (const std::string& path : platform::expandWildcards(input)) {
        if (path == input || !isMacSideFile(path)) arguments_.inputs.push_back(path);
      }
    }
    arguments_.program = argv[0];
    arguments_.typedOptions = typedOptions();
    for (const CLI::Option* each : app_.get_options()) {
      if (each->count() > 0) typed_.insert(each->get_single_name());
    }
    decided_ = typed_;
    return arguments_.answer;
  }

  [[nodiscard]] const std::optional<std::string>& configPath() const { return config_; }

  // Each setting is checked alone, so that an error names the line of the wrong value.
  static void check(const std::vector<Setting>& settings, const std::string& path,
                    bool areForSome) {
    for (const Setting& setting : settings) {
      try {
        CommandLine alone;
        alone.apply(setting);
        alone.lookUp();
        const std::string& group = alone.app_.get_option("--" + setting.key)->get_group();
        if (areForSome && group != kFixing && group != kVerifying)
          throw Error("'{}' holds for the whole run, so it belongs above the tables", setting.key);
      } catch (const std::exception& error) {
        throw Error("{}: line {}: {}", path, setting.line, error.what());
      }
    }
  }

  // Applies the settings that have not been set already.
  void fallBackOn(const std::vector<Setting>& settings) {
    for (const Setting& setting : settings) {
      if (decided_.insert(setting.key).second) apply(setting);
    }
  }

  Arguments finish() && {
    const bool namesPath =
        !verify_.provider.empty() && findKnownBackend(verify_.provider) == nullptr;
    verify_.searchesBesidePlugin = typed_.contains("verify-on") || !namesPath;
    verify_.impliesTarget =
        !verify_.provider.empty() && !namesPath && targets_.empty() && !arguments_.onlySurveys;
    if (verify_.impliesTarget) targets_ = {verify_.provider};
    lookUp();
    lookUpReports();
    checkFiles();
    return std::move(arguments_);
  }

 private:
  template <typename Value>
  CLI::Option* option(const char* name, Value& value, const char* form, const char* help) {
    // Each occurrence takes one value, so that a list option never consumes the model's path.
    return app_.add_option(name, value, help)->type_name(form)->allow_extra_args(false);
  }

  CLI::Option* choice(const char* name, std::string& value, const char* words, const char* help) {
    return option(name, value, words, help)
        ->check(CLI::IsMember(split(words, '|')).description(""));
  }

  // An options file cannot set these. One that chose where to write would be dangerous in someone
  // else's checkout.
  void declareFiles() {
    app_.option_defaults()->configurable(false);
    app_.add_option("model", arguments_.inputs,
                    "ONNX models, or folders to search for them; - is standard input")
        ->type_name("PATH");
    modes_ = {
        option("-o,--output", arguments_.output, "PATH",
               "Write the repaired model here; - is standard output"),
        option("--output-dir", outputFolder_, "DIR",
               "Write each model under this folder, keeping the folder structure"),
        app_.add_flag("--in-place", arguments_.inPlace, "Replace each model that changes"),
        app_.add_flag("--check", check_, "Only report, and exit 1 if there is any fault"),
        app_.add_flag("--diff", arguments_.showsDiff,
                      "Print the nodes that would change, write nothing, and exit as --check does"),
        app_.add_flag("--survey", arguments_.onlySurveys,
                      "Show how each model would fare on every backend, or on each --target"),
        option("--write-profile", arguments_.newProfile, "FILE.json",
               "Measure the backend of --runner or --verify-on once, for later use as a --target")};

    option("--config", config_, "FILE", "Read options from a TOML file; the command line wins");
    app_.option_defaults()->configurable(true);
    option("-j,--jobs", processes_, "N", "Work on this many models at once; default all cores");
  }

  void declareFixes() {
    Options& options = arguments_.settings.options;
    app_.option_defaults()->group(kFixing);
    option(
        "--target", targets_, "NAME[@VERSION],...",
        "The backends that the model must run on, or their profiles (FILE.json); default generic")
        ->delimiter(',');
    option("--runner", runner_, "COMMAND",
           "Have this command run each resampling node and the whole model on your own backend, "
           "and keep replacements that are correct there")
        ->configurable(false);
    option("--opset", options.opset, "N", "Also convert the model to this opset");
    choice("--like", like_, "pytorch|tensorflow",
           "Make each Resize compute what this framework did");
    option("--input-shape", inputShapes_, "NAME:n,3,640,640",
           "Give an input a fixed shape; a dimension written as a name, ? or -1 stays dynamic; "
           "repeatable");
    option("--input-value", inputValues_, "NAME:V,...",
           "Turn a small input into a constant; repeatable");
    choice("--sizes", sizes_, "auto|always|never",
           "When to write scales as sizes, where that is exact: if the target prefers sizes "
           "(auto), also for dynamic shapes (always), or never");
    choice("--qdq", qdq_, "exact|float|keep",
           "What to do with Q/DQ around a linear or cubic Resize: keep ONNX Runtime's optimizer "
           "from dropping them (exact), delete them (float), or leave them (keep)");
    app_.add_flag("--unsafe-fixes", options.unsafeFixes,
                  "Also apply fixes that guess or approximate");
    app_.add_flag(
        "--faster", options.faster,
        "Also replace a Resize that is correct, where other operators take under half its time");
    option("--select", selected_, "RULE,...", "Use only these rules, by code or name")
        ->delimiter(',');
    option("--ignore", ignored_, "RULE,...", "Neither report nor fix these")->delimiter(',');
  }

  void declareVerification() {
    app_.option_defaults()->group(kVerifying);
    app_.add_flag(
        "--verify", verifies_,
        "Run the model before and after in ONNX Runtime, and write it only if they agree");
    option("--verify-on", verify_.provider, "BACKEND",
           "Also run the whole model on this backend, or on the plugin library at this path, and "
           "find the nodes that fail there");
    option("--python", verify_.python, "PATH", "The Python that has that backend installed")
        ->configurable(false);
    option("--save-failure", verify_.failureFolder, "DIR",
           "Save the smallest model that shows each failure on the backend")
        ->configurable(false);
    option("--verify-input", verifyInputs_, "NAME=FILE",
           "Use this .npy or .pb file for an input, or an .npz file for several; repeatable");
    option("--expect", expected_, "OUTPUT=FILE",
           "The correct output for those inputs; the tool looks for the Resize attributes that "
           "give it; repeatable");
    option("--verify-timeout", verify_.seconds, "SECONDS",
           "The time to spend on verifying one model; default 60, and 0 is no limit");
    option("--verify-atol", verify_.absolute, "X", "The absolute tolerance for floats");
    option("--verify-rtol", verify_.relative, "X", "The relative tolerance for floats");
    option("--verify-steps", verify_.steps, "N",
           "The tolerance for quantized data, in quantization steps");
    option("--verify-library", verify_.library, "PATH",
           "ONNX Runtime's library, if it is not found; or set ONNX_RESIZE_FIX_RUNTIME")
        ->configurable(false);
  }

  void declareReports() {
    app_.option_defaults()->group("REPORTING");
    choice("--format", format_, "text|json|sarif|github|html", "The report's format");
    option("--baseline", baseline_, "FILE",
           "Let the faults in this file pass, and fail only on new ones");
    option("--write-baseline", newBaseline_, "FILE",
           "Record today's faults there, and let them pass")
        ->configurable(false);
    app_.add_flag("-q,--quiet", arguments_.quiet,
                  "Show only the faults that decide the exit status");
    app_.add_flag("-v,--verbose", arguments_.verbose,
                  "List every finding by itself, and log each step to standard error");
    app_.option_defaults()->configurable(false);
    option("--explain", explained_, "RULE|ERROR",
           "Explain a rule, or find the rules that cure a pasted error; - is standard input");
    app_.add_flag("--list-rules", listsRules_, "List the rules");
    app_.add_flag("--list-targets", listsTargets_, "List the targets");
    choice("--completions", shell_, "bash|zsh|fish", "Print the completions for this shell");
    app_.add_flag("--man", printsManPage_, "Print the manual page");
    app_.set_version_flag("--version", fmt::format("onnx-resize-fix {}", toolVersion()));
  }

  [[nodiscard]] Manual manual() const {
    Manual manual{app_.get_description(), {}, kFooter};
    for (const CLI::Option* each : app_.get_options()) {
      if (each->get_positional()) continue;
      const std::string form = each->get_expected_max() > 0 ? each->get_type_name() : "";
      const std::string& name = each->get_single_name();
      manual.options.push_back({each->get_group(), name, CLI::detail::join(each->get_snames()),
                                form, each->get_description(), each->get_delimiter() == ','});
    }
    return manual;
  }

  [[nodiscard]] std::string typedOptions() const {
    // With --write-baseline, the command would pass whether or not it fixes anything.
    const Words others{"model",       "output",      "output-dir",
                       "input-shape", "input-value", "write-baseline"};
    std::string text;
    for (const CLI::Option* each : app_.get_options()) {
      const std::string& name = each->get_single_name();
      if (each->count() == 0 || std::ranges::count(others, name) > 0) continue;
      if (each->get_expected_max() == 0) {
        text += each->as<bool>() ? " --" + name : "";
      } else if (each->get_delimiter() == ',') {
        text += fmt::format(" --{} {}", name, shellWord(CLI::detail::join(each->results())));
      } else {
        for (const std::string& value : each->results())
          text += fmt::format(" --{} {}", name, shellWord(value));
      }
    }
    return newBaseline_ && !saysWhatToDo() ? text + " --check" : text;
  }

  void apply(const Setting& setting) {
    CLI::Option* named = app_.get_option_no_throw("--" + setting.key);
    if (named == nullptr) {
      Words names;
      for (const CLI::Option* each : app_.get_options()) names.push_back(each->get_single_name());
      const auto suggestion = closest(setting.key, names);
      throw Error("unknown option '{}'{}", setting.key,
                  suggestion ? fmt::format("; did you mean '{}'?", *suggestion) : "");
    }
    if (!named->get_configurable()) throw Error("--{} belongs on the command line", setting.key);
    if (named->get_expected_max() == 0 && !setting.isBoolean)
      throw Error("'{}' must be true or false", setting.key);
    for (std::string value : setting.values) {
      // Or CLI11 would split "[text]" as a list.
      CLI::detail::handle_secondary_array(value);
      named->add_result(value);
    }
    if (!setting.values.empty()) named->run_callback();
  }

  void lookUpFixes(Options& options) const {
    options.targets = TargetSet(targets_);
    options.rules = {rulesNamed(selected_), rulesNamed(ignored_)};
    for (const std::string& text : inputShapes_) {
      InputShape shape = InputShape::parse(text);
      if (std::ranges::count(options.inputShapes, shape.name, &InputShape::name) > 0)
        throw Error("--input-shape names '{}' twice", shape.name);
      options.inputShapes.push_back(std::move(shape));
    }
    for (const std::string& text : inputValues_) {
      InputValue value = InputValue::parse(text);
      if (std::ranges::count(options.inputValues, value.name, &InputValue::name) > 0)
        throw Error("--input-value names '{}' twice", value.name);
      options.inputValues.push_back(std::move(value));
    }
    if (like_ == "pytorch") options.like = Framework::PyTorch;
    if (like_ == "tensorflow") options.like = Framework::TensorFlow;
    if (sizes_ == "always") options.sizes = SizesOption::Always;
    if (sizes_ == "never") options.sizes = SizesOption::Never;
    if (qdq_ == "exact") options.qdq = QdqOption::Exact;
    if (qdq_ == "float") options.qdq = QdqOption::Float;
    if (qdq_ == "keep") options.qdq = QdqOption::Keep;
    if (options.opset && (*options.opset < 7 || *options.opset > newestOpset()))
      throw Error("--opset must be from 7 to {}", newestOpset());
  }

  void lookUpVerification() {
    verify_.inputs = namedFiles(verifyInputs_);
    verify_.expected = namedFiles(expected_);
    if (!(verify_.seconds >= 0 && std::isfinite(verify_.seconds)))
      throw Error("--verify-timeout must be a number of seconds from 0 up");
    for (const auto& tolerance : {verify_.absolute, verify_.relative, verify_.steps}) {
      if (tolerance && !(*tolerance >= 0 && std::isfinite(*tolerance)))
        throw Error("a tolerance must be a number from 0 up");
    }
    // If inputs or tolerances were given but nothing was verified, the run would look like a
    // success.
    VerifyOptions forRunner{.python = verify_.python};
    if (app_.count("--runner") > 0) {
      forRunner = verify_;
      forRunner.provider.clear();
      forRunner.expected.clear();
      forRunner.impliesTarget = false;
      arguments_.settings.runner = {runnerWords(), forRunner};
      // These two ask for --verify as well.
      forRunner.inputs.clear();
      forRunner.library.clear();
    } else if (app_.count("--save-failure") > 0 && verify_.provider.empty() && !config_) {
      throw Error("--save-failure needs a backend to fail on; add --verify-on or --runner");
    }
    if (app_.count("--save-failure") > 0 && verify_.failureFolder.empty())
      throw Error("--save-failure names no folder");
    if (verifies_ || verify_ != forRunner ||
        (runner_.empty() && app_.count("--verify-timeout") > 0))
      arguments_.settings.verify = verify_;
  }

  [[nodiscard]] Words runnerWords() const {
    const auto words = splitWords(runner_);
    if (!words) throw Error("--runner has a quote that is not closed");
    if (words->empty() || words->front().empty()) throw Error("--runner names no command");
    return *words;
  }

  void lookUp() {
    lookUpFixes(arguments_.settings.options);
    lookUpVerification();
    for (const Format* format : {&kJsonFormat, &kSarifFormat, &kGithubFormat, &kHtmlFormat}) {
      if (format->name == format_) arguments_.format = format;
    }
    if (processes_ && (*processes_ < 1 || *processes_ > 1024))
      throw Error("-j must be from 1 to 1024");
    // A runner has one device.
    const unsigned usual = !runner_.empty() ? 1 : std::max(1U, std::thread::hardware_concurrency());
    arguments_.processes = processes_ ? static_cast<size_t>(*processes_) : usual;
    arguments_.outputFolder = outputFolder_;
  }

  void lookUpReports() {
    if (newBaseline_.value_or("named").empty() || baseline_.value_or("named").empty())
      throw Error("the baseline's path is empty");
    arguments_.writesBaseline = newBaseline_.has_value();
    arguments_.baseline = newBaseline_.value_or(baseline_.value_or(""));
    if (!newBaseline_ && baseline_ && !typed_.contains("baseline"))
      arguments_.baseline = (folderOf(config_.value()) / *baseline_).lexically_normal();
    if (arguments_.showsDiff) {
      if (typed_.contains("format") && format_ != "text")
        throw Error(
            "--diff prints text; for a picture of the changes, use '--check --format html'");
      arguments_.format = &kDiffFormat;
    }
    if (arguments_.onlySurveys || arguments_.format == &kHtmlFormat)
      arguments_.surveyed = backendNames() + arguments_.settings.options.targets.profileFiles();
    if (arguments_.format == &kGithubFormat && !arguments_.onlySurveys)
      arguments_.stepSummary = platform::variable("GITHUB_STEP_SUMMARY");
    if (!arguments_.onlySurveys) return;

    // An options file may hold these for other runs.
    for (const std::string& name : typed_) {
      if (name == "runner" || name.ends_with("baseline") || name == "expect" ||
          name == "save-failure" || name.starts_with("verify-") || (name == "verify" && verifies_))
        throw Error("--survey runs nothing and fails on no fault, so it takes no --{}", name);
    }
    arguments_.settings.verify.reset();
    arguments_.baseline.clear();
    if (typed_.contains("target")) {
      arguments_.surveyed.clear();
      for (const std::string& name : targets_) {
        if (std::ranges::count(arguments_.surveyed, TypedTarget(name).label()) == 0)
          arguments_.surveyed.push_back(TypedTarget(name).label());
      }
    }
    if (arguments_.format != &kSarifFormat && arguments_.format != &kGithubFormat) return;
    if (typed_.contains("format")) throw Error("a survey's --format is text, json or html");
    arguments_.format = &kTextFormat;
  }

  [[nodiscard]] bool saysWhatToDo() const {
    return check_ || arguments_.showsDiff || arguments_.onlySurveys || arguments_.inPlace ||
           !outputFolder_.empty() || !arguments_.output.empty();
  }

  void checkProfiling() const {
    if (!arguments_.inputs.empty())
      throw Error("--write-profile takes no model, since it runs small models of its own");
    if (runner_.empty() == verify_.provider.empty())
      throw Error(
          "--write-profile needs one backend to measure; add either --runner or --verify-on");
    for (const std::string& name : typed_) {
      const Words taken{"write-profile",  "runner",      "verify-on",   "python",
                        "verify-timeout", "verify-atol", "verify-rtol", "verify-steps",
                        "verify-library", "config",      "quiet",       "verbose"};
      if (std::ranges::count(taken, name) == 0) throw Error("--write-profile takes no --{}", name);
    }
  }

  void checkFiles() const {
    Words modes;
    for (const CLI::Option* mode : modes_) {
      if (mode->count() > 0) modes.push_back(mode->get_name());
    }
    if (modes.size() > 1) throw Error("{} excludes {}; see --help", modes[0], modes[1]);
    if (arguments_.newProfile) return checkProfiling();
    const Words& inputs = arguments_.inputs;
    const bool batch = arguments_.inPlace || !outputFolder_.empty();
    if (inputs.empty())
      throw Error("name a model: onnx-resize-fix model.onnx -o fixed.onnx; see --help");
    if (std::ranges::count(inputs, "") > 0) throw Error("a model's path is empty");
    if (!saysWhatToDo() && !newBaseline_)
      throw Error(
          "say where the result goes with -o PATH, --output-dir DIR or --in-place, or only report "
          "with --check, --diff or --survey");
    if (!arguments_.output.empty() && inputs.size() > 1)
      throw Error("-o takes one model, but {} are named; use --output-dir", inputs.size());
    if (batch && std::ranges::count(inputs, "-") > 0)
      throw Error("standard input has no name to write it under; use -o");
  }

  CLI::App app_;
  Arguments arguments_;
  // The options that say what to do with the models. CLI11 could make them mutually exclusive, but
  // would then describe that at length in --help.
  std::vector<const CLI::Option*> modes_;
  bool check_ = false;
  bool listsRules_ = false;
  bool listsTargets_ = false;
  bool verifies_ = false;
  bool printsManPage_ = false;
  std::string shell_;
  std::optional<std::string> baseline_;
  std::optional<std::string> newBaseline_;
  // The long names of the options on the command line, and of those that a file has set too.
  std::set<std::string> typed_;
  std::set<std::string> decided_;
  std::optional<std::string> explained_;
  std::optional<std::string> config_;
  std::string runner_;
  std::optional<int> processes_;
  std::string outputFolder_;
  std::string format_ = "text";
  std::string sizes_ = "auto";
  std::string qdq_;
  std::string like_;
  Words targets_;
  Words inputShapes_;
  Words inputValues_;
  Words selected_;
  Words ignored_;
  Words verifyInputs_;
  Words expected_;
  VerifyOptions verify_;
};

}  // namespace

Arguments parseArguments(int argc, const char* const* argv) {
  CommandLine line;
  Arguments arguments;
  arguments.answer = line.read(argc, argv);
  if (arguments.answer) return arguments;
  if (!line.configPath()) return std::move(line).finish();

  const std::string path = *line.configPath();
  const Config config = readConfig(path);
  CommandLine::check(config.settings, path, false);
  for (const ModelTable& table : config.tables) CommandLine::check(table.settings, path, true);
  line.fallBackOn(config.settings);
  arguments = std::move(line).finish();
  arguments.configPath = path;
  arguments.tables = config.tables;
  arguments.warnings = config.warnings;
  arguments.settingsWith = [argc, argv, config](const std::vector<size_t>& tables) {
    CommandLine again;
    again.read(argc, argv);
    for (const size_t table : std::views::reverse(tables))
      again.fallBackOn(config.tables[table].settings);
    again.fallBackOn(config.settings);
    return std::move(again).finish().settings;
  };
  return arguments;
}
