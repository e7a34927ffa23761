#pragma once

#include "analysis/effects/effects.h"

namespace weft {

/// Whether the result could depend on when `call` runs among the other parts of its expression,
/// which the language leaves open. Arrays with different names are taken not to overlap.
bool orderMatters(const Call* call, const Escapes& escapes);

}  // namespace weft
