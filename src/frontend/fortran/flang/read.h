#pragma once

#include "frontend/fortran/source.h"
#include "frontend/fortran/syntax.h"

namespace weft::fortran {

/// Parses and checks a file with Flang. Leaves out the procedures that Flang rejects, or that
/// depend on a module that it cannot read.
void readProgram(const FortranSource& source, Program& program);

}  // namespace weft::fortran
