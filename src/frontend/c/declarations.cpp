// File-scope declarations, symbols and types.
#include <clang/AST/Attr.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>

#include "frontend/c/translator.h"
#include "ir/notes.h"
#include "ir/types.h"
#include "ir/walk.h"
#include "support/text.h"

namespace weft {

using llvm::dyn_cast;
using llvm::isa;

Translator::Translator(clang::ASTContext& context, const CSource& source, const Observations& seen,
                       FileSet* files)
    : context_(context),
      sources_(context.getSourceManager()),
      source_(source),
      seen_(seen),
      files_(files),
      arena_(files->arena()),
      b_(arena_),
      unit_(Unit::make(arena_, source.path, sources_.getBufferData(sources_.getMainFileID()))) {}

Unit* Translator::run() {
  assignProblems();
  files_->addToUnits(unit_);
  unit_->setMacros(join({seen_.macros.begin(), seen_.macros.end()}, " "));
  for (const clang::Decl* declaration : context_.getTranslationUnitDecl()->decls()) {
    if (isa<clang::FileScopeAsmDecl>(declaration)) unit_->setOmission("file-scope assembly");
    if (!isa<clang::VarDecl, clang::FunctionDecl>(declaration)) continue;
    const auto* function = dyn_cast<clang::FunctionDecl>(declaration);
    const auto* object = dyn_cast<clang::VarDecl>(declaration);
    const bool defines = function ? function->isThisDeclarationADefinition()
                                  : object->isThisDeclarationADefinition() != 0;
    if (defines && !sources_.isInSystemHeader(declaration->getLocation())) {
      global(llvm::cast<clang::NamedDecl>(declaration));
    }
  }
  // Defining one symbol can discover more.
  for (std::size_t done = 0; done < undefined_.size();) {
    const clang::Decl* next = undefined_[done++];
    if (const auto* function = dyn_cast<clang::FunctionDecl>(next)) define(function);
    if (const auto* object = dyn_cast<clang::VarDecl>(next)) define(object);
  }
  unit_->setGaps(gaps_);
  walk(files_, [](Node* node) { node->setChanged(false); });
  return unit_;
}

/// A problem inside a function costs only that function.
void Translator::assignProblems() {
  for (const auto& [location, message] : seen_.problems) {
    const clang::Decl* owner = nullptr;
    for (const clang::Decl* declaration : context_.getTranslationUnitDecl()->decls()) {
      const auto* function = dyn_cast<clang::FunctionDecl>(declaration);
      if (location.isValid() && function && function->doesThisDeclarationHaveABody() &&
          !function->isInvalidDecl() &&
          sources_.isPointWithin(sources_.getExpansionLoc(location),
                                 sources_.getExpansionLoc(function->getBeginLoc()),
                                 sources_.getExpansionLoc(function->getEndLoc()))) {
        owner = function;
      }
    }
    if (owner == nullptr || (source_.isWholeProgram && !sources_.isInSystemHeader(location))) {
      throw InputError(location.isValid() ? locate(location).position() : Position{source_.path},
                       message);
    }
    brokenFunctions_.try_emplace(owner, message);
  }
}

Symbol* Translator::global(const clang::NamedDecl* declaration) {
  Node*& known = declared_[declaration->getCanonicalDecl()];
  if (known != nullptr) return cast<Symbol>(known);
  const auto* latest = llvm::cast<clang::ValueDecl>(declaration->getMostRecentDecl());
  const auto* function = dyn_cast<clang::FunctionDecl>(latest);
  const bool isExternal = latest->isExternallyVisible();
  Symbol* symbol = isExternal ? externals_[latest->getNameAsString()] : nullptr;
  if (symbol == nullptr || is<Function>(symbol) != (function != nullptr)) {
    if (function != nullptr) {
      auto* made =
          Function::make(arena_, latest->getName(), cast<FunctionType>(type(latest->getType())));
      made->setIsLibrary(function->getBuiltinID() != 0);
      symbol = made;
    } else {
      symbol = newVariable(llvm::cast<clang::VarDecl>(latest));
    }
    symbol->setLinkage(isExternal ? Linkage::External : Linkage::Internal);
    symbol->setSource(locate(latest->getLocation()));
    symbol->setAttributes(attributesOf(latest));
    if (const auto* name = latest->getAttr<clang::AsmLabelAttr>()) {
      symbol->setAssemblerName(name->getLabel());
    }
    files_->addToSymbols(symbol);
  }
  const clang::Decl* first = declaration->getCanonicalDecl();
  clang::SourceLocation place = sources_.getExpansionLoc(first->getLocation());
  while (place.isValid() && sources_.getFileID(place) != sources_.getMainFileID()) {
    place = sources_.getIncludeLoc(sources_.getFileID(place));
  }
  if (first->getLexicalDeclContext()->isTranslationUnit()) {
    symbol->setVisibleFrom(place.isValid() ? sources_.getFileOffset(place) : 0);
  }
  unit_->addToSymbols(symbol);
  undefined_.push_back(latest);
  known = symbol;
  return symbol;
}

Variable* Translator::variable(const clang::VarDecl* declaration) {
  if (!declaration->isLocalVarDeclOrParm() || declaration->hasExternalStorage()) {
    return cast<Variable>(global(declaration));
  }
  const auto found = declared_.find(declaration);
  if (found == declared_.end()) throw Unsupported{"a variable whose declaration is not modelled"};
  return cast<Variable>(found->second);
}

Variable* Translator::newVariable(const clang::VarDecl* declaration) {
  auto* made = Variable::make(arena_, declaration->getName(), type(declaration->getType()));
  made->setSource(locate(declaration->getLocation()));
  made->setIsStatic(declaration->hasGlobalStorage());
  made->setIsThreadLocal(declaration->getTLSKind() != clang::VarDecl::TLS_None);
  made->setIsRestrict(declaration->getType().isRestrictQualified());
  made->setAttributes(attributesOf(declaration));
  const auto* name = declaration->getAttr<clang::AsmLabelAttr>();
  if (name != nullptr) made->setAssemblerName(name->getLabel());
  made->setIsSpecial(name != nullptr || declaration->hasAttr<clang::AliasAttr>() ||
                     declaration->hasAttr<clang::WeakAttr>() ||
                     declaration->hasAttr<clang::CleanupAttr>());
  if (declaration->isLocalVarDeclOrParm() && !declaration->hasExternalStorage()) {
    declared_[declaration] = made;
  }
  return made;
}

void Translator::define(const clang::VarDecl* declaration) {
  if (declaration->hasDefinition() == clang::VarDecl::DeclarationOnly) return;
  Variable* object = variable(declaration);
  object->setHome(unit_);
  const clang::VarDecl* definition = declaration->getDefinition();
  if (definition == nullptr) definition = declaration->getActingDefinition();
  if (definition != nullptr && !definition->getType()->isIncompleteType()) {
    object->setType(type(definition->getType()));
  }
  object->setInitializer(expression(declaration->getAnyInitializer()));
}

void Translator::define(const clang::FunctionDecl* declaration) {
  const clang::FunctionDecl* definition = nullptr;
  if (!declaration->hasBody(definition) || definition->getBody() == nullptr) return;
  const bool isOnlyInline = definition->isInlined() && definition->isExternallyVisible() &&
                            !definition->isInlineDefinitionExternallyVisible();
  auto* function = cast<Function>(global(declaration));
  const bool libraryHasIt = isOnlyInline && sources_.isInSystemHeader(definition->getLocation()) &&
                            !definition->getName().starts_with("_");
  if (libraryHasIt || function->body() != nullptr) return;

  function->setHome(unit_);
  function->setSource(locate(definition->getLocation()));
  // The host may still take its name for the library's function.
  if (function->isLibrary() && source_.keepsLayout)
    function->addToAnnotations(Note::make(arena_, kIrregularNote, ""));
  function->setIsLibrary(false);
  function->setIsInline(isOnlyInline || (definition->isInlined() && definition->isStatic()));
  function->setIsReplaceable(declaration->isWeak());
  findModifiedVariables(definition->getBody());
  origins_ = {};
  std::string problem = brokenFunctions_[definition];
  for (const clang::ParmVarDecl* parameter : definition->parameters()) {
    function->addToParameters(newVariable(parameter));
    for (const auto* array = context_.getAsArrayType(parameter->getOriginalType());
         array != nullptr; array = context_.getAsArrayType(array->getElementType())) {
      const auto* variableLength = dyn_cast<clang::VariableArrayType>(array);
      const clang::Expr* size = variableLength ? variableLength->getSizeExpr() : nullptr;
      if (size && size->HasSideEffects(context_)) problem = "a side effect in a parameter's type";
    }
  }
  // An old-style definition narrows its arguments itself, and callers are not checked.
  auto* signature = cast<FunctionType>(type(definition->getType()));
  function->setType(FunctionType::make(
      arena_, signature->result(), signature->parameters(), signature->isVariadic(),
      definition->hasWrittenPrototype() || function->type()->hasPrototype()));
  Statements body = std::exchange(pendingExtents_, {});
  Block* written = problem.empty() ? block(definition->getBody())
                                   : b_.block({opaqueStatement(definition->getBody(), problem)});
  for (Stmt* stmt : written->statements()) body.push_back(stmt);
  written->setStatements(body);
  function->setBody(written);
  if (source_.keepsLayout && problem.empty()) {
    gaps_ += recordLayout(function, definition, origins_, seen_);
    recordMentions(definition, origins_, seen_);
  }
}

void Translator::findModifiedVariables(const clang::Stmt* code) {
  if (code == nullptr) return;
  const auto* load = dyn_cast<clang::ImplicitCastExpr>(code);
  if (load && load->getCastKind() == clang::CK_LValueToRValue &&
      isa<clang::DeclRefExpr>(load->getSubExpr()->IgnoreParens())) {
    return;
  }
  if (const auto* use = dyn_cast<clang::DeclRefExpr>(code)) modified_.insert(use->getDecl());
  for (const clang::Stmt* child : code->children()) findModifiedVariables(child);
}

std::string Translator::attributesOf(const clang::Decl* declaration) {
  using namespace clang;
  std::vector<std::string> parts;
  for (const Attr* attribute : declaration->attrs()) {
    if (const auto* aligned = dyn_cast<AlignedAttr>(attribute)) {
      parts.push_back(
          fmt::format("__attribute__((aligned({})))", aligned->getAlignment(context_) / 8));
    } else if (isa<WeakAttr>(attribute)) {
      parts.emplace_back("__attribute__((weak))");
    } else if (isa<PackedAttr>(attribute)) {
      parts.emplace_back("__attribute__((packed))");
    } else if (!attribute->isImplicit() &&
               isa<AliasAttr, AlwaysInlineAttr, CleanupAttr, ColdAttr, CommonAttr, ConstAttr,
                   ConstructorAttr, DestructorAttr, IFuncAttr, MSStructAttr, NakedAttr,
                   NoInlineAttr, NoInstrumentFunctionAttr, PureAttr, ReturnsTwiceAttr, SectionAttr,
                   TargetAttr, TLSModelAttr, TransparentUnionAttr, UsedAttr, VisibilityAttr,
                   WeakRefAttr>(attribute)) {
      llvm::raw_string_ostream out(parts.emplace_back());
      attribute->printPretty(out, context_.getPrintingPolicy());
      if (isa<CleanupAttr>(attribute))
        global(llvm::cast<CleanupAttr>(attribute)->getFunctionDecl());
    }
  }
  // The IR's types drop typedefs, so the alignment that one asks for moves to the declaration.
  const auto* value = dyn_cast<ValueDecl>(declaration);
  if (value && isa<VarDecl, FieldDecl>(value) && !isa<ParmVarDecl>(value) &&
      !value->getType()->isIncompleteType()) {
    const unsigned wanted = context_.getTypeAlign(value->getType());
    const unsigned natural = context_.getTypeAlign(value->getType().getCanonicalType());
    const char* packing = wanted < natural && isa<FieldDecl>(value) ? "packed, " : "";
    if (wanted != natural) {
      parts.push_back(fmt::format("__attribute__(({}aligned({})))", packing, wanted / 8));
    }
  }
  return join(parts, " ");
}

Type* Translator::type(clang::QualType source) {
  const bool isFixed = !source->isVariablyModifiedType();
  const auto known = types_.find(source.getAsOpaquePtr());
  if (isFixed && known != types_.end()) return known->second;
  for (const auto* alias = source->getAs<clang::TypedefType>(); alias != nullptr;
       alias = alias->desugar()->getAs<clang::TypedefType>()) {
    if (alias->getDecl()->hasAttr<clang::MayAliasAttr>()) unit_->setHasStrictAliasing(false);
  }
  Type* result = nullptr;
  if (const clang::ArrayType* array = context_.getAsArrayType(source)) {
    result = arrayType(array);
  } else {
    const auto* atomic = source->getAs<clang::AtomicType>();
    result = qualified(unqualifiedType(atomic ? atomic->getValueType() : source),
                       source.isConstQualified(), source.isVolatileQualified(), atomic != nullptr);
  }
  return types_[source.getAsOpaquePtr()] = result;
}

Type* Translator::unqualifiedType(clang::QualType source) {
  if (source->isVoidType()) return VoidType::make(arena_);
  if (const auto* pointer = source->getAs<clang::PointerType>()) {
    return pointerTo(type(pointer->getPointeeType()));
  }
  if (const auto* function = source->getAs<clang::FunctionType>()) return functionType(function);
  if (const clang::RecordDecl* declaration = source->getAsRecordDecl()) {
    if (declaration->getName() == "__va_list_tag") {
      return OpaqueType::make(arena_, "__typeof__(**(__builtin_va_list *)0)",
                              context_.getTypeSizeInChars(source).getQuantity());
    }
    return RecordType::make(arena_, record(declaration));
  }
  if (const auto* enumeration = source->getAs<clang::EnumType>()) {
    const clang::QualType underlying = enumeration->getDecl()->getIntegerType();
    return underlying.isNull() ? integerType(arena_, 32, false) : unqualifiedType(underlying);
  }
  if (const auto* complex = source->getAs<clang::ComplexType>()) {
    return ComplexType::make(arena_, type(complex->getElementType()));
  }
  if (const auto* vector = source->getAs<clang::VectorType>()) {
    return vectorOf(type(vector->getElementType()), vector->getNumElements());
  }
  const std::string name = source.getCanonicalType().getUnqualifiedType().getAsString();
  if (source->isBooleanType()) return IntegerType::make(arena_, "_Bool", 1, false);
  const auto bits =
      static_cast<int>(source->isPlaceholderType() ? 0 : context_.getTypeSize(source));
  if (source->isBuiltinType() && source->isIntegerType()) {
    return IntegerType::make(arena_, name, bits, source->isSignedIntegerType());
  }
  if (source->isRealFloatingType()) return FloatType::make(arena_, name, bits);
  return OpaqueType::make(arena_, name, bits / 8);
}

Type* Translator::arrayType(const clang::ArrayType* array) {
  std::int64_t length = -1;
  Variable* holder = nullptr;
  if (const auto* fixed = dyn_cast<clang::ConstantArrayType>(array)) length = fixed->getSExtSize();
  const auto* variableLength = dyn_cast<clang::VariableArrayType>(array);
  if (variableLength && variableLength->getSizeExpr() && prototypeDepth_ == 0) {
    holder = extent(variableLength->getSizeExpr());
  }
  return ArrayType::make(arena_, type(array->getElementType()), length, holder);
}

Type* Translator::functionType(const clang::FunctionType* function) {
  const auto* prototype = dyn_cast<clang::FunctionProtoType>(function);
  std::vector<Type*> parameters;
  ++prototypeDepth_;
  if (prototype != nullptr) {
    for (const clang::QualType parameter : prototype->param_types()) {
      parameters.push_back(type(parameter.getUnqualifiedType()));
    }
  }
  Type* result = type(function->getReturnType());
  --prototypeDepth_;
  return FunctionType::make(arena_, result, parameters, prototype && prototype->isVariadic(),
                            prototype != nullptr);
}

/// An array keeps the length it was born with, so that needs a variable that never changes.
Variable* Translator::extent(const clang::Expr* size) {
  if (const auto known = extents_.find(size); known != extents_.end()) return known->second;
  const clang::Expr* bare = size->IgnoreParenImpCasts();
  const auto* sum = dyn_cast<clang::BinaryOperator>(bare);
  const auto* term =
      sum ? dyn_cast<clang::IntegerLiteral>(sum->getRHS()->IgnoreParenImpCasts()) : nullptr;
  if (term && sum->isAdditiveOp() && term->getValue().isZero()) {
    bare = sum->getLHS()->IgnoreParenImpCasts();
  }
  const auto* use = dyn_cast<clang::DeclRefExpr>(bare);
  const auto* named = use ? dyn_cast<clang::VarDecl>(use->getDecl()) : nullptr;
  if (named && named->hasLocalStorage() && !named->getType().isVolatileQualified() &&
      !modified_.contains(named) && declared_.contains(named)) {
    return extents_[size] = variable(named);
  }
  Expr* value = toIndex(expression(size));
  return extents_[size] = b_.let(pendingExtents_, "extent", value);
}

Record* Translator::record(const clang::RecordDecl* declaration) {
  Node*& known = declared_[declaration->getCanonicalDecl()];
  if (known != nullptr) return cast<Record>(known);
  const clang::TypedefNameDecl* alias = declaration->getTypedefNameForAnonDecl();
  auto* made = Record::make(arena_, alias ? alias->getName() : declaration->getName(),
                            declaration->isUnion());
  known = made;
  const std::string keyword = alias ? "" : declaration->getKindName().str() + " ";
  if (!made->name().empty()) made->setSpelling(keyword + made->name());
  made->setSource(locate(declaration->getLocation()));
  files_->addToSymbols(made);
  const clang::RecordDecl* definition = declaration->getDefinition();
  if (definition == nullptr || definition->isInvalidDecl()) return made;

  const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(definition);
  made->setBytes(layout.getSize().getQuantity());
  made->setAttributes(attributesOf(definition));
  if (definition->hasAttr<clang::MayAliasAttr>()) unit_->setHasStrictAliasing(false);
  if (const auto* packing = definition->getAttr<clang::MaxFieldAlignmentAttr>()) {
    made->setPacking(packing->getAlignment() / 8);
  }
  for (const clang::FieldDecl* member : definition->fields()) {
    const std::string name = member->isAnonymousStructOrUnion()
                                 ? fmt::format("weft_part{}", member->getFieldIndex())
                                 : member->getNameAsString();
    auto* added =
        Field::make(arena_, name, type(member->getType()),
                    static_cast<std::int64_t>(layout.getFieldOffset(member->getFieldIndex())));
    if (member->isBitField()) added->setBitWidth(member->getBitWidthValue());
    added->setAttributes(attributesOf(member));
    made->addToFields(added);
    declared_[member] = added;
  }
  return made;
}

Field* Translator::field(const clang::ValueDecl* declaration) {
  record(llvm::cast<clang::FieldDecl>(declaration)->getParent());
  return cast<Field>(declared_[declaration]);
}

}  // namespace weft
