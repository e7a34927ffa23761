// The policy for locality and vectors within one thread.
#include <numeric>

#include "analysis/effects/library.h"
#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/loop/loops.h"
#include "transform/loop/specialize.h"
#include "transform/parallel/reductions.h"
#include "transform/parallel/strategies.h"
#include "transform/vector/lanes.h"

namespace weft {
namespace {

constexpr std::int64_t kJammedRows = 8;
constexpr std::int64_t kLongestUnrolled = 4;
constexpr std::int64_t kWidestWindow = 12;
constexpr std::int64_t kTransposeTile = 32;
constexpr std::int64_t kNarrowestStrip = 32;
constexpr std::int64_t kWidestStrip = 256;
constexpr std::int64_t kStrips = 16;

bool isShort(const For* loop) {
  return constantOf(tripsOf(loop)).value_or(INT64_MAX) <= kLongestUnrolled;
}

/// A loop over a few neighbours, such as from `-radius` to `radius`.
bool isWindow(const For* loop) {
  return constantOf(tripsOf(loop)).value_or(INT64_MAX) <= kWidestWindow ||
         (!is<IntConstant>(loop->lower()) &&
          constantOf(normalized(Value(loop->lower()) + loop->upper())) == 1);
}

bool jumpsAround(const Node* body, const For* loop) {
  return findNode(body, [&](Node* node) {
           return isMemoryAccess(node) && strideOf(as<Expr>(node), loop->index()) == Stride::Other;
         }) != nullptr;
}

/// Orders a perfect nest so that the loop that touches the fewest cache lines is innermost.
/// Returns null if it stays as it is.
For* permuteForLocality(For* loop, Workbench& bench) {
  const std::vector<For*> nest = perfectNest(loop);
  const Block* body = nest.back()->body();
  if (nest.size() < 2 || depthOf(body) > 0 || isShort(nest.back())) return nullptr;
  const auto cost = [&](int level) {
    return isShort(nest[level]) ? INT32_MAX : linesPerIteration(body, nest[level]);
  };
  std::vector<int> order(nest.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), cost);
  // The original order may have been chosen for reasons that the model does not see.
  if (2 * cost(order.back()) > cost(static_cast<int>(nest.size()) - 1)) return nullptr;
  Dependences dependences(loop, bench.solver);
  if (dependences.isTiledByHand() || forbidsPermutation(dependences, order)) return nullptr;
  const bool staysIndependent = std::ranges::none_of(
      dependences.all(),
      [&](const Dependence& dependence) { return !dependence.directions[order[0]].isEqual(); });
  if (!staysIndependent && isIndependent(loop, bench)) return nullptr;
  For* permuted = permute(loop, order);
  if (permuted == nullptr) return nullptr;
  bench.tell(permuted, "interchanged for locality");
  return permuted;
}

/// Splits an innermost loop around the one element that keeps it from being a vector loop.
/// With `isTrial`, only says whether that would work.
bool splitForVectors(For* loop, Workbench& bench, bool isTrial) {
  const auto point = crossingPointOf(loop, bench.solver);
  bool works = false;
  if (!point) return false;
  bench.attempt(loop, [&](For* copy) {
    const Statements parts = splitAt(copy, *point);
    works = std::ranges::all_of(std::array{as<For>(parts[0]), as<For>(parts[2])}, [&](For* part) {
      part->setSchedule(Schedule::Simd);
      return isIndependent(part, bench);
    });
    return works && !isTrial;
  });
  return works;
}

/// Whether the host is likely to leave an innermost loop scalar, or to run it slowly.
bool isSlow(const Stmt* inner, Workbench& bench) {
  auto* loop = as<For>(inner);
  if (loop == nullptr || isWindow(loop) || jumpsAround(loop->body(), loop)) return true;
  VariableSet sums;
  for (const CarriedScalar& scalar : carriedScalarsOf(loop, bench.context.unit->mayReassociate()))
    sums.insert(scalar.variable);
  const bool setsErrno = bench.context.unit->mathSetsErrno() &&
                         std::ranges::any_of(collect<Call>(loop), [](const Call* call) {
                           return isMathCall(call, "sqrt");
                         });
  Dependences dependences(loop, bench.solver);
  const std::optional<Dependence> worst = dependences.findCarried(sums);
  const bool isRecurrence = worst && worst->isFlow();
  return setsErrno || (isRecurrence && !splitForVectors(loop, bench, true));
}

/// Whether `loop` is the nearest candidate for lanes around a slow innermost loop.
bool holdsSlowLoop(const For* loop, Workbench& bench) {
  return std::ranges::any_of(collect<Stmt>(loop->body()), [&](const Stmt* node) {
    if (!is<For, Loop>(node) || depthOf(node) != 1 ||
        depthOf(loop) != 2 + std::ssize(loopsAround(node, loop->body())))
      return false;
    return isSlow(node, bench) &&
           std::ranges::none_of(loopsAround(node, loop->body()), [&](const For* between) {
             Dependences dependences(between, bench.solver);
             return !dependences.findCarried() || laneCostsOf(between, dependences);
           });
  });
}

/// Runs several iterations of an outer loop side by side. Returns the new loop, or null.
For* runSideBySide(For* loop, Workbench& bench) {
  for (const std::vector<For*> inner = collect<For>(loop->body());
       For * each : std::vector(inner.rbegin(), inner.rend())) {
    if (isShort(each) && collect<Expr>(each).size() < 400) unrollFully(each);
  }
  const bool isTuned = !bench.context.settings.isPortable;
  const bool isFree = isIndependent(loop, bench);
  if (constantOf(tripsOf(loop)).value_or(kJammedRows) < kJammedRows) return nullptr;
  if (depthOf(loop) > 1 ? !holdsSlowLoop(loop, bench) : !isSlow(loop, bench)) return nullptr;

  const std::vector<For*> inner = collect<For>(loop->body());
  const bool walksColumns =
      isFree && !holds<Loop>(loop) && std::ranges::any_of(inner, [&](const For* each) {
        return depthOf(each) == 1 && !isWindow(each) && jumpsAround(each->body(), each) &&
               !jumpsAround(each->body(), loop) && !mentions(each->lower(), loop->index()) &&
               !mentions(each->upper(), loop->index());
      });
  if (Dependences before(loop, bench.solver); walksColumns && canJam(loop, before)) {
    bench.tell(loop, "cut into strips, with the loop over each strip innermost as vectors");
    const Value share =
        (Value(loop->upper()) - loop->lower()) / (kStrips * kNarrowestStrip) * kNarrowestStrip;
    return sinkStrips(loop, minimum(maximum(share, kNarrowestStrip), kWidestStrip), kWidestStrip);
  }
  replaceElementsByScalars(loop, bench.solver);
  Dependences dependences(loop, bench.solver);
  const std::optional<LaneCosts> costs = isTuned ? laneCostsOf(loop, dependences) : std::nullopt;
  if (costs && costs->operations - costs->calls >=
                   (5 * costs->scattered) + costs->calls + (depthOf(loop) > 1 ? 0 : 12)) {
    bench.tell(loop, "iterations run as vector lanes");
    return vectorizeLanes(loop, bench.solver, bench.context.machine,
                          bench.context.unit->mathSetsErrno());
  }
  const bool isWorthJamming = std::ranges::any_of(inner, [&](const For* each) {
    return each->parent() == loop->body() && !isUneven(loop) && operationsIn(each->body()) < 60 &&
           !holds<Call, If>(each) &&
           (!isIndependent(each, bench) || jumpsAround(each->body(), each)) &&
           carriedScalarsOf(each, false).empty();
  });
  if (!isWorthJamming || !canJam(loop, dependences)) return nullptr;
  bench.tell(loop, "unrolled and jammed");
  return unrollAndJam(loop, kJammedRows);
}

/// Tiles a pair of loops that each walk one array along its rows and another along its columns.
For* tileTranspose(For* loop, Workbench& bench) {
  const std::vector<For*> nest = perfectNest(loop);
  const Block* body = nest.back()->body();
  if (nest.size() != 2 || depthOf(loop) != 2 || isShort(nest[0]) || isShort(nest[1]))
    return nullptr;
  const auto crosses = [&](const For* along, const For* across) {
    return findNode(body, [&](Node* node) {
             return isMemoryAccess(node) &&
                    strideOf(as<Expr>(node), along->index()) == Stride::Unit &&
                    strideOf(as<Expr>(node), across->index()) == Stride::Other;
           }) != nullptr;
  };
  if (!crosses(nest[0], nest[1]) || !crosses(nest[1], nest[0])) return nullptr;
  Dependences dependences(loop, bench.solver);
  if (!isFullyPermutable(dependences, 2)) return nullptr;
  For* tiled = tile(loop, {kTransposeTile, kTransposeTile});
  if (tiled != nullptr) bench.tell(tiled, "tiled");
  return tiled;
}

/// Whether the loop walks along a row, with at most a window's loops inside it.
bool isStencilRow(const For* loop, Workbench& bench) {
  return !isShort(loop) && holds<Select, If>(loop) && collect<Expr>(loop).size() < 1500 &&
         findNode(
             loop->body(),
             [&](Node* node) {
               return isMemoryAccess(node) && !isLoad(node) &&
                      strideOf(as<Expr>(node), loop->index()) == Stride::Unit;
             }) &&
         isIndependent(loop, bench);
}

bool suitsSimd(const For* loop) {
  return loop->step() == 1 && !holds<Call>(loop) && !isShort(loop) &&
         std::ranges::all_of(collect<Variable>(loop), isScalar, &Variable::type);
}

}  // namespace

Improved planOneThread(For* original, Workbench& bench) {
  if (!bench.mayReorderCalls() || original->step() != 1) return {original, false};
  For* permuted = permuteForLocality(original, bench);
  For* loop = permuted ? permuted : original;
  For* changed = tileTranspose(loop, bench);
  if (changed == nullptr) {
    const bool isKept = bench.attempt(loop, [&](For* copy) {
      changed = runSideBySide(copy, bench);
      return changed != nullptr;
    });
    if (!isKept) changed = nullptr;
  }
  if (changed != nullptr) return {changed, true};

  if (depthOf(loop) == 1 && suitsSimd(loop) && isIndependent(loop, bench))
    loop->setSchedule(Schedule::Simd);
  planInnerLoops(loop, bench);
  return {loop, permuted != nullptr};
}

void planInnerLoops(const Stmt* stmt, Workbench& bench) {
  for (For* inner : outermost<For>(stmt)) {
    if (For* middle = isStencilRow(inner, bench) ? peelBorders(inner) : nullptr) {
      bench.tell(middle, "borders peeled");
      inner = middle;
    }
    inner = planOneThread(inner, bench).loop;
    if (depthOf(inner) == 1 && inner->schedule() == Schedule::Sequential && suitsSimd(inner))
      splitForVectors(inner, bench, false);
  }
}

}  // namespace weft
