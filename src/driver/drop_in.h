#pragma once

#include "support/process.h"

namespace weft {

/// `weftcc`, `weftc++` and `weftfc`: does what `host` does with `words`, and returns the exit
/// status.
int runDropIn(const Words& words, const std::string& host);

}  // namespace weft
