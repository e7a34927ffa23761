// Writes changed Fortran back a statement at a time. Statements that have not changed keep their
// text, and all keep their comments.
#pragma once

#include "emit/rewrite/c_rewriter.h"

namespace weft {

/// Whether `node` has changed, other than by getting fast versions.
bool hasPlainChanges(const Node* node);

/// Each edit replaces whole lines. Throws InputError at a change that cannot be written.
std::vector<Edit> rewriteFortran(const Function* function);

}  // namespace weft
