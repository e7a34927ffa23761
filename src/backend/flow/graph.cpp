#include "backend/flow/graph.h"

#include <utility>

#include "support/error.h"
#include "support/text.h"

namespace weft::flow {
namespace {

constexpr double kTripsOfLoop = 8;
constexpr double kUnlikely = 0.02;

std::vector<int> ranksOf(const Graph& graph) {
  std::vector<int> ranks(graph.blocks.size(), -1);
  for (int at = 0; at < std::ssize(graph.order); ++at) ranks[graph.order[at]] = at;
  return ranks;
}

}  // namespace

void Graph::link(int from, int to) {
  check(to >= 0, "a jump has no label");
  if (contains(blocks[from].successors, to)) return;
  blocks[from].successors.push_back(to);
  blocks[to].predecessors.push_back(from);
}

void Graph::findOrder() {
  std::vector<bool> isSeen(blocks.size());
  std::vector<std::pair<int, std::size_t>> path = {{0, 0}};
  for (isSeen[0] = true; !path.empty();) {
    auto& [block, done] = path.back();
    if (done == blocks[block].successors.size()) {
      order.push_back(block);
      path.pop_back();
    } else if (const int next = blocks[block].successors[done++]; !isSeen[next]) {
      isSeen[next] = true;
      path.emplace_back(next, 0);
    }
  }
  std::ranges::reverse(order);
}

std::vector<Graph::Loop> Graph::loops() const {
  const std::vector<int> ranks = ranksOf(*this);
  std::vector<Loop> found;
  std::vector<int> owner(blocks.size(), -1);
  for (const int header : order) {
    Loop loop{header, {header}};
    owner[header] = header;
    bool isClosed = false;
    bool isNatural = true;
    for (std::size_t done = 0; done < loop.blocks.size() && isNatural; ++done) {
      for (const int before : blocks[loop.blocks[done]].predecessors) {
        const bool isInside = ranks[before] >= ranks[header];
        isClosed |= isInside;
        isNatural &= isInside || done == 0 || ranks[before] < 0;
        if (isInside && std::exchange(owner[before], header) != header)
          loop.blocks.push_back(before);
      }
    }
    if (isClosed && isNatural) found.push_back(std::move(loop));
  }
  std::ranges::stable_sort(found, {}, [](const Loop& loop) { return loop.blocks.size(); });
  return found;
}

std::vector<double> Graph::frequencies() const {
  const std::vector<int> ranks = ranksOf(*this);
  std::vector<int> depths(blocks.size());
  std::vector<bool> isHeader(blocks.size());
  for (const Loop& loop : loops()) {
    isHeader[loop.header] = true;
    for (const int block : loop.blocks) ++depths[block];
  }
  std::vector<double> counts(blocks.size());
  counts[0] = 1;
  for (const int at : order) {
    const Block& block = blocks[at];
    // A loop that many ways lead back to, as in an interpreter, runs longer.
    if (isHeader[at]) counts[at] *= std::max<double>(kTripsOfLoop, block.predecessors.size());
    const auto weightOf = [&](int next) {
      const bool isUnlikely =
          block.likelihood != 0 && (next == block.successors[0]) == (block.likelihood < 0);
      return isUnlikely ? kUnlikely : depths[next] < depths[at] ? 1 / (kTripsOfLoop - 1) : 1;
    };
    double total = 0;
    for (const int next : block.successors) total += weightOf(next);
    for (const int next : block.successors) {
      if (ranks[next] > ranks[at]) counts[next] += counts[at] * weightOf(next) / total;
    }
  }
  return counts;
}

}  // namespace weft::flow
