#include "transform/scalar/structure_jumps.h"

#include <ranges>

#include "ir/builder.h"
#include "ir/walk.h"
#include "pass/report.h"

namespace weft {
namespace {

bool endsWithJump(const Block* block, const Kind& kind) {
  const Statements statements = block->statements();
  return !statements.empty() && &statements.back()->kind() == &kind;
}

}  // namespace

void structureJumps(Block* block, const Kind& kind, Variable* flag) {
  const Builder b(block);
  const auto jumps = [&](const Stmt* stmt) {
    return findNode(stmt, [&](Node* node) { return &node->kind() == &kind; }) != nullptr;
  };
  Statements kept = block->statements();
  const auto first = std::ranges::find_if(kept, jumps);
  if (first == kept.end()) return;
  Stmt* stmt = *first;
  const Statements rest(first + 1, kept.end());
  kept.erase(first + 1, kept.end());
  block->setStatements(kept);
  if (&stmt->kind() == &kind) {
    stmt->replaceWith(b.assign(flag, 1));
    return;
  }
  const auto* branch = as<If>(stmt);
  Block* continuation = nullptr;
  if (branch && endsWithJump(branch->whenTrue(), kind)) continuation = branch->whenFalse();
  if (branch && endsWithJump(branch->whenFalse(), kind)) continuation = branch->whenTrue();
  if (continuation == nullptr && !rest.empty()) {
    If* guard = b.when(equal(flag, 0), {});
    block->addToStatements(guard);
    continuation = guard->whenTrue();
  }
  for (Stmt* later : rest) continuation->addToStatements(later);
  if (auto* loop = as<Loop>(stmt))
    loop->setCondition(both(equal(flag, 0), unequal(loop->condition(), 0)));
  for (Block* inner : stmt->blocks()) structureJumps(inner, kind, flag);
  if (continuation != nullptr) structureJumps(continuation, kind, flag);
}

Block* switchAsBranches(const Switch* choice, Expr* value) {
  const Builder b(choice);
  struct Arm {
    Value matches;
    bool isDefault;
    Statements body;
  };
  std::vector<Arm> arms;
  for (Stmt* stmt : choice->body()->statements()) {
    const auto* label = as<Case>(stmt);
    const bool startsArm = label && (arms.empty() || !arms.back().body.empty());
    const Stmt* last = arms.empty() || arms.back().body.empty() ? nullptr : arms.back().body.back();
    while (is<Block>(last) && !as<Block>(last)->statements().empty())
      last = as<Block>(last)->statements().back();
    if ((startsArm && last && !is<Break, Continue, Return>(last)) ||
        (!label && (arms.empty() || is<Declare>(stmt) || holds<Case>(stmt)))) {
      throw Obstacle{"a case of its switch falls through", "end each case with 'break'",
                     positionOf(stmt)};
    }
    if (startsArm) arms.push_back({b.truth(false), false, {}});
    Arm& arm = arms.back();
    if (label == nullptr) {
      arm.body.push_back(stmt);
    } else if (label->low() == nullptr) {
      arm.isDefault = true;
    } else {
      const Value low = convert(value->type(), label->low());
      arm.matches = either(
          arm.matches,
          label->high() == nullptr
              ? equal(value, low)
              : both(atLeast(value, low), atMost(value, convert(value->type(), label->high()))));
    }
  }
  const auto fallback = std::ranges::find(arms, true, &Arm::isDefault);
  Statements chain = fallback == arms.end() ? Statements() : fallback->body;
  for (const Arm& arm : std::views::reverse(arms)) {
    if (!arm.isDefault) chain = {b.when(arm.matches, arm.body, chain)};
  }
  return b.block(chain);
}

}  // namespace weft
