#include "ir/constants.h"

#include <algorithm>

#include "ir/queries.h"
#include "ir/types.h"

namespace weft {
namespace {

__extension__ using Wide = __int128;

Wide mathematicalValue(const IntConstant* constant) {
  const std::int64_t bits = constant->value();
  return isSignedInteger(constant->type()) ? Wide{bits} : Wide{static_cast<std::uint64_t>(bits)};
}

std::optional<Wide> apply(BinaryOp op, Wide a, Wide b, std::int64_t bits) {
  using enum BinaryOp;
  constexpr Wide kSaturation = Wide{1} << 58;
  const bool divides = op == Divide || op == Remainder || op == FloorDivide;
  if (divides && (b == 0 || b == -1)) return std::nullopt;
  if ((op == ShiftLeft || op == ShiftRight) && (b < 0 || b >= bits)) return std::nullopt;
  switch (op) {
    case Add: return a + b;
    case Subtract: return a - b;
    case Multiply: return static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b);
    case Divide: return a / b;
    case Remainder: return a % b;
    case ShiftLeft: return static_cast<std::uint64_t>(a) << b;
    case ShiftRight: return a >> b;
    case BitAnd: return a & b;
    case BitOr: return a | b;
    case BitXor: return a ^ b;
    case Less: return a < b;
    case LessEqual: return a <= b;
    case Greater: return a > b;
    case GreaterEqual: return a >= b;
    case Equal: return a == b;
    case NotEqual: return a != b;
    case And: return a != 0 && b != 0;
    case Or: return a != 0 || b != 0;
    case Min: return std::min(a, b);
    case Max: return std::max(a, b);
    case FloorDivide: return (a / b) - (a % b < 0 ? 1 : 0);
    case SaturatingMultiply: return std::clamp(a * b, -kSaturation, kSaturation);
    default: return std::nullopt;
  }
}

Integer powerOfTwo(std::int64_t exponent) {
  Integer power = 1;
  for (; exponent > 0; --exponent) power = power * 2;
  return power;
}

Integer wrapped(const Type* type, const Integer& value) {
  if (isBoolean(type)) return value == 0 ? 0 : 1;
  const Integer period = powerOfTwo(bitsOf(type));
  const Integer shift = isSignedInteger(type) ? floorDivide(period, 2) : 0;
  return value - floorDivide(value + shift, period) * period;
}

std::optional<Integer> exactResultOf(const Binary* operation) {
  const auto a = exactValueOf(operation->left());
  const auto b = a ? exactValueOf(operation->right()) : std::nullopt;
  if (!b) return std::nullopt;
  const auto quotient = [&] { return floorDivide(abs(*a), abs(*b)) * (a->sign() * b->sign()); };
  const bool canShift = *b >= 0 && *b < bitsOf(operation->type());
  switch (operation->op()) {
    case BinaryOp::Add: return *a + *b;
    case BinaryOp::Subtract: return *a - *b;
    case BinaryOp::Multiply: return *a * *b;
    case BinaryOp::Divide: return *b > 0 ? std::optional(quotient()) : std::nullopt;
    case BinaryOp::Remainder: return *b > 0 ? std::optional(*a - quotient() * *b) : std::nullopt;
    case BinaryOp::ShiftLeft:
      return canShift ? std::optional(*a * powerOfTwo(*b->toInt64())) : std::nullopt;
    case BinaryOp::ShiftRight:
      return canShift ? std::optional(floorDivide(*a, powerOfTwo(*b->toInt64()))) : std::nullopt;
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<Integer> exactValueOf(const Expr* expr) {
  if (!is<IntegerType>(expr->type())) return std::nullopt;
  std::optional<Integer> value;
  if (const auto* small = as<IntConstant>(expr)) {
    value = wrapped(integerType(expr->arena(), 64, isSignedInteger(expr->type())), small->value());
  } else if (const auto* large = as<LargeConstant>(expr)) {
    value = Integer::parse(large->decimal());
  } else if (const auto* conversion = as<Convert>(expr)) {
    value = exactValueOf(conversion->operand());
  } else if (const auto* operation = as<Binary>(expr)) {
    value = exactResultOf(operation);
  } else if (const auto* unary = as<Unary>(expr); unary && unary->op() <= UnaryOp::Complement) {
    value = exactValueOf(unary->operand());
    if (value) value = -*value - (unary->op() == UnaryOp::Complement ? 1 : 0);
  }
  return value ? std::optional(wrapped(expr->type(), *value)) : std::nullopt;
}

Expr* exactConstant(Type* type, const Integer& value) {
  const Integer fitted = wrapped(type, value);
  const Integer low = wrapped(indexType(type->arena()), fitted);
  Expr* small = IntConstant::make(type->arena(), type, low.toInt64().value());
  return exactValueOf(small) == fitted
             ? small
             : LargeConstant::make(type->arena(), type, fitted.toString());
}

std::optional<std::int64_t> evaluate(BinaryOp op, const Expr* left, const Expr* right) {
  const auto* a = as<IntConstant>(left);
  const auto* b = as<IntConstant>(right);
  if (a == nullptr || b == nullptr || bitsOf(a->type()) > 64) return std::nullopt;
  const auto value = apply(op, mathematicalValue(a), mathematicalValue(b), bitsOf(a->type()));
  return value ? std::optional(static_cast<std::int64_t>(*value)) : std::nullopt;
}

}  // namespace weft
