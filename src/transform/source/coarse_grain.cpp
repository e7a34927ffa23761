// Marks independent loops with OpenMP. Only the store's edges matter: what the body declares is
// private to each iteration.
#include <fmt/core.h>

#include "analysis/effects/library.h"
#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/parallel/strategies.h"
#include "transform/source/passes.h"

namespace weft {
namespace {

constexpr std::int64_t kLargestLocal = 1 << 15;

/// Whether `use` is part of a statement that only adds to its variable.
bool onlyAdds(const VariableRef* use) {
  const auto* update =
      as<Assign>(is<Binary>(use->parent()) ? use->parent()->parent() : use->parent());
  if (!update || !is<Evaluate>(update->parent()) || enclosing<Expr>(update) ||
      variableOf(update->target()) != use->variable())
    return false;
  const Binary* sum = asBinary(update->value(), BinaryOp::Add);
  if (update->op() == BinaryOp::None)
    return sum && variableOf(sum->left()) == use->variable() &&
           !mentions(sum->right(), use->variable());
  return update->op() <= BinaryOp::Subtract && is<IntegerType>(update->operationType()) &&
         !mentions(update->value(), use->variable());
}

/// Integer sums come out the same in any order.
std::vector<Variable*> sumsIn(const Loop* loop, const Workshop& shop) {
  const VariableSet changed = changedVariables(loop->body());
  std::vector<Variable*> sums = freeVariables(loop->body());
  std::erase_if(sums, [&](const Variable* variable) {
    return !changed.contains(variable) || !is<IntegerType>(variable->type()) ||
           bitsOf(variable->type()) < 32 ||
           !(shop.store.escapes().isPrivateScalar(variable) || variable->isUnaliased()) ||
           findNode(
               loop,
               [&](Node* node) {
                 return variableOf(node) == variable && !onlyAdds(as<VariableRef>(node));
               });
  });
  return sums;
}

/// The stacks of other threads are small.
void requireSmallLocals(const Node* code, std::unordered_set<const Node*>& seen) {
  if (code == nullptr || !seen.insert(code).second) return;
  for (const Variable* local : collect<Variable>(code)) {
    if (!local->isStatic() && bytesOf(local->type()).value_or(INT64_MAX) > kLargestLocal)
      throw Obstacle{fmt::format("'{}' may not fit on the stack of another thread", local->name())};
  }
  for (const Call* call : collect<Call>(code))
    requireSmallLocals(calleeOf(call) ? calleeOf(call)->body() : nullptr, seen);
}

void requireNoThreadState(const Model& model, const Unit* unit) {
  for (const Touch& touch : model.touches()) {
    const bool isOwn = touch.reach == Touch::Reach::Errno ||
                       (touch.variable && touch.variable->isThreadLocal()) ||
                       (touch.reach == Touch::Reach::Rounding &&
                        usesAny(unit, {"fesetround", "fetestexcept", "fegetenv", "fesetenv"}));
    if (isOwn) throw Obstacle{fmt::format("each thread has its own {}", touch.spelling())};
  }
  if (usesAny(unit, {"fork"})) throw Obstacle{"OpenMP's threads do not survive 'fork'"};
}

void requireRoomForOpenMp(const Unit* unit) {
  std::vector<std::string> taken = split(unit->macros(), ' ');
  for (const Symbol* symbol : unit->symbols()) {
    if (symbol->home() == unit && symbol->name().starts_with("omp_"))
      taken.push_back(symbol->name());
  }
  for (const std::string& name : taken) {
    if (name.starts_with("omp_") || isOneOf(name, {"parallel", "simd", "private", "reduction"}))
      throw Refusal{{fmt::format("OpenMP needs the name '{}'", name)}};
  }
}

/// A clause that keeps a plain loop on one thread while it is short.
std::string conditionOnTrips(const CountedLoop& counted) {
  const auto first = polynomialOf(counted.first);
  const auto bound = polynomialOf(counted.bound);
  if (!first || !bound || counted.trips() || holds<Loop, Call>(counted.loop->body())) return "";
  const Polynomial span = (*bound - *first) * counted.direction();
  const auto least =
      kWorkForThreads * std::abs(counted.step) / std::ssize(collect<Expr>(counted.loop));
  const Polynomial varying = span - span.constantTerm();
  const bool isNamed =
      !varying.asConstant() && std::ranges::none_of(varying.variables(), &Variable::isHidden);
  return isNamed ? fmt::format(" if({} > {})", spell(varying), least) : "";
}

}  // namespace

void markIndependent(Loop* loop, const std::string& directive, Workshop& shop) {
  const CountedLoop counted = shop.counted(loop);
  requireNoJumps(loop, true);
  const std::vector<Variable*> sums = sumsIn(loop, shop);
  for (const Edge& edge : shop.edgesOf(loop)) {
    const auto isSum = [&](const Variable* sum) {
      return edge.sinkName == fmt::format("'{}'", sum->name()) && mentions(edge.sink, sum);
    };
    if (edge.isCarriedByRoot() && std::ranges::none_of(sums, isSum)) refuse(edge);
  }
  shop.requireDeadCounter(counted, loop);
  requireRewritableHeader(counted);
  const Model model(loop, shop.store, {}, shop.solver);
  std::unordered_set<const Node*> seen;
  requireSmallLocals(loop, seen);
  requireNoThreadState(model, shop.unit);
  requireRoomForOpenMp(shop.unit);
  // OpenMP compares in the counter's type, and wants the header in its plainest form.
  const Expr* bound = is<Convert>(counted.bound) ? counted.bound->operands()[0] : counted.bound;
  const auto* test = cast<Binary>(loop->condition());
  if (!(holdsAllOf(counted.counter->type(), bound->type()) || counted.trips()) ||
      !is<VariableRef>(mentions(test->left(), counted.counter) ? test->left() : test->right()) ||
      isInPureCode(loop) || findNote(loop, kSharedEndNote))
    throw Obstacle{"its header is not in the form that OpenMP takes"};

  std::string clauses = directive == "simd" ? "" : conditionOnTrips(counted);
  const auto addClause = [&](const char* head, const std::vector<Variable*>& variables) {
    std::vector<std::string> names;
    for (const Variable* variable : variables) {
      if (variable->isHidden()) throw Obstacle{"it has variables that an earlier pass made"};
      names.push_back(variable->name());
    }
    if (!names.empty()) clauses += fmt::format(" {}{})", head, join(names, ", "));
    return names;
  };
  std::vector<std::string> names = addClause("private(", model.privateTo(loop));
  std::ranges::move(addClause("reduction(+:", sums), std::back_inserter(names));
  for (const Variable* each : freeVariables(loop->condition())) names.push_back(each->name());
  for (const Variable* each : freeVariables(counted.first)) names.push_back(each->name());
  for (const std::string& name : names) annotate(loop, Mention::make(loop->arena(), name, false));
  annotate(loop, Note::make(loop->arena(), kOpenMpNote, directive + clauses));
}

void parallelizeCoarsely(Stmt* loop, Workshop& shop) {
  // Only a fast version can have threads without turning on OpenMP in the user's code.
  if (!shop.context.settings.isPortable) {
    shop.counted(cast<Loop>(loop));
    for (const Edge& edge : shop.edgesOf(cast<Loop>(loop))) {
      if (edge.isCarriedByRoot()) refuse(edge);
    }
    throw Obstacle{"it has no form that can be handed to threads"};
  }
  markIndependent(cast<Loop>(loop), "parallel for", shop);
}

void parallelizeNestCoarsely(Workbench& bench) {
  For* loop = bench.nest.loop;
  requirePortableThreads(loop, bench);
  requireRoomForOpenMp(bench.context.unit);
  if (!bench.mayReorderCalls(loop) || !isIndependent(loop, bench))
    throw Obstacle{"its iterations depend on each other"};
  markParallel(loop, workOf(loop), bench);
}

}  // namespace weft
