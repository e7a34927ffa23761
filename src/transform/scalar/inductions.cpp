#include "transform/scalar/inductions.h"

#include "analysis/dependence/domain.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/scalar/scalar.h"

namespace weft {
namespace {

/// What `expr` adds to the variable, modulo the width of its type, if that is all it does.
std::optional<Value> amountAdded(const Expr* expr, Induction& induction,
                                 const VariableSet& changed) {
  const Type* type = induction.variable->type();
  if (variableOf(expr) == induction.variable) return Builder(expr).integer(0);
  if (const auto* conversion = as<Convert>(expr)) {
    const Type* from = conversion->operand()->type();
    if (!is<IntegerType>(expr->type()) || !is<IntegerType>(from) ||
        bitsOf(expr->type()) < bitsOf(type))
      return std::nullopt;
    induction.canWrap |= !conversion->isExact() && !holdsAllOf(expr->type(), from);
    return amountAdded(conversion->operand(), induction, changed);
  }
  const auto* sum = as<Binary>(expr);
  if (sum == nullptr || (sum->op() != BinaryOp::Add && sum->op() != BinaryOp::Subtract))
    return std::nullopt;
  const bool isLeft = mentions(sum->left(), induction.variable);
  Expr* other = isLeft ? sum->right() : sum->left();
  if ((!isLeft && sum->op() != BinaryOp::Add) || !is<IntegerType>(other->type()) ||
      !isInvariant(other, changed) || !isHarmless(other) ||
      std::ranges::any_of(freeVariables(other), &Variable::isStatic)) {
    return std::nullopt;
  }
  induction.canWrap |= sum->wraps();
  const auto inner = amountAdded(isLeft ? sum->left() : sum->right(), induction, changed);
  if (!inner) return std::nullopt;
  // An unsigned constant near the top of its range counts down.
  const Value amount = is<IntConstant>(other) && is<IntegerType>(type)
                           ? convert(integerType(expr->arena(), bitsOf(other->type()), true), other)
                           : Value(other);
  return binary(sum->op(), *inner, toIndex(amount));
}

}  // namespace

Value Induction::after(const Value& start, const Value& count) const {
  if (is<PointerType>(variable->type())) return start + step * count;
  if (!canWrap) return convertExactly(variable->type(), toIndex(start) + step * count);
  Type* modular = integerType(variable->arena(), 64, false);
  return convert(variable->type(),
                 convert(modular, start) + convert(modular, step) * convert(modular, count));
}

std::optional<Induction> inductionOf(Variable* variable, const Block* body) {
  const Type* type = variable->type();
  if (!is<IntegerType, PointerType>(type) || isBoolean(type) || bitsOf(type) > 64)
    return std::nullopt;
  const VariableSet changed = changedVariables(body->parent());
  Induction induction{variable, Builder(body).integer(0), false};
  for (const Stmt* stmt : body->statements()) {
    if (!changedVariables(stmt).contains(variable)) continue;
    const Assign* update = assignmentOf(stmt);
    const auto amount = update ? amountAdded(update->value(), induction, changed) : std::nullopt;
    if (!amount) return std::nullopt;
    induction.step = induction.step + *amount;
  }
  return induction;
}

int substituteInductions(For* loop) {
  const Builder b(loop);
  Block* body = loop->body();
  const Node* root = loop;
  while (root->parent() != nullptr && !is<Function>(root)) root = root->parent();
  const Escapes escapes(root);
  const VariableSet changed = changedVariables(body);
  if (loop->step() != 1 || holds<Label, Goto, Break, Continue, Return>(body)) return 0;
  int count = 0;
  for (Variable* variable : freeVariables(body)) {
    const auto induction = changed.contains(variable) && escapes.isPrivateScalar(variable)
                               ? inductionOf(variable, body)
                               : std::nullopt;
    if (!induction) continue;
    Statements before;
    const Value start = b.let(before, variable->name() + "_start", variable);
    const Value first = b.let(before, "first", loop->lower());
    const Value trips = b.let(before, "trips", maximum(tripsOf(loop), 0));
    for (Stmt* stmt : before) loop->insertBefore(stmt);
    body->statements()[0]->insertBefore(
        b.assign(variable, induction->after(start, loop->index() - first)));
    loop->insertAfter(b.assign(variable, induction->after(start, trips)));
    ++count;
  }
  return count;
}

}  // namespace weft
