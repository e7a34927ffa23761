#include "analysis/dependence/effects_graph.h"
#include "ir/queries.h"
#include "ir/walk.h"
#include "transform/loop/loops.h"

namespace weft {
namespace {

constexpr std::size_t kMostStatements = 300;

/// A pair (a, b) says that statement b must not run in an earlier loop than statement a.
std::vector<std::pair<std::size_t, std::size_t>> orderAmong(const For* loop,
                                                            DependenceSolver& solver) {
  const Statements body = loop->body()->statements();
  const auto positionIn = [&](const Node* node) {
    while (node != nullptr && node->parent() != loop->body()) node = node->parent();
    return static_cast<std::size_t>(std::ranges::find(body, node) - body.begin());
  };
  std::vector<std::pair<std::size_t, std::size_t>> order;
  Dependences dependences(loop, solver);
  for (const Dependence& dependence : dependences.all()) {
    const std::size_t from = positionIn(dependence.source->statement);
    const std::size_t to = positionIn(dependence.sink->statement);
    if (from < body.size() && to < body.size()) order.emplace_back(from, to);
  }
  // A declaration stays with its uses.
  for (const VariableRef* use : collect<VariableRef>(loop->body())) {
    if (use->variable()->parent() == nullptr || use->variable()->parent()->parent() != loop->body())
      continue;
    const std::size_t declared = positionIn(use->variable());
    if (is<Declare>(body[declared]))
      order.insert(order.end(), {{declared, positionIn(use)}, {positionIn(use), declared}});
  }
  return order;
}

}  // namespace

std::vector<For*> distribute(For* loop, DependenceSolver& solver) {
  const Statements body = loop->body()->statements();
  if (body.size() < 2 || body.size() > kMostStatements) return {loop};
  std::vector<Statements> groups;
  for (const auto& cycle : cyclesInOrder(body.size(), orderAmong(loop, solver))) {
    Statements& group = groups.emplace_back();
    for (const std::size_t at : cycle) group.push_back(body[at]);
  }
  if (groups.size() == 1) return {loop};
  std::vector<For*> pieces(groups.size());
  std::ranges::transform(groups, pieces.begin(), [&](const Statements& group) {
    return loopLike(loop, loop->lower(), loop->upper(), group);
  });
  replaceWithAll(loop, {pieces.begin(), pieces.end()});
  return pieces;
}

For* fuse(For* first, For* second, DependenceSolver& solver,
          const std::function<bool(For*)>& accept) {
  const bool haveSameRange =
      equalTrees(first->lower(), second->lower()) && equalTrees(first->upper(), second->upper());
  if (!haveSameRange || !isInvariant(second->upper(), changedVariables(first))) return nullptr;
  For* fused = clone(first);
  Block* added = clone(second->body());
  substitute(added, second->index(), fused->index());
  const Statements later = added->statements();
  for (Stmt* stmt : later) fused->body()->addToStatements(stmt);
  first->replaceWith(fused);

  const auto isLater = [&](const Access* access) {
    return std::ranges::any_of(later,
                               [&](const Stmt* stmt) { return isWithin(access->statement, stmt); });
  };
  Dependences dependences(fused, solver);
  const bool isLegal = std::ranges::none_of(dependences.all(), [&](const Dependence& dependence) {
    return dependence.directions.empty() ||
           (isLater(dependence.source) && !isLater(dependence.sink));
  });
  if (!isLegal || (accept && !accept(fused))) {
    fused->replaceWith(first);
    return nullptr;
  }
  second->detach();
  return fused;
}

}  // namespace weft
