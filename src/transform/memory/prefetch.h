// Software prefetching, after Mowry, Lam and Gupta: only for the accesses that are expected to
// miss.
#pragma once

#include "pass/pass.h"

namespace weft {

int insertPrefetches(Function* function, PassContext& context);

}  // namespace weft
