#include "lib/diagnose/blame.h"

#include <algorithm>
#include <cctype>

#include "lib/gate/context.h"

namespace resize_fix {
namespace {

bool hasWord(std::string_view text, std::string_view word) {
  const auto isLetter = [&](size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  for (size_t at = text.find(word); word.size() > 1 && at != std::string_view::npos;
       at = text.find(word, at + 1)) {
    if (!isLetter(at - 1) && !isLetter(at + word.size())) return true;
  }
  return false;
}

bool isPlumbing(const Node& node) {
  return node.isQuantize() || node.isDequantize() || node.is({"Constant", "DynamicQuantizeLinear"});
}

}  // namespace

Blame blame(const Part& part, const Symptom& symptom, const Subject& original) {
  const Outline& outline = *part.outline;
  // An If or a Loop may fail for any node in it.
  const auto ownResizesOf = [&](const Node* node) {
    return node->bodies.empty() ? outline.resizesOf(*node) : std::set<std::string>();
  };
  // In a part with many nodes, a Resize may only connect two other nodes that cause the failure.
  constexpr ptrdiff_t kMostNeighbours = 2;
  const bool isAroundResize = std::ranges::count_if(part.nodes, [&](const Node* node) {
                                return ownResizesOf(node).empty() && !isPlumbing(*node) &&
                                       node->output() != nullptr && outline.isData(*node->output());
                              }) <= kMostNeighbours;
  const auto guiltOf = [&](const Node* node) {
    const bool isNamed =
        !symptom.gaveOutput() && !node->is({"Constant"}) &&
        (hasWord(symptom.message, node->op()) || hasWord(symptom.message, node->name()));
    return std::tuple(isAroundResize && !ownResizesOf(node).empty(), isNamed, !isPlumbing(*node),
                      outline.positionOf(*node));
  };
  const Node* node = std::ranges::max(part.nodes, {}, guiltOf);
  const std::set<std::string> own = ownResizesOf(node);
  const Node& named = own.empty() ? *node : *original.find(*own.begin())->producer;
  FailingPart failure{nameOf(named), named.place(), outline.positionOf(*node), symptom};
  std::set<std::string> resizes;
  for (const Node* each : part.nodes) {
    failure.nodes.push_back(each->label());
    std::set<std::string> addresses = outline.resizesOf(*each);
    if (each != node && !isPlumbing(*each) && (own.empty() || addresses != own))
      failure.accomplices.push_back(each->label());
    resizes.merge(addresses);
  }
  failure.resizes.assign(resizes.begin(), resizes.end());
  const bool isOriginal =
      node->is({"Resize", "Upsample"}) ||
      (node->output() != nullptr && original.find(addressOf(*node->output())) != nullptr &&
       original.find(addressOf(*node->output()))->producer->op() == node->op());
  if (!own.empty() && !isOriginal) failure.replacement = node->label();
  return {std::move(failure), node};
}

}  // namespace resize_fix
