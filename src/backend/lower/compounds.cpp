// Complex numbers and vectors. Those that the machine has no instructions for go a part at a time.
#include "backend/lower/lowerer.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

using enum BinaryOp;

Type* partTypeOf(Type* type) {
  return is<ComplexType>(type) ? as<ComplexType>(type)->element() : laneOf(type);
}

}  // namespace

Lowerer::Datum Lowerer::choose(Type* type, const std::function<void(int)>& jumpIfFalse,
                               const std::function<Datum()>& yes,
                               const std::function<Datum()>& no) {
  const Place result = holderFor(type);
  const int otherwise = newLabel();
  const int done = newLabel();
  jumpIfFalse(otherwise);
  store(result, convert(type, yes()));
  out_.jump(done);
  out_.place(otherwise);
  store(result, convert(type, no()));
  out_.place(done);
  return load(result);
}

Lowerer::Datum Lowerer::partOf(const Datum& whole, int index) {
  Type* type = partTypeOf(whole.type);
  Place place = part(inMemory(whole), type, index * module_.bytesOf(type));
  place.isInUnion = true;
  return load(place);
}

Lowerer::Datum Lowerer::assemble(Type* type, const std::function<Datum(int)>& partAt) {
  Type* each = partTypeOf(type);
  Place place = temporary(type);
  place.isInUnion = true;
  for (int at = 0; at * module_.bytesOf(each) < module_.bytesOf(type); ++at)
    store(part(place, each, at * module_.bytesOf(each)), convert(each, partAt(at)));
  return load(place);
}

Lowerer::Datum Lowerer::reinterpret(Type* type, const Datum& value) {
  if (is<VectorType>(type) && is<VectorType>(value.type) && formOf(type) == Form::Scalar)
    return {type, value.low};
  Place place = part(inMemory(value), type, 0);
  place.isInUnion = true;
  return load(place);
}

Lowerer::Datum Lowerer::operateOnComplex(BinaryOp op, Type* type, const Datum& left,
                                         const Datum& right) {
  Type* real = partTypeOf(type);
  const auto apply = [&](BinaryOp each, const Datum& a, const Datum& b) {
    return operate(each, real, convert(real, a), convert(real, b));
  };
  // A real operand has no imaginary part to add or to multiply by.
  if (!is<ComplexType>(right.type))
    return assemble(type, [&](int at) {
      return at == 0 || op >= Multiply ? apply(op, partOf(left, at), right) : partOf(left, at);
    });
  if (!is<ComplexType>(left.type) && (op == Add || op == Multiply))
    return operateOnComplex(op, type, right, left);
  const Datum first = convert(type, left);
  const Datum a = partOf(first, 0), b = partOf(first, 1), c = partOf(right, 0),
              d = partOf(right, 1);
  if (op <= Subtract)
    return assemble(type, [&](int at) { return at == 0 ? apply(op, a, c) : apply(op, b, d); });
  if (is<FloatType>(real)) {
    const char* width = bitsOf(real) == 32              ? "s"
                        : bitsOf(real) == 64            ? "d"
                        : target_.signOfLongDouble == 9 ? "x"
                                                        : "t";
    return callLibrary(std::string(op == Multiply ? "__mul" : "__div") + width + "c3", type,
                       {a, b, c, d});
  }
  const auto product = [&](int at, const Datum& imaginary) {
    return at == 0 ? apply(Subtract, apply(Multiply, a, c), apply(Multiply, b, imaginary))
                   : apply(Add, apply(Multiply, a, imaginary), apply(Multiply, b, c));
  };
  return assemble(type, [&](int at) {
    return op == Multiply ? product(at, d)
                          : apply(Divide, product(at, negate(d)),
                                  apply(Add, apply(Multiply, c, c), apply(Multiply, d, d)));
  });
}

int Lowerer::laneDetail(const Type* vector) const {
  const Type* lane = elementOf(vector);
  return static_cast<int>(module_.bytesOf(lane)) * (is<FloatType>(lane) ? -1 : 1);
}

Lowerer::Datum Lowerer::operateOnVectors(BinaryOp op, Type* type, const Datum& left,
                                         const Datum& right) {
  Type* vector = is<VectorType>(left.type) ? left.type : right.type;
  const Datum a = convert(vector, left);
  const Datum b = is<VectorType>(right.type) ? right : convert(vector, right);
  const bool isReal = is<FloatType>(laneOf(vector));
  if (formOf(vector) == Form::Scalar) {
    if (isReal && (op == Greater || op == GreaterEqual))
      return operateOnVectors(mirrored(op), type, b, a);
    if (isReal && op == NotEqual)
      return {type,
              out_.compute(Op::Complement, Mode::Vector, operateOnVectors(Equal, type, a, b).low)};
    const std::map<BinaryOp, Op> direct = {
        {Add, Op::Add},       {Subtract, Op::Subtract}, {Multiply, Op::Multiply},
        {Divide, Op::Divide}, {BitAnd, Op::And},        {BitOr, Op::Or},
        {BitXor, Op::Xor},    {Min, Op::Minimum},       {Max, Op::Maximum},
        {Less, Op::Set},      {LessEqual, Op::Set},     {Equal, Op::Set}};
    if (direct.contains(op) && target_.supports(direct.at(op), Mode::Vector, laneDetail(vector))) {
      const Operand result =
          out_.compute(direct.at(op), Mode::Vector, a.low, b.low, laneDetail(vector));
      procedure_.steps.back().test = op == Less        ? Test::Less
                                     : op == LessEqual ? Test::LessEqual
                                                       : Test::Equal;
      return {type, result};
    }
  }
  const std::array stored = {inMemory(a), inMemory(b)};
  const auto lane = [&](int side, int at) {
    Type* own = laneOf(side == 0 ? a.type : b.type);
    Place place = part(stored[side], own, at * module_.bytesOf(own));
    return place.isInUnion = true, load(place);
  };
  return assemble(type, [&](int at) {
    const Datum result = operate(op, laneOf(type), lane(0, at), lane(1, at));
    return isComparison(op) ? negate(result) : result;
  });
}

}  // namespace weft
