// Exercise 2: compute nothing twice within a block.
#include "backend/quad_pass.h"

using namespace weft::quads;

WEFT_QUAD_PASS(procedure) {
  // Each one's result still holds what it would compute.
  std::vector<Quad> available;
  for (Quad& quad : procedure.steps) {
    if (quad.isLabel()) available.clear();

    // Yours: if an available quadruple computes the same, make this one a Copy of its result.
    // Drop those that this one spoils, and add this one. What spoils a Load?
  }
}
