// Statements, and where they lie in the user's text.
#include <clang/AST/Attr.h>
#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include "frontend/c/translator.h"
#include "ir/notes.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {

using llvm::dyn_cast;
using llvm::isa;

void forEachPart(const clang::Stmt* code, const std::function<void(const clang::Stmt*)>& visit) {
  if (code == nullptr) return;
  visit(code);
  if (const auto* region = dyn_cast<clang::CapturedStmt>(code)) {
    forEachPart(region->getCapturedStmt(), visit);
  }
  for (const clang::Stmt* child : code->children()) forEachPart(child, visit);
}

Block* Translator::block(const clang::Stmt* source) {
  const Statements outer = std::exchange(pendingExtents_, {});
  Statements statements;
  const auto* compound = llvm::dyn_cast_or_null<clang::CompoundStmt>(source);
  if (compound != nullptr) {
    for (const clang::Stmt* part : compound->body()) addStatement(part, statements);
  } else if (source != nullptr) {
    addStatement(source, statements);
  }
  pendingExtents_ = outer;
  Block* result = b_.block(statements);
  if (source != nullptr) result->setSource(textOf(source));
  if (source_.keepsLayout && source != nullptr) origins_.blocks.emplace_back(result, source);
  return result;
}

void Translator::remember(Node* node, const clang::Stmt* source) {
  if (!source_.keepsLayout) return;
  origins_.nodes[source] = node;
  origins_.sources[node] = source;
}

void Translator::addStatement(const clang::Stmt* source, Statements& out) {
  const auto add = [&](Stmt* stmt) {
    for (Stmt* extent : std::exchange(pendingExtents_, {})) out.push_back(extent);
    if (stmt->source().file == nullptr) stmt->setSource(locate(source->getBeginLoc()));
    remember(stmt, source);
    out.push_back(stmt);
  };
  if (const auto* labelled = dyn_cast<clang::LabelStmt>(source)) {
    add(label(labelled->getDecl()));
    addStatement(labelled->getSubStmt(), out);
  } else if (const auto* choice = dyn_cast<clang::SwitchCase>(source)) {
    const auto* values = dyn_cast<clang::CaseStmt>(choice);
    add(Case::make(arena_, values ? folded(values->getLHS()) : nullptr,
                   values && values->getRHS() ? folded(values->getRHS()) : nullptr));
    addStatement(choice->getSubStmt(), out);
  } else if (const auto* attributed = dyn_cast<clang::AttributedStmt>(source)) {
    addStatement(attributed->getSubStmt(), out);
  } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(source)) {
    for (const clang::Decl* declaration : declarations->decls()) {
      addDeclaration(declaration, out);
      remember(out.back(), source);
      if (source_.keepsLayout) origins_.declarations[declaration] = out.back();
    }
  } else if (!isa<clang::NullStmt>(source)) {
    Stmt* stmt = nullptr;
    try {
      stmt = statement(source);
    } catch (const Unsupported& unsupported) {
      stmt = opaqueStatement(source, unsupported.description);
    }
    SourceRange range = textOf(source);
    const auto pragma = seen_.loopPragmas.find(sources_.getExpansionLoc(source->getBeginLoc()));
    if (range.hasText() && pragma != seen_.loopPragmas.end()) {
      const unsigned end = range.end;
      for (const std::string& text : split(pragma->second.text, '\n')) {
        stmt->addToAnnotations(Note::make(arena_, kPragmaNote, text));
        if (text.starts_with("weft ")) continue;
        // Nothing may come between a loop and a pragma that the host acts on.
        range = locate(pragma->second.begin);
        range.begin = sources_.getFileOffset(pragma->second.begin);
        range.end = end;
      }
    }
    stmt->setSource(range);
    add(stmt);
  }
}

Stmt* Translator::statement(const clang::Stmt* source) {
  if (const auto* value = dyn_cast<clang::Expr>(source)) return b_.evaluate(expression(value));
  if (isa<clang::CompoundStmt>(source)) return block(source);
  if (isa<clang::BreakStmt>(source)) return Break::make(arena_);
  if (isa<clang::ContinueStmt>(source)) return Continue::make(arena_);
  if (const auto* s = dyn_cast<clang::IfStmt>(source)) {
    Expr* condition = expression(s->getCond());
    Block* whenTrue = block(s->getThen());
    return If::make(arena_, condition, whenTrue, block(s->getElse()));
  }
  if (const auto* s = dyn_cast<clang::ForStmt>(source)) {
    return loop(s->getInit(), s->getCond(), s->getBody(), s->getInc());
  }
  if (const auto* s = dyn_cast<clang::WhileStmt>(source)) {
    return loop(nullptr, s->getCond(), s->getBody(), nullptr);
  }
  if (const auto* s = dyn_cast<clang::DoStmt>(source)) {
    auto* result = cast<Loop>(loop(nullptr, s->getCond(), s->getBody(), nullptr));
    result->setTestsFirst(false);
    return result;
  }
  if (const auto* s = dyn_cast<clang::SwitchStmt>(source)) {
    Expr* value = expression(s->getCond());
    return Switch::make(arena_, value, block(s->getBody()));
  }
  if (const auto* s = dyn_cast<clang::ReturnStmt>(source)) {
    return Return::make(arena_, expression(s->getRetValue()));
  }
  if (const auto* s = dyn_cast<clang::GotoStmt>(source)) {
    return Goto::make(arena_, label(s->getLabel()));
  }
  if (const auto* s = dyn_cast<clang::IndirectGotoStmt>(source)) {
    return ComputedGoto::make(arena_, expression(s->getTarget()));
  }
  if (const auto* s = dyn_cast<clang::GCCAsmStmt>(source)) return assembly(s);
  throw Unsupported{isa<clang::OMPExecutableDirective>(source) ? "an OpenMP construct"
                                                               : source->getStmtClassName()};
}

void Translator::addDeclaration(const clang::Decl* declaration, Statements& out) {
  const auto flushExtents = [&] {
    for (Stmt* extent : std::exchange(pendingExtents_, {})) out.push_back(extent);
  };
  Stmt* stmt = nullptr;
  const auto* local = dyn_cast<clang::VarDecl>(declaration);
  if (const auto* alias = dyn_cast<clang::TypedefNameDecl>(declaration)) {
    stmt = DeclareType::make(arena_, alias->getName(), type(alias->getUnderlyingType()));
  } else if (local != nullptr && !local->hasExternalStorage()) {
    Variable* made = newVariable(local);
    flushExtents();
    Expr* value = expression(local->getInit());
    if (made->isStatic()) made->setInitializer(std::exchange(value, nullptr));
    stmt = b_.declare(made, value);
  } else {
    // Tags and external names are resolved already, but their place in the scope still matters.
    stmt = DeclareType::make(arena_, "", VoidType::make(arena_));
  }
  flushExtents();
  stmt->setSource(locate(declaration->getLocation()));
  out.push_back(stmt);
}

Stmt* Translator::loop(const clang::Stmt* setup, const clang::Expr* condition,
                       const clang::Stmt* body, const clang::Expr* step) {
  Statements first;
  if (setup != nullptr) addStatement(setup, first);
  Expr* test = expression(condition);
  Expr* next = expression(step);
  if (!pendingExtents_.empty()) {
    pendingExtents_.clear();
    throw Unsupported{"a variable-length type in a loop's header"};
  }
  // gcc and Clang disagree on which loop these leave.
  if ((test && holds<Break, Continue>(test)) || (next && holds<Break, Continue>(next))) {
    throw Unsupported{"a jump in a loop's header"};
  }
  auto* result = Loop::make(arena_, test, block(body));
  result->setSetup(first);
  result->setStep(next);
  return result;
}

Stmt* Translator::assembly(const clang::GCCAsmStmt* source) {
  if (source->isAsmGoto()) throw Unsupported{"assembly that jumps"};
  auto* result = Assembly::make(arena_, source->getAsmString());
  result->setIsBasic(source->isSimple());
  for (unsigned at = 0; at < source->getNumOutputs(); ++at) {
    result->addToOutputs(AssemblyOperand::make(arena_, source->getOutputConstraint(at),
                                               source->getOutputName(at),
                                               expression(source->getOutputExpr(at))));
  }
  for (unsigned at = 0; at < source->getNumInputs(); ++at) {
    result->addToInputs(AssemblyOperand::make(arena_, source->getInputConstraint(at),
                                              source->getInputName(at),
                                              expression(source->getInputExpr(at))));
  }
  std::vector<std::string> clobbers(source->getNumClobbers());
  for (unsigned at = 0; at < clobbers.size(); ++at) clobbers[at] = source->getClobber(at);
  result->setClobbers(join(clobbers, " "));
  return result;
}

Stmt* Translator::opaqueStatement(const clang::Stmt* source, const std::string& description) {
  auto* result = OpaqueStmt::make(arena_, description, mentionedIn(source));
  result->setSource(locate(source->getBeginLoc()));
  forEachPart(source, [&](const clang::Stmt* part) {
    if (isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(part)) {
      result->setHiddenLoops(result->hiddenLoops() + 1);
    }
  });
  return result;
}

Label* Translator::label(const clang::LabelDecl* declaration) {
  Node*& known = declared_[declaration];
  if (known == nullptr) known = Label::make(arena_, declaration->getName());
  return cast<Label>(known);
}

/// The variables and functions that opaque code names may be used in any way.
std::vector<Variable*> Translator::mentionedIn(const clang::Stmt* source) {
  std::vector<Variable*> mentioned;
  forEachPart(source, [&](const clang::Stmt* part) {
    const auto* use = dyn_cast<clang::DeclRefExpr>(part);
    if (use == nullptr) return;
    if (isa<clang::FunctionDecl>(use->getDecl())) {
      Symbol* function = global(use->getDecl());
      if (function->annotations().empty()) {
        function->addToAnnotations(Note::make(arena_, "hidden uses", ""));
      }
    }
    const auto* object = dyn_cast<clang::VarDecl>(use->getDecl());
    if (object == nullptr || (object->isLocalVarDeclOrParm() && !object->hasExternalStorage() &&
                              sources_.isPointWithin(object->getLocation(), source->getBeginLoc(),
                                                     source->getEndLoc()))) {
      return;
    }
    if (object->isLocalVarDeclOrParm() && !object->hasExternalStorage() &&
        !declared_.contains(object)) {
      return;
    }
    if (!contains(mentioned, variable(object))) mentioned.push_back(variable(object));
  });
  return mentioned;
}

SourceRange Translator::locate(clang::SourceLocation location) {
  const clang::PresumedLoc place = sources_.getPresumedLoc(sources_.getExpansionLoc(location));
  if (place.isInvalid()) return {};
  return {arena_.intern(place.getFilename()), static_cast<int>(place.getLine()),
          static_cast<int>(place.getColumn())};
}

bool Translator::isEditable(clang::FileID file) const { return file == sources_.getMainFileID(); }

/// Has text only if some piece of an editable file expands to exactly this statement.
SourceRange Translator::textOf(const clang::Stmt* source) {
  using clang::Lexer;
  SourceRange range = locate(source->getBeginLoc());
  const clang::LangOptions& language = context_.getLangOpts();
  clang::SourceLocation first = source->getBeginLoc();
  clang::SourceLocation last = lastPart(source)->getEndLoc();
  if (first.isInvalid() || last.isInvalid() ||
      (first.isMacroID() && !Lexer::isAtStartOfMacroExpansion(first, sources_, language, &first))) {
    return range;
  }
  if (last.isMacroID()) {
    if (!Lexer::isAtEndOfMacroExpansion(last, sources_, language)) return range;
    last = sources_.getExpansionRange(last).getEnd();
  }
  if (!isa<clang::CompoundStmt, clang::NullStmt, clang::DeclStmt, clang::CXXTryStmt>(
          lastPart(source))) {
    const auto semicolon = Lexer::findNextToken(last, sources_, language);
    if (!semicolon || semicolon->isNot(clang::tok::semi)) return range;
    last = semicolon->getLocation();
  }
  const clang::FileID file = sources_.getFileID(first);
  if (!isEditable(file) || sources_.getFileID(last) != file) return range;
  range.begin = sources_.getFileOffset(first);
  range.end = sources_.getFileOffset(last) + Lexer::MeasureTokenLength(last, sources_, language);
  return range;
}

}  // namespace weft
