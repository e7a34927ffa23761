#include "analysis/counted_loop.h"

#include "analysis/effects/effects.h"
#include "analysis/polynomial.h"
#include "ir/queries.h"
#include "ir/source_text.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

using enum BinaryOp;

std::optional<std::int64_t> valueOf(const Expr* expr) {
  if (const auto* conversion = as<Convert>(expr)) {
    const auto inner = valueOf(conversion->operand());
    return inner >= 0 && inner < INT32_MAX && bitsOf(expr->type()) >= 32 ? inner : std::nullopt;
  }
  const auto polynomial = polynomialOf(expr);
  return polynomial ? polynomial->asConstant() : std::nullopt;
}

const Expr* withoutWidening(const Expr* expr) {
  const auto* conversion = as<Convert>(expr);
  return conversion && holdsAllOf(expr->type(), conversion->operand()->type())
             ? withoutWidening(conversion->operand())
             : expr;
}

/// What `update` adds to its target, or 0.
std::int64_t stepOf(const Assign* update, bool& wraps) {
  BinaryOp op = update->op();
  const Expr* amount = update->value();
  wraps = update->wraps() || (op != None && update->operationType() != unqualified(update->type()));
  if (const auto* sum = as<Binary>(amount);
      op == None && sum && equalTrees(sum->left(), update->target())) {
    op = sum->op();
    amount = sum->right();
    wraps = sum->wraps();
  }
  const std::int64_t size = valueOf(amount).value_or(0);
  return std::abs(size) > 1 << 24 ? 0 : op == Add ? size : op == Subtract ? -size : 0;
}

bool cannotWrap(const CountedLoop& loop, bool wraps) {
  const Type* type = loop.counter->type();
  const bool startsLow = loop.step > 0 && valueOf(loop.first) >= 0;
  if (!holdsAllOf(loop.bound->type(), type) && !startsLow) return false;
  if (!wraps || (startsLow && bitsOf(type) == 64)) return true;
  if (const auto bound = valueOf(loop.bound)) {
    const std::int64_t beyond = *bound + loop.step - (loop.isInclusive() ? 0 : loop.direction());
    return wrapTo(type, beyond) == beyond && (beyond >= 0 || isSignedInteger(type));
  }
  return std::abs(loop.step) == 1 && !loop.isInclusive() &&
         holdsAllOf(type, withoutWidening(loop.bound)->type());
}

}  // namespace

bool CountedLoop::declaresCounter() const { return isWithin(counter, loop); }

Value CountedLoop::admits(const Value& value) const {
  return binary(test, convert(bound->type(), value), cloneWithText(bound));
}

std::optional<std::int64_t> CountedLoop::trips() const {
  const auto from = valueOf(first);
  const auto to = valueOf(bound);
  if (!from || !to) return std::nullopt;
  const std::int64_t span = (*to - *from) * direction() + (isInclusive() ? 1 : 0);
  return std::max<std::int64_t>(0, (span + std::abs(step) - 1) / std::abs(step));
}

std::optional<CountedLoop> asCounted(const Node* node) {
  auto* loop = as<Loop>(node);
  if (!loop || !loop->testsFirst() || findNote(loop, kOnceNote) || loop->setup().empty())
    return std::nullopt;
  const auto* update = as<Assign>(loop->step());
  const auto* test = as<Binary>(loop->condition());
  Variable* counter = update ? variableOf(update->target()) : nullptr;
  if (!counter || !test || test->op() < Less || test->op() > GreaterEqual) return std::nullopt;

  const bool isLeft = mentions(test->left(), counter);
  const Expr* side = isLeft ? test->left() : test->right();
  bool wraps = false;
  CountedLoop counted{loop,
                      counter,
                      nullptr,
                      isLeft ? test->op() : mirrored(test->op()),
                      isLeft ? test->right() : test->left(),
                      stepOf(update, wraps)};
  const Statements setup = loop->setup();
  if (const auto* declare = as<Declare>(setup.back()); declare && declare->variable() == counter)
    counted.first = declare->value();
  if (const Assign* start = assignmentOf(setup.back());
      start && variableOf(start->target()) == counter)
    counted.first = start->value();
  // Fortran evaluates the bound once.
  const auto* held = as<Declare>(setup[0]);
  const bool holdsBound =
      held && held->variable()->isHidden() && held->variable() == variableOf(counted.bound);
  if (holdsBound) counted.bound = held->value();

  const Type* type = counter->type();
  const auto isPlain = [&](const Expr* expr) {
    return expr && isPure(expr) && !mentions(expr, counter) && !holds<Temporary>(expr);
  };
  const bool isCounted =
      setup.size() == (holdsBound ? 2 : 1) &&
      (isPlain(counted.first) || variableOf(counted.first) == counter) && isPlain(counted.bound) &&
      variableOf(is<Convert>(side) ? as<Convert>(side)->operand() : side) == counter &&
      is<IntegerType>(type) && is<IntegerType>(side->type()) && bitsOf(type) >= 32 &&
      bitsOf(type) <= bitsOf(side->type()) && bitsOf(side->type()) <= 64 && !type->isVolatile() &&
      !type->isAtomic() && !counter->isSpecial() && counted.step != 0 &&
      (counted.step > 0) == (counted.test <= LessEqual) && cannotWrap(counted, wraps) &&
      !changedVariables(loop->body()).contains(counter);
  return isCounted ? std::optional(counted) : std::nullopt;
}

}  // namespace weft
