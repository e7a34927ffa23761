// The policy for locality and vectors within one thread.
#include <numeric>

#include "analysis/effects/library.h"
#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/loop/loops.h"
#include "transform/loop/simplify.h"
#include "transform/loop/specialize.h"
#include "transform/parallel/reductions.h"
#include "transform/parallel/strategies.h"
#include "transform/vector/lane_expressions.h"
#include "transform/vector/lanes.h"
#include "transform/vector/stage_rows.h"

namespace weft {
namespace {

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

/// The host makes good vectors of a row of pairs, such as complex numbers.
Stride strideOfElement(const Node* place, const For* loop) {
  const auto* part = as<Member>(place);
  const bool isOfPair = part && cast<Record>(part->field()->parent())->fields().size() == 2;
  return strideOf(isOfPair ? part->base() : cast<Expr>(place), loop->index());
}

bool jumpsAround(const Node* body, const For* loop) {
  return findNode(body, [&](Node* node) {
           return isMemoryAccess(node) && strideOfElement(node, loop) == Stride::Other;
         }) != nullptr;
}

/// Whether some access walks along a row with one loop, and from row to row with the other.
bool crosses(const Node* body, const For* along, const For* across) {
  return findNode(body, [&](Node* node) {
           return isMemoryAccess(node) &&
                  strideOf(as<Expr>(node), along->index()) == Stride::Unit &&
                  strideOf(as<Expr>(node), across->index()) == Stride::Other;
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
  if (dependences.isTiledByHand()) return nullptr;
  if (isIndependent(loop, bench)) {
    // Threads need an independent loop to stay outermost.
    const auto shared = std::find_if(order.begin(), order.end() - 1, [&](int level) {
      return (level == order[0] || !isShort(nest[level])) &&
             std::ranges::all_of(dependences.all(), [&](const Dependence& dependence) {
               return dependence.directions[level].isEqual();
             });
    });
    if (shared == order.end() - 1) return nullptr;
    std::rotate(order.begin(), shared, shared + 1);
  }
  if (forbidsPermutation(dependences, order)) return nullptr;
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
    works = std::ranges::all_of(std::array{as<For>(parts[0]), as<For>(parts[2])},
                                [&](For* part) { return isIndependent(part, bench); });
    for (const int at : {0, 2}) {
      if (works && !isTrial) planOneThread(as<For>(parts[at]), bench);
    }
    return works && !isTrial;
  });
  return works;
}

/// The host will not run both sides of a branch if one could raise a flag, or loads a pointer.
bool branchesOverArithmetic(const For* loop) {
  const VariableSet changed = changedVariables(loop);
  return findNode(loop->body(), [&](Node* node) {
           const bool isRisky = is<Binary>(node)
                                    ? is<FloatType>(as<Expr>(node)->type())
                                    : isLoad(node) && is<PointerType>(as<Expr>(node)->type());
           const If* branch = isRisky ? enclosing<If>(enclosing<Stmt>(node)) : nullptr;
           return branch && isWithin(branch, loop) && !isInvariant(branch->condition(), changed);
         }) != nullptr;
}

/// Whether the host is likely to leave an innermost loop scalar, or to run it slowly.
bool isSlow(const Stmt* inner, Workbench& bench) {
  auto* loop = as<For>(inner);
  if (loop == nullptr || isWindow(loop) || jumpsAround(loop->body(), loop) ||
      branchesOverArithmetic(loop))
    return true;
  VariableSet sums;
  for (const CarriedScalar& scalar : carriedScalarsOf(loop, bench.context.unit->mayReassociate())) {
    if (scalar.use == CarriedScalar::Use::Accumulated ||
        scalar.use == CarriedScalar::Use::LastValue || is<IntegerType>(scalar.variable->type()))
      sums.insert(scalar.variable);
  }
  const bool callsLibrary = std::ranges::any_of(collect<Call>(loop), [&](const Call* call) {
    if (isMathCall(call, "sqrt")) return bench.context.unit->mathSetsErrno();
    return LaneExpressions::hasVectorForm(call) && is<FloatType>(call->type()) &&
           !isMathCall(call, "fabs") && !isMathCall(call, "copysign");
  });
  Dependences dependences(loop, bench.solver);
  const std::optional<Dependence> worst = dependences.findCarried(sums);
  const bool isRecurrence = worst && worst->isFlow();
  return callsLibrary || (isRecurrence && !splitForVectors(loop, bench, true));
}

bool storesAlongRow(const For* loop) {
  return findNode(loop->body(), [&](Node* node) {
           return isMemoryAccess(node) && !isLoad(node) &&
                  strideOfElement(node, loop) == Stride::Unit;
         }) != nullptr;
}

/// Whether the loop walks along a row, and may have to treat its ends apart.
bool isStencilRow(const For* loop, Workbench& bench) {
  const auto hasBorder = [](Node* node) {
    return is<Select, If>(node) || (is<Expr>(node) && asResidue(as<Expr>(node)));
  };
  return !isShort(loop) && findNode(loop, hasBorder) && collect<Expr>(loop).size() < 5000 &&
         storesAlongRow(loop) && isIndependent(loop, bench);
}

/// Whether an inner loop waits on floating-point results of its own earlier iterations.
bool holdsRecurrence(const For* loop, Workbench& bench) {
  return std::ranges::any_of(collect<For>(loop->body()), [&](const For* inner) {
    if (depthOf(inner) > 1) return false;
    VariableSet sums;
    for (const CarriedScalar& scalar : carriedScalarsOf(inner, true)) sums.insert(scalar.variable);
    Dependences dependences(inner, bench.solver);
    const std::optional<Dependence> worst = dependences.findCarried(sums);
    return worst && worst->isFlow() && is<FloatType>(worst->sink->place->type()) &&
           worst->sink->isAffine();
  });
}

/// Whether `loop` is the nearest good candidate for lanes around a slow innermost loop.
bool holdsSlowLoop(const For* loop, Workbench& bench) {
  const auto isCandidate = [&](const For* between) {
    Dependences dependences(between, bench.solver);
    if (isWindow(between)) return false;
    if (!dependences.findCarried()) return true;
    const std::optional<LanePlan> plan = planLanes(between, dependences);
    return plan && plan->scattered == 0;
  };
  const auto isDeepAndSlow = [&](const Stmt* node) {
    if (!is<For, Loop>(node) || depthOf(node) != 1) return false;
    // Such a loop makes better lanes itself.
    const auto* row = as<For>(node);
    if (row && !isWindow(row) && storesAlongRow(row) && !jumpsAround(row->body(), row) &&
        isIndependent(row, bench))
      return false;
    if (row && isStencilRow(row, bench)) return false;
    int depth = 1;
    for (const Node* above = node; above != loop; above = above->parent())
      depth += is<For, Loop>(above) ? 1 : 0;
    return depth == depthOf(loop) && isSlow(node, bench);
  };
  std::int64_t ownWeight = 0;
  std::int64_t othersWeight = 0;
  for (const Stmt* node : collect<Stmt>(loop->body())) {
    if (!isDeepAndSlow(node)) continue;
    const bool hasNearer = std::ranges::any_of(loopsAround(node, loop->body()), isCandidate);
    (hasNearer ? othersWeight : ownWeight) += operationsIn(node->blocks()[0]) + 1;
  }
  return ownWeight > 2 * othersWeight;
}

/// Runs the loop in vector lanes if its operations outweigh each scattered one by `factor`.
For* runInLanes(For* original, double factor, Workbench& bench) {
  constexpr double kLeastGain = 8;
  For* strips = nullptr;
  const auto convert = [&](For* loop) {
    stepCountersTogether(loop);
    const bool isStaged = stageRows(loop, bench.solver, bench.scratch) > 0;
    Dependences dependences(loop, bench.solver);
    const std::optional<LanePlan> plan = planLanes(loop, dependences);
    if (!plan ||
        plan->operations - plan->calls < (factor * plan->scattered) + plan->calls + kLeastGain)
      return false;
    bench.tell(loop, isStaged
                         ? "iterations run as vector lanes, over transposed copies of their rows"
                         : "iterations run as vector lanes");
    strips =
        vectorizeLanes(loop, *plan, bench.context.machine, bench.context.unit->mathSetsErrno());
    return true;
  };
  return bench.gainsFromVectors(original) && bench.attempt(original, convert) ? strips : nullptr;
}

/// Runs several iterations of an outer loop side by side. Returns the new loop, or null.
For* runSideBySide(For* loop, Workbench& bench) {
  const bool isFree = isIndependent(loop, bench);
  if (constantOf(tripsOf(loop)).value_or(kJammedRows) < kJammedRows) return nullptr;
  if (depthOf(loop) > 1 ? !holdsSlowLoop(loop, bench) : !isSlow(loop, bench)) return nullptr;

  const std::vector<For*> inner = collect<For>(loop->body());
  const bool walksColumns =
      isFree && !holds<Loop>(loop) && std::ranges::any_of(inner, [&](const For* each) {
        return depthOf(each) == 1 && !isWindow(each) && crosses(each->body(), loop, each) &&
               !holds<Call, If>(each) && !jumpsAround(each->body(), loop) &&
               !mentions(each->lower(), loop->index()) && !mentions(each->upper(), loop->index());
      });
  if (Dependences before(loop, bench.solver); walksColumns && canJam(loop, before)) {
    bench.tell(loop, "cut into strips, with the loop over each strip innermost as vectors");
    const Value share =
        (Value(loop->upper()) - loop->lower()) / (kStrips * kNarrowestStrip) * kNarrowestStrip;
    return sinkStrips(loop, minimum(maximum(share, kNarrowestStrip), kWidestStrip), kWidestStrip);
  }
  replaceElementsByScalars(loop, bench.solver);
  const bool isWorthJamming = std::ranges::any_of(inner, [&](const For* each) {
    return each->parent() == loop->body() && !isUneven(loop) && operationsIn(each->body()) < 60 &&
           !holds<Call, If>(each) &&
           (!isIndependent(each, bench) || crosses(each->body(), loop, each)) &&
           carriedScalarsOf(each, false).empty();
  });
  if (For* strips = runInLanes(loop,
                               isWorthJamming                 ? 5
                               : holdsRecurrence(loop, bench) ? 1
                                                              : 2.5,
                               bench))
    return strips;
  if (Dependences dependences(loop, bench.solver); !isWorthJamming || !canJam(loop, dependences))
    return nullptr;
  bench.tell(loop, "unrolled and jammed");
  return unrollAndJam(loop, kJammedRows);
}

/// Tiles a pair of loops that each walk one array along its rows and another along its columns.
For* tileTranspose(For* loop, Workbench& bench) {
  const std::vector<For*> nest = perfectNest(loop);
  const Block* body = nest.back()->body();
  if (nest.size() != 2 || depthOf(loop) != 2 || isShort(nest[0]) || isShort(nest[1]))
    return nullptr;
  if (!crosses(body, nest[0], nest[1]) || !crosses(body, nest[1], nest[0])) return nullptr;
  Dependences dependences(loop, bench.solver);
  if (!isFullyPermutable(dependences, 2)) return nullptr;
  For* tiled = tile(loop, {kTransposeTile, kTransposeTile});
  if (tiled != nullptr) bench.tell(tiled, "tiled");
  return tiled;
}

bool suitsSimd(const For* loop) {
  const bool callsLibrary = findNode(loop, [](Node* node) {
    return is<Call>(node) && !isMathCall(node, "fabs") && !isMathCall(node, "abs");
  });
  return loop->step() == 1 && !callsLibrary && !isShort(loop) &&
         std::ranges::all_of(collect<Variable>(loop), isScalar, &Variable::type);
}

/// Makes a vector loop of one that carries only floating-point extremes, unless a tie between zeros
/// of two signs could show the order. Fortran leaves that open.
bool vectorizeExtremes(For* loop, Workbench& bench) {
  if (depthOf(loop) > 1 || !suitsSimd(loop) || bench.context.settings.isPortable) return false;
  const std::vector<CarriedScalar> scalars = carriedScalarsOf(loop, false);
  VariableSet extremes;
  for (const CarriedScalar& scalar : scalars) {
    const bool isStrict = scalar.op == BinaryOp::Less || scalar.op == BinaryOp::Greater;
    if (scalar.use != CarriedScalar::Use::Extreme || !isStrict ||
        !is<FloatType>(scalar.variable->type()) || !findNote(scalar.variable, kPartialNote) ||
        !(isFortran(bench.context.unit) || takesOnlyMagnitudes(loop, scalar.variable)))
      return false;
    extremes.insert(scalar.variable);
  }
  if (scalars.empty() || Dependences(loop, bench.solver).findCarried(extremes)) return false;
  for (const CarriedScalar& scalar : scalars) {
    loop->addToReductions(
        Reduction::make(loop->arena(), scalar.variable,
                        scalar.op == BinaryOp::Less ? BinaryOp::Min : BinaryOp::Max));
  }
  loop->setSchedule(Schedule::Simd);
  return true;
}

}  // namespace

Improved planOneThread(For* original, Workbench& bench) {
  if (original->step() != 1) return {original, false};
  if (!bench.mayReorderCalls(original))
    return planInnerLoops(original, bench), Improved{original, false};
  For* permuted = permuteForLocality(original, bench);
  For* loop = permuted ? permuted : original;
  if (!bench.context.settings.isPortable) unrollShortLoops(loop);
  if (depthOf(loop) == 1 && enclosing<For>(loop)) hoistSubscriptParts(loop);
  if (vectorizeExtremes(loop, bench)) return {loop, false};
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
    if (!bench.context.settings.isPortable && bench.mayReorderCalls(inner) && !isShort(inner))
      unrollShortLoops(inner);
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
