#pragma once

#include <optional>

#include "ir/nodes.h"

namespace weft {

/// The value of `left op right` if both are integer constants and the operation is defined for
/// them, before it is cut to the width of its type.
std::optional<std::int64_t> evaluate(BinaryOp op, const Expr* left, const Expr* right);

}  // namespace weft
