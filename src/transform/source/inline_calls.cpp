// Puts the text of a callee where it is called, under names that mean the same there.
#include <fmt/core.h>

#include "analysis/effects/library.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/visit.h"
#include "support/text.h"
#include "transform/inline/inline_call.h"
#include "transform/nest/nest.h"
#include "transform/scalar/scalar.h"
#include "transform/source/passes.h"

namespace weft {
namespace {

class CallInliner {
 public:
  CallInliner(Call* call, Workshop& shop)
      : call_(call),
        callee_(inlinableCallee(call)),
        site_(enclosing<Stmt>(call)),
        shop_(shop),
        b_(call) {}

  void run() {
    checkCallee();
    checkSite();
    Block* body = isFortran(shop_.unit) ? bodyForFortran() : bodyForC();
    const Statements parts = body->statements();
    const auto* only = parts.size() == 1 ? as<Return>(parts[0]) : nullptr;
    const bool isUsed = !is<Evaluate>(call_->parent());
    if (only && only->value() && isUsed && isPure(only->value()) &&
        !holds<Call, Temporary>(only->value()) && holds<VariableRef>(only->value()) &&
        is<Binary>(only->value()) && as<Binary>(only->value())->op() <= BinaryOp::Remainder) {
      replaceExpression(call_, cloneWithText(only->value()));
      carryMentions(only->value(), site_);
      return;
    }
    requireFirstInStatement();
    if (isUsed && (parts.empty() || !is<Return>(parts.back()))) refuse("may end without a value");
    Variable* result =
        isUsed ? shop_.namer().variable(callee_->name() + "_result", call_->type()) : nullptr;
    Statements all = withoutReturns(body, result);
    if (isUsed) all.insert(all.begin(), b_.declare(result));
    if (isUsed) replaceExpression(call_, Value(result));
    replaceStatement(site_, [&] {
      if (isUsed) all.push_back(site_);
      return isUsed ? scoped(all, shop_.unit) : all;
    });
  }

 private:
  [[noreturn]] void refuse(std::string_view why) const {
    throw Obstacle{fmt::format("'{}' {}", callee_->name(), why), "", positionOf(call_)};
  }

  void checkCallee() const {
    const Block* body = callee_->body();
    const std::vector<Stmt*> statements = collect<Stmt>(body);
    if (!shop_.isPicked &&
        std::ranges::count_if(statements, std::not_fn(is<Block>)) > shop_.pass.number("limit"))
      refuse("is too long");
    if (callee_ == shop_.function || findNode(body, [&](Node* node) {
          return is<FunctionRef>(node) && as<FunctionRef>(node)->function() == callee_;
        }))
      refuse("is recursive");
    const bool dependsOnFrame =
        returnsTwice(callee_) || findNode(body, [](Node* node) {
          const std::string name = is<FunctionRef>(node) ? as<FunctionRef>(node)->function()->name()
                                   : is<Mention>(node)   ? as<Mention>(node)->name()
                                                         : "";
          return is<LabelAddress, OpaqueStmt, OpaqueExpr, Assembly>(node) ||
                 name.ends_with("alloca") || name.ends_with("_address") ||
                 name.starts_with("__builtin_apply") || name == "__builtin_constant_p" ||
                 name == "__func__" || (is<Variable>(node) && as<Variable>(node)->isStatic());
        });
    if (dependsOnFrame || !callee_->attributes().empty() || findNote(callee_, kIrregularNote))
      refuse("depends on being a function of its own");
    if (callee_->home() != shop_.unit) refuse("is in another file");
    if (isPinned(body)) refuse("has directives or transformed loops");
    if (isFortran(shop_.unit)) return;
    const bool hasPlainReturns = std::ranges::all_of(collect<Return>(body), [](const Return* exit) {
      const Expr* value = exit->value();
      while (is<Convert>(value) && !value->source().hasText()) value = value->operands()[0];
      return isEditable(exit) && !findNote(exit, kPhraseNote) && (!value || canReplace(value));
    });
    const bool hasPlainLabels = !findNode(
        body, [](Node* node) { return is<Label, Goto>(node) && !isEditable(as<Stmt>(node)); });
    if (!body->source().hasText() || findNote(body, kSealedNote) || !hasPlainReturns ||
        !hasPlainLabels)
      refuse("has text that cannot be copied");
  }

  void checkSite() const {
    if (!isEditable(site_) || findNote(site_, kPhraseNote) || !canReplace(call_) || isPinned(site_))
      refuse("is called in text that cannot change");
    if (isFortran(shop_.unit)) return;
    const auto [begin, end] =
        std::minmax({callee_->body()->source().begin, shop_.function->body()->source().end});
    const std::string_view between =
        std::string_view(shop_.unit->contents()).substr(begin, end - begin);
    const bool isLater = begin != callee_->body()->source().begin;
    if (isLater ? hasDirectives(between) || holds<Mention, Member>(callee_->body())
                : between.find("undef") != std::string::npos)
      refuse("may use macros or types that differ here");
    for (const NameUse& use : namesUsedIn(callee_->body())) {
      const Symbol* symbol = is<FunctionRef>(use.site) ? as<FunctionRef>(use.site)->function()
                                                       : static_cast<Symbol*>(variableOf(use.site));
      const bool isUnseen = symbol && !symbol->name().starts_with("__builtin") &&
                            (symbol->visibleFrom() < 0 ||
                             symbol->visibleFrom() > shop_.function->body()->source().begin);
      if (use.declaration == nullptr && (isUnseen || lookUp(use.name, site_)))
        refuse(fmt::format("uses '{}', which means something else here", use.name));
    }
    const auto isPlain = [&](const Variable* parameter) {
      return isSpellable(parameter->type(), site_) && extentsOf(parameter->type()).empty() &&
             !parameter->name().empty();
    };
    const bool passesAsDeclared = std::ranges::equal(
        call_->arguments(), callee_->parameters(), [](Expr* argument, Variable* parameter) {
          return unqualified(argument->type()) == unqualified(parameter->type());
        });
    if (!std::ranges::all_of(callee_->parameters(), isPlain) ||
        !isSpellable(call_->type(), site_) || !passesAsDeclared || holds<Temporary>(call_) ||
        findNode(callee_->body(), [](Node* node) {
          return is<Declare>(node) && is<Function>(node->parent()->parent()) &&
                 findNote(as<Stmt>(node), kJoinedNote);
        }))
      refuse("has types that cannot be written here");
  }

  /// The call is going to run before the rest of its statement, and its arguments in their order.
  void requireFirstInStatement() const {
    const Node* node = call_;
    for (; node->parent() != site_; node = node->parent()) {
      const auto* parent = as<Expr>(node->parent());
      const bool isOrdered =
          is<Select>(parent) || (is<Binary>(parent) && as<Binary>(parent)->op() >= BinaryOp::And);
      if (!parent || (isOrdered && parent->operands()[0] != node) ||
          asBinary(parent, BinaryOp::Comma))
        refuse("is not called each time that its statement runs");
    }
    if (!is<Evaluate, Declare, Return, If>(site_) ||
        (is<VoidType>(call_->type()) && !is<Evaluate>(call_->parent())) ||
        (is<Declare>(site_) && mentions(call_, as<Declare>(site_)->variable())))
      refuse("is called where no statement can go before");
    const std::vector<Touch> own = shop_.store.touchesOf(call_);
    const auto conflict = [&](const Touch& one, const Touch& other) {
      return (one.isWrite || other.isWrite) && shop_.store.mayOverlap(one, other);
    };
    const auto* store = as<Assign>(node);
    for (const Touch& touch : shop_.store.touchesOf(node)) {
      const bool comesAfter =
          isWithin(call_, touch.site) || (store && touch.site == store->target() && touch.isWrite);
      if (!isWithin(touch.site, call_) && !comesAfter &&
          std::ranges::any_of(own, [&](const Touch& other) { return conflict(touch, other); }))
        refuse(fmt::format("may run before or after '{}' is used", touch.spelling()));
    }
    for (const Expr* argument : call_->arguments()) {
      for (const Expr* other :
           isFortran(shop_.unit) || isPure(argument) ? std::vector<Expr*>() : call_->arguments()) {
        if (other != argument &&
            (!isPure(other) || shop_.store.mayChange(shop_.store.touchesOf(argument), other)))
          refuse("has arguments whose order matters");
      }
    }
  }

  Block* bodyForC() {
    std::vector<Expr*> arguments = call_->arguments();
    for (Expr*& argument : arguments) argument = cloneWithText(argument);
    Block* body = bodyForCall(callee_, arguments, true);
    const Statements parts = body->statements();
    const std::span parameters = std::span(parts).first(arguments.size());
    // It stands at the call while its names are settled.
    const bool wasChanged = site_->parent()->isChanged();
    site_->insertBefore(body);
    std::vector<NameUse> uses = namesUsedIn(body);
    std::erase_if(
        uses, [&](const NameUse& use) { return contains(parameters, enclosing<Stmt>(use.site)); });
    std::set<std::string> atSite;
    for (const NameUse& use : namesUsedIn(site_)) atSite.insert(use.name);
    std::optional<std::string> stuck;
    for (Stmt* stmt : collect<Stmt>(body)) {
      const auto at = std::ranges::find(parameters, stmt);
      if (at != parameters.end() && passDirectly(cast<Declare>(stmt), body, uses)) continue;
      if (at != parameters.end()) carryMentions(call_->arguments()[at - parameters.begin()], stmt);
      for (const std::string& name : namesDeclaredBy(stmt)) {
        if ((is<Declare>(stmt) && as<Declare>(stmt)->variable()->isHidden()) ||
            (!atSite.contains(name) && !lookUp(name, site_)))
          continue;
        canRename(stmt, uses) ? rename(stmt, freshName(name), uses) : void(stuck = name);
      }
    }
    body->detach();
    site_->parent()->setChanged(wasChanged);
    if (stuck) refuse(fmt::format("declares '{}', which is taken here", *stuck));
    for (Label* label : collect<Label>(body)) label->setName(freshName(label->name()));
    for (Goto* jump : collect<Goto>(body)) jump->setChanged(true);
    return body;
  }

  std::string freshName(const std::string& wish) {
    const std::set<std::string> words = identifiersIn(textOf(callee_->body(), shop_.unit));
    for (;;) {
      const std::string name = shop_.namer().fresh(wish);
      if (!words.contains(name) && !findNode(callee_, [&](Node* node) {
            return is<Variable>(node) && as<Variable>(node)->name() == name;
          }))
        return name;
    }
  }

  /// A parameter that is only read needs no copy of a variable that the callee cannot reach.
  bool passDirectly(Declare* parameter, Block* body, const std::vector<NameUse>& uses) const {
    Variable* given = variableOf(parameter->value());
    const Variable* own = parameter->variable();
    const auto isPlainRead = [&](const NameUse& use) {
      return use.declaration != parameter ||
             (is<VariableRef>(use.site) && roleOf(as<Expr>(use.site)) == Role::Read &&
              canReplace(as<Expr>(use.site)));
    };
    // Two parameters with one value could draw a warning, as in `x == x`.
    if (!shop_.store.escapes().isPrivateScalar(given) || given->type() != own->type() ||
        !std::ranges::all_of(uses, isPlainRead) ||
        std::ranges::count_if(call_->arguments(),
                              [&](const Expr* argument) { return mentions(argument, given); }) > 1)
      return false;
    for (VariableRef* use : collect<VariableRef>(body)) {
      if (use->variable() == own) use->setVariable(given);
    }
    parameter->detach();
    return true;
  }

  /// Fortran has no pointers to pass, so its dummies have to dissolve into the actual arguments.
  Block* bodyForFortran() {
    Block* body = bodyForCall(callee_, clone(call_)->arguments());
    const auto* last = as<Return>(body->statements().back());
    if (last == nullptr || collect<Return>(body).size() > 1 || holds<Label, Goto>(body))
      refuse("has jumps");
    for (Variable* local : collect<Variable>(body)) local->setIsHidden(true);
    simplifyScalars(body, Overlap::Possible);
    if (matchShapes(body) > 0) simplifyScalars(body, Overlap::Possible);
    const bool wasChanged = site_->parent()->isChanged();
    site_->insertBefore(body);
    const bool isPlain = !findNode(body, [&](Node* node) {
      if (const auto* local = as<Variable>(node)) return !is<IntegerType, FloatType>(local->type());
      if (const Variable* used = variableOf(node))
        return !isWithin(used, body) && !spellingOf(used, shop_.function) && !used->isHidden();
      return is<Stmt>(node) && !is<Block, Break, Continue, Return>(node) &&
             (!canReprint(as<Stmt>(node)) || findNote(as<Stmt>(node), kOnceNote));
    }) && !findNode(body, [](Node* node) {
      return is<Call>(node) && !mathFunctionOf(as<Call>(node));
    });
    body->detach();
    site_->parent()->setChanged(wasChanged);
    if (!isPlain) refuse("has statements or names that cannot be written here");
    return body;
  }

  Statements withoutReturns(Block* body, Variable* result) {
    Label* end = nullptr;
    const Stmt* last = body->statements().empty() ? nullptr : body->statements().back();
    for (Return* exit : collect<Return>(body)) {
      Statements steps;
      Expr* value = exit->value() ? cloneWithText(exit->value()) : nullptr;
      if (value && result) steps.push_back(b_.assign(result, value));
      if (value && !result && !isPure(value))
        steps.push_back(
            b_.evaluate(Convert::make(value->arena(), VoidType::make(value->arena()), value)));
      if (!steps.empty()) carryMentions(exit->value(), steps[0]);
      if (exit != last && end == nullptr)
        end = Label::make(body->arena(), freshName(callee_->name() + "_end"));
      if (exit != last) steps.push_back(Goto::make(body->arena(), end));
      if (!steps.empty()) steps[0]->setSource(exit->source());
      replaceWithAll(exit, steps);
    }
    const Statements parts = body->statements();
    Statements all =
        std::ranges::any_of(parts, is<Declare, DeclareType>) ? Statements{body} : parts;
    if (end != nullptr) all.push_back(end);
    return all;
  }

  Call* call_;
  Function* callee_;
  Stmt* site_;
  Workshop& shop_;
  Builder b_;
};

}  // namespace

void inlineCalls(Stmt* scope, Workshop& shop) {
  std::optional<Obstacle> obstacle;
  int count = 0;
  // Arguments go first, and what is inlined is not looked into again.
  std::vector<Call*> calls;
  traverse(
      scope, [](Node*) { return Walk::Continue; },
      [&](Node* node) {
        if (is<Call>(node) && !mathFunctionOf(as<Call>(node))) calls.push_back(as<Call>(node));
      });
  for (Call* call : calls) {
    try {
      if (!isWithin(call, shop.function)) continue;
      CallInliner(call, shop).run();
      ++count;
    } catch (const Obstacle& found) {
      if (!obstacle) obstacle = found;
    }
  }
  if (count == 0) throw obstacle.value_or(Obstacle{"it has no call"});
}

}  // namespace weft
