#include "lib/driver/pipeline.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "lib/driver/inventory.h"
#include "lib/resize/read.h"

namespace resize_fix {
namespace {

// Real models need at most five rounds.
constexpr int kMostRounds = 64;
// The most fixes that one pass may make to one node.
constexpr int kMostEditsInARow = 4096;

[[noreturn]] void failToSettle() {
  throw std::logic_error(
      "the fixes do not settle; this is a bug in onnx-resize-fix, please report it");
}

class Runner {
 public:
  Runner(Graph& graph, Context& context, std::span<const Pass> passes, const Trace& trace)
      : graph_(graph), context_(context), editor_(graph, context, trace), passes_(passes) {}

  Report run() {
    runStage(Stage::Prepare);
    if (context_.options.extent == Request::Extent::Inputs) return {};
    // The inventory infers shapes, so it must be made after the inputs are pinned.
    Inventory inventory(context_);
    for (int round = 0; runRound(inventory); ++round) {
      if (round == kMostRounds) failToSettle();
    }
    runStage(Stage::Finish);
    Report report = editor_.report(inventory.places());
    report.nodes = std::move(inventory).finish(report.findings);
    report.resizeNodes =
        static_cast<size_t>(std::ranges::count(report.nodes, "", &ResizeNode::kind));
    return report;
  }

 private:
  // Returns whether another round is needed.
  bool runRound(Inventory& inventory) {
    editor_.beginRound();
    // Which shapes stay the same across a loop's iterations was inferred before its body was
    // repaired, so it must be inferred again.
    for (const Scope& scope : graph_.scopes()) {
      if (scope.graph != nullptr && scope.owner != nullptr && !scope.inputs.empty())
        forget(*scope.owner);
    }
    if (runStage(Stage::Repair) || editor_.retryTogether()) return true;
    if (!std::exchange(isRepaired_, true)) inventory.noteShapes();
    if (editor_.allowUnsafeFixes()) return true;
    return context_.options.extent == Request::Extent::Everything &&
           (runStage(Stage::Convert) || runStage(Stage::Adapt));
  }

  // Returns whether anything changed.
  bool runStage(Stage stage) {
    const size_t before = graph_.editCount();
    std::vector<const Pass*> waiting;
    for (const Pass& pass : passes_) {
      if (pass.stage != stage) continue;
      if (pass.onResize != nullptr) waiting.push_back(&pass);
      if (pass.onModel == nullptr) continue;
      visitNodes(std::exchange(waiting, {}));
      editor_.take(pass.onModel(context_));
    }
    visitNodes(waiting);
    return graph_.editCount() != before;
  }

  void visitNodes(const std::vector<const Pass*>& passes) {
    if (passes.empty()) return;
    for (const Site& site : context_.sites()) {
      const Choice* choice = site.choice();
      if (choice != nullptr && choice->leavesNode && passes[0]->stage == Stage::Adapt) continue;
      for (const Pass* pass : passes) {
        for (int edits = 0; !site.node.removed && editor_.takeUntilEdit(pass->onResize(site));
             ++edits) {
          if (edits == kMostEditsInARow) failToSettle();
        }
      }
    }
  }

  const Graph& graph_;
  const Context& context_;
  Editor editor_;
  std::span<const Pass> passes_;
  bool isRepaired_ = false;
};

// Whether the fixed model accepts only its declared input shape. To save time, a survey does not
// work out which dimensions depend on the model's inputs. It therefore reports no such restriction
// if the input image is dynamic: static dimensions after a Resize to a fixed size say nothing about
// that input.
Tie tieOf(const Report& report, const Graph& graph, bool isSurvey) {
  const auto hasStaticImage = [&](const Value* input) {
    const auto shape = input->initializer == nullptr ? graph.facts(*input).shape : std::nullopt;
    return shape && shape->size() > 1 &&
           std::all_of(shape->begin() + 1, shape->end(), std::mem_fn(&Term::isConstant));
  };
  Tie tie = Tie::None;
  for (const LoggedEdit& edit : report.edits) tie = std::max(tie, edit.fix.tie);
  for (const Finding& finding : report.findings) {
    if (finding.applied) tie = std::max(tie, finding.fix.value().tie);
  }
  return !isSurvey || std::ranges::any_of(graph.main().inputs, hasStaticImage) ? tie : Tie::None;
}

}  // namespace

Report runPipeline(ModelFile& model, const Request& options, std::span<const Pass> passes,
                   const Trace& trace, const Log& log) {
  Graph graph(model, inferenceFor);
  Context context(graph, options, log);
  Report report = Runner(graph, context, passes, trace).run();
  report.tie = tieOf(report, graph, options.onlySurveys);
  const int functions = model.proto().functions_size();
  graph.commit();
  if (model.proto().functions_size() == functions) return report;

  // A function that was split into one copy per call may now have only one call, and so can be
  // tidied further. That is done here, or else a second run of the tool would change the model.
  Request unpinned = options;
  unpinned.inputValues.clear();
  if (std::ranges::count(report.edits, Rule::UnexpectedOutput, &LoggedEdit::rule) > 0)
    unpinned.proposals.clear();
  Report further = runPipeline(model, unpinned, passes, trace, log);
  for (Finding& finding : further.findings) {
    if (finding.resize) finding.resize = report.placeOf(further.nodes[*finding.resize].name);
  }
  const bool curesMore = further.faults() > further.faultsLeft();
  if (curesMore)
    std::erase_if(report.findings, [](const Finding& finding) { return !finding.applied; });
  std::ranges::copy_if(further.findings, std::back_inserter(report.findings),
                       [&](const Finding& finding) { return finding.applied || curesMore; });
  report.tie = std::max(report.tie, further.tie);
  report.edits = report.edits + further.edits;
  return report;
}

}  // namespace resize_fix
