// A loop of the source program, copied and put into the form that the loop transformations need.
//
// In that form the loop is counted, its body is plain assignments over arrays and private
// scalars, subscripts are exact arithmetic on indices and parameters, and different arrays do not
// overlap. What cannot be proved of that becomes a requirement, which is tested at run time.
#pragma once

#include "analysis/dependence/domain.h"
#include "analysis/effects/effects.h"
#include "pass/report.h"

namespace weft {

struct Nest {
  /// A scalar in memory that the nest works on a copy of. Nothing else may overlap it.
  struct Promoted {
    Expr* place;
    /// Holds its address.
    Variable* address;
    bool isWritten;
  };

  const Loop* original;
  const Unit* unit;
  /// Statements without visible effect, then `loop`, then the handing back of results.
  Block* block;
  For* loop = nullptr;
  std::vector<Expr*> requirements = {};
  std::vector<Promoted> promoted = {};
  /// The objects that those are part of, and when the original touches them.
  std::vector<std::pair<const Expr*, Expr*>> touched = {};
  /// Declarations that are only valid once the requirements hold.
  Statements views = {};
  /// The user vouches that no iteration depends on another, apart from reductions.
  bool isAssertedIndependent = false;

  /// The branches that Weft cannot move, and that the requirements rule out.
  std::vector<Obstacle> avoided = {};
  /// Whether an ordinary run may well fail the requirements.
  bool isSpeculative = false;

  void require(const Value& condition);

  /// A variable that holds an invariant, computed once before the loop.
  Variable* parameter(std::string_view name, const Value& value) const;

  /// Requires that `claim >= 0` throughout `domain`. Returns false if that can never be so.
  bool requireIn(const Domain& domain, const Polynomial& claim);
  bool couldRequireIn(const Domain& domain, const Polynomial& claim) const;
};

/// Consumes `copy`, a copy of the loop. Throws Obstacle if the loop has no such form.
Nest extractNest(const Loop* loop, Loop* copy, const Unit* unit, const Escapes& escapes);

/// Where an inlined callee sees part of an array as an array of its own, with rows as long,
/// rewrites its subscripts as the caller's. Returns how many it rewrote.
int matchShapes(Block* root);

/// Makes the nest work on copies of the variables that it changes or that pointers could reach.
void promoteVariables(Nest& nest, const Escapes& escapes);

/// Does the same for scalars that it reaches through unchanging pointers, where that is safe.
int promoteInvariantPlaces(Nest& nest);

/// Rewrites subscripts, bounds and comparisons as exact arithmetic in the index type, requiring
/// that nothing wraps on the way, and lifts the Require statements out of the loop.
void widenIndices(Nest& nest);

/// Turns `a[i * n + j]` into `a[i][j]`, and requires each subscript to stay within its dimension.
void recoverDimensions(Nest& nest);

}  // namespace weft
