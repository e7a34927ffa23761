#include "transform/region/rewriting.h"

#include <fmt/core.h>

#include <ranges>

#include "analysis/effects/library.h"
#include "analysis/profile/counts.nodes.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "pass/report.h"
#include "support/text.h"
#include "transform/inline/inline_call.h"
#include "transform/lower/symbols.h"

namespace weft {
namespace {

constexpr std::int64_t kLargestInlinedLocal = 256;
constexpr std::size_t kSmallestColdPart = 16;

/// Whether a call could change what `node` gives, or see what it does.
bool meetsCalls(const Node* node, const Escapes& escapes) {
  return findNode(node, [&](Node* part) {
    const Variable* variable = variableOf(part);
    return is<Call, BlockExpr, NextArgument>(part) || isMemoryAccess(part) ||
           (variable && isScalar(variable->type()) && !escapes.isPrivateScalar(variable) &&
            roleOf(as<Expr>(part)) != Role::Located);
  });
}

/// A host may order a block among its neighbours in another way than a call.
bool isOrderFixed(const Call* call, const Escapes& escapes) {
  for (const Expr* part = call; is<Expr>(part->parent()); part = as<Expr>(part->parent())) {
    const auto* whole = as<Expr>(part->parent());
    const auto* pair = as<Binary>(whole);
    if (is<Select>(whole) || (pair && pair->op() >= BinaryOp::And && pair->op() <= BinaryOp::Comma))
      continue;
    const auto* store = as<Assign>(whole);
    for (const Expr* other : whole->operands()) {
      const bool isStoredTo = store && other == store->target() && store->op() == BinaryOp::None;
      while (isStoredTo && is<Member>(other)) other = as<Member>(other)->base();
      const auto meets = [&](const Expr* each) { return meetsCalls(each, escapes); };
      if (other != part &&
          (isStoredTo ? std::ranges::any_of(other->operands(), meets) : meets(other)))
        return false;
    }
  }
  return !enclosing<Initializer>(call);
}

/// Puts `make()` where `old` stands. It may take `old` in, and gets its annotations.
void supplant(Expr* old, const std::function<Expr*()>& make) {
  const std::vector<Annotation*> annotations = old->annotations();
  Node* stand = old->replaceWith(Builder(old).truth(false));
  cast<Expr>(stand->replaceWith(make()))->setAnnotations(annotations);
}

bool endsInReturn(const Statements& part) {
  const auto* block = part.empty() ? nullptr : as<Block>(part.back());
  return block ? endsInReturn(block->statements()) : !part.empty() && is<Return>(part.back());
}

/// Whether control enters `part` at its start, and leaves it either at its end or by returning.
bool canStandAlone(const Statements& part, const Function* function) {
  const auto isInside = [&](const Node* node) {
    return std::ranges::any_of(part, [&](const Stmt* stmt) { return isWithin(node, stmt); });
  };
  const bool isLast =
      part[0]->parent() == function->body() && is<VoidType>(function->type()->result());
  std::size_t size = 0;
  const Node* obstacle = findNode(function->body(), [&](Node* node) {
    if (const auto* jump = as<Goto>(node)) return isInside(jump) != isInside(jump->label());
    if (!is<Expr, Break, Continue, Case, Return>(node) || !isInside(node)) return false;
    if (is<Expr>(node))
      return ++size, is<NextArgument>(node) || !extentsOf(as<Expr>(node)->type()).empty();
    if (is<Return>(node)) return !isLast && !endsInReturn(part);
    const Node* loop = enclosing<Loop>(node);
    const Node* choice = enclosing<Switch>(node);
    return !(!is<Case>(node) && isInside(loop)) && !(!is<Continue>(node) && isInside(choice));
  });
  return !obstacle && size >= kSmallestColdPart;
}

}  // namespace

bool needsOwnFrame(const Node* node) {
  if (const auto* variable = as<Variable>(node))
    return !variable->isStatic() && (!extentsOf(variable->type()).empty() ||
                                     bytesOf(variable->type()) > kLargestInlinedLocal);
  const std::string name = is<FunctionRef>(node) ? as<FunctionRef>(node)->function()->name() : "";
  return is<LabelAddress, OpaqueExpr, OpaqueStmt, Assembly>(node) ||
         name.find("alloca") != std::string::npos || name.ends_with("_address");
}

void hoistStatics(Function* function) {
  if (holds<LabelAddress>(function) ||
      (function->isInline() && function->linkage() == Linkage::External))
    return;
  Unit* unit = function->home();
  for (Declare* declare : collect<Declare>(function)) {
    Variable* variable = declare->variable();
    if (!variable->isStatic() || !extentsOf(variable->type()).empty()) continue;
    variable->setName(fmt::format("{}_weft{}", variable->name(), unit->symbols().size()));
    variable->setLinkage(Linkage::Internal);
    variable->setHome(unit);
    addToUnit(unit, variable);
    declare->detach();
  }
}

Call* directCallFor(Call* call, Function* callee, const Block* body, const Escapes& escapes) {
  const std::set<std::string> attributes = identifiersIn(callee->attributes());
  const auto* record = as<RecordType>(call->type());
  const auto isAssignable = [](const Field* field) {
    return isScalar(field->type()) && !field->type()->isConst();
  };
  if (attributes.contains("noinline") || attributes.contains("section") ||
      findNode(body, needsOwnFrame) || std::ranges::any_of(callee->parameters(), needsOwnFrame) ||
      (record && !std::ranges::all_of(record->record()->fields(), isAssignable)) ||
      (!isFortran(callee->home()) && holds<Temporary>(call)) ||
      (!isOrderFixed(call, escapes) && findNode(body, [](Node* node) {
        const auto* store = as<Assign>(node);
        return is<Call>(node) ||
               (store && (!variableOf(store->target()) || variableOf(store->target())->isStatic()));
      })))
    return nullptr;
  Call* direct = call;
  if (calleeOf(call) == nullptr) {
    if (!std::ranges::all_of(call->operands(), isPure)) return nullptr;
    direct = Call::make(call->arena(), call->type(),
                        FunctionRef::make(call->arena(), pointerTo(callee->type()), callee),
                        call->arguments());
  }
  try {
    return inlinableCallee(direct) == callee ? direct : nullptr;
  } catch (const Obstacle&) {
    return nullptr;
  }
}

void promote(Call* call, Call* direct, double hits, double misses) {
  Type* address = pointerTo(VoidType::make(call->arena()));
  Expr* isExpected = equal(convert(address, call->callee()), convert(address, direct->callee()));
  annotate(isExpected, profile::Outcomes::make(call->arena(), hits, misses));
  supplant(call,
           [&] { return Select::make(call->arena(), call->type(), isExpected, direct, call); });
}

void inlineInPlace(Call* call, const Function* copy, bool evaluatesBackwards) {
  Arena& arena = call->arena();
  const Builder b(arena);
  Statements steps;
  std::vector<Expr*> arguments = call->arguments();
  const bool haveEffects = !std::ranges::all_of(arguments, isPure);
  for (std::size_t done = 0; done < arguments.size(); ++done) {
    Expr*& argument = arguments[evaluatesBackwards ? arguments.size() - 1 - done : done];
    argument->detach();
    if (haveEffects) argument = Value(b.let(steps, "argument", argument));
  }
  Block* body = bodyForCall(copy, arguments);
  for (Variable* local : collect<Variable>(body)) local->setIsRestrict(false);
  Variable* result = is<VoidType>(call->type()) ? nullptr : b.variable("result", call->type());
  Label* end = Label::make(arena, "returned");
  rewrite<Return>(body, [&](const Return* exit) {
    Statements last = {Goto::make(arena, end)};
    if (Expr* value = exit->value(); value != nullptr) {
      value->detach();
      last.insert(last.begin(), result ? b.assign(result, value) : b.evaluate(value));
    }
    return b.block(last);
  });
  if (result != nullptr) steps.push_back(b.declare(result));
  steps.insert(steps.end(), {body, end});
  if (result != nullptr) steps.push_back(b.evaluate(result));
  supplant(call, [&] { return BlockExpr::make(arena, unqualified(call->type()), b.block(steps)); });
}

std::vector<Statements> coldPartsOf(const Function* function,
                                    const std::function<bool(const Stmt*)>& isCold) {
  std::vector<Statements> parts;
  const std::function<void(const Block*)> search = [&](const Block* block) {
    const Statements all = block->statements();
    for (auto at = all.begin(); at != all.end(); ++at) {
      // What ends a case stays behind.
      auto end = std::find_if(at, all.end(), is<Case, Break, Continue, Goto>);
      if (end != all.end() && std::any_of(at, end, is<Declare, DeclareType>)) end = at;
      if (end != at && !is<Label>(*at) && isCold(*at) && canStandAlone({at, end}, function)) {
        parts.emplace_back(at, end);
        at = end - 1;
      } else {
        std::ranges::for_each(is<Block>(*at) ? std::vector{as<Block>(*at)} : (*at)->blocks(),
                              search);
      }
    }
  };
  search(function->body());
  return parts;
}

void outlinePart(const Statements& part, const std::function<Function*(Function*)>& functionFor) {
  Arena& arena = part[0]->arena();
  const Builder b(arena);
  const Function* function = enclosing<Function>(part[0]);
  const Escapes escapes(function);
  Block* place = b.block();
  part[0]->insertBefore(place);
  Block* body = b.block(part);
  const bool returns = holds<Return>(body);
  const VariableSet changed = changedVariables(body);
  std::vector<Variable*> parameters;
  std::vector<Type*> types;
  std::vector<Value> arguments;
  Statements before;
  Statements after;
  for (Variable* outer : freeVariables(body)) {
    if (outer->isStatic()) continue;
    const bool isPrivate = escapes.isPrivateScalar(outer);
    const bool isByValue = isPrivate && (returns || !changed.contains(outer));
    // Through a copy, so that the variable can stay in a register.
    Variable* given = isPrivate && !isByValue ? b.let(before, outer->name(), outer) : outer;
    if (given != outer) after.push_back(b.assign(outer, given));
    arguments.push_back(isByValue ? Value(outer) : addressOf(given));
    parameters.push_back(b.variable(outer->name(), arguments.back()->type()));
    types.push_back(parameters.back()->type());
    substitute(body, outer, isByValue ? Value(parameters.back()) : Value(parameters.back())[0]);
  }
  Type* result = returns ? function->type()->result() : VoidType::make(arena);
  auto* made = Function::make(arena, "", FunctionType::make(arena, result, types, false, true));
  made->setParameters(parameters);
  made->setBody(body);
  const Value call = b.call(functionFor(made), arguments);
  before.push_back(is<VoidType>(result) ? b.evaluate(call) : b.returning(call));
  if (returns && is<VoidType>(result)) after.push_back(b.returning());
  before.insert(before.end(), after.begin(), after.end());
  place->setStatements(before);
}

void addBranchHints(Block* body, Function* expect) {
  const Builder b(body);
  const std::vector<profile::Outcomes*> all = collect<profile::Outcomes>(body);
  for (profile::Outcomes* seen : std::views::reverse(all)) {
    auto* test = cast<Expr>(seen->parent());
    const double odds = (static_cast<double>(seen->whenTrue()) + 0.01) /
                        (static_cast<double>(seen->whenTrue() + seen->whenFalse()) + 0.02);
    Expr* chance = FloatConstant::make(body->arena(), expect->type()->parameters()[2],
                                       fmt::format("{:.5f}", odds));
    if (!isScalar(test->type())) continue;
    Type* type = is<IntegerType>(test->type()) ? test->type() : intType(body->arena());
    supplant(test, [&] {
      Expr* fails = Unary::make(body->arena(), intType(body->arena()), UnaryOp::Not, test);
      return convert(type, b.call(expect, {logicalNot(fails), 1, chance}));
    });
  }
}

}  // namespace weft
