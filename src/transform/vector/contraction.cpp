#include "transform/vector/contraction.h"

#include "analysis/polynomial.h"
#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

using enum BinaryOp;

constexpr std::size_t kMostOperands = 3;

/// Sorts the leaves of the update into the accumulator, operands and invariants.
bool classify(Expr* expr, Contraction& contraction, const VariableSet& inner) {
  const Expr* target = contraction.update->target();
  if (equalTrees(expr, target)) return true;
  if (unqualified(expr->type()) != target->type()) return false;
  const bool holdsTarget =
      findNode(expr, [&](Node* part) { return equalTrees(part, target); }) != nullptr;
  const bool byRow = mentions(expr, contraction.row->index());
  const bool byColumn = mentions(expr, contraction.column->index());
  if (!holdsTarget && !(byRow && byColumn)) {
    if (isInvariant(expr, inner) && isHarmless(expr)) return true;
    std::vector<Expr*>& operands = byColumn ? contraction.columnOperands : contraction.rowOperands;
    if (std::ranges::none_of(operands, [&](Expr* known) { return equalTrees(known, expr); }))
      operands.push_back(expr);
    return !holds<Call>(expr);
  }
  if (const auto extreme = asExtreme(expr)) {
    return classify(std::get<1>(*extreme), contraction, inner) &&
           classify(std::get<2>(*extreme), contraction, inner);
  }
  const auto* operation = as<Binary>(expr);
  const BinaryOp op = operation ? operation->op() : None;
  const bool isVectorOperation = op == Add || op == Subtract || op == Multiply ||
                                 (op == Divide && is<FloatType>(expr->type())) ||
                                 (op >= BitAnd && op <= BitXor);
  return isVectorOperation && classify(operation->left(), contraction, inner) &&
         classify(operation->right(), contraction, inner);
}

bool sortOperands(Contraction& contraction) {
  VariableSet inner = {contraction.row->index(), contraction.column->index()};
  for (const For* sum : contraction.sums) inner.insert(sum->index());
  if (!classify(contraction.update->value(), contraction, inner)) return false;
  const auto varies = [&](const std::vector<Expr*>& operands, const For* loop) {
    return operands.size() <= kMostOperands &&
           std::ranges::any_of(operands, [&](const Expr* operand) {
             return mentions(operand, loop->index()) &&
                    std::ranges::any_of(contraction.sums, [&](const For* sum) {
                      return mentions(operand, sum->index());
                    });
           });
  };
  return varies(contraction.rowOperands, contraction.row) &&
         varies(contraction.columnOperands, contraction.column);
}

}  // namespace

std::optional<std::tuple<BinaryOp, Expr*, Expr*>> asExtreme(const Expr* expr) {
  const auto* select = as<Select>(expr);
  const auto* test = select && select->whenTrue() ? as<Binary>(select->condition()) : nullptr;
  if (test == nullptr || test->op() < Less || test->op() > GreaterEqual) return std::nullopt;
  Expr* chosen = select->whenTrue();
  Expr* other = select->whenFalse();
  const auto areEqual = [](const Expr* left, const Expr* right) {
    return equalTrees(left, right) ||
           (polynomialOf(left) && polynomialOf(left) == polynomialOf(right));
  };
  const bool isInOrder = areEqual(test->left(), chosen) && areEqual(test->right(), other);
  if (!isInOrder && !(areEqual(test->left(), other) && areEqual(test->right(), chosen)))
    return std::nullopt;
  const BinaryOp op = isInOrder ? test->op() : mirrored(test->op());
  // A tie between zeros of different sign tells `<` from `<=`.
  if (is<FloatType>(expr->type()) && op != Less && op != Greater) return std::nullopt;
  return std::tuple(op == Less || op == LessEqual ? Min : Max, chosen, other);
}

std::optional<Contraction> contractionOf(const Stmt* stmt, const std::vector<For*>& loops) {
  Assign* update = assignmentOf(stmt);
  if (update == nullptr || !is<Index>(update->target())) return std::nullopt;
  const Expr* target = update->target();
  const bool accumulates =
      findNode(update->value(), [&](Node* part) { return equalTrees(part, target); }) != nullptr;
  if (!accumulates || (bitsOf(target->type()) != 32 && bitsOf(target->type()) != 64))
    return std::nullopt;
  std::vector<For*> sums;
  std::vector<For*> free;
  for (For* loop : loops) (mentions(target, loop->index()) ? free : sums).push_back(loop);
  std::ranges::reverse(free);
  // Vectors run along a row of the result if they can.
  std::ranges::stable_partition(
      free, [&](const For* loop) { return strideOf(target, loop->index(), true) == Stride::Unit; });
  for (For* column : free) {
    for (For* row : free) {
      Contraction contraction{update, row, column, sums};
      if (row == column || !sortOperands(contraction)) continue;
      std::ranges::copy_if(loops, std::back_inserter(contraction.batches), [&](const For* loop) {
        return loop != row && loop != column && mentions(target, loop->index());
      });
      return contraction;
    }
  }
  return std::nullopt;
}

}  // namespace weft
