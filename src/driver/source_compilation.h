#pragma once

#include "driver/command_line.h"

namespace weft {

/// Optimizes one C file and compiles it to `product`, an object or with `-S` assembly, working in
/// the new folder `workplace`. Returns the exit status, or nothing if the host should compile the
/// file as it is: because nothing gained, or because something failed on the way.
std::optional<int> compileSource(const CommandLine& command, const fs::path& source,
                                 const fs::path& workplace, const fs::path& product);

}  // namespace weft
