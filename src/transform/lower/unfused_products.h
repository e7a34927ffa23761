#pragma once

#include "ir/nodes.h"

namespace weft {

/// gcc 12 fuses `a * b - c` and `d * e + f` in neighbouring lanes into one multiply-add even when
/// contraction is off, as in complex arithmetic. Parentheses around the first product stop it.
void keepProductsUnfused(const Unit* unit);

}  // namespace weft
