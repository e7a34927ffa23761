// Whether a loop body writes each element of an array before it reads it.
#pragma once

#include "analysis/dependence/dependences.h"

namespace weft {

/// `accesses` are those of one array, in order, with domains that start at the body. Returns the
/// cases, as conditions on the parameters, in which a read may see a value from before the body
/// began. Nothing if that is not known, or if no choice of ordinary sizes avoids it.
std::optional<std::vector<Constraints>> exposedCases(const std::vector<const Access*>& accesses);

/// Whether `condition` can hold although no parameter is tiny.
bool holdsForOrdinarySizes(const Constraints& condition);

}  // namespace weft
