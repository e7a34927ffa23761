#include "transform/vector/stage_rows.h"

#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/loop/loops.h"

namespace weft {
namespace {

/// The loop that walks along the row of `load`, if there is one and no other moves it from the
/// outermost loop on that repeats it. `repeater` receives the latter.
For* walkerOf(const Access& load, For*& repeater) {
  For* walker = nullptr;
  const std::vector<For*>& loops = load.domain.loops;
  for (std::size_t level = loops.size(); level-- > 1;) {
    const bool moves = mentions(load.place, loops[level]->index());
    if (moves && walker != nullptr) break;
    if (moves) walker = loops[level];
    if (!moves && walker != nullptr) repeater = loops[level];
    // The load must happen whenever these loops run, with nothing in between to decide.
    if (!moves && walker == nullptr) return nullptr;
    if (loops[level]->parent() != loops[level - 1]->body()) break;
  }
  return repeater ? walker : nullptr;
}

bool stageOne(For* loop, DependenceSolver& solver, Scratch& scratch) {
  const Builder b(loop);
  const Dependences dependences(loop, solver);
  const VariableSet changed = changedVariables(scratch.region());
  for (const Access& load : dependences.accesses()) {
    const auto changesIt = [&](const Access& other) {
      return other.isWrite && other.path.root == load.path.root;
    };
    if (!isLoad(load.place) || !is<IntegerType, FloatType>(load.place->type()) ||
        isWithin(load.path.root, loop) ||
        strideOf(load.place, loop->index(), true) != Stride::Other ||
        std::ranges::any_of(dependences.accesses(), changesIt))
      continue;
    For* repeater = nullptr;
    const For* walker = walkerOf(load, repeater);
    if (walker == nullptr) continue;
    const AffineScope scope(repeater);
    const Domain domain = scope.domainOf(load.place);
    VariableSet moving = changedVariables(repeater);
    moving.erase(walker->index());
    const bool isPlain =
        domain.isExact && load.statement->parent() == walker->body() &&
        domain.constraints == scope.domainOf(walker->body()).constraints &&
        isInvariant(load.place, moving) && std::ranges::all_of(domain.loops, [&](const For* each) {
          return isInvariant(each->lower(), each == repeater ? VariableSet() : changed) &&
                 isInvariant(each->upper(), each == repeater ? VariableSet() : changed);
        });
    if (!isPlain) continue;

    const Value trips = maximum(tripsOf(walker), 1);
    Type* element = unqualified(load.place->type());
    Variable* row = b.variable(load.path.root->name() + "_row",
                               is<IntConstant>(trips)
                                   ? arrayOf(element, constantOf(trips).value())
                                   : ArrayType::make(loop->arena(), element, -1,
                                                     b.let(scratch.preparation, "length", trips)));
    Expr* place = clone(load.place);
    const Value staged = Value(row)[normalized(Value(walker->index()) - walker->lower())];
    Value runs = b.truth(true);
    for (const For* each : domain.loops) runs = both(runs, less(each->lower(), each->upper()));
    rewrite<Expr>(walker->body(), [&](const Expr* use) -> Expr* {
      return isLoad(use) && equalTrees(use, place) ? clone(staged.get()) : nullptr;
    });
    repeater->insertBefore(b.declare(row));
    For* copying = loopLike(walker, walker->lower(), walker->upper(), {b.assign(staged, place)});
    repeater->insertBefore(b.when(runs, {copying}));
    return true;
  }
  return false;
}

}  // namespace

int stageRows(For* loop, DependenceSolver& solver, Scratch& scratch) {
  constexpr int kMostRows = 6;
  int count = 0;
  while (count < kMostRows && stageOne(loop, solver, scratch)) ++count;
  return count;
}

}  // namespace weft
