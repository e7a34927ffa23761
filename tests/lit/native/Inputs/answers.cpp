// Answers to the three exercises. EXERCISE picks one; the fourth is a careless second.
#include <map>
#include <ranges>

#include "backend/quad_pass.h"

using namespace weft::quads;

namespace {

void foldConstants(Procedure& procedure) {
  std::map<Register, Operand> constants;
  for (Quad& quad : procedure.steps) {
    if (quad.isLabel()) constants.clear();
    const auto known = [&](const Operand& operand) {
      return operand.isRegister() && constants.contains(operand.id) ? constants[operand.id]
                                                                    : operand;
    };
    const Operand a = known(quad.a), b = known(quad.b);
    if (a.isConstant() && b.isConstant() && quad.mode == Mode::I32 &&
        (quad.op == Op::Multiply || (quad.op == Op::Divide && b.value != 0))) {
      const std::int64_t value = quad.op == Op::Multiply ? a.value * b.value : a.value / b.value;
      quad = {Op::Copy, quad.mode, quad.result, Operand::constant(static_cast<int>(value))};
    }
    quad.forEachDefinition([&](Register changed) { constants.erase(changed); });
    if (quad.op == Op::Copy && quad.a.isConstant() && isInteger(quad.mode))
      constants[quad.result] = quad.a;
  }
}

void reuseValues(Procedure& procedure, bool mindsChanges) {
  std::vector<Quad> available;
  for (Quad& quad : procedure.steps) {
    if (quad.isLabel()) available.clear();
    for (const Quad& old : available) {
      if (old.op == quad.op && old.mode == quad.mode && old.a == quad.a && old.b == quad.b)
        quad = {Op::Copy, quad.mode, quad.result, Operand::of(old.result)};
    }
    const auto reads = [](const Quad& user, Register reg) {
      return user.a == Operand::of(reg) || user.b == Operand::of(reg);
    };
    quad.forEachDefinition([&](Register changed) {
      std::erase_if(available, [&](const Quad& old) {
        return mindsChanges && (old.result == changed || reads(old, changed));
      });
    });
    if (quad.op >= Op::Add && quad.op <= Op::Maximum && !reads(quad, quad.result))
      available.push_back(quad);
  }
}

void removeUnused(Procedure& procedure) {
  std::vector<int> uses(procedure.registers.size());
  for (const Quad& quad : procedure.steps) quad.forEachUse([&](Register used) { ++uses[used]; });
  for (Quad& quad : std::views::reverse(procedure.steps)) {
    if (!quad.isPure() || uses[quad.result] > 0) continue;
    quad.forEachUse([&](Register used) { --uses[used]; });
    quad = Quad();
  }
}

}  // namespace

#ifndef EXERCISE
#define EXERCISE 1
#endif

WEFT_QUAD_PASS(procedure) {
  if (EXERCISE == 1) foldConstants(procedure);
  if (EXERCISE % 2 == 0) reuseValues(procedure, EXERCISE == 2);
  if (EXERCISE == 3) removeUnused(procedure);
}
