// A loop policy of one's own: tile what can be tiled, and share the outermost tiles among threads.
#include "analysis/summary/work.h"
#include "pass/plugin.h"
#include "transform/loop/loops.h"
#include "transform/parallel/strategies.h"

using namespace weft;

// The nest arrives in normal form, and Weft guards the result with the tests that it needs.
static void tileAndShare(Workbench& bench) {
  For* loop = bench.nest.loop;
  const std::size_t depth = perfectNest(loop).size();
  Dependences dependences(loop, bench.solver);
  if (const auto carried = dependences.findCarried()) throw Obstacle{carried->describe()};
  if (depth < 2 || !isFullyPermutable(dependences, depth) || !bench.mayReorderCalls(loop))
    throw Obstacle{"it is not a permutable nest"};

  const Value work = workOf(loop);
  const std::int64_t size = bench.context.pass.number("size");
  bench.tell(loop, "cut into tiles of " + std::to_string(size));
  For* tiles = tile(loop, std::vector(depth, size));
  if (tiles == nullptr) throw Obstacle{"its bounds are not known"};
  markParallel(tiles, work, bench);
}

WEFT_PLUGIN(registry) {
  registry.add(
      {.name = "tile-and-share",
       .summary = "Run the tiles of permutable nests on threads",
       .run = [](Function* function,
                 PassContext& context) { return versionNests(function, context, tileAndShare); },
       .options = {{"size", "Iterations along each side", "16", 2, 1024}},
       .readsOtherFunctions = true});
}
