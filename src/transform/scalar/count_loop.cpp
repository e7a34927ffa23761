#include "analysis/effects/effects.h"
#include "analysis/polynomial.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/scalar/inductions.h"
#include "transform/scalar/scalar.h"

namespace weft {
namespace {

using enum BinaryOp;

/// A loop condition, as `counter + offset  op  bound`.
struct Test {
  BinaryOp op;
  Expr* bound;
  Value offset;
  /// The types that the counter passes through. If it could wrap in one, this is not empty.
  std::vector<Type*> narrowTypes = {};
};

/// Strips conversions and invariant terms from the side of a comparison that holds the counter.
bool isolate(Expr* side, const Variable* counter, const VariableSet& changed, Test& test) {
  if (variableOf(side) == counter) return true;
  if (const auto* conversion = as<Convert>(side)) {
    const Type* from = conversion->operand()->type();
    const bool samePointee = is<PointerType>(from) && is<PointerType>(side->type()) &&
                             unqualified(elementOf(from)) == unqualified(elementOf(side->type()));
    if (!samePointee && !(is<IntegerType>(from) && is<IntegerType>(side->type()))) return false;
    if (!samePointee && !holdsAllOf(side->type(), from)) test.narrowTypes.push_back(side->type());
    return isolate(conversion->operand(), counter, changed, test);
  }
  const auto* sum = as<Binary>(side);
  if (sum == nullptr || (sum->op() != Add && sum->op() != Subtract)) return false;
  const bool isLeft = mentions(sum->left(), counter);
  Expr* other = isLeft ? sum->right() : sum->left();
  if ((!isLeft && sum->op() != Add) || !is<IntegerType>(other->type()) ||
      !isInvariant(other, changed))
    return false;
  if (sum->wraps()) test.narrowTypes.push_back(side->type());
  test.offset = binary(sum->op(), test.offset, toIndex(other));
  return isolate(isLeft ? sum->left() : sum->right(), counter, changed, test);
}

std::optional<Test> testOn(Expr* condition, const Variable* counter, const VariableSet& changed) {
  const Builder b(condition);
  const auto* comparison = as<Binary>(condition);
  Expr* side = condition;
  Test test{NotEqual, b.integer(0), b.integer(0)};
  if (comparison != nullptr && isComparison(comparison->op())) {
    const bool isLeft = mentions(comparison->left(), counter);
    side = isLeft ? comparison->left() : comparison->right();
    test.bound = isLeft ? comparison->right() : comparison->left();
    test.op = isLeft ? comparison->op() : mirrored(comparison->op());
  }
  const bool isLikeCounter =
      &test.bound->type()->kind() == &counter->type()->kind() && bitsOf(side->type()) <= 64;
  if (!isLikeCounter || !isInvariant(test.bound, changed) || !isolate(side, counter, changed, test))
    return std::nullopt;
  return test;
}

Value fitsIn(const Type* type, const Value& value) {
  const std::int64_t bits =
      std::min<std::int64_t>(bitsOf(type) - (isSignedInteger(type) ? 1 : 0), 60);
  const std::int64_t limit = std::int64_t{1} << bits;
  const Value isNotLow = atLeast(value, isSignedInteger(type) ? -limit : 0);
  return bitsOf(type) == 64 ? isNotLow : both(isNotLow, less(value, limit));
}

bool isLookUp(const Node* node) {
  return is<Index>(node) && !is<IntConstant>(as<Index>(node)->subscripts()[0]);
}

/// The values of the counter, or for a pointer its distance from the start, times the direction.
struct Span {
  Value first;
  Value limit;  // the first value at which the test fails
  Value requirement;
};

std::optional<Span> spanOf(const Induction& induction, std::int64_t step, const Test& test,
                           bool testsFirst) {
  Variable* counter = induction.variable;
  const Builder b(counter);
  const bool isPointer = is<PointerType>(counter->type());
  const std::int64_t direction = step > 0 ? 1 : -1;
  const BinaryOp op = step > 0 ? test.op : mirrored(test.op);
  const bool stopsExactly = op == NotEqual && (step == direction || isPointer);
  if (op != Less && op != LessEqual && !stopsExactly) return std::nullopt;

  const Value start = isPointer ? b.integer(0) : toIndex(counter);
  const Value bound =
      isPointer ? convert(counter->type(), test.bound) - counter : toIndex(test.bound);
  Span span{direction * start, direction * (bound - test.offset) + (op == LessEqual ? 1 : 0),
            b.truth(true)};
  const bool isUnsignedLong = bitsOf(counter->type()) == 64 && !isSignedInteger(counter->type());
  // Stepping by one towards a bound of its own type, a counter stops before it can wrap.
  const bool isSafe = op == Less && step == direction && testsFirst && test.narrowTypes.empty() &&
                      isConstant(test.offset, 0) && holdsAllOf(counter->type(), test.bound->type());
  if (isSafe && isUnsignedLong && step > 0 && findNode(test.bound, isLookUp) != nullptr) {
    // Nothing can be required beforehand of a bound that is looked up afresh for each loop.
    span.limit = toIndex(
        choose(less(convert(test.bound->type(), counter), test.bound), test.bound, counter));
  } else if (!isPointer &&
             (isSafe ? isUnsignedLong : induction.canWrap || !test.narrowTypes.empty())) {
    const Value beyond = direction * (span.limit + (std::abs(step) - 1));
    const Value second = testsFirst ? start : start + step;
    for (const Value& value : {start, second, beyond}) {
      span.requirement = both(span.requirement, fitsIn(counter->type(), value));
      for (const Type* type : test.narrowTypes) {
        span.requirement =
            both(span.requirement, both(fitsIn(type, value), fitsIn(type, value + test.offset)));
      }
    }
    span.requirement = both(span.requirement, fitsIn(test.bound->type(), bound));
    if (op == NotEqual)
      span.requirement = both(span.requirement, atMost(direction * second, span.limit));
  }
  if (!testsFirst) span.limit = maximum(span.limit, span.first + 1);
  return span;
}

/// The loop ends at the first of the tests in a conjunction that fails.
std::optional<Span> spanUnder(Expr* condition, const Induction& induction, std::int64_t step,
                              const Loop* loop) {
  const Binary* tests = asBinary(condition, And);
  if (tests == nullptr) {
    const auto test = testOn(condition, induction.variable, changedVariables(loop));
    return test ? spanOf(induction, step, *test, loop->testsFirst()) : std::nullopt;
  }
  if (!isHarmless(tests->right())) return std::nullopt;
  const auto left = spanUnder(tests->left(), induction, step, loop);
  const auto right = spanUnder(tests->right(), induction, step, loop);
  // A `!=` that is already past its bound lets the other test decide.
  const bool areOrderings = std::ranges::all_of(tests->operands(), [](const Expr* test) {
    const BinaryOp op = is<Binary>(test) ? as<Binary>(test)->op() : None;
    return op == And || (op >= Less && op <= GreaterEqual);
  });
  if (!left || !right || !areOrderings) return std::nullopt;
  return Span{left->first, minimum(left->limit, right->limit),
              both(left->requirement, right->requirement)};
}

}  // namespace

bool countLoop(Loop* loop) {
  Expr* condition = loop->condition();
  const VariableSet changed = changedVariables(loop);
  if (condition == nullptr || holds<Call>(condition)) return false;
  std::vector<Variable*> candidates = freeVariables(condition);
  std::erase_if(candidates, [&](const Variable* variable) { return !changed.contains(variable); });
  if (candidates.size() != 1 || !Escapes(loop).isPrivateScalar(candidates[0])) return false;
  Variable* counter = candidates[0];
  std::optional<Induction> induction = inductionOf(counter, loop->body());
  const std::int64_t step = induction ? constantOf(induction->step).value_or(0) : 0;
  if (!induction || step == 0 || std::abs(step) > 1 << 20) return false;
  const std::optional<Span> span = spanUnder(condition, *induction, step, loop);
  if (!span) return false;

  // With a unit step the index is the counter itself, or its negative.
  const Builder b(loop);
  const bool isPointer = is<PointerType>(counter->type());
  const bool isUnit = std::abs(step) == 1;
  const Value lower = isUnit ? span->first : b.integer(0);
  const Value upper =
      isUnit ? span->limit
             : floorDivide(span->limit - span->first + (std::abs(step) - 1), std::abs(step));
  Statements result = {Require::make(loop->arena(), span->requirement)};
  const Value start = b.let(result, counter->name() + "_start", counter);
  const Value end = b.let(result, counter->name() + "_end", maximum(lower, upper));
  induction->canWrap = false;
  const auto valueAt = [&](const Value& index) {
    return isUnit && !isPointer ? convertExactly(counter->type(), step * index)
                                : induction->after(start, index);
  };
  For* counted = b.loop(b.variable(counter->name()), lower, upper, loop->body()->statements());
  counted->body()->statements()[0]->insertBefore(b.assign(counter, valueAt(counted->index())));
  counted->setAnnotations(loop->annotations());
  if (step == -1 && !isPointer)
    counted->index()->addToAnnotations(Note::make(loop->arena(), kNegatedNote, ""));
  counted->setSource(loop->source());
  result.insert(result.end(), {counted, b.assign(counter, valueAt(end))});
  replaceWithAll(loop, result);
  return true;
}

}  // namespace weft
