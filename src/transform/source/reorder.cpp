// Changes to the headers of rectangular loops: interchange, reversal, skewing, strips and tiles.
// They need only the store's edges. No new bound may overflow where the old ones did not.
#include <fmt/core.h>

#include <ranges>

#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/source/passes.h"

namespace weft {
namespace {

using enum BinaryOp;

Loop* onlyLoopIn(const Loop* loop) {
  const Statements body = loop->body()->statements();
  auto* inner = body.size() == 1 ? as<Loop>(body[0]) : nullptr;
  if (inner == nullptr || findNote(inner, kOnceNote) || !isEditable(inner))
    throw Obstacle{"it is not a perfect nest"};
  return inner;
}

/// Adds the loop inside the last of `nest`, if its range is the same in all their iterations.
void deepen(std::vector<CountedLoop>& nest, Workshop& shop) {
  const CountedLoop inner = shop.counted(onlyLoopIn(nest.back().loop));
  requireNoJumps(inner.loop, true);
  shop.requireDeadCounter(inner, nest[0].loop);
  for (const Expr* end : {inner.first, inner.bound}) {
    // It is going to be evaluated even if the outer loops are empty.
    if (!meansTheSameAt(end, nest[0].loop) || !isHarmless(end) ||
        std::ranges::any_of(nest,
                            [&](const CountedLoop& outer) { return mentions(end, outer.counter); }))
      throw Obstacle{"its range is not a rectangle"};
  }
  for (const CountedLoop& outer : nest) {
    const auto isCaptured = [&](const NameUse& use) { return use.name == inner.counter->name(); };
    Node* header = outer.loop;
    std::vector<NameUse> uses = namesUsedIn(header);
    std::erase_if(uses, [&](const NameUse& use) { return isWithin(use.site, outer.loop->body()); });
    if (std::ranges::any_of(uses, isCaptured))
      throw Obstacle{fmt::format("two variables are named '{}'", inner.counter->name())};
  }
  nest.push_back(inner);
}

std::vector<CountedLoop> startNest(Stmt* loop, Workshop& shop) {
  const CountedLoop outer = shop.counted(cast<Loop>(loop));
  requireNoJumps(loop, true);
  shop.requireDeadCounter(outer, loop);
  return {outer};
}

/// Makes `counted` run over one strip, and returns the loop over strips, without a body.
Loop* cutIntoStrips(const CountedLoop& counted, std::int64_t size, const char* suffix,
                    Workshop& shop) {
  Type* wide = bitsOf(counted.bound->type()) < 64 ? indexType(shop.function->arena())
                                                  : counted.bound->type();
  const std::int64_t stride = size * counted.step;
  Variable* start = shop.namer().variable(counted.counter->name() + suffix, wide);
  const auto bound = [&] { return converted(wide, kept(counted.bound)); };
  Loop* strips = newLoop(start, converted(wide, kept(counted.first)),
                         binary(counted.test, start, bound()), stride, {});
  carryMentions(counted.first, strips);
  carryMentions(counted.bound, strips);
  const Value end = Value(start) + (stride - (counted.isInclusive() ? counted.direction() : 0));
  const Value nearer =
      isFortran(shop.unit)
          ? binary(counted.step > 0 ? Min : Max, end, bound())
          : choose(binary(counted.step > 0 ? Less : Greater, end, bound()), end, bound());
  setRange(counted, Value(start), binary(counted.test, converted(wide, counted.counter), nearer),
           counted.step);
  return strips;
}

void requireRoomForStrips(const CountedLoop& counted, Workshop& shop) {
  requireRewritableHeader(counted);
  // A 64-bit counter that starts low would not live to overflow.
  const bool isNarrow = bitsOf(counted.bound->type()) < 64;
  const bool isSigned = isSignedInteger(counted.bound->type());
  if (!isNarrow &&
      ((counted.step < 0 && !isSigned) ||
       !canOffset(counted.first, counted.direction(), shop.preconditions.before(counted.loop))))
    throw Obstacle{"the start of a strip could overflow"};
}

void tileNest(const std::vector<CountedLoop>& nest, const char* suffix, Workshop& shop) {
  for (const CountedLoop& counted : nest) requireRoomForStrips(counted, shop);
  std::vector<Loop*> strips;
  for (const CountedLoop& counted : nest)
    strips.push_back(cutIntoStrips(counted, shop.pass.number("size"), suffix, shop));
  replaceStatement(nest[0].loop, [&] {
    Stmt* inside = nest[0].loop;
    for (Loop* loop : std::views::reverse(strips)) {
      loop->body()->addToStatements(inside);
      inside = loop;
    }
    return Statements{inside};
  });
}

}  // namespace

void interchangeLoop(Stmt* loop, Workshop& shop) {
  std::vector<CountedLoop> nest = startNest(loop, shop);
  const std::vector<Edge> edges =
      (shop.counted(onlyLoopIn(nest[0].loop)), shop.edgesOf(nest[0].loop));
  for (const Edge& edge : edges) {
    if (!survivesPermutation(edge.directions, {1, 0})) refuse(edge);
  }
  deepen(nest, shop);
  Loop* outer = nest[0].loop;
  Loop* inner = nest[1].loop;
  if (!isFortran(shop.unit) && !(canReplace(outer->condition()) && canReplace(inner->condition())))
    throw Obstacle{"its header lies in a macro"};
  // The headers trade places, so that each body keeps its braces and comments.
  const auto headerOf = [](Loop* each) {
    const auto parts =
        std::tuple(each->setup(), each->condition(), each->step(), each->annotations());
    each->setSetup({}), each->setCondition(nullptr), each->setStep(nullptr),
        each->setAnnotations({});
    return parts;
  };
  const auto headers = std::array{headerOf(inner), headerOf(outer)};
  for (const int level : {0, 1}) {
    const auto& [setup, condition, step, annotations] = headers[level];
    Loop* each = nest[level].loop;
    each->setSetup(setup), each->setCondition(condition), each->setStep(step);
    for (Annotation* annotation : annotations)
      (is<Mention>(annotation) ? each : nest[1 - level].loop)->addToAnnotations(annotation);
  }
}

void reverseLoop(Stmt* stmt, Workshop& shop) {
  const CountedLoop loop = startNest(stmt, shop)[0];
  for (const Edge& edge : shop.edgesOf(loop.loop)) {
    if (edge.isCarriedByRoot()) refuse(edge);
  }
  requireRewritableHeader(loop);
  if (std::abs(loop.step) != 1 ||
      unqualified(loop.counter->type()) != unqualified(loop.bound->type()))
    throw Obstacle{"its step is not 1, or its bound has another type than its counter"};
  const Facts facts = shop.preconditions.before(stmt);
  const std::int64_t back = -loop.step;
  const BinaryOp test = back < 0 ? GreaterEqual : LessEqual;
  const Value first = kept(loop.first);
  if (isFortran(shop.unit) || (canOffset(loop.first, back, facts) &&
                               (loop.isInclusive() || canOffset(loop.bound, back, facts)))) {
    const Value last = loop.isInclusive() ? kept(loop.bound) : offset(loop.bound, back);
    carryMentions(loop.bound, loop.loop->setup().back());
    carryMentions(loop.first, loop.loop);
    return setRange(loop, last, binary(test, loop.counter, first), back);
  }
  // The counter stays one ahead, and so never passes the first value.
  if (loop.isInclusive()) throw Obstacle{"its counter could overflow on the way back"};
  requireReplaceable(loop.loop->body(), loop.counter);
  replaceUses(loop.loop->body(), loop.counter, [&] { return Value(loop.counter) + back; });
  carryMentions(loop.bound, loop.loop->setup().back());
  carryMentions(loop.first, loop.loop);
  setRange(loop, kept(loop.bound), binary(back < 0 ? Greater : Less, loop.counter, first), back);
}

void skewLoop(Stmt* stmt, Workshop& shop) {
  const CountedLoop outer = shop.counted(cast<Loop>(stmt));
  const CountedLoop inner = shop.counted(onlyLoopIn(outer.loop));
  requireNoJumps(inner.loop, true);
  shop.requireDeadCounter(inner, inner.loop);
  requireRewritableHeader(inner);
  requireReplaceable(inner.loop->body(), inner.counter);
  const std::int64_t factor = shop.pass.number("factor");
  Type* type = unqualified(inner.counter->type());
  const auto shift = [&] { return std::abs(factor) * Value(outer.counter); };
  const auto moved = [&](const Value& value, std::int64_t sign) {
    return binary(sign * factor > 0 ? Add : Subtract, value, shift());
  };
  const Facts facts = shop.preconditions.before(inner.loop);
  const auto staysInRange = [&](const Expr* end) {
    const Value sum = moved(clone(end), 1);
    return canOffset(sum, std::abs(inner.step), facts) &&
           canOffset(sum, -std::abs(inner.step), facts) && canOffset(shift(), 1, facts) &&
           canOffset(shift(), -1, facts);
  };
  const bool isHidden = findNode(inner.loop, [&](Node* node) {
    return is<Variable>(node) && as<Variable>(node)->name() == outer.counter->name();
  });
  if (type != unqualified(outer.counter->type()) || type != unqualified(inner.bound->type()) ||
      !isSignedInteger(type) || isHidden || !staysInRange(inner.first) ||
      !staysInRange(inner.bound))
    throw Obstacle{"the skewed counter could overflow"};
  replaceUses(inner.loop->body(), inner.counter, [&] { return moved(inner.counter, -1); });
  setRange(inner, moved(kept(inner.first), 1),
           binary(inner.test, inner.counter, moved(kept(inner.bound), 1)), inner.step);
}

void stripMineLoop(Stmt* loop, Workshop& shop) {
  const CountedLoop counted = shop.counted(cast<Loop>(loop));
  requireNoJumps(loop, true);
  // The last strip leaves the counter as the whole loop did, if there is a strip.
  if (counted.trips().value_or(0) == 0) shop.requireDeadCounter(counted, loop);
  tileNest({counted}, "_strip", shop);
}

void tileLoop(Stmt* loop, Workshop& shop) {
  std::vector<CountedLoop> nest = startNest(loop, shop);
  const std::vector<Edge> edges =
      (shop.counted(onlyLoopIn(nest[0].loop)), shop.edgesOf(nest[0].loop));
  for (;;) {
    try {
      for (const Edge& edge : edges) {
        if (!survivesAnyOrder(edge.directions, nest.size() + 1)) refuse(edge);
      }
      deepen(nest, shop);
    } catch (const Obstacle&) {
      if (nest.size() < 2) throw;
      return tileNest(nest, "_tile", shop);
    }
  }
}

}  // namespace weft
