#include "backend/analyses.h"
#include "backend/optimize/optimize.h"

#include <ranges>

namespace weft::quads {
namespace {

/// Removes the assignments to registers that no effect depends on, even round a loop.
int removeUnneeded(Procedure& procedure) {
  std::vector<std::vector<const Quad*>> assignments(procedure.registers.size());
  std::vector<bool> isNeeded(procedure.registers.size());
  std::vector<const Quad*> pending;
  for (const Quad& quad : procedure.steps)
    (quad.isPure() ? assignments[quad.result] : pending).push_back(&quad);
  while (!pending.empty()) {
    const Quad* next = pending.back();
    pending.pop_back();
    next->forEachUse([&](Register reg) {
      if (!isNeeded[reg])
        pending.insert(pending.end(), assignments[reg].begin(), assignments[reg].end());
      isNeeded[reg] = true;
    });
  }
  return static_cast<int>(std::erase_if(
      procedure.steps, [&](const Quad& quad) { return quad.isPure() && !isNeeded[quad.result]; }));
}

/// Within a block, an assignment is dead if the next thing to happen to its register is another.
int removeOverwritten(Procedure& procedure, const flow::SharedRegisters& shared) {
  std::vector<bool> isRead(procedure.registers.size());
  int changes = 0;
  for (Quad& quad : std::views::reverse(procedure.steps)) {
    if (quad.isPure() && shared.numbers[quad.result] < 0 && !isRead[quad.result])
      quad = {}, ++changes;
    quad.forEachDefinition([&](Register reg) { isRead[reg] = false; });
    quad.forEachUse([&](Register reg) { isRead[reg] = true; });
  }
  return changes;
}

}  // namespace

int removeDetours(Procedure& procedure) {
  std::vector<int> uses(procedure.registers.size());
  for (const Quad& quad : procedure.steps) quad.forEachUse([&](Register reg) { ++uses[reg]; });
  int changes = 0;
  for (std::size_t at = 1; at < procedure.steps.size(); ++at) {
    Quad& copy = procedure.steps[at];
    Quad& source = procedure.steps[at - 1];
    if (copy.op != Op::Copy || !source.isPure() || copy.a != Operand::of(source.result) ||
        uses[source.result] > 1)
      continue;
    source.result = copy.result;
    copy = {};
    ++changes;
  }
  procedure.compact();
  return changes;
}

int removeDeadCode(Procedure& procedure) {
  int changes = removeUnneeded(procedure);
  const flow::Graph graph(procedure);
  const flow::SharedRegisters shared(procedure, graph);
  if (!procedure.returnsTwice)
    changes += Liveness(procedure, graph, shared).removeDeadAssignments();
  changes += removeOverwritten(procedure, shared);
  procedure.compact();
  return changes + removeDetours(procedure);
}

}  // namespace weft::quads
