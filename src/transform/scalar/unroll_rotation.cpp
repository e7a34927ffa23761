#include "analysis/dataflow/liveness.h"
#include "analysis/dependence/domain.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/scalar/scalar.h"

namespace weft {
namespace {

constexpr std::size_t kLongestPeriod = 3;
constexpr std::size_t kLargestBody = 2000;

/// For each pointer, the one whose value from the start of the loop it holds.
using Origins = std::unordered_map<const Variable*, const Variable*>;

/// Follows one iteration. A pointer that gets any other value is dropped.
Origins afterBody(const Block* body, Origins origins) {
  for (const Stmt* stmt : body->statements()) {
    const auto* declare = as<Declare>(stmt);
    const Assign* assign = assignmentOf(stmt);
    const Variable* target = declare  ? declare->variable()
                             : assign ? variableOf(assign->target())
                                      : nullptr;
    const Variable* source =
        !target ? nullptr : variableOf(declare ? declare->value() : assign->value());
    const Variable* origin = origins.contains(source) ? origins.at(source) : nullptr;
    for (const Variable* changed : changedVariables(stmt)) origins.erase(changed);
    if (origin != nullptr) origins[target] = origin;
  }
  return origins;
}

Value loadFrom(const Expr* choice, const Index* element) {
  if (const auto* select = as<Select>(choice)) {
    return choose(clone(select->condition()), loadFrom(select->whenTrue(), element),
                  loadFrom(select->whenFalse(), element));
  }
  Index* copy = clone(element);
  copy->setBase(clone(choice));
  return copy;
}

/// Makes the loads through `pointer` that follow `loop` name each buffer that it may then be.
void loadFromEach(const Variable* pointer, const Expr* choice, const For* loop) {
  const Statements all = cast<Block>(loop->parent())->statements();
  for (auto at = std::ranges::find(all, loop) + 1;
       at != all.end() && !changedVariables(*at).contains(pointer); ++at) {
    rewrite<Index>(*at, [&](const Index* element) -> Expr* {
      const bool applies =
          variableOf(element->base()) == pointer && isLoad(element) && isScalar(element->type());
      return applies ? loadFrom(choice, element).get() : nullptr;
    });
  }
}

}  // namespace

bool unrollRotation(For* loop) {
  const VariableSet changed = changedVariables(loop);
  std::vector<Variable*> pointers = freeVariables(loop);
  std::erase_if(pointers, [&](const Variable* pointer) {
    return !is<PointerType>(pointer->type()) || !changed.contains(pointer) ||
           (!readsIncoming(loop->body(), pointer) && !isLiveAfter(loop, pointer));
  });
  if (pointers.size() < 2 || loop->step() != 1 || !holds<For>(loop->body()) ||
      collect<Expr>(loop).size() > kLargestBody || !isHarmless(loop->lower()) ||
      !isHarmless(loop->upper()) || !isInvariant(loop->lower(), changed) ||
      !isInvariant(loop->upper(), changed))
    return false;
  std::vector<Origins> phases(1);
  for (const Variable* pointer : pointers) phases[0][pointer] = pointer;
  while (true) {
    Origins next = afterBody(loop->body(), phases.back());
    std::erase_if(next, [&](const auto& entry) { return !phases[0].contains(entry.first); });
    if (next == phases[0]) break;
    if (next.size() < pointers.size() || phases.size() == kLongestPeriod) return false;
    phases.push_back(next);
  }

  const Builder b(loop);
  const auto period = std::ssize(phases);
  Statements result;
  std::unordered_map<const Variable*, Variable*> starts;
  for (Variable* pointer : pointers) starts[pointer] = b.let(result, pointer->name(), pointer);
  const Value left = b.let(result, "phase", maximum(tripsOf(loop), 0) % period);
  For* unrolled =
      b.loop(loop->index()->name(), 0, ceilDivide(tripsOf(loop), period), [&](const Value& turn) {
        Statements body;
        for (std::int64_t phase = 0; phase < period; ++phase) {
          const Value index = Value(loop->lower()) + turn * period + phase;
          Block* copy = clone(loop->body());
          substitute(copy, loop->index(), index);
          Statements steps;
          for (Variable* pointer : pointers)
            steps.push_back(b.assign(pointer, starts[phases[phase][pointer]]));
          std::ranges::copy(copy->statements(), std::back_inserter(steps));
          if (phase > 0) steps = {b.when(less(index, loop->upper()), steps)};
          body.insert(body.end(), steps.begin(), steps.end());
        }
        return body;
      });
  unrolled->setAnnotations(loop->annotations());
  unrolled->setSource(loop->source());
  result.push_back(unrolled);
  for (Variable* pointer : pointers) {
    Value last = starts[pointer];
    for (std::int64_t phase = 1; phase < period; ++phase)
      last = choose(equal(left, phase), starts[phases[phase][pointer]], last);
    result.push_back(b.assign(pointer, last));
    loadFromEach(pointer, last, loop);
  }
  replaceWithAll(loop, result);
  return true;
}

}  // namespace weft
