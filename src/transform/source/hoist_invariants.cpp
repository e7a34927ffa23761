// Loop-invariant code motion. Declarations of dependent types stay: their extents may change.
#include "analysis/effects/library.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/source/passes.h"

namespace weft {
namespace {

using enum BinaryOp;

class Hoister {
 public:
  Hoister(Loop* loop, Workshop& shop)
      : loop_(loop), shop_(shop), touches_(shop.store.touchesOf(loop)) {
    std::erase_if(touches_, [](const Touch& touch) { return !touch.isWrite; });
    const auto counted = asCounted(loop);
    canGuard_ = counted && isDeadAfter(loop, counted->counter, shop.store.escapes()) &&
                !mentions(counted->first, counted->counter) &&
                meansTheSameAt(counted->bound, loop) && !usesAny(shop.unit, {"feenableexcept"});
  }

  void run() {
    for (Stmt* stmt : loop_->body()->statements()) {
      if (is<Declare>(stmt)) moveDeclaration(as<Declare>(stmt));
    }
    visit(loop_->body());
    if (before_.empty())
      throw Obstacle{"nothing in it is both invariant and safe to compute early"};
    for (Stmt* stmt : before_) stmt->detach();
    surround(loop_, before_, {}, needsGuard_, shop_);
  }

 private:
  bool isInvariant(const Expr* expr) {
    if (!isPure(expr) || holds<Temporary, Aggregate, StringConstant, LabelAddress>(expr) ||
        shop_.store.mayChange(touches_, expr) || !meansTheSameAt(expr, loop_) ||
        std::ranges::any_of(shop_.store.touchesOf(expr), &Touch::isWrite))
      return false;
    if (isHarmless(expr)) return true;
    if (!canGuard_ || !isSureToRun(expr, loop_->body()->statements()[0], shop_.store)) return false;
    return needsGuard_ = true;
  }

  /// It stands directly before the loop until the end, so that its name can be looked up.
  void place(Stmt* declaration) {
    startOfPhrase(loop_)->insertBefore(declaration);
    before_.push_back(declaration);
  }

  void moveDeclaration(Declare* declare) {
    const Variable* variable = declare->variable();
    if (isFortran(shop_.unit) || !declare->value() ||
        !shop_.store.escapes().isPrivateScalar(variable) || !isEditable(declare) ||
        findNote(declare, kPhraseNote) || !extentsOf(variable->type()).empty() ||
        std::ranges::count(touches_, variable, &Touch::variable) > 1 ||
        mentions(declare->value(), variable))
      return;
    const std::vector<NameUse> uses = namesUsedIn(shop_.function);
    const bool clashes =
        lookUp(variable->name(), loop_) ||
        std::ranges::any_of(uses,
                            [&](const NameUse& use) {
                              return use.name == variable->name() && use.declaration != declare;
                            }) ||
        findNode(shop_.function, [&](Node* node) {
          return node != declare && is<Stmt>(node) &&
                 contains(namesDeclaredBy(as<Stmt>(node)), variable->name());
        });
    const auto isAtHand = [&](const NameUse& use) {
      return !is<Mention>(use.site) || lookUp(use.name, loop_) == use.declaration;
    };
    if ((clashes && !canRename(declare, uses)) ||
        !std::ranges::all_of(namesUsedIn(declare), isAtHand) || !isInvariant(declare->value()))
      return;
    if (clashes) rename(declare, shop_.namer().fresh(variable->name()), uses);
    std::erase_if(touches_, [&](const Touch& touch) { return touch.site == declare; });
    place(declare);
  }

  bool isWorthHoisting(const Expr* expr) const {
    const bool computes = (is<Binary>(expr) && as<Binary>(expr)->op() < Less) || is<Call>(expr) ||
                          (is<Index, Member>(expr) && isLoad(expr));
    // Fortran's subscripts hide the subtraction of a lower bound.
    const bool isWritten = !isFortran(shop_.unit) || !enclosing<Index>(expr);
    return computes && isWritten && is<IntegerType, FloatType>(expr->type()) &&
           holds<VariableRef>(expr) && !findNode(expr, isBitField) &&
           !is<Case, Variable>(enclosing<Annotated>(expr)) && !enclosing<Variable>(expr) &&
           canReplace(expr) &&
           !(is<Declare>(expr->parent()) && as<Declare>(expr->parent())->variable()->isHidden() &&
             !isFortran(shop_.unit));
  }

  void visit(Node* node) {
    auto* expr = as<Expr>(node);
    if (is<Stmt>(node) && !is<Block>(node) && is<Block>(node->parent()) &&
        !isEditable(as<Stmt>(node)))
      return;
    if (expr == nullptr || !isWorthHoisting(expr) || !isInvariant(expr))
      return forEachChild(node, [&](Node* child) { visit(child); });
    const Builder b(expr);
    Variable* holder = shop_.namer().variable("invariant", expr->type());
    Declare* declare = b.declare(holder, kept(expr));
    carryMentions(expr, declare);
    place(declare);
    // A macro may have copies of it, which share one piece of text.
    for (Expr* same : collect<Expr>(loop_->body())) {
      if (isWithin(same, loop_) && equalTrees(same, expr) && isWorthHoisting(same) &&
          isEditable(statementOf(same)))
        replaceExpression(same, Value(holder));
    }
  }

  static const Stmt* statementOf(const Node* node) {
    const Stmt* stmt = enclosing<Stmt>(node);
    return is<Block>(stmt->parent()) ? stmt : enclosing<Stmt>(stmt);
  }

  Loop* loop_;
  Workshop& shop_;
  /// The writes in the loop.
  std::vector<Touch> touches_;
  bool canGuard_;
  bool needsGuard_ = false;
  Statements before_;
};

}  // namespace

bool isSureToRun(const Expr* expr, const Stmt* first, const Store& store) {
  const Node* node = expr;
  for (; is<Expr>(node->parent()); node = node->parent()) {
    const auto* parent = as<Expr>(node->parent());
    if ((is<Select>(parent) || asBinary(parent, And) || asBinary(parent, Or)) &&
        parent->operands()[0] != node)
      return false;
  }
  const Node* home = node->parent();
  if (!is<Evaluate, Declare, If, Return>(home) || home->parent() != first->parent()) return false;
  const Statements all = cast<Block>(first->parent())->statements();
  return std::none_of(
      std::ranges::find(all, first), std::ranges::find(all, home) + 1, [&](const Stmt* stmt) {
        const Node* part = stmt == home ? node : stmt;
        return holds<Break, Continue, Goto, ComputedGoto, Return>(part) ||
               std::ranges::count(store.touchesOf(part), Touch::Reach::Everything, &Touch::reach) >
                   0;
      });
}

void surround(Loop* loop, const Statements& before, const Statements& after, bool isGuarded,
              Workshop& shop) {
  If* guard = nullptr;
  if (isGuarded) {
    const CountedLoop counted = *asCounted(loop);
    const Value test = binary(mirrored(counted.test), kept(counted.bound),
                              converted(counted.bound->type(), kept(counted.first)));
    Constraints never;
    AffineScope(test).addCondition(test, false, never);
    if (counted.trips().value_or(0) == 0 && shop.preconditions.before(loop).allow(never)) {
      guard = Builder(loop).when(test, {});
      carryMentions(counted.first, guard);
      carryMentions(counted.bound, guard);
    }
  }
  replaceStatement(loop, [&] {
    Statements all = before;
    all.push_back(loop);
    all.insert(all.end(), after.begin(), after.end());
    if (guard == nullptr) return scoped(all, shop.unit);
    guard->whenTrue()->setStatements(all);
    return Statements{guard};
  });
}

void hoistInvariants(Stmt* stmt, Workshop& shop) {
  const Node* entrance = findNode(stmt, [&](Node* node) {
    return is<Label>(node) || (is<Case>(node) && !isBoundWithin(node, stmt));
  });
  if (entrance != nullptr) throw Obstacle{"a jump may lead into it", "", positionOf(entrance)};
  if (findNote(stmt, kPhraseNote) || !canReprint(stmt))
    throw Obstacle{"its text cannot be taken apart"};
  Hoister(cast<Loop>(stmt), shop).run();
}

}  // namespace weft
