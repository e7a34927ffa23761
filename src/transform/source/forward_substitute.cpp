// Replaces a scalar by the expression that it was given, for as long as no store changes either.
// The declarations in between do not stop it, unless they give a name another meaning.
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "transform/source/passes.h"

namespace weft {
namespace {

using enum BinaryOp;

constexpr std::size_t kLargestRepeated = 8;

const Node* userOf(const Expr* use) {
  const Node* user = use->parent();
  while (is<Convert>(user)) user = user->parent();
  return user;
}

/// In some places the host would find an expression suspicious that a variable hid from it.
bool wouldDrawWarning(const Expr* value, const Expr* use) {
  const Node* user = userOf(use);
  const auto* operation = as<Binary>(user);
  const auto* assign = as<Assign>(user);
  const bool isNarrowed =
      use->parent() != user && !holdsAllOf(as<Expr>(use->parent())->type(), use->type());
  if (!holds<VariableRef>(value)) {
    const bool isSum = operation && operation->op() <= Multiply &&
                       std::ranges::all_of(operation->operands(), holds<VariableRef>);
    const bool isStored = (assign && assign->op() <= Subtract && !isBitField(assign->target())) ||
                          is<Declare, Return>(user);
    return isNarrowed || !(isSum || isStored);
  }
  if (assign && holds<VariableRef>(assign->target()) && equalTrees(assign->target(), value))
    return true;
  if (is<Switch>(user)) return true;
  const bool isTest = is<If, Loop, Select>(user) ||
                      (is<Unary>(user) && as<Unary>(user)->op() != UnaryOp::Negate) ||
                      (operation && operation->op() >= Less);
  if (!isTest)
    return !is<VariableRef>(value) && is<Binary>(value) && as<Binary>(value)->op() >= Less;
  // Both sides of a comparison must not come out the same.
  const bool isOnBothSides =
      operation && std::ranges::any_of(freeVariables(value), [&](const Variable* each) {
        return mentions(operation, each);
      });
  return isOnBothSides ||
         !(is<VariableRef>(value) ||
           (is<Binary>(value) && as<Binary>(value)->op() <= Subtract && operation));
}

class Substituter {
 public:
  Substituter(Workshop& shop, const Stmt* definition, Variable* variable, const Expr* value,
              bool isOnlyUse)
      : shop_(shop),
        definition_(definition),
        variable_(variable),
        value_(value),
        isOnlyUse_(isOnlyUse) {}

  int count = 0;

  /// Returns whether the value is still good afterwards.
  bool through(std::span<Stmt* const> statements) {
    const auto last = std::find_if(statements.rbegin(), statements.rend(),
                                   [&](const Stmt* stmt) { return mentions(stmt, variable_); });
    return std::all_of(statements.begin(), last.base(), [&](Stmt* stmt) { return through(stmt); });
  }

 private:
  bool disturbs(const std::vector<Touch>& touches) const {
    return shop_.store.mayChange(touches, value_) ||
           shop_.store.mayChange(touches, Value(variable_));
  }

  bool through(Stmt* stmt) {
    if (holds<Label>(stmt) ||
        findNode(stmt, [&](Node* node) { return is<Case>(node) && !isBoundWithin(node, stmt); }))
      return false;
    std::vector<Touch> touches = shop_.store.touchesOf(stmt);
    if (!disturbs(touches)) return replaceIn(stmt), true;
    if (const auto* branch = as<If>(stmt);
        branch && !disturbs(shop_.store.touchesOf(branch->condition()))) {
      replaceIn(branch->condition());
      for (const Block* side : branch->blocks()) through(side->statements());
    }
    // The store of an assignment comes after all that it reads.
    if (const Assign* assign = assignmentOf(stmt);
        assign && variableOf(assign->target()) != variable_) {
      touches.pop_back();
      if (!disturbs(touches)) replaceIn(stmt);
    }
    return false;
  }

  void replaceIn(Node* tree) {
    const bool isCheap = isHarmless(value_) && collect<Expr>(value_).size() <= kLargestRepeated;
    std::vector<VariableRef*> uses = collect<VariableRef>(tree);
    std::erase_if(uses, [&](const VariableRef* use) { return use->variable() != variable_; });
    const auto isFit = [&](const VariableRef* use) {
      const Stmt* home = enclosing<Stmt>(use);
      const Stmt* listed = is<Block>(home->parent()) ? home : enclosing<Stmt>(home);
      const bool isAsOften = isOnlyUse_ && enclosing<Loop>(use) == enclosing<Loop>(definition_);
      return (isCheap || isAsOften) && roleOf(use) == Role::Read && canReplace(use) &&
             isEditable(listed) && !findNote(listed, kOpenMpNote) && !enclosing<Variable>(use) &&
             !is<VoidType>(as<Expr>(use->parent()) ? as<Expr>(use->parent())->type() : nullptr) &&
             !isAcrossDirective(use) &&
             meansTheSameAt(value_, home->blocks().empty() || is<If>(home)
                                        ? static_cast<const Node*>(use)
                                        : home->blocks()[0]) &&
             (isFortran(shop_.unit) || !wouldDrawWarning(value_, use));
    };
    // The copies of a macro's argument go together.
    for (VariableRef* use : uses) {
      const auto sharesText = [&](const VariableRef* other) {
        return other != use && use->source().hasText() &&
               other->source().begin == use->source().begin &&
               enclosing<Stmt>(other) == enclosing<Stmt>(use);
      };
      if (!isFit(use) || std::ranges::any_of(uses, sharesText)) continue;
      carryMentions(value_, enclosing<Stmt>(use));
      use->replaceWith(kept(value_));
      ++count;
    }
  }

  bool isAcrossDirective(const VariableRef* use) const {
    const auto [begin, end] = std::minmax({definition_->source().begin, use->source().begin});
    return begin > 0 &&
           hasDirectives(std::string_view(shop_.unit->contents()).substr(begin, end - begin));
  }

  Workshop& shop_;
  const Stmt* definition_;
  Variable* variable_;
  const Expr* value_;
  bool isOnlyUse_;
};

}  // namespace

void forwardSubstitute(Stmt* scope, Workshop& shop) {
  std::unordered_map<const Variable*, int> reads;
  for (const VariableRef* use : collect<VariableRef>(shop.function))
    reads[use->variable()] += roleOf(use) == Role::Read ? 1 : 0;
  int count = 0;
  for (const Stmt* stmt : collect<Stmt>(scope)) {
    const Assign* assign = assignmentOf(stmt);
    const auto* declare = as<Declare>(stmt);
    Variable* variable = declare  ? declare->variable()
                         : assign ? variableOf(assign->target())
                                  : nullptr;
    const Expr* value = declare ? declare->value() : assign ? assign->value() : nullptr;
    if (!value || !shop.store.escapes().isPrivateScalar(variable) || !isPure(value) ||
        mentions(value, variable) ||
        holds<Call, Temporary, Aggregate, StringConstant, LabelAddress>(value) ||
        findNode(value, isBitField) ||
        !(is<IntegerType, FloatType>(variable->type()) || is<VariableRef>(value)) ||
        value->type() != unqualified(variable->type()) || !isEditable(stmt) || !canReprint(stmt) ||
        !canReplace(is<Convert>(value) && !value->source().hasText() ? value->operands()[0]
                                                                     : value))
      continue;
    const Statements all = cast<Block>(stmt->parent())->statements();
    Substituter substituter(shop, stmt, variable, value, reads[variable] == 1);
    substituter.through({std::ranges::find(all, stmt) + 1, all.end()});
    count += substituter.count;
  }
  if (count == 0) throw Obstacle{"no value in it reaches a use unchanged"};
}

}  // namespace weft
