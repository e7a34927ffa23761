#pragma once

#include "support/process.h"

namespace weft {

/// `weft`: runs the subcommand that `words` name, and returns the exit status.
int runCommand(const Words& words);

}  // namespace weft
