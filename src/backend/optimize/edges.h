#pragma once

#include <map>

#include "backend/flow/graph.h"
#include "backend/quads.h"

namespace weft::quads {

/// Collects new quadruples for places in a procedure, and then puts them all in at once.
class Insertions {
 public:
  Insertions(Procedure& procedure, const flow::Graph& graph)
      : procedure_(procedure), graph_(graph) {}

  /// A jump to a computed address has no room on its edges.
  bool canTake(int from, int to) const;
  void onEdge(int from, int to, const Quad& quad) { onEdges_[{from, to}].push_back(quad); }
  void after(int place, const Quad& quad) { before_[place + 1].push_back(quad); }
  void finish();

 private:
  Procedure& procedure_;
  const flow::Graph& graph_;
  std::map<std::pair<int, int>, std::vector<Quad>> onEdges_;
  std::map<int, std::vector<Quad>> before_;
};

}  // namespace weft::quads
