#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/loop/loops.h"

namespace weft {
namespace {

/// Whether the access happens whenever its statement runs.
bool isUnconditional(const Access& access) {
  for (const Node* node = access.place; is<Expr>(node); node = node->parent()) {
    if (is<Select>(node) || asBinary(as<Expr>(node), BinaryOp::And) ||
        asBinary(as<Expr>(node), BinaryOp::Or))
      return false;
  }
  return is<Evaluate, Declare>(access.statement);
}

/// Whether the place, or another part of the same record, is touched whenever `inner` is reached.
bool isTouchedAnyway(const Access& access, const For* inner, const std::vector<Access>& accesses) {
  const auto recordOf = [](const Expr* place) {
    while (is<Member>(place) ||
           (is<Index>(place) && is<Member>(as<Index>(place)->base()) &&
            is<ArrayType>(as<Index>(place)->base()->type()) &&
            std::ranges::all_of(as<Index>(place)->subscripts(), is<IntConstant>))) {
      place = place->operands()[0];
    }
    return place;
  };
  return std::ranges::any_of(accesses, [&](const Access& other) {
    const bool isCertain = isWithin(inner, other.statement->parent()) && isUnconditional(other);
    return isCertain &&
           (access.isWrite ? other.isWrite && equalTrees(other.place, access.place)
                           : equalTrees(recordOf(other.place), recordOf(access.place)));
  });
}

bool replaceOne(For* root, For* inner, DependenceSolver& solver) {
  const Builder b(root);
  Dependences dependences(root, solver);
  const std::vector<Access>& accesses = dependences.accesses();
  const VariableSet changed = changedVariables(inner);
  const std::size_t depth = loopsAround(inner, root).size();
  for (const Access& access : accesses) {
    const Expr* place = access.place;
    if (!isWithin(place, inner->body()) || access.path.steps.empty() ||
        !is<IntegerType, FloatType>(place->type()) || !access.isExact() ||
        !isInvariant(place, changed)) {
      continue;
    }
    const Access* representative = &access;
    bool isEveryIteration = false;
    bool isAlone = true;
    for (const Access& other : accesses) {
      if (!isWithin(other.statement, inner)) continue;
      if (equalTrees(other.place, place) && other.isWrite) representative = &other;
    }
    for (const Access& other : accesses) {
      if (!isWithin(other.statement, inner)) continue;
      if (equalTrees(other.place, place)) {
        isEveryIteration |= other.isWrite == representative->isWrite &&
                            other.statement->parent() == inner->body() && isUnconditional(other);
      } else if (other.isWrite || representative->isWrite) {
        Access anywhere = access;
        anywhere.domain = dependences.scope().domainOf(inner);
        isAlone &= !dependences.canMeet(anywhere, other, depth);
      }
    }
    const bool isSafe = isTouchedAnyway(*representative, inner, accesses);
    if (!isAlone || (!isSafe && !isEveryIteration)) continue;

    Expr* element = clone(place);
    const Value runs = isSafe ? b.truth(true) : less(inner->lower(), inner->upper());
    Statements before;
    const Value scalar =
        b.let(before, access.path.root->name() + "_held", choose(runs, element, 0));
    rewrite<Expr>(inner->body(), [&](Expr* use) -> Expr* {
      return isMemoryAccess(use) && equalTrees(use, element) ? clone(scalar.get()) : nullptr;
    });
    inner->insertBefore(before[0]);
    if (representative->isWrite)
      inner->insertAfter(isSafe ? b.assign(element, scalar)
                                : b.when(runs, {b.assign(element, scalar)}));
    return true;
  }
  return false;
}

}  // namespace

int replaceElementsByScalars(For* root, DependenceSolver& solver) {
  constexpr int kMostScalars = 24;
  int count = 0;
  for (For* inner : collect<For>(root->body())) {
    while (count < kMostScalars && replaceOne(root, inner, solver)) ++count;
  }
  return count;
}

}  // namespace weft
