#include <array>
#include <span>
#include <utility>

#include "backend/flow/graph.h"
#include "backend/optimize/optimize.h"

namespace weft::quads {
namespace {

constexpr int kMostHops = 16;

/// Where each label's code starts.
std::vector<int> placesOfLabels(const Procedure& procedure) {
  std::vector<int> places(procedure.labels, -1);
  int next = static_cast<int>(procedure.steps.size()) - 1;
  for (int at = next; at >= 0; --at) {
    const Quad& quad = procedure.steps[at];
    quad.isLabel() ? places[quad.targets[0]] = next : next = at;
  }
  return places;
}

void invert(Quad& branch) {
  isInteger(branch.mode) ? void(branch.test = opposite(branch.test))
                         : void(branch.isNegated = !branch.isNegated);
  branch.likelihood = -branch.likelihood;
  std::ranges::reverse(branch.weights);
}

/// Where a block ends by giving a register a constant and goes on to a test of it, skips the test.
int threadKnownTests(Procedure& procedure) {
  const std::vector<int> places = placesOfLabels(procedure);
  std::vector<Quad>& steps = procedure.steps;
  std::vector<int> labelAfter(steps.size(), -1);
  std::vector<int> jumpAfter(steps.size(), -1);
  int changes = 0;
  for (std::size_t at = 0; at + 1 < steps.size(); ++at) {
    const Quad& copy = steps[at];
    const Quad& next = steps[at + 1];
    if (copy.op != Op::Copy || !copy.a.isConstant() || (next.op != Op::Jump && !next.isLabel()))
      continue;
    const int place = places[next.targets[0]];
    Quad test = steps[place];
    if (test.op != Op::Branch || test.a != Operand::of(copy.result) || !test.b.isConstant() ||
        !isInteger(test.mode))
      continue;
    test.a = copy.a;
    simplify(test, {}, [](const Operand&) { return nullptr; });
    if (test.op != Op::Jump && labelAfter[place] < 0) labelAfter[place] = procedure.newLabel();
    jumpAfter[at] = test.op == Op::Jump ? test.targets[0] : labelAfter[place];
    ++changes;
  }
  std::vector<Quad> result;
  for (std::size_t at = 0; at < steps.size() && changes > 0; ++at) {
    result.push_back(std::move(steps[at]));
    if (labelAfter[at] >= 0) result.push_back({.op = Op::Label, .targets = {labelAfter[at]}});
    if (jumpAfter[at] >= 0) result.push_back({.op = Op::Jump, .targets = {jumpAfter[at]}});
  }
  if (changes > 0) steps = std::move(result);
  return changes;
}

int shortenJumps(Procedure& procedure) {
  const std::vector<int> places = placesOfLabels(procedure);
  std::vector<Quad>& steps = procedure.steps;
  int changes = 0;
  for (Quad& quad : steps) {
    for (int& label : quad.op >= Op::Branch && quad.op <= Op::Table ? std::span(quad.targets)
                                                                    : std::span<int>()) {
      for (int hops = 0; hops < kMostHops && steps[places[label]].op == Op::Jump; ++hops)
        label = steps[places[label]].targets[0];
    }
  }
  const auto leadsPast = [&](const Quad& jump, std::size_t at) {
    return at + 1 < steps.size() && steps[at + 1].isLabel() &&
           places[steps[at + 1].targets[0]] == places[jump.targets[0]];
  };
  for (std::size_t at = 0; at + 1 < steps.size(); ++at) {
    Quad& quad = steps[at];
    if (quad.op == Op::Branch && steps[at + 1].op == Op::Jump && leadsPast(quad, at + 1)) {
      invert(quad);
      quad.targets = std::exchange(steps[at + 1], {}).targets;
      ++changes;
    } else if ((quad.op == Op::Jump || quad.op == Op::Branch) && leadsPast(quad, at)) {
      quad = {}, ++changes;
    }
  }
  procedure.compact();
  return changes;
}

int removeUnreached(Procedure& procedure) {
  const flow::Graph graph(procedure);
  std::vector<bool> isUsed(procedure.labels);
  std::vector<Quad> reached;
  std::vector<int> order = graph.order;
  std::ranges::sort(order);
  for (const int block : order) {
    std::move(procedure.steps.begin() + graph.blocks[block].begin,
              procedure.steps.begin() + graph.blocks[block].end, std::back_inserter(reached));
    for (const int label : reached.back().endsBlock() ? reached.back().targets : std::vector<int>())
      isUsed[label] = true;
  }
  const bool isSmaller = reached.size() < procedure.steps.size();
  std::erase_if(reached,
                [&](const Quad& quad) { return quad.isLabel() && !isUsed[quad.targets[0]]; });
  procedure.steps = std::move(reached);
  return isSmaller ? 1 : 0;
}

}  // namespace

int simplifyControl(Procedure& procedure) {
  int changes = threadKnownTests(procedure);
  for (int round = 0; round < 2; ++round)
    changes += shortenJumps(procedure), changes += removeUnreached(procedure);
  return changes;
}

int sinkColdBlocks(Procedure& procedure) {
  const flow::Graph graph(procedure);
  std::vector<bool> isWarm(graph.blocks.size());
  isWarm[0] = true;
  for (const int at : graph.order) {
    const flow::Graph::Block& block = graph.blocks[at];
    for (const int next : block.successors)
      isWarm[next] =
          isWarm[next] || (isWarm[at] && (block.likelihood == 0 ||
                                          (next == block.successors[0]) == (block.likelihood > 0)));
  }
  std::array<std::vector<Quad>, 2> parts;
  for (std::size_t at = 0; at < graph.blocks.size(); ++at) {
    std::vector<Quad>& part = parts[isWarm[at] ? 0 : 1];
    std::copy(procedure.steps.begin() + graph.blocks[at].begin,
              procedure.steps.begin() + graph.blocks[at].end, std::back_inserter(part));
    if (at + 1 == graph.blocks.size() || isWarm[at] == isWarm[at + 1] ||
        !part.back().fallsThrough())
      continue;
    const int label = procedure.newLabel();
    part.push_back({.op = Op::Jump, .targets = {label}});
    parts[isWarm[at] ? 1 : 0].push_back({.op = Op::Label, .targets = {label}});
  }
  procedure.steps = std::move(parts[0]);
  procedure.steps.insert(procedure.steps.end(), parts[1].begin(), parts[1].end());
  return parts[1].empty() ? 0 : 1;
}

}  // namespace weft::quads
