// Pictures of functions. Code in them is written as C, whatever its language.
#pragma once

#include "emit/views/graph.h"
#include "ir/nodes.h"

namespace weft {

using Functions = std::vector<Function*>;

Graph treeOf(const Functions& functions);
Graph controlFlowGraphOf(const Functions& functions);
/// With the functions that they call or take the address of.
Graph callGraphOf(const Functions& functions);

/// Over the code as it is written. Each kind of edge has its own colour and line.
Graph effectsGraphOf(const Functions& functions);

// These two show nests in normal form.
Graph dependenceGraphOf(const Functions& functions);
std::string listDependences(const Functions& functions);

}  // namespace weft
