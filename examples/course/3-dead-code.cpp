// Exercise 3: remove the quadruples whose results are never used.
#include "backend/quad_pass.h"

using namespace weft::quads;

WEFT_QUAD_PASS(procedure) {
  std::vector<int> uses(procedure.registers.size());
  for (const Quad& quad : procedure.steps) quad.forEachUse([&](Register used) { ++uses[used]; });

  // Yours: assign `Quad()` to each that `isPure()` and has an unused result. That can make others
  // unused. For more, find what is live with weft-flowgen, as docs/backend.md shows.
}
