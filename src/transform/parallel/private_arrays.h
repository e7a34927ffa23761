// Gives each thread its own copy of a scratch array that all iterations of a loop share.
#pragma once

#include "transform/nest/versioning.h"

namespace weft {

/// Does so for `array` if each iteration writes what it reads, and either nobody needs the array
/// afterwards or the last iteration, which keeps the original, writes all that any does. The copies
/// are on the heap. Returns the pointer that the body now uses, or null.
Variable* privatizeArray(For* loop, Variable* array, Workbench& bench);

}  // namespace weft
