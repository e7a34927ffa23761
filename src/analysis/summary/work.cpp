#include "analysis/summary/work.h"

#include "analysis/effects/library.h"
#include "analysis/summary/ranges.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

constexpr std::int64_t kGuessedTrips = 16;
constexpr std::int64_t kOperationsPerCycle = 2;
constexpr std::int64_t kTypicalLanes = 4;
// Costs are summed in units of this fraction of a cycle.
constexpr std::int64_t kScale = kOperationsPerCycle * kTypicalLanes;

/// Whether the host is likely to vectorize an innermost loop.
bool looksVectorizable(const For* loop) {
  if (depthOf(loop) > 1) return false;
  return findNode(loop->body(), [&](Node* node) {
           if (const auto* call = as<Call>(node)) return operationsIn(call) > 8;
           const auto* assign = as<Assign>(node);
           if (assign && is<FloatType>(assign->type()) &&
               strideOf(assign->target(), loop->index()) == Stride::None) {
             const Variable* scalar = variableOf(assign->target());
             return scalar == nullptr || !isWithin(scalar, loop);
           }
           return isMemoryAccess(node) && strideOf(as<Expr>(node), loop->index()) == Stride::Other;
         }) == nullptr;
}

/// Whether `expr` can differ between two iterations of the loop over `index`, with the loops inside
/// it at the same point.
bool movesWith(const Expr* expr, const Variable* index) {
  const Node* loop = index->parent();
  return findNode(expr, [&](Node* node) {
           const Variable* variable = variableOf(node);
           if (variable == nullptr || variable == index || is<For>(variable->parent()) ||
               loop == nullptr)
             return variable == index;
           if (!isWithin(variable, loop))
             return isScalar(variable->type()) && findNode(loop, [&](Node* use) {
                                                    return variableOf(use) == variable &&
                                                           roleOf(as<Expr>(use)) == Role::Written;
                                                  }) != nullptr;
           const Expr* value = onlyValueOf(variable);
           return value == nullptr || movesWith(value, index);
         }) != nullptr;
}

using TripCounter = std::function<Value(const For*)>;

Value scaledWork(const Stmt* loop, const TripCounter& countTrips) {
  const auto* counted = as<For>(loop);
  const Block* body = loop->blocks()[0];
  const std::int64_t own =
      operationsIn(body) + (counted ? 1 : operationsIn(as<Loop>(loop)->condition()));
  Value each =
      Builder(loop).integer(counted && looksVectorizable(counted) ? own : own * kTypicalLanes);
  walk(body, [&](Node* node) {
    if (is<For, Loop>(node)) each = scaledWork(as<Stmt>(node), countTrips) + each;
    return !is<For, Loop>(node);
  });
  return saturatingProduct(counted ? countTrips(counted) : Builder(loop).integer(kGuessedTrips),
                           each);
}

/// The least length of a declared array that `loop` walks through.
std::optional<std::int64_t> lengthWalkedBy(const For* loop) {
  std::optional<std::int64_t> least;
  walk(loop->body(), [&](Node* node) {
    if (!isMemoryAccess(node)) return;
    const Path path = pathOf(as<Expr>(node));
    for (const Path::Step& step : path.steps) {
      const auto* array = as<ArrayType>(step.container);
      const auto position = array ? polynomialOf(step.subscript) : std::nullopt;
      // A last member of length one stands for any length.
      if (position && position->mentions(loop->index()) && array->length() > 1) {
        least = std::min(least.value_or(array->length()), array->length());
      }
    }
  });
  return least;
}

}  // namespace

std::int64_t operationsIn(const Node* node) {
  std::int64_t count = 0;
  walk(node, [&](Node* part) {
    if (is<For, Loop>(part)) return false;
    const auto* expr = as<Expr>(part);
    if (expr && expr->type() == indexType(part->arena()) && polynomialOf(expr)) return false;
    if (const auto* call = as<Call>(part)) {
      count += kOperationsPerCycle * mathFunctionOf(call).value_or(MathFunction{"", {}, 20}).cycles;
    } else if (asBinary(expr, BinaryOp::Divide) || asBinary(expr, BinaryOp::Remainder)) {
      count += 8;
    } else if (isMemoryAccess(part) || is<Binary, Unary, Select, If>(part)) {
      ++count;
    }
    return true;
  });
  return count;
}

Value workOf(const For* loop) {
  const AffineScope scope(loop);
  const Builder b(loop);
  const auto countTrips = [&](const For* inner) -> Value {
    if (inner == loop) return maximum(tripsOf(inner), 0);
    const Domain domain = scope.domainOf(inner);
    const Value span = Value(inner->upper()) - inner->lower();
    const auto range = rangeOf(span, domain, scope);
    if (!range) return b.integer(kGuessedTrips);
    const bool varies = !equalTrees(range->least, range->greatest);
    return maximum(varies ? range->greatest / 2 : range->greatest, 0);
  };
  return scaledWork(loop, countTrips) / kScale;
}

std::optional<std::int64_t> mostWorkOf(const For* loop) {
  bool isBounded = true;
  const Value work = scaledWork(loop, [&](const For* inner) {
    std::optional<std::int64_t> trips = constantOf(tripsOf(inner));
    if (!trips) trips = lengthWalkedBy(inner);
    isBounded &= trips.has_value();
    return Builder(loop).integer(trips.value_or(0));
  });
  return isBounded && !holds<Loop>(loop) ? constantOf(work / kScale) : std::nullopt;
}

int depthOf(const Node* node) {
  int deepest = 0;
  if (!is<Expr>(node))
    forEachChild(node, [&](Node* child) { deepest = std::max(deepest, depthOf(child)); });
  return deepest + (is<For, Loop>(node) ? 1 : 0);
}

bool isUneven(const For* loop) {
  const VariableSet changed = changedVariables(loop);
  return holds<Loop>(loop) ||
         std::ranges::any_of(collect<For>(loop->body()), [&](const For* inner) {
           return !isInvariant(inner->lower(), changed) || !isInvariant(inner->upper(), changed);
         });
}

bool runsBackwards(const For* loop) {
  for (const Assign* store : collect<Assign>(loop)) {
    for (const Path::Step& step : pathOf(store->target()).steps) {
      const auto position = step.subscript ? polynomialOf(step.subscript) : std::nullopt;
      if (position && position->mentions(loop->index()))
        return position->slopeOf(loop->index()) < 0;
    }
  }
  return false;
}

Stride strideOf(const Expr* place, const Variable* index, bool forwardOnly) {
  const Path path = pathOf(place);
  Stride stride = Stride::None;
  for (const Path::Step& step : path.steps) {
    if (step.field != nullptr || !movesWith(step.subscript, index)) continue;
    const SumOfParts position(step.subscript);
    const bool isSteady =
        std::ranges::none_of(position.parts,
                             [&](const auto& part) { return movesWith(part.second, index); }) &&
        std::ranges::none_of(position.sum.variables(), [&](Variable* variable) {
          return variable != index && movesWith(Value(variable), index);
        });
    const Polynomial slope = position.sum.coefficientOf(index);
    const bool isUnit =
        isSteady && &step == &path.steps.back() && (slope == 1 || (!forwardOnly && slope == -1));
    if (!isUnit) return Stride::Other;
    stride = Stride::Unit;
  }
  return stride;
}

// After Wolf and Lam: a reference with temporal reuse in the innermost loop costs nothing, one with
// spatial reuse a fraction of a line, and references that differ by constants count once.
int linesPerIteration(const Node* body, const For* loop) {
  std::vector<std::pair<const Variable*, Stride>> groups;
  int lines = 0;
  walk(body, [&](Node* node) {
    if (!isMemoryAccess(node)) return;
    const std::pair<const Variable*, Stride> group(pathOf(as<Expr>(node)).root,
                                                   strideOf(as<Expr>(node), loop->index()));
    if (std::ranges::count(groups, group) > 0) return;
    groups.push_back(group);
    lines += group.second == Stride::Other ? 8 : group.second == Stride::Unit ? 1 : 0;
  });
  return lines;
}

}  // namespace weft
