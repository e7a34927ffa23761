#include "backend/lower/elements.h"

#include "analysis/dependence/dependences.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"

namespace weft {

std::unordered_map<const Expr*, quads::Element> elementsIn(const Block* body,
                                                           const Escapes& escapes,
                                                           int& arrays) try {
  constexpr std::size_t kMostAccesses = 40;
  const std::size_t count = collect<Index>(body).size();
  if (count < 2 || count > kMostAccesses ||
      holds<Loop, For, Label, Case, BlockExpr, Lanes, Call>(body))
    return {};
  VariableSet unsteady;
  for (const Variable* variable : freeVariables(body)) {
    if (isScalar(variable->type()) && !escapes.isPrivateScalar(variable)) unsteady.insert(variable);
  }
  DependenceSolver solver;
  Dependences dependences(body, solver, unsteady, {});
  // Programs do run past the end of a row, so only a single subscript counts.
  std::vector<const Access*> accesses;
  for (const Access& access : dependences.accesses()) {
    if (is<Index>(access.place) && access.path.steps.size() == 1 && access.isExact() &&
        access.path.root && dependences.scope().isParameter(access.path.root))
      accesses.push_back(&access);
  }
  std::unordered_map<const Expr*, quads::Element> elements;
  for (std::size_t at = 0; at < accesses.size(); ++at) {
    quads::Element own{++arrays, static_cast<int>(at)};
    for (const Access* earlier : std::span(accesses).first(at)) {
      if (!earlier->path.isSameArray(accesses[at]->path) ||
          earlier->place->type() != accesses[at]->place->type())
        continue;
      const quads::Element met = elements[earlier->place];
      own.array = met.array;
      if (!dependences.canMeet(*earlier, *accesses[at], 0)) continue;
      for (const Access* other : std::span(accesses).first(at)) {
        quads::Element& element = elements[other->place];
        if (element.array == met.array && element.part == met.part) element.part = own.part;
      }
    }
    elements[accesses[at]->place] = own;
  }
  return elements;
} catch (const WorkLimit&) {
  return {};
}

}  // namespace weft
