// Changes each node to sample as its framework did (--like). Without that option, the node keeps
// its ONNX meaning, and a known difference is reported as a note.
#include <fmt/ranges.h>
#include <onnx/onnx_pb.h>

#include "lib/gate/resample.h"
#include "lib/resize/frameworks.h"
#include "lib/target/onnx_runtime.h"
#include "passes/checks.h"

namespace resize_fix {

const RuleInfo rules::kUnlikeFramework{
    .rule = Rule::UnlikeFramework,
    .code = "RF317",
    .name = "unlike-framework",
    .severity = Severity::Warning,
    .summary = "The exporter wrote something else than its framework computed",
    .explanation = R"(
The file is valid, and its meaning stands: this is a note, unless `--like pytorch` or `--like tensorflow` asks
for what the model was trained with. The node then gets that sampling, in a newer opset if it needs one, or
as other operators where no Resize can say it. "My ONNX model differs from PyTorch" in the manual lists the
differences.)",
    .cures = {"Not equal to tolerance", "Tensor-likes are not close!"},
    .changesOutput = true,
    .example = {.options = "--like pytorch", .model = R"onnx(
<ir_version: 9, opset_import: ["" : 10]>
example (float[1,3,4,4] x) => (float[1,3,8,8] y)
<float[4] scales = {1, 1, 2, 2}> {
  y = Resize<mode = "linear">(x, scales)
})onnx"}};

namespace {

// Nodes are identified by Node::serial. A node is judged once, as the exporter wrote it, because
// later passes may give it equivalent attributes.
struct Judged {
  std::unordered_set<size_t> nodes;
  // The nodes that --like has compared with the framework, and that are correct or have been
  // corrected.
  std::unordered_set<size_t> matched;
  // The nodes that will count as judged and matched once their fix is applied, each with the number
  // of repairs that it had before.
  std::unordered_map<size_t, size_t> waiting;
};

Departure departureOf(Framework framework, const Site& site, const Resize& resize) {
  Departure departure = departureFrom(framework, site.graph, site.node, resize);
  if (departure.causes.empty() && resize.kernel.coordinates != Coordinates::Crop &&
      onnxRuntimeMiscomputes(resize))
    departure.causes.emplace_back("ONNX Runtime copies an input that keeps its shape");
  return departure;
}

Diagnostics reportDoubts(const Site& site, Framework framework, const Departure& departure) {
  const auto doubt = [&](const std::string& why) {
    return site
        .flag(Rule::UnlikeFramework, "the Resize may not compute what {} did: {}",
              nameOf(framework), why)
        .lasting();
  };
  Diagnostics all;
  if (!departure.loss.empty())
    all += doubt(departure.loss)
               .asNoteIf(!site.options().like || exporterOf(site.graph, site.node) != framework)
               .help("export with opset 11 or later, or find the sampling with '--expect'");
  if (!departure.bug.empty())
    all += doubt(departure.bug)
               .as(Severity::Note)
               .help("that is the framework's fault, and is not copied");
  return all;
}

size_t resamplingsOf(const Site& site) {
  return static_cast<size_t>(std::ranges::count(site.context.editsOf(site.node.output()),
                                                Rule::UnlikeFramework, &LoggedEdit::rule));
}

// Notes whether the fix that was offered for the node has been applied since.
bool isJudged(const Site& site, Judged& judged) {
  const size_t serial = site.node.serial;
  if (const auto before = judged.waiting.find(serial);
      before != judged.waiting.end() && (site.node.added || resamplingsOf(site) > before->second)) {
    judged.nodes.insert(serial);
    judged.matched.insert(serial);
  }
  return judged.nodes.contains(serial);
}

}  // namespace

Diagnostics checkFrameworkSampling(const Context& context) {
  const Request& options = context.options;
  const bool isAsked = options.like.has_value();
  if ((options.onlySurveys && !isAsked) || !options.rules.includes(Rule::UnlikeFramework))
    return {};
  auto& judged = context.stateOf<Judged>();
  Diagnostics all;
  std::vector<Resampling> resamplings;
  for (const Site& site : context.sites()) {
    const auto framework = frameworkFor(site.graph, site.node, options.like);
    if (!framework || isJudged(site, judged) || site.hasOpenFault()) continue;
    const auto resize = site.readRunnable();
    if (!resize) continue;
    const size_t serial = site.node.serial;
    const bool isProposed =
        !options.proposals.empty() && options.proposals.contains(addressOf(*site.node.output()));
    const Departure departure = isProposed ? Departure() : departureOf(*framework, site, *resize);
    if (!judged.waiting.contains(serial)) all += reportDoubts(site, *framework, departure);
    Diagnostic found =
        site.flag(Rule::UnlikeFramework, "the Resize does not compute what {} did{}: {}",
                  nameOf(*framework), resize->hasTables() ? "" : ", at some or all input sizes",
                  fmt::join(departure.causes, "; "))
            .asNoteIf(!isAsked || departure.isGuess);
    if (isAsked && !departure.causes.empty()) {
      // What is left is found again in each round, as other faults are.
      if (!departure.isPartial) judged.waiting[serial] = resamplingsOf(site);
      resamplings.push_back({site, *resize, departure.reading, found,
                             departure.isGuess ? FixKind::Unsafe : FixKind::Repair});
      continue;
    }
    if (!departure.causes.empty() && !departure.isGuess)
      all += found.help("to make it do so, pass '" + optionFor(*framework) + "'").lasting();
    judged.nodes.insert(serial);
    if (!departure.isGuess) judged.matched.insert(serial);
  }
  return all += resample(context, std::move(resamplings));
}

Diagnostics markAsMatched(const Context& context) {
  const auto& like = context.options.like;
  auto& judged = context.stateOf<Judged>();
  Edits edits;
  for (const Site& site : like ? context.sites() : std::vector<Site>()) {
    const bool isMatched = isJudged(site, judged) && judged.matched.contains(site.node.serial);
    const auto resize = isMatched ? site.readRunnable() : std::nullopt;
    if (!resize || departureOf(*like, site, *resize).causes.empty()) continue;
    const std::string& text = site.node.proto->doc_string();
    edits.emplace_back(
        edit::SetDocString{&site.node, text + (text.empty() ? "" : " ") + markOf(*like)});
  }
  return context.flag(nullptr, Rule::UnlikeFramework, "").fix({FixKind::Exact, ""}, edits).silent();
}

}  // namespace resize_fix
