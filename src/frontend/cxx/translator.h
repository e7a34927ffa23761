// Turns C++ into IR: the functions that hold the user's loops, and what those loops call.
//
// A reference is a pointer, `this` is a parameter, a base is a field and a lambda is a record. The
// library is read from its own text. The IR is only ever a second version of a loop, so `const` and
// access rights are dropped, and whatever else is not modelled is opaque.
#pragma once

#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include "cxx/cxx.nodes.h"
#include "frontend/c/translator.h"
#include "ir/types.h"

namespace weft {

class CxxTranslator : public Translator {
 public:
  CxxTranslator(clang::ASTContext& context, const CSource& source, const Observations& seen,
                FileSet* files);

  Unit* run() override;

 private:
  // functions.cpp
  void findLoops(const clang::Decl* declaration);
  bool findLoops(const clang::Stmt* code, bool isConstant);
  void follow(const Node* code);
  Function* function(const clang::FunctionDecl* declaration);
  void defineFunction(Function* made);
  Variable* reference(std::string_view name, const Value& address, Statements& out);
  void addCaptures(const clang::CXXRecordDecl* closure, Statements& out);
  void addInitializer(const clang::CXXCtorInitializer* initializer, Statements& out);
  Variable* globalVariable(const clang::VarDecl* declaration);

  // sites.cpp
  void recordHeaders();
  bool isEditable(clang::FileID file) const override;
  cxx::Site* siteOf(const clang::FunctionDecl* definition);
  void testArguments(const clang::FunctionDecl* instance, cxx::Site* site);
  void testType(const std::string& name, clang::QualType wanted, cxx::Site* site);
  void describeClosure(const clang::CXXRecordDecl* closure, Record* made);
  bool hasGlobalName(clang::QualType type) const;
  std::string globalNameOf(const clang::VarDecl* declaration) const;

  // classes.cpp
  Type* type(clang::QualType source) override;
  Type* unqualifiedType(clang::QualType source) override;
  Record* record(const clang::RecordDecl* declaration) override;
  void layOut(const clang::CXXRecordDecl* definition, Record* made);
  Type* complexType(Type* part);
  Expr* memberOf(Expr* object, const clang::FieldDecl* member);
  Expr* baseOf(Expr* object, const clang::CXXRecordDecl* derived, clang::QualType base);
  Expr* recordValue(clang::QualType type, const std::vector<Expr*>& parts);
  Expr* constant(const clang::APValue& value, clang::QualType type);

  // statements.cpp
  Stmt* statement(const clang::Stmt* source) override;
  Stmt* branch(const clang::IfStmt* source);
  Stmt* rangeLoop(const clang::CXXForRangeStmt* source);
  void addDeclaration(const clang::Decl* declaration, Statements& out) override;
  void addLocal(const clang::VarDecl* local, Statements& out);
  Stmt* scratchVector(const clang::VarDecl* local, Variable* vector);
  std::vector<Variable*> mentionedIn(const clang::Stmt* source) override;

  // expressions.cpp
  Expr* translate(const clang::Expr* source) override;
  Expr* operation(const clang::Expr* source);
  Expr* complexOperation(const clang::Expr* source);
  Expr* named(const clang::DeclRefExpr* source);
  Expr* member(const clang::MemberExpr* source);
  Expr* converted(const clang::CastExpr* source);
  Expr* loaded(const clang::Expr* source);
  Expr* evaluated(const clang::Expr* source);
  Expr* place(const clang::Expr* source);
  Expr* address(const clang::Expr* source);
  Expr* passed(const clang::Expr* source, clang::QualType as);

  // calls.cpp
  Expr* call(const clang::CallExpr* source);
  Expr* builtin(const clang::CallExpr* source, const clang::FunctionDecl* callee);
  Expr* extreme(const clang::CallExpr* source);
  Expr* iteratorOrder(const clang::CXXRewrittenBinaryOperator* source);
  Expr* construction(const clang::CXXConstructExpr* source);
  Expr* braces(const clang::Expr* source, llvm::ArrayRef<clang::Expr*> values,
               const clang::Expr* filler);
  Expr* lambda(const clang::LambdaExpr* source);

  std::vector<const clang::FunctionDecl*> withLoops_;
  std::unordered_set<const clang::Decl*> searched_;
  /// The lambdas that are made at run time.
  std::unordered_map<const clang::CXXRecordDecl*, const clang::LambdaExpr*> lambdas_;
  std::unordered_map<const Function*, const clang::FunctionDecl*> definitions_;
  std::unordered_set<const Function*> followed_;
  std::map<clang::FileID, cxx::Header*> headers_;
  std::map<std::pair<const clang::Decl*, const clang::Decl*>, Field*> bases_;
  std::unordered_map<const Type*, Type*> complexTypes_;
  std::unordered_map<const void*, int> typeNumbers_;
  /// The records that have their size but no fields yet.
  std::vector<std::pair<const clang::CXXRecordDecl*, Record*>> unplaced_;
  int layoutDepth_ = 0;
  int closures_ = 0;
  bool replacesAllocation_ = false;

  // Of the function being translated.
  std::unordered_map<const clang::Decl*, Variable*> locals_;
  Variable* self_ = nullptr;
};

inline bool isInStd(const clang::NamedDecl* declaration, llvm::StringRef name) {
  return declaration && declaration->getIdentifier() && declaration->getName() == name &&
         declaration->isInStdNamespace();
}

/// Whether objects of the class may be copied and dropped without a trace.
inline bool isPlainData(const clang::CXXRecordDecl* type) {
  return type->hasTrivialDestructor() && !type->hasNonTrivialCopyConstructor() &&
         !type->hasNonTrivialMoveConstructor() && !type->isDynamicClass();
}

/// An array or a complex number with these parts.
inline Expr* listOf(Type* type, const std::vector<Expr*>& parts) {
  auto* made = Aggregate::make(type->arena(), type, {});
  for (std::size_t at = 0; at < parts.size(); ++at)
    made->addToInitializers(Initializer::make(type->arena(), at, parts[at]));
  return made;
}

inline Expr* zeroOf(Type* type) {
  return isScalar(type) ? convert(type, Builder(type).truth(false)).get() : listOf(type, {});
}

inline Expr* pointee(Expr* pointer) {
  const auto* address = as<AddressOf>(pointer);
  return address ? clone(address->place()) : Value(pointer)[0].get();
}

}  // namespace weft
