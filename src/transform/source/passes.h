// Transformations of the code as the user wrote it. Each is in the file of its name, or of its
// family. They throw Obstacle, and then have changed nothing.
#pragma once

#include "transform/source/workshop.h"

namespace weft {

std::vector<Pass> sourcePasses();

void distributeLoop(Stmt* loop, Workshop& shop);
void applyAllenKennedy(Stmt* loop, Workshop& shop);
void fuseWithNext(Stmt* loop, Workshop& shop);

void interchangeLoop(Stmt* loop, Workshop& shop);
void reverseLoop(Stmt* loop, Workshop& shop);
void skewLoop(Stmt* loop, Workshop& shop);
void stripMineLoop(Stmt* loop, Workshop& shop);
void tileLoop(Stmt* loop, Workshop& shop);
void unrollLoop(Stmt* loop, Workshop& shop);

/// Gives the loop an OpenMP directive: "parallel for" or "simd".
void markIndependent(Loop* loop, const std::string& directive, Workshop& shop);
void parallelizeCoarsely(Stmt* loop, Workshop& shop);
void parallelizeNestCoarsely(Workbench& bench);

void hoistInvariants(Stmt* loop, Workshop& shop);
void scalarize(Stmt* loop, Workshop& shop);
void isolateStatement(Stmt* stmt, Workshop& shop);

void eliminateDeadCode(Stmt* scope, Workshop& shop);
void forwardSubstitute(Stmt* scope, Workshop& shop);
void flatten(Stmt* scope, Workshop& shop);
void inlineCalls(Stmt* scope, Workshop& shop);

// Shared by hoisting and scalarization.

/// Whether `expr` is evaluated whenever `first` starts, which is its statement or an earlier one in
/// the same block.
bool isSureToRun(const Expr* expr, const Stmt* first, const Store& store);

/// Puts `before` and `after` around `loop`. With `isGuarded`, they run only if its body does.
void surround(Loop* loop, const Statements& before, const Statements& after, bool isGuarded,
              Workshop& shop);

}  // namespace weft
