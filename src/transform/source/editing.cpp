#include "transform/source/editing.h"

#include <fmt/core.h>

#include "analysis/effects/effects.h"
#include "analysis/effects/library.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "pass/report.h"
#include "support/text.h"

namespace weft {
namespace {

using enum BinaryOp;

Convert* implicitly(Type* type, Expr* value) {
  auto* made = Convert::make(value->arena(), unqualified(type), value);
  made->setIsImplicit(true);
  return made;
}

bool liesIn(const Node* node, const SourceRange& range) {
  return !range.hasText() || !node->source().hasText() ||
         (range.begin <= node->source().begin && node->source().end <= range.end);
}

/// Those in the text of `expr`, or that may be.
std::vector<Mention*> mentionsIn(const Expr* expr) {
  std::vector<Mention*> found;
  const Expr* written = expr;
  while (is<Convert>(written) && !written->source().hasText())
    written = as<Convert>(written)->operand();
  const bool isIntact = !findNode(written, [](Node* node) { return node->isChanged(); });
  for (Annotation* annotation : enclosing<Stmt>(expr)->annotations()) {
    if (is<Mention>(annotation) && (!isIntact || liesIn(annotation, written->source())))
      found.push_back(as<Mention>(annotation));
  }
  return found;
}

/// Whether the line above `stmt` is an OpenMP or similar directive, which is dormant in this build.
bool followsDirective(const Stmt* stmt, const Unit* unit) {
  const std::string_view before =
      std::string_view(unit->contents()).substr(0, stmt->source().begin);
  const std::size_t end = before.find_last_not_of(" \t\r\n");
  if (!stmt->source().hasText() || end == std::string::npos) return false;
  const std::string line =
      lowerCase(before.substr(startOfLine(before, end), end + 1 - startOfLine(before, end)));
  return std::ranges::any_of(
      std::array{"pragma omp", "pragma acc", "$omp", "$acc", "gcc$"},
      [&](const char* mark) { return line.find(mark) != std::string::npos; });
}

/// FORMAT, DATA and ENTRY have no place in the IR's list of statements.
bool hidesStatements(std::string_view text) {
  return std::ranges::any_of(split(lowerCase(text), '\n'), [](std::string line) {
    std::erase(line, ' ');
    line.erase(0, line.find_first_not_of("0123456789\t"));
    return startsWithOneOf(line, {"format(", "entry", "include", "#", "!$", "c$"})
               ? line.find("$weft") == std::string::npos
               : line.starts_with("data") && line.find('=') == std::string::npos;
  });
}

/// Fortran is rewritten in whole lines.
bool sharesLineAtTop(const Stmt* stmt, const Unit* unit) {
  while (enclosing<Stmt>(enclosing<Stmt>(stmt)) != nullptr) stmt = enclosing<Stmt>(stmt);
  if (!stmt->source().hasText() || findNote(stmt, kMovedNote)) return false;
  const std::string_view text = unit->contents();
  const auto hasSemicolon = [&](std::size_t offset) {
    const std::size_t start = startOfLine(text, offset);
    return text.substr(start, text.find_first_of("!\n", offset) - start).find(';') !=
           std::string::npos;
  };
  return hasSemicolon(stmt->source().begin) || hasSemicolon(stmt->source().end - 1);
}

bool isPlainFortran(const Node* node) {
  if (const Variable* variable = variableOf(node))
    return !is<RecordType>(variable->type()) || is<Member>(node->parent());
  if (const auto* call = as<Call>(node))
    return mathFunctionOf(call) ||
           (calleeOf(call) && !calleeOf(call)->isLibrary() &&
            std::ranges::all_of(call->arguments(), [](const Expr* argument) {
              return is<AddressOf>(argument) && isScalar(elementOf(argument->type())) &&
                     !is<PointerType>(elementOf(argument->type()));
            }));
  if (const auto* index = as<Index>(node))
    return is<VariableRef>(index->base()) && isScalar(index->type()) && bitsOf(index->type()) > 8 &&
           (!variableOf(index->base())->lowerBounds().empty() ||
            is<ArrayType>(index->base()->type()));
  const Type* type = as<Expr>(node)->type();
  return is<FunctionRef, AddressOf>(node) ||
         (is<IntConstant, FloatConstant, Binary, Unary, Convert, Assign, Select, Temporary, Member>(
              node) &&
          (is<FloatType>(type) || isSignedInteger(type)) && !asBinary(as<Expr>(node), Comma));
}

}  // namespace

Value kept(const Expr* expr) {
  Expr* copy = cloneWithText(expr);
  const bool hasOwnSpelling =
      expr->source().hasText() && !expr->isChanged() && !is<VariableRef>(expr) &&
      !(enclosing<Function>(expr) && isPlainNumber(expr, unitOf(expr))) &&
      (expr->operands().empty() || !expr->operands()[0]->source().hasText() ||
       expr->operands()[0]->source().begin != expr->source().begin);
  // What takes the place of other code takes its range too, so this needs a node around it.
  return hasOwnSpelling ? implicitly(expr->type(), copy) : copy;
}

Value converted(Type* type, const Value& value) {
  type = unqualified(type);
  if (unqualified(value->type()) == type) return value;
  if (is<IntConstant>(value)) return convert(type, value);
  return holdsAllOf(type, value->type()) ? implicitly(type, value)
                                         : Convert::make(type->arena(), type, value);
}

Value offset(const Value& value, std::int64_t amount) {
  const auto* sum = as<Binary>(value);
  const auto added = sum && sum->op() <= Subtract ? constantOf(sum->right()) : std::nullopt;
  const bool isNumber = added && std::abs(*added) < INT16_MAX &&
                        (!sum->right()->source().hasText() || !enclosing<Function>(sum)
                             ? !sum->right()->source().hasText()
                             : isPlainNumber(sum->right(), unitOf(sum)));
  if (!isNumber) return Value(value->parent() ? kept(value) : value) + amount;
  return kept(sum->left()) + (amount + (sum->op() == Add ? *added : -*added));
}

bool isPlainNumber(const Expr* expr, const Unit* unit) {
  if (const auto* conversion = as<Convert>(expr); conversion && !expr->source().hasText())
    return isPlainNumber(conversion->operand(), unit);
  const std::string_view text = expr->isChanged() ? "" : textOf(expr, unit);
  return is<IntConstant>(expr) && text.find_first_not_of("0123456789") == std::string::npos;
}

bool canReplace(const Expr* expr) {
  const Stmt* home = enclosing<Stmt>(expr);
  if (isFortran(unitOf(expr))) {
    if (is<Loop>(home->parent())) home = as<Loop>(home->parent());
    // The action of a logical IF is written with it.
    while (!home->source().hasText() && !home->isChanged() && is<If>(home->parent()->parent()))
      home = enclosing<If>(home);
    return isEditable(home) && canReprint(home);
  }
  const bool isMade = expr->isChanged() && !expr->source().hasText();
  return (expr->source().hasText() || isMade) && !findNote(home, kJoinedNote);
}

void requireReplaceable(const Node* tree, const Variable* variable) {
  for (const NameUse& use : namesUsedIn(tree)) {
    if (use.declaration != declarationOf(variable) || use.name != variable->name()) continue;
    if (!is<VariableRef>(use.site) || roleOf(as<Expr>(use.site)) != Role::Read ||
        !canReplace(as<Expr>(use.site)))
      throw Obstacle{
          fmt::format("'{}' is used where no other value can be written, as in a macro or a type",
                      use.name),
          "", positionOf(use.site)};
  }
}

void replaceUses(Node* tree, const Variable* variable, const std::function<Value()>& make) {
  for (VariableRef* use : collect<VariableRef>(tree)) {
    if (use->variable() != variable) continue;
    const Value value = make();
    auto* sum = as<Binary>(use->parent());
    const bool addsNumber = sum && sum->left() == use && sum->op() <= Subtract &&
                            enclosing<Function>(sum) && isPlainNumber(sum->right(), unitOf(sum)) &&
                            is<IntConstant>(sum->right()) && canReplace(sum);
    if (!addsNumber) use->replaceWith(value);
    if (addsNumber)
      sum->replaceWith(offset(value, *constantOf(sum->right()) * (sum->op() == Add ? 1 : -1)));
  }
}

bool meansTheSameAt(const Expr* expr, const Node* site) {
  std::vector<NameUse> uses = namesUsedIn(expr);
  for (Mention* mention : mentionsIn(expr))
    uses.push_back({mention->name(), mention, lookUp(mention->name(), mention)});
  return std::ranges::all_of(uses, [&](const NameUse& use) {
    const Variable* variable = variableOf(use.site);
    if (variable == nullptr || !variable->isHidden())
      return lookUp(use.name, site) == use.declaration;
    return isFortran(unitOf(site)) && (spellingOf(variable, enclosing<Function>(site)) ||
                                       (is<Block>(use.declaration->parent()) &&
                                        isWithin(site->parent(), use.declaration->parent())));
  });
}

void carryMentions(const Expr* expr, Stmt* to) {
  const bool wasChanged = to->isChanged();
  for (const Mention* mention : mentionsIn(expr)) to->addToAnnotations(cloneWithText(mention));
  to->setChanged(wasChanged);
}

void replaceExpression(Expr* old, Expr* replacement) {
  Stmt* home = enclosing<Stmt>(old);
  const bool wasChanged = home->isChanged();
  for (Annotation* each : home->annotations()) {
    if (is<Mention>(each) && old->source().hasText() && each->source().hasText() &&
        liesIn(each, old->source()))
      each->detach();
  }
  home->setChanged(wasChanged);
  old->replaceWith(replacement);
}

bool isEditable(const Stmt* stmt) {
  const Unit* unit = unitOf(stmt);
  if (enclosing<Versioned>(stmt) || enclosing<Expr>(stmt) || findNote(stmt, kJoinedNote))
    return false;
  if (!is<Block>(stmt->parent()) ||
      (!stmt->source().hasText() && !stmt->isChanged() && !findNote(stmt, kSharedEndNote)))
    return false;
  if (isFortran(unit) && sharesLineAtTop(stmt, unit)) return false;
  for (const Stmt* above = enclosing<Stmt>(stmt); above != nullptr;
       above = enclosing<Stmt>(above)) {
    if (findNote(above, kSealedNote) || findNote(above, kOpenMpNote) ||
        findNote(above, kOnceNote) || findNote(above, kPureNote) || followsDirective(above, unit))
      return false;
    // Fortran's statements may take several in the IR.
    if (isFortran(unit) &&
        (is<Block>(above) ? is<Block>(above->parent()) && !above->isChanged() : !canReprint(above)))
      return false;
  }
  return true;
}

bool isPinned(const Stmt* stmt) {
  const Unit* unit = unitOf(stmt);
  return followsDirective(stmt, unit) || findNode(stmt, [&](Node* node) {
           const auto* note = as<Note>(node);
           if (note && note->name() == kPragmaNote)
             return !note->value().starts_with("weft ") || note->value() == "weft serial";
           if (is<Versioned, For>(node) || isForeign(node) || (note && note->name() == kOpenMpNote))
             return true;
           const bool isOutermostText =
               is<Stmt>(node) && (node == stmt || enclosing<Stmt>(node)->isChanged());
           return isOutermostText && (isFortran(unit) ? hidesStatements(textOf(node, unit))
                                                      : hasDirectives(textOf(node, unit)));
         });
}

bool canReprint(const Stmt* stmt) {
  if (!isFortran(unitOf(stmt))) return true;
  if (const auto counted = asCounted(stmt))
    return !findNode(counted->first, std::not_fn(isPlainFortran)) &&
           !findNode(counted->bound, std::not_fn(isPlainFortran));
  bool isPlain =
      is<Evaluate, If, Declare>(stmt) || (is<Loop>(stmt) && as<Loop>(stmt)->setup().empty());
  forEachChild(stmt, [&](const Node* part) {
    isPlain &= !is<Expr>(part) ||
               !findNode(part, [](Node* node) { return !is<Expr>(node) || !isPlainFortran(node); });
  });
  for (const Block* side : is<If>(stmt) ? stmt->blocks() : std::vector<Block*>()) {
    for (const Stmt* part : side->statements())
      isPlain &= part->source().hasText() || part->isChanged() ||
                 is<Break, Continue, Goto, Label>(part) || canReprint(part);
  }
  return isPlain;
}

void replaceStatement(Stmt* old, const std::function<Statements()>& make) {
  const bool isAtTop = isFortran(unitOf(old)) && is<Function>(old->parent()->parent());
  const bool leavesTrace = isAtTop && !findNote(old, kMovedNote);
  Block* trace = Builder(old).block();
  trace->setSource(old->source());
  old->insertBefore(trace);
  Block* end = Builder(old).block();
  old->insertAfter(end);
  const Statements made = make();
  if (old->parent() == end->parent()) old->detach();
  for (Stmt* stmt : made) {
    end->insertBefore(stmt);
    if (isAtTop && !findNote(stmt, kMovedNote))
      annotate(stmt, Note::make(old->arena(), kMovedNote, ""));
  }
  end->detach();
  if (leavesTrace) return;
  trace->detach();
  // A new statement inherits the comments of the old.
  if (!made.empty() && !made[0]->source().hasText() && !is<Declare>(made[0]) &&
      !is<Declare, DeclareType>(old) && (old->parent() == nullptr || isWithin(old, made[0])))
    made[0]->setSource(trace->source());
}

Statements scoped(const Statements& statements, const Unit* unit) {
  return isFortran(unit) ? Statements{Builder(unit).block(statements)} : statements;
}

Namer::Namer(const Function* function)
    : unit_(function->home()), taken_(identifiersIn(textOf(function->body(), unit_))) {
  for (const std::string& macro : split(unit_->macros(), ' ')) taken_.insert(macro);
  for (const Symbol* symbol : unit_->symbols()) taken_.insert(symbol->name());
  walk(function, [&](Node* node) {
    if (is<Symbol>(node)) taken_.insert(as<Symbol>(node)->name());
    if (is<Mention>(node)) taken_.insert(as<Mention>(node)->name());
    if (is<Label>(node)) taken_.insert(as<Label>(node)->name());
    if (is<DeclareType>(node)) taken_.insert(as<DeclareType>(node)->name());
  });
}

std::string Namer::fresh(const std::string& wish) {
  std::string name = wish;
  for (int number = 2; !taken_.insert(name).second; ++number)
    name = fmt::format("{}_{}", wish, number);
  return name;
}

Variable* Namer::variable(const std::string& wish, Type* type) {
  Variable* made = Builder(unit_).variable(fresh(wish), type);
  // Fortran's printer declares the hidden variables.
  made->setIsHidden(isFortran(unit_));
  return made;
}

bool isSpellable(const Type* type, const Node* site) {
  if (is<PointerType, ArrayType>(type)) {
    return std::ranges::none_of(extentsOf(type), &Variable::isHidden) &&
           isSpellable(elementOf(type), site);
  }
  const auto* record = as<RecordType>(type);
  if (record == nullptr) return is<IntegerType, FloatType, VoidType>(type);
  const std::string& name = record->record()->name();
  return !name.empty() && !lookUp(name, site) && !lookUp("tag " + name, site);
}

bool canRename(const Stmt* declaration, const std::vector<NameUse>& uses) {
  const bool hasText = annotationOf<Declarator>(declaration) ||
                       (is<Declare>(declaration) && declaration->isChanged());
  const auto* type = as<DeclareType>(declaration);
  return hasText && (!type || type->otherNames().empty()) &&
         std::ranges::all_of(uses, [&](const NameUse& use) {
           const Stmt* home = is<Stmt>(use.site) ? as<Stmt>(use.site) : enclosing<Stmt>(use.site);
           // A type follows its extent by itself, and has a mention for it.
           if (use.declaration != declaration || use.site == home)
             return use.declaration != declaration || !is<OpaqueStmt>(home);
           if (is<Mention>(use.site)) return use.site->source().hasText() && home != declaration;
           return is<VariableRef>(use.site) && !enclosing<Versioned>(use.site) &&
                  (findNote(home, kJoinedNote) || use.site->source().hasText() ||
                   use.site->isChanged());
         });
}

void rename(Stmt* declaration, const std::string& name, const std::vector<NameUse>& uses) {
  const bool wasChanged = declaration->isChanged();
  is<Declare>(declaration) ? as<Declare>(declaration)->variable()->setName(name)
                           : as<DeclareType>(declaration)->setName(name);
  declaration->setChanged(wasChanged);
  if (Declarator* shape = annotationOf<Declarator>(declaration)) shape->setChanged(true);
  for (const NameUse& use : uses) {
    if (use.declaration != declaration) continue;
    if (is<Mention>(use.site)) as<Mention>(use.site)->setName(name);
    if (is<VariableRef>(use.site) && use.site->source().hasText()) use.site->setChanged(true);
  }
}

namespace {

Expr* stepping(Variable* counter, std::int64_t step, bool isForFortran) {
  Arena& arena = counter->arena();
  Type* type = unqualified(counter->type());
  if (isForFortran) return Assign::make(arena, type, Value(counter), Value(counter) + step);
  auto* update = Assign::make(arena, type, Value(counter), Value(std::abs(step)).typed(type));
  update->setOp(step > 0 ? Add : Subtract);
  update->setOperationType(type);
  update->setWraps(!isSignedInteger(type));
  update->setYieldsOldValue(std::abs(step) == 1);
  return update;
}

}  // namespace

void setRange(const CountedLoop& counted, Expr* first, Expr* condition, std::int64_t step) {
  Loop* loop = counted.loop;
  const bool isForFortran = isFortran(unitOf(loop));
  if (first != nullptr) counted.first->replaceWith(converted(counted.counter->type(), first).get());
  if (condition != nullptr) loop->condition()->replaceWith(condition);
  if (condition != nullptr && loop->setup().size() > 1) loop->setup()[0]->detach();
  if (step != counted.step)
    loop->step()->replaceWith(stepping(counted.counter, step, isForFortran));
}

Loop* newLoop(Variable* counter, const Value& first, const Value& condition, std::int64_t step,
              const Statements& body) {
  const Builder b(counter);
  Loop* loop = b.whileLoop(condition, body);
  loop->addToSetup(b.declare(counter, converted(counter->type(), first.typed(counter->type()))));
  loop->setStep(stepping(counter, step, counter->isHidden()));
  return loop;
}

Loop* sameLoopAround(const Loop* loop, const Statements& body) {
  Remapping copies;
  auto* copy = cast<Loop>(cloneNodeWithText(loop, copies));
  copy->body()->setStatements(body);
  Remapping counters;
  for (const Stmt* part : loop->setup()) {
    if (is<Declare>(part))
      counters[as<Declare>(part)->variable()] = copies.at(as<Declare>(part)->variable());
  }
  redirectAll(copy->body(), counters);
  return copy;
}

}  // namespace weft
