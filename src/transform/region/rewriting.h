// The changes that region formation makes to code.
#pragma once

#include <functional>

#include "analysis/effects/effects.h"
#include "ir/builder.h"

namespace weft {

/// Whether a function that holds `node` cannot share its caller's frame.
bool needsOwnFrame(const Node* node);

/// Gives a function's static variables a place at file scope, so that copies of it share them.
void hoistStatics(Function* function);

/// `call`, or for one through a pointer, the call of `callee` with the same arguments. Null if the
/// body of `callee` could not take its place. `escapes` is of the function that holds it.
Call* directCallFor(Call* call, Function* callee, const Block* body, const Escapes& escapes);

/// Puts `direct` before an indirect `call`, for when the pointer is to its callee.
void promote(Call* call, Call* direct, double hits, double misses);

/// Replaces `call` by the body of `copy`, which is a copy of the callee.
void inlineInPlace(Call* call, const Function* copy, bool evaluatesBackwards);

/// The runs of statements that begin with one that `isCold`, and could be functions of their own.
std::vector<Statements> coldPartsOf(const Function* function,
                                    const std::function<bool(const Stmt*)>& isCold);

/// Replaces `part` by a call of what `functionFor` returns. That is given a function with the
/// part's code, and no name yet.
void outlinePart(const Statements& part, const std::function<Function*(Function*)>& functionFor);

/// Tells a C compiler the odds that Outcomes record.
void addBranchHints(Block* body, Function* expect);

}  // namespace weft
