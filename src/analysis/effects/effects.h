// What code reads, writes and declares. It follows the roles and effects in the schema.
#pragma once

#include <unordered_set>

#include "ir/nodes.h"

namespace weft {

using VariableSet = std::unordered_set<const Variable*>;

/// What is done with the place that `expr` names, seen through the subscripts and members on it.
Role roleOf(const Expr* expr);

/// Whether `node` reads or writes a whole element or member in memory.
bool isMemoryAccess(const Node* node);
bool isLoad(const Node* node);

/// The variables that `tree` declares, or assigns by name.
VariableSet changedVariables(const Node* tree);

/// Whether `expr` only computes a value. It may read memory and call pure library functions.
bool isPure(const Expr* expr);

/// Whether evaluating `expr` reads no memory and can neither trap nor raise a flag.
bool isHarmless(const Expr* expr);

/// Whether `expr` mentions none of `changed`.
bool isInvariant(const Node* expr, const VariableSet& changed);

/// Tells which variables can be reached through pointers made within one tree.
class Escapes {
 public:
  explicit Escapes(const Node* tree);

  bool hasAddressTaken(const Variable* variable) const { return escaped_.contains(variable); }
  /// Whether it is a scalar that only its name can reach, so that data flow is plain to see.
  bool isPrivateScalar(const Variable* variable) const;

 private:
  VariableSet escaped_;
};

}  // namespace weft
