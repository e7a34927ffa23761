// Environment and type effects: a declaration writes a name, and each use reads it.
#pragma once

#include "ir/nodes.h"

namespace weft {

struct NameUse {
  std::string name;
  /// A VariableRef, a FunctionRef or a Mention; or what has a local record or an extent in its
  /// type.
  Node* site;
  /// The statement that declares it, or the parameter. Null at file scope.
  Node* declaration;

  bool isOfType() const { return is<DeclareType>(declaration); }
};

std::vector<std::string> namesDeclaredBy(const Stmt* stmt);

/// What `name` would refer to at `site`, as for `NameUse::declaration`.
Node* lookUp(const std::string& name, const Node* site);

/// What declares `variable`, in the same terms.
Node* declarationOf(const Variable* variable);

std::vector<NameUse> namesUsedIn(const Node* tree);

/// Whether each name in the text of `function` still refers to what the IR says.
bool areNamesSound(const Function* function);

}  // namespace weft
