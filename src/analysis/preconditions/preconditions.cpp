#include "analysis/preconditions/preconditions.h"

#include "analysis/effects/library.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {

using enum BinaryOp;

class FactPropagator {
 public:
  FactPropagator(const Function* function, Preconditions& program, Facts entry)
      : function_(function),
        program_(program),
        escapes_(function),
        stable_(std::move(entry)),
        isBlind_(returnsTwice(function)) {}

  Preconditions::Analysed found;

  /// Returns what holds of `result` and the parameters when the function returns a value.
  Facts run(Variable* result = nullptr) {
    result_ = result;
    const Facts entry = stable_;
    const std::vector<Variable*> changed = changedIn(function_->body());
    for (Variable* variable : changed) stable_.forget(variable);
    through(function_->body(), isBlind_ ? Facts() : entry);
    for (Variable* variable : changed) returned_.forget(variable);
    // A return inside an expression or a fast version is not followed.
    const bool isComplete =
        returns_ == collect<Return>(function_).size() && !holds<OpaqueStmt>(function_);
    return isComplete && !returned_.isImpossible() ? returned_ : Facts();
  }

 private:
  bool isTracked(const Variable* variable) const {
    return variable && !isBlind_ && is<IntegerType>(variable->type()) &&
           bitsOf(variable->type()) <= 64 &&
           (escapes_.isPrivateScalar(variable) ||
            (variable->isUnaliased() && !variable->isStatic() && !variable->type()->isVolatile()));
  }

  bool isTracked(const Polynomial& polynomial) const {
    return std::ranges::all_of(polynomial.variables(),
                               [&](const Variable* each) { return isTracked(each); });
  }

  std::optional<Polynomial> valueOf(const Expr* expr) const try {
    const auto value = expr ? polynomialOf(expr) : std::nullopt;
    return value && isTracked(*value) ? value : std::nullopt;
  } catch (const WorkLimit&) {
    return std::nullopt;
  }

  /// With the node that changes it, for each change.
  void forEachChange(const Node* tree, const std::function<void(Variable*, Node*)>& visit) const {
    walk(tree, [&](Node* node) {
      if (is<Variable>(node) && isTracked(as<Variable>(node))) visit(as<Variable>(node), node);
      forEachReference(node, [&](Node* target) {
        if (isTracked(as<Variable>(target)) &&
            !(is<VariableRef>(node) && roleOf(as<Expr>(node)) == Role::Read))
          visit(as<Variable>(target), node->parent());
      });
    });
  }

  std::vector<Variable*> changedIn(const Node* tree) const {
    std::vector<Variable*> changed;
    VariableSet seen;
    forEachChange(tree, [&](Variable* variable, Node*) {
      if (seen.insert(variable).second) changed.push_back(variable);
    });
    return changed;
  }

  /// The new value of the target.
  std::optional<Polynomial> resultOf(const Assign* assign) const {
    auto value = valueOf(assign->value());
    if (assign->op() == None || !value) return value;
    const bool isExact = !assign->wraps() && assign->operationType() == unqualified(assign->type());
    if (!isExact || assign->op() > Subtract) return std::nullopt;
    return variableOf(assign->target()) + *value * (assign->op() == Add ? 1 : -1);
  }

  /// What holds anywhere in `parts`, however often and in whatever order they run.
  Facts throughout(std::initializer_list<const Node*> parts, Facts facts) const {
    for (const Node* part : parts) {
      if (part == nullptr) continue;
      forEachChange(part, [&](Variable* variable, Node* change) {
        const auto value = is<Assign>(change) ? resultOf(as<Assign>(change)) : std::nullopt;
        const auto step = value ? (*value - variable).asConstant() : std::nullopt;
        if (!step) return facts.forget(variable);
        facts.keepIf([&](const Polynomial& fact) {
          return fact.slopeOf(variable) * std::clamp<std::int64_t>(*step, -1, 1) >= 0;
        });
      });
    }
    return facts;
  }

  Facts assuming(const Expr* condition, bool truth, Facts facts) const try {
    if (condition == nullptr) return truth ? facts : Facts::impossible();
    if (!changedIn(condition).empty()) return facts;
    const auto* negation = as<Unary>(condition);
    if (negation && negation->op() == UnaryOp::Not)
      return assuming(negation->operand(), !truth, facts);
    if (const Binary* all = asBinary(condition, truth ? And : Or))
      return assuming(all->right(), truth, assuming(all->left(), truth, facts));
    if (const Binary* any = asBinary(condition, truth ? Or : And))
      return join(assuming(any->left(), truth, facts), assuming(any->right(), truth, facts));
    const Binary* unequal = asBinary(condition, truth ? NotEqual : Equal);
    const auto left = valueOf(unequal ? unequal->left() : condition);
    const auto right = unequal ? valueOf(unequal->right()) : Polynomial();
    Constraints claims;
    if (left && right && left->isAffine() && right->isAffine()) {
      const Polynomial gap = *left - *right;
      if (!unequal && !truth) claims = {gap, gap * -1};
      // "Not equal" says something only at the end of a range.
      if (claims.empty() && facts.imply(gap)) claims = {gap - 1};
      if (claims.empty() && facts.imply(gap * -1)) claims = {-1 - gap};
    } else {
      AffineScope(condition).addCondition(condition, truth, claims);
      std::erase_if(claims, [&](const Polynomial& claim) { return !isTracked(claim); });
    }
    if (!claims.empty() && !facts.allow(claims)) return Facts::impossible();
    for (const Polynomial& claim : claims) facts.add(claim);
    return facts;
  } catch (const WorkLimit&) {
    return facts;
  }

  std::optional<Polynomial> argumentFor(const Variable* parameter, const Expr* argument) const {
    if (parameter->isByReference() && is<AddressOf>(argument))
      argument = as<AddressOf>(argument)->place();
    if (is<Temporary>(argument)) argument = as<Temporary>(argument)->value();
    return unqualified(argument->type()) == unqualified(parameter->type()) ? valueOf(argument)
                                                                           : std::nullopt;
  }

  /// `facts`, and that each parameter of the callee equals its argument, if it has a plain one.
  Facts withArguments(const Call* call, Facts facts) const {
    const std::vector<Variable*> parameters = calleeOf(call)->parameters();
    const std::vector<Expr*> arguments = call->arguments();
    for (std::size_t at = 0; at < std::min(parameters.size(), arguments.size()); ++at) {
      if (const auto value = argumentFor(parameters[at], arguments[at]))
        facts.assign(parameters[at], *value);
    }
    return facts;
  }

  void noteCalls(const Node* tree, const Facts& facts) {
    if (result_ != nullptr) return;
    for (const Call* call : collect<Call>(tree)) {
      const Function* callee = calleeOf(call);
      if (!program_.callers_.contains(callee) || callee == function_) continue;
      Facts entry = withArguments(call, facts);
      for (const Polynomial& fact : Constraints(entry.constraints())) {
        for (Variable* variable : fact.variables()) {
          if (variable->parent() != callee) entry.forget(variable);
        }
      }
      entry.keepIf([&](const Polynomial& fact) {
        return std::ranges::all_of(fact.variables(),
                                   [&](const Variable* each) { return each->parent() == callee; });
      });
      Facts& known = found.entries.try_emplace(callee, Facts::impossible()).first->second;
      known = join(known, entry);
    }
  }

  /// For code whose inner order is not followed.
  Facts past(const Node* tree, Facts facts) {
    if (tree == nullptr) return facts;
    const bool isEntered = holds<Label, Case>(tree);
    facts = throughout({tree}, isEntered ? stable_ : facts);
    noteCalls(tree, facts);
    return facts;
  }

  Facts assigning(Variable* variable, const Expr* value, std::optional<Polynomial> exact,
                  Facts facts) {
    facts = past(value, facts);
    const Function* callee = is<Call>(value) ? calleeOf(as<Call>(value)) : nullptr;
    if (callee && callee != function_ && changedIn(value).empty() &&
        value->type() == callee->type()->result()) {
      const auto& [result, relation] = program_.resultOf(callee);
      if (!relation.constraints().empty()) {
        facts = withArguments(as<Call>(value), facts);
        for (const Polynomial& fact : relation.constraints()) facts.add(fact);
        for (Variable* parameter : callee->parameters()) facts.forget(parameter);
        facts.assign(variable, result);
        facts.forget(result);
        return facts;
      }
    }
    exact ? facts.assign(variable, *exact) : facts.forget(variable);
    return facts;
  }

  Facts evaluating(const Expr* expr, const Facts& facts) {
    if (const Binary* comma = asBinary(expr, Comma))
      return evaluating(comma->right(), evaluating(comma->left(), facts));
    const auto* assign = as<Assign>(expr);
    Variable* target = assign ? variableOf(assign->target()) : nullptr;
    if (!isTracked(target) || (assign->op() != None && !resultOf(assign))) return past(expr, facts);
    return assigning(target, assign->value(), resultOf(assign), facts);
  }

  Facts through(const std::vector<Stmt*>& statements, Facts facts) {
    for (const Stmt* stmt : statements) facts = through(stmt, facts);
    return facts;
  }

  static Facts leaving(const std::vector<Stmt*>& scope, Facts facts) {
    for (const Stmt* stmt : scope) {
      if (is<Declare>(stmt)) facts.forget(as<Declare>(stmt)->variable());
    }
    return facts;
  }

  Facts through(const Stmt* stmt, Facts facts) {
    if (is<Label>(stmt)) facts = stable_;
    if (is<Case>(stmt)) facts = switches_.empty() ? stable_ : join(facts, switches_.back());
    if (result_ == nullptr) found.before[stmt] = facts;
    if (const auto* block = as<Block>(stmt))
      return leaving(block->statements(), through(block->statements(), facts));
    if (const auto* evaluate = as<Evaluate>(stmt)) return evaluating(evaluate->expression(), facts);
    if (const auto* declare = as<Declare>(stmt)) return throughDeclaration(declare, facts);
    if (const auto* branch = as<If>(stmt))
      return throughIf(branch, past(branch->condition(), facts));
    if (const auto* loop = as<Loop>(stmt)) return throughLoop(loop, through(loop->setup(), facts));
    if (const auto* choice = as<Switch>(stmt)) {
      switches_.push_back(past(choice->value(), facts));
      through(choice->body(), Facts::impossible());
      facts = holds<Label>(choice) ? stable_ : throughout({choice->body()}, switches_.back());
      switches_.pop_back();
      return facts;
    }
    if (is<Label, Case>(stmt)) return facts;
    if (const auto* exit = as<Return>(stmt); exit && result_) {
      ++returns_;
      returned_ = join(returned_, assigning(result_, exit->value(), valueOf(exit->value()), facts));
    }
    facts = past(stmt, facts);
    return (stmt->kind().effects & Kind::kJumps) != 0 ? Facts::impossible() : facts;
  }

  Facts throughDeclaration(const Declare* declare, Facts facts) {
    Variable* variable = declare->variable();
    for (Variable* extent :
         is<ArrayType>(variable->type()) ? extentsOf(variable->type()) : std::vector<Variable*>()) {
      // gcc lets an array have no elements.
      if (isTracked(extent) && !extent->isHidden()) facts.add(extent);
    }
    if (!isTracked(variable)) return past(declare, facts);
    facts.forget(variable);
    return assigning(variable, declare->value(), valueOf(declare->value()), facts);
  }

  Facts throughIf(const If* branch, const Facts& facts) {
    const Facts yes = assuming(branch->condition(), true, facts);
    const Facts no = assuming(branch->condition(), false, facts);
    if (yes.isImpossible() != no.isImpossible())
      found.takenSides[branch] = no.isImpossible() ? branch->whenTrue() : branch->whenFalse();
    const Facts first = through(branch->whenTrue(), yes);
    return join(first, through(branch->whenFalse(), no));
  }

  Facts throughLoop(const Loop* loop, const Facts& start) {
    const bool isEntered = findNode(loop, [&](Node* node) {
      return is<Label>(node) || (is<Case>(node) && !isWithin(enclosing<Switch>(node), loop));
    });
    const Facts top =
        throughout({loop->condition(), loop->body(), loop->step()}, isEntered ? stable_ : start);
    past(loop->condition(), top);
    past(loop->step(), top);
    through(loop->body(), loop->testsFirst() ? assuming(loop->condition(), true, top) : top);
    const bool isLeftEarly = holds<Break, OpaqueStmt, OpaqueExpr>(loop);
    return leaving(loop->setup(), isLeftEarly ? top : assuming(loop->condition(), false, top));
  }

  const Function* function_;
  Preconditions& program_;
  Escapes escapes_;
  /// What holds wherever a jump may come from.
  Facts stable_;
  bool isBlind_;
  Variable* result_ = nullptr;
  Facts returned_ = Facts::impossible();
  std::size_t returns_ = 0;
  std::vector<Facts> switches_;
};

Preconditions::Preconditions(const Unit* unit) {
  const std::vector<Function*> functions = definedFunctions(unit);
  for (const Function* function : functions) {
    const bool isOwn = function->linkage() == Linkage::Internal ||
                       (unit->isWholeProgram() && function->name() != "main");
    if (isOwn && !findNote(function, "hidden uses") && function->attributes().empty() &&
        unit->omission().empty())
      callers_[function];
  }
  std::set<std::string> hiddenNames;
  for (const Symbol* symbol : unit->symbols()) {
    // Attributes such as `alias` and `cleanup` name functions too.
    for (const Variable* variable : collect<Variable>(symbol))
      hiddenNames.merge(identifiersIn(variable->attributes()));
    hiddenNames.merge(identifiersIn(symbol->attributes()));
    for (const Mention* mention : collect<Mention>(symbol)) hiddenNames.insert(mention->name());
    for (const FunctionRef* use : collect<FunctionRef>(symbol)) {
      const auto callers = callers_.find(use->function());
      if (callers == callers_.end()) continue;
      const bool isCalled = is<Call>(use->parent()) && as<Call>(use->parent())->callee() == use;
      if (!isCalled || !is<Function>(symbol) || symbol == use->function()) {
        callers_.erase(callers);
      } else if (!contains(callers->second, symbol)) {
        callers->second.push_back(as<Function>(symbol));
      }
    }
  }
  std::erase_if(callers_,
                [&](const auto& entry) { return hiddenNames.contains(entry.first->name()); });
}

Facts Preconditions::entryOf(const Function* function) {
  // A cycle of calls finds nothing here.
  if (!entries_.try_emplace(function).second || !callers_.contains(function))
    return entries_[function];
  Facts entry = Facts::impossible();
  for (const Function* caller : callers_.at(function)) {
    const Analysed& calls = analysisOf(caller);
    const auto found = calls.entries.find(function);
    entry = join(entry, found == calls.entries.end() ? Facts() : found->second);
  }
  const Escapes escapes(function);
  for (Variable* parameter : function->parameters()) {
    if (!escapes.isPrivateScalar(parameter) && !parameter->isUnaliased()) entry.forget(parameter);
  }
  return entries_[function] = entry.isImpossible() ? Facts() : entry;
}

const Preconditions::Analysed& Preconditions::analysisOf(const Function* function) {
  if (!analysed_.contains(function) && function->body() != nullptr) {
    FactPropagator propagator(function, *this, entryOf(function));
    propagator.run();
    analysed_[function] = std::move(propagator.found);
  }
  return analysed_[function];
}

const Preconditions::Result& Preconditions::resultOf(const Function* function) {
  Type* type = function->type()->result();
  if (results_.contains(function)) return results_[function];
  Variable* value = Builder(function).variable("result", type);
  results_[function] = {value, {}};
  if (function->body() && !function->isReplaceable() && is<IntegerType>(type) && bitsOf(type) <= 64)
    results_[function].facts = FactPropagator(function, *this, {}).run(value);
  return results_[function];
}

Facts Preconditions::before(const Stmt* stmt) {
  const auto& known = analysisOf(enclosing<Function>(stmt)).before;
  const auto found = known.find(stmt);
  return found == known.end() ? Facts() : found->second;
}

Block* Preconditions::takenSideOf(const If* branch) {
  const auto& known = analysisOf(enclosing<Function>(branch)).takenSides;
  const auto found = known.find(branch);
  return found == known.end() ? nullptr : found->second;
}

bool returnsTwice(const Function* function) {
  return findNode(function, [](Node* node) {
    const Function* callee = is<FunctionRef>(node) ? as<FunctionRef>(node)->function() : nullptr;
    return callee && (callee->name().ends_with("setjmp") ||
                      isOneOf(callee->name(), {"vfork", "getcontext"}) ||
                      callee->attributes().find("returns_twice") != std::string::npos);
  });
}

}  // namespace weft
