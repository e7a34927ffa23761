#include "transform/vector/lane_expressions.h"

#include <ranges>

#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/vector/contraction.h"

namespace weft {
namespace {

using enum BinaryOp;

Value complement(const Value& mask) {
  return Unary::make(mask->arena(), mask->type(), UnaryOp::Complement, mask);
}

Value within(const Mask& mask, const Value& chosen) {
  return mask ? binary(BitAnd, *mask, chosen) : chosen;
}

/// Narrow integers are computed in lanes of 32 bits.
Type* promoted(Type* type) {
  return bitsOf(type) < 32 ? intType(type->arena()) : unqualified(type);
}

Type* widened(Type* type, std::int64_t lanes) {
  const auto* array = as<ArrayType>(type);
  if (array == nullptr) return vectorOf(promoted(type), lanes);
  return ArrayType::make(type->arena(), widened(array->element(), lanes), array->length(),
                         array->extent());
}

/// Cuts promoted lanes to the values of `type`.
Value narrowed(const Value& value, const Type* type) {
  const std::int64_t bits = bitsOf(type);
  if (bits >= 32) return value;
  if (!isSignedInteger(type)) return binary(BitAnd, value, (1 << bits) - 1);
  return binary(ShiftRight, binary(ShiftLeft, value, 32 - bits), 32 - bits);
}

/// The host converts well only between widths that differ by a factor of two.
Value convertInSteps(const Value& value, Type* target) {
  const auto* type = cast<VectorType>(value->type());
  const std::int64_t from = bitsOf(type->element());
  const std::int64_t to = bitsOf(target);
  const bool isLastStep = from <= 2 * to && to <= 2 * from;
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

/// Whether `expr` may be skipped although its statement runs.
bool isConditional(const Expr* expr) {
  for (const Node* node = expr; is<Expr>(node); node = node->parent()) {
    const auto* above = as<Expr>(node->parent());
    const bool decides = is<Select>(above) || asBinary(above, And) || asBinary(above, Or);
    if (decides && above->operands()[0] != node) return true;
  }
  return false;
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
  // In a statement, some lane is on. In an expression none may be, and then nothing says that the
  // address can be worked out.
  const bool hasPlainAddress =
      bitsOf(place->type()) >= 32 &&
      (!isConditional(place) ||
       std::ranges::all_of(place->operands(), [](const Expr* part) { return isHarmless(part); }));
  return !isBoolean(place->type()) && !isBitField(place) &&
         strideOf(place, index, true) == Stride::Unit && (!isMasked || hasPlainAddress);
}

bool LaneExpressions::isReversed(const Expr* place, const Variable* index, bool isMasked) {
  return !isMasked && bitsOf(place->type()) >= 32 && isLoad(place) && !isBitField(place) &&
         strideOf(place, index) == Stride::Unit && strideOf(place, index, true) != Stride::Unit;
}

std::optional<std::pair<Expr*, Expr*>> LaneExpressions::asTableLookUp(
    const Expr* place, const Divergence& divergence) {
  const auto* element = as<Index>(place);
  if (element == nullptr || bitsOf(place->type()) < 32 || roleOf(place) != Role::Read)
    return std::nullopt;
  Expr* whole = element->subscripts().back();
  while (is<Convert>(whole) && holdsAllOf(whole->type(), as<Convert>(whole)->operand()->type()))
    whole = as<Convert>(whole)->operand();
  SumOfParts position(whole);
  if (promoted(whole->type()) == intType(place->arena())) {
    position.parts = {{Builder(place).variable("part"), whole}};
    position.sum = position.parts[0].first;
  }
  for (Variable* variable : position.sum.variables()) {
    if (!contains(std::views::keys(position.parts), variable))
      position.parts.emplace_back(variable, Value(variable).get());
  }
  const auto moving = std::ranges::find_if(
      position.parts, [&](const auto& part) { return divergence.varies(part.second); });
  if (moving == position.parts.end() || position.sum.coefficientOf(moving->first) != 1 ||
      promoted(moving->second->type()) != intType(place->arena()))
    return std::nullopt;
  Value rest = position.sum.with(moving->first, 0).toValue(place->arena());
  for (const auto& [variable, part] : position.parts) {
    if (variableOf(part) != variable) rest = substituted(rest, variable, toIndex(clone(part)));
  }
  Index* origin = clone(element);
  origin->subscripts().back()->replaceWith(rest);
  // In an expression no lane may be on, and then nothing says that the address can be worked out.
  if (divergence.varies(origin) ||
      (isConditional(place) && !std::ranges::all_of(origin->operands(), isHarmless)))
    return std::nullopt;
  return std::pair(origin, clone(moving->second));
}

Statements LaneExpressions::declareWide(const Variable* variable) {
  constexpr std::int64_t kLargestInitialized = 4096;
  Type* type = widened(variable->type(), lanes_);
  Variable* wide = wide_[variable] = b_.variable(variable->name(), type);
  // Lanes that stay off must hold no signalling NaN.
  if (bytesOf(type).value_or(INT64_MAX) <= kLargestInitialized)
    return {b_.declare(wide, Aggregate::make(wide->arena(), type, {}))};
  const std::function<Stmt*(const Value&)> clear = [&](const Value& place) -> Stmt* {
    const auto* array = as<ArrayType>(place->type());
    if (array == nullptr) return b_.assign(place, 0);
    return b_.loop("at", 0,
                   array->extent() ? toIndex(array->extent()) : b_.integer(array->length()),
                   [&](const Value& at) { return Statements{clear(place[at])}; });
  };
  return {b_.declare(wide), clear(wide)};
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
  rewrite<Expr>(tree, [&](const Expr* part) -> Expr* {
    const auto wide = isScalar(part->type()) ? widePlace(part) : std::nullopt;
    if (!wide) return nullptr;
    if (roleOf(part) == Role::Read) return convert(part->type(), (*wide)[lane]);
    return (*wide)[lane];
  });
  rewrite<Assign>(tree, [&](const Assign* store) -> Expr* {
    Type* type = unqualified(store->target()->type());
    return type == store->type()
               ? nullptr
               : Assign::make(type->arena(), type, store->target(), convert(type, store->value()));
  });
}

std::optional<Value> LaneExpressions::wholeVector(const Expr* place) const {
  const bool isShared = std::ranges::none_of(pathOf(place).steps, [&](const Path::Step& step) {
    return step.field || divergence_.varies(step.subscript);
  });
  return isShared ? widePlace(place) : std::nullopt;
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
  Type* type = promoted(expr->type());
  // gcc 12 can put a vector of 32-bit integers together in memory, which stalls its next use.
  Type* carrier = bitsOf(type) == 32 ? FloatType::make(expr->arena(), "float", 32) : type;
  auto* lanes = Aggregate::make(expr->arena(), vectorOf(carrier, lanes_), {});
  for (std::int64_t lane = 0; lane < lanes_; ++lane) {
    const Value value = convert(type, inLane(expr, b_.integer(lane)));
    lanes->addToInitializers(Initializer::make(
        expr->arena(), lane, reinterpret(carrier, mask ? choose((*mask)[lane], value, 0) : value)));
  }
  return reinterpret(vectorOf(type, lanes_), lanes);
}

Value LaneExpressions::progression(const Value& start, const Polynomial& slope) const {
  Arena& arena = start->arena();
  Type* type = vectorOf(start->type(), lanes_);
  auto* steps = Aggregate::make(arena, type, {});
  for (std::int64_t lane = 0; lane < lanes_; ++lane) {
    steps->addToInitializers(
        Initializer::make(arena, lane, convert(start->type(), (slope * lane).toValue(arena))));
  }
  return splat(type, start) + steps;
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
  Type* type = vectorOf(promoted(expr->type()), lanes_);
  if (!divergence_.varies(expr)) {
    const bool isGuarded = !mask || isHarmless(expr) || !isConditional(expr);
    return splat(type,
                 convert(laneOf(type), isGuarded ? Value(expr) : choose(any(*mask), expr, 0)));
  }
  if (const auto wide = wholeVector(expr)) return *wide;
  if (const auto sum = divergence_.progressionOf(expr))
    return progression(convert(laneOf(type), inLane(expr, b_.integer(0))),
                       sum->coefficientOf(index_));
  if (isMemoryAccess(expr)) {
    if (widePlace(expr)) return eachLane(expr, mask);
    if (!isContiguous(expr, index_, mask.has_value())) {
      if (isReversed(expr, index_, mask.has_value())) {
        const Value row =
            b_.let(out, "row", lanesFrom(inLane(expr, b_.integer(lanes_ - 1)), lanes_));
        auto* turned = Aggregate::make(expr->arena(), type, {});
        for (std::int64_t lane = 0; lane < lanes_; ++lane)
          turned->addToInitializers(Initializer::make(expr->arena(), lane, row[lanes_ - 1 - lane]));
        return turned;
      }
      const auto table = asTableLookUp(expr, divergence_);
      if (!table) return eachLane(expr, mask);
      const Value positions = vector(table->second, mask, out);

      return b_.intrinsic(
          IntrinsicOp::Gather, type,
          {addressOf(table->first), positions,
           mask ? fitted(*mask, type) : splat(maskFor(type), -1), Value(0).typed(type)});
    }
    const Value first = inLane(expr, b_.integer(0));
    if (!mask) return convertInSteps(lanesFrom(first, lanes_), laneOf(type));
    return b_.intrinsic(IntrinsicOp::MaskedLoad, type,
                        {addressOf(first), fitted(*mask, type), Value(0).typed(type)});
  }
  if (const auto* e = as<Convert>(expr)) return conversion(e, mask, out);
  if (const auto* e = as<Call>(expr)) return call(e, mask, out);
  if (const auto* e = as<Select>(expr)) return selection(e, mask, out);
  if (const auto* e = as<Binary>(expr); e && (e->op() < Less || e->op() >= Min))
    return narrowed(operation(e, mask, out), e->type());
  if (const auto* e = as<Unary>(expr); e && e->op() != UnaryOp::Not)
    return narrowed(Unary::make(expr->arena(), type, e->op(), vector(e->operand(), mask, out)),
                    e->type());
  return convert(type, binary(BitAnd, condition(expr, mask, out), 1));
}

Value LaneExpressions::operation(const Binary* expr, const Mask& mask, Statements& out) {
  if (expr->op() > Max) return eachLane(expr, mask);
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
  Type* type = vectorOf(promoted(expr->type()), lanes_);
  if (isBoolean(expr->type()))
    return convert(type, binary(BitAnd, condition(expr->operand(), mask, out), 1));
  const Value operand = vector(expr->operand(), mask, out);
  const bool canRaise = is<FloatType>(expr->type()) || is<FloatType>(expr->operand()->type());
  return narrowed(convert(type, canRaise ? zeroed(operand, mask) : operand), expr->type());
}

Value LaneExpressions::selection(const Select* expr, const Mask& mask, Statements& out) {
  if (const auto extreme = asExtreme(expr)) {
    if (is<IntegerType>(expr->type())) {
      const Value first = vector(std::get<1>(*extreme), mask, out);
      return binary(std::get<0>(*extreme), first, vector(std::get<2>(*extreme), mask, out));
    }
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
  if (const auto gap = test ? divergence_.gapOf(test) : std::nullopt) {
    // A gap this wide decides for all lanes alike, so the comparison fits any lane.
    constexpr std::int64_t kWide = 1 << 20;
    const Value start = substituted(gap->toValue(expr->arena()), index_, first_);
    const Value clamped = convert(laneOf(maskType_), maximum(minimum(start, kWide), -kWide));
    return within(mask, binary(test->op(), progression(clamped, gap->coefficientOf(index_)), 0));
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
  if (const auto wide = wholeVector(target)) {
    const bool blends = mask && keepsOtherLanes;
    out.push_back(b_.assign(*wide, blends
                                       ? Select::make(value->arena(), result->type(),
                                                      fitted(*mask, result->type()), result, *wide)
                                       : result.get()));
  } else if (!widePlace(target) && isContiguous(target, index_, mask.has_value())) {
    const Value first = inLane(target, b_.integer(0));
    out.push_back(!mask ? b_.assign(lanesFrom(first, lanes_),
                                    convertInSteps(result, unqualified(target->type())))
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
