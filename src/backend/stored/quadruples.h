// Quadruples as nodes of the IR, so that they can be stored, printed and walked like the rest.
#pragma once

#include "backend/lower/module.h"
#include "backend/stored/quadruples.nodes.h"

namespace weft {

/// Replaces the body of each function that the unit needs, and drops the other bodies. Returns the
/// number of functions.
int lowerInPlace(Unit* unit, const std::string& triple);

/// The body of `function`, if it has been lowered.
stored::Quadruples* quadruplesOf(const Function* function);

/// `number` is as for `lower`. Throws InputError if the nodes make no sense, or are for another
/// target.
quads::Procedure procedureFrom(const stored::Quadruples* body, Module& module, int number);

}  // namespace weft
