// Exercise 1: propagate and fold integer constants within a block.
#include <map>

#include "backend/quad_pass.h"

using namespace weft::quads;

WEFT_QUAD_PASS(procedure) {
  std::map<Register, Operand> constants;
  for (Quad& quad : procedure.steps) {
    // Control can arrive here from anywhere.
    if (quad.isLabel()) constants.clear();

    // Yours: if `quad.a` and `quad.b` are known, make the quadruple a Copy of its value. Remember
    // that an I32 wraps, and that a divisor may be 0.

    quad.forEachDefinition([&](Register changed) { constants.erase(changed); });
    if (quad.op == Op::Copy && quad.a.isConstant() && isInteger(quad.mode))
      constants[quad.result] = quad.a;
  }
}
