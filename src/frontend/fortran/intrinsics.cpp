// The intrinsic functions on numbers, and those that ask about an array.
#include <fmt/core.h>

#include "analysis/polynomial.h"
#include "frontend/fortran/lowering.h"
#include "support/text.h"

namespace weft::fortran {

using enum BinaryOp;

std::optional<Operand> Lowering::applyInquiry(const Term& term, Statements& out) {
  const std::string& name = term.text;
  if (!isOneOf(name, {"size", "lbound", "ubound", "len", "present", "allocated", "associated"}))
    return std::nullopt;
  const Term& subject = term.operands[0];
  Type* type = typeOf(term.type);
  if (name == "len") {
    Expr* length =
        isDesignator(subject) ? places(subject, out).length : scalar(subject, out).second;
    return Operand{convertExactly(type, length)};
  }
  if (term.type.category == Category::Logical) {
    if (term.operands.size() > 1 && !term.operands[1].isAbsent())
      throw Unsupported{"a comparison of pointers"};
    const Object& about = object(subject);
    return Operand{
        inquiry(fmt::format("{}({})", name, about.path), logicalType(arena_, 32), &about)};
  }
  const auto dimension = integerOf(term.operands[1]);
  if (!dimension && (name != "size" || !term.operands[1].isAbsent()))
    throw Unsupported{"a dimension that is not a constant"};
  const bool isWhole = subject.form == Term::Form::Name ||
                       (subject.form == Term::Form::Component && subject.operands[0].rank == 0);
  Indices extents;
  Value lower = b_.integer(1);
  if (isWhole && dimension) {
    const Object& array = object(subject);
    if (array.base == nullptr) throw Unsupported{"an array of objects with allocatable parts"};
    extents = array.extents;
    lower = array.lowers.at(*dimension - 1);
  } else {
    for (Expr* extent : elements(subject, out).shape)
      extents.push_back(isWhole ? extent : maximum(extent, 0).get());
  }
  if (name == "lbound") return Operand{convertExactly(type, lower)};
  Value size = b_.integer(1);
  for (Expr* extent : dimension ? Indices{extents.at(*dimension - 1)} : extents)
    size = size * extent;
  return Operand{convertExactly(type, name == "size" ? size : normalized(lower + size - 1))};
}

/// Which operand wins against a NaN is left open by Fortran, and by gfortran.
Expr* Lowering::extremeOf(bool isMaximum, Type* type, std::vector<Expr*> x, Statements& out) {
  std::erase(x, nullptr);
  // With the variable that is being assigned last, this has the form of a reduction.
  const auto total = std::ranges::stable_partition(
      x, [&](const Expr* each) { return !here_.assigned || variableOf(each) != here_.assigned; });
  // Other integers compare in the index type, where the analyses know these operations.
  const bool isIndex = is<IntegerType>(type) && total.empty();
  Value extreme = isIndex ? toIndex(x[0]) : convert(type, x[0]);
  for (Expr* operand : std::span(x).subspan(1)) {
    if (isIndex) {
      extreme = binary(isMaximum ? Max : Min, extreme, toIndex(operand));
      continue;
    }
    const Value first = reusable(extreme, out);
    const Value second = reusable(convert(type, operand), out);
    extreme = choose(binary(isMaximum ? Greater : Less, first, second), first, second);
  }
  return isIndex ? convertExactly(type, extreme) : extreme;
}

Expr* Lowering::applyNumeric(const Term& term, const std::vector<Expr*>& x, Statements& out) {
  const std::string& name = term.text;
  Type* result = typeOf(term.type);
  Type* type = unqualified(x[0]->type());
  const bool isReal = is<FloatType>(type);
  if (isOneOf(name, {"convert", "int", "real", "dble", "logical"})) return convert(result, x[0]);
  if (isOneOf(name, {"sqrt",  "sin",  "cos",   "tan",  "asin",  "acos",  "atan",
                     "atan2", "sinh", "cosh",  "tanh", "asinh", "acosh", "atanh",
                     "exp",   "log",  "log10", "erf",  "erfc",  "hypot"}))
    return mathCall(name == "atan" && x.size() == 2 ? "atan2" : name, x);
  if (name == "gamma") return mathCall("tgamma", x);
  if (name == "aint") return mathCall("trunc", {x[0]});
  if (name == "anint") return mathCall("round", {x[0]});
  if (name == "nint") return mathCall("lround", {x[0]}, indexType(arena_));
  if (name == "floor") return mathCall("floor", {x[0]});
  if (name == "ceiling") return mathCall("ceil", {x[0]});
  if (name == "dprod") return convert(result, x[0]) * convert(result, x[1]);
  if (name == "isnan") return mathCall("isnan", x, intType(arena_));
  if (name == "transfer" && bytesOf(type) == bytesOf(result) && isScalar(type) &&
      isScalar(result) && term.rank == 0)
    return Reinterpret::make(arena_, result, x[0]);
  if (startsWithOneOf(name, {"max", "min", "amax", "amin", "dmax", "dmin"}) && name.size() <= 5) {
    return extremeOf(name.find("max") != std::string::npos,
                     is<FloatType>(result) && isReal ? result : type, x, out);
  }
  if (isReal && isOneOf(name, {"abs", "sign", "mod"}))
    return name == "abs"
               ? mathCall("fabs", x)
               : mathCall(name == "sign" ? "copysign" : "fmod", {x[0], convert(type, x[1])});
  if (name == "mod") return convert(result, x[0]) % convert(result, x[1]);
  if (name == "abs" || name == "sign") {
    const Value value = reusable(x[0], out);
    const Value size = choose(less(value, 0), negated(value), value);
    return name == "abs" ? size : choose(less(x[1], 0), negated(size), size);
  }
  if (name == "dim") {
    const Value gap = reusable(arithmetic(Subtract, x[0], x[1]), out);
    return choose(atMost(gap, 0), 0, gap);
  }
  if (name == "modulo" && !isReal) {
    const Value divisor = reusable(convert(result, x[1]), out);
    const Value rest = reusable(convert(result, x[0]) % divisor, out);
    return choose(both(unequal(rest, 0), less(binary(BitXor, rest, divisor), 0)), rest + divisor,
                  rest);
  }
  Expr* bits = isReal ? nullptr : applyBitwise(name, x, out);
  if (bits == nullptr) throw Unsupported{fmt::format("the intrinsic '{}'", name)};
  return bits;
}

Expr* Lowering::applyBitwise(const std::string& name, const std::vector<Expr*>& x,
                             Statements& out) {
  Type* type = unqualified(x[0]->type());
  if (name == "not") return Unary::make(arena_, type, UnaryOp::Complement, x[0]);
  if (!isOneOf(name, {"ishft", "shiftl", "shiftr", "btest", "ibset", "ibclr", "ibits"}))
    return nullptr;
  // In 64 bits without a sign, and shifted out altogether by the whole width.
  Type* wide = integerType(arena_, 64, false);
  const Value bits =
      convert(wide, convert(integerType(arena_, bitsOf(type), false), reusable(x[0], out)));
  const Value count = reusable(convert(intType(arena_), x[1]), out);
  const auto shifted = [&](BinaryOp op, const Value& value, const Value& by) {
    return choose(less(by, 64), binary(op, value, by), 0);
  };
  const Value bit = binary(ShiftLeft, Value(1).typed(wide), count);
  if (name == "btest") return unequal(binary(BitAnd, bits, bit), 0);
  if (name == "ibset") return binary(BitOr, bits, bit);
  if (name == "ibclr")
    return binary(BitAnd, bits, Unary::make(arena_, wide, UnaryOp::Complement, bit));
  if (name == "ibits")
    return binary(BitAnd, shifted(ShiftRight, bits, count),
                  shifted(ShiftLeft, Value(1).typed(wide), reusable(x[2], out)) - 1);
  if (name != "ishft") return shifted(name == "shiftl" ? ShiftLeft : ShiftRight, bits, count);
  return choose(atLeast(count, 0), shifted(ShiftLeft, bits, count),
                shifted(ShiftRight, bits, -count));
}

}  // namespace weft::fortran
