// Expressions, declarations and the heads of statements.
#include "emit/rewrite/c_rewriter.h"

#include <fmt/core.h>

#include "analysis/effects/names.h"
#include "ir/queries.h"
#include "ir/source_text.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {
namespace {

bool isOwnChange(const Node* node) {
  if (const auto* note = as<Note>(node)) return note->name() == kOpenMpNote;
  return node->isChanged() && (!is<Annotation>(node) || is<Mention, Declarator>(node));
}

std::string nameIn(const Annotation* word) {
  return is<Mention>(word) ? as<Mention>(word)->name()
                           : namesDeclaredBy(cast<Stmt>(word->parent())).back();
}

}  // namespace

bool differsFromText(const Node* node) { return findNode(node, isOwnChange) != nullptr; }

CRewriter::CRewriter(const Function* function, const Layout& layout, Guard guarded, bool keepsLines)
    : function_(function),
      text_(function->home()->contents()),
      layout_(layout),
      guarded_(std::move(guarded)),
      keepsLines_(keepsLines) {
  markDirty(function->body());
  const std::vector<std::string> macros = split(function->home()->macros(), ' ');
  for (const std::string& name : identifiersIn(textOf(function->body(), function->home())))
    printer_.reserve(name);
  for (const std::string& name : macros) printer_.reserve(name);
  walk(function, [&](Node* node) {
    const Symbol* symbol = is<FunctionRef>(node) ? as<FunctionRef>(node)->function()
                                                 : static_cast<Symbol*>(variableOf(node));
    if (symbol && !(is<Variable>(symbol) && as<Variable>(symbol)->isHidden()))
      printer_.reserve(symbol->name());
    if (is<Mention>(node)) printer_.reserve(as<Mention>(node)->name());
    if (const auto* note = as<Note>(node); note && note->name() == kSpentPragmaNote)
      spentPragmas_[node->source().begin] = {node->source().begin, node->source().end, ""};
    if (node->source().end > text_.size())
      throw InputError(positionOf(node), "the text is too short");
    if (!is<Stmt>(node) || !node->source().hasText()) return;
    if (is<Block>(node->parent())) survivors_.insert(node->source().begin);
    if (step_.empty() && !is<Label>(node)) step_ = layout_.indentationAt(node->source().begin);
  });
  if (step_.empty()) step_ = "  ";
  printer_.textFor = [this, macros](const Expr* expr) {
    const auto text = !expr->isChanged() && expr->source().hasText() ? patched(expr) : std::nullopt;
    const Symbol* named =
        is<Member>(expr) ? as<Member>(expr)->field() : static_cast<Symbol*>(variableOf(expr));
    if (!text && named && contains(macros, named->name()))
      throw InputError(positionOf(expr), fmt::format("'{}' is also a macro", named->name()));
    return text;
  };
}

bool CRewriter::markDirty(const Node* node) {
  bool isDirty = isOwnChange(node);
  forEachChild(node, [&](const Node* child) { isDirty |= markDirty(child); });
  if (isDirty) dirty_.insert(node);
  return isDirty;
}

std::string CRewriter::body() {
  const Block* body = function_->body();
  return statement(body, layout_.indentationAt(body->source().end - 1));
}

std::string CRewriter::copy(unsigned begin, unsigned end) const {
  std::map<unsigned, Edit> edits(words_.lower_bound(begin), words_.lower_bound(end));
  edits.insert(spentPragmas_.lower_bound(begin), spentPragmas_.lower_bound(end));
  std::string text;
  for (const auto& [offset, edit] : edits) {
    if (offset < begin || edit.end > end) continue;
    text += text_.substr(begin, offset - begin) + edit.text;
    begin = edit.end;
  }
  return text + text_.substr(begin, end - begin);
}

/// The text of an unchanged node with its changed parts put in, if they each have a place in it.
std::optional<std::string> CRewriter::patched(const Node* node) {
  std::vector<Edit> edits;
  std::vector<SourceRange> kept;
  bool isCovered = true;
  if (isDirty(node))
    forEachChild(node,
                 [&](const Node* child) { isCovered = isCovered && addEdits(child, edits, kept); });
  // A macro may use its argument many times, and then all must change alike.
  std::ranges::sort(edits);
  edits.erase(std::unique(edits.begin(), edits.end()), edits.end());
  std::string text;
  unsigned next = node->source().begin;
  for (const Edit& edit : edits) {
    const auto isHit = [&](const SourceRange& range) {
      return range.begin < edit.end && edit.begin < range.end;
    };
    if (edit.begin < next || edit.end > node->source().end || std::ranges::any_of(kept, isHit))
      return std::nullopt;
    text += copy(next, edit.begin) + edit.text;
    next = edit.end;
  }
  return isCovered ? std::optional(text + copy(next, node->source().end)) : std::nullopt;
}

/// Returns false if the changes at `node` need a larger piece of text than its own.
bool CRewriter::addEdits(const Node* node, std::vector<Edit>& edits,
                         std::vector<SourceRange>& kept) {
  const SourceRange& range = node->source();
  if (is<Annotation>(node)) return true;
  if (is<Stmt>(node) && range.hasText()) {
    if (isDirty(node)) edits.push_back(editFor(as<Stmt>(node)));
    return true;
  }
  if (is<VariableRef>(node) && !isDirty(node)) kept.push_back(range);
  const std::pair before(edits.size(), kept.size());
  bool isCovered = !node->isChanged() ||
                   (is<Variable>(node) && annotationOf<Declarator>(cast<Stmt>(node->parent())));
  forEachChild(node,
               [&](const Node* child) { isCovered = isCovered && addEdits(child, edits, kept); });
  if (isCovered || !is<Expr>(node) || !range.hasText()) return isCovered;
  edits.resize(before.first);
  kept.resize(before.second);
  edits.push_back(inSlot(as<Expr>(node)));
  return true;
}

Edit CRewriter::editFor(const Stmt* stmt) {
  const SourceRange& range = stmt->source();
  const auto* block =
      is<Stmt>(stmt->parent()) && !is<Block>(stmt->parent()) ? as<Block>(stmt) : nullptr;
  const bool isBraced = is<Block>(stmt) && layout_.isBraced(as<Block>(stmt));
  const std::string indentation = layout_.indentationAt(isBraced ? range.end - 1 : range.begin);
  if (text_[range.end - 1] == ',' && !annotationOf<Declarator>(stmt))
    throw InputError(positionOf(stmt), "a statement stands where only a declarator can");
  Edit edit{range.begin, range.end, ""};
  if (block && !isBraced && block->isChanged() && !canGoWithoutBraces(block)) {
    // The brace goes on the line of the head, unless a comment or a directive ends that.
    const std::string_view head = withoutTrailing(std::string_view(text_).substr(0, range.begin));
    const bool isFree =
        head.find_first_of("#/", startOfLine(head, head.size())) == std::string::npos;
    const SourceRange& owner = block->parent()->source();
    const std::string outer = owner.hasText() ? layout_.indentationAt(owner.begin) : indentation;
    const bool takesLine = !isFree && layout_.startsLine(range.begin);
    if (isFree || takesLine) edit.begin = isFree ? head.size() : startOfLine(text_, range.begin);
    edit.text = (isFree ? " " : takesLine ? outer : "") + braced(block, outer);
  } else {
    edit.text = statement(stmt, indentation);
    if (edit.text.starts_with('#') && !layout_.startsLine(range.begin))
      edit.text.insert(0, "\n" + indentation);
  }
  if (edit.text.find("#line") != std::string::npos && is<Versioned>(stmt)) return edit;
  if (keepsLines_ && std::ranges::count(edit.text, '\n') !=
                         std::ranges::count(text_.substr(edit.begin, edit.end - edit.begin), '\n'))
    edit.text += lineMarkerFor(stmt, true);
  return edit;
}

/// A new expression where an old one stood. The text around it may hold casts and macros that the
/// IR does not show.
Edit CRewriter::inSlot(const Expr* expr) {
  const SourceRange& range = expr->source();
  const std::string_view before = withoutTrailing(std::string_view(text_).substr(0, range.begin));
  const auto after =
      static_cast<unsigned>(std::min(text_.find_first_not_of(" \t\r\n", range.end), text_.size()));
  const char next = text_[after];
  const Node* context = expr->parent();
  while (is<Convert>(context) && !context->source().hasText()) context = context->parent();
  const Expr* callee = is<Call>(context) ? as<Call>(context)->callee() : nullptr;
  const bool isInCall =
      callee && callee->source().hasText() && callee->source().end < context->source().end;
  const std::string_view head = withoutTrailing(before.substr(0, before.size() - 1));
  const bool isGrouped =
      before.ends_with('(') && next == ')' && !head.empty() && !isIdentifierCharacter(head.back());
  // Parentheses are not needed around a name.
  if (isGrouped && is<VariableRef>(expr) && is<Binary>(context) &&
      context->source().begin < before.size() && after < context->source().end)
    return {static_cast<unsigned>(before.size() - 1), after + 1, expression(expr, nullptr)};
  if (isGrouped || (before.ends_with('[') && next == ']'))
    return {range.begin, range.end, expression(expr, enclosing<Stmt>(expr))};
  const bool mayBeInMacro = (before.ends_with('(') || before.ends_with(',')) &&
                            (next == ',' || next == ')') && !is<Stmt>(context) && !isInCall;
  const bool isPlain = context->source().hasText() && !mayBeInMacro && !before.ends_with(')');
  return {range.begin, range.end, expression(expr, isPlain ? context : nullptr)};
}

std::string CRewriter::expression(const Expr* expr, const Node* context) {
  const std::string text = printer_.operandOf(expr, context);
  additions_ += text + "\n";
  return text;
}

std::string CRewriter::statement(const Stmt* stmt, const std::string& indentation,
                                 std::optional<Company> company) {
  std::map<unsigned, Edit> words;
  walk(stmt, [&](Node* node) {
    if (is<Mention, Declarator>(node) && node->isChanged() && node->source().hasText())
      words.try_emplace(node->source().begin, node->source().begin, node->source().end,
                        nameIn(as<Annotation>(node)));
    return isDirty(node);
  });
  std::swap(words, words_);
  std::string text;
  // The drop-ins leave OpenMP off in the user's code.
  for (const std::string& directive :
       keepsLines_ ? std::vector<std::string>() : notesOn(stmt, kOpenMpNote))
    text += fmt::format("#pragma omp {}\n{}", directive, indentation);
  text += unadorned(stmt, indentation, company);
  std::swap(words, words_);
  return text;
}

std::string CRewriter::unadorned(const Stmt* stmt, const std::string& indentation,
                                 std::optional<Company> company) {
  const SourceRange& range = stmt->source();
  const auto* block = as<Block>(stmt);
  if (!range.hasText()) return fromIr(stmt, indentation);
  const std::string own =
      layout_.indentationAt(block && layout_.isBraced(block) ? range.end - 1 : range.begin);
  if (annotationOf<Declarator>(stmt))
    return reindented(declaration(stmt, company), own, indentation);
  if (const auto text = stmt->isChanged() ? std::nullopt : patched(stmt))
    return reindented(*text, own, indentation);
  if (findNote(stmt, kPhraseNote) ||
      (!block && !is<Versioned>(stmt) && hasDirectives(textOf(stmt, function_->home())) &&
       !stmt->isChanged()))
    throw InputError(positionOf(stmt), "the changed code shares its text with other code");
  if (block && !layout_.isBraced(block) && !is<Block>(block->parent()) && canGoWithoutBraces(block))
    return statement(block->statements()[0], indentation);
  return fromIr(stmt, indentation);
}

/// One declarator. Without `company`, it keeps the one it had.
std::string CRewriter::declaration(const Stmt* stmt, std::optional<Company> company) {
  const SourceRange& range = stmt->source();
  const Declarator* shape = annotationOf<Declarator>(stmt);
  if (shape->specifiers() > range.begin || shape->specifiersEnd() < shape->specifiers() ||
      shape->specifiersEnd() > shape->end() || shape->end() < range.begin ||
      shape->end() > range.end)
    throw InputError(positionOf(stmt), "a source range does not fit the text");
  const bool isFirst = shape->specifiers() == range.begin;
  if (!company) company = {!isFirst, text_[range.end - 1] == ','};
  std::string text;
  if (!isFirst && !company->isContinuation)
    text = fmt::format("{} ", withoutTrailing(copy(shape->specifiers(), shape->specifiersEnd())));
  if (const auto whole = stmt->isChanged() ? std::nullopt : patched(stmt)) {
    text += whole->substr(0, whole->size() - 1);
  } else {
    const auto* declare = as<Declare>(stmt);
    const Expr* value = !declare           ? nullptr
                        : declare->value() ? declare->value()
                                           : declare->variable()->initializer();
    text += withoutTrailing(copy(range.begin, shape->end()));
    if (value != nullptr) text += " = " + expression(value, stmt);
  }
  return text + (company->isContinued ? "," : ";");
}

std::string CRewriter::branch(const If* choice, const std::string& indentation) {
  const std::string head = fmt::format("if ({})", expression(choice->condition(), choice));
  const Statements otherwise = choice->whenFalse()->statements();
  if (otherwise.empty()) return head + bodyOf(choice->whenTrue(), indentation);
  const std::string first =
      fmt::format("{} {} else ", head, braced(choice->whenTrue(), indentation));
  return first + (otherwise.size() == 1 && is<If>(otherwise[0])
                      ? statement(otherwise[0], indentation)
                      : braced(choice->whenFalse(), indentation));
}

std::string CRewriter::fromIr(const Stmt* stmt, const std::string& indentation) {
  if (const auto* block = as<Block>(stmt)) return braced(block, indentation);
  if (const auto* choice = as<If>(stmt)) return branch(choice, indentation);
  if (const auto* label = as<Label>(stmt)) return label->name() + ":";
  if (const auto* choice = as<Switch>(stmt))
    return fmt::format("switch ({}) {}", expression(choice->value(), stmt),
                       braced(choice->body(), indentation));
  if (const auto* versioned = as<Versioned>(stmt)) {
    const Statements original = versioned->original()->statements();
    return guarded_(versioned, original.size() == 1 ? statement(original[0], indentation)
                                                    : braced(versioned->original(), indentation));
  }
  const auto* loop = as<Loop>(stmt);
  if (loop == nullptr) {
    const std::string text = printer_.statement(stmt, indentation);
    if (text.find(CPrinter::kOriginal) != std::string::npos)
      throw InputError(positionOf(stmt), "a versioned loop lies inside other changed code");
    additions_ += text;
    return text.substr(indentation.size(), text.size() - indentation.size() - 1);
  }
  std::vector<std::string> setup;
  for (const auto& [part, company] : written(loop->setup())) {
    if (!setup.empty() && !company.isContinuation)
      throw InputError(positionOf(stmt), "the loop has too many declarations");
    setup.push_back(statement(part, indentation, company));
  }
  const std::string test = loop->condition() ? expression(loop->condition(), loop) : "";
  if (!loop->testsFirst())
    return fmt::format("do {} while ({});", braced(loop->body(), indentation), test);
  const std::string head =
      setup.empty() && !loop->step() && !test.empty()
          ? fmt::format("while ({})", test)
          : fmt::format("for ({} {}; {})", setup.empty() ? ";" : join(setup, " "), test,
                        loop->step() ? expression(loop->step(), loop) : "");
  return head + bodyOf(loop->body(), indentation);
}

}  // namespace weft
