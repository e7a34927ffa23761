#pragma once

#include "transform/region/regions.h"

namespace weft {

/// Forms the regions of a function whose body has been loaded, and inlines what they reach into.
void formRegions(Function* function, RegionProgram& program);

}  // namespace weft
