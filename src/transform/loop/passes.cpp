#include "transform/loop/passes.h"

#include "ir/queries.h"
#include "ir/walk.h"
#include "transform/loop/loops.h"
#include "transform/nest/versioning.h"

namespace weft {
namespace {

/// `change` returns whether it applied.
int reorderNests(Function* function, PassContext& context, const std::string& action,
                 const std::function<bool(For*, Dependences&, DependenceSolver&)>& change) {
  return versionNests(function, context, [&](Workbench& bench) {
    For* loop = bench.nest.loop;
    if (!bench.mayReorderCalls(loop))
      throw Obstacle{"its calls set errno in an order that matters",
                     "compile with -fno-math-errno"};
    bench.tell(loop, action);
    Dependences dependences(loop, bench.solver);
    if (!change(loop, dependences, bench.solver)) throw Obstacle{"it cannot be " + action};
  });
}

void refuseAt(const std::optional<Dependence>& dependence) {
  if (dependence) throw Obstacle{dependence->describe()};
}

}  // namespace

int normalizeLoops(Function* function, PassContext& context) {
  return versionNests(function, context,
                      [](Workbench& bench) { bench.tell(bench.nest.loop, "normalized"); });
}

int interchangeLoops(Function* function, PassContext& context) {
  return reorderNests(function, context, "interchanged",
                      [](For* loop, Dependences& dependences, DependenceSolver&) {
                        if (perfectNest(loop).size() < 2) return false;
                        refuseAt(forbidsPermutation(dependences, {1, 0}));
                        return permute(loop, {1, 0}) != nullptr;
                      });
}

int reverseLoops(Function* function, PassContext& context) {
  return reorderNests(function, context, "reversed",
                      [](For* loop, Dependences& dependences, DependenceSolver&) {
                        refuseAt(dependences.findCarried());
                        reverse(loop);
                        return true;
                      });
}

int skewLoops(Function* function, PassContext& context) {
  return reorderNests(function, context, "skewed", [&](For* loop, Dependences&, DependenceSolver&) {
    const std::vector<For*> nest = perfectNest(loop);
    if (nest.size() >= 2) skew(nest[1], loop->index(), context.pass.number("factor"));
    return nest.size() >= 2;
  });
}

int tileLoops(Function* function, PassContext& context) {
  return reorderNests(
      function, context, "tiled", [&](For* loop, Dependences& dependences, DependenceSolver&) {
        std::size_t depth = perfectNest(loop).size();
        while (depth >= 2 && !isFullyPermutable(dependences, depth)) --depth;
        return depth >= 2 && tile(loop, std::vector(depth, context.pass.number("size"))) != nullptr;
      });
}

int distributeLoops(Function* function, PassContext& context) {
  return reorderNests(function, context, "distributed",
                      [](For* loop, Dependences&, DependenceSolver& solver) {
                        return distribute(loop, solver).size() > 1;
                      });
}

int fuseLoops(Function* function, PassContext& context) {
  return reorderNests(
      function, context, "fused inside", [](For* loop, Dependences&, DependenceSolver& solver) {
        bool hasFused = false;
        For* previous = nullptr;
        for (Stmt* stmt : loop->body()->statements()) {
          For* fused = previous && is<For>(stmt) ? fuse(previous, as<For>(stmt), solver) : nullptr;
          hasFused |= fused != nullptr;
          previous = fused ? fused : as<For>(stmt);
        }
        return hasFused;
      });
}

int jamLoops(Function* function, PassContext& context) {
  return reorderNests(function, context, "unrolled and jammed",
                      [&](For* loop, Dependences& dependences, DependenceSolver&) {
                        return holds<For>(loop->body()) && canJam(loop, dependences) &&
                               unrollAndJam(loop, context.pass.number("width")) != nullptr;
                      });
}

}  // namespace weft
