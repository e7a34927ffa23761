#include "transform/source/leftovers.h"

#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

/// Compilers do not count it as a use if a variable is only assigned or updated.
bool isRealUse(const NameUse& use) {
  // A word of inactive code has no text.
  if (const auto* mention = as<Mention>(use.site)) return mention->source().file != nullptr;
  const auto* expr = as<VariableRef>(use.site);
  if (expr == nullptr || roleOf(expr) != Role::Written) return true;
  const Assign* assign = enclosing<Assign>(expr);
  const Node* user = assign ? assign->parent() : nullptr;
  while (asBinary(as<Expr>(user), BinaryOp::Comma)) user = user->parent();
  return !is<Evaluate, Loop>(user) || enclosing<Expr>(user) ||
         (is<Loop>(user) && isWithin(expr, as<Loop>(user)->condition()));
}

/// The declarations, parameters and labels that nothing uses.
std::vector<Node*> unusedIn(const Function* function) {
  std::unordered_set<const Node*> used;
  for (const NameUse& use : namesUsedIn(function->body())) {
    if (isRealUse(use)) used.insert(use.declaration);
  }
  walk(function, [&](Node* node) {
    if (is<Goto, LabelAddress>(node))
      forEachReference(node, [&](Node* target) { used.insert(target); });
  });
  std::vector<Node*> unused;
  walk(function, [&](Node* node) {
    const bool isParameter = is<Variable>(node) && node->parent() == function;
    if ((isParameter || is<Declare, DeclareType, Label>(node)) && !used.contains(node))
      unused.push_back(node);
  });
  return unused;
}

std::map<Symbol*, int> staticsUsedIn(const Node* tree) {
  std::map<Symbol*, int> counts;
  walk(tree, [&](Node* node) {
    forEachReference(node, [&](Node* target) {
      if (is<Variable, Function>(target) && as<Symbol>(target)->linkage() == Linkage::Internal &&
          target != tree)
        ++counts[as<Symbol>(target)];
    });
  });
  return counts;
}

struct StaticUses {
  explicit StaticUses(const Unit* unit) {
    for (const Symbol* user : unit->symbols()) {
      for (const auto& [symbol, count] : staticsUsedIn(user)) counts[symbol] += count;
      for (const Mention* mention : collect<Mention>(user)) mentioned.insert(mention->name());
    }
  }

  std::unordered_map<const Symbol*, int> counts;
  std::set<std::string> mentioned;
};

/// Whether the text names `function` nowhere but in its definition and in the bodies of functions.
bool isOnlyCalled(const Function* function) {
  const Unit* unit = function->home();
  std::string_view text = unit->contents();
  std::vector<SourceRange> bodies = {function->source()};
  for (const Function* each : definedFunctions(unit)) bodies.push_back(each->body()->source());
  for (std::size_t at = text.find(function->name()); at != std::string::npos;
       at = text.find(function->name(), at + 1)) {
    const std::size_t end = at + function->name().size();
    const bool isWord =
        identifiersIn(text.substr(at - (at > 0 ? 1 : 0), end - at + 2)).contains(function->name());
    const std::string_view before = text.substr(0, at);
    const bool isInComment = before.rfind("/*") + 1 > before.rfind("*/") + 1 ||
                             before.find("//", startOfLine(text, at)) != std::string::npos;
    if (isWord && !isInComment && std::ranges::none_of(bodies, [&](const SourceRange& body) {
          return body.begin <= at && at < body.end;
        }))
      return false;
  }
  return true;
}

/// A variable that is only ever assigned draws fewer warnings than one that is never named.
bool isAssigned(const Node* unused) {
  const auto* declare = as<Declare>(unused);
  return declare && findNode(declare->parent(),
                             [&](Node* node) { return variableOf(node) == declare->variable(); });
}

}  // namespace

Leftovers::Leftovers(Function* function, PassContext& context)
    : function_(function), context_(context) {
  if (isFortran(context.unit) || context.unit->gaps().empty()) return;
  context.analyses.get<StaticUses>(context.unit);
  for (const Node* unused : unusedIn(function)) wasUnused_[unused] = isAssigned(unused);
  outerUses_ = staticsUsedIn(function);
}

void Leftovers::useOnce(Symbol* symbol) {
  const Builder b(symbol);
  auto* variable = as<Variable>(symbol);
  Expr* name = variable
                   ? Value(variable).get()
                   : FunctionRef::make(symbol->arena(), pointerTo(as<Function>(symbol)->type()),
                                       as<Function>(symbol));
  Stmt* use = b.evaluate(Convert::make(symbol->arena(), VoidType::make(symbol->arena()), name));
  Stmt* declaration = as<Stmt>(symbol->parent());
  const bool isInHeader = declaration && is<Loop>(declaration->parent());
  Block* block = isInHeader    ? as<Loop>(declaration->parent())->body()
                 : declaration ? as<Block>(declaration->parent())
                               : function_->body();
  if (block == nullptr || findNote(block, kSealedNote) || enclosing<Versioned>(block)) return;
  // After the run of declarations, as C89 wants.
  const Statements all = block->statements();
  const auto start = declaration && !isInHeader ? std::ranges::find(all, declaration) : all.begin();
  const auto next = std::find_if(start, all.end(), [&](const Stmt* stmt) {
    return !is<Declare, DeclareType>(stmt) ||
           (stmt != declaration && contains(namesDeclaredBy(stmt), symbol->name()));
  });
  next == all.end() ? block->addToStatements(use) : startOfPhrase(*next)->insertBefore(use);
}

void Leftovers::clearAway() {
  if (isFortran(context_.unit) || context_.unit->gaps().empty() ||
      findNote(function_->body(), kSealedNote))
    return;
  const auto newlyUnused = [&] {
    std::vector<Node*> unused = unusedIn(function_);
    std::erase_if(unused, [&](const Node* node) {
      const auto old = wasUnused_.find(node);
      return (old != wasUnused_.end() && old->second == isAssigned(node)) ||
             enclosing<Versioned>(node);
    });
    return unused;
  };
  std::vector<Node*> unused = newlyUnused();
  while (!unused.empty() &&
         removeUnusedCode(function_->body(),
                          Store(function_, context_.analyses.get<CallEffects>(context_.unit)),
                          [&](const Node* node) { return contains(unused, node); }) > 0)
    unused = newlyUnused();
  for (Node* node : unused) {
    Variable* variable = is<Declare>(node) ? as<Declare>(node)->variable() : as<Variable>(node);
    if (variable != nullptr && !variable->isHidden() && !variable->name().empty() &&
        !variable->type()->isVolatile())
      useOnce(variable);
  }

  auto& uses = context_.analyses.get<StaticUses>(context_.unit);
  for (const auto& [symbol, count] : staticsUsedIn(function_)) uses.counts[symbol] += count;
  for (const auto& [symbol, count] : outerUses_) uses.counts[symbol] -= count;
  for (Symbol* symbol : context_.unit->symbols()) {
    if (!outerUses_.contains(symbol) || uses.counts[symbol] > 0) continue;
    auto* callee = as<Function>(symbol);
    const bool canGo =
        callee && callee->body() && callee->source().hasText() &&
        !findNote(callee, kAnnouncedNote) && callee->attributes().empty() &&
        !findNote(callee, "hidden uses") && !uses.mentioned.contains(callee->name()) &&
        !hasDirectives(textOf(callee, context_.unit)) &&
        std::ranges::all_of(staticsUsedIn(callee),
                            [&](const auto& use) { return uses.counts[use.first] > use.second; }) &&
        isOnlyCalled(callee);
    if (!canGo) {
      useOnce(symbol);
      ++uses.counts[symbol];
      continue;
    }
    for (const auto& [used, count] : staticsUsedIn(callee)) uses.counts[used] -= count;
    callee->setBody(nullptr);
    callee->addToAnnotations(Note::make(callee->arena(), kRemovedNote, ""));
  }
}

}  // namespace weft
