// The loop transformations on nests, whether or not they pay. Each keeps the original as the
// fallback for its run-time tests.
#pragma once

#include "transform/nest/versioning.h"

namespace weft {

int normalizeLoops(Function* function, PassContext& context);
int jamLoops(Function* function, PassContext& context);

// The passes of transform/source turn to these for what they cannot prove.
void interchangeNest(Workbench& bench);
void reverseNest(Workbench& bench);
void skewNest(Workbench& bench);
void tileNest(Workbench& bench);
void stripMineNest(Workbench& bench);
void distributeNest(Workbench& bench);
void fuseInsideNest(Workbench& bench);

}  // namespace weft
