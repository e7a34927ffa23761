// Turns Clang's syntax tree into IR, keeping its shape. What the IR cannot say becomes opaque.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/Stmt.h>

#include <unordered_map>
#include <unordered_set>

#include "frontend/c/import.h"
#include "frontend/c/layout.h"
#include "frontend/c/observations.h"
#include "ir/builder.h"

namespace weft {

BinaryOp operatorFor(clang::BinaryOperatorKind kind);

/// A short decimal literal that gives back exactly this value.
std::string exactLiteral(const llvm::APFloat& value);

void forEachPart(const clang::Stmt* code, const std::function<void(const clang::Stmt*)>& visit);

/// For C. frontend/cxx derives the one for C++.
class Translator {
 public:
  Translator(clang::ASTContext& context, const CSource& source, const Observations& seen,
             FileSet* files);

  virtual ~Translator() = default;

  virtual Unit* run();

 protected:
  /// Thrown up to the nearest expression or statement, which becomes opaque.
  struct Unsupported {
    std::string description;
  };

  // declarations.cpp
  void assignProblems();
  Symbol* global(const clang::NamedDecl* declaration);
  Variable* variable(const clang::VarDecl* declaration);
  Variable* newVariable(const clang::VarDecl* declaration);
  void define(const clang::VarDecl* declaration);
  void define(const clang::FunctionDecl* declaration);
  void findModifiedVariables(const clang::Stmt* code);
  std::string attributesOf(const clang::Decl* declaration);
  virtual Type* type(clang::QualType source);
  virtual Type* unqualifiedType(clang::QualType source);
  Type* arrayType(const clang::ArrayType* array);
  Type* functionType(const clang::FunctionType* function);
  Variable* extent(const clang::Expr* size);
  virtual Record* record(const clang::RecordDecl* declaration);
  Field* field(const clang::ValueDecl* declaration);

  // statements.cpp
  Block* block(const clang::Stmt* source);
  void addStatement(const clang::Stmt* source, Statements& out);
  virtual Stmt* statement(const clang::Stmt* source);
  virtual void addDeclaration(const clang::Decl* declaration, Statements& out);
  Stmt* loop(const clang::Stmt* setup, const clang::Expr* condition, const clang::Stmt* body,
             const clang::Expr* step);
  Stmt* assembly(const clang::GCCAsmStmt* source);
  Stmt* opaqueStatement(const clang::Stmt* source, const std::string& description);
  Label* label(const clang::LabelDecl* declaration);
  virtual std::vector<Variable*> mentionedIn(const clang::Stmt* source);
  void remember(Node* node, const clang::Stmt* source);
  SourceRange locate(clang::SourceLocation location);
  /// Whether generated code can be put into the file.
  virtual bool isEditable(clang::FileID file) const;
  SourceRange textOf(const clang::Stmt* source);

  // expressions.cpp
  Expr* expression(const clang::Expr* source);
  virtual Expr* translate(const clang::Expr* source);
  Expr* literal(const clang::Expr* source);
  Expr* folded(const clang::Expr* source);
  Expr* reference(const clang::DeclRefExpr* source);
  Expr* unary(const clang::UnaryOperator* source);
  Expr* binaryOperation(const clang::BinaryOperator* source);
  Expr* conversion(const clang::CastExpr* source);
  Expr* sizeOfExpression(const clang::UnaryExprOrTypeTraitExpr* source);
  Expr* aggregate(const clang::InitListExpr* source);
  Expr* builtinCall(const clang::Expr* source, llvm::StringRef name,
                    const std::vector<const clang::Expr*>& arguments);
  Expr* arrayOrPointer(const clang::Expr* source);
  bool wraps(Type* type) const;

  clang::ASTContext& context_;
  clang::SourceManager& sources_;
  const CSource& source_;
  const Observations& seen_;
  FileSet* files_;
  Arena& arena_;
  Builder b_;
  Unit* unit_;

  std::unordered_map<std::string, Symbol*> externals_;
  std::unordered_map<const clang::Decl*, Node*> declared_;
  std::unordered_map<const void*, Type*> types_;
  std::unordered_map<const clang::Expr*, Variable*> extents_;
  std::unordered_map<const clang::Decl*, std::string> brokenFunctions_;
  std::unordered_set<const clang::Decl*> modified_;
  std::vector<const clang::Decl*> undefined_;
  /// Declarations of array extents that must precede the statement being translated.
  Statements pendingExtents_;
  int prototypeDepth_ = 0;
  /// Of the function being translated, if its layout is kept.
  Origins origins_;
  std::string gaps_;
};

}  // namespace weft
