#include <functional>

#include "analysis/dataflow/liveness.h"
#include "analysis/effects/effects.h"
#include "analysis/effects/library.h"
#include "ir/builder.h"
#include "ir/queries.h"
#include "ir/walk.h"
#include "transform/scalar/scalar.h"

namespace weft {
namespace {

/// An unused call may still have to set errno.
bool isRemovable(const Expr* expr) {
  return expr == nullptr ||
         (isPure(expr) && std::ranges::all_of(collect<Call>(expr), [](const Call* call) {
            return mathFunctionOf(call).value_or(MathFunction{}).errors ==
                   MathFunction::Errors::None;
          }));
}

bool isEmpty(const Stmt* stmt) {
  const auto hasNothing = [](const Block* block) { return block->statements().empty(); };
  if (const auto* block = as<Block>(stmt)) return is<Block>(stmt->parent()) && hasNothing(block);
  if (const auto* evaluate = as<Evaluate>(stmt))
    return !is<BlockExpr>(stmt->parent()->parent()) && isRemovable(evaluate->expression());
  if (const auto* branch = as<If>(stmt)) {
    return std::ranges::all_of(branch->blocks(), hasNothing) && isRemovable(branch->condition());
  }
  if (const auto* require = as<Require>(stmt))
    return constantOf(require->condition()).value_or(0) != 0;
  return is<For>(stmt) && hasNothing(as<For>(stmt)->body());
}

VariableSet referencedVariables(const Block* root) {
  VariableSet used;
  const std::function<void(Node*)> note = [&](Node* target) {
    if (is<Variable>(target)) used.insert(as<Variable>(target));
    if (is<Type>(target)) forEachReference(target, note);
  };
  walk(root, [&](Node* node) { forEachReference(node, note); });
  return used;
}

}  // namespace

int removeDeadAssignments(Block* root) {
  const Escapes escapes(root);
  int removed = 0;
  std::vector<Stmt*> statements = collect<Stmt>(root);
  std::erase_if(statements,
                [](Stmt* stmt) { return !is<Block>(stmt->parent()) || enclosing<Expr>(stmt); });
  // Backwards, so that whole chains go in one sweep.
  std::ranges::reverse(statements);
  for (Stmt* stmt : statements) {
    const Assign* assign = assignmentOf(stmt);
    const Variable* target = assign ? variableOf(assign->target()) : nullptr;
    const bool isDead = escapes.isPrivateScalar(target) && isRemovable(assign->value()) &&
                        !isLiveAfter(stmt, target);
    if (!isDead && !isEmpty(stmt)) continue;
    stmt->detach();
    ++removed;
  }
  const VariableSet used = referencedVariables(root);
  for (Stmt* stmt : statements) {
    const auto* declare = as<Declare>(stmt);
    if (declare == nullptr || used.contains(declare->variable()) ||
        declare->variable()->isSpecial() || !isRemovable(declare->value())) {
      continue;
    }
    stmt->detach();
    ++removed;
  }
  return removed;
}

}  // namespace weft
