// Strength reduction. A value that is a constant times a loop's counter, plus invariants, gets a
// register of its own, which steps along with the counter.
#include <bit>
#include <optional>

#include "backend/optimize/edges.h"
#include "backend/optimize/facts.h"
#include "backend/optimize/optimize.h"

namespace weft::quads {
namespace {

using enum Op;

constexpr int kMostNewCounters = 6;

class LoopReducer {
 public:
  LoopReducer(Procedure& procedure, const flow::Graph& graph, const flow::Graph::Loop& loop,
              const Traits& traits, Insertions& insertions)
      : procedure_(procedure),
        graph_(graph),
        loop_(loop),
        traits_(traits),
        insertions_(insertions) {
    for (const int block : loop.blocks) {
      for (int at = graph.blocks[block].begin; at < graph.blocks[block].end; ++at) {
        hasCall_ |= procedure.steps[at].op == Call;
        procedure.steps[at].forEachDefinition(
            [&](Register reg) { assignments_[reg].push_back(at); });
      }
    }
    for (const int before : graph.blocks[loop.header].predecessors) {
      if (std::ranges::count(loop.blocks, before) == 0) entrances_.push_back(before);
    }
  }

  int run() {
    if (hasCall_ || std::ranges::any_of(entrances_, [&](int from) {
          return !insertions_.canTake(from, loop_.header);
        }))
      return 0;
    for (const int block : loop_.blocks) {
      derived_.clear();
      std::vector<std::pair<int, Derived>> candidates;
      for (int at = graph_.blocks[block].begin; at < graph_.blocks[block].end; ++at) {
        const Quad& quad = procedure_.steps[at];
        const std::optional<Derived> value = derive(quad);
        // Only the end of a chain needs a register.
        if (value)
          std::erase_if(candidates, [&](const auto& each) {
            return value->chain.size() > 1 &&
                   keyOf(procedure_.steps[each.first]) == keyOf(value->chain.end()[-2]);
          });
        quad.forEachDefinition([&](Register reg) {
          std::erase_if(derived_, [&](const auto& entry) {
            return entry.first == reg || entry.second.counter == reg;
          });
        });
        if (!value || quad.result == value->counter) continue;
        derived_[quad.result] = *value;
        if (pays(*value)) candidates.emplace_back(at, *value);
      }
      for (const auto& [at, value] : candidates) reduce(procedure_.steps[at], value);
    }
    return changes_;
  }

 private:
  struct Derived {
    Register counter;
    /// What it gains for each step of the counter.
    std::int64_t step;
    /// Whether it cannot wrap, so that it may be extended.
    bool isExact;
    /// Each takes the one before as its `a`.
    std::vector<Quad> chain;
  };

  bool isInvariant(const Operand& operand) const {
    return !operand.isRegister() || !assignments_.contains(operand.id);
  }

  std::optional<Derived> valueOf(const Operand& operand) const {
    if (isInvariant(operand)) return std::nullopt;
    if (const auto known = derived_.find(operand.id); known != derived_.end()) return known->second;
    const std::vector<int>& places = assignments_.at(operand.id);
    const Quad& update = procedure_.steps[places[0]];
    if (places.size() > 1 || update.op != Add || update.a != operand || !update.b.isConstant() ||
        !isInteger(update.mode))
      return std::nullopt;
    return Derived{operand.id, update.b.value, update.isExact, {}};
  }

  std::optional<Derived> derive(Quad quad) const {
    if (quad.op == Add && isInvariant(quad.a)) std::swap(quad.a, quad.b);
    std::optional<Derived> value = isInteger(quad.mode) && quad.isPure() && isInvariant(quad.b)
                                       ? valueOf(quad.a)
                                       : std::nullopt;
    const bool scales = (quad.op == Multiply || quad.op == ShiftLeft) && quad.b.isConstant() &&
                        std::abs(quad.b.value / 2) < (quad.op == Multiply ? 1 << 20 : 10);
    if (!value || std::abs(value->step / 2) > 1 << 28 ||
        !(scales || quad.op == Add || (quad.op == Extend && quad.detail == -4 && value->isExact)))
      return std::nullopt;
    if (scales) value->step *= quad.op == Multiply ? quad.b.value : std::int64_t{1} << quad.b.value;
    // The new register starts before the loop, where a sum might overflow that the loop never
    // makes.
    value->isExact = false;
    value->chain.push_back(quad);
    return value;
  }

  bool pays(const Derived& value) const {
    int cost = 0;
    for (const Quad& quad : value.chain) {
      const bool isInAddress = traits_.hasRichAddresses &&
                               (quad.op == Add || (quad.op == ShiftLeft && quad.b.value <= 3));
      cost += quad.op == Multiply ? 3
              : isInAddress || (quad.op == Add && quad.b.isConstant()) ||
                      (quad.op == Extend && !traits_.hasRichAddresses)
                  ? 0
                  : 1;
    }
    return cost > 1;
  }

  void reduce(Quad& quad, const Derived& value) {
    std::vector<decltype(keyOf({}))> key;
    for (Quad link : value.chain) link.a = Operand::of(value.counter), key.push_back(keyOf(link));
    if (!made_.contains(key) && made_.size() == kMostNewCounters) return;
    const auto [entry, isNew] = made_.try_emplace(key, value.counter);
    for (Quad link : isNew ? value.chain : std::vector<Quad>()) {
      link.a = Operand::of(entry->second);
      link.result = entry->second = procedure_.newRegister(link.mode);
      for (const int from : entrances_) insertions_.onEdge(from, loop_.header, link);
    }
    const Operand running = Operand::of(entry->second);
    const auto step = quad.mode == Mode::I32 ? static_cast<std::int32_t>(value.step) : value.step;
    if (isNew)
      insertions_.after(assignments_[value.counter][0],
                        {Add, quad.mode, running.id, running, Operand::constant(step)});
    quad = {.op = Copy, .mode = quad.mode, .result = quad.result, .a = running, .line = quad.line};
    ++changes_;
  }

  Procedure& procedure_;
  const flow::Graph& graph_;
  const flow::Graph::Loop& loop_;
  const Traits& traits_;
  Insertions& insertions_;
  std::map<Register, std::vector<int>> assignments_;
  std::vector<int> entrances_;
  std::map<Register, Derived> derived_;
  std::map<std::vector<decltype(keyOf({}))>, Register> made_;
  bool hasCall_ = false;
  int changes_ = 0;
};

/// The quotient of an I32 by a constant, by a product with its reciprocal.
class Divider {
 public:
  Divider(Procedure& procedure, std::vector<Quad>& out) : procedure_(procedure), out_(out) {}

  Operand add(Op op, Mode mode, const Operand& a, const Operand& b, int detail = 0) {
    out_.push_back({op, mode, procedure_.newRegister(mode), a, b, detail});
    return Operand::of(out_.back().result);
  }
  Operand add(Op op, Mode mode, const Operand& a, std::int64_t b) {
    return add(op, mode, a, Operand::constant(b));
  }

  Operand quotient(const Quad& quad, bool isSigned) {
    const Mode mode = quad.mode;
    const auto divisor = static_cast<std::uint64_t>(quad.b.value);
    const int bits = 8 * bytesOf(mode);
    const int shift = std::bit_width(divisor - 1);
    if (std::has_single_bit(divisor)) {
      const Operand bias =
          add(ShiftRightUnsigned, mode,
              shift == 1 ? quad.a : add(ShiftRight, mode, quad.a, bits - 1), bits - shift);
      return add(ShiftRight, mode, add(Add, mode, quad.a, bias), shift);
    }
    const Operand wide = add(Extend, Mode::I64, quad.a, Operand(), isSigned ? -4 : 4);
    if (!isSigned)
      return add(
          Truncate, mode,
          add(MultiplyHigh, Mode::I64, wide, static_cast<std::int64_t>(UINT64_MAX / divisor + 1)),
          Operand());
    const Operand product = add(Multiply, Mode::I64, wide,
                                static_cast<std::int64_t>((1UL << (31 + shift)) / divisor + 1));
    const Operand floor =
        add(Truncate, mode, add(ShiftRight, Mode::I64, product, 31 + shift), Operand());
    return add(Subtract, mode, floor, add(ShiftRight, mode, quad.a, 31));
  }

 private:
  Procedure& procedure_;
  std::vector<Quad>& out_;
};

}  // namespace

int reduceStrength(Procedure& procedure, const Traits& traits) {
  const flow::Graph graph(procedure);
  Insertions insertions(procedure, graph);
  std::vector<bool> isDone(graph.blocks.size());
  int changes = 0;
  for (const flow::Graph::Loop& loop : graph.loops()) {
    if (std::ranges::none_of(loop.blocks, [&](int block) { return isDone[block]; }))
      changes += LoopReducer(procedure, graph, loop, traits, insertions).run();
    for (const int block : loop.blocks) isDone[block] = true;
  }
  insertions.finish();
  return changes;
}

int replaceDivisions(Procedure& procedure, const Traits& traits) {
  std::vector<Quad> result;
  Divider divider(procedure, result);
  int changes = 0;
  for (Quad& quad : procedure.steps) {
    const bool isSigned = quad.op == Divide || quad.op == Remainder;
    const bool isPower = std::has_single_bit(static_cast<std::uint64_t>(quad.b.value));
    if (quad.op >= Divide && quad.op <= RemainderUnsigned && isInteger(quad.mode) &&
        quad.b.isConstant() && quad.b.value > 1 &&
        (isPower ? isSigned : quad.mode == Mode::I32 && traits.word == Mode::I64)) {
      Operand value = divider.quotient(quad, isSigned);
      if (quad.op >= Remainder)
        value = divider.add(Subtract, quad.mode, quad.a,
                            divider.add(Multiply, quad.mode, value, quad.b));
      quad = {.op = Copy, .mode = quad.mode, .result = quad.result, .a = value, .line = quad.line};
      ++changes;
    }
    result.push_back(std::move(quad));
  }
  procedure.steps = std::move(result);
  return changes;
}

}  // namespace weft::quads
