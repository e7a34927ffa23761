#pragma once

#include <string>
#include <unordered_map>
#include <vector>

namespace weft {

/// A graph for people to look at, as plain text or for Graphviz. Labels may hold any text.
class Graph {
 public:
  /// The vertices that are added from now on are drawn in one box.
  void startGroup(const std::string& label) { groups_.push_back({label, vertices_.size()}); }
  /// `style` holds Graphviz's attributes. Returns the vertex's number.
  std::size_t addVertex(const std::string& label, const std::string& style = "");
  void addEdge(std::size_t from, std::size_t to, const std::string& label = "",
               const std::string& style = "");

  std::size_t size() const { return vertices_.size(); }
  std::string toDot() const;
  std::string toText() const;

 private:
  struct Edge {
    std::size_t to;
    std::string label;
    std::string style;
  };
  struct Vertex {
    std::string label;
    std::string style;
    std::vector<Edge> edges;
  };
  struct Group {
    std::string label;
    std::size_t first;
  };

  std::vector<Vertex> vertices_;
  std::vector<Group> groups_;
};

}  // namespace weft
