// Bounds on the values that an integer expression takes during a whole nest.
#pragma once

#include "analysis/dependence/domain.h"

namespace weft {

/// Both ends are included. They mention only parameters, so they can be evaluated before the nest.
struct Range {
  Value least;
  Value greatest;
};

Range hull(const Range& left, const Range& right);

/// The range of `expr` over the iterations of `domain`.
std::optional<Range> rangeOf(const Expr* expr, const Domain& domain, const AffineScope& scope);
std::optional<Range> rangeOf(const Polynomial& polynomial, const Domain& domain, Arena& arena);

/// The value that `variable` is declared with, if nothing assigns it afterwards.
Expr* onlyValueOf(const Variable* variable);

/// Whether a floating-point value is built from squares and magnitudes. It may still be a NaN.
bool isNeverNegative(const Expr* expr);

}  // namespace weft
