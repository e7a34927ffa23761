// Pettis and Hansen's layout: the most travelled edges fall through, and cold code goes last.
#include <numeric>
#include <utility>

#include "backend/flow/graph.h"
#include "backend/optimize/optimize.h"

namespace weft::quads {
namespace {

constexpr double kCold = 0.01;

/// Runs of blocks that follow each other, by their first.
std::vector<std::vector<int>> chainsOf(const Procedure& procedure, const flow::Graph& graph,
                                       const std::vector<double>& counts) {
  const std::vector<std::vector<double>> chances = graph.chances();
  std::vector<std::tuple<double, int, int>> edges;
  for (const int from : graph.order) {
    const Op last = procedure.steps[graph.blocks[from].end - 1].op;
    for (std::size_t at = 0; last <= Op::Jump && at < chances[from].size(); ++at) {
      const int to = graph.blocks[from].successors[at];
      // A block with one way on would otherwise need a jump of its own; ties keep the old order.
      const double worth = (chances[from].size() == 1 ? 1.3 : 1) * (to == from + 1 ? 1.01 : 1);
      edges.emplace_back(-counts[from] * chances[from][at] * worth, from, to);
    }
  }
  std::ranges::sort(edges);
  std::vector<std::vector<int>> chains(graph.blocks.size());
  std::vector<int> heads(graph.blocks.size());
  std::iota(heads.begin(), heads.end(), 0);
  for (const int block : graph.order) chains[block] = {block};
  for (const auto& [worth, from, to] : edges) {
    std::vector<int>& chain = chains[heads[from]];
    if (heads[from] == to || heads[to] != to || chain.back() != from ||
        (counts[from] < kCold) != (counts[to] < kCold))
      continue;
    for (const int block : std::exchange(chains[to], {}))
      chain.push_back(block), heads[block] = chain[0];
  }
  std::erase(chains, std::vector<int>());
  return chains;
}

}  // namespace

int placeBlocks(Procedure& procedure) {
  const flow::Graph graph(procedure);
  if (!graph.hasProfile()) return sinkColdBlocks(procedure);
  const std::vector<double> counts = graph.frequencies();
  std::vector<std::vector<int>> chains = chainsOf(procedure, graph, counts);
  std::ranges::stable_partition(chains,
                                [&](const auto& chain) { return counts[chain[0]] >= kCold; });
  const int firstLabel = procedure.labels;
  procedure.labels += static_cast<int>(graph.blocks.size());
  std::vector<Quad> placed;
  for (const std::vector<int>& chain : chains) {
    for (const int block : chain) {
      if (block != 0) placed.push_back({.op = Op::Label, .targets = {firstLabel + block}});
      std::move(procedure.steps.begin() + graph.blocks[block].begin,
                procedure.steps.begin() + graph.blocks[block].end, std::back_inserter(placed));
      if (placed.back().fallsThrough())
        placed.push_back({.op = Op::Jump, .targets = {firstLabel + block + 1}});
    }
  }
  procedure.steps = std::move(placed);
  return 1;
}

}  // namespace weft::quads
