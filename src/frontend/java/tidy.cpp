// Brings structured bytecode back to the statements that the source had.
#include <ranges>

#include "frontend/java/method_reader.h"
#include "ir/queries.h"
#include "ir/walk.h"

namespace weft::java {
namespace {

void removeUnusedLabels(const Block* body) {
  std::unordered_set<const Label*> used;
  for (const Goto* jump : collect<Goto>(body)) used.insert(jump->label());
  for (Label* label : collect<Label>(body)) {
    if (!used.contains(label)) label->detach();
  }
}

const Stmt* onlyStatementOf(const Block* block) {
  const Statements statements = block->statements();
  return statements.size() == 1 ? statements[0] : nullptr;
}

Variable* assignedBy(const Stmt* stmt) {
  const Assign* assign = stmt ? assignmentOf(stmt) : nullptr;
  return assign ? variableOf(assign->target()) : nullptr;
}

Stmt* statementBefore(const Stmt* stmt) {
  const Statements siblings = cast<Block>(stmt->parent())->statements();
  const auto at = std::ranges::find(siblings, stmt);
  return at == siblings.begin() ? nullptr : *(at - 1);
}

void recoverChoice(If* branch) {
  const Stmt* yes = onlyStatementOf(branch->whenTrue());
  const Stmt* no = onlyStatementOf(branch->whenFalse());
  Variable* result = assignedBy(yes);
  if (result == nullptr || result != assignedBy(no) || !findNote(result, kStackNote)) return;
  Stmt* whole = Builder(branch).assign(
      result, Select::make(branch->arena(), result->type(), branch->condition(),
                           assignmentOf(yes)->value(), assignmentOf(no)->value()));
  whole->setSource(yes->source());
  branch->replaceWith(whole);
}

/// The first place in `tree` that reads `variable`, if nothing that could throw, change or depend
/// on the order comes before it.
Expr* firstEvaluated(const Node* tree, const Variable* variable, bool& isBlocked) {
  if (variableOf(tree) == variable) return as<Expr>(tree);
  Expr* found = nullptr;
  const auto* test = as<Binary>(tree);
  const bool branches = is<Select, If>(tree) || (test && test->op() >= BinaryOp::And);
  forEachChild(tree, [&](Node* child) {
    if (found != nullptr || isBlocked || child->owningField().role == Role::Written) return;
    found = firstEvaluated(child, variable, isBlocked);
    isBlocked |= branches;
  });
  const bool isStoredTo =
      is<JavaStore>(tree->parent()) && as<JavaStore>(tree->parent())->place() == tree;
  isBlocked |= tree->kind().effects != 0 && !isStoredTo;
  return found;
}

/// Puts stack values that are used once back into the statement that follows them.
void forwardStackValues(const Block* body) {
  std::unordered_map<const Variable*, int> mentions;
  for (const VariableRef* use : collect<VariableRef>(body)) ++mentions[use->variable()];
  for (const Block* block : collect<Block>(body)) {
    const Stmt* next = nullptr;
    const Statements statements = block->statements();
    for (Stmt* stmt : std::views::reverse(statements)) {
      const Variable* value = assignedBy(stmt);
      const bool isSingle = value && findNote(value, kStackNote) && mentions[value] == 2;
      bool isBlocked = false;
      Expr* use = isSingle && is<Evaluate, JavaStore, Return, If>(next)
                      ? firstEvaluated(next, value, isBlocked)
                      : nullptr;
      if (use == nullptr) {
        next = stmt;
        continue;
      }
      use->replaceWith(assignmentOf(stmt)->value());
      stmt->detach();
    }
  }
}

/// The condition of `if (…) break;`.
Expr* exitTestOf(const Stmt* stmt) {
  const auto* branch = as<If>(stmt);
  const bool onlyLeaves = branch && is<Break>(onlyStatementOf(branch->whenTrue())) &&
                          branch->whenFalse()->statements().empty();
  return onlyLeaves ? branch->condition() : nullptr;
}

void recoverHeader(Loop* loop) {
  const Statements body = loop->body()->statements();
  if (body.empty()) return;
  const bool continues = findNode(
      loop, [&](Node* node) { return is<Continue>(node) && enclosing<Loop>(node) == loop; });
  Stmt* test = exitTestOf(body.front()) || continues ? body.front() : body.back();
  if (exitTestOf(test) == nullptr) return;
  loop->setCondition(negated(exitTestOf(test)));
  loop->setTestsFirst(test == body.front());
  test->detach();

  const Variable* counter = assignedBy(body.back());
  if (continues || counter == nullptr || !mentions(loop->condition(), counter)) return;
  loop->setStep(assignmentOf(body.back()));
  body.back()->detach();
  if (Stmt* setup = statementBefore(loop); assignedBy(setup) == counter) loop->addToSetup(setup);
}

}  // namespace

void tidy(Block* body) {
  removeUnusedLabels(body);
  forwardStackValues(body);
  const std::vector<If*> branches = collect<If>(body);
  for (If* branch : std::views::reverse(branches)) recoverChoice(branch);
  forwardStackValues(body);
  for (Loop* loop : collect<Loop>(body)) recoverHeader(loop);
}

}  // namespace weft::java
