#include "transform/loop/simplify.h"

#include "analysis/summary/ranges.h"
#include "analysis/summary/work.h"
#include "analysis/visibility.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/loop/loops.h"
#include "transform/scalar/scalar.h"

namespace weft {
namespace {

constexpr std::int64_t kMostTrips = 9;
constexpr std::int64_t kMostTripsOverTable = 27;
/// In expressions, once unrolled.
constexpr std::int64_t kLargestLoop = 4000;
constexpr std::int64_t kLargestNest = 9000;
constexpr std::int64_t kTooLarge = kLargestNest + 1;

Expr* decided(const Binary* operation, const AffineScope& scope) {
  const Builder b(operation);
  if (const auto holds = scope.inequalityOf(operation)) {
    const Constraints known = scope.domainOf(operation).constraints;
    if (implies(known, *holds)) return b.truth(true);
    return implies(known, -1 - *holds) ? b.truth(false).get() : nullptr;
  }
  const auto residue = asResidue(operation);
  if (!residue || !scope.affine(operation->left()) || !scope.affine(operation->right()))
    return nullptr;
  const Constraints known = scope.domainOf(operation).constraints;
  for (const int turns : {0, 1}) {
    const Polynomial rest = residue->first - residue->second * turns;
    if (implies(known, rest) && implies(known, residue->second - 1 - rest))
      return convertExactly(operation->type(), rest.toValue(operation->arena()));
  }
  return nullptr;
}

void tidy(Block* body) {
  foldConstants(body);
  for (Block* block : collect<Block>(body)) {
    if (block != body && is<Block>(block->parent())) replaceWithAll(block, block->statements());
  }
  simplifyScalars(body, Overlap::RuledOut);
}

bool walksTable(const For* loop) {
  return findNode(loop, [&](Node* node) {
           const Variable* array = is<Index>(node) ? variableOf(as<Index>(node)->base()) : nullptr;
           return array && isConstantTable(array) && mentions(node, loop->index());
         }) != nullptr;
}

/// The host makes vectors of such a loop, but not of its statements written out.
bool isRowOfIntegers(const For* loop) {
  return depthOf(loop) == 1 && constantOf(tripsOf(loop)) >= 8 && !walksTable(loop) &&
         !findNode(loop->body(),
                   [&](Node* node) {
                     const auto* expr = as<Expr>(node);
                     return expr && (is<FloatType>(expr->type()) ||
                                     (isMemoryAccess(expr) &&
                                      strideOf(expr, loop->index()) != Stride::Unit));
                   }) &&
         findNode(loop->body(), isLoad);
}

/// The size of `node` with its loops written out, or kTooLarge if one of them cannot be.
std::int64_t unrolledSize(const Node* node, const For* top) {
  if (is<Loop>(node)) return kTooLarge;
  std::int64_t size = is<Expr>(node) ? 1 : 0;
  forEachChild(node, [&](Node* child) { size += unrolledSize(child, top); });
  const auto* loop = as<For>(node);
  if (loop == nullptr || size >= kTooLarge) return std::min(size, kTooLarge);
  if (isRowOfIntegers(loop)) return kTooLarge;
  std::optional<std::int64_t> trips = constantOf(tripsOf(loop));
  const auto isInner = [&](const Variable* variable) {
    return is<For>(variable->parent()) && isWithin(variable, top);
  };
  if (!trips && loop != top && std::ranges::all_of(freeVariables(tripsOf(loop)), isInner)) {
    const AffineScope scope(top);
    const auto range = rangeOf(tripsOf(loop), scope.domainOf(loop), scope);
    trips = range ? constantOf(range->greatest) : std::nullopt;
  }
  const bool isShort =
      trips && (*trips <= kMostTrips || (*trips <= kMostTripsOverTable && walksTable(loop)));
  return isShort ? std::min(size * std::max<std::int64_t>(*trips, 0), kTooLarge) : kTooLarge;
}

}  // namespace

void simplifyWithin(For* loop) {
  for (Expr* expr : outermost<Expr>(loop->body())) expr->replaceWith(normalized(expr));
  const std::vector<For*> outer = loopsAround(loop);
  // A test that is decided can make the next one affine, as in a clamp from both sides.
  constexpr int kMostRounds = 3;
  for (int round = 0; round < kMostRounds; ++round) {
    const AffineScope scope(outer.empty() ? loop : outer.front());
    const int folded =
        rewrite<Binary>(loop->body(), [&](const Binary* test) { return decided(test, scope); });
    if (folded > 0 || round == 0) tidy(loop->body());
    if (folded == 0) break;
  }
}

void hoistSubscriptParts(For* loop) {
  const Builder b(loop);
  const VariableSet changed = changedVariables(loop);
  const AffineScope scope(loop->body());
  std::vector<std::pair<const Expr*, Variable*>> hoisted;
  const auto nameFor = [&](const Expr* part) -> Value {
    for (const auto& [known, variable] : hoisted) {
      if (equalTrees(known, part)) return variable;
    }
    const Domain domain = scope.domainOf(part);
    const bool isAlwaysReached = domain.isExact && domain.constraints.empty();
    if (!isInvariant(part, changed) || findNode(part, isLoad) || holds<Call>(part) ||
        (!isHarmless(part) && !isAlwaysReached))
      return toIndex(clone(part));
    Statements added;
    hoisted.emplace_back(
        clone(part),
        b.let(added, "part", choose(less(loop->lower(), loop->upper()), toIndex(clone(part)), 0)));
    loop->insertBefore(added[0]);
    return hoisted.back().second;
  };
  rewrite<Expr>(loop->body(), [&](const Expr* expr) -> Expr* {
    if (!is<Index>(expr->parent()) || !is<IntegerType>(expr->type()) || !is<Binary, Convert>(expr))
      return nullptr;
    const SumOfParts position(expr);
    const auto isSteady = [&](const auto& part) { return isInvariant(part.second, changed); };
    // Such a subscript is better left in 32 bits, for gathers.
    if (std::ranges::none_of(position.parts, isSteady) && !position.sum.mentions(loop->index()))
      return nullptr;
    Value value = position.sum.toValue(expr->arena());
    for (const auto& [variable, part] : position.parts)
      value = substituted(value, variable, nameFor(part));
    return value;
  });
}

bool unrollShortLoops(For* loop) {
  std::vector<For*> chosen;
  std::int64_t total = std::ssize(collect<Expr>(loop));
  walk(loop->body(), [&](Node* node) {
    const std::int64_t size = is<For>(node) ? unrolledSize(node, as<For>(node)) : kTooLarge;
    if (size <= kLargestLoop) chosen.push_back(as<For>(node)), total += size;
    return size > kLargestLoop && !is<Expr>(node);
  });
  if (chosen.empty() || total > kLargestNest) return false;
  for (For* each : chosen) {
    Block* holder = Builder(loop).block();
    each->insertBefore(holder);
    holder->addToStatements(each);
    const auto isReady = [](Node* node) {
      return is<For>(node) && constantOf(tripsOf(as<For>(node)));
    };
    while (Node* next = findNode(holder, isReady)) unrollFully(as<For>(next));
  }
  tidy(loop->body());
  splitAggregates(loop->body());
  privatizeScalars(loop->body());
  simplifyWithin(loop);
  return true;
}

}  // namespace weft
