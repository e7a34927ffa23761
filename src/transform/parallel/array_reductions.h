#pragma once

#include "transform/nest/versioning.h"
#include "transform/parallel/reductions.h"

namespace weft {

/// Describes `array` as a reduction if all that the loop does to it is `a[e] = a[e] op x`, as in a
/// histogram. Requires the loop to be long beside the array, since each chunk gets a copy.
std::optional<ReducedArray> reducedArrayOf(const For* loop, Variable* array, Workbench& bench);

}  // namespace weft
