// Lazy code motion (Knoop, Rüthing and Steffen, in the edge form of Drechsler and Stadel). It
// inserts what makes partial redundancies full, and then removes the full ones.
#include <set>

#include "backend/analyses.h"
#include "backend/optimize/edges.h"
#include "backend/optimize/optimize.h"

namespace weft::quads {
namespace {

using flow::Bits;

/// Those that another block could compute too: repeated ones, and those in loops.
Computations expressionsOf(const Procedure& procedure, const flow::Graph& graph) {
  const flow::SharedRegisters shared(procedure, graph);
  std::vector<bool> isInLoop(procedure.steps.size());
  for (const flow::Graph::Loop& loop : graph.loops()) {
    for (const int block : loop.blocks)
      std::fill(isInLoop.begin() + graph.blocks[block].begin,
                isInLoop.begin() + graph.blocks[block].end, true);
  }
  const Computations all(procedure, false, [&](int at) {
    const Quad& quad = procedure.steps[at];
    // Outside loops, a constant or an address is cheaper to make again than to keep.
    bool isChosen =
        quad.isPure() &&
        (quad.op != Op::Copy || (isInLoop[at] && (quad.a.kind == Operand::Kind::Symbol ||
                                                  (quad.a.isConstant() && !isInteger(quad.mode)))));
    quad.forEachUse([&](Register reg) { isChosen &= shared.numbers[reg] >= 0; });
    return isChosen;
  });
  std::vector<int> counts(all.size());
  for (int at = 0; at < std::ssize(procedure.steps); ++at) {
    if (all.at(at) >= 0) counts[all.at(at)] += isInLoop[at] ? 2 : 1;
  }
  return {procedure, false, [&](int at) { return all.at(at) >= 0 && counts[all.at(at)] > 1; }};
}

int insertLate(Procedure& procedure, const flow::Graph& graph, Computations& expressions) {
  const AvailableExpressions available(procedure, graph, expressions);
  const AnticipatedExpressions anticipated(procedure, graph, expressions);
  const std::size_t size = expressions.size();
  std::vector<Bits> postponed(graph.blocks.size(), Bits(size, true));
  postponed[0] = anticipated.before(0);
  // What could still be put on the edge, with no path computing it more often.
  const auto later = [&](int from, int to) {
    const flow::Effect& effect = anticipated.effectOf(from);
    return (anticipated.before(to) - available.after(from) -
            (anticipated.after(from) - effect.killed)) |
           (postponed[from] - effect.generated);
  };
  for (bool isChanged = true; std::exchange(isChanged, false);) {
    for (const int from : graph.order) {
      for (const int to : graph.blocks[from].successors) {
        Bits met = postponed[to] & later(from, to);
        isChanged |= met != postponed[to];
        postponed[to] = std::move(met);
      }
    }
  }

  Insertions insertions(procedure, graph);
  const std::vector<double> counts = graph.frequencies();
  Bits barred(size);
  for (const int from : graph.order) {
    for (const int to : graph.blocks[from].successors) {
      // A block of its own on a back edge would cost a jump each time round.
      const bool isBack = to <= from && graph.blocks[from].successors.size() > 1 &&
                          graph.blocks[to].predecessors.size() > 1 && counts[to] > 2 * counts[0];
      if (!insertions.canTake(from, to) || isBack) barred |= later(from, to) - postponed[to];
    }
  }
  int count = 0;
  for (const int from : graph.order) {
    for (const int to : graph.blocks[from].successors) {
      (later(from, to) - postponed[to] - barred).forEach([&](int fact) {
        Quad made = expressions[fact];
        made.result = procedure.newRegister(procedure.registers[made.result].mode);
        insertions.onEdge(from, to, made);
        ++count;
      });
    }
  }
  insertions.finish();
  return count;
}

int removeFullRedundancies(Procedure& procedure, const flow::Graph& graph,
                           Computations& expressions) {
  std::vector<Register> holders(expressions.size(), kNone);
  std::vector<bool> isRedundant(procedure.steps.size());
  int count = 0;
  AvailableExpressions(procedure, graph, expressions)
      .visit([&](const Quad& quad, int at, const Bits& facts) {
        const int fact = expressions.at(at);
        if (fact < 0 || !facts.has(fact)) return;
        isRedundant[at] = true;
        ++count;
        if (holders[fact] == kNone)
          holders[fact] = procedure.newRegister(procedure.registers[quad.result].mode);
      });
  Insertions insertions(procedure, graph);
  for (int at = 0; at < std::ssize(procedure.steps); ++at) {
    const Register holder = expressions.at(at) < 0 ? kNone : holders[expressions.at(at)];
    if (holder == kNone) continue;
    Quad& quad = procedure.steps[at];
    const Quad copy{.op = Op::Copy,
                    .mode = procedure.registers[holder].mode,
                    .result = quad.result,
                    .a = Operand::of(holder),
                    .line = quad.line};
    if (isRedundant[at]) quad = copy;
    if (!isRedundant[at]) quad.result = holder, insertions.after(at, copy);
  }
  insertions.finish();
  return count;
}

}  // namespace

int eliminatePartialRedundancies(Procedure& procedure) {
  flow::Graph graph(procedure);
  Computations expressions = expressionsOf(procedure, graph);
  if (expressions.size() == 0) return 0;
  if (insertLate(procedure, graph, expressions) > 0) {
    // What left a loop still counts as one of its expressions.
    std::set<decltype(keyOf({}))> keys;
    for (std::size_t fact = 0; fact < expressions.size(); ++fact)
      keys.insert(keyOf(expressions[static_cast<int>(fact)]));
    graph = flow::Graph(procedure);
    expressions = {procedure, false, [&](int at) {
                     return procedure.steps[at].isPure() &&
                            keys.contains(keyOf(procedure.steps[at]));
                   }};
  }
  return removeFullRedundancies(procedure, graph, expressions);
}

}  // namespace weft::quads
