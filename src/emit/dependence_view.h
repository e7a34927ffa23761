#pragma once

#include "ir/nodes.h"

namespace weft {

/// The dependences of each nest of counted loops, with their distances and directions.
std::string viewDependences(const FileSet* files);

}  // namespace weft
