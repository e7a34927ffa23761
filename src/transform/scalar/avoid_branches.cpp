#include "transform/scalar/avoid_branches.h"

#include "analysis/effects/library.h"
#include "ir/queries.h"
#include "ir/walk.h"

namespace weft {

bool isFatal(const Node* branch) {
  return findNode(branch, [](Node* node) {
           const Function* callee = is<Call>(node) ? calleeOf(as<Call>(node)) : nullptr;
           return callee != nullptr && endsProgram(callee);
         }) != nullptr;
}

Require* avoidBranch(const Value& isTaken, const AvoidedBranch& branch) {
  Arena& arena = isTaken->arena();
  Require* require = Require::make(arena, logicalNot(isTaken));
  require->addToAnnotations(Note::make(arena, "reason", branch.obstacle.reason));
  require->addToAnnotations(Note::make(arena, "remedy", branch.obstacle.remedy));
  if (branch.isFatal) require->addToAnnotations(Note::make(arena, "fatal", ""));
  const Position& where = branch.obstacle.culprit;
  require->setSource({arena.intern(where.file), where.line, where.column});
  return require;
}

std::optional<AvoidedBranch> avoidedBranchOf(const Require* require) {
  const Note* reason = findNote(require, "reason");
  if (reason == nullptr) return std::nullopt;
  return AvoidedBranch{{reason->value(), findNote(require, "remedy")->value(), positionOf(require)},
                       findNote(require, "fatal") != nullptr};
}

}  // namespace weft
