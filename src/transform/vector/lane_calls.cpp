// The library's functions that have an exact vector form.
#include "analysis/effects/library.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "support/text.h"
#include "transform/vector/lane_expressions.h"

namespace weft {
namespace {

using enum BinaryOp;

Value bitsIn(const Value& value) { return reinterpret(maskFor(value->type()), value); }

Value magnitudeMask(const Value& value) {
  return splat(maskFor(value->type()), INT64_MAX >> (64 - bitsOf(laneOf(value->type()))));
}

Value magnitudeOf(const Value& value) {
  return binary(BitAnd, bitsIn(value), magnitudeMask(value));
}

Value withSignOf(const Value& magnitude, const Value& other) {
  return reinterpret(other->type(),
                     binary(BitOr, magnitude, binary(BitXor, bitsIn(other), magnitudeOf(other))));
}

/// Rounds halves away from zero. Every step is exact, and none compares floating-point numbers, so
/// no flag is raised.
Value rounded(const Value& x, Statements& out) {
  const Builder b(x.get());
  Type* type = x->type();
  const auto constant = [&](const char* literal) {
    return bitsIn(splat(type, FloatConstant::make(x->arena(), laneOf(type), literal)));
  };
  const char* firstWhole = bitsOf(laneOf(type)) == 32 ? "8388608.0" : "4503599627370496.0";
  const Value hasFraction = b.let(out, "has_fraction", less(magnitudeOf(x), constant(firstWhole)));
  const Value size =
      b.let(out, "size", reinterpret(type, binary(BitAnd, magnitudeOf(x), hasFraction)));
  const Value whole = b.let(out, "whole", b.intrinsic(IntrinsicOp::Truncate, type, {size}));
  const Value carry =
      binary(BitAnd, atLeast(magnitudeOf(size - whole), constant("0.5")), constant("1.0"));
  const Value result = withSignOf(magnitudeOf(whole + reinterpret(type, carry)), x);
  return Select::make(x->arena(), type, hasFraction, result, x);
}

}  // namespace

bool LaneExpressions::hasVectorForm(const Call* call) {
  return isOneOf(mathFunctionOf(call).value().name,
                 {"sqrt", "fabs", "abs", "labs", "llabs", "copysign", "floor", "ceil", "trunc",
                  "round", "fmin", "fmax"});
}

Value LaneExpressions::call(const Call* expr, const Mask& mask, Statements& out) {
  if (!hasVectorForm(expr)) return eachLane(expr, mask);
  const std::string name = mathFunctionOf(expr).value().name;
  std::vector<Value> x;
  for (Expr* argument : expr->arguments())
    x.emplace_back(b_.let(out, "operand", zeroed(vector(argument, mask, out), mask)));
  Type* type = x[0]->type();
  if (name == "fabs") return reinterpret(type, magnitudeOf(x[0]));
  if (name.ends_with("abs")) return maximum(x[0], -x[0]);
  if (name == "copysign") return withSignOf(magnitudeOf(x[0]), x[1]);
  if (name == "round") return rounded(x[0], out);
  if (name == "floor") return b_.intrinsic(IntrinsicOp::Floor, type, {x[0]});
  if (name == "ceil") return b_.intrinsic(IntrinsicOp::Ceiling, type, {x[0]});
  if (name == "trunc") return b_.intrinsic(IntrinsicOp::Truncate, type, {x[0]});

  const Value result = b_.variable(name, type);
  const auto leaveToLibrary = [&] { return b_.assign(result, eachLane(expr, mask)); };
  if (name == "sqrt") {
    out.push_back(
        b_.declare(variableOf(result), b_.intrinsic(IntrinsicOp::SquareRoot, type, {x[0]})));
    // The library sets errno for the lanes that went wrong.
    if (mathSetsErrno_) out.push_back(b_.when(any(unequal(result, result)), {leaveToLibrary()}));
    return result;
  }
  // The machine's minimum and maximum treat NaNs and zeros of two signs otherwise.
  const Value isSpecial =
      binary(BitOr, binary(BitOr, unequal(x[0], x[0]), unequal(x[1], x[1])),
             binary(BitAnd, equal(x[0], x[1]), unequal(bitsIn(x[0]), bitsIn(x[1]))));
  out.push_back(b_.declare(variableOf(result)));
  out.push_back(b_.when(any(isSpecial), {leaveToLibrary()},
                        {b_.assign(result, binary(name == "fmin" ? Min : Max, x[0], x[1]))}));
  return result;
}

}  // namespace weft
