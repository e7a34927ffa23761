#include "emit/c_conversions.h"

#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

/// gcc does arithmetic on a wide bit-field in the field's own width, unless a cast intervenes.
bool involvesBitField(const Expr* expr) {
  if (isBitField(expr)) return true;
  return is<Binary, Unary, Assign, Select>(expr) && bitsOf(expr->type()) > 32 &&
         findNode(expr, isBitField) != nullptr;
}

const Expr* withoutConversion(const Expr* value) {
  const auto constant = constantOf(value);
  Type* plain = intType(value->arena());
  if (constant && !value->source().hasText() && value->type() != plain &&
      *constant == wrapTo(plain, *constant) && (*constant >= 0 || isSignedInteger(value->type()))) {
    return IntConstant::make(value->arena(), plain, *constant);
  }
  const auto* conversion = as<Convert>(value);
  if (conversion == nullptr) return value;
  const bool widens = holdsAllOf(value->type(), conversion->operand()->type()) &&
                      !involvesBitField(conversion->operand());
  return conversion->isImplicit() || widens ? conversion->operand() : value;
}

Type* promoted(Type* type) {
  return is<IntegerType>(type) && bitsOf(type) < 32 ? intType(type->arena()) : unqualified(type);
}

/// Null where the rules are more subtle than is worth knowing.
Type* balanced(Type* left, Type* right) {
  left = promoted(left);
  right = promoted(right);
  if (left == right) return left;
  if (!is<IntegerType, FloatType>(left) || !is<IntegerType, FloatType>(right)) return nullptr;
  if (is<FloatType>(left) != is<FloatType>(right)) return is<FloatType>(left) ? left : right;
  if (bitsOf(left) != bitsOf(right)) return bitsOf(left) > bitsOf(right) ? left : right;
  if (isSignedInteger(left) == isSignedInteger(right)) return nullptr;
  return isSignedInteger(left) ? right : left;
}

}  // namespace

const Expr* bareWhenAssigned(const Expr* value) { return withoutConversion(value); }

const Expr* bareWhenPromoted(const Expr* value) {
  const Expr* bare = withoutConversion(value);
  Type* type = bare->type();
  const bool isDecay = is<ArrayType>(type) && elementOf(type) == elementOf(value->type());
  const bool floatToDouble = is<FloatType>(type) && bitsOf(type) == 32 &&
                             is<FloatType>(value->type()) && bitsOf(value->type()) == 64 &&
                             is<Call>(value->parent());
  return isDecay || floatToDouble || promoted(type) == value->type() ? bare : value;
}

std::pair<const Expr*, const Expr*> bareWhenBalanced(const Expr* left, const Expr* right) {
  if (is<PointerType>(left->type()) || is<PointerType>(right->type())) {
    const auto bare = [](const Expr* side) {
      const Expr* inner = withoutConversion(side);
      return holdsAllOf(side->type(), inner->type()) ? inner : bareWhenPromoted(side);
    };
    return {bare(left), bare(right)};
  }
  const bool keepsConstants = involvesBitField(left) || involvesBitField(right);
  const auto strip = [&](const Expr* side) {
    return keepsConstants && is<IntConstant>(side) ? side : withoutConversion(side);
  };
  const Expr* bareLeft = strip(left);
  const Expr* bareRight = strip(right);
  for (const auto& choice :
       {std::pair(bareLeft, bareRight), std::pair(left, bareRight), std::pair(bareLeft, right)}) {
    const bool isSame =
        balanced(choice.first->type(), choice.second->type()) == unqualified(left->type());
    if (isSame) return choice;
  }
  return {left, right};
}

}  // namespace weft
