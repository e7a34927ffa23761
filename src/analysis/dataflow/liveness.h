// Liveness of private scalars, read off the structure of the code.
#pragma once

#include "ir/nodes.h"

namespace weft {

/// Whether `stmt` may read the value that `variable` has when it starts.
bool readsIncoming(const Stmt* stmt, const Variable* variable);

/// Whether the value that `variable` has after `stmt` may be read. A variable that is declared
/// outside the tree that holds `stmt` is live at its end.
bool isLiveAfter(const Stmt* stmt, const Variable* variable);

}  // namespace weft
