// Dead-code elimination over all three kinds of effect: a declaration or a type is needed only if
// a needed statement reads it.
#include "analysis/dataflow/liveness.h"
#include "analysis/effects/library.h"
#include "ir/queries.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/source/leftovers.h"
#include "transform/source/passes.h"

namespace weft {
namespace {

bool isRemovable(const Stmt* stmt) {
  return isEditable(stmt) && !isPinned(stmt) && !findNote(stmt, kSharedEndNote);
}

/// Whether a block is empty because of macros that expand to nothing.
bool isForOtherBuilds(const Block* block) {
  const Unit* unit = unitOf(block);
  return block->statements().empty() && !block->isChanged() &&
         std::ranges::any_of(identifiersIn(textOf(block, unit)), [&](const std::string& word) {
           return contains(split(unit->macros(), ' '), word);
         });
}

/// Whether `condition` comes out as it does because of a macro or an enumerator.
bool isSetting(const Expr* condition) {
  return findNode(condition, [&](Node* node) {
    return is<IntConstant>(node) && !isFortran(unitOf(node)) &&
           (!node->source().hasText() ? !node->isChanged()
                                      : !isPlainNumber(as<Expr>(node), unitOf(node)));
  });
}

/// Starts from the statements that show, and follows what they read.
class Sweeper {
 public:
  Sweeper(Stmt* scope, const Store& store, const std::function<bool(const Node*)>& isChosen)
      : scope_(scope), store_(store), isChosen_(isChosen), function_(enclosing<Function>(scope)) {}

  int run() {
    for (const NameUse& use : namesUsedIn(function_->body()))
      uses_[homeOf(use.site)].push_back(use);
    for (const Stmt* stmt : collect<Stmt>(function_->body())) {
      if (homeOf(stmt) == stmt && !isQuiet(stmt)) pending_.push_back(stmt);
      if (!is<Block>(stmt)) continue;
      for (const Statements& phrase : phrasesOf(as<Block>(stmt)->statements())) {
        for (const Stmt* part : phrase.size() > 1 ? phrase : Statements()) company_[part] = phrase;
      }
    }
    while (!pending_.empty()) {
      const Stmt* next = pending_.back();
      pending_.pop_back();
      if (needed_.insert(next).second) followReads(next);
    }
    return sweep(scope_);
  }

 private:
  /// The statement that stands in a list and holds `node`, other than within its blocks.
  static const Stmt* homeOf(const Node* node) {
    const Node* home = node;
    for (; node->parent() != nullptr && !is<Function>(node->parent()); node = node->parent()) {
      if (is<Expr>(node->parent()) ||
          (home == node && !(is<Stmt>(node) && is<Block>(node->parent()))))
        home = node->parent();
    }
    return is<Stmt>(home) ? as<Stmt>(home) : homeOf(home->parent());
  }

  bool isOwn(const Variable* variable) const {
    return variable && !variable->isStatic() && !variable->isByReference() &&
           !variable->storage() && !store_.escapes().hasAddressTaken(variable) &&
           (!isChosen_ || isChosen_(declarationOf(variable)));
  }

  /// Whether `stmt` itself does nothing but set local variables, which it is then recorded for.
  bool isQuiet(const Stmt* stmt) {
    if (is<Function>(stmt->parent()) || !isWithin(stmt, scope_) ||
        (stmt == scope_ && !is<Evaluate, Loop, If>(stmt)))
      return false;
    if (!findNote(stmt, kJoinedNote) &&
        (!isEditable(stmt) || (stmt->blocks().empty() && !isRemovable(stmt))))
      return false;
    if (is<Declare, DeclareType, Label>(stmt) && isChosen_ && !isChosen_(stmt) &&
        !findNote(stmt, kJoinedNote))
      return false;
    const auto counted = asCounted(stmt);
    // `(void)x;` is there to be unused.
    const auto* evaluate = as<Evaluate>(stmt);
    const auto isDiscard = [](Node* node) {
      return is<Convert>(node) && is<VoidType>(as<Expr>(node)->type());
    };
    if (std::ranges::any_of(stmt->blocks(), isForOtherBuilds)) return false;
    if (evaluate
            ? findNode(evaluate, isDiscard) || (isChosen_ && !is<Assign>(evaluate->expression()))
            : !is<Declare, DeclareType, Label>(stmt) &&
                  (isChosen_ ||
                   !(is<If, Block>(stmt) || (counted && !disturbanceOf(*counted, store_)))))
      return false;
    if (const auto* declare = as<Declare>(stmt);
        declare && !declare->variable()->attributes().empty())
      return false;
    bool isQuiet = true;
    forEachChild(stmt, [&](const Node* part) {
      if (is<Block>(stmt) || is<Block>(part)) return;
      isQuiet &= !holds<BlockExpr>(part) && !findNode(part, [](Node* node) {
        return is<Call>(node) && !mathFunctionOf(as<Call>(node));
      });
      for (const Touch& touch : store_.touchesOf(part)) {
        if (!touch.isWrite) continue;
        isQuiet &= touch.reach == Touch::Reach::Variable &&
                   (isOwn(touch.variable) || is<Declare>(touch.site));
        writers_[touch.variable].push_back(stmt);
      }
    });
    return isQuiet && !(is<Declare>(stmt) && (as<Declare>(stmt)->variable()->isSpecial() ||
                                              as<Declare>(stmt)->variable()->type()->isVolatile()));
  }

  void followReads(const Stmt* stmt) {
    if (!is<Function>(stmt->parent())) pending_.push_back(homeOf(stmt->parent()));
    for (const Stmt* part : company_[stmt]) pending_.push_back(part);
    for (const NameUse& use : uses_[stmt]) {
      if (is<Stmt>(use.declaration)) pending_.push_back(homeOf(use.declaration));
      // A tag may be declared before it is defined.
      for (const Stmt* other : use.isOfType() && is<Block>(use.declaration->parent())
                                   ? as<Block>(use.declaration->parent())->statements()
                                   : Statements()) {
        if (is<DeclareType>(other) && contains(namesDeclaredBy(other), use.name))
          pending_.push_back(other);
      }
      const Variable* variable = is<Declare>(use.declaration)
                                     ? as<Declare>(use.declaration)->variable()
                                     : as<Variable>(use.declaration);
      const auto* update = as<Assign>(use.site->parent());
      if (is<VariableRef>(use.site) && roleOf(as<Expr>(use.site)) == Role::Written && update &&
          update->op() == BinaryOp::None)
        continue;
      std::ranges::copy(std::exchange(writers_[variable], {}), std::back_inserter(pending_));
    }
    walk(stmt, [&](Node* node) {
      if (is<Goto>(node)) pending_.push_back(homeOf(as<Goto>(node)->label()));
      if (is<LabelAddress>(node)) pending_.push_back(homeOf(as<LabelAddress>(node)->label()));
      return node == stmt ? !is<Block>(stmt) : !is<Block>(node) || enclosing<Expr>(node) != nullptr;
    });
  }

  int sweep(Stmt* stmt) {
    if (is<Block>(stmt->parent()) && !needed_.contains(stmt) &&
        (findNote(stmt, kJoinedNote) || isRemovable(stmt))) {
      const bool isTrace = is<Block>(stmt) && stmt->isChanged() && isFortran(store_.unit()) &&
                           is<Function>(stmt->parent()->parent());
      if (!isTrace) removeStatement(stmt);
      return isTrace ? 0 : 1;
    }
    int count = 0;
    const bool hadElse = is<If>(stmt) && !as<If>(stmt)->whenFalse()->statements().empty();
    for (Stmt* part : is<Block>(stmt) ? as<Block>(stmt)->statements() : Statements())
      count += sweep(part);
    for (Block* block : stmt->blocks()) count += sweep(block);
    if (hadElse && as<If>(stmt)->whenFalse()->statements().empty() && !isPinned(stmt) &&
        canReplace(as<If>(stmt)->condition()))
      stmt->setChanged(true);
    return count;
  }

  Stmt* scope_;
  const Store& store_;
  const std::function<bool(const Node*)>& isChosen_;
  Function* function_;
  std::unordered_map<const Stmt*, std::vector<NameUse>> uses_;
  std::unordered_map<const Variable*, std::vector<const Stmt*>> writers_;
  std::unordered_map<const Stmt*, Statements> company_;
  std::unordered_set<const Stmt*> needed_;
  std::vector<const Stmt*> pending_;
};

/// Whether what `stmt` assigns is overwritten on every path before it is read.
bool isOverwritten(const Stmt* stmt, const Workshop& shop, const std::set<std::string>& mentioned) {
  const Assign* assign = assignmentOf(stmt);
  const Variable* target = assign ? variableOf(assign->target()) : nullptr;
  return shop.store.escapes().isPrivateScalar(target) && !mentioned.contains(target->name()) &&
         isPure(assign->value()) && !holds<Call>(assign->value()) && !isLiveAfter(stmt, target);
}

/// Whether control never reaches `stmt`, and all that follows it up to the next label can go too.
/// The host cannot see as far, and would miss a `return` or a first value.
bool canDropUnreachable(const Stmt* stmt, Workshop& shop) {
  if (!shop.preconditions.before(stmt).isImpossible()) return false;
  for (const If* above = enclosing<If>(stmt); above != nullptr; above = enclosing<If>(above)) {
    if (isSetting(above->condition())) return false;
  }
  const Statements all = as<Block>(stmt->parent())->statements();
  const auto at = std::ranges::find(all, stmt);
  const bool followsJump = at != all.begin() && (at[-1]->kind().effects & Kind::kJumps) != 0;
  return std::all_of(at, std::find_if(at, all.end(), is<Label, Case>), [&](const Stmt* next) {
    return !is<Declare>(next) && !holds<Label, Case>(next) && isRemovable(next) &&
           (followsJump || !holds<Return, Break, Continue, Goto, Call>(next));
  });
}

/// Removes what the preconditions rule out, and stores that never count.
int prune(Stmt* scope, Workshop& shop) {
  std::set<std::string> mentioned;
  for (const Mention* mention : collect<Mention>(shop.function)) mentioned.insert(mention->name());
  int count = 0;
  shop.preconditions.before(scope);
  for (Stmt* stmt : collect<Stmt>(scope)) {
    if (!isWithin(stmt, shop.function) || !is<Block>(stmt->parent()) ||
        is<Declare, DeclareType>(stmt) || findNote(stmt, kPhraseNote))
      continue;
    auto* branch = as<If>(stmt);
    Block* live = branch && isPure(branch->condition()) && !holds<Call>(branch->condition()) &&
                          !isSetting(branch->condition())
                      ? shop.preconditions.takenSideOf(branch)
                      : nullptr;
    const Stmt* dead = !live                        ? stmt
                       : live == branch->whenTrue() ? branch->whenFalse()
                                                    : branch->whenTrue();
    const bool isUnreachable = canDropUnreachable(stmt, shop);
    if (!(live || isUnreachable || isOverwritten(stmt, shop, mentioned)) ||
        holds<Label, Case>(dead) || !isRemovable(stmt))
      continue;
    const Statements rest = live ? live->statements() : Statements();
    if (live && (findNote(live, kSealedNote) || !std::ranges::all_of(rest, [](const Stmt* part) {
                   return isEditable(part) || findNote(part, kJoinedNote);
                 })))
      continue;
    const bool needsScope = std::ranges::any_of(rest, is<Declare, DeclareType>);
    replaceStatement(stmt,
                     [&] { return needsScope ? Statements{Builder(stmt).block(rest)} : rest; });
    ++count;
  }
  return count;
}

}  // namespace

int removeUnusedCode(Stmt* scope, const Store& store,
                     const std::function<bool(const Node*)>& isChosen) {
  return Sweeper(scope, store, isChosen).run();
}

void eliminateDeadCode(Stmt* scope, Workshop& shop) {
  int count = prune(scope, shop);
  if (isWithin(scope, shop.function))
    count += removeUnusedCode(
        scope, Store(shop.function, shop.context.analyses.get<CallEffects>(shop.context.unit)));
  if (count == 0) throw Obstacle{"all of it may have an effect"};
}

}  // namespace weft
