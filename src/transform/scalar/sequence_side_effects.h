#pragma once

#include "ir/nodes.h"
#include "ir/notes.h"

namespace weft {

/// Rewrites a detached block into the subset that loop analysis reads: declarations, plain
/// assignments, ifs, and loops with only a condition, all over pure expressions. Calls are inlined
/// and jumps become branches. Throws Obstacle at what has no such form, unless that lies in a
/// branch which a Require might rule out. Allocations become local arrays, and calls of `free`
/// stay.
void sequenceSideEffects(Block* root, FileSet* files);

}  // namespace weft
