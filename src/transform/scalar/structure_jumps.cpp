#include "transform/scalar/structure_jumps.h"

#include <ranges>

#include "ir/builder.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "pass/report.h"

namespace weft {
namespace {

using NodeTest = std::function<bool(const Node*)>;

bool endsWithJump(const Block* block, const NodeTest& isChosen) {
  const Statements statements = block->statements();
  return !statements.empty() && isChosen(statements.back());
}

/// `region` as a block. Its declarations go to `before`, since later statements may use them.
Block* enclosed(const Statements& region, Statements& before) {
  const Builder b(region[0]);
  Block* block = b.block();
  for (Stmt* stmt : region) {
    auto* declare = as<Declare>(stmt);
    const bool canMove = declare && extentsOf(declare->variable()->type()).empty() &&
                         !is<ArrayType>(declare->value() ? declare->value()->type() : nullptr);
    if (declare && !canMove)
      throw Obstacle{"a jump passes the declaration of an array", "", positionOf(stmt)};
    if (declare == nullptr || declare->value() != nullptr)
      block->addToStatements(declare ? b.assign(declare->variable(), declare->value()) : stmt);
    if (declare == nullptr) continue;
    declare->setValue(nullptr);
    before.push_back(declare);
  }
  return block;
}

}  // namespace

Statements withoutLabels(Statements statements) {
  for (auto label = statements.begin();
       (label = std::ranges::find_if(statements, is<Label>)) != statements.end();) {
    const Builder b(*label);
    const NodeTest leadsHere = [target = *label](const Node* node) {
      return is<Goto>(node) && as<Goto>(node)->label() == target;
    };
    const auto jumps = [&](const Stmt* stmt) { return findNode(stmt, leadsHere) != nullptr; };
    const auto first = std::find_if(statements.begin(), label, jumps);
    const auto end =
        std::find_if(statements.rbegin(), std::make_reverse_iterator(label + 1), jumps).base();
    Statements result(statements.begin(), first);
    if (first != label) {
      Variable* flag = b.let(result, "left", b.truth(false));
      Block* skipped = enclosed({first, label}, result);
      structureJumps(skipped, leadsHere, flag);
      std::ranges::copy(skipped->statements(), std::back_inserter(result));
    }
    if (end != label + 1) {
      Variable* again = b.let(result, "again", b.truth(true));
      Block* body = enclosed(withoutLabels({label + 1, end}), result);
      structureJumps(body, leadsHere, again);
      body->statements()[0]->insertBefore(b.assign(again, 0));
      // These would now leave the new loop.
      if (holds<Break, Continue>(body))
        throw Obstacle{"it jumps backwards", "write that as a loop", positionOf(*label)};
      result.push_back(Loop::make(again->arena(), unequal(again, 0), body));
    }
    result.insert(result.end(), end, statements.end());
    statements = result;
  }
  return statements;
}

void structureJumps(Block* block, const NodeTest& isChosen, Variable* flag) {
  const Builder b(block);
  const auto jumps = [&](const Stmt* stmt) { return findNode(stmt, isChosen) != nullptr; };
  Statements kept = block->statements();
  const auto first = std::ranges::find_if(kept, jumps);
  if (first == kept.end()) return;
  Stmt* stmt = *first;
  const Statements rest(first + 1, kept.end());
  kept.erase(first + 1, kept.end());
  block->setStatements(kept);
  if (isChosen(stmt)) {
    stmt->replaceWith(b.assign(flag, 1));
    return;
  }
  const auto* branch = as<If>(stmt);
  Block* continuation = nullptr;
  if (branch && endsWithJump(branch->whenTrue(), isChosen)) continuation = branch->whenFalse();
  if (branch && endsWithJump(branch->whenFalse(), isChosen)) continuation = branch->whenTrue();
  if (continuation == nullptr && !rest.empty()) {
    If* guard = b.when(equal(flag, 0), {});
    block->addToStatements(guard);
    continuation = guard->whenTrue();
  }
  for (Stmt* later : rest) continuation->addToStatements(later);
  if (auto* loop = as<Loop>(stmt))
    loop->setCondition(both(equal(flag, 0), unequal(loop->condition(), 0)));
  for (Block* inner : stmt->blocks()) structureJumps(inner, isChosen, flag);
  if (continuation != nullptr) structureJumps(continuation, isChosen, flag);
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
