// The basic blocks of a function, and the ways between them.
#pragma once

#include "ir/nodes.h"

namespace weft {

struct BasicBlock {
  struct Edge {
    std::size_t to;
    /// Such as "true", or nothing where there is no choice.
    std::string_view label;
  };

  /// Simple statements and whole expressions, in order. A For stands for its test.
  std::vector<const Node*> steps;
  std::vector<Edge> successors;
};

/// The first block is the entry, and the second the exit. Jumps within expressions are left out.
std::vector<BasicBlock> controlFlowOf(const Function* function);

}  // namespace weft
