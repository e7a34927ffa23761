#pragma once

#include "support/process.h"

namespace weft {

/// `weft shell`. Returns the exit status.
int runShell(const std::string& script, const Words& plugins);

}  // namespace weft
