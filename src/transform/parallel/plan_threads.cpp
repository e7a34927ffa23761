// Strategies that look for a loop whose iterations threads can share.
#include <fmt/core.h>

#include <numeric>

#include "analysis/summary/ranges.h"
#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/loop/loops.h"
#include "transform/parallel/array_reductions.h"
#include "transform/parallel/private_arrays.h"
#include "transform/parallel/strategies.h"

namespace weft {
namespace {

/// Storing a value and loading it again must cost much less than computing it.
constexpr std::int64_t kOperationsWorthStoring = 50;
/// The store grows with every loop around the value, and loops that deep are mostly very short.
constexpr std::size_t kMostStoredDimensions = 4;

std::string describe(const CarriedScalar& scalar) {
  using enum CarriedScalar::Use;
  return fmt::format("{} '{}'", scalar.use == LastValue ? "keeps the last value of" : "reduces",
                     scalar.variable->name());
}

/// The scalars that need combining, if the loop carries nothing else.
std::optional<std::vector<CarriedScalar>> shareable(For* loop, Workbench& bench) {
  std::vector<CarriedScalar> scalars = carriedScalarsOf(loop, bench.context.unit->mayReassociate());
  Dependences dependences(loop, bench.solver);
  VariableSet ignored;
  for (const CarriedScalar& scalar : scalars) ignored.insert(scalar.variable);
  for (const Access& access : dependences.accesses()) {
    const bool isVouchedFor =
        bench.nest.isAssertedIndependent && loopsAround(loop).empty() && !access.path.steps.empty();
    if (isVouchedFor) ignored.insert(access.path.root);
  }
  return dependences.findCarried(ignored) ? std::nullopt : std::optional(scalars);
}

/// OpenMP's own clauses read better, and integers do not mind the order.
bool useClauses(For* loop, const std::vector<CarriedScalar>& scalars) {
  const bool areIntegerSums = std::ranges::all_of(scalars, [](const CarriedScalar& scalar) {
    return is<IntegerType>(scalar.variable->type()) && scalar.op != BinaryOp::None;
  });
  for (const CarriedScalar& scalar : areIntegerSums ? scalars : std::vector<CarriedScalar>()) {
    const BinaryOp op = scalar.op;
    loop->addToReductions(Reduction::make(loop->arena(), scalar.variable,
                                          !isComparison(op)           ? op
                                          : op <= BinaryOp::LessEqual ? BinaryOp::Min
                                                                      : BinaryOp::Max));
  }
  return areIntegerSums;
}

std::int64_t weightOf(const For* loop) {
  constexpr std::int64_t kTypicalTrips = 30;
  std::int64_t weight = operationsIn(loop->body());
  for (const Stmt* inner : collect<Stmt>(loop->body())) {
    if (is<For, Loop>(inner)) weight += kTypicalTrips * operationsIn(inner->blocks()[0]);
  }
  return weight;
}

/// Distribution splits more than is useful. This joins neighbours that are alike.
std::vector<For*> fuseAlike(const std::vector<For*>& pieces, Workbench& bench, bool isOutermost) {
  std::vector<For*> result;
  for (For* piece : pieces) {
    For* previous = result.empty() ? nullptr : result.back();
    const auto isShared = [&](For* loop) {
      return isOutermost ? shareable(loop, bench).has_value() : isIndependent(loop, bench);
    };
    const auto hasSharedInside = [&](For* loop) {
      return std::ranges::any_of(outermost<For>(loop),
                                 [&](For* inner) { return isIndependent(inner, bench); });
    };
    const bool areAlike =
        previous && isShared(previous) == isShared(piece) &&
        (isShared(piece) || (!hasSharedInside(previous) && !hasSharedInside(piece)));
    const bool wasShared = areAlike && isShared(piece);
    For* fused = areAlike ? fuse(previous, piece, bench.solver,
                                 [&](For* both) { return !wasShared || isShared(both); })
                          : nullptr;
    if (fused != nullptr) result.pop_back();
    result.push_back(fused ? fused : piece);
  }
  for (const For* loop : result) {
    std::vector<For*> run;
    for (Stmt* stmt : loop->body()->statements()) {
      if (is<For>(stmt)) run.push_back(as<For>(stmt));
      if (!is<For>(stmt) || stmt == loop->body()->statements().back())
        fuseAlike(std::exchange(run, {}), bench, false);
    }
  }
  return result;
}

/// Frees the costly part of `sum += f(i)` from the sum, by keeping each `f(i)` in memory.
bool storeCostlyTerms(For* loop, Workbench& bench) {
  const Builder b(loop);
  Dependences dependences(loop, bench.solver);
  std::vector<Stmt*> serial;
  for (const Dependence& dependence : dependences.all()) {
    for (const Access* access : {dependence.source, dependence.sink}) {
      if (dependence.isCarriedByRoot() && !contains(serial, access->statement))
        serial.push_back(access->statement);
    }
  }
  bool hasChanged = false;
  for (Stmt* stmt : serial) {
    Assign* update = assignmentOf(stmt);
    const bool isCostly = weightOf(enclosing<For>(stmt)) >= kOperationsWorthStoring;
    if (update == nullptr || !is<For>(stmt->parent()->parent()) || !isCostly) return false;
    if (loopsAround(stmt, loop).size() > kMostStoredDimensions) return false;
    const Variable* total = pathOf(update->target()).root;
    for (Expr* term : outermost<Expr>(update->value())) {
      if (mentions(term, total) || operationsIn(term) < 4 || !is<Binary>(update->value()) ||
          as<Binary>(update->value())->op() > BinaryOp::Divide)
        continue;
      Statements added;
      term->replaceWith(Value(b.let(added, "term", clone(term))));
      stmt->insertBefore(added[0]);
    }
    for (const Variable* variable : freeVariables(stmt)) {
      auto* declare = as<Declare>(variable->parent());
      if (declare == nullptr || !isWithin(declare, loop)) continue;
      if (!isScalar(variable->type())) return false;
      // Only the value at this statement is stored, which leaves the variable in a register.
      Statements added;
      substitute(stmt, variable, b.let(added, variable->name(), const_cast<Variable*>(variable)));
      stmt->insertBefore(added[0]);
      if (!expand(as<Declare>(added[0]), loop, bench.scratch)) return false;
      hasChanged = true;
    }
  }
  return hasChanged;
}

bool planPieces(For* loop, Workbench& bench, bool needsCostlyPiece) {
  const std::vector<For*> pieces = fuseAlike(distributeFully(loop, bench.solver), bench, true);
  std::int64_t sharedWeight = 0;
  std::int64_t totalWeight = 0;
  for (For* piece : pieces) {
    totalWeight += weightOf(piece);
    sharedWeight += shareable(piece, bench) ? weightOf(piece) : 0;
  }
  // A second pass over memory must be paid for by the part that gains.
  const bool isWorthIt = needsCostlyPiece || depthOf(loop) == 1
                             ? 4 * sharedWeight >= 3 * totalWeight
                             : 3 * sharedWeight >= totalWeight;
  if (pieces.size() < 2 || !isWorthIt) return false;
  bench.tell(loop, fmt::format("distributed into {} loops", pieces.size()));
  for (For* piece : pieces) planLoop(piece, bench, true);
  return true;
}

}  // namespace

bool isIndependent(const For* loop, Workbench& bench) {
  return !Dependences(loop, bench.solver).findCarried();
}

void requirePortableThreads(const For* loop, const Workbench& bench) {
  for (const Variable* variable : freeVariables(loop)) {
    if (!variable->isThreadLocal() || !bench.context.settings.isPortable) continue;
    throw Obstacle{fmt::format("'{}' would name another array on each thread", variable->name())};
  }
  if (bench.context.settings.isPortable && isInPureCode(bench.nest.original))
    throw Obstacle{"OpenMP is not allowed in a pure procedure or a DO CONCURRENT"};
}

void markParallel(For* loop, const Value& work, Workbench& bench) {
  Arena& arena = loop->arena();
  if (loop->schedule() == Schedule::Simd) loop->addToAnnotations(Note::make(arena, "simd", ""));
  if (isUneven(loop) && bench.mayReorderCalls(loop))
    loop->addToAnnotations(Note::make(arena, "uneven", ""));
  if (runsBackwards(loop)) loop->addToAnnotations(Note::make(arena, "backwards", ""));
  loop->setSchedule(Schedule::Parallel);
  loop->setWork(work);
  bench.tell(loop, "runs on threads", true);
}

std::vector<For*> distributeFully(For* loop, DependenceSolver& solver) {
  for (Stmt* stmt : loop->body()->statements()) {
    if (is<For>(stmt)) distributeFully(as<For>(stmt), solver);
  }
  return distribute(loop, solver);
}

bool planThreads(For* original, Workbench& bench) {
  return bench.attempt(original, [&](For* loop) {
    exposeExtremes(loop);
    const auto scalars = shareable(loop, bench);
    if (!scalars || loop->step() != 1) return false;
    const Value work = workOf(loop);
    for (const CarriedScalar& scalar : *scalars) bench.tell(loop, describe(scalar));
    if (scalars->empty() && !bench.nest.isAssertedIndependent) {
      loop = planOneThread(loop, bench).loop;
    } else if (!scalars->empty() &&
               !(bench.context.settings.isPortable && useClauses(loop, *scalars))) {
      loop = splitIntoChunks(loop, *scalars, {}, [&](For* chunk) -> std::int64_t {
        if (bench.nest.isAssertedIndependent) return 1;
        const auto [strips, isRestructured] = planOneThread(chunk, bench);
        const auto* vector = as<Expr>(findNode(strips, [](Node* node) {
          return is<Expr>(node) && is<VectorType>(as<Expr>(node)->type());
        }));
        return !isRestructured ? 1 : vector ? as<VectorType>(vector->type())->lanes() : kJammedRows;
      });
    }
    markParallel(loop, work, bench);
    return true;
  });
}

bool planLocalArrays(For* original, Workbench& bench) {
  return original->step() == 1 && bench.attempt(original, [&](For* loop) {
    For* last = clone(loop);
    VariableSet scalars;
    for (const CarriedScalar& scalar : carriedScalarsOf(loop, bench.context.unit->mayReassociate()))
      scalars.insert(scalar.variable);
    while (true) {
      Dependences dependences(loop, bench.solver);
      const std::optional<Dependence> dependence = dependences.findCarried(scalars);
      if (!dependence) break;
      Variable* array = dependence->sink->path.root;
      if (dependence->sink->path.steps.empty() || !privatizeArray(loop, array, bench, true))
        return false;
      bench.tell(loop, fmt::format("gives each iteration its own '{}'", array->name()));
    }
    for (Stmt* stmt : loop->body()->statements()) {
      if (is<Block>(stmt)) replaceWithAll(stmt, as<Block>(stmt)->statements());
    }
    loop->setUpper(normalized(Value(loop->upper()) - 1));
    last->setLower(maximum(last->lower(), loop->upper()));
    loop->insertAfter(last);
    // The second copy of the body is only worth it for vectors.
    const Node* holder = loop->parent();
    return planThreads(loop, bench) && findNode(holder, [](Node* node) {
             const auto* array =
                 is<Variable>(node) ? as<ArrayType>(as<Variable>(node)->type()) : nullptr;
             return array && is<VectorType>(array->element());
           });
  });
}

bool planPrivateArrays(For* original, Workbench& bench) {
  return bench.attempt(original, [&](For* loop) {
    exposeExtremes(loop);
    const Value work = workOf(loop);
    const std::vector<CarriedScalar> scalars =
        carriedScalarsOf(loop, bench.context.unit->mayReassociate());
    VariableSet settled;
    for (const CarriedScalar& scalar : scalars) {
      settled.insert(scalar.variable);
      bench.tell(loop, describe(scalar));
    }
    std::vector<ReducedArray> reduced;
    while (true) {
      Dependences dependences(loop, bench.solver);
      const std::optional<Dependence> dependence = dependences.findCarried(settled);
      if (!dependence) break;
      Variable* array = dependence->sink->path.root;
      if (elementOf(array->type()) == nullptr || dependence->sink->path.steps.empty()) return false;
      if (const auto reduction = reducedArrayOf(loop, array, bench)) {
        reduced.push_back(*reduction);
        settled.insert(array);
        bench.tell(loop, fmt::format("reduces into '{}'", array->name()));
      } else if (const Variable* own = privatizeArray(loop, array, bench, false)) {
        settled.insert(own);
        bench.tell(loop, fmt::format("gives each thread its own '{}'", array->name()));
      } else {
        return false;
      }
    }
    planInnerLoops(loop, bench);
    if (!scalars.empty() || !reduced.empty()) loop = splitIntoChunks(loop, scalars, reduced);
    markParallel(loop, work, bench);
    return true;
  });
}

bool planSplit(For* original, Workbench& bench) {
  const std::optional<Value> point = crossingPointOf(original, bench.solver);
  return point && bench.attempt(original, [&](For* loop) {
    const Statements parts = splitAt(loop, *point);
    bench.tell(as<For>(parts[0]), "split around the iteration that the others depend on");
    planInnerLoops(parts[1], bench);
    return planThreads(as<For>(parts[0]), bench) && planThreads(as<For>(parts[2]), bench);
  });
}

bool planDistribution(For* original, Workbench& bench) {
  return bench.attempt(original, [&](For* loop) { return planPieces(loop, bench, false); }) ||
         (!bench.context.settings.isPortable && bench.attempt(original, [&](For* loop) {
           return storeCostlyTerms(loop, bench) && planPieces(loop, bench, true);
         }));
}

bool planInterchange(For* original, Workbench& bench) {
  const std::vector<For*> nest = perfectNest(original);
  for (int level = 1; level < std::ssize(nest); ++level) {
    std::vector<int> order(level + 1);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::rotate(order, order.end() - 1);
    Dependences dependences(original, bench.solver);
    if (forbidsPermutation(dependences, order)) continue;
    const bool applies = bench.attempt(original, [&](For* loop) {
      bench.tell(loop, "interchanged with a loop inside it");
      For* outer = permute(loop, order);
      return outer != nullptr && isIndependent(outer, bench) && planThreads(outer, bench);
    });
    if (applies) return true;
  }
  return false;
}

}  // namespace weft
