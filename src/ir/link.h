#pragma once

#include "ir/nodes.h"

namespace weft {

/// Moves the units and symbols of `from`, which shares the arena, into `into`. External symbols of
/// one name become one, and so do records that are laid out alike.
void link(FileSet* into, FileSet* from);

}  // namespace weft
