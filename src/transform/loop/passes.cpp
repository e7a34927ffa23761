#include "transform/loop/passes.h"

#include "ir/queries.h"
#include "ir/walk.h"
#include "transform/loop/loops.h"

namespace weft {
namespace {

/// `change` returns whether it applied.
void reorder(Workbench& bench, const std::string& action,
             const std::function<bool(For*, Dependences&)>& change) {
  For* loop = bench.nest.loop;
  if (!bench.mayReorderCalls(loop))
    throw Obstacle{"its calls set errno in an order that matters", "compile with -fno-math-errno"};
  bench.tell(loop, action);
  Dependences dependences(loop, bench.solver);
  if (!change(loop, dependences)) throw Obstacle{"it cannot be " + action};
}

}  // namespace

int normalizeLoops(Function* function, PassContext& context) {
  return versionNests(function, context,
                      [](Workbench& bench) { bench.tell(bench.nest.loop, "normalized"); });
}

int jamLoops(Function* function, PassContext& context) {
  return versionNests(function, context, [&](Workbench& bench) {
    reorder(bench, "unrolled and jammed", [&](For* loop, Dependences& dependences) {
      return holds<For>(loop->body()) && canJam(loop, dependences) &&
             unrollAndJam(loop, context.pass.number("width")) != nullptr;
    });
  });
}

void interchangeNest(Workbench& bench) {
  reorder(bench, "interchanged", [](For* loop, Dependences& dependences) {
    return perfectNest(loop).size() >= 2 && !forbidsPermutation(dependences, {1, 0}) &&
           permute(loop, {1, 0}) != nullptr;
  });
}

void reverseNest(Workbench& bench) {
  reorder(bench, "reversed", [](For* loop, Dependences& dependences) {
    return !dependences.findCarried() && (reverse(loop), true);
  });
}

void skewNest(Workbench& bench) {
  reorder(bench, "skewed", [&](For* loop, Dependences&) {
    const std::vector<For*> nest = perfectNest(loop);
    if (nest.size() >= 2) skew(nest[1], loop->index(), bench.context.pass.number("factor"));
    return nest.size() >= 2;
  });
}

void tileNest(Workbench& bench) {
  reorder(bench, "tiled", [&](For* loop, Dependences& dependences) {
    std::size_t depth = perfectNest(loop).size();
    while (depth >= 2 && !isFullyPermutable(dependences, depth)) --depth;
    return depth >= 2 &&
           tile(loop, std::vector(depth, bench.context.pass.number("size"))) != nullptr;
  });
}

void stripMineNest(Workbench& bench) {
  bench.tell(bench.nest.loop, "strip-mined");
  tile(bench.nest.loop, {bench.context.pass.number("size")});
}

void distributeNest(Workbench& bench) {
  reorder(bench, "distributed",
          [&](For* loop, Dependences&) { return distribute(loop, bench.solver).size() > 1; });
}

void fuseInsideNest(Workbench& bench) {
  reorder(bench, "fused inside", [&](For* loop, Dependences&) {
    bool hasFused = false;
    For* previous = nullptr;
    for (Stmt* stmt : loop->body()->statements()) {
      For* fused =
          previous && is<For>(stmt) ? fuse(previous, as<For>(stmt), bench.solver) : nullptr;
      hasFused |= fused != nullptr;
      previous = fused ? fused : as<For>(stmt);
    }
    return hasFused;
  });
}

}  // namespace weft
