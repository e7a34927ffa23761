// Removes what Fortran's variables have and C's lack.
#pragma once

#include "ir/builder.h"

namespace weft {

/// The place of `variable` within `storage`, which stands for the bytes that it shares.
Value placeInStorage(const Variable* variable, Variable* storage);

/// Turns parameters by reference into pointers and shared storage into arrays of bytes, and gives
/// every symbol of a Fortran unit a name that C can use.
void makeStoragePlain(Unit* unit, int addressBytes = 8);

}  // namespace weft
