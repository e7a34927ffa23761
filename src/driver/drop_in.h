#pragma once

#include "support/process.h"

namespace weft {

/// `weftcc`: does what the host compiler does with `words`, and returns the exit status.
int runDropIn(const Words& words);

}  // namespace weft
