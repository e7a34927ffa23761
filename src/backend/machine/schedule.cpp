// List scheduling of each run of instructions between calls and labels, after register allocation.
// A run goes on past a branch that the profile shows to fall through, and so covers a region's
// trace.
#include <algorithm>
#include <optional>

#include "backend/analyses.h"
#include "backend/machine/code.h"
#include "support/text.h"

namespace weft::quads {
namespace {

constexpr std::size_t kLongestRun = 64;

bool isAccess(const Instruction& step) { return step.op == Op::Load || step.op == Op::Store; }

/// What is live where each label stands.
class LiveAtLabels {
 public:
  explicit LiveAtLabels(Code& code)
      : graph_(code),
        shared_(code, graph_),
        liveness_(code, graph_, shared_),
        blocks_(code.labels) {
    for (int block = 0; block < std::ssize(graph_.blocks); ++block) {
      for (int at = graph_.blocks[block].begin;
           at < graph_.blocks[block].end && code.steps[at].isLabel(); ++at)
        blocks_[code.steps[at].targets[0]] = block;
    }
  }

  bool has(int label, Register reg) const {
    return shared_.numbers[reg] >= 0 && liveness_.before(blocks_[label]).has(shared_.numbers[reg]);
  }

 private:
  flow::Graph graph_;
  flow::SharedRegisters shared_;
  Liveness<Code> liveness_;
  std::vector<int> blocks_;
};

bool usuallyGoesOn(const Instruction& step) {
  return step.op == Op::Branch && step.weights.size() == 2 &&
         step.weights[1] >= 2 * step.weights[0];
}

/// Whether it can neither trap nor spoil anything if `branch` is taken after all.
bool canGoBefore(const Instruction& step, const Instruction& branch, const Target& target,
                 const LiveAtLabels& live) {
  constexpr int kLongestSafe = 4;
  return step.op < Op::Load && step.latency <= kLongestSafe && !step.isMacro &&
         std::ranges::all_of(
             step.registers,
             [&](const Instruction::Use& use) {
               return use.reg < target.firstFloat &&
                      (!use.isWritten || (contains(target.allocatable, use.reg) &&
                                          !live.has(branch.targets[0], use.reg)));
             });
}

using Precedence = std::function<bool(const Instruction& later, const Instruction& earlier)>;

void scheduleRun(std::span<Instruction> run, const Precedence& mustFollow) {
  const std::size_t size = run.size();
  std::vector<std::vector<std::size_t>> followers(size);
  std::vector<int> waitingFor(size);
  // The cycles from each instruction to the end, along its longest chain.
  std::vector<int> heights(size);
  for (std::size_t at = size; at-- > 0;) {
    for (std::size_t later = at + 1; later < size; ++later) {
      if (!mustFollow(run[later], run[at])) continue;
      followers[at].push_back(later);
      ++waitingFor[later];
      heights[at] = std::max(heights[at], heights[later]);
    }
    heights[at] += run[at].latency;
  }
  std::vector<int> branchesBefore(size);
  for (std::size_t at = 1; at < size; ++at)
    branchesBefore[at] = branchesBefore[at - 1] + (run[at - 1].op == Op::Branch ? 1 : 0);
  std::vector<int> readyAt(size);
  std::vector<Instruction> ordered;
  for (int cycle = 0; ordered.size() < size; ++cycle) {
    const auto rank = [&](std::size_t at) {
      // What comes from beyond a branch only fills a stall.
      return std::tuple(std::max(readyAt[at], cycle), branchesBefore[at], -heights[at]);
    };
    std::size_t best = size;
    for (std::size_t at = 0; at < size; ++at) {
      if (waitingFor[at] == 0 && (best == size || rank(at) < rank(best))) best = at;
    }
    cycle = std::get<0>(rank(best));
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
  std::optional<LiveAtLabels> live;
  if (std::ranges::any_of(code.steps, usuallyGoesOn)) live.emplace(code);
  const Precedence mustFollow = [&](const Instruction& later, const Instruction& earlier) {
    return later.op == Op::Branch || dependsOn(later, earlier) ||
           (earlier.op == Op::Branch && !canGoBefore(later, earlier, target, *live));
  };
  for (auto begin = code.steps.begin(); begin != code.steps.end();) {
    const auto limit = begin + std::min<std::ptrdiff_t>(code.steps.end() - begin, kLongestRun);
    const auto end = std::find_if(begin, limit, [](const Instruction& step) {
      return step.op > Op::Store && !usuallyGoesOn(step);
    });
    scheduleRun({begin, end}, mustFollow);
    begin = end == limit ? end : end + 1;
  }
}

}  // namespace weft::quads
