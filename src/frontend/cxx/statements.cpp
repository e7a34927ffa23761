// The statements and local declarations that C does not have.
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>

#include "frontend/cxx/translator.h"
#include "ir/queries.h"
#include "support/text.h"

namespace weft {

using llvm::dyn_cast;
using llvm::isa;

Stmt* CxxTranslator::statement(const clang::Stmt* source) {
  if (const auto* s = dyn_cast<clang::IfStmt>(source)) return branch(s);
  if (const auto* s = dyn_cast<clang::CXXForRangeStmt>(source)) return rangeLoop(s);
  if (const auto* s = dyn_cast<clang::ReturnStmt>(source); s && s->getRetValue()) {
    const clang::Expr* value = s->getRetValue();
    const bool isReference = value->isGLValue() && !value->getType()->isVoidType();
    return Return::make(arena_, isReference ? address(value) : expression(value));
  }
  if (const auto* s = dyn_cast<clang::CXXTryStmt>(source)) {
    // The handlers may read whatever they name, at any point of the body.
    std::vector<Variable*> mentioned;
    for (unsigned at = 0; at < s->getNumHandlers(); ++at)
      std::ranges::copy(mentionedIn(s->getHandler(at)), std::back_inserter(mentioned));
    return cxx::Try::make(arena_, block(s->getTryBlock()),
                          OpaqueStmt::make(arena_, "a 'try' block", mentioned));
  }
  const auto* counted = dyn_cast<clang::ForStmt>(source);
  const auto* repeated = dyn_cast<clang::WhileStmt>(source);
  const auto* choice = dyn_cast<clang::SwitchStmt>(source);
  if ((counted && counted->getConditionVariable()) || (repeated && repeated->hasVarStorage()) ||
      (choice && (choice->hasVarStorage() || choice->getInit())))
    throw Unsupported{"a declaration in a condition"};
  if (isa<clang::GCCAsmStmt>(source)) throw Unsupported{"assembly code"};
  return Translator::statement(source);
}

Stmt* CxxTranslator::branch(const clang::IfStmt* source) {
  if (source->isConsteval())
    return block(source->isNegatedConsteval() ? source->getThen() : source->getElse());
  // The library states what it knows, such as that a size is not negative, in this form.
  const auto* call = dyn_cast<clang::CallExpr>(source->getThen());
  if (call && call->getBuiltinCallee() == clang::Builtin::BI__builtin_unreachable &&
      !source->getElse() && !source->getInit() && !source->hasVarStorage() &&
      !source->getCond()->HasSideEffects(context_))
    return b_.block();
  Statements steps;
  if (source->getInit()) addStatement(source->getInit(), steps);
  if (source->hasVarStorage()) addStatement(source->getConditionVariableDeclStmt(), steps);
  // The library's own assertions are of the form `if (false && ...)`.
  clang::Expr::EvalResult known;
  if ((source->isConstexpr() || sources_.isInSystemHeader(source->getBeginLoc())) &&
      source->getCond()->EvaluateAsInt(known, context_)) {
    steps.push_back(block(known.Val.getInt().isZero() ? source->getElse() : source->getThen()));
  } else {
    Expr* condition = expression(source->getCond());
    Block* whenTrue = block(source->getThen());
    steps.push_back(If::make(arena_, condition, whenTrue, block(source->getElse())));
  }
  return steps.size() == 1 ? steps[0] : b_.block(steps);
}

Stmt* CxxTranslator::rangeLoop(const clang::CXXForRangeStmt* source) {
  Statements setup;
  if (source->getInit()) addStatement(source->getInit(), setup);
  for (const clang::Stmt* part :
       {source->getRangeStmt(), source->getBeginStmt(), source->getEndStmt()})
    addStatement(part, setup);
  // Messages then speak of the range as the user does.
  const auto* named = dyn_cast<clang::DeclRefExpr>(source->getRangeInit()->IgnoreParenImpCasts());
  locals_.at(source->getBeginStmt()->getSingleDecl())
      ->setName(named ? named->getDecl()->getNameAsString() : "range");
  Statements body;
  addStatement(source->getLoopVarStmt(), body);
  for (Stmt* stmt : block(source->getBody())->statements()) body.push_back(stmt);
  auto* result = Loop::make(arena_, expression(source->getCond()), b_.block(body));
  result->setSetup(setup);
  result->setStep(expression(source->getInc()));
  return result;
}

void CxxTranslator::addDeclaration(const clang::Decl* declaration, Statements& out) {
  const std::size_t first = out.size();
  const auto* local = dyn_cast<clang::VarDecl>(declaration);
  const auto* alias = dyn_cast<clang::TypedefNameDecl>(declaration);
  const auto addOpaque = [&](const std::string& description) {
    // The sizes in a variable-length type are not among the parts of the initializer.
    std::vector<Variable*> mentioned = mentionedIn(local ? local->getInit() : nullptr);
    if (!local || local->getType()->isVariablyModifiedType())
      for (const auto& [each, variable] : locals_) mentioned.push_back(variable);
    std::ranges::sort(mentioned, {}, &Variable::name);
    out.push_back(OpaqueStmt::make(arena_, description, mentioned));
  };
  if ((local && local->getType()->isVariablyModifiedType()) ||
      (alias && alias->getUnderlyingType()->isVariablyModifiedType())) {
    addOpaque("an array of variable length");
  } else if (local && local->hasLocalStorage()) {
    try {
      addLocal(local, out);
    } catch (const Unsupported& unsupported) {
      addOpaque(unsupported.description);
    }
  } else if (local && (local->getTLSKind() != clang::VarDecl::TLS_None ||
                       !globalVariable(local)->initializer())) {
    addOpaque("the static variable '" + local->getNameAsString() + "'");
  } else {
    out.push_back(b_.block());
  }
  for (Stmt* stmt : std::span(out).subspan(first))
    stmt->setSource(locate(declaration->getLocation()));
}

void CxxTranslator::addLocal(const clang::VarDecl* local, Statements& out) {
  Variable* made = locals_[local] = newVariable(local);
  Declare* declare = b_.declare(made);
  out.push_back(declare);
  const clang::Expr* source = local->getInit();
  const auto* construction = llvm::dyn_cast_or_null<clang::CXXConstructExpr>(source);
  if (local->getType()->isReferenceType()) {
    made->addToAnnotations(cxx::Reference::make(arena_));
    declare->setValue(address(source));
  } else if (Stmt* fill = scratchVector(local, made)) {
    out.push_back(fill);
  } else if (local->getType().isDestructedType() != clang::QualType::DK_none) {
    out.push_back(OpaqueStmt::make(arena_, "'" + made->name() + "', which has a destructor",
                                   mentionedIn(source)));
  } else if (!construction || !construction->getConstructor()->isTrivial() ||
             construction->getNumArgs() > 0 || construction->requiresZeroInitialization()) {
    declare->setValue(expression(source));
  }
  const auto* group = dyn_cast<clang::DecompositionDecl>(local);
  if (group == nullptr) return;
  made->setName("parts");
  for (const clang::BindingDecl* binding : group->bindings()) {
    if (binding->getHoldingVar()) addLocal(binding->getHoldingVar(), out);
    locals_[binding] = reference(binding->getName(), address(binding->getBinding()), out);
  }
}

/// Null unless `local` is a vector of plain elements, made from a length or from another vector.
Stmt* CxxTranslator::scratchVector(const clang::VarDecl* local, Variable* vector) {
  const auto* instance = llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(
      local->getType()->getAsCXXRecordDecl());
  const auto* construction =
      local->hasInit() ? dyn_cast<clang::CXXConstructExpr>(local->getInit()->IgnoreImplicit())
                       : nullptr;
  if (!isInStd(instance, "vector") || !construction || construction->getNumArgs() == 0 ||
      replacesAllocation_ ||
      !isInStd(instance->getTemplateArgs()[1].getAsType()->getAsCXXRecordDecl(), "allocator"))
    return nullptr;
  const clang::QualType element = instance->getTemplateArgs()[0].getAsType();
  const clang::CXXRecordDecl* object = element->getAsCXXRecordDecl();
  if (element->isBooleanType() || (object ? !isPlainData(object) : !element->isArithmeticType()))
    return nullptr;
  std::vector<const clang::Expr*> given;
  for (const clang::Expr* argument : construction->arguments()) {
    if (!isa<clang::CXXDefaultArgExpr>(argument)) given.push_back(argument);
  }
  if (construction->getConstructor()->isCopyConstructor()) {
    if (given[0]->HasSideEffects(context_, false)) return nullptr;
    Expr* other = address(given[0]);
    return cxx::FillVector::make(arena_, Value(vector), b_.integer(0), nullptr, other);
  }
  const bool hasFill = given.size() == 2 &&
                       context_.hasSameUnqualifiedType(given[1]->getType(), element) &&
                       given[1]->isGLValue();
  const bool startsAtZero =
      !object || object->hasTrivialDefaultConstructor() || isInStd(object, "complex");
  if (!given[0]->getType()->isIntegerType() || !(hasFill || (given.size() == 1 && startsAtZero)))
    return nullptr;
  Expr* length = toIndex(expression(given[0]));
  return cxx::FillVector::make(arena_, Value(vector), length,
                               hasFill ? place(given[1]) : zeroOf(type(element)), nullptr);
}

std::vector<Variable*> CxxTranslator::mentionedIn(const clang::Stmt* source) {
  std::vector<Variable*> mentioned;
  forEachPart(source, [&](const clang::Stmt* part) {
    const auto* use = dyn_cast<clang::DeclRefExpr>(part);
    const auto found = use ? locals_.find(use->getDecl()) : locals_.end();
    // Nothing can change what a reference refers to.
    if (found == locals_.end() || annotationOf<cxx::Reference>(found->second) ||
        use->isNonOdrUse() == clang::NOUR_Constant ||
        sources_.isPointWithin(use->getDecl()->getLocation(), source->getBeginLoc(),
                               source->getEndLoc()))
      return;
    if (!contains(mentioned, found->second)) mentioned.push_back(found->second);
  });
  return mentioned;
}

}  // namespace weft
