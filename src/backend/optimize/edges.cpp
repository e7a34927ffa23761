#include "backend/optimize/edges.h"

#include <span>

namespace weft::quads {

bool Insertions::canTake(int from, int to) const {
  return procedure_.steps[graph_.blocks[from].end - 1].op != Op::JumpTo ||
         graph_.blocks[to].predecessors.size() == 1;
}

void Insertions::finish() {
  std::vector<Quad>& steps = procedure_.steps;
  std::vector<Quad> detours;
  const auto append = [](std::vector<Quad>& list, const std::vector<Quad>& added) {
    list.insert(list.end(), added.begin(), added.end());
  };
  for (const auto& [edge, added] : onEdges_) {
    const flow::Graph::Block& from = graph_.blocks[edge.first];
    const flow::Graph::Block& to = graph_.blocks[edge.second];
    Quad& last = steps[from.end - 1];
    int start = to.begin;
    while (steps[start].isLabel()) ++start;
    if (to.predecessors.size() == 1 || last.op == Op::Jump) {
      append(before_[last.op == Op::Jump ? from.end - 1 : start], added);
      continue;
    }
    if (last.fallsThrough() && from.end == to.begin) append(before_[from.end], added);
    const int detour = procedure_.newLabel();
    bool isTaken = false;
    for (int& label : last.endsBlock() ? std::span(last.targets) : std::span<int>()) {
      if (std::none_of(&steps[to.begin], &steps[start],
                       [&](const Quad& each) { return each.targets[0] == label; }))
        continue;
      label = detour;
      isTaken = true;
    }
    if (!isTaken) continue;
    detours.push_back({.op = Op::Label, .targets = {detour}});
    append(detours, added);
    detours.push_back({.op = Op::Jump, .targets = steps[to.begin].targets});
  }
  std::vector<Quad> result;
  for (int at = 0; at < std::ssize(steps); ++at) {
    if (const auto found = before_.find(at); found != before_.end()) append(result, found->second);
    result.push_back(std::move(steps[at]));
  }
  append(result, detours);
  steps = std::move(result);
}

}  // namespace weft::quads
