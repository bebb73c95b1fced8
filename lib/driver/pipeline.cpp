#include "lib/driver/pipeline.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "lib/driver/inventory.h"
#include "lib/resize/read.h"

namespace resize_fix {
namespace {

// Real models settle in five or fewer.
constexpr int kMostRounds = 64;

class Runner {
 public:
  Runner(Context& context, std::span<const Pass> passes, const Trace& trace)
      : context_(context), graph_(context.graph), passes_(passes), trace_(trace) {}

  Report run() {
    runStage(Stage::Prepare);
    // Not before the pins, since it infers shapes.
    Inventory inventory(graph_);
    for (int round = 0; runRound(inventory); ++round) {
      if (round == kMostRounds)
        throw std::logic_error(
            "the fixes do not settle; this is a bug in onnx-resize-fix, please report it");
    }
    runStage(Stage::Finish);
    Report report{context_.findings(inventory.places())};
    report.nodes = std::move(inventory).finish(report.findings);
    report.resizeNodes = report.nodes.size();
    return report;
  }

 private:
  // Returns whether another round is needed.
  bool runRound(Inventory& inventory) {
    context_.beginRound();
    // What a loop keeps of its shapes was judged before its body was repaired.
    for (const Scope& scope : graph_.scopes()) {
      if (scope.graph != nullptr && scope.owner != nullptr && !scope.inputs.empty())
        graph_.inference().forget(*scope.owner);
    }
    if (runStage(Stage::Repair)) return true;
    if (!std::exchange(isRepaired_, true)) inventory.noteShapes();
    if (context_.allowUnsafeFixes()) return true;
    return runStage(Stage::Convert) || runStage(Stage::Adapt);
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
      traced(pass, nullptr, [&] { pass.onModel(context_); });
    }
    visitNodes(waiting);
    return graph_.editCount() != before;
  }

  void visitNodes(const std::vector<const Pass*>& passes) {
    if (passes.empty()) return;
    for (const Node* node : graph_.nodes()) {
      if (!isResize(*node) || !node->isReachable()) continue;
      for (const Pass* pass : passes) {
        if (!node->removed) traced(*pass, node, [&] { pass->onResize({context_, graph_, *node}); });
      }
    }
  }

  template <typename Work>
  void traced(const Pass& pass, const Node* node, const Work& work) {
    const size_t before = graph_.editCount();
    work();
    if (trace_ && graph_.editCount() != before) trace_(pass.name, node);
  }

  Context& context_;
  Graph& graph_;

  std::span<const Pass> passes_;
  const Trace& trace_;
  bool isRepaired_ = false;
};

// Static lengths behind a Resize to a fixed size say nothing of an input whose image is dynamic.
Tie tieOf(const Report& report, Graph& graph) {
  const auto hasStaticImage = [&](const Value* input) {
    const auto shape = input->initializer == nullptr ? graph.facts(*input).shape : std::nullopt;
    return shape && shape->size() > 1 &&
           std::all_of(shape->begin() + 1, shape->end(), std::mem_fn(&Term::isConstant));
  };
  Tie tie = Tie::None;
  for (const Finding& finding : report.findings) {
    if (finding.applied) tie = std::max(tie, finding.fix->tie);
  }
  return std::ranges::any_of(graph.main().inputs, hasStaticImage) ? tie : Tie::None;
}

}  // namespace

Report runPipeline(ModelFile& model, const Options& options, std::span<const Pass> passes,
                   const Trace& trace, const Log& log) {
  Graph graph(model, inferResize);
  Context context(graph, options, log);
  Report report = Runner(context, passes, trace).run();
  report.tie = tieOf(report, graph);
  const int functions = model.proto().functions_size();
  graph.commit();
  if (model.proto().functions_size() == functions) return report;

  // A function that was split by its calls may now have only one, and so can be tidied further.
  // That is done here, or else a second run would do it.
  Options unpinned = options;
  unpinned.inputValues.clear();
  if (std::ranges::any_of(report.findings, [](const Finding& finding) {
        return finding.rule == Rule::UnexpectedOutput && finding.applied;
      }))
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
  return report;
}

}  // namespace resize_fix
