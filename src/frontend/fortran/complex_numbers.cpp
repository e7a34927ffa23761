// Complex arithmetic on pairs of reals, by the formulas that gfortran uses.
#include <fmt/core.h>

#include "frontend/fortran/lowering.h"
#include "support/text.h"

namespace weft::fortran {

Expr* Lowering::packed(const Operand& number) {
  Type* pair = typeOf({Category::Complex, static_cast<int>(bitsOf(number.value->type()) / 8)});
  return Temporary::make(arena_, pair,
                         Aggregate::make(arena_, pair,
                                         {Initializer::make(arena_, 0, number.value),
                                          Initializer::make(arena_, 1, number.second)}));
}

Operand Lowering::unpacked(Expr* record, Statements& out) {
  const Value number = b_.let(out, "number", record);
  return {member(number, 0), member(number, 1)};
}

Operand Lowering::applyComplex(const Term& term, const std::vector<Operand>& operands,
                               Statements& out) {
  const std::string& name = term.text;
  const Operand& z = operands[0];
  if (name == "cmplx" && z.second == nullptr && operands.size() > 1 &&
      operands[1].value != nullptr) {
    Type* part = typeOf({Category::Real, term.type.kind});
    return {convert(part, z.value), convert(part, operands[1].value)};
  }
  if (isOneOf(name, {"convert", "cmplx", "%re", "real", "dble", "int"}))
    return converted(z, term.operands[0].type, term.type);
  if (name == "%im" || name == "aimag") return {z.second};
  if (name == "conjg") return {z.value, negated(z.second)};
  if (name == "negate") return {negated(z.value), negated(z.second)};
  if (name == "abs") return {mathCall("hypot", {z.value, z.second})};
  const std::string suffix = term.type.kind == 4 ? "f" : "";
  if (isOneOf(name, {"sqrt", "exp", "log", "sin", "cos", "tan"}))
    return unpacked(hostCall("c" + name + suffix, typeOf(term.type), {packed(z)}, name), out);

  const BinaryOp op = operatorNamed(name);
  const bool squares = name == "**" && isConstant(operands[1].value, 2);
  if (name == "**" && !squares) {
    const Operand& exponent = operands[1];
    const std::string symbol = exponent.second
                                   ? "cpow" + suffix
                                   : fmt::format("_gfortran_pow_c{}_i{}", term.type.kind,
                                                 bitsOf(exponent.value->type()) / 8);
    return unpacked(
        hostCall(symbol, typeOf(term.type),
                 {packed(z), exponent.second ? packed(exponent) : exponent.value}, name),
        out);
  }
  if (op == BinaryOp::None && !squares)
    throw Unsupported{fmt::format("the intrinsic '{}' of a complex number", name)};
  if (op == BinaryOp::Add || op == BinaryOp::Subtract || isComparison(op)) {
    const Value real = binary(op, z.value, operands[1].value);
    const Value imaginary = binary(op, z.second, operands[1].second);
    if (!isComparison(op)) return {real, imaginary};
    return {op == BinaryOp::Equal ? both(real, imaginary) : either(real, imaginary)};
  }
  const Value a = reusable(z.value, out);
  const Value b = reusable(z.second, out);
  const Value c = squares ? a.get() : reusable(operands[1].value, out);
  const Value d = squares ? b.get() : reusable(operands[1].second, out);
  if (op != BinaryOp::Divide) return {a * c - b * d, a * d + b * c};

  // Smith's division, which scales by the larger part.
  Variable* real = b_.variable("re", a->type());
  Variable* imaginary = b_.variable("im", a->type());
  const auto scaled = [&](bool byImaginary) {
    Statements steps;
    const Value ratio = b_.let(steps, "ratio", byImaginary ? c / d : d / c);
    const Value divisor = b_.let(steps, "divisor", byImaginary ? c * ratio + d : d * ratio + c);
    steps.push_back(b_.assign(real, (byImaginary ? a * ratio + b : b * ratio + a) / divisor));
    steps.push_back(b_.assign(imaginary, (byImaginary ? b * ratio - a : b - a * ratio) / divisor));
    return steps;
  };
  out.insert(out.end(), {b_.declare(real), b_.declare(imaginary),
                         b_.when(less(mathCall("fabs", {c}), mathCall("fabs", {d})), scaled(true),
                                 scaled(false))});
  return {Value(real), Value(imaginary)};
}

}  // namespace weft::fortran
