#include "lib/report/graph_picture.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "lib/report/html_text.h"
#include "lib/report/text_parts.h"

namespace resize_fix {
namespace {

constexpr size_t kMostDrawnNodes = 40;
constexpr size_t kMostDrawnParts = 12;
constexpr size_t kMostLinesOfPart = 200;
constexpr double kColumnWidth = 140;
constexpr double kRowHeight = 44;
constexpr double kBoxWidth = 130;
constexpr double kBoxHeight = 24;

using GraphPart = std::vector<const ListedLine*>;
using TensorNames = std::set<std::string_view>;

// The changed lines, grouped by the tensors that connect them. A node whose own line stays the same
// is among them if one of its initializers changes.
std::vector<GraphPart> changedParts(const Listing& lines, const TensorNames& initializers) {
  std::vector<size_t> leaders(lines.size());
  std::iota(leaders.begin(), leaders.end(), size_t{0});
  const auto leaderOf = [&](size_t place) {
    while (leaders[place] != place) place = leaders[place] = leaders[leaders[place]];
    return place;
  };
  std::map<std::string_view, size_t> producers;
  for (size_t place = 0; place < lines.size(); ++place) {
    for (const std::string& name : lines[place].outputs) {
      if (lines[place].change != ListedLine::Change::None && !name.empty())
        producers.emplace(name, place);
    }
  }
  std::set<size_t> members;
  TensorNames given;
  for (size_t place = 0; place < lines.size(); ++place) {
    const ListedLine& line = lines[place];
    for (const auto* names : {&line.inputs, &line.outputs}) {
      for (const std::string& name : *names) {
        const bool takesPart =
            line.change != ListedLine::Change::None || initializers.contains(name);
        if (!takesPart || !producers.contains(name)) continue;
        members.insert(place);
        // Distant nodes often share an initializer, so only its first reader gets it.
        if (names == &line.inputs && initializers.contains(name) && !given.insert(name).second)
          continue;
        leaders[leaderOf(place)] = leaderOf(producers.at(name));
      }
    }
  }
  std::map<size_t, size_t> numbers;
  std::vector<GraphPart> parts;
  for (const size_t place : members) {
    const auto [number, isNew] = numbers.try_emplace(leaderOf(place), parts.size());
    if (isNew) parts.emplace_back();
    parts[number->second].push_back(&lines[place]);
  }
  return parts;
}

GraphPart nodesWithout(GraphPart part, ListedLine::Change change) {
  std::erase_if(part,
                [&](const ListedLine* line) { return line->op.empty() || line->change == change; });
  return part;
}

// "2 Gather, 1 Mul"
std::string countOperators(const GraphPart& nodes) {
  std::map<std::string_view, size_t> counts;
  for (const ListedLine* node : nodes) ++counts[node->op];
  std::vector<std::string> texts;
  texts.reserve(counts.size());
  for (const auto& [op, count] : counts) texts.push_back(fmt::format("{} {}", count, op));
  return texts.empty() ? "no nodes" : fmt::format("{}", fmt::join(texts, ", "));
}

// Names differ mostly at their ends.
std::string endThatFits(std::string_view label) {
  constexpr size_t kMostBytes = 18;
  if (label.size() <= kMostBytes) return escaped(label);
  label.remove_prefix(label.size() - kMostBytes + 1);
  while (!label.empty() && (static_cast<unsigned char>(label.front()) & 0xC0U) == 0x80U)
    label.remove_prefix(1);
  return "&#8230;" + escaped(label);
}

// Draws nodes in rows, each below the nodes that it reads from. The tensors that enter the part are
// above them, and those that leave it are below.
class GraphDrawing {
 public:
  GraphDrawing(const GraphPart& nodes, const TensorNames& initializers) {
    std::map<std::string_view, size_t> producers;
    TensorNames read;
    for (const ListedLine* node : nodes) {
      std::vector<size_t> sources;
      for (const std::string& name : node->inputs) {
        if (name.empty() || initializers.contains(name)) continue;
        if (!producers.contains(name)) producers[name] = addBox(name, nullptr, {});
        sources.push_back(producers[name]);
        read.insert(name);
      }
      const size_t box = addBox(node->op, node, sources);
      for (const std::string& name : node->outputs) producers[name] = box;
    }
    for (const auto& [name, box] : producers) {
      if (!name.empty() && !read.contains(name)) addBox(name, nullptr, {box});
    }
  }

  [[nodiscard]] std::string svg(std::string_view description) const {
    std::string edges;
    std::string boxes;
    for (const Box& box : boxes_) {
      for (const size_t source : box.sources) edges += edgeBetween(boxes_[source], box);
      const auto [x, y] = centreOf(box);
      boxes += fmt::format(
          R"(<g><title>{}</title><rect class="{}" x="{}" y="{}" width="{}" height="{}" rx="4"/><text x="{}" y="{}" dy="4">{}</text></g>)",
          escaped(box.node != nullptr ? box.node->text : box.label),
          box.node != nullptr ? "node" : "tensor", x - kBoxWidth / 2, y - kBoxHeight / 2, kBoxWidth,
          kBoxHeight, x, y, endThatFits(box.label));
    }
    return fmt::format(
        R"(<svg class="graph" role="img" aria-label="{0}" width="{1}" viewBox="0 0 {1} {2}">{3}{4}</svg>)",
        description, width(), kRowHeight * static_cast<double>(rowSizes_.size()), edges, boxes);
  }

 private:
  struct Box {
    std::string_view label;
    // Null for a tensor.
    const ListedLine* node;
    std::vector<size_t> sources;
    size_t row;
    size_t column;
  };

  size_t addBox(std::string_view label, const ListedLine* node,
                const std::vector<size_t>& sources) {
    size_t row = 0;
    for (const size_t source : sources) row = std::max(row, boxes_[source].row + 1);
    rowSizes_.resize(std::max(rowSizes_.size(), row + 1));
    boxes_.push_back({label, node, sources, row, rowSizes_[row]++});
    return boxes_.size() - 1;
  }

  [[nodiscard]] double width() const {
    return kColumnWidth * (static_cast<double>(std::ranges::max(rowSizes_)) + 0.4);
  }

  [[nodiscard]] std::pair<double, double> centreOf(const Box& box) const {
    const double offset =
        static_cast<double>(box.column) - static_cast<double>(rowSizes_[box.row] - 1) / 2;
    return {width() / 2 + kColumnWidth * offset, kRowHeight * (static_cast<double>(box.row) + 0.5)};
  }

  [[nodiscard]] std::string edgeBetween(const Box& source, const Box& reader) const {
    const auto [fromX, fromY] = centreOf(source);
    const auto [toX, toY] = centreOf(reader);
    // An edge that skips a row bends around the box in between.
    const double bend = reader.row > source.row + 1 && fromX == toX ? kColumnWidth * 1.2 : 0;
    return fmt::format(R"(<path d="M{} {}Q{} {} {} {}"/>)", fromX, fromY + kBoxHeight / 2,
                       (fromX + toX) / 2 + bend, (fromY + toY) / 2, toX, toY - kBoxHeight / 2);
  }

  std::vector<Box> boxes_;
  std::vector<size_t> rowSizes_;
};

std::string figureOfSide(std::string_view side, const GraphPart& nodes,
                         const TensorNames& initializers) {
  const std::string operators = escaped(countOperators(nodes));
  std::string drawing;
  if (nodes.size() > kMostDrawnNodes) {
    drawing =
        fmt::format(R"(<p class="dim">These {} nodes are too many to draw.</p>)", nodes.size());
  } else if (!nodes.empty()) {
    drawing = GraphDrawing(nodes, initializers).svg(operators);
  }
  return fmt::format("<figure><figcaption><b>{}:</b> {}</figcaption>{}</figure>", side, operators,
                     drawing);
}

std::string cardOfPart(const GraphPart& part, size_t count, const TensorNames& initializers) {
  std::string text;
  for (const ListedLine* line : part | std::views::take(kMostLinesOfPart))
    text += escaped(markedText(*line)) + "\n";
  if (part.size() > kMostLinesOfPart)
    text += fmt::format("and {} more lines\n", part.size() - kMostLinesOfPart);
  return fmt::format(
      R"(<div class="card"><div class="sides">{}{}</div>{}<details><summary>As text</summary><pre>{}</pre></details></div>)"
      "\n",
      figureOfSide("Before", nodesWithout(part, ListedLine::Change::Added), initializers),
      figureOfSide("After", nodesWithout(part, ListedLine::Change::Removed), initializers),
      count > 1 ? fmt::format(R"(<p class="dim">{} parts change like this one.</p>)", count) : "",
      text);
}

}  // namespace

std::string drawChanges(const Listing& changes) {
  TensorNames initializers;
  for (const ListedLine& line : changes) {
    if (line.op.empty()) initializers.insert(line.outputs.begin(), line.outputs.end());
  }
  // Parts with the same operators, before and after, are drawn once.
  std::map<std::pair<std::string, std::string>, size_t> numbers;
  std::vector<std::pair<GraphPart, size_t>> kinds;
  for (const GraphPart& part : changedParts(changes, initializers)) {
    const GraphPart before = nodesWithout(part, ListedLine::Change::Added);
    const GraphPart after = nodesWithout(part, ListedLine::Change::Removed);
    if (before.empty() && after.empty()) continue;
    const auto [number, isNew] =
        numbers.try_emplace({countOperators(before), countOperators(after)}, kinds.size());
    if (isNew) kinds.emplace_back(part, 0);
    ++kinds[number->second].second;
  }
  std::string text;
  for (const auto& [part, count] : kinds | std::views::take(kMostDrawnParts))
    text += cardOfPart(part, count, initializers);
  if (kinds.size() > kMostDrawnParts)
    text += fmt::format(R"(<p class="dim">Not drawn: {}.</p>)",
                        counted(kinds.size() - kMostDrawnParts, "other change"));
  return text;
}

}  // namespace resize_fix
