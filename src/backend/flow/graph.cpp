#include "backend/flow/graph.h"

#include <utility>

#include "support/error.h"
#include "support/text.h"

namespace weft::flow {
namespace {

constexpr double kTripsOfLoop = 8;
constexpr double kMostTrips = 1e5;
constexpr double kUnlikely = 0.02;
/// Counted for an edge that the profile never saw.
constexpr double kUnseen = 0.01;

std::vector<int> ranksOf(const Graph& graph) {
  std::vector<int> ranks(graph.blocks.size(), -1);
  for (int at = 0; at < std::ssize(graph.order); ++at) ranks[graph.order[at]] = at;
  return ranks;
}

}  // namespace

void Graph::link(int from, int to, double weight) {
  check(to >= 0, "a jump has no label");
  Block& block = blocks[from];
  const std::size_t at = std::ranges::find(block.successors, to) - block.successors.begin();
  if (at == block.successors.size())
    block.successors.push_back(to), blocks[to].predecessors.push_back(from);
  if (weight < 0) return;
  block.weights.resize(block.successors.size());
  block.weights[at] += weight;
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

bool Graph::hasProfile() const {
  return std::ranges::any_of(blocks, [](const Block& block) { return !block.weights.empty(); });
}

std::vector<std::vector<double>> Graph::chances() const {
  std::vector<int> depths(blocks.size());
  for (const Loop& loop : loops()) {
    for (const int block : loop.blocks) ++depths[block];
  }
  std::vector<std::vector<double>> all(blocks.size());
  for (const int at : order) {
    const Block& block = blocks[at];
    double total = 0;
    for (std::size_t edge = 0; edge < block.successors.size(); ++edge) {
      const bool isUnlikely = block.likelihood != 0 && (edge == 0) == (block.likelihood < 0);
      total += all[at].emplace_back(edge < block.weights.size() ? block.weights[edge] + kUnseen
                                    : isUnlikely                ? kUnlikely
                                    : depths[block.successors[edge]] < depths[at]
                                        ? 1 / (kTripsOfLoop - 1)
                                        : 1);
    }
    for (double& chance : all[at]) chance /= total;
  }
  return all;
}

// After Wu and Larus: inner loops first, each gets the number of times that its head runs.
std::vector<double> Graph::frequencies() const {
  const std::vector<int> ranks = ranksOf(*this);
  const std::vector<std::vector<double>> chance = chances();
  std::vector<double> trips(blocks.size(), 1);
  std::vector<double> counts(blocks.size());
  // Returns what flows back to the first block.
  const auto spread = [&](const std::vector<int>& part) {
    double back = 0;
    for (const int at : part) counts[at] = 0;
    counts[part[0]] = 1;
    for (const int at : part) {
      counts[at] *= trips[at];
      for (std::size_t edge = 0; edge < chance[at].size(); ++edge) {
        const int next = blocks[at].successors[edge];
        if (ranks[next] > ranks[at]) counts[next] += counts[at] * chance[at][edge];
        if (next == part[0]) back += counts[at] * chance[at][edge];
      }
    }
    return back;
  };
  const bool isMeasured = hasProfile();
  for (Loop& loop : loops()) {
    std::ranges::sort(loop.blocks, {}, [&](int block) { return ranks[block]; });
    // By guess, a loop that many ways lead back to, as in an interpreter, runs longer.
    trips[loop.header] =
        isMeasured ? 1 / std::max(1 - spread(loop.blocks), 1 / kMostTrips)
                   : std::max<double>(kTripsOfLoop, blocks[loop.header].predecessors.size());
  }
  counts.assign(blocks.size(), 0);
  spread(order);
  return counts;
}

}  // namespace weft::flow
