#include "transform/parallel/array_reductions.h"

#include "analysis/effects/library.h"
#include "analysis/summary/ranges.h"
#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

constexpr std::int64_t kCyclesPerCopiedElement = 8;

/// The operation of `a[e] = a[e] op x`, or None.
BinaryOp operationOf(const Assign* update, const Variable* array) {
  using enum BinaryOp;
  const auto* step = as<Binary>(update->value());
  if (step == nullptr || !equalTrees(step->left(), update->target()) ||
      mentions(step->right(), array) ||
      mentions(cast<Index>(update->target())->subscripts()[0], array)) {
    return None;
  }
  const BinaryOp op = step->op() == Subtract ? Add : step->op();
  return op == Add || op == Multiply || (op >= BitAnd && op <= BitXor) ? op : None;
}

/// A likely length for the array of `place`: what its subscript is compared with, or failing that,
/// what was allocated.
std::optional<Value> likelyLength(const Index* place, const For* loop) {
  const VariableSet changed = changedVariables(loop);
  const auto isUsable = [&](const Expr* size) {
    return isHarmless(size) && isInvariant(size, changed);
  };
  const auto position = polynomialOf(place->subscripts()[0]);
  for (const Binary* test : collect<Binary>(loop)) {
    const bool isLimit = test->op() >= BinaryOp::Less && test->op() <= BinaryOp::GreaterEqual &&
                         position && polynomialOf(test->left()) == position &&
                         isUsable(test->right()) && !isConstant(test->right(), 0);
    if (isLimit) return toIndex(clone(test->right())) + 1;
  }
  const Expr* value = onlyValueOf(variableOf(place->base()));
  while (is<Convert>(value)) value = as<Convert>(value)->operand();
  if (!isLibraryCall(value, {"malloc", "calloc"})) return std::nullopt;
  Value bytes = Builder(loop).integer(1);
  for (const Expr* factor : as<Call>(value)->arguments()) {
    if (!isUsable(factor)) return std::nullopt;
    bytes = saturatingProduct(bytes, toIndex(clone(factor)));
  }
  return bytes / sizeOf(place->type());
}

}  // namespace

std::optional<ReducedArray> reducedArrayOf(const For* loop, Variable* array, Workbench& bench) {
  const Builder b(loop);
  Type* element = elementOf(array->type());
  const bool canRegroup = is<IntegerType>(element)
                              ? bitsOf(element) >= 32
                              : is<FloatType>(element) && bench.context.unit->mayReassociate();
  if (!canRegroup || !loopsAround(loop).empty()) return std::nullopt;
  const AffineScope scope(loop);
  ReducedArray reduced{array, BinaryOp::None, b.integer(0), b.integer(0), nullptr};
  std::optional<Range> range;
  std::optional<Value> guess;
  bool isBounded = true;
  for (const VariableRef* use : collect<VariableRef>(loop)) {
    if (use->variable() != array) continue;
    const auto* place = as<Index>(use->parent());
    const Assign* update = enclosing<Assign>(use);
    const bool isOnArray =
        place && update && is<Index>(update->target()) && pathOf(update->target()).root == array;
    const BinaryOp op = isOnArray ? operationOf(update, array) : BinaryOp::None;
    if (op == BinaryOp::None || (reduced.op != BinaryOp::None && reduced.op != op))
      return std::nullopt;
    reduced.op = op;
    const auto here = rangeOf(place->subscripts()[0], scope.domainOf(place), scope);
    isBounded &= here.has_value();
    if (!here && !guess) guess = likelyLength(place, loop);
    if (here) range = range ? hull(*range, *here) : *here;
  }
  if (const auto* declared = as<ArrayType>(array->type()); declared && declared->length() > 0) {
    const Range whole = {b.integer(0), b.integer(declared->length() - 1)};
    range = isBounded && range
                ? Range{maximum(range->least, 0), minimum(range->greatest, whole.greatest)}
                : whole;
  } else if (!isBounded || !range) {
    if (!guess || reduced.op != BinaryOp::Add || !is<IntegerType>(element)) return std::nullopt;
    range = Range{b.integer(0), *guess - 1};
    reduced.isGuess = true;
  }
  reduced.first = range->least;
  reduced.length = b.let(bench.scratch.preparation, "length",
                         maximum(normalized(range->greatest - range->least + 1), 1));
  const Value copied =
      saturatingProduct(as<Declare>(bench.scratch.preparation.back())->value(), kArrayChunks);
  if (!bench.context.settings.reversesSchedule) {
    const Value pays = atLeast(workOf(loop), saturatingProduct(copied, kCyclesPerCopiedElement));
    if (isConstant(pays, 0)) return std::nullopt;
    bench.nest.require(pays);
  }
  reduced.copies =
      bench.scratch.allocate(array->name() + "_copies", accumulatorFor(element), copied);
  return reduced;
}

}  // namespace weft
