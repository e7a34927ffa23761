#include <ranges>

#include "analysis/dependence/access.h"
#include "analysis/effects/effects.h"
#include "analysis/effects/library.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "pass/report.h"
#include "transform/cxx/lower.h"
#include "transform/inline/inline_call.h"
#include "transform/scalar/scalar.h"

namespace weft {
namespace {

constexpr std::size_t kLargestResult = 250;
constexpr int kMostRounds = 8;

/// Whether it may be evaluated any number of times, at no great cost.
bool isCheap(const Expr* expr) {
  return isPure(expr) && std::ranges::all_of(collect<Call>(expr), [](const Call* call) {
           return mathFunctionOf(call).value().cycles == 1;
         });
}

bool isTest(const Expr* expr) {
  const auto* two = as<Binary>(expr);
  return two ? two->op() >= BinaryOp::Less && two->op() <= BinaryOp::Or
             : is<Unary>(expr) && as<Unary>(expr)->op() == UnaryOp::Not;
}

/// Whether all that matters of `expr` is whether it is zero.
bool isCondition(const Expr* expr) {
  const Node* user = expr->parent();
  if (const auto* select = as<Select>(user)) return select->condition() == expr;
  if (const auto* loop = as<Loop>(user)) return loop->condition() == expr;
  return is<If>(user) || (is<Expr>(user) && isTest(as<Expr>(user)) &&
                          !(is<Binary>(user) && isComparison(as<Binary>(user)->op())));
}

/// The value that a part of a temporary starts with, or null.
Expr* initialValueOf(const Expr* place) {
  if (const auto* temporary = as<Temporary>(place))
    return isCheap(temporary) ? temporary->value() : nullptr;
  const auto* member = as<Member>(place);
  Expr* whole = member ? initialValueOf(member->base()) : nullptr;
  if (whole == nullptr) return nullptr;
  if (pathOf(whole).root != nullptr)
    return Member::make(place->arena(), place->type(), clone(whole), member->field());
  const std::vector<Field*> fields = cast<Record>(member->field()->parent())->fields();
  for (const Initializer* part :
       is<Aggregate>(whole) ? as<Aggregate>(whole)->initializers() : std::vector<Initializer*>()) {
    if (fields.at(part->position()) == member->field()) return part->value();
  }
  return nullptr;
}

Expr* simplified(Expr* expr) {
  if (const auto* conversion = as<Convert>(expr)) {
    Expr* operand = conversion->operand();
    if (isBoolean(expr->type()) && isCondition(expr))
      return isTest(operand)
                 ? operand
                 : unequal(operand, convert(operand->type(), Builder(expr).truth(false))).get();
    return nullptr;
  }
  // C++20 writes `a != b` as `!(a == b)`.
  if (const auto* negation = as<Unary>(expr); negation && negation->op() == UnaryOp::Not) {
    const Binary* test = asBinary(negation->operand(), BinaryOp::Equal);
    return test ? unequal(test->left(), test->right()).get() : nullptr;
  }
  // `*&x` is `x` even if `x` has effects.
  if (const auto* element = as<Index>(expr); element && is<AddressOf>(element->base()) &&
                                             element->subscripts().size() == 1 &&
                                             isConstant(element->subscripts()[0], 0))
    return as<AddressOf>(element->base())->place();
  if (!is<Temporary, Member>(expr) || is<Member>(expr->parent()) || roleOf(expr) != Role::Read ||
      is<ArrayType>(expr->type()))
    return nullptr;
  return is<Temporary>(expr) ? as<Temporary>(expr)->value() : initialValueOf(expr);
}

/// Drops empty statements and needless braces.
void tidy(Block* block) {
  for (Stmt* stmt : block->statements()) {
    for (Block* inner : stmt->blocks()) tidy(inner);
    if (auto* inner = as<Block>(stmt)) {
      tidy(inner);
      if (std::ranges::none_of(inner->statements(), is<Declare>))
        replaceWithAll(inner, inner->statements());
    }
    const auto* loop = as<Loop>(stmt);
    const auto* evaluate = as<Evaluate>(stmt);
    if ((loop && !loop->testsFirst() && isConstant(loop->condition(), 0) &&
         loop->body()->statements().empty()) ||
        (evaluate && isCheap(evaluate->expression())))
      stmt->detach();
  }
}

/// Makes one expression of a body that names some values and then returns.
void condense(Block* body) {
  const Statements steps = body->statements();
  const auto* result = steps.size() > 1 ? as<Return>(steps.back()) : nullptr;
  if (!result || !result->value() || !isCheap(result->value())) return;
  const Escapes escapes(body);
  auto* copy = clone(result);
  for (const Stmt* step : std::span(steps).first(steps.size() - 1) | std::views::reverse) {
    const auto* declare = as<Declare>(step);
    if (!declare || !declare->value() || !isCheap(declare->value()) ||
        holds<Temporary>(declare->value()) || !escapes.isPrivateScalar(declare->variable()) ||
        mentions(declare->value(), declare->variable()))
      return;
    substitute(copy, declare->variable(), convert(declare->variable()->type(), declare->value()));
    if (collect<Expr>(copy).size() > kLargestResult / 4) return;
  }
  body->setStatements({copy});
}

std::size_t objectsIn(const Node* tree) {
  return std::ranges::count_if(collect<Temporary>(tree), [](const Temporary* temporary) {
    return roleOf(temporary) != Role::Read;
  });
}

Expr* inlined(const Call* call) try {
  const Function* callee = calleeOf(call);
  if (callee == nullptr || callee->body() == nullptr) return nullptr;
  const std::vector<Expr*> arguments = call->arguments();
  if (callee->body()->statements().empty() && inlinableCallee(call) && is<VoidType>(call->type()) &&
      std::ranges::all_of(arguments, isCheap))
    return Convert::make(call->arena(), call->type(), Builder(call).truth(false));
  Expr* result = inlineAsExpression(call, isCheap);
  if (result == nullptr) return nullptr;
  Stmt* holder = Builder(call).evaluate(result);
  Block* around = Builder(call).block({holder});
  for (int round = 0; round < kMostRounds; ++round) {
    if (rewrite<Expr>(around, simplified) + foldConstants(around) == 0) break;
  }
  // Two copies of a temporary would be two objects.
  if (collect<Expr>(holder).size() > kLargestResult || objectsIn(holder) > 1) return nullptr;
  // Messages should point at the user's text, not at the library's.
  walk(holder, [&](Node* node) { node->setSource(call->source()); });
  return as<Evaluate>(holder)->expression();
} catch (const Obstacle&) {
  return nullptr;
}

}  // namespace

int inlineAccessors(Function* function) {
  int changes = rewrite<Expr>(function->body(), [](Expr* expr) {
    return is<Call>(expr) ? inlined(as<Call>(expr)) : simplified(expr);
  });
  while (const int more = rewrite<Expr>(function->body(), simplified)) changes += more;
  // A branch that is never taken still has loops that the user wants to hear of.
  if (!holds<Loop>(function->body())) changes += foldConstants(function->body());
  tidy(function->body());
  condense(function->body());
  return changes;
}

}  // namespace weft
