// Offers each loop of a function to a transformation, outermost first, and wraps each result in
// the tests that make it safe.
#pragma once

#include "pass/pass.h"
#include "transform/loop/expand.h"
#include "transform/nest/nest.h"

namespace weft {

/// A nest in the hands of a transformation.
class Workbench {
 public:
  Workbench(Nest& nest, PassContext& context, DependenceSolver& solver);

  Nest& nest;
  PassContext& context;
  DependenceSolver& solver;
  /// Holds the nest's loop, and whatever it becomes.
  Block* region;
  Scratch scratch;
  /// The fast version is only taken for at least this many cycles of work.
  std::int64_t leastWork = 0;

  struct Action {
    const Node* source;
    std::string text;
    bool isParallel;
  };
  std::vector<Action> actions;

  /// Records, for `weft explain`, what was done to the source loop that `loop` stems from.
  void tell(const For* loop, const std::string& text, bool isParallel = false);

  /// Runs `change` on a copy of `loop`, in a block of its own. If it returns false, or throws
  /// WorkLimit, everything is as before.
  bool attempt(For* loop, const std::function<bool(For*)>& change);

  /// Whether the calls in `loop` may run in another order without changing errno.
  bool mayReorderCalls(const For* loop) const;

  /// Whether vectors would serve `loop` better than the scalar code that a back end may make of
  /// them.
  bool gainsFromVectors(const For* loop) const;
};

/// Transforms `Workbench::nest.loop`, or throws Obstacle.
using NestTransformation = std::function<void(Workbench&)>;

/// Returns the number of nests that were transformed, and gives every loop a verdict.
int versionNests(Function* function, PassContext& context, const NestTransformation& transform);

/// The same for one Loop, or for the fast version of one Versioned. Returns whether it applied.
bool versionNest(Stmt* stmt, PassContext& context, const NestTransformation& transform);

/// One memo serves the whole unit.
DependenceSolver& sharedSolver(PassContext& context);

}  // namespace weft
