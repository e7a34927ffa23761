// Decides which checks a guard can make before the kernel starts.
//
// In a copy of the kernel, each check becomes a store `probe[value] = limit`. The optimizer's own
// passes then count the loops and widen the subscripts, and its range analysis says when all values
// of each probe are in bounds. Index arithmetic is probed too: once the guard shows that it does
// not wrap, the optimizer can reason about it as it does in C.
#include <ranges>
#include <set>

#include "analysis/summary/ranges.h"
#include "analysis/summary/work.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "java/lowerer.h"
#include "transform/nest/nest.h"
#include "transform/scalar/scalar.h"
#include "transform/scalar/sequence_side_effects.h"

namespace weft::java {
namespace {

using enum BinaryOp;
using Checks = std::set<const Expr*>;

/// The range that the analyses take a 64-bit parameter to have.
constexpr std::int64_t kLargestParameter = std::int64_t{1} << 40;
/// A larger factor is that of a hash function, and meant to wrap.
constexpr std::int64_t kLargestFactor = 1 << 16;
constexpr std::int64_t kIntLimit = std::int64_t{1} << 31;

/// The sums and products of ints that subscripts and loop bounds are made of.
Checks indexArithmeticOf(const Block* body) {
  std::multimap<const Variable*, const Expr*> values;
  for (const Assign* store : collect<Assign>(body))
    values.emplace(variableOf(store->target()), store->value());
  for (const Declare* declare : collect<Declare>(body)) {
    if (declare->value()) values.emplace(declare->variable(), declare->value());
  }
  Checks found;
  const std::function<void(const Expr*)> follow = [&](const Expr* expr) {
    const auto* operation = as<Binary>(expr);
    const auto isLarge = [](const Expr* part) {
      return std::abs(constantOf(part).value_or(0)) > kLargestFactor;
    };
    if (expr->type() != intType(expr->arena()) || is<Index, Call, Convert>(expr) ||
        (operation &&
         ((operation->op() >= ShiftRight && operation->op() <= BitXor) ||
          (operation->op() == Multiply && std::ranges::any_of(expr->operands(), isLarge)))))
      return;
    if (operation && operation->wraps()) found.insert(expr);
    std::ranges::for_each(expr->operands(), follow);
    while (auto value = is<VariableRef>(expr) ? values.extract(variableOf(expr))
                                              : decltype(values)::node_type())
      follow(value.mapped());
  };
  for (const JavaWithin* check : collect<JavaWithin>(body)) follow(check->value());
  for (const Loop* loop : collect<Loop>(body)) follow(loop->condition());
  return found;
}

/// One analysis of a kernel, under the claim that `arithmetic` does not wrap.
class Survey {
 public:
  Survey(const Function* kernel, const Checks& arithmetic, bool isHopeful)
      : arena_(kernel->arena()), b_(arena_), isHopeful_(isHopeful) {
    Block* copy = clone(kernel->body());
    const std::vector<Expr*> originals = collect<Expr>(kernel->body());
    const std::vector<Expr*> copies = collect<Expr>(copy);
    for (std::size_t at = 0; at < copies.size(); ++at) {
      if (arithmetic.contains(originals[at])) as<Binary>(copies[at])->setWraps(false);
      if (arithmetic.contains(originals[at]) || is<JavaWithin>(copies[at]))
        originalOf_[copies[at]] = originals[at];
    }
    addProbes(copy);
    normalize(copy);
    // A requirement that a sure access needs anyway costs a doubtful one nothing.
    for (const bool wantsSure : {true, false}) {
      for (const Assign* store : collect<Assign>(nest.loop)) judge(store, wantsSure);
    }
    requireModestParameters();
  }

  Nest nest{};
  /// What the requirements do not cover.
  Checks open;
  bool hasHoped = false;

 private:
  Statements probesIn(const Expr* expr) {
    Statements out;
    const std::vector<Expr*> parts = expr->operands();
    for (std::size_t at = 0; at < parts.size(); ++at) {
      const Statements inner = probesIn(parts[at]);
      const bool isIfTrue = at == 1 && (is<Select>(expr) || asBinary(expr, And));
      const bool isIfFalse = (at == 2 && is<Select>(expr)) || (at == 1 && asBinary(expr, Or));
      if (!inner.empty() && (isIfTrue || isIfFalse)) {
        out.push_back(b_.when(unchecked(parts[0]), isIfTrue ? inner : Statements(),
                              isIfTrue ? Statements() : inner));
      } else {
        out.insert(out.end(), inner.begin(), inner.end());
      }
    }
    if (!originalOf_.contains(expr)) return out;
    Variable* probe = b_.variable("probe", pointerTo(indexType(arena_)));
    probes_[probe] = originalOf_[expr];
    const auto wide = [&](const Expr* part) { return toIndex(unchecked(part)); };
    const Value value = is<Binary>(expr)
                            ? binary(as<Binary>(expr)->op(), wide(parts[0]), wide(parts[1]))
                            : wide(parts[0]);
    out.push_back(b_.assign(Value(probe)[value],
                            is<JavaWithin>(expr) && parts.size() > 1 ? wide(parts[1]) : kIntLimit));
    return out;
  }

  /// Probes are statements of their own, so that the header of a loop stays plain.
  void addProbes(Block* root) {
    for (Loop* loop : collect<Loop>(root)) {
      for (Stmt* setup : loop->setup()) loop->insertBefore(setup);
      // No loop with a step has a `continue`.
      if (loop->step()) moveStepIntoBody(loop);
    }
    for (Stmt* stmt : collect<Stmt>(root)) {
      const auto* loop = as<Loop>(stmt);
      forEachChild(stmt, [&](Node* child) {
        auto* expr = as<Expr>(child);
        if (expr == nullptr) return;
        for (Stmt* probe : !loop || loop->testsFirst() ? probesIn(expr) : Statements())
          stmt->insertBefore(probe);
        if (loop != nullptr) {
          for (Stmt* probe : probesIn(expr)) loop->body()->addToStatements(probe);
          for (Continue* jump : collect<Continue>(loop)) {
            for (Stmt* probe : enclosing<Loop>(jump) == loop ? probesIn(expr) : Statements())
              jump->insertBefore(probe);
          }
        }
        expr->replaceWith(unchecked(expr));
      });
    }
  }

  void moveStepIntoBody(Loop* loop) const {
    Expr* step = loop->step();
    step->detach();
    loop->body()->addToStatements(b_.evaluate(step));
  }

  void normalize(Block* block) {
    sequenceSideEffects(block, FileSet::make(arena_, Machine::make(arena_)));
    simplifyScalars(block, Overlap::RuledOut);
    const std::vector<Loop*> loops = collect<Loop>(block);
    for (Loop* loop : std::views::reverse(loops)) countLoop(loop);
    simplifyScalars(block, Overlap::RuledOut);
    const std::vector<For*> counted = collect<For>(block);
    for (For* loop : std::views::reverse(counted)) {
      if (isWithin(loop, block) && substituteInductions(loop) > 0)
        simplifyScalars(block, Overlap::RuledOut);
    }
    privatizeScalars(block);
    simplifyScalars(block, Overlap::RuledOut);
    // One turn of a loop around it all makes a nest of any kernel.
    For* whole = b_.loop(b_.variable("once"), 0, 1, block->statements());
    nest = {nullptr, nullptr, b_.block({whole}), whole};
    widenIndices(nest);
  }

  /// Whether `value` counts up to a `limit` that only the running loop knows.
  static bool countsUpTo(const Expr* value, const Expr* limit, const AffineScope& scope) {
    const auto* loop = as<For>(variableOf(value) ? variableOf(value)->parent() : nullptr);
    return loop && scope.affine(loop->lower()) && equalTrees(loop->upper(), limit) &&
           isInvariant(limit, changedVariables(loop));
  }

  void judge(const Assign* store, bool wantsSure) {
    const auto* place = as<Index>(store->target());
    const auto probe = probes_.find(place ? variableOf(place->base()) : nullptr);
    if (probe == probes_.end()) return;
    const auto* check = as<JavaWithin>(probe->second);
    const Expr* value = place->subscripts()[0];
    const AffineScope scope(nest.loop);
    const Domain domain = scope.domainOf(store);
    const auto exact = scope.polynomial(value);
    if (wantsSure != (!check || (exact && domain.isExact))) return;

    const std::int64_t least = check ? check->least() : -kIntLimit;
    const bool hasLimit = !check || (check->limit() && !countsUpTo(value, store->value(), scope));
    const auto limit = scope.polynomial(store->value());
    const std::vector<Expr*> before = nest.requirements;
    // An index whose loop reads its bounds from memory could be anything.
    const bool isBounded =
        !exact || countsUpTo(value, store->value(), scope) || rangeOf(*exact, domain, arena_);
    bool holds = isBounded && (!hasLimit || limit);
    if (holds && exact) {
      holds = nest.requireIn(domain, *exact - least) &&
              (!hasLimit || nest.requireIn(domain, *limit - 1 - *exact));
    } else if (holds) {
      const auto range = rangeOf(value, domain, scope);
      const auto limits = hasLimit ? rangeOf(*limit, domain, arena_) : std::nullopt;
      const Value fits =
          !range || (hasLimit && !limits)
              ? b_.truth(false)
              : both(atLeast(range->least, least),
                     hasLimit ? less(range->greatest, limits->least) : b_.truth(true));
      holds = !isConstant(fits, 0);
      if (holds) nest.require(fits);
    }
    const bool isHope = holds && !wantsSure && nest.requirements.size() > before.size();
    if (!holds || (isHope && !isHopeful_)) {
      nest.requirements = before;
      open.insert(probe->second);
      return;
    }
    hasHoped |= isHope;
    for (const Polynomial& part : domain.constraints + Constraints{exact.value_or(0)})
      std::ranges::copy(part.variables(), std::back_inserter(reliedOn_));
  }

  void requireModestParameters() {
    std::vector<Expr*> others = std::exchange(nest.requirements, {});
    for (const Expr* each : others)
      std::ranges::copy(freeVariables(each), std::back_inserter(reliedOn_));
    for (Variable* variable : reliedOn_) {
      if (bitsOf(variable->type()) == 64 && !isWithin(variable, nest.loop))
        nest.require(
            both(atLeast(variable, -kLargestParameter), less(variable, kLargestParameter)));
    }
    nest.requirements.insert(nest.requirements.end(), others.begin(), others.end());
  }

  Arena& arena_;
  Builder b_;
  bool isHopeful_;
  std::map<const Expr*, const Expr*> originalOf_;
  std::map<const Variable*, const Expr*> probes_;
  std::vector<Variable*> reliedOn_;
};

/// A function of the kernel's parameters, which returns `value` from before the nest.
Function* functionFor(const Function* kernel, const Nest& nest, const Value& value) {
  const Builder b(kernel);
  Value result = clone(value.get());
  const std::vector<Declare*> parameters = outermost<Declare>(nest.block);
  for (const Declare* declare : std::views::reverse(parameters)) {
    if (declare->parent() == nest.block)
      result = substituted(result, declare->variable(), declare->value());
  }
  auto* made = Function::make(kernel->arena(), "",
                              FunctionType::make(kernel->arena(), value->type(),
                                                 kernel->type()->parameters(), false, true));
  made->setLinkage(Linkage::Internal);
  Remapping renamed;
  for (const Variable* parameter : kernel->parameters())
    made->addToParameters(cast<Variable>(cloneNode(parameter, renamed)));
  made->setBody(clone(b.block({b.returning(result)}), renamed));
  return made;
}

/// Whether the loop ends whatever the values that it reads.
bool mustEnd(const Loop* loop, const Expr* condition) {
  if (const Binary* tests = asBinary(condition, And))
    return mustEnd(loop, tests->left()) || mustEnd(loop, tests->right());
  const auto* step = as<Assign>(loop->step());
  const auto* next = as<Binary>(step ? step->value() : nullptr);
  const Binary* test = next && next->op() <= Subtract
                           ? asBinary(condition, next->op() == Add ? Less : Greater)
                           : nullptr;
  return test && isConstant(next->right(), 1) && equalTrees(next->left(), step->target()) &&
         equalTrees(test->left(), step->target()) &&
         !changedVariables(loop->body()).contains(variableOf(step->target()));
}

/// Notes a failure, and goes on with a value that does no harm.
Expr* flagged(const JavaWithin* check, Variable* failed) {
  const Builder b(check);
  Statements steps;
  const Value value = b.let(steps, "position", check->value());
  Value fits = atLeast(value, check->least());
  if (check->limit() && check->least() == 0) {
    // A length is never negative, so one comparison does for both ends.
    Type* natural = IntegerType::make(check->arena(), "unsigned int", 32, false);
    fits = less(convert(natural, value), convert(natural, check->limit()));
  } else if (check->limit()) {
    fits = binary(BitAnd, fits, less(value, check->limit()));
  }
  // A branch that is never taken costs a third of what arithmetic on the outcome does.
  steps.push_back(b.when(logicalNot(fits), {b.assign(failed, binary(BitOr, failed, 1)),
                                            b.assign(value, check->least())}));
  steps.push_back(b.evaluate(value));
  return BlockExpr::make(check->arena(), check->type(), b.block(steps));
}

/// After a failure the values are wrong, and could keep a loop going for ever. Returns
/// `Version::unreadFlag`.
Variable* stopAtFailure(const Block* body, const Nest& surveyed, Variable* failed) {
  std::set<std::string> counted;
  for (const For* loop : collect<For>(surveyed.loop)) {
    if (const Note* note = findNote(loop, kLoopNote)) counted.insert(note->value());
  }
  std::vector<Loop*> endless = collect<Loop>(body);
  Loop* top = endless[0];
  std::erase_if(endless, [&](const Loop* loop) {
    const Note* note = findNote(loop, kLoopNote);
    return !note || counted.contains(note->value()) || mustEnd(loop, loop->condition());
  });
  for (Loop* loop : endless) loop->setCondition(both(equal(failed, 0), loop->condition()));
  const bool leavesTurn = findNode(
      top, [&](Node* node) { return is<Break, Continue>(node) && enclosing<Loop>(node) == top; });
  if (endless.empty() || endless[0] == top || leavesTurn) return nullptr;
  const Builder b(body);
  Variable* own = b.variable(failed->name(), failed->type());
  substitute(top->body(), failed, own);
  top->body()->statements()[0]->insertBefore(b.declare(own, b.truth(false)));
  top->body()->addToStatements(b.assign(failed, binary(BitOr, failed, own)));
  return failed;
}

}  // namespace

bool settleChecks(Kernel& kernel, bool isHopeful) {
  Version& version = kernel.versions.back();
  Block* body = version.run->body();
  const Builder b(body);
  Checks arithmetic = indexArithmeticOf(body);
  std::optional<Survey> survey;
  do {
    survey.emplace(version.run, arithmetic, isHopeful);
  } while (
      std::erase_if(arithmetic, [&](const Expr* each) { return survey->open.contains(each); }) > 0);
  Value all = b.truth(true);
  for (Expr* requirement : survey->nest.requirements) all = both(all, requirement);
  version.guard = functionFor(version.run, survey->nest, all);
  kernel.work = functionFor(version.run, survey->nest, workOf(survey->nest.loop));
  version.mayFail = !survey->open.empty();

  for (const Expr* each : arithmetic) as<Binary>(each)->setWraps(false);
  Variable* failed = b.variable(kFlagName, intType(body->arena()));
  body->statements()[0]->insertBefore(b.declare(failed, b.truth(false)));
  body->addToStatements(b.returning(Value(failed)));
  // Replacing a check copies those inside it, so they go first.
  rewrite<Expr>(body, [&](Expr* expr) -> Expr* {
    if (const Binary* comma = asBinary(expr, Comma); comma && isPure(comma->left()))
      return comma->right();
    const auto* check = as<JavaWithin>(expr);
    if (check == nullptr) return nullptr;
    if (survey->open.contains(check)) return flagged(check, failed);
    const bool keepsLimit = check->limit() && !isPure(check->limit());
    return keepsLimit
               ? Binary::make(body->arena(), check->type(), Comma, check->limit(), check->value())
               : check->value();
  });

  if (version.mayFail) version.unreadFlag = stopAtFailure(body, survey->nest, failed);
  return survey->hasHoped;
}

}  // namespace weft::java
