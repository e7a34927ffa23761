// A global register allocator. Live ranges that copies connect are coalesced if they do not
// overlap, and then take locations in the order of their worth. One that finds none is made again
// where it is needed, saved around calls, or spilled, whichever costs least; and then all is tried
// again.
#include <cmath>
#include <numeric>
#include <set>

#include "backend/analyses.h"
#include "backend/machine/code.h"
#include "support/error.h"
#include "support/text.h"

namespace weft::quads {
namespace {

/// Instruction k reads at 2k and writes at 2k + 1. `end` is not included.
struct Segment {
  int begin;
  int end;
  auto operator<=>(const Segment&) const = default;
};

using Segments = std::vector<Segment>;

bool overlap(const Segments& left, const Segments& right) {
  const auto& [few, many] =
      left.size() < right.size() ? std::tie(left, right) : std::tie(right, left);
  return std::ranges::any_of(few, [&](const Segment& segment) {
    const auto next = std::ranges::upper_bound(many, segment.begin, {}, &Segment::end);
    return next != many.end() && next->begin < segment.end;
  });
}

/// The positions at which a location is taken.
class Occupancy {
 public:
  bool isFree(const Segments& segments) const {
    return std::ranges::none_of(segments, [&](const Segment& segment) {
      const auto next = beginsByEnd_.upper_bound(segment.begin);
      return next != beginsByEnd_.end() && next->second < segment.end;
    });
  }
  void take(const Segments& segments) {
    for (const Segment& segment : segments) beginsByEnd_[segment.end] = segment.begin;
  }

 private:
  std::map<int, int> beginsByEnd_;
};

enum class Fate : std::uint8_t { Whole, SavedAroundCalls, Brief };

class Allocator {
 public:
  Allocator(Code& code, Selector& selector, const Target& target, bool returnsTwice)
      : code_(code),
        selector_(selector),
        target_(target),
        first_(static_cast<int>(target.registerNames.size())),
        returnsTwice_(returnsTwice),
        fates_(code.registers.size()) {}

  void run() {
    constexpr int kMostRounds = 40;
    for (int round = 0; round < kMostRounds; ++round) {
      findRanges();
      if (round == 0 && coalesce()) findRanges();
      const std::vector<Register> failed = assign();
      if (failed.empty()) return rename([&](Register reg) { return locations_[reg]; });
      spill(failed);
    }
    internalError("the registers cannot be allocated");
  }

 private:
  struct Range {
    Segments segments;
    double uses = 0;
    /// The registers that it is copied to or from, and how often.
    std::vector<std::pair<double, Register>> partners;
  };

  void findRanges() {
    const flow::Graph graph(code_);
    const flow::SharedRegisters shared(code_, graph);
    const Liveness liveness(code_, graph, shared);
    const std::vector<double> counts = graph.frequencies();
    ranges_.assign(code_.registers.size(), {});
    fates_.resize(ranges_.size(), Fate::Brief);
    frequencies_.resize(code_.steps.size());
    calls_.clear();
    // Backwards, so each new segment comes before the others.
    const auto cover = [&](Register reg, int begin, int end) {
      Segments& segments = ranges_[reg].segments;
      !segments.empty() && segments.back().begin <= end
          ? void(segments.back().begin = std::min(begin, segments.back().begin))
          : segments.push_back({begin, end});
    };
    for (int block = static_cast<int>(graph.blocks.size()) - 1; block >= 0; --block) {
      const int begin = 2 * graph.blocks[block].begin;
      liveness.after(block).forEach(
          [&](int number) { cover(shared.registers[number], begin, 2 * graph.blocks[block].end); });
      for (int at = graph.blocks[block].end - 1; at >= graph.blocks[block].begin; --at) {
        const Instruction& step = code_.steps[at];
        const double count = frequencies_[at] = std::max(counts[block], 1e-4);
        step.forEachDefinition([&](Register reg) {
          Segments& segments = ranges_[reg].segments;
          !segments.empty() && segments.back().begin <= 2 * at + 1
              ? void(segments.back().begin = 2 * at + 1)
              : segments.push_back({2 * at + 1, 2 * at + 2});
        });
        step.forEachUse([&](Register reg) { cover(reg, begin, 2 * at + 1); });
        for (const Instruction::Use& use : step.registers) ranges_[use.reg].uses += count;
        if (step.op == Op::Call) calls_.push_back(at);
        for (const int side : step.op == Op::Copy ? std::vector{0, 1} : std::vector<int>())
          ranges_[step.registers[side].reg].partners.emplace_back(count,
                                                                  step.registers[1 - side].reg);
      }
    }
    for (Range& range : ranges_) std::ranges::reverse(range.segments);
    std::ranges::reverse(calls_);
  }

  template <class Map>
  void rename(const Map& map) {
    for (Instruction& step : code_.steps) {
      for (Instruction::Use& use : step.registers) use.reg = map(use.reg);
    }
    std::erase_if(code_.steps, [](const Instruction& step) {
      return step.op == Op::Copy && step.registers[0].reg == step.registers[1].reg;
    });
  }

  bool coalesce() {
    std::vector<Register> leaders(ranges_.size());
    std::iota(leaders.begin(), leaders.end(), 0);
    const auto leaderOf = [&](Register reg) {
      while (leaders[reg] != reg) reg = leaders[reg] = leaders[leaders[reg]];
      return reg;
    };
    std::vector<int> copies;
    for (int at = 0; at < std::ssize(code_.steps); ++at) {
      if (code_.steps[at].op == Op::Copy) copies.push_back(at);
    }
    std::ranges::stable_sort(copies, std::greater(), [&](int at) { return frequencies_[at]; });
    isMixed_.assign(ranges_.size(), false);
    for (const int at : copies) {
      Register one = leaderOf(code_.steps[at].registers[0].reg);
      Register other = leaderOf(code_.steps[at].registers[1].reg);
      if (one == other || std::min(one, other) < first_ ||
          overlap(ranges_[one].segments, ranges_[other].segments))
        continue;
      // The leader's mode decides how much of it is spilled.
      if (bytesOf(code_.registers[one]) < bytesOf(code_.registers[other])) std::swap(one, other);
      Segments merged;
      std::ranges::merge(ranges_[one].segments, ranges_[other].segments,
                         std::back_inserter(merged));
      ranges_[one].segments = std::move(merged);
      leaders[other] = one;
      isMixed_[one] = true;
    }
    rename(leaderOf);
    return !copies.empty();
  }

  const Quad* constantIn(Register reg) const {
    return reg < std::ssize(isMixed_) && !isMixed_[reg] ? selector_.constantIn(reg) : nullptr;
  }

  std::vector<int> callsWithin(const Range& range) const {
    std::vector<int> crossed;
    for (const Segment& segment : range.segments) {
      for (auto call = std::ranges::lower_bound(calls_, (segment.begin + 1) / 2);
           call != calls_.end() && 2 * *call + 1 < segment.end; ++call)
        crossed.push_back(*call);
    }
    return crossed;
  }

  /// Returns the registers that found no location.
  std::vector<Register> assign() {
    std::vector<Occupancy> taken(first_);
    std::vector<bool> isPaidFor(first_);
    locations_.assign(ranges_.size(), kNone);
    std::vector<std::pair<double, Register>> queue;
    for (Register reg = 0; reg < std::ssize(ranges_); ++reg) {
      const Range& range = ranges_[reg];
      if (reg < first_) locations_[reg] = reg, taken[reg].take(range.segments);
      if (reg < first_ || range.segments.empty()) continue;
      int length = 0;
      for (const Segment& segment : range.segments) length += segment.end - segment.begin;
      const bool mustStay = fates_[reg] == Fate::Brief || length <= 2;
      queue.emplace_back(mustStay
                             ? -1e30 / (1 + length % 1000) * (fates_[reg] == Fate::Brief ? 1000 : 1)
                             : -range.uses * (constantIn(reg) ? 0.4 : 1) / std::sqrt(length + 16.0),
                         reg);
    }
    std::ranges::sort(queue);
    std::vector<Register> failed;
    for (const auto& [priority, reg] : queue) {
      Range& range = ranges_[reg];
      const auto suits = [&](int location) {
        const bool isSaved = contains(target_.calleeSaved, location);
        // The first use of a callee-saved register costs a store and a load for each call of the
        // function.
        const bool isWorthIt = !isSaved || isPaidFor[location] || priority < -1e20 ||
                               range.uses > (constantIn(reg) ? 5 : 2);
        return location >= 0 &&
               (location >= target_.firstFloat) != isInteger(code_.registers[reg]) && isWorthIt &&
               !(code_.hasFramePointer && location == target_.framePointer) &&
               taken[location].isFree(range.segments);
      };
      std::ranges::sort(range.partners, std::greater());
      std::vector<int> wishes;
      for (const auto& [count, partner] : range.partners) {
        if (contains(target_.allocatable, locations_[partner]))
          wishes.push_back(locations_[partner]);
      }
      // Neighbours in one register would tie the scheduler's hands.
      constexpr int kScratchRegisters = 6;
      if (target_.isInOrder) wishes.push_back(target_.allocatable[reg % kScratchRegisters]);
      wishes.insert(wishes.end(), target_.allocatable.begin(), target_.allocatable.end());
      const auto found = std::ranges::find_if(wishes, suits);
      if (found == wishes.end()) {
        failed.push_back(reg);
        continue;
      }
      locations_[reg] = *found;
      isPaidFor[*found] = true;
      taken[*found].take(range.segments);
    }
    return failed;
  }

  void spill(const std::vector<Register>& failed) {
    std::vector<bool> isSpilled(ranges_.size());
    std::map<int, std::vector<Register>> savedAt;
    for (const Register reg : failed) {
      if (!constantIn(reg) && !slots_.contains(reg))
        slots_[reg] = selector_.newSlot(code_.registers[reg]);
      const std::vector<int> calls = callsWithin(ranges_[reg]);
      double cost = 0;
      for (const int call : calls) cost += (constantIn(reg) ? 1 : 2) * frequencies_[call];
      isSpilled[reg] =
          fates_[reg] != Fate::Whole || calls.empty() || cost >= ranges_[reg].uses || returnsTwice_;
      for (const int call : isSpilled[reg] ? std::vector<int>() : calls)
        savedAt[call].push_back(reg);
      fates_[reg] = Fate::SavedAroundCalls;
    }
    std::vector<Instruction> out;
    std::vector<Register> pending;
    for (int at = 0; at < std::ssize(code_.steps); ++at) {
      Instruction& step = code_.steps[at];
      // The results of a call leave their locations first.
      const bool takesResult =
          step.op == Op::Copy
              ? step.registers[1].reg < first_
              : step.registers.size() == 2 && step.registers[0].reg == target_.globalPointer;
      for (const Register reg : takesResult ? std::vector<Register>() : std::exchange(pending, {}))
        reload(reg, reg, out);
      if (const auto found = savedAt.find(at); found != savedAt.end()) {
        pending = found->second;
        std::vector<Instruction> stores;
        for (const Register reg : pending) save(reg, reg, stores);
        out.insert(std::find_if(out.rbegin(), out.rend(),
                                [&](const Instruction& each) {
                                  return each.op != Op::Copy || each.registers[0].reg >= first_;
                                })
                       .base(),
                   stores.begin(), stores.end());
      }
      rewrite(std::move(step), isSpilled, out);
    }
    code_.steps = std::move(out);
  }

  Quad accessTo(Register spilled, Op op) const {
    const Mode mode = code_.registers[spilled];
    return {.op = op,
            .mode = mode,
            .a = slots_.at(spilled),
            .detail = bytesOf(mode),
            .memory = {.object = -1 - 2 * spilled}};
  }

  void reload(Register spilled, Register into, std::vector<Instruction>& out) {
    Quad quad = constantIn(spilled) ? *constantIn(spilled) : accessTo(spilled, Op::Load);
    quad.result = into;
    selector_.select(quad, out);
  }

  void save(Register spilled, Register from, std::vector<Instruction>& out) {
    if (constantIn(spilled)) return;
    Quad quad = accessTo(spilled, Op::Store);
    quad.b = Operand::of(from);
    selector_.select(quad, out);
  }

  void rewrite(Instruction step, const std::vector<bool>& isSpilled,
               std::vector<Instruction>& out) {
    const auto isOut = [&](Register reg) { return reg < std::ssize(isSpilled) && isSpilled[reg]; };
    // What `save` and `reload` wrote for a register that now lives in its slot does nothing.
    for (const Instruction::Use& use : step.registers) {
      const bool isOwnSlot =
          (step.op == Op::Load || step.op == Op::Store) && step.memory.object == -1 - 2 * use.reg;
      if (isOut(use.reg) && (isOwnSlot || (use.isWritten && constantIn(use.reg)))) return;
    }
    if (step.op == Op::Copy && isOut(step.registers[0].reg) != isOut(step.registers[1].reg)) {
      const Register target = step.registers[0].reg;
      const Register source = step.registers[1].reg;
      return isOut(target) ? save(target, source, out) : reload(source, target, out);
    }
    std::map<Register, Register> standIns;
    std::set<Register> read;
    std::set<Register> written;
    for (Instruction::Use& use : step.registers) {
      if (!isOut(use.reg)) continue;
      if (!standIns.contains(use.reg))
        standIns[use.reg] = selector_.newRegister(code_.registers[use.reg]);
      if (use.isRead) read.insert(use.reg);
      if (use.isWritten) written.insert(use.reg);
      use.reg = standIns[use.reg];
    }
    for (const Register reg : read) reload(reg, standIns[reg], out);
    out.push_back(std::move(step));
    for (const Register reg : written) save(reg, standIns[reg], out);
  }

  Code& code_;
  Selector& selector_;
  const Target& target_;
  /// The first register that is not the machine's.
  Register first_;
  bool returnsTwice_;
  std::vector<Fate> fates_;
  std::vector<Range> ranges_;
  std::vector<double> frequencies_;
  std::vector<int> calls_;
  /// Coalesced with others, so that it may hold more than one value.
  std::vector<bool> isMixed_;
  std::vector<int> locations_;
  std::map<Register, Operand> slots_;
};

}  // namespace

void allocateRegisters(Code& code, Selector& selector, const Target& target, bool returnsTwice) {
  Allocator(code, selector, target, returnsTwice).run();
}

}  // namespace weft::quads
