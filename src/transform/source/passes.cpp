#include "transform/source/passes.h"

#include "transform/loop/passes.h"

namespace weft {

std::vector<Pass> sourcePasses() {
  using enum SourceTransformation::Order;
  const PassOption size = {"size", "Iterations along each side", "32", 1, 1 << 20};
  return {
      sourcePass("distribute", "Split loops between their cycles of dependences",
                 {"distributed", OuterFirst, distributeLoop, distributeNest}),
      sourcePass("allen-kennedy",
                 "Split nests at every level, and mark the loops that are then parallel",
                 {"split and marked at every level", OutermostOnly, applyAllenKennedy}),
      sourcePass("fuse", "Merge loops with the loops that follow them",
                 {"fused with the next loop", InnerFirst, fuseWithNext, fuseInsideNest}),
      sourcePass("interchange", "Exchange the two outer loops of perfect nests",
                 {"interchanged", OutermostOnly, interchangeLoop, interchangeNest}),
      sourcePass("reverse", "Run independent loops backwards",
                 {"reversed", OutermostOnly, reverseLoop, reverseNest}),
      sourcePass("skew", "Skew the second loop of perfect nests by the first",
                 {"skewed", OutermostOnly, skewLoop, skewNest},
                 {{"factor", "How far each row moves", "1", -64, 64}}),
      sourcePass("tile", "Tile the permutable outer loops of perfect nests",
                 {"tiled", OutermostOnly, tileLoop, tileNest}, {size}),
      sourcePass("strip-mine", "Cut loops into strips",
                 {"strip-mined", OutermostOnly, stripMineLoop, stripMineNest}, {size}),
      sourcePass("unroll", "Repeat the bodies of innermost loops",
                 {"unrolled", InnermostOnly, unrollLoop},
                 {{"factor", "How many times", "4", 2, 64}}),
      sourcePass("coarse-grain-parallelize", "Run the outermost independent loops on threads",
                 {"runs on threads", OutermostOnly, parallelizeCoarsely, parallelizeNestCoarsely}),
      sourcePass("hoist-invariants", "Compute before a loop what does not change in it",
                 {"invariants hoisted", InnerFirst, hoistInvariants}),
      sourcePass("scalarize", "Keep elements that a loop uses again and again in scalars",
                 {"scalarized", InnerFirst, scalarize}),
      sourcePass("isolate-statement",
                 "Run loops, or a picked statement, on copies of their array regions",
                 {"isolated", OutermostOnly, isolateStatement, nullptr, true}),
      sourcePass("eliminate-dead-code", "Remove code, declarations and types that have no effect",
                 {"dead code removed", WholeBody, eliminateDeadCode}),
      sourcePass("forward-substitute", "Replace scalars by the expressions that they were given",
                 {"values substituted", WholeBody, forwardSubstitute}),
      sourcePass("flatten", "Move declarations out of inner blocks, and dissolve those",
                 {"flattened", WholeBody, flatten}),
      sourcePass("inline", "Replace calls by the bodies of their callees",
                 {"calls inlined", WholeBody, inlineCalls},
                 {{"limit", "The most statements in a callee, unless the call is picked", "40", 1,
                   1 << 20}}),
  };
}

}  // namespace weft
