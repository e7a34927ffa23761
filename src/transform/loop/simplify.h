// Makes the body of a loop plain, so that it can become vector code.
#pragma once

#include "ir/nodes.h"

namespace weft {

/// Folds the comparisons and remainders that the loops around them decide, and what follows.
void simplifyWithin(For* loop);

/// Works out before an innermost loop the parts of its subscripts that stay the same and are no
/// polynomials, such as the number of a neighbouring row.
void hoistSubscriptParts(For* loop);

/// Writes out the loops inside `loop` that have a few iterations, such as over the neighbours of a
/// cell or the axes of space. Small arrays then become scalars, and tables constants.
bool unrollShortLoops(For* loop);

}  // namespace weft
