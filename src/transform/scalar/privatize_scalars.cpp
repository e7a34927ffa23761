#include "analysis/dataflow/liveness.h"
#include "analysis/effects/effects.h"
#include "ir/builder.h"
#include "ir/queries.h"
#include "ir/walk.h"
#include "transform/scalar/scalar.h"

namespace weft {
namespace {

/// Moves a declaration down to the first use, into it if that is an assignment or the only block
/// that uses the variable.
void sinkDeclaration(Declare* declare) {
  const Variable* variable = declare->variable();
  Statements users = cast<Block>(declare->parent())->statements();
  std::erase_if(users, [&](Stmt* stmt) { return !mentions(stmt, variable); });
  if (users.empty()) return;
  users[0]->insertBefore(declare);
  const Assign* first = assignmentOf(users[0]);
  if (first && variableOf(first->target()) == variable && !mentions(first->value(), variable)) {
    declare->setValue(first->value());
    declare->setSource(users[0]->source());
    users[0]->detach();
    return;
  }
  const auto* branch = users.size() == 1 ? as<If>(users[0]) : nullptr;
  if (branch == nullptr || mentions(branch->condition(), variable)) return;
  const bool inTrue = mentions(branch->whenTrue(), variable);
  if (inTrue && mentions(branch->whenFalse(), variable)) return;
  (inTrue ? branch->whenTrue() : branch->whenFalse())->statements()[0]->insertBefore(declare);
  sinkDeclaration(declare);
}

}  // namespace

int privatizeScalars(Block* root) {
  const Escapes escapes(root);
  const Builder b(root);
  int privatized = 0;
  for (const Stmt* loop : collect<Stmt>(root)) {
    if (!is<For, Loop>(loop) || holds<Label, Case>(loop)) continue;
    Block* body = loop->blocks()[0];
    const VariableSet changed = changedVariables(body);
    const auto* general = as<Loop>(loop);
    for (Variable* shared : freeVariables(body)) {
      const auto isUsedBy = [&](const Expr* part) { return part && mentions(part, shared); };
      if (!changed.contains(shared) || !escapes.isPrivateScalar(shared) ||
          readsIncoming(body, shared) ||
          (general && (isUsedBy(general->condition()) || isUsedBy(general->step()))) ||
          isLiveAfter(loop, shared)) {
        continue;
      }
      Variable* own = b.variable(shared->name(), shared->type());
      substitute(body, shared, own);
      Declare* declare = b.declare(own);
      body->statements()[0]->insertBefore(declare);
      sinkDeclaration(declare);
      ++privatized;
    }
  }
  for (Declare* declare : collect<Declare>(root)) {
    if (declare->variable()->isHidden() && !declare->value() &&
        escapes.isPrivateScalar(declare->variable())) {
      sinkDeclaration(declare);
    }
  }
  return privatized;
}

}  // namespace weft
