#pragma once

#include "ir/nodes.h"

namespace weft {

/// Rewrites a detached block into the subset that loop analysis reads: declarations, plain
/// assignments, ifs, and loops with only a condition, all over pure expressions. Calls are inlined
/// and jumps become branches. Throws Obstacle at what has no such form.
void sequenceSideEffects(Block* root);

}  // namespace weft
