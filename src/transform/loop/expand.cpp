#include "transform/loop/expand.h"

#include "analysis/summary/ranges.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {
namespace {

void replaceVariable(Declare* declare, const Value& place) {
  auto* block = cast<Block>(declare->parent());
  substitute(block, declare->variable(), place);
  if (declare->value() != nullptr) {
    declare->replaceWith(Builder(block).assign(place, declare->value()));
  } else {
    declare->detach();
  }
}

}  // namespace

Variable* Scratch::allocate(std::string_view name, Type* element, const Value& count) {
  Variable* pointer = Builder(element).variable(name, pointerTo(unqualified(element)));
  Value bytes = maximum(count, 0);
  for (; !bytesOf(element); element = elementOf(element)) {
    const auto* array = cast<ArrayType>(element);
    bytes = saturatingProduct(bytes,
                              array->extent() ? toIndex(array->extent()) : Value(array->length()));
  }
  buffers.push_back(
      Buffer::make(element->arena(), pointer, saturatingProduct(bytes, sizeOf(element))));
  return pointer;
}

Value Scratch::allocatePerWorker(std::string_view name, Type* element, const Value& count) {
  // No two threads share a pair of cache lines.
  constexpr std::int64_t kApart = 128;
  const Builder b(element);
  Type* index = indexType(element->arena());
  const std::int64_t spacing = std::max<std::int64_t>(
      kApart / std::max<std::int64_t>(bytesOf(element).value_or(kApart), 1), 1);
  const Value part = b.let(preparation, "part", ceilDivide(maximum(count, 0), spacing) * spacing);
  const Value all =
      allocate(name, element, saturatingProduct(part, b.intrinsic(IntrinsicOp::Workers, index)));
  return all + part * b.intrinsic(IntrinsicOp::Worker, index);
}

bool coalesceWithDestination(Declare* declare, For* root, DependenceSolver& solver) {
  const Variable* scalar = declare->variable();
  const Statements block = cast<Block>(declare->parent())->statements();
  const auto first = std::ranges::find(block, declare);
  const auto last = std::find_if(block.rbegin(), block.rend(),
                                 [&](Stmt* stmt) { return mentions(stmt, scalar); });
  const Assign* store = last == block.rend() ? nullptr : assignmentOf(*last);
  if (!store || !is<Index, Member>(store->target()) || store->target()->type() != scalar->type())
    return false;

  Dependences dependences(root, solver);
  const auto destination =
      std::ranges::find(dependences.accesses(), store->target(), &Access::place);
  if (!destination->isExact() || !isInvariant(store->target(), changedVariables(declare->parent())))
    return false;
  for (const Access& other : dependences.accesses()) {
    const bool isMeanwhile = std::any_of(
        first + 1, last.base(), [&](Stmt* stmt) { return isWithin(other.statement, stmt); });
    if (isMeanwhile && &other != &*destination &&
        dependences.canMeet(*destination, other, destination->domain.loops.size()))
      return false;
  }
  replaceVariable(declare, clone(store->target()));
  for (Stmt* stmt : cast<Block>((*last)->parent())->statements()) {
    const Assign* copy = assignmentOf(stmt);
    if (copy && equalTrees(copy->target(), copy->value())) stmt->detach();
  }
  return true;
}

bool expand(Declare* declare, For* root, Scratch& scratch) {
  const Builder b(root);
  const AffineScope scope(scratch.region());
  const Domain domain = scope.domainOf(declare);
  const std::vector<For*> loops = loopsAround(declare, root);
  if (is<Aggregate, StringConstant>(declare->value()) || enclosing<Loop>(declare)) return false;
  std::vector<Range> ranges;
  for (const For* loop : loops) {
    const auto range = rangeOf(Polynomial(loop->index()), domain, root->arena());
    if (!range) return false;
    ranges.push_back(*range);
  }
  const auto lengthOf = [](const Range& range) {
    return maximum(normalized(range.greatest - range.least + 1), 1);
  };
  Type* row = declare->variable()->type();
  for (std::size_t level = loops.size(); level-- > 1;) {
    row = ArrayType::make(root->arena(), row, -1,
                          b.let(scratch.preparation, "length", lengthOf(ranges[level])));
  }
  Value place = scratch.allocate(declare->variable()->name() + "_all", row, lengthOf(ranges[0]));
  for (std::size_t level = 0; level < loops.size(); ++level) {
    const Value least = polynomialOf(ranges[level].least)
                            ? ranges[level].least
                            : b.let(scratch.preparation, "least", ranges[level].least);
    place = place[normalized(Value(loops[level]->index()) - least)];
  }
  replaceVariable(declare, place);
  return true;
}

bool substituteForward(Declare* declare) {
  Expr* value = onlyValueOf(declare->variable());
  auto* block = cast<Block>(declare->parent());
  if (value == nullptr || !isScalar(declare->variable()->type()) || holds<Call>(value))
    return false;
  const std::vector<Variable*> operands = freeVariables(value);
  const Statements all = block->statements();
  const auto changesOperand = [&](Node* node) {
    return is<Assign>(node) &&
           std::ranges::count(operands, pathOf(as<Assign>(node)->target()).root) > 0;
  };
  if (std::any_of(std::ranges::find(all, declare), all.end(),
                  [&](Stmt* stmt) { return findNode(stmt, changesOperand); }))
    return false;
  substitute(block, declare->variable(), value);
  declare->detach();
  return true;
}

}  // namespace weft
