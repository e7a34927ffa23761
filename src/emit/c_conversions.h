// Finds the conversions that C performs unasked, so that the printer can leave them out.
#pragma once

#include <utility>

#include "ir/nodes.h"

namespace weft {

/// What to print for `value` where it is assigned, passed to a prototype or returned.
const Expr* bareWhenAssigned(const Expr* value);

/// What to print for `value` where it undergoes the default promotions.
const Expr* bareWhenPromoted(const Expr* value);

/// What to print for two operands that undergo the usual arithmetic conversions.
std::pair<const Expr*, const Expr*> bareWhenBalanced(const Expr* left, const Expr* right);

}  // namespace weft
