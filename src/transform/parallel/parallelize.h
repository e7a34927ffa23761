#pragma once

#include "pass/pass.h"

namespace weft {

/// Gives each nest that can gain from threads, tiles or vectors a guarded fast version.
int parallelize(Function* function, PassContext& context);

}  // namespace weft
