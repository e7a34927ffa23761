// Makes a program count, with runtime/profile.h, and add its counts to the profile at `path`.
#pragma once

#include "ir/nodes.h"

namespace weft {

/// Counts paths for each call site. The unit must then be printed whole, or lowered.
void countPaths(Unit* unit, const std::string& path);

/// Counts statements, by calls that are written into Fortran's text. Returns the C that they call.
std::string countStatements(Unit* unit, const std::string& path);

}  // namespace weft
