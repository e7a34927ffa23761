// The loop transformations as passes. Each applies to the outermost loops where it is legal,
// whether or not it pays, and keeps the original as the fallback for its run-time tests.
#pragma once

#include "pass/pass.h"

namespace weft {

int normalizeLoops(Function* function, PassContext& context);
int interchangeLoops(Function* function, PassContext& context);
int reverseLoops(Function* function, PassContext& context);
int skewLoops(Function* function, PassContext& context);
int tileLoops(Function* function, PassContext& context);
int distributeLoops(Function* function, PassContext& context);
int fuseLoops(Function* function, PassContext& context);
int jamLoops(Function* function, PassContext& context);

}  // namespace weft
