#pragma once

#include <optional>

#include "ir/nodes.h"

namespace weft {

/// Checks ownership, scopes, jumps and types in a file set or a function.
/// Returns the first fault, with its place in the source and in the tree.
std::optional<InputError> findFault(const Node* root);

}  // namespace weft
