// Gives each thread its own copy of a scratch array that all iterations of a loop share.
#pragma once

#include "transform/nest/versioning.h"

namespace weft {

/// Whether the function made the array, and outside the nest only tests and frees it.
bool isDeadOutside(const Variable* array, const Loop* nest);

/// Declares each small array that is dead outside the nest in the deepest loop whose iterations
/// write what they read of it.
void localizeScratchArrays(For* root, Workbench& bench);

/// Does so for `array` if each iteration writes what it reads, and either nobody needs the array
/// afterwards or the last iteration, which keeps the original, writes all that any does. The copies
/// are on the heap. With `isLastApart`, the caller runs the last iteration by itself, and a small
/// array is simply declared in the loop. Returns what the body now uses, or null.
Variable* privatizeArray(For* loop, Variable* array, Workbench& bench, bool isLastApart);

}  // namespace weft
