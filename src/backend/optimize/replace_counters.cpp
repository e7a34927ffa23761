// Linear function test replacement. A counter that only ends its loop gives way to a pointer that
// steps along with it.
#include <span>

#include "backend/analyses.h"
#include "backend/optimize/edges.h"
#include "backend/optimize/optimize.h"

namespace weft::quads {
namespace {

using enum Op;

class CounterReplacer {
 public:
  CounterReplacer(Procedure& procedure, const flow::Graph& graph, const flow::Graph::Loop& loop)
      : procedure_(procedure), graph_(graph), loop_(loop) {
    for (const int block : loop.blocks) {
      for (const Quad& quad : stepsOf(block)) {
        quad.forEachUse([&](Register reg) { ++uses_[reg]; });
        quad.forEachDefinition([&](Register reg) { ++definitions_[reg]; });
      }
    }
  }

  /// `block` ends with the test that leads back to the header, or else out of the loop.
  bool run(int block, const std::function<bool(int, Register)>& isLiveAt, Insertions& insertions) {
    Quad& test = stepsOf(block).back();
    const std::vector<int>& next = graph_.blocks[block].successors;
    const bool isInclusive = test.test == Test::LessEqual || test.test == Test::BelowEqual;
    if (test.op != Branch || !isInteger(test.mode) || !test.a.isRegister() || next.size() != 2 ||
        next[0] != loop_.header || isInside(next[1]) ||
        !(isInclusive || test.test == Test::Less || test.test == Test::Below ||
          test.test == Test::NotEqual) ||
        (test.b.isRegister() && definitions_.contains(test.b.id)))
      return false;
    Quad* count = stepOf(test.a, block);
    const Quad* walk = pointerStepIn(block);
    if (!count || !count->b.is(1) || uses_[test.a.id] != 2 || !walk || walk->mode < count->mode)
      return false;
    for (const int inside : loop_.blocks) {
      for (const int to : graph_.blocks[inside].successors) {
        if (!isInside(to) && isLiveAt(to, test.a.id)) return false;
      }
    }
    std::vector<int> entrances = graph_.blocks[loop_.header].predecessors;
    std::erase_if(entrances, [&](int from) { return isInside(from); });
    if (entrances.size() != 1 || !insertions.canTake(entrances[0], loop_.header)) return false;

    const auto add = [&](Op op, Mode mode, const Operand& a, const Operand& b, int detail = 0) {
      const Register result = procedure_.newRegister(op == Set ? Mode::I32 : mode);
      insertions.onEdge(entrances[0], loop_.header, {op, mode, result, a, b, detail, test.test});
      return Operand::of(result);
    };
    const Mode mode = test.mode;
    const Operand first = add(Add, mode, test.a, count->b);
    Operand later = add(Subtract, mode, test.b, isInclusive ? test.a : first);
    if (test.test != Test::NotEqual) {
      // The body runs once even if the counter starts at the bound or past it.
      Operand runsOn = add(Set, mode, first, test.b);
      if (mode != Mode::I32) runsOn = add(Extend, mode, runsOn, {}, 4);
      later = add(And, mode, later, add(Negate, mode, runsOn, {}));
    }
    if (mode != walk->mode) later = add(Extend, walk->mode, later, {}, 4);
    const Operand last = add(Add, walk->mode, walk->a, add(Multiply, walk->mode, later, walk->b));
    test.b = add(Add, walk->mode, last, walk->b);
    test.a = walk->a, test.mode = walk->mode, test.test = Test::NotEqual;
    *count = {};
    return true;
  }

 private:
  std::span<Quad> stepsOf(int block) const {
    const flow::Graph::Block& range = graph_.blocks[block];
    return std::span(procedure_.steps).subspan(range.begin, range.end - range.begin);
  }

  bool isInside(int block) const { return std::ranges::contains(loop_.blocks, block); }

  /// The loop's only assignment to `operand`, if it is in `block` and adds a constant.
  Quad* stepOf(const Operand& operand, int block) {
    for (Quad& quad : stepsOf(block)) {
      if (quad.op == Add && quad.a == operand && Operand::of(quad.result) == operand &&
          isInteger(quad.mode) && quad.b.isConstant() && quad.b.value != 0 &&
          definitions_[quad.result] == 1)
        return &quad;
    }
    return nullptr;
  }

  /// An address that is used at every step cannot wrap around to meet its end too soon.
  const Quad* pointerStepIn(int block) {
    for (const int each : {block, loop_.header}) {
      for (const Quad& access : stepsOf(each)) {
        const Quad* step =
            access.op == Load || access.op == Store ? stepOf(access.a, block) : nullptr;
        if (step != nullptr) return step;
      }
    }
    return nullptr;
  }

  Procedure& procedure_;
  const flow::Graph& graph_;
  const flow::Graph::Loop& loop_;
  std::map<Register, int> uses_;
  std::map<Register, int> definitions_;
};

}  // namespace

int replaceCounters(Procedure& procedure) {
  const flow::Graph graph(procedure);
  const std::vector<flow::Graph::Loop> loops = graph.loops();
  if (loops.empty()) return 0;
  const flow::SharedRegisters shared(procedure, graph);
  const Liveness liveness(procedure, graph, shared);
  const auto isLiveAt = [&](int block, Register reg) {
    return liveness.before(block).has(shared.numbers[reg]);
  };
  Insertions insertions(procedure, graph);
  std::vector<bool> isTaken(graph.blocks.size());
  int changes = 0;
  for (const flow::Graph::Loop& loop : loops) {
    // What is put before an inner loop would make the facts about an outer one stale.
    if (std::ranges::any_of(loop.blocks, [&](int block) { return isTaken[block]; })) continue;
    CounterReplacer replacer(procedure, graph, loop);
    if (std::ranges::none_of(loop.blocks,
                             [&](int block) { return replacer.run(block, isLiveAt, insertions); }))
      continue;
    for (const int block : loop.blocks) isTaken[block] = true;
    ++changes;
  }
  insertions.finish();
  procedure.compact();
  return changes;
}

}  // namespace weft::quads
