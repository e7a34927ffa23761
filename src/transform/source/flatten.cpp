// Moves declarations to the function's own block, and dissolves the blocks that are left without
// any. A dependent type reads its extent where it stands, so it stays, and so does what uses it.
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"
#include "transform/source/passes.h"

namespace weft {
namespace {

class Flattener {
 public:
  Flattener(Stmt* scope, Workshop& shop)
      : scope_(scope), shop_(shop), top_(shop.function->body()), uses_(namesUsedIn(top_)) {
    for (const NameUse& use : uses_) meanings_[use.name].insert(use.declaration);
    walk(shop.function, [&](Node* node) {
      if (is<Variable>(node) && node->parent() == shop.function)
        meanings_[as<Variable>(node)->name()].insert(node);
      for (const std::string& name :
           is<Stmt>(node) ? namesDeclaredBy(as<Stmt>(node)) : std::vector<std::string>())
        meanings_[name].insert(node);
    });
  }

  int run() {
    int count = 0;
    for (Stmt* stmt : collect<Stmt>(scope_)) {
      // One in a statement expression is gone once the value around it has become an assignment.
      if (!isWithin(stmt, top_)) continue;
      if (is<Declare, DeclareType>(stmt) && stmt->parent() != top_ && !findNote(stmt, kJoinedNote))
        count += move(stmt) ? 1 : 0;
    }
    for (Block* block : collect<Block>(scope_)) {
      if (!is<Block>(block->parent()) || !isEditable(block) || findNote(block, kSealedNote) ||
          findNote(block, kPhraseNote) || isPinned(block) ||
          std::ranges::any_of(block->statements(), is<Declare, DeclareType>))
        continue;
      replaceStatement(block, [&] { return block->statements(); });
      ++count;
    }
    return count;
  }

 private:
  /// The statement of the function's block that holds `node`.
  Stmt* rootOf(Node* node) const {
    while (node->parent() != top_) node = node->parent();
    return cast<Stmt>(node);
  }

  bool isFree(Stmt* declaration) {
    Stmt* root = rootOf(declaration);
    const auto [known, isNew] = isPinned_.try_emplace(root);
    if (isNew) known->second = isPinned(root);
    const auto* loop = as<Loop>(declaration->parent());
    return !known->second && (loop ? isEditable(loop) && annotationOf<Declarator>(declaration) &&
                                         loop->setup().size() == 1
                                   : isEditable(declaration));
  }

  /// An initializer turns into an assignment, which not every variable can take.
  static bool canMove(const Declare* declare) {
    const Variable* variable = declare->variable();
    const Type* type = variable->type();
    if (!extentsOf(type).empty() || variable->isSpecial() || variable->isHidden()) return false;
    const Expr* value = declare->value();
    if (value == nullptr) return true;
    const bool hasParts = annotationOf<Declarator>(declare) || declare->isChanged();
    const Expr* written =
        is<Convert>(value) && !value->source().hasText() ? value->operands()[0] : value;
    return hasParts && isScalar(type) && !type->isConst() && !variable->isRestrict() &&
           canReplace(written);
  }

  bool move(Stmt* declaration) {
    if (!isFree(declaration)) return false;
    Statements phrase = {declaration};
    for (const Statements& each : is<Block>(declaration->parent())
                                      ? phrasesOf(as<Block>(declaration->parent())->statements())
                                      : std::vector<Statements>()) {
      if (each.back() == declaration) phrase = each;
    }
    Stmt* root = startOfPhrase(rootOf(declaration));
    auto* declare = as<Declare>(declaration);
    Expr* value = declare ? declare->value() : nullptr;
    // The host would take an assignment to an unused variable for a new mistake.
    if (value && std::ranges::count(uses_, declaration, &NameUse::declaration) == 0) return false;
    bool needsName = false;
    for (const Stmt* part : phrase) {
      const auto* type = as<DeclareType>(part);
      if (type ? !extentsOf(type->type()).empty()
               : !is<Declare>(part) || !canMove(as<Declare>(part)) ||
                     (phrase.size() > 1 && as<Declare>(part)->value()))
        return false;
      for (const NameUse& use : namesUsedIn(part)) {
        const bool isInValue = value && (isWithin(use.site, value) ||
                                         (is<Mention>(use.site) && value->source().hasText() &&
                                          use.site->source().begin >= value->source().begin));
        if (!isInValue && use.declaration && isWithin(use.declaration, rootOf(declaration)) &&
            !contains(phrase, use.declaration))
          return false;
      }
      for (const std::string& name : namesDeclaredBy(part)) {
        // The first of its name keeps it, if all the others lie in inner blocks.
        const bool clashes = std::ranges::any_of(meanings_[name], [&](const Node* other) {
          return other != part && (!other || !is<Stmt>(other) || other->parent() == top_ ||
                                   !canYield(as<Stmt>(other)));
        });
        if (clashes && (part != declaration || !canRename(part, uses_))) return false;
        needsName |= clashes;
      }
    }
    if (needsName) {
      const std::string old = namesDeclaredBy(declaration)[0];
      meanings_[old].erase(declaration);
      rename(declaration, shop_.namer().fresh(old), uses_);
    }
    if (value != nullptr) {
      Stmt* assignment = Builder(value).assign(declare->variable(), cloneWithText(value));
      carryMentions(value, assignment);
      assignment->setSource(declare->source());
      const bool wasChanged = declare->parent()->isChanged();
      declare->insertAfter(assignment);
      declare->parent()->setChanged(wasChanged);
      replaceExpression(value, Value(declare->variable()));
      declare->setValue(nullptr);
      std::erase_if(uses_, [&](const NameUse& use) { return !isWithin(use.site, top_); });
      std::ranges::move(namesUsedIn(assignment), std::back_inserter(uses_));
    }
    // In a loop's header, the assignment has the declaration's place in the text.
    Node* owner = declaration->parent();
    const bool keepsText = is<Loop>(owner) && value != nullptr && !owner->isChanged();
    for (Stmt* part : phrase) root->insertBefore(part);
    if (keepsText) owner->setChanged(false);
    return true;
  }

  /// Whether an inner declaration of the same name is sure to get another, and so hide nothing.
  bool canYield(const Stmt* other) const {
    return is<Declare>(other) && canMove(as<Declare>(other)) && isWithin(other, scope_) &&
           canRename(other, uses_);
  }

  Stmt* scope_;
  Workshop& shop_;
  Block* top_;
  std::vector<NameUse> uses_;
  /// What each name may refer to. Null stands for file scope.
  std::map<std::string, std::unordered_set<const Node*>> meanings_;
  std::unordered_map<const Stmt*, bool> isPinned_;
};

}  // namespace

void flatten(Stmt* scope, Workshop& shop) {
  if (isFortran(shop.unit) || Flattener(scope, shop).run() == 0)
    throw Obstacle{"it has no declaration or block that can go"};
}

}  // namespace weft
