#pragma once

#include <optional>

#include "ir/builder.h"

namespace weft {

/// `memset(p, 0, n * sizeof *p)` or `memcpy(p, q, n * sizeof *p)` as a Loop over numbers, with its
/// declarations. Nothing for any other call, or if the arguments have side effects.
std::optional<Statements> expandMemoryCall(const Call* call);

}  // namespace weft
