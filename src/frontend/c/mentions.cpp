// The names that the IR folds away, which still tie a statement to declarations.
#include <clang/AST/RecursiveASTVisitor.h>
#include <clang/Basic/SourceManager.h>

#include <unordered_set>

#include "frontend/c/layout.h"
#include "ir/queries.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {

using llvm::dyn_cast;
using llvm::isa;

namespace {

std::string nameOf(const clang::NamedDecl* declaration) {
  return (isa<clang::TagDecl>(declaration) ? "tag " : "") + declaration->getNameAsString();
}

class MentionFinder : public clang::RecursiveASTVisitor<MentionFinder> {
 public:
  MentionFinder(const clang::FunctionDecl* definition, const Origins& origins,
                const Observations& seen)
      : context_(definition->getASTContext()),
        origins_(origins),
        seen_(seen),
        current_(origins.blocks.back().first),
        function_(enclosing<Function>(current_)) {
    for (const auto& [expr, source] : origins.expressions) {
      const Stmt* home = enclosing<Stmt>(expr);
      if (is<VariableRef, FunctionRef>(expr) && home && isWithin(home, function_) &&
          !findNote(home, kJoinedNote))
        shown_.insert(source->IgnoreParens());
    }
  }

  bool TraverseStmt(clang::Stmt* source) {
    const auto found = origins_.nodes.find(source);
    Stmt* outer = current_;
    if (found != origins_.nodes.end() && isWithin(found->second, function_))
      current_ = cast<Stmt>(found->second);
    RecursiveASTVisitor::TraverseStmt(source);
    current_ = outer;
    return true;
  }

  bool TraverseDecl(clang::Decl* declaration) {
    const auto found = origins_.declarations.find(declaration);
    if (found != origins_.declarations.end() && isWithin(found->second, function_))
      current_ = found->second;
    return RecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitNamedDecl(clang::NamedDecl* declaration) {
    auto* home = as<DeclareType>(current_);
    visited_.insert(declaration);
    if (home &&
        !isa<clang::FieldDecl, clang::ParmVarDecl, clang::TypedefNameDecl,
             clang::IndirectFieldDecl>(declaration) &&
        declaration->getIdentifier() != nullptr)
      home->setOtherNames(home->otherNames() + nameOf(declaration) + "\n");
    return true;
  }

  bool VisitDeclRefExpr(clang::DeclRefExpr* use) {
    if (!shown_.contains(use)) add(use->getDecl(), use->getLocation());
    return true;
  }
  bool VisitTypedefTypeLoc(clang::TypedefTypeLoc use) {
    return add(use.getDecl(), use.getNameLoc());
  }
  bool VisitTagTypeLoc(clang::TagTypeLoc use) { return add(use.getDecl(), use.getNameLoc()); }
  bool VisitPredefinedExpr(clang::PredefinedExpr* /*use*/) {
    current_->addToAnnotations(Mention::make(current_->arena(), "__func__", false));
    return true;
  }

  /// Tags that are defined inside expressions, and local labels, have no statement in the IR.
  void checkScopes(const clang::FunctionDecl* definition) const {
    for (const clang::Decl* local : definition->decls()) {
      const auto* tag = dyn_cast<clang::TagDecl>(local);
      const auto* label = dyn_cast<clang::LabelDecl>(local);
      if ((tag && !visited_.contains(tag) && (tag->getIdentifier() || tag->isEnum())) ||
          (label && label->isGnuLocal()))
        return function_->addToAnnotations(Note::make(function_->arena(), kIrregularNote, ""));
    }
  }

  /// Another configuration needs whatever the code between `#if` and `#endif` may refer to.
  void addInactiveCode() const {
    const clang::SourceManager& sources = context_.getSourceManager();
    const SourceRange& body = function_->body()->source();
    for (const clang::SourceRange& range : seen_.inactiveCode) {
      const unsigned begin = sources.getFileOffset(range.getBegin());
      if (begin < body.begin || begin >= body.end) continue;
      const unsigned length = sources.getFileOffset(range.getEnd()) - begin;
      Stmt* home = function_->body();
      for (Stmt* stmt : collect<Stmt>(home)) {
        const bool precedes = stmt->source().hasText() && stmt->source().begin < begin;
        if (precedes && (stmt->source().end > begin || enclosing<Stmt>(stmt)->source().end > begin))
          home = stmt;
      }
      for (const std::string& word :
           identifiersIn({sources.getCharacterData(range.getBegin()), length}))
        home->addToAnnotations(Mention::make(home->arena(), word, false));
    }
  }

 private:
  bool add(const clang::NamedDecl* declaration, clang::SourceLocation place) {
    if (declaration->getIdentifier() == nullptr) return true;
    const bool isLocal = declaration->getLexicalDeclContext()->isFunctionOrMethod() &&
                         !isa<clang::ParmVarDecl>(declaration) && !declaration->isImplicit();
    Mention* mention = Mention::make(current_->arena(), nameOf(declaration), isLocal);
    const SourceRange text = exactText(place, context_, seen_);
    const SourceRange& near = current_->source();
    mention->setSource({near.file, near.line, near.column, text.begin, text.end});
    current_->addToAnnotations(mention);
    return true;
  }

  const clang::ASTContext& context_;
  const Origins& origins_;
  const Observations& seen_;
  Stmt* current_;
  Function* function_;
  std::unordered_set<const clang::Expr*> shown_;
  std::unordered_set<const clang::Decl*> visited_;
};

}  // namespace

void recordMentions(const clang::FunctionDecl* definition, const Origins& origins,
                    const Observations& seen) {
  MentionFinder finder(definition, origins, seen);
  for (clang::ParmVarDecl* parameter : definition->parameters()) finder.TraverseDecl(parameter);
  finder.TraverseStmt(definition->getBody());
  finder.checkScopes(definition);
  finder.addInactiveCode();
}

}  // namespace weft
