// Arrays that live for one iteration, on the stack or between `malloc` and `free`.
#pragma once

#include "transform/nest/versioning.h"

namespace weft {

/// Gives the blocks that `sequenceSideEffects` made of allocations the type that they are used as,
/// and removes their null tests and their `free`. Returns how many there were.
int settleAllocations(Block* root);

/// Moves the local arrays of the transformed nest that may be too large for a worker's stack to the
/// heap. Where that cannot be done, requires them to be small.
void placeLocalArrays(Workbench& bench);

}  // namespace weft
