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

}  // namespace

std::optional<std::int64_t> evaluate(BinaryOp op, const Expr* left, const Expr* right) {
  const auto* a = as<IntConstant>(left);
  const auto* b = as<IntConstant>(right);
  if (a == nullptr || b == nullptr || bitsOf(a->type()) > 64) return std::nullopt;
  const auto value = apply(op, mathematicalValue(a), mathematicalValue(b), bitsOf(a->type()));
  return value ? std::optional(static_cast<std::int64_t>(*value)) : std::nullopt;
}

}  // namespace weft
