#include "backend/optimize/facts.h"

namespace weft::quads {

bool mayChange(const Quad& quad, const Memory& memory) {
  if (quad.op == Op::Store) return quad.memory.mayOverlap(memory);
  return (quad.op == Op::Call || quad.op == Op::Barrier) && memory.object >= 0;
}

Computations::Computations(const Procedure& procedure, bool areCopies,
                           const std::function<bool(int)>& isChosen)
    : facts_(procedure.steps.size(), -1), byRegister_(procedure.registers.size() + 1) {
  std::map<std::pair<Register, decltype(keyOf({}))>, int> numbers;
  for (int at = 0; at < std::ssize(procedure.steps); ++at) {
    if (!isChosen(at)) continue;
    const Quad& quad = procedure.steps[at];
    const auto [entry, isNew] =
        numbers.try_emplace({areCopies ? quad.result : kNone, keyOf(quad)}, size());
    facts_[at] = entry->second;
    if (!isNew) {
      examples_[entry->second].isExact &= quad.isExact;
      continue;
    }
    // It may be moved into another iteration.
    examples_.emplace_back(quad).element = {};
    quad.forEachUse([&](Register reg) { byRegister_[reg + 1].push_back(entry->second); });
    if (areCopies) byRegister_[quad.result + 1].push_back(entry->second);
  }
}

const flow::Bits* Computations::changedBy(const Quad& quad) {
  if (quad.op != Op::Store && quad.op != Op::Call && quad.op != Op::Barrier) return nullptr;
  const auto [entry, isNew] = byWriter_.try_emplace({quad.op, quad.memory}, size());
  for (std::size_t fact = 0; isNew && fact < size(); ++fact) {
    const Quad& each = examples_[fact];
    // A call may not return, or may change the rounding mode.
    const bool isFragile = (each.op >= Op::Divide && each.op <= Op::RemainderUnsigned) ||
                           each.op == Op::Convert || (!isInteger(each.mode) && each.op != Op::Copy);
    if (each.op == Op::Load ? mayChange(quad, each.memory) : isFragile && quad.op != Op::Store)
      entry->second.add(fact);
  }
  return &entry->second;
}

std::vector<int> definitionCounts(const Procedure& procedure) {
  std::vector<int> counts(procedure.registers.size());
  for (const Quad& quad : procedure.steps)
    quad.forEachDefinition([&](Register reg) { ++counts[reg]; });
  return counts;
}

}  // namespace weft::quads
