// Inlined code can use variables that have no name where the loop stands.
#pragma once

#include "ir/nodes.h"

namespace weft {

/// The global variables of `code` that the user's text cannot name at `site`.
std::vector<Variable*> unnameableVariables(const Node* code, const Stmt* site);

/// Whether a static variable holds only numbers that never change, so that a copy would do as well.
bool isConstantTable(const Variable* variable);

/// The records of C++ lambdas on whose layout `code` depends.
std::vector<Record*> closuresReadBy(const Node* code);

}  // namespace weft
