#pragma once

#include "transform/loop/expand.h"

namespace weft {

/// Where each iteration of `loop` reads a row of its own again and again, has it copy the row to a
/// local array first. In vector lanes that copy is a transpose, after which the loads are
/// contiguous. Returns the number of rows.
int stageRows(For* loop, DependenceSolver& solver, Scratch& scratch);

}  // namespace weft
