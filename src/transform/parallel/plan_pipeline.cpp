// A sweep in which each point needs its neighbours before it, with a body too large to schedule
// statement by statement. Each thread takes a band of rows, a few columns behind the one before.
#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/loop/loops.h"
#include "transform/parallel/strategies.h"

namespace weft {
namespace {

constexpr std::int64_t kStagesPerWorker = 6;
/// Shorter bodies wait on their own recurrence, which tiles handle better.
constexpr std::int64_t kFewestOperations = 60;

}  // namespace

bool planPipeline(For* original, Workbench& bench) {
  const std::vector<For*> nest = perfectNest(original);
  if (nest.size() < 2 || !loopsAround(original).empty() ||
      operationsIn(nest[1]->body()) < kFewestOperations)
    return false;
  const VariableSet changed = changedVariables(original);
  const bool isRectangle = isInvariant(nest[1]->lower(), changed) &&
                           isInvariant(nest[1]->upper(), changed) && original->step() == 1 &&
                           nest[1]->step() == 1;
  if (Dependences dependences(original, bench.solver);
      !isRectangle || !isFullyPermutable(dependences, 2))
    return false;

  const Builder b(original);
  Statements& sizes = bench.scratch.preparation;
  const Value workers = bench.context.settings.reversesSchedule
                            ? b.integer(3)
                            : b.intrinsic(IntrinsicOp::Workers, indexType(original->arena()));
  const Value height = b.let(sizes, "height", maximum(ceilDivide(tripsOf(original), workers), 1));
  const Value width =
      b.let(sizes, "width",
            maximum(ceilDivide(tripsOf(nest[1]), (workers - 1) * (2 * kStagesPerWorker) + 1), 1));
  const auto part = [](const For* loop, const Value& number, const Value& size,
                       const Statements& body) {
    const Value start = Value(loop->lower()) + number * size;
    return loopLike(loop, start, minimum(start + size, loop->upper()), body);
  };
  const Value work = workOf(original);
  const bool isBackwards = runsBackwards(original);
  for (const For* loop : {nest[0], nest[1]}) bench.tell(loop, "runs as a pipeline of bands", true);
  For* bands = b.loop("band", 0, ceilDivide(tripsOf(original), height), [&](const Value& band) {
    return Statements{
        b.loop("stage", 0, ceilDivide(tripsOf(nest[1]), width), [&](const Value& stage) {
          return Statements{Await::make(original->arena(), stage),
                            part(original, band, height,
                                 {part(nest[1], stage, width, nest[1]->body()->statements())}),
                            Advance::make(original->arena(), stage)};
        })};
  });
  bands->setSchedule(Schedule::Pipeline);
  bands->setWork(work);
  if (isBackwards) bands->addToAnnotations(Note::make(original->arena(), "backwards", ""));
  original->replaceWith(bands);
  return true;
}

}  // namespace weft
