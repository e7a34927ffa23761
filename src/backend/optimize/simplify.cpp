// Constant folding and algebraic identities, one quadruple at a time.
#include <bit>
#include <optional>
#include <utility>

#include "backend/optimize/optimize.h"

namespace weft::quads {
namespace {

using enum Op;
using Definitions = std::function<const Quad*(const Operand&)>;

std::int64_t cut(std::uint64_t value, Mode mode) {
  return mode == Mode::I32 ? static_cast<std::int32_t>(value) : static_cast<std::int64_t>(value);
}

std::uint64_t asUnsigned(std::int64_t value, Mode mode) {
  return mode == Mode::I32 ? static_cast<std::uint32_t>(value) : static_cast<std::uint64_t>(value);
}

bool passes(Test test, std::int64_t a, std::int64_t b) {
  const bool isUnsigned = test >= Test::Below;
  const auto order =
      isUnsigned ? static_cast<std::uint64_t>(a) <=> static_cast<std::uint64_t>(b) : a <=> b;
  const int kind = static_cast<int>(test) / 2;
  return (kind == 0       ? std::is_eq(order)
          : kind % 2 == 1 ? std::is_lt(order)
                          : std::is_gt(order)) == (static_cast<int>(test) % 2 == 0);
}

std::optional<std::uint64_t> evaluate(const Quad& quad) {
  const std::int64_t a = quad.a.value;
  const std::int64_t b = quad.b.value;
  const std::uint64_t x = asUnsigned(a, quad.mode);
  const std::uint64_t y = asUnsigned(b, quad.mode);
  const int count = static_cast<int>(y) & (8 * bytesOf(quad.mode) - 1);
  const int spare = 64 - 8 * std::abs(quad.detail);
  if (quad.op >= Divide && quad.op <= RemainderUnsigned && (b == 0 || b == -1)) return std::nullopt;
  switch (quad.op) {
    case Add: return x + y;
    case Subtract: return x - y;
    case Multiply: return x * y;
    case MultiplyHigh:
      return static_cast<std::uint64_t>(static_cast<unsigned __int128>(x) * y >>
                                        8 * bytesOf(quad.mode));
    case Divide: return a / b;
    case DivideUnsigned: return x / y;
    case Remainder: return a % b;
    case RemainderUnsigned: return x % y;
    case And: return x & y;
    case Or: return x | y;
    case Xor: return x ^ y;
    case ShiftLeft: return x << count;
    case ShiftRight: return a >> count;
    case ShiftRightUnsigned: return x >> count;
    case Set: return passes(quad.test, a, b);
    case Negate: return -x;
    case Complement: return ~x;
    case Truncate: return x;
    case Extend:
      return quad.detail < 0 ? static_cast<std::int64_t>(x << spare) >> spare : x << spare >> spare;
    default: return std::nullopt;
  }
}

bool become(Quad& quad, Op op, const Operand& a, const Operand& b = {}) {
  const Mode mode = quad.op == Set ? Mode::I32 : quad.mode;
  quad = {.op = op, .mode = mode, .result = quad.result, .a = a, .b = b, .line = quad.line};
  return true;
}

bool becomeConstant(Quad& quad, std::uint64_t value) {
  return become(quad, Copy, Operand::constant(cut(value, quad.mode)));
}

/// Whether what `source` computes is already as the Extend `detail` would leave it.
bool isExtended(const Quad& source, int detail) {
  const int bytes = std::abs(detail);
  if (source.op == Set) return true;
  if (source.op == And && source.b.isConstant())
    return source.b.value >= 0 && source.b.value >> (8 * bytes - (detail < 0 ? 1 : 0)) == 0;
  if (source.op == ShiftRightUnsigned && source.b.isConstant())
    return 8 * bytesOf(source.mode) - source.b.value + (detail < 0 ? 1 : 0) <= 8 * bytes;
  return (source.op == Load || source.op == Extend) &&
         (source.detail == detail ||
          (std::abs(source.detail) < bytes && (source.detail > 0 || detail < 0)));
}

bool simplifyAddress(Quad& quad, const Traits& traits, const Definitions& definitionOf) {
  const Quad* source = definitionOf(quad.a);
  if (quad.a.kind == Operand::Kind::Frame && quad.offset != 0)
    return quad.a.value += std::exchange(quad.offset, 0), true;
  if (quad.op == Store && quad.detail < 4) {
    // The store drops the high bits anyway.
    const Quad* value = definitionOf(quad.b);
    if (value && value->op == Extend && std::abs(value->detail) >= quad.detail)
      return quad.b = value->a, true;
  }
  if (!source || source->op != Add || !source->b.isConstant() || source->mode != traits.word ||
      std::abs(cut(quad.offset + asUnsigned(source->b.value, Mode::I64), Mode::I64) / 2) >
          INT16_MAX / 2)
    return false;
  quad.offset += source->b.value;
  quad.a = source->a;
  return true;
}

bool simplifyBranch(Quad& quad, const Definitions& definitionOf) {
  const bool isSame = quad.a == quad.b;
  if (isSame || (quad.a.isConstant() && quad.b.isConstant())) {
    quad = passes(quad.test, quad.a.value, quad.b.value)
               ? Quad{.op = Jump, .targets = quad.targets, .line = quad.line}
               : Quad{};
    return true;
  }
  const Quad* source = quad.test <= Test::NotEqual && quad.b.is(0) ? definitionOf(quad.a) : nullptr;
  const bool isOnSet = source && source->op == Set;
  if (!isOnSet &&
      !(source && (source->op == Xor || (source->op == Extend && std::abs(source->detail) == 4))))
    return false;
  quad.test = !isOnSet                      ? quad.test
              : quad.test == Test::NotEqual ? source->test
                                            : opposite(source->test);
  quad.mode = source->op == Extend ? Mode::I32 : source->mode;
  quad.a = source->a;
  if (source->op != Extend) quad.b = source->b;
  return true;
}

bool simplifyWithConstant(Quad& quad, const Quad* source) {
  const std::int64_t b = quad.b.value;
  const std::uint64_t y = asUnsigned(b, quad.mode);
  const auto logarithm = Operand::constant(std::countr_zero(y));
  const bool isNested =
      source && source->op == quad.op && source->mode == quad.mode && source->b.isConstant();
  const auto merged = [&] {
    Quad both = quad;
    both.a = source->b;
    const bool isExact = quad.isExact && source->isExact;
    become(quad, quad.op, source->a, Operand::constant(cut(*evaluate(both), quad.mode)));
    return quad.isExact = isExact, true;
  };
  switch (quad.op) {
    case Subtract:
      return quad.op = Add, quad.b.value = cut(-y, quad.mode), quad.isExact &= quad.b.value != b,
             true;
    case Add:
      if (quad.a.kind == Operand::Kind::Frame && std::abs(b / 2) < INT16_MAX)
        return become(quad, Copy, {quad.a.kind, quad.a.id, quad.a.value + b});
      [[fallthrough]];
    case Or:
    case Xor: return b == 0 ? become(quad, Copy, quad.a) : isNested && merged();
    case Multiply:
      if (std::has_single_bit(y)) return become(quad, ShiftLeft, quad.a, logarithm);
      [[fallthrough]];
    case MultiplyHigh: return b == 0 && becomeConstant(quad, 0);
    case And:
      if (b == 0 || b == -1) return become(quad, Copy, b == 0 ? quad.b : quad.a);
      if (source && (b == 0xff || b == 0xffff) && source->mode == quad.mode &&
          isExtended(*source, b == 0xff ? 1 : 2))
        return become(quad, Copy, quad.a);
      return isNested && merged();
    case Divide: return b == 1 && become(quad, Copy, quad.a);
    case DivideUnsigned:
      return std::has_single_bit(y) && become(quad, ShiftRightUnsigned, quad.a, logarithm);
    case RemainderUnsigned:
      return std::has_single_bit(y) &&
             become(quad, And, quad.a, Operand::constant(cut(y - 1, quad.mode)));
    case ShiftLeft:
    case ShiftRight:
    case ShiftRightUnsigned: {
      const std::int64_t bits = 8 * bytesOf(quad.mode);
      if (b < 0 || b >= bits) return quad.b.value &= bits - 1, true;
      if (isNested && b + source->b.value < bits)
        return become(quad, quad.op, source->a, Operand::constant(b + source->b.value));
      return b == 0 && become(quad, Copy, quad.a);
    }
    default: return false;
  }
}

}  // namespace

bool simplify(Quad& quad, const Traits& traits, const Definitions& definitionOf) {
  if (quad.op == Load || quad.op == Store || quad.op == Prefetch)
    return simplifyAddress(quad, traits, definitionOf);
  if (quad.op == Table && quad.a.isConstant() &&
      static_cast<std::uint64_t>(quad.a.value) < quad.targets.size())
    return quad = {.op = Jump, .targets = {quad.targets[quad.a.value]}, .line = quad.line}, true;
  if (quad.op == Convert && quad.a.isConstant() && std::abs(quad.a.value / 2) < 1 << 23 &&
      isInteger(static_cast<Mode>(quad.detail))) {
    return become(
        quad, Copy,
        Operand::constant(quad.mode == Mode::F64
                              ? std::bit_cast<std::int64_t>(static_cast<double>(quad.a.value))
                              : std::bit_cast<std::int32_t>(static_cast<float>(quad.a.value))));
  }
  if (!isInteger(quad.mode) || quad.op == Copy || (quad.op > Truncate && quad.op != Branch))
    return false;
  const bool isTest = quad.op == Set || quad.op == Branch;
  const bool commutes = isTest || quad.op == Add || quad.op == Multiply ||
                        quad.op == MultiplyHigh || (quad.op >= And && quad.op <= Xor);
  if (commutes && quad.a.isConstant() && !quad.b.isConstant()) {
    std::swap(quad.a, quad.b);
    quad.test = mirrored(quad.test);
    return true;
  }
  if (quad.op == Branch) return simplifyBranch(quad, definitionOf);
  if (quad.a.isConstant() && (quad.b.isConstant() || quad.b.kind == Operand::Kind::None)) {
    const auto value = evaluate(quad);
    return value && becomeConstant(quad, *value);
  }
  const Quad* source = definitionOf(quad.a);
  if (quad.b.isConstant()) return simplifyWithConstant(quad, source);
  if (quad.op == Subtract && quad.a.is(0)) return become(quad, Negate, quad.b);
  if (quad.op >= ShiftLeft && quad.op <= ShiftRightUnsigned && quad.a.is(0))
    return becomeConstant(quad, 0);
  if (source == nullptr) return false;
  if (quad.op == Truncate && source->op == Extend && std::abs(source->detail) == 4)
    return become(quad, Copy, source->a);
  if (quad.op != Extend) return false;
  const bool staysWithin = source->op == Set ? quad.mode == Mode::I32 : source->mode == quad.mode;
  if (staysWithin && isExtended(*source, quad.detail)) return become(quad, Copy, quad.a);
  // A value without its sign bit extends either way, and this way is free on more machines.
  return quad.detail == 4 && isExtended(*source, -4) && source->detail != -4 &&
         source->detail >= 0 && std::abs(source->detail) < 4 && !traits.hasRichAddresses &&
         (quad.detail = -4, true);
}

}  // namespace weft::quads
