// Transformations of the iteration space: interchange, reversal, skewing, tiling and splitting.
#include "analysis/summary/ranges.h"
#include "ir/queries.h"
#include "ir/walk.h"
#include "transform/loop/loops.h"

namespace weft {
namespace {

void normalizeIndexArithmetic(Node* tree) {
  for (Expr* expr : outermost<Expr>(tree)) {
    if (!holds<BlockExpr>(expr)) expr->replaceWith(normalized(expr));
  }
}

/// The bounds of each level in the new order, by Fourier-Motzkin elimination of the inner ones.
std::optional<std::vector<Interval>> scanningBounds(const std::vector<For*>& loops,
                                                    const For* root) {
  const AffineScope scope(root);
  Constraints all;
  for (const For* loop : loops) {
    if (!scope.addBounds(loop, all)) return std::nullopt;
  }
  std::vector<Interval> bounds;
  Constraints outer;
  for (auto loop = loops.begin(); loop != loops.end(); ++loop) {
    std::optional<Constraints> shadow = projectOut(all, indicesOf({loop + 1, loops.end()}), outer);
    const auto interval = shadow ? boundsOf((*loop)->index(), *shadow) : std::nullopt;
    if (!interval) return std::nullopt;
    bounds.push_back(*interval);
    std::erase_if(*shadow,
                  [&](const Polynomial& bound) { return !bound.mentions((*loop)->index()); });
    outer = outer + *shadow;
  }
  return bounds;
}

}  // namespace

For* loopLike(const For* loop, const Value& lower, const Value& upper, const Statements& body) {
  const Builder b(loop);
  For* made = b.loop(b.variable(loop->index()->name()), lower, upper, body);
  substitute(made->body(), loop->index(), made->index());
  made->setSource(loop->source());
  for (const Annotation* annotation : loop->annotations())
    made->addToAnnotations(clone(annotation));
  return made;
}

std::optional<Dependence> forbidsPermutation(Dependences& dependences,
                                             const std::vector<int>& order) {
  for (const Dependence& dependence : dependences.all()) {
    if (!survivesPermutation(dependence.directions, order)) return dependence;
  }
  return std::nullopt;
}

For* permute(For* outer, const std::vector<int>& order) {
  const std::vector<For*> nest = perfectNest(outer);
  std::vector<For*> loops;
  std::vector<Interval> bounds;
  VariableSet indices;
  for (const int level : order) {
    loops.push_back(nest[level]);
    bounds.push_back({nest[level]->lower(), nest[level]->upper()});
    indices.insert(nest[level]->index());
  }
  const bool isRectangular = std::ranges::all_of(bounds, [&](const Interval& range) {
    return isInvariant(range.lower, indices) && isInvariant(range.upper, indices) &&
           isHarmless(range.lower) && isHarmless(range.upper);
  });
  if (!isRectangular) {
    const auto scanned = scanningBounds(loops, outer);
    if (!scanned) return nullptr;
    bounds = *scanned;
  }
  Statements body = nest[order.size() - 1]->body()->statements();
  for (std::size_t level = order.size(); level-- > 0;) {
    body = {loopLike(loops[level], clone(bounds[level].lower.get()),
                     clone(bounds[level].upper.get()), body)};
  }
  return cast<For>(outer->replaceWith(body[0]));
}

void reverse(For* loop) {
  substitute(loop->body(), loop->index(),
             Value(loop->lower()) + loop->upper() - 1 - Value(loop->index()));
  normalizeIndexArithmetic(loop->body());
}

void skew(For* inner, Variable* outerIndex, std::int64_t factor) {
  const Value shift = factor * Value(outerIndex);
  substitute(inner->body(), inner->index(), Value(inner->index()) - shift);
  inner->setLower(Value(inner->lower()) + shift);
  inner->setUpper(Value(inner->upper()) + shift);
  normalizeIndexArithmetic(inner);
}

bool isFullyPermutable(Dependences& dependences, std::size_t depth) {
  return std::ranges::all_of(dependences.all(), [&](const Dependence& dependence) {
    return survivesAnyOrder(dependence.directions, depth);
  });
}

For* tile(For* outer, const std::vector<std::int64_t>& sizes) {
  const Builder b(outer);
  const std::vector<For*> nest = perfectNest(outer);
  const AffineScope scope(outer);
  std::vector<Range> ranges;
  for (std::size_t level = 0; level < sizes.size(); ++level) {
    const auto range = level == 0 ? Range{outer->lower(), Value(outer->upper()) - 1}
                                  : rangeOf(Value(nest[level]->index()),
                                            scope.domainOf(nest[level]->body()), scope);
    if (!range) return nullptr;
    ranges.push_back({clone(range->least.get()), clone(range->greatest.get())});
  }
  Block* place = b.block();
  outer->replaceWith(place);
  Stmt* body = outer;
  for (std::size_t level = sizes.size(); level-- > 0;) {
    For* points = nest[level];
    const auto& [least, greatest] = ranges[level];
    Variable* number = b.variable(points->index()->name() + "_tile");
    const Value first = normalized(least + sizes[level] * Value(number));
    points->setLower(equalTrees(points->lower(), least) ? first : maximum(points->lower(), first));
    points->setUpper(minimum(points->upper(), normalized(first + sizes[level])));
    For* tiles = b.loop(
        number, 0, floorDivide(normalized(greatest - least + sizes[level]), sizes[level]), {body});
    tiles->setSource(points->source());
    for (const Annotation* annotation : points->annotations())
      tiles->addToAnnotations(clone(annotation));
    body = tiles;
  }
  return cast<For>(place->replaceWith(body));
}

std::optional<Value> crossingPointOf(const For* loop, DependenceSolver& solver) {
  Dependences dependences(loop, solver);
  const std::optional<Dependence> dependence = dependences.findCarried();
  if (!dependence) return std::nullopt;
  const Access& source = *dependence->source;
  const Access& sink = *dependence->sink;
  for (std::size_t at = 0; at < std::min(source.subscripts.size(), sink.subscripts.size()); ++at) {
    const auto& one = source.subscripts[at];
    const auto& other = sink.subscripts[at];
    if (!one || !other || one->mentions(loop->index()) == other->mentions(loop->index())) continue;
    const Polynomial gap = *one - *other;
    const std::int64_t slope = gap.slopeOf(loop->index());
    const Polynomial point = gap.with(loop->index(), 0) * -slope;
    const auto isFixed = [&](const Variable* variable) {
      return dependences.scope().isParameter(variable);
    };
    if (std::abs(slope) == 1 && std::ranges::all_of(point.variables(), isFixed))
      return point.toValue(loop->arena());
  }
  return std::nullopt;
}

Statements splitAt(For* loop, const Value& point) {
  const Builder b(loop);
  const auto copy = [&] { return clone(loop->body()); };
  Block* middle = copy();
  substitute(middle, loop->index(), point);
  normalizeIndexArithmetic(middle);
  const Value isReached = both(atMost(loop->lower(), point), less(point, loop->upper()));
  Statements parts = {
      loopLike(loop, loop->lower(), minimum(loop->upper(), point), copy()->statements()),
      b.when(isReached, middle->statements()),
      loopLike(loop, maximum(loop->lower(), normalized(point + 1)), loop->upper(),
               copy()->statements())};
  replaceWithAll(loop, parts);
  return parts;
}

void unrollFully(For* loop) {
  Statements copies;
  const std::int64_t count = constantOf(tripsOf(loop)).value();
  for (std::int64_t at = 0; at < count; at += loop->step()) {
    Block* body = clone(loop->body());
    substitute(body, loop->index(), Value(loop->lower()) + at);
    normalizeIndexArithmetic(body);
    for (Stmt* stmt : body->statements()) copies.push_back(stmt);
  }
  replaceWithAll(loop, copies);
}

}  // namespace weft
