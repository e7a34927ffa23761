// Changes to code that is to be written back into the user's text: what the text allows, and how to
// make them so that it is kept.
#pragma once

#include <set>

#include "analysis/counted_loop.h"
#include "analysis/effects/names.h"
#include "ir/source_text.h"

namespace weft {

// ---- Expressions ----

/// A copy with its text. The builder will not fold a constant that the user spelled with a name.
Value kept(const Expr* expr);
/// A conversion that keeps the text of its operand.
Value converted(Type* type, const Value& value);
/// `value + amount`, merged with a number that `value` already adds.
Value offset(const Value& value, std::int64_t amount);
/// Whether `expr` is a number written as digits, or made by Weft.
bool isPlainNumber(const Expr* expr, const Unit* unit);

/// Whether another expression can be written in place of `expr`.
bool canReplace(const Expr* expr);
/// Throws Obstacle unless that holds of every use of `variable` in `tree`.
void requireReplaceable(const Node* tree, const Variable* variable);
/// Replaces each use by what `make` returns.
void replaceUses(Node* tree, const Variable* variable, const std::function<Value()>& make);

/// Whether each name in the text of `expr` means the same at `site`.
bool meansTheSameAt(const Expr* expr, const Node* site);
/// Gives `to` the mentions that belong to the text of `expr`.
void carryMentions(const Expr* expr, Stmt* to);

/// Replaces `old`, and forgets the mentions in its text.
void replaceExpression(Expr* old, Expr* replacement);

// ---- Statements ----

/// Whether `stmt` stands in a list that can change, with a text of its own.
bool isEditable(const Stmt* stmt);
/// Whether the text of `stmt` has to stay as and where it is, as with directives in it.
bool isPinned(const Stmt* stmt);
/// Whether Fortran's printer can write the expressions of `stmt`. Always true of C.
bool canReprint(const Stmt* stmt);

/// Puts what `make` returns, which may hold `old`, where that stands. The rest of its phrase stays.
void replaceStatement(Stmt* old, const std::function<Statements()>& make);
inline void removeStatement(Stmt* old) {
  replaceStatement(old, [] { return Statements(); });
}
/// `statements` as a list in which their declarations can be written: for Fortran, a BLOCK.
Statements scoped(const Statements& statements, const Unit* unit);

// ---- Names ----

/// Hands out names that a function does not use yet.
class Namer {
 public:
  explicit Namer(const Function* function);

  std::string fresh(const std::string& wish);
  /// A variable that is not declared yet.
  Variable* variable(const std::string& wish, Type* type);

 private:
  const Unit* unit_;
  std::set<std::string> taken_;
};

/// Whether C can name `type` at `site`.
bool isSpellable(const Type* type, const Node* site);

/// `uses` are all those of the declaration's scope.
bool canRename(const Stmt* declaration, const std::vector<NameUse>& uses);
void rename(Stmt* declaration, const std::string& name, const std::vector<NameUse>& uses);

// ---- Loops ----

/// Gives a loop another range. A null part stays as it is.
void setRange(const CountedLoop& loop, Expr* first, Expr* condition, std::int64_t step);
/// A new loop that declares its counter.
Loop* newLoop(Variable* counter, const Value& first, const Value& condition, std::int64_t step,
              const Statements& body);
/// A copy of the header with its text, around other statements.
Loop* sameLoopAround(const Loop* loop, const Statements& body);

}  // namespace weft
