// The scalar passes. Each takes a function body or a detached block, keeps its meaning, and
// returns the number of changes. Each is in the file of its name.
#pragma once

#include "ir/nodes.h"

namespace weft {

/// Whether a later run-time test will show that different arrays do not overlap. Passes may then
/// move a load across a store to another array.
enum class Overlap : std::uint8_t { Possible, RuledOut };

/// Evaluates constant expressions and branches, and turns pointer arithmetic into subscripts.
int foldConstants(Block* root);

/// Evaluates constant expressions of more than 64 bits.
int foldLargeConstants(Block* root);

/// Replaces scalars by the constants, index arithmetic and addresses that they hold.
int propagateValues(Block* root, Overlap overlap);

/// Removes assignments to scalars that nobody reads, and what becomes empty.
int removeDeadAssignments(Block* root);

/// The three above, until nothing changes.
int simplifyScalars(Block* root, Overlap overlap);

/// Copies small records and arrays a member at a time, and gives each member of a local one a
/// variable of its own, if its subscripts are all constants. Expressions must be free of side
/// effects.
int splitAggregates(Block* root);

/// Gives each iteration its own copy of the scalars that carry nothing into or out of it.
int privatizeScalars(Block* root);

/// Turns a Loop into a For if its trip count is known when it starts. The loop must have no setup,
/// step or jump, as after `sequenceSideEffects`. Where wrap-around could change the count, a
/// Require before the new loop rules it out. The bound is taken to stay as it is even if it is
/// loaded from memory; the caller must check that.
bool countLoop(Loop* loop);

/// Computes from the index each scalar that changes by the same amount in every iteration.
int substituteInductions(For* loop);

/// If each iteration exchanges pointers, as between the buffers of two time steps, repeats the body
/// until they are back where they were. Each copy can then name its buffers directly.
bool unrollRotation(For* loop);

}  // namespace weft
