#include "analysis/effects/effects.h"

#include "analysis/effects/library.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

/// Whether the parent of `expr` names a part of the same object.
bool continuesInParent(const Expr* expr) {
  const Node* parent = expr->parent();
  if (is<Member, Lanes>(parent)) return true;
  if (const auto* part = as<Unary>(parent)) return part->op() >= UnaryOp::Real;
  return is<Index>(parent) && as<Index>(parent)->base() == expr && !is<PointerType>(expr->type());
}

}  // namespace

Role roleOf(const Expr* expr) {
  while (continuesInParent(expr)) expr = as<Expr>(expr->parent());
  if (is<ArrayType>(expr->type()) || is<AssemblyOperand>(expr->parent())) return Role::Located;
  return expr->parent() ? expr->owningField().role : Role::Read;
}

bool isMemoryAccess(const Node* node) {
  const auto* expr = as<Expr>(node);
  const bool isPlace =
      is<Index, Member, Lanes>(node) || (is<VariableRef>(node) && !isScalar(expr->type()));
  return isPlace && !continuesInParent(expr) && roleOf(expr) != Role::Located;
}

bool isLoad(const Node* node) {
  return isMemoryAccess(node) && roleOf(as<Expr>(node)) == Role::Read;
}

VariableSet changedVariables(const Node* tree) {
  VariableSet changed;
  walk(tree, [&](Node* node) {
    if (const auto* declared = as<Variable>(node)) changed.insert(declared);
    const Variable* used = variableOf(node);
    if (used && node->parent() && node->owningField().role == Role::Written) changed.insert(used);
  });
  return changed;
}

bool isPure(const Expr* expr) {
  return findNode(expr, [](Node* node) {
           if (is<Assign, BlockExpr>(node)) return true;
           if (is<Expr>(node) &&
               (as<Expr>(node)->type()->isVolatile() || as<Expr>(node)->type()->isAtomic()))
             return true;
           if (const auto* call = as<Call>(node)) return !mathFunctionOf(call).has_value();
           return (node->kind().effects & Kind::kUnknown) != 0;
         }) == nullptr;
}

bool isHarmless(const Expr* expr) {
  return isPure(expr) && findNode(expr, [](Node* node) {
                           if (isLoad(node) || is<Call, Temporary, Aggregate>(node)) return true;
                           const auto* part = as<Expr>(node);
                           if (part && is<FloatType>(part->type()) && node->parent() &&
                               is<Binary, Convert>(node->parent()))
                             return true;
                           if (is<Convert>(node) && is<FloatType>(part->type())) return true;
                           const bool divides = asBinary(part, BinaryOp::Divide) ||
                                                asBinary(part, BinaryOp::Remainder);
                           return divides && constantOf(as<Binary>(node)->right()).value_or(0) <= 0;
                         }) == nullptr;
}

bool isInvariant(const Node* expr, const VariableSet& changed) {
  return findNode(expr, [&](Node* node) { return changed.contains(variableOf(node)); }) == nullptr;
}

Escapes::Escapes(const Node* tree) {
  walk(tree, [&](Node* node) {
    if (is<VariableRef>(node) && roleOf(as<Expr>(node)) == Role::Located)
      escaped_.insert(variableOf(node));
    if ((node->kind().effects & Kind::kUnknown) == 0) return;
    forEachReference(node, [&](Node* target) { escaped_.insert(as<Variable>(target)); });
  });
}

bool Escapes::isPrivateScalar(const Variable* variable) const {
  if (variable == nullptr) return false;
  const Type* type = variable->type();
  return isScalar(type) && !type->isVolatile() && !type->isAtomic() && !variable->isStatic() &&
         !variable->isSpecial() && !variable->isByReference() && !hasAddressTaken(variable);
}

}  // namespace weft
