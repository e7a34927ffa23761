// Finds the functions with loops, and translates them and what their loops reach.
#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/Basic/SourceManager.h>

#include "analysis/effects/library.h"
#include "frontend/cxx/translator.h"
#include "ir/queries.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {

using llvm::dyn_cast;
using llvm::isa;

CxxTranslator::CxxTranslator(clang::ASTContext& context, const CSource& source,
                             const Observations& seen, FileSet* files)
    : Translator(context, source, seen, files) {
  unit_ = cxx::Source::make(arena_, unit_->path(), unit_->contents());
}

Unit* CxxTranslator::run() {
  for (const auto& [location, message] : seen_.problems) {
    throw InputError(location.isValid() ? locate(location).position() : Position{source_.path},
                     message);
  }
  files_->addToUnits(unit_);
  unit_->setMacros(join({seen_.macros.begin(), seen_.macros.end()}, " "));
  unit_->setOmission("it is C++, of which Weft reads only what loops need");
  recordHeaders();
  findLoops(context_.getTranslationUnitDecl());
  std::map<std::pair<clang::SourceLocation, std::string>, cxx::Site*> sites;
  for (const clang::FunctionDecl* definition : withLoops_) {
    Function* made = function(definition);
    if (!definitions_.contains(made)) continue;
    cxx::Site* site = siteOf(definition);
    const auto [twin, isNew] =
        sites.try_emplace({definition->getBody()->getBeginLoc(), site->condition()}, site);
    if (!isNew && site->objection().empty()) {
      site->setObjection("Weft cannot tell the instantiations of its function apart");
      twin->second->setObjection(site->objection());
    }
    made->addToAnnotations(site);
    made->setHome(unit_);
    unit_->addToSymbols(made);
    defineFunction(made);
    for (const Loop* loop : collect<Loop>(made)) follow(loop);
  }
  walk(files_, [](Node* node) { node->setChanged(false); });
  return unit_;
}

void CxxTranslator::findLoops(const clang::Decl* declaration) {
  if (declaration == nullptr || !searched_.insert(declaration).second ||
      sources_.isInSystemHeader(declaration->getLocation()))
    return;
  if (const auto* code = dyn_cast<clang::FunctionDecl>(declaration)) {
    if (!code->doesThisDeclarationHaveABody() || code->isDependentContext()) return;
    replacesAllocation_ |= code->isReplaceableGlobalAllocationFunction();
    if (findLoops(code->getBody(), false)) withLoops_.push_back(code);
  } else if (const auto* functions = dyn_cast<clang::FunctionTemplateDecl>(declaration)) {
    for (const clang::FunctionDecl* each : functions->specializations())
      findLoops(each->getDefinition());
  } else if (const auto* classes = dyn_cast<clang::ClassTemplateDecl>(declaration)) {
    for (const clang::Decl* each : classes->specializations()) findLoops(each);
  } else if (const auto* guest = dyn_cast<clang::FriendDecl>(declaration)) {
    findLoops(guest->getFriendDecl());
  } else if (const auto* object = dyn_cast<clang::VarDecl>(declaration)) {
    if (!object->isTemplated()) findLoops(object->getInit(), true);
  } else if (const auto* scope = dyn_cast<clang::DeclContext>(declaration)) {
    for (const clang::Decl* part : scope->decls()) findLoops(part);
  }
}

/// Returns whether `code` has a loop outside its lambdas.
bool CxxTranslator::findLoops(const clang::Stmt* code, bool isConstant) {
  if (code == nullptr) return false;
  if (const auto* closure = dyn_cast<clang::LambdaExpr>(code)) {
    if (!isConstant) lambdas_[closure->getLambdaClass()] = closure;
    findLoops(closure->getLambdaClass());
    return false;
  }
  if (const auto* declarations = dyn_cast<clang::DeclStmt>(code)) {
    for (const clang::Decl* each : declarations->decls()) {
      const auto* local = dyn_cast<clang::VarDecl>(each);
      if (local == nullptr) findLoops(each);
      isConstant |= local && local->mightBeUsableInConstantExpressions(context_);
    }
  }
  const auto* once = dyn_cast<clang::DoStmt>(code);
  bool hasLoop = isa<clang::ForStmt, clang::CXXForRangeStmt, clang::WhileStmt>(code) ||
                 (once && !once->getCond()->isEvaluatable(context_));
  for (const clang::Stmt* part : code->children())
    hasLoop |= findLoops(part, isConstant || isa<clang::ConstantExpr>(code));
  return hasLoop;
}

/// Gives a body to each function that `code` calls, unless `code` could never be moved anyway.
void CxxTranslator::follow(const Node* code) {
  const bool isHopeless = findNode(code, [&](Node* node) {
    const auto isAround = [&](const Node* branch) { return branch && isWithin(branch, code); };
    return is<OpaqueStmt, OpaqueExpr>(node) && !isAround(enclosing<If>(node)) &&
           !isAround(enclosing<Select>(node));
  });
  if (isHopeless && !is<Loop>(code)) return;
  walk(code, [&](Node* node) {
    Function* callee = is<Call>(node)             ? calleeOf(as<Call>(node))
                       : is<cxx::Construct>(node) ? as<cxx::Construct>(node)->constructor()
                                                  : nullptr;
    if (!definitions_.contains(callee) || !followed_.insert(callee).second) return;
    defineFunction(callee);
    if (callee->body() != nullptr) follow(callee->body());
  });
}

Function* CxxTranslator::function(const clang::FunctionDecl* declaration) {
  if (const auto known = declared_.find(declaration->getCanonicalDecl()); known != declared_.end())
    return cast<Function>(known->second);
  std::vector<Type*> parameters;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(declaration);
  if (method && method->isInstance()) parameters.push_back(type(method->getThisType()));
  for (const clang::ParmVarDecl* parameter : declaration->parameters())
    parameters.push_back(type(parameter->getType()));
  auto* made = Function::make(arena_, replaceAll(declaration->getNameAsString(), " ", "_"),
                              FunctionType::make(arena_, type(declaration->getReturnType()),
                                                 parameters, declaration->isVariadic(), true));
  made->setLinkage(Linkage::Internal);
  made->setSource(locate(declaration->getLocation()));
  made->addToAnnotations(Note::make(arena_, "hidden uses", ""));
  const clang::FunctionDecl* definition = declaration->getDefinition();
  const bool isUsers = definition && !sources_.isInSystemHeader(definition->getLocation());
  if (definition && !isUsers) made->addToAnnotations(cxx::LibraryText::make(arena_));
  made->setIsLibrary(declaration->getBuiltinID() != 0 && !isUsers);
  if (const auto* name = declaration->getMostRecentDecl()->getAttr<clang::AsmLabelAttr>())
    made->setAssemblerName(name->getLabel());
  if (definition && definition->getBody() && !made->isLibrary()) definitions_[made] = definition;
  files_->addToSymbols(made);
  declared_[declaration->getCanonicalDecl()] = made;
  return made;
}

void CxxTranslator::defineFunction(Function* made) {
  const clang::FunctionDecl* definition = definitions_.at(made);
  if (made->body() != nullptr || definition->getBody() == nullptr) return;
  const bool hasOneMeaning = definition->isInlined() || definition->isTemplateInstantiation() ||
                             !definition->isExternallyVisible() ||
                             definition->getVisibility() != clang::DefaultVisibility;
  made->setIsReplaceable(definition->isWeak() || (source_.isInterposable && !hasOneMeaning));
  if (definition->hasAttr<clang::TargetAttr>()) made->setAttributes("target");
  locals_.clear();
  self_ = nullptr;
  Statements body;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(definition);
  if (method && method->isInstance()) {
    self_ = Variable::make(arena_, "this", made->type()->parameters()[0]);
    self_->addToAnnotations(cxx::Reference::make(arena_));
    made->addToParameters(self_);
  }
  for (const clang::ParmVarDecl* parameter : definition->parameters()) {
    Variable* local = locals_[parameter] = newVariable(parameter);
    if (parameter->getType()->isReferenceType())
      local->addToAnnotations(cxx::Reference::make(arena_));
    made->addToParameters(local);
  }
  try {
    if (self_ && method->getParent()->isLambda()) addCaptures(method->getParent(), body);
    if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(definition)) {
      for (const clang::CXXCtorInitializer* initializer : constructor->inits())
        addInitializer(initializer, body);
    }
  } catch (const Unsupported& unsupported) {
    // The initializers that were not reached may keep the address of any parameter.
    body.push_back(OpaqueStmt::make(arena_, unsupported.description, made->parameters()));
  }
  for (Stmt* stmt : block(definition->getBody())->statements()) body.push_back(stmt);
  made->setBody(b_.block(body));
}

Variable* CxxTranslator::reference(std::string_view name, const Value& address, Statements& out) {
  auto* made = Variable::make(arena_, name, address->type());
  made->addToAnnotations(cxx::Reference::make(arena_));
  out.push_back(b_.declare(made, address));
  return made;
}

/// A lambda's body sees each capture as a reference of the same name, as its text does.
void CxxTranslator::addCaptures(const clang::CXXRecordDecl* closure, Statements& out) {
  Variable* object = std::exchange(self_, nullptr);
  auto field = closure->field_begin();
  for (const clang::LambdaCapture& capture : closure->captures()) {
    Expr* target = memberOf(Value(object)[0], *field++);
    if (capture.getCaptureKind() == clang::LCK_This) {
      self_ = reference("this", target, out);
    } else if (capture.capturesThis()) {
      self_ = reference("this", addressOf(target), out);
    } else if (capture.capturesVariable()) {
      locals_[capture.getCapturedVar()] =
          reference(capture.getCapturedVar()->getName(), addressOf(target), out);
    }
  }
}

void CxxTranslator::addInitializer(const clang::CXXCtorInitializer* initializer, Statements& out) {
  const clang::Expr* source = initializer->getInit();
  const auto* construction = dyn_cast<clang::CXXConstructExpr>(source->IgnoreImplicit());
  if (construction && construction->getConstructor()->isTrivial() &&
      construction->getNumArgs() == 0 && !construction->requiresZeroInitialization())
    return;
  const clang::FieldDecl* member = initializer->getMember();
  if (initializer->isIndirectMemberInitializer()) throw Unsupported{"an anonymous union"};
  Expr* object = Value(self_)[0];
  const auto* owner =
      dyn_cast<clang::CXXRecordDecl>(definitions_.at(enclosing<Function>(self_))->getDeclContext());
  if (member && member->getType()->isReferenceType()) {
    return out.push_back(b_.assign(cast<Index>(memberOf(object, member))->base(), address(source)));
  }
  Expr* target = member ? memberOf(object, member)
                 : initializer->isBaseInitializer()
                     ? baseOf(object, owner, clang::QualType(initializer->getBaseClass(), 0))
                     : object;
  Expr* value = expression(source);
  constexpr std::int64_t kLargestArray = 256;
  if (is<ArrayType>(target->type()) &&
      (!isScalar(elementOf(target->type())) || bytesOf(target->type()) > kLargestArray))
    throw Unsupported{"the initializer of a large member array"};
  // An empty part shares its address with others, so nothing may be stored to it.
  const clang::CXXRecordDecl* part = source->getType()->getAsCXXRecordDecl();
  if (part && part->isEmpty()) return out.push_back(b_.evaluate(value));
  if (auto* built = as<cxx::Construct>(value)) built->setIsInPlace(true);
  out.push_back(b_.assign(target, value));
}

Variable* CxxTranslator::globalVariable(const clang::VarDecl* declaration) {
  if (const auto known = declared_.find(declaration->getCanonicalDecl()); known != declared_.end())
    return cast<Variable>(known->second);
  // Even naming a thread's variable may run its initializer.
  if (declaration->getTLSKind() != clang::VarDecl::TLS_None)
    throw Unsupported{"the thread-local '" + declaration->getNameAsString() + "'"};
  Variable* made = newVariable(declaration->getMostRecentDecl());
  declared_[declaration->getCanonicalDecl()] = made;
  made->setLinkage(Linkage::Internal);
  made->addToAnnotations(Note::make(arena_, kDescribedNote, ""));
  if (declaration->getType()->isReferenceType())
    made->addToAnnotations(cxx::Reference::make(arena_));
  files_->addToSymbols(made);
  unit_->addToSymbols(made);

  const clang::VarDecl* definition = nullptr;
  const clang::QualType element = context_.getBaseElementType(declaration->getType());
  const clang::CXXRecordDecl* object = element->getAsCXXRecordDecl();
  if (element.isConstQualified() && !element.isVolatileQualified() && !made->isSpecial() &&
      !(object && object->hasDefinition() && object->hasMutableFields()) &&
      declaration->getAnyInitializer(definition) && !definition->getInit()->isValueDependent() &&
      definition->hasConstantInitialization() && definition->evaluateValue()) {
    made->setInitializer(constant(*definition->evaluateValue(), definition->getType()));
    const std::function<Type*(Type*)> fixed = [&](Type* whole) {
      const auto* array = as<ArrayType>(whole);
      return array ? arrayOf(fixed(array->element()), array->length())
                   : qualified(whole, true, false, false);
    };
    if (made->initializer()) made->setType(fixed(made->type()));
  }
  const std::string name = globalNameOf(declaration);
  if (name.empty()) {
    made->setIsHidden(!declaration->isLocalVarDecl() || made->initializer());
    return made;
  }
  made->addToAnnotations(cxx::QualifiedName::make(arena_, name));
  const clang::SourceLocation first =
      sources_.getExpansionLoc(declaration->getCanonicalDecl()->getLocation());
  made->setVisibleFrom(sources_.isWrittenInMainFile(first) ? sources_.getFileOffset(first) : 0);
  return made;
}

}  // namespace weft
