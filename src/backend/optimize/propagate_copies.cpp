#include "backend/analyses.h"
#include "backend/optimize/optimize.h"

namespace weft::quads {

int propagateCopies(Procedure& procedure) {
  const flow::Graph graph(procedure);
  const flow::SharedRegisters shared(procedure, graph);
  const Computations copies(procedure, true, [&](int at) {
    const Quad& quad = procedure.steps[at];
    const bool isCheap =
        quad.a.isRegister()
            ? quad.a.id != quad.result
            : isInteger(quad.mode) && (quad.a.isConstant() || quad.a.kind == Operand::Kind::Frame);
    return quad.op == Op::Copy && isCheap && shared.numbers[quad.result] >= 0;
  });
  return copies.size() == 0 ? 0 : AvailableCopies(procedure, graph, copies).propagate();
}

}  // namespace weft::quads
