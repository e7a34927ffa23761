#include "emit/views/graph.h"

#include <fmt/core.h>

#include "support/text.h"

namespace weft {
namespace {

/// Graphviz reads escapes and HTML entities in a label.
std::string dotLabel(const std::string& text) {
  constexpr std::size_t kLongestLine = 100;
  constexpr std::size_t kMostLines = 60;
  std::vector<std::string> lines = split(text, '\n');
  if (lines.size() > kMostLines) lines.resize(kMostLines), lines.back() = "...";
  std::string label;
  for (std::string& line : lines) {
    std::size_t end = std::min(line.size(), kLongestLine);
    while (end < line.size() && (line[end] & 0xc0) == 0x80) ++end;
    if (end < line.size()) line.replace(end, std::string::npos, "...");
    label += replaceAll(replaceAll(replaceAll(line, "\\", "\\\\"), "\"", "\\\""), "&", "&amp;");
    if (lines.size() > 1) label += "\\l";
  }
  return fmt::format("label=\"{}\"", label);
}

}  // namespace

std::size_t Graph::addVertex(const std::string& label, const std::string& style) {
  vertices_.push_back({label, style, {}});
  return vertices_.size() - 1;
}

void Graph::addEdge(std::size_t from, std::size_t to, const std::string& label,
                    const std::string& style) {
  vertices_[from].edges.push_back({to, label, style});
}

std::string Graph::toDot() const {
  std::string text =
      "digraph {\n  graph [fontname=Helvetica ordering=out]\n  node [shape=box fontname=Courier "
      "fontsize=10]\n"
      "  edge [fontname=Helvetica fontsize=9]\n";
  std::string edges;
  auto group = groups_.begin();
  for (std::size_t at = 0; at < vertices_.size(); ++at) {
    for (; group != groups_.end() && group->first == at; ++group) {
      text += fmt::format("{}  subgraph cluster{} {{ {}\n", group == groups_.begin() ? "" : "  }\n",
                          group - groups_.begin(), dotLabel(group->label));
    }
    text += fmt::format("  v{} [{} {}]\n", at, dotLabel(vertices_[at].label), vertices_[at].style);
    for (const Edge& edge : vertices_[at].edges)
      edges += fmt::format("  v{} -> v{} [{} {}]\n", at, edge.to, dotLabel(edge.label), edge.style);
  }
  return fmt::format("{}{}{}}}\n", text, group == groups_.begin() ? "" : "  }\n", edges);
}

std::string Graph::toText() const {
  std::string text;
  auto group = groups_.begin();
  for (std::size_t at = 0; at < vertices_.size(); ++at) {
    for (; group != groups_.end() && group->first == at; ++group) text += group->label + "\n";
    text += fmt::format("{:4}: {}\n", at, join(split(vertices_[at].label, '\n'), "\n      "));
    for (const Edge& edge : vertices_[at].edges)
      text += fmt::format("      -> {}{}{}\n", edge.to, edge.label.empty() ? "" : " ", edge.label);
  }
  return text;
}

}  // namespace weft
