#include "frontend/c/layout.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Stmt.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <fmt/core.h>

#include "ir/queries.h"
#include "ir/walk.h"

namespace weft {

using clang::Lexer;
using clang::SourceLocation;
using llvm::dyn_cast;
using llvm::isa;

namespace {

void setText(Node* node, unsigned begin, unsigned end) {
  SourceRange range = node->source();
  range.begin = begin;
  range.end = end;
  node->setSource(range);
}

void addNote(Annotated* node, std::string_view name, const std::string& value = "") {
  node->addToAnnotations(Note::make(node->arena(), name, value));
}

class LayoutRecorder {
 public:
  LayoutRecorder(const clang::ASTContext& context, const Origins& origins, const Observations& seen)
      : context_(context), sources_(context.getSourceManager()), origins_(origins), seen_(seen) {}

  std::string run(Function* function, const clang::FunctionDecl* definition) {
    for (const auto& [expr, source] : origins_.expressions) addText(expr, source);
    std::string gaps;
    for (const auto& [block, source] : origins_.blocks) {
      const std::string line = isWithin(block, function) ? layOut(block, source) : "";
      if (line.empty()) addNote(block, kSealedNote);
      gaps += line;
    }
    for (const Loop* loop : collect<Loop>(function)) {
      const std::vector<Phrase> setup = phrasesOf(loop->setup());
      if (isPlain(origins_.sources.at(loop)->getBeginLoc())) std::ranges::for_each(setup, settle);
    }
    if (!gaps.empty() && definition->getBeginLoc().isFileID())
      setText(function, offsetOf(definition->getBeginLoc()), function->body()->source().end);
    if (definition->getPreviousDecl() != nullptr || definition->getMostRecentDecl() != definition)
      addNote(function, kAnnouncedNote);
    return gaps;
  }

 private:
  /// The statements that one piece of text stands for.
  struct Phrase {
    std::vector<Stmt*> statements;
    unsigned begin = 0;
    unsigned end = 0;
    /// Whether they have to share it because one macro makes them all.
    bool isFromMacro = false;
  };

  bool isPlain(SourceLocation place) const {
    return place.isFileID() && sources_.isWrittenInMainFile(place);
  }
  unsigned offsetOf(SourceLocation place) const { return sources_.getFileOffset(place); }
  unsigned endOf(SourceLocation token) const {
    return offsetOf(token) + Lexer::MeasureTokenLength(token, sources_, context_.getLangOpts());
  }
  std::optional<clang::Token> after(SourceLocation token) const {
    return Lexer::findNextToken(token, sources_, context_.getLangOpts());
  }

  void addText(Expr* expr, const clang::Expr* source) const {
    // The text of an operand does not say how it is converted.
    if (is<Convert>(expr) && as<Convert>(expr)->isImplicit()) return;
    for (const clang::Expr* part : {source->IgnoreParens(), source}) {
      if (expr->source().hasText()) return;
      const SourceRange text = exactText(part->getSourceRange(), context_, seen_);
      setText(expr, text.begin, text.end);
    }
  }

  /// All the text that takes part in `source`. Empty if some lies in another file.
  Phrase extentOf(const clang::Stmt* source) const {
    const auto* choice = dyn_cast<clang::SwitchCase>(source);
    const bool isLabel = isa<clang::LabelStmt>(source);
    const SourceLocation first = sources_.getExpansionLoc(source->getBeginLoc());
    SourceLocation last = choice    ? choice->getColonLoc()
                          : isLabel ? source->getBeginLoc()
                                    : lastPart(source)->getEndLoc();
    last = sources_.getExpansionRange(last).getEnd();
    if (!isPlain(first) || !isPlain(last)) return {};
    const bool isClosed =
        choice || isa<clang::CompoundStmt, clang::NullStmt, clang::DeclStmt>(lastPart(source));
    if (const auto next = after(last);
        next && (isLabel ? next->is(clang::tok::colon) : !isClosed && next->is(clang::tok::semi)))
      last = next->getLocation();
    return {{}, offsetOf(first), endOf(last)};
  }

  /// Where the first declarator starts, if only words come before it.
  std::optional<unsigned> endOfSpecifiers(const clang::DeclStmt* group) const {
    const SourceLocation name = (*group->decl_begin())->getLocation();
    for (auto token = after(group->getBeginLoc().isMacroID()
                                ? sources_.getExpansionRange(group->getBeginLoc()).getEnd()
                                : group->getBeginLoc());
         token; token = after(token->getLocation())) {
      if (token->getLocation() == name || token->is(clang::tok::star))
        return offsetOf(token->getLocation());
      if (token->isNot(clang::tok::raw_identifier)) break;
    }
    return std::nullopt;
  }

  /// A phrase for each declarator, up to its comma or semicolon. None if they cannot part.
  std::vector<Phrase> declaratorsOf(const clang::DeclStmt* group, const Phrase& whole) const {
    const auto specifiersEnd = endOfSpecifiers(group);
    if (!specifiersEnd || !isPlain(group->getEndLoc())) return {};
    std::vector<Phrase> parts;
    std::vector<Declarator*> shapes;
    unsigned begin = whole.begin;
    for (const clang::Decl* each : group->decls()) {
      if (!isa<clang::VarDecl, clang::TypedefDecl>(each) || each->hasAttrs() ||
          !isPlain(each->getLocation()))
        return {};
      const auto separator = after(sources_.getExpansionRange(each->getEndLoc()).getEnd());
      if (!separator || !separator->isOneOf(clang::tok::comma, clang::tok::semi)) return {};
      // An initializer may follow the name or the last bracket.
      auto end = after(each->getLocation());
      for (int depth = 0; end && end->getLocation() != separator->getLocation() &&
                          (depth > 0 || end->isNot(clang::tok::equal));
           end = after(end->getLocation()))
        depth += int{end->is(clang::tok::l_square)} - int{end->is(clang::tok::r_square)};
      if (!end) return {};
      Stmt* stmt = origins_.declarations.at(each);
      shapes.push_back(Declarator::make(stmt->arena(), whole.begin, *specifiersEnd,
                                        offsetOf(end->getLocation())));
      shapes.back()->setSource(stmt->source());
      setText(shapes.back(), offsetOf(each->getLocation()), endOf(each->getLocation()));
      parts.push_back({{stmt}, begin, endOf(separator->getLocation())});
      if (const auto next = after(separator->getLocation())) begin = offsetOf(next->getLocation());
    }
    for (std::size_t at = 0; at < parts.size(); ++at)
      parts[at].statements[0]->addToAnnotations(shapes[at]);
    return parts;
  }

  std::vector<Phrase> phrasesOf(const std::vector<Stmt*>& statements) const {
    std::vector<Phrase> phrases;
    std::vector<Stmt*> extents;
    std::unordered_map<const Stmt*, Phrase> declarators;
    const clang::Stmt* previous = nullptr;
    for (Stmt* stmt : statements) {
      const auto found = origins_.sources.find(stmt);
      extents.push_back(stmt);
      if (found == origins_.sources.end()) continue;
      const clang::Stmt* source = found->second;
      Phrase phrase = stmt->source().hasText()
                          ? Phrase{{}, stmt->source().begin, stmt->source().end}
                          : extentOf(source);
      const auto* group = dyn_cast<clang::DeclStmt>(source);
      if (group && source != previous && (phrases.empty() || phrases.back().end <= phrase.begin)) {
        for (const Phrase& part : declaratorsOf(group, phrase))
          declarators[part.statements[0]] = part;
      }
      if (declarators.contains(stmt)) phrase = declarators[stmt];
      if (phrases.empty() || phrases.back().end <= phrase.begin || phrase.end == 0) {
        phrases.push_back({{}, phrase.begin, phrase.end});
      } else {
        phrases.back().end = phrase.end;
        phrases.back().isFromMacro |= source != previous;
      }
      std::ranges::copy(std::exchange(extents, {}), std::back_inserter(phrases.back().statements));
      previous = source;
    }
    return phrases;
  }

  static void settle(const Phrase& phrase) {
    Stmt* last = phrase.statements.back();
    for (Stmt* stmt : phrase.statements) {
      if (stmt != last) addNote(stmt, kJoinedNote);
      if (stmt != last || phrase.isFromMacro) walk(stmt, [](Node* node) { setText(node, 0, 0); });
    }
    if (phrase.statements.size() > 1)
      addNote(last, kPhraseNote, std::to_string(phrase.statements.size() - 1));
    setText(last, phrase.begin, phrase.end);
  }

  /// Returns the block's line of gaps, or nothing if it has to stay as it is.
  std::string layOut(Block* block, const clang::Stmt* source) const {
    const SourceRange& range = block->source();
    const auto* braces = dyn_cast<clang::CompoundStmt>(source);
    if (!range.hasText() ||
        (braces && (!isPlain(braces->getLBracLoc()) || !isPlain(braces->getRBracLoc()))))
      return "";
    std::vector<Stmt*> statements = block->statements();
    // The extents of parameters have their text outside the body.
    while (is<Function>(block->parent()) && !statements.empty() &&
           !origins_.sources.contains(statements[0]) &&
           positionOf(cast<Declare>(statements[0])->value()).line <= range.line &&
           cast<Declare>(statements[0])->value()->source().begin < range.begin) {
      addNote(statements[0], kJoinedNote);
      statements.erase(statements.begin());
    }
    const std::vector<Phrase> phrases = phrasesOf(statements);
    const unsigned margin = braces ? 1 : 0;
    unsigned next = range.begin + margin;
    std::string line;
    for (const Phrase& phrase : phrases) {
      if (phrase.begin < next || phrase.end > range.end - margin) return "";
      line += fmt::format("{} {} ", next, phrase.begin);
      next = phrase.end;
    }
    std::ranges::for_each(phrases, settle);
    return line + fmt::format("{} {}\n", next, range.end - margin);
  }

  const clang::ASTContext& context_;
  const clang::SourceManager& sources_;
  const Origins& origins_;
  const Observations& seen_;
};

}  // namespace

const clang::Stmt* lastPart(const clang::Stmt* source) {
  if (source->getStmtClass() != clang::Stmt::CXXForRangeStmtClass &&
      !isa<clang::IfStmt, clang::ForStmt, clang::WhileStmt, clang::SwitchStmt, clang::LabelStmt,
           clang::AttributedStmt, clang::SwitchCase>(source)) {
    return source;
  }
  if (const auto* label = dyn_cast<clang::SwitchCase>(source)) return lastPart(label->getSubStmt());
  const clang::Stmt* last = nullptr;
  for (const clang::Stmt* child : source->children()) last = child ? child : last;
  return lastPart(last);
}

SourceRange exactText(clang::SourceRange tokens, const clang::ASTContext& context,
                      const Observations& seen) {
  const clang::SourceManager& sources = context.getSourceManager();
  if (tokens.isInvalid()) return {};
  const clang::CharSourceRange text = Lexer::makeFileCharRange(
      clang::CharSourceRange::getTokenRange(tokens), sources, context.getLangOpts());
  if (text.isInvalid() || !sources.isWrittenInMainFile(text.getBegin())) return {};
  const SourceLocation outer = sources.getExpansionLoc(tokens.getBegin());
  if (outer != text.getBegin() && seen.quotingMacros.contains(outer)) return {};
  return {.begin = sources.getFileOffset(text.getBegin()),
          .end = sources.getFileOffset(text.getEnd())};
}

std::string recordLayout(Function* function, const clang::FunctionDecl* definition,
                         const Origins& origins, const Observations& seen) {
  return LayoutRecorder(definition->getASTContext(), origins, seen).run(function, definition);
}

}  // namespace weft
