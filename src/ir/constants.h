#pragma once

#include <optional>

#include "ir/nodes.h"
#include "math/integer.h"

namespace weft {

/// The value of `left op right` if both are integer constants and the operation is defined for
/// them, before it is cut to the width of its type.
std::optional<std::int64_t> evaluate(BinaryOp op, const Expr* left, const Expr* right);

/// The value of an integer constant of any width, or of arithmetic on such.
std::optional<Integer> exactValueOf(const Expr* expr);

/// A constant of integer type `type`. The value is cut to its width.
Expr* exactConstant(Type* type, const Integer& value);

}  // namespace weft
