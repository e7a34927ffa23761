#include "transform/parallel/parallelize.h"

#include <fmt/core.h>

#include "analysis/profile/counts.nodes.h"
#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/loop/loops.h"
#include "transform/loop/specialize.h"
#include "transform/parallel/private_arrays.h"
#include "transform/parallel/reductions.h"
#include "transform/parallel/strategies.h"

namespace weft {
namespace {

Obstacle obstacleOf(For* loop, Workbench& bench) {
  if (findNote(loop, kOnceNote) && holds<For>(loop->body()))
    return obstacleOf(outermost<For>(loop).back(), bench);
  exposeExtremes(loop);
  VariableSet shareable;
  for (const CarriedScalar& scalar : carriedScalarsOf(loop, bench.context.unit->mayReassociate()))
    shareable.insert(scalar.variable);
  Dependences dependences(loop, bench.solver);
  const std::optional<Dependence> dependence = dependences.findCarried(shareable);
  if (!dependence) return {"Weft found no way to share its iterations"};
  const Access& sink = *dependence->sink;
  const Variable* root = sink.path.root;
  const Position where =
      positionOf(sink.place->parent() ? static_cast<Node*>(sink.place) : sink.statement);
  if (sink.path.steps.empty()) {
    const BinaryOp op = accumulationOf(loop, root);
    if (op == BinaryOp::None)
      return {fmt::format("'{}' carries a value from one iteration to the next", root->name()),
              "compute it from the loop's counter", where};
    return {fmt::format("the floating-point {} '{}' must keep its order",
                        op == BinaryOp::Add ? "sum" : "product", root->name()),
            "compile with -fassociative-math or -ffast-math", where};
  }
  const auto isVague = [](const Access* access) { return !access->isAffine(); };
  if (isVague(dependence->source) || isVague(dependence->sink)) {
    return {
        dependence->describe(bench.nest.original),
        "if no two iterations touch one element, put '#pragma weft independent' before the loop",
        where};
  }
  const bool isScratch = std::ranges::none_of(
      sink.subscripts, [&](const auto& subscript) { return subscript->mentions(loop->index()); });
  return {dependence->describe(bench.nest.original),
          isScratch
              ? fmt::format("if '{}' is scratch space, declare it inside the loop", root->name())
              : "write the results to a separate array",
          where};
}

/// Whether the loop only fills or copies bytes, pointers or records without floating-point numbers.
/// Such loops are nearly always short, and sit where even a test of their length would show.
bool isHousekeeping(const For* loop) {
  const auto isNumericalWork = [&](Node* node) {
    const auto* expr = as<Expr>(node);
    if (expr == nullptr) return false;
    const bool isWord =
        is<Index>(expr) && is<IntegerType>(expr->type()) && bitsOf(expr->type()) > 16;
    const bool computes =
        is<Binary>(expr) &&
        (findNode(expr, isLoad) || (!polynomialOf(expr) && mentions(expr, loop->index())));
    return is<FloatType>(expr->type()) || (isWord && isMemoryAccess(expr)) || computes;
  };
  return depthOf(loop) == 1 && operationsIn(loop->body()) <= 12 &&
         !findNode(loop->body(), isNumericalWork);
}

/// The same for one pass over the nodes of a linked structure, without floating point.
bool isBookkeeping(const For* loop) {
  const auto isNode = [&](Node* node) {
    const auto* member = as<Member>(node);
    return member && !isInvariant(member, changedVariables(loop)) &&
           std::ranges::any_of(cast<Record>(member->field()->parent())->fields(), is<PointerType>,
                               &Field::type);
  };
  return depthOf(loop) == 1 && operationsIn(loop->body()) <= 60 && findNode(loop, isNode) &&
         !findNode(loop, [](Node* node) {
           return is<Expr>(node) && is<FloatType>(as<Expr>(node)->type());
         });
}

/// Threads pay for so little work only from some 50,000 iterations on, which no side of a matrix
/// has.
bool isAlongMatrix(const For* loop, const Function* function) {
  constexpr std::int64_t kMostOperations = 24;
  const For* only =
      findNote(loop, kOnceNote) && depthOf(loop) == 2 ? outermost<For>(loop)[0] : loop;
  return depthOf(only) == 1 && operationsIn(only->body()) <= kMostOperations &&
         !constantOf(tripsOf(only)) && findNode(function, [](Node* node) {
           const auto* variable = as<Variable>(node);
           return variable && !variable->isHidden() && is<PointerType>(variable->type()) &&
                  !extentsOf(variable->type()).empty();
         });
}

/// Gives up on a loop that a profile speaks against. Returns whether it shows the loop to be long.
bool consultProfile(For* loop, Workbench& bench) {
  constexpr std::int64_t kOneIn = 1000;
  constexpr std::int64_t kFewestTrips = 4;
  constexpr std::int64_t kAmpleWork = 25 * kWorkForThreads;
  const auto* trips = annotationOf<profile::Trips>(bench.nest.original);
  if (trips == nullptr) return false;
  if (trips->entries() == 0 || trips->cycles() < trips->cyclesOfProgram() / kOneIn)
    throw Obstacle{trips->entries() == 0 ? "the profile shows that it never runs"
                                         : "the profile gives it under 0.1% of the time",
                   "if that is not typical, add a run that is to the profile"};
  const std::vector<For*> inner = outermost<For>(loop);
  if (trips->iterations() < kFewestTrips * trips->entries() && !findNote(loop, kOnceNote) &&
      trips->cycles() > kAmpleWork * trips->iterations() && !inner.empty() &&
      std::ranges::all_of(inner, [&](const For* each) { return isIndependent(each, bench); }))
    throw Obstacle{fmt::format(
        "the profile shows fewer than {} iterations, so the loops in it go first", kFewestTrips)};
  return trips->cycles() / trips->entries() > kAmpleWork;
}

/// For `--weft-schedule=reverse`.
void reverseIndependentLoops(Block* region) {
  for (For* loop : collect<For>(region)) {
    if (loop->schedule() == Schedule::Parallel) {
      loop->addToAnnotations(Note::make(loop->arena(), "reversed", ""));
    } else if (loop->schedule() == Schedule::Pipeline) {
      loop->setWork(Builder(loop).integer(0));
    } else if (loop->schedule() == Schedule::Simd && loop->step() == 1) {
      reverse(loop);
      loop->setSchedule(Schedule::Sequential);
    }
  }
}

}  // namespace

bool planLoop(For* loop, Workbench& bench, bool orInside) {
  if (findNote(loop, kOnceNote)) return planStatements(loop, bench);
  const bool mayReorder = bench.mayReorderCalls(loop) && !bench.nest.isAssertedIndependent;
  const bool isTuned = mayReorder && !bench.context.settings.isPortable;
  const bool usesVectors = isTuned && bench.gainsFromVectors(loop);
  if (usesVectors && planRegisterBlocks(loop, bench)) return true;
  if (isTuned && planTiles(loop, bench, true)) return true;
  if (planThreads(loop, bench) || planSplit(loop, bench)) return true;
  if (usesVectors && planWavefront(loop, bench)) return true;
  if (mayReorder && (planTiles(loop, bench, false) || planDistribution(loop, bench) ||
                     planInterchange(loop, bench)))
    return true;

  if (isTuned && planLocalArrays(loop, bench)) return true;
  if (!bench.context.settings.isPortable && planPrivateArrays(loop, bench)) return true;

  if (isTuned && planPipeline(loop, bench)) return true;
  const bool innerLoopsAreSerial = std::ranges::none_of(
      collect<For>(loop->body()),
      [&](const For* inner) { return depthOf(inner) > 1 && isIndependent(inner, bench); });
  if (innerLoopsAreSerial &&
      bench.attempt(loop, [&](For* copy) { return planOneThread(copy, bench).isRestructured; })) {
    return true;
  }
  bool hasGained = false;
  for (For* inner : orInside ? outermost<For>(loop) : std::vector<For*>()) {
    const bool isShort = mostWorkOf(inner).value_or(kWorkForThreads) < kWorkForThreads;
    hasGained |=
        (!isShort || bench.context.settings.reversesSchedule) && planLoop(inner, bench, true);
  }
  return hasGained;
}

int parallelize(Function* function, PassContext& context) {
  return versionNests(function, context, [&](Workbench& bench) {
    For* loop = bench.nest.loop;
    bench.leastWork = kWorkForThreads;
    const bool isShort = mostWorkOf(loop).value_or(kWorkForThreads) < kWorkForThreads / 4;
    if (isShort && !bench.context.settings.reversesSchedule) {
      throw Obstacle{fmt::format("it is too short to gain: at most about {} cycles",
                                 mostWorkOf(loop).value_or(0))};
    }
    requirePortableThreads(loop, bench);
    const bool isKnownLong = consultProfile(loop, bench) || bench.nest.isAssertedIndependent;
    if ((isHousekeeping(loop) || isBookkeeping(loop)) && !isKnownLong)
      throw Obstacle{isHousekeeping(loop) ? "it only fills or copies memory"
                                          : "it only keeps the books of linked records",
                     "if it is long, put '#pragma weft independent' before it"};
    const bool isLight =
        isAlongMatrix(loop, function) && !bench.context.settings.reversesSchedule && !isKnownLong;
    const auto& sites = bench.context.analyses.get<CallSites>(bench.context.unit);
    const bool applies = bench.attempt(loop, [&](For* copy) {
      localizeScratchArrays(copy, bench);
      const std::vector<For*> versions = specializeForCallers(copy, function, sites);
      if (versions.size() > 1) bench.tell(copy, "specialized for the constants that callers pass");
      return std::ranges::count_if(
                 versions, [&](For* version) { return planLoop(version, bench, false); }) > 0;
    });
    if (!applies) throw obstacleOf(loop, bench);
    // The first use of scratch memory and of tuned code costs some page faults.
    constexpr std::int64_t kWorkWhenCold = 1000000;
    if (!bench.scratch.buffers.empty() && sites.runsOnce(bench.nest.original))
      bench.leastWork = kWorkWhenCold;
    if (isLight)
      throw Obstacle{
          "it does too little to gain, unless a side of its function's matrices exceeds some "
          "50,000"};
    if (bench.context.settings.reversesSchedule) reverseIndependentLoops(bench.region);
  });
}

}  // namespace weft
