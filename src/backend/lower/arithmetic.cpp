// Operations and conversions on numbers, of one word or two.
#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "backend/lower/lowerer.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

using enum BinaryOp;
using quads::Op;
using quads::Test;

Op opFor(BinaryOp op, bool isUnsigned) {
  switch (op) {
    case Add: return Op::Add;
    case Subtract: return Op::Subtract;
    case Multiply: return Op::Multiply;
    case Divide: return isUnsigned ? Op::DivideUnsigned : Op::Divide;
    case Remainder: return isUnsigned ? Op::RemainderUnsigned : Op::Remainder;
    case ShiftLeft: return Op::ShiftLeft;
    case ShiftRight: return isUnsigned ? Op::ShiftRightUnsigned : Op::ShiftRight;
    case BitAnd: return Op::And;
    case BitOr: return Op::Or;
    case BitXor: return Op::Xor;
    default: internalError("the operator has no quadruple");
  }
}

Test testFor(BinaryOp op, bool isUnsigned) {
  using enum Test;
  constexpr Test kTests[][2] = {{Less, Below},    {LessEqual, BelowEqual},
                                {Greater, Above}, {GreaterEqual, AboveEqual},
                                {Equal, Equal},   {NotEqual, NotEqual}};
  return kTests[static_cast<int>(op) - static_cast<int>(BinaryOp::Less)][isUnsigned ? 1 : 0];
}

/// How libgcc names a type.
const char* suffixOf(const Type* type) {
  if (is<IntegerType>(type)) return bitsOf(type) == 64 ? "di" : "ti";
  return bitsOf(type) == 32 ? "sf" : "df";
}

}  // namespace

Type* Lowerer::integer(std::int64_t bits, bool isSigned) const {
  return integerType(arena_, bits, isSigned);
}

Lowerer::Datum Lowerer::number(Type* type, std::int64_t value) {
  type = unqualified(type);
  if (!is<IntegerType, PointerType>(type))
    return convert(type, convert(laneOf(type), number(intType(arena_), value)));
  if (formOf(type) == Form::Pair)
    return {type, constant(out_.word, value),
            constant(out_.word, value >> (out_.word == Mode::I32 ? 32 : 63))};
  return {type, constant(modeOf(type), is<IntegerType>(type) ? wrapTo(type, value) : value)};
}

Lowerer::Datum Lowerer::narrowed(Type* type, const Operand& wide) {
  const int bytes = static_cast<int>(module_.bytesOf(type));
  if (bytes >= 4) return {type, wide};
  return wide.isConstant() ? number(type, wide.value)
                           : Datum{type, out_.compute(Op::Extend, Mode::I32, wide, {},
                                                      isSignedInteger(type) ? -bytes : bytes)};
}

Lowerer::Datum Lowerer::operate(BinaryOp op, const Datum& left, std::int64_t right) {
  const bool shifts = op == ShiftLeft || op == ShiftRight;
  return shifts && right == 0
             ? left
             : operate(op, left.type, left, number(shifts ? intType(arena_) : left.type, right));
}

Lowerer::Datum Lowerer::operate(BinaryOp op, Type* type, const Datum& left, const Datum& right,
                                bool wraps) {
  if (is<VectorType>(left.type) || is<VectorType>(right.type))
    return operateOnVectors(op, type, left, right);
  const Form form = formOf(left.type);
  const bool isUnsigned = !isSignedInteger(left.type) && !is<FloatType>(left.type);
  if (isComparison(op)) {
    if (form == Form::Scalar && !is<FloatType>(left.type) && !is<ComplexType>(right.type))
      return convert(type, {intType(arena_), out_.set(testFor(op, isUnsigned), modeOf(left.type),
                                                      left.low, convert(left.type, right).low)});
    return convert(type, truthOf([&](int no) { compare(op, left, right, false, no); }));
  }
  if (is<ComplexType>(type)) return operateOnComplex(op, type, left, right);
  if (is<PointerType>(left.type) || is<PointerType>(right.type))
    return operateOnPointers(op, type, left, right);
  if (op == Min || op == Max)
    return choose(
        type, [&](int no) { compare(op == Min ? Less : Greater, left, right, false, no); },
        [&] { return left; }, [&] { return right; });
  if (op == FloorDivide)
    return operate(Subtract, type, operate(Divide, type, left, right),
                   operate(Less, operate(Remainder, type, left, right), 0));
  if (op == SaturatingMultiply) return callLibrary("weft_product", type, {left, right});
  if (form == Form::Pair) return operateOnPairs(op, left, right);
  if (form == Form::InMemory)
    return longOperation(op == Add        ? "add"
                         : op == Subtract ? "subtract"
                         : op == Multiply ? "multiply"
                                          : "divide",
                         type, {left, right});
  const Operand second = op == ShiftLeft || op == ShiftRight
                             ? convert(bitsOf(type) < 32 ? intType(arena_) : type, right).low
                             : right.low;
  const Operand result = out_.compute(opFor(op, isUnsigned), modeOf(type), left.low, second);
  procedure_.steps.back().isExact = !wraps && !isUnsigned && op <= Subtract;
  return is<FloatType>(type) ? Datum{type, result} : narrowed(type, result);
}

Lowerer::Datum Lowerer::operateOnPointers(BinaryOp op, Type* type, const Datum& left,
                                          const Datum& right) {
  if (!is<PointerType>(left.type)) return operateOnPointers(op, type, right, left);
  const Operand size = sizeOf(elementOf(left.type));
  if (!is<PointerType>(right.type))
    return {type, out_.compute(opFor(op, true), out_.word, left.low,
                               out_.compute(Op::Multiply, out_.word, asWord(right), size))};
  const Operand bytes = out_.compute(Op::Subtract, out_.word, left.low, right.low);
  const auto each = static_cast<std::uint64_t>(size.value);
  if (!size.isConstant() || each == 0)
    return convert(type, {integer(8 * target_.wordBytes(), true),
                          out_.compute(Op::Divide, out_.word, bytes, size)});
  // The division is exact, so a product with the inverse of the odd factor does it.
  const std::uint64_t odd = each >> std::countr_zero(each);
  std::uint64_t inverse = odd;
  while (inverse * odd != 1) inverse *= 2 - inverse * odd;
  const Operand shifted = out_.compute(Op::ShiftRight, out_.word, bytes, std::countr_zero(each));
  return convert(
      type, {integer(8 * target_.wordBytes(), true),
             out_.compute(Op::Multiply, out_.word, shifted, static_cast<std::int64_t>(inverse))});
}

Lowerer::Datum Lowerer::operateOnPairs(BinaryOp op, const Datum& left, const Datum& right) {
  Type* type = left.type;
  const bool isSigned = isSignedInteger(type);
  const std::int64_t bits = 8 * target_.wordBytes();
  const auto word = [&](Op each, const Operand& a, const auto& b) {
    return out_.compute(each, out_.word, a, b);
  };
  const auto isBelow = [&](const Operand& a, const Operand& b) {
    return asWord({integer(32, false), out_.set(Test::Below, out_.word, a, b)});
  };
  const Op down = isSigned ? Op::ShiftRight : Op::ShiftRightUnsigned;
  switch (op) {
    case Add: {
      const Operand low = word(Op::Add, left.low, right.low);
      return {type, low,
              word(Op::Add, word(Op::Add, left.high, right.high), isBelow(low, left.low))};
    }
    case Subtract:
      return {type, word(Op::Subtract, left.low, right.low),
              word(Op::Subtract, word(Op::Subtract, left.high, right.high),
                   isBelow(left.low, right.low))};
    case Multiply: {
      const Operand across = word(Op::Add, word(Op::Multiply, left.low, right.high),
                                  word(Op::Multiply, left.high, right.low));
      return {type, word(Op::Multiply, left.low, right.low),
              word(Op::Add, across, word(Op::MultiplyHigh, left.low, right.low))};
    }
    case Divide:
    case Remainder:
      return callLibrary(fmt::format("__{}{}{}3", isSigned ? "" : "u", op == Divide ? "div" : "mod",
                                     suffixOf(type)),
                         type, {left, right});
    case ShiftLeft:
    case ShiftRight: break;
    default:
      return {type, word(opFor(op, true), left.low, right.low),
              word(opFor(op, true), left.high, right.high)};
  }
  const Operand count = asWord(right);
  // By less than a word, and by more. Two shifts make one by `bits - count`, even for a count of 0.
  const auto near = [&](const Operand& by) -> Datum {
    const auto spill = [&](Op each, const Operand& from) {
      return word(each, word(each, from, 1), word(Op::Xor, by, bits - 1));
    };
    if (op == ShiftLeft)
      return {type, word(Op::ShiftLeft, left.low, by),
              word(Op::Or, word(Op::ShiftLeft, left.high, by),
                   spill(Op::ShiftRightUnsigned, left.low))};
    return {
        type,
        word(Op::Or, word(Op::ShiftRightUnsigned, left.low, by), spill(Op::ShiftLeft, left.high)),
        word(down, left.high, by)};
  };
  const auto far = [&](const Operand& by) -> Datum {
    if (op == ShiftLeft) return {type, Operand::constant(0), word(Op::ShiftLeft, left.low, by)};
    return {type, word(down, left.high, by),
            isSigned ? word(down, left.high, bits - 1) : Operand::constant(0)};
  };
  const Operand by = word(Op::And, count, bits - 1);
  if (count.isConstant()) return (count.value & bits) != 0 ? far(by) : near(by);
  return choose(
      type,
      [&](int no) {
        out_.branch(Test::NotEqual, out_.word, word(Op::And, count, bits), Operand::constant(0),
                    no);
      },
      [&] { return near(by); }, [&] { return far(by); });
}

void Lowerer::compare(BinaryOp op, const Datum& left, const Datum& given, bool truth, int label,
                      int likelihood) {
  if (is<ComplexType>(given.type) && !is<ComplexType>(left.type))
    return compare(op, given, left, truth, label, likelihood);
  const Datum right = convert(left.type, given);
  const Form form = formOf(left.type);
  if (is<ComplexType>(left.type)) {
    const auto differs = [&](int at) {
      return operate(NotEqual, intType(arena_), partOf(left, at), partOf(right, at));
    };
    return compare(op, operate(BitOr, intType(arena_), differs(0), differs(1)),
                   number(intType(arena_), 0), truth, label);
  }
  if (is<FloatType>(left.type) && (op == Greater || op == GreaterEqual))
    return compare(mirrored(op), right, left, truth, label, likelihood);
  if (form == Form::InMemory) {
    // The answer is -1, 0 or 1, or 2 for a NaN.
    const Datum order = longOperation("compare", intType(arena_), {left, right});
    return compare(op, order, number(order.type, 0), truth, label);
  }
  if (is<FloatType>(left.type)) {
    quads::Quad& branch = out_.branch(testFor(op == NotEqual ? Equal : op, false),
                                      modeOf(left.type), left.low, right.low, label);
    branch.isNegated = truth == (op == NotEqual);
    branch.likelihood = likelihood;
    return;
  }
  if (!truth) op = opposite(op);
  const Test test = testFor(op, !isSignedInteger(left.type));
  if (form == Form::Scalar)
    return void(out_.branch(test, modeOf(left.type), left.low, right.low, label).likelihood =
                    likelihood);
  if (op == Equal || op == NotEqual) {
    const Datum apart = operateOnPairs(BitXor, left, right);
    return void(out_.branch(test, out_.word, out_.compute(Op::Or, out_.word, apart.low, apart.high),
                            Operand::constant(0), label)
                    .likelihood = likelihood);
  }
  const int past = newLabel();
  out_.branch(testFor(op == Less || op == LessEqual ? Less : Greater, !isSignedInteger(left.type)),
              out_.word, left.high, right.high, label);
  out_.branch(Test::NotEqual, out_.word, left.high, right.high, past);
  out_.branch(testFor(op, true), out_.word, left.low, right.low, label);
  out_.place(past);
}

Lowerer::Datum Lowerer::negate(const Datum& value) {
  Type* type = value.type;
  if (is<ComplexType, VectorType>(type))
    return assemble(type, [&](int at) { return negate(partOf(value, at)); });
  if (formOf(type) == Form::Scalar && module_.bytesOf(type) >= 4)
    return {type, out_.compute(Op::Negate, modeOf(type), value.low)};
  if (!is<FloatType>(type)) return operate(Subtract, type, number(type, 0), value);
  const Datum result = copyOf(value);
  const Place sign = part(result.place, integer(8, false), target_.signOfLongDouble);
  store(sign, operate(BitXor, load(sign), 0x80));
  return result;
}

Lowerer::Datum Lowerer::longOperation(const std::string& operation, Type* result,
                                      const std::vector<Datum>& operands) {
  Type* address = integer(8 * target_.wordBytes(), false);
  Place place = temporary(result);
  place.isInUnion = true;
  std::vector<Datum> arguments = {{address, place.address}};
  for (const Datum& operand : operands) {
    const bool isAligned = formOf(operand.type) != Form::InMemory || operand.place.alignment >= 8;
    arguments.push_back({address, addressOf(inMemory(isAligned ? operand : copyOf(operand)))});
  }
  call(symbol(module_.useLongHelper(operation, at_)), VoidType::make(arena_), arguments);
  return load(place);
}

Lowerer::Datum Lowerer::integerToReal(Type* type, const Datum& value) {
  const bool isSigned = isSignedInteger(value.type);
  const std::int64_t word = 8 * target_.wordBytes();
  const bool isLong = formOf(type) == Form::InMemory;
  if (bitsOf(value.type) > 64 && isLong)
    refuseConstruct(at_, "a conversion from 128 bits to 'long double'");
  if (bitsOf(value.type) > word || (!isSigned && bitsOf(value.type) == 32 && word == 32)) {
    const Datum pair = convert(integer(2 * word, isSigned), value);
    return callLibrary(
        fmt::format("__float{}{}{}", isSigned ? "" : "un", suffixOf(pair.type), suffixOf(type)),
        type, {pair});
  }
  const auto asSigned = [&](const Datum& fitting) {
    const Datum whole = convert(
        integer(isLong || bitsOf(fitting.type) > 32 || (!isSigned && bitsOf(fitting.type) == 32)
                    ? 64
                    : 32,
                true),
        fitting);
    return isLong ? longOperation("from_integer", type, {whole})
                  : Datum{type, out_.compute(Op::Convert, modeOf(type), whole.low, {},
                                             static_cast<int>(modeOf(whole.type)))};
  };
  if (isSigned || bitsOf(value.type) < 64) return asSigned(value);
  // Half of a large one, with the lost bit kept for the rounding, or added where there is room.
  return choose(
      type,
      [&](int no) { out_.branch(Test::Less, Mode::I64, value.low, Operand::constant(0), no); },
      [&] { return asSigned(value); },
      [&] {
        const Datum odd = operate(BitAnd, value, 1);
        const Datum half =
            asSigned(isLong ? operate(ShiftRight, value, 1)
                            : operate(BitOr, value.type, operate(ShiftRight, value, 1), odd));
        const Datum whole = operate(Add, type, half, half);
        return isLong ? operate(Add, type, whole, asSigned(odd)) : whole;
      });
}

Lowerer::Datum Lowerer::realToInteger(Type* type, const Datum& value) {
  const bool isSigned = isSignedInteger(type);
  const std::int64_t word = 8 * target_.wordBytes();
  const bool isLong = formOf(value.type) == Form::InMemory;
  if (bitsOf(type) > 64 && isLong)
    refuseConstruct(at_, "a conversion from 'long double' to 128 bits");
  if (bitsOf(type) > word)
    return callLibrary(
        fmt::format("__fix{}{}{}", isSigned ? "" : "uns", suffixOf(value.type), suffixOf(type)),
        type, {value});
  Type* whole =
      integer(isLong || bitsOf(type) > 32 || (!isSigned && bitsOf(type) == 32) ? word : 32, true);
  const auto asSigned = [&](const Datum& real) {
    return convert(type, isLong
                             ? longOperation("to_integer", whole, {real})
                             : Datum{whole, out_.compute(Op::Convert, modeOf(whole), real.low, {},
                                                         static_cast<int>(modeOf(real.type)))});
  };
  if (isSigned || bitsOf(type) < word) return asSigned(value);
  const Datum limit =
      convert(value.type, {FloatType::make(arena_, "double", 64),
                           constant(Mode::F64, std::bit_cast<std::int64_t>(
                                                   std::ldexp(1.0, static_cast<int>(word) - 1)))});
  return choose(
      type, [&](int no) { compare(GreaterEqual, value, limit, true, no); },
      [&] { return asSigned(value); },
      [&] {
        return operate(BitXor, asSigned(operate(Subtract, value.type, value, limit)),
                       std::int64_t{1} << (word - 1));
      });
}

Lowerer::Datum Lowerer::convert(Type* type, const Datum& value) {
  type = unqualified(type);
  Type* from = value.type;
  if (is<ArrayType>(from) && !is<ArrayType, VoidType>(type))
    return convert(type, {pointerTo(elementOf(from)), addressOf(value.place)});
  if (type == from || is<VoidType, RecordType, ArrayType, OpaqueType>(type))
    return {type, value.low, value.high, value.place};
  if (isBoolean(type))
    return {type, operate(NotEqual, intType(arena_), value, number(from, 0)).low};
  if (is<VectorType>(type) && !is<VectorType>(from) && formOf(type) == Form::Scalar &&
      bitsOf(laneOf(type)) >= 32)
    return {type, out_.compute(Op::Splat, Mode::Vector, convert(laneOf(type), value).low, {},
                               laneDetail(type))};
  if (is<VectorType>(type))
    return assemble(type, [&](int at) { return is<VectorType>(from) ? partOf(value, at) : value; });
  if (is<ComplexType>(type))
    return assemble(type, [&](int at) {
      return is<ComplexType>(from) ? partOf(value, at) : at == 0 ? value : number(from, 0);
    });
  if (is<ComplexType>(from)) return convert(type, partOf(value, 0));
  if (!isScalar(from)) refuseConstruct(at_, "this conversion");
  if (is<FloatType>(from) != is<FloatType>(type))
    return is<FloatType>(type) ? integerToReal(type, value) : realToInteger(type, value);
  if (is<FloatType>(type)) {
    if (bitsOf(type) == bitsOf(from)) return {type, value.low, {}, value.place};
    if (formOf(from) == Form::InMemory)
      return longOperation(bitsOf(type) == 32 ? "to_float" : "to_double", type, {value});
    if (formOf(type) == Form::InMemory)
      return longOperation("from_double", type,
                           {convert(FloatType::make(arena_, "double", 64), value)});
    return {type,
            out_.compute(Op::Convert, modeOf(type), value.low, {}, static_cast<int>(modeOf(from)))};
  }
  // gcc extends a pointer by its sign.
  const bool isSigned = isSignedInteger(from) || is<PointerType>(from);
  const Mode mode = modeOf(type);
  Operand low = value.low;
  if (low.isConstant() && mode != modeOf(from)) {
    low = constant(
        mode, mode == Mode::I64 && !isSigned ? static_cast<std::uint32_t>(low.value) : low.value);
  } else if (mode != modeOf(from)) {
    low = mode == Mode::I32 ? out_.compute(Op::Truncate, mode, low)
                            : out_.compute(Op::Extend, mode, low, {}, isSigned ? -4 : 4);
  }
  if (formOf(type) != Form::Pair)
    return holdsAllOf(type, from) ? Datum{type, low} : narrowed(type, low);
  if (formOf(from) == Form::Pair) return {type, low, value.high};
  return {type, low,
          isSigned ? out_.compute(Op::ShiftRight, mode, low, 8 * target_.wordBytes() - 1)
                   : Operand::constant(0)};
}

}  // namespace weft
