#include "transform/source/workshop.h"

#include <fmt/core.h>

#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {

Workshop::Workshop(Function* function, PassContext& context, const Pass& pass, bool isPicked)
    : function(function),
      unit(context.unit),
      context(context),
      pass(pass),
      isPicked(isPicked),
      preconditions(context.analyses.get<Preconditions>(context.unit)),
      solver(sharedSolver(context)),
      store(function, context.analyses.get<CallEffects>(context.unit)) {}

CountedLoop Workshop::counted(Loop* loop) const {
  const auto found = asCounted(loop);
  if (!found)
    throw Obstacle{"it does not step one integer by a constant up to a bound", "",
                   positionOf(loop)};
  if (const auto touch = disturbanceOf(*found, store)) {
    throw Obstacle{fmt::format("'{}' on line {} may disturb its counter or its bounds",
                               touch->spelling(), positionOf(touch->site).line),
                   "copy the bound to a local variable", positionOf(loop)};
  }
  if (!canReprint(loop) || findNote(loop->body(), kSealedNote))
    throw Obstacle{"its text cannot be taken apart", "", positionOf(loop)};
  return *found;
}

std::vector<Edge> Workshop::edgesOf(const Loop* loop, const Facts* facts) {
  Model model(loop, store, facts ? *facts : preconditions.before(loop), solver);
  const bool computes =
      std::ranges::count(model.touches(), Touch::Reach::Rounding, &Touch::reach) > 0;
  if (computes && usesAny(unit, {"feenableexcept"}))
    throw Obstacle{"a floating-point trap could stop it midway"};
  return storeEdgesOf(model, store);
}

void Workshop::requireDeadCounter(const CountedLoop& loop, const Stmt* after) const {
  if (!isDeadAfter(after, loop.counter, store.escapes()))
    throw Obstacle{
        fmt::format("the value that '{}' is left with may be read", loop.counter->name()),
        "declare the counter in the loop"};
}

void requireRewritableHeader(const CountedLoop& counted) {
  const Loop* loop = counted.loop;
  const auto isFree = [](const Expr* part) {
    return canReplace(is<Convert>(part) && !part->source().hasText() ? part->operands()[0] : part);
  };
  if (!isFortran(unitOf(loop)) &&
      !(isFree(counted.first) && isFree(loop->condition()) && isFree(loop->step())))
    throw Obstacle{"its header lies in a macro"};
}

bool canOffset(const Expr* value, std::int64_t amount, const Facts& facts) {
  const Type* type = value->type();
  const auto known = polynomialOf(
      is<Convert>(value) && is<IntConstant>(value->operands()[0]) ? value->operands()[0] : value);
  if (!known || !known->isAffine()) return false;
  const std::int64_t largest = bitsOf(type) == 64      ? INT64_MAX / 4
                               : isSignedInteger(type) ? INT32_MAX
                                                       : UINT32_MAX;
  return facts.imply(amount > 0 ? largest - amount - *known
                                : *known + amount + (isSignedInteger(type) ? largest : 0));
}

bool isBoundWithin(const Node* jump, const Stmt* stmt) {
  for (const Node* above = jump; above != stmt;) {
    above = above->parent();
    if (is<Switch>(above) ? !is<Continue>(jump) : is<Loop, For>(above) && !is<Case>(jump))
      return true;
  }
  return false;
}

void requireNoJumps(const Stmt* stmt, bool mayContinue) {
  const Stmt* inside = is<Loop>(stmt) ? as<Loop>(stmt)->body() : stmt;
  const Node* jump = findNode(stmt, [&](Node* node) {
    if (is<Break, Continue, Case>(node))
      return !isWithin(node, inside) ||
             (!isBoundWithin(node, inside) && !(mayContinue && is<Continue>(node)));
    return is<Label, Goto, ComputedGoto, Return, OpaqueStmt>(node) ||
           (is<OpaqueExpr>(node) && !isFortran(unitOf(stmt)));
  });
  if (jump == nullptr) return;
  const std::string what = is<OpaqueStmt, OpaqueExpr>(jump) ? "code that Weft does not model"
                           : is<ComputedGoto>(jump)         ? "goto"
                                                            : lowerCase(jump->kind().name);
  throw Obstacle{fmt::format("control depends on the {} on line {}", what, positionOf(jump).line),
                 "", positionOf(jump)};
}

void refuse(const Edge& edge, std::string_view when) {
  const Obstacle obstacle{fmt::format("{} dependence: {}{}", edge.label(), when, edge.describe()),
                          "", positionOf(edge.sink)};
  if (edge.isCertain &&
      (edge.kind != Edge::Kind::Store || edge.sinkName.find_first_of("[(") != std::string::npos))
    throw Refusal{obstacle};
  throw Obstacle(obstacle);
}

bool usesAny(const Unit* unit, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(unit->symbols(),
                             [&](const Symbol* symbol) { return isOneOf(symbol->name(), names); });
}

}  // namespace weft
