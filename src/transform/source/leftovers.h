// A transformation can take away the last use of a name, and then the host would warn of it.
#pragma once

#include <map>

#include "transform/source/workshop.h"

namespace weft {

class Leftovers {
 public:
  /// Takes note of what is unused already.
  Leftovers(Function* function, PassContext& context);

  /// Removes what has become unused since, or where it must stay, casts it to void.
  void clearAway();

 private:
  void useOnce(Symbol* symbol);

  Function* function_;
  PassContext& context_;
  /// And whether it was assigned.
  std::map<const Node*, bool> wasUnused_;
  std::map<Symbol*, int> outerUses_;
};

/// Removes the statements in `scope` that have no effect. With `isChosen`, only the declarations
/// and labels that pass it, and the assignments to those variables. Returns how many.
int removeUnusedCode(Stmt* scope, const Store& store,
                     const std::function<bool(const Node*)>& isChosen = nullptr);

}  // namespace weft
