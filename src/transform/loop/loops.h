// The loop transformations. They are mechanism only: whether one pays is for the caller to judge.
// They work on nests in the form of transform/nest, and leave the result where the loop stood.
#pragma once

#include "analysis/dependence/dependences.h"

namespace weft {

/// A dependence that forbids putting the perfect nest at the root in this order of levels.
std::optional<Dependence> forbidsPermutation(Dependences& dependences,
                                             const std::vector<int>& order);

/// Reorders the outer loops of a perfect nest. Null if the new bounds cannot be found.
For* permute(For* outer, const std::vector<int>& order);

/// Runs the iterations last first. Legal if the loop carries no dependence.
void reverse(For* loop);

/// Adds `factor` times the index of an outer loop to that of `inner`. Always legal.
void skew(For* inner, Variable* outerIndex, std::int64_t factor);

/// Whether the `depth` outer loops of the perfect nest at the root can go in any order.
bool isFullyPermutable(Dependences& dependences, std::size_t depth);

/// Tiles as many outer loops of a perfect nest as there are sizes, which is legal if they are fully
/// permutable. One size strip-mines. Null if the loops' ranges are not known.
For* tile(For* outer, const std::vector<std::int64_t>& sizes);

/// Splits a loop into one for each cycle of dependences among its statements.
std::vector<For*> distribute(For* loop, DependenceSolver& solver);

/// Merges `second` into `first`, which directly precedes it, if the bounds are the same, no
/// dependence would be reversed, and `accept` likes the result. Returns that, or null.
For* fuse(For* first, For* second, DependenceSolver& solver,
          const std::function<bool(For*)>& accept = nullptr);

/// The iteration in which a moving subscript meets a fixed one, if the loop carries such a
/// dependence.
std::optional<Value> crossingPointOf(const For* loop, DependenceSolver& solver);

/// Splits a loop into the iterations before `point`, that one, and those after it.
Statements splitAt(For* loop, const Value& point);

/// Replaces a loop of constant length by copies of its body.
void unrollFully(For* loop);

/// Cuts a loop into strips of at most `widest` iterations, and within each strip moves the loop
/// over its iterations inside every loop that does not depend on it. Legal if `canJam`. Returns the
/// loop over strips.
For* sinkStrips(For* loop, const Value& width, std::int64_t widest);

/// The same with strips of a fixed width, whose iterations are unrolled.
For* unrollAndJam(For* loop, std::int64_t width);

/// Whether the dependences allow both, and the loop's locals are small enough to copy for each
/// lane.
bool canJam(const For* loop, Dependences& dependences);

/// A loop over strips of `width` iterations. A whole strip runs `strip(first iteration)`, and the
/// last, short one runs `rest`, or without that the loop as it was.
For* inWholeStrips(For* loop, std::int64_t width, const std::function<Statements(Value)>& strip,
                   const std::function<Statements(Value)>& rest = nullptr);

/// Keeps in a scalar each element that an inner loop of `root` uses throughout.
int replaceElementsByScalars(For* root, DependenceSolver& solver);

/// A new loop over the same range, from the same place in the source. It gets its own index.
For* loopLike(const For* loop, const Value& lower, const Value& upper, const Statements& body);

}  // namespace weft
