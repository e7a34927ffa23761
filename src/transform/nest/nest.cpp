#include "transform/nest/nest.h"

#include <fmt/core.h>

#include <ranges>

#include "analysis/dependence/dependences.h"
#include "analysis/summary/ranges.h"
#include "analysis/visibility.h"
#include "cxx/cxx.nodes.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "pass/report.h"
#include "support/text.h"
#include "transform/nest/local_arrays.h"
#include "transform/scalar/scalar.h"
#include "transform/scalar/sequence_side_effects.h"

namespace weft {
namespace {

// With parameters this small, index arithmetic cannot overflow 64 bits.
constexpr std::int64_t kLargestParameter = std::int64_t{1} << 40;

Constraints rangesOfTypes(const Constraints& constraints) {
  Constraints facts;
  for (const Polynomial& constraint : constraints) {
    for (Variable* variable : constraint.variables()) {
      const Type* type = variable->type();
      const std::int64_t bits = bitsOf(type) - (isSignedInteger(type) ? 1 : 0);
      if (is<For>(variable->parent())) continue;
      const std::int64_t limit = bits > 32 ? kLargestParameter : std::int64_t{1} << bits;
      facts.push_back(isSignedInteger(type) ? variable + Polynomial(limit) : variable);
      facts.push_back(limit - 1 - Polynomial(variable));
    }
  }
  return facts;
}

/// A condition on the parameters under which `claim >= 0` holds throughout `domain`.
Value conditionFor(const Domain& domain, const Polynomial& claim, Arena& arena) {
  if (claim.asConstant() >= 0) return Builder(arena).truth(true);
  if (!claim.isAffine()) {
    const auto range = rangeOf(claim, domain, arena);
    return range ? atLeast(range->least, 0) : Builder(arena).truth(false);
  }
  const Constraints violation = domain.constraints + Constraints{-1 - claim};
  const Constraints facts = rangesOfTypes(violation);
  const auto when = canHold(violation + facts)
                        ? projectOut(violation, indicesOf(domain.loops), facts)
                        : std::nullopt;
  if (!when) return Builder(arena).truth(true);
  // A claim that fails whenever the site runs at all is not worth testing.
  const auto canBeAvoided = [&](const Polynomial& part) {
    return canHold(domain.constraints + facts + Constraints{claim, -1 - part});
  };
  if (std::ranges::none_of(*when, canBeAvoided)) return Builder(arena).truth(false);
  Value avoided = Builder(arena).truth(false);
  for (const Polynomial& part : *when) avoided = either(avoided, isNonNegative(-1 - part, arena));
  return avoided;
}

/// Whether a comparison with a constant is true of every value of the other side's type.
bool holdsByType(const Expr* condition) {
  const auto* test = as<Binary>(condition);
  if (!test || !is<IntConstant>(test->right())) return false;
  const Expr* value = test->left();
  while (is<Convert>(value) && holdsAllOf(value->type(), value->operands()[0]->type()))
    value = value->operands()[0];
  if (!is<IntegerType>(value->type()) || bitsOf(value->type()) > 32) return false;
  const std::int64_t count = std::int64_t{1} << bitsOf(value->type());
  const std::int64_t least = isSignedInteger(value->type()) ? -count / 2 : 0;
  const std::int64_t limit = *constantOf(test->right());
  return (test->op() == BinaryOp::GreaterEqual && limit <= least) ||
         (test->op() == BinaryOp::Less && limit >= least + count);
}

/// Whether the loop has a 'break' that depends on what the loop changes or loads.
bool leavesEarly(const Loop* loop) {
  const VariableSet changed = changedVariables(loop);
  return findNode(loop->body(), [&](Node* node) {
    if (!is<Break>(node)) return false;
    for (node = node->parent(); !is<Loop, Switch>(node); node = node->parent()) {
      const Expr* test = is<If>(node) ? as<If>(node)->condition() : nullptr;
      if (test && isInvariant(test, changed) && !findNode(test, isLoad)) return false;
    }
    return node == loop;
  });
}

[[noreturn]] void refuseUncounted(const Loop* loop) {
  if (findNote(loop, "leaves early") || leavesEarly(loop)) {
    throw Obstacle{"a 'break' can end it early",
                   "count the iterations first, in a loop of their own"};
  }
  const VariableSet changed = changedVariables(loop);
  for (const Variable* variable : freeVariables(loop->condition())) {
    if (!changed.contains(variable)) continue;
    throw Obstacle{
        fmt::format(
            "its number of iterations is not known when it starts: the condition depends on '{}'",
            variable->name()),
        "step one integer by a constant up to a fixed bound"};
  }
  throw Obstacle{"its number of iterations is not known when it starts"};
}

/// A search or a walk along a list needs no inlining to show that it cannot be counted.
void checkCountable(const Loop* loop) {
  if (!loop->testsFirst() && isConstant(loop->condition(), 0)) throw Obstacle{"it runs only once"};
  if (leavesEarly(loop)) refuseUncounted(loop);
  if (loop->condition() == nullptr) return;
  for (const Assign* store : collect<Assign>(loop)) {
    const Variable* variable = variableOf(store->target());
    const Node* home = enclosing<Stmt>(store);
    const bool isEachTurn = home == loop || home->parent() == loop->body();
    if (variable && isEachTurn && mentions(loop->condition(), variable) &&
        findNode(store->value(),
                 [&](Node* part) { return isLoad(part) && mentions(part, variable); }))
      refuseUncounted(loop);
  }
}

/// Inner loops go first, since their final values are the steps of the outer ones.
void countLoops(Block* block, Block* root) {
  for (Stmt* stmt : block->statements()) {
    for (Block* inner : stmt->blocks()) countLoops(inner, root);
    if (is<Loop>(stmt) && isWithin(stmt, root)) countLoop(as<Loop>(stmt));
  }
}

For* mainLoopOf(const Nest& nest) {
  const Statements steps = nest.block->statements();
  const auto last = std::find_if(steps.rbegin(), steps.rend(), is<For, Loop>);
  if (last == steps.rend()) throw Obstacle{"it has no effect, or runs only once"};
  for (const Stmt* step : steps) {
    const bool hasEffect = holds<For, Loop>(step) || findNode(step, [](Node* node) {
                             return is<Call>(node) || (isMemoryAccess(node) && !isLoad(node));
                           });
    if (step == *last) break;
    if (hasEffect)
      throw Obstacle{"its header does more than set scalars", "move that before the loop",
                     positionOf(step)};
  }
  if (is<Loop>(*last)) refuseUncounted(as<Loop>(*last));
  return as<For>(*last);
}

void substituteAllInductions(const Nest& nest) {
  const std::vector<For*> loops = collect<For>(nest.block);
  for (For* loop : std::views::reverse(loops)) {
    if (isWithin(loop, nest.block) && substituteInductions(loop) > 0)
      simplifyScalars(nest.block, Overlap::RuledOut);
    if (isWithin(loop, nest.block) && unrollRotation(loop))
      simplifyScalars(nest.block, Overlap::RuledOut);
  }
}

/// Bounds were taken to be invariant, and pointers to be what their root variable says.
void checkAssumptions(const Nest& nest) {
  DependenceSolver solver;
  Dependences dependences(nest.loop, solver);
  for (const Access& access : dependences.accesses()) {
    const Variable* root = access.path.root;
    const bool isFollowed = root && (dependences.scope().isParameter(root) ||
                                     !is<PointerType>(root->type()) || access.path.steps.empty());
    if (!isFollowed || (access.path.lastLoad > 0 && isWithin(root, nest.loop))) {
      throw Obstacle{fmt::format("Weft cannot tell where '{}' points",
                                 root ? root->name() : spell(access.place)),
                     "subscript an array or pointer that the loop does not change",
                     positionOf(access.place)};
    }
    for (const Access& other : dependences.accesses()) {
      if (!other.isWrite || other.path.root != root ||
          other.path.steps.empty() != access.path.steps.empty())
        continue;
      const bool changesBound = is<For>(access.statement) &&
                                isWithin(other.statement, access.statement) &&
                                dependences.canMeet(access, other, access.domain.loops.size());
      const bool changesTable = access.path.lastLoad > other.path.lastLoad &&
                                !is<IntegerType, FloatType>(other.place->type());
      if (!changesBound && !changesTable) continue;
      throw Obstacle{fmt::format("'{}' may change the {} '{}'", spell(other.place),
                                 changesBound ? "bound" : "pointer in", spell(access.place)),
                     "", positionOf(other.place)};
    }
  }
}

void checkLocals(Nest& nest) {
  const Escapes escapes(nest.loop);
  for (const Variable* local : collect<Variable>(nest.loop)) {
    if (isScalar(local->type()) && !escapes.isPrivateScalar(local))
      throw Obstacle{fmt::format("the local '{}' has its address taken", local->name()), "",
                     positionOf(local)};
    if (findNote(local, kHeapNote) && escapes.hasAddressTaken(local))
      throw Obstacle{fmt::format("it calls '{}' for memory that may outlive the iteration",
                                 findNote(local, kHeapNote)->value()),
                     "allocate it before the loop", positionOf(local)};
    if (findNote(local, kHeapNote)) nest.require(atLeast(extentsOf(local->type())[0], 1));
  }
}

void hoistExtents(const Nest& nest) {
  for (const Expr* use : collect<Expr>(nest.loop)) {
    for (const Variable* extent : extentsOf(use->type())) {
      if (!isWithin(extent, nest.loop)) continue;
      const Expr* length = onlyValueOf(extent);
      if (!length || !isHarmless(length) || !isInvariant(length, changedVariables(nest.loop))) {
        const std::vector<VariableRef*> names = collect<VariableRef>(use);
        throw Obstacle{fmt::format("'{}' changes its length from one iteration to the next",
                                   names.empty() ? "an array" : names[0]->variable()->name()),
                       "give it the greatest length", positionOf(extent)};
      }
      nest.loop->insertBefore(extent->parent());
    }
  }
}

void requireModestParameters(Nest& nest) {
  std::vector<Expr*> limits;
  const VariableSet changed = changedVariables(nest.loop);
  VariableSet seen;
  for (const VariableRef* use : collect<VariableRef>(nest.loop)) {
    Variable* variable = use->variable();
    const Node* user = use->parent();
    while (is<Binary, Convert, Unary>(user)) user = user->parent();
    const bool isIndexArithmetic =
        is<Index, For, If, Select>(user) &&
        (variable->type() == indexType(use->arena()) ||
         (is<Convert>(use->parent()) && as<Convert>(use->parent())->isExact()));
    if (!is<IntegerType>(variable->type()) || bitsOf(variable->type()) < 64 ||
        changed.contains(variable) || !isIndexArithmetic || findNote(variable, "modest") ||
        !seen.insert(variable).second) {
      continue;
    }
    Value isModest = less(variable, kLargestParameter);
    if (isSignedInteger(variable->type()))
      isModest = both(atLeast(variable, -kLargestParameter), isModest);
    limits.push_back(isModest);
  }
  nest.requirements.insert(nest.requirements.begin(), limits.begin(), limits.end());
}

void checkEntrances(const Loop* loop) {
  if (!holds<Label>(loop)) return;
  const Node* entrance = findNode(enclosing<Function>(loop), [&](Node* node) {
    if (const auto* address = as<LabelAddress>(node)) return isWithin(address->label(), loop);
    return is<Goto>(node) && isWithin(as<Goto>(node)->label(), loop) && !isWithin(node, loop);
  });
  if (entrance != nullptr) throw Obstacle{"a jump leads into it", "", positionOf(entrance)};
}

/// Generated code can reach an external variable by its symbol, and can copy a constant one.
void checkVisibility(const Nest& nest) {
  const Escapes escapes(nest.block);
  // C names a hidden extent through the size of an array.
  const std::vector<Variable*> outer =
      isFortran(nest.unit) ? std::vector<Variable*>() : freeVariables(nest.block);
  for (const Variable* extent : outer) {
    const auto hasIt = [&](const Variable* array) {
      return contains(extentsOf(array->type()), extent);
    };
    if (extent->isHidden() && is<Declare>(extent->parent()) && extent->name() == "extent" &&
        std::ranges::none_of(outer, hasIt))
      throw Obstacle{"it uses a type whose length has no name", "", positionOf(extent)};
  }
  for (const Variable* variable : unnameableVariables(nest.block, nest.original)) {
    if ((variable->linkage() == Linkage::External && !findNote(variable, kDescribedNote)) ||
        (isConstantTable(variable) && !escapes.hasAddressTaken(variable)))
      continue;
    throw Obstacle{fmt::format("a function that it calls uses '{}', which cannot be named here",
                               variable->name()),
                   "declare the variable before this function, or give it external linkage",
                   positionOf(variable)};
  }
  for (Record* closure : closuresReadBy(nest.block)) {
    if (!annotationOf<cxx::Closure>(closure)->source().hasText())
      throw Obstacle{"Weft cannot check how the host lays out the captures of a lambda",
                     "capture plain variables by name or by reference, outside any macro",
                     positionOf(closure)};
    annotate(nest.block, cxx::UsesClosure::make(closure->arena(), closure));
  }
}

}  // namespace

void Nest::require(const Value& condition) {
  if (const Binary* conjunction = asBinary(condition, BinaryOp::And)) {
    require(conjunction->left());
    require(conjunction->right());
  } else if (isConstant(condition, 0)) {
    throw Obstacle{"a subscript or counter leaves its range"};
  } else if (!is<IntConstant>(condition) && !holdsByType(condition) &&
             std::ranges::none_of(
                 requirements, [&](const Expr* known) { return equalTrees(known, condition); })) {
    requirements.push_back(clone(condition.get()));
  }
}

Variable* Nest::parameter(std::string_view name, const Value& value) const {
  for (const Stmt* step : block->statements()) {
    const auto* declare = as<Declare>(step);
    if (declare && findNote(declare->variable(), "parameter") &&
        equalTrees(declare->value(), value))
      return declare->variable();
  }
  Statements added;
  Variable* variable = Builder(block).let(added, name, value);
  variable->addToAnnotations(Note::make(block->arena(), "parameter", ""));
  const bool isWide = std::ranges::any_of(collect<Expr>(value), [](const Expr* part) {
    return (is<VariableRef>(part) || isLoad(part) || asBinary(part, BinaryOp::Multiply)) &&
           bitsOf(part->type()) >= 64;
  });
  if (!isWide) variable->addToAnnotations(Note::make(block->arena(), "modest", ""));
  loop->insertBefore(added[0]);
  return variable;
}

bool Nest::couldRequireIn(const Domain& domain, const Polynomial& claim) const {
  return !isConstant(conditionFor(domain, claim, block->arena()), 0);
}

bool Nest::requireIn(const Domain& domain, const Polynomial& claim) {
  const Value condition = conditionFor(domain, claim, block->arena());
  if (!isConstant(condition, 0)) require(condition);
  return !isConstant(condition, 0);
}

Nest extractNest(const Loop* loop, Loop* copy, const Unit* unit, const Escapes& escapes) {
  checkEntrances(loop);
  checkCountable(loop);
  Nest nest{loop, unit, Builder(loop).block({copy})};
  sequenceSideEffects(nest.block, cast<FileSet>(unit->parent()));
  simplifyScalars(nest.block, Overlap::RuledOut);
  if (settleAllocations(nest.block) + matchShapes(nest.block) + splitAggregates(nest.block) > 0)
    simplifyScalars(nest.block, Overlap::RuledOut);
  // A record that held the address of another may have kept that one whole.
  while (is<cxx::Source>(unit) && splitAggregates(nest.block) > 0)
    simplifyScalars(nest.block, Overlap::RuledOut);
  promoteVariables(nest, escapes);
  simplifyScalars(nest.block, Overlap::RuledOut);
  countLoops(nest.block, nest.block);
  simplifyScalars(nest.block, Overlap::RuledOut);
  nest.loop = mainLoopOf(nest);
  // Each of these can give the others more to do.
  constexpr int kMostRounds = 4;
  for (int round = 0; round < kMostRounds; ++round) {
    substituteAllInductions(nest);
    nest.loop = mainLoopOf(nest);
    if (promoteInvariantPlaces(nest) == 0) break;
    simplifyScalars(nest.block, Overlap::RuledOut);
    countLoops(nest.loop->body(), nest.block);
    simplifyScalars(nest.block, Overlap::RuledOut);
  }
  privatizeScalars(nest.block);
  simplifyScalars(nest.block, Overlap::RuledOut);
  nest.loop = mainLoopOf(nest);
  hoistExtents(nest);
  checkLocals(nest);
  widenIndices(nest);

  recoverDimensions(nest);
  checkAssumptions(nest);
  requireModestParameters(nest);
  checkVisibility(nest);
  return nest;
}

}  // namespace weft
