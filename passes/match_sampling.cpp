// Has each node sample as its framework did (--like), or as the expected outputs show (--expect).
// Without either, the file's meaning stands, and a known difference is a note.
#include <fmt/ranges.h>
#include <onnx/onnx_pb.h>

#include "lib/gate/resample.h"
#include "lib/resize/frameworks.h"
#include "lib/resize/read.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

// By serial. A node is judged once, as the exporter wrote it: later passes may respell it.
struct Judged {
  std::unordered_set<size_t> nodes;
  // Those that --like has held against its framework, and that are right or have been put right.
  std::unordered_set<size_t> matched;
};

std::vector<Site> sitesOf(Context& context) {
  std::vector<Site> sites;
  for (const Node* node : context.graph.nodes()) {
    if (isResize(*node) && node->isReachable() && node->output() != nullptr)
      sites.push_back({context, context.graph, *node});
  }
  return sites;
}

void reportLoss(const Site& site, Framework framework, const std::string& loss) {
  site.flag(Rule::UnlikeFramework, "it may not compute what {} did: {}", nameOf(framework), loss)
      .asNoteIf(!site.options().like || exporterOf(site) != framework)
      .help("export with opset 11 or later, or find the sampling with --expect")
      .leaveForGood();
}

std::optional<Resampling> matchFramework(const Site& site, const Resize& resize,
                                         Framework framework, const Departure& departure) {
  const bool isAsked = site.options().like.has_value();
  if (!departure.loss.empty()) reportLoss(site, framework, departure.loss);
  if (!departure.bug.empty())
    site.flag(Rule::UnlikeFramework, "it may not compute what {} did: {}", nameOf(framework),
              departure.bug)
        .as(Severity::Note)
        .help("that is the framework's fault, and is not copied")
        .leaveForGood();
  if (departure.causes.empty() || (departure.isGuess && !isAsked)) return std::nullopt;
  Flag flag = site.flag(Rule::UnlikeFramework, "it does not compute what {} did{}: {}",
                        nameOf(framework), resize.hasTables() ? "" : ", at some or all lengths",
                        fmt::join(departure.causes, "; "));
  flag.asNoteIf(!isAsked || departure.isGuess);
  if (!isAsked) {
    flag.help(optionFor(framework) + " makes it do so").leaveForGood();
  } else if (departure.isGuess && !site.options().unsafeFixes) {
    flag.leaveForGood(Fix{FixKind::Unsafe, describeResampling(resize, departure.reading)});
  } else {
    return Resampling{site, resize, departure.reading, flag,
                      departure.isGuess ? FixKind::Unsafe : FixKind::Repair};
  }
  return std::nullopt;
}

std::optional<Resampling> matchProposal(const Site& site, const Resize& resize,
                                        const Proposal& proposal) {
  if (!proposal.reading.changesInAnyArithmetic(resize)) return std::nullopt;
  return Resampling{
      site, resize, proposal.reading,
      site.flag(Rule::UnexpectedOutput, "it is {}, but {}", resize.describe(), proposal.evidence),
      proposal.evidence.empty() ? FixKind::Repair : FixKind::Unsafe};
}

}  // namespace

void matchSampling(Context& context) {
  const Options& options = context.options;
  if (options.onlySurveys && !options.like) return;
  auto& [judged, matched] = context.stateOf<Judged>();
  std::vector<Resampling> resamplings;
  std::vector<const Node*> wholes;
  std::unordered_set<const Node*> guesses;
  for (const Site& site : sitesOf(context)) {
    if (judged.contains(site.node.serial) || context.hasOpenFault(site.node)) continue;
    const auto proposal = options.proposals.empty()
                              ? options.proposals.end()
                              : options.proposals.find(addressOf(*site.node.output()));
    const bool isProposed = proposal != options.proposals.end();
    const auto framework = frameworkFor(site);
    const Rule rule = isProposed ? Rule::UnexpectedOutput : Rule::UnlikeFramework;
    const auto resize = (isProposed || framework) && options.rules.includes(rule)
                            ? site.readRunnable()
                            : std::nullopt;
    if (!resize) continue;
    const Departure departure =
        isProposed ? Departure() : departureFrom(framework.value(), site, *resize);
    auto resampling = isProposed ? matchProposal(site, *resize, proposal->second)
                                 : matchFramework(site, *resize, framework.value(), departure);
    if (departure.isGuess && !resampling) guesses.insert(&site.node);
    if (!(departure.isPartial && resampling)) wholes.push_back(&site.node);
    if (resampling) resamplings.push_back(std::move(*resampling));
  }
  // What is left is found again in each round, as other faults are.
  const std::unordered_set<const Node*> left = resample(context, std::move(resamplings));
  for (const Node* node : wholes) {
    if (left.contains(node)) continue;
    judged.insert(node->serial);
    if (!guesses.contains(node)) matched.insert(node->serial);
  }
}

void markAsMatched(Context& context) {
  const auto& like = context.options.like;
  const auto& matched = context.stateOf<Judged>().matched;
  if (!like) return;
  for (const Site& site : sitesOf(context)) {
    const auto resize = matched.contains(site.node.serial) ? site.readRunnable() : std::nullopt;
    if (!resize || departureFrom(*like, site, *resize).causes.empty()) continue;
    const std::string& text = site.node.proto->doc_string();
    context.graph.setDocString(site.node, text + (text.empty() ? "" : " ") + markOf(*like));
  }
}

}  // namespace resize_fix
