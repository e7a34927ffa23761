// Constant powers and functions as gfortran works them out: exactly, and rounded once.
#pragma once

#include <optional>

#include "frontend/fortran/syntax.h"

namespace weft::fortran {

/// Takes the name of an intrinsic, or "**".
bool isRoundedOnce(const std::string& name);

/// The scalar constant `result`, with the value of `name` for these constants.
std::optional<Term> roundedOnce(const std::string& name, const std::vector<Term>& operands,
                                Term result);

}  // namespace weft::fortran
