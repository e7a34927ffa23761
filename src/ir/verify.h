#pragma once

#include <optional>

#include "ir/nodes.h"

namespace weft {

/// Checks ownership, scopes, jumps and types in a file set or a function.
/// Returns a description of the first fault, with its place.
std::optional<std::string> findFault(const Node* root);

}  // namespace weft
