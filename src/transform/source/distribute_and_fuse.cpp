// Distribution needs all three kinds of edge: a declaration stays in one loop with its uses.
#include <fmt/core.h>

#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/source/passes.h"

namespace weft {
namespace {

constexpr std::size_t kMostStatements = 300;

/// Returns the loops that stand where `loop` stood.
std::vector<Loop*> splitLoop(Loop* loop, Workshop& shop) {
  shop.counted(loop);
  requireNoJumps(loop, false);
  const std::vector<Statements> phrases = phrasesOf(loop->body()->statements());
  if (phrases.size() < 2) throw Refusal{{"it has only one statement"}};
  if (phrases.size() > kMostStatements) throw WorkLimit("it has too many statements");
  const auto positionOf = [&](const Node* node) {
    while (node != nullptr && node->parent() != loop->body()) node = node->parent();
    return static_cast<std::size_t>(
        std::ranges::find_if(phrases,
                             [&](const Statements& phrase) { return contains(phrase, node); }) -
        phrases.begin());
  };
  std::vector<Edge> edges = shop.edgesOf(loop);
  std::ranges::move(nameEdgesOf(loop->body()), std::back_inserter(edges));
  std::vector<std::pair<std::size_t, std::size_t>> order;
  const Edge* culprit = nullptr;
  for (const Edge& edge : edges) {
    const std::size_t from = positionOf(edge.source);
    const std::size_t to = positionOf(edge.sink);
    if (from == to || std::max(from, to) == phrases.size()) continue;
    order.emplace_back(from, to);
    if (edge.isLocal) order.emplace_back(to, from);
    if ((from > to || edge.isLocal) &&
        (!culprit || (culprit->isLocal && (!edge.isLocal || edge.kind > culprit->kind))))
      culprit = &edge;
  }
  // A declaration that nothing uses does not deserve a loop.
  for (std::size_t at = 0; at < phrases.size(); ++at) {
    const std::size_t neighbour = at + 1 < phrases.size() ? at + 1 : at - 1;
    if (is<Declare, DeclareType>(phrases[at].back()) &&
        std::ranges::none_of(order, [&](const auto& pair) { return pair.first == at; }))
      order.insert(order.end(), {{at, neighbour}, {neighbour, at}});
  }
  // A compound literal lives as long as its block.
  if (holds<Temporary>(loop) && !isFortran(shop.unit)) throw Obstacle{"it has a compound literal"};
  const auto cycles = cyclesInOrder(phrases.size(), order);
  if (cycles.size() == 1 && culprit == nullptr) throw Refusal{{"it has only one statement"}};
  if (cycles.size() == 1) refuse(*culprit);

  std::vector<Loop*> pieces;
  replaceStatement(loop, [&] {
    loop->body()->setStatements({});
    for (const std::vector<std::size_t>& cycle : cycles) {
      Statements body;
      for (const std::size_t at : cycle)
        body.insert(body.end(), phrases[at].begin(), phrases[at].end());
      pieces.push_back(sameLoopAround(loop, body));
    }
    return Statements(pieces.begin(), pieces.end());
  });
  return pieces;
}

/// Inner loops go first, so that their pieces can part at the outer levels.
std::vector<Loop*> splitFully(Loop* loop, Workshop& shop, std::optional<Obstacle>& obstacle,
                              int& changes) {
  for (Loop* inner : outermost<Loop>(loop)) {
    if (isEditable(inner) && !findNote(inner, kOnceNote))
      splitFully(inner, shop, obstacle, changes);
  }
  try {
    Workshop current(shop.function, shop.context, shop.pass, false);
    const std::vector<Loop*> pieces = splitLoop(loop, current);
    ++changes;
    return pieces;
  } catch (const Obstacle& found) {
    obstacle = found;
  } catch (const WorkLimit&) {
    obstacle = {"it is too large"};
  }
  return {loop};
}

void markOutermost(Loop* loop, Workshop& shop, std::optional<Obstacle>& obstacle, int& changes) {
  try {
    markIndependent(loop, holds<Loop>(loop->body()) ? "parallel for" : "simd", shop);
    ++changes;
    return;
  } catch (const Obstacle& found) {
    if (!obstacle || found.reason.find("dependence") != std::string::npos) obstacle = found;
  } catch (const WorkLimit&) {
    obstacle = {"it is too large"};
  }
  for (Loop* inner : outermost<Loop>(loop)) {
    if (isEditable(inner) && !findNote(inner, kOnceNote))
      markOutermost(inner, shop, obstacle, changes);
  }
}

Loop* nextLoopAfter(const Loop* loop) {
  const Statements all = cast<Block>(loop->parent())->statements();
  const auto next = std::find_if(std::ranges::find(all, loop) + 1, all.end(), [](const Stmt* stmt) {
    return !is<Block>(stmt) || !as<Block>(stmt)->statements().empty() || !stmt->isChanged();
  });
  return next == all.end() ? nullptr : as<Loop>(*next);
}

/// Whether a preprocessor line or a label stands between the two in the text.
bool areKeptApart(const Loop* first, const Loop* second, const Unit* unit) {
  const unsigned begin = first->source().end;
  const unsigned end = second->source().begin;
  return first->source().hasText() && begin < end &&
         hasDirectives(std::string_view(unit->contents()).substr(begin, end - begin));
}

/// Joins the bodies in `first`, in place of `second`, which is left empty.
void merge(const CountedLoop& first, const CountedLoop& second) {
  Block* body = second.loop->body();
  Remapping counters = {{second.counter, first.counter}};
  redirectAll(body, counters);
  for (VariableRef* use : collect<VariableRef>(body)) {
    if (use->variable() == first.counter && first.counter->name() != second.counter->name())
      use->setChanged(true);
  }
  std::set<std::string> declared;
  for (const Stmt* stmt : first.loop->body()->statements()) {
    for (const std::string& name : namesDeclaredBy(stmt)) declared.insert(name);
  }
  const bool clashes =
      findNode(body,
               [&](Node* node) {
                 return is<Stmt>(node) && (std::ranges::any_of(namesDeclaredBy(as<Stmt>(node)),
                                                               [&](const std::string& name) {
                                                                 return declared.contains(name);
                                                               }));
               }) ||
      std::ranges::any_of(namesUsedIn(body),
                          [&](const NameUse& use) { return declared.contains(use.name); });
  Block* into = first.loop->body();
  if (clashes) into->setStatements({Builder(into).block(into->statements())});
  for (Stmt* stmt : body->statements()) into->addToStatements(stmt);
}

void fuse(Loop* loop, Loop* next, Workshop& shop) {
  if (!next || !isEditable(next) || isPinned(next) || findNote(next, kOnceNote) ||
      findNote(next, kPureNote) || areKeptApart(loop, next, shop.unit))
    throw Obstacle{"no loop follows it directly"};
  const CountedLoop first = shop.counted(loop);
  const CountedLoop second = shop.counted(next);
  requireNoJumps(loop, false);
  requireNoJumps(next, true);
  if (!equalTrees(first.first, second.first) || !equalTrees(first.bound, second.bound) ||
      first.test != second.test || first.step != second.step ||
      first.counter->type() != second.counter->type())
    throw Refusal{{"the next loop has another range"}};
  if (first.counter != second.counter) {
    shop.requireDeadCounter(second, next);
    if (first.counter->name() != second.counter->name())
      requireReplaceable(next->body(), second.counter);
    const auto isHidden = [&](const NameUse& use) {
      return use.name == first.counter->name() && use.declaration != declarationOf(second.counter);
    };
    const bool isRedeclared = findNode(next->body(), [&](Node* node) {
      return is<Stmt>(node) && contains(namesDeclaredBy(as<Stmt>(node)), first.counter->name());
    });
    if (std::ranges::any_of(namesUsedIn(next->body()), isHidden) || isRedeclared ||
        mentions(loop->body(), second.counter) ||
        shop.store.mayChange(shop.store.touchesOf(next->body()), Value(first.counter)) ||
        first.counter->isStatic())
      throw Refusal{
          {fmt::format("'{}' means something else in the next loop", first.counter->name())}};
  }

  // The test is on a fused copy, which stands where the first loop does for as long as it takes.
  Loop* trial = cloneWithText(loop);
  Loop* later = cloneWithText(next);
  const std::vector<Stmt*> added = collect<Stmt>(later->body());
  merge(*asCounted(trial), *asCounted(later));
  const Facts facts = shop.preconditions.before(loop);
  const bool wasChanged = loop->parent()->isChanged();
  next->insertAfter(trial);
  const auto restore = [&] { trial->detach(), loop->parent()->setChanged(wasChanged); };
  try {
    for (const Edge& edge : shop.edgesOf(trial, &facts)) {
      if (contains(added, edge.source) && !contains(added, edge.sink) && edge.sink != trial)
        refuse(edge, "once they are fused, ");
    }
  } catch (...) {
    restore();
    throw;
  }
  restore();
  merge(first, second);
  removeStatement(next);
}

}  // namespace

void distributeLoop(Stmt* loop, Workshop& shop) { splitLoop(cast<Loop>(loop), shop); }

void applyAllenKennedy(Stmt* loop, Workshop& shop) {
  std::optional<Obstacle> obstacle;
  int changes = 0;
  const std::vector<Loop*> pieces = splitFully(cast<Loop>(loop), shop, obstacle, changes);
  Workshop current(shop.function, shop.context, shop.pass, false);
  for (Loop* piece : pieces) markOutermost(piece, current, obstacle, changes);
  if (changes == 0) throw Obstacle(*obstacle);
}

void fuseWithNext(Stmt* stmt, Workshop& shop) {
  auto* loop = cast<Loop>(stmt);
  fuse(loop, nextLoopAfter(loop), shop);
  try {
    while (!shop.isPicked) fuse(loop, nextLoopAfter(loop), shop);
  } catch (const Obstacle&) {
    return;
  } catch (const WorkLimit&) {
    return;
  }
}

}  // namespace weft
