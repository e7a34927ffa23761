// Runs the iterations of an outer loop as the lanes of vectors, with masks where they diverge.
#pragma once

#include "transform/vector/lane_plan.h"

namespace weft {

/// Returns the new loop over strips.
For* vectorizeLanes(For* loop, const LanePlan& plan, const Machine* machine, bool mathSetsErrno);

}  // namespace weft
