// List scheduling of each run of instructions between calls and jumps, after register allocation.
#include <algorithm>

#include "backend/machine/code.h"

namespace weft::quads {
namespace {

constexpr std::size_t kLongestRun = 64;

bool isAccess(const Instruction& step) { return step.op == Op::Load || step.op == Op::Store; }

void scheduleRun(std::span<Instruction> run) {
  const std::size_t size = run.size();
  std::vector<std::vector<std::size_t>> followers(size);
  std::vector<int> waitingFor(size);
  // The cycles from each instruction to the end, along its longest chain.
  std::vector<int> heights(size);
  for (std::size_t at = size; at-- > 0;) {
    for (std::size_t later = at + 1; later < size; ++later) {
      if (!dependsOn(run[later], run[at])) continue;
      followers[at].push_back(later);
      ++waitingFor[later];
      heights[at] = std::max(heights[at], heights[later]);
    }
    heights[at] += run[at].latency;
  }
  std::vector<int> readyAt(size);
  std::vector<Instruction> ordered;
  for (int cycle = 0; ordered.size() < size; ++cycle) {
    const auto rank = [&](std::size_t at) {
      return std::pair(std::max(readyAt[at], cycle), -heights[at]);
    };
    std::size_t best = size;
    for (std::size_t at = 0; at < size; ++at) {
      if (waitingFor[at] == 0 && (best == size || rank(at) < rank(best))) best = at;
    }
    cycle = rank(best).first;
    waitingFor[best] = -1;
    for (const std::size_t next : followers[best]) {
      --waitingFor[next];
      readyAt[next] = std::max(readyAt[next], cycle + run[best].latency);
    }
    ordered.push_back(std::move(run[best]));
  }
  std::ranges::move(ordered, run.begin());
}

}  // namespace

bool dependsOn(const Instruction& later, const Instruction& earlier) {
  if (isAccess(later) && isAccess(earlier)) {
    if (later.memory.isVolatile && earlier.memory.isVolatile) return true;
    if ((later.op == Op::Store || earlier.op == Op::Store) &&
        later.memory.mayOverlap(earlier.memory) && !later.element.isApartFrom(earlier.element))
      return true;
  }
  for (const Instruction::Use& one : later.registers) {
    for (const Instruction::Use& other : earlier.registers) {
      if (one.reg == other.reg && (one.isWritten || other.isWritten)) return true;
    }
  }
  return false;
}

void schedule(Code& code, const Target& target) {
  if (!target.isInOrder) return;
  for (auto begin = code.steps.begin(); begin != code.steps.end();) {
    const auto limit = begin + std::min<std::ptrdiff_t>(code.steps.end() - begin, kLongestRun);
    const auto end =
        std::find_if(begin, limit, [](const Instruction& step) { return step.op > Op::Store; });
    scheduleRun({begin, end});
    begin = end == limit ? end : end + 1;
  }
}

}  // namespace weft::quads
