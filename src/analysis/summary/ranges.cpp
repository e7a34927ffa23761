#include "analysis/summary/ranges.h"

#include "analysis/dependence/access.h"
#include "analysis/effects/library.h"
#include "analysis/visibility.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

using enum BinaryOp;

/// The smaller or greater of two bounds, decided now if they differ by a constant.
Value extreme(BinaryOp op, const Value& left, const Value& right) {
  const auto a = polynomialOf(left);
  const auto b = polynomialOf(right);
  const auto gap = a && b ? (*a - *b).asConstant() : std::nullopt;
  if (gap) return (*gap < 0) == (op == Min) ? left : right;
  if (const Binary* earlier = asBinary(left, op)) {
    for (const auto& [tried, kept] : {std::pair(earlier->right(), earlier->left()),
                                      std::pair(earlier->left(), earlier->right())}) {
      const Value merged = extreme(op, tried, right);
      if (merged.get() == tried || merged.get() == right.get()) return binary(op, kept, merged);
    }
  }
  return binary(op, left, right);
}

Range product(const Range& left, const Range& right) {
  const auto scaled = [&](const Value& factor) {
    const Value low = saturatingProduct(left.least, factor);
    const Value high = saturatingProduct(left.greatest, factor);
    if (constantOf(factor).value_or(-1) >= 0) return Range{low, high};
    return Range{extreme(Min, low, high), extreme(Max, low, high)};
  };
  if (equalTrees(right.least, right.greatest)) return scaled(right.least);
  return hull(scaled(right.least), scaled(right.greatest));
}

std::optional<Range> rangeOfSmallType(const Type* type) {
  if (!is<IntegerType>(type) || bitsOf(type) > 16) return std::nullopt;
  const Builder b(type);
  const std::int64_t count = std::int64_t{1} << bitsOf(type);
  const std::int64_t least = isSignedInteger(type) ? -count / 2 : 0;
  return Range{b.integer(least), b.integer(least + count - 1)};
}

std::optional<Range> rangeOfTable(const Index* element) {
  const Variable* table = pathOf(element).root;
  if (table == nullptr || !is<ArrayType>(table->type()) || !isConstantTable(table))
    return std::nullopt;
  std::int64_t least = 0;
  std::int64_t greatest = 0;
  for (const Initializer* part : collect<Initializer>(table->initializer())) {
    if (is<Aggregate>(part->value())) continue;
    const auto sum = polynomialOf(part->value());
    const auto value = sum ? sum->asConstant() : std::nullopt;
    if (!value) return std::nullopt;
    least = std::min(least, *value);
    greatest = std::max(greatest, *value);
  }
  if (!is<Aggregate>(table->initializer())) return std::nullopt;
  return Range{Builder(element).integer(least), Builder(element).integer(greatest)};
}

class RangeFinder {
 public:
  RangeFinder(const Domain& domain, const AffineScope& scope) : domain_(domain), scope_(scope) {}

  std::optional<Range> find(const Expr* expr) const {
    if (!is<IntegerType>(expr->type())) return std::nullopt;
    const auto derived = derive(expr);
    return derived ? derived : rangeOfSmallType(expr->type());
  }

 private:
  std::optional<Range> derive(const Expr* expr) const {
    if (const auto polynomial = scope_.polynomial(expr))
      return rangeOf(*polynomial, domain_, expr->arena());
    if (const Variable* variable = variableOf(expr)) {
      const Expr* value = onlyValueOf(variable);
      return value ? find(value) : std::nullopt;
    }
    if (const auto* conversion = as<Convert>(expr)) {
      const Type* from = conversion->operand()->type();
      auto inner = find(conversion->operand());
      const auto low = inner ? constantOf(inner->least) : std::nullopt;
      const auto high = inner ? constantOf(inner->greatest) : std::nullopt;
      const bool fits = low && high && *low >= 0 && wrapTo(expr->type(), *high) == *high;
      const bool keepsValue = fits || conversion->isExact() || holdsAllOf(expr->type(), from) ||
                              (bitsOf(expr->type()) == 64 && isSignedInteger(expr->type()));
      return keepsValue ? inner : std::nullopt;
    }
    if (const auto* select = as<Select>(expr); select && select->whenTrue()) {
      const auto yes = armOf(select, select->whenTrue());
      const auto no = armOf(select, select->whenFalse());
      return yes && no ? std::optional(hull(*yes, *no)) : std::nullopt;
    }
    if (const auto* element = as<Index>(expr)) return rangeOfTable(element);
    return is<Binary>(expr) ? deriveBinary(as<Binary>(expr)) : std::nullopt;
  }

  std::optional<Range> deriveBinary(const Binary* expr) const {
    const Builder b(expr);
    if (isComparison(expr->op())) return Range{b.integer(0), b.integer(1)};
    const auto right = find(expr->right());
    const std::int64_t constant = constantOf(expr->right()).value_or(-1);
    const bool isUnsigned = !isSignedInteger(expr->type());
    if (expr->op() == BitAnd && constant >= 0) return Range{b.integer(0), b.integer(constant)};
    const auto left = find(expr->left());
    if (expr->op() == Remainder && right) {
      const Value most = maximum(right->greatest, -right->least) - 1;
      return Range{isUnsigned ? b.integer(0)
                   : left     ? maximum(-most, minimum(left->least, 0))
                              : -most,
                   most};
    }
    if (!left || !right) return std::nullopt;
    switch (expr->wraps() && expr->op() <= Multiply ? None : expr->op()) {
      case Add: return Range{left->least + right->least, left->greatest + right->greatest};
      case Subtract: return Range{left->least - right->greatest, left->greatest - right->least};
      case Multiply: return product(*left, *right);
      case Min:
      case Max:
        return Range{binary(expr->op(), left->least, right->least),
                     binary(expr->op(), left->greatest, right->greatest)};
      case Divide:
      case FloorDivide:
      case ShiftRight:
        if (constant <= 0) return std::nullopt;
        return Range{binary(expr->op(), left->least, constant),
                     binary(expr->op(), left->greatest, constant)};
      default: return std::nullopt;
    }
  }

  /// The range of one side of a `?:`, narrowed by the conditions on the way to it. This is what
  /// bounds a clamped subscript.
  std::optional<Range> armOf(const Select* select, const Expr* arm) const {
    std::optional<Range> range = find(arm);
    for (const Node* child = arm; range && select != nullptr;
         child = select, select = as<Select>(select->parent())) {
      if (child == select->condition()) break;
      const bool truth = child == select->whenTrue();
      const auto* test = as<Binary>(select->condition());
      if (test == nullptr || !isComparison(test->op())) continue;
      const auto value = polynomialOf(arm);
      const auto isArm = [&](const Expr* side) {
        return equalTrees(side, arm) || (value && polynomialOf(side) == value);
      };
      const bool isLeft = isArm(test->left());
      const auto other = isLeft || isArm(test->right())
                             ? find(isLeft ? test->right() : test->left())
                             : std::nullopt;
      if (!other) continue;
      const BinaryOp stated = truth ? test->op() : opposite(test->op());
      const BinaryOp op = isLeft ? stated : mirrored(stated);
      if (op == Less || op == LessEqual)
        range->greatest = minimum(range->greatest, other->greatest);
      if (op == Greater || op == GreaterEqual) range->least = maximum(range->least, other->least);
    }
    return range;
  }

  const Domain& domain_;
  const AffineScope& scope_;
};

}  // namespace

Range hull(const Range& left, const Range& right) {
  return {extreme(Min, left.least, right.least), extreme(Max, left.greatest, right.greatest)};
}

std::optional<Range> rangeOf(const Expr* expr, const Domain& domain, const AffineScope& scope) {
  return RangeFinder(domain, scope).find(expr);
}

std::optional<Range> rangeOf(const Polynomial& polynomial, const Domain& domain, Arena& arena) {
  const std::vector<Variable*> indices = indicesOf(domain.loops);
  const auto varying =
      std::ranges::find_if(indices, [&](Variable* index) { return polynomial.mentions(index); });
  if (varying == indices.end()) return Range{polynomial.toValue(arena), polynomial.toValue(arena)};
  if (!polynomial.isAffine()) {
    const auto index = rangeOf(Polynomial(*varying), domain, arena);
    const auto slope = rangeOf(polynomial.coefficientOf(*varying), domain, arena);
    const auto rest = rangeOf(polynomial.with(*varying, 0), domain, arena);
    if (!index || !slope || !rest) return std::nullopt;
    const Range scaled = product(*index, *slope);
    return Range{scaled.least + rest->least, scaled.greatest + rest->greatest};
  }
  const Builder b(arena);
  Variable* value = b.variable("value");
  const auto shadow =
      projectOut(domain.constraints + Constraints{value - polynomial, polynomial - value}, indices);
  if (!shadow) return Range{b.integer(0), b.integer(0)};
  const auto bounds = boundsOf(value, *shadow);
  if (!bounds) return std::nullopt;
  return Range{bounds->lower, normalized(bounds->upper - 1)};
}

bool isNeverNegative(const Expr* expr) {
  if (const auto* number = as<FloatConstant>(expr)) return !number->literal().starts_with('-');
  if (!is<FloatType>(expr->type())) return constantOf(expr) >= 0;
  if (const Variable* variable = variableOf(expr))
    return onlyValueOf(variable) && isNeverNegative(onlyValueOf(variable));
  if (const auto* conversion = as<Convert>(expr)) return isNeverNegative(conversion->operand());
  if (const auto* sum = as<Binary>(expr)) {
    return (sum->op() == Multiply && equalTrees(sum->left(), sum->right())) ||
           ((sum->op() == Add || sum->op() == Multiply) &&
            std::ranges::all_of(sum->operands(), isNeverNegative));
  }
  return isMathCall(expr, "fabs") || isMathCall(expr, "exp");
}

Expr* onlyValueOf(const Variable* variable) {
  const auto* declare = as<Declare>(variable->parent());
  if (declare == nullptr || declare->parent() == nullptr || variable->isStatic()) return nullptr;
  const bool isTouched = findNode(declare->parent(), [&](Node* node) {
    return variableOf(node) == variable && roleOf(as<Expr>(node)) != Role::Read;
  });
  return isTouched ? nullptr : declare->value();
}

}  // namespace weft
