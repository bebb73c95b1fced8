#include "lib/repair/convert_model.h"

#include <algorithm>

#include "lib/forms/search.h"
#include "lib/graph/opset_conversion.h"
#include "lib/resize/read.h"

namespace resize_fix {
namespace {

// Whether a node that we cannot read would still mean the same.
bool isSameVersion(int from, int to) {
  return (from >= 13 && to >= from) || (from >= 11 && from <= 12 && to >= 11 && to <= 12);
}

}  // namespace

bool convertOpset(Context& context, int opset, std::string_view reason, bool reportsObstacles) {
  if (!reportsObstacles && context.unreachableOpsets.contains(opset)) return false;
  Graph& graph = context.graph;
  OpsetConversion conversion(graph, opset);
  std::vector<OpsetConversion::Obstacle> obstacles = conversion.obstacles();

  // The targets have their turn afterwards; here any valid spelling will do.
  const TargetSet generic;
  struct Step {
    const Node* node;
    std::optional<Problem> problem;
    MaybeRewrite rewrite;
  };
  std::vector<Step> steps;
  for (const Node* node : graph.nodes()) {
    if (!isResize(*node)) continue;
    Step& step = steps.emplace_back(Step{node, {}, {}});
    const auto resize = Site{context, graph, *node}.readRunnable();
    if (resize) {
      step.problem.emplace(
          Problem{*resize, generic, opset, context.options.sizes != SizesOption::Never});
      step.rewrite = findRewrite(*step.problem, context.options.rules);
    }
    if (step.rewrite || (!resize && isSameVersion(node->opset, opset))) continue;
    const std::string pin = resize && !resize->isStatic() ? inputShapeOptions(graph) : "";
    obstacles.push_back({node, resize
                                   ? fmt::format("nothing there computes {}{}", resize->describe(),
                                                 pin.empty() ? "" : " for every shape; add " + pin)
                                   : "it has a fault of its own"});
  }

  if (!obstacles.empty()) {
    context.unreachableOpsets.insert(opset);
    if (!reportsObstacles) return false;
    for (const auto& [node, why] : obstacles) {
      context
          .flag(node, Rule::OpsetConversion, "{} cannot be converted to opset {}: {}", node->op(),
                opset, why)
          .help(fmt::format("the model stays at opset {}", graph.opset()))
          .leave();
    }
    return false;
  }
  if (!context
           .flag(nullptr, Rule::OpsetConversion, "the model has opset {}, and {}", graph.opset(),
                 reason)
           .as(Severity::Note)
           .fix(FixKind::Exact,
                fmt::format("convert it to opset {}, keeping what each Resize computes", opset))) {
    context.unreachableOpsets.insert(opset);
    return false;
  }
  conversion.apply();
  for (const auto& [node, problem, rewrite] : steps) {
    if (!problem || !rewrite) {
      graph.setOpset(*node, opset);
      continue;
    }
    if (!rewrite->respelled)
      std::ignore = context
                        .flag(node, rewrite->form, "opset {} has no one Resize for {}", opset,
                              problem->resize.describe())
                        .fix(FixKind::Exact, rewrite->action);
    applyRewrite(graph, *node, *problem, *rewrite);
  }
  return true;
}

std::string inputShapeOptions(const Graph& graph) {
  std::string options;
  for (const Value* input : graph.main().inputs) {
    if (input->initializer != nullptr || input->inputInfo == nullptr || options.size() > 500)
      continue;
    auto shape = shapeIn(*input->inputInfo);
    std::string lengths = "LENGTHS";
    if (shape) {
      const auto isFixed = [](const DeclaredLength& axis) { return axis.length.value_or(0) > 0; };
      if (std::ranges::all_of(*shape, isFixed)) continue;
      for (DeclaredLength& axis : *shape) {
        if (!isFixed(axis)) axis.length.reset();
      }
      lengths = describe(*shape);
      lengths = lengths.substr(1, lengths.size() - 2);
    }
    options +=
        fmt::format("{}--input-shape {}:{}", options.empty() ? "" : " ", input->name, lengths);
  }
  return options;
}

}  // namespace resize_fix
