#pragma once

#include "driver/command_line.h"

namespace weft {

/// The flags that supply OpenMP to a link, if any of its objects or static libraries has a loop
/// that Weft put on threads. Otherwise none.
Words threadLibraryFlags(const CommandLine& link);

}  // namespace weft
