// The inliner.
#pragma once

#include "ir/builder.h"

namespace weft {

/// The function that `call` is sure to run. Throws Obstacle if its body cannot be copied.
Function* inlinableCallee(const Call* call);

/// The value of `call`, if the callee only returns a pure expression of its arguments and those
/// are pure too. Otherwise null. `mayCopy` admits more arguments than plain loads and harmless
/// ones.
Expr* inlineAsExpression(const Call* call, bool (*mayCopy)(const Expr*) = nullptr);

/// If `argument` is an address, gives the temporary or the subscripts in it variables of their own.
Expr* withSettledPlace(Expr* argument, Statements& out);

/// A copy of the callee's body that starts by declaring the parameters. It still has its returns.
/// With `keepsText`, it is C to be written from the user's text, and the arguments have the
/// parameters' types.
Block* bodyForCall(const Function* callee, const std::vector<Expr*>& arguments,
                   bool keepsText = false);

}  // namespace weft
