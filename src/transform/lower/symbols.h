// New names at file scope.
#pragma once

#include "ir/nodes.h"

namespace weft {

void addToUnit(Unit* unit, Symbol* symbol);

/// Declares a function of the C library, of the host compiler or of Weft's run time, unless the
/// unit has it already.
Function* libraryFunction(Unit* unit, const std::string& name, Type* result,
                          const std::vector<Type*>& parameters);

}  // namespace weft
