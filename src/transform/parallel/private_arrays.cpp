#include "transform/parallel/private_arrays.h"

#include <ranges>

#include "analysis/effects/library.h"
#include "analysis/summary/coverage.h"
#include "analysis/summary/ranges.h"
#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/scalar/scalar.h"

namespace weft {
namespace {

bool isSmall(const Variable* array) {
  constexpr std::int64_t kLargest = 4096;
  return is<ArrayType>(array->type()) && bytesOf(array->type()).value_or(INT64_MAX) <= kLargest;
}

/// An array that has room for all that the nest touches behind `pointer`, or null.
Type* arrayCovering(const Variable* pointer, const For* root, Nest& nest) {
  const AffineScope scope(root);
  std::optional<Range> all;
  for (const Access& access : accessesIn(root, scope)) {
    if (access.path.root != pointer) continue;
    const auto range = rangeOf(access.path.steps[0].subscript, access.domain, scope);
    if (!range) return nullptr;
    all = all ? hull(*all, *range) : *range;
  }
  if (!all || constantOf(all->least).value_or(-1) < 0) return nullptr;
  const Value length = maximum(normalized(all->greatest + 1), 1);
  Type* element = unqualified(elementOf(pointer->type()));
  if (const auto known = constantOf(length)) return arrayOf(element, *known);
  Statements added;
  Variable* extent = Builder(root).let(added, "length", length);
  nest.views.push_back(added[0]);
  return ArrayType::make(root->arena(), element, -1, extent);
}

Variable* declareCopyIn(Block* body, const Variable* array, Type* type) {
  const Builder b(body);
  Variable* local = b.variable(array->name(), type);
  local->setLowerBounds(array->lowerBounds());
  substitute(body, array, local);
  body->statements()[0]->insertBefore(b.declare(local));
  return local;
}

/// Loads the bounds that an iteration looks up, such as `item[i].length`, once at its start. The
/// rest of the body goes into a block of its own, for which those are parameters.
Block* nameLookedUpBounds(For* loop, const Dependences& dependences, const Block* region) {
  const std::vector<Access> everywhere = accessesIn(region, AffineScope(region));
  const Builder b(loop);
  const VariableSet local = changedVariables(loop->body());
  std::vector<Expr*> lookUps;
  for (const Access& access : dependences.accesses()) {
    const auto canChangeIt = [&](const Access& other) {
      return other.isWrite && other.path.isSameArray(access.path) &&
             !areEvidentlyApart(other.path, access.path);
    };
    if (is<For>(access.statement) && access.statement->parent() == loop->body() &&
        access.isExact() &&
        access.domain.constraints == dependences.scope().domainOf(loop->body()).constraints &&
        isInvariant(access.place, local) && std::ranges::none_of(everywhere, canChangeIt)) {
      lookUps.push_back(clone(access.place));
    }
  }
  Block* rest = b.block(loop->body()->statements());
  Statements head;
  for (Expr* lookUp : lookUps) {
    if (findNode(rest, [&](Node* node) { return equalTrees(node, lookUp); }) == nullptr) continue;
    Variable* bound = b.let(head, "bound", lookUp);
    rewrite<Expr>(rest, [&](Expr* use) -> Expr* {
      return equalTrees(use, lookUp) ? Value(bound).get() : nullptr;
    });
  }
  propagateValues(rest, Overlap::RuledOut);
  head.push_back(rest);
  loop->body()->setStatements(head);
  return rest;
}

/// The range of `range` over all iterations, found by a loop that only works out the bounds.
Range inspect(const For* loop, const Range& range, Scratch& scratch) {
  const Builder b(loop);
  const Value least = b.let(scratch.preparation, "least", b.integer(0));
  const Value greatest = b.let(scratch.preparation, "greatest", b.integer(0));
  For* inspector = b.loop(b.variable("i"), loop->lower(), loop->upper(), {});
  Remapping renamed = {{loop->index(), inspector->index()}};
  Statements head = loop->body()->statements();
  head.back() = b.block({b.assign(least, minimum(least, range.least)),
                         b.assign(greatest, maximum(greatest, range.greatest))});
  for (const Stmt* stmt : head)
    inspector->body()->addToStatements(cast<Stmt>(cloneNode(stmt, renamed)));
  scratch.preparation.push_back(inspector);
  return {least, greatest};
}

}  // namespace

bool isDeadOutside(const Variable* array, const Loop* nest) {
  const auto* declare = as<Declare>(array->parent());
  if (declare == nullptr || array->isHidden() || array->isStatic()) return false;
  const Expr* value = declare->value();
  while (is<Convert>(value)) value = as<Convert>(value)->operand();
  if (is<PointerType>(array->type()) && !isLibraryCall(value, {"malloc", "calloc"})) return false;
  return findNode(declare->parent(), [&](Node* node) {
           if (is<OpaqueStmt, OpaqueExpr>(node)) return contains(freeVariables(node), array);
           if (variableOf(node) != array || isWithin(node, nest)) return false;
           while (is<Convert>(node->parent())) node = node->parent();
           const Node* user = node->parent();
           const bool isTest = is<If, Unary>(user) ||
                               (is<Binary>(user) && as<Binary>(user)->op() >= BinaryOp::Less &&
                                as<Binary>(user)->op() <= BinaryOp::Or);
           return !isTest && !isLibraryCall(user, {"free"});
         }) == nullptr;
}

void localizeScratchArrays(For* root, Workbench& bench) {
  for (Variable* array : freeVariables(root)) {
    const bool isOnHeap = is<PointerType>(array->type()) && !bench.context.settings.isPortable &&
                          is<IntegerType, FloatType>(elementOf(array->type()));
    if (!(isSmall(array) || isOnHeap) || !isDeadOutside(array, bench.nest.original)) continue;
    std::vector<VariableRef*> uses = collect<VariableRef>(root);
    std::erase_if(uses, [&](const VariableRef* use) { return use->variable() != array; });
    const std::vector<For*> loops = loopsAround(uses[0], root);
    for (const For* loop : std::views::reverse(loops)) {
      Block* body = loop->body();
      // A block that was allocated once is rarely scratch for a small loop.
      if ((isOnHeap && depthOf(loop) < 2) || !std::ranges::all_of(uses, [&](VariableRef* use) {
            return isWithin(use, body) && is<Index>(use->parent()) && roleOf(use) != Role::Located;
          }))
        continue;
      const std::vector<Access> accesses = accessesIn(body, AffineScope(body));
      std::vector<const Access*> own;
      for (const Access& access : accesses) {
        if (access.path.root == array) own.push_back(&access);
      }
      if (const auto cases = exposedCases(own); !cases || !cases->empty()) continue;
      Type* type = isOnHeap ? arrayCovering(array, root, bench.nest) : array->type();
      if (type == nullptr) break;
      declareCopyIn(body, array, type);
      bench.tell(loop, "gives each iteration its own '" + array->name() + "'");
      break;
    }
  }
}

Variable* privatizeArray(For* loop, Variable* array, Workbench& bench, bool isLastApart) {
  if (isLastApart && !isSmall(array)) return nullptr;
  const Builder b(loop);
  const bool isOnlySubscripted = std::ranges::all_of(
      collect<VariableRef>(loop),
      [&](const VariableRef* use) { return use->variable() != array || is<Index>(use->parent()); });
  if (!isOnlySubscripted || !loopsAround(loop).empty()) return nullptr;
  auto* rest = as<Block>(loop->body()->statements().back());
  if (rest == nullptr || findNote(rest, "after bounds") == nullptr) {
    rest = nameLookedUpBounds(loop, Dependences(loop, bench.solver), bench.region);
    rest->addToAnnotations(Note::make(loop->arena(), "after bounds", ""));
  }
  const AffineScope scope(rest);
  const std::vector<Access> accesses = accessesIn(rest, scope);
  const VariableSet changed = changedVariables(loop);
  std::vector<const Access*> own;
  std::optional<Range> range;
  bool writesTheSame = true;
  for (const Access& access : accesses) {
    if (access.path.root != array) continue;
    auto rows = rangeOf(access.path.steps[0].subscript, access.domain, scope);
    if (const auto* declared = as<ArrayType>(array->type());
        !rows && declared && declared->length() > 1)
      rows = Range{b.integer(0), b.integer(declared->length() - 1)};
    if (!rows || access.path.lastLoad > 0) return nullptr;
    own.push_back(&access);
    range = range ? hull(*range, *rows) : *rows;
    const auto isSteady = [&](const Polynomial& part) {
      return std::ranges::none_of(part.variables(), [&](const Variable* variable) {
        return changed.contains(variable) && !isWithin(variable, rest);
      });
    };
    writesTheSame &=
        !access.isWrite || (access.isExact() && access.domain.isExact &&
                            std::ranges::all_of(access.domain.constraints, isSteady) &&
                            std::ranges::all_of(access.subscripts, [&](const auto& subscript) {
                              return isSteady(*subscript);
                            }));
  }
  const auto cases = exposedCases(own);
  if (!range || !cases) return nullptr;
  Value isExposed = b.truth(false);
  for (const Constraints& condition : *cases)
    isExposed = either(isExposed, allHold(condition, loop->arena()));
  if (mentions(isExposed, loop->index())) return nullptr;
  // In an exposed case, a later run of the nest would read what this one leaves.
  const bool mayRunAgain = !cases->empty() && enclosing<Loop>(bench.nest.original) != nullptr;
  if (!writesTheSame && (mayRunAgain || !isDeadOutside(array, bench.nest.original))) return nullptr;

  bench.nest.isSpeculative |= std::ranges::any_of(*cases, holdsForOrdinarySizes);
  if (isInvariant(isExposed, changed)) {
    bench.nest.require(logicalNot(isExposed));
  } else {
    const Value ever = inspect(loop, {b.integer(0), toIndex(isExposed)}, bench.scratch).greatest;
    bench.scratch.preparation.push_back(Require::make(loop->arena(), equal(ever, 0)));
  }
  if (isLastApart) return declareCopyIn(rest, array, array->type());
  const bool varies = !isInvariant(range->least, changed) || !isInvariant(range->greatest, changed);
  const auto [least, greatest] = varies ? inspect(loop, *range, bench.scratch) : *range;
  Type* row = elementOf(array->type());
  const Value copy = bench.scratch.allocatePerWorker(array->name() + "_copies", row,
                                                     normalized(greatest - least + 1)) -
                     least;
  const Value isLast = equal(loop->index(), Value(loop->upper()) - 1);
  Statements added;
  Variable* pointer =
      b.let(added, array->name(),
            writesTheSame ? choose(isLast, convert(copy->type(), array), copy) : copy);
  substitute(rest, array, pointer);
  rest->statements()[0]->insertBefore(added[0]);
  return pointer;
}

}  // namespace weft
