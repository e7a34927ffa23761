#include <fmt/core.h>

#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/source/passes.h"

namespace weft {

using enum BinaryOp;

void unrollLoop(Stmt* stmt, Workshop& shop) {
  const CountedLoop counted = shop.counted(cast<Loop>(stmt));
  Loop* loop = counted.loop;
  Variable* counter = counted.counter;
  requireNoJumps(loop, false);
  requireRewritableHeader(counted);
  requireReplaceable(loop->body(), counter);
  for (const Variable* local : collect<Variable>(loop->body())) {
    if (local->isStatic())
      throw Obstacle{fmt::format("each copy would have its own static '{}'", local->name())};
  }
  const Builder b(loop);
  const std::int64_t factor = shop.pass.number("factor");
  const std::int64_t span = (factor - 1) * counted.step;
  // Each copy has its own scope, so dependent types are evaluated as often as before.
  const auto copies = [&](std::int64_t count, const std::function<Value(std::int64_t)>& valueAt) {
    Statements all;
    for (std::int64_t at = 0; at < count; ++at) {
      Block* copy = b.block(cloneWithText(loop->body())->statements());
      loop->body()->addToStatements(copy);
      if (variableOf(valueAt(at)) != counter)
        replaceUses(copy, counter, [&] { return valueAt(at); });
      copy->detach();
      const Statements parts = copy->statements();
      std::ranges::any_of(parts, is<Declare, DeclareType>)
          ? all.push_back(copy)
          : void(all.insert(all.end(), parts.begin(), parts.end()));
    }
    return all;
  };

  const auto isArithmetic = [&](const VariableRef* use) {
    const Node* user = use->parent();
    while (is<Convert>(user) || (is<Binary>(user) && as<Binary>(user)->op() <= Multiply))
      user = user->parent();
    return use->variable() != counter || is<Index>(user) ||
           (is<Assign>(user) && as<Assign>(user)->op() <= Multiply &&
            !isBitField(as<Assign>(user)->target()) && bitsOf(as<Assign>(user)->type()) >= 32);
  };
  // A constant in a test or under one would draw warnings.
  if (counted.trips().value_or(INT64_MAX) <= factor && isPlainNumber(counted.first, shop.unit) &&
      isPlainNumber(counted.bound, shop.unit) && isDeadAfter(loop, counter, shop.store.escapes()) &&
      !holds<If, Select, Switch, Loop>(loop->body()) &&
      std::ranges::all_of(collect<VariableRef>(loop->body()), isArithmetic) &&
      counted.trips() > 0) {
    const std::int64_t first =
        *constantOf(is<Convert>(counted.first) ? counted.first->operands()[0] : counted.first);
    Statements all = copies(*counted.trips(), [&](std::int64_t at) {
      return Value(first + at * counted.step).typed(counter->type());
    });
    return replaceStatement(loop, [&] { return all; });
  }

  const Facts facts = shop.preconditions.before(loop);
  Type* type = counted.bound->type();
  Value hasRoom = 0;
  if (isFortran(shop.unit) || canOffset(counted.bound, -span, facts)) {
    hasRoom = binary(counted.test, converted(type, counter), offset(counted.bound, -span));
  } else if (bitsOf(type) < 64 || (canOffset(counted.first, span, facts) &&
                                   (counted.step > 0 || isSignedInteger(type)))) {
    if (bitsOf(type) < 64) type = indexType(loop->arena());
    hasRoom =
        binary(counted.test, converted(type, counter) + span, converted(type, kept(counted.bound)));
  } else {
    throw Obstacle{"the test for whole groups of iterations could overflow"};
  }
  Loop* rest = cloneWithText(loop, {});
  const Statements body =
      copies(factor, [&](std::int64_t at) { return Value(counter) + at * counted.step; });
  Remapping shared = {{asCounted(rest)->counter, counter}};
  redirectAll(rest, shared);
  if (!isFortran(shop.unit)) {
    rest->setSetup({});
  } else if (counted.declaresCounter()) {
    rest->setup().back()->replaceWith(b.assign(counter, counter));
  } else {
    asCounted(rest)->first->replaceWith(Value(counter));
  }
  loop->body()->setStatements(body);
  setRange(counted, nullptr, hasRoom, factor * counted.step);
  replaceStatement(loop, [&] {
    if (!counted.declaresCounter()) return Statements{loop, rest};
    auto* start = cast<Declare>(loop->setup().back());
    start->detach();
    if (isFortran(shop.unit)) loop->addToSetup(b.assign(counter, counter));
    return Statements{b.block({start, loop, rest})};
  });
}

}  // namespace weft
