// Turns the dependences within a loop's body into facts that its loads and stores can carry.
#pragma once

#include <unordered_map>

#include "analysis/effects/effects.h"
#include "backend/quads.h"

namespace weft {

/// Gives the accesses to one array the same part if they can meet in one iteration. `arrays`
/// counts those that have been numbered.
std::unordered_map<const Expr*, quads::Element> elementsIn(const Block* body,
                                                           const Escapes& escapes, int& arrays);

}  // namespace weft
