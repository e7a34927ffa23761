// A run of array statements: neighbours are fused, temporaries that then live for one iteration
// become scalars, and each loop that is left gets its own plan.
#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/loop/loops.h"
#include "transform/parallel/private_arrays.h"
#include "transform/parallel/strategies.h"

namespace weft {
namespace {

bool shareAnArray(const For* first, const For* second) {
  return std::ranges::any_of(freeVariables(first), [&](const Variable* variable) {
    return elementOf(variable->type()) && mentions(second, variable);
  });
}

/// Moves the statements between the two loops up, if they only declare what `first` cannot affect.
bool bringTogether(For* first, const For* second) {
  const Statements all = cast<Block>(first->parent())->statements();
  const Statements between(std::ranges::find(all, first) + 1, std::ranges::find(all, second));
  const VariableSet changed = changedVariables(first);
  const bool canMove = std::ranges::all_of(between, [&](const Stmt* stmt) {
    return is<Declare>(stmt) && isInvariant(stmt, changed) && !findNode(stmt, isLoad);
  });
  for (Stmt* stmt : canMove ? between : Statements()) first->insertBefore(stmt);
  return canMove;
}

/// Arrays that meet in one statement have one shape, though each has its own variables for it.
void equateRanges(const For* first, For* second, Workbench& bench) {
  const auto one = polynomialOf(first->upper());
  const auto other = polynomialOf(second->upper());
  const VariableSet changed = changedVariables(bench.region);
  if (!one || !other || !isInvariant(first->upper(), changed) ||
      !isInvariant(second->upper(), changed))
    return;
  const Polynomial gap = *one - *other;
  const bool areExtents = gap.terms().size() == 2 && gap.variables().size() == 2 &&
                          gap.terms()[0].coefficient == -gap.terms()[1].coefficient &&
                          one->terms().size() == 1 && other->terms().size() == 1;
  const auto spansCommonArray = [&](const Variable* array) {
    const auto isWhole = [&](const For* loop) {
      return findNode(loop, [&](Node* node) {
        return is<Index>(node) && variableOf(as<Index>(node)->base()) == array &&
               std::ranges::any_of(as<Index>(node)->subscripts(), [&](Expr* position) {
                 return variableOf(position) == loop->index();
               });
      });
    };
    return isWhole(first) && isWhole(second);
  };
  if (gap != 0 && !(areExtents && std::ranges::any_of(freeVariables(first), spansCommonArray)))
    return;
  if (gap != 0) bench.nest.require(equal(first->upper(), second->upper()));
  second->setUpper(first->upper());
}

void fuseNeighbours(const Block* block, Workbench& bench, std::vector<For*>* absorbed) {
  For* previous = nullptr;
  for (Stmt* stmt : block->statements()) {
    auto* loop = as<For>(stmt);
    if (loop == nullptr) continue;
    For* fused = nullptr;
    if (previous && depthOf(previous) == depthOf(loop) && shareAnArray(previous, loop) &&
        isIndependent(previous, bench) && isIndependent(loop, bench) &&
        bringTogether(previous, loop)) {
      const std::vector<Expr*> required = bench.nest.requirements;
      Expr* upper = clone(loop->upper());
      equateRanges(previous, loop, bench);
      fused =
          fuse(previous, loop, bench.solver, [&](For* both) { return isIndependent(both, bench); });
      if (fused == nullptr) bench.nest.requirements = required, loop->setUpper(upper);
    }
    if (fused != nullptr) fuseNeighbours(fused->body(), bench, nullptr);
    if (fused != nullptr && absorbed != nullptr) absorbed->push_back(loop);
    previous = fused ? fused : loop;
  }
}

/// Replaces `array` by a scalar if each iteration of one innermost loop has its own element.
bool contract(Variable* array, const For* root, const Workbench& bench) {
  std::vector<Index*> uses;
  for (const VariableRef* use : collect<VariableRef>(root)) {
    if (use->variable() == array) uses.push_back(as<Index>(use->parent()));
  }
  if (uses.empty() || contains(uses, nullptr) || !isScalar(uses[0]->type())) return false;
  const std::vector<For*> loops = loopsAround(uses[0], root->body());
  const bool isOneElement =
      !loops.empty() &&
      std::ranges::all_of(uses, [&](const Index* use) { return equalTrees(use, uses[0]); }) &&
      std::ranges::equal(uses[0]->subscripts(), loops, [&](const Expr* position, const For* loop) {
        const auto sum = polynomialOf(position);
        return sum && (*sum - loop->index()).asConstant();
      });
  const Stmt* first = enclosing<Stmt>(uses[0]);
  const bool startsAfresh = isOneElement && first->parent() == loops.back()->body() &&
                            !isLoad(uses[0]) && !mentions(assignmentOf(first)->value(), array);
  if (!isOneElement ||
      !(isWithin(array, root) || (startsAfresh && isDeadOutside(array, bench.nest.original))))
    return false;
  const Builder b(root);
  Variable* scalar = b.variable(array->name(), uses[0]->type());
  loops.back()->body()->statements()[0]->insertBefore(b.declare(scalar));
  for (Index* use : uses) use->replaceWith(Value(scalar));
  if (isWithin(array, root)) array->parent()->detach();
  return true;
}

}  // namespace

bool planStatements(For* once, Workbench& bench) {
  std::vector<For*> absorbed;
  fuseNeighbours(once->body(), bench, &absorbed);
  std::vector<Variable*> arrays = collect<Variable>(once);
  std::ranges::copy(freeVariables(once), std::back_inserter(arrays));
  for (Variable* array : arrays) {
    const Node* use = findNode(once, [&](Node* node) { return variableOf(node) == array; });
    const For* user = use && is<ArrayType>(array->type()) ? enclosing<For>(use) : nullptr;
    if (user && contract(array, once, bench) && !array->isHidden())
      bench.tell(user, "keeps '" + array->name() + "' in a register");
  }

  bool hasGained = false;
  for (For* loop : outermost<For>(once)) hasGained |= planLoop(loop, bench, true);
  for (const For* second : absorbed) bench.tell(second, "fused with the loop before", hasGained);
  return hasGained;
}

}  // namespace weft
