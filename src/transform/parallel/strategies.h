// The ways of speeding up a loop. Each returns whether it applied, and if not changes nothing.
// parallelize.cpp tries them in turn.
#pragma once

#include "transform/nest/versioning.h"

namespace weft {

/// Tries every strategy on `loop`, and with `orInside`, failing that, on the loops inside it.
bool planLoop(For* loop, Workbench& bench, bool orInside);

/// Distributes the loop until a contraction stands alone, and runs that in register blocks.
bool planRegisterBlocks(For* loop, Workbench& bench);

/// Tiles a nest whose outer loop is sequential, and runs the tiles in a pipeline. With
/// `needsContraction`, only if most tiles can then run in register blocks.
bool planTiles(For* loop, Workbench& bench, bool needsContraction);

/// Shares the iterations among threads, if they are independent apart from reductions.
bool planThreads(For* loop, Workbench& bench);

/// The same as vector lanes, once each iteration but the last has its own small scratch arrays.
bool planLocalArrays(For* loop, Workbench& bench);

/// The same, once each thread has its own copy of scratch arrays and histograms.
bool planPrivateArrays(For* loop, Workbench& bench);

/// Splits the loop around the one iteration that all the others depend on.
bool planSplit(For* loop, Workbench& bench);

/// Separates the statements that can run in parallel from those that cannot.
bool planDistribution(For* loop, Workbench& bench);

/// Moves an independent inner loop outwards, for threads.
bool planInterchange(For* loop, Workbench& bench);

/// For the loop of one iteration around array statements: fuses them, and plans each.
bool planStatements(For* once, Workbench& bench);

/// Runs bands of the rows of a recurrence in two dimensions as a pipeline.
bool planPipeline(For* loop, Workbench& bench);

/// Runs a recurrence in two dimensions along its diagonals, on a skewed copy of each tile.
bool planWavefront(For* loop, Workbench& bench);

constexpr std::int64_t kJammedRows = 8;

struct Improved {
  /// Stands where the loop stood, and is independent if that was.
  For* loop;
  /// Whether the loop itself changed, and not only those inside it.
  bool isRestructured;
};

/// Improves locality and vector use on one thread.
Improved planOneThread(For* loop, Workbench& bench);

/// The same for each loop directly inside `stmt`.
void planInnerLoops(const Stmt* stmt, Workbench& bench);

// Shared by the strategies.

/// Throws Obstacle if the loop is to be plain OpenMP, and cannot be.
void requirePortableThreads(const For* loop, const Workbench& bench);

/// Hands an independent loop with `work` cycles in all to the threads.
void markParallel(For* loop, const Value& work, Workbench& bench);

/// Whether a cell of a table takes longer than handing it from one thread or layout to another.
bool isCostlyRecurrence(const For* row, const Workbench& bench);

bool isIndependent(const For* loop, Workbench& bench);

/// Makes accumulators that live in scalars into array elements, so that contractions show.
void exposeContractions(For* loop, Workbench& bench);

/// Distributes inner loops first. Returns the pieces.
std::vector<For*> distributeFully(For* loop, DependenceSolver& solver);

}  // namespace weft
