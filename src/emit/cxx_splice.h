// Puts fast versions before their loops in C++ text, which otherwise stays as it is.
#pragma once

#include "emit/splice.h"

namespace weft {

/// `quiet` is as for `splice`.
Spliced spliceCxx(const Unit* unit, bool quiet);

}  // namespace weft
