// What the classes from weft-flowgen are built on. docs/backend.md describes their language.
#pragma once

#include <utility>

#include "backend/flow/bits.h"
#include "backend/flow/graph.h"

namespace weft::flow {

/// A flow function. Those of the steps along a path compose into one of the same form, so the
/// solver visits paths and not steps.
struct Effect {
  Bits generated;
  Bits killed;

  // A negative fact is one that the analysis does not track.
  void generate(int fact) {
    if (fact >= 0) generated.add(fact);
  }
  void kill(int fact) {
    if (fact >= 0) generated.remove(fact), killed.add(fact);
  }
  void kill(const std::vector<int>& facts) {
    for (const int fact : facts) kill(fact);
  }
  void kill(const Bits& facts) { generated -= facts, killed |= facts; }

  void apply(Bits& facts) const { (facts -= killed) |= generated; }
};

template <class Problem, class Code, bool kIsForward, bool kNeedsAllPaths>
class Solver {
 public:
  /// What holds where a block starts and ends.
  const Bits& before(int block) const { return kIsForward ? met_[block] : passed_[block]; }
  const Bits& after(int block) const { return kIsForward ? passed_[block] : met_[block]; }
  const Effect& effectOf(int block) const { return effects_[block]; }

  /// Calls `visit(step, at, facts)` in the direction of flow, with the facts that reach the step.
  /// It may change the step; the flow is that of the old one.
  template <class Visit>
  void visit(const Visit& visit) {
    Effect state{Bits(size_), Bits(size_)};
    for (const int block : graph_.order) {
      state.generated = met_[block];
      forEachStep(block, [&](int at) {
        const auto old = code_.steps[at];
        visit(code_.steps[at], at, state.generated);
        static_cast<Problem*>(this)->flow(old, at, state);
      });
    }
  }

 private:
  friend Problem;

  Solver(Code& code, const Graph& graph) : code_(code), graph_(graph) {}

  void solve(std::size_t size) {
    size_ = size;
    const std::size_t count = graph_.blocks.size();
    effects_.assign(count, {Bits(size), Bits(size)});
    met_.assign(count, Bits(size));
    passed_.assign(count, Bits(size, kNeedsAllPaths));
    std::vector<int> order = graph_.order;
    if (!kIsForward) std::ranges::reverse(order);
    for (const int block : order)
      forEachStep(block, [&](int at) {
        static_cast<Problem*>(this)->flow(code_.steps[at], at, effects_[block]);
      });

    const std::vector<bool> isFed = blocksFedFromBoundary();
    std::vector<bool> isDue(count, true);
    Bits result;
    for (bool isChanged = true; std::exchange(isChanged, false);) {
      for (const int block : order) {
        if (!isDue[block]) continue;
        isDue[block] = false;
        const std::vector<int>& sources = neighbours(block, true);
        for (std::size_t at = 0; at < sources.size() && isFed[block]; ++at) {
          const Bits& other = passed_[sources[at]];
          at == 0          ? met_[block] = other
          : kNeedsAllPaths ? met_[block] &= other
                           : met_[block] |= other;
        }
        effects_[block].apply(result = met_[block]);
        if (result == passed_[block]) continue;
        std::swap(passed_[block], result);
        for (const int next : neighbours(block, false)) isDue[next] = isChanged = true;
      }
    }
  }

  const std::vector<int>& neighbours(int block, bool areUpstream) const {
    return areUpstream == kIsForward ? graph_.blocks[block].predecessors
                                     : graph_.blocks[block].successors;
  }

  /// In a loop without an exit, nothing is sure to happen later.
  std::vector<bool> blocksFedFromBoundary() const {
    std::vector<bool> isFed(graph_.blocks.size(), kIsForward || !kNeedsAllPaths);
    std::vector<int> pending;
    for (const int block : graph_.order) {
      if (neighbours(block, true).empty()) pending.push_back(block);
    }
    while (!pending.empty()) {
      const int block = pending.back();
      pending.pop_back();
      if (isFed[block]) continue;
      isFed[block] = true;
      for (const int next : neighbours(block, false)) pending.push_back(next);
    }
    return isFed;
  }

  template <class Visit>
  void forEachStep(int block, const Visit& visit) const {
    const Graph::Block& range = graph_.blocks[block];
    for (int at = range.begin; at < range.end; ++at)
      visit(kIsForward ? at : range.end - 1 - (at - range.begin));
  }

  Code& code_;
  const Graph& graph_;
  std::size_t size_ = 0;
  std::vector<Effect> effects_;
  std::vector<Bits> met_;
  std::vector<Bits> passed_;
};

}  // namespace weft::flow
