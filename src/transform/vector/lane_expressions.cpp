#include "transform/vector/lane_expressions.h"

#include "analysis/effects/library.h"
#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/vector/contraction.h"

namespace weft {
namespace {

using enum BinaryOp;

Value reinterpret(Type* type, const Value& value) {
  return value->type() == type ? value : Reinterpret::make(type->arena(), type, value);
}

Value complement(const Value& mask) {
  return Unary::make(mask->arena(), mask->type(), UnaryOp::Complement, mask);
}

Value within(const Mask& mask, const Value& chosen) {
  return mask ? binary(BitAnd, *mask, chosen) : chosen;
}

Type* widened(Type* type, std::int64_t lanes) {
  const auto* array = as<ArrayType>(type);
  return array ? arrayOf(widened(array->element(), lanes), array->length()) : vectorOf(type, lanes);
}

/// The host converts well only between widths that differ by a factor of two.
Value convertInSteps(const Value& value, Type* target) {
  const auto* type = cast<VectorType>(value->type());
  const std::int64_t from = bitsOf(type->element());
  const std::int64_t to = bitsOf(target);
  if (is<FloatType>(type->element())) {
    return convertInSteps(convert(vectorOf(intType(target->arena()), type->lanes()), value),
                          target);
  }
  const bool isLastStep = is<FloatType>(target) ? from >= 32 : from <= 2 * to && to <= 2 * from;
  if (isLastStep) return convert(vectorOf(target, type->lanes()), value);
  Type* next = integerType(target->arena(), from < to ? 2 * from : from / 2, true);
  return convertInSteps(convert(vectorOf(next, type->lanes()), value), target);
}

/// Divides 32-bit lanes by one number, by multiplying with its reciprocal. That falls short by at
/// most one, which the remainder shows.
Value divideByShared(const Value& dividend, const Value& divisor, Statements& out) {
  const Builder b(dividend.get());
  Arena& arena = dividend->arena();
  const std::int64_t lanes = cast<VectorType>(dividend->type())->lanes();
  Type* narrow = vectorOf(integerType(arena, 32, false), lanes);
  Type* wide = vectorOf(integerType(arena, 64, false), lanes);
  const bool isSigned = isSignedInteger(divisor->type());
  const Value isNegative = b.let(
      out, "is_negative", reinterpret(narrow, isSigned ? less(dividend, 0) : splat(narrow, 0)));
  const Value top = b.let(out, "magnitude",
                          binary(BitXor, reinterpret(narrow, dividend), isNegative) - isNegative);
  const Value bottom = b.let(out, "magnitude", maximum(toIndex(divisor), -toIndex(divisor)));
  const Value reciprocal = splat(wide, convert(laneOf(wide), b.integer(UINT32_MAX) / bottom));
  const Value guess = b.let(
      out, "quotient", convert(narrow, binary(ShiftRight, convert(wide, top) * reciprocal, 32)));
  const Value step = splat(narrow, convert(laneOf(narrow), bottom));
  const Value quotient = guess - reinterpret(narrow, atLeast(top - guess * step, step));
  const Value flips =
      b.let(out, "flips",
            binary(BitXor, isNegative,
                   splat(narrow, convert(laneOf(narrow), -less(toIndex(divisor), 0)))));
  return b.let(out, "quotient",
               reinterpret(dividend->type(), binary(BitXor, quotient, flips) - flips));
}

bool isArithmetic(const Expr* expr) { return is<Binary>(expr) && is<FloatType>(expr->type()); }

}  // namespace

LaneExpressions::LaneExpressions(const For* loop, const Divergence& divergence, const Value& first,
                                 Type* widest, bool mathSetsErrno)
    : b_(loop),
      index_(loop->index()),
      divergence_(divergence),
      first_(first),
      lanes_(cast<VectorType>(widest)->lanes()),
      maskType_(maskFor(widest)),
      mathSetsErrno_(mathSetsErrno) {}

bool LaneExpressions::isContiguous(const Expr* place, const Variable* index, bool isMasked) {
  // Lane 0 may be off, and then nothing says that its address can be worked out.
  const bool hasPlainAddress =
      is<FloatType>(place->type()) &&
      std::ranges::all_of(place->operands(), [](const Expr* part) { return isHarmless(part); });
  return strideOf(place, index, true) == Stride::Unit && (!isMasked || hasPlainAddress);
}

bool LaneExpressions::supports(const Expr* expr) {
  if (bitsOf(expr->type()) != 32 && bitsOf(expr->type()) != 64) {
    // Narrow integers are only loaded and widened, or narrowed and stored.
    const bool isStored =
        is<Assign>(expr) || (is<Assign>(expr->parent()) && is<Convert, Index, Member>(expr));
    return is<IntegerType>(expr->type()) && !isBoolean(expr->type()) &&
           (isStored || (isMemoryAccess(expr) && is<Convert>(expr->parent())));
  }
  if (const auto* select = as<Select>(expr)) return select->whenTrue() != nullptr;
  if (const auto* unary = as<Unary>(expr)) return unary->op() <= UnaryOp::Protect;
  return is<VariableRef, Index, Member, Convert, Call, Assign>(expr) ||
         (is<Binary>(expr) &&
          (as<Binary>(expr)->op() <= Or || asBinary(expr, Min) || asBinary(expr, Max)));
}

Declare* LaneExpressions::declareWide(const Variable* variable) {
  Variable* wide = wide_[variable] =
      b_.variable(variable->name(), widened(variable->type(), lanes_));
  // Lanes that stay off must hold no signalling NaN.
  return b_.declare(wide, Aggregate::make(wide->arena(), wide->type(), {}));
}

Value LaneExpressions::any(const Value& mask) const {
  return b_.intrinsic(IntrinsicOp::AnyLane, intType(mask->arena()), {mask});
}

Value LaneExpressions::allLanes() const { return splat(maskType_, -1); }

std::optional<Value> LaneExpressions::widePlace(const Expr* place) const {
  if (const auto* element = as<Index>(place)) {
    std::optional<Value> wide = widePlace(element->base());
    for (Expr* subscript : wide ? element->subscripts() : std::vector<Expr*>())
      wide = (*wide)[subscript];
    return wide;
  }
  const auto found = wide_.find(variableOf(place));
  return found == wide_.end() ? std::nullopt : std::optional<Value>(found->second);
}

void LaneExpressions::moveToLane(Node* tree, const Value& lane) const {
  substitute(tree, index_, first_ + lane);
  for (Expr* part : collect<Expr>(tree)) {
    const auto wide =
        isScalar(part->type()) && isWithin(part, tree) ? widePlace(part) : std::nullopt;
    if (wide) part->replaceWith((*wide)[lane]);
  }
}

Value LaneExpressions::inLane(const Expr* expr, const Value& lane) const {
  auto* holder = cast<Evaluate>(b_.evaluate(clone(expr)));
  moveToLane(holder, lane);
  return holder->expression();
}

Stmt* LaneExpressions::laneByLane(const Stmt* stmt, const Mask& mask) {
  For* loop = b_.loop("lane", 0, lanes_, [&](const Value& lane) {
    Stmt* copy = clone(stmt);
    moveToLane(copy, lane);
    return Statements{mask ? b_.when((*mask)[lane], {copy}) : copy};
  });
  loop->setSchedule(Schedule::Unrolled);
  return loop;
}

Value LaneExpressions::eachLane(const Expr* expr, const Mask& mask) const {
  auto* lanes = Aggregate::make(expr->arena(), vectorOf(expr->type(), lanes_), {});
  for (std::int64_t lane = 0; lane < lanes_; ++lane) {
    const Value value = inLane(expr, b_.integer(lane));
    lanes->addToInitializers(
        Initializer::make(expr->arena(), lane, mask ? choose((*mask)[lane], value, 0) : value));
  }
  return lanes;
}

Value LaneExpressions::progression(const Expr* expr, const Polynomial& slope) const {
  Type* type = vectorOf(expr->type(), lanes_);
  auto* steps = Aggregate::make(expr->arena(), type, {});
  for (std::int64_t lane = 0; lane < lanes_; ++lane) {
    steps->addToInitializers(Initializer::make(
        expr->arena(), lane, convert(expr->type(), (slope * lane).toValue(expr->arena()))));
  }
  return splat(type, inLane(expr, b_.integer(0))) + steps;
}

Value LaneExpressions::fitted(const Value& mask, Type* vector) const {
  return convert(maskFor(vector), mask);
}

Value LaneExpressions::withBits(BinaryOp op, const Value& value, const Value& bits) const {
  return reinterpret(value->type(), binary(op, reinterpret(maskFor(value->type()), value),
                                           fitted(bits, value->type())));
}

Value LaneExpressions::zeroed(const Value& value, const Mask& mask) const {
  return mask ? withBits(BitAnd, value, *mask) : value;
}

Value LaneExpressions::quieted(const Value& value, const Mask& mask) const {
  return mask ? withBits(BitOr, value, complement(*mask)) : value;
}

Value LaneExpressions::vector(Expr* expr, const Mask& mask, Statements& out) {
  Type* type = vectorOf(expr->type(), lanes_);
  if (!divergence_.varies(expr)) {
    const bool isGuarded = !mask || isHarmless(expr) || is<Stmt>(expr->parent()) ||
                           !findNode(enclosing<Stmt>(expr), [&](Node* above) {
                             return (is<Select>(above) || asBinary(as<Expr>(above), And) ||
                                     asBinary(as<Expr>(above), Or)) &&
                                    isWithin(expr, above);
                           });
    return splat(type, isGuarded ? Value(expr) : choose(any(*mask), expr, 0));
  }
  if (const auto wide = widePlace(expr)) return *wide;
  if (const auto sum = polynomialOf(expr)) {
    const Polynomial slope = sum->coefficientOf(index_);
    const auto isSteady = [&](const Variable* variable) {
      return variable == index_ || !divergence_.varies(variable);
    };
    if (!slope.mentions(index_) && std::ranges::all_of(sum->variables(), isSteady))
      return progression(expr, slope);
  }
  if (isMemoryAccess(expr)) {
    if (!isContiguous(expr, index_, mask.has_value())) return eachLane(expr, mask);
    const Value first = inLane(expr, b_.integer(0));
    if (!mask) return lanesFrom(first, lanes_);
    return b_.intrinsic(IntrinsicOp::MaskedLoad, type,
                        {addressOf(first), fitted(*mask, type), Value(0).typed(type)});
  }
  if (const auto* e = as<Convert>(expr)) return conversion(e, mask, out);
  if (const auto* e = as<Call>(expr)) return call(e, mask, out);
  if (const auto* e = as<Select>(expr)) return selection(e, mask, out);
  if (const auto* e = as<Binary>(expr); e && (e->op() < Less || e->op() >= Min))
    return operation(e, mask, out);
  if (const auto* e = as<Unary>(expr); e && e->op() != UnaryOp::Not) {
    return Unary::make(expr->arena(), type, e->op(), vector(e->operand(), mask, out));
  }
  return convert(type, binary(BitAnd, condition(expr, mask, out), 1));
}

Value LaneExpressions::operation(const Binary* expr, const Mask& mask, Statements& out) {
  const bool isInteger = is<IntegerType>(expr->type());
  if (isInteger && (expr->op() == Divide || expr->op() == Remainder) &&
      constantOf(expr->right()).value_or(0) <= 0) {
    if (mask || bitsOf(expr->type()) != 32 || divergence_.varies(expr->right()))
      return eachLane(expr, mask);
    const Value dividend = b_.let(out, "dividend", vector(expr->left(), mask, out));
    const Value divisor = b_.let(out, "divisor", expr->right());
    const Value quotient = divideByShared(dividend, divisor, out);
    return expr->op() == Divide ? quotient : dividend - quotient * splat(dividend->type(), divisor);
  }
  Value left = vector(expr->left(), mask, out);
  Value right = convert(left->type(), vector(expr->right(), mask, out));
  const auto isQuiet = [&](const Expr* operand) {
    return isArithmetic(operand) && divergence_.varies(operand);
  };
  if (!isInteger && !isQuiet(expr->left()) && !isQuiet(expr->right())) {
    Value& varying = divergence_.varies(expr->left()) ? left : right;
    varying = quieted(varying, mask);
  }
  return binary(expr->op(), left, right);
}

Value LaneExpressions::conversion(const Convert* expr, const Mask& mask, Statements& out) {
  const bool isNarrow = bitsOf(expr->operand()->type()) < 32 || bitsOf(expr->type()) < 32;
  const bool isContiguous = !mask && (!isMemoryAccess(expr->operand()) ||
                                      strideOf(expr->operand(), index_, true) == Stride::Unit);
  if (isNarrow && !isContiguous) return eachLane(expr, mask);
  const Value operand = vector(expr->operand(), mask, out);
  const bool canRaise = is<FloatType>(expr->type()) || is<FloatType>(expr->operand()->type());
  if (isNarrow) return convertInSteps(operand, expr->type());
  return convert(vectorOf(expr->type(), lanes_), canRaise ? zeroed(operand, mask) : operand);
}

Value LaneExpressions::call(const Call* expr, const Mask& mask, Statements& out) {
  if (!isMathCall(expr, "sqrt") && !isMathCall(expr, "fabs")) return eachLane(expr, mask);
  const Value operand = vector(expr->arguments()[0], mask, out);
  Type* type = operand->type();
  if (isMathCall(expr, "fabs")) {
    const Value magnitude = splat(maskFor(type), INT64_MAX >> (64 - bitsOf(expr->type())));
    return reinterpret(type, binary(BitAnd, reinterpret(maskFor(type), operand), magnitude));
  }
  const Value root =
      b_.let(out, "root", b_.intrinsic(IntrinsicOp::SquareRoot, type, {zeroed(operand, mask)}));
  // The library sets errno for the lanes that went wrong.
  if (mathSetsErrno_)
    out.push_back(b_.when(any(unequal(root, root)), {b_.assign(root, eachLane(expr, mask))}));
  return root;
}

Value LaneExpressions::selection(const Select* expr, const Mask& mask, Statements& out) {
  if (const auto extreme = asExtreme(expr)) {
    const auto& [op, left, right] = *extreme;
    const Value first = zeroed(vector(left, mask, out), mask);
    return binary(op, first, zeroed(vector(right, mask, out), mask));
  }
  const Value chosen = b_.let(out, "chosen", condition(expr->condition(), mask, out));
  const auto side = [&](Expr* arm, const Value& lanes) {
    return vector(arm, isHarmless(arm) ? mask : Mask(b_.let(out, "mask", lanes)), out);
  };
  const Value yes = side(expr->whenTrue(), chosen);
  const Value no = side(expr->whenFalse(), within(mask, complement(chosen)));
  return Select::make(expr->arena(), yes->type(), fitted(chosen, yes->type()), yes, no);
}

Value LaneExpressions::condition(Expr* expr, const Mask& mask, Statements& out) {
  const auto* test = divergence_.varies(expr) ? as<Binary>(expr) : nullptr;
  if (test && (test->op() == And || test->op() == Or)) {
    const Value left = b_.let(out, "mask", condition(test->left(), mask, out));
    if (test->op() == And) return condition(test->right(), left, out);
    const Value rest = b_.let(out, "mask", within(mask, complement(left)));
    return binary(BitOr, left, condition(test->right(), rest, out));
  }
  if (const auto* negation = as<Unary>(expr); negation && negation->op() == UnaryOp::Not) {
    return within(mask, complement(condition(negation->operand(), mask, out)));
  }
  if (!divergence_.varies(expr) && !is<IntegerType>(expr->type())) expr = unequal(expr, 0);
  if (test == nullptr || !isComparison(test->op())) {
    return within(mask, convert(maskType_, unequal(vector(expr, mask, out), 0)));
  }
  const bool canRaise = is<FloatType>(test->left()->type()) && test->op() < Equal;
  const auto side = [&](Expr* operand) {
    const Value value = vector(operand, mask, out);
    return canRaise && !is<FloatConstant>(operand) ? zeroed(value, mask) : value;
  };
  const Value left = side(test->left());
  return within(mask, convert(maskType_, binary(test->op(), left, side(test->right()))));
}

void LaneExpressions::assign(Expr* target, Expr* value, const Mask& mask, bool keepsOtherLanes,
                             Statements& out) {
  const Value result = vector(value, mask, out);
  if (const auto wide = widePlace(target)) {
    const bool blends = mask && keepsOtherLanes;
    out.push_back(b_.assign(*wide, blends
                                       ? Select::make(value->arena(), result->type(),
                                                      fitted(*mask, result->type()), result, *wide)
                                       : result.get()));
  } else if (isContiguous(target, index_, mask.has_value())) {
    const Value first = inLane(target, b_.integer(0));
    out.push_back(!mask ? b_.assign(lanesFrom(first, lanes_), result)
                        : b_.evaluate(b_.intrinsic(
                              IntrinsicOp::MaskedStore, VoidType::make(target->arena()),
                              {addressOf(first), fitted(*mask, result->type()), result})));
  } else {
    Variable* stored = b_.variable("stored", value->type());
    wide_[stored] = b_.let(out, "stored", result);
    out.push_back(laneByLane(b_.assign(target, stored), mask));
  }
}

}  // namespace weft
