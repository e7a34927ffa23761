#pragma once

#include "ir/builder.h"

namespace weft {

/// Replaces the jumps in `block` that pass `isChosen` (a Break, Continue, Goto, or Return without a
/// value) by branches, so that control runs off the end of the block. They must all lead there.
/// Each sets `flag`, which the caller declares as zero.
void structureJumps(Block* block, const std::function<bool(const Node*)>& isChosen, Variable* flag);

/// Removes the labels among `statements`, and turns the jumps to them from those statements into
/// branches and loops. The loops among them must have no setup or step.
Statements withoutLabels(Statements statements);

/// The switch as a chain of ifs, on a pure value. Throws Obstacle if a case falls through.
Block* switchAsBranches(const Switch* choice, Expr* value);

}  // namespace weft
