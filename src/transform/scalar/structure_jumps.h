#pragma once

#include "ir/nodes.h"

namespace weft {

/// Replaces the jumps of `kind` in `block` (Break, Continue, or Return without a value) by
/// branches, so that control runs off the end of the block. They must all lead there. Each sets
/// `flag`, which the caller declares as zero.
void structureJumps(Block* block, const Kind& kind, Variable* flag);

/// The switch as a chain of ifs, on a pure value. Throws Obstacle if a case falls through.
Block* switchAsBranches(const Switch* choice, Expr* value);

}  // namespace weft
